//! Where calls and traffic are recorded.

use super::{Call, Flow};
use crate::{Runtime, Settings};

/// What a call's end needs to know of its beginning.
#[derive(Clone, Copy)]
pub(super) struct Began;

/// Whether the settings ask for a record.
pub(super) fn wanted(_: &Settings) -> bool {
    false
}

/// An observed runtime has started.
pub(super) fn start(_: &Runtime) {}

/// An observed runtime has passed its last barrier.
pub(super) fn finish(_: &Runtime) {}

/// This thread enters the library.
#[inline]
pub(super) fn call_begins(_: Call) -> Began {
    Began
}

/// This thread leaves the library.
#[inline]
pub(super) fn call_ends(_: Call, _: Began) {}

/// This thread's call moves bytes to or from the world's PE `peer`. A collective has no peer.
#[inline]
pub(super) fn moved(_: &Runtime, _peer: Option<usize>, _bytes: usize, _: Flow) {}
