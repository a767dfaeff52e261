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
    /// For each block, its place in `shares`.
    places: Vec<u32>,
    shares: Vec<Share>,
    place_of_rank: HashMap<usize, u32, BuildHasherDefault<RankHasher>>,
    /// The places in `shares`, by ascending rank.
    order: Vec<u32>,
    bundles: Vec<Bundle>,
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
        let lacking = Cause::OutOfMemory {
            size: blocks.len() * size_of::<u32>(),
        };
        self.places.try_reserve(blocks.len()).or(Err(lacking))?;
        let mut rank_of = |patch| match owner(patch) {
            owner if (owner as usize) < size => Ok(owner as usize),
            owner => Err(Cause::NoSuchOwner { patch, owner }),
        };
        // Neighbouring blocks often share a patch or a peer.
        let (mut last, mut place) = (None::<&Block>, 0);
        for (index, block) in blocks.iter().enumerate() {
            if block.data.is_null() && block.size > 0 {
                return Err(Cause::NoData { block: index });
            }
            if last.is_none_or(|last| last.sender != block.sender) {
                let (patch, owner) = (block.sender, rank_of(block.sender)? as isize);
                if owner != me as isize {
                    return Err(Cause::ForeignSender { patch, owner });
                }
            }
            if last.is_none_or(|last| last.receiver != block.receiver) {
                let rank = rank_of(block.receiver)?;
                if last.is_none() || self.shares[place as usize].rank != rank {
                    place = self.place_of(rank, block.receiver);
                }
            }
            let share = &mut self.shares[place as usize];
            share.count += 1;
            share.payload = share.payload.saturating_add(padded(block.size));
            self.places.push(place);
            last = Some(block);
        }
        Ok(())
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
        for (block, &place) in blocks.iter().zip(&self.places) {
            let share = &mut self.shares[place as usize];
            let entry = Entry {
                sender: block.sender,
                receiver: block.receiver,
                size: block.size,
            };
            // SAFETY: the share has counted this block's entry and bytes.
            unsafe {
                outbox.add(share.next_entry).cast::<Entry>().write(entry);
                copy::bytes(outbox.add(share.next_data), block.data, block.size);
            }
            share.next_entry += size_of::<Entry>();
            share.next_data += padded(block.size);
        }
    }

    /// The bytes that the plan holds.
    #[cfg(test)]
    pub fn footprint(&self) -> usize {
        (self.places.capacity() + self.order.capacity()) * size_of::<u32>()
            + self.shares.capacity() * size_of::<Share>()
            + self.place_of_rank.capacity() * size_of::<(usize, u32)>()
            + self.bundles.capacity() * size_of::<Bundle>()
    }

    fn clear(&mut self) {
        self.places.clear();
        self.shares.clear();
        self.place_of_rank.clear();
        self.order.clear();
        self.bundles.clear();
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
