//! Carries bundles between groups.
//!
//! For each other group, one member here is the gateway, and members take turns. It writes one
//! [letter](super::letter) to its counterpart, which lists the bundles of all members here. Short
//! ones are in the letter. The counterpart gets long ones straight from their senders' outboxes,
//! once it has found the memory for them, and then the blocks that they only [lend](super::wire).
//!
//! Where the route is not known, a gateway waits until its letters have arrived, and then joins a
//! barrier. After that, whatever has not come will not.
#![allow(unsafe_code)]

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::buffer::{Buffer, Buffers, Keys};
use super::hub::Hub;
use super::letter::{Reader, Traffic, Writer};
use super::plan::Bundle;
use super::wire::{self, Lent};
use super::{Cause, Round};
use crate::channel::Engine;
use crate::memory::Remote;
use crate::rma::Until;
use crate::{Result, Team};

/// Up to this size, a bundle in the letter comes sooner than one that must be asked for.
const LONGEST_ENCLOSED: usize = 64 << 10;
/// With so few groups, an empty letter to each costs less than finding out who sends.
const FEW_GROUPS: usize = 3;

/// What a member leaves for a gateway, just before the bundle that it describes.
#[repr(C)]
pub(super) struct Notice {
    /// The hub's link, which must come first.
    pub next: usize,
    group: usize,
    item: Item,
}

/// A letter opens with this. Then come its items, each followed by its bundle if that is enclosed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Opening {
    items: usize,
    /// The bytes of all the bundles, with their room.
    len: usize,
}

/// Where a bundle lies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    len: usize,
    /// What unpacking it takes.
    room: usize,
    pe: u32,
    region: u32,
    offset: usize,
}

impl Item {
    fn space(&self) -> usize {
        self.len.saturating_add(self.room)
    }
}

/// The gateways that one writes to and hears from in a round, by PE.
#[derive(Clone, Default)]
pub(super) struct Route {
    targets: Vec<usize>,
    sources: Vec<usize>,
}

pub(super) struct Gateway {
    max_message: usize,
    route: Route,
    /// Every round takes the same route.
    is_fixed: bool,
    /// Each notice, after the gateway that it goes to.
    notices: Vec<(usize, *const Notice)>,
    letters: Vec<(Opening, Reader)>,
    /// The bundles in the inbox, each after its offset there. Its room follows it.
    bundles: Vec<(usize, Item)>,
    /// The PE and region of each loan that this round draws on.
    loans: Vec<(usize, u32)>,
    /// One is enough: members have finished with the last round before they meet in this one.
    inbox: Buffers,
    keys: Keys,
    traffic: Traffic,
}

/// Leaves `bundle` for the member that sends to its group.
///
/// # Safety
/// The bundle is in `outbox`, with room for a notice before it.
pub(super) unsafe fn notify(round: Round<'_>, hub: &Hub, outbox: &Buffer, bundle: &Bundle) {
    let offset = bundle.bytes.start;
    // SAFETY: the caller's duty; any bytes make a notice.
    let notice = unsafe { &mut *outbox.start().add(offset).cast::<Notice>().sub(1) };
    notice.group = bundle.group;
    notice.item = Item {
        len: bundle.bytes.len(),
        room: bundle.room,
        pe: round.runtime.pe() as u32,
        region: outbox
            .region()
            .expect("outboxes are exposed between groups"),
        offset,
    };
    hub.notify(seat_for(bundle.group, round.team.my_group().len()), notice);
}

/// Which of a group's `members` deals with the group `other`.
pub(super) fn seat_for(other: usize, members: usize) -> usize {
    other % members
}

/// The PE in `group` that deals with ours.
fn counterpart(team: &Team, group: usize) -> usize {
    let ranks = team.ranks_in(group);
    team.pe(ranks.start + seat_for(team.group, ranks.len()))
}

impl Gateway {
    pub fn new(engine: &Arc<Engine>, team: &Team, max_message: usize) -> Self {
        let mut gateway = Self {
            max_message,
            route: Route::default(),
            is_fixed: false,
            notices: Vec::new(),
            letters: Vec::new(),
            bundles: Vec::new(),
            loans: Vec::new(),
            inbox: Buffers::new(false),
            keys: Keys::new(engine),
            traffic: Traffic::default(),
        };
        gateway.forget_route(team);
        gateway
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Allows any route again. Returns the one that was fixed, if any.
    pub fn forget_route(&mut self, team: &Team) -> Option<Route> {
        let earlier = self.is_fixed.then(|| std::mem::take(&mut self.route));
        self.is_fixed = team.groups() <= FEW_GROUPS;
        if self.is_fixed {
            let is_mine = |&group: &usize| {
                group != team.group && seat_for(group, team.my_group().len()) == team.seat()
            };
            let groups = (0..team.groups()).filter(is_mine);
            self.route.sources = groups.map(|group| counterpart(team, group)).collect();
            self.route.targets = self.route.sources.clone();
        }
        earlier
    }

    /// Keeps to the last round's route from now on.
    pub fn fix_route(&mut self) {
        self.is_fixed = true;
    }

    /// Undoes [`Self::forget_route`].
    pub fn restore_route(&mut self, earlier: Option<Route>) {
        self.is_fixed = earlier.is_some();
        self.route = earlier.unwrap_or_default();
    }

    /// Waits for this group's notices, and writes the letters.
    pub fn send(&mut self, round: Round<'_>, hub: &Hub) -> Result<()> {
        round.runtime.sync_group(round.team, round.tag)?;
        self.traffic = Traffic::default();
        // SAFETY: a notice and its bundle stay as they are until the round has ended.
        let read = |notice: *const Notice| unsafe { &*notice };
        let addressed = |notice| (counterpart(round.team, read(notice).group), notice);
        self.notices.clear();
        self.notices.extend(hub.take_notices().map(addressed));
        self.notices.sort_unstable();
        if !self.is_fixed {
            self.route.targets.clear();
            self.route
                .targets
                .extend(self.notices.iter().map(|&(pe, _)| pe));
            self.route.targets.dedup();
        }

        for &target in &self.route.targets {
            let first = self.notices.partition_point(|&(pe, _)| pe < target);
            let notices = self.notices[first..].iter();
            let notices = notices.map_while(|&(pe, notice)| (pe == target).then_some(notice));
            let opening = Opening {
                items: notices.clone().count(),
                len: notices
                    .clone()
                    .map(|notice| read(notice).item.space())
                    .fold(0, usize::saturating_add),
            };
            let mut letter = Writer::new(round, target, self.max_message, &mut self.traffic);
            letter.write(bytemuck::bytes_of(&opening));
            for notice in notices {
                let item = &read(notice).item;
                letter.write(bytemuck::bytes_of(item));
                if is_enclosed(item, self.max_message) {
                    // SAFETY: the bundle follows its notice.
                    letter.write(unsafe {
                        std::slice::from_raw_parts(notice.add(1).cast(), item.len)
                    });
                }
            }
            letter.end();
        }
        Ok(())
    }

    /// Reads the letters, and delivers their parcels. Success says whether a receiver lacks room.
    pub fn receive(
        &mut self,
        round: Round<'_>,
        hub: &Hub,
        cached: bool,
    ) -> Result<Result<bool, Cause>> {
        let Round { runtime, team, .. } = round;
        if !self.is_fixed {
            runtime.engine.await_delivery(&self.route.targets);
            runtime.sync_tagged(team, round.tag)?;
            runtime
                .engine
                .list_senders(round.subject, &mut self.route.sources);
        }
        let mut len = 0usize;
        for &source in &self.route.sources {
            let mut letter = Reader::new(source);
            let opening: Opening = letter.read_value(round)?;
            len = len.saturating_add(opening.len);
            self.letters.push((opening, letter));
        }
        if !cached {
            self.inbox.clear();
        }
        let inbox = (len > 0).then(|| self.inbox.get(round, len)).transpose();

        self.bundles.clear();
        let mut end = 0usize;
        for (opening, mut letter) in self.letters.drain(..) {
            for _ in 0..opening.items {
                let item: Item = letter.read_value(round)?;
                let is_enclosed = is_enclosed(&item, self.max_message);
                // Without an inbox, the letters are only cleared away.
                let Ok(Some(inbox)) = inbox else {
                    letter.read(round, if is_enclosed { item.len } else { 0 }, |_, _| {})?;
                    continue;
                };
                if item.space() > len - end
                    || !(item.len | item.room).is_multiple_of(8)
                    || item.pe as usize >= runtime.n_pes()
                {
                    malformed(round);
                }
                let dest = inbox.start().wrapping_add(end);
                // SAFETY: the inbox has room, which nobody else uses yet. The wait below ends the
                // gets, and any other way out of here ends the job.
                unsafe {
                    if is_enclosed {
                        letter.read(round, item.len, |at, part| {
                            dest.add(at)
                                .copy_from_nonoverlapping(part.as_ptr(), part.len());
                        })?;
                    } else {
                        self.keys.note(item.pe as usize, round.parity, item.region);
                        let from = Remote {
                            pe: item.pe as usize,
                            region: item.region,
                            offset: item.offset,
                        };
                        fetch(
                            round,
                            dest,
                            from,
                            item.len,
                            self.max_message,
                            &mut self.traffic,
                        );
                    }
                }
                self.bundles.push((end, item));
                end += item.space();
            }
        }
        let inbox = match inbox {
            Ok(Some(inbox)) => inbox,
            other => return Ok(other.map(|_| false)),
        };
        runtime.complete_messages();

        let mut crowded = false;
        for (start, item) in self.bundles.drain(..) {
            let (pe, room) = (item.pe as usize, start + item.len..start + item.space());
            let borrow = |Lent {
                              region,
                              offset,
                              dest,
                              size,
                          }| {
                if self.loans.last() != Some(&(pe, region)) {
                    self.loans.push((pe, region));
                }
                let from = Remote { pe, region, offset };
                // SAFETY: `dest` is in the inbox. The wait below ends the gets, before any member
                // reads a parcel.
                unsafe { fetch(round, dest, from, size, self.max_message, &mut self.traffic) };
            };
            let address_for = |rank, byte| hub.address_for(team, rank, byte);
            // SAFETY: the bytes are in the inbox, and are delivered only if they are well formed.
            unsafe {
                let space = std::slice::from_raw_parts_mut(inbox.start().add(start), item.space());
                let (bundle, parcels) = space.split_at_mut(item.len);
                wire::unpack(bundle, parcels, &team.my_group(), address_for, borrow)
                    .unwrap_or_else(|| malformed(round));
                crowded |= hub.deliver(round, inbox, room);
            }
        }
        runtime.complete_messages();
        for (pe, region) in self.loans.drain(..) {
            runtime.engine.forget_keys(pe, region);
        }
        Ok(Ok(crowded))
    }
}

/// Under a low limit, a letter's many messages would cost more than gets, which share frames.
fn is_enclosed(item: &Item, max_message: usize) -> bool {
    item.len <= LONGEST_ENCLOSED.min(max_message.saturating_mul(8))
}

/// Starts a get, in messages of at `most` bytes.
///
/// # Safety
/// `dest` is writable for `size` bytes until the next quiet.
unsafe fn fetch(
    round: Round<'_>,
    dest: *mut u8,
    from: Remote,
    size: usize,
    most: usize,
    traffic: &mut Traffic,
) {
    for at in (0..size).step_by(most) {
        let (from, len) = (from.advanced(at as isize), most.min(size - at));
        traffic.count(len);
        // SAFETY: the caller's duty.
        unsafe {
            round
                .runtime
                .engine
                .get(dest.add(at), from, len, Until::Quiet)
        };
    }
}

#[cold]
fn malformed(round: Round<'_>) -> ! {
    round
        .runtime
        .fail("a message of a sparse exchange is malformed")
}
