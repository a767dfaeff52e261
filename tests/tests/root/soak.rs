//! Short runs of what `cargo xtask soak` and `kills` run at length.

use farside_tests::soak::{Layout, job, kills, stress};

#[test]
fn a_mix_of_all_operations_matches_its_model() {
    stress(Layout::Node, 1.0, 1);
    stress(Layout::VirtualNodes, 2.0, 2);
}

#[test]
fn it_does_so_under_delay_and_loss() {
    stress(Layout::Hosts, 0.0, 3);
}

#[test]
fn it_does_so_when_no_memory_moves() {
    let job = job(Layout::Node, 1.0, 4).env("FARSIDE_MOVE_MEMORY", "0");
    assert!(job.run().success().ends_with("ok\n"));
}

#[test]
fn the_stress_program_notices_what_it_is_there_for() {
    for (sabotage, complaint) in [
        ("wrong", "the audit: "),
        ("leak", "KiB from malloc: "),
        ("hang", "round 0 hangs: PE "),
    ] {
        let job = job(Layout::Node, 0.0, 5)
            .arg(sabotage)
            .env("FARSIDE_CHECK", "off");
        job.run().failure(1, complaint);
    }
}

#[test]
fn a_pe_killed_at_any_moment_ends_the_job_and_leaves_nothing() {
    for (layout, count) in [
        (Layout::Node, 10),
        (Layout::VirtualNodes, 3),
        (Layout::Hosts, 2),
    ] {
        kills(layout, count, 6);
    }
}
