//! A futex that costs the ringer a system call only when someone sleeps.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, fence};
use std::time::Duration;

use rustix::thread::futex;

/// Works between processes. Zeros are a bell on which nobody sleeps.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Bell {
    rings: AtomicU32,
    sleepers: AtomicU32,
}

impl Bell {
    /// Sleeps until a ring or for `at_most`, unless `ready`. A change made before a ring is
    /// either seen by `ready` or ends the sleep.
    pub fn sleep<T>(&self, at_most: Duration, ready: impl FnOnce() -> Option<T>) -> Option<T> {
        let rings = self.rings.load(SeqCst);
        self.sleepers.fetch_add(1, SeqCst);
        // Pairs with the fence in `ring`.
        fence(SeqCst);
        let outcome = ready();
        if outcome.is_none() {
            // Every way out of the wait means "look again".
            let _ = futex::wait(
                &self.rings,
                futex::Flags::empty(),
                rings,
                at_most.try_into().ok().as_ref(),
            );
        }
        self.sleepers.fetch_sub(1, Relaxed);
        outcome
    }

    #[inline]
    pub fn ring(&self) {
        fence(SeqCst);
        self.ring_after_update();
    }

    /// As [`Self::ring`], where the change was a `SeqCst` operation and so needs no fence.
    #[inline]
    pub fn ring_after_update(&self) {
        if self.sleepers.load(SeqCst) != 0 {
            self.rings.fetch_add(1, SeqCst);
            let _ = futex::wake(&self.rings, futex::Flags::empty(), i32::MAX as u32);
        }
    }
}
