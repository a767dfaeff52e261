//! Long reductions in which each member gathers the operands of the results that it wants, and
//! combines them in rank order. No result has to travel.
#![allow(unsafe_code)]

use std::ops::Range;

use farside_os::{Result, copy};

use super::blocks;
use super::directory::LONGEST_COPIED;
use crate::collective::call::Call;
use crate::reduction::Reduction;
use crate::schedule::{Block, Recipients, Scan, Span};

/// The operands of one step stay in the cache until they are combined.
const STEP: usize = 512 << 10;

/// Whether shares would spread the work no better. They would if all of it is for one member, unless
/// that has only to copy an operand.
pub(super) fn is_cheaper(
    members: usize,
    len: usize,
    reduction: &Reduction<'_>,
    to: &Recipients,
) -> bool {
    matches!(
        to,
        Recipients::Parts(_) | Recipients::Prefixes(Scan::Exclusive)
    ) && (members - 1) * longest_part(members, len, to) <= len + len / 2
        && reduction.element_size <= LONGEST_COPIED
}

/// # Safety
/// `source` is readable and `dest` is writable.
pub(super) unsafe fn reduce(
    call: &Call<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
    to: &Recipients,
) -> Result<()> {
    let (me, members, element) = (call.team.rank(), call.team.size(), reduction.element_size);
    let longest = longest_part(members, source.len, to);
    // Pieces of the second length need no cross-memory attach.
    let [mut len, short] =
        [LONGEST_COPIED.max(STEP / (members - 1)), LONGEST_COPIED].map(|len| len - len % element);
    let (mut done, mut room) = (0, Vec::<u8>::new());
    while done < longest {
        let piece_of = |span: Span| span.part(done.min(span.len)..span.len.min(done + len));
        let operand_for = |rank| piece_of(source.part(to.part(rank, source.len)));
        let (total, own, ranks) = (piece_of(dest), operand_for(me), to.operands(me, members));
        room.reserve(members * own.len);
        let room = Span::new(room.as_mut_ptr(), members * own.len);
        let place_of = |rank| match rank {
            _ if rank == me => own,
            0 if total.len > 0 && total.start != own.start => total,
            _ => room.block(rank, own.len),
        };
        let block = |rank, data: Span| (rank != me && data.len > 0).then_some(Block { rank, data });
        let receives = ranks.clone().filter_map(|rank| block(rank, place_of(rank)));
        let readers = (0..members).filter(|&rank| to.operands(rank, members).contains(&me));
        let sends = readers.filter_map(|rank| block(rank, operand_for(rank)));
        // SAFETY: the caller vouches for both buffers, and no peer reads them after the exchange.
        unsafe {
            if !blocks::exchange(call, receives, sends)? {
                len = short;
                continue;
            }
            if total.len > 0 {
                fold(total, ranks, place_of, reduction);
            }
        }
        done += len;
    }
    Ok(())
}

fn longest_part(members: usize, len: usize, to: &Recipients) -> usize {
    (0..members).fold(0, |longest, rank| longest.max(to.part(rank, len).len()))
}

/// # Safety
/// All are valid, the first operand is writable unless it is this member's, and only that may be `total`.
unsafe fn fold(
    total: Span,
    ranks: Range<usize>,
    place_of: impl Fn(usize) -> Span,
    reduction: &Reduction<'_>,
) {
    // SAFETY: the caller vouches for the spans.
    unsafe {
        let mut operands = ranks.map(&place_of);
        let Some(first) = operands.next() else {
            return total.as_mut_slice().fill(0);
        };
        let is_operand = operands.clone().any(|it| it == total);
        let sum = if is_operand { first } else { total };
        if sum != first {
            copy::bytes(sum.as_ptr(), first.as_ptr(), sum.len);
        }
        operands.for_each(|it| reduction.combine(sum.as_mut_slice(), it.as_slice()));
        if sum != total {
            copy::bytes(total.as_ptr(), sum.as_ptr(), sum.len);
        }
    }
}
