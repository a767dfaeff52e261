//! Moves blocks between the members of a node.
//!
//! Each member publishes a [`directory`], and the others copy the blocks that it lists for them. If
//! all directories are short, one round is enough.
#![allow(unsafe_code)]

use farside_memory::cma;
use farside_os::{Result, copy};

use super::directory::{self, BORROWED, EVERYONE, Found, NOWHERE, WITH_PRIVATE};
use crate::collective::call::Call;
use crate::p2p::WrongLength;
use crate::schedule::{Block, Span};
use crate::shm_barrier::payload;

/// Returns false on all members if some block is too long to copy, and the kernel will not read it.
///
/// # Safety
/// Both lists are sorted by rank. `sends` are readable, and `receives` are writable.
#[inline(always)]
pub(super) unsafe fn exchange(
    call: &Call<'_>,
    receives: impl Iterator<Item = Block>,
    sends: impl Iterator<Item = Block> + Clone,
) -> Result<bool> {
    let me = call.team.rank();
    payload!(mine =);
    let for_others = sends.clone().filter(move |block| block.rank != me);
    // SAFETY: the caller vouches for the blocks.
    let _directory = unsafe { directory::publish(call, for_others, &mut mine) }?;
    let round = call.group_round(&mine, &mut [], |_, _| {})?;
    let round = round.expect("the team has several members");
    let farthest = directory::farthest(round);
    if farthest == NOWHERE {
        return Ok(false);
    }

    let mut own = sends.filter(move |block| block.rank == me || block.rank == EVERYONE);
    let (mut wrong_length, is_exact) = (None, call.runtime.is_checked());
    // The sender of the last block, and how many blocks before that one it has sent here.
    let (mut previous, mut earlier, mut reads) = (usize::MAX, 0, Vec::new());
    for Block { rank, data: dest } in receives {
        (previous, earlier) = (rank, if previous == rank { earlier + 1 } else { 0 });
        let found = match rank == me {
            true => Found::Mapped(own.next().map(|block| block.data).unwrap_or_default()),
            false => directory::find(call, round, rank, earlier)?,
        };
        let (Found::Mapped(source) | Found::Private(source)) = found;
        wrong_length = wrong_length.or(WrongLength::of(rank, source.len, dest.len, is_exact));
        let dest = dest.part(0..dest.len.min(source.len));
        match found {
            Found::Private(_) => reads.push((rank, dest, source)),
            _ if dest.start == source.start => {}
            // SAFETY: the caller vouches for `dest`, and `source` stays until this member's next round.
            _ => unsafe { copy::bytes(dest.as_ptr(), source.as_ptr(), dest.len) },
        }
    }
    if farthest == BORROWED {
        call.sync_group()?;
    } else if farthest == WITH_PRIVATE {
        let is_read_too = directory::place_of(&mine) == WITH_PRIVATE;
        // SAFETY: as for the copies above.
        if !unsafe { read_private(call, &mut reads, is_read_too) }? {
            return Ok(false);
        }
    }
    wrong_length.map_or(Ok(true), |wrong| Err(wrong.into_error()))
}

/// Has the kernel fill each `dest` from its sender's `source`, and says whether it has for all members.
#[inline(never)]
unsafe fn read_private(
    call: &Call<'_>,
    reads: &mut [(usize, Span, Span)],
    is_read_too: bool,
) -> Result<bool> {
    let (team, domain) = (call.team, &call.runtime.domain);
    // Members begin with different senders.
    reads.rotate_left(reads.partition_point(|&(rank, ..)| rank < team.rank()));
    let is_done = reads.iter().all(|&(rank, dest, source)| {
        let copy = cma::Copy {
            local: dest.start,
            remote: source.start,
            len: dest.len,
            writes: false,
        };
        let reached = domain.cross_memory_to(team.pe(rank), source.len);
        // SAFETY: the caller vouches for both. In an exchange all are busy, so none can help.
        reached.is_some_and(|(memory, local_rank)| unsafe {
            match is_read_too {
                true => memory.copy_alone(local_rank, copy),
                false => memory.copy(local_rank, copy),
            }
        })
    });
    call.all(is_done)
}
