//! The commonest calls, in registers: a put of up to a word to a neighbour, with IDs that are values,
//! and a probe that finds such an ID at once. Each either does just what the general call would, or
//! does nothing and says so.

use std::sync::atomic::Ordering::Relaxed;

use super::entry::{CELL, Entry, SHORT_DATA, SHORT_ID};
use super::lane::Reader;
use super::{Filter, Limits, Queues, Target};
use crate::rma::copy;

/// The calls that a port's settings let through here.
pub(super) struct Shortcuts {
    /// Zero if no put is.
    longest_put: usize,
    probes: bool,
}

impl Shortcuts {
    pub fn new(limits: &Limits, is_observed: bool) -> Self {
        let is_plain = !is_observed && limits.send_queues == 1;
        Self {
            longest_put: usize::from(is_plain) * limits.longest_packed.min(SHORT_DATA),
            probes: is_plain && limits.receive_queues == 1,
        }
    }
}

impl Queues {
    /// As [`Self::put`], or else false.
    ///
    /// # Safety
    /// `source` is readable for `len` bytes.
    #[inline(always)]
    pub unsafe fn put_short(
        &self,
        to: Target,
        (source, len): (*const u8, usize),
        local: Option<u64>,
        remote: u64,
    ) -> bool {
        if len.wrapping_sub(1) >= self.shortcuts.longest_put || self.job.forked.load(Relaxed) {
            return false;
        }
        let Some(queue) = self.sending.first() else {
            return false;
        };
        let sending = &mut *queue.state.lock();
        let Some(Some(outlet)) = sending.outlets.get_mut(to.pe) else {
            return false;
        };
        let done = &mut sending.done;
        if local.is_some() && !done.has_room() {
            return false;
        }
        // SAFETY: the caller's duty, and the length is checked.
        if unsafe { outlet.send_short(to, (source, len), remote, &self.limits) }.is_none() {
            return false;
        }
        if let Some(id) = local {
            (outlet.live, done.live) = (outlet.live + 1, done.live + 1);
            done.push_value(to.pe, id);
            queue.publish(done);
        }
        true
    }

    /// As [`Self::probe`], where that would find a success whose ID is a value: its PE and the value.
    /// `None` says nothing.
    #[inline(always)]
    pub fn probe_short(&self, filter: Filter) -> Option<(usize, u64)> {
        if !self.shortcuts.probes
            || self.job.forked.load(Relaxed)
            || self.refuser.load(Relaxed) != 0
        {
            return None;
        }
        let (sending, receiving) = (self.sending.first()?, self.receiving.first()?);
        if filter.local && sending.has_events.load(Relaxed) {
            if filter.pe.is_some_and(|pe| pe >= self.job.n_pes) {
                return None;
            }
            let state = &mut *sending.state.lock();
            let (pe, id) = state.done.pop_value()?;
            if let Some(Some(outlet)) = state.outlets.get_mut(pe) {
                (outlet.live, state.done.live) = (outlet.live - 1, state.done.live - 1);
            }
            sending.publish(&state.done);
            return Some((pe, id));
        }
        if !filter.remote || sending.has_backlog.load(Relaxed) {
            return None;
        }
        let queue = &mut *receiving.lock();
        // A new lane must get its turn.
        // SAFETY: the hall has a word for each receive queue.
        if unsafe { self.lists.at(0) }.load(Relaxed) != 0 {
            return None;
        }
        let at = if queue.next < queue.watched.len() {
            queue.next
        } else {
            0
        };
        let reader = queue.watched.get_mut(at)?;
        if filter.pe.is_some_and(|only| only != reader.source) {
            return None;
        }
        // A copy for each place keeps the entry's parts in registers.
        let id = match reader.peek()? {
            (entry, true) => self.consume_short(reader, entry, true),
            (entry, false) => self.consume_short(reader, entry, false),
        }?;
        queue.next = at + 1;
        Some((reader.source, id))
    }

    #[inline(always)]
    fn consume_short(&self, reader: &mut Reader, entry: Entry, in_hatch: bool) -> Option<u64> {
        let (head, len) = (entry.head, entry.head.data_len as usize);
        if !head.is_short() {
            return None;
        }
        // SAFETY: the entry stays until it is released, and the directory checks the range.
        let id = unsafe {
            if len != 0 {
                let dest = self.directory.bytes(head.region, head.offset, len)?;
                copy::bytes(dest, entry.id.add(SHORT_ID.into()), len);
            }
            entry.id.cast::<u64>().read()
        };
        self.release(reader, (head.kind, CELL), in_hatch);
        Some(id)
    }
}
