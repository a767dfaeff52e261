//! What a region's owner and its neighbours share about it.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

/// In place of a location: the memory is private.
pub(crate) const NOWHERE: usize = usize::MAX;
/// Long enough for a holder that is running to finish a small update.
const SPINS: u32 = 100;

#[derive(Default)]
#[repr(C, align(128))]
pub(crate) struct Guard {
    /// The region's ID, or 0 once it is withdrawn.
    id: AtomicU32,
    /// Every [`super::Update`] of the region holds this, whoever applies it.
    locked: AtomicBool,
    wanted: AtomicBool,
    location: AtomicUsize,
    len: AtomicUsize,
    /// From the guard to its parts, which are the same distance away in every neighbour's mapping.
    parts_distance: AtomicUsize,
    parts_len: AtomicUsize,
}

/// A range that is attached to a region.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Part {
    pub start: usize,
    pub end: usize,
    pub location: usize,
}

/// A locked guard. Its holder waits for nothing, so even a thread that serves may wait for it.
pub(crate) struct Held<'a>(&'a Guard);

impl Guard {
    /// # Safety
    /// A guard stays at `address` for `'a`.
    #[inline(always)]
    pub unsafe fn at<'a>(address: usize) -> &'a Self {
        // SAFETY: the caller's duty.
        unsafe { &*(address as *const Self) }
    }

    pub fn open(&self, id: u32, location: usize, len: usize) {
        self.location.store(location, Relaxed);
        self.len.store(len, Relaxed);
        self.id.store(id, Release);
    }

    pub fn close(&self) {
        self.id.store(0, Release);
        self.lock().0.parts_len.store(0, Relaxed);
    }

    #[inline(always)]
    pub fn is_of(&self, id: u32) -> bool {
        self.id.load(Acquire) == id
    }

    /// The location of the region, if this is its guard.
    pub fn location(&self, id: u32, len: usize) -> Option<usize> {
        let location = self.is_of(id).then(|| self.location.load(Acquire))?;
        (id != 0 && self.len.load(Acquire) == len && self.is_of(id)).then_some(location)
    }

    #[inline(always)]
    pub fn lock(&self) -> Held<'_> {
        if self.locked.swap(true, Acquire) {
            self.queue();
        }
        Held(self)
    }

    #[inline(always)]
    pub fn try_lock(&self) -> Option<Held<'_>> {
        (!self.locked.swap(true, Acquire)).then(|| Held(self))
    }

    /// Between the pieces of a long update, gives a waiter time to take the lock.
    pub fn let_others_in(&self) {
        if self.wanted.load(Relaxed) {
            self.wanted.store(false, Relaxed);
            (0..SPINS)
                .take_while(|_| !self.locked.load(Relaxed))
                .for_each(|_| std::hint::spin_loop());
        }
    }

    #[cold]
    fn queue(&self) {
        let mut turns = 0;
        while self.locked.load(Relaxed) || self.locked.swap(true, Acquire) {
            if !self.wanted.load(Relaxed) {
                self.wanted.store(true, Relaxed);
            }
            if turns < SPINS {
                turns += 1;
                std::hint::spin_loop();
            } else {
                std::thread::yield_now();
            }
        }
    }
}

impl Held<'_> {
    /// The attached ranges: ascending, apart and not empty.
    pub fn parts(&self) -> &[Part] {
        let start =
            (std::ptr::from_ref(self.0) as usize).wrapping_add(self.0.parts_distance.load(Relaxed));
        // SAFETY: the duty of whoever last called `set_parts`.
        unsafe { std::slice::from_raw_parts(start as *const Part, self.0.parts_len.load(Relaxed)) }
    }

    /// # Safety
    /// The parts lie in the guard's own mapping, and change only under its lock.
    pub unsafe fn set_parts(&mut self, start: *const Part, len: usize) {
        let distance = (start as usize).wrapping_sub(std::ptr::from_ref(self.0) as usize);
        self.0.parts_distance.store(distance, Relaxed);
        self.0.parts_len.store(len, Relaxed);
    }

    pub fn part_at(&self, address: usize) -> Option<Part> {
        let parts = self.parts();
        parts
            .get(parts.partition_point(|part| part.end <= address))
            .copied()
            .filter(|part| part.start <= address)
    }

    pub fn covers(&self, mut memory: Range<usize>) -> bool {
        while let Some(part) = self.part_at(memory.start).filter(|_| !memory.is_empty()) {
            memory.start = part.end;
        }
        memory.is_empty()
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.locked.store(false, Release);
    }
}
