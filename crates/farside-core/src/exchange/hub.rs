//! The lists through which a group's members hand each other parcels.
//!
//! Items link to each other by their first word, which holds an offset in the node's file. A list
//! is taken only after an agreement that all who add to it have joined, which orders the accesses.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::Round;
use super::buffer::Buffer;
use super::gateway::Notice;
use super::parcel::Header;
use crate::channel::Engine;
use crate::memory::{NodeMemory, Workspace};
use crate::{Result, Team};

/// One member's lists. Zeros are empty ones.
#[repr(C, align(128))]
struct Tray {
    /// For even and odd rounds: the parcels for this member, and the number of their blocks.
    parcels: [(AtomicUsize, AtomicUsize); 2],
    /// How many blocks it can take without allocating.
    room: AtomicUsize,
    /// The bundles that it is to send to other groups.
    notices: AtomicUsize,
    /// In the first tray: the members that have not dropped their hub.
    users: AtomicU32,
    mapping: Mapping,
}

/// Where a member maps the node's file. It has a cache line of its own, since it never changes.
#[repr(C, align(64))]
struct Mapping(AtomicUsize);

/// The first item of a list that has been taken.
#[derive(Clone, Copy)]
pub(super) struct List(usize);

impl List {
    pub const EMPTY: Self = Self(0);
}

pub(super) struct Hub {
    node: Arc<NodeMemory>,
    offset: usize,
    members: usize,
    seat: usize,
    /// The memory, on the member that provides it.
    hosted: Option<Workspace>,
}

impl Hub {
    /// Every member of the team calls this, and then meets its group.
    pub fn set_up(engine: &Engine, team: &Team, subject: u64) -> Result<Self> {
        let members = team.my_group().len();
        let mut hosted = None;
        let offset = if team.seat() == 0 {
            let memory = hosted.insert(engine.node.workspace(members * size_of::<Tray>())?);
            let trays = memory.as_ptr().cast::<Tray>();
            // SAFETY: the block holds that many trays, is aligned, and is ours alone so far.
            unsafe {
                trays.write_bytes(0, members);
                (*trays).users.store(members as u32, Relaxed);
            }
            for rank in team.my_group().skip(1) {
                engine.send_mail(team.pe(rank), subject, &memory.offset().to_ne_bytes());
            }
            memory.offset()
        } else {
            bytemuck::pod_read_unaligned(&engine.receive_mail(team.leader(team.group), subject))
        };
        let hub = Self {
            node: Arc::clone(&engine.node),
            offset,
            members,
            seat: team.seat(),
            hosted,
        };
        hub.tray(hub.seat)
            .mapping
            .0
            .store(hub.node.at(0) as usize, Relaxed);
        Ok(hub)
    }

    /// Where `rank`, of this group, sees a `byte` of the node's memory.
    pub fn address_for(&self, team: &Team, rank: usize, byte: *const u8) -> usize {
        let mapping = &self.tray(rank - team.my_group().start).mapping;
        mapping.0.load(Relaxed) + self.node.offset_of(byte as usize)
    }

    /// Hands each parcel of a bundle to its receiver. Says whether one of them lacks room.
    ///
    /// # Safety
    /// Those `bytes` of `buffer` are a well-formed bundle for this group, which nobody else uses.
    pub unsafe fn deliver(&self, round: Round<'_>, buffer: &Buffer, bytes: Range<usize>) -> bool {
        let (mut at, mut crowded) = (bytes.start, false);
        while at < bytes.end {
            // SAFETY: the caller's duty.
            let parcel = unsafe { &mut *buffer.start().add(at).cast::<Header>() };
            at += parcel.len;
            buffer.readers().fetch_add(1, Relaxed);
            parcel.readers = self.offset_of(buffer.readers());

            let tray = self.tray(parcel.rank - round.team.my_group().start);
            let (first, blocks) = &tray.parcels[round.parity];
            parcel.next = first.swap(self.offset_of(parcel), Relaxed);
            let total = blocks.fetch_add(parcel.count, Relaxed) + parcel.count;
            crowded |= total > tray.room.load(Relaxed);
        }
        crowded
    }

    /// Takes this member's parcels, with the number of their blocks.
    pub fn collect(&self, parity: usize) -> (List, usize) {
        let (first, blocks) = &self.tray(self.seat).parcels[parity];
        (List(first.swap(0, Relaxed)), blocks.swap(0, Relaxed))
    }

    pub fn parcels(&self, list: List) -> impl Iterator<Item = *const Header> {
        self.items(list)
    }

    /// Tells the parcels' owners that this member has finished with them.
    pub fn release(&self, list: List) {
        for parcel in self.parcels(list) {
            // SAFETY: our share of the count keeps the parcel and the count until now.
            let readers = unsafe { AtomicU32::from_ptr(self.node.at((*parcel).readers).cast()) };
            readers.fetch_sub(1, Release);
        }
    }

    pub fn set_room(&self, blocks: usize) {
        self.tray(self.seat).room.store(blocks, Relaxed);
    }

    /// Leaves a notice, which lies in shared memory, for the member at `seat`.
    pub fn notify(&self, seat: usize, notice: &mut Notice) {
        notice.next = self
            .tray(seat)
            .notices
            .swap(self.offset_of(notice), Relaxed);
    }

    pub fn take_notices(&self) -> impl Iterator<Item = *const Notice> {
        self.items(List(self.tray(self.seat).notices.swap(0, Relaxed)))
    }

    pub fn is_forked(&self) -> bool {
        self.node.is_forked()
    }

    /// Reads each item's link before it gives the item, which may then be released.
    fn items<T>(&self, List(mut next): List) -> impl Iterator<Item = *const T> {
        std::iter::from_fn(move || {
            let item = (next != 0).then(|| self.node.at(next))?;
            // SAFETY: an item stays until whoever took its list has finished with it.
            next = unsafe { item.cast::<usize>().read() };
            Some(item.cast_const().cast())
        })
    }

    fn offset_of<T>(&self, item: &T) -> usize {
        self.node.offset_of(std::ptr::from_ref(item) as usize)
    }

    fn tray(&self, seat: usize) -> &Tray {
        assert!(seat < self.members);
        // SAFETY: `set_up` laid the trays out so, and they stay while we are among their users.
        unsafe { &*self.node.at(self.offset).cast::<Tray>().add(seat) }
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        if self.is_forked() {
            return;
        }
        if let Some(memory) = self.hosted.take() {
            memory.retire(&self.tray(0).users);
        }
        self.tray(0).users.fetch_sub(1, Release);
    }
}
