//! The tables of whole programs.

use super::suite::Unit::Time;
use super::suite::{Interface, Launch, Row, Suite, Transport, row};

/// `fine` is the target of the programs that do one operation for each element.
const fn rows(fine: f64) -> [Row; 5] {
    [
        row("halo", "halo exchange", Time, 0.95, None),
        row("sort", "bucket sort", Time, 0.95, None),
        row("histogram", "histogram", Time, fine, None),
        row("gather", "index gather", Time, fine, None),
        row("search", "breadth-first search", Time, fine, None),
    ]
}

#[rustfmt::skip]
pub const ONE_NODE: Suite = Suite {
    name: "programs",
    title: "Whole programs, one node",
    interface: Interface::Shmem,
    transport: Transport::Memory,
    launches: &[Launch { source: "programs", pes: 2, rows: &rows(3.0) }],
};

#[rustfmt::skip]
pub const TCP: Suite = Suite {
    name: "programs-tcp",
    title: "Whole programs, TCP on loopback",
    interface: Interface::Shmem,
    transport: Transport::Tcp,
    launches: &[Launch { source: "programs", pes: 2, rows: &rows(20.0) }],
};
