//! What ports say to each other: two words, then an ID, then data. An 8-byte put with an 8-byte ID
//! takes half a cache line.

use super::Limits;
use crate::rma::copy;

/// Entries take whole cells of a lane.
pub(super) const CELL: usize = 32;
pub(super) const HEAD: usize = 16;
pub(super) const SHORT_ID: u16 = 8;
pub(super) const SHORT_DATA: usize = 8;
/// Offsets, and so registrations, are shorter than this many bits.
pub(super) const OFFSET_BITS: u32 = 40;

/// Takes a ledger's credit. Its data, if any, is written when the target probes.
pub(super) const LEDGER: u8 = 1;
/// The same, on the packed buffer's credit.
pub(super) const PACKED: u8 = 2;
/// Between nodes: the data is written on arrival, and the ID then goes into the ledger.
pub(super) const CARRIED: u8 = 3;
/// Between nodes: the ID holds the two counts of a lane's freed credit.
pub(super) const CREDIT: u8 = 4;
/// Asks whether the region still exists, which shows that it did for all earlier records.
pub(super) const CONFIRM: u8 = 5;
/// The answers to that, in order.
pub(super) const CONFIRMED: u8 = 6;
pub(super) const DENIED: u8 = 7;
/// An entry's data was not written.
pub(super) const REFUSED: u8 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    pub kind: u8,
    /// Zero in an entry that only returns its credit.
    pub id_len: u16,
    pub region: u32,
    pub offset: usize,
    pub data_len: u32,
}

impl Head {
    pub fn of(kind: u8) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    /// The lowest byte is left for a lane's stamp.
    #[inline(always)]
    pub fn words(self) -> [u64; 2] {
        [
            u64::from(self.kind) << 8 | u64::from(self.id_len) << 16 | u64::from(self.region) << 32,
            self.offset as u64 | u64::from(self.data_len) << OFFSET_BITS,
        ]
    }

    #[inline(always)]
    pub fn from_words([first, second]: [u64; 2]) -> Self {
        Self {
            kind: (first >> 8) as u8,
            id_len: (first >> 16) as u16,
            region: (first >> 32) as u32,
            offset: second as usize & ((1 << OFFSET_BITS) - 1),
            data_len: (second >> OFFSET_BITS) as u32,
        }
    }

    #[inline(always)]
    pub fn body_len(self) -> usize {
        usize::from(self.id_len) + self.data_len as usize
    }

    /// The bytes that it takes in a lane.
    #[inline(always)]
    pub fn span(self) -> usize {
        (HEAD + self.body_len() + CELL - 1) & !(CELL - 1)
    }

    /// Whether it is four words: the head, an ID and up to a word of data.
    #[inline(always)]
    pub fn is_short(self) -> bool {
        self.id_len == SHORT_ID && self.data_len as usize <= SHORT_DATA
    }
}

/// An entry whose parts lie elsewhere.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub head: Head,
    pub id: *const u8,
    pub data: *const u8,
}

impl Entry {
    pub fn bare(head: Head) -> Self {
        let (id, data) = (std::ptr::null(), std::ptr::null());
        Self { head, id, data }
    }

    /// # Safety
    /// The parts are readable, and `body` is writable for both.
    #[inline(always)]
    pub unsafe fn write_body(self, body: *mut u8) {
        let id_len = usize::from(self.head.id_len);
        // SAFETY: the caller's duty.
        unsafe {
            copy::bytes(body, self.id, id_len);
            if self.head.data_len != 0 {
                copy::bytes(body.add(id_len), self.data, self.head.data_len as usize);
            }
        }
    }
}

/// Up to 8 bytes, as a word that has them first.
///
/// # Safety
/// They are readable.
#[inline(always)]
pub(super) unsafe fn word_at(source: *const u8, len: usize) -> u64 {
    // SAFETY: the caller's duty.
    unsafe {
        match len {
            8 => copy::load(source.cast()),
            _ => (0..len).fold(0, |word, at| {
                word | u64::from(copy::load(source.add(at))) << (8 * at)
            }),
        }
    }
}

impl Limits {
    pub(super) fn longest_entry(&self) -> usize {
        (HEAD + self.longest_id + self.longest_packed).next_multiple_of(CELL)
    }
}
