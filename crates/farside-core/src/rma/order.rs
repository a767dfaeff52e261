//! Ordering and completion. Both cover every thread's operations, which is more than any context
//! asks for.

use std::sync::atomic::{Ordering, fence};

use crate::{Result, Runtime};

impl Runtime {
    /// Orders earlier writes to each PE before later ones to the same PE.
    #[inline(always)]
    pub fn fence(&self) {
        self.observe_completion();
        if self.engine.is_busy() {
            self.engine.fence();
        }
        fence(Ordering::Release);
    }

    /// Completes all earlier operations, at their targets too.
    #[inline(always)]
    pub fn quiet(&self) {
        self.complete_messages();
        fence(Ordering::SeqCst);
    }

    /// Completes all earlier operations on `pe`.
    pub fn quiet_pe(&self, pe: usize) -> Result<()> {
        self.job.check_pe(pe)?;
        self.observe_quiet(Some(pe));
        if self.engine.is_busy() {
            self.engine.quiet_pe(pe);
        }
        fence(Ordering::SeqCst);
        Ok(())
    }

    /// The part of a quiet that a following release store does not already give.
    #[inline(always)]
    pub(crate) fn complete_messages(&self) {
        self.observe_quiet(None);
        if self.engine.is_busy() {
            self.engine.quiet();
        }
    }
}
