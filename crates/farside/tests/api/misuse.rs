//! Programs that must not compile.
//!
//! In each file of `misuses/`, one line ends in `//~ CODE text`. The compiler must give that error
//! on that line and no other, and must accept the file without the line.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

macro_rules! rejected {
    ($($name:ident),* $(,)?) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("misuses/", stringify!($name), ".rs")));
        }
    )*};
}

mod the_compiler_rejects {
    use super::check;

    rejected! {
        slice_across_phases,
        put_after_local,
        put_to_frozen,
        read_in_flight,
        short_lived_source,
        phase_in_scope,
        drop_while_viewed,
        element_not_plain,
        array_outlives_job,
        collectives_on_two_threads,
        collective_in_operator,
        phase_on_part_of_job,
        read_in_epoch,
        epoch_outlives_closure,
        block_across_rounds,
    }
}

fn check(source: &str) {
    let mut lines = source.lines().zip(1..);
    let (line, number) = lines.find(|(line, _)| line.contains("//~")).unwrap();
    let (_, mark) = line.split_once("//~ ").unwrap();
    let (code, reason) = mark.split_once(' ').unwrap();

    assert_eq!(errors(&source.replace(line, "")), [""; 0]);

    let errors = errors(source);
    let is_expected = |error: &String| {
        error.starts_with(&format!("<anon>:{number}:"))
            && error.contains(&format!("error[{code}]"))
            && error.contains(reason)
    };
    assert!(
        !errors.is_empty() && errors.iter().all(is_expected),
        "expected {mark} on line {number}, but got {errors:#?}"
    );
}

fn errors(source: &str) -> Vec<String> {
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["-", "--edition=2024", "--error-format=short", "-Awarnings"])
        .args(["--emit=metadata", "--crate-name", &crate_name()])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("--extern=farside={}", library(libraries).display()))
        .arg(format!("-Ldependency={}", libraries.display()))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = rustc.stdin.take().unwrap();
    input.write_all(source.as_bytes()).unwrap();
    drop(input);
    let output = rustc.wait_with_output().unwrap();
    let errors: Vec<String> = String::from_utf8_lossy(&output.stderr)
        .lines()
        .filter(|line| line.contains("error") && !line.starts_with("error: aborting"))
        .filter(|line| !line.starts_with("For more information"))
        .map(str::to_owned)
        .collect();
    assert_eq!(output.status.success(), errors.is_empty(), "{output:?}");
    errors
}

/// Keeps apart the output of tests that run at once.
fn crate_name() -> String {
    std::thread::current().name().unwrap().replace(':', "_")
}

/// The newest build of the crate. Cargo has just brought one up to date.
fn library(directory: &Path) -> PathBuf {
    let files = directory.read_dir().unwrap().map(Result::unwrap);
    let is_ours = |name: &str| name.starts_with("libfarside-") && name.ends_with(".rlib");
    files
        .filter(|file| is_ours(&file.file_name().to_string_lossy()))
        .max_by_key(|file| file.metadata().unwrap().modified().unwrap())
        .unwrap()
        .path()
}
