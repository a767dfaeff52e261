//! A first-come, first-served lock in one symmetric 8-byte word.
//!
//! Waiters form a queue and each watches its own memory (Mellor-Crummey and Scott). One half of
//! the word, on the lock's home PE, names the last PE in the queue. The other half, on every PE,
//! is that PE's place in it. Both are zero when the lock is free.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::{Atomic, ErrorKind, Result, Runtime};

/// A thread of this PE holds the lock or queues for it. The PE's other threads wait here first.
const QUEUED: u32 = 1 << 31;
/// The PE ahead has passed the lock on.
const GRANTED: u32 = 1 << 30;
/// The ticket of the PE behind.
const NEXT: u32 = GRANTED - 1;

struct Lock<'a> {
    tail: *mut u32,
    place: &'a AtomicU32,
    home: usize,
    /// This PE's number, plus 1.
    ticket: u32,
}

impl Runtime {
    /// Waits for the lock.
    ///
    /// # Safety
    /// `word` is symmetric, was zero on every PE, and serves only as a lock.
    pub unsafe fn lock(&self, word: *mut u64) -> Result<()> {
        let lock = self.find_lock(word)?;
        self.engine.wait_for(|| lock.claim_place().then_some(()));
        // SAFETY: both halves belong to the lock.
        unsafe {
            let ahead = self.atomic(lock.tail, Atomic::Swap(lock.ticket), lock.home)?;
            if ahead != 0 {
                self.tell(&lock, ahead, lock.ticket)?;
                self.engine
                    .wait_for(|| (lock.place.load(Acquire) & GRANTED != 0).then_some(()));
                self.check(|checker| checker.fetched(lock.place.as_ptr() as usize, self.pe()));
            }
        }
        Ok(())
    }

    /// Takes the lock if it is free, and says whether it did.
    ///
    /// # Safety
    /// As for [`Self::lock`].
    pub unsafe fn try_lock(&self, word: *mut u64) -> Result<bool> {
        let lock = self.find_lock(word)?;
        if lock.claim_place() {
            // SAFETY: the tail belongs to the lock.
            if unsafe {
                self.atomic(
                    lock.tail,
                    Atomic::CompareSwap {
                        expected: 0,
                        new: lock.ticket,
                    },
                    lock.home,
                )
            }? == 0
            {
                return Ok(true);
            }
            lock.place.store(0, Release);
        }
        self.engine.give_way();
        Ok(false)
    }

    /// Completes this PE's operations, then releases the lock.
    ///
    /// # Safety
    /// As for [`Self::lock`].
    pub unsafe fn unlock(&self, word: *mut u64) -> Result<()> {
        let lock = self.find_lock(word)?;
        let place = lock.place.load(Acquire);
        if place & QUEUED == 0 {
            self.check(|checker| {
                // SAFETY: the tail belongs to the lock.
                let last = unsafe { self.atomic(lock.tail, Atomic::Fetch, lock.home) };
                let state = last.ok().map(|ticket| match ticket {
                    0 => "no PE holds the lock".to_owned(),
                    _ => format!(
                        "PE {} holds the lock, or is the last to wait for it",
                        ticket - 1
                    ),
                });
                checker.note_address(word as usize, state);
            });
            return Err(ErrorKind::LockNotHeld {
                address: word as usize,
            }
            .into());
        }
        self.complete_messages();
        let leave = Atomic::CompareSwap {
            expected: lock.ticket,
            new: 0,
        };
        // SAFETY: the tail belongs to the lock.
        if place & NEXT == 0 && unsafe { self.atomic(lock.tail, leave, lock.home) }? == lock.ticket
        {
            lock.place.store(0, Release);
            return Ok(());
        }
        let behind = self
            .engine
            .wait_for(|| Some(lock.place.load(Acquire) & NEXT).filter(|&next| next != 0));
        lock.place.store(0, Release);
        // SAFETY: the place belongs to the lock.
        unsafe { self.tell(&lock, behind, GRANTED) }
    }

    /// Sets `bits` in the place of the PE with `ticket`, and wakes it.
    unsafe fn tell(&self, lock: &Lock<'_>, ticket: u32, bits: u32) -> Result<()> {
        let pe = ticket as usize - 1;
        // SAFETY: the place belongs to the lock.
        unsafe { self.signal(lock.place.as_ptr(), Atomic::Or(bits), pe) }?;
        if let Some(neighbour) = self.job.neighbour_index(pe) {
            self.node.desk(neighbour).bell.ring();
        }
        Ok(())
    }

    #[inline]
    fn find_lock(&self, word: *mut u64) -> Result<Lock<'_>> {
        let (_, offset) = self.locate(word as usize, size_of::<u64>())?;
        if !word.is_aligned() {
            return Err(ErrorKind::Misaligned {
                address: word as usize,
                width: size_of::<u64>(),
            }
            .into());
        }
        let tail = word.cast::<u32>();
        Ok(Lock {
            tail,
            // SAFETY: the word is aligned and lies in a region, which lives as long as `self`.
            place: unsafe { AtomicU32::from_ptr(tail.add(1)) },
            // An array of locks spreads over the PEs.
            home: (offset / size_of::<u64>()) as u32 as usize % self.n_pes(),
            ticket: self.pe() as u32 + 1,
        })
    }
}

impl Lock<'_> {
    #[inline]
    fn claim_place(&self) -> bool {
        self.place
            .compare_exchange(0, QUEUED, Acquire, Relaxed)
            .is_ok()
    }
}
