//! Which blocks go to which peer, and where each lies in the outbox. Nothing here communicates, or
//! depends on the size of the team.
#![allow(unsafe_code)]

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::gateway::Notice;
use super::parcel::{Entry, Header, copy_block, front, padded};
use super::wire::{Head, SHORTEST_LENT, Style};
use super::{Block, Cause};
use crate::rma::copy::{self, with_wide_vectors};

#[derive(Default)]
pub(super) struct Plan {
    /// The blocks in order, as runs that each go to one peer.
    runs: Vec<Run>,
    shares: Vec<Share>,
    place_of_rank: FxHashMap<usize, u32>,
    /// The places in `shares`, by ascending rank.
    order: Vec<u32>,
    bundles: Vec<Bundle>,
    /// The blocks ascend by sender and then receiver.
    is_sorted: bool,
    /// Of the parcels for other groups.
    style: Style,
}

/// How far ahead of its stores packing asks for cache lines, which a receiver last had.
const AHEAD: usize = 1024;

struct Run {
    /// The peer's place in `shares`.
    place: u32,
    blocks: usize,
}

/// What goes to one peer.
#[derive(Default)]
struct Share {
    rank: usize,
    count: usize,
    payload: usize,
    /// The bits that are set in some patch, and in some size.
    bits: (u64, usize),
    is_afar: bool,
    /// The blocks that are long enough to lend, and their part of the payload.
    long: (usize, usize),
    /// One of the patches there, for messages.
    patch: u64,
    /// Where its parcel starts, and where the next block's entry and bytes go.
    start: usize,
    next_entry: usize,
    next_data: usize,
    /// Where the peer sees the outbox.
    their_outbox: usize,
}

/// The parcels for one group. Room for a [`Notice`] precedes them, unless the group is our own.
pub(super) struct Bundle {
    pub group: usize,
    pub bytes: Range<usize>,
    /// What unpacking it takes, in another group.
    pub room: usize,
}

impl Plan {
    /// Groups `blocks` by the owners of their receivers, as member `me` of `size`.
    pub fn make(
        &mut self,
        blocks: &[Block],
        me: usize,
        size: usize,
        mut owner: impl FnMut(u64) -> isize,
    ) -> Result<(), Cause> {
        self.clear();
        let Some(first) = blocks.first() else {
            return Ok(());
        };
        // Calls leave few registers, so the loop that makes them does nothing else.
        let (mut sender, mut rank) = (!first.sender, owner(first.receiver));
        let mut answers = [(first.receiver, rank); _];
        let mut owner = remembering(&mut answers, owner);
        let (mut start, mut last) = (0, 0);
        while start < blocks.len() {
            if rank as usize >= size {
                let patch = blocks[start].receiver;
                return Err(Cause::NoSuchOwner { patch, owner: rank });
            }
            let (len, next) = find_run(&blocks[start..], rank, (&mut sender, me), &mut owner)
                .map_err(|(patch, owner)| match (owner as usize) < size {
                    true => Cause::ForeignSender { patch, owner },
                    false => Cause::NoSuchOwner { patch, owner },
                })?;
            self.add_run(blocks, start..start + len, rank as usize, &mut last)?;
            (start, rank) = (start + len, next);
        }
        Ok(())
    }

    /// The bytes that the planned `blocks` take to each rank.
    pub fn bytes_by_rank(&self, mut blocks: &[Block]) -> Vec<(usize, usize)> {
        let mut sums: Vec<_> = self.shares.iter().map(|share| (share.rank, 0)).collect();
        for run in &self.runs {
            let run_blocks = blocks.split_off(..run.blocks).unwrap_or_default();
            let sum = &mut sums[run.place as usize].1;
            *sum = (run_blocks.iter().map(|block| block.size)).fold(*sum, usize::saturating_add);
        }
        sums
    }

    /// Plans an empty parcel for each of `peers`, as a member of `group`.
    pub fn greet(
        &mut self,
        peers: &[isize],
        size: usize,
        group: Range<usize>,
    ) -> Result<(), Cause> {
        self.clear();
        for &peer in peers {
            if peer as usize >= size {
                return Err(Cause::NoSuchPeer { peer });
            }
            self.place_of(peer as usize, 0);
        }
        self.survey(&[], group);
        Ok(())
    }

    /// Checks the plan against the table of `peers`, which is ascending, if there is one.
    pub fn keep_to(&self, peers: Option<&[usize]>, me: usize) -> Result<(), Cause> {
        let Some(peers) = peers else {
            return Ok(());
        };
        let is_unlisted =
            |share: &&Share| share.rank != me && peers.binary_search(&share.rank).is_err();
        match self.shares.iter().find(is_unlisted) {
            Some(&Share { patch, rank, .. }) => Err(Cause::UnlistedPeer {
                patch,
                owner: rank as isize,
            }),
            None => Ok(()),
        }
    }

    /// Looks at the blocks for ranks outside `group`, and gives the addresses that the long ones span.
    pub fn survey(&mut self, mut blocks: &[Block], group: Range<usize>) -> Option<Range<usize>> {
        let (mut patches, mut sizes, mut total) = (0, 0, 0usize);
        for share in &mut self.shares {
            total = total.saturating_add(share.payload);
            share.is_afar = !group.contains(&share.rank);
            if share.is_afar {
                (patches, sizes) = (patches | share.bits.0, sizes | share.bits.1);
            }
        }
        self.style.width = Style::width_for(patches | sizes as u64);
        // A sum that has saturated cannot be split, and must fail to fit the outbox.
        if sizes < SHORTEST_LENT || total > isize::MAX as usize {
            return None;
        }
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for run in &self.runs {
            let share = &mut self.shares[run.place as usize];
            let run = blocks
                .split_off(..run.blocks)
                .expect("these are the planned blocks");
            for block in run
                .iter()
                .filter(|block| share.is_afar && block.size >= SHORTEST_LENT)
            {
                lowest = lowest.min(block.data.addr());
                highest = highest.max(block.data.addr().saturating_add(block.size));
                share.long = (
                    share.long.0 + 1,
                    share.long.1.saturating_add(padded(block.size)),
                );
            }
        }
        (lowest < highest).then_some(lowest..highest)
    }

    /// Leaves the long blocks of the [survey](Self::survey) in `region`, which begins at `start`.
    pub fn lend(&mut self, region: u32, start: usize) {
        self.style.loan = Some((region, start));
    }

    /// Places the parcels in rank order, and returns the bytes that they take.
    pub fn lay_out(&mut self, group_of: impl Fn(usize) -> usize) -> usize {
        self.order.extend(0..self.shares.len() as u32);
        let shares = &mut self.shares;
        self.order
            .sort_unstable_by_key(|&place| shares[place as usize].rank);
        let mut end = 0usize;
        for &place in &self.order {
            let share = &mut shares[place as usize];
            let group = group_of(share.rank);
            let (start, room) = match self.bundles.pop_if(|bundle| bundle.group == group) {
                Some(bundle) => (bundle.bytes.start, bundle.room),
                None => {
                    end = end.saturating_add(usize::from(share.is_afar) * size_of::<Notice>());
                    (end, 0)
                }
            };
            let (lent, lent_bytes) = self.style.loan.map_or((0, 0), |_| share.long);
            let before_data = match share.is_afar {
                true => self.style.front(share.count),
                false => front(share.count),
            };
            share.start = end;
            share.next_data = end.saturating_add(before_data);
            end = (share.next_data.saturating_add(lent * size_of::<usize>()))
                .saturating_add(share.payload - lent_bytes);
            let room = (room + front(share.count)).saturating_add(lent_bytes);
            self.bundles.push(Bundle {
                group,
                bytes: start..end,
                room,
            });
        }
        end
    }

    pub fn bundles(&self) -> &[Bundle] {
        &self.bundles
    }

    /// `start_for` gives the outbox's address, as a rank sees it.
    ///
    /// # Safety
    /// These are the blocks that were planned, and their data is readable. `outbox` is aligned, and
    /// writable for the bytes that [`Self::lay_out`] gave.
    pub unsafe fn pack(
        &mut self,
        blocks: &[Block],
        outbox: *mut u8,
        start_for: impl Fn(usize) -> usize,
    ) {
        for share in &mut self.shares {
            let start = outbox.wrapping_add(share.start);
            if share.is_afar {
                let head = Head {
                    rank: share.rank as u32,
                    loan: self.style.loan.map_or(0, |(region, _)| region),
                    count: share.count,
                    width: self.style.width as u32,
                    is_sorted: self.is_sorted.into(),
                };
                // SAFETY: the layout has room for it.
                unsafe { start.cast::<Head>().write(head) };
                share.next_entry = share.start + self.style.front(0);
            } else {
                let header = Header {
                    rank: share.rank,
                    count: share.count,
                    is_sorted: self.is_sorted.into(),
                    len: front(share.count) + share.payload,
                    ..Header::default()
                };
                // SAFETY: the layout has room for it.
                unsafe { start.cast::<Header>().write(header) };
                share.next_entry = share.start + front(0);
                share.their_outbox = start_for(share.rank);
            }
        }
        // SAFETY: the caller's duty.
        with_wide_vectors(
            #[inline(always)]
            || unsafe { self.pack_blocks(blocks, outbox) },
        );
    }

    #[inline(always)]
    unsafe fn pack_blocks(&mut self, blocks: &[Block], outbox: *mut u8) {
        let mut rest = blocks;
        for run in &self.runs {
            let share = &mut self.shares[run.place as usize];
            let (mut entry, mut data) = (share.next_entry, share.next_data);
            let their_outbox = share.their_outbox;
            let blocks;
            (blocks, rest) = rest.split_at(run.blocks);
            if share.is_afar {
                let (mut entry, mut data) = (outbox.wrapping_add(entry), outbox.wrapping_add(data));
                // SAFETY: the share has counted these blocks.
                unsafe { self.style.pack(blocks, &mut entry, &mut data) };
                share.next_entry = entry.addr() - outbox.addr();
                share.next_data = data.addr() - outbox.addr();
                continue;
            }
            for &block in blocks {
                for line in [entry + AHEAD / 2, data + AHEAD, data + AHEAD + 64] {
                    copy::prefetch_for_writing(outbox.wrapping_add(line));
                }
                // SAFETY: the share has counted this block's entry and bytes.
                unsafe {
                    outbox.add(entry).cast::<Entry>().write(Entry {
                        sender: block.sender,
                        receiver: block.receiver,
                        data: their_outbox + data,
                        size: block.size,
                    });
                    copy_block(outbox.add(data), block.data, block.size);
                }
                entry += size_of::<Entry>();
                data += padded(block.size);
            }
            (share.next_entry, share.next_data) = (entry, data);
        }
    }

    /// The bytes that the plan holds.
    #[cfg(test)]
    pub fn footprint(&self) -> usize {
        self.runs.capacity() * size_of::<Run>()
            + self.order.capacity() * size_of::<u32>()
            + self.shares.capacity() * size_of::<Share>()
            + self.place_of_rank.capacity() * size_of::<(usize, u32)>()
            + self.bundles.capacity() * size_of::<Bundle>()
    }

    fn clear(&mut self) {
        self.runs.clear();
        self.shares.clear();
        self.place_of_rank.clear();
        self.order.clear();
        self.bundles.clear();
        (self.style, self.is_sorted) = (Style::default(), true);
    }

    /// `last` is the patches of the block before, as one number.
    #[inline]
    fn add_run(
        &mut self,
        blocks: &[Block],
        run: Range<usize>,
        rank: usize,
        last: &mut u128,
    ) -> Result<(), Cause> {
        let (start, blocks) = (run.start, &blocks[run]);
        let (mut patches, mut sizes, mut payload) = (0, 0, 0usize);
        let (mut lowest, mut descents) = (usize::MAX, 0usize);
        for block in blocks {
            let next = u128::from(block.sender) << 64 | u128::from(block.receiver);
            descents += usize::from(next < std::mem::replace(last, next));
            patches |= block.sender | block.receiver;
            sizes |= block.size;
            payload = payload.wrapping_add(block.size.wrapping_add(7) & !7);
            lowest = lowest.min(block.data.addr());
        }
        if lowest == 0 {
            let lacks_data = |block: &Block| block.data.is_null() && block.size > 0;
            if let Some(index) = blocks.iter().position(lacks_data) {
                return Err(Cause::NoData {
                    block: start + index,
                });
            }
        }
        if padded(sizes)
            .checked_mul(blocks.len())
            .is_none_or(|most| most > isize::MAX as usize)
        {
            payload = blocks
                .iter()
                .map(|block| padded(block.size))
                .fold(0, usize::saturating_add);
        }
        self.is_sorted &= descents == 0;

        let size = 2 * size_of_val(&self.runs[..]);
        self.runs
            .try_reserve(1)
            .or(Err(Cause::OutOfMemory { size }))?;
        let (place, blocks) = (self.place_of(rank, blocks[0].receiver), blocks.len());
        self.runs.push(Run { place, blocks });
        let share = &mut self.shares[place as usize];
        share.count += blocks;
        share.payload = share.payload.saturating_add(payload);
        share.bits = (share.bits.0 | patches, share.bits.1 | sizes);
        Ok(())
    }

    #[inline]
    fn place_of(&mut self, rank: usize, patch: u64) -> u32 {
        *self.place_of_rank.entry(rank).or_insert_with(|| {
            self.shares.push(Share {
                rank,
                patch,
                ..Share::default()
            });
            self.shares.len() as u32 - 1
        })
    }
}

/// How many blocks from the first, whose receiver is on `rank`, go there, and the rank of the next.
/// Each new `sender` must be on `me`, or it and its owner are the error.
#[inline(never)]
fn find_run(
    blocks: &[Block],
    rank: isize,
    (sender, me): (&mut u64, usize),
    owner: &mut impl FnMut(u64) -> isize,
) -> Result<(usize, isize), (u64, isize)> {
    let mut rest = blocks.iter();
    let mut block = rest.next().expect("a run has a block");
    loop {
        if block.sender != *sender {
            *sender = block.sender;
            let found = owner(block.sender);
            if found != me as isize {
                return Err((block.sender, found));
            }
        }
        let Some(following) = rest.next() else {
            return Ok((blocks.len(), rank));
        };
        let next = owner(following.receiver);
        if next != rank {
            return Ok((blocks.len() - rest.len() - 1, next));
        }
        block = following;
    }
}

/// `owner`, asked only about the patches that are not among its recent `answers`.
#[inline(always)]
fn remembering(
    answers: &mut [(u64, isize); 256],
    mut owner: impl FnMut(u64) -> isize,
) -> impl FnMut(u64) -> isize {
    #[inline(always)]
    move |patch| {
        let place = patch.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes()[0];
        let answer = &mut answers[usize::from(place)];
        if answer.0 != patch {
            std::hint::cold_path();
            *answer = (patch, owner(patch));
        }
        answer.1
    }
}
