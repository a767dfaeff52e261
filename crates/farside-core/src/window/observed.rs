//! What a window tells the hook.

use super::Window;
use crate::datatype::Shape;
use crate::observe::Access;

impl Window {
    /// An operation between `local` and the bytes of `shape`, `disp` units into `rank`'s part.
    #[inline(always)]
    pub(super) fn observe(
        &self,
        local: (*const u8, Shape<'_>),
        (rank, _disp, shape): (usize, isize, Shape<'_>),
        access: Access,
    ) {
        if let (true, Some(target)) = (self.runtime.is_observed(), self.targets.get(rank)) {
            let bytes = shape.size().min(local.1.size());
            self.runtime
                .observe_bytes(target.data.pe(), bytes, access.flow());
        }
    }
}
