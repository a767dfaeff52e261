//! Ports for jobs that meet at an address.

use std::net::SocketAddr;
use std::os::fd::OwnedFd;

use rustix::net::{AddressFamily, SocketType, sockopt};

/// A port of `address` that a job can listen on, and nobody else is given while the socket is open.
pub fn reserve_port(address: &str) -> (SocketAddr, OwnedFd) {
    let address: SocketAddr = address.parse().unwrap();
    let family = match address {
        SocketAddr::V4(_) => AddressFamily::INET,
        SocketAddr::V6(_) => AddressFamily::INET6,
    };
    let socket = rustix::net::socket(family, SocketType::STREAM, None).unwrap();
    sockopt::set_socket_reuseaddr(&socket, true).unwrap();
    rustix::net::bind(&socket, &address).unwrap();
    let bound = rustix::net::getsockname(&socket).unwrap();
    (bound.try_into().unwrap(), socket)
}
