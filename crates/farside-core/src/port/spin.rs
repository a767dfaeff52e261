//! A lock that costs its one regular user no atomic instruction. Such an instruction would wait
//! until the entry that was just written had its cache line.
//!
//! A thread that takes the lock many times in a row gets a *bias*: it then only raises a flag and
//! checks that it still has the bias. Any other thread takes the real lock and ends the bias. The
//! kernel's `membarrier` supplies the fence that the first thread left out, so that either it sees
//! the end, or the other sees its flag and waits.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use crate::exposure::Guard;
use crate::sync::primitives::{AtomicBool, AtomicUsize, yield_now};
use system::{has_heavy_fence, heavy_fence, light_fence, this_thread};

/// Ending a bias costs as much as some hundred turns.
const TURNS_FOR_BIAS: usize = if cfg!(loom) { 1 } else { 4096 };

pub(super) struct Spin<T> {
    guard: Guard,
    /// The thread that has the bias, or 0.
    biased: AtomicUsize,
    /// That thread holds the lock.
    is_entered: AtomicBool,
    /// The only thread that may have the bias, or 0. One that has lost it may yet lower the flag.
    favourite: AtomicUsize,
    /// The guard's last holder, and its turns in a row.
    last: AtomicUsize,
    turns: AtomicUsize,
    value: UnsafeCell<T>,
}

// SAFETY: only the lock's holder reaches the value.
unsafe impl<T: Send> Sync for Spin<T> {}

struct Locked<'a, T, Held> {
    lock: &'a Spin<T>,
    /// Absent under a bias.
    held: Option<Held>,
}

impl<T> Spin<T> {
    pub fn new(value: T) -> Self {
        Self {
            guard: Guard::default(),
            biased: AtomicUsize::new(0),
            is_entered: AtomicBool::new(false),
            favourite: AtomicUsize::new(0),
            last: AtomicUsize::new(0),
            turns: AtomicUsize::new(0),
            value: value.into(),
        }
    }

    /// Waiters spin and then yield, so a holder may wait only for what needs no thread of the program's.
    #[inline(always)]
    pub fn lock(&self) -> impl DerefMut<Target = T> {
        let me = this_thread();
        if self.biased.load(Relaxed) == me {
            self.is_entered.store(true, Relaxed);
            // Pairs with the heavy fence in `end_bias`.
            light_fence();
            if self.biased.load(Acquire) == me {
                return Locked {
                    lock: self,
                    held: None,
                };
            }
            self.is_entered.store(false, Release);
        }
        std::hint::cold_path();
        Locked {
            lock: self,
            held: Some(self.take_turn(me)),
        }
    }

    #[inline(never)]
    fn take_turn(&self, me: usize) -> impl Sized {
        let held = self.guard.lock();
        if self.biased.load(Relaxed) != 0 {
            self.end_bias();
        }
        let turns = if self.last.load(Relaxed) == me {
            self.turns.load(Relaxed) + 1
        } else {
            0
        };
        self.last.store(me, Relaxed);
        self.turns.store(turns, Relaxed);
        if turns == TURNS_FOR_BIAS
            && [0, me].contains(&self.favourite.load(Relaxed))
            && has_heavy_fence()
        {
            self.favourite.store(me, Relaxed);
            self.biased.store(me, Relaxed);
        }
        held
    }

    #[cold]
    fn end_bias(&self) {
        self.biased.store(0, SeqCst);
        heavy_fence();
        while self.is_entered.load(Acquire) {
            yield_now();
        }
    }
}

impl<T, Held> Drop for Locked<'_, T, Held> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.held.is_none() {
            self.lock.is_entered.store(false, Release);
        }
    }
}

impl<T, Held> Deref for Locked<'_, T, Held> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T, Held> DerefMut for Locked<'_, T, Held> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.lock.value.get() }
    }
}

#[cfg(not(loom))]
mod system {
    use std::arch::asm;
    use std::sync::LazyLock;
    use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

    use rustix::thread::{MembarrierCommand, membarrier};

    /// Registering may take some milliseconds, once.
    pub fn has_heavy_fence() -> bool {
        static REGISTERED: LazyLock<bool> =
            LazyLock::new(|| membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok());
        *REGISTERED
    }

    pub fn heavy_fence() {
        membarrier(MembarrierCommand::PrivateExpedited).expect("the process has registered for it");
    }

    #[inline(always)]
    pub fn light_fence() {
        compiler_fence(SeqCst);
    }

    /// The thread pointer, which is never 0. In a shared library, a thread-local would cost a call.
    #[inline(always)]
    pub fn this_thread() -> usize {
        let pointer;
        // SAFETY: each platform's ABI keeps it there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("mov {}, fs:0", out(reg) pointer, options(nostack, preserves_flags, readonly, pure));
            #[cfg(target_arch = "aarch64")]
            asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, preserves_flags, nomem, pure));
        }
        pointer
    }
}

/// The kernel promises that the two fences act on each other as full ones.
#[cfg(loom)]
mod system {
    use std::sync::atomic::Ordering::SeqCst;

    pub use heavy_fence as light_fence;

    pub fn has_heavy_fence() -> bool {
        true
    }

    pub fn heavy_fence() {
        loom::sync::atomic::fence(SeqCst);
    }

    pub fn this_thread() -> usize {
        loom::thread_local!(static MARK: u8 = 0);
        MARK.with(|mark| std::ptr::from_ref(mark).addr())
    }
}

#[cfg(all(test, loom))]
mod loom_tests {
    use super::Spin;
    use crate::sync::primitives::model::{Plain, explore};

    #[test]
    fn a_holder_by_bias_is_ordered_with_the_thread_that_ends_it() {
        // The second turn in a row brings the bias.
        let take_turns = |lock: &Spin<Plain>, me| (0..[4, 1][me]).for_each(|_| lock.lock().add(1));
        explore(2, 3, || Spin::new(Plain::default()), take_turns);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_ends_a_bias_excludes_its_holder() {
        const VISITS: u64 = 100;
        let (count, is_over) = (Spin::new(0u64), AtomicBool::new(false));
        let add = || {
            let mut count = count.lock();
            let seen = std::hint::black_box(*count);
            (0..4).for_each(|_| std::hint::spin_loop());
            *count = seen + 1;
        };
        let regular = std::thread::scope(|scope| {
            let adds = || {
                std::iter::repeat_with(add)
                    .take_while(|()| !is_over.load(Relaxed))
                    .count()
            };
            let regular = scope.spawn(adds);
            for _ in 0..VISITS {
                while count.biased.load(Relaxed) == 0 {
                    std::thread::sleep(std::time::Duration::from_micros(100));
                }
                add();
            }
            is_over.store(true, Relaxed);
            regular.join().unwrap() as u64 + 1
        });
        assert_eq!(*count.lock(), regular + VISITS);
    }
}
