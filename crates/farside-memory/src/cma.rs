//! Cross-memory attach: the kernel copies to and from a local peer's private memory. Many systems
//! forbid it, and messages then carry the data.
//!
//! One core's copy through the kernel is slower than its `memcpy`. So the origin offers half of a
//! long copy to the target, which takes it only if it is polling.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

use farside_os::sync::Backoff;
use farside_os::{Error, Result, sanitizer};

use crate::NodeMemory;

/// Below this, an offer's cache misses and second system call cost more than it saves.
const SMALLEST_SHARED: usize = 32 << 10;
/// The most bytes in one step. The target makes no other progress while it copies its half.
pub const PIECE: usize = 4 << 20;

/// The states of an offer.
const FREE: u32 = 0;
const CLAIMED: u32 = 1;
const OFFERED: u32 = 2;
const TAKEN: u32 = 3;
const DONE: u32 = 4;
const FAILED: u32 = 5;

/// A random number. A peer reads it to check that a PID refers to this process.
static COOKIE: AtomicU64 = AtomicU64::new(0);

/// A copy between this process and another.
#[derive(Clone, Copy)]
pub struct Copy {
    /// The address in this process.
    pub local: usize,
    /// The address in the other process.
    pub remote: usize,
    /// The bytes to copy.
    pub len: usize,
    /// Whether it copies from this process to the other.
    pub writes: bool,
}

/// A PE's access to the other processes of its node.
pub struct CrossMemory {
    node: Arc<NodeMemory>,
    /// By local rank: the process, once it is known whether the kernel allows copies with it.
    processes: Box<[OnceLock<Option<i32>>]>,
}

impl CrossMemory {
    /// Also publishes this process's PID and cookie to its local peers.
    pub fn new(node: &Arc<NodeMemory>) -> Result<Self> {
        let fresh = farside_os::sys::random().map_err(Error::system("draw a random number"))?;
        // The runtimes of one library share it.
        let _ = COOKIE.compare_exchange(0, u64::from_ne_bytes(fresh) | 1, Relaxed, Relaxed);
        let identity = &node.own_control().identity;
        identity.cookie.store(COOKIE.load(Relaxed), Relaxed);
        (identity.cookie_address).store(COOKIE.as_ptr() as usize, Relaxed);
        identity.process.store(std::process::id() as i32, Release);
        Ok(Self {
            node: Arc::clone(node),
            processes: node.job.local_pes.iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// Whether the kernel copies between this process and the local peer `rank`.
    pub fn reaches(&self, rank: usize) -> bool {
        self.process(rank).is_some()
    }

    /// Completes `copy` with the local peer `rank`, or else returns false.
    ///
    /// # Safety
    /// Both ranges are valid for the copy until this returns.
    pub unsafe fn copy(&self, rank: usize, copy: Copy) -> bool {
        let Some(process) = self.process(rank) else {
            return false;
        };
        (0..copy.len).step_by(PIECE).all(|done| {
            let piece = copy.part(done, PIECE.min(copy.len - done));
            // SAFETY: the piece is part of the caller's ranges.
            unsafe { self.copy_split(rank, process, piece) }
        })
    }

    /// As [`Self::copy`], for a peer that has a copy of its own to make, and so takes no part.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    pub unsafe fn copy_alone(&self, rank: usize, copy: Copy) -> bool {
        // SAFETY: the caller keeps both ranges valid.
        (self.process(rank)).is_some_and(|process| unsafe { copy.run(process) })
    }

    /// Makes the copy that a local peer has offered to this PE, and says whether there was one.
    #[inline]
    pub fn take_offer(&self) -> bool {
        let offer = &self.node.own_control().offer.0;
        if offer.state.load(Relaxed) != OFFERED || !offer.change_state(OFFERED, TAKEN) {
            return false;
        }
        let [rank, local, remote, len, writes] = offer.words.each_ref().map(|w| w.load(Relaxed));
        let copy = Copy {
            local,
            remote,
            len,
            writes: writes != 0,
        };
        // SAFETY: the origin keeps both ranges valid until the offer ends.
        let is_done = unsafe { self.copy_alone(rank, copy) };
        let outcome = if is_done { DONE } else { FAILED };
        offer.state.store(outcome, Release);
        true
    }

    unsafe fn copy_split(&self, rank: usize, process: i32, copy: Copy) -> bool {
        let offer = &self.node.control(rank).offer.0;
        // Valgrind would not see the peer's half arrive, and would take it for undefined.
        let stays_whole =
            copy.len < SMALLEST_SHARED || (!copy.writes && sanitizer::is_under_valgrind());
        if stays_whole || !offer.change_state(FREE, CLAIMED) {
            // SAFETY: the caller keeps both ranges valid.
            return unsafe { copy.run(process) };
        }
        let half = (copy.len / 2).next_multiple_of(4096);
        let (mine, theirs) = (copy.part(0, half), copy.part(half, copy.len - half));
        let (origin, reads) = (self.node.local_rank, usize::from(!copy.writes));
        let words = [origin, theirs.remote, theirs.local, theirs.len, reads];
        (offer.words.iter().zip(words)).for_each(|(word, value)| word.store(value, Relaxed));
        offer.state.store(OFFERED, Release);
        // SAFETY: the caller keeps both ranges valid.
        let is_mine_done = unsafe { mine.run(process) };
        let mut backoff = Backoff::new(4000, false);
        while !offer.change_state(OFFERED, CLAIMED) && offer.state.load(Relaxed) == TAKEN {
            backoff.snooze();
        }
        let is_theirs_done = offer.state.load(Acquire) == DONE;
        offer.state.store(FREE, Release);
        // SAFETY: the caller keeps both ranges valid, and the target no longer copies its half.
        is_mine_done && (is_theirs_done || unsafe { theirs.run(process) })
    }

    /// A peer in another PID namespace has a PID that means another process. The cookie detects that.
    fn process(&self, rank: usize) -> Option<i32> {
        *self.processes[rank].get_or_init(|| {
            let identity = &self.node.control(rank).identity;
            let (process, mut cookie) = (identity.process.load(Acquire), 0u64);
            let read = Copy {
                local: (&raw mut cookie).expose_provenance(),
                remote: identity.cookie_address.load(Relaxed),
                len: size_of::<u64>(),
                writes: false,
            };
            // SAFETY: it writes only `cookie`.
            (unsafe { read.run(process) } && cookie == identity.cookie.load(Relaxed))
                .then_some(process)
        })
    }
}

impl Copy {
    fn part(self, offset: usize, len: usize) -> Self {
        Self {
            local: self.local + offset,
            remote: self.remote + offset,
            len,
            ..self
        }
    }

    unsafe fn run(self, process: i32) -> bool {
        let call = match self.writes {
            true => libc::process_vm_writev,
            false => libc::process_vm_readv,
        };
        let [local, remote] = [self.local, self.remote].map(|start| libc::iovec {
            iov_base: start as *mut _,
            iov_len: self.len,
        });
        // SAFETY: the caller keeps both ranges valid.
        unsafe { call(process, &local, 1, &remote, 1, 0) == self.len as isize }
    }
}
