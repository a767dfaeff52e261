//! `MPI_Alloc_mem`: large blocks are shared from the start, so a window on one moves nothing.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::sync::Mutex;

use farside_core::memory::SharedMemory;

use crate::argument::{Address, Int};
use crate::constants::ERR_SIZE;
use crate::error::{Outcome, refuse};
use crate::handle::{Handle, lock};
use crate::info::Info;
use crate::setup;

/// Shared memory comes in whole pages and costs a few system calls.
const SMALLEST_SHARED: usize = 64 << 10;
const DEFAULT_ALIGNMENT: usize = 64;

/// Every block by its address, with its size, and its memory unless that is from the C heap.
static BLOCKS: Mutex<BTreeMap<usize, (usize, Option<SharedMemory>)>> = Mutex::new(BTreeMap::new());

pub fn alloc_mem(size: isize, info: Handle, base: Address) -> Outcome {
    let (size, alignment) = (size.natural(ERR_SIZE, "size")?, alignment(info)?);
    base.for_pointer().require("baseptr", 1)?;
    let shared = (size >= SMALLEST_SHARED)
        .then(|| Outcome::Ok(setup::runtime()?.allocate_shared(size, alignment)?))
        .transpose()?;
    let address = match &shared {
        Some(memory) => memory.as_ptr() as usize,
        // SAFETY: the alignment is a power of two.
        None => unsafe { libc::memalign(alignment, size.max(1)) as usize },
    };
    if address == 0 {
        refuse!(
            ERR_NO_MEM,
            "cannot allocate {size} bytes aligned to {alignment}"
        );
    }
    lock(&BLOCKS).insert(address, (size, shared));
    if let Some(library) = setup::library() {
        (library.runtime).observe_local_allocation(address as *const u8, size);
    }
    base.for_pointer().set("baseptr", address)
}

pub fn free_mem(base: Address) -> Outcome {
    let block = lock(&BLOCKS).remove(&base.value());
    if let (Some((size, _)), Some(library)) = (&block, setup::library()) {
        library.runtime.observe_local_free(base.as_ptr(), *size);
    }
    match block.map(|(_, shared)| shared) {
        // SAFETY: `alloc_mem` got it from the C heap, and it has just left the list.
        Some(None) => unsafe { libc::free(base.as_ptr().cast()) },
        None if base.value() != 0 => {
            refuse!(
                ERR_BASE,
                "{:#x} is no block from MPI_Alloc_mem",
                base.value()
            )
        }
        shared => drop(shared),
    }
    Ok(())
}

/// What the hint `mpi_minimum_memory_alignment` asks for, or more.
pub fn alignment(info: Handle) -> Outcome<usize> {
    let Some(hint) = Info::hint(info, "mpi_minimum_memory_alignment")? else {
        return Ok(DEFAULT_ALIGNMENT);
    };
    match hint.parse::<usize>() {
        Ok(bytes) if bytes.is_power_of_two() => Ok(bytes.max(DEFAULT_ALIGNMENT)),
        _ => refuse!(
            ERR_INFO_VALUE,
            "mpi_minimum_memory_alignment is {hint:?}, not a power of two"
        ),
    }
}
