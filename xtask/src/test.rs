//! `cargo xtask test` and `lint-scripts`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::install::Staged;
use crate::libraries::files_under;
use crate::needs::{self, FOR_ROOT_TESTS, FOR_TESTS, LINTERS, TEST_ENVIRONMENTS};
use crate::workspace::{cargo, root, run, target};

const NOT_ROOT: &str = "the tests that need root (network namespaces, ssh, Slurm)";

pub fn test(filters: &[String]) -> Result<()> {
    crate::headers::run(true)?;
    let is_root = needs::is_root();
    let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
    ensure!(
        is_root || !in_ci,
        "CI must run {NOT_ROOT}, but this is not root"
    );
    let for_root = FOR_ROOT_TESTS.iter().filter(|_| is_root);
    needs::install_packages(&FOR_TESTS.iter().chain(for_root).collect::<Vec<_>>())?;

    let mut tests = cargo();
    tests.args(["test", "--workspace", "--no-fail-fast"]);
    if is_root {
        tests.args(["--features", "farside-tests/root"]);
    }
    for environment in TEST_ENVIRONMENTS {
        tests.env(environment.0, needs::provide(environment)?);
    }
    let stage = Staged::default().prefix()?;
    if filters.is_empty() {
        crate::api::run(&stage, true)?;
    }
    run(tests.env("TEST_PREFIX", stage).arg("--").args(filters))?;
    if filters.is_empty() {
        run_loom_models()?;
    }
    if !is_root {
        let rule = "*".repeat(100);
        eprintln!("\n{rule}\nNOT RUN: {NOT_ROOT}. Run this as root for them.\n{rule}");
    }
    Ok(())
}

/// These need every atomic replaced, and so a build of their own.
fn run_loom_models() -> Result<()> {
    let mut models = cargo();
    models.args(["test", "--package", "farside-core", "--lib", "--target-dir"]);
    run(models
        .arg(target()?.join("loom"))
        .arg("loom")
        .env("RUSTFLAGS", "--cfg loom"))
}

pub fn lint_scripts() -> Result<()> {
    let linters = needs::provide(&LINTERS)?.join("bin");
    let mut shellcheck = Command::new(linters.join("shellcheck"));
    for directory in
        [".ci", "bench", "crates", "examples", "tests", "xtask"].map(|d| root().join(d))
    {
        for file in files_under(&directory).unwrap_or_default() {
            let contents = std::fs::read(directory.join(&file))?;
            let first = contents
                .split(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            if first.starts_with(b"#!") && first.ends_with(b"sh") {
                shellcheck.arg(directory.join(file));
            }
        }
    }
    run(&mut shellcheck)?;
    for task in [&["check"][..], &["format", "--check"]] {
        run(Command::new(linters.join("ruff"))
            .args(task)
            .arg("--no-cache")
            .arg(root()))?;
    }
    Ok(())
}
