//! The commonest calls on a neighbour, in forms that need no stack frame.
//!
//! Each either does what its namesake would and gives `Some`, or does nothing.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use super::{Lock, Target, Window, access_by, epoch};
use crate::datatype::{Scalar, Shape};
use crate::exposure::Update;
use crate::rma::copy;

impl Window {
    /// [`Self::put`] of `len` consecutive bytes.
    ///
    /// # Safety
    /// `origin` is readable.
    #[inline(always)]
    pub unsafe fn try_put(
        &self,
        origin: *const u8,
        len: usize,
        rank: usize,
        disp: isize,
    ) -> Option<()> {
        let (_, mapped, _) = self.direct(Shape::bytes(len), rank, disp, Shape::bytes(len))?;
        // SAFETY: a direct pointer is mapped for the bytes; `origin` is the caller's duty.
        unsafe { copy::bytes(mapped, origin, len) };
        Some(())
    }

    /// [`Self::get`] of `len` consecutive bytes.
    ///
    /// # Safety
    /// `origin` is writable.
    #[inline(always)]
    pub unsafe fn try_get(
        &self,
        origin: *mut u8,
        len: usize,
        rank: usize,
        disp: isize,
    ) -> Option<()> {
        let (_, mapped, _) = self.direct(Shape::bytes(len), rank, disp, Shape::bytes(len))?;
        // SAFETY: a direct pointer is mapped for the bytes; `origin` is the caller's duty.
        unsafe { copy::get(origin, mapped, len) };
        Some(())
    }

    /// [`Self::fetch_and_op`] of a sum. Counters are most of that call's use.
    ///
    /// # Safety
    /// `origin` is readable and `result` is writable, for one `scalar`.
    #[inline(always)]
    pub unsafe fn try_fetch_add(
        &self,
        origin: *const u8,
        result: *mut u8,
        rank: usize,
        disp: isize,
        scalar: Scalar,
    ) -> Option<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match scalar {
                Scalar::I64 | Scalar::U64 => {
                    self.try_update(Update::ADD_64, origin, result, rank, disp)
                }
                Scalar::I32 | Scalar::U32 => {
                    self.try_update(Update::ADD_32, origin, result, rank, disp)
                }
                _ => None,
            }
        }
    }

    /// [`Self::flush`].
    #[inline(always)]
    pub fn try_flush(&self, rank: usize) -> Option<()> {
        self.plain(rank).filter(|target| self.is_locked(target))?;
        fence(SeqCst);
        Some(())
    }

    /// [`Self::lock`], which may still wait for the lock.
    #[inline(always)]
    pub fn try_lock(&self, rank: usize, lock: Lock) -> Option<()> {
        let target = self.plain(rank)?;
        let words = &target.mapped_control()?.lock;
        let is_free = self.epoch.load(Relaxed) == epoch::CLOSED
            && target.access.load(Relaxed) == access_by::NOTHING;
        if !is_free || self.runtime.is_forked() {
            return None;
        }
        self.last_locked.store(rank, Relaxed);
        target.access.store(access_by::holding(lock), Relaxed);
        words.acquire(&self.runtime.engine, lock);
        Some(())
    }

    /// [`Self::unlock`].
    #[inline(always)]
    pub fn try_unlock(&self, rank: usize) -> Option<()> {
        let target = self.plain(rank)?;
        let words = &target.mapped_control()?.lock;
        let lock =
            access_by::held(target.access.load(Relaxed)).filter(|_| !self.runtime.is_forked())?;
        target.access.store(access_by::NOTHING, Relaxed);
        words.release(lock);
        Some(())
    }

    #[inline(always)]
    fn plain(&self, rank: usize) -> Option<&Target> {
        self.targets.get(rank).filter(|target| target.is_plain)
    }

    #[inline(always)]
    unsafe fn try_update(
        &self,
        update: Update,
        operand: *const u8,
        result: *mut u8,
        rank: usize,
        disp: isize,
    ) -> Option<()> {
        let shape = Shape::bytes(update.element());
        let (target, mapped, _) = self.direct(shape, rank, disp, shape)?;
        let held = target.data.guard()?.try_lock()?;
        // SAFETY: a direct pointer is mapped for the element; the rest is the caller's duty.
        unsafe { update.apply_once(held, mapped, operand, result) };
        Some(())
    }
}
