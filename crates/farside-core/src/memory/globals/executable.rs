//! Finds the executable's data in its program headers.

use std::ffi::{c_int, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use libc::{Elf64_Phdr, PF_W, PT_GNU_RELRO, PT_LOAD, PT_NOTE};

use super::Globals;

/// The executable's segments and identity, with no file.
pub(super) fn describe() -> Globals {
    let (bias, headers) = program_headers();
    let addresses = |header: &Elf64_Phdr| {
        let start = bias + header.p_vaddr as usize;
        start..start + header.p_memsz as usize
    };
    let relro = headers
        .iter()
        .find(|header| header.p_type == PT_GNU_RELRO)
        .map_or(0..0, addresses);

    let mut globals = Globals::default();
    let mut identity = DefaultHasher::new();
    for header in headers {
        let range = addresses(header);
        (header.p_type, header.p_vaddr, header.p_memsz).hash(&mut identity);
        match header.p_type {
            // The notes hold the build ID.
            // SAFETY: an executable's notes lie in a loaded, readable segment.
            PT_NOTE => unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) }
                .hash(&mut identity),
            PT_LOAD if header.p_flags & PF_W == 0 => globals.constants.push(range),
            PT_LOAD => {
                // The loader protects the whole pages of RELRO, which opens its segment.
                let start = if range.contains(&relro.start) {
                    relro.end
                } else {
                    range.start
                };
                if start < range.end {
                    add_pages(
                        &mut globals.segments,
                        crate::memory::pages_of(start..range.end),
                    );
                }
            }
            _ => {}
        }
    }
    globals.program = identity.finish();
    globals
}

fn add_pages(segments: &mut Vec<Range<usize>>, pages: Range<usize>) {
    match segments.last_mut() {
        Some(last) if pages.start < last.end => last.end = pages.end,
        _ => segments.push(pages),
    }
}

/// The executable's load bias and program headers.
fn program_headers() -> (usize, &'static [Elf64_Phdr]) {
    type Found = (usize, &'static [Elf64_Phdr]);
    unsafe extern "C" fn take_first(
        info: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record, and the first is the executable's, whose
        // headers stay mapped. `found` is the variable below.
        unsafe {
            let headers =
                std::slice::from_raw_parts((*info).dlpi_phdr, usize::from((*info).dlpi_phnum));
            *found.cast::<Found>() = ((*info).dlpi_addr as usize, headers);
        }
        1
    }
    let mut found: Found = (0, &[]);
    // SAFETY: the callback matches its argument.
    unsafe { libc::dl_iterate_phdr(Some(take_first), (&raw mut found).cast()) };
    found
}
