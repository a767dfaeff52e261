//! The suite on the system's libfabric, which is 1.17 on Debian 12.

#[path = "suite/faults.rs"]
mod faults;
mod suite;

use farside_fabric::{Config, Endpoint, choose};

fn on(provider: &str, strict: bool) -> Config {
    suite::config(None, provider, strict)
}

suite::run!(rxm, on("tcp;ofi_rxm", false));
suite::run!(rxm_strict, on("tcp;ofi_rxm", true));
suite::run!(sockets, on("sockets", false));
suite::run!(sockets_strict, on("sockets", true));

#[test]
fn loading_leaves_no_signal_handlers() {
    let _endpoint = Endpoint::open(&on("", false)).unwrap();
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let caught = status
        .lines()
        .find_map(|line| line.strip_prefix("SigCgt:"))
        .unwrap();
    let caught = u64::from_str_radix(caught.trim(), 16).unwrap();
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGABRT, libc::SIGILL] {
        assert_eq!(caught >> (signal - 1) & 1, 0, "signal {signal} is caught");
    }
}

#[test]
fn mistakes_in_the_settings_list_what_exists() {
    let error = |config: Config| choose(&config).unwrap_err().to_string();
    let text = error(on("tpc", false));
    assert!(
        text.contains("\"tpc\"") && text.contains("tcp;ofi_rxm"),
        "{text}"
    );
    assert!(error(on("shm", false)).contains("no provider \"shm\""));
    let text = error(Config {
        interface: Some("eht9".into()),
        ..on("", false)
    });
    assert!(
        text.contains("\"eht9\"") && text.contains("lo (127.0.0.1)"),
        "{text}"
    );
    for library in ["/nowhere/libfabric.so", "/", "libc.so.6"] {
        let text = error(Config {
            library: Some(library.into()),
            ..on("", false)
        });
        assert!(
            text.contains(library) && text.contains("apt install libfabric1"),
            "{text}"
        );
    }
}
