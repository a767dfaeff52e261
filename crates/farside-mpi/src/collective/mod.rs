//! Collectives. Those that the core's teams have map onto them. The others, and most of those of
//! intercommunicators, are one exchange of messages.
#![allow(unsafe_code)]

pub mod blocks;
pub mod reduce;

use std::ffi::c_int;

use farside_core::datatype::Shape;
use farside_core::message::Buffer;

use crate::comm::{Comm, Traffic};
use crate::constants::*;
use crate::error::{Outcome, refuse};

/// A process's part in a collective that has a root.
#[derive(Clone, Copy)]
struct Role {
    is_root: bool,
    /// The root's rank, on a process that gives it data or takes data from it.
    root: Option<usize>,
}

impl Role {
    fn new(comm: &Comm, root: c_int) -> Outcome<Self> {
        let (is_inter, peers) = (comm.inter.is_some(), comm.peers());
        match root {
            ROOT | PROC_NULL if is_inter => Ok(Self {
                is_root: root == ROOT,
                root: None,
            }),
            _ if (root as usize) < peers => Ok(Self {
                is_root: !is_inter && root as usize == comm.team().rank(),
                root: Some(root as usize),
            }),
            _ => refuse!(ERR_ROOT, "a communicator of {peers} has no root {root}"),
        }
    }
}

/// Buffers, each with the rank at the other end.
type Parcels = Vec<(usize, Buffer)>;

/// Receives and sends, and returns when all are complete.
fn exchange(comm: &Comm, receives: Parcels, sends: Parcels) -> Outcome {
    let rooms: Vec<usize> = receives.iter().map(|(_, buffer)| buffer.size()).collect();
    let pattern = |rank| comm.pattern(Traffic::Library, Some(rank as u32), Some(0));
    let envelope = comm.envelope(Traffic::Library, 0);
    let address = |(rank, buffer)| Ok((comm.peer(rank as c_int)?, envelope, buffer));
    let sends: Vec<_> = sends.into_iter().map(address).collect::<Outcome<_>>()?;
    let receives = receives
        .into_iter()
        .map(|(rank, buffer)| (pattern(rank), buffer));
    for (receipt, room) in comm
        .runtime
        .exchange_messages(receives, sends)?
        .into_iter()
        .zip(rooms)
    {
        let (source, len) = (receipt.envelope.source, receipt.len);
        if len > room {
            refuse!(
                ERR_TRUNCATE,
                "rank {source} gives {len} bytes for a block of {room}"
            );
        }
    }
    Ok(())
}

/// # Safety
/// The bytes outlive the exchange that is given the buffer.
unsafe fn buffer_of(bytes: *const [u8]) -> Buffer {
    // SAFETY: the caller's duty.
    unsafe { Buffer::new(bytes.cast(), Shape::bytes(bytes.len())) }
}
