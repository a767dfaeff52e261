//! A first-come, first-served reader-writer lock of two counters, after Mellor-Crummey and Scott.
//!
//! Each counts writers in its low half and readers in its high half. A writer's turn comes when all
//! earlier requests are released, a reader's when all earlier writers'.

#[cfg(not(loom))]
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, SeqCst};

#[cfg(loom)]
use loom::sync::atomic::AtomicU64;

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
#[allow(unsafe_code)]
mod loom_tests {
    use std::sync::Arc;

    use loom::cell::UnsafeCell;

    use super::{Lock, RwLock};

    /// Loom fails on any two accesses to the cell that the lock leaves unordered.
    fn hold(shared: &(RwLock, UnsafeCell<u32>), lock: Lock) {
        let (words, cell) = shared;
        let earlier = words.request(lock);
        for turn in 0.. {
            if words.is_granted(lock, earlier) {
                break;
            }
            // Two that wait could take turns for ever, which shows nothing new.
            if turn == 2 {
                loom::skip_branch();
            }
            loom::thread::yield_now();
        }
        // SAFETY: this is what the model checks.
        unsafe {
            match lock {
                Lock::Shared => assert!(cell.with(|value| *value) <= 2),
                Lock::Exclusive => cell.with_mut(|value| *value += 1),
            }
        }
        words.release(lock);
    }

    #[test]
    fn a_writer_is_ordered_with_every_other_holder() {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(|| {
            #[allow(clippy::arc_with_non_send_sync, reason = "loom has one real thread")]
            let shared = Arc::new((RwLock::default(), UnsafeCell::new(0)));
            let other = Arc::clone(&shared);
            let thread = loom::thread::spawn(move || {
                hold(&other, Lock::Shared);
                hold(&other, Lock::Exclusive);
            });
            hold(&shared, Lock::Exclusive);
            hold(&shared, Lock::Shared);
            thread.join().unwrap();
        });
    }
}
