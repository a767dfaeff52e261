//! Stuck jobs, deadlocks and profiles across hosts.

use farside_tests::{
    DEADLINE, Hosts, Job, Running, bin, command, compile, marked_line, run, target,
};

const STUCK: &str = "watch/stuck.c";

fn on_a_and_b(source: &str) -> Job {
    Job::new(compile(source)).options(["-H", "a,b"])
}

#[test]
fn a_timeout_describes_the_pes_of_other_hosts_and_their_profile_survives_it() {
    let hosts = Hosts::new(&["a", "b"]);
    let barrier = marked_line(STUCK, "barrier");
    let waiting = format!("\n  PEs 0-2 in shmem_barrier_all at {barrier}, for ");
    let attempt = |limit| {
        let directory = tempfile::tempdir_in(target()).unwrap();
        let job = on_a_and_b(STUCK).pes(4).arg("compute");
        let job = job.options(["--timeout", limit, "--profile"]);
        (hosts.run(&job.options([directory.path()])), directory)
    };
    // On a busy machine the job may not have come so far in the first time allowed.
    let mut attempts = ["4", "12", "40"].into_iter().map(attempt);
    let found = attempts.find(|(outcome, _)| outcome.stderr.contains(&waiting));
    let (outcome, directory) = found.expect("a run with the expected report");
    outcome.failure(124, "\n  PE 3 is computing\n");
    let report = run(command(bin("farside")).arg("report").arg(directory.path()));
    assert!(
        report.success().starts_with("stuck: 4 PEs on 2 nodes"),
        "{report}"
    );
}

#[test]
fn the_pes_of_a_host_that_does_not_answer_are_named_as_such() {
    let hosts = Hosts::new(&["a", "b"]);
    let job = on_a_and_b(STUCK).pes(4).arg("compute");
    let mut job = Running::start(&mut hosts.command(&job.env("FARSIDE_PEER_TIMEOUT", "off")));
    job.lines(4);
    hosts.impair("b", "cut");
    hosts.shell("kill -TERM $(pidof oshrun)");
    job.wait(DEADLINE)
        .failure(143, "\n  PEs 2-3 are on a silent host\n");
}

/// Only the PEs' own traffic is held up, so their censuses go on at full speed.
#[test]
fn a_message_that_the_network_holds_back_is_no_deadlock_but_a_real_one_is_found() {
    use std::io::Write;

    let hosts = Hosts::new(&["a", "b"]);
    let checked = on_a_and_b(STUCK).options(["--check"]);
    let mut job = Running::start(&mut hosts.command(&checked.clone().arg("relay")));
    job.lines(2);
    hosts.shell(
        "ip netns exec b nft 'add table ip hold; \
         add chain ip hold in { type filter hook input priority 0; }; \
         add rule ip hold in ip saddr 10.78.0.2 drop'",
    );
    job.stdin().write_all(b"\n").unwrap();
    assert_eq!(job.lines(3)[2], "passed");
    std::thread::sleep(std::time::Duration::from_secs(3));
    assert_eq!(job.lines(3).len(), 3, "the message has not arrived");
    hosts.shell("ip netns exec b nft delete table ip hold");
    let outcome = job.wait(DEADLINE);
    assert_eq!((outcome.status, &outcome.stderr[..]), (0, ""), "{outcome}");

    let lock = marked_line(STUCK, "lock");
    let line = format!("on its way to any:\n  PEs 0-1 in shmem_set_lock at {lock}, for ");
    hosts.run(&checked.arg("locks")).failure(1, &line);
}
