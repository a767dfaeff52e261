//! The segment of shared memory that a node's PEs all map.
//!
//! It is one file, which holds every PE's heap, then a control block for each, then the scratch
//! area. So start-up makes one mapping, however many PEs there are.
#![allow(unsafe_code)]

mod control;
mod layout;
mod scratch;
mod shared;

use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::{Arc, Mutex};

use farside_boot::Job;
use farside_os::mapping::{self, HUGE_PAGE, Mapping, MemoryFile, READ_WRITE};
use farside_os::{Error, Result};
use rustix::mm::{MapFlags, ProtFlags};

use crate::pool::{Paging, Pool};
pub use control::ControlBlock;
pub use layout::Layout;
use scratch::Chunks;
pub use scratch::Scratch;
pub use shared::{Location, SharedMemory, View, check_free, make_private_in_child};

/// The most by which a heap's accessible part exceeds its blocks. `mlockall` would commit that.
const LARGEST_STEP: usize = 16 << 20;

/// This PE's mapping of the node's segment.
pub struct NodeMemory {
    /// The sizes of its parts.
    pub layout: Layout,
    /// The job whose PEs share it.
    pub job: Arc<Job>,
    pub(crate) local_rank: usize,
    file: MemoryFile,
    sparse: MemoryFile,
    mapping: Mapping,
    /// The address of the first control block, which every message reads.
    controls: usize,
    paging: Paging,
    /// How much of each heap is accessible.
    opened: AtomicUsize,
    chunks: Mutex<Chunks>,
}

impl NodeMemory {
    /// The segment's file and the node's sparse file, for one PE to make and pass to the others.
    pub fn create_files(layout: Layout) -> Result<[OwnedFd; 2]> {
        let create = || -> std::io::Result<_> {
            let file = mapping::memory_file(shared::NODE_FILE, layout.len())?;
            rustix::fs::ftruncate(&file, layout.scratch_offsets().start as u64)?;
            Ok([file, shared::create_sparse_file(layout.pes)?])
        };
        create().map_err(Error::system("create the node's shared memory"))
    }

    /// Maps the `files` that [`Self::create_files`] has made.
    pub fn map(
        job: &Arc<Job>,
        files: [OwnedFd; 2],
        layout: Layout,
        huge_pages: bool,
    ) -> Result<Self> {
        let [file, sparse] = files.map(MemoryFile::new);
        let inspecting = "inspect the node's shared memory";
        let file = file.map_err(Error::system(inspecting))?;
        let sparse = sparse.map_err(Error::system(inspecting))?;
        let action = "map the node's shared memory (is `ulimit -v` too low?)";
        let local_rank = job.local_rank(job.pe).unwrap_or(0);
        let mapping =
            map_segment(file.as_fd(), layout, local_rank).map_err(Error::system(action))?;
        Ok(Self {
            chunks: Mutex::default(),
            sparse,
            opened: AtomicUsize::new(0),
            job: Arc::clone(job),
            layout,
            local_rank,
            file,
            controls: mapping.start + layout.control_offset(),
            mapping,
            paging: match huge_pages {
                false => Paging::Small,
                true if mapping::faults_give_huge_pages() => Paging::Huge,
                true => Paging::Collapsed,
            },
        })
    }

    /// The address of a file offset.
    #[inline]
    pub fn at(&self, offset: usize) -> *mut u8 {
        (self.mapping.start + offset) as *mut u8
    }

    /// The file offset of an address in the mapping.
    #[inline]
    pub fn offset_of(&self, address: usize) -> usize {
        address - self.mapping.start
    }

    /// Whether the segment has `len` bytes at `offset`.
    pub fn holds(&self, offset: usize, len: usize) -> bool {
        (offset.checked_add(len)).is_some_and(|end| end <= self.layout.len())
    }

    /// Whether `address` is in a part of the scratch area that some PE has taken.
    pub fn is_scratch(&self, address: usize) -> bool {
        let start = self.at(self.layout.scratch_offsets().start) as usize;
        address.wrapping_sub(start) < self.scratch_taken().load(Acquire)
    }

    /// How many bytes of the scratch area the node's PEs have taken.
    fn scratch_taken(&self) -> &AtomicUsize {
        let count =
            self.at(self.layout.control_offset() + self.layout.pes * size_of::<ControlBlock>());
        // SAFETY: it is aligned, mapped while `self` lives, and only ever used as an atomic.
        unsafe { AtomicUsize::from_ptr(count.cast()) }
    }

    /// The address of the heap of the local peer `rank`.
    pub fn heap_of(&self, rank: usize) -> usize {
        self.mapping.start + self.layout.heap_offset(rank)
    }

    /// The address of this PE's heap.
    pub fn own_heap(&self) -> usize {
        self.heap_of(self.local_rank)
    }

    /// An allocator for this PE's heap.
    pub fn heap_pool(&self) -> Pool {
        let heap = self.own_heap()..self.own_heap() + self.layout.heap;
        Pool::new(heap, self.paging, self.job.spans_nodes())
    }

    /// About how much of a heap has no pages yet, if `promised` bytes of each are backed.
    pub fn untouched(&self, promised: usize) -> usize {
        let status = self.file.open().and_then(|it| rustix::fs::fstat(it).ok());
        let committed = status.map_or(0, |it| it.st_blocks as usize * 512);
        promised.saturating_sub(committed / self.layout.pes)
    }

    /// Commits the `pages` of another block than a heap's.
    fn populate(&self, pages: Range<usize>) -> std::io::Result<()> {
        mapping::populate(pages, self.paging != Paging::Small)
    }

    /// Makes at least the first `len` bytes of every heap accessible.
    pub fn open_heaps(&self, len: usize) -> std::io::Result<()> {
        let opened = self.opened.load(Relaxed);
        if len <= opened {
            return Ok(());
        }
        // Each step costs a system call for each local peer, so steps grow.
        let len = len.max(opened + opened.min(LARGEST_STEP));
        let len = len.next_multiple_of(HUGE_PAGE).min(self.layout.heap);
        for rank in 0..self.layout.pes {
            let start = self.heap_of(rank);
            mapping::allow_access(start..start + len)?;
            // Any PE may touch a page first. A heap that stays small takes no huge page.
            if self.paging == Paging::Huge && len > HUGE_PAGE {
                mapping::advise_huge_pages(start + HUGE_PAGE..start + len);
            }
        }
        mapping::set_dumped(self.own_heap()..self.own_heap() + len, true);
        self.opened.store(len, Relaxed);
        Ok(())
    }

    /// Before a fork: makes sure that the child gets the segment.
    pub fn prepare_fork(&self) {
        let start = self.at(0) as usize;
        mapping::keep_in_children(start..start + self.layout.len());
    }

    /// In a forked child: makes the heap copy-on-write, so that no PE sees the child's writes.
    pub fn make_heap_private(&self) {
        let heap = self.own_heap()..self.own_heap() + self.opened.load(Relaxed);
        let (file, offset) = (self.file.as_fd(), self.offset_of(heap.start));
        // SAFETY: the same contents stay at the same addresses.
        let _ = unsafe { mapping::map_over(heap, READ_WRITE, MapFlags::PRIVATE, file, offset) };
    }

    /// The control block of the local peer `rank`.
    #[inline]
    pub fn control(&self, rank: usize) -> &ControlBlock {
        assert!(rank < self.layout.pes);
        // SAFETY: the blocks are mapped while `self` lives, hold only atomics, and start zeroed.
        unsafe { &*(self.controls as *const ControlBlock).add(rank) }
    }

    /// This PE's control block.
    #[inline]
    pub fn own_control(&self) -> &ControlBlock {
        self.control(self.local_rank)
    }
}

/// Maps the whole segment for the local peer `rank`, with the heaps inaccessible at first.
fn map_segment(file: BorrowedFd<'_>, layout: Layout, rank: usize) -> std::io::Result<Mapping> {
    let own_heap = layout.heap_offset(rank);
    let mapping = Mapping::reserve_aligning(layout.len(), own_heap, layout.alignment())?;
    let whole = mapping.addresses();
    // SAFETY: the reservation is new, so nothing uses it.
    unsafe { mapping::map_over(whole.clone(), ProtFlags::empty(), MapFlags::SHARED, file, 0) }?;
    mapping::allow_access(whole.start + layout.control_offset()..whole.end)?;
    mapping::set_dumped(whole, false);
    Ok(mapping)
}
