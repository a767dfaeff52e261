//! The suite on the libfabric 2.x that `TEST_LIBFABRIC2` names.

#[path = "suite/faults.rs"]
mod faults;
mod suite;

use farside_fabric::{Config, choose};

fn on(provider: &str, strict: bool) -> Config {
    let library = std::env::var_os("TEST_LIBFABRIC2")
        .expect("run `cargo xtask test`, or set TEST_LIBFABRIC2 to the prefix of a libfabric 2.x");
    suite::config(Some(library.into()), provider, strict)
}

suite::run!(tcp, on("tcp", false));
suite::run!(tcp_strict, on("tcp", true));
suite::run!(rxm, on("tcp;ofi_rxm", false));
suite::run!(rxm_strict, on("tcp;ofi_rxm", true));
suite::run!(sockets, on("sockets", false));
suite::run!(rxd, on("udp", false));

#[test]
fn virtual_nodes_get_native_tcp_on_loopback() {
    let choice = choose(&on("", false)).unwrap().to_string();
    assert!(
        choice.starts_with("tcp on lo (127.0.0.1), libfabric 2."),
        "{choice}"
    );
}
