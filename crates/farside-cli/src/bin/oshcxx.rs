//! Runs `farside` under the name `oshcxx`.

mod alias;

fn main() -> std::process::ExitCode {
    alias::run("oshcxx")
}
