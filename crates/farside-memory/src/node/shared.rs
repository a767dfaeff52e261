//! Memory that one PE allocates and its local peers map on demand.
//!
//! Small blocks come from the scratch area. Large ones come from the node's sparse file, in which
//! each PE has a range as long as its address space. A page's offset in that range is its virtual
//! address, so the file needs no allocator and no size limit.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use farside_os::mapping::{self, HUGE_PAGE, Mapping, MemoryFile, READ_WRITE, pages_of};
use farside_os::maps::{self, Area};
use farside_os::{Error, ErrorKind, Result, limits};
use rustix::mm::MapFlags;

use super::{NodeMemory, Scratch};

/// The name of both of a node's files, in every copy of this library.
pub(super) const NODE_FILE: &str = "farside-node";
/// Linux gives a program no higher address unless it asks.
const SPAN: usize = 1 << 48;
/// Smaller allocations come from the scratch area, which needs no system call.
const SMALLEST_MAPPING: usize = 64 << 10;

/// A byte of one of the memory files that a node's PEs have open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Location {
    /// The file's inode, or 0 for memory that is in no such file.
    pub file: u64,
    /// From the start of the file.
    pub offset: usize,
}

impl Location {
    /// The location of memory that peers cannot map.
    pub const PRIVATE: Self = Self { file: 0, offset: 0 };

    /// Where `memory` lies, if any copy of this library in the process has allocated it. Only the
    /// kernel's list of mappings covers the allocations of all copies.
    pub fn of(node: &NodeMemory, memory: Range<usize>) -> Location {
        if node.at(0) as usize <= memory.start && node.offset_of(memory.end) <= node.layout.len() {
            return Location::in_segment(node, memory.start);
        }
        let (mut found, mut len) = (None, 0);
        // If the list cannot be read, peers access the memory through messages.
        let _ = maps::each_area_in(memory.clone(), |area| {
            let start = Location {
                file: area.inode,
                offset: memory.start.wrapping_add(area.bias()),
            };
            if is_node_memory(&area) && *found.get_or_insert(start) == start {
                len += area.within(&memory).map_or(0, |part| part.len());
            }
        });
        found.filter(|_| len == memory.len()).unwrap_or_default()
    }

    /// Whether every PE of `node` is sure to have its file.
    pub fn is_in_files_of(self, node: &NodeMemory) -> bool {
        [node.file.inode, node.sparse.inode].contains(&self.file)
    }

    fn in_segment(node: &NodeMemory, address: usize) -> Self {
        Self {
            file: node.file.inode,
            offset: node.offset_of(address),
        }
    }

    /// The byte that lies `bytes` further on.
    pub fn advanced(self, bytes: usize) -> Self {
        Self {
            offset: self.offset + bytes,
            ..self
        }
    }
}

/// A mapping of part of a memory file in this process.
pub struct View {
    file: u64,
    offsets: Range<usize>,
    bias: usize,
    _mapping: Option<Mapping>,
}

impl View {
    /// Maps `len` bytes from `start`, unless they are mapped already. They get an address that is a
    /// multiple of `align` if their owner's is one. `None` if this process does not have their file.
    pub fn new(
        node: &NodeMemory,
        start: Location,
        len: usize,
        align: usize,
    ) -> Result<Option<View>> {
        let Location { file, offset } = start;
        if file == node.file.inode && (node.at(offset) as usize).is_multiple_of(align) {
            return Ok(Some(View {
                file,
                offsets: 0..node.layout.len(),
                bias: (node.at(0) as usize).wrapping_neg(),
                _mapping: None,
            }));
        }
        let closed =
            || Error::invalid("the program has closed the descriptor of the node's memory");
        let descriptor = match file {
            0 => None,
            _ if file == node.file.inode => Some(node.file.open().ok_or_else(closed)?),
            _ if file == node.sparse.inode => Some(node.sparse.open().ok_or_else(closed)?),
            _ => MemoryFile::find(file),
        };
        let Some(descriptor) = descriptor else {
            return Ok(None);
        };
        // Huge pages need addresses that are aligned as their offsets are.
        let first = match len >= HUGE_PAGE {
            true => offset / HUGE_PAGE * HUGE_PAGE,
            false => pages_of(offset..offset).start,
        };
        let action = "map a local peer's memory (is `ulimit -v` or vm.max_map_count too low?)";
        let mapping = map(descriptor, offset + len - first, align, |_| first);
        let mapping = mapping.map_err(Error::system(action))?;
        mapping::set_dumped(mapping.addresses(), false);
        Ok(Some(View {
            file,
            offsets: first..offset + len,
            bias: first.wrapping_sub(mapping.start),
            _mapping: Some(mapping),
        }))
    }

    /// Whether it maps `len` bytes from a location.
    #[inline]
    pub fn holds(&self, Location { file, offset }: Location, len: usize) -> bool {
        file == self.file && self.offsets.start <= offset && offset + len <= self.offsets.end
    }

    /// The address of a `location` that it holds.
    #[inline]
    pub fn at(&self, location: Location) -> *mut u8 {
        location.offset.wrapping_sub(self.bias) as *mut u8
    }
}

/// Memory that local peers can map. Its first contents are unspecified, and it is freed on drop.
pub struct SharedMemory {
    node: Arc<NodeMemory>,
    address: usize,
    /// Where its first byte lies.
    pub location: Location,
    backing: Backing,
}

enum Backing {
    Scratch { _block: Scratch },
    Sparse(Mapping),
}

impl SharedMemory {
    /// `len` bytes at a multiple of `align`, with their pages committed.
    pub fn allocate(node: &Arc<NodeMemory>, len: usize, align: usize) -> Result<Self> {
        node.job.check_member()?;
        check_free(len, len)?;
        let memory = Self::reserve(node, len, align)?;
        Self::commit(node, memory.address, len)?;
        Ok(memory)
    }

    /// As [`Self::allocate`], but the pages are not committed until [`Self::commit`].
    pub fn reserve(node: &Arc<NodeMemory>, len: usize, align: usize) -> Result<SharedMemory> {
        if !align.is_power_of_two() {
            let message = format!("the alignment {align} is not a power of two");
            return Err(Error::invalid(message));
        }
        let memory = |address, location, backing| SharedMemory {
            node: Arc::clone(node),
            address,
            location,
            backing,
        };
        let padded = len.saturating_add(align - 1);
        let sparse = || node.sparse.open().filter(|_| node.sparse.len > 0);
        if padded < SMALLEST_MAPPING || sparse().is_none() {
            if let Ok(block) = Scratch::new(node, padded) {
                let address = (block.as_ptr() as usize).next_multiple_of(align);
                let location = Location::in_segment(node, address);
                let backing = Backing::Scratch { _block: block };
                return Ok(memory(address, location, backing));
            }
            let reason = "the node's shared memory cannot grow under `ulimit -f`";
            sparse().ok_or_else(|| no_memory(len, reason))?;
        }
        let file = sparse()
            .filter(|_| padded < SPAN)
            .ok_or_else(|| no_memory(len, "no address space is so large"))?;
        let offset_of = |address| node.local_rank * SPAN + address;
        let mapping =
            map(file, len.max(1), align, offset_of).map_err(|cause| no_memory(len, cause))?;
        let location = Location {
            file: node.sparse.inode,
            offset: offset_of(mapping.start),
        };
        Ok(memory(mapping.start, location, Backing::Sparse(mapping)))
    }

    /// Commits `len` bytes of shared memory, on this thread's NUMA node.
    pub fn commit(node: &NodeMemory, address: usize, len: usize) -> Result<()> {
        if len < SMALLEST_MAPPING {
            return Ok(());
        }
        let pages = pages_of(address..address + len);
        node.populate(pages).map_err(|cause| no_memory(len, cause))
    }

    /// Its first byte.
    pub fn as_ptr(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        if let (Backing::Sparse(mapping), false) = (&self.backing, self.node.job.is_forked()) {
            // SAFETY: the memory is being freed. Locked pages could not be discarded.
            unsafe {
                let _ = rustix::mm::munlock(mapping.start as *mut _, mapping.len);
                mapping::discard(mapping.addresses());
            }
        }
    }
}

/// The sparse file for a node of `pes`. Under a limit on the size of files it is empty.
pub(super) fn create_sparse_file(pes: usize) -> io::Result<OwnedFd> {
    mapping::memory_file(NODE_FILE, pes.saturating_mul(SPAN))
        .or_else(|_| mapping::memory_file(NODE_FILE, 0))
}

/// Refuses `len` bytes unless the machine has `total` free. Committing too much of a memory file
/// returns no error, but triggers the OOM killer.
pub fn check_free(len: usize, total: usize) -> Result<()> {
    match total > HUGE_PAGE && total > limits::available_memory() {
        true => Err(no_memory(len, "the node has too little free memory")),
        false => Ok(()),
    }
}

fn no_memory(size: usize, reason: impl ToString) -> Error {
    let reason = reason.to_string();
    ErrorKind::NoLocalMemory { size, reason }.into()
}

/// In a forked child: makes its mappings of the node's files copy-on-write. It does not allocate.
pub fn make_private_in_child() {
    // If the list cannot be read, each runtime still protects its own heap.
    let _ = maps::each_area(|area| {
        let file = is_node_memory(&area).then(|| MemoryFile::find(area.inode));
        if let Some(file) = file.flatten() {
            let (pages, flags) = (area.addresses, MapFlags::PRIVATE);
            // SAFETY: the same contents stay at the same addresses.
            let _ =
                unsafe { mapping::map_over(pages.clone(), READ_WRITE, flags, file, area.offset) };
            mapping::set_dumped(pages, false);
        }
    });
}

fn is_node_memory(area: &Area<'_>) -> bool {
    area.access == b"rw-s" && area.maps_memory_file(NODE_FILE)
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
    let (pages, offset) = (mapping.addresses(), offset(mapping.start));
    // SAFETY: the reservation is new, so nothing uses it.
    unsafe { mapping::map_over(pages, READ_WRITE, MapFlags::SHARED, file, offset) }?;
    Ok(mapping)
}
