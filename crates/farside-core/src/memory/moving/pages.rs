//! Copies live pages into a file and back. The kernel does the copying, since sanitizers would
//! object to our reading the padding between variables.
//!
//! Nothing here allocates or sets `errno`: either could write the pages that are being copied.

use std::ffi::c_void;
use std::io;
use std::ops::Range;
use std::os::fd::BorrowedFd;

use rustix::fs::{FallocateFlags, SeekFrom};
use rustix::mm::{MapFlags, MsyncFlags};

use super::maps;
use crate::memory::mapping::{self, READ_WRITE};

/// The most memory that exists twice during a move.
const STEP: usize = 16 << 20;

/// Where pages lie in a file.
#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub file: BorrowedFd<'a>,
    /// What to add to an address to get its offset.
    pub bias: usize,
}

impl Store<'_> {
    /// Replaces private `pages` with the file, which has only zeros there so far. After a failure
    /// each page has its contents, in one place or the other.
    ///
    /// # Safety
    /// Nothing else writes the pages meanwhile.
    pub(super) unsafe fn take(self, pages: Range<usize>, anonymous: bool) -> io::Result<()> {
        for step in steps(pages) {
            match anonymous {
                true => each_touched(step.clone(), |run| self.write(run))?,
                false => self.write(step.clone())?,
            }
            let offset = self.offset(step.start) as usize;
            // SAFETY: the file now has the pages' contents.
            let mapped = unsafe {
                mapping::map_over(
                    step.clone(),
                    READ_WRITE,
                    MapFlags::SHARED,
                    self.file,
                    offset,
                )
            };
            mapped.inspect_err(|_| abort_unless_mapped(&step))?;
        }
        Ok(())
    }

    /// Replaces `pages`, which map the file, with private memory.
    ///
    /// # Safety
    /// Nothing else reads or writes the pages meanwhile.
    pub(super) unsafe fn give_back(self, pages: Range<usize>) -> io::Result<()> {
        // Memory made in place merges with the mappings beside it, as a copy moved here would not.
        // SAFETY: the contents follow before anyone looks.
        unsafe {
            let flags = MapFlags::PRIVATE | MapFlags::FIXED;
            rustix::mm::mmap_anonymous(pages.start as *mut c_void, pages.len(), READ_WRITE, flags)
        }
        .inspect_err(|_| abort_unless_mapped(&pages))?;
        let copied = self.each_stored(pages, |run| {
            steps(run).try_for_each(|step| {
                // SAFETY: the caller's duty.
                unsafe { self.read(step.clone(), step.start) }.map(|()| self.erase(step))
            })
        });
        copied.inspect_err(|_| abort())
    }

    /// Frees the file's copy of `pages`.
    pub fn erase(self, pages: Range<usize>) {
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        // A memory file without seals has no cause to refuse.
        let _ = rustix::fs::fallocate(
            self.file,
            flags,
            self.offset(pages.start),
            pages.len() as u64,
        );
    }

    /// Visits the parts of `pages` that are not holes in the file.
    pub(super) fn each_stored(
        self,
        pages: Range<usize>,
        mut visit: impl FnMut(Range<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut position, end) = (self.offset(pages.start), self.offset(pages.end));
        while position < end {
            let data = match rustix::fs::seek(self.file, SeekFrom::Data(position)) {
                Ok(data) if data < end => data,
                Ok(_) | Err(rustix::io::Errno::NXIO) => break,
                Err(error) => return Err(error.into()),
            };
            position = rustix::fs::seek(self.file, SeekFrom::Hole(data))?.min(end);
            visit(
                (data as usize).wrapping_sub(self.bias)
                    ..(position as usize).wrapping_sub(self.bias),
            )?;
        }
        Ok(())
    }

    /// # Safety
    /// As many bytes as `pages` has are writable at `dest`, and unused.
    pub(super) unsafe fn read(self, pages: Range<usize>, dest: usize) -> io::Result<()> {
        // SAFETY: the caller's duty.
        let mut rest = unsafe { std::slice::from_raw_parts_mut(dest as *mut u8, pages.len()) };
        while !rest.is_empty() {
            let offset = self.offset(pages.end - rest.len());
            match rustix::io::retry_on_intr(|| rustix::io::pread(self.file, &mut *rest, offset))? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => rest = &mut rest[read..],
            }
        }
        Ok(())
    }

    fn write(self, pages: Range<usize>) -> io::Result<()> {
        // SAFETY: the pages are mapped, and nothing writes them during a move.
        let mut rest = unsafe { std::slice::from_raw_parts(pages.start as *const u8, pages.len()) };
        while !rest.is_empty() {
            let offset = self.offset(pages.end - rest.len());
            rest =
                &rest[rustix::io::retry_on_intr(|| rustix::io::pwrite(self.file, rest, offset))?..];
        }
        Ok(())
    }

    fn offset(self, address: usize) -> u64 {
        address.wrapping_add(self.bias) as u64
    }
}

fn steps(pages: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let end = pages.end;
    pages
        .step_by(STEP)
        .map(move |start| start..end.min(start + STEP))
}

/// Visits the anonymous `pages` that may hold anything but zeros: those present or swapped.
fn each_touched(
    pages: Range<usize>,
    mut visit: impl FnMut(Range<usize>) -> io::Result<()>,
) -> io::Result<()> {
    const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
    const NOT_WORTH_SCANNING: usize = 64 << 10;
    const BATCH: usize = 512;
    let pagemap = (pages.len() > NOT_WORTH_SCANNING).then(|| maps::open(c"/proc/self/pagemap"));
    let Some(Ok(pagemap)) = pagemap else {
        return visit(pages);
    };
    let page = rustix::param::page_size();
    let mut entries = [0u64; BATCH];
    for mut address in pages.clone().step_by(BATCH * page) {
        let entries = &mut entries[..((pages.end - address) / page).min(BATCH)];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(entries);
        if rustix::io::pread(
            &pagemap,
            &mut *bytes,
            (address / page * size_of::<u64>()) as u64,
        ) != Ok(bytes.len())
        {
            entries.fill(PRESENT_OR_SWAPPED);
        }
        let is_touched = |entry: &u64| entry & PRESENT_OR_SWAPPED != 0;
        for run in entries.chunk_by(|one, next| is_touched(one) == is_touched(next)) {
            if is_touched(&run[0]) {
                visit(address..address + run.len() * page)?;
            }
            address += run.len() * page;
        }
    }
    Ok(())
}

/// A failed `mmap` may have removed the old pages already.
fn abort_unless_mapped(pages: &Range<usize>) {
    // SAFETY: this only asks whether the range is mapped.
    if unsafe { rustix::mm::msync(pages.start as *mut c_void, pages.len(), MsyncFlags::ASYNC) }
        .is_err()
    {
        abort();
    }
}

fn abort() -> ! {
    let message = b"farside: cannot remap the program's memory; set FARSIDE_MOVE_MEMORY=0\n";
    // SAFETY: the message is readable. Paused threads may hold the locks of any other way to print.
    unsafe { libc::write(2, message.as_ptr().cast(), message.len()) };
    std::process::abort()
}
