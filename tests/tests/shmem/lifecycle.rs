//! Starting, ending and forking.

use farside_tests::{command, compile, run};

use crate::{job, passes};

/// One node, and two.
const NODES: [usize; 2] = [1, 2];

#[test]
fn a_program_without_a_launcher_is_one_pe() {
    let outcome = run(command(compile("shmem/limits.c")).arg("ring"));
    assert_eq!((outcome.success(), outcome.stderr.as_str()), ("ok\n", ""));
}

#[test]
fn inits_are_counted_and_init_works_after_finalize() {
    for nodes in NODES {
        passes(job("lifecycle repeated_init").pes(3).nodes(nodes));
    }
}

#[test]
fn a_pe_that_returns_without_finalize_waits_for_the_others() {
    for nodes in NODES {
        let outcome = job("lifecycle no_finalize").pes(3).nodes(nodes).run();
        assert_eq!((outcome.success(), outcome.stderr.as_str()), ("ok\n", ""));
    }
}

#[test]
fn the_programs_exit_handlers_may_still_use_the_library() {
    for nodes in NODES {
        passes(job("lifecycle finalize_in_exit_handler").nodes(nodes));
    }
}

#[test]
fn global_exit_ends_every_pe_with_its_output_and_the_given_status() {
    for (status, nodes) in [(0, 1), (7, 1), (0, 2), (7, 2)] {
        let outcome = job(&format!("lifecycle global_exit {status}"))
            .pes(4)
            .nodes(nodes)
            .run();
        assert_eq!(outcome.status, status, "{outcome}");
        assert_eq!(outcome.stdout.matches("was here").count(), 4, "{outcome}");
    }
}

#[test]
fn a_pe_that_exits_with_an_error_waits_for_nobody() {
    job("lifecycle exit 3")
        .pes(4)
        .run()
        .failure(3, "PE 3 exited with status 3");
}

#[test]
fn a_pe_that_ends_while_another_is_in_a_barrier_is_named() {
    let message =
        "PE 0 is in a barrier, but PE 1 is finalizing or has reached the end of the program";
    job("lifecycle exit 0").run().failure(1, message);
}

#[test]
fn lines_printed_before_a_crash_are_not_lost() {
    let outcome = job("lifecycle signal 9").run();
    outcome.failure(137, "PE 1 was killed by SIGKILL");
    assert_eq!(outcome.sorted_lines(), ["PE 0 was here", "PE 1 was here"]);
}

#[test]
fn standard_output_is_line_buffered_unless_the_user_chose_otherwise() {
    assert_eq!(
        passes(job("lifecycle default_buffering").pes(1)),
        "before init\nstream\ndirect\n"
    );
    let held_back = "direct\nbefore init\nstream\n";
    assert_eq!(passes(job("lifecycle full_buffering").pes(1)), held_back);
    let stdbuf = farside_tests::Job::new("stdbuf")
        .arg("-o4K")
        .arg(compile("shmem/lifecycle.c"));
    assert_eq!(passes(stdbuf.arg("default_buffering").pes(1)), held_back);
}

#[test]
fn children_can_neither_change_nor_finalize_their_parent() {
    for nodes in NODES {
        passes(job("lifecycle children").pes(3).nodes(nodes));
    }
    passes(job("lifecycle children").env("FARSIDE_MOVE_MEMORY", "0"));
}

#[test]
fn the_standards_variables_print_what_they_promise() {
    let stderr = |name| {
        let outcome = job("limits ring").env(name, "").run();
        assert_eq!(outcome.success(), "ok\n");
        outcome.stderr
    };
    let version = format!("farside {}, OpenSHMEM 1.6\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(stderr("SHMEM_VERSION"), version);
    assert_eq!(stderr("SMA_VERSION"), version);
    assert_eq!(
        stderr("SHMEM_INFO")
            .matches("SHMEM_SYMMETRIC_SIZE = ")
            .count(),
        1
    );
    let debug = stderr("SHMEM_DEBUG");
    assert!(debug.contains("PE 1: shmem_init: process "), "{debug}");
    assert!(
        debug.contains("PE 0: shmem_calloc: 8 bytes at 0x"),
        "{debug}"
    );
}
