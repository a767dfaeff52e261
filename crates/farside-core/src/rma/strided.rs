//! Puts and gets of equally spaced blocks.
#![allow(unsafe_code)]

use super::copy;
use crate::memory::Route;
use crate::observe::Access;
use crate::{Error, Result, Runtime};

/// The shape of a strided copy, in bytes. Strides run from one block's start to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The length of each block.
    pub block: usize,
    /// The number of blocks.
    pub count: usize,
    /// The stride in the destination.
    pub dest: isize,
    /// The stride in the source.
    pub source: isize,
}

impl Strides {
    /// One block of `len` bytes.
    pub fn contiguous(len: usize) -> Self {
        Self {
            block: len,
            count: 1,
            dest: len as isize,
            source: len as isize,
        }
    }

    /// The bytes that move.
    pub fn bytes(&self) -> usize {
        self.block.saturating_mul(self.count)
    }

    /// The same copy, but into consecutive bytes.
    pub(crate) fn packing(self) -> Self {
        Self {
            dest: self.block as isize,
            ..self
        }
    }

    /// The same copy, but from consecutive bytes.
    pub(crate) fn unpacking(self) -> Self {
        Self {
            source: self.block as isize,
            ..self
        }
    }

    /// The copy that goes the other way.
    pub(crate) fn reversed(self) -> Self {
        Self {
            dest: self.source,
            source: self.dest,
            ..self
        }
    }

    /// How far the blocks at `stride` reach below the first, and their whole span.
    pub(crate) fn extent(&self, stride: isize) -> Option<(usize, usize)> {
        let reach = self
            .count
            .saturating_sub(1)
            .checked_mul(stride.unsigned_abs())?;
        Some((
            if stride < 0 { reach } else { 0 },
            reach.checked_add(self.block)?,
        ))
    }

    /// # Safety
    /// Every block is readable at `source` and writable at `dest`.
    pub(crate) unsafe fn copy(self, dest: *mut u8, source: *const u8) {
        let blocks = |index: usize| {
            let index = index as isize;
            (
                dest.wrapping_offset(index.wrapping_mul(self.dest)),
                source.wrapping_offset(index.wrapping_mul(self.source)),
            )
        };
        #[inline(always)]
        unsafe fn each<T: Copy>(blocks: impl Iterator<Item = (*mut u8, *const u8)>) {
            // SAFETY: the caller's blocks have the size of `T`.
            blocks.for_each(|(to, from)| unsafe {
                copy::store(to.cast::<T>(), copy::load(from.cast()))
            });
        }
        let all = (0..self.count).map(blocks);
        // SAFETY: the caller's duty.
        unsafe {
            match self.block {
                _ if self.is_dense() => copy::bytes(dest, source, self.bytes()),
                1 => each::<u8>(all),
                2 => each::<u16>(all),
                4 => each::<u32>(all),
                8 => each::<u64>(all),
                len => all.for_each(|(to, from)| copy::bytes(to, from, len)),
            }
        }
    }

    pub(crate) fn is_dense(&self) -> bool {
        self.count == 1 || (self.dest == self.block as isize && self.source == self.block as isize)
    }

    pub(crate) fn too_wide(&self, stride: isize) -> Error {
        Error::invalid(format!(
            "{} blocks at a stride of {stride} bytes do not fit in memory",
            self.count
        ))
    }
}

impl Runtime {
    /// Writes blocks to `pe`. On return `source` is reusable; a quiet completes the write.
    ///
    /// # Safety
    /// `dest` is symmetric and `source` is local, in the sense of the [crate's contract](crate).
    pub unsafe fn put_strided(
        &self,
        dest: *mut u8,
        source: *const u8,
        strides: Strides,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the route covers every block; `source` is the caller's duty.
        unsafe {
            if strides.bytes() == 0 || strides.is_dense() {
                return self.put(dest, source, strides.bytes(), pe);
            }
            let (below, span) = strides
                .extent(strides.dest)
                .ok_or_else(|| strides.too_wide(strides.dest))?;
            self.observe_transfer(dest, source, strides, pe, Access::Write);
            match self.route((dest as usize).wrapping_sub(below), span, pe)? {
                Route::Direct(lowest) => strides.copy(lowest.add(below), source),
                Route::Message(lowest) => {
                    self.engine
                        .put_strided(lowest.advanced(below as isize), source, strides)
                }
            }
        }
        Ok(())
    }

    /// Reads blocks from `pe`. On return they are in `dest`.
    ///
    /// # Safety
    /// `dest` is local and `source` is symmetric, in the sense of the [crate's contract](crate).
    pub unsafe fn get_strided(
        &self,
        dest: *mut u8,
        source: *const u8,
        strides: Strides,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the route covers every block; `dest` is the caller's duty.
        unsafe {
            if strides.bytes() == 0 || strides.is_dense() {
                return self.get(dest, source, strides.bytes(), pe);
            }
            let (below, span) = strides
                .extent(strides.source)
                .ok_or_else(|| strides.too_wide(strides.source))?;
            self.observe_transfer(source, dest, strides.reversed(), pe, Access::Read);
            match self.route_for_reading((source as usize).wrapping_sub(below), span, pe)? {
                Route::Direct(lowest) => {
                    strides.copy(dest, lowest.add(below));
                    copy::end_get();
                }
                Route::Message(lowest) => {
                    self.engine
                        .get_strided(dest, lowest.advanced(below as isize), strides)
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::repeatable(500))]

        #[test]
        fn a_copy_matches_a_bytewise_model_and_stays_in_its_extent(
            block in 1..18usize, count in 1..9usize, dest in -20..20isize, source in -20..20isize
        ) {
            let strides = Strides { block, count, dest, source };
            let (dest_below, dest_span) = strides.extent(dest).unwrap();
            let (source_below, source_span) = strides.extent(source).unwrap();
            let from: Vec<u8> = (0..source_span).map(|i| i as u8 | 1).collect();
            let mut expected = vec![0; dest_span];
            for index in 0..count as isize {
                for byte in 0..block {
                    expected[dest_below.wrapping_add_signed(index * dest) + byte] =
                        from[source_below.wrapping_add_signed(index * source) + byte];
                }
            }
            let mut to = vec![0; dest_span];
            // SAFETY: the model has just indexed the same bytes.
            unsafe { strides.copy(to.as_mut_ptr().add(dest_below), from.as_ptr().add(source_below)) };
            prop_assert_eq!(to, expected);
        }
    }
}
