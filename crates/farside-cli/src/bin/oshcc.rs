//! Runs `farside` under the name `oshcc`.

mod alias;

fn main() -> std::process::ExitCode {
    alias::run("oshcc")
}
