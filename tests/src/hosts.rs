//! Several hosts on this machine, for tests that run as root.

use std::process::Command;

use crate::{Job, Outcome, Running, command, repository, run};

/// A host called `head`, from which ssh reaches the others. All of it ends when this is dropped.
pub struct Hosts {
    fixture: Running,
    path: String,
}

impl Hosts {
    /// Makes hosts with these names, which get the addresses from 10.78.0.2 on.
    pub fn new(names: &[&str]) -> Self {
        let mut fixture = command(repository().join("tests/fixtures/with-hosts"));
        fixture
            .arg(names.join(" "))
            .args(["sh", "-c", "echo $PATH; exec cat"]);
        let mut fixture = Running::start(&mut fixture);
        let path = fixture.lines(1).remove(0);
        Self { fixture, path }
    }

    /// The `oshrun` command for a job, on `head`.
    pub fn command(&self, job: &Job) -> Command {
        job.command_under(self.on_head())
    }

    /// Runs a job from `head`.
    #[track_caller]
    pub fn run(&self, job: &Job) -> Outcome {
        run(&mut self.command(job))
    }

    /// Runs a shell script on `head`. It must succeed; returns its output.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let enter = self.on_head();
        run(command(&enter[0])
            .args(&enter[1..])
            .args(["sh", "-ec", script]))
        .success()
        .to_owned()
    }

    /// The packets that [`Hosts::impair`] has dropped, and the bytes that it has delayed.
    pub fn harm_done(&self) -> (u64, u64) {
        let sum = |script| {
            let counts = self.shell(script);
            counts.lines().map(|n| n.parse::<u64>().unwrap()).sum()
        };
        (
            sum(r"nft list ruleset | sed -n 's/.*counter packets \([0-9]*\).*/\1/p'"),
            sum(r"sed -n 's/^ *far-[^:]*: *\([0-9]*\).*/\1/p' /proc/net/dev"),
        )
    }

    /// Changes a host's link: `cut`, `loss PERCENT` or `delay MS+JITTER`.
    #[track_caller]
    pub fn impair(&self, host: &str, how: &str) {
        self.shell(&format!("tests/fixtures/impair {host} {how}"));
    }

    /// The names of the processes on a host, other than ssh's servers.
    pub fn processes(&self, host: &str) -> Vec<String> {
        let names = self.shell(&format!(
            "for pid in $(ip netns pids {host}); do cat /proc/$pid/comm || true; done"
        ));
        names
            .lines()
            .filter(|name| !name.starts_with("sshd"))
            .map(str::to_owned)
            .collect()
    }

    fn on_head(&self) -> Vec<String> {
        let namespaces = [
            ("net", "net"),
            ("mount", "mnt"),
            ("uts", "uts"),
            ("ipc", "ipc"),
            ("pid", "pid_for_children"),
        ];
        let enter = |(option, file)| format!("--{option}=/proc/{}/ns/{file}", self.fixture.id());
        let mut words = vec!["nsenter".to_owned()];
        words.extend(namespaces.map(enter));
        let directory = format!("--chdir={}", repository().display());
        words.extend(["env".to_owned(), directory, format!("PATH={}", self.path)]);
        words
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        self.fixture.signal(rustix::process::Signal::KILL);
    }
}
