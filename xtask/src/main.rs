//! Project commands, run as `cargo xtask`.

mod api;
mod bench;
mod headers;
mod install;
#[path = "../../crates/farside-cli/libraries.rs"]
mod libraries;
mod needs;
mod test;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

/// Builds, tests, installs and measures farside
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build, and lay out a tree that works wherever it is moved
    Install {
        /// Where to put bin/, include/, lib/ and share/
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
        /// The Cargo profile to build with
        #[arg(long, default_value = "release")]
        profile: String,
    },
    /// Make a tarball of that tree, and print its path
    Dist,
    /// Install or name what the tests need, and run them all
    Test {
        /// Run only the tests whose names hold one of these
        filters: Vec<String>,
    },
    /// Measure farside beside each peer, and print the ratios
    Bench(bench::Options),
    /// Write include/ from the table of OpenSHMEM's functions
    Headers {
        /// Only compare, and fail if a file differs
        #[arg(long)]
        check: bool,
    },
    /// Record what the libraries, headers and Rust API have gained, and fail if they have lost anything
    Api {
        /// Record nothing, and fail if something is new
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        tree: install::Staged,
    },
    /// Check the shell and Python scripts
    LintScripts,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Install { prefix, profile } => install::install(&prefix, &profile),
        Task::Dist => install::dist(),
        Task::Test { filters } => test::test(&filters),
        Task::Bench(options) => bench::bench(&options),
        Task::Headers { check } => headers::run(check),
        Task::Api { check, tree } => api::run(&tree.prefix()?, check),
        Task::LintScripts => test::lint_scripts(),
    }
}
