//! A stream of bytes from one gateway to another, cut into messages of a limited size.

use bytemuck::Pod;

use super::Round;
use crate::channel::Engine;
use crate::{ErrorKind, Result, Tag};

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

pub(super) struct Writer {
    message: Vec<u8>,
    limit: usize,
}

pub(super) struct Letter<'a> {
    writer: &'a mut Writer,
    round: Round<'a>,
    to: usize,
    traffic: &'a mut Traffic,
}

impl Writer {
    pub fn new(max_message: usize) -> Self {
        Self {
            message: Vec::new(),
            limit: max_message.min(Engine::MAIL_IN_ONE_FRAME),
        }
    }

    pub fn letter<'a>(
        &'a mut self,
        round: Round<'a>,
        to: usize,
        traffic: &'a mut Traffic,
    ) -> Letter<'a> {
        Letter {
            writer: self,
            round,
            to,
            traffic,
        }
    }
}

impl Letter<'_> {
    pub fn write(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.writer.message.len() == self.writer.limit {
                self.flush();
            }
            let Writer { message, limit } = self.writer;
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(*limit - message.len()));
            message.extend_from_slice(part);
        }
    }

    pub fn end(mut self) {
        self.flush();
    }

    fn flush(&mut self) {
        let (engine, message) = (&self.round.runtime.engine, &mut self.writer.message);
        self.traffic.count(message.len());
        engine.send_mail(self.to, self.round.subject, message);
        message.clear();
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
            if self.at == self.message.len() {
                (self.message, self.at) = (self.next_message(round)?, 0);
            }
            let rest = &self.message[self.at..];
            let part = &rest[..rest.len().min(len - done)];
            take(done, part);
            self.at += part.len();
            done += part.len();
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
