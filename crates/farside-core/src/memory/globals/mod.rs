//! Makes the executable's global variables shareable, by moving them into a memory file of their own.
#![allow(unsafe_code)]

mod executable;

use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize};

use super::mapping;
use super::moving::{Mover, Store};
use crate::{Error, Result, Settings};

pub(super) const FILE: &str = "farside-globals";

/// Written under a [`Mover`]. It has no lock of its own, since the fork handlers read it.
static MOVED: Moved = Moved {
    span: [AtomicUsize::new(0), AtomicUsize::new(0)],
    descriptor: AtomicI32::new(-1),
    inode: AtomicU64::new(0),
};

struct Moved {
    span: [AtomicUsize; 2],
    /// The file, once all the globals are in it.
    descriptor: AtomicI32,
    /// To notice a program that has closed our descriptor.
    inode: AtomicU64,
}

/// Moves the globals now, if the settings allow and it is safe.
///
/// A library calls this as it loads, before the program starts threads or pins memory. Globals
/// that never move are served by a thread instead, which is slower.
pub fn prepare() {
    // Start-up reports a bad setting.
    if Settings::from_env().is_ok_and(|settings| settings.move_memory) {
        move_once(&executable::describe().segments);
    }
}

/// The executable's data, as a runtime sees it.
#[derive(Default)]
pub(crate) struct Globals {
    /// Whole writable pages, ascending.
    pub segments: Vec<Range<usize>>,
    pub constants: Vec<Range<usize>>,
    /// Equal between PEs that run the same executable.
    pub program: u64,
    /// Holds [`Self::span`], if the globals have moved.
    pub file: Option<OwnedFd>,
}

impl Globals {
    pub fn span(&self) -> Range<usize> {
        span(&self.segments)
    }
}

pub(crate) fn share(may_move: bool) -> Result<Globals> {
    let mut globals = executable::describe();
    if may_move {
        move_once(&globals.segments);
    }
    let file = open_file()
        .map(|file| file.try_clone_to_owned())
        .transpose();
    globals.file = file.map_err(Error::system("open a file (is `ulimit -n` too low?)"))?;
    Ok(globals)
}

/// The addresses that may have moved.
pub(super) fn moved_span() -> Range<usize> {
    MOVED.span[0].load(SeqCst)..MOVED.span[1].load(SeqCst)
}

/// In a forked child, which has private globals again.
pub(crate) fn forget() {
    if open_file().is_some() {
        // SAFETY: the descriptor is still ours, and is forgotten here.
        unsafe { rustix::io::close(MOVED.descriptor.swap(-1, SeqCst)) };
    }
    MOVED.span.iter().for_each(|end| end.store(0, SeqCst));
}

fn open_file() -> Option<BorrowedFd<'static>> {
    let descriptor = Some(MOVED.descriptor.load(SeqCst)).filter(|&number| number >= 0)?;
    // SAFETY: it is kept only if it is still our file, which we close only in a forked child.
    Some(unsafe { BorrowedFd::borrow_raw(descriptor) })
        .filter(|&file| mapping::memory_inode(file) == Some(MOVED.inode.load(SeqCst)))
}

fn span(segments: &[Range<usize>]) -> Range<usize> {
    segments.first().map_or(0, |first| first.start)..segments.last().map_or(0, |last| last.end)
}

fn move_once(segments: &[Range<usize>]) -> Option<()> {
    let span = span(segments);
    let mut mover = moved_span().is_empty().then(Mover::new)??;
    // The program may have closed a standard stream, and expects its next `open` to take its place.
    let file =
        rustix::io::fcntl_dupfd_cloexec(mapping::memory_file(FILE, span.len()).ok()?, 3).ok()?;
    let inode = mapping::memory_inode(file.as_fd())?;
    let store = Store {
        file: file.as_fd(),
        bias: span.start.wrapping_neg(),
    };
    let survey = |segment: &Range<usize>| {
        mover
            .survey(segment.clone(), inode)
            .filter(|survey| survey.can_move_to(store))
    };
    let surveys: Vec<_> = segments.iter().map(survey).collect::<Option<_>>()?;
    MOVED.span[0].store(span.start, SeqCst);
    MOVED.span[1].store(span.end, SeqCst);
    if !surveys.is_empty() && surveys.iter().all(|survey| mover.move_to(store, survey)) {
        MOVED.inode.store(inode, SeqCst);
        MOVED.descriptor.store(file.into_raw_fd(), SeqCst);
    }
    Some(())
}
