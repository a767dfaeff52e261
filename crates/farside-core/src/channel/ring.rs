//! Carries frames to a neighbour: one writer, one reader, made on first use.
//!
//! The reader watches the stamp of the next slot, which shares a cache line with the start of the
//! frame. The writer looks at the reader's count only when the ring seems full. So a small frame
//! crosses between the cores in one trip.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::frame::MAX_FRAME;
use crate::Result;
use crate::memory::{NodeMemory, Workspace};
use crate::sync::primitives::{AtomicUsize, UnsafeCell};

const SLOTS: usize = if cfg!(loom) { 2 } else { 8 };
const LEN_BITS: u32 = 20;

#[repr(C)]
struct Ring<const ROOM: usize = MAX_FRAME> {
    control: Control,
    slots: [Slot<ROOM>; SLOTS],
}

#[derive(Default)]
#[repr(C)]
struct Control {
    read: Line,
    /// The file offset of the reader's previous ring, or 0.
    previous: AtomicUsize,
}

#[derive(Default)]
#[repr(align(128))]
struct Line(AtomicUsize);

#[repr(C, align(128))]
struct Slot<const ROOM: usize> {
    /// The frame's number from 1, wrapping, above [`LEN_BITS`] of its length.
    stamp: AtomicUsize,
    frame: UnsafeCell<[u8; ROOM]>,
}

/// What the writer keeps to itself.
#[derive(Default)]
struct Counts {
    written: usize,
    /// The reader's count, when last seen.
    read: usize,
}

impl<const ROOM: usize> Ring<ROOM> {
    /// For the one writer. False if the ring is full.
    fn push(&self, counts: &mut Counts, frame: &[u8]) -> bool {
        if counts.written - counts.read == SLOTS {
            // Acquires the reader's release of the slots.
            counts.read = self.control.read.0.load(Acquire);
            if counts.written - counts.read == SLOTS {
                return false;
            }
        }
        let slot = &self.slots[counts.written % SLOTS];
        // SAFETY: the reader is done with this slot until its stamp changes.
        (slot.frame).with_mut(|room| unsafe { (&mut *room)[..frame.len()].copy_from_slice(frame) });
        counts.written += 1;
        (slot.stamp).store(counts.written << LEN_BITS | frame.len(), Release);
        true
    }

    /// For the one reader. False if no frame waited.
    fn drain(&self, take: &mut impl FnMut(&[u8])) -> bool {
        let first = self.control.read.0.load(Relaxed);
        for index in first..first + SLOTS {
            let slot = &self.slots[index % SLOTS];
            // Acquires the writer's release of the frame.
            let len = slot.stamp.load(Acquire) ^ (index + 1) << LEN_BITS;
            if len > ROOM {
                return index > first;
            }
            // SAFETY: the writer leaves this slot alone until `read` passes it.
            slot.frame.with(|frame| take(unsafe { &(&*frame)[..len] }));
            self.control.read.0.store(index + 1, Release);
        }
        true
    }
}

pub(super) struct RingWriter {
    memory: Workspace,
    reader: usize,
    counts: Counts,
}

impl RingWriter {
    /// Makes a ring, and adds it to the list on the desk of the neighbour `reader`.
    pub fn open(node: &Arc<NodeMemory>, reader: usize) -> Result<Self> {
        let writer = Self {
            memory: node.workspace(size_of::<Ring>())?,
            reader,
            counts: Counts::default(),
        };
        // SAFETY: the block fits a ring, is aligned for one, and is ours alone so far.
        unsafe {
            writer
                .memory
                .as_ptr()
                .cast::<Control>()
                .write(Control::default())
        };
        // SAFETY: likewise; its frames may hold any bytes.
        let ring: &Ring = unsafe { &*writer.memory.as_ptr().cast() };
        (ring.slots.iter()).for_each(|slot| slot.stamp.store(0, Relaxed));
        node.desk(reader)
            .newest_ring
            .update(Release, Relaxed, |previous| {
                ring.control.previous.store(previous, Relaxed);
                writer.memory.offset()
            });
        Ok(writer)
    }

    /// False if the ring is full.
    pub fn push(&mut self, node: &NodeMemory, frame: &[u8]) -> bool {
        // SAFETY: `open` made one there.
        let ring: &Ring = unsafe { &*self.memory.as_ptr().cast() };
        if !ring.push(&mut self.counts, frame) {
            return false;
        }
        let desk = node.desk(self.reader);
        desk.service_bell.ring();
        // That ring's fence serves both.
        desk.bell.ring_after_update();
        true
    }
}

/// The rings that lead to this PE.
#[derive(Default)]
pub(super) struct RingReader {
    offsets: Vec<usize>,
}

impl RingReader {
    /// Hands over the frames that wait, and says whether there were any.
    #[inline(always)]
    pub fn drain(&mut self, node: &NodeMemory, mut take: impl FnMut(&[u8])) -> bool {
        // SAFETY: offsets come from the list on our desk, and a ring lasts as long as the job.
        let ring_at = |offset| unsafe { &*node.at(offset).cast::<Ring>() };
        let newest = &node.my_desk().newest_ring;
        let mut offset = if newest.load(Relaxed) == 0 {
            0
        } else {
            newest.swap(0, Acquire)
        };
        while offset != 0 {
            self.offsets.push(offset);
            offset = ring_at(offset).control.previous.load(Relaxed);
        }

        let mut found = false;
        for &offset in &self.offsets {
            found |= ring_at(offset).drain(&mut take);
        }
        found
    }
}

#[cfg(all(test, loom))]
mod loom_tests {
    use super::*;
    use crate::sync::primitives::model::{explore, wait_until};

    #[test]
    fn frames_arrive_whole_and_in_order_as_slots_serve_again() {
        const FRAMES: [&[u8]; 5] = [b"a", b"", b"bc", b"d", b"ef"];
        let make = || Ring::<2> {
            control: Control::default(),
            slots: [(); SLOTS].map(|()| Slot {
                stamp: AtomicUsize::new(0),
                frame: UnsafeCell::new([0; 2]),
            }),
        };
        explore(2, 2, make, |ring, me| {
            let (mut counts, mut due) = (Counts::default(), FRAMES.iter());
            while me == 0 && due.len() > 0 {
                wait_until(|| ring.drain(&mut |frame| assert_eq!(Some(&frame), due.next())));
            }
            for frame in due {
                wait_until(|| ring.push(&mut counts, frame));
            }
        });
    }
}
