//! A ring of entries in shared memory, with one writer and one reader, made on first use.
//!
//! The reader watches the next entry's first word, whose lowest byte counts the ring's laps. The
//! writer reads the reader's counts only when it seems to have no credit. So a short entry crosses
//! between the cores in one cache line.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, fence};

use super::Limits;
use super::entry::{CELL, Entry, HEAD, Head, LEDGER, PACKED};
use crate::Result;
use crate::memory::{NodeMemory, Workspace};

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Line<T>(pub T);

/// The credit that a reader has returned, in all.
#[derive(Default)]
pub(super) struct Freed {
    pub entries: Line<AtomicU64>,
    pub bytes: Line<AtomicU64>,
}

/// The credit that a writer may use up to, when last it looked, and has used.
pub(super) struct Credit {
    entries: [u64; 2],
    bytes: [u64; 2],
}

impl Credit {
    pub fn new(limits: &Limits) -> Self {
        Self {
            entries: [limits.ledger as u64, 0],
            bytes: [limits.packed_buffer as u64, 0],
        }
    }

    /// Pays for an entry, from the packed buffer if it is [`PACKED`] and there is room, or else
    /// from the ledger. Returns the entry with its kind set to match.
    #[inline(always)]
    pub fn pay(&mut self, head: Head, freed: &Freed, limits: &Limits) -> Option<Head> {
        if head.kind == PACKED {
            if self.pay_bytes(head, freed, limits) {
                return Some(head);
            }
            let kind = LEDGER;
            return self
                .pay_entry(freed, limits)
                .then_some(Head { kind, ..head });
        }
        self.pay_entry(freed, limits).then_some(head)
    }

    #[inline(always)]
    pub fn pay_bytes(&mut self, head: Head, freed: &Freed, limits: &Limits) -> bool {
        let cost = head.span() as u64;
        spend(&mut self.bytes, cost, &freed.bytes.0, limits.packed_buffer)
    }

    #[inline(always)]
    pub fn pay_entry(&mut self, freed: &Freed, limits: &Limits) -> bool {
        spend(&mut self.entries, 1, &freed.entries.0, limits.ledger)
    }
}

#[inline(always)]
fn spend([limit, used]: &mut [u64; 2], cost: u64, freed: &AtomicU64, room: usize) -> bool {
    if *used + cost > *limit {
        // Acquires the reader's release of the cells.
        *limit = freed.load(Acquire).saturating_add(room as u64);
        if *used + cost > *limit {
            return false;
        }
    }
    *used += cost;
    true
}

/// Precedes the cells.
#[derive(Default)]
#[repr(C)]
struct Control {
    freed: Freed,
    listing: Line<Listing>,
    reading: Line<Reading>,
}

#[derive(Default)]
struct Listing {
    /// The reader watches the lane, or will once it has read its list.
    listed: AtomicBool,
    /// The file offset of the previous lane on that list, or 0.
    previous: AtomicUsize,
}

/// Once the lane is listed, only the reader touches this.
#[derive(Default)]
struct Reading {
    source: usize,
    position: Cell<Position>,
    freed_entries: Cell<u64>,
    freed_bytes: Cell<u64>,
    unreported_bytes: Cell<usize>,
}

#[derive(Clone, Copy, Default)]
struct Position {
    index: usize,
    /// The stamp of entries that start in this lap.
    lap: u8,
    /// An entry that starts before this may run on past it.
    end: usize,
}

impl Position {
    #[inline(always)]
    fn after(self, span: usize) -> Self {
        match self.index + span {
            index if index < self.end => Self { index, ..self },
            index => Self {
                index: index - self.end,
                lap: self.lap.wrapping_add(1),
                ..self
            },
        }
    }
}

/// The address of a lane, which outlives its users through their port's hall.
#[derive(Clone, Copy)]
struct Lane(usize);

impl Lane {
    #[inline(always)]
    fn control(&self) -> &Control {
        // SAFETY: `Writer::open` put one there.
        unsafe { &*(self.0 as *const Control) }
    }

    #[inline(always)]
    fn cell(self, at: Position) -> *mut u64 {
        (self.0 + size_of::<Control>() + at.index) as *mut u64
    }

    #[inline(always)]
    fn first_word(&self, at: Position) -> &AtomicU64 {
        // SAFETY: a position is a cell of the lane.
        unsafe { AtomicU64::from_ptr(self.cell(at)) }
    }
}

pub(super) struct Writer {
    lane: Lane,
    offset: usize,
    position: Position,
    /// The address of the word that heads the reader's list.
    list: usize,
    /// The reader may stop watching.
    announces: bool,
}

impl Writer {
    /// A lane for the entries of `source`, and its memory, which must outlive both ends.
    pub fn open(
        node: &Arc<NodeMemory>,
        limits: &Limits,
        source: usize,
        list: &AtomicUsize,
    ) -> Result<(Self, Workspace)> {
        // With all credit spent, the cell after the last entry is still free.
        let end = limits.packed_buffer.next_multiple_of(CELL)
            + limits.ledger * limits.longest_entry()
            + CELL;
        let memory = node.workspace(size_of::<Control>() + end + limits.longest_entry())?;
        let (index, lap) = (0, 1);
        let position = Position { index, lap, end };
        let mut control = Control::default();
        control.reading.0.source = source;
        control.reading.0.position.set(position);
        // SAFETY: the block fits it, is aligned for it, and is ours alone so far.
        unsafe { memory.as_ptr().cast::<Control>().write(control) };
        let writer = Self {
            lane: Lane(memory.as_ptr() as usize),
            offset: memory.offset(),
            position,
            list: list.as_ptr() as usize,
            announces: limits.announced,
        };
        writer.lane.first_word(position).store(0, Relaxed);
        if !limits.announced {
            writer.list();
        }
        Ok((writer, memory))
    }

    #[inline(always)]
    pub fn freed(&self) -> &Freed {
        &self.lane.control().freed
    }

    /// # Safety
    /// The entry is paid for and within the limits, and its parts are readable.
    #[inline(always)]
    pub unsafe fn push(&mut self, entry: Entry) {
        let (at, [first, second]) = (self.position, entry.head.words());
        self.position = at.after(entry.head.span());
        // Old data in the next cell may look like its stamp.
        let next = self.lane.first_word(self.position);
        if next.load(Relaxed) as u8 == self.position.lap {
            next.store(u64::from(!self.position.lap), Relaxed);
        }
        let cell = self.lane.cell(at);
        // SAFETY: the credit shows that the reader is done with these cells.
        unsafe {
            cell.add(1).write(second);
            entry.write_body(cell.cast::<u8>().add(HEAD));
        }
        let stamped = first | u64::from(at.lap);
        self.lane.first_word(at).store(stamped, Release);
        if self.announces {
            // Pairs with the fence in `Reader::unlist`.
            fence(SeqCst);
            self.list();
        }
    }

    #[inline]
    fn list(&self) {
        let Listing { listed, previous } = &self.lane.control().listing.0;
        if listed.load(Relaxed) || listed.swap(true, AcqRel) {
            return;
        }
        // SAFETY: the reader's hall stays until this port has closed.
        let list = unsafe { AtomicUsize::from_ptr(self.list as *mut usize) };
        list.update(Release, Relaxed, |newest| {
            previous.store(newest, Relaxed);
            self.offset
        });
    }
}

/// Its owner holds the lock of the lane's receive queue.
pub(super) struct Reader {
    lane: Lane,
    pub source: usize,
    /// How many probes in a row have found it empty.
    pub misses: u32,
}

impl Reader {
    /// Takes all lanes off `list`, and adds them to `readers`, oldest first.
    #[cold]
    pub fn adopt(node: &NodeMemory, list: &AtomicUsize, readers: &mut Vec<Self>) {
        let (known, mut offset) = (readers.len(), list.swap(0, Acquire));
        while offset != 0 {
            let lane = Lane(node.at(offset) as usize);
            offset = lane.control().listing.0.previous.load(Relaxed);
            let (source, misses) = (lane.control().reading.0.source, 0);
            readers.push(Self {
                lane,
                source,
                misses,
            });
        }
        readers[known..].reverse();
    }

    /// The next entry, which stays in place until [`Self::release`].
    #[inline(always)]
    pub fn peek(&self) -> Option<Entry> {
        let at = self.lane.control().reading.0.position.get();
        // Acquires the writer's release of the entry, and of the data that it wrote before.
        let first = self.lane.first_word(at).load(Acquire);
        if first as u8 != at.lap {
            return None;
        }
        let cell = self.lane.cell(at);
        // SAFETY: the writer has published the cell.
        let head = Head::from_words([first, unsafe { cell.add(1).read() }]);
        let id = cell.cast::<u8>().wrapping_add(HEAD);
        let data = id.wrapping_add(head.id_len.into());
        Some(Entry { head, id, data })
    }

    /// Frees the entry. Returns the freed entries and bytes, if the writer is to hear of them now.
    /// Bytes go back in lumps, since a writer that is short of them can still use the ledger.
    #[inline(always)]
    pub fn release(&self, head: Head, limits: &Limits) -> Option<[u64; 2]> {
        let Control { freed, reading, .. } = self.lane.control();
        let reading = &reading.0;
        reading.position.update(|at| at.after(head.span()));
        if head.kind == PACKED {
            let unreported = reading.unreported_bytes.get() + head.span();
            if unreported < limits.packed_buffer / 4 {
                reading.unreported_bytes.set(unreported);
                return None;
            }
            reading.unreported_bytes.set(0);
            reading
                .freed_bytes
                .update(|bytes| bytes + unreported as u64);
            freed.bytes.0.store(reading.freed_bytes.get(), Release);
        } else {
            reading.freed_entries.update(|entries| entries + 1);
            freed.entries.0.store(reading.freed_entries.get(), Release);
        }
        Some([reading.freed_entries.get(), reading.freed_bytes.get()])
    }

    /// Asks the writer to announce its next entry. False if the lane must still be watched.
    pub fn unlist(&self) -> bool {
        let listed = &self.lane.control().listing.0.listed;
        listed.store(false, Release);
        fence(SeqCst);
        self.peek().is_none() || listed.swap(true, AcqRel)
    }
}
