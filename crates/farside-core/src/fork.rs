//! Keeps a forked child from reaching its parent's memory and job.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, Once};

use crate::Runtime;
use crate::memory::globals::Snapshot;
use crate::sync::lock_ignoring_poison;

/// The addresses of this process's runtimes.
static RUNTIMES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

thread_local! {
    /// What the forking thread carries across the fork.
    static CARRIED: RefCell<Option<(MutexGuard<'static, Vec<usize>>, Snapshot)>> =
        const { RefCell::new(None) };
}

/// Installs the fork handlers. The earlier this runs, the more of the program's own handlers run
/// outside ours, where the globals that they touch are the right ones.
pub(crate) fn watch() {
    static INSTALL: Once = Once::new();
    // SAFETY: the handlers are plain functions, which libc drops if this library is unloaded.
    INSTALL.call_once(|| unsafe {
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
    });
}

/// `runtime` must stay at its address until it is passed to [`forget`].
pub(crate) fn remember(runtime: &Runtime) {
    watch();
    lock_ignoring_poison(&RUNTIMES).push(std::ptr::from_ref(runtime) as usize);
}

pub(crate) fn forget(runtime: &Runtime) {
    lock_ignoring_poison(&RUNTIMES).retain(|&known| known != std::ptr::from_ref(runtime) as usize);
}

extern "C" fn before() {
    let carried = (lock_ignoring_poison(&RUNTIMES), Snapshot::take());
    // A thread that forks while it is being destroyed has no slot; `in_child` copes.
    let _ = CARRIED.try_with(|slot| slot.replace(Some(carried)));
}

extern "C" fn in_parent() {
    let _ = CARRIED.try_with(RefCell::take);
}

extern "C" fn in_child() {
    let carried = CARRIED.try_with(RefCell::take).ok().flatten();
    let (mut runtimes, snapshot) =
        carried.unwrap_or_else(|| (lock_ignoring_poison(&RUNTIMES), Snapshot::take()));
    snapshot.install();
    for address in runtimes.drain(..) {
        // SAFETY: a runtime leaves the list before it is freed, and we hold the list's lock.
        let runtime = unsafe { &*(address as *const Runtime) };
        runtime.job.forked.store(true, Relaxed);
        runtime.engine.disown();
        runtime.node.make_heap_private();
        runtime.symmetric.close();
    }
}
