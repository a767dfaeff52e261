//! The transport on TCP sockets. It needs no library, and a round trip takes two system calls fewer
//! than through one.
//!
//! Two workers share one connection, which the first to send makes. Reads and writes move straight
//! between the socket and the program's memory.

mod input;
mod output;
mod packet;
mod pipe;
mod poller;
mod socket;
mod worker;

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use farside_transport::worker::{Transport, Worker};

use crate::common::{Description, Error, Member, list, reserve_files};
use worker::TcpWorker;

/// Each worker listens on a port of its own.
pub struct Tcp {
    description: Description,
    member: Member,
    workers: AtomicUsize,
}

impl Tcp {
    /// Opens what [`offer`] has given, with its first worker.
    pub fn open(offer: &Description, member: Member) -> Result<(Self, Box<dyn Worker>), Error> {
        let transport = Self {
            description: offer.clone(),
            member,
            workers: AtomicUsize::new(0),
        };
        let worker = transport.worker()?;
        Ok((transport, worker))
    }

    fn worker(&self) -> Result<Box<dyn Worker>, Error> {
        reserve_files(self.workers.load(Relaxed), &self.member)?;
        let worker = TcpWorker::open(&self.description, self.member.secret)
            .map_err(|error| Error(format!("cannot listen: {error}")))?;
        self.workers.fetch_add(1, Relaxed);
        Ok(Box::new(worker))
    }
}

impl Transport for Tcp {
    fn open_worker(&self) -> farside_os::Result<Box<dyn Worker>> {
        Ok(self.worker()?)
    }
}

/// TCP on the `interface` with this name or address, or else on the one that reaches the other hosts.
pub fn offer(interface: Option<&str>, member: &Member) -> Result<Description, Error> {
    let all = farside_boot::addresses_by_interface()
        .map_err(|error| Error(format!("cannot list this host's interfaces: {error}")))?;
    choose(&all, interface, member.local_ip.map(|ip| ip.to_canonical()))
}

fn choose(
    all: &[(String, IpAddr)],
    wanted: Option<&str>,
    local_ip: Option<IpAddr>,
) -> Result<Description, Error> {
    // Peers could not tell which of their links such an address is on.
    let is_link_local = |ip: &IpAddr| matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local());
    let usable = || all.iter().filter(|(_, ip)| !is_link_local(ip));
    let address = wanted.map_or(local_ip, |name| name.parse().ok());
    let is_allowed = |(name, ip): &&(String, IpAddr)| match address {
        // All of 127.0.0.0/8 is loopback, but the interface lists one address.
        Some(address) => *ip == address || (ip.is_loopback() && address.is_loopback()),
        None => wanted.is_none_or(|wanted| wanted == name),
    };
    let best = usable().filter(is_allowed).min_by_key(|(_, ip)| {
        let is_other = Some(*ip) != address.or(local_ip);
        (is_other, ip.is_loopback(), ip.is_ipv6())
    });
    let Some((interface, ip)) = best else {
        let wanted = match address {
            Some(address) => format!("with the address {address}"),
            None => format!("named {:?}", wanted.unwrap_or_default()),
        };
        let known = list(usable().map(|(name, ip)| format!("{name} ({ip})")));
        return Err(Error(format!(
            "this host has no IP interface {wanted}; it has: {known}"
        )));
    };
    Ok(Description {
        transport: "farside",
        provider: "tcp".into(),
        interface: interface.clone(),
        ip: Some(*ip),
        ..Description::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_named_interface_comes_first_and_then_the_one_that_reaches_the_other_hosts() {
        let all = [
            ("lo", "::1"),
            ("lo", "127.0.0.1"),
            ("eth0", "fe80::1"),
            ("eth0", "fd00::1"),
            ("eth0", "10.0.0.1"),
            ("ib0", "10.1.0.1"),
        ];
        let all = all.map(|(name, ip)| (name.to_owned(), ip.parse().unwrap()));
        let chosen = |wanted, local_ip: &str| match choose(&all, wanted, local_ip.parse().ok()) {
            Ok(offer) => offer.interface_and_ip(),
            Err(error) => error.to_string(),
        };
        assert_eq!(chosen(None, ""), "eth0 (10.0.0.1)");
        assert_eq!(chosen(None, "10.1.0.1"), "ib0 (10.1.0.1)");
        assert_eq!(chosen(None, "127.0.0.77"), "lo (127.0.0.1)");
        assert_eq!(chosen(Some("eth0"), "10.1.0.1"), "eth0 (10.0.0.1)");
        assert_eq!(chosen(Some("eth0"), "fd00::1"), "eth0 (fd00::1)");
        assert_eq!(chosen(Some("::1"), "10.0.0.1"), "lo (::1)");
        assert!(chosen(Some("eht0"), "").contains("named \"eht0\"; it has: eth0 (10.0.0.1), "));
        assert!(chosen(None, "10.9.0.1").contains("with the address 10.9.0.1"));
    }
}
