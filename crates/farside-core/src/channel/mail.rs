//! Letters: bytes of any length, which arrive in order for each sender and subject.
#![allow(unsafe_code)]

use super::frame::{MAX_DATA, Record};
use super::{Engine, Urgency};
use crate::Result;
use crate::memory::Remote;
use crate::rma::Until;

impl Engine {
    /// Returns once the carrier has the letter.
    pub fn send_mail(&self, pe: usize, subject: u64, letter: &[u8]) {
        self.write_mail(pe, subject, letter, true);
    }

    /// Adds `bytes` to a letter. The call that `ends` it must follow at once, and returns when the
    /// carrier has the letter.
    pub fn write_mail(&self, pe: usize, subject: u64, mut bytes: &[u8], ends: bool) {
        loop {
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(MAX_DATA));
            let is_last = ends && bytes.is_empty();
            let record = Record::Mail { subject, is_last };
            let urgency = if is_last {
                Urgency::Now
            } else {
                Urgency::WithNext
            };
            // SAFETY: the copy fills the data.
            unsafe {
                let fill = |data: *mut u8| data.copy_from(part.as_ptr(), part.len());
                self.post(pe, record, part.len(), fill, None, urgency)
            };
            if bytes.is_empty() {
                break;
            }
        }
        if ends {
            // There may be no thread to send it later.
            let last = self.lock().board.peer(pe).link.last_frame();
            self.wait_for_message(|| self.lock().board.peer(pe).link.has_sent(last));
        }
    }

    pub fn receive_mail(&self, pe: usize, subject: u64) -> Vec<u8> {
        self.wait_in_state(|state| state.board.mail.take(pe, subject))
    }

    /// Lets a later letter use the buffer of this one.
    pub fn recycle_mail(&self, letter: Vec<u8>) {
        self.lock().board.mail.recycle(letter);
    }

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
        pes.clear();
        pes.extend(state.board.mail.waiting(subject).map(|(pe, _)| pe));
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
            if let Some(letter) = state.board.mail.take(pe, subject) {
                return Some(Ok(letter));
            }
            let mut others = state.board.mail.waiting(watched);
            others.find_map(|(pe, letter)| objection(pe, letter).map(Err))
        })
    }
}
