//! Starts operations that travel as messages, and waits for them.
#![allow(unsafe_code)]

use std::sync::MutexGuard;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::Urgency;
use super::engine::{Engine, Flush, State};
use super::frame::{MAX_DATA, Piece, Record};
use super::network::Transfer;
use super::switchboard::{Awaited, Carrier, Mark};
use crate::Strides;
use crate::memory::Remote;
use crate::rma::{RawAtomic, Until, copy};

/// From this size, the fabric's own transfers beat frames, which are copied at both ends.
const SMALLEST_TRANSFER: usize = 32 << 10;
/// A batch this long shows a thread that streams, and will drive progress as its frames fill.
const STREAMING: usize = 512;

impl Engine {
    /// # Safety
    /// `source` is readable for `len` bytes until `until`.
    #[inline]
    pub(crate) unsafe fn put(&self, to: Remote, source: *const u8, len: usize, until: Until) {
        // SAFETY: the caller's duty.
        unsafe {
            match len <= MAX_DATA {
                true => self.put_record(to, source, len, Urgency::Batched),
                false => self.move_bulk(to, source.cast_mut(), len, true, until),
            }
        }
    }

    /// # Safety
    /// `dest` is writable for `len` bytes until `until`.
    pub(crate) unsafe fn get(&self, dest: *mut u8, from: Remote, len: usize, until: Until) {
        if len > MAX_DATA {
            // SAFETY: the caller's duty.
            return unsafe { self.move_bulk(from, dest, len, false, until) };
        }
        let mark = self.get_record(dest, from, Strides::contiguous(len), urgency_of(until));
        self.wait_if_blocking(from.pe, mark, until);
    }

    /// # Safety
    /// Every block is readable at `source`.
    pub(crate) unsafe fn put_strided(&self, to: Remote, source: *const u8, strides: Strides) {
        for (first, part) in packets(strides) {
            let (to, source) = (
                to.advanced(first * strides.dest),
                source.wrapping_offset(first * strides.source),
            );
            let record = Record::Scatter {
                region: to.region,
                offset: to.offset,
                block: part.block,
                stride: part.dest,
            };
            // SAFETY: the caller's duty; packing fills the data.
            unsafe {
                match part.count {
                    1 => self.put(to, source, part.block, Until::Return),
                    _ => drop(self.post(
                        to.pe,
                        record,
                        part.bytes(),
                        |data| part.packing().copy(data, source),
                        None,
                        Urgency::Batched,
                    )),
                }
            }
        }
    }

    /// # Safety
    /// Every block is writable at `dest`.
    pub(crate) unsafe fn get_strided(&self, dest: *mut u8, from: Remote, strides: Strides) {
        for (first, part) in packets(strides) {
            let (dest, from) = (
                dest.wrapping_offset(first * strides.dest),
                from.advanced(first * strides.source),
            );
            match part.count {
                // SAFETY: the caller's duty; the wait below ends the use of `dest`.
                1 => unsafe { self.get(dest, from, part.block, Until::Quiet) },
                _ => drop(self.get_record(dest, from, part, Urgency::Batched)),
            }
        }
        self.quiet_pe(from.pe);
    }

    #[inline]
    pub(crate) fn atomic(&self, at: Remote, operation: RawAtomic, urgency: Urgency) {
        let record = Record::Atomic {
            region: at.region,
            offset: at.offset,
            operation,
            fetches: false,
        };
        // SAFETY: there is no data.
        unsafe { self.post(at.pe, record, 0, |_| {}, None, urgency) };
    }

    /// # Safety
    /// `fetched` is writable for the word's width until `until`.
    pub(crate) unsafe fn fetch_atomic(
        &self,
        fetched: *mut u8,
        at: Remote,
        operation: RawAtomic,
        until: Until,
    ) {
        let record = Record::Atomic {
            region: at.region,
            offset: at.offset,
            operation,
            fetches: true,
        };
        let awaited = Awaited {
            dest: fetched as usize,
            strides: Strides::contiguous(operation.width()),
        };
        // SAFETY: there is no data.
        let mark = unsafe { self.post(at.pe, record, 0, |_| {}, Some(awaited), urgency_of(until)) };
        self.wait_if_blocking(at.pe, mark, until);
    }

    /// Returns once the carrier has the letter. Letters on one subject arrive in order.
    pub(crate) fn send_mail(&self, pe: usize, subject: u64, mut letter: &[u8]) {
        loop {
            let part;
            (part, letter) = letter.split_at(letter.len().min(MAX_DATA));
            let record = Record::Mail {
                subject,
                is_last: letter.is_empty(),
            };
            // SAFETY: the copy fills the data.
            unsafe {
                self.post(
                    pe,
                    record,
                    part.len(),
                    |data| data.copy_from(part.as_ptr(), part.len()),
                    None,
                    Urgency::Now,
                )
            };
            if letter.is_empty() {
                break;
            }
        }
        // There may be no thread to send it later.
        let last = self.lock().board.peer(pe).link.last_frame();
        self.wait_for_message(|| self.lock().board.peer(pe).link.has_sent(last));
    }

    pub(crate) fn receive_mail(&self, pe: usize, subject: u64) -> Vec<u8> {
        self.wait_in_state(|state| state.board.take_mail(pe, subject))
    }

    #[cold]
    pub(crate) fn quiet(&self) {
        self.complete(|_| true, |_| true);
    }

    #[cold]
    pub(crate) fn quiet_pe(&self, pe: usize) {
        self.complete(|other| other == pe, |other| other == pe);
    }

    /// A link keeps its own order, so only what could be overtaken on another path must complete:
    /// transfers by frames, and frames to a neighbour by plain stores.
    #[cold]
    pub(crate) fn fence(&self) {
        self.complete(
            |pe| self.serves_neighbours && self.job.neighbour_index(pe).is_some(),
            |_| true,
        );
    }

    /// Waits for the records and the transfers started so far, to the chosen PEs. Other threads'
    /// later operations do not prolong the wait.
    fn complete(&self, records_to: impl Fn(usize) -> bool, transfers_to: impl Fn(usize) -> bool) {
        let mut state = self.lock();
        let pes: Vec<usize> = state
            .board
            .incomplete
            .iter()
            .copied()
            .filter(|&pe| records_to(pe))
            .collect();
        let mut marks: Vec<(usize, Mark)> = pes
            .into_iter()
            .map(|pe| (pe, state.board.peer(pe).mark()))
            .collect();
        let last_transfer = state
            .network
            .as_ref()
            .map_or(0, |network| network.last_transfer());
        drop(state);
        self.wait_in_state(|state| {
            while marks
                .pop_if(|(pe, mark)| state.board.peer(*pe).has_completed(*mark))
                .is_some()
            {}
            let transfers = |last| {
                state
                    .network
                    .iter()
                    .flat_map(move |network| network.transfers_up_to(last))
            };
            if !marks.is_empty() || transfers(last_transfer).any(&transfers_to) {
                return None;
            }
            let no_transfers = transfers(u64::MAX).next().is_none();
            state.board.prune_incomplete();
            self.busy.store(
                !(no_transfers && state.board.incomplete.is_empty()),
                Release,
            );
            Some(())
        });
    }

    #[inline(always)]
    unsafe fn put_record(&self, to: Remote, source: *const u8, len: usize, urgency: Urgency) {
        let record = Record::Put {
            region: to.region,
            offset: to.offset,
        };
        // SAFETY: the copy fills the data.
        unsafe {
            self.post(
                to.pe,
                record,
                len,
                |data| copy::bytes(data, source, len),
                None,
                urgency,
            )
        };
    }

    fn get_record(&self, dest: *mut u8, from: Remote, strides: Strides, urgency: Urgency) -> Mark {
        let Strides {
            block,
            count,
            source: stride,
            ..
        } = strides;
        let record = Record::Get {
            region: from.region,
            offset: from.offset,
            block,
            stride,
            count,
        };
        let awaited = Awaited {
            dest: dest as usize,
            strides: strides.unpacking(),
        };
        // SAFETY: there is no data.
        unsafe { self.post(from.pe, record, 0, |_| {}, Some(awaited), urgency) }
    }

    /// Adds a record to `pe`'s link. It leaves at once if the link is idle, since then nothing
    /// suggests that more will follow.
    ///
    /// # Safety
    /// `fill` writes `len` bytes, at most `MAX_DATA`.
    #[inline(always)]
    unsafe fn post(
        &self,
        pe: usize,
        record: Record,
        len: usize,
        fill: impl FnOnce(*mut u8),
        awaited: Option<Awaited>,
        urgency: Urgency,
    ) -> Mark {
        let mut state = self.lock();
        if !state.board.peer(pe).has_room() {
            state = self.wait_for_room(state, pe);
        }
        if (record.is_write() || awaited.is_some()) && state.board.operating_on(pe) {
            self.busy.store(true, Relaxed);
        }
        let peer = state.board.sending_to(pe);
        let leaves_now = urgency == Urgency::Now || peer.is_idle();
        // SAFETY: the caller's duty.
        unsafe { peer.link.append(record, len, fill) };
        if let Some(awaited) = awaited {
            peer.await_reply(awaited);
        }
        let mark = peer.mark();
        if leaves_now || peer.link.has_sealed() {
            self.dispatch(&mut state, pe, leaves_now);
        } else {
            if peer.link.batched() > STREAMING {
                self.attendance.note_polling();
            }
            self.rouse_progress();
        }
        mark
    }

    #[inline(never)]
    fn dispatch(&self, state: &mut State, pe: usize, seals: bool) {
        if seals {
            state.board.peer(pe).link.seal();
            self.transmit(state, pe);
        } else {
            // A frame has filled. This is a streaming thread's turn to collect its credit.
            self.attendance.note_polling();
            self.drive(state, Flush::SealedOnly);
        }
        if state.board.peer(pe).link.has_unsent() {
            self.rouse_progress();
        }
    }

    #[cold]
    fn wait_for_room<'a>(
        &'a self,
        state: MutexGuard<'a, State>,
        pe: usize,
    ) -> MutexGuard<'a, State> {
        drop(state);
        let mut held = None;
        self.wait_for_message(|| {
            held = Some(self.lock())
                .map(|mut state| (state.board.peer(pe).has_room(), state))
                .filter(|(room, _)| *room);
            held.is_some()
        });
        held.expect("the wait ends with the lock held").1
    }

    fn wait_if_blocking(&self, pe: usize, mark: Mark, until: Until) {
        if until == Until::Return {
            self.wait_in_state(|state| state.board.peer(pe).has_completed(mark).then_some(()));
        }
    }

    fn wait_in_state<T>(&self, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        let mut value = None;
        self.wait_for_message(|| {
            value = ready(&mut self.lock());
            value.is_some()
        });
        value.expect("the wait ends only with a value")
    }

    /// A put or get too long for one record: by the fabric's transfers where they pay and the
    /// target has a key to give, and otherwise in many records.
    #[inline(never)]
    unsafe fn move_bulk(
        &self,
        remote: Remote,
        local: *mut u8,
        len: usize,
        writes: bool,
        until: Until,
    ) {
        let pe = remote.pe;
        let by_fabric = len >= SMALLEST_TRANSFER && self.job.neighbour_index(pe).is_none();
        if by_fabric {
            // A transfer could overtake earlier records, across a fence.
            self.complete(|other| other == pe, |_| false);
        }
        let (mut done, mut in_use) = (0, !writes);
        while done < len {
            let (remote, local, left) = (
                remote.advanced(done as isize),
                local.wrapping_add(done),
                len - done,
            );
            let piece = by_fabric.then(|| self.piece_at(remote));
            // SAFETY: the duty of the callers of `put` and `get`.
            done += unsafe {
                if let Some(Piece {
                    start,
                    end,
                    key: Some(key),
                    ..
                }) = piece
                {
                    in_use = true;
                    self.transfer(
                        pe,
                        Transfer {
                            writes,
                            local,
                            len: left.min(end - remote.offset),
                            key,
                            offset: remote.offset - start,
                        },
                    )
                } else {
                    // Whole words stay whole.
                    let len = if left <= MAX_DATA {
                        left
                    } else {
                        MAX_DATA - (remote.offset + MAX_DATA) % 8
                    };
                    match writes {
                        true => self.put_record(remote, local, len, Urgency::Now),
                        false => drop(self.get_record(
                            local,
                            remote,
                            Strides::contiguous(len),
                            Urgency::Now,
                        )),
                    }
                    len
                }
            };
        }
        if in_use && until == Until::Return {
            self.quiet_pe(pe);
        }
    }

    fn piece_at(&self, remote: Remote) -> Piece {
        let Remote { pe, region, offset } = remote;
        let known = |state: &mut State| {
            state
                .board
                .peer(pe)
                .pieces
                .iter()
                .find(|piece| piece.holds(region, offset))
                .copied()
        };
        let cached = known(&mut self.lock());
        cached.unwrap_or_else(|| {
            // SAFETY: there is no data.
            unsafe {
                self.post(
                    pe,
                    Record::Locate { region, offset },
                    0,
                    |_| {},
                    None,
                    Urgency::Now,
                )
            };
            self.wait_in_state(known)
        })
    }

    /// Starts as much of `transfer` as the provider takes at once, and returns how much that is.
    unsafe fn transfer(&self, pe: usize, mut transfer: Transfer) -> usize {
        let mut id = None;
        self.wait_in_state(|state| {
            // A key has come over the network, so both exist.
            let (Some(Carrier::Fabric(peer)), Some(network)) =
                (&state.board.peer(pe).carrier, &mut state.network)
            else {
                self.job
                    .fail(format_args!("cannot reach PE {pe}: this PE has finalized"));
            };
            transfer.len = transfer.len.min(network.largest_transfer());
            let id = *id.get_or_insert_with(|| network.new_transfer(pe));
            self.busy.store(true, Relaxed);
            // SAFETY: the duty of the callers of `put` and `get`.
            unsafe { network.post(*peer, id, transfer) }
                .unwrap_or_else(|error| self.lose(Some(pe), error))
                .then_some(())
        });
        self.rouse_progress();
        transfer.len
    }
}

fn urgency_of(until: Until) -> Urgency {
    match until {
        Until::Return => Urgency::Now,
        Until::Quiet => Urgency::Batched,
    }
}

/// Cuts `strides` into runs of blocks that fit a record, each with the index of its first block.
fn packets(strides: Strides) -> impl Iterator<Item = (isize, Strides)> {
    let most = (MAX_DATA / strides.block).max(1);
    (0..strides.count).step_by(most).map(move |first| {
        (
            first as isize,
            Strides {
                count: most.min(strides.count - first),
                ..strides
            },
        )
    })
}
