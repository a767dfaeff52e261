//! Which blocks go to which peer, and where each lies in the outbox. Nothing here communicates, or
//! depends on the size of the team.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

use super::gateway::Notice;
use super::parcel::{Entry, Header, front, padded};
use super::{Block, Cause};
use crate::rma::copy;

#[derive(Default)]
pub(super) struct Plan {
    /// The blocks in order, as runs that each go to one peer.
    runs: Vec<Run>,
    shares: Vec<Share>,
    place_of_rank: HashMap<usize, u32, BuildHasherDefault<RankHasher>>,
    /// The places in `shares`, by ascending rank.
    order: Vec<u32>,
    bundles: Vec<Bundle>,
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
    /// One of the patches there, for messages.
    patch: u64,
    /// Where its parcel starts, and where the next block's entry and bytes go.
    start: usize,
    next_entry: usize,
    next_data: usize,
}

/// The parcels for one group. Room for a [`Notice`] precedes them, unless the group is our own.
pub(super) struct Bundle {
    pub group: usize,
    pub bytes: Range<usize>,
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
        let mut rank_of = |patch| match owner(patch) {
            owner if (owner as usize) < size => Ok(owner as usize),
            owner => Err(Cause::NoSuchOwner { patch, owner }),
        };
        let (mut first, mut rank, mut payload) = (0, 0, 0usize);
        let mut sender = None;
        for (index, block) in blocks.iter().enumerate() {
            if block.data.is_null() && block.size > 0 {
                return Err(Cause::NoData { block: index });
            }
            if sender.replace(block.sender) != Some(block.sender) {
                let (patch, owner) = (block.sender, rank_of(block.sender)? as isize);
                if owner != me as isize {
                    return Err(Cause::ForeignSender { patch, owner });
                }
            }
            let next = rank_of(block.receiver)?;
            if next != rank {
                self.add_run(&blocks[first..index], rank, payload)?;
                (first, rank, payload) = (index, next, 0);
            }
            payload = payload.saturating_add(padded(block.size));
        }
        self.add_run(&blocks[first..], rank, payload)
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

    /// Plans an empty parcel for each of `peers`.
    pub fn greet(&mut self, peers: &[isize], size: usize) -> Result<(), Cause> {
        self.clear();
        for &peer in peers {
            if peer as usize >= size {
                return Err(Cause::NoSuchPeer { peer });
            }
            self.place_of(peer as usize, 0);
        }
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

    /// Places the parcels in rank order, and returns the bytes that they take.
    pub fn lay_out(&mut self, my_group: usize, group_of: impl Fn(usize) -> usize) -> usize {
        self.order.extend(0..self.shares.len() as u32);
        let shares = &mut self.shares;
        self.order
            .sort_unstable_by_key(|&place| shares[place as usize].rank);
        let mut end = 0usize;
        for &place in &self.order {
            let share = &mut shares[place as usize];
            let group = group_of(share.rank);
            let start = match self.bundles.pop_if(|bundle| bundle.group == group) {
                Some(bundle) => bundle.bytes.start,
                None => {
                    end = end.saturating_add(usize::from(group != my_group) * size_of::<Notice>());
                    end
                }
            };
            share.start = end;
            end = (end.saturating_add(front(share.count))).saturating_add(share.payload);
            let bytes = start..end;
            self.bundles.push(Bundle { group, bytes });
        }
        end
    }

    pub fn bundles(&self) -> &[Bundle] {
        &self.bundles
    }

    /// # Safety
    /// These are the blocks that were planned, and their data is readable. `outbox` is aligned, and
    /// writable for the bytes that [`Self::lay_out`] gave.
    pub unsafe fn pack(&mut self, blocks: &[Block], outbox: *mut u8) {
        for share in &mut self.shares {
            let header = Header {
                rank: share.rank,
                count: share.count,
                len: front(share.count) + share.payload,
                ..Header::default()
            };
            // SAFETY: the layout has room for it.
            unsafe { outbox.add(share.start).cast::<Header>().write(header) };
            share.next_entry = share.start + front(0);
            share.next_data = share.start + front(share.count);
        }
        let mut rest = blocks;
        for run in &self.runs {
            let share = &mut self.shares[run.place as usize];
            let (mut entry, mut data) = (share.next_entry, share.next_data);
            let blocks;
            (blocks, rest) = rest.split_at(run.blocks);
            for block in blocks {
                for line in [entry + AHEAD / 2, data + AHEAD, data + AHEAD + 64] {
                    copy::prefetch_for_writing(outbox.wrapping_add(line));
                }
                // SAFETY: the share has counted this block's entry and bytes.
                unsafe {
                    outbox.add(entry).cast::<Entry>().write(Entry {
                        sender: block.sender,
                        receiver: block.receiver,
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
    }

    #[inline]
    fn add_run(&mut self, blocks: &[Block], rank: usize, payload: usize) -> Result<(), Cause> {
        let Some(first) = blocks.first() else {
            return Ok(());
        };
        let size = 2 * size_of_val(&self.runs[..]);
        self.runs
            .try_reserve(1)
            .or(Err(Cause::OutOfMemory { size }))?;
        let (place, blocks) = (self.place_of(rank, first.receiver), blocks.len());
        self.runs.push(Run { place, blocks });
        let share = &mut self.shares[place as usize];
        share.count += blocks;
        share.payload = share.payload.saturating_add(payload);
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

/// For a short block, a call would cost more than the copy.
///
/// # Safety
/// `source` is readable and `dest` is writable for `len` bytes, and they are apart.
#[inline(always)]
unsafe fn copy_block(dest: *mut u8, source: *const u8, len: usize) {
    const STEP: usize = 32;
    // SAFETY: the caller's duty. The last step overlaps the one before, and ends at `len`.
    unsafe {
        if !(STEP..=8 * STEP).contains(&len) {
            return copy::bytes(dest, source, len);
        }
        let step = |at| dest.add(at).copy_from_nonoverlapping(source.add(at), STEP);
        for at in (0..8).map(|index| index * STEP) {
            if at + STEP >= len {
                break;
            }
            step(at);
        }
        step(len - STEP);
    }
}

/// The standard hasher would cost more than packing a small block.
#[derive(Default)]
struct RankHasher(u64);

impl Hasher for RankHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    #[inline]
    fn write_usize(&mut self, rank: usize) {
        self.0 = (self.0 ^ rank as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}
