//! Makes any address reachable by neighbours.
//!
//! The node's file goes on, as holes, far past the part that every PE maps. There each PE has two
//! *mirrors* of its whole address space: one for memory that it has moved, one for fresh memory.
//! A page lies in a mirror at its own address. So no allocator is needed, and ranges that overlap
//! or share a page are still contiguous in the file. A *location* is an offset in the file.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex};

use rustix::mm::MapFlags;
use rustix::process::{Resource, getrlimit};

use super::mapping::{self, HUGE_PAGE, Mapping, READ_WRITE};
use super::moving::{Mover, Store};
use super::pages_of;
use super::{NodeMemory, Workspace, limits};
use crate::sync::lock_ignoring_poison;
use crate::{Error, ErrorKind, Result, Runtime};

pub(super) const NODE_FILE: &str = "farside-node";
/// Linux gives a program no higher address unless it asks.
const SPAN: usize = 1 << 48;
/// Less fresh memory than this comes from the workspace, at no system call.
const WORTH_MAPPING: usize = 64 << 10;
/// The C library aligns its threads' arenas to this, and keeps their state in the first page.
const ARENA: usize = 64 << 20;

pub(super) struct Mirrors {
    inode: u64,
    /// False under a limit on the size of files.
    exist: bool,
    moved: Mutex<Moved>,
}

#[derive(Default)]
struct Moved {
    /// How many [`Sharing`]s have each range of pages.
    holds: BTreeMap<(usize, usize), usize>,
    /// No hold is longer, so none that starts further back reaches a page.
    longest: usize,
    /// Pages that could not be given back when their last hold ended.
    overdue: Vec<Range<usize>>,
}

impl Mirrors {
    /// Makes room in a new node's file, if the system allows.
    pub fn add_to(file: BorrowedFd<'_>, pes: usize) {
        if let (None, Some(len)) = (
            getrlimit(Resource::Fsize).current,
            (pes + 1).checked_mul(2 * SPAN),
        ) {
            let _ = rustix::fs::ftruncate(file, len as u64);
        }
    }

    pub fn of(file: BorrowedFd<'_>) -> Self {
        let stat = rustix::fs::fstat(file);
        Self {
            inode: stat.map_or(0, |stat| stat.st_ino),
            exist: stat.is_ok_and(|stat| stat.st_size as usize > SPAN)
                && getrlimit(Resource::Fsize).current.is_none(),
            moved: Mutex::default(),
        }
    }
}

pub(super) fn is_bias_of_moved(bias: usize) -> bool {
    bias != 0 && bias.is_multiple_of(2 * SPAN)
}

/// Keeps some of this PE's memory at a location.
pub(crate) struct Sharing {
    node: Arc<NodeMemory>,
    pub location: usize,
    /// The pages that had to move, now or earlier.
    moved: Option<Range<usize>>,
}

impl Drop for Sharing {
    fn drop(&mut self) {
        let Some(pages) = self.moved.take().filter(|_| !self.node.is_forked()) else {
            return;
        };
        let mover = Mover::new();
        let mut moved = lock_ignoring_poison(&self.node.mirrors.moved);
        let key = (pages.start, pages.end);
        match moved.holds.get_mut(&key) {
            Some(holds) if *holds > 1 => return *holds -= 1,
            _ => moved.holds.remove(&key),
        };
        moved.overdue.push(pages);
        if let Some(mover) = mover {
            self.node.give_back(&mover, &mut moved);
        }
    }
}

/// Addresses here for a range of locations.
pub(crate) struct View {
    locations: Range<usize>,
    bias: usize,
    _mapping: Option<Mapping>,
}

impl View {
    #[inline]
    pub fn holds(&self, location: usize, len: usize) -> bool {
        self.locations.start <= location && location + len <= self.locations.end
    }

    #[inline]
    pub fn at(&self, location: usize) -> *mut u8 {
        location.wrapping_sub(self.bias) as *mut u8
    }
}

/// Memory that neighbours can reach without its being moved. Its first contents are unspecified,
/// and it is freed on drop.
pub struct SharedMemory {
    node: Arc<NodeMemory>,
    address: usize,
    pub(crate) location: usize,
    backing: Backing,
}

enum Backing {
    Workspace { _block: Workspace },
    Mirror(Mapping),
}

impl SharedMemory {
    /// Its first byte.
    pub fn as_ptr(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        if let (Backing::Mirror(mapping), false) = (&self.backing, self.node.is_forked()) {
            // SAFETY: the memory is being freed.
            unsafe { mapping::discard(mapping.start..mapping.start + mapping.len) };
        }
    }
}

impl Runtime {
    /// `len` bytes at a multiple of `align`, for regions that need no move. Local.
    pub fn allocate_shared(&self, len: usize, align: usize) -> Result<SharedMemory> {
        self.job.check_member()?;
        admit(len, len)?;
        let memory = self.node.reserve_shared(len, align)?;
        self.node.back(memory.address, len)?;
        Ok(memory)
    }
}

/// Refuses `len` bytes unless the machine has `total` free: overdrawing a memory file is no
/// error, but wakes the OOM killer.
pub(crate) fn admit(len: usize, total: usize) -> Result<()> {
    match total > HUGE_PAGE && total > limits::available_memory() {
        true => Err(no_memory(len, "the node has too little free memory")),
        false => Ok(()),
    }
}

fn no_memory(size: usize, reason: impl ToString) -> Error {
    ErrorKind::NoLocalMemory {
        size,
        reason: reason.to_string(),
    }
    .into()
}

impl NodeMemory {
    /// Gives `memory` a location, if it has one already or `may_move` and can move safely.
    pub fn share(self: &Arc<Self>, memory: Range<usize>, may_move: bool) -> Option<Sharing> {
        let sharing = |location, moved| Sharing {
            node: Arc::clone(self),
            location,
            moved,
        };
        if self.at(0) as usize <= memory.start && self.offset_of(memory.end) <= self.layout.len() {
            return Some(sharing(self.offset_of(memory.start), None));
        }
        let pages = pages_of(memory.clone());
        let store = self.mirror(0).filter(|_| pages.end <= SPAN)?;
        let mut mover = Mover::new()?;
        let survey = mover.survey(pages.clone(), self.mirrors.inode)?;
        let mut moved = lock_ignoring_poison(&self.mirrors.moved);
        // A forked child rewrites an arena's state before we can give it its own copy.
        let may_hold_arena = pages.start.is_multiple_of(ARENA) && pages.start != memory.start;
        let bias = match survey.common_bias() {
            Some(bias) if bias != store.bias => {
                return Some(sharing(memory.start.wrapping_add(bias), None));
            }
            Some(bias) => bias,
            None if !may_move || may_hold_arena || !survey.can_move_to(store) => return None,
            None if mover.move_to(store, &survey) => store.bias,
            None => {
                moved.overdue.push(pages);
                self.give_back(&mover, &mut moved);
                return None;
            }
        };
        moved.longest = moved.longest.max(pages.len());
        *moved.holds.entry((pages.start, pages.end)).or_default() += 1;
        Some(sharing(memory.start + bias, Some(pages)))
    }

    /// Fresh memory, which has no pages until [`Self::back`].
    pub fn reserve_shared(self: &Arc<Self>, len: usize, align: usize) -> Result<SharedMemory> {
        if !align.is_power_of_two() {
            return Err(Error::invalid(format!(
                "the alignment {align} is not a power of two"
            )));
        }
        let memory = |address, location, backing| SharedMemory {
            node: Arc::clone(self),
            address,
            location,
            backing,
        };
        let padded = len.saturating_add(align - 1);
        let mirror = self.mirror(SPAN);
        if padded < WORTH_MAPPING || mirror.is_none() {
            match self.workspace(padded) {
                Ok(block) => {
                    let address = (block.as_ptr() as usize).next_multiple_of(align);
                    return Ok(memory(
                        address,
                        self.offset_of(address),
                        Backing::Workspace { _block: block },
                    ));
                }
                Err(_) if mirror.is_some() => {}
                Err(_) => {
                    return Err(no_memory(
                        len,
                        "the node's shared memory cannot grow under `ulimit -f`",
                    ));
                }
            }
        }
        let store = mirror
            .filter(|_| padded < SPAN)
            .ok_or_else(|| no_memory(len, "no address space is so large"))?;
        let mapping = map(store.file, len.max(1), align, |start| start + store.bias)
            .map_err(|cause| no_memory(len, cause))?;
        Ok(memory(
            mapping.start,
            mapping.start + store.bias,
            Backing::Mirror(mapping),
        ))
    }

    /// Gives pages, from this thread's NUMA node, to `len` bytes of shared memory.
    pub fn back(&self, address: usize, len: usize) -> Result<()> {
        if len < WORTH_MAPPING {
            return Ok(());
        }
        let pages = pages_of(address..address + len);
        if self.huge_pages {
            mapping::populate_huge(pages.clone());
        }
        mapping::populate(pages).map_err(|cause| no_memory(len, cause))
    }

    /// Maps `locations`, unless they are mapped from the start.
    pub fn view(&self, locations: Range<usize>) -> Result<View> {
        if locations.end <= self.layout.len() {
            return Ok(View {
                locations: 0..self.layout.len(),
                bias: (self.at(0) as usize).wrapping_neg(),
                _mapping: None,
            });
        }
        // Huge pages need addresses that are aligned as their locations are.
        let start = match locations.len() >= HUGE_PAGE {
            true => locations.start / HUGE_PAGE * HUGE_PAGE,
            false => pages_of(locations.clone()).start,
        };
        let file = self.open_file().ok_or_else(|| {
            Error::invalid("the program has closed the descriptor of the node's memory")
        })?;
        let mapping = map(file, locations.end - start, 1, |_| start).map_err(Error::system(
            "map a neighbour's memory (is `ulimit -v` or vm.max_map_count too low?)",
        ))?;
        mapping::set_dumped(mapping.start..mapping.start + mapping.len, false);
        Ok(View {
            locations: start..locations.end,
            bias: start.wrapping_sub(mapping.start),
            _mapping: Some(mapping),
        })
    }

    /// Gives back the overdue pages that nothing holds, where they are still ours.
    fn give_back(&self, mover: &Mover, moved: &mut Moved) {
        let Some(store) = self.mirror(0) else {
            return;
        };
        for pages in std::mem::take(&mut moved.overdue) {
            let held = moved
                .holds
                .range((pages.start.saturating_sub(moved.longest), 0)..(pages.end, 0))
                .map(|(&(start, end), _)| start..end);
            for gap in gaps(pages, held) {
                if !mover.give_back(store, self.mirrors.inode, gap.clone()) {
                    moved.overdue.push(gap);
                }
            }
        }
    }

    /// This PE's mirror of moved memory for a `shift` of 0, and of fresh memory for [`SPAN`].
    fn mirror(&self, shift: usize) -> Option<Store<'_>> {
        let file = self.open_file().filter(|_| self.mirrors.exist)?;
        Some(Store {
            file,
            bias: 2 * SPAN * (self.index + 1) + shift,
        })
    }

    fn open_file(&self) -> Option<BorrowedFd<'_>> {
        Some(self.file.as_fd())
            .filter(|&file| mapping::memory_inode(file) == Some(self.mirrors.inode))
    }
}

fn map(
    file: BorrowedFd<'_>,
    len: usize,
    align: usize,
    offset: impl FnOnce(usize) -> usize,
) -> io::Result<Mapping> {
    let page = rustix::param::page_size();
    let align = align.max(if len >= HUGE_PAGE { HUGE_PAGE } else { page });
    let mapping = Mapping::reserve(len.next_multiple_of(page), align)?;
    // SAFETY: the reservation is new, so nothing uses it.
    unsafe {
        mapping::map_over(
            mapping.start..mapping.start + mapping.len,
            READ_WRITE,
            MapFlags::SHARED,
            file,
            offset(mapping.start),
        )
    }?;
    Ok(mapping)
}

/// The parts of `whole` outside all the `covers`, which come in the order of their starts.
fn gaps(whole: Range<usize>, covers: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let (mut gaps, mut position) = (Vec::new(), whole.start);
    for cover in covers.chain(std::iter::once(whole.end..whole.end)) {
        if position < cover.start.min(whole.end) {
            gaps.push(position..cover.start.min(whole.end));
        }
        position = position.max(cover.end);
    }
    gaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::repeatable(500))]

        #[test]
        fn gaps_are_exactly_the_uncovered_pages(
            start in 0..20usize, len in 1..20usize, mut covers in prop::collection::vec((0..40usize, 1..9usize), 0..6)
        ) {
            covers.sort();
            let covers = covers.iter().map(|&(start, len)| start..start + len);
            let uncovered = (start..start + len).filter(|page| !covers.clone().any(|cover| cover.contains(page)));
            prop_assert!(gaps(start..start + len, covers.clone()).into_iter().flatten().eq(uncovered));
        }
    }
}
