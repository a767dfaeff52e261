//! Sends long payloads with no copy: `vmsplice` puts references to their pages in a pipe, and
//! `splice` moves those to a socket.
//!
//! The kernel reads the pages at any time until the peer has the bytes. A transfer allows that, since
//! it completes only then. `MSG_ZEROCOPY` would count the pages as locked memory, and copy them on a
//! virtual network.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

use farside_os::sys::SignalsBlocked;
use rustix::io::Errno;
use rustix::pipe::{self, IoSliceRaw, PipeFlags, SpliceFlags};

/// A shorter payload that the program has just written is copied faster than it is referred to.
const SHORTEST: usize = 32 << 10;
/// By default, all of a user's pipes get 64 MiB.
const CAPACITY: usize = 256 << 10;

/// A worker's sockets share one. It is opened on first use.
#[derive(Default)]
pub(super) struct Pipe {
    /// For reading and for writing, unless the system has refused them.
    ends: OnceCell<Option<(OwnedFd, OwnedFd)>>,
    /// The bytes that it holds, which are all for one socket.
    len: Cell<usize>,
}

impl Pipe {
    /// Takes the start of `payload` if that is long, unless it holds another's or the system
    /// refuses. Returns how many bytes.
    ///
    /// # Safety
    /// The payload stays readable until its peer has it.
    #[inline]
    pub unsafe fn fill(&self, payload: &[u8]) -> usize {
        if payload.len() < SHORTEST || self.len.get() > 0 {
            return 0;
        }
        let Some((_, input)) = self.ends.get_or_init(|| open().ok()) else {
            return 0;
        };
        let vectors = [IoSliceRaw::from_slice(payload)];
        // SAFETY: this is the end for writing, so the kernel only reads the payload.
        let taken = unsafe { pipe::vmsplice(input, &vectors, SpliceFlags::NONBLOCK) };
        self.len.set(taken.unwrap_or(0));
        self.len.get()
    }

    /// Moves what `socket` takes of the bytes that it holds, and returns how many. With `more`,
    /// others follow at once.
    pub fn drain(&self, socket: BorrowedFd<'_>, more: bool) -> io::Result<usize> {
        let ends = self.ends.get().and_then(Option::as_ref);
        let (output, _) = ends.expect("it has been filled");
        let mut flags = SpliceFlags::NONBLOCK;
        flags.set(SpliceFlags::MORE, more);
        // Unlike a send, a splice cannot ask for no signal.
        let blocked = SignalsBlocked::new();
        let outcome = pipe::splice(output, None, socket, None, self.len.get(), flags);
        // It sends several times, and may count the first when a later one has failed.
        if outcome != Ok(self.len.get()) && outcome != Err(Errno::AGAIN) {
            blocked.discard(libc::SIGPIPE);
        }
        let moved = match outcome {
            Err(Errno::AGAIN | Errno::INTR) => 0,
            moved => moved?,
        };
        self.len.set(self.len.get() - moved);
        Ok(moved)
    }
}

fn open() -> io::Result<(OwnedFd, OwnedFd)> {
    let ends = pipe::pipe_with(PipeFlags::CLOEXEC)?;
    pipe::fcntl_setpipe_size(&ends.0, CAPACITY)?;
    Ok(ends)
}
