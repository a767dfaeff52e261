//! Moves frames between an engine's endpoints and its workers.

use std::sync::Arc;

use farside_boot::Job;
use farside_memory::RegionTable;
use farside_os::{ErrorKind, Result};

use super::endpoint::{Endpoint, Endpoints, NETWORK, Token};
use super::frame::{Address, HandlerId, Record, Source, Span};
use super::handler::{Handlers, Sender, Transfers};
use super::keys::Keys;
use super::native::{Native, NativeQueues};
use super::network::Addresses;
use super::registry::Registry;
use super::target::Target;
use crate::worker::{Event, Worker, unreachable};

/// By transport. A job that does not span nodes has none for the network.
pub(crate) type Workers = [Option<Box<dyn Worker>>; 2];

/// What an engine's lock guards. Fields drop in order: keys, workers, and then what they register.
pub(crate) struct State {
    source: Source,
    pub endpoints: Endpoints,
    pub workers: Workers,
    addresses: Arc<Addresses>,
    pub(super) native: NativeQueues,
    /// Only the default engine is a target, so the others have none of these three.
    pub regions: RegionTable,
    pub registry: Registry,
    handlers: Arc<Handlers>,
    key_requests: Vec<(usize, Address)>,
    /// A bit for each handler that has messages queued.
    pub pending: u32,
    /// An empty list, so that a quiet need not allocate one.
    pub spare_tokens: Vec<Token>,
}

/// An engine's frames so far. Summed over a job, the counts are equal when none is in flight.
#[derive(Default)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Traffic {
    pub sent: u64,
    pub applied: u64,
    /// Something else is to come: an acknowledgement, a reply, a message or the end of a transfer.
    pub is_busy: bool,
}

impl State {
    pub fn new(
        job: &Arc<Job>,
        engine: u8,
        workers: Workers,
        addresses: Arc<Addresses>,
        handlers: Arc<Handlers>,
    ) -> Self {
        let describe = |worker: &Option<Box<dyn Worker>>| match worker {
            Some(worker) => (worker.limits(), (engine != 0).then(|| worker.address())),
            None => Default::default(),
        };
        Self {
            source: Source::new(job.pe, engine),
            endpoints: Endpoints::new(job, workers.each_ref().map(describe)),
            workers,
            addresses,
            native: NativeQueues::default(),
            regions: RegionTable::default(),
            registry: Registry::default(),
            handlers,
            key_requests: Vec::new(),
            pending: 0,
            spare_tokens: Vec::new(),
        }
    }

    /// Sends what can leave, and says whether anything did. Open batches leave only with `seals`.
    #[inline(always)]
    pub fn send_all(&mut self, seals: bool) -> Result<bool> {
        if self.pending != 0 || !self.native.is_empty() {
            return self.send_all_kinds(seals);
        }
        Ok(!self.endpoints.unsent.is_empty() && self.transmit_unsent(seals)?)
    }

    /// Whether a handler's call may have left anything but open batches to send.
    #[inline(always)]
    pub fn has_urgent(&self) -> bool {
        self.endpoints.has_urgent || self.pending != 0 || !self.native.is_empty()
    }

    #[inline(never)]
    fn send_all_kinds(&mut self, seals: bool) -> Result<bool> {
        let mut moved = false;
        loop {
            if self.pending != 0 {
                moved |= self.call_pending_handlers();
            }
            if !self.native.is_empty()
                && let Some(worker) = &mut self.workers[NETWORK]
            {
                moved |=
                    self.native
                        .advance(&mut self.endpoints, &mut **worker, &self.addresses)?;
            }
            let sent = self.transmit_unsent(seals)?;
            moved |= sent;
            // Frames that have left make room for more.
            if !sent || (self.pending == 0 && self.native.is_empty()) {
                return Ok(moved);
            }
        }
    }

    /// Says whether any has moved data by itself.
    fn call_pending_handlers(&mut self) -> bool {
        let due = std::mem::take(&mut self.pending);
        let (mut sender, handlers) = self.sender_and_handlers();
        for id in HandlerId::all().filter(|id| due >> id.0 & 1 != 0) {
            if (handlers.get(id)).is_some_and(|handler| handler.send_pending(&mut sender)) {
                sender.request_send(id);
            }
        }
        sender.transfers.is_some_and(|it| it.has_moved)
    }

    #[inline(always)]
    pub fn sender(&mut self) -> Sender<'_> {
        self.sender_and_handlers().0
    }

    #[inline(always)]
    fn sender_and_handlers(&mut self) -> (Sender<'_>, &Handlers) {
        let sender = Sender {
            endpoints: &mut self.endpoints,
            regions: &mut self.regions,
            pending: &mut self.pending,
            transfers: Some(Transfers {
                network: &mut self.workers[NETWORK],
                registry: &mut self.registry,
                native: &mut self.native,
                has_moved: false,
            }),
        };
        (sender, &self.handlers)
    }

    #[inline(never)]
    fn transmit_unsent(&mut self, seals: bool) -> Result<bool> {
        let (mut moved, mut place) = (false, 0);
        while let Some(&index) = self.endpoints.unsent.get(place) {
            let endpoint = self.endpoints.get(index);
            if endpoint.link.has_unsent() {
                if seals {
                    endpoint.link.urge();
                }
                moved |= transmit(endpoint, self.source, &mut self.workers, &self.addresses)?;
            }
            endpoint.in_unsent = endpoint.link.has_unsent();
            match endpoint.in_unsent {
                true => place += 1,
                false => _ = self.endpoints.unsent.swap_remove(place),
            }
        }
        Ok(moved)
    }

    /// Sends what can leave of one endpoint's frames.
    #[inline(always)]
    pub fn transmit(&mut self, index: usize) -> Result<bool> {
        let endpoint = self.endpoints.get(index);
        transmit(endpoint, self.source, &mut self.workers, &self.addresses)
    }

    /// Applies what has arrived, and says whether anything had.
    #[inline(always)]
    pub fn receive_all(&mut self) -> Result<bool> {
        let mut target = Target {
            endpoints: &mut self.endpoints,
            regions: &mut self.regions,
            handlers: &self.handlers,
            pending: &mut self.pending,
            key_requests: &mut self.key_requests,
        };
        let (mut received, mut offender) = (false, None);
        for worker in self.workers.iter_mut().flatten() {
            received |= worker.progress(&mut |event| match event {
                Event::Message(frame) => offender = offender.or(target.receive(frame).err()),
                Event::Done(id) => self.native.complete(target.endpoints, id),
            })?;
        }
        if let Some(pe) = offender {
            let message = format!("PE {pe} sent a request that fits no memory of this PE");
            let pe = Some(pe);
            return Err(ErrorKind::Transport { pe, message }.into());
        }
        if !self.key_requests.is_empty() {
            self.answer_key_requests();
        }
        Ok(received)
    }

    /// The program may be about to answer what has arrived, so acknowledgements can wait for that.
    #[inline(always)]
    pub fn delay_acks(&mut self) {
        for place in 0..self.endpoints.unsent.len() {
            let index = self.endpoints.unsent[place];
            self.endpoints.get(index).link.delay_ack();
        }
    }

    fn answer_key_requests(&mut self) {
        for (endpoint, byte) in self.key_requests.drain(..) {
            let found = self.regions.get(byte.region);
            let found = found.filter(|it| !it.is_dynamic() && byte.offset < it.memory.len());
            let rma = self.workers[NETWORK].as_mut().and_then(|it| it.rma());
            let piece = found
                .zip(rma)
                .map(|(found, rma)| self.registry.containing(rma, &found.memory, byte));
            let (span, key) = piece.map_or((Span::all_of(byte.region), &[][..]), |it| {
                (it.span, &it.key)
            });
            (self.endpoints.answering(endpoint)).append_slice(Record::Key(span), key);
        }
    }

    /// See [`Registry::publish`].
    pub fn publish_region(&mut self, id: u32) {
        let rma = self.workers[NETWORK].as_mut().and_then(|it| it.rma());
        if let Some((region, rma)) = self.regions.get(id).zip(rma) {
            self.registry.publish(rma, id, &region.memory);
        }
    }

    pub fn remove_region(&mut self, id: u32) {
        self.regions.remove(id);
        if let Some(rma) = self.workers[NETWORK].as_mut().and_then(|it| it.rma()) {
            self.registry.remove(rma, id);
        }
    }

    /// See [`NativeQueues::try_push_lone`].
    #[allow(unsafe_code)]
    pub(super) unsafe fn try_push_lone(&mut self, native: Native) -> Option<()> {
        let (endpoint, rma) = (
            self.endpoints.get(native.remote.pe),
            self.workers[NETWORK].as_mut()?.rma()?,
        );
        // SAFETY: the caller guarantees the buffer.
        unsafe { self.native.try_push_lone(endpoint, rma, native) }
    }

    pub fn close_network(&mut self) {
        for place in 0..self.endpoints.known().len() {
            self.endpoints.get(self.endpoints.known()[place]).keys = Keys::default();
        }
        self.workers[NETWORK] = None;
    }

    /// Whether something waits for its turn to leave, which no event may announce.
    #[inline]
    pub fn has_unsent(&self) -> bool {
        !self.endpoints.unsent.is_empty() || self.native.awaits_address
    }

    /// Every operation on `pe` so far.
    #[inline]
    pub fn token(&mut self, pe: usize) -> Token {
        self.endpoints
            .find(pe)
            .map_or_else(Token::default, |it| it.token())
    }

    #[inline]
    pub fn has_completed(&mut self, token: Token) -> bool {
        self.endpoints
            .find(token.pe)
            .is_none_or(|it| it.has_completed(token))
    }

    pub fn has_native(&self) -> bool {
        !self.native.is_empty()
    }

    /// Has every link acknowledge what it has applied. Adds the PE and the ticks of each peer on
    /// another node that owes an answer to `silent`.
    pub fn tick(&mut self, silent: &mut Vec<(usize, u32)>) {
        for place in 0..self.endpoints.known().len() {
            let endpoint = self.endpoints.sending_to(self.endpoints.known()[place]);
            endpoint.link.report();
            let owes =
                !endpoint.link.is_acknowledged(endpoint.link.last_frame()) || !endpoint.is_idle();
            if owes && endpoint.transport == NETWORK {
                endpoint.silent_ticks = endpoint.silent_ticks.saturating_add(1);
                silent.push((endpoint.pe, endpoint.silent_ticks));
            } else {
                endpoint.silent_ticks = 0;
            }
        }
    }

    /// A local peer that owes an answer, or a remote one that has for so many `ticks`.
    pub fn unanswering_peer(&mut self, ticks: u32) -> Option<usize> {
        (0..self.endpoints.known().len()).find_map(|place| {
            let endpoint = self.endpoints.get(self.endpoints.known()[place]);
            let is_late = match endpoint.transport {
                NETWORK => endpoint.silent_ticks >= ticks,
                _ => !endpoint.is_idle(),
            };
            is_late.then_some(endpoint.pe)
        })
    }

    pub fn add_traffic_to(&mut self, traffic: &mut Traffic) {
        traffic.is_busy |= self.pending != 0;
        for place in 0..self.endpoints.known().len() {
            let endpoint = self.endpoints.get(self.endpoints.known()[place]);
            traffic.sent += endpoint.link.last_frame();
            traffic.applied += endpoint.link.applied();
            traffic.is_busy |= !endpoint.is_idle();
        }
    }
}

#[inline(always)]
fn transmit(
    endpoint: &mut Endpoint,
    source: Source,
    workers: &mut Workers,
    addresses: &Addresses,
) -> Result<bool> {
    let worker = workers[endpoint.transport].as_mut();
    let worker = worker.ok_or_else(|| unreachable(endpoint.pe, "this PE has finalized"))?;
    let Some(connection) = endpoint.connect(&mut **worker, addresses)? else {
        return Ok(false);
    };
    (endpoint.link).transmit(source, |frame| worker.send(connection, frame))
}
