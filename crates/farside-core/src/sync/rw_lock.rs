//! A first-come, first-served reader-writer lock of two counters, after Mellor-Crummey and Scott.
//!
//! Each counts writers in its low half and readers in its high half. A writer's turn comes when all
//! earlier requests are released, a reader's when all earlier writers'.

use std::sync::atomic::Ordering::{Acquire, SeqCst};

use super::primitives::AtomicU64;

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
    pub(crate) fn weight(self) -> u64 {
        match self {
            Self::Shared => 1 << 32,
            Self::Exclusive => 1,
        }
    }

    #[inline(always)]
    pub(crate) fn is_granted(self, earlier: u64, releases: u64) -> bool {
        match self {
            Self::Shared => earlier as u32 == releases as u32,
            Self::Exclusive => earlier == releases,
        }
    }
}

/// Zeros are a free lock. Other nodes do the same additions by message.
#[derive(Default)]
#[repr(C)]
pub(crate) struct RwLock {
    pub requests: AtomicU64,
    pub releases: AtomicU64,
}

impl RwLock {
    /// Joins the queue, and gives the requests that came earlier.
    #[inline(always)]
    pub fn request(&self, lock: Lock) -> u64 {
        self.requests.fetch_add(lock.weight(), SeqCst)
    }

    #[inline(always)]
    pub fn is_granted(&self, lock: Lock, earlier: u64) -> bool {
        lock.is_granted(earlier, self.releases.load(Acquire))
    }

    /// This is also a full barrier.
    #[inline(always)]
    pub fn release(&self, lock: Lock) {
        self.releases.fetch_add(lock.weight(), SeqCst);
        // There, a later store could pass an earlier one between the halves of the addition.
        #[cfg(not(target_arch = "x86_64"))]
        super::primitives::fence(SeqCst);
    }
}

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

#[cfg(all(test, loom))]
mod loom_tests {
    use super::{Lock, RwLock};
    use crate::sync::primitives::model::{Plain, explore, wait_until};

    #[test]
    fn a_writer_is_ordered_with_every_other_holder() {
        explore(2, 2, <(RwLock, Plain)>::default, |(words, guarded), me| {
            for turn in 0..2 {
                let lock = [Lock::Exclusive, Lock::Shared][(me + turn) % 2];
                let earlier = words.request(lock);
                wait_until(|| words.is_granted(lock, earlier));
                match lock {
                    Lock::Shared => assert!(guarded.get() <= 2),
                    Lock::Exclusive => guarded.add(1),
                }
                words.release(lock);
            }
        });
    }
}
