//! The symmetric heap's collective calls. Every PE runs the same allocator on the same requests.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::MutexGuard;

use super::{Pool, limits};
use crate::collective::Tag;
use crate::observe::check::RED_ZONE;
use crate::sync::lock_ignoring_poison;
use crate::{Error, ErrorKind, Result, Runtime};

impl Runtime {
    /// Allocates `size` bytes at the same offset on every PE, and ends in a barrier. Collective
    /// over the world. If any PE lacks memory, all get [`ErrorKind::OutOfMemory`].
    pub fn allocate(&self, size: usize, align: usize, zeroed: bool) -> Result<*mut u8> {
        if !align.is_power_of_two() {
            return Err(Error::invalid(format!(
                "the alignment {align} is not a power of two"
            )));
        }
        let tag = Tag::allocate(size, align);
        let mut heap = self.lock_heap()?;
        let start = self.heap_address(self.claim(&mut heap, size, align, tag)?.start);
        self.check(|checker| checker.allocated(start as usize, size));
        if zeroed {
            // SAFETY: the block is backed, and no peer knows of it before the barrier.
            unsafe { start.write_bytes(0, size) };
        }
        self.barrier_tagged(&self.world, tag)?;
        Ok(start)
    }

    /// Frees the block that holds `address`, after a barrier. Collective over the world.
    pub fn free(&self, address: *mut u8) -> Result<()> {
        let mut heap = self.lock_heap()?;
        let block = self.block_at(&heap, address)?;
        self.barrier_tagged(&self.world, Tag::free(block.start))?;
        self.retire(&mut heap, block);
        Ok(())
    }

    /// As [`Self::free`], but local. No PE may still use this PE's copy of the block, and all must
    /// free it before the next allocation.
    pub fn free_without_barrier(&self, address: *mut u8) -> Result<()> {
        let mut heap = self.lock_heap()?;
        let block = self.block_at(&heap, address)?;
        self.quiet();
        self.retire(&mut heap, block);
        Ok(())
    }

    /// Resizes the block that holds `address`, keeping its contents, between two barriers.
    /// Collective over the world. On failure the block stays as it was.
    pub fn reallocate(&self, address: *mut u8, size: usize) -> Result<*mut u8> {
        let mut heap = self.lock_heap()?;
        let old = self.block_at(&heap, address)?;
        let tag = Tag::reallocate(old.start, size);
        self.barrier_tagged(&self.world, tag)?;

        let start = if let Some(new) = heap.allocator.resize(old.clone(), self.padded(size)) {
            if let Err(error) = self.back_everywhere(&mut heap, &new, size, tag) {
                heap.allocator.resize(new, old.len());
                return Err(error);
            }
            heap.release(new.end..old.end);
            new.start
        } else {
            let new = self.claim(&mut heap, size, 1, tag)?;
            // SAFETY: both blocks are live, and the new one is the larger. Peers keep off both
            // between the barriers.
            unsafe {
                self.heap_address(new.start)
                    .copy_from_nonoverlapping(self.heap_address(old.start), old.len())
            };
            self.retire(&mut heap, old);
            new.start
        };
        self.check(|checker| checker.allocated(self.heap_address(start) as usize, size));
        self.barrier_tagged(&self.world, tag)?;
        Ok(self.heap_address(start))
    }

    #[inline]
    fn lock_heap(&self) -> Result<MutexGuard<'_, Pool>> {
        self.job.check_member()?;
        Ok(lock_ignoring_poison(&self.heap))
    }

    /// What a block of `size` bytes takes of the heap.
    #[inline]
    fn padded(&self, size: usize) -> usize {
        size.saturating_add(if self.is_checked() { RED_ZONE } else { 0 })
    }

    #[inline]
    fn retire(&self, heap: &mut Pool, block: Range<usize>) {
        if self.check(|checker| checker.freed(block.clone())) != Some(true) {
            heap.free(block);
        }
    }

    fn heap_address(&self, offset: usize) -> *mut u8 {
        (self.symmetric.heap.base + offset) as *mut u8
    }

    #[inline]
    fn block_at(&self, heap: &Pool, address: *mut u8) -> Result<Range<usize>> {
        self.observe_free(address);
        let address = address as usize;
        let block = heap
            .allocator
            .block_at(address.wrapping_sub(self.symmetric.heap.base));
        block.ok_or_else(|| ErrorKind::NotAllocated { address }.into())
    }

    /// A new block with pages behind it.
    #[inline]
    fn claim(&self, heap: &mut Pool, size: usize, align: usize, tag: Tag) -> Result<Range<usize>> {
        self.check(|checker| {
            checker
                .allocating()
                .into_iter()
                .for_each(|block| heap.free(block))
        });
        let layout = &self.node.layout;
        let block = (align <= layout.alignment())
            .then(|| heap.allocator.allocate(self.padded(size), align))
            .flatten();
        let Some(block) = block else {
            self.barrier_tagged(&self.world, tag)?;
            let reason = match align <= layout.alignment() {
                true => format!(
                    "the heap, which can grow to {} bytes, has no such gap",
                    layout.heap
                ),
                false => format!("the largest alignment is {}", layout.alignment()),
            };
            return Err(ErrorKind::OutOfMemory { size, reason }.into());
        };
        if let Err(error) = self.back_everywhere(heap, &block, size, tag) {
            heap.allocator.free(block);
            return Err(error);
        }
        Ok(block)
    }

    #[inline]
    fn back_everywhere(
        &self,
        heap: &mut Pool,
        block: &Range<usize>,
        size: usize,
        tag: Tag,
    ) -> Result<()> {
        match heap.missing(block) {
            0 => Ok(()),
            missing => self.grow(heap, block, missing, size, tag),
        }
    }

    #[cold]
    fn grow(
        &self,
        heap: &mut Pool,
        block: &Range<usize>,
        missing: usize,
        size: usize,
        tag: Tag,
    ) -> Result<()> {
        let refuse = |reason: &str| {
            Err(ErrorKind::OutOfMemory {
                size,
                reason: reason.into(),
            }
            .into())
        };
        // Overdrawing a memory file wakes the OOM killer, so all PEs look before any takes a page.
        let promised = block.start + size <= self.settings.symmetric_size.unwrap_or(0);
        let fits =
            promised || missing.saturating_mul(self.machine_pes) <= limits::available_memory();
        if !self.all(&self.world, tag, fits)? {
            return refuse("a node has too little free memory");
        }
        let backed = self
            .node
            .open_heaps(block.end)
            .and_then(|()| heap.back(block));
        if !self.all(&self.world, tag, backed.is_ok())? {
            return refuse(&backed.map_or_else(
                |cause| cause.to_string(),
                |()| "another PE got no pages".into(),
            ));
        }
        heap.mark_backed(block);
        self.symmetric.heap.set_len(heap.extent());
        self.engine.expose(&self.symmetric.heap);
        Ok(())
    }
}
