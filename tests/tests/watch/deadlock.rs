//! Deadlocks under `--check`, and jobs that only look like one.

use std::io::Write;
use std::time::Duration;

use farside_tests::{DEADLINE, Job, Outcome, command, compile, run};
use rustix::process::{Pid, Signal, kill_process};

use crate::{BOTH, STUCK, both, call, doings, stuck};

fn checked(job: Job) -> Job {
    job.options(["--check"])
}

#[track_caller]
fn assert_deadlock(outcome: Outcome, expected: &[String]) {
    let heading = "farside: deadlock: every PE waits, and nothing is on its way to any:\n";
    outcome.failure(1, heading);
    assert_eq!(doings(&outcome.stderr), expected, "{outcome}");
}

/// Side by side, since they mostly sleep.
fn run_all<const N: usize>(jobs: [Job; N]) -> [Outcome; N] {
    jobs.map(|job| checked(job).start())
        .map(|job| job.wait(DEADLINE))
}

#[test]
fn locks_taken_in_opposite_orders_are_a_deadlock_on_one_node_and_on_two() {
    let [lock, window] = [("shmem_set_lock", STUCK), ("MPI_Win_lock", BOTH)]
        .map(|(name, source)| format!("PEs 0-1 in {}", call(name, source, "lock")));
    let jobs = [
        stuck("locks"),
        stuck("locks").nodes(2),
        both("locks"),
        both("locks").nodes(2),
    ];
    for (outcome, line) in run_all(jobs)
        .into_iter()
        .zip([&lock, &lock, &window, &window])
    {
        assert_deadlock(outcome, std::slice::from_ref(line));
    }
}

#[test]
fn receives_with_no_send_and_waits_in_different_libraries_are_deadlocks() {
    let [receive, crossed] = run_all([both("receive"), both("crossed").nodes(2)]);
    let line = format!("PEs 0-1 in {}", call("MPI_Recv", BOTH, "receive"));
    assert_deadlock(receive, &[line]);
    let lines = [
        format!("PE 0 in {}", call("MPI_Barrier", BOTH, "mpi")),
        format!("PE 1 in {}", call("shmem_barrier_all", BOTH, "shmem")),
    ];
    assert_deadlock(crossed, &lines);
}

#[test]
fn a_thread_that_only_joins_others_does_not_hide_a_deadlock() {
    let [threads, exchange] = run_all([stuck("threads").pes(5), stuck("exchange")]);
    let flag = call("shmem_long_wait_until", STUCK, "flag");
    let lines = [
        format!("PEs 0-3 in {}", call("shmem_barrier_all", STUCK, "barrier")),
        format!("PE 4 in {flag}, with 2 threads"),
    ];
    assert_deadlock(threads, &lines);
    let round = call("shmemx_exchange", STUCK, "exchange");
    assert_deadlock(
        exchange,
        &[format!("PE 0 in {round}"), format!("PE 1 in {flag}")],
    );
}

#[test]
fn a_program_with_no_launcher_finds_its_own_deadlock() {
    let outcome = run(command(compile(STUCK))
        .arg("flag")
        .env("FARSIDE_CHECK", "1"));
    let line = format!("PE 0 in {}", call("shmem_long_wait_until", STUCK, "flag"));
    assert_deadlock(outcome, &[line]);
}

#[test]
fn a_thread_that_computes_or_sleeps_and_libraries_that_take_turns_are_no_deadlock() {
    for outcome in run_all([
        stuck("rescue computes"),
        stuck("rescue sleeps").nodes(2),
        stuck("rescue awaits-a-time"),
        both("turns"),
    ]) {
        assert_eq!((outcome.status, &outcome.stderr[..]), (0, ""), "{outcome}");
    }
}

#[test]
fn a_paused_pe_whose_wait_is_over_is_no_deadlock() {
    let jobs = [1, 2].map(|nodes| checked(stuck("relay").nodes(nodes)).start());
    let paused = jobs.map(|mut job| {
        let lines = job.lines(2);
        let second = lines.iter().find_map(|line| line.strip_prefix("1 "));
        (
            job,
            Pid::from_raw(second.unwrap().parse().unwrap()).unwrap(),
        )
    });
    // By now its notice is up, and it has joined a census.
    std::thread::sleep(Duration::from_millis(1500));
    let paused = paused.map(|(mut job, process)| {
        kill_process(process, Signal::STOP).unwrap();
        job.stdin().write_all(b"\n").unwrap();
        (job, process)
    });
    std::thread::sleep(Duration::from_secs(2));
    for (job, process) in paused {
        kill_process(process, Signal::CONT).unwrap();
        let outcome = job.wait(DEADLINE);
        assert_eq!((outcome.status, &outcome.stderr[..]), (0, ""), "{outcome}");
    }
}
