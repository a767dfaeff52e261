//! A series of sends and receives that wait for nothing.
#![allow(unsafe_code)]

use std::sync::Arc;

use farside_os::Result;
use farside_transport::{Domain, Initiator};

use super::mailbox::{Locked, Mailbox};
use super::transfers::{Receive, Terms, WrongLength};
use super::wire::HANDLER;
use crate::schedule::Span;

/// Dropping it abandons its transfers. Peers and the network may then still use their buffers, so
/// only an error that ends the job may leave any.
pub(crate) struct Channel {
    domain: Arc<Domain>,
    mailbox: Arc<Mailbox>,
    number: u32,
    tag: u64,
    /// The handler has work to do.
    has_queued: bool,
}

pub(crate) struct LockedChannel<'a> {
    state: Locked<'a>,
    number: u32,
    tag: u64,
    has_queued: &'a mut bool,
}

impl Channel {
    pub(super) fn open(domain: &Arc<Domain>, mailbox: &Arc<Mailbox>) -> Self {
        Self {
            domain: Arc::clone(domain),
            mailbox: Arc::clone(mailbox),
            number: mailbox.lock().channels.open(),
            tag: 0,
            has_queued: false,
        }
    }

    /// Begins a new series. Any earlier one is complete.
    pub fn begin(&mut self, tag: u64, terms: Terms) {
        self.tag = tag;
        let mut state = self.mailbox.lock();
        let transfers = state.channels.get(self.number);
        (transfers.terms, transfers.complete) = (Some(terms), 0);
        (transfers.wrong_length, transfers.has_changed) = (None, false);
    }

    /// For a few steps in a row. Nothing may call the transport meanwhile.
    pub fn lock(&mut self) -> LockedChannel<'_> {
        LockedChannel {
            state: self.mailbox.lock(),
            number: self.number,
            tag: self.tag,
            has_queued: &mut self.has_queued,
        }
    }

    /// Starts what is queued as far as there is room, and says whether anything was.
    pub fn flush(&mut self) -> Result<bool> {
        let had_queued = std::mem::take(&mut self.has_queued);
        if had_queued {
            Initiator::of(&self.domain).send_pending(HANDLER)?;
        }
        Ok(had_queued)
    }

    /// Whether a poll may find something new.
    pub fn has_changed(&self) -> bool {
        self.mailbox.lock().channels.get(self.number).has_changed
    }

    /// The first receive of the series that has had the wrong length.
    pub fn wrong_length(&self) -> Option<WrongLength> {
        self.mailbox.lock().channels.get(self.number).wrong_length
    }
}

impl LockedChannel<'_> {
    /// Queues a send to another PE, which starts at the next [`Channel::flush`].
    ///
    /// # Safety
    /// `data` stays readable until the send is complete or the channel drops.
    pub unsafe fn send(&mut self, pe: usize, data: Span) {
        let state = &mut *self.state;
        let transfer = state.channels.start(self.number);
        state.outgoing.add(pe, self.tag, transfer, data, true);
        *self.has_queued = true;
    }

    /// Starts a receive from another PE, which is the member `rank`.
    ///
    /// # Safety
    /// `dest` stays writable until the receive is complete or the channel drops.
    pub unsafe fn receive(&mut self, pe: usize, rank: usize, dest: Span) {
        let state = &mut *self.state;
        let receive = Receive::new(state.channels.start(self.number), pe, rank, dest);
        (state.incoming).add_receive(self.tag, receive, &mut state.channels);
        *self.has_queued |= !state.channels.offered.is_empty();
    }

    /// As [`Self::receive`], for a `block` that has come by way of other members.
    ///
    /// # Safety
    /// `dest` is writable.
    pub unsafe fn receive_forwarded(&mut self, pe: usize, rank: usize, dest: Span, block: &[u8]) {
        let channels = &mut self.state.channels;
        let receive = Receive::new(channels.start(self.number), pe, rank, dest);
        channels.finish(receive, block);
    }

    /// How many transfers are complete, from the first on.
    pub fn poll(&mut self) -> Result<usize> {
        let transfers = self.state.channels.get(self.number);
        transfers.has_changed = false;
        transfers.failure.take().map_or(Ok(transfers.complete), Err)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        if !self.domain.job.is_forked() {
            self.mailbox.lock().channels.close(self.number);
        }
    }
}
