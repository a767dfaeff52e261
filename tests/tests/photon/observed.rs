//! Photon under `--check` and `--profile`, and in the report of a stuck job.

use farside_tests::{bin, command, marked_line, run, scratch};

use crate::job;

fn call(name: &str, mark: &str) -> String {
    format!("{name} at {}", marked_line("photon/observed.c", mark))
}

#[test]
fn a_source_that_changes_before_its_local_completion_is_found() {
    for nodes in [1, 2] {
        let checked = |what| {
            job("observed", what)
                .nodes(nodes)
                .options(["--check"])
                .run()
        };
        let outcome = checked("changed");
        outcome.failure(1, "was changed before the put completed");
        outcome.failure(1, &call("photon_put_with_completion", "put"));
        assert_eq!(checked("traffic").stderr, "");
    }
}

#[test]
fn correct_programs_pass_the_check() {
    let calls = job("calls", "transfers,atomics,rendezvous,collectives")
        .pes(3)
        .nodes(2);
    calls.options(["--check=strict"]).run().success();
}

#[test]
fn a_profile_has_each_calls_site_and_bytes() {
    let directory = scratch();
    let profile = format!("--profile={}", directory.path().display());
    job("observed", "traffic")
        .options([profile])
        .run()
        .success();
    run(command(bin("farside")).arg("report").arg(directory.path())).success();
    // The text has only the sites that took longest.
    let page = std::fs::read_to_string(directory.path().join("report.html")).unwrap();
    for (name, bytes) in [
        ("photon_put_with_completion", ">10 KiB<"),
        ("photon_post_send_buffer_rdma", ">777 B<"),
    ] {
        let is_its_row = |row: &str| row.contains(name) && row.contains(bytes);
        assert!(page.split("<tr").any(is_its_row), "{name} in {page}");
    }
    assert!(page.contains(&marked_line("photon/observed.c", "put")));
}

#[test]
fn a_stuck_job_names_the_probe_and_the_wait() {
    let polls = format!(
        "PE 0 polling with {}",
        call("photon_probe_completion", "polls")
    );
    let waits = format!("PE 1 in {}", call("photon_wait", "waits"));
    // On a busy machine the job may not have come so far in the first time allowed.
    let says = |limit| {
        job("observed", "polls")
            .options(["--timeout", limit])
            .run()
            .stderr
    };
    let mut reports = ["1", "4", "16"]
        .into_iter()
        .map(says)
        .inspect(|text| eprintln!("{text}"));
    assert!(reports.any(|text| text.contains(&polls) && text.contains(&waits)));
}

#[test]
fn waiting_for_each_others_fin_is_a_deadlock() {
    let outcome = job("observed", "waits").options(["--check"]).run();
    outcome.failure(1, "deadlock");
    outcome.failure(1, &call("photon_wait", "waits"));
}
