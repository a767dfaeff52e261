//! What windows do, and do not do, to a process's memory.

use farside_tests::{Job, compile_with_mpi_and, run, target};

use crate::{passes, program};

fn scenario(name: &str) -> Job {
    Job::new(program("memory")).arg(name)
}

#[test]
fn the_programs_memory_stays_private_under_overlapping_windows() {
    passes(&scenario("stays_private"));
}

#[test]
fn a_direct_read_arrives_while_a_window_is_made_or_freed() {
    passes(&scenario("direct_reads").arg(target()));
}

#[test]
fn making_and_freeing_windows_interrupts_no_thread() {
    passes(&scenario("other_threads"));
}

#[test]
fn large_windows_and_many_attachments_take_no_pages_or_mappings() {
    passes(&scenario("costs_nothing"));
}

#[test]
fn a_long_put_stays_inside_its_attachment() {
    passes(&scenario("long_put_past_an_attachment"));
}

#[test]
fn the_librarys_memory_keeps_its_loads_and_stores() {
    passes(&scenario("library_memory"));
    let program = compile_with_mpi_and("mpi/other_libraries.c", &["-lphoton"]);
    passes(&Job::new(program));
}

#[test]
fn a_shared_window_obeys_the_alignment_hint() {
    let job = scenario("shared_windows_are_aligned");
    passes(&job);
    // There is no sparse file then, so every window lies in the node's segment.
    let mut limited = job.command_under(["prlimit", "--fsize=2000000000"]);
    assert_eq!(run(&mut limited).success(), "ok\n");
}

#[test]
fn locking_all_memory_commits_no_reservation() {
    let mut limited = scenario("locking_all").command_under(["prlimit", "--as=8000000000"]);
    assert_eq!(run(&mut limited).success(), "ok\n");
}

#[test]
fn a_childs_fork_handlers_cannot_write_to_its_parent() {
    passes(&scenario("fork_handlers"));
}

#[test]
fn no_call_needs_more_than_16_kib_of_stack() {
    let job = Job::new(compile_with_mpi_and("mpi/stack.c", &["-lphoton"])).pes(3);
    for job in [job.clone(), job.nodes(2)] {
        passes(&job);
        passes(&job.clone().env("FARSIDE_CHECK", "on"));
        let profile = farside_tests::scratch();
        passes(&job.env("FARSIDE_PROFILE", profile.path()));
    }
}
