//! Barriers and reductions. How operands are grouped depends only on the placement and the length,
//! so every member and every run gets the same bits.

use std::ops::Range;

use farside_memory::Kernel;

use super::butterfly::Butterfly;
use super::collective::{Block, Contribution, Pattern, Recipients};
use super::exchange::exchange;
use super::parties::{Member, Parties};
use super::steps::{Schedule, Span};
use super::tree::Tree;
use super::{LONG_VECTOR, broadcast};
use crate::reduction::Reduction;

/// Operands travel in pieces of about this size, so that one is combined while the next arrives.
const PIECE: usize = 1 << 20;
/// Two parties send the same bytes whether or not they split a vector. From this size, combining
/// only half of it is worth another step.
const LONG_FOR_TWO: usize = 512 << 10;
/// Up to this many parties, the root of a tree receives no more than it does after halving.
const FEW_PARTIES: usize = 4;

pub(super) fn barrier(schedule: &mut Schedule, member: Member<'_>) {
    let (nothing, reduction) = (Span::default(), Reduction::of_kernel(1, Kernel::NO_OP));
    to_all(schedule, member, nothing, nothing, &reduction);
}

/// An all-reduce of a single element, in place. Its steps are the same for any operator.
pub(super) fn one_value(schedule: &mut Schedule, parties: Parties<'_>, value: Span) {
    let reduction = Reduction::of_kernel(value.len.max(1), Kernel::NO_OP);
    by_doubling(schedule, parties, value, value, &reduction);
}

/// Any reduction but a scan.
pub(super) fn reduce(
    schedule: &mut Schedule,
    member: Member<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
    to: &Recipients,
) {
    let parties = Parties::for_operands(member, reduction);
    match *to {
        _ if parties.n == 1 => schedule.copy(dest, source),
        Recipients::Root(root) => {
            let dest = (member.rank == root).then_some(dest);
            to_root(
                schedule,
                parties,
                parties.of_rank(root),
                dest,
                source,
                reduction,
            );
        }
        Recipients::Parts(ref offsets) => {
            scatter(schedule, member, dest, source, reduction, offsets)
        }
        _ => to_all(schedule, member, dest, source, reduction),
    }
}

pub(super) fn across(
    schedule: &mut Schedule,
    member: Member<'_>,
    contribution: Option<&Contribution<'_>>,
    receives: &[Block],
) {
    let mut sends = Vec::new();
    if let Some(own) = contribution {
        let parties = Parties::listed(member, &own.members);
        let total = (parties.me == 0).then(|| schedule.temporary(own.source.len));
        to_root(schedule, parties, 0, total, own.source, &own.reduction);
        schedule.wait();
        if let Some(total) = total {
            sends.extend(own.parts.iter().map(|(rank, offsets)| Block {
                rank: *rank,
                data: total.part(offsets.clone()),
            }));
        }
    }
    sends.sort_by_key(|block| block.rank);
    exchange(schedule, member, Pattern::Any, [receives, &sends]);
}

/// An all-reduce by recursive doubling, in which each step carries the whole vector.
fn by_doubling(
    schedule: &mut Schedule,
    parties: Parties<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
) {
    let butterfly = Butterfly::new(parties, 0);
    if let Some(mut mine) = fold_pair(schedule, butterfly, dest, source, reduction) {
        for round in butterfly.rounds() {
            let merge = Merge {
                peer: round.peer,
                is_first: round.is_first,
                // Both parties compute the result, and even a sum of NaNs depends on the order.
                may_swap: false,
                mine,
                to: dest,
            };
            merge.add_steps(schedule, Some(mine), reduction);
            mine = dest;
        }
        schedule.copy(dest, mine);
    }
    unfold_pair(schedule, butterfly, dest);
}

/// A peer's operand arrives, and is combined with this party's.
struct Merge {
    peer: usize,
    /// This party's operand is the left one.
    is_first: bool,
    may_swap: bool,
    mine: Span,
    /// It is `mine` or apart from it.
    to: Span,
}

impl Merge {
    /// Also sends the peer an operand, if one is `given`, and waits for everything.
    fn add_steps(&self, schedule: &mut Schedule, given: Option<Span>, reduction: &Reduction<'_>) {
        let len = piece_len(reduction);
        let longest = self.to.len.max(given.map_or(0, |given| given.len));
        schedule.phase(|schedule| {
            let is_in_place = self.to == self.mine;
            let landing = is_in_place.then(|| schedule.temporary(self.to.len.min(2 * len)));
            let theirs = |index: usize| {
                let to = self.to.piece(index, len)?;
                Some(landing.map_or(to, |it| it.block(index % 2, len).part(0..to.len)))
            };
            let start = |schedule: &mut Schedule, index| {
                if let Some(theirs) = theirs(index) {
                    schedule.receive(self.peer, theirs);
                }
                if let Some(piece) = given.and_then(|given| given.piece(index, len)) {
                    schedule.send(self.peer, piece);
                }
            };
            let finish = |schedule: &mut Schedule, index| {
                let pieces = (self.to.piece(index, len), self.mine.piece(index, len));
                if let ((Some(to), Some(mine)), Some(theirs)) = (pieces, theirs(index)) {
                    // Folding into the left operand takes no copy.
                    match if self.may_swap {
                        is_in_place
                    } else {
                        self.is_first
                    } {
                        true => schedule.combine(to, mine, theirs),
                        false => schedule.combine(to, theirs, mine),
                    }
                }
            };
            schedule.pipeline(longest.div_ceil(len).max(1), start, finish);
        });
    }
}

fn piece_len(reduction: &Reduction<'_>) -> usize {
    PIECE.next_multiple_of(reduction.element_size)
}

/// Sends an operand to a peer's [`Merge`].
fn send_operand(schedule: &mut Schedule, peer: usize, operand: Span, reduction: &Reduction<'_>) {
    let len = piece_len(reduction);
    for piece in (0..).map_while(|index| operand.piece(index, len)) {
        schedule.send(peer, piece);
        schedule.limit_in_flight();
    }
    schedule.wait();
}

/// Combines the operands of this party's slot, in `work` if there are two. Returns where the
/// result is, unless this party is not active.
pub(super) fn fold_pair(
    schedule: &mut Schedule,
    butterfly: Butterfly<'_>,
    work: Span,
    source: Span,
    reduction: &Reduction<'_>,
) -> Option<Span> {
    let Some(peer) = butterfly.partner() else {
        return Some(source);
    };
    if !butterfly.is_active() {
        send_operand(schedule, peer, source, reduction);
        return None;
    }
    let merge = Merge {
        peer,
        is_first: butterfly.parties.me.is_multiple_of(2),
        may_swap: reduction.commutes,
        mine: source,
        to: work,
    };
    merge.add_steps(schedule, None, reduction);
    Some(work)
}

/// Gives the active party's `result` to its partner.
fn unfold_pair(schedule: &mut Schedule, butterfly: Butterfly<'_>, result: Span) {
    match butterfly.partner() {
        Some(partner) if butterfly.is_active() => schedule.send(partner, result),
        Some(partner) => schedule.receive(partner, result),
        None => {}
    }
    schedule.wait();
}

/// Recursive halving, which leaves an active party's share of the result in that share of `work`.
/// Each party sends the vector about once.
fn halve(
    schedule: &mut Schedule,
    butterfly: Butterfly<'_>,
    (work, source): (Span, Span),
    reduction: &Reduction<'_>,
    offsets: impl Fn(Range<usize>) -> Range<usize>,
) {
    let Some(mut mine) = fold_pair(schedule, butterfly, work, source, reduction) else {
        return;
    };
    for round in butterfly.rounds() {
        let kept = offsets(round.kept);
        let merge = Merge {
            peer: round.peer,
            is_first: round.is_first,
            may_swap: reduction.commutes,
            mine: mine.part(kept.clone()),
            to: work.part(kept),
        };
        merge.add_steps(schedule, Some(mine.part(offsets(round.given))), reduction);
        mine = work;
    }
}

fn is_long(parties: usize, vector: Span) -> bool {
    vector.len
        >= if parties > 2 {
            LONG_VECTOR
        } else {
            LONG_FOR_TWO
        }
}

/// Whether an all-reduce of `source` has a barrier's transfers.
pub(super) fn is_like_barrier(member: Member<'_>, source: Span, reduction: &Reduction<'_>) -> bool {
    !is_long(member.placement.size(), source) && member.may_group(reduction)
}

fn to_all(
    schedule: &mut Schedule,
    member: Member<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
) {
    let parties = Parties::for_operands(member, reduction);
    if is_long(parties.n, source) {
        return by_halving(
            schedule,
            Butterfly::new(parties, 0),
            dest,
            source,
            reduction,
        );
    }
    if !member.has_two_levels() || !member.may_group(reduction) {
        return by_doubling(schedule, parties, dest, source, reduction);
    }
    let group = Parties::group(member);
    up_tree(schedule, group, 0, Some(dest), source, reduction);
    if group.me == 0 {
        by_doubling(schedule, Parties::column(member), dest, dest, reduction);
    }
    broadcast::down_tree(schedule, group, dest, 0);
}

/// An all-reduce as a reduce-scatter and an all-gather (Rabenseifner).
fn by_halving(
    schedule: &mut Schedule,
    butterfly: Butterfly<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
) {
    let offsets = |shares| butterfly.offsets(shares, source.len, reduction.element_size);
    halve(schedule, butterfly, (dest, source), reduction, offsets);
    for round in butterfly.rounds().rev().filter(|_| butterfly.is_active()) {
        schedule.receive(round.peer, dest.part(offsets(round.given)));
        schedule.send(round.peer, dest.part(offsets(round.kept)));
        schedule.wait();
    }
    unfold_pair(schedule, butterfly, dest);
}

/// Only the party `root` has a `dest`.
fn to_root(
    schedule: &mut Schedule,
    parties: Parties<'_>,
    root: usize,
    dest: Option<Span>,
    source: Span,
    reduction: &Reduction<'_>,
) {
    if source.len < LONG_VECTOR || parties.n <= FEW_PARTIES {
        return up_tree(schedule, parties, root, dest, source, reduction);
    }
    let butterfly = Butterfly::new(parties, root);
    let work = dest.unwrap_or_else(|| schedule.temporary(source.len));
    let offsets = |shares| butterfly.offsets(shares, source.len, reduction.element_size);
    halve(schedule, butterfly, (work, source), reduction, offsets);
    for round in butterfly.rounds().rev().filter(|_| butterfly.is_active()) {
        if butterfly.difference_from_root() & round.distance != 0 {
            schedule.wait();
            return schedule.send(round.peer, work.part(offsets(round.kept)));
        }
        schedule.receive(round.peer, work.part(offsets(round.given)));
    }
}

/// Leaves the result in the root's `dest`. Another party's `dest` serves for its subtree's result.
fn up_tree(
    schedule: &mut Schedule,
    parties: Parties<'_>,
    root: usize,
    mut dest: Option<Span>,
    source: Span,
    reduction: &Reduction<'_>,
) {
    let (tree, mut mine) = (Tree::new(parties, root), source);
    for child in tree.children().rev() {
        let merge = Merge {
            peer: parties.rank(child.start),
            is_first: parties.me < child.start,
            may_swap: reduction.commutes,
            mine,
            to: *dest.get_or_insert_with(|| schedule.temporary(source.len)),
        };
        merge.add_steps(schedule, None, reduction);
        mine = merge.to;
    }
    match tree.parent {
        Some(parent) => send_operand(schedule, parent, mine, reduction),
        None => schedule.copy(dest.expect("the root has one"), mine),
    }
}

/// A reduce-scatter. A share is the parts of as many ranks as the slot of that number has parties,
/// and a last step sends them from the slot that has kept the share.
fn scatter(
    schedule: &mut Schedule,
    member: Member<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
    offsets: &[usize],
) {
    let butterfly = Butterfly::new(Parties::for_operands(member, reduction), 0);
    let ranks_in = |it: Range<usize>| butterfly.first_of(it.start)..butterfly.first_of(it.end);
    let of_ranks = |ranks: Range<usize>| offsets[ranks.start]..offsets[ranks.end];
    let (me, share) = (member.rank, butterfly.share_of(butterfly.slot));
    let work = match butterfly.parties.n {
        // The only round keeps just this member's part, so that goes straight to `dest`.
        2 => Span {
            start: dest.start.wrapping_sub(offsets[me]),
            len: source.len,
        },
        _ => schedule.temporary(source.len),
    };
    let of_shares = |shares| of_ranks(ranks_in(shares));
    halve(schedule, butterfly, (work, source), reduction, of_shares);

    let keeper = butterfly.active(butterfly.share_of(butterfly.slot_of(me)));
    if keeper != me {
        schedule.receive(keeper, dest);
    }
    for rank in ranks_in(share..share + 1).filter(|_| butterfly.is_active()) {
        let part = work.part(of_ranks(rank..rank + 1));
        match rank == me {
            true => schedule.copy(dest, part),
            false => schedule.send(rank, part),
        }
    }
}
