//! `libphoton`, through C programs.

mod calls;
mod fields;
mod observed;
mod starts;

use std::path::PathBuf;

use farside_tests::{Job, compile_with};

fn program(name: &str) -> PathBuf {
    compile_with(format!("photon/{name}.c"), &["-lphoton"])
}

/// A job of one of the programs, with its arguments in one string.
fn job(name: &str, arguments: &str) -> Job {
    Job::new(program(name)).args(arguments.split_whitespace())
}
