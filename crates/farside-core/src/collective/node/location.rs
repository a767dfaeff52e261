//! Where local peers find a member's bytes.

use bytemuck::{Pod, Zeroable};
use farside_os::Result;

use crate::collective::call::Call;
use crate::runtime::Runtime;
use crate::schedule::Span;

const IN_GLOBALS: u64 = 1 << 63;
const PRIVATE: u64 = 1 << 62;

/// An offset in the node's segment, or with [`IN_GLOBALS`] in its owner's globals. With [`PRIVATE`]
/// it is an address of its owner's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Location(pub u64);

impl Location {
    /// `None` unless every local peer has `span` mapped.
    #[inline]
    pub fn of(runtime: &Runtime, span: Span) -> Option<Self> {
        let symmetric = &runtime.symmetric;
        if symmetric.heap.offset_of(span.start, span.len).is_some() {
            return Some(Self(runtime.node.offset_of(span.start) as u64));
        }
        let offset = symmetric.globals.offset_of(span.start, span.len)?;
        (symmetric.are_globals_mapped).then_some(Self(offset as u64 | IN_GLOBALS))
    }

    #[inline]
    pub fn in_segment(offset: usize) -> Self {
        Self(offset as u64)
    }

    #[inline]
    pub fn private(span: Span) -> Self {
        Self(span.start as u64 | PRIVATE)
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.0 & PRIVATE != 0
    }

    #[inline]
    pub fn private_span(self, len: usize) -> Span {
        let start = (self.0 & !PRIVATE) as usize;
        Span { start, len }
    }

    /// Its address here, if it is from the member `rank` and not private.
    #[inline]
    pub fn address(self, call: &Call<'_>, rank: usize) -> Result<*mut u8> {
        if self.0 & IN_GLOBALS == 0 {
            return Ok(call.runtime.node.at(self.0 as usize));
        }
        let (symmetric, offset) = (&call.runtime.symmetric, (self.0 & !IN_GLOBALS) as usize);
        let mapped = symmetric.global_at(&symmetric.globals, offset, call.team.pe(rank))?;
        Ok(mapped.expect("globals are shared only where all local peers can map them"))
    }
}
