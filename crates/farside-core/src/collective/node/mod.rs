//! Blocking collectives of a team on one node.
//!
//! Its members can read each other's buffers, so a collective needs only a round of their barrier
//! to say where the data is, and another once it has been read. A schedule would take a message for
//! each pair, or several steps of them.
#![allow(unsafe_code)]

mod blocks;
mod directory;
mod gathered;
mod location;
mod reduce;

use std::iter::once;

use farside_os::Result;

use super::call::Call;
use crate::schedule::{Block, Collective, Span};
use directory::EVERYONE;

/// Completes `collective`, or else says that it needs its schedule. All members decide alike, and
/// have compared their calls by then.
///
/// # Safety
/// As for [`run`](super::run).
#[inline(always)]
pub(super) unsafe fn try_run(call: &Call<'_>, collective: &Collective<'_>) -> Result<bool> {
    let (me, size) = (call.team.rank(), call.team.size());
    let one = |rank, data| once(Block { rank, data });
    let on_root = |root| if me == root { size } else { 0 };
    // SAFETY: the caller vouches for the spans, and each block is a part of one.
    unsafe {
        match *collective {
            Collective::Broadcast { dest, source, root } => {
                let sends = one(EVERYONE, source).take(on_root(root));
                blocks::exchange(call, one(root, dest), sends)
            }
            Collective::Gather { dest, source, root } => {
                let receives = each(on_root(root), |rank| dest.block(rank, source.len));
                blocks::exchange(call, receives, one(root, source))
            }
            Collective::Scatter { dest, source, root } => {
                let sends = each(on_root(root), |rank| source.block(rank, dest.len));
                blocks::exchange(call, one(root, dest), sends)
            }
            Collective::AllGather { ref dest, source } => blocks::exchange(
                call,
                each(size, |rank| dest.of(rank)),
                one(EVERYONE, source),
            ),
            Collective::AllToAll { dest, source } => {
                let len = source.len / size;
                let receives = each(size, |rank| dest.block(rank, len));
                blocks::exchange(call, receives, each(size, |rank| source.block(rank, len)))
            }
            Collective::Exchange(ref it) => {
                blocks::exchange(call, it.receives.iter().copied(), it.sends.iter().copied())
            }
            Collective::Reduce {
                dest,
                source,
                ref reduction,
                ref to,
            } => reduce::reduce(call, dest, source, reduction, to).map(|()| true),
            Collective::Barrier | Collective::ReduceAcross { .. } => call.sync().map(|()| false),
        }
    }
}

/// A block for each of the first `count` ranks.
#[inline(always)]
fn each(count: usize, data: impl Fn(usize) -> Span + Clone) -> impl Iterator<Item = Block> + Clone {
    (0..count).map(move |rank| Block {
        rank,
        data: data(rank),
    })
}
