//! Reductions and scans among the members of a node.
//!
//! Each member takes a *share* of the vector, combines all members' operands for it in rank order,
//! and writes the results where they are wanted. Buffers that peers have not mapped are copied
//! through scratch memory, but for their owner's own share.
//!
//! Short vectors go in the members' overflows, and each member combines what it wants itself. That
//! takes one round, and gives the same bits.
#![allow(unsafe_code)]

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farside_memory::Scratch;
use farside_os::{Result, copy};

use super::gathered;
use super::location::Location;
use crate::collective::call::Call;
use crate::reduction::Reduction;
use crate::schedule::{Recipients, Scan, Span, pieces};
use crate::shm_barrier::{MAX_OVERFLOW, payload};

/// Members work in blocks of this size. Short ones keep the prefetcher busy on every buffer at once.
const BLOCK: usize = 1 << 10;
/// A smaller share would cost a member more in cache misses than it saves the others.
const SMALLEST_SHARE: usize = 512;
/// A vector goes in segments with this much for each member, so that copies stay in the cache.
const LONGEST_SHARE: usize = 128 << 10;
const LONGEST_SEGMENT: usize = 4 << 20;
/// The most bytes of operands that a member reads to save a round.
const MOST_READ: usize = 16 << 10;

/// A member's buffers for one segment, at addresses that work here.
#[derive(Clone)]
struct Buffers {
    source: Span,
    /// The offsets of the results that the member wants, and where they go.
    wanted: Range<usize>,
    dest: *mut u8,
}

/// The same, as a member tells the others.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Published {
    source: Location,
    wanted: [usize; 2],
    dest: Location,
}

/// One member's work in a reduction.
struct Worker<'a> {
    call: &'a Call<'a>,
    reduction: &'a Reduction<'a>,
    scan: Option<Scan>,
    members: Vec<Buffers>,
    total: Vec<u8>,
    operand: Vec<u8>,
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
    let first = to.part(call.team.rank(), source.len).start;
    if source.len <= MAX_OVERFLOW && source.len * call.team.size() <= MOST_READ {
        // SAFETY: the caller vouches for both buffers.
        return unsafe { reduce_alone(call, (dest, first), source, reduction, to) };
    }
    if gathered::is_cheaper(call.team.size(), source.len, reduction, to) {
        // SAFETY: the caller vouches for both buffers.
        return unsafe { gathered::reduce(call, dest, source, reduction, to) };
    }
    let whole = Buffers {
        source,
        wanted: first..first + dest.len,
        dest: dest.as_ptr(),
    };
    let mut worker = Worker {
        call,
        reduction,
        scan: match *to {
            Recipients::Prefixes(kind) => Some(kind),
            _ => None,
        },
        members: Vec::with_capacity(call.team.size()),
        total: Vec::new(),
        operand: Vec::new(),
    };
    let segment = LONGEST_SEGMENT.min(call.team.size() * LONGEST_SHARE);
    pieces(
        0..source.len,
        segment.next_multiple_of(reduction.element_size),
    )
    // SAFETY: the caller vouches for both buffers.
    .try_for_each(|offsets| unsafe { worker.reduce_segment(whole.part(offsets)) })
}

/// Fills `dest` with the results from the offset `first` on.
unsafe fn reduce_alone(
    call: &Call<'_>,
    (dest, first): (Span, usize),
    source: Span,
    reduction: &Reduction<'_>,
    to: &Recipients,
) -> Result<()> {
    let (node, own) = (&call.runtime.node, call.overflow()?);
    // SAFETY: the caller vouches for the source, which fits.
    unsafe { copy::bytes(node.at(own), source.as_ptr(), source.len) };
    payload!(mine = &own.to_ne_bytes());
    let round = call.group_round(&mine, &mut [], |_, _| {})?;
    let round = round.expect("the team has several members");
    if dest.len == 0 {
        return Ok(());
    }
    let ranks = to.operands(call.team.rank(), round.members());
    // SAFETY: the caller vouches for `dest`. The operands stay until this member's next round.
    unsafe {
        let mut operands = ranks.map(|rank| {
            let offset: usize =
                bytemuck::pod_read_unaligned(&round.payload(rank)[..size_of::<usize>()]);
            Span::new(node.at(offset + first), dest.len).as_slice()
        });
        let total = dest.as_mut_slice();
        match operands.next() {
            Some(operand) => total.copy_from_slice(operand),
            None => total.fill(0),
        }
        operands.for_each(|operand| reduction.combine(total, operand));
    }
    Ok(())
}

impl Buffers {
    /// Those for these `offsets` alone.
    #[inline(always)]
    fn part(&self, offsets: Range<usize>) -> Self {
        let [start, end] = [self.wanted.start, self.wanted.end]
            .map(|offset| offset.clamp(offsets.start, offsets.end));
        Self {
            dest: self
                .dest
                .wrapping_add(start.saturating_sub(self.wanted.start)),
            wanted: start - offsets.start..end - offsets.start,
            source: self.source.part(offsets),
        }
    }

    /// Writes what is wanted of `results`, which are as long as the source.
    #[inline(always)]
    unsafe fn deliver(&self, results: &[u8]) {
        let wanted = &results[self.wanted.clone()];
        // SAFETY: the member's buffer has room for what it wants.
        unsafe { copy::bytes(self.dest, wanted.as_ptr(), wanted.len()) };
    }

    /// `None` unless local peers have both buffers mapped.
    fn publish(&self, call: &Call<'_>) -> Option<Published> {
        let dest = Span::new(self.dest, self.wanted.len());
        let dest = if dest.len == 0 { self.source } else { dest };
        Some(Published {
            source: Location::of(call.runtime, self.source)?,
            wanted: [self.wanted.start, self.wanted.end],
            dest: Location::of(call.runtime, dest)?,
        })
    }
}

impl Worker<'_> {
    unsafe fn reduce_segment(&mut self, own: Buffers) -> Result<()> {
        let (call, len) = (self.call, own.source.len);
        let share = self.share_of(len);
        // SAFETY: the scratch memory is as long as the segment, and only the member that has a share
        // touches that part of any buffer between the two rounds.
        unsafe {
            if let Some(published) = own.publish(call) {
                return self.reduce_share(own, published, share);
            }
            let scratch = Scratch::new(&call.runtime.node, len)?;
            let others = [0..share.start, share.end..len].map(|offsets| {
                let copied = Span::new(scratch.as_ptr(), len).part(offsets.clone());
                (own.part(offsets), copied)
            });
            for (part, copied) in &others {
                copy::bytes(copied.as_ptr(), part.source.as_ptr(), copied.len);
            }
            let published = Published {
                source: Location::in_segment(scratch.offset()),
                wanted: [own.wanted.start, own.wanted.end],
                dest: Location::in_segment(scratch.offset() + own.wanted.start),
            };
            self.reduce_share(own, published, share)?;
            (others.iter()).for_each(|(part, copied)| part.deliver(copied.as_slice()));
        }
        Ok(())
    }

    /// This member's, in a segment of `len` bytes.
    fn share_of(&self, len: usize) -> Range<usize> {
        let (team, element) = (self.call.team, self.reduction.element_size);
        let share =
            (len.div_ceil(team.size()).next_multiple_of(SMALLEST_SHARE)).next_multiple_of(element);
        len.min(team.rank() * share)..len.min((team.rank() + 1) * share)
    }

    unsafe fn reduce_share(
        &mut self,
        own: Buffers,
        published: Published,
        share: Range<usize>,
    ) -> Result<()> {
        let call = self.call;
        payload!(mine = bytemuck::bytes_of(&published));
        let round = call.group_round(&mine, &mut [], |_, _| {})?;
        let round = round.expect("the team has several members");
        self.members.clear();
        for rank in (0..round.members()).filter(|_| !share.is_empty()) {
            let theirs = &round.payload(rank)[..size_of::<Published>()];
            let theirs: Published = bytemuck::pod_read_unaligned(theirs);
            self.members.push(match rank == call.team.rank() {
                true => own.clone(),
                false => Buffers {
                    source: Span::new(theirs.source.address(call, rank)?, own.source.len),
                    wanted: theirs.wanted[0]..theirs.wanted[1],
                    dest: theirs.dest.address(call, rank)?,
                },
            });
        }
        for block in pieces(share, BLOCK.next_multiple_of(self.reduction.element_size)) {
            // SAFETY: every member's buffers cover the block, which is this member's alone.
            unsafe {
                match self.scan {
                    None => self.reduce_block(block),
                    Some(kind) => self.scan_block(block, kind),
                }
            }
        }
        call.sync_group()
    }

    #[inline(always)]
    unsafe fn reduce_block(&mut self, block: Range<usize>) {
        // SAFETY: the caller vouches for the block. All operands are read before a result is written.
        unsafe {
            let operand = |member: &Buffers| member.source.part(block.clone()).as_slice();
            operand(&self.members[0]).clone_into(&mut self.total);
            for member in &self.members[1..] {
                self.reduction.combine(&mut self.total, operand(member));
            }
            for member in &self.members {
                member.part(block.clone()).deliver(&self.total);
            }
        }
    }

    unsafe fn scan_block(&mut self, block: Range<usize>, kind: Scan) {
        self.total.clear();
        self.total.resize(block.len(), 0);
        for (rank, member) in self.members.iter().enumerate() {
            let member = member.part(block.clone());
            // SAFETY: the caller vouches for the block. The operand is copied before a result can
            // take its place.
            unsafe {
                member.source.as_slice().clone_into(&mut self.operand);
                if kind == Scan::Exclusive {
                    member.deliver(&self.total);
                }
                match rank {
                    0 => std::mem::swap(&mut self.total, &mut self.operand),
                    _ => self.reduction.combine(&mut self.total, &self.operand),
                }
                if kind == Scan::Inclusive {
                    member.deliver(&self.total);
                }
            }
        }
    }
}
