//! Ordered, credited messages between two PEs, and the operations that travel in them.
//!
//! Whatever loads and stores cannot reach goes this way: through libfabric to another node, or
//! through a ring in shared memory to a neighbour. Both carry the same frames.
//!
//! - [`frame`] is the format, and [`link`] numbers, acknowledges and batches frames, without I/O.
//! - [`switchboard`] holds every link, and [`serve`] applies what arrives.
//! - [`ring`] and [`network`] carry frames.
//! - [`engine`] puts all that under one lock, for [`origin`]'s calls and [`progress`]'s threads.

mod courier;
mod engine;
mod frame;
mod link;
mod network;
mod origin;
mod progress;
mod ring;
mod serve;
mod switchboard;

pub(crate) use engine::Engine;
pub(crate) use network::Network;
pub(crate) use progress::ProgressThreads;

/// Whether a record may wait for others to share its frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    Batched,
    Now,
}
