//! One member's arguments to a collective.

use std::ops::Range;

use smallvec::SmallVec;

use super::steps::Span;
use crate::reduction::Reduction;
use crate::signature::Signature;

/// A collective, with this member's buffers. A `dest` and a `source` are apart, but for what their
/// variant allows. A span that only the root uses may be anything elsewhere.
#[derive(Clone)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Collective<'a> {
    /// Waits for every member.
    Barrier,
    /// Copies the root's `source` to every `dest`. A root that wants no copy gives both the same.
    Broadcast {
        dest: Span,
        source: Span,
        root: usize,
    },
    /// Joins all `source`s, of one length, in the root's `dest`. The root's own may be in place.
    Gather {
        dest: Span,
        source: Span,
        root: usize,
    },
    /// The reverse of that.
    Scatter {
        dest: Span,
        source: Span,
        root: usize,
    },
    /// Copies each member's `source` to its block of every `dest`. Its own may be in place.
    AllGather { dest: Blocks, source: Span },
    /// Each span has an equal block for each member. Block `i` of `source` goes to member `i`.
    AllToAll { dest: Span, source: Span },
    /// Any blocks between any members.
    Exchange(Exchange),
    /// Combines the `source`s element by element. `dest` is empty on a member that takes no result,
    /// and may be `source` on one that takes a whole vector.
    Reduce {
        dest: Span,
        source: Span,
        reduction: Reduction<'a>,
        to: Recipients,
    },
    /// Reductions over parts of the team, each of which sends its result to other members.
    ReduceAcross {
        contribution: Option<Contribution<'a>>,
        receives: Vec<Block>,
    },
}

/// Where a block from each member goes.
#[derive(Clone)]
pub enum Blocks {
    /// They are equal and consecutive, and this is the first.
    Even(Span),
    /// By rank.
    Listed(Vec<Span>),
}

/// Bytes for or from the member `rank`.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Block {
    pub rank: usize,
    pub data: Span,
}

/// The blocks between two members match in the order in which they were added. One that is longer
/// than its room is an error for its receiver, and so is a shorter one under `FARSIDE_CHECK`.
#[derive(Clone)]
pub struct Exchange {
    /// Both lists are sorted by rank.
    pub(crate) receives: SmallVec<[Block; 4]>,
    pub(crate) sends: SmallVec<[Block; 4]>,
    pub(crate) pattern: Pattern,
}

/// What all members know of the blocks in an exchange.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// Nothing.
    Any,
    /// Each member has one for each other.
    AllToAll,
    /// Each has one for this member.
    ToRoot(usize),
    /// This member has one for each.
    FromRoot(usize),
}

/// Who gets what of a reduction.
#[derive(Clone)]
pub enum Recipients {
    /// Every member gets the result.
    All,
    /// This member gets it.
    Root(usize),
    /// Member `i` gets its bytes from offset `i` of this list to the next.
    Parts(Vec<usize>),
    /// Each member gets the result for the members up to its own rank.
    Prefixes(Scan),
}

/// Whether a member's own operand counts in its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// It does.
    Inclusive,
    /// It does not, and the first member's result is all zero bytes.
    Exclusive,
}

/// A member's operand in [`Collective::ReduceAcross`].
#[derive(Clone)]
pub struct Contribution<'a> {
    /// The ranks whose operands are combined, in order. The first sends the result.
    pub members: Vec<usize>,
    /// The operand.
    pub source: Span,
    /// The operator.
    pub reduction: Reduction<'a>,
    /// Each rank that gets a part of the result, with the offsets of that part.
    pub parts: Vec<(usize, Range<usize>)>,
}

impl<'a> Collective<'a> {
    /// Makes it an exchange that has no blocks yet.
    #[inline(always)]
    pub fn make_exchange(&mut self, pattern: Pattern) -> &mut Exchange {
        *self = Self::Exchange(Exchange {
            receives: SmallVec::new(),
            sends: SmallVec::new(),
            pattern,
        });
        match self {
            Self::Exchange(exchange) => exchange,
            _ => unreachable!("it has just been made one"),
        }
    }

    /// What the members of a team of `size` must agree on.
    #[inline(always)]
    pub(crate) fn signature(&self, size: usize) -> Signature {
        match *self {
            Self::Barrier => Signature::BARRIER,
            Self::Broadcast { dest, root, .. } => Signature::broadcast(dest.len, root),
            Self::Gather { source, root, .. } => Signature::gather(Some(source.len), root),
            Self::Scatter { dest, root, .. } => Signature::scatter(Some(dest.len), root),
            Self::AllGather { ref dest, .. } => match dest {
                Blocks::Even(first) => Signature::fixed_collect(first.len),
                Blocks::Listed(all) => Signature::listed_collect(all.iter().map(|it| it.len)),
            },
            Self::AllToAll { source, .. } => Signature::all_to_all(source.len / size),
            Self::Exchange(ref exchange) => match exchange.pattern {
                Pattern::Any | Pattern::AllToAll => Signature::ANY_BLOCKS,
                Pattern::ToRoot(root) => Signature::gather(None, root),
                Pattern::FromRoot(root) => Signature::scatter(None, root),
            },
            Self::Reduce {
                source,
                ref reduction,
                ref to,
                ..
            } => to.signature(source.len / reduction.element_size, reduction.code),
            Self::ReduceAcross { .. } => Signature::REDUCE_ACROSS,
        }
    }

    /// The root, if there is one.
    #[inline(always)]
    pub(crate) fn root(&self) -> Option<usize> {
        match *self {
            Self::Broadcast { root, .. }
            | Self::Gather { root, .. }
            | Self::Scatter { root, .. }
            | Self::Reduce {
                to: Recipients::Root(root),
                ..
            } => Some(root),
            _ => None,
        }
    }

    /// The operator, if there is one.
    pub(crate) fn reduction(&self) -> Option<Reduction<'a>> {
        match self {
            Self::Reduce { reduction, .. } => Some(*reduction),
            Self::ReduceAcross { contribution, .. } => Some(contribution.as_ref()?.reduction),
            _ => None,
        }
    }
}

impl Exchange {
    /// Adds room for a block.
    #[inline(always)]
    pub fn receive(&mut self, block: Block) {
        insert_by_rank(&mut self.receives, block);
    }

    /// Adds a block to send.
    #[inline(always)]
    pub fn send(&mut self, block: Block) {
        insert_by_rank(&mut self.sends, block);
    }
}

#[inline(always)]
fn insert_by_rank(blocks: &mut SmallVec<[Block; 4]>, block: Block) {
    match blocks.last() {
        Some(last) if last.rank > block.rank => {
            blocks.insert(blocks.partition_point(|it| it.rank <= block.rank), block)
        }
        _ => blocks.push(block),
    }
}

impl Blocks {
    /// The block of the member `rank`.
    #[inline(always)]
    pub fn of(&self, rank: usize) -> Span {
        match self {
            Self::Even(first) => first.block(rank, first.len),
            Self::Listed(all) => all[rank],
        }
    }
}

impl Recipients {
    /// The offsets of what the member `rank` gets of a vector of `len` bytes.
    #[inline(always)]
    pub(crate) fn part(&self, rank: usize, len: usize) -> Range<usize> {
        match *self {
            Self::Root(root) if rank != root => 0..0,
            Self::Parts(ref offsets) => offsets[rank]..offsets[rank + 1],
            _ => 0..len,
        }
    }

    /// The ranks whose operands make up what `rank` gets, in a team of `size`.
    #[inline(always)]
    pub(crate) fn operands(&self, rank: usize, size: usize) -> Range<usize> {
        match *self {
            Self::Prefixes(kind) => 0..rank + usize::from(kind == Scan::Inclusive),
            _ => 0..size,
        }
    }

    #[inline(always)]
    fn signature(&self, count: usize, code: usize) -> Signature {
        match *self {
            Self::All => Signature::reduce(count, code),
            Self::Root(root) => Signature::reduce_to(root, count, code),
            Self::Parts(ref offsets) => Signature::reduce_scatter(offsets, count, code),
            Self::Prefixes(scan) => Signature::scan(scan == Scan::Inclusive, count, code),
        }
    }
}
