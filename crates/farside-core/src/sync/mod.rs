//! Waiting: the one routine that every blocking call uses, and the waits and locks built on it.

mod bell;
mod lock;
mod wait;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use bell::Bell;
pub use watch::{Comparison, Operands, WatchSet};

/// A panic ends the job, so a poisoned lock is only ever met on the way out.
#[inline]
pub(crate) fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
