//! Collectives. A [`Collective`] describes one, which [`run`] completes and [`start`] only begins.
//!
//! Every member of a team makes the same calls in the same order. Each call carries a
//! [`Signature`](crate::Signature), so a member that makes another gets an error and does not hang.
//! Buffers may be any memory; symmetric ones save a copy. On completion they are all reusable.

mod agree;
mod barrier;
mod blocking;
mod call;
mod collect;
mod node;
mod nonblocking;
mod operands;
mod small;

pub use crate::p2p::WrongLength;
pub use crate::reduction::Reduction;
pub use crate::schedule::{
    Block, Blocks, Collective, Contribution, Exchange, Pattern, Recipients, Scan, Span,
};
pub use crate::shm_barrier::MAX_PAYLOAD;
pub use agree::agree;
pub use barrier::{all, all_reduce_small, barrier, barrier_as, sync, sync_as, sync_node_group};
pub use blocking::{all_to_all, all_to_all_strided, broadcast, reduce, run, total_len};
pub use collect::{by_lengths, collect, gather_bytes};
pub use nonblocking::{Request, Sequence, start, start_with};
