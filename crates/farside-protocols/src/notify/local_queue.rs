//! The local completion queue. An event whose ID is a value takes two words and no function call.

use std::collections::VecDeque;

use super::types::{Event, EventKind, OwnedId};

const FIRST_CAPACITY: usize = 64;
const REFUSED: u32 = 1;
/// The ID is the oldest of `long_ids`.
const LONG: u32 = 2;

#[derive(Clone, Copy)]
struct Slot {
    id: u64,
    pe: u32,
    flags: u32,
}

pub(super) struct LocalQueue {
    /// Those before `first` have been taken. A deque's calls would not be inlined.
    slots: Vec<Slot>,
    first: usize,
    long_ids: VecDeque<Box<[u8]>>,
    /// The live requests of all endpoints that use this queue.
    pub live: usize,
}

impl LocalQueue {
    pub fn new() -> Self {
        Self {
            slots: Vec::with_capacity(FIRST_CAPACITY),
            first: 0,
            long_ids: VecDeque::new(),
            live: 0,
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether the next push would allocate.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.slots.len() == self.slots.capacity()
    }

    /// Adds a successful completion.
    #[inline(always)]
    pub fn push_value(&mut self, pe: usize, id: u64) {
        let (pe, flags) = (pe as u32, 0);
        self.slots.push(Slot { id, pe, flags });
    }

    pub fn push(&mut self, Event { pe, kind, id }: Event) {
        if self.is_full() && 2 * self.first >= self.slots.len() {
            self.slots.drain(..std::mem::take(&mut self.first));
        }
        let (pe, flags) = (pe as u32, u32::from(kind == EventKind::Refused) * REFUSED);
        let (id, flags) = match id {
            OwnedId::Value(id) => (id, flags),
            OwnedId::Bytes(bytes) => {
                self.long_ids.push_back(bytes);
                (0, flags | LONG)
            }
        };
        self.slots.push(Slot { id, pe, flags });
    }

    /// Takes the oldest event's PE and ID, if it is a success and its ID is a value.
    #[inline(always)]
    pub fn pop_value(&mut self) -> Option<(usize, u64)> {
        let Slot { id, pe, .. } = self.pop_if(|slot| slot.flags == 0)?;
        Some((pe as usize, id))
    }

    pub fn pop(&mut self) -> Option<Event> {
        let Slot { id, pe, flags } = self.pop_if(|_| true)?;
        let kind = match flags & REFUSED {
            0 => EventKind::Local,
            _ => EventKind::Refused,
        };
        let long = self.long_ids.pop_front_if(|_| flags & LONG != 0);
        let (pe, id) = (pe as usize, long.map_or(OwnedId::Value(id), OwnedId::Bytes));
        Some(Event { pe, kind, id })
    }

    #[inline(always)]
    fn pop_if(&mut self, is_wanted: impl FnOnce(&Slot) -> bool) -> Option<Slot> {
        let slot = self.slots.get(self.first).copied().filter(is_wanted)?;
        self.first += 1;
        if self.first == self.slots.len() {
            self.slots.clear();
            self.first = 0;
        }
        Some(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_that_never_empties_keeps_its_order_and_does_not_grow() {
        let mut queue = LocalQueue::new();
        for id in 0..10_000 {
            let (kind, value) = (EventKind::Local, OwnedId::Value(id));
            match queue.is_full() {
                true => queue.push(Event {
                    pe: 1,
                    kind,
                    id: value,
                }),
                false => queue.push_value(1, id),
            }
            if let Some(oldest) = id.checked_sub(20) {
                assert_eq!(queue.pop_value(), Some((1, oldest)));
            }
        }
        assert_eq!(queue.slots.capacity(), FIRST_CAPACITY);
    }
}
