//! Operations on one block of the heap, whose route is looked up once.
#![allow(unsafe_code)]

use super::{Atomic, RawAtomic, Word, copy};
use crate::{Result, Runtime, rust_call};

/// A block of the symmetric heap, for a caller that checks its own bounds. It lives in registers,
/// so reaching a neighbour's copy takes one load and one add.
///
/// Each method does what [`Runtime`]'s of the same name does, `at` bytes into the block. It is
/// the whole of the program's call `name`.
///
/// # Safety
/// In every method, the block is still allocated, the bytes touched lie inside it, words are
/// aligned, and local pointers follow the [crate's contract](crate).
#[derive(Clone, Copy)]
pub struct Resolved<'a> {
    runtime: &'a Runtime,
    heaps: &'a [usize],
    offset: usize,
}

impl Runtime {
    /// The route to the block at `start`, which [`Self::allocate`] gave.
    pub fn resolve(&self, start: *mut u8) -> Resolved<'_> {
        let heap = &self.symmetric.heap;
        Resolved {
            runtime: self,
            heaps: heap.mappings(),
            offset: start as usize - heap.base,
        }
    }
}

#[allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "the type documents them all"
)]
impl<'a> Resolved<'a> {
    #[inline(always)]
    pub fn runtime(self) -> &'a Runtime {
        self.runtime
    }

    /// The symmetric address.
    #[inline(always)]
    pub fn address(self, at: usize) -> *mut u8 {
        own_copy(self.runtime, self.offset + at)
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn put(
        self,
        name: &'static str,
        at: usize,
        source: *const u8,
        len: usize,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => copy::bytes(mapped, source, len),
                None => return self.afar(name, at, move |rt, dest| rt.put(dest, source, len, pe)),
            }
        }
        Ok(())
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn get(
        self,
        name: &'static str,
        dest: *mut u8,
        at: usize,
        len: usize,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => copy::get(dest, mapped, len),
                None => {
                    return self.afar(name, at, move |rt, source| rt.get(dest, source, len, pe));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn put_value<T: Copy>(
        self,
        name: &'static str,
        at: usize,
        value: T,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => copy::store(mapped.cast(), value),
                None => {
                    return self.afar(name, at, move |rt, dest| {
                        rt.put_value(dest.cast(), value, pe)
                    });
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_value<T: Copy>(self, name: &'static str, at: usize, pe: usize) -> Result<T> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => Ok(copy::get_value(mapped.cast())),
                None => self.afar(name, at, move |rt, source| rt.get_value(source.cast(), pe)),
            }
        }
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn atomic<W: Word>(
        self,
        name: &'static str,
        at: usize,
        operation: Atomic<W>,
        pe: usize,
    ) -> Result<W> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => Ok(W::with_bits(RawAtomic::new(operation).apply(mapped))),
                None => self.afar(name, at, move |rt, word| {
                    rt.atomic(word.cast(), operation, pe)
                }),
            }
        }
    }

    #[inline(always)]
    #[track_caller]
    pub unsafe fn atomic_post<W: Word>(
        self,
        name: &'static str,
        at: usize,
        operation: Atomic<W>,
        pe: usize,
    ) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match self.direct(at, pe) {
                Some(mapped) => {
                    RawAtomic::new(operation).apply(mapped);
                    Ok(())
                }
                None => self.afar(name, at, move |rt, word| {
                    rt.atomic_post(word.cast(), operation, pe)
                }),
            }
        }
    }

    /// Asks for the cache line ahead of an atomic, which would otherwise wait for it alone.
    #[inline(always)]
    pub fn prefetch(self, at: usize, pe: usize) {
        if let Some(line) = self.direct(at, pe) {
            copy::prefetch_for_writing(line);
        }
    }

    #[inline(always)]
    fn direct(self, at: usize, pe: usize) -> Option<*mut u8> {
        let heap = *self.heaps.get(pe)?;
        (heap != 0).then(|| (heap + self.offset + at) as *mut u8)
    }

    /// Keeps the general path out of the caller's loop.
    #[inline(always)]
    #[track_caller]
    fn afar<T>(
        self,
        name: &'static str,
        at: usize,
        call: impl FnOnce(&Runtime, *mut u8) -> T,
    ) -> T {
        #[cold]
        #[inline(never)]
        #[track_caller]
        fn run<T>(
            rt: &Runtime,
            name: &'static str,
            offset: usize,
            call: impl FnOnce(&Runtime, *mut u8) -> T,
        ) -> T {
            let _call = rust_call!(name);
            call(rt, own_copy(rt, offset))
        }
        run(self.runtime, name, self.offset + at, call)
    }
}

#[inline(always)]
fn own_copy(runtime: &Runtime, offset: usize) -> *mut u8 {
    (runtime.symmetric.heap.base + offset) as *mut u8
}
