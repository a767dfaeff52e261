//! Memory mappings, memory files and `madvise`.
//!
//! Every call that changes what backs an address goes through libc. The registration caches of
//! libfabric and UCX hook its functions, and after a raw system call would go on using the old pages.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::fs::{MemfdFlags, Mode, OFlags, RawDir};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

/// The size of a huge page.
pub const HUGE_PAGE: usize = 2 << 20;
/// The protection of ordinary memory.
pub const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);

/// A range of addresses, unmapped on drop.
pub struct Mapping {
    /// The first address.
    pub start: usize,
    /// The length in bytes.
    pub len: usize,
}

impl Mapping {
    /// Inaccessible addresses that start at a multiple of `align`.
    pub fn reserve(len: usize, align: usize) -> io::Result<Self> {
        Self::reserve_aligning(len, 0, align)
    }

    /// As [`Self::reserve`], where the multiple is at `offset`.
    pub fn reserve_aligning(len: usize, offset: usize, align: usize) -> io::Result<Self> {
        let padded = Self::anonymous(len.saturating_add(align), ProtFlags::empty())?;
        let padded = std::mem::ManuallyDrop::new(padded).addresses();
        let start = (padded.start + offset).next_multiple_of(align) - offset;
        for excess in [padded.start..start, start + len..padded.end] {
            let (start, len) = (excess.start, excess.len());
            drop(Self { start, len });
        }
        Ok(Self { start, len })
    }

    /// Private, zeroed memory, which is not committed until touched.
    pub fn anonymous(len: usize, protection: ProtFlags) -> io::Result<Self> {
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: the kernel picks unused addresses.
        let start = unsafe { map(0..len, protection, flags, None) }?;
        Ok(Self { start, len })
    }

    /// `len` bytes of `file` from `offset`, shared and writable.
    pub fn of_file(file: BorrowedFd<'_>, offset: usize, len: usize) -> io::Result<Self> {
        // SAFETY: the kernel picks unused addresses.
        let start = unsafe { map(0..len, READ_WRITE, MapFlags::SHARED, Some((file, offset))) }?;
        Ok(Self { start, len })
    }

    /// The addresses that it covers.
    pub fn addresses(&self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: `self` owns the range, and no pointer into it outlives `self`.
            unsafe { libc::munmap(self.start as *mut c_void, self.len) };
        }
    }
}

/// A file in memory, with no name in any file system and no pages yet.
pub fn memory_file(name: &str, len: usize) -> io::Result<OwnedFd> {
    // Growing a file past this limit raises a signal, not an error.
    let limit = getrlimit(Resource::Fsize).current;
    if limit.is_some_and(|limit| limit < len as u64) {
        let message = format!("the file size limit is under {len} bytes: raise `ulimit -f`");
        return Err(io::Error::other(message));
    }
    let file = rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC)?;
    rustix::fs::ftruncate(&file, len as u64)?;
    Ok(file)
}

/// An open memory file. The application may close its descriptor without notice.
pub struct MemoryFile {
    descriptor: OwnedFd,
    /// Identifies it in every process that has it open.
    pub inode: u64,
    /// Its size when it was opened.
    pub len: usize,
}

impl MemoryFile {
    /// Takes over `descriptor`.
    pub fn new(descriptor: OwnedFd) -> io::Result<Self> {
        let stat = rustix::fs::fstat(&descriptor)?;
        Ok(Self {
            descriptor,
            inode: stat.st_ino,
            len: stat.st_size as usize,
        })
    }

    /// Its descriptor, unless the program has closed that.
    pub fn open(&self) -> Option<BorrowedFd<'_>> {
        Some(self.as_fd()).filter(|&file| is_memory_file(file, self.inode))
    }

    /// A descriptor that any part of the process has for the memory file `inode`.
    pub fn find(inode: u64) -> Option<BorrowedFd<'static>> {
        // This does not allocate, because it runs in a fork handler.
        let flags = OFlags::RDONLY | OFlags::CLOEXEC;
        let directory = rustix::fs::open(c"/proc/self/fd", flags, Mode::empty()).ok()?;
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut entries = RawDir::new(directory, &mut buffer);
        loop {
            let entry = entries.next()?.ok()?;
            let Ok(number) = entry.file_name().to_str().ok()?.parse() else {
                continue;
            };
            // SAFETY: it is only inspected, and kept only if it is the file of a runtime, which
            // stays open while that runtime's memory is in use.
            let file = unsafe { BorrowedFd::borrow_raw(number) };
            if is_memory_file(file, inode) {
                return Some(file);
            }
        }
    }
}

impl AsFd for MemoryFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}

fn is_memory_file(file: BorrowedFd<'_>, inode: u64) -> bool {
    rustix::fs::fstat(file).is_ok_and(|stat| stat.st_ino == inode && stat.st_nlink == 0)
        && rustix::fs::fcntl_get_seals(file).is_ok()
}

/// Replaces whatever is at `range` with `file` from `offset`.
///
/// # Safety
/// All users of `range` expect the file's contents there.
pub unsafe fn map_over(
    range: Range<usize>,
    protection: ProtFlags,
    sharing: MapFlags,
    file: BorrowedFd<'_>,
    offset: usize,
) -> io::Result<()> {
    let flags = sharing | MapFlags::FIXED | MapFlags::NORESERVE;
    // SAFETY: the caller guarantees that the old contents of `range` may be replaced.
    unsafe { map(range, protection, flags, Some((file, offset))) }.map(drop)
}

/// Moves the pages at `source` over `dest`.
///
/// # Safety
/// Nothing else uses `source`, and all users of `dest` expect its contents there.
pub unsafe fn move_over(dest: Range<usize>, source: usize) -> io::Result<()> {
    let (flags, len) = (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, dest.len());
    // SAFETY: the caller guarantees that both ranges may change.
    address(unsafe { libc::mremap(source as *mut c_void, len, len, flags, dest.start) }).map(drop)
}

/// `mmap` of a file from an offset, or else of anonymous memory.
unsafe fn map(
    range: Range<usize>,
    protection: ProtFlags,
    flags: MapFlags,
    file: Option<(BorrowedFd<'_>, usize)>,
) -> io::Result<usize> {
    let (kind, file, offset) = match file {
        Some((file, offset)) => (0, file.as_raw_fd(), offset as libc::off_t),
        None => (libc::MAP_ANONYMOUS, -1, 0),
    };
    let (start, len) = (range.start as *mut c_void, range.len());
    let (protection, flags) = (protection.bits() as c_int, flags.bits() as c_int | kind);
    // SAFETY: with `MAP_FIXED`, the caller guarantees that the old contents may be replaced.
    address(unsafe { libc::mmap(start, len, protection, flags, file, offset) })
}

fn address(result: *mut c_void) -> io::Result<usize> {
    match result {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize),
    }
}

/// `madvise`.
///
/// # Safety
/// If the advice drops contents, those of `range` are of no further use.
pub unsafe fn advise(range: Range<usize>, advice: c_int) -> io::Result<()> {
    // SAFETY: the caller guarantees that the advice destroys nothing of use.
    match unsafe { libc::madvise(range.start as *mut c_void, range.len(), advice) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Has forked children get the shared mappings in `range`. RDMA libraries withhold all that they
/// register, which only private memory needs.
pub fn keep_in_children(range: Range<usize>) {
    // SAFETY: this advice does not change the contents. It fails only for gaps in the range.
    let _ = unsafe { advise(range, libc::MADV_DOFORK) };
}

/// Makes `range` readable and writable.
pub fn allow_access(range: Range<usize>) -> io::Result<()> {
    let access = MprotectFlags::READ | MprotectFlags::WRITE;
    // SAFETY: allowing more access cannot invalidate any use of the range.
    Ok(unsafe { mm::mprotect(range.start as *mut c_void, range.len(), access) }?)
}

/// Includes `range` in core dumps, or excludes it.
pub fn set_dumped(range: Range<usize>, dumped: bool) {
    let advice = match dumped {
        true => libc::MADV_DODUMP,
        false => libc::MADV_DONTDUMP,
    };
    // SAFETY: this advice does not change the contents. Without it, a core dump is only larger.
    let _ = unsafe { advise(range, advice) };
}

/// Faults in the pages of `range` now, on this thread's NUMA node. With `huge_pages` it uses
/// those where it can.
pub fn populate(range: Range<usize>, huge_pages: bool) -> io::Result<()> {
    if huge_pages {
        populate_huge(range.clone());
    }
    // SAFETY: this advice does not change the contents.
    match unsafe { advise(range.clone(), libc::MADV_POPULATE_WRITE) } {
        // Before Linux 5.14. Reading a shared file's hole also gives it a page.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
            for page in range.step_by(rustix::param::page_size()) {
                // SAFETY: callers pass mapped, readable memory.
                unsafe { (page as *const u8).read_volatile() };
            }
            Ok(())
        }
        result => result,
    }
}

/// Backs the whole huge pages in `range` as such, where the kernel can (Linux 6.1).
fn populate_huge(range: Range<usize>) {
    const MADV_COLLAPSE: i32 = 25;
    for index in range.start.div_ceil(HUGE_PAGE)..range.end / HUGE_PAGE {
        let start = index * HUGE_PAGE;
        // The kernel collapses only a range that has a page, and fills the rest with zeros.
        let has_page = populate(start..start + rustix::param::page_size(), false).is_ok();
        // SAFETY: this advice does not change the contents.
        if !has_page || unsafe { advise(start..start + HUGE_PAGE, MADV_COLLAPSE) }.is_err() {
            return;
        }
    }
}

/// Whether a fault gives a shared file a huge page, after [`advise_huge_pages`]. By default it does not.
pub fn faults_give_huge_pages() -> bool {
    let setting = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/shmem_enabled");
    setting.is_ok_and(|it| !it.contains("[never]") && !it.contains("[deny]"))
}

/// Asks that faults in `range` give huge pages.
pub fn advise_huge_pages(range: Range<usize>) {
    // SAFETY: this advice does not change the contents. Without it, pages are only smaller.
    let _ = unsafe { advise(range, libc::MADV_HUGEPAGE) };
}

/// Has the pages of a shared `range` come from where this thread's own would, whoever touches them.
pub fn place_here(range: Range<usize>) -> io::Result<()> {
    const NODES: usize = 1024;
    let (mut mode, mut nodes, mut own) = (0 as libc::c_int, [0u64; NODES / 64], 0u32);
    let check = |code| match code {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    };
    let (start, len, none) = (range.start, range.len(), 0usize);
    // SAFETY: each call gets live locals of the sizes that it is told, and none changes contents.
    unsafe {
        let (mode_out, mask) = (&raw mut mode, &raw mut nodes);
        check(libc::syscall(
            libc::SYS_get_mempolicy,
            mode_out,
            mask,
            NODES,
            none,
            none,
        ))?;
        if mode == libc::MPOL_DEFAULT || mode == libc::MPOL_LOCAL {
            check(libc::syscall(libc::SYS_getcpu, none, &raw mut own, none))?;
            mode = libc::MPOL_PREFERRED;
            nodes[own as usize / 64] = 1 << (own % 64);
        }
        check(libc::syscall(
            libc::SYS_mbind,
            start,
            len,
            mode,
            &raw const nodes,
            NODES,
            none,
        ))
    }
}

/// Gives the pages of a shared mapping back to the kernel.
///
/// # Safety
/// The contents of `range` must be of no further use.
pub unsafe fn discard(range: Range<usize>) {
    // SAFETY: the caller guarantees that the contents are unused. A failure only wastes memory.
    let _ = unsafe { advise(range, libc::MADV_REMOVE) };
}

/// The whole pages that hold `memory`.
pub fn pages_of(memory: Range<usize>) -> Range<usize> {
    let page = rustix::param::page_size();
    memory.start / page * page..memory.end.next_multiple_of(page)
}
