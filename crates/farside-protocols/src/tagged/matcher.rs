//! The state machine that matches messages with receives. It does I/O only through a [`Port`].

use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::credit::Credits;
use super::incoming::{Incoming, Receive};
use super::outgoing::Outgoing;
use super::packet::{Header, Kind};
use super::port::{MAX_EAGER, Port};
use super::queues::{Envelope, Pattern, Queue};
use super::request::{Completer, Request, Status, Unmatched};

/// The most buffers that are kept for reuse, and the longest.
const SPARES: usize = 256;
const LONGEST_SPARE: usize = 512;

/// A message that has arrived before its receive.
pub struct Message {
    pe: usize,
    header: Header,
    /// All of an eager message, or the descriptor of an RTS.
    data: Vec<u8>,
}

impl Message {
    /// The status that its receive will have.
    #[inline]
    pub fn status(&self) -> Status {
        Status::of(self.header.envelope, self.header.len)
    }
}

pub(super) struct Matcher {
    pub outgoing: Outgoing,
    incoming: Incoming,
    posted: Queue<Pattern, (Buffer, Completer)>,
    unexpected: Queue<Envelope, Message>,
    /// The sequence number of each unexpected RTS, by sender and ID.
    unexpected_rts: FxHashMap<(usize, u64), u64>,
    /// By sender: the eager message whose packets are arriving.
    partial: FxHashMap<usize, Partial>,
    /// For the data of unexpected messages.
    spare_data: Vec<Vec<u8>>,
}

enum Partial {
    /// With the message's length.
    Matched(Receive, usize),
    /// It is matched again once it is whole.
    Unmatched(Message),
}

impl Matcher {
    pub fn new(n_pes: usize, eager_limit: usize) -> Self {
        Self {
            outgoing: Outgoing::new(Credits::new(n_pes, eager_limit)),
            incoming: Incoming::default(),
            posted: Queue::default(),
            unexpected: Queue::default(),
            unexpected_rts: FxHashMap::default(),
            partial: FxHashMap::default(),
            spare_data: Vec::new(),
        }
    }

    /// Whether [`Self::advance`] has nothing to do.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.outgoing.is_idle() && self.incoming.is_idle()
    }

    /// Reads and sends what it can.
    pub fn advance(&mut self, port: &mut impl Port) {
        // What is queued leaves first, so that peers can work on it while this PE reads.
        self.outgoing.advance(port);
        if !self.incoming.is_idle() {
            self.incoming.advance(port, &mut self.outgoing);
            self.outgoing.advance(port);
        }
    }

    /// Handles a packet from `pe`. `None` if it is malformed.
    #[inline(always)]
    pub fn handle(&mut self, pe: usize, header: Header, data: &[u8]) -> Option<()> {
        if header.kind != Kind::Short {
            return self.handle_other(pe, header, data);
        }
        match self.posted.take(header.envelope) {
            Some((buffer, completer)) => {
                completer.complete(self.deliver(pe, header, data, &buffer));
            }
            None => self.keep_short(pe, header.envelope, data),
        }
        Some(())
    }

    #[inline(always)]
    pub fn receive(&mut self, pattern: Pattern, buffer: Buffer) -> Request {
        if self.unexpected.is_empty() {
            return self.post(pattern, buffer);
        }
        // A receiver that lags behind a stream wants the oldest message, which need not be moved.
        let is_short = |message: &&mut Message| message.header.kind == Kind::Short;
        let Some(oldest) = self.unexpected.oldest_if(pattern).filter(is_short) else {
            return self.receive_unexpected_or_post(pattern, buffer);
        };
        buffer.unpack(&oldest.data);
        let (pe, status) = (oldest.pe, oldest.status());
        if self.spare_data.len() < SPARES && oldest.data.capacity() <= LONGEST_SPARE {
            self.spare_data.push(std::mem::take(&mut oldest.data));
        }
        self.unexpected.drop_oldest();
        self.free_credit(pe, status.len);
        let (request, completer) = self.outgoing.slots.start(None);
        completer.complete(status);
        request
    }

    #[inline(never)]
    fn receive_unexpected_or_post(&mut self, pattern: Pattern, buffer: Buffer) -> Request {
        match self.take_unexpected(pattern) {
            Some(message) => self.receive_matched(message, buffer),
            None => self.post(pattern, buffer),
        }
    }

    #[inline(always)]
    fn post(&mut self, pattern: Pattern, buffer: Buffer) -> Request {
        let sequence = self.posted.next_sequence();
        let unmatched = Some(Unmatched::Receive { sequence });
        let (request, completer) = self.outgoing.slots.start(unmatched);
        self.posted.push(pattern, (buffer, completer));
        request
    }

    pub fn probe(&mut self, pattern: Pattern) -> Option<Status> {
        self.unexpected.peek(pattern).map(Message::status)
    }

    #[inline(always)]
    pub fn take_unexpected(&mut self, pattern: Pattern) -> Option<Message> {
        let message = self.unexpected.take(pattern)?;
        if message.header.kind == Kind::Rts {
            self.unexpected_rts.remove(&(message.pe, message.header.id));
        }
        Some(message)
    }

    pub fn receive_matched(&mut self, message: Message, buffer: Buffer) -> Request {
        let (request, completer) = self.outgoing.slots.start(None);
        self.start_receive(message, buffer, completer);
        request
    }

    pub fn cancel(&mut self, request: &Request) {
        match request.unmatched() {
            // Only the receiver knows whether the message has been matched.
            Some(Unmatched::Send { pe, id }) => self.outgoing.enqueue(pe, Kind::Cancel, id, 0),
            Some(Unmatched::Receive { sequence }) => {
                if let Some((_, completer)) = self.posted.remove(sequence) {
                    completer.complete_as_cancelled();
                }
            }
            None => {}
        }
    }

    #[inline(never)]
    fn handle_other(&mut self, pe: usize, header: Header, data: &[u8]) -> Option<()> {
        let Header { id, len, .. } = header;
        match header.kind {
            Kind::Eager if len <= MAX_EAGER => {
                let partial = match self.posted.take(header.envelope) {
                    Some((buffer, completer)) => {
                        let status = Status::of(header.envelope, len);
                        Partial::Matched(Receive::new(buffer, completer, status), len)
                    }
                    None => Partial::Unmatched(Message {
                        pe,
                        header,
                        data: Vec::with_capacity(len),
                    }),
                };
                self.continue_eager(pe, partial, data)?;
            }
            Kind::More => {
                let partial = self.partial.remove(&pe)?;
                self.continue_eager(pe, partial, data)?;
            }
            Kind::Rts => self.match_message(Message {
                pe,
                header,
                data: data.to_vec(),
            }),
            Kind::Cts | Kind::Fin | Kind::Cancelled => self.outgoing.take_answer(pe, header)?,
            Kind::Data => self.incoming.take_data(pe, id, data)?,
            Kind::Cancel => {
                if let Some(sequence) = self.unexpected_rts.remove(&(pe, id)) {
                    self.unexpected.remove(sequence)?;
                    self.outgoing.enqueue(pe, Kind::Cancelled, id, 0);
                }
            }
            Kind::Credit => self.outgoing.credits.restore(pe, len)?,
            Kind::Short | Kind::Eager => return None,
        }
        Some(())
    }

    fn continue_eager(&mut self, pe: usize, mut partial: Partial, data: &[u8]) -> Option<()> {
        let is_whole = match &mut partial {
            Partial::Matched(receive, len) => receive.append(data, *len)?,
            Partial::Unmatched(message) => {
                message.data.extend_from_slice(data);
                message.header.len.checked_sub(message.data.len())? == 0
            }
        };
        match partial {
            _ if !is_whole => _ = self.partial.insert(pe, partial),
            Partial::Matched(_, len) => self.free_credit(pe, len),
            Partial::Unmatched(message) => self.match_message(message),
        }
        Some(())
    }

    fn match_message(&mut self, message: Message) {
        match self.posted.take(message.header.envelope) {
            Some((buffer, completer)) => self.start_receive(message, buffer, completer),
            None => self.keep(message),
        }
    }

    #[inline(never)]
    fn keep_short(&mut self, pe: usize, envelope: Envelope, data: &[u8]) {
        let mut copy = self.spare_data.pop().unwrap_or_default();
        data.clone_into(&mut copy);
        let (header, data) = (Header::short(envelope, data.len()), copy);
        self.unexpected.push(envelope, Message { pe, header, data });
    }

    fn keep(&mut self, message: Message) {
        if message.header.kind == Kind::Rts {
            let sequence = self.unexpected.next_sequence();
            self.unexpected_rts
                .insert((message.pe, message.header.id), sequence);
        }
        self.unexpected.push(message.header.envelope, message);
    }

    fn start_receive(&mut self, message: Message, buffer: Buffer, completer: Completer) {
        let (status, Message { pe, header, data }) = (message.status(), message);
        if header.kind != Kind::Rts {
            return completer.complete(self.deliver(pe, header, &data, &buffer));
        }
        let receive = Receive::new(buffer, completer, status);
        (self.incoming).answer_rts(&mut self.outgoing, (pe, header.id), &data, receive);
    }

    /// Copies a whole eager message to its receive's buffer.
    #[inline(always)]
    fn deliver(&mut self, pe: usize, header: Header, data: &[u8], buffer: &Buffer) -> Status {
        buffer.unpack(data);
        self.free_credit(pe, data.len());
        Status::of(header.envelope, data.len())
    }

    #[inline(always)]
    fn free_credit(&mut self, pe: usize, len: usize) {
        if let Some(bytes) = self.outgoing.credits.free(pe, len) {
            self.outgoing.enqueue(pe, Kind::Credit, 0, bytes);
        }
    }
}
