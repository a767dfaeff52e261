//! What a port tells the hook, in a job that is checked or recorded.
//!
//! Accesses are counted but not searched for races: programs that use a port often order them by
//! means that no checker here can see, such as another library's barrier.

use super::{Event, EventKind, Id, Ids, OwnedId, Queues};
use crate::Result;
use crate::observe::Flow;
use crate::team::mix;

impl Queues {
    /// Runs `post`, which moves the `local` bytes to or from `pe`.
    ///
    /// # Safety
    /// The bytes are readable.
    #[inline(always)]
    pub(super) unsafe fn observed(
        &self,
        pe: usize,
        local: (*const u8, usize),
        flow: Flow,
        ids: &Ids<'_>,
        post: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.runtime.is_observed() {
            // SAFETY: the caller's duty.
            unsafe { self.observe_post(pe, local, flow, ids) };
        }
        let outcome = post();
        if self.runtime.is_observed() {
            self.observe_outcome(pe, (local.1, flow), ids, outcome.is_ok());
        }
        outcome
    }

    /// The program is about to learn of `event`.
    #[cold]
    pub(super) fn observe_event(&self, Event { pe, kind, id }: &Event) {
        let runtime = &self.runtime;
        if *kind == EventKind::Remote {
            // It may be an answer, from which the program knows that its puts have arrived.
            runtime.observe_completion();
            return runtime.observe_acquire(runtime.pe(), self.name());
        }
        let id = match id {
            OwnedId::Value(value) => Id::Value(*value),
            OwnedId::Bytes(bytes) => Id::Bytes(bytes),
        };
        runtime.observe_reusable(self.owner(id), Some(*pe));
    }

    #[cold]
    unsafe fn observe_post(
        &self,
        pe: usize,
        (start, len): (*const u8, usize),
        flow: Flow,
        ids: &Ids<'_>,
    ) {
        if len != 0 {
            self.runtime.observe_buffer(start, len);
            let is_copied = ids.remote.is_some() && self.packs(len);
            if let Some(id) = ids.local.filter(|_| flow == Flow::Out && !is_copied) {
                // SAFETY: the duty of the caller of `observed`.
                unsafe { self.runtime.observe_source(start, len, pe, self.owner(id)) };
            }
        }
        if ids.remote.is_some() {
            self.runtime.observe_release(pe, self.name());
        }
    }

    #[cold]
    fn observe_outcome(
        &self,
        pe: usize,
        (len, flow): (usize, Flow),
        ids: &Ids<'_>,
        is_posted: bool,
    ) {
        match ids.local {
            _ if is_posted && len == 0 => {}
            _ if is_posted => self.runtime.observe_bytes(pe, len, flow),
            Some(id) => self.runtime.observe_reusable(self.owner(id), Some(pe)),
            None => {}
        }
    }

    fn name(&self) -> u64 {
        mix(u64::from_le_bytes(*b"port    "), self.id.into())
    }

    /// Names the puts that have this local ID.
    fn owner(&self, id: Id<'_>) -> u64 {
        match id {
            Id::Value(value) => mix(self.name(), value),
            Id::Bytes(bytes) => bytes.iter().map(|&byte| byte.into()).fold(self.name(), mix),
        }
    }
}
