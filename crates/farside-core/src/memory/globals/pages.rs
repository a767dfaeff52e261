//! Copies live pages. The kernel does the copying, since sanitizers would object to our reading
//! the padding between variables.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::FileExt;

use rustix::fs::SeekFrom;
use rustix::mm::MremapFlags;

use crate::memory::mapping::{Mapping, READ_WRITE};

/// Whether no part of `segments` is a shared mapping.
pub(super) fn are_private(segments: &[Range<usize>]) -> bool {
    let shares_a_segment = |line: &str| {
        let mut words = line.split([' ', '-']);
        let mut address = || usize::from_str_radix(words.next()?, 16).ok();
        let (start, end) = (address()?, address()?);
        let shared = line.split(' ').nth(1)?.ends_with('s');
        Some(
            shared
                && segments
                    .iter()
                    .any(|segment| start < segment.end && segment.start < end),
        )
    };
    std::fs::read("/proc/self/maps").is_ok_and(|maps| {
        !String::from_utf8_lossy(&maps)
            .lines()
            .any(|line| shares_a_segment(line) == Some(true))
    })
}

/// The parts of `segment` that may hold anything but zeros: all up to `file_end`, and beyond it
/// the pages that are present or swapped.
pub(super) fn holding_data(segment: Range<usize>, file_end: usize) -> Vec<Range<usize>> {
    const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
    /// A tail this short is copied whole, which also covers pages that this scan itself touches.
    const NOT_WORTH_SCANNING: usize = 64 << 10;
    let page = rustix::param::page_size();
    let anonymous = file_end
        .next_multiple_of(page)
        .clamp(segment.start, segment.end)..segment.end;
    if anonymous.len() <= NOT_WORTH_SCANNING {
        return vec![segment];
    }
    let mut runs = Vec::from([segment.start..anonymous.start; 1]);
    let mut entries = vec![0u64; 4096];
    let pagemap = File::open("/proc/self/pagemap");
    for start in anonymous.clone().step_by(entries.len() * page) {
        let entries = &mut entries[..((anonymous.end - start) / page).min(4096)];
        let position = (start / page * size_of::<u64>()) as u64;
        if !pagemap.as_ref().is_ok_and(|map| {
            map.read_exact_at(bytemuck::cast_slice_mut(entries), position)
                .is_ok()
        }) {
            return vec![segment];
        }
        for (index, _) in entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| *entry & PRESENT_OR_SWAPPED != 0)
        {
            let address = start + index * page;
            match runs.last_mut() {
                Some(run) if run.end == address => run.end += page,
                _ => runs.push(address..address + page),
            }
        }
    }
    runs
}

pub(super) fn write_to_file(
    pages: Range<usize>,
    file: BorrowedFd<'_>,
    offset: usize,
) -> io::Result<()> {
    // SAFETY: the pages are mapped, and nothing writes them while the one thread is here.
    let mut rest = unsafe { std::slice::from_raw_parts(pages.start as *const u8, pages.len()) };
    while !rest.is_empty() {
        let written = rustix::io::pwrite(file, rest, (offset + pages.len() - rest.len()) as u64)?;
        rest = &rest[written..];
    }
    Ok(())
}

/// A copy of `segment`, which maps `file` from `offset`. The file's holes cost nothing.
pub(super) fn private_copy(
    segment: Range<usize>,
    file: Option<BorrowedFd<'_>>,
    offset: usize,
) -> io::Result<Mapping> {
    let copy = Mapping::anonymous(segment.len(), READ_WRITE)?;
    // SAFETY: the mapping is new and ours.
    let bytes = unsafe { std::slice::from_raw_parts_mut(copy.start as *mut u8, copy.len) };
    let Some(file) = file else {
        File::open("/proc/self/mem")?.read_exact_at(bytes, segment.start as u64)?;
        return Ok(copy);
    };
    let end = (offset + segment.len()) as u64;
    let mut position = offset as u64;
    loop {
        position = match rustix::fs::seek(file, SeekFrom::Data(position)) {
            Ok(data) if data < end => data,
            Ok(_) | Err(rustix::io::Errno::NXIO) => return Ok(copy),
            Err(error) => return Err(error.into()),
        };
        let hole = rustix::fs::seek(file, SeekFrom::Hole(position))?.min(end);
        let run = &mut bytes[position as usize - offset..hole as usize - offset];
        position +=
            rustix::io::retry_on_intr(|| rustix::io::pread(file, &mut *run, position))? as u64;
    }
}

/// Moves `copy` to `address`, over what is there, and leaves it empty.
///
/// # Safety
/// Whoever uses `address` must expect the copy's contents there.
pub(super) unsafe fn replace(address: usize, copy: &mut Mapping) -> io::Result<()> {
    let len = std::mem::take(&mut copy.len);
    // SAFETY: the caller's duty; `copy` has given up its range.
    unsafe {
        rustix::mm::mremap_fixed(
            copy.start as *mut c_void,
            len,
            len,
            MremapFlags::MAYMOVE,
            address as *mut c_void,
        )
    }?;
    Ok(())
}
