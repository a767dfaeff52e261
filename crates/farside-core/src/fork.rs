//! Keeps a forked child from reaching its parent's memory and job.
//!
//! The handlers never allocate: the allocator's records may lie in pages that the snapshot has
//! copied already, or that the child still shares.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, Once};

use crate::Runtime;
use crate::memory::{Snapshot, globals};
use crate::sync::lock_ignoring_poison;

/// The addresses of this process's runtimes.
static RUNTIMES: Mutex<Vec<usize>> = Mutex::new(Vec::new());
static CARRIED: Carried = Carried(UnsafeCell::new(None));

/// What the forking thread carries across the fork. Thread-local storage may be on the heap.
struct Carried(UnsafeCell<Option<(Snapshot, MutexGuard<'static, Vec<usize>>)>>);

// SAFETY: only the thread that holds the lock on `RUNTIMES` touches it.
unsafe impl Sync for Carried {}

/// Installs the fork handlers. The earlier this runs, the more of the program's own handlers run
/// outside ours, where the memory that they touch is the right one.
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

/// The first and last bytes of what the handlers write, which must never move.
pub(crate) fn state() -> [usize; 3] {
    let carried = &raw const CARRIED as usize;
    [
        &raw const RUNTIMES as usize,
        carried,
        carried + size_of::<Carried>() - 1,
    ]
}

extern "C" fn before() {
    let runtimes = lock_ignoring_poison(&RUNTIMES);
    // SAFETY: we hold the lock.
    unsafe { *CARRIED.0.get() = Some((Snapshot::take(), runtimes)) };
}

extern "C" fn in_parent() {
    // SAFETY: the lock is among what we take.
    drop(unsafe { (*CARRIED.0.get()).take() });
}

extern "C" fn in_child() {
    // SAFETY: the lock is among what we take.
    let Some((snapshot, mut runtimes)) = (unsafe { (*CARRIED.0.get()).take() }) else {
        return;
    };
    snapshot.install();
    globals::forget();
    for address in runtimes.drain(..) {
        // SAFETY: a runtime leaves the list before it is freed, and we hold the list's lock.
        let runtime = unsafe { &*(address as *const Runtime) };
        runtime.job.forked.store(true, Relaxed);
        runtime.engine.disown();
        runtime.node.make_heap_private();
        runtime.symmetric.close();
    }
}
