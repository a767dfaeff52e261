//! Carries frames to a neighbour: one writer, one reader, made on first use.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::frame::MAX_FRAME;
use crate::Result;
use crate::memory::{NodeMemory, Workspace};

const SLOTS: usize = 8;

#[repr(C)]
struct Ring {
    control: Control,
    slots: [UnsafeCell<Slot>; SLOTS],
}

#[derive(Default)]
#[repr(C)]
struct Control {
    written: Line,
    read: Line,
    /// The file offset of the reader's previous ring, or 0.
    previous: AtomicUsize,
}

#[derive(Default)]
#[repr(align(128))]
struct Line(AtomicUsize);

#[repr(C, align(64))]
struct Slot {
    len: usize,
    frame: [u8; MAX_FRAME],
}

pub(super) struct RingWriter {
    memory: Workspace,
    reader: usize,
}

impl RingWriter {
    /// Makes a ring, and adds it to the list on the desk of the neighbour `reader`.
    pub fn open(node: &Arc<NodeMemory>, reader: usize) -> Result<Self> {
        let writer = Self {
            memory: node.workspace(size_of::<Ring>())?,
            reader,
        };
        // SAFETY: the block fits a ring, is aligned for one, and is ours alone so far.
        unsafe {
            writer
                .memory
                .as_ptr()
                .cast::<Control>()
                .write(Control::default())
        };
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
        let Ring { control, slots } = self.ring();
        let written = control.written.0.load(Relaxed);
        // Acquires the reader's release of the slot.
        if written - control.read.0.load(Acquire) == SLOTS {
            return false;
        }
        // SAFETY: the reader is done with this slot until `written` passes it.
        let slot = unsafe { &mut *slots[written % SLOTS].get() };
        slot.len = frame.len();
        slot.frame[..frame.len()].copy_from_slice(frame);
        control.written.0.store(written + 1, Release);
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
            // Acquires the writer's release of the slots.
            for index in control.read.0.load(Relaxed)..control.written.0.load(Acquire) {
                // SAFETY: the writer leaves this slot alone until `read` passes it.
                let slot = unsafe { &*slots[index % SLOTS].get() };
                take(&slot.frame[..slot.len]);
                control.read.0.store(index + 1, Release);
                found = true;
            }
        }
        found
    }
}
