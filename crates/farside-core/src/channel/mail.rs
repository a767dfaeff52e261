//! More ways to use mail, for a receiver that does not know who will write.
#![allow(unsafe_code)]

use super::Engine;
use super::frame::MAX_DATA;
use crate::Result;
use crate::memory::Remote;
use crate::rma::Until;

impl Engine {
    /// A longer letter is sent in parts, and joined again.
    pub const MAIL_IN_ONE_FRAME: usize = MAX_DATA;

    /// Waits until each of `pes` has all the mail sent to it so far.
    pub fn await_delivery(&self, pes: &[usize]) {
        for &pe in pes {
            // A link keeps its order, and only writes are acknowledged at once.
            let (region, offset) = (0, 0);
            // SAFETY: no bytes are read.
            unsafe { self.put(Remote { pe, region, offset }, [].as_ptr(), 0, Until::Return) };
        }
        if !pes.is_empty() {
            self.quiet();
        }
    }

    /// Replaces `pes` with those whose mail on `subject` is waiting.
    pub fn list_senders(&self, subject: u64, pes: &mut Vec<usize>) {
        let state = self.lock();
        let waiting = state.board.mail.keys().filter(|key| key.1 == subject);
        pes.clear();
        pes.extend(waiting.map(|&(pe, _)| pe));
    }

    /// As [`Self::receive_mail`], but fails if there is an `objection` to anyone's next letter on
    /// the subject `watched`.
    pub fn receive_mail_unless(
        &self,
        pe: usize,
        subject: u64,
        watched: u64,
        objection: impl Fn(usize, &[u8]) -> Option<crate::Error>,
    ) -> Result<Vec<u8>> {
        self.wait_in_state(|state| {
            if let Some(letter) = state.board.take_mail(pe, subject) {
                return Some(Ok(letter));
            }
            let mut others = state.board.mail.iter().filter(|(key, _)| key.1 == watched);
            others.find_map(|(&(pe, _), letters)| objection(pe, letters.front()?).map(Err))
        })
    }
}
