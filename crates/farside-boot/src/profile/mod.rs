//! The files of a profile, which PEs write and `farside report` reads.
//!
//! Each library of each PE has a file of counts, and perhaps a trace. A PE maps them shared, so they
//! are current whenever it dies. Both begin with a [`Header`], and all numbers are little-endian.
//!
//! Counts go on with records, each a [`Tag`] and then a [`Site`] or a [`Peer`]. A trace goes on with
//! a ring of [`Event`]s.

mod directory;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, Zeroable};

pub use directory::{COUNTS, TRACE, file_name, prepare};

/// Changes whenever a layout does. Every version must stay readable.
pub const VERSION: u32 = 1;
/// The first bytes of a file of counts.
pub const COUNTS_MAGIC: [u8; 16] = *b"farside counts\n\0";
/// The first bytes of a trace.
pub const TRACE_MAGIC: [u8; 16] = *b"farside trace\n\0\0";
/// The number of classes that [`size_class`] has.
pub const SIZE_CLASSES: usize = 34;
/// Stands for no PE, or several.
pub const NO_PEER: u32 = u32::MAX;

/// The start of a file. Its first two fields never change.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// [`COUNTS_MAGIC`] or [`TRACE_MAGIC`].
    pub magic: [u8; 16],
    /// [`VERSION`].
    pub version: u32,
    /// The PE that wrote it.
    pub pe: u32,
    /// The number of PEs.
    pub pes: u32,
    /// The PE's node.
    pub node: u32,
    /// The same in all files of one run.
    pub run: u64,
    /// The bytes that are valid, these included. It grows only after they are written.
    pub len: u64,
    /// When recording began, in nanoseconds since 1970. Other times count from here.
    pub began: u64,
    /// When the last call ended.
    pub elapsed: u64,
    /// The calls that found no room for their site, or the events that have been overwritten.
    pub dropped: u64,
    /// The transfers that count at their site, but found no room for their peer.
    pub unplaced: u64,
    /// Nonzero once the PE has finalized.
    pub finished: u64,
    /// The program's name, padded with zeros.
    pub program: [u8; 64],
}

/// The start of a record.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tag {
    /// [`Tag::SITE`] or [`Tag::PEER`].
    pub kind: u32,
    /// The bytes that follow, a multiple of 8.
    pub len: u32,
}

impl Tag {
    /// A [`Site`], then the name of its call, then its path.
    pub const SITE: u32 = 1;
    /// A [`Peer`].
    pub const PEER: u32 = 2;
}

/// One place in the program, and the calls made there. Sites are numbered in the file's order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Site {
    /// What the calls add up to.
    pub totals: Totals,
    /// Their transfers, by [`size_class`].
    pub sizes: [u64; SIZE_CLASSES],
    /// The [`stamp`] of the object file that the path names, or 0 if it names a source file.
    pub stamp: u64,
    /// The offset in the object file, or the line.
    pub position: u64,
    /// The bytes in the name of the call.
    pub call_len: u32,
    /// The bytes in the path, which is empty if the place is unknown.
    pub path_len: u32,
}

/// Sums over calls.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    /// How many have returned.
    pub calls: u64,
    /// The bytes that they moved.
    pub bytes: u64,
    /// The nanoseconds that they took.
    pub time: u64,
    /// The part of that spent waiting for other PEs or the network.
    pub waiting: u64,
}

/// The transfers between one site and one PE.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Peer {
    /// The site's number.
    pub site: u32,
    /// The other PE.
    pub pe: u32,
    /// How many there were.
    pub transfers: u64,
    /// The bytes that went to the PE.
    pub sent: u64,
    /// The bytes that came from it.
    pub fetched: u64,
    /// The nanoseconds of waiting, in calls that had no other peer.
    pub waiting: u64,
}

/// One call.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    /// When it began.
    pub start: u64,
    /// The nanoseconds that it took.
    pub time: u64,
    /// The part of that spent waiting.
    pub waiting: u64,
    /// The bytes that it moved.
    pub bytes: u64,
    /// Its site's number in the file of counts.
    pub site: u32,
    /// Its one peer, or [`NO_PEER`].
    pub peer: u32,
    /// The ID of its thread.
    pub thread: u64,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.bytes = self.bytes.saturating_add(more.bytes);
        self.time = self.time.saturating_add(more.time);
        self.waiting = self.waiting.saturating_add(more.waiting);
    }
}

/// Class 0 is for no bytes, and class n for those from 2 to the power of n - 1. The last has no end.
pub fn size_class(bytes: u64) -> usize {
    ((u64::BITS - bytes.leading_zeros()) as usize).min(SIZE_CLASSES - 1)
}

/// Tells builds of an object file apart, by its length and its first page, which has its build ID.
pub fn stamp(object: &Path) -> Option<u64> {
    let file = File::open(object).ok()?;
    let mut bytes = file.metadata().ok()?.len().to_le_bytes().to_vec();
    file.take(4096).read_to_end(&mut bytes).ok()?;
    Some(u64::from_le_bytes(*hmac_sha256::Hash::hash(&bytes).first_chunk()?).max(1))
}
