//! The format of one PE's blocks for one other: a header, an entry for each block, and then their
//! bytes, each padded to 8. A *bundle* is one PE's parcels for one group, end to end.
#![allow(unsafe_code)]

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Block;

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
    /// The bytes of the whole parcel.
    pub len: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub sender: u64,
    pub receiver: u64,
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
/// `parcel` is well formed, and stays as it is while the iterator lives.
#[inline]
pub(super) unsafe fn blocks(parcel: *const Header) -> impl ExactSizeIterator<Item = Block> {
    // SAFETY: the caller's duty.
    let entries: &[Entry] =
        unsafe { std::slice::from_raw_parts(parcel.add(1).cast(), (*parcel).count) };
    let mut next = entries.as_ptr_range().end.cast::<u8>();
    entries.iter().map(move |entry| {
        let data = next;
        next = data.wrapping_add(padded(entry.size));
        Block {
            sender: entry.sender,
            receiver: entry.receiver,
            data,
            size: entry.size,
        }
    })
}

/// Whether bytes from the network are a bundle of whole parcels for `ranks`.
pub(super) fn is_bundle(mut bytes: &[u8], ranks: &Range<usize>) -> bool {
    while !bytes.is_empty() {
        match first_len(bytes, ranks) {
            Some(len) => bytes = &bytes[len..],
            None => return false,
        }
    }
    true
}

fn first_len(bytes: &[u8], ranks: &Range<usize>) -> Option<usize> {
    let (header, rest) = bytes.split_at_checked(size_of::<Header>())?;
    let header: &Header = bytemuck::try_from_bytes(header).ok()?;
    let entries = rest.get(..header.count.checked_mul(size_of::<Entry>())?)?;
    let entries: &[Entry] = bytemuck::try_cast_slice(entries).ok()?;
    let add = |len: usize, entry: &Entry| len.saturating_add(padded(entry.size));
    let len = entries.iter().fold(front(header.count), add);
    (len == header.len && len <= bytes.len() && ranks.contains(&header.rank)).then_some(len)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::repeatable(5000))]

        #[test]
        fn a_damaged_bundle_is_refused_or_stays_inside_itself(
            place in 0..18usize, value in prop_oneof![0..130usize, usize::MAX - 30..], cut in 0..3usize
        ) {
            let mut words = [0, 0, 2, 2, 104, 1, 2, 3, 4, 5, 8, 7, 7, 0, 0, 3, 0, 40];
            prop_assert!(is_bundle(bytemuck::cast_slice(&words), &(2..4)));
            words[place] = value;
            let bytes: &[u8] = bytemuck::cast_slice(&words[..words.len() - cut]);
            let mut rest = if is_bundle(bytes, &(2..4)) { bytes } else { &[] };
            while !rest.is_empty() {
                let header: Header = bytemuck::pod_read_unaligned(&rest[..40]);
                prop_assert!((2..4).contains(&header.rank));
                // SAFETY: the bundle has passed its check.
                for block in unsafe { blocks(rest.as_ptr().cast()) } {
                    prop_assert!(block.data.addr() + block.size <= rest.as_ptr_range().end.addr());
                }
                rest = &rest[header.len..];
            }
        }
    }
}
