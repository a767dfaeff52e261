//! Windows: one region on each member of a team, reached within epochs, by MPI's rules.
//!
//! - [`create`](Window::create) and its kin set a window up, and `attach` adds to a dynamic one.
//! - Puts, gets and accumulates check their epoch and their range, and then take the region's route.
//! - Epochs are made of atomics on a small control region of each member, so none needs its target
//!   to take part.
//!
//! Every call is thread-safe. A *local* buffer must stay valid until its operation completes
//! locally: at a flush, at the end of the epoch, or when its [`Pending`] says so.
#![allow(unsafe_code)]

mod access;
mod active;
mod afar;
mod control;
mod create;
mod dynamic;
mod observed;
mod passive;
mod shortcut;

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize, fence};
use std::sync::{Arc, Mutex};

pub use crate::channel::Pending;
pub use crate::sync::Lock;

use crate::collective::Tag;
use crate::exposure::{Exposure, Reach};
use crate::memory::{SharedMemory, View};
use crate::{Error, ErrorKind, Result, Runtime, Team};

/// Where a window's memory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// The caller.
    Created,
    /// The library.
    Allocated,
    /// The library, in one piece that every member maps.
    Shared,
    /// The caller, range by range.
    Dynamic,
}

/// This member's handle on a window.
///
/// Call [`Self::free`] before dropping it. A window that was not freed withdraws its memory, but
/// leaks whatever the library allocated for it, since peers may still write there.
pub struct Window {
    targets: Box<[Target]>,
    /// One of the values in [`epoch`].
    epoch: AtomicU8,
    /// The rank last locked by itself, or [`NO_RANK`] if none is locked. A count would cost each
    /// epoch two more atomic updates.
    last_locked: AtomicUsize,
    flushes: AtomicU32,
    started: Mutex<active::Access>,
    posted: active::Exposed,
    flavor: Flavor,
    team: Team,
    exposure: Exposure,
    _control: Exposure,
    /// This and the allocations come after the exposures, which must end first.
    attachments: Option<dynamic::Attachments>,
    allocations: Vec<SharedMemory>,
    /// A shared window's memory.
    _whole: Option<View>,
    is_freed: AtomicBool,
    runtime: Arc<Runtime>,
}

/// What this member knows of another, or of itself.
struct Target {
    data: Reach,
    unit: usize,
    /// Its flushes and locks need no more than the words in its memory.
    is_plain: bool,
    /// One of the values in [`access_by`].
    access: AtomicU8,
    /// How many of the target's posts this member has answered with a start.
    starts: AtomicU32,
    control: Reach,
    tenure: afar::Tenure,
}

const NO_RANK: usize = usize::MAX;

/// The state of the window as a whole.
mod epoch {
    pub const CLOSED: u8 = 0;
    pub const STARTED: u8 = 1;
    /// A fence has opened an epoch only if an operation follows. From this value on, every target
    /// is open.
    pub const AFTER_FENCE: u8 = 2;
    pub const FENCED: u8 = 3;
    pub const ALL_LOCKED: u8 = 4;
    pub const ALL_UNCHECKED: u8 = 5;
}

/// What has opened one target.
mod access_by {
    use super::Lock;

    pub const NOTHING: u8 = 0;
    pub const START: u8 = 1;
    /// From this value on, it is locked.
    pub const SHARED_LOCK: u8 = 2;
    pub const EXCLUSIVE_LOCK: u8 = 3;
    pub const UNCHECKED_LOCK: u8 = 4;

    #[inline(always)]
    pub fn holding(lock: Lock) -> u8 {
        match lock {
            Lock::Shared => SHARED_LOCK,
            Lock::Exclusive => EXCLUSIVE_LOCK,
        }
    }

    #[inline(always)]
    pub fn held(access: u8) -> Option<Lock> {
        match access {
            SHARED_LOCK => Some(Lock::Shared),
            EXCLUSIVE_LOCK => Some(Lock::Exclusive),
            _ => None,
        }
    }
}

#[allow(clippy::len_without_is_empty, reason = "it is one member's share")]
impl Window {
    /// The first byte of this member's part. Null for a dynamic window.
    pub fn base(&self) -> *mut u8 {
        self.exposure.key().addresses().start as *mut u8
    }

    /// The bytes in this member's part. 0 for a dynamic window.
    pub fn len(&self) -> usize {
        self.len_of(self.team.rank()).unwrap_or(0)
    }

    /// The bytes in the part of `rank`, if it exists and the window is not dynamic.
    pub fn len_of(&self, rank: usize) -> Option<usize> {
        self.targets
            .get(rank)
            .filter(|_| self.flavor != Flavor::Dynamic)
            .map(|target| target.data.len())
    }

    /// The bytes in one step of displacement into this member's part.
    pub fn unit(&self) -> usize {
        self.targets[self.team.rank()].unit
    }

    /// Where its memory comes from.
    pub fn flavor(&self) -> Flavor {
        self.flavor
    }

    /// Its own team, with the ranks of the team that made it.
    pub fn team(&self) -> &Team {
        &self.team
    }

    /// Where loads and stores reach the part of `rank`, its length and its unit. The address is
    /// null and the length 0 where they do not.
    pub fn shared_query(&self, rank: usize) -> Result<(*mut u8, usize, usize)> {
        if self.flavor == Flavor::Dynamic {
            return Err(ErrorKind::Flavor("a dynamic window has no memory to query").into());
        }
        let Target { data, unit, .. } = self.target(rank)?;
        Ok((data.mapped as *mut u8, data.mapped_len, *unit))
    }

    /// Orders this thread's loads and stores of window memory with those of other members.
    #[inline]
    pub fn sync(&self) {
        self.attend();
        self.observe_sync();
        fence(SeqCst);
    }

    /// Ends the window's use. Collective, and a barrier. No epoch may be open.
    pub fn free(&self) -> Result<()> {
        self.check_no_access()?;
        self.check_not_posted()?;
        self.runtime.barrier_tagged(&self.team, Tag::FREE_WINDOW)?;
        self.runtime
            .check(|checker| checker.window_freed(self.team.id));
        self.epoch.store(epoch::CLOSED, Relaxed);
        self.is_freed.store(true, Relaxed);
        Ok(())
    }

    #[inline(always)]
    fn target(&self, rank: usize) -> Result<&Target> {
        #[cold]
        fn no_such_rank(rank: usize, size: usize) -> Error {
            ErrorKind::NoSuchRank {
                rank: rank as isize,
                size,
            }
            .into()
        }
        self.targets
            .get(rank)
            .ok_or_else(|| no_such_rank(rank, self.targets.len()))
    }

    /// Checks that no access epoch is open, but for locks on single targets.
    #[inline(always)]
    fn check_not_in_epoch(&self) -> Result<()> {
        self.runtime.job.check_member()?;
        match self.epoch.load(Relaxed) {
            epoch::CLOSED | epoch::AFTER_FENCE => Ok(()),
            epoch::STARTED => Err(out_of_turn(
                "an epoch that began with start is still open: call complete first",
            )),
            epoch::FENCED => Err(out_of_turn(
                "operations since the last fence are still open: call fence first",
            )),
            _ => Err(out_of_turn(
                "all targets are still locked: call unlock_all first",
            )),
        }
    }

    #[inline]
    fn check_no_access(&self) -> Result<()> {
        self.check_not_in_epoch()?;
        self.check_no_locks()
    }

    #[inline]
    fn check_no_locks(&self) -> Result<()> {
        if self.last_locked.load(Relaxed) != NO_RANK {
            if self.has_locks() {
                return Err(out_of_turn("a target is still locked: call unlock first"));
            }
            self.last_locked.store(NO_RANK, Relaxed);
        }
        Ok(())
    }

    fn has_locks(&self) -> bool {
        let is_locked = |target: &Target| target.access.load(Relaxed) >= access_by::SHARED_LOCK;
        let last = self.targets.get(self.last_locked.load(Relaxed));
        last.is_some_and(|last| is_locked(last) || self.targets.iter().any(is_locked))
    }

    /// Only a dynamic window leaves range checks to its targets.
    #[inline(always)]
    fn check_refusals<'a>(&self, targets: impl IntoIterator<Item = &'a Target>) -> Result<()> {
        if self.flavor != Flavor::Dynamic {
            return Ok(());
        }
        let engine = &self.runtime.engine;
        let asked = targets.into_iter().filter(|_| engine.carries_operations());
        // All are asked, so that no refusal is left over for a later call.
        let refused = asked.fold(None, |refused, target| {
            engine
                .take_refusal(target.data.pe())
                .then_some(target)
                .or(refused)
        });
        refused.map_or(Ok(()), |target| Err(target.data.refused()))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if !*self.is_freed.get_mut() {
            self.allocations.drain(..).for_each(std::mem::forget);
        }
        self.targets
            .iter()
            .for_each(|target| target.data.forget_registration(&self.runtime));
    }
}

#[cold]
fn out_of_turn(why: &'static str) -> Error {
    ErrorKind::Epoch(why).into()
}
