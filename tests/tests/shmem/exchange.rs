//! The sparse exchange of `shmemx.h`. The `farside` crate's tests hold it against a model.

use farside_tests::{Job, compile};

#[test]
fn blocks_arrive_and_errors_reach_every_pe_with_one_line_that_says_why() {
    for (pes, nodes, mode) in [(3, 1, "new"), (5, 4, "new"), (4, 2, "old")] {
        let job = Job::new(compile("shmem/exchange.c")).pes(pes);
        let outcome = job.nodes(nodes).env("SPARSE_COMM_MODE", mode).run();
        assert_eq!(outcome.success(), "ok\n");
        let line = format!("PE {} sends from patch 0, which belongs to PE 0", pes - 1);
        assert_eq!(outcome.stderr.matches(&line).count(), 1, "{outcome}");
    }
}
