//! Picks a provider and an interface.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use crate::info::{Info, Offer};
use crate::library::Library;
use crate::{Config, Error};

/// The providers that we pick unasked, best first.
const RANKING: [&str; 11] = [
    "cxi",
    "efa",
    "opx",
    "psm2",
    "verbs;ofi_rxm",
    "psm3",
    "tcp",
    "tcp;ofi_rxm",
    "net",
    "sockets",
    "udp;ofi_rxd",
];

/// Providers that go through the kernel's IP stack.
const OVER_IP: [&str; 4] = ["tcp", "net", "sockets", "udp"];

/// Where the kernel lists the devices of all other ranked providers.
const DEVICE_CLASSES: [&str; 2] = ["/sys/class/infiniband", "/sys/class/cxi"];

/// Providers that cannot leave the node.
const NODE_ONLY: [&str; 2] = ["shm", "sm2"];

/// The library, provider and interface in use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The provider's full name, such as `tcp;ofi_rxm`.
    pub provider: String,
    /// The interface or device.
    pub interface: String,
    /// The interface's address, if the provider uses IP addresses.
    pub ip: Option<IpAddr>,
    /// The library's file.
    pub library: PathBuf,
    /// The library's major and minor version.
    pub version: (u32, u32),
}

/// Finds what [`Endpoint::open`](crate::Endpoint::open) would use, without opening it.
pub fn choose(config: &Config) -> Result<Choice, Error> {
    let library = Library::load(config.library.as_deref())?;
    select(library, config).map(|(choice, _)| choice)
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.provider, self.interface)?;
        if let Some(ip) = self.ip {
            write!(f, " ({ip})")?;
        }
        let (major, minor) = self.version;
        write!(
            f,
            ", libfabric {major}.{minor} ({})",
            self.library.display()
        )
    }
}

pub(crate) fn select(library: Library, config: &Config) -> Result<(Choice, Info), Error> {
    let best_of = |mut infos: Vec<Info>| {
        let offers: Vec<Offer> = infos.iter().map(Info::offer).collect();
        best(&offers, config).map(|index| infos.swap_remove(index))
    };
    // Asking every provider takes 80 ms even with no device to find, so try the likely one alone.
    let likely = likely_provider(config);
    let mut info = likely
        .and_then(|name| best_of(Info::all(library, Some(name), false).ok()?).ok())
        .map_or_else(|| best_of(Info::all(library, None, false)?), Ok)?;
    let Offer {
        provider,
        interface,
        ip,
    } = info.offer();
    if config.strict {
        let same = |other: &Info| {
            let other = other.offer();
            other.provider == provider && other.interface == interface && other.ip == ip
        };
        info = Info::all(library, Some(&provider), true)?
            .into_iter()
            .find(same)
            .unwrap_or(info);
    }
    if config.port.is_some_and(|port| !info.set_port(port)) {
        return Err(Error::new(format!("provider {provider:?} has no ports")));
    }
    let (library, version) = (library.path(), library.version());
    Ok((
        Choice {
            provider,
            interface,
            ip,
            library,
            version,
        },
        info,
    ))
}

/// The provider that will win if it is there at all.
fn likely_provider(config: &Config) -> Option<&str> {
    let has_devices = |class| std::fs::read_dir(class).is_ok_and(|mut all| all.next().is_some());
    let no_hardware = || !DEVICE_CLASSES.into_iter().any(has_devices);
    let on_loopback = config
        .local_ip
        .is_some_and(|ip| ip.to_canonical().is_loopback());
    named(&config.provider).or_else(|| (on_loopback || no_hardware()).then_some("tcp"))
}

fn named(setting: &Option<String>) -> Option<&str> {
    setting
        .as_deref()
        .map(str::trim)
        .filter(|name| !name.is_empty())
}

/// The index of the offer to take. Among equals, libfabric's order holds.
fn best(offers: &[Offer], config: &Config) -> Result<usize, Error> {
    let (provider, interface) = (named(&config.provider), named(&config.interface));
    let local_ip = config.local_ip.map(|ip| ip.to_canonical());

    let usable = (0..offers.len()).filter(|&i| !NODE_ONLY.contains(&core(&offers[i].provider)));
    let usable: Vec<usize> = usable.collect();
    let mut fitting = usable.clone();
    fitting.retain(|&i| match &provider {
        Some(name) => is_called(&offers[i].provider, name),
        None => RANKING.contains(&&*offers[i].provider),
    });
    if fitting.is_empty() {
        let names = list(usable.iter().map(|&i| offers[i].provider.clone()));
        return Err(no_provider(provider, &names));
    }

    let interfaces = list(fitting.iter().map(|&i| match offers[i].ip {
        Some(ip) => format!("{} ({ip})", offers[i].interface),
        None => offers[i].interface.clone(),
    }));
    fitting.retain(|&i| {
        let offer = &offers[i];
        match (&interface, local_ip) {
            (Some(name), _) => {
                offer.interface == *name || name.parse().is_ok_and(|ip| offer.ip == Some(ip))
            }
            (None, Some(ip)) if is_over_ip(offer) => has_address(offer, ip),
            (None, Some(ip)) => !ip.is_loopback() || provider.is_some(),
            (None, None) => true,
        }
    });
    let preference = |&i: &usize| (rank(&offers[i]), address_rank(&offers[i], local_ip));
    fitting.into_iter().min_by_key(preference).ok_or_else(|| {
        let wanted = match (&interface, local_ip) {
            (None, Some(ip)) => format!("with the address {ip}"),
            (name, _) => format!("named {:?}", name.unwrap_or_default()),
        };
        let owner = provider.map_or("libfabric".into(), |name| format!("provider {name:?}"));
        Error::new(format!(
            "{owner} has no interface {wanted}; it has: {interfaces}"
        ))
    })
}

/// The part of a layered provider's name that touches the network.
pub(crate) fn core(provider: &str) -> &str {
    provider.split(';').next().unwrap_or(provider)
}

fn is_called(provider: &str, name: &str) -> bool {
    provider.eq_ignore_ascii_case(name) || core(provider).eq_ignore_ascii_case(name)
}

fn is_over_ip(offer: &Offer) -> bool {
    OVER_IP.contains(&core(&offer.provider))
}

fn has_address(offer: &Offer, wanted: IpAddr) -> bool {
    // All of 127.0.0.0/8 is loopback, but the interface lists one address.
    offer
        .ip
        .is_some_and(|ip| ip == wanted || ip.is_loopback() && wanted.is_loopback())
}

fn rank(offer: &Offer) -> usize {
    // Where there is no RDMA device, psm3 offers to run over the kernel's sockets.
    let emulated =
        offer.provider == "psm3" && Path::new("/sys/class/net").join(&offer.interface).exists();
    let place = RANKING.iter().position(|name| *name == offer.provider);
    place.filter(|_| !emulated).unwrap_or(RANKING.len())
}

fn address_rank(offer: &Offer, local_ip: Option<IpAddr>) -> u8 {
    match offer.ip {
        None => 0,
        ip if ip == local_ip => 0,
        Some(ip) if ip.is_loopback() => 4 + u8::from(ip.is_ipv6()),
        Some(IpAddr::V4(_)) => 1,
        Some(IpAddr::V6(ip)) => 2 + u8::from(ip.is_unicast_link_local()),
    }
}

fn no_provider(wanted: Option<&str>, names: &str) -> Error {
    let wanted = wanted.map_or("that farside knows".into(), |name| format!("{name:?}"));
    let filter = std::env::var("FI_PROVIDER")
        .map(|value| format!(" (FI_PROVIDER={value} hides the others)"))
        .unwrap_or_default();
    Error::new(format!(
        "libfabric has no provider {wanted} for messages and RMA between nodes; \
         it has: {names}{filter}"
    ))
}

fn list(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    items.sort();
    items.dedup();
    if items.is_empty() {
        "none".into()
    } else {
        items.join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cluster node as libfabric lists it, here with the worst first.
    const NODE: [(&str, &str, &str); 10] = [
        ("shm", "shm", ""),
        ("ucx", "ucx", ""),
        ("psm3", "lo", ""),
        ("tcp;ofi_rxm", "eth0", "10.0.0.1"),
        ("tcp", "lo", "::1"),
        ("tcp", "lo", "127.0.0.1"),
        ("tcp", "eth0", "fe80::1"),
        ("tcp", "eth0", "10.0.0.1"),
        ("tcp", "ib0", "10.1.0.1"),
        ("verbs;ofi_rxm", "mlx5_0", "10.1.0.1"),
    ];

    fn pick(provider: &str, interface: &str, local_ip: &str) -> String {
        let offers = NODE.map(|(provider, interface, ip)| Offer {
            provider: provider.into(),
            interface: interface.into(),
            ip: ip.parse().ok(),
        });
        let config = Config {
            provider: Some(provider.into()),
            interface: Some(interface.into()),
            local_ip: local_ip.parse().ok(),
            ..Config::default()
        };
        match best(&offers, &config) {
            Ok(index) => <[&str; 3]>::from(NODE[index]).join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn hardware_wins_whatever_network_started_the_job() {
        assert_eq!(pick("", "", "10.0.0.1"), "verbs;ofi_rxm mlx5_0 10.1.0.1");
        assert_eq!(pick(" Verbs ", "", ""), "verbs;ofi_rxm mlx5_0 10.1.0.1");
    }

    #[test]
    fn virtual_nodes_stay_on_loopback() {
        assert_eq!(pick("", "", "127.0.0.9"), "tcp lo 127.0.0.1");
        assert_eq!(pick("", "", "::1"), "tcp lo ::1");
    }

    #[test]
    fn an_ip_provider_follows_the_local_address_unless_an_interface_is_named() {
        assert_eq!(pick("tcp", "", "::ffff:10.1.0.1"), "tcp ib0 10.1.0.1");
        assert_eq!(pick("tcp", "eth0", "10.1.0.1"), "tcp eth0 10.0.0.1");
        assert_eq!(pick("tcp", "10.1.0.1", "10.0.0.1"), "tcp ib0 10.1.0.1");
        assert_eq!(pick("tcp", "", ""), "tcp eth0 10.0.0.1");
    }

    #[test]
    fn psm3_over_sockets_ranks_below_tcp() {
        assert_eq!(pick("", "lo", ""), "tcp lo 127.0.0.1");
    }

    #[test]
    fn an_unranked_provider_is_used_only_by_name_and_shm_never() {
        assert_eq!(pick("ucx", "", ""), "ucx ucx ");
        assert!(pick("", "ucx", "").contains("no interface named \"ucx\""));
        assert!(pick("shm", "", "").contains("it has: psm3, tcp, tcp;ofi_rxm, ucx, verbs;ofi_rxm"));
    }

    #[test]
    fn an_unknown_address_lists_the_known_ones() {
        assert_eq!(
            pick("tcp;ofi_rxm", "", "10.9.9.9"),
            "provider \"tcp;ofi_rxm\" has no interface with the address 10.9.9.9; \
             it has: eth0 (10.0.0.1)"
        );
    }
}
