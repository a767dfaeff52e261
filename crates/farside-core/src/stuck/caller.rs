//! Finds out from the stack which call this thread is in, so that calls need not say it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::os::unix::fs::FileExt;

use farside_boot::stuck::Place;
use farside_symbols::{Code, same_module};

use crate::observe::{self, Site};

/// Enough to get from here to the program's own code, also in an unoptimised build.
const MOST_FRAMES: usize = 48;
/// The objects that hold this code, unless a Rust program does.
const LIBRARIES: [&str; 3] = ["libshmem", "libmpi_abi", "libphoton"];

pub(super) fn place() -> Place {
    match observe::current() {
        Some(call) => match call.site {
            Site::Code(returns_to) => called_from(call.name.to_owned(), returns_to),
            Site::Source(location) => Place {
                call: Some(call.name.to_owned()),
                source: Some(format!("{}:{}", location.file(), location.line())),
                ..Place::default()
            },
            Site::Unknown => called_from(call.name.to_owned(), 0),
        },
        None if std::thread::current().name() == Some("farside-collect") => {
            called_from("a non-blocking collective".to_owned(), 0)
        }
        None => unwind().unwrap_or_default(),
    }
}

fn called_from(call: String, returns_to: usize) -> Place {
    Place {
        call: Some(call),
        ..frames_at(&[returns_to])
    }
}

/// All of `returns` lead into one object.
fn frames_at(returns: &[usize]) -> Place {
    let codes: Vec<Code> = returns.iter().copied().filter_map(Code::at).collect();
    Place {
        frames: codes.iter().map(|code| code.offset).collect(),
        object: (codes.into_iter().next()).map_or_else(Default::default, |code| code.module.into()),
        ..Place::default()
    }
}

fn unwind() -> Option<Place> {
    let returns = return_addresses();
    let here = unwind as *const () as usize;
    // A sanitizer's wrapper of `backtrace` comes first.
    let returns = &returns[returns.iter().position(|&to| same_module(here, to))?..];
    let inside = returns.iter().take_while(|&&to| same_module(here, to));
    let (ours, theirs) = returns.split_at(inside.count());
    let own = Code::at(here)?.module;
    let own = own.file_name()?.to_str()?.split('.').next()?;
    if !LIBRARIES.contains(&own) {
        return Some(frames_at(ours));
    }
    let returns_to = *theirs.first()?;
    // The loader runs the library's destructor.
    let caller = Code::at(returns_to).and_then(|code| Some(code.module.file_name()?.to_owned()));
    if caller.is_some_and(|file| file.as_encoded_bytes().starts_with(b"ld-")) {
        return Some(called_from(format!("{own}'s finalize at exit"), 0));
    }
    // A function that ends in a jump has left the stack, but the call to it shows where it is.
    let called = || callee(returns_to).filter(|&function| same_module(here, function));
    let call = exported_name(ours.last()? - 1).or_else(|| exported_name(called()?));
    Some(called_from(call.unwrap_or(own.to_owned()), returns_to))
}

fn return_addresses() -> Vec<usize> {
    let mut found = [0usize; MOST_FRAMES];
    // SAFETY: there is room for so many addresses.
    let count = unsafe { libc::backtrace(found.as_mut_ptr().cast(), MOST_FRAMES as c_int) };
    found[..count as usize].to_vec()
}

/// The export that holds `address`. It may share its code with its twin for profiling tools.
fn exported_name(address: usize) -> Option<String> {
    // SAFETY: zeros are valid for the result, the address is not followed, and the loader keeps a
    // symbol's name for as long as its object.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address as *const c_void, &mut found);
        (!found.dli_sname.is_null()).then(|| CStr::from_ptr(found.dli_sname))?
    };
    let name = name.to_str().ok()?;
    let is_twin = ["psh", "PMPI"].iter().any(|twin| name.starts_with(twin));
    Some(name[usize::from(is_twin)..].to_owned())
}

/// Where the call that returns to `returns_to` went, if it went through the global offset table.
/// The bytes before it may be anything, so memory is read by way of the kernel, which cannot fault.
fn callee(returns_to: usize) -> Option<usize> {
    let memory = File::open("/proc/self/mem").ok()?;
    let read = |address: usize| {
        let mut bytes = [0; 8];
        memory.read_exact_at(&mut bytes, address as u64).ok()?;
        Some(bytes)
    };
    let slot = match cfg!(target_arch = "aarch64") {
        true => slot_on_arm(returns_to, &read),
        false => slot_on_x86(returns_to, &read),
    };
    Some(u64::from_ne_bytes(read(slot?)?) as usize)
}

type Read<'a> = &'a dyn Fn(usize) -> Option<[u8; 8]>;

/// `call *slot(%rip)`, or a `call` of a stub that does `jmp *slot(%rip)`.
fn slot_on_x86(returns_to: usize, read: Read) -> Option<usize> {
    const ENDBR64: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
    let relative = |end: usize, bytes| end.checked_add_signed(i32::from_le_bytes(bytes) as isize);
    let mut stub = match read(returns_to.checked_sub(8)?)? {
        [_, _, 0xff, 0x15, distance @ ..] => return relative(returns_to, distance),
        [_, _, _, 0xe8, distance @ ..] => relative(returns_to, distance)?,
        _ => return None,
    };
    for prefix in [&ENDBR64[..], &[0xf2]] {
        if read(stub)?.starts_with(prefix) {
            stub += prefix.len();
        }
    }
    match read(stub)? {
        [0xff, 0x25, distance @ .., _, _] => relative(stub + 6, distance),
        _ => None,
    }
}

/// A `bl` to a stub that does `adrp x16, page` and `ldr x17, [x16, offset]`.
fn slot_on_arm(returns_to: usize, read: Read) -> Option<usize> {
    const BTI_C: u32 = 0xd503_245f;
    let word = |address| read(address).map(|bytes| u64::from_le_bytes(bytes) as u32);
    let signed = |value: u32, bits: u32| (value << (32 - bits)) as i32 as isize >> (32 - bits);
    let call = returns_to.checked_sub(4)?;
    let branch = word(call).filter(|word| word >> 26 == 0b10_0101)?;
    let mut stub = call.checked_add_signed(signed(branch, 26) * 4)?;
    if word(stub)? == BTI_C {
        stub += 4;
    }
    let page = word(stub).filter(|word| word & 0x9f00_001f == 0x9000_0010)?;
    let load = word(stub + 4).filter(|word| word & 0xffc0_03ff == 0xf940_0211)?;
    let pages = signed((page >> 5 & 0x7_ffff) << 2 | page >> 29 & 3, 21);
    (stub & !0xfff).checked_add_signed(pages * 4096 + (load >> 10 & 0xfff) as isize * 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Memory that holds `code` at 0x1000.
    fn holding(code: &[u8]) -> impl Fn(usize) -> Option<[u8; 8]> + use<> {
        let memory = [&[0; 0x1000][..], code, &[0; 8]].concat();
        move |address| memory.get(address..)?.first_chunk().copied()
    }

    #[test]
    fn calls_on_x86_lead_to_their_slot_with_and_without_a_stub() {
        let direct = holding(&[0xff, 0x15, 0x10, 0, 0, 0]);
        assert_eq!(slot_on_x86(0x1006, &direct), Some(0x1016));
        let call = [0xe8, 0, 0, 0, 0];
        let stub = [
            0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0xf0, 0xff, 0xff, 0xff,
        ];
        let stubbed = holding(&[&call[..], &stub].concat());
        assert_eq!(slot_on_x86(0x1005, &stubbed), Some(0x1000));
        assert_eq!(slot_on_x86(0x1002, &holding(&[0xff, 0xd0])), None);
    }

    #[test]
    fn calls_on_arm_lead_to_their_slot() {
        // bl .+4; adrp x16, .+0x1f000; ldr x17, [x16, 0x28]
        let code = [0x9400_0001u32, 0xf000_00f0, 0xf940_1611].map(u32::to_le_bytes);
        let memory = holding(code.as_flattened());
        assert_eq!(slot_on_arm(0x1004, &memory), Some(0x2_0028));
        assert_eq!(slot_on_arm(0x1008, &memory), None);
    }
}
