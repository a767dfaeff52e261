//! What a symbolic link to `farside` would do.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub fn run(name: &str) -> ExitCode {
    let farside = env::current_exe()
        .unwrap_or_default()
        .with_file_name("farside");
    let error = Command::new(&farside)
        .arg0(name)
        .args(env::args_os().skip(1))
        .exec();
    eprintln!("{name}: cannot run {}: {error}", farside.display());
    ExitCode::from(127)
}
