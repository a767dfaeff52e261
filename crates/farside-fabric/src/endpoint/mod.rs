//! Messages and RMA over one reliable, connectionless endpoint.

#![allow(unsafe_code)]

mod expose;

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::ptr::{self, null_mut};

use crate::choice::{self, Choice};
use crate::info::Rules;
use crate::library::Library;
use crate::memory::{Exposed, Registration, RemoteKey};
use crate::objects::Objects;
use crate::signals::KeepHandlers;
use crate::slots::{Slots, Use};
use crate::sys::*;
use crate::{Config, Error, MAX_MESSAGE, Sleeper};

const RECEIVE_SLOTS: usize = 64;
const TRANSMIT_SLOTS: usize = 256;
const COMPLETIONS_PER_POLL: usize = 32;

/// Providers whose wait object signals all their work. Others also have timers to run.
const SIGNAL_ALL: [&str; 3] = ["tcp", "tcp;ofi_rxm", "verbs;ofi_rxm"];

/// The provider whose wait object, once signalled, stays so: its `fi_trywait` does nothing.
const NEVER_REARMS: &str = "net";

/// A process's place on the network. Dropping it abandons whatever is in flight.
pub struct Endpoint {
    // Fields drop in this order: registrations before their memory and their domain.
    exposed: Exposed,
    buffers: Option<Registration>,
    slots: Slots,
    objects: Objects,

    rules: Rules,
    choice: Choice,
    address: Vec<u8>,
    sleeper: Sleeper,
    peers: Vec<PeerState>,
    peer_by_name: HashMap<Box<[u8]>, Peer>,
    /// The most operations in flight to one peer, so that a stalled one cannot take every slot.
    peer_limit: u32,
    /// Receive slots that the provider does not hold.
    unposted: Vec<usize>,
    sends: usize,
}

// SAFETY: FI_THREAD_DOMAIN lets any thread use the domain's objects, one thread at a time.
unsafe impl Send for Endpoint {}

/// A peer, as the endpoint that connected to it knows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Peer(u32);

/// Whether an operation was started.
#[must_use]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Post {
    /// It is on its way.
    Accepted,
    /// Nothing happened: poll, then try again. A peer that cannot be reached may give this for ever.
    Retry,
}

/// What [`Endpoint::poll`] found.
#[derive(Debug)]
pub enum Event<'a> {
    /// A message arrived, from anyone who knows the address. Its bytes are 8-aligned.
    Message(&'a [u8]),
    /// The read or write with this id is complete.
    Done(u64),
    /// A send, read or write failed.
    Failed {
        /// Its target.
        peer: Option<Peer>,
        /// The cause.
        error: Error,
    },
}

struct PeerState {
    address: u64,
    in_flight: u32,
}

/// A read or write.
struct Transfer {
    /// `FI_READ` or `FI_WRITE`.
    direction: u64,
    local: *mut u8,
    remote: fi_rma_iov,
    id: u64,
}

impl Endpoint {
    /// Loads libfabric and opens an endpoint on what [`choose`](crate::choose) picks.
    pub fn open(config: &Config) -> Result<Self, Error> {
        let library = Library::load(config.library.as_deref())?;
        let (choice, info) = choice::select(library, config)?;
        let rules = info.rules(config.strict);
        let receives = rules.receive_depth.min(RECEIVE_SLOTS);
        let transmits = rules.transmit_depth.min(TRANSMIT_SLOTS);
        let slots = Slots::new(receives, transmits)?;

        let _handlers = KeepHandlers::new();
        // Twice the room that we can fill, as providers add entries of their own.
        let objects = Objects::open(library, info, 2 * (receives + transmits))
            .map_err(|error| Error::new(format!("cannot open {choice}: {error}")))?;
        let signals_all = SIGNAL_ALL.contains(&&*choice.provider);
        let rearms = choice::core(&choice.provider) != NEVER_REARMS;
        let traffic = objects.wait_descriptor().filter(|_| rearms);
        let mut endpoint = Self {
            address: [choice.provider.as_bytes(), b"\0", &objects.name()?].concat(),
            sleeper: Sleeper::new(traffic, signals_all)?,
            exposed: Exposed::default(),
            buffers: None,
            slots,
            objects,
            rules,
            choice,
            peers: Vec::new(),
            peer_by_name: HashMap::new(),
            peer_limit: transmits.div_ceil(4) as u32,
            unposted: (0..receives).collect(),
            sends: 0,
        };
        if rules.register_local {
            let ((start, len), access) = (endpoint.slots.buffers(), FI_SEND | FI_RECV);
            // SAFETY: the slots outlive the registration.
            let buffers =
                unsafe { Registration::new(&endpoint.objects, &rules, start, len, access)? };
            endpoint.buffers = Some(buffers);
        }
        endpoint.post_receives()?;
        Ok(endpoint)
    }

    /// The library, provider and interface in use.
    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// What peers pass to [`connect`](Self::connect).
    pub fn address(&self) -> &[u8] {
        &self.address
    }

    /// Makes a peer known, without traffic. The same address gives the same peer.
    /// Receiving from a peer does not need this.
    pub fn connect(&mut self, address: &[u8]) -> Result<Peer, Error> {
        let name = self.name_in(address)?;
        if let Some(&peer) = self.peer_by_name.get(name) {
            return Ok(peer);
        }
        // SAFETY: `name_in` checked the name's length.
        let address = unsafe { self.objects.insert(name)? };
        let peer = Peer(self.peers.len() as u32);
        self.peers.push(PeerState {
            address,
            in_flight: 0,
        });
        self.peer_by_name.insert(name.into(), peer);
        Ok(peer)
    }

    /// Sends a copy of `message`. Messages arrive once, in any order; success gives no event.
    pub fn send(&mut self, peer: Peer, message: &[u8]) -> Result<Post, Error> {
        if message.len() > MAX_MESSAGE {
            return Err(bad_length("message", message.len(), MAX_MESSAGE));
        }
        let Some((slot, address)) = self.room_for(peer) else {
            return Ok(Post::Retry);
        };
        let (endpoint, buffer) = (self.objects.endpoint.raw(), self.slots.buffer(slot));
        let (descriptor, context) = (self.buffer_descriptor(), self.slots.context(slot));
        // Not fi_inject: it reports neither when a message has left nor whose failed.
        // SAFETY: the slot is free and holds MAX_MESSAGE bytes. It is kept until its completion.
        let code = unsafe {
            ptr::copy_nonoverlapping(message.as_ptr(), buffer, message.len());
            ((*(*endpoint).msg).send)(
                endpoint,
                buffer,
                message.len(),
                descriptor,
                address,
                context,
            )
        };
        let post = self.posted("fi_send", code, peer, Use::Send(peer))?;
        self.sends += usize::from(post == Post::Accepted);
        Ok(post)
    }

    /// Whether some message still needs polling to leave this process.
    pub fn sends_pending(&self) -> bool {
        self.sends > 0
    }

    /// Writes 1 to [`max_transfer`](Self::max_transfer) bytes at `offset` in a peer's registration.
    /// `Done(id)` follows once they are visible there.
    ///
    /// # Safety
    /// `local` stays readable until the transfer is done, has failed, or the endpoint drops.
    pub unsafe fn write(
        &mut self,
        peer: Peer,
        local: *const u8,
        len: usize,
        to: RemoteKey,
        offset: u64,
        id: u64,
    ) -> Result<Post, Error> {
        let (local, remote) = (local.cast_mut(), remote_range(to, offset, len));
        // SAFETY: the caller's promise.
        unsafe {
            self.transfer(
                peer,
                Transfer {
                    direction: FI_WRITE,
                    local,
                    remote,
                    id,
                },
            )
        }
    }

    /// Reads 1 to [`max_transfer`](Self::max_transfer) bytes at `offset` in a peer's registration.
    /// `Done(id)` follows once they are in `local`.
    ///
    /// # Safety
    /// `local` stays writable, and otherwise unused, until the transfer is done, has failed, or the
    /// endpoint drops.
    pub unsafe fn read(
        &mut self,
        peer: Peer,
        local: *mut u8,
        len: usize,
        from: RemoteKey,
        offset: u64,
        id: u64,
    ) -> Result<Post, Error> {
        let remote = remote_range(from, offset, len);
        // SAFETY: the caller's promise.
        unsafe {
            self.transfer(
                peer,
                Transfer {
                    direction: FI_READ,
                    local,
                    remote,
                    id,
                },
            )
        }
    }

    /// The longest read or write.
    pub fn max_transfer(&self) -> usize {
        self.rules.max_transfer
    }

    /// Moves traffic in both directions without blocking, and reports what has finished.
    ///
    /// Returns how many operations finished, sends included. Serving a peer's RMA is not counted.
    pub fn poll(&mut self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<usize, Error> {
        let queue = self.objects.queue.raw();
        let mut entries =
            [const { MaybeUninit::<fi_cq_msg_entry>::uninit() }; COMPLETIONS_PER_POLL];
        // SAFETY: the queue is open and has this format.
        let code =
            unsafe { ((*(*queue).ops).read)(queue, entries.as_mut_ptr().cast(), entries.len()) };
        let finished = match -code {
            FI_EAGAIN | FI_EINTR | 0 => 0,
            FI_EAVAIL => self.take_failure(on_event)?,
            1.. => return Err(self.objects.library.error("fi_cq_read", code)),
            _ => {
                self.sleeper.note_traffic();
                for entry in &entries[..code as usize] {
                    // SAFETY: the provider filled this many entries.
                    self.complete(unsafe { entry.assume_init_ref() }, on_event);
                }
                code as usize
            }
        };
        self.post_receives()?;
        Ok(finished)
    }

    /// A handle for waiting on this endpoint without holding it.
    pub fn sleeper(&self) -> Sleeper {
        self.sleeper.clone()
    }

    /// Prepares for [`Sleeper::sleep`]. If false, poll and ask again.
    pub fn may_sleep(&mut self) -> bool {
        self.unposted.is_empty()
            && (!self.sleeper.watches_traffic() || self.objects.try_wait() != Some(-FI_EAGAIN))
    }

    /// The provider's part of a peer's address, if the provider can safely be given it.
    fn name_in<'a>(&self, address: &'a [u8]) -> Result<&'a [u8], Error> {
        let ours = &self.choice.provider;
        let Some(end) = address.iter().position(|&byte| byte == 0) else {
            return Err(Error::new("the peer's network address is malformed"));
        };
        let (theirs, name) = (
            String::from_utf8_lossy(&address[..end]),
            &address[end + 1..],
        );
        if theirs != *ours {
            return Err(Error::new(format!(
                "the peer uses the libfabric provider {theirs:?} and this process {ours:?}; \
                 set FARSIDE_PROVIDER to one that all nodes have"
            )));
        }
        let whole = match self.rules.text_addresses {
            true => name.contains(&0),
            false => address.len() == self.address.len(),
        };
        whole.then_some(name).ok_or_else(|| {
            Error::new(
                "the peer's network address is of another kind than ours (IPv4 and IPv6?); \
                 set FARSIDE_INTERFACE to a network that all nodes share",
            )
        })
    }

    /// A free slot and the peer's address, if the peer may have another operation.
    fn room_for(&self, peer: Peer) -> Option<(usize, u64)> {
        let peer = &self.peers[peer.0 as usize];
        let slot = self
            .slots
            .next_free()
            .filter(|_| peer.in_flight < self.peer_limit)?;
        Some((slot, peer.address))
    }

    /// Reads the code of a call that offered the next free slot to the provider.
    fn posted(&mut self, call: &str, code: isize, peer: Peer, purpose: Use) -> Result<Post, Error> {
        self.sleeper.note_traffic();
        match -code {
            0 => {
                self.slots.occupy(purpose);
                self.peers[peer.0 as usize].in_flight += 1;
                Ok(Post::Accepted)
            }
            FI_EAGAIN => Ok(Post::Retry),
            _ => Err(self.objects.library.error(call, code)),
        }
    }

    /// # Safety
    /// As for [`Self::read`] or [`Self::write`].
    unsafe fn transfer(&mut self, peer: Peer, transfer: Transfer) -> Result<Post, Error> {
        let Transfer {
            direction,
            local: start,
            remote,
            id,
        } = transfer;
        let len = remote.len;
        if !(1..=self.rules.max_transfer).contains(&len) {
            return Err(bad_length("transfer", len, self.rules.max_transfer));
        }
        let Some((slot, address)) = self.room_for(peer) else {
            return Ok(Post::Retry);
        };
        let mut local = None;
        let mut descriptor = match self.exposed.descriptor(start, len) {
            Some(descriptor) => descriptor,
            None if self.rules.register_local => {
                // SAFETY: the caller keeps the range until the completion, which drops this.
                let new = unsafe {
                    Registration::new(&self.objects, &self.rules, start, len, direction)?
                };
                local.insert(new).descriptor()
            }
            None => null_mut(),
        };
        let message = fi_msg_rma {
            msg_iov: &libc::iovec {
                iov_base: start.cast(),
                iov_len: len,
            },
            desc: &mut descriptor,
            iov_count: 1,
            addr: address,
            rma_iov: &remote,
            rma_iov_count: 1,
            context: self.slots.context(slot),
            data: 0,
        };
        let endpoint = self.objects.endpoint.raw();
        // SAFETY: the endpoint is open. We did not offer FI_ASYNC_IOV, so the provider copies the
        // message's description; the caller keeps the data.
        let (call, code) = unsafe {
            let rma = &*(*endpoint).rma;
            match direction {
                FI_READ => (
                    "fi_readmsg",
                    (rma.readmsg)(endpoint, &message, FI_COMPLETION),
                ),
                _ => {
                    let flags = FI_COMPLETION | FI_DELIVERY_COMPLETE;
                    ("fi_writemsg", (rma.writemsg)(endpoint, &message, flags))
                }
            }
        };
        self.posted(call, code, peer, Use::Transfer { peer, id, local })
    }

    fn complete(&mut self, entry: &fi_cq_msg_entry, on_event: &mut dyn FnMut(Event<'_>)) {
        match self.release(entry.op_context) {
            Some((slot, Use::Receive)) if entry.len <= MAX_MESSAGE => {
                // SAFETY: the provider filled this much, and gets the buffer back only afterwards.
                let message =
                    unsafe { std::slice::from_raw_parts(self.slots.buffer(slot), entry.len) };
                on_event(Event::Message(message));
            }
            Some((_, Use::Transfer { id, local, .. })) => {
                // The caller may free the memory as soon as it hears.
                drop(local);
                on_event(Event::Done(id));
            }
            _ => {}
        }
    }

    #[cold]
    fn take_failure(&mut self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<usize, Error> {
        let (queue, library) = (self.objects.queue.raw(), self.objects.library);
        // SAFETY: zeroes are a valid entry. The second is room for a provider that fills in the
        // fields of a later version than we asked for.
        let (code, [entry, _]) = unsafe {
            let mut entries: [fi_cq_err_entry; 2] = std::mem::zeroed();
            (
                ((*(*queue).ops).readerr)(queue, entries.as_mut_ptr(), 0),
                entries,
            )
        };
        match -code {
            FI_EAGAIN | 0 => return Ok(0),
            1.. => return Err(library.error("fi_cq_readerr", code)),
            _ => {}
        }
        let (what, peer) = match self.release(entry.op_context) {
            Some((_, Use::Send(peer))) => ("sending a message", peer),
            Some((_, Use::Transfer { peer, .. })) => ("a remote read or write", peer),
            // Strangers can make a receive fail. If a peer's message is lost, its send fails too.
            _ => return Ok(1),
        };
        let error = library.error(what, entry.err as isize);
        on_event(Event::Failed {
            peer: Some(peer),
            error,
        });
        Ok(1)
    }

    /// Takes back the slot of a finished operation.
    fn release(&mut self, context: Opaque) -> Option<(usize, Use)> {
        let slot = self.slots.of_context(context)?;
        let purpose = self.slots.finish(slot);
        match purpose {
            Use::Free => {}
            Use::Receive => self.unposted.push(slot),
            Use::Send(peer) | Use::Transfer { peer, .. } => {
                self.peers[peer.0 as usize].in_flight -= 1;
                self.sends -= usize::from(matches!(purpose, Use::Send(_)));
            }
        }
        Some((slot, purpose))
    }

    fn post_receives(&mut self) -> Result<(), Error> {
        let endpoint = self.objects.endpoint.raw();
        while let Some(&slot) = self.unposted.last() {
            let (buffer, context) = (self.slots.buffer(slot), self.slots.context(slot));
            let descriptor = self.buffer_descriptor();
            // SAFETY: the slot holds MAX_MESSAGE bytes, and is left alone until its completion.
            let code = unsafe {
                let receive = (*(*endpoint).msg).recv;
                receive(
                    endpoint,
                    buffer,
                    MAX_MESSAGE,
                    descriptor,
                    FI_ADDR_UNSPEC,
                    context,
                )
            };
            match -code {
                0 => self.unposted.pop(),
                FI_EAGAIN => break,
                _ => return Err(self.objects.library.error("fi_recv", code)),
            };
        }
        Ok(())
    }

    fn buffer_descriptor(&self) -> Opaque {
        self.buffers
            .as_ref()
            .map_or(null_mut(), Registration::descriptor)
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        // The endpoint goes first, so that nothing uses the registrations and buffers any more.
        // Some providers refuse while registrations are bound to it.
        if !self.objects.endpoint.try_close() {
            let registrations = self
                .exposed
                .registrations()
                .chain(self.slots.registrations());
            registrations
                .chain(&mut self.buffers)
                .for_each(Registration::try_close);
            if !self.objects.endpoint.try_close() {
                self.slots.leak();
            }
        }
    }
}

fn remote_range(key: RemoteKey, offset: u64, len: usize) -> fi_rma_iov {
    fi_rma_iov {
        addr: key.base.wrapping_add(offset),
        len,
        key: key.key,
    }
}

#[cold]
fn bad_length(what: &str, len: usize, limit: usize) -> Error {
    Error::new(format!(
        "a {what} of {len} bytes is out of range: the limit is {limit}"
    ))
}
