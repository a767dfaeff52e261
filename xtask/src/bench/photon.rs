//! The tables of Photon's puts with completion, beside MPI's send and receive.

use super::suite::Unit::{Bandwidth, Rate, Time};
use super::suite::{Interface, Launch, Suite, Transport, row};

const MIB: usize = 1 << 20;

#[rustfmt::skip]
pub const ONE_NODE: Suite = Suite {
    name: "photon",
    title: "Photon and MPI messages, one node",
    interface: Interface::MpiForPhoton,
    transport: Transport::Memory,
    launches: &[Launch { source: "photon", pes: 2, rows: &[
        row("ping_pong", "8 B ping-pong, one way", Time, 1.5, Some("ping_pong")),
        row("rate", "8 B message rate", Rate, 3.0, None),
        row("rate_with_local", "the same, with a local event for each", Rate, 3.0, None),
        row("ping_pong_1k", "1 KiB ping-pong, one way", Time, 1.0, None),
        row("ping_pong_1m", "1 MiB ping-pong", Bandwidth(MIB), 1.0, None),
    ] }],
};

#[rustfmt::skip]
pub const TCP: Suite = Suite {
    name: "photon-tcp",
    title: "Photon and MPI messages, TCP on loopback",
    interface: Interface::MpiForPhoton,
    transport: Transport::Tcp,
    launches: &[Launch { source: "photon", pes: 2, rows: &[
        row("ping_pong", "8 B ping-pong, one way", Time, 0.9, None),
        row("rate", "8 B message rate", Rate, 10.0, Some("batched")),
        row("rate_with_local", "the same, with a local event for each", Rate, 10.0, None),
        row("ping_pong_1k", "1 KiB ping-pong, one way", Time, 0.9, None),
        row("ping_pong_1m", "1 MiB ping-pong", Bandwidth(MIB), 0.9, None),
    ] }],
};
