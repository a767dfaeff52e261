//! The lock of a member on another node.
//!
//! Locking takes a round trip, and unlocking another. When epochs on one target follow each other
//! at once and nobody else asks for the lock, its release is [held back](crate::channel), and the
//! next epoch needs only the second.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, fence};

use super::control::{RELEASES, REQUESTS};
use super::{Lock, Target, Window};
use crate::Atomic;
use crate::channel::{Release, Since};
use crate::exposure::Place;
use crate::memory::Remote;
use crate::rma::RawAtomic;

/// What this member knows of its last request for a target's lock.
#[derive(Default)]
pub(super) struct Tenure {
    /// The count of requests just after it.
    requests: AtomicU64,
    /// It came straight after the one before, with no rival between.
    is_repeated: AtomicBool,
}

impl Window {
    #[inline(never)]
    pub(super) fn acquire_from_afar(&self, target: &Target, lock: Lock) {
        let (engine, tenure) = (&self.runtime.engine, &target.tenure);
        let since = engine.reclaim(release_of(target, lock));
        if since == Since::StillHeld {
            return;
        }
        let (mut earlier, request) = (0u64, RawAtomic::new(Atomic::Add(lock.weight())));
        // SAFETY: the word is aligned. Answers come in order, so `earlier` is in by the first look.
        unsafe {
            engine.fetch_atomic_with_next(
                (&raw mut earlier).cast(),
                word(target, REQUESTS),
                request,
            )
        };
        let released = self.look(target, RELEASES);
        if !lock.is_granted(earlier, released) {
            engine.wait_for(|| {
                lock.is_granted(earlier, self.look(target, RELEASES))
                    .then_some(())
            });
        }
        let before = tenure
            .requests
            .swap(earlier.wrapping_add(lock.weight()), Relaxed);
        let is_repeated = since == Since::JustReleased && lock.is_granted(before, earlier);
        tenure.is_repeated.store(is_repeated, Relaxed);
    }

    /// Completes the operations on `target`, and gives up its lock.
    #[inline(never)]
    pub(super) fn unlock_from_afar(&self, target: &Target, lock: Lock) {
        let (engine, tenure) = (&self.runtime.engine, &target.tenure);
        self.order_before_control(target);
        // The answer to the look also shows that the operations have been applied.
        let keeps = tenure.is_repeated.load(Relaxed)
            && lock.is_granted(tenure.requests.load(Relaxed), self.look(target, REQUESTS));
        if !keeps {
            self.release_from_afar(target, lock);
        }
        self.complete_at(target);
        match keeps {
            true => engine.keep_lock(release_of(target, lock)),
            false => engine.note_release(release_of(target, lock)),
        }
        fence(SeqCst);
    }

    #[inline(never)]
    pub(super) fn release_from_afar(&self, target: &Target, lock: Lock) {
        self.runtime.engine.release(release_of(target, lock));
    }

    fn look(&self, target: &Target, offset: usize) -> u64 {
        let place = Place::Message(word(target, offset));
        // SAFETY: the control words are aligned and inside.
        unsafe { place.fetch_atomic(&self.runtime.engine, RawAtomic::new::<u64>(Atomic::Fetch)) }
    }
}

fn release_of(target: &Target, lock: Lock) -> Release {
    Release {
        at: word(target, RELEASES),
        weight: lock.weight(),
    }
}

fn word(target: &Target, offset: usize) -> Remote {
    match target.control.place(offset) {
        Place::Message(remote) => remote,
        Place::Direct(..) => unreachable!("these control words are not mapped"),
    }
}
