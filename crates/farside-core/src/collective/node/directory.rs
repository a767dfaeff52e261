//! A member's list of its blocks for the others: a [`Header`], an [`Entry`] for each block, and then
//! copies of the short blocks that peers have not mapped. A short directory is in the member's
//! payload or its overflow, and a longer one in scratch memory.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use farside_memory::Scratch;
use farside_os::{Result, copy};

use super::location::Location;
use crate::collective::call::Call;
use crate::schedule::{Block, Span};
use crate::shm_barrier::{MAX_OVERFLOW, MAX_PAYLOAD, Payload, Round};

/// In place of the rank of a member's only block: it is for all members.
pub(super) const EVERYONE: usize = (1 << (u64::BITS - LEN_BITS)) - 1;
const LEN_BITS: u32 = 44;
/// A longer block that peers have not mapped is read faster by the kernel than it is copied twice.
pub(super) const LONGEST_COPIED: usize = 16 << 10;
/// The same where one copy serves several readers.
const LONGEST_COPIED_FOR_MANY: usize = 64 << 10;
/// A copy of more mapped bytes costs more than the second round that it saves.
const MOST_MAPPED_COPIED: usize = 1 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    place: u32,
    entries: u32,
}

/// The values of [`Header::place`]. The directory is this payload.
const IN_PAYLOAD: u32 = 0;
/// Its location follows. It has copies of all blocks.
const IN_OVERFLOW: u32 = 1;
/// Its location follows, and the member keeps it and its blocks unchanged until a second round.
pub(super) const BORROWED: u32 = 2;
/// The same, and some of its blocks need cross-memory attach.
pub(super) const WITH_PRIVATE: u32 = 3;
/// There is none, since a block is too long to copy and cannot be read in place.
pub(super) const NOWHERE: u32 = 4;

/// Entries are sorted by rank.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    rank_and_len: u64,
    /// In a payload, it is an offset there.
    location: Location,
}

/// Where a block is found.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Mapped(Span),
    /// At this address of its sender's.
    Private(Span),
}

/// The greatest [`Header::place`] in a round.
#[inline(always)]
pub(super) fn farthest(round: Round<'_>) -> u32 {
    let places = (0..round.members()).map(|rank| place_of(round.payload(rank)));
    places.fold(IN_PAYLOAD, u32::max)
}

#[inline(always)]
pub(super) fn place_of(payload: &[u8]) -> u32 {
    Header::of(payload).place
}

impl Header {
    #[inline(always)]
    fn of(payload: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(&payload[..size_of::<Self>()])
    }

    #[inline(always)]
    fn push_to(payload: &mut Payload, place: u32, entries: usize) {
        // As one word, which can be loaded again at once.
        payload.push(&((entries as u64) << u32::BITS | u64::from(place)).to_le_bytes());
    }
}

impl Entry {
    #[inline(always)]
    fn new(block: Block, location: Location) -> Self {
        Self {
            rank_and_len: (block.rank << LEN_BITS | block.data.len) as u64,
            location,
        }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        (self.rank_and_len >> LEN_BITS) as usize
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.rank_and_len as usize % (1 << LEN_BITS)
    }
}

/// Makes the directory of `blocks`, and returns any memory that it takes.
#[inline(always)]
pub(super) unsafe fn publish(
    call: &Call<'_>,
    blocks: impl Iterator<Item = Block> + Clone,
    payload: &mut Payload,
) -> Result<Option<Scratch>> {
    let sum = |(count, len), block: Block| (count + 1, len + block.data.len);
    let (count, len): (usize, usize) = blocks.clone().fold((0, 0), sum);
    let mut offset = size_of::<Header>() + count * size_of::<Entry>();
    if offset + len > MAX_PAYLOAD {
        // SAFETY: the caller vouches for the blocks.
        return unsafe { publish_outside(call, blocks, (count, len), payload) };
    }
    Header::push_to(payload, IN_PAYLOAD, count);
    for block in blocks.clone() {
        let entry = Entry::new(block, Location(offset as u64));
        payload.push(bytemuck::bytes_of(&entry));
        offset += block.data.len;
    }
    // SAFETY: the caller vouches for the blocks.
    blocks.for_each(|block| payload.push(unsafe { block.data.as_slice() }));
    Ok(None)
}

/// As [`publish`], for `count` blocks with `len` bytes that do not fit the payload.
#[inline(never)]
unsafe fn publish_outside(
    call: &Call<'_>,
    blocks: impl Iterator<Item = Block> + Clone,
    (count, len): (usize, usize),
    payload: &mut Payload,
) -> Result<Option<Scratch>> {
    let (node, entries) = (&call.runtime.node, count * size_of::<Entry>());
    let location = |block: &Block| Location::of(call.runtime, block.data);
    let is_short = entries + len <= MAX_OVERFLOW
        && (len <= MOST_MAPPED_COPIED || blocks.clone().any(|block| location(&block).is_none()));
    let in_place = |block: &Block| match is_short {
        true => None,
        false if is_worth_copying(call, block) => location(block),
        false => location(block).or(Some(Location::private(block.data))),
    };
    let is_private = |block: &Block| in_place(block).is_some_and(Location::is_private);
    let mut private = blocks.clone().filter(is_private);
    let place = if is_short {
        IN_OVERFLOW
    } else if private.clone().next().is_none() {
        BORROWED
    } else if private.all(|block| may_be_read(call, &block)) {
        WITH_PRIVATE
    } else {
        Header::push_to(payload, NOWHERE, 0);
        return Ok(None);
    };
    let copied = blocks.clone().filter(|block| in_place(block).is_none());
    let size = entries + copied.map(|block| block.data.len).sum::<usize>();
    let scratch = (size > MAX_OVERFLOW).then(|| Scratch::new(node, size));
    let scratch = scratch.transpose()?;
    let first = (scratch.as_ref()).map_or_else(|| call.overflow(), |it| Ok(it.offset()))?;
    let mut next = first + entries;
    for (index, block) in blocks.enumerate() {
        // SAFETY: the caller vouches for the block, and the memory has room for it and its entry.
        unsafe {
            let location = in_place(&block).unwrap_or_else(|| {
                copy::bytes(node.at(next), block.data.as_ptr(), block.data.len);
                next += block.data.len;
                Location::in_segment(next - block.data.len)
            });
            (node.at(first).cast::<Entry>().add(index)).write(Entry::new(block, location));
        }
    }
    Header::push_to(payload, place, count);
    payload.push(bytemuck::bytes_of(&Location::in_segment(first)));
    Ok(scratch)
}

fn is_worth_copying(call: &Call<'_>, block: &Block) -> bool {
    match block.rank == EVERYONE && call.team.size() > 2 {
        true => block.data.len <= LONGEST_COPIED_FOR_MANY,
        false => block.data.len <= LONGEST_COPIED,
    }
}

/// Whether the kernel should copy `block`. Many readers of one would contend for its pages' locks.
fn may_be_read(call: &Call<'_>, block: &Block) -> bool {
    let (team, domain) = (call.team, &call.runtime.domain);
    let mut readers = match block.rank {
        EVERYONE => 0..team.size(),
        rank => rank..rank + 1,
    };
    let is_reached = |rank| {
        domain
            .cross_memory_to(team.pe(rank), block.data.len)
            .is_some()
    };
    readers.len() <= 2 && readers.all(|rank| rank == team.rank() || is_reached(rank))
}

/// The block for this member that `sender` lists after `earlier` others.
#[inline(always)]
pub(super) fn find(
    call: &Call<'_>,
    round: Round<'_>,
    sender: usize,
    earlier: usize,
) -> Result<Found> {
    let (me, payload) = (call.team.rank(), round.payload(sender));
    let (header, rest) = (Header::of(payload), &payload[size_of::<Header>()..]);
    let first = match header.place {
        IN_PAYLOAD => rest.as_ptr(),
        _ => bytemuck::pod_read_unaligned::<Location>(&rest[..size_of::<Location>()])
            .address(call, sender)?,
    };
    // SAFETY: the sender has written so many entries there, and both places are aligned for them.
    let entries: &[Entry] =
        unsafe { std::slice::from_raw_parts(first.cast(), header.entries as _) };
    let index = entries.partition_point(|entry| entry.rank() < me) + earlier;
    let is_mine = |entry: &&Entry| entry.rank() == me || entry.rank() == EVERYONE;
    let Some(entry) = entries.get(index).filter(is_mine) else {
        return Ok(Found::Mapped(Span::default()));
    };
    let start = match header.place {
        IN_PAYLOAD => payload.as_ptr().wrapping_add(entry.location.0 as usize),
        _ if entry.location.is_private() => {
            return Ok(Found::Private(entry.location.private_span(entry.len())));
        }
        _ => entry.location.address(call, sender)?,
    };
    Ok(Found::Mapped(Span::new(start, entry.len())))
}
