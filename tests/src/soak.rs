//! Runs of the stress program in `tests/c/soak`, to its end or with a PE killed.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use crate::{DEADLINE, Hosts, Job, Running, compile_with_mpi_and, eventually, repository, scratch};

const PES: usize = 4;
/// Longer than the program's own patience with a round, since it can say where each thread is.
const PATIENCE: Duration = Duration::from_secs(400);

/// Where the PEs run.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Layout {
    /// All share memory.
    Node,
    /// Two nodes that talk over loopback.
    VirtualNodes,
    /// Two network namespaces, reached by ssh. This needs root.
    Hosts,
}

/// The stress program.
pub fn program() -> PathBuf {
    let source = |name| format!("{}/tests/c/soak/{name}.c", repository().display());
    let parts = ["one_sided", "collectives", "mpi", "photon"].map(source);
    let mut arguments: Vec<&str> = parts.iter().map(String::as_str).collect();
    arguments.push("-lphoton");
    compile_with_mpi_and("soak/main.c", &arguments)
}

/// A job that runs it for at least two rounds.
pub fn job(layout: Layout, seconds: f64, seed: u64) -> Job {
    let job = Job::new(program()).args([seconds.to_string(), seed.to_string()]);
    let limit = time_limit(seconds);
    // It says what each PE was doing, which our own deadline cannot.
    let job = job.options(["--timeout".to_owned(), limit.as_secs().to_string()]);
    let job = job.pes(PES).deadline(limit + DEADLINE);
    match layout {
        Layout::Node => job,
        Layout::VirtualNodes => job.nodes(2),
        Layout::Hosts => job.options(["-H", "a,b"]),
    }
}

fn time_limit(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds) + PATIENCE
}

/// Asserts that the program finds nothing wrong, and returns its figures. Hosts get delay and loss.
#[track_caller]
pub fn stress(layout: Layout, seconds: f64, seed: u64) -> String {
    let job = job(layout, seconds, seed);
    let (outcome, harm) = if layout == Layout::Hosts {
        let hosts = Hosts::new(&["a", "b"]);
        hosts.impair("a", "delay 1+1");
        hosts.impair("b", "loss 1");
        let running = Running::start(&mut hosts.command(&job));
        let outcome = running.wait(time_limit(seconds) + DEADLINE);
        let (lost, delayed) = hosts.harm_done();
        assert!(lost > 0 && delayed > 0, "an unharmed network for {outcome}");
        (outcome, format!("; {lost} packets lost"))
    } else {
        (job.run(), String::new())
    };
    match outcome.success().strip_suffix("\nok\n") {
        Some(figures) => format!("{figures}{harm}"),
        None => panic!("expected a last line of \"ok\" from {outcome}"),
    }
}

/// Kills a PE in each of `count` jobs, and asserts that the job ends, says so, and leaves no process,
/// file or segment. Returns the figures. This needs root, for a `/dev/shm` that no one else uses.
#[track_caller]
pub fn kills(layout: Layout, count: usize, seed: u64) -> String {
    let (hosts, directory) = (Hosts::new(&["a", "b"]), scratch());
    // With no rounds to play, the job is mostly start-up and finalize.
    let job = |stages| {
        let job = job(layout, 0.0, seed).arg(stages).options(["-x", "TMPDIR"]);
        hosts.command(&job.env("TMPDIR", directory.path()))
    };
    let mut lifetimes = ["idle", "whole"].map(|stages| {
        let running = Running::start(&mut job(stages));
        let mut found = Vec::new();
        eventually("a PE starts", || {
            found = processes(directory.path(), "FARSIDE_PE=0");
            !found.is_empty() || !crate::is_alive(running.id())
        });
        let start = Instant::now();
        running.wait(PATIENCE).success();
        (stages, start.elapsed())
    });

    let (mut killed, mut missed, mut slowest) = (0, 0, Duration::ZERO);
    while killed < count {
        assert!(missed < 20 + 2 * count, "the jobs end before their kills");
        let mut hasher = DefaultHasher::new();
        (seed, layout, killed + missed).hash(&mut hasher);
        let [victim, kind, low, high, ..] = hasher.finish().to_le_bytes();
        let victim = usize::from(victim) % PES;
        let (stages, lifetime) = &mut lifetimes[usize::from(kind) % 2];
        let delay = *lifetime * u16::from_le_bytes([low, high]).into() / (1 << 16);

        let running = Running::start(&mut job(*stages));
        let mut process = None;
        eventually("the PE starts", || {
            let found = processes(directory.path(), &format!("FARSIDE_PE={victim}"));
            let open = |&pid| pidfd_open(pid, PidfdFlags::empty()).ok();
            process = found.first().and_then(open);
            process.is_some() || !crate::is_alive(running.id())
        });
        std::thread::sleep(delay);
        // A PE that has ended already is a miss.
        let _ = process.map(|process| pidfd_send_signal(process, Signal::KILL));
        let moment = Instant::now();
        let outcome = running.wait(DEADLINE);
        if outcome.status == 0 {
            assert!(outcome.stdout.ends_with("ok\n"), "{outcome}");
            // The machine's load changes, and the moments must go on covering the whole job.
            *lifetime = delay;
            missed += 1;
        } else {
            outcome.failure(137, &format!("PE {victim} was killed by SIGKILL"));
            slowest = slowest.max(moment.elapsed());
            *lifetime += *lifetime / 32;
            killed += 1;
        }
        eventually("no process is left", || {
            processes(directory.path(), "").is_empty()
        });
        let list = "ls -A /dev/shm; tail -qn +2 /proc/sysvipc/*; grep farside /proc/net/unix || :";
        assert_eq!(hosts.shell(list), "", "left by {outcome}");
        assert_eq!(directory.path().read_dir().unwrap().count(), 0);
    }
    format!("{killed} kills, and {missed} that came too late; every job ended within {slowest:.1?}")
}

/// The live processes that have `directory` as their `TMPDIR`, and also `variable`.
fn processes(directory: &Path, variable: &str) -> Vec<Pid> {
    let wanted = [&format!("TMPDIR={}", directory.display()), variable];
    let matches = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(entry.path().join("environ")).ok()?;
        let has = |text: &&str| environment.split(|&b| b == 0).any(|v| v == text.as_bytes());
        wanted.iter().all(has).then_some(pid)
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter_map(matches).collect()
}
