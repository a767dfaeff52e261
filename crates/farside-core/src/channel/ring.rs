//! Carries frames to a neighbour: one writer, one reader, made on first use.
//!
//! The reader watches the stamp of the next slot, which shares a cache line with the start of the
//! frame. The writer looks at the reader's count only when the ring seems full. So a small frame
//! crosses between the cores in one trip.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::frame::MAX_FRAME;
use crate::Result;
use crate::memory::{NodeMemory, Workspace};

const SLOTS: usize = 8;
const LEN_BITS: u32 = 20;

#[repr(C)]
struct Ring {
    control: Control,
    slots: [Slot; SLOTS],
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
struct Slot {
    /// The frame's number from 1, wrapping, above [`LEN_BITS`] of its length.
    stamp: AtomicUsize,
    frame: UnsafeCell<[u8; MAX_FRAME]>,
}

pub(super) struct RingWriter {
    memory: Workspace,
    reader: usize,
    written: usize,
    /// The reader's count, when last seen.
    read: usize,
}

impl RingWriter {
    /// Makes a ring, and adds it to the list on the desk of the neighbour `reader`.
    pub fn open(node: &Arc<NodeMemory>, reader: usize) -> Result<Self> {
        let writer = Self {
            memory: node.workspace(size_of::<Ring>())?,
            reader,
            written: 0,
            read: 0,
        };
        // SAFETY: the block fits a ring, is aligned for one, and is ours alone so far.
        unsafe {
            writer
                .memory
                .as_ptr()
                .cast::<Control>()
                .write(Control::default())
        };
        writer
            .ring()
            .slots
            .iter()
            .for_each(|slot| slot.stamp.store(0, Relaxed));
        node.desk(reader)
            .newest_ring
            .update(Release, Relaxed, |previous| {
                writer.ring().control.previous.store(previous, Relaxed);
                writer.memory.offset()
            });
        Ok(writer)
    }

    /// False if the ring is full.
    pub fn push(&mut self, node: &NodeMemory, frame: &[u8]) -> bool {
        if self.written - self.read == SLOTS {
            // Acquires the reader's release of the slots.
            self.read = self.ring().control.read.0.load(Acquire);
            if self.written - self.read == SLOTS {
                return false;
            }
        }
        let slot = &self.ring().slots[self.written % SLOTS];
        // SAFETY: the reader is done with this slot until its stamp changes.
        let room = unsafe { &mut *slot.frame.get() };
        room[..frame.len()].copy_from_slice(frame);
        slot.stamp
            .store((self.written + 1) << LEN_BITS | frame.len(), Release);
        self.written += 1;
        node.desk(self.reader).service_bell.ring();
        node.desk(self.reader).bell.ring();
        true
    }

    fn ring(&self) -> &Ring {
        // SAFETY: `open` made one there.
        unsafe { &*self.memory.as_ptr().cast() }
    }
}

/// The rings that lead to this PE.
#[derive(Default)]
pub(super) struct RingReader {
    offsets: Vec<usize>,
}

impl RingReader {
    /// Hands over the frames that wait, and says whether there were any.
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
        for Ring { control, slots } in self.offsets.iter().map(|&offset| ring_at(offset)) {
            let first = control.read.0.load(Relaxed);
            for index in first..first + SLOTS {
                let slot = &slots[index % SLOTS];
                // Acquires the writer's release of the frame.
                let len = slot.stamp.load(Acquire) ^ (index + 1) << LEN_BITS;
                if len > MAX_FRAME {
                    break;
                }
                // SAFETY: the writer leaves this slot alone until `read` passes it.
                let frame = unsafe { &*slot.frame.get() };
                take(&frame[..len]);
                control.read.0.store(index + 1, Release);
                found = true;
            }
        }
        found
    }
}
