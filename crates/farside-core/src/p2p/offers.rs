//! Long data stays with its sender, which *offers* it, until the receiver has read it: by loads if it
//! is in the node's segment, and otherwise by the transport's [`Rendezvous`].
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::bytes_of;
use farside_memory::NodeMemory;
use farside_os::copy;
use farside_transport::{MAX_DATA, Read, Rendezvous, Sender, Step};
use rustc_hash::FxHashMap;

use super::transfers::{Channels, Offered, Receive};
use super::wire::{NOT_MAPPED, OFFER, Offer, REFUSED, TAKEN, Transfer, envelope};
use crate::schedule::Span;
use crate::signature::Signature;

/// Between nodes an offer takes two trips more than a put, so it pays off so many times later.
const NETWORK_COST: usize = 2;

pub(super) struct Offers {
    rendezvous: Rendezvous,
    node: Arc<NodeMemory>,
    /// This PE's, until they have been answered.
    made: FxHashMap<Transfer, Made>,
    /// Those that have been, each with whether it was taken.
    answered: Vec<(Transfer, Made, bool)>,
    reads: VecDeque<(Offered, Read)>,
}

struct Made {
    pe: usize,
    data: Span,
    /// Absent if the data is in the node's segment.
    descriptor: Option<Vec<u8>>,
}

impl Offers {
    pub fn new(rendezvous: Rendezvous, node: &Arc<NodeMemory>) -> Self {
        Self {
            rendezvous,
            node: Arc::clone(node),
            made: FxHashMap::default(),
            answered: Vec::new(),
            reads: VecDeque::new(),
        }
    }

    /// Sends `pe` an offer of `data`, unless messages had better carry it.
    ///
    /// # Safety
    /// The data stays readable until the `transfer` is complete.
    pub unsafe fn make(
        &mut self,
        sender: &mut Sender<'_>,
        (pe, tag, signature): (usize, u64, Signature),
        transfer: Transfer,
        data: Span,
    ) -> Option<()> {
        if data.len <= MAX_DATA {
            return None;
        }
        let is_local = self.node.job.local_rank(pe).is_some();
        let offset = data.start.wrapping_sub(self.node.at(0) as usize);
        let is_mapped = is_local && self.node.holds(offset, data.len);
        let cost = if is_local { 1 } else { NETWORK_COST };
        if !is_mapped && data.len / cost < self.rendezvous.threshold(pe) {
            return None;
        }
        let memory = data.start..data.start + data.len;
        let descriptor = match is_mapped {
            true => None,
            // SAFETY: the caller keeps the data, and the transfer ends only after the withdrawal.
            false => Some(unsafe { self.rendezvous.expose(sender, pe, memory) }?),
        };
        let offer = Offer {
            len: data.len,
            offset: if is_mapped { offset } else { NOT_MAPPED },
            transfer,
        };
        let described = descriptor.as_deref().unwrap_or_default();
        let parts = [bytes_of(&offer), described, bytes_of(&signature)];
        sender.send(pe, envelope(OFFER, tag), parts);
        self.made.insert(
            transfer,
            Made {
                pe,
                data,
                descriptor,
            },
        );
        Some(())
    }

    /// `None` unless `pe` has been offered that `transfer`.
    pub fn note_answer(&mut self, pe: usize, transfer: Transfer, is_taken: bool) -> Option<()> {
        let made = self.made.remove(&transfer).filter(|made| made.pe == pe)?;
        self.answered.push((transfer, made, is_taken));
        Some(())
    }

    /// Ends the answered offers. One that was refused goes to `resend`.
    pub fn withdraw(
        &mut self,
        sender: &mut Sender<'_>,
        channels: &mut Channels,
        mut resend: impl FnMut(usize, Transfer, Span),
    ) {
        for (transfer, made, is_taken) in self.answered.drain(..) {
            if let Some(descriptor) = made.descriptor {
                self.rendezvous.withdraw(sender, made.pe, &descriptor);
            }
            match is_taken {
                true => channels.complete(transfer),
                false => resend(made.pe, transfer, made.data),
            }
        }
    }

    /// Takes a step in reading each of the peers' offers. If one cannot be read, `receive_again` gets
    /// its receive and the tag under which its data will come in messages.
    pub fn read(
        &mut self,
        sender: &mut Sender<'_>,
        channels: &mut Channels,
        mut receive_again: impl FnMut(u64, Receive, &mut Channels),
    ) {
        (self.reads).extend(channels.offered.drain(..).map(|it| (it, Read::default())));
        for _ in 0..self.reads.len() {
            let (offered, mut read) = self.reads.pop_front().expect("it has been counted");
            let (Receive { pe, transfer, .. }, theirs) = (&offered.receive, offered.offer.transfer);
            let (pe, transfer) = (*pe, *transfer);
            if channels.get(transfer.channel).terms.is_none() {
                continue;
            }
            // SAFETY: a receive's buffer stays writable while its channel is open.
            match unsafe { self.step(sender, &offered, &mut read) } {
                Step::UnderWay => self.reads.push_back((offered, read)),
                Step::Done => {
                    sender.send(pe, envelope(TAKEN, bytemuck::cast(theirs)), []);
                    channels.complete(transfer);
                }
                Step::Failed => {
                    sender.send(pe, envelope(REFUSED, bytemuck::cast(theirs)), []);
                    receive_again(theirs.tag_for_resending(), offered.receive, channels);
                }
            }
            // That was a long copy, so its answer and other peers should not wait for the next.
            if self.node.job.local_rank(pe).is_some() {
                return;
            }
        }
    }

    pub fn is_reading(&self) -> bool {
        !self.reads.is_empty()
    }

    unsafe fn step(&self, sender: &mut Sender<'_>, offered: &Offered, read: &mut Read) -> Step {
        let Offered {
            receive: Receive { pe, dest, .. },
            offer,
            ref descriptor,
        } = *offered;
        let len = dest.len.min(offer.len);
        let is_local = self.node.job.local_rank(pe).is_some();
        // SAFETY: the caller keeps `dest`, and the peer its data until it has an answer.
        unsafe {
            if is_local && self.node.holds(offer.offset, len) {
                copy::bytes(dest.as_ptr(), self.node.at(offer.offset), len);
            } else if len > 0 {
                let dest = dest.start..dest.start + len;
                return self.rendezvous.read(sender, (pe, descriptor), dest, read);
            }
        }
        Step::Done
    }
}
