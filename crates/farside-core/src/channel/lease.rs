//! Holds back the release of a lock on another node, for a program that keeps coming back to it.
//!
//! Taking a lock costs a round trip, unless its last release has not left yet. The release leaves
//! when this PE next makes progress or takes another lock, and otherwise by the timer that sends
//! batches.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Urgency;
use super::engine::{Engine, State};
use super::frame::Record;
use crate::memory::Remote;

/// A program that is back this soon would nearly always have found the release still here.
const SOON: Duration = Duration::from_micros(100);

/// The addition that releases a lock. A bell follows the word, for the waiters on its node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Release {
    pub at: Remote,
    pub weight: u64,
}

impl Release {
    fn record(self) -> Record {
        Record::Release {
            region: self.at.region,
            offset: self.at.offset,
            weight: self.weight,
        }
    }
}

/// The last lock that this PE finished with.
#[derive(Default)]
pub(super) enum Lease {
    #[default]
    None,
    Kept(Release),
    Released(Release, Instant),
}

/// What became of a lock since this PE last had it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Since {
    StillHeld,
    JustReleased,
    LongGone,
}

impl Engine {
    /// Sends `release` at once, after the records so far.
    #[allow(unsafe_code)]
    pub(crate) fn release(&self, release: Release) {
        // SAFETY: there is no data.
        unsafe {
            self.post(
                release.at.pe,
                release.record(),
                0,
                |_| {},
                None,
                Urgency::Now,
            )
        };
    }

    /// Takes back `release`, if it has not left.
    pub(crate) fn reclaim(&self, release: Release) -> Since {
        let mut state = self.lock();
        match state.lease {
            Lease::Kept(kept) if kept == release => {
                state.lease = Lease::None;
                Since::StillHeld
            }
            Lease::Released(last, when) if last == release && when.elapsed() < SOON => {
                Since::JustReleased
            }
            _ => {
                self.end_lease(&mut state);
                Since::LongGone
            }
        }
    }

    /// Holds `release` back. Every operation under the lock is complete.
    pub(crate) fn keep_lock(&self, release: Release) {
        let mut state = self.lock();
        self.end_lease(&mut state);
        state.lease = Lease::Kept(release);
        self.busy.store(true, Relaxed);
        self.rouse_progress();
    }

    /// Notes that `release` has left in the usual way.
    pub(crate) fn note_release(&self, release: Release) {
        let mut state = self.lock();
        self.end_lease(&mut state);
        state.lease = Lease::Released(release, Instant::now());
    }

    /// Sends the release that was held back, if there is one. A quiet then waits for it.
    #[inline]
    pub(super) fn end_lease(&self, state: &mut State) {
        if let Lease::Kept(release) = state.lease {
            self.send_release(state, release);
        }
    }

    #[cold]
    fn send_release(&self, state: &mut State, release: Release) {
        let pe = release.at.pe;
        state.lease = Lease::Released(release, Instant::now());
        state.board.operating_on(pe);
        self.busy.store(true, Relaxed);
        state.board.answer(pe, release.record(), &[]);
        self.rouse_progress();
    }
}
