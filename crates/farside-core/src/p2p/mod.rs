//! Point-to-point messages for collectives. They have any length, and arrive in order for each
//! sender and tag. Steady traffic allocates nothing.
//!
//! [`PointToPoint`]'s own calls wait, and receive into new buffers. A `Channel` waits for nothing,
//! and moves data between the callers' buffers.

mod channel;
mod mailbox;
mod offers;
mod transfers;
mod wire;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use farside_os::{Error, Result};
use farside_transport::{Domain, Envelope, Initiator, MAX_DATA, SendWhen};

pub(crate) use channel::Channel;
use mailbox::Mailbox;
pub(crate) use transfers::Terms;
pub use transfers::WrongLength;
pub use wire::HANDLER;
use wire::{LAST_PART, PART, PROBE, envelope};

/// Owners of channels, of which a turn of progress seldom finds many changed.
pub(crate) type Owners = smallvec::SmallVec<[u64; 8]>;

/// One PE's sending and receiving ends.
pub struct PointToPoint {
    domain: Arc<Domain>,
    mailbox: Arc<Mailbox>,
}

impl PointToPoint {
    pub(crate) fn open(domain: &Arc<Domain>) -> Self {
        Self {
            domain: Arc::clone(domain),
            mailbox: domain.handler(HANDLER, || Mailbox::new(domain)),
        }
    }

    /// Sends `data` as one message, or as the end of one that [`Self::send_part`] has begun. On
    /// return the transport has all of it.
    pub fn send(&self, pe: usize, tag: u64, data: &[u8]) -> Result<()> {
        let (first, last) = data.split_at(data.len().saturating_sub(MAX_DATA));
        self.send_part(pe, tag, first)?;
        let origin = Initiator::of(&self.domain);
        origin.send(pe, envelope(LAST_PART, tag), [last], SendWhen::Now)?;
        origin.wait_until_sent(pe)
    }

    /// Adds `data` to a message. The [`Self::send`] that ends it must follow at once.
    pub fn send_part(&self, pe: usize, tag: u64, data: &[u8]) -> Result<()> {
        let (origin, envelope) = (Initiator::of(&self.domain), envelope(PART, tag));
        (data.chunks(MAX_DATA))
            .try_for_each(|part| origin.send(pe, envelope, [part], SendWhen::WithNext))
    }

    /// Waits for the next message from `pe` with `tag`.
    pub fn receive(&self, pe: usize, tag: u64) -> Result<Vec<u8>> {
        self.domain.wait_for_message(|| self.try_receive(pe, tag))
    }

    /// The next message from `pe` with `tag`, if it has arrived.
    pub fn try_receive(&self, pe: usize, tag: u64) -> Option<Vec<u8>> {
        self.mailbox.lock().incoming.take(pe, tag)
    }

    /// As [`Self::receive`], but fails if there is an `objection` to any PE's next message with the
    /// tag `watched`.
    pub fn receive_unless(
        &self,
        pe: usize,
        tag: u64,
        watched: u64,
        objection: impl Fn(usize, &[u8]) -> Option<Error>,
    ) -> Result<Vec<u8>> {
        self.domain.wait_for_message(|| {
            let incoming = &mut self.mailbox.lock().incoming;
            let message = incoming.take(pe, tag).map(Ok);
            message.or_else(|| {
                (incoming.waiting(watched)).find_map(|(pe, next)| objection(pe, next).map(Err))
            })
        })?
    }

    /// Lets a later message use the buffer of this one.
    pub fn recycle(&self, message: Vec<u8>) {
        self.mailbox.lock().incoming.recycle(message);
    }

    /// Waits until each of `pes` has all the messages sent to it so far.
    pub fn await_delivery(&self, pes: &[usize]) -> Result<()> {
        let origin = Initiator::of(&self.domain);
        // A link keeps its order, and only writes are acknowledged at once.
        let probe = Envelope {
            is_write: true,
            ..envelope(PROBE, 0)
        };
        pes.iter()
            .try_for_each(|&pe| origin.send(pe, probe, [], SendWhen::IfIdle))?;
        if pes.is_empty() {
            Ok(())
        } else {
            origin.quiet()
        }
    }

    /// Replaces `pes` with those from which a message with `tag` has arrived.
    pub fn list_senders(&self, tag: u64, pes: &mut Vec<usize>) {
        pes.clear();
        pes.extend(self.mailbox.lock().incoming.waiting(tag).map(|(pe, _)| pe));
    }

    pub(crate) fn open_channel(&self) -> Channel {
        Channel::open(&self.domain, &self.mailbox)
    }

    /// Says cheaply whether [`Self::take_changed_owners`] would give any.
    pub(crate) fn watch_for_changes(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let mailbox = Arc::clone(&self.mailbox);
        move || mailbox.has_changed_owners.load(Relaxed)
    }

    /// Adds the owner of each channel that has changed since its last poll to `owners`.
    pub(crate) fn take_changed_owners(&self, owners: &mut Owners) {
        owners.extend(self.mailbox.lock().channels.changed_owners.drain(..));
    }

    /// Has the next [`Self::take_changed_owners`] give these too.
    pub(crate) fn return_changed_owners(&self, owners: &[u64]) {
        self.mailbox.lock().channels.changed_owners.extend(owners);
    }
}
