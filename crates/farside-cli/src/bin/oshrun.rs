//! Runs `farside` under the name `oshrun`.

mod alias;

fn main() -> std::process::ExitCode {
    alias::run("oshrun")
}
