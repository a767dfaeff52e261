//! One context's workers, endpoints and completion counters, under a lock of their own.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, fence};

use farside_memory::NodeMemory;
use farside_os::sync::{BiasedGuard, BiasedLock, this_thread};
use farside_os::{Result, Strides};

use super::endpoint::{Reply, Token};
use super::frame::{HandlerId, Record};
use super::link::Link;
use super::native::Native;
use super::state::State;
use super::wakeup::Wakeup;

/// When a record leaves. One that is batched leaves with a full frame, at any wait, or
/// when the progress thread next runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SendWhen {
    /// With another record, which the caller posts at once.
    WithNext,
    /// It is batched.
    Later,
    /// It is batched until the flush that will follow, unless sending now costs less than that saves.
    AtFlush,
    /// At once if nothing is outstanding to the peer, since then nothing suggests a stream.
    IfIdle,
    /// At once.
    Now,
    /// At once, for a write that no quiet need wait for. The peer may then delay its
    /// acknowledgement of the frame until it has something to send.
    Unacknowledged,
}

/// A record to post, with `len` bytes of data.
#[derive(Clone, Copy)]
pub(crate) struct Post {
    pub pe: usize,
    pub record: Record,
    pub len: usize,
    pub reply: Option<Reply>,
    pub when: SendWhen,
}

impl Post {
    /// One that awaits no reply.
    #[inline(always)]
    pub fn new(pe: usize, record: Record, len: usize, when: SendWhen) -> Self {
        Self {
            pe,
            record,
            len,
            reply: None,
            when,
        }
    }

    /// Has the reply spread from `dest` by `strides`, unless `dest` is null.
    #[inline(always)]
    pub fn replying_to(mut self, dest: *mut u8, strides: Strides) -> Self {
        let dest = dest as usize;
        self.reply = (dest != 0).then_some(Reply { dest, strides });
        self
    }
}

/// The state of one context. A PE's *default* engine is also the target of all its peers' messages.
#[repr(align(128))]
pub struct Engine {
    /// Operations may be incomplete.
    busy: AtomicBool,
    /// The thread that last posted or waited here. Its other waits poll this engine too.
    user: AtomicUsize,
    is_default: bool,
    state: BiasedLock<State>,
    wakeup: Arc<Wakeup>,
    node: Arc<NodeMemory>,
}

impl Engine {
    pub(crate) fn new(
        node: &Arc<NodeMemory>,
        number: u8,
        state: State,
        wakeup: &Arc<Wakeup>,
    ) -> Self {
        Self {
            busy: AtomicBool::new(false),
            user: AtomicUsize::new(0),
            is_default: number == 0,
            state: BiasedLock::new(state),
            wakeup: Arc::clone(wakeup),
            node: Arc::clone(node),
        }
    }

    /// Whether operations may be incomplete.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.busy.load(Acquire)
    }

    /// The flag that [`Self::is_busy`] reads, for code that is compiled into a program.
    pub fn busy_flag(&self) -> &AtomicBool {
        &self.busy
    }

    /// Whether it is busy with this thread's operations.
    #[inline]
    pub(crate) fn is_busy_for_this_thread(&self) -> bool {
        self.user.load(Relaxed) == this_thread() && self.is_busy()
    }

    /// This thread waits for the engine's operations, whoever has posted them.
    #[inline(always)]
    pub(crate) fn note_user(&self) {
        if !self.is_default {
            self.set_busy();
        }
    }

    /// In a forked child, where the lock may be held for ever.
    pub(crate) fn disown(&self) {
        self.busy.store(false, Relaxed);
        // The child's puts must not join the parent's batches, but be refused.
        self.state.forget_bias();
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &BiasedLock<State> {
        &self.state
    }

    #[inline(always)]
    pub(crate) fn lock(&self) -> BiasedGuard<'_, State> {
        self.state.lock()
    }

    /// Lets `add` try to add a write to the open batch for `pe`, if this thread has the lock's bias.
    /// The batch's first write has done all the accounting. This makes no call.
    #[inline(always)]
    pub(crate) fn try_batch(
        &self,
        pe: usize,
        add: impl FnOnce(&mut Link) -> Option<()>,
    ) -> Option<()> {
        add(&mut self.state.lock_if_biased()?.endpoints.find(pe)?.link)
    }

    /// Adds a record to an endpoint that has room for it.
    ///
    /// # Safety
    /// `fill` writes `post.len` bytes, at most `MAX_DATA`. The buffer of a reply stays writable
    /// until the returned token completes.
    #[inline(always)]
    pub(crate) unsafe fn post(
        &self,
        state: &mut State,
        post: Post,
        fill: impl FnOnce(*mut u8),
    ) -> Result<Token> {
        let (pe, record, reply, when) = (post.pe, post.record, post.reply, post.when);
        let is_write = record.is_write() && when != SendWhen::Unacknowledged;
        if is_write || reply.is_some() {
            state.endpoints.operating_on(pe);
            self.set_busy();
        }
        let endpoint = state.endpoints.get(pe);
        let is_idle = || endpoint.has_completed(endpoint.token().records());
        let leaves_now = match when {
            SendWhen::WithNext | SendWhen::Later => false,
            // Waking the thread that would send it later costs more than any frame.
            SendWhen::AtFlush => {
                is_idle() && (!endpoint.link.is_costly() || self.wakeup.is_blocked.load(Relaxed))
            }
            SendWhen::IfIdle => is_idle(),
            SendWhen::Now | SendWhen::Unacknowledged => true,
        };
        // SAFETY: the caller's `fill` writes the data.
        unsafe { endpoint.link.append_as(record, is_write, post.len, fill) };
        if let Some(reply) = reply {
            endpoint.await_reply(reply);
        }
        let token = endpoint.token().records();
        if leaves_now {
            match when {
                SendWhen::Unacknowledged => endpoint.link.urge_without_ack(),
                _ => endpoint.link.urge(),
            }
            return self.transmit(state, pe).map(|()| token);
        }
        if state.endpoints.sending_to(pe).link.has_sealed() {
            self.stream(state)?;
        } else if when != SendWhen::WithNext {
            self.wakeup.wake_if_blocked();
        }
        Ok(token)
    }

    /// Queues a long transfer and starts what it can of it, unless the queue is full.
    ///
    /// # Safety
    /// The local buffer stays valid until the returned token completes.
    pub(crate) unsafe fn post_long(&self, native: Native) -> Result<Option<Token>> {
        let (mut guard, pe) = (self.lock(), native.remote.pe);
        let state = &mut *guard;
        if !state.native.has_room(pe) {
            return Ok(None);
        }
        state
            .native
            .push_long(state.endpoints.sending_to(pe), native);
        let token = self.start_native(state, pe)?;
        self.wakeup.wake_if_blocked();
        Ok(Some(token))
    }

    /// Starts a short transfer to another node, unless a record suits it better.
    ///
    /// # Safety
    /// A put's buffer is readable. A get's stays writable until the returned token completes.
    pub(crate) unsafe fn post_lone(&self, native: Native) -> Result<Option<Token>> {
        let (mut state, pe) = (self.lock(), native.remote.pe);
        // SAFETY: the caller guarantees the buffer.
        if unsafe { state.try_push_lone(native) }.is_none() {
            return Ok(None);
        }
        let token = self.start_native(&mut state, pe)?;
        // One that has started wakes the thread by completing.
        let endpoint = state.endpoints.get(pe);
        if endpoint.last_ordered != endpoint.native_issued {
            self.wakeup.wake_if_blocked();
        }
        Ok(Some(token))
    }

    fn start_native(&self, state: &mut State, pe: usize) -> Result<Token> {
        state.endpoints.operating_on(pe);
        self.set_busy();
        self.send(state)?;
        Ok(state.token(pe).native())
    }

    /// Has a handler's queued messages sent: now, and any that are left in later turns of progress.
    #[inline]
    pub(crate) fn request_send(&self, handler: HandlerId) -> Result<()> {
        let mut state = self.lock();
        state.pending |= 1 << handler.0;
        self.send(&mut state)?;
        self.note_leftovers(&state);
        Ok(())
    }

    /// Has later turns of progress see to whatever a handler could not finish.
    #[inline(always)]
    pub(crate) fn note_leftovers(&self, state: &State) {
        if state.pending != 0 || !state.endpoints.incomplete.is_empty() {
            self.set_busy();
        }
        if state.pending != 0 || !state.endpoints.unsent.is_empty() {
            self.wakeup.wake_if_blocked();
        }
    }

    /// Sends what can leave, but for open batches.
    #[inline]
    pub(crate) fn send(&self, state: &mut State) -> Result<()> {
        self.guarded(state, |state| state.send_all(false)).map(drop)
    }

    /// One turn of progress: sends what can leave, applies what has arrived, and answers it. Says
    /// whether anything moved. Open batches leave only with `seals`.
    #[inline]
    pub(crate) fn drive(&self, state: &mut State, seals: bool) -> Result<bool> {
        self.turn(state, seals, |_| {})
    }

    #[inline(always)]
    fn turn(
        &self,
        state: &mut State,
        seals: bool,
        before_answers: impl FnOnce(&mut State),
    ) -> Result<bool> {
        self.guarded(state, |state| {
            let sent = state.send_all(seals)?;
            if !state.receive_all()? {
                return Ok(sent);
            }
            before_answers(state);
            state.send_all(seals)?;
            self.node.own_control().doorbell.ring_unfenced();
            if !state.endpoints.unsent.is_empty() {
                self.wakeup.wake_if_blocked();
            }
            Ok(true)
        })
    }

    /// As [`Self::drive`] with `seals`, for a thread of the program's, unless another has the lock or
    /// waits for it.
    #[inline]
    pub(crate) fn poll(&self) -> Result<bool> {
        match self.state.try_lock() {
            Some(mut state) => self.turn(&mut state, true, State::delay_acks),
            None => self.wakeup.check().map(|()| false),
        }
    }

    /// Lets later quiets return at once, if every operation has completed.
    #[inline]
    pub(crate) fn note_if_idle(&self, state: &mut State) {
        state.endpoints.prune_incomplete();
        let is_idle = state.endpoints.incomplete.is_empty() && state.pending == 0;
        self.busy.store(!is_idle, Release);
    }

    #[inline(always)]
    fn set_busy(&self) {
        if self.is_default {
            self.busy.store(true, Relaxed);
        } else if !self.is_busy_for_this_thread() {
            self.user.store(this_thread(), Relaxed);
            self.busy.store(true, Relaxed);
            // A progress thread decides to block under another engine's lock. It sees this flag, or
            // we see that it blocks.
            fence(SeqCst);
            self.wakeup.wake_if_blocked();
        }
    }

    #[inline(never)]
    fn transmit(&self, state: &mut State, pe: usize) -> Result<()> {
        self.guarded(
            state,
            #[inline(always)]
            |state| state.transmit(pe),
        )?;
        if state.endpoints.get(pe).link.has_unsent() {
            state.endpoints.sending_to(pe);
            self.wakeup.wake_if_blocked();
        }
        Ok(())
    }

    /// A frame has filled. A thread that streams makes progress here, and so collects its credit.
    #[inline(never)]
    fn stream(&self, state: &mut State) -> Result<()> {
        if self.is_default {
            self.wakeup.set_polled(true);
        }
        self.drive(state, false)?;
        self.wakeup.wake_if_blocked();
        Ok(())
    }

    /// Runs `work` unless an engine has failed, and records its failure.
    #[inline(always)]
    fn guarded(
        &self,
        state: &mut State,
        work: impl FnOnce(&mut State) -> Result<bool>,
    ) -> Result<bool> {
        self.wakeup.check()?;
        work(state).or_else(|error| self.wakeup.fail(error).map(|()| false))
    }
}
