//! What an engine knows of the peers that it has exchanged frames with.

use std::collections::VecDeque;
use std::sync::Arc;

use farside_boot::Job;
use farside_os::{Result, Strides};
use rustc_hash::FxHashMap;

use super::frame::{Record, Source};
use super::keys::{Key, Keys};
use super::link::Link;
use super::network::{Addresses, split_address};
use crate::worker::{Connection, Limits, Worker, unreachable};

/// The index of the transport to the PEs of this node, and of that to the others.
pub const LOCAL: usize = 0;
pub const NETWORK: usize = 1;

/// The most reply bytes that one peer may owe us, or so many full frames if that is more. A target
/// never waits, so it is the origin that keeps the target's queue of replies short.
const REPLY_BUDGET: usize = 256 << 10;
const REPLY_FRAMES: usize = 8;
/// What a reply takes in a frame besides its data.
const REPLY_OVERHEAD: usize = 16;
/// Later links free their buffers when idle, so that idle memory does not grow with the job.
const LINKS_WITH_BUFFERS: usize = 64;

/// The operations on one PE up to some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub(crate) pe: usize,
    /// The last frame that holds a write.
    last_write: u64,
    replies: u64,
    native: u64,
}

impl Token {
    /// Only those that still use a local buffer. A record's data is copied when it is posted.
    pub(crate) fn local(self) -> Self {
        Self {
            last_write: 0,
            ..self
        }
    }

    /// Only those that travel in records.
    pub(crate) fn records(self) -> Self {
        Self { native: 0, ..self }
    }

    /// Only the native transfers.
    pub(crate) fn native(self) -> Self {
        Self {
            replies: 0,
            ..self.local()
        }
    }
}

/// A local buffer that waits for a reply.
#[derive(Clone, Copy)]
pub(crate) struct Reply {
    pub dest: usize,
    /// How the packed reply spreads there.
    pub strides: Strides,
}

/// One peer engine.
#[derive(Default)]
pub(crate) struct Endpoint {
    pub pe: usize,
    /// [`LOCAL`] or [`NETWORK`].
    pub transport: usize,
    pub link: Link,
    connection: Option<Connection>,
    /// The address of the peer's worker, unless that is its default one.
    pub address: Option<Vec<u8>>,
    /// Where the replies that the peer owes us go, oldest first.
    awaited: VecDeque<Reply>,
    awaited_bytes: usize,
    replies: u64,
    /// How many native transfers have been issued, and how many have completed, which they do in order.
    pub native_issued: u64,
    pub native_completed: u64,
    /// The last lone transfer that later ones cannot overtake, and the last whose source is free.
    pub last_ordered: u64,
    pub last_copied: u64,
    pub keys: Keys,
    /// The ticks since the peer, which owes us something, was last heard.
    pub silent_ticks: u32,
    pub in_unsent: bool,
    in_incomplete: bool,
}

impl Endpoint {
    /// Its connection, unless the peer's address is still to come.
    #[inline(always)]
    pub fn connect(
        &mut self,
        worker: &mut dyn Worker,
        addresses: &Addresses,
    ) -> Result<Option<Connection>> {
        if self.connection.is_none() {
            self.connection = self.first_connect(worker, addresses)?;
        }
        Ok(self.connection)
    }

    #[cold]
    fn first_connect(
        &mut self,
        worker: &mut dyn Worker,
        addresses: &Addresses,
    ) -> Result<Option<Connection>> {
        if self.address.is_some() || self.transport == LOCAL {
            return worker
                .connect(self.pe, self.address.as_deref().unwrap_or_default())
                .map(Some);
        }
        let Some(address) = addresses(self.pe)? else {
            return Ok(None);
        };
        let malformed = || unreachable(self.pe, "its network address is malformed");
        let (key, address) = split_address(&address).ok_or_else(malformed)?;
        self.keys.directory = Key::new(key);
        worker.connect(self.pe, address).map(Some)
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        let owed = self.awaited_bytes;
        self.link.has_room() && (owed < REPLY_BUDGET || owed < REPLY_FRAMES * self.link.batch())
    }

    #[inline]
    pub fn await_reply(&mut self, reply: Reply) {
        self.awaited_bytes += reply.strides.bytes() + REPLY_OVERHEAD;
        self.awaited.push_back(reply);
    }

    /// Where the next reply goes.
    #[inline]
    pub fn next_reply(&mut self) -> Option<Reply> {
        let reply = self.awaited.pop_front()?;
        self.awaited_bytes -= reply.strides.bytes() + REPLY_OVERHEAD;
        self.replies += 1;
        Some(reply)
    }

    /// Every operation issued so far.
    #[inline(always)]
    pub fn token(&self) -> Token {
        Token {
            pe: self.pe,
            last_write: self.link.last_write(),
            replies: self.replies + self.awaited.len() as u64,
            native: self.native_issued,
        }
    }

    /// Those that still use a buffer of the caller's.
    #[inline]
    pub fn local_token(&self) -> Token {
        match self.last_copied == self.native_issued {
            true => self.token().local().records(),
            false => self.token().local(),
        }
    }

    /// Those that a later write could overtake. A link keeps its own order, so these are native
    /// transfers, and records to a local peer, whose other memory stores may reach.
    #[inline]
    pub fn fence_token(&self) -> Token {
        match self.transport {
            LOCAL => self.token(),
            _ if self.last_ordered == self.native_issued => self.token().native().records(),
            _ => self.token().native(),
        }
    }

    #[inline(always)]
    pub fn has_completed(&self, token: Token) -> bool {
        self.link.is_acknowledged(token.last_write)
            && self.replies >= token.replies
            && self.native_completed >= token.native
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.has_completed(self.token())
    }
}

/// An engine's endpoints, each made on first use.
///
/// Every operation goes to its target's default engine, whose endpoint has the PE's number as its
/// index. The other engines of peers get the later indices, when they are first heard.
pub(crate) struct Endpoints {
    maker: Maker,
    slots: Vec<Option<Box<Endpoint>>>,
    others: FxHashMap<Source, usize>,
    /// Those whose links may have something to transmit.
    pub unsent: Vec<usize>,
    /// A handler has given one of those a frame that should leave at once.
    pub has_urgent: bool,
    /// Those on which operations may be incomplete.
    pub incomplete: Vec<usize>,
    /// How many buffers local peers may read, by a [`Rendezvous`](crate::Rendezvous).
    pub exposed_on_node: usize,
}

struct Maker {
    job: Arc<Job>,
    /// For each transport: its limits, and the address to tell peers unless they know it.
    transports: [(Limits, Option<Vec<u8>>); 2],
    /// The indices that are in use.
    known: Vec<usize>,
}

impl Endpoints {
    pub fn new(job: &Arc<Job>, transports: [(Limits, Option<Vec<u8>>); 2]) -> Self {
        Self {
            maker: Maker {
                job: Arc::clone(job),
                transports,
                known: Vec::new(),
            },
            slots: std::iter::repeat_with(|| None).take(job.n_pes).collect(),
            others: FxHashMap::default(),
            unsent: Vec::new(),
            has_urgent: false,
            incomplete: Vec::new(),
            exposed_on_node: 0,
        }
    }

    #[inline(always)]
    pub fn get(&mut self, index: usize) -> &mut Endpoint {
        self.slots[index].get_or_insert_with(|| self.maker.make(index, index))
    }

    #[inline(always)]
    pub fn find(&mut self, index: usize) -> Option<&mut Endpoint> {
        self.slots.get_mut(index)?.as_deref_mut()
    }

    /// The indices that are in use.
    pub fn known(&self) -> &[usize] {
        &self.maker.known
    }

    /// The index for the sender of a frame, unless the job has no such peer.
    #[inline(always)]
    pub fn index_of(&mut self, source: Source) -> Option<usize> {
        let job = &self.maker.job;
        let pe = Some(source.pe()).filter(|&pe| pe < job.n_pes && pe != job.pe)?;
        Some(if source.is_default() {
            pe
        } else {
            self.index_of_other(source)
        })
    }

    /// The endpoint, noted as having something to transmit.
    #[inline(always)]
    pub fn sending_to(&mut self, index: usize) -> &mut Endpoint {
        let endpoint = self.slots[index].get_or_insert_with(|| self.maker.make(index, index));
        if !std::mem::replace(&mut endpoint.in_unsent, true) {
            self.unsent.push(index);
        }
        endpoint
    }

    /// As [`Self::sending_to`], for a record that the peer waits for.
    #[inline(always)]
    pub fn answering(&mut self, index: usize) -> &mut Link {
        self.has_urgent = true;
        let endpoint = self.sending_to(index);
        endpoint.link.urge();
        &mut endpoint.link
    }

    /// Notes `pe` as the target of an operation.
    #[inline(always)]
    pub fn operating_on(&mut self, pe: usize) {
        if !std::mem::replace(&mut self.get(pe).in_incomplete, true) {
            self.incomplete.push(pe);
        }
    }

    /// Drops the PEs whose operations have all completed from [`Self::incomplete`].
    #[inline]
    pub fn prune_incomplete(&mut self) {
        self.incomplete.retain(|&pe| {
            self.slots[pe].as_mut().is_some_and(|endpoint| {
                endpoint.in_incomplete = !endpoint.is_idle();
                endpoint.in_incomplete
            })
        });
    }

    #[inline(never)]
    fn index_of_other(&mut self, source: Source) -> usize {
        let index = *self.others.entry(source).or_insert(self.slots.len());
        if index == self.slots.len() {
            self.slots.push(Some(self.maker.make(index, source.pe())));
        }
        index
    }
}

impl Maker {
    #[cold]
    fn make(&mut self, index: usize, pe: usize) -> Box<Endpoint> {
        self.known.push(index);
        let transport = self.job.local_rank(pe).map_or(NETWORK, |_| LOCAL);
        let (limits, address) = &self.transports[transport];
        let mut link = Link::new(*limits, self.known.len() <= LINKS_WITH_BUFFERS);
        if let Some(address) = address {
            // Frames apply in order, so the peer has this before it owes any answer.
            link.append_slice(Record::Connect, address);
        }
        Box::new(Endpoint {
            pe,
            transport,
            link,
            ..Endpoint::default()
        })
    }
}
