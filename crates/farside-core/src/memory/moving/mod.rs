//! Moves live private memory into a shared file that is mapped back at the same addresses, and
//! gives it back.
//!
//! No write may be lost, so pages move only while [`pause`] holds every other thread still.
//! Stacks, shared memory and memory that a device may have pinned never move.
#![allow(unsafe_code)]

mod maps;
mod pages;
mod pause;
mod query;
mod snapshot;

use std::ops::Range;
use std::os::fd::OwnedFd;
use std::sync::{LazyLock, Mutex, MutexGuard};

use rustix::fs::FlockOperation;

pub(crate) use pages::Store;
pub(crate) use snapshot::Snapshot;

use super::limits;
use crate::fork;
use crate::sync::lock_ignoring_poison;
use maps::Area;
use pause::Subject;

/// Keeps moves and forks apart, and says whether anything has moved.
static MOVING: Mutex<bool> = Mutex::new(false);

/// The right to move memory, which one thread of the process has at a time.
pub(crate) struct Mover {
    has_moved: MutexGuard<'static, bool>,
    /// A lock on a file is one that the other copies of this library can find.
    locked: OwnedFd,
}

/// What a range of pages is made of.
#[derive(Default)]
pub(crate) struct Survey {
    pages: Range<usize>,
    /// The parts that could move, and whether each is anonymous.
    private: Vec<(Range<usize>, bool)>,
    /// The parts that map the file in question, each with its bias.
    shared: Vec<(Range<usize>, usize)>,
    area_end: usize,
}

impl Survey {
    /// The bias with which all the pages map the file already, if they do.
    pub fn common_bias(&self) -> Option<usize> {
        let bias = self.shared.first()?.1;
        (self.bytes_with(bias) == self.pages.len()).then_some(bias)
    }

    /// Whether the pages that are not in `store` yet could move there safely.
    pub fn can_move_to(&self, store: Store<'_>) -> bool {
        let bytes = |counts: fn(bool) -> bool| -> usize {
            self.private
                .iter()
                .filter(|part| counts(part.1))
                .map(|part| part.0.len())
                .sum()
        };
        let from_files = bytes(|anonymous| !anonymous);
        // Where this code is linked into the executable, its own state may be among the pages.
        let mut our_state = fork::state()
            .into_iter()
            .chain([&raw const MOVING as usize]);
        bytes(|_| true) + self.bytes_with(store.bias) == self.pages.len()
            && !our_state.any(|address| self.pages.contains(&address))
            && !has_accelerator()
            && !has_pinned_memory()
            && (from_files < 1 << 20 || from_files < limits::available_memory())
            && pause::would_go_unnoticed()
    }

    fn bytes_with(&self, bias: usize) -> usize {
        self.shared
            .iter()
            .filter(|part| part.1 == bias)
            .map(|part| part.0.len())
            .sum()
    }

    fn subject(&self) -> Subject {
        Subject {
            pages: self.pages.clone(),
            area_end: self.area_end,
        }
    }
}

impl Mover {
    pub fn new() -> Option<Self> {
        fork::watch();
        let has_moved = lock_ignoring_poison(&MOVING);
        let locked = maps::open(c"/proc/self/task").ok()?;
        rustix::io::retry_on_intr(|| rustix::fs::flock(&locked, FlockOperation::LockExclusive))
            .ok()?;
        Some(Self { has_moved, locked })
    }

    /// Looks at `pages`, with an eye to the memory file `inode`.
    pub fn survey(&self, pages: Range<usize>, inode: u64) -> Option<Survey> {
        let mut survey = Survey {
            pages,
            ..Survey::default()
        };
        query::each_area_in(survey.pages.clone(), |area| {
            let Some(part) = area.within(&survey.pages) else {
                return;
            };
            survey.area_end = area.addresses.end;
            if maps_file(&area, inode) && area.access == b"rw-s" {
                survey.shared.push((part, area.bias()));
            } else if area.access == b"rw-p"
                && !is_named(&area, &["[stack", "/dev/", "/anon_hugepage"])
            {
                survey.private.push((part, area.inode == 0));
            }
        })
        .ok()?;
        Some(survey)
    }

    /// Moves pages that [`Survey::can_move_to`] `store`. If this fails, some may have moved.
    pub fn move_to(&mut self, store: Store<'_>, survey: &Survey) -> bool {
        *self.has_moved = true;
        let take_all = || {
            survey.private.iter().all(|(part, anonymous)| {
                // A peer's late write may have left something there.
                store.erase(part.clone());
                // SAFETY: no other thread runs.
                unsafe { store.take(part.clone(), *anonymous) }.is_ok()
            })
        };
        pause::while_alone(&survey.subject(), take_all) == Some(true)
    }

    /// Makes private again whatever still maps `store`'s copy of `pages`, and erases that copy.
    /// False if some must stay shared for now.
    ///
    /// Memory that stayed shared would surprise `mremap` and `madvise`, so this is worth cutting
    /// short another thread's sleep.
    pub fn give_back(&self, store: Store<'_>, inode: u64, pages: Range<usize>) -> bool {
        let (mut ours, mut is_protected) = (Vec::new(), false);
        let note = |area: Area<'_>| {
            let shift = store.bias.wrapping_sub(area.bias());
            let moved_pages = pages.start.wrapping_add(shift)..pages.end.wrapping_add(shift);
            if let Some(part) = area
                .within(&moved_pages)
                .filter(|_| maps_file(&area, inode))
            {
                is_protected |= area.access != b"rw-s";
                // The program may have resized the mapping, and with it carried the pages off.
                ours.push((
                    if shift == 0 {
                        part
                    } else {
                        area.addresses.clone()
                    },
                    area.bias(),
                ));
            }
        };
        let survey = self.survey(pages.clone(), inode);
        let listed = match survey.and_then(|survey| survey.common_bias()) == Some(store.bias) {
            true => query::each_area_in(pages.clone(), note),
            false => maps::each_area(note),
        };
        let restore = |(pages, bias): (Range<usize>, usize)| {
            let subject = Subject {
                area_end: pages.end,
                pages: pages.clone(),
            };
            // SAFETY: no other thread runs.
            let work = || unsafe { Store { bias, ..store }.give_back(pages) }.is_ok();
            !has_pinned_memory() && pause::while_alone(&subject, work) == Some(true)
        };
        let restored = listed.is_ok() && !is_protected && ours.into_iter().all(restore);
        if restored {
            store.erase(pages);
        }
        restored
    }
}

impl Drop for Mover {
    fn drop(&mut self) {
        // Closing is not enough while a child that is about to `exec` has the descriptor too.
        let _ = rustix::fs::flock(&self.locked, FlockOperation::Unlock);
    }
}

fn maps_file(area: &Area<'_>, inode: u64) -> bool {
    area.is_shared() && area.inode == inode && is_named(area, &["/memfd:"])
}

fn is_named(area: &Area<'_>, prefixes: &[&str]) -> bool {
    prefixes
        .iter()
        .any(|prefix| area.name.starts_with(prefix.as_bytes()))
}

/// Whether the process has mapped a device that pins memory without the kernel's counting it.
fn has_accelerator() -> bool {
    const DEVICES: [&str; 3] = ["/dev/nvidia", "/dev/kfd", "/dev/dri"];
    static MACHINE_HAS_ONE: LazyLock<bool> = LazyLock::new(|| {
        let is_one = |entry: std::fs::DirEntry| {
            let path = entry.path();
            DEVICES
                .iter()
                .any(|name| path.to_string_lossy().starts_with(name))
        };
        std::fs::read_dir("/dev").map_or(true, |entries| entries.flatten().any(is_one))
    });
    let mut found = false;
    *MACHINE_HAS_ONE
        && (maps::each_area(|area| found |= is_named(&area, &DEVICES)).is_err() || found)
}

/// Whether the process has locked pages, or a device has pinned some.
fn has_pinned_memory() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    ["VmPin:", "VmLck:"]
        .iter()
        .any(|name| limits::field(&status, name).unwrap_or(0) != 0)
}
