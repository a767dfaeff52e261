//! The local completions that wait for a probe. Most take two words, and no call to add or remove.

use std::collections::VecDeque;

use super::{Event, EventKind, OwnedId};

const FIRST_SLOTS: usize = 64;
const REFUSED: u32 = 1;
/// The ID is the next of the long ones.
const LONG: u32 = 2;

#[derive(Clone, Copy, Default)]
struct Slot {
    id: u64,
    pe: u32,
    marks: u32,
}

pub(super) struct Done {
    /// A ring, whose length is a power of two.
    slots: Box<[Slot]>,
    taken: usize,
    added: usize,
    long_ids: VecDeque<Box<[u8]>>,
    /// The sum of the outlets' `live`.
    pub live: usize,
}

impl Done {
    pub fn new() -> Self {
        Self {
            slots: [Slot::default(); FIRST_SLOTS].into(),
            taken: 0,
            added: 0,
            long_ids: VecDeque::new(),
            live: 0,
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.taken == self.added
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.added - self.taken < self.slots.len()
    }

    /// Adds a success, for which there is room.
    #[inline(always)]
    pub fn push_value(&mut self, pe: usize, id: u64) {
        let (pe, marks) = (pe as u32, 0);
        *self.slot(self.added) = Slot { id, pe, marks };
        self.added += 1;
    }

    pub fn push(&mut self, Event { pe, kind, id }: Event) {
        if !self.has_room() {
            let mut wider = vec![Slot::default(); 2 * self.slots.len()];
            for number in self.taken..self.added {
                wider[number % (2 * self.slots.len())] = *self.slot(number);
            }
            self.slots = wider.into();
        }
        let mut marks = u32::from(kind == EventKind::Refused) * REFUSED;
        match id {
            OwnedId::Value(id) => self.push_value(pe, id),
            OwnedId::Bytes(bytes) => {
                self.push_value(pe, 0);
                self.long_ids.push_back(bytes);
                marks |= LONG;
            }
        }
        self.slot(self.added - 1).marks = marks;
    }

    /// Takes the oldest, as a PE and a value, if it is a success with such an ID.
    #[inline(always)]
    pub fn pop_value(&mut self) -> Option<(usize, u64)> {
        let Slot { id, pe, marks } = *self.slot(self.taken);
        if self.is_empty() || marks != 0 {
            return None;
        }
        self.taken += 1;
        Some((pe as usize, id))
    }

    pub fn pop(&mut self) -> Option<Event> {
        let Slot { id, pe, marks } = *(!self.is_empty()).then(|| self.slot(self.taken))?;
        self.taken += 1;
        let (pe, long) = (
            pe as usize,
            self.long_ids.pop_front_if(|_| marks & LONG != 0),
        );
        let kind = match marks & REFUSED {
            0 => EventKind::Local,
            _ => EventKind::Refused,
        };
        let id = long.map_or(OwnedId::Value(id), OwnedId::Bytes);
        Some(Event { pe, kind, id })
    }

    #[inline(always)]
    fn slot(&mut self, number: usize) -> &mut Slot {
        let mask = self.slots.len() - 1;
        &mut self.slots[number & mask]
    }
}
