//! The one file that a node's PEs share.
//!
//! It holds every PE's heap, then every PE's workspace, then a small desk for each. One file means
//! one descriptor to pass and one mapping to make, however many PEs there are.
#![allow(unsafe_code)]

use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};

use rustix::mm::{MapFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

use super::mapping::{self, HUGE_PAGE, Mapping, READ_WRITE};
use super::mirror::{Mirrors, NODE_FILE};
use super::{Pool, limits};
use crate::job::Job;
use crate::sync::{Bell, lock_ignoring_poison};
use crate::{Error, ErrorKind, Result};

const SMALLEST_PART: usize = 4 << 20;
const LARGEST_ALIGNMENT: usize = 1 << 30;
/// The addresses that a node's workspaces may take in all, where nothing limits them.
const ROOMY_WORKSPACES: usize = 1 << 40;

/// The sizes of the parts of a node's file.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pes: usize,
    /// The bytes reserved for each heap.
    pub heap: usize,
    /// The bytes reserved for each PE's boards, rings and staged copies.
    pub workspace: usize,
}

impl Layout {
    pub fn new(pes: usize, heap: usize, workspace: usize) -> Self {
        Self {
            pes,
            heap,
            workspace,
        }
    }

    /// The layout whose heaps could hold all memory, or as much as the address space allows.
    pub fn largest(pes: usize, promised: usize) -> Result<Self> {
        let total = limits::total_memory();
        // A promise beyond the machine's memory is refused later, with better words.
        let floor = promised.min(total).max(SMALLEST_PART);
        // Valgrind's leak check reads every accessible page, which would give each one memory.
        let under_valgrind =
            std::env::var("LD_PRELOAD").is_ok_and(|list| list.contains("vgpreload"));
        let workspace_limit = if under_valgrind { 64 << 20 } else { usize::MAX };
        let file_limit = getrlimit(Resource::Fsize)
            .current
            .map_or(usize::MAX, |limit| limit as usize);
        let leaves_half = getrlimit(Resource::As).current.is_some();

        let mut wanted = (total / pes).max(floor);
        loop {
            let heap = wanted.next_multiple_of(alignment_of(wanted));
            let workspace = (heap / 2)
                .clamp(SMALLEST_PART, workspace_limit)
                .next_multiple_of(HUGE_PAGE);
            let layout = Self {
                pes,
                heap,
                workspace,
            };
            // One PE may send far more than its share in an exchange, and addresses are cheap.
            let roomy = Self {
                workspace: (total.min(ROOMY_WORKSPACES / pes).min(workspace_limit))
                    .max(workspace)
                    .next_multiple_of(HUGE_PAGE),
                ..layout
            };
            if !leaves_half
                && roomy.len() <= file_limit
                && Mapping::reserve(roomy.len(), roomy.alignment()).is_ok()
            {
                return Ok(roomy);
            }
            // Under a limit, the program needs addresses too.
            let probe = layout.len() * if leaves_half && wanted > floor { 2 } else { 1 };
            if (layout.len() <= file_limit || wanted == floor)
                && Mapping::reserve(probe, layout.alignment()).is_ok()
            {
                return Ok(layout);
            }
            if wanted == floor {
                return Err(Error::invalid(format!(
                    "cannot reserve {} bytes of addresses for the heaps of {pes} PEs: raise `ulimit -v`",
                    layout.len()
                )));
            }
            wanted = (wanted / 2).max(floor);
        }
    }

    pub fn create_file(&self) -> Result<OwnedFd> {
        let file = mapping::memory_file(NODE_FILE, self.len())
            .map_err(Error::system("create the node's shared memory"))?;
        Mirrors::add_to(file.as_fd(), self.pes);
        Ok(file)
    }

    /// Every heap starts at a multiple of this.
    pub fn alignment(&self) -> usize {
        (1 << self.heap.trailing_zeros()).min(LARGEST_ALIGNMENT)
    }

    fn workspace_offset(&self, index: usize) -> usize {
        self.pes * self.heap + index * self.workspace
    }

    pub(super) fn len(&self) -> usize {
        self.workspace_offset(self.pes) + (self.pes * size_of::<Desk>()).next_multiple_of(HUGE_PAGE)
    }
}

fn alignment_of(heap: usize) -> usize {
    (heap.next_power_of_two() / 4).clamp(HUGE_PAGE, LARGEST_ALIGNMENT)
}

/// Where neighbours get a PE's attention.
#[repr(C, align(128))]
pub(crate) struct Desk {
    /// Wakes threads that wait in the library.
    pub bell: Bell,
    /// Wakes the thread that serves neighbours.
    pub service_bell: Bell,
    /// The file offset of the newest ring to this PE, which links to the one before.
    pub newest_ring: AtomicUsize,
    pub calling: crate::exposure::Calling,
}

/// This PE's mapping of the node's file.
pub(crate) struct NodeMemory {
    pub layout: Layout,
    job: Arc<Job>,
    pub(super) index: usize,
    pub(super) file: OwnedFd,
    pub(super) mirrors: Mirrors,
    mapping: Mapping,
    pub(super) huge_pages: bool,
    /// How much of each heap is accessible.
    opened: AtomicUsize,
    workspace: Mutex<Pool>,
    /// Workspace that peers may still read, with the offset of a count of those that do.
    retired: Mutex<Vec<(Range<usize>, usize)>>,
}

impl NodeMemory {
    pub fn map(job: &Arc<Job>, file: OwnedFd, layout: Layout, huge_pages: bool) -> Result<Self> {
        let index = job.neighbour_index(job.pe).unwrap_or(0);
        let mapping = Mapping::reserve(layout.len(), layout.alignment())
            .and_then(|mapping| {
                let whole = mapping.start..mapping.start + mapping.len;
                // SAFETY: the reservation is new, so nothing uses it.
                unsafe {
                    mapping::map_over(
                        whole.clone(),
                        ProtFlags::empty(),
                        MapFlags::SHARED,
                        file.as_fd(),
                        0,
                    )
                }?;
                mapping::allow_access(whole.start + layout.workspace_offset(0)..whole.end)?;
                mapping::set_dumped(whole, false);
                Ok(mapping)
            })
            .map_err(Error::system(
                "map the node's shared memory (is `ulimit -v` too low?)",
            ))?;
        let workspace = mapping.start + layout.workspace_offset(index);
        Ok(Self {
            workspace: Mutex::new(Pool::new(
                workspace..workspace + layout.workspace,
                false,
                false,
            )),
            mirrors: Mirrors::of(file.as_fd()),
            retired: Mutex::default(),
            opened: AtomicUsize::new(0),
            job: Arc::clone(job),
            layout,
            index,
            file,
            mapping,
            huge_pages,
        })
    }

    pub fn is_forked(&self) -> bool {
        self.job.forked.load(Relaxed)
    }

    /// The address of a file offset.
    #[inline]
    pub fn at(&self, offset: usize) -> *mut u8 {
        (self.mapping.start + offset) as *mut u8
    }

    /// The file offset of an address in the mapping.
    pub fn offset_of(&self, address: usize) -> usize {
        address - self.mapping.start
    }

    /// Whether `address` is in the workspace of a PE of this node.
    pub fn is_workspace(&self, address: usize) -> bool {
        let all = self.layout.workspace_offset(0)..self.layout.workspace_offset(self.layout.pes);
        all.contains(&address.wrapping_sub(self.mapping.start))
    }

    /// The file offsets of a neighbour's workspace.
    pub fn workspace_of(&self, neighbour: usize) -> Range<usize> {
        self.layout.workspace_offset(neighbour)..self.layout.workspace_offset(neighbour + 1)
    }

    pub fn heap_of(&self, neighbour: usize) -> usize {
        self.mapping.start + neighbour * self.layout.heap
    }

    pub fn my_heap(&self) -> usize {
        self.heap_of(self.index)
    }

    pub fn heap_pool(&self) -> Pool {
        Pool::new(
            self.my_heap()..self.my_heap() + self.layout.heap,
            self.huge_pages,
            self.job.spans_nodes(),
        )
    }

    /// Makes at least the first `len` bytes of every heap accessible.
    pub fn open_heaps(&self, len: usize) -> std::io::Result<()> {
        let opened = self.opened.load(Relaxed);
        if len <= opened {
            return Ok(());
        }
        // Each step costs a system call for each neighbour, so steps double.
        let len = len
            .max(2 * opened)
            .next_multiple_of(HUGE_PAGE)
            .min(self.layout.heap);
        for neighbour in 0..self.layout.pes {
            mapping::allow_access(self.heap_of(neighbour)..self.heap_of(neighbour) + len)?;
        }
        mapping::set_dumped(self.my_heap()..self.my_heap() + len, true);
        self.opened.store(len, Relaxed);
        Ok(())
    }

    /// In a forked child: keeps the heap readable, and the child's writes to itself.
    pub fn make_heap_private(&self) {
        let heap = self.my_heap()..self.my_heap() + self.opened.load(Relaxed);
        let offset = self.offset_of(heap.start);
        // SAFETY: the same contents stay at the same addresses.
        let _ = unsafe {
            mapping::map_over(
                heap,
                READ_WRITE,
                MapFlags::PRIVATE,
                self.file.as_fd(),
                offset,
            )
        };
    }

    #[inline]
    pub fn desk(&self, neighbour: usize) -> &Desk {
        assert!(neighbour < self.layout.pes);
        let desks = self
            .at(self.layout.workspace_offset(self.layout.pes))
            .cast::<Desk>();
        // SAFETY: the desks are mapped while `self` lives, hold only atomics, and start as zeros.
        unsafe { &*desks.add(neighbour) }
    }

    #[inline]
    pub fn my_desk(&self) -> &Desk {
        self.desk(self.index)
    }

    /// Memory of unspecified contents that neighbours can reach. Its pages come when touched.
    pub fn workspace(self: &Arc<Self>, size: usize) -> Result<Workspace> {
        let mut pool = lock_ignoring_poison(&self.workspace);
        lock_ignoring_poison(&self.retired).retain(|(block, users)| {
            // SAFETY: `Workspace::retire` was given a counter inside this block.
            let in_use = unsafe { AtomicU32::from_ptr(self.at(*users).cast()) }.load(Acquire) != 0;
            if !in_use {
                pool.free(block.clone());
            }
            in_use
        });
        let block = pool
            .allocator
            .allocate(size, 128)
            .ok_or(ErrorKind::NoWorkspace { size })?;
        Ok(Workspace {
            node: Arc::clone(self),
            block,
        })
    }
}

impl NodeMemory {
    /// As [`Self::workspace`], but with its pages, if there is the memory for them.
    pub fn backed_workspace(self: &Arc<Self>, size: usize) -> Option<Workspace> {
        // Overdrawing a memory file wakes the OOM killer, and neighbours may be drawing too. So
        // the pages come in steps, each after a look at what is left.
        const STEP: usize = 64 << 20;
        const WORTH_A_LOOK: usize = 1 << 20;
        let memory = self.workspace(size).ok()?;
        let start = memory.as_ptr() as usize;
        let page = rustix::param::page_size();
        for done in (0..size).step_by(STEP) {
            if size >= WORTH_A_LOOK && size - done + STEP > limits::available_memory() {
                return None;
            }
            let step = (start + done) / page * page..start + size.min(done + STEP);
            if self.huge_pages {
                mapping::populate_huge(step.clone());
            }
            mapping::populate(step).ok()?;
        }
        Some(memory)
    }
}

/// A block of this PE's workspace, freed on drop.
pub(crate) struct Workspace {
    node: Arc<NodeMemory>,
    block: Range<usize>,
}

impl Workspace {
    /// Its place in the node's file.
    pub fn offset(&self) -> usize {
        self.node.layout.workspace_offset(self.node.index) + self.block.start
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.node.at(self.offset())
    }

    /// Frees the block later, once `users`, which lies in it, is zero.
    pub fn retire(mut self, users: &AtomicU32) {
        let users = self.node.offset_of(users.as_ptr() as usize);
        lock_ignoring_poison(&self.node.retired).push((std::mem::take(&mut self.block), users));
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        if !self.block.is_empty() && !self.node.is_forked() {
            lock_ignoring_poison(&self.node.workspace).free(self.block.clone());
        }
    }
}
