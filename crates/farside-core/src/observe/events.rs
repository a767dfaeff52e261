//! What operations tell the hook. Each method does nothing unless the runtime is observed.

use std::ops::Range;

use super::recorder;
use crate::{Result, Runtime, Strides, Tag, Team};

/// The way that bytes move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// From this PE.
    Out,
    /// To this PE.
    In,
}

/// What an operation does to its target's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Access {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Access {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }

    pub(crate) fn flow(self) -> Flow {
        if self.writes() { Flow::Out } else { Flow::In }
    }
}

impl Runtime {
    /// Bytes move between this PE and the world's PE `pe`.
    #[inline(always)]
    pub fn observe_bytes(&self, pe: usize, bytes: usize, flow: Flow) {
        if self.is_observed() && pe < self.n_pes() {
            recorder::moved(self, Some(pe), bytes, flow);
        }
    }

    /// An access to memory of `pe` that all PEs call `space`. It counts the bytes too.
    pub fn observe_access(&self, pe: usize, _space: u64, offsets: Range<usize>, access: Access) {
        self.observe_bytes(pe, offsets.len(), access.flow());
    }

    /// The call uses `len` bytes of this PE's own memory.
    pub fn observe_buffer(&self, _start: *const u8, _len: usize) {}

    /// A put to `pe` may read its source until [`Self::observe_reusable`].
    pub fn observe_source(&self, _start: *const u8, _len: usize, _pe: usize, _owner: u64) {}

    /// The program learns that it may reuse the sources of `owner`'s puts, to `pe` or to all.
    pub fn observe_reusable(&self, _owner: u64, _pe: Option<usize>) {}

    /// This PE's writes so far will be in place before whatever it releases from now on.
    pub fn observe_completion(&self) {}

    /// Comes before a notice to `pe`, which orders what this PE has done before what follows an
    /// acquire of the same `key` there.
    pub fn observe_release(&self, _pe: usize, _key: u64) {}

    /// Comes after a notice has been taken from `pe`'s memory.
    pub fn observe_acquire(&self, _pe: usize, _key: u64) {}

    /// A put or a get of symmetric memory, whose stride is `strides.dest`.
    #[inline(always)]
    pub(crate) fn observe_transfer(
        &self,
        _remote: *const u8,
        _local: *const u8,
        strides: Strides,
        pe: usize,
        access: Access,
    ) {
        self.observe_bytes(pe, strides.bytes(), access.flow());
    }

    /// An atomic on a symmetric word is about to start.
    #[inline(always)]
    pub(crate) fn observe_atomic(&self, _word: *const u8, width: usize, pe: usize, access: Access) {
        self.observe_bytes(pe, width, access.flow());
    }

    /// A collective reads and writes these buffers of the program's.
    #[inline(always)]
    pub(crate) fn observe_operands(&self, dest: (*const u8, usize), source: (*const u8, usize)) {
        if self.is_observed() {
            self.operands(dest, source);
        }
    }

    #[cold]
    fn operands(&self, dest: (*const u8, usize), source: (*const u8, usize)) {
        for ((start, len), flow) in [(source, Flow::Out), (dest, Flow::In)] {
            self.observe_buffer(start, len);
            recorder::moved(self, None, len, flow);
        }
    }

    /// A collective is about to start.
    #[inline(always)]
    pub fn observe_collective(&self, _team: &Team, _tag: Tag) -> Result<()> {
        Ok(())
    }
}
