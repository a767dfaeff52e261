//! Takes events out of a port.

use std::sync::atomic::Ordering::Relaxed;

use super::entry::{CREDIT, Entry, Head};
use super::lane::Reader;
use super::outlet::SendQueue;
use super::{Event, EventKind, Filter, OwnedId, Queues, place_of};
use crate::channel::Urgency;
use crate::rma::copy;
use crate::sync::lock_ignoring_poison as lock;
use crate::{Error, ErrorKind, Result};

/// Where senders announce their entries, a lane is watched until so many probes have found it
/// empty. A peer in conversation then has nothing to announce.
const LINGERING: u32 = 256;

/// The lanes of some peers.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct ReceiveQueue {
    /// In the order of their announcements, or else by PE.
    watched: Vec<Reader>,
    /// The one whose turn it is.
    next: usize,
}

impl Queues {
    /// The next event, if there is one. It never waits for a peer.
    ///
    /// An error tells of a put that was dropped because its key had gone stale.
    #[inline(always)]
    pub fn probe(&self, filter: Filter) -> Result<Option<Event>> {
        self.runtime.job.check_member()?;
        if let Some(pe) = filter.pe.filter(|&pe| pe >= self.runtime.n_pes()) {
            self.runtime.job.check_pe(pe)?;
        }
        let event = self.take(filter)?;
        if event.is_none() {
            self.idle();
        }
        Ok(event)
    }

    /// The requests, to `pe` or to anyone, that are under way or whose local events wait.
    pub fn live_requests(&self, pe: Option<usize>) -> usize {
        let Some(pe) = pe else {
            let counts = self.sending.iter().map(|queue| queue.live.load(Relaxed));
            return counts.sum();
        };
        let (queue, place) = place_of(pe, self.sending.len());
        let sending = lock(&self.sending[queue].state);
        let outlet = sending.outlets.get(place).and_then(Option::as_ref);
        outlet.map_or(0, |outlet| outlet.live)
    }

    /// As [`Self::probe`], for a caller that makes the network's progress.
    #[inline(always)]
    pub(super) fn take(&self, filter: Filter) -> Result<Option<Event>> {
        let event = self.next_event(filter)?;
        if let Some(event) = event.as_ref().filter(|_| self.runtime.is_observed()) {
            self.observe_event(event);
        }
        Ok(event)
    }

    #[inline(always)]
    fn next_event(&self, filter: Filter) -> Result<Option<Event>> {
        if self.refuser.load(Relaxed) != 0
            && let Some(pe) = self.refuser.swap(0, Relaxed).checked_sub(1)
        {
            return Err(ErrorKind::Refused { pe }.into());
        }
        let local = |queue: usize| self.take_local(&self.sending[queue]);
        if filter.local
            && let Some(event) = self.in_turn(filter.pe, self.sending.len(), local)
        {
            return Ok(Some(event));
        }
        if self.has_backlog()
            && self.drain_all()
            && filter.local
            && let Some(event) = self.in_turn(filter.pe, self.sending.len(), local)
        {
            return Ok(Some(event));
        }
        let remote = |queue| self.take_remote(queue, filter.pe);
        match filter.remote {
            true => (self.in_turn(filter.pe, self.receiving.len(), remote)).transpose(),
            false => Ok(None),
        }
    }

    /// Whether a probe might find something.
    pub(super) fn has_news(&self) -> bool {
        let has_entries = |index: usize| {
            let queue = lock(&self.receiving[index]);
            self.hall.own_word(index).load(Relaxed) != 0
                || queue.watched.iter().any(|reader| reader.peek().is_some())
        };
        (self.sending.iter()).any(|queue| queue.has_events.load(Relaxed))
            || (0..self.receiving.len()).any(has_entries)
    }

    /// Tries the queue of `pe`, or else all `queues`, so that none can starve another.
    #[inline(always)]
    fn in_turn<T>(
        &self,
        pe: Option<usize>,
        queues: usize,
        take: impl Fn(usize) -> Option<T>,
    ) -> Option<T> {
        let (mut queue, mut left) = match pe {
            _ if queues == 1 => (0, 1),
            Some(pe) => (pe % queues, 1),
            None => (self.turn.load(Relaxed) % queues, queues),
        };
        loop {
            let found = take(queue);
            if found.is_some() && queues > 1 {
                self.turn.store(queue + 1, Relaxed);
            }
            left -= 1;
            if found.is_some() || left == 0 {
                return found;
            }
            queue = (queue + 1) % queues;
        }
    }

    #[inline(always)]
    fn take_local(&self, queue: &SendQueue) -> Option<Event> {
        if !queue.has_events.load(Relaxed) {
            return None;
        }
        let sending = &mut *lock(&queue.state);
        let event = sending.done.events.pop_front()?;
        if let Some(outlet) = &mut sending.outlets[place_of(event.pe, self.sending.len()).1] {
            outlet.finish(&mut sending.done, event.kind, None);
        }
        queue.publish(&sending.done);
        Some(event)
    }

    #[inline(always)]
    fn take_remote(&self, index: usize, only: Option<usize>) -> Option<Result<Event>> {
        let queue = &mut *lock(&self.receiving[index]);
        let list = self.hall.own_word(index);
        if list.load(Relaxed) != 0 {
            Reader::adopt(&self.runtime.node, list, &mut queue.watched);
            if !self.limits.announced {
                queue.watched.sort_by_key(|reader| reader.source);
            }
        }
        let mut left = queue.watched.len();
        let mut at = queue.next;
        while left > 0 {
            if at >= queue.watched.len() {
                at = 0;
            }
            let reader = &mut queue.watched[at];
            if only.is_none_or(|pe| pe == reader.source) {
                if let Some(entry) = reader.peek() {
                    reader.misses = 0;
                    let Some(event) = self.consume(reader, entry) else {
                        continue;
                    };
                    queue.next = at + 1;
                    return Some(event);
                }
                reader.misses = reader.misses.saturating_add(1);
                if self.limits.announced && reader.misses > LINGERING && reader.unlist() {
                    queue.watched.remove(at);
                    (queue.next, left) = (0, left - 1);
                    continue;
                }
            }
            (at, left) = (at + 1, left - 1);
        }
        None
    }

    /// Writes an entry's data, and returns its credit. `None` if it is no event.
    #[inline(always)]
    fn consume(&self, reader: &Reader, Entry { head, id, data }: Entry) -> Option<Result<Event>> {
        let (pe, kind, len) = (reader.source, EventKind::Remote, head.data_len as usize);
        // SAFETY: the entry stays until it is released, and `own_bytes` has checked the range.
        let event = (head.id_len != 0).then(|| unsafe {
            if len != 0 {
                let dest = self.registry.own_bytes(head.region, head.offset, len);
                copy::bytes(dest.ok_or_else(|| dropped(pe, len))?, data, len);
            }
            let id = match head.id_len {
                8 => OwnedId::Value(id.cast::<u64>().read()),
                len => OwnedId::Bytes(std::slice::from_raw_parts(id, len.into()).into()),
            };
            Ok(Event { pe, kind, id })
        });
        if let Some(freed) = reader.release(head, &self.limits)
            && self.hall.word(pe, 0).is_none()
        {
            self.return_credit(pe, freed);
        }
        event
    }

    /// It shares a frame with whatever this PE sends next, or leaves when it next waits.
    #[inline(never)]
    fn return_credit(&self, pe: usize, freed: [u64; 2]) {
        let head = Head {
            id_len: size_of_val(&freed) as u16,
            ..Head::of(CREDIT)
        };
        let id = freed.as_ptr().cast();
        // SAFETY: the ID is the counts.
        unsafe {
            self.transmit(
                pe,
                Entry {
                    id,
                    ..Entry::bare(head)
                },
                Urgency::Later,
            )
        };
    }
}

#[cold]
fn dropped(pe: usize, len: usize) -> Error {
    Error::invalid(format!(
        "a put of {len} bytes from PE {pe} was dropped: its memory was unregistered before this probe"
    ))
}
