//! The sizes and offsets of the parts of a node's segment.

use std::ops::Range;

use farside_os::mapping::{HUGE_PAGE, Mapping};
use farside_os::{Error, Result, limits};
use rustix::process::{Resource, getrlimit};

use super::control::ControlBlock;

const SMALLEST_PART: usize = 4 << 20;
const LARGEST_ALIGNMENT: usize = 1 << 30;
/// The addresses that a node's scratch area may take in all, where nothing limits them.
const LARGEST_SCRATCH: usize = 1 << 40;

/// The sizes of the parts of a node's segment.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(super) pes: usize,
    /// The bytes reserved for each heap.
    pub heap: usize,
    /// Each PE's contribution to the size of the scratch area.
    pub scratch: usize,
}

impl Layout {
    /// For `pes` PEs with these sizes.
    pub fn new(pes: usize, heap: usize, scratch: usize) -> Self {
        Self { pes, heap, scratch }
    }

    /// The layout whose heaps could hold all memory, or as much as the address space allows.
    pub fn largest(pes: usize, requested: usize) -> Result<Self> {
        let total = limits::total_memory();
        // A request beyond the machine's memory is refused later, with a clearer message.
        let floor = requested.min(total).max(SMALLEST_PART);
        // Valgrind's leak check reads every accessible page, which would commit all of them.
        let scratch_limit = if farside_os::sanitizer::is_under_valgrind() {
            64 << 20
        } else {
            usize::MAX
        };
        let file_limit = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX) as usize;
        let has_address_limit = getrlimit(Resource::As).current.is_some();

        let mut wanted = (total / pes).max(floor);
        loop {
            let heap = wanted.next_multiple_of(alignment_of(wanted));
            let scratch = (heap / 2).clamp(SMALLEST_PART, scratch_limit);
            let layout = Self::new(pes, heap, scratch.next_multiple_of(HUGE_PAGE));
            // One PE may send far more than its share in an exchange, and address space is free.
            let most = total.min(LARGEST_SCRATCH / pes).min(scratch_limit);
            let large = Self::new(pes, heap, most.max(scratch).next_multiple_of(HUGE_PAGE));
            let can_reserve = |len| Mapping::reserve(len, layout.alignment()).is_ok();
            if !has_address_limit && large.len() <= file_limit && can_reserve(large.len()) {
                return Ok(large);
            }
            // Under a limit, half of the address space is left to the program.
            let leaves_half = has_address_limit && wanted > floor;
            let probe = layout.len() * if leaves_half { 2 } else { 1 };
            if (layout.len() <= file_limit || wanted == floor) && can_reserve(probe) {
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

    /// Each PE has its own heap at a multiple of this.
    pub fn alignment(&self) -> usize {
        (1 << self.heap.trailing_zeros()).min(LARGEST_ALIGNMENT)
    }

    /// There is a gap between heaps. AMD's first cache confuses addresses that differ by a multiple of
    /// 256 MiB, which would make a put between the same object on two PEs up to six times slower.
    pub(super) fn heap_offset(&self, rank: usize) -> usize {
        rank * (self.heap + HUGE_PAGE)
    }

    pub(super) fn control_offset(&self) -> usize {
        self.heap_offset(self.pes - 1) + self.heap
    }

    pub(super) fn scratch_offsets(&self) -> Range<usize> {
        // The count of scratch memory taken follows the control blocks.
        let blocks = ((self.pes + 1) * size_of::<ControlBlock>()).next_multiple_of(HUGE_PAGE);
        let start = self.control_offset() + blocks;
        start..start + self.pes * self.scratch
    }

    pub(super) fn len(&self) -> usize {
        self.scratch_offsets().end
    }
}

fn alignment_of(heap: usize) -> usize {
    (heap.next_power_of_two() / 4).clamp(HUGE_PAGE, LARGEST_ALIGNMENT)
}
