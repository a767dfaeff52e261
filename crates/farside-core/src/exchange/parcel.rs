//! The format of one PE's blocks for a neighbour: a header, an entry for each block, and then their
//! bytes, each padded to 8. The entries are the [`Block`]s that the receiver will see, with addresses
//! in its own mapping of the node's memory. A *bundle* is one PE's parcels for one group, end to end.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

use super::Block;
use crate::rma::copy;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    /// The hub's link, which must come first.
    pub next: usize,
    /// Where the hub finds the count of those who read this parcel's buffer.
    pub readers: usize,
    /// The rank that it goes to.
    pub rank: usize,
    pub count: usize,
    /// Nonzero if the entries ascend by sender and then receiver.
    pub is_sorted: usize,
    /// The bytes of the whole parcel.
    pub len: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub sender: u64,
    pub receiver: u64,
    pub data: usize,
    pub size: usize,
}

/// `size` with its padding, or more than any memory holds.
#[inline(always)]
pub(super) fn padded(size: usize) -> usize {
    size.saturating_add(7) & !7
}

/// Where a parcel's bytes begin.
pub(super) fn front(count: usize) -> usize {
    size_of::<Header>() + count * size_of::<Entry>()
}

/// # Safety
/// `parcel` is well formed, and stays as it is for `'a`.
#[inline]
pub(super) unsafe fn blocks<'a>(parcel: *const Header) -> &'a [Block] {
    const { assert!(size_of::<Entry>() == size_of::<Block>()) };
    // SAFETY: the caller's duty, and an entry has a block's fields.
    unsafe { std::slice::from_raw_parts(parcel.add(1).cast(), (*parcel).count) }
}

/// For a short block, a call would cost more than the copy.
///
/// # Safety
/// `source` is readable and `dest` is writable for `len` bytes, and they are apart.
#[inline(always)]
pub(super) unsafe fn copy_block(dest: *mut u8, source: *const u8, len: usize) {
    const STEP: usize = 32;
    // SAFETY: the caller's duty. The last step overlaps the one before, and ends at `len`.
    unsafe {
        if !(STEP..=8 * STEP).contains(&len) {
            return copy::bytes(dest, source, len);
        }
        let step = |at| dest.add(at).copy_from_nonoverlapping(source.add(at), STEP);
        for at in (0..8).map(|index| index * STEP) {
            if at + STEP >= len {
                break;
            }
            step(at);
        }
        step(len - STEP);
    }
}
