//! `cargo xtask soak` and `kills`: the long runs of what CI runs briefly.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};

use crate::install::Staged;
use crate::needs::{self, FOR_ROOT_TESTS};
use crate::workspace::cargo;

const LAYOUTS: [&str; 3] = ["node", "nodes", "hosts"];

#[derive(clap::Args)]
pub struct Options {
    /// One node, virtual nodes, or hosts in network namespaces
    #[arg(long, value_delimiter = ',', value_parser = LAYOUTS, default_values = LAYOUTS)]
    layouts: Vec<String>,
    /// Decides every random choice [default: the time]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    tree: Staged,
}

pub fn run(task: &str, amount: f64, options: &Options) -> Result<()> {
    ensure!(amount > 0.0 && amount < 1e9, "that is no length for a run");
    if task == "kills" || options.layouts.iter().any(|layout| layout == "hosts") {
        ensure!(needs::is_root(), "this makes namespaces, which needs root");
        needs::install_packages(&FOR_ROOT_TESTS.iter().collect::<Vec<_>>())?;
    }
    let time = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    let mut runner = cargo();
    runner.args(["run", "--quiet", "--package", "farside-tests"]);
    runner.args(["--example", "soak", task, &amount.to_string()]);
    runner.arg(options.seed.unwrap_or(time).to_string());
    runner.args(&options.layouts);
    runner.env("TEST_PREFIX", options.tree.prefix()?);
    ensure!(runner.status()?.success(), "the run has failed");
    Ok(())
}
