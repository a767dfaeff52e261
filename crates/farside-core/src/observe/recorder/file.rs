//! A file that is mapped shared, and grows up to a limit.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{Ordering::Release, compiler_fence};

use bytemuck::Pod;
use farside_boot::profile::Header;
use rustix::mm::{MapFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

const SMALLEST: usize = 4096;
const LARGEST_STEP: usize = 1 << 20;

pub(super) struct Mapped {
    file: File,
    start: *mut u8,
    /// The length of the mapping, of which the file fills `allocated`.
    limit: usize,
    allocated: usize,
    /// Others can write to the file, so its header is not trusted for this.
    len: usize,
    is_full: bool,
}

// SAFETY: it owns the mapping.
unsafe impl Send for Mapped {}

impl Mapped {
    /// `file` is empty, and open for reading and writing.
    pub fn new(file: File, limit: usize, header: Header) -> io::Result<Self> {
        // Passing this limit would raise a signal.
        let allowed = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX);
        if allowed < SMALLEST as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let limit = limit.clamp(SMALLEST, allowed as usize);
        let len = size_of::<Header>();
        let header = Header {
            len: len as u64,
            ..header
        };
        let mut page = bytemuck::bytes_of(&header).to_vec();
        page.resize(SMALLEST, 0);
        file.write_all_at(&page, 0)?;
        let (access, anywhere) = (ProtFlags::READ | ProtFlags::WRITE, std::ptr::null_mut());
        // SAFETY: the kernel chooses the address, so nothing is replaced.
        let start =
            unsafe { rustix::mm::mmap(anywhere, limit, access, MapFlags::SHARED, &file, 0) };
        Ok(Self {
            start: start?.cast(),
            file,
            limit,
            allocated: SMALLEST,
            len,
            is_full: false,
        })
    }

    pub fn header(&mut self) -> &mut Header {
        self.at(0)
    }

    pub fn at<T: Pod>(&mut self, offset: usize) -> &mut T {
        bytemuck::from_bytes_mut(&mut self.bytes()[offset..][..size_of::<T>()])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Returns where the bytes lie, unless the file has reached its limit or the disk is full.
    pub fn append(&mut self, bytes: &[u8]) -> Option<usize> {
        let (offset, end) = (self.len, self.len + bytes.len());
        while end > self.allocated {
            self.is_full = self.is_full || !self.grow();
            if self.is_full {
                return None;
            }
        }
        self.bytes()[offset..end].copy_from_slice(bytes);
        // The process may be killed between any two stores.
        compiler_fence(Release);
        (self.len, self.header().len) = (end, end as u64);
        Some(offset)
    }

    /// Writes real zeros, since a store into a hole on a full disk would raise a signal.
    #[cold]
    fn grow(&mut self) -> bool {
        let step = (self.limit - self.allocated).min(self.allocated.min(LARGEST_STEP));
        let written = (self.file).write_all_at(&vec![0; step], self.allocated as u64);
        self.allocated += if written.is_ok() { step } else { 0 };
        written.is_ok() && step > 0
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: so much of the mapping lies in the file, and only we write to it.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.allocated) }
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and all references to it have ended.
        let _ = unsafe { rustix::mm::munmap(self.start.cast(), self.limit) };
    }
}
