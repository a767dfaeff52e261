//! Epochs in which the target takes no part: locks, and the flushes within them.
//!
//! Each member has a first-come, first-served reader-writer lock of two counters, after
//! Mellor-Crummey and Scott. Each counts writers in its low half and readers in its high half. A
//! writer's turn comes when all earlier requests are released, a reader's when all earlier writers'.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::fence;

use super::control::{RELEASES, REQUESTS};
use super::{Pending, Target, Window, access_by, epoch, out_of_turn};
use crate::channel::{Engine, Urgency};
use crate::exposure::Place;
use crate::rma::RawAtomic;
use crate::{Atomic, Result, Runtime};

/// Whom a lock keeps out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// Those who want it exclusively.
    Shared,
    /// Everyone.
    Exclusive,
}

impl Lock {
    #[inline(always)]
    fn weight(self) -> u64 {
        match self {
            Self::Shared => 1 << 32,
            Self::Exclusive => 1,
        }
    }

    #[inline(always)]
    fn is_granted(self, earlier: u64, releases: u64) -> bool {
        match self {
            Self::Shared => earlier as u32 == releases as u32,
            Self::Exclusive => earlier == releases,
        }
    }
}

impl Window {
    /// Opens an epoch on `rank`, once it has the lock. With `nocheck` the caller vouches that
    /// nobody holds or wants a lock that conflicts.
    #[inline]
    pub fn lock(&self, rank: usize, lock: Lock, nocheck: bool) -> Result<()> {
        let target = self.target(rank)?;
        self.check_not_in_epoch()?;
        if target.access.load(Relaxed) != access_by::NOTHING {
            return Err(out_of_turn("the target is locked already"));
        }
        self.epoch.store(epoch::CLOSED, Relaxed);
        self.locks.fetch_add(1, Relaxed);
        let access = match lock {
            _ if nocheck => access_by::UNCHECKED_LOCK,
            Lock::Shared => access_by::SHARED_LOCK,
            Lock::Exclusive => access_by::EXCLUSIVE_LOCK,
        };
        if !nocheck {
            self.acquire(target, lock);
        }
        target.access.store(access, Relaxed);
        Ok(())
    }

    /// Completes the epoch's operations, at the target too, and releases the lock.
    #[inline]
    pub fn unlock(&self, rank: usize) -> Result<()> {
        let target = self.target(rank)?;
        self.runtime.job.check_member()?;
        let lock = match target.access.load(Relaxed) {
            access_by::SHARED_LOCK => Some(Lock::Shared),
            access_by::EXCLUSIVE_LOCK => Some(Lock::Exclusive),
            access_by::UNCHECKED_LOCK => None,
            _ => return Err(out_of_turn("the target is not locked: call lock first")),
        };
        target.access.store(access_by::NOTHING, Relaxed);
        lock.into_iter().for_each(|lock| self.release(target, lock));
        self.complete_at(target);
        // As a full barrier, this also ends an epoch that took no lock.
        self.locks.fetch_sub(1, SeqCst);
        self.check_refusals([target])
    }

    /// Opens an epoch on every member, with shared locks. They are taken in rank order, so that
    /// two callers never wait for each other.
    pub fn lock_all(&self, nocheck: bool) -> Result<()> {
        self.check_no_access()?;
        self.targets
            .iter()
            .filter(|_| !nocheck)
            .for_each(|target| self.acquire(target, Lock::Shared));
        self.epoch.store(
            if nocheck {
                epoch::ALL_UNCHECKED
            } else {
                epoch::ALL_LOCKED
            },
            Relaxed,
        );
        Ok(())
    }

    /// Ends the epoch of [`Self::lock_all`], as [`Self::unlock`] does.
    pub fn unlock_all(&self) -> Result<()> {
        self.runtime.job.check_member()?;
        match self.epoch.load(Relaxed) {
            epoch::ALL_LOCKED => self
                .targets
                .iter()
                .for_each(|target| self.release(target, Lock::Shared)),
            epoch::ALL_UNCHECKED => {}
            _ => {
                return Err(out_of_turn(
                    "the targets are not all locked: call lock_all first",
                ));
            }
        }
        self.epoch.store(epoch::CLOSED, Relaxed);
        self.runtime.quiet();
        self.check_refusals(&self.targets)
    }

    /// Completes the operations on the locked `rank`, there too.
    #[inline(always)]
    pub fn flush(&self, rank: usize) -> Result<()> {
        let target = self.locked(rank)?;
        if !target.data.is_mapped() || self.runtime.engine.crowded {
            self.flush_slowly(target)?;
        }
        fence(SeqCst);
        Ok(())
    }

    /// As [`Self::flush`], for every rank.
    pub fn flush_all(&self) -> Result<()> {
        self.check_any_locked()?;
        self.runtime.quiet();
        self.attend();
        self.check_refusals(&self.targets)
    }

    /// Completes the operations on the locked `rank` here, so that their buffers are reusable.
    #[inline]
    pub fn flush_local(&self, rank: usize) -> Result<()> {
        let target = self.locked(rank)?;
        self.complete_here(target);
        self.attend();
        self.check_refusals([target])
    }

    /// As [`Self::flush_local`], for every rank.
    pub fn flush_local_all(&self) -> Result<()> {
        self.check_any_locked()?;
        if self.runtime.engine.is_busy() {
            self.targets
                .iter()
                .for_each(|target| self.complete_here(target));
        }
        self.attend();
        self.check_refusals(&self.targets)
    }

    /// Checks that `rank` is locked.
    #[inline]
    pub fn check_passive(&self, rank: usize) -> Result<()> {
        self.locked(rank).map(drop)
    }

    /// What is left before the operations so far on `rank` are complete here, if anything is.
    #[inline]
    pub fn pending(&self, rank: usize) -> Option<Pending> {
        self.pending_on(self.targets.get(rank)?)
    }

    #[inline(always)]
    pub(super) fn complete_here(&self, target: &Target) {
        self.pending_on(target)
            .into_iter()
            .for_each(|pending| self.runtime.wait_pending(pending));
    }

    #[inline(always)]
    pub(super) fn complete_at(&self, target: &Target) {
        if self.may_await(target) {
            self.runtime.engine.quiet_pe(target.data.pe());
        }
    }

    /// Makes sure that no change to the target's control words overtakes an operation on it.
    #[inline(always)]
    pub(super) fn order_before_control(&self, target: &Target) {
        if self.may_await(target) {
            self.runtime.engine.fence_pe(target.data.pe());
        }
    }

    #[inline(always)]
    fn pending_on(&self, target: &Target) -> Option<Pending> {
        self.may_await(target)
            .then(|| self.runtime.engine.pending(target.data.pe()))
            .flatten()
    }

    #[inline(always)]
    fn may_await(&self, target: &Target) -> bool {
        self.runtime.engine.is_busy() && !(target.data.is_mapped() && target.control.is_mapped())
    }

    #[inline(never)]
    fn flush_slowly(&self, target: &Target) -> Result<()> {
        match self.may_await(target) {
            true => self.complete_at(target),
            false => self.attend(),
        }
        self.check_refusals([target])
    }

    /// A loop of flushes, locks or syncs may be a wait for a peer, which may need this core.
    /// Now and then, it gets it.
    #[inline(always)]
    pub(super) fn attend(&self) {
        const FLUSHES_PER_TURN: u32 = 64;
        if self.runtime.engine.crowded {
            // Threads may lose each other's counts, which does no harm.
            let flushes = self.flushes.load(Relaxed).wrapping_add(1);
            self.flushes.store(flushes, Relaxed);
            if flushes.is_multiple_of(FLUSHES_PER_TURN) {
                self.runtime.engine.give_way();
            }
        }
    }

    #[inline(always)]
    fn locked(&self, rank: usize) -> Result<&Target> {
        let target = self.target(rank)?;
        match self.epoch.load(Relaxed) >= epoch::ALL_LOCKED
            || target.access.load(Relaxed) >= access_by::SHARED_LOCK
        {
            true => Ok(target),
            false => Err(out_of_turn(NOT_LOCKED)),
        }
    }

    fn check_any_locked(&self) -> Result<()> {
        self.runtime.job.check_member()?;
        match self.epoch.load(Relaxed) >= epoch::ALL_LOCKED || self.locks.load(Relaxed) > 0 {
            true => Ok(()),
            false => Err(out_of_turn(NOT_LOCKED)),
        }
    }

    #[inline(always)]
    fn acquire(&self, target: &Target, lock: Lock) {
        let engine = &self.runtime.engine;
        let Some(words) = target.mapped_control().map(|control| &control.lock) else {
            return acquire_from_afar(engine, target, lock);
        };
        let earlier = words.requests.fetch_add(lock.weight(), SeqCst);
        let granted = || {
            lock.is_granted(earlier, words.releases.load(Acquire))
                .then_some(())
        };
        if granted().is_none() {
            engine.wait_on(Some(&words.bell), granted);
        }
        self.attend();
    }

    #[inline(always)]
    fn release(&self, target: &Target, lock: Lock) {
        self.order_before_control(target);
        match target.mapped_control() {
            Some(control) => {
                control.lock.releases.fetch_add(lock.weight(), SeqCst);
                control.lock.bell.ring_after_update();
            }
            None => self.add(target, RELEASES, lock.weight(), Urgency::Now),
        }
    }
}

#[inline(never)]
fn acquire_from_afar(engine: &Engine, target: &Target, lock: Lock) {
    let (Place::Message(requests), releases) = (
        target.control.place(REQUESTS),
        target.control.place(RELEASES),
    ) else {
        unreachable!("these control words are not mapped");
    };
    let mut earlier = 0u64;
    // SAFETY: both words are aligned. Answers come in order, so `earlier` is in by the first look.
    unsafe {
        let look = || releases.fetch_atomic(engine, RawAtomic::new::<u64>(Atomic::Fetch));
        engine.fetch_atomic_with_next(
            (&raw mut earlier).cast(),
            requests,
            RawAtomic::new(Atomic::Add(lock.weight())),
        );
        let released = look();
        if !lock.is_granted(earlier, released) {
            engine.wait_for(|| lock.is_granted(earlier, look()).then_some(()));
        }
    }
}

impl Runtime {
    /// Whether the operations have completed here. If not, it helps them along.
    pub fn test_pending(&self, pending: Pending) -> bool {
        self.engine.has_completed(pending) || {
            self.engine.give_way();
            self.engine.has_completed(pending)
        }
    }

    /// Waits until the operations have completed here.
    pub fn wait_pending(&self, pending: Pending) {
        self.engine
            .wait_for_message(|| self.engine.has_completed(pending));
    }
}

const NOT_LOCKED: &str = "this call needs a lock on its target: call lock or lock_all first";

#[cfg(test)]
mod tests {
    use super::Lock::{Exclusive, Shared};

    #[test]
    fn turns_come_in_order_while_the_counters_wrap() {
        let queue = [
            Shared, Shared, Exclusive, Exclusive, Shared, Exclusive, Shared, Shared,
        ];
        for start in [
            0,
            u64::MAX,
            u64::MAX - 1,
            u64::from(u32::MAX) - 1,
            u64::MAX << 32,
        ] {
            let count = |first: usize| {
                queue[..first]
                    .iter()
                    .fold(start, |count, lock| count.wrapping_add(lock.weight()))
            };
            for (place, lock) in queue.iter().enumerate() {
                for released in 0..=place {
                    let may_enter =
                        released == place || !queue[released..=place].contains(&Exclusive);
                    assert_eq!(lock.is_granted(count(place), count(released)), may_enter);
                }
            }
        }
    }
}
