//! Makes the executable's global variables shareable, by moving them into a memory file that is
//! mapped back at the same addresses.
#![allow(unsafe_code)]

mod executable;
mod pages;

use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Mutex, MutexGuard};

use farside_boot::sys::SignalsBlocked;
use rustix::mm::MapFlags;

use super::limits;
use super::mapping::{self, Mapping, READ_WRITE};
use crate::sync::lock_ignoring_poison;
use crate::{Error, Result, Settings, fork};

/// The file that holds this process's globals, once they have moved.
static MOVED: Mutex<Option<Moved>> = Mutex::new(None);

struct Moved {
    file: OwnedFd,
    /// The file's inode, to notice a program that has closed our descriptor.
    inode: u64,
    segments: Vec<Range<usize>>,
}

impl Moved {
    fn is_open(&self) -> bool {
        rustix::fs::fstat(&self.file).is_ok_and(|stat| stat.st_ino == self.inode)
    }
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
    if let Some(moved) = lock_ignoring_poison(&MOVED)
        .as_ref()
        .filter(|moved| moved.is_open())
    {
        globals.file = Some(
            moved
                .file
                .try_clone()
                .map_err(Error::system("open a file (is `ulimit -n` too low?)"))?,
        );
    }
    Ok(globals)
}

fn span(segments: &[Range<usize>]) -> Range<usize> {
    segments.first().map_or(0, |first| first.start)..segments.last().map_or(0, |last| last.end)
}

fn move_once(segments: &[Range<usize>]) {
    fork::watch();
    let mut moved = lock_ignoring_poison(&MOVED);
    // Where this code is linked into the executable, its own lock would be among the pages.
    let holds_our_state = span(segments).contains(&(&raw const MOVED as usize));
    if moved.is_none()
        && !segments.is_empty()
        && !holds_our_state
        && nothing_else_can_write(segments)
    {
        *moved = move_to_file(segments).ok();
    }
}

/// No other thread runs, no device has pinned a page, and nobody shares the pages already.
fn nothing_else_can_write(segments: &[Range<usize>]) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    limits::field(&status, "Threads:") == Some(1)
        && limits::field(&status, "VmPin:").unwrap_or(0) == 0
        && pages::are_private(segments)
}

fn move_to_file(segments: &[Range<usize>]) -> std::io::Result<Moved> {
    let span = span(segments);
    // The program may have closed a standard stream, and expects its next `open` to take its place.
    let file =
        rustix::io::fcntl_dupfd_cloexec(mapping::memory_file("farside-globals", span.len())?, 3)?;
    let moved = Moved {
        inode: rustix::fs::fstat(&file)?.st_ino,
        file,
        segments: segments.to_vec(),
    };
    let file_backed_ends = executable::file_backed_ends();
    let _no_handler_runs = SignalsBlocked::new();
    let mut runs = Vec::new();
    for segment in segments {
        let file_end = file_backed_ends
            .iter()
            .copied()
            .filter(|&end| end <= segment.end)
            .max();
        runs.extend(pages::holding_data(segment.clone(), file_end.unwrap_or(0)));
    }
    // From here to the last mapping, nothing may write a global: no allocator, no libc.
    for run in &runs {
        pages::write_to_file(run.clone(), moved.file.as_fd(), run.start - span.start)?;
    }
    for segment in segments {
        // SAFETY: the file now has the segment's contents, and no other thread exists.
        let mapped = unsafe {
            mapping::map_over(
                segment.clone(),
                READ_WRITE,
                MapFlags::SHARED,
                moved.file.as_fd(),
                segment.start - span.start,
            )
        };
        if let Err(cause) = mapped {
            // The old pages may be gone already.
            eprintln!(
                "farside: cannot remap the program's globals: {cause}; set FARSIDE_MOVE_MEMORY=0"
            );
            std::process::abort();
        }
    }
    Ok(moved)
}

/// A private copy of the moved globals, taken before a fork for the child to keep. A copy taken
/// afterwards would see the parent's later writes.
pub(crate) struct Snapshot {
    moved: MutexGuard<'static, Option<Moved>>,
    copies: std::io::Result<Vec<Mapping>>,
}

impl Snapshot {
    pub fn take() -> Self {
        let moved = lock_ignoring_poison(&MOVED);
        let copies = moved.as_ref().map_or(Ok(Vec::new()), |moved| {
            let start = span(&moved.segments).start;
            let file = moved.is_open().then(|| moved.file.as_fd());
            moved
                .segments
                .iter()
                .map(|segment| pages::private_copy(segment.clone(), file, segment.start - start))
                .collect()
        });
        Self { moved, copies }
    }

    /// In the child: puts the copy in place of the shared pages.
    pub fn install(mut self) {
        let Some(moved) = self.moved.take() else {
            return;
        };
        let installed = self.copies.and_then(|mut copies| {
            // SAFETY: each copy has its segment's contents, and a child has one thread.
            let install = |(copy, segment): (&mut Mapping, &Range<usize>)| unsafe {
                pages::replace(segment.start, copy)
            };
            copies.iter_mut().zip(&moved.segments).try_for_each(install)
        });
        if let Err(cause) = installed {
            eprintln!("farside: cannot give a forked child its own global variables: {cause}");
            // SAFETY: `_exit` has no preconditions. Going on would change the parent's globals.
            unsafe { libc::_exit(127) }
        }
        if !moved.is_open() {
            // The descriptor's number is someone else's now.
            std::mem::forget(moved.file);
        }
    }
}
