//! The commonest calls, in registers: a put of up to a word to a neighbour, with IDs that are values,
//! and a probe that finds such an ID at once. Each either does just what the general call would, or
//! does nothing and says so.

use std::sync::atomic::Ordering::Relaxed;

use super::entry::{CELL, Head, PACKED, SHORT_DATA, SHORT_ID};
use super::{Filter, Queues, Target};
use crate::rma::copy;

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
        let ([queue], true) = (&*self.sending, self.takes_shortcuts()) else {
            return false;
        };
        if !(1..=SHORT_DATA).contains(&len) || !self.packs(len) {
            return false;
        }
        let sending = &mut *queue.state.lock();
        let Some(Some(outlet)) = sending.outlets.get_mut(to.pe) else {
            return false;
        };
        let Some(offset) = to.offset_in(outlet.directory, len) else {
            return false;
        };
        let head = Head {
            kind: PACKED,
            id_len: SHORT_ID,
            region: to.key.region(),
            offset,
            data_len: len as u32,
        };
        // SAFETY: the caller's duty.
        let ([first, second], data) = (head.words(), unsafe { super::entry::word_at(source, len) });
        let done = &mut sending.done;
        if !done.has_room() || !outlet.send_short([first, second, remote, data], &self.limits) {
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
        let ([sending], [receiving]) = (&*self.sending, &*self.receiving) else {
            return None;
        };
        if !self.takes_shortcuts()
            || self.refuser.load(Relaxed) != 0
            || filter.pe.is_some_and(|pe| pe >= self.job.n_pes)
        {
            return None;
        }
        if filter.local && sending.has_events.load(Relaxed) {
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
        let (pe, (entry, in_hatch)) = (reader.source, reader.peek()?);
        let (head, len) = (entry.head, entry.head.data_len as usize);
        if !head.is_short() || filter.pe.is_some_and(|only| only != pe) {
            return None;
        }
        // SAFETY: the entry stays until it is released, and the directory checks the range.
        let id = unsafe {
            if len != 0 {
                let dest = self.directory.bytes(head.region, head.offset, len)?;
                copy::bytes(dest, entry.data, len);
            }
            entry.id.cast::<u64>().read()
        };
        self.release(reader, (head.kind, CELL), in_hatch);
        queue.next = at + 1;
        Some((pe, id))
    }

    #[inline(always)]
    fn takes_shortcuts(&self) -> bool {
        !self.is_observed && !self.job.forked.load(Relaxed)
    }
}
