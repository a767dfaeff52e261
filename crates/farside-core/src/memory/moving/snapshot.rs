//! Gives a forked child its own copy of moved memory.
//!
//! The copy is taken before the fork, since one taken afterwards would see the parent's later
//! writes. Moved pages may hold the allocator's records, so nothing here allocates. They may also
//! hold the state of another copy of this library, so each copy covers what all have moved: the
//! handler that runs last before the fork runs first in the child, and its snapshot is installed.

use std::ffi::c_void;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::MutexGuard;

use rustix::mm::{MapFlags, MremapFlags};

use super::maps::{self, Area};
use super::{MOVING, Store};
use crate::memory::mapping::{self, Mapping, READ_WRITE};
use crate::memory::{globals, mirror};
use crate::sync::lock_ignoring_poison;

pub(crate) struct Snapshot {
    /// Says whether this copy of the library has moved anything.
    moving: MutexGuard<'static, bool>,
    /// The address of the newest [`Label`], or 0.
    newest: usize,
    is_complete: bool,
}

/// Fills the page before a copy.
#[derive(Clone, Copy)]
struct Label {
    previous: usize,
    address: usize,
    /// 0 once the copy is installed.
    len: usize,
}

impl Snapshot {
    pub fn take() -> Self {
        let mut snapshot = Self {
            moving: lock_ignoring_poison(&MOVING),
            newest: 0,
            is_complete: true,
        };
        let listed = maps::each_area(|area| {
            if has_moved(&area) {
                snapshot.is_complete &= snapshot.add(&area).is_ok();
            }
        });
        snapshot.is_complete &= listed.is_ok();
        snapshot
    }

    /// In the child: puts the copies in place of the shared pages, and keeps its writes to the
    /// rest of the node's memory to itself.
    pub fn install(mut self) {
        let listed = maps::each_area(|area| {
            if has_moved(&area) {
                self.is_complete &= self.replace(&area).is_some();
            } else if is_of(&area, mirror::NODE_FILE) && area.access == b"rw-s" {
                make_private(&area);
            }
        });
        if std::mem::take(&mut *self.moving) && !(self.is_complete && listed.is_ok()) {
            eprintln!("farside: cannot give a forked child its own copy of the program's memory");
            // SAFETY: `_exit` has no preconditions. Going on would change the parent's memory.
            unsafe { libc::_exit(127) }
        }
    }

    fn add(&mut self, area: &Area<'_>) -> io::Result<()> {
        let (pages, page) = (area.addresses.clone(), rustix::param::page_size());
        let copy = std::mem::ManuallyDrop::new(Mapping::anonymous(page + pages.len(), READ_WRITE)?);
        let label = Label {
            previous: self.newest,
            address: pages.start,
            len: pages.len(),
        };
        self.newest = copy.start;
        // SAFETY: the mapping is new and ours, and has room for the label and every page.
        unsafe {
            (copy.start as *mut Label).write(label);
            let read = |store: Store<'_>, run: std::ops::Range<usize>| {
                store.read(run.clone(), copy.start + page + (run.start - pages.start))
            };
            match descriptor_of(area) {
                // The file's holes cost nothing.
                Some(file) => {
                    let store = Store {
                        file,
                        bias: area.bias(),
                    };
                    store.each_stored(pages.clone(), |run| read(store, run))
                }
                None => read(
                    Store {
                        file: maps::open(c"/proc/self/mem")?.as_fd(),
                        bias: 0,
                    },
                    pages.clone(),
                ),
            }
        }
    }

    fn replace(&self, area: &Area<'_>) -> Option<()> {
        let (at, label) = self
            .labels()
            .find(|(_, label)| label.address == area.addresses.start)?;
        // SAFETY: the copy has the area's contents, and a child has one thread.
        unsafe {
            let copy = (at + rustix::param::page_size()) as *mut c_void;
            rustix::mm::mremap_fixed(
                copy,
                label.len,
                label.len,
                MremapFlags::MAYMOVE,
                label.address as *mut c_void,
            )
            .ok()?;
            (*(at as *mut Label)).len = 0;
        }
        Some(())
    }

    fn labels(&self) -> impl Iterator<Item = (usize, Label)> {
        // SAFETY: `add` wrote each label, and they stay until `self` drops.
        let read = |at: usize| (at != 0).then(|| (at, unsafe { *(at as *const Label) }));
        std::iter::successors(read(self.newest), move |(_, label)| read(label.previous))
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        for (start, label) in self.labels() {
            drop(Mapping {
                start,
                len: rustix::param::page_size() + label.len,
            });
        }
    }
}

fn has_moved(area: &Area<'_>) -> bool {
    let is_own_globals =
        is_of(area, globals::FILE) && globals::moved_span().contains(&area.addresses.start);
    is_own_globals || (is_of(area, mirror::NODE_FILE) && mirror::is_bias_of_moved(area.bias()))
}

fn is_of(area: &Area<'_>, file: &str) -> bool {
    let name = area.name.strip_prefix(b"/memfd:");
    area.is_shared() && name.is_some_and(|name| name.starts_with(file.as_bytes()))
}

fn make_private(area: &Area<'_>) {
    if let Some(file) = descriptor_of(area) {
        // SAFETY: the same contents stay at the same addresses.
        let _ = unsafe {
            mapping::map_over(
                area.addresses.clone(),
                READ_WRITE,
                MapFlags::PRIVATE,
                file,
                area.offset,
            )
        };
        mapping::set_dumped(area.addresses.clone(), false);
    }
}

/// The open file that `area` maps, unless the program has closed it.
fn descriptor_of(area: &Area<'_>) -> Option<BorrowedFd<'static>> {
    let mut found = None;
    maps::each_number(c"/proc/self/fd", |number| {
        // SAFETY: it is only inspected, and kept only if it is one of this library's memory files.
        let file = unsafe { BorrowedFd::borrow_raw(number) };
        if found.is_none() && mapping::memory_inode(file) == Some(area.inode) {
            found = Some(file);
        }
    })
    .ok()?;
    found
}
