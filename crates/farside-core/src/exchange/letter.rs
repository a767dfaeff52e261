//! A stream of bytes from one gateway to another, cut into messages of a limited size.

use bytemuck::Pod;

use super::Round;
use crate::{ErrorKind, Result, Tag};

/// The receiver can begin on one message while the next is on its way.
const LONGEST_MESSAGE: usize = 256 << 10;

/// One PE's messages in one round: the parts of its letters, and its gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// How many there were.
    pub messages: usize,
    /// The bytes in the longest.
    pub longest: usize,
}

impl Traffic {
    pub(super) fn count(&mut self, len: usize) {
        self.messages += 1;
        self.longest = self.longest.max(len);
    }
}

pub(super) struct Writer<'a> {
    round: Round<'a>,
    to: usize,
    limit: usize,
    /// The bytes in the message that has begun.
    written: usize,
    traffic: &'a mut Traffic,
}

impl<'a> Writer<'a> {
    pub fn new(round: Round<'a>, to: usize, limit: usize, traffic: &'a mut Traffic) -> Self {
        Self {
            round,
            to,
            limit: limit.min(LONGEST_MESSAGE),
            written: 0,
            traffic,
        }
    }

    pub fn write(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.written == self.limit {
                self.end_message();
            }
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(self.limit - self.written));
            let Round {
                runtime, subject, ..
            } = self.round;
            runtime.engine.write_mail(self.to, subject, part, false);
            self.written += part.len();
        }
    }

    pub fn end(mut self) {
        self.end_message();
    }

    fn end_message(&mut self) {
        self.traffic.count(std::mem::take(&mut self.written));
        let Round {
            runtime, subject, ..
        } = self.round;
        runtime.engine.send_mail(self.to, subject, &[]);
    }
}

pub(super) struct Reader {
    from: usize,
    message: Vec<u8>,
    /// How much of the message has been read.
    at: usize,
}

impl Reader {
    pub fn new(from: usize) -> Self {
        Self {
            from,
            message: Vec::new(),
            at: 0,
        }
    }

    pub fn read_value<T: Pod>(&mut self, round: Round<'_>) -> Result<T> {
        let mut value = T::zeroed();
        let bytes = bytemuck::bytes_of_mut(&mut value);
        self.read(round, bytes.len(), |at, part| {
            bytes[at..at + part.len()].copy_from_slice(part);
        })?;
        Ok(value)
    }

    /// Gives `take` the next `len` bytes in parts, each with its offset.
    pub fn read(
        &mut self,
        round: Round<'_>,
        len: usize,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let mut done = 0;
        while done < len {
            if self.message.is_empty() {
                self.message = self.next_message(round)?;
            }
            let rest = &self.message[self.at..];
            let part = &rest[..rest.len().min(len - done)];
            take(done, part);
            self.at += part.len();
            done += part.len();
            if self.at == self.message.len() {
                self.at = 0;
                round
                    .runtime
                    .engine
                    .recycle_mail(std::mem::take(&mut self.message));
            }
        }
        Ok(())
    }

    /// A PE that is in another collective never writes, but its mail for the team gives it away.
    fn next_message(&self, round: Round<'_>) -> Result<Vec<u8>> {
        let Round { runtime, tag, .. } = round;
        let objection = |pe, mail: &[u8]| {
            let last = mail.len().checked_sub(size_of::<Tag>())?;
            let theirs: Tag = bytemuck::pod_read_unaligned(&mail[last..]);
            let (pes, tags) = ([runtime.pe(), pe], [tag, theirs]);
            (theirs != tag).then(|| ErrorKind::Mismatch { pes, tags }.into())
        };
        let engine = &runtime.engine;
        engine.receive_mail_unless(self.from, round.subject, round.team.id, objection)
    }
}
