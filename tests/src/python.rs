//! Python environments with packages from PyPI.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::{Running, command};

/// Makes an environment afresh, and runs `pip install` in it with the arguments that `choose` adds.
#[track_caller]
pub fn pip_install(environment: &Path, choose: impl FnOnce(&mut Command) -> &mut Command) {
    let mut create = command("python3");
    create.args(["-m", "venv", "--clear"]).arg(environment);
    let mut install = command(environment.join("bin/python"));
    choose(install.args(["-m", "pip", "install"]));
    for step in [&mut create, &mut install] {
        Running::start(step)
            .wait(Duration::from_secs(600))
            .success();
    }
}
