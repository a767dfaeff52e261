//! A PE's transports, engines and progress threads.

use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, fence};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use farside_boot::{Job, Settings};
use farside_memory::cma::CrossMemory;
use farside_memory::{NodeMemory, RegionTable, Remote, Scratch};
use farside_os::sync::Doorbell;
use farside_os::sys::{lock, on_large_stack};
use farside_os::timer::Timer;
use farside_os::{Error, Result};

use super::engines::Engines;
use super::peer_timeout::PeerTimeout;
use super::thread::{Task, Threads};
use super::wait::{INLINE_POLLS, SPINS, Wait, WaitObserver};
use crate::am::{
    Addresses, Engine, Handler, HandlerId, LOCAL, NETWORK, Network, Registry, Rendezvous, Traffic,
};
use crate::shm::Shm;
use crate::worker::Transport;

/// A peer on another node that is silent for this many ticks is worth naming in a report.
const SUSPECT_TICKS: u32 = 5;

/// How to open a [`Domain`].
pub struct Config {
    /// The transport to other nodes.
    pub network: Option<Network>,
    /// Where their PEs are on it.
    pub addresses: Addresses,
    /// PEs outnumber their cores, so spinning would delay a peer.
    pub oversubscribed: bool,
    /// The [`WaitObserver`] must see every wait that does not end at once, and all of it.
    pub observes_waits: bool,
    /// From this size, the network's own transfers beat messages, which are copied at both ends.
    /// By default that depends on the network.
    pub smallest_native: Option<usize>,
    /// The same for cross-memory attach.
    pub smallest_cma: usize,
    /// How long a peer that runs may leave this PE without an answer.
    pub peer_timeout: Duration,
    /// Sends a ping to a PE by another path, and says whether it has answered the one before.
    pub ping: Box<dyn Fn(usize) -> bool + Send + Sync>,
    /// Hears of a transport error that a progress thread has found. Later calls return it too.
    pub on_error: Box<dyn Fn(&Error) + Send + Sync>,
}

/// A PE's access to all its peers. Every call is thread-safe.
pub struct Domain {
    /// The job.
    pub job: Arc<Job>,
    /// The segment of this PE's node.
    pub node: Arc<NodeMemory>,
    /// PEs outnumber their cores.
    pub oversubscribed: bool,
    /// How many reasons there are to poll in every wait: the network, and each [`LocalService`].
    reasons_to_poll: AtomicU32,
    /// How often a wait spins before it enters the wait loop.
    inline_spins: u32,
    /// The same for a wait that polls.
    inline_polls: u32,
    smallest_native: usize,
    /// The same where they need no processor at the target.
    smallest_one_sided: usize,
    smallest_cma: usize,
    cross_memory: Arc<CrossMemory>,
    /// The headers of regions that have ended. Stale keys lead there, so they stay headers.
    pub(crate) spare_headers: Mutex<Vec<Scratch>>,
    transports: [Option<Arc<dyn Transport>>; 2],
    threads: Arc<Threads>,
    /// By transport.
    handles: Mutex<[Option<JoinHandle<()>>; 2]>,
    observer: OnceLock<Box<dyn WaitObserver>>,
    has_failed_test: AtomicBool,
    serves_local_peers: AtomicBool,
}

/// While this lives, operations may go to or come from a local peer by message, so waits poll.
pub struct LocalService(Arc<Domain>);

impl Drop for LocalService {
    fn drop(&mut self) {
        self.0.reasons_to_poll.fetch_sub(1, Relaxed);
    }
}

impl Domain {
    /// Starts no thread, so no message is handled before [`Self::serve_network`] or a wait.
    pub fn open(node: &Arc<NodeMemory>, config: Config) -> Result<Arc<Self>> {
        let cross_memory = Arc::new(CrossMemory::new(node)?);
        let shm = Shm::new(node, &cross_memory);
        let smallest_one_sided = match &config.network {
            Some(network) if network.is_one_sided => config.smallest_native.unwrap_or(0).max(1),
            _ => usize::MAX,
        };
        let (network, worker, registry) = match config.network {
            Some(Network {
                transport,
                worker,
                registry,
                ..
            }) => (Some(transport), Some(worker), registry),
            None => (None, None, Registry::default()),
        };
        let workers = [Some(shm.default_worker()), worker];
        let spins_inline = !config.oversubscribed && !config.observes_waits;
        Ok(Arc::new(Self {
            job: Arc::clone(&node.job),
            node: Arc::clone(node),
            oversubscribed: config.oversubscribed,
            reasons_to_poll: AtomicU32::new(network.is_some().into()),
            inline_spins: if spins_inline { SPINS } else { 0 },
            inline_polls: if spins_inline { INLINE_POLLS } else { 0 },
            smallest_native: config.smallest_native.unwrap_or(Settings::RDMA_THRESHOLD),
            smallest_one_sided,
            smallest_cma: config.smallest_cma,
            cross_memory,
            spare_headers: Mutex::default(),
            transports: [Some(Arc::new(shm)), network],
            threads: Arc::new(Threads {
                engines: Engines::new(node, workers, registry, config.addresses),
                timeout: Mutex::new(PeerTimeout::new(config.peer_timeout, config.ping)),
                on_error: config.on_error,
                tasks: Mutex::default(),
                is_stopping: AtomicBool::new(false),
            }),
            handles: Mutex::default(),
            observer: OnceLock::new(),
            has_failed_test: AtomicBool::new(false),
            serves_local_peers: AtomicBool::new(false),
        }))
    }

    /// The engine `number`, where 0 is the default one.
    #[inline(always)]
    pub fn engine(&self, number: u8) -> &Engine {
        self.threads.engines.get(number)
    }

    /// The default engine, for a caller that wants it fewer loads away.
    pub fn default_engine(&self) -> Arc<Engine> {
        Arc::clone(&self.threads.engines.default)
    }

    /// The engines of contexts.
    #[inline(always)]
    pub fn context_engines(&self) -> impl Iterator<Item = &Engine> {
        self.threads.engines.others()
    }

    /// The number of an engine for a context, to be released with it. It shares no lock with
    /// another context's unless very many are in use, or no further worker can be opened.
    pub fn acquire_engine(&self) -> u8 {
        self.threads.engines.acquire(|| {
            let [local, network] =
                (self.transports.each_ref()).map(|it| it.as_ref().map(|it| it.open_worker()));
            Ok([local.transpose()?, network.transpose()?])
        })
    }

    /// Ends a context's use of its engine.
    pub fn release_engine(&self, number: u8) {
        self.threads.engines.release(number);
    }

    /// The handler `id`, which `make` gives the first time. No peer may send to it before that, so a
    /// barrier follows.
    pub fn handler<H: Handler>(&self, id: HandlerId, make: impl FnOnce() -> H) -> Arc<H> {
        self.threads.engines.handlers.get_or_register(id, make)
    }

    /// What a handler needs to read peers' long messages in place.
    pub fn rendezvous(&self) -> Rendezvous {
        Rendezvous {
            job: Arc::clone(&self.job),
            cross_memory: Arc::clone(&self.cross_memory),
            smallest_cma: self.smallest_cma,
            smallest_native: self.smallest_native,
        }
    }

    /// Cross-memory attach and the local rank of `pe`, if `len` bytes had better be copied so.
    #[inline(always)]
    pub fn cross_memory_to(&self, pe: usize, len: usize) -> Option<(&CrossMemory, usize)> {
        if len < self.smallest_cma {
            return None;
        }
        let rank = (self.job.local_rank(pe)).filter(|&it| self.cross_memory.reaches(it))?;
        Some((&self.cross_memory, rank))
    }

    /// Lets peers access the symmetric region `id`, which has grown to `memory`.
    pub fn register_symmetric(&self, id: u32, memory: Range<usize>) {
        let mut state = self.engine(0).lock();
        state.regions.set_symmetric(id, memory);
        state.publish_region(id);
    }

    /// Starts the thread that serves other nodes, if the job has any.
    pub fn serve_network(&self) -> Result<()> {
        match self.transports[NETWORK] {
            Some(_) => self.start_thread(NETWORK),
            None => Ok(()),
        }
    }

    /// Starts the thread that serves local peers, unless it runs already or there are none.
    pub fn serve_local_peers(&self) -> Result<()> {
        match self.job.local_pes.len() {
            1 => Ok(()),
            _ => self.start_thread(LOCAL),
        }
    }

    /// As [`Self::serve_local_peers`], and has waits poll too, which answers sooner.
    pub fn local_service(self: &Arc<Self>) -> Result<LocalService> {
        if !self.serves_local_peers.load(Relaxed) {
            self.serve_local_peers()?;
            self.serves_local_peers.store(true, Relaxed);
        }
        self.reasons_to_poll.fetch_add(1, Relaxed);
        Ok(LocalService(Arc::clone(self)))
    }

    /// Has a progress thread poll `task` until it is done or dropped.
    pub fn schedule(&self, task: Weak<dyn Task>) -> Result<()> {
        if self.transports[NETWORK].is_none() {
            self.start_thread(LOCAL)?;
        }
        self.threads.engines.tasks.fetch_add(1, Relaxed);
        lock(&self.threads.tasks).push(task);
        // Pairs with the fence of a thread that is about to block.
        fence(SeqCst);
        self.threads.engines.wakeup.wake_if_blocked();
        Ok(())
    }

    /// Has every turn of progress, on any thread, end with the work that `make` gives the first time.
    /// That says whether anything moved. Unlike a [`Task`], it waits for traffic and costs no timer.
    pub fn set_background(&self, make: impl FnOnce() -> Box<dyn Fn() -> bool + Send + Sync>) {
        self.threads.engines.background.get_or_init(make);
    }

    fn start_thread(&self, transport: usize) -> Result<()> {
        let handle = &mut lock(&self.handles)[transport];
        if handle.is_none() && !self.threads.is_stopping.load(SeqCst) {
            *handle = Some(self.threads.spawn(transport)?);
        }
        Ok(())
    }

    /// Whether any memory is reached by messages, so that a waiting thread should poll.
    #[inline(always)]
    pub fn needs_polling(&self) -> bool {
        self.reasons_to_poll.load(Relaxed) != 0
    }

    /// Whether so many bytes may travel by the network's own transfers.
    pub fn may_use_native(&self, len: usize) -> bool {
        len >= self.smallest_native
    }

    /// Whether the network card can reach so many bytes `at` a peer with no help from its processor.
    #[inline(always)]
    pub(crate) fn is_one_sided(&self, at: Remote, len: usize) -> bool {
        len >= self.smallest_one_sided
            && RegionTable::is_lasting(at.region)
            && self.job.local_rank(at.pe).is_none()
    }

    /// One turn of progress. Says whether anything moved.
    pub fn poll(&self) -> Result<bool> {
        self.threads.engines.poll()
    }

    /// Waits until `ready` gives a value, and makes progress meanwhile.
    #[inline(always)]
    pub fn wait_for<T>(&self, ready: impl FnMut() -> Option<T>) -> Result<T> {
        self.wait_on(None, ready)
    }

    /// As [`Self::wait_for`], where `doorbell` announces the change, and not this PE's own.
    #[inline(always)]
    pub fn wait_on<T>(
        &self,
        doorbell: Option<&Doorbell>,
        mut ready: impl FnMut() -> Option<T>,
    ) -> Result<T> {
        if !self.needs_polling() {
            for _ in 0..self.inline_spins {
                if let Some(value) = ready() {
                    return Ok(value);
                }
                std::hint::spin_loop();
            }
        }
        self.wait(doorbell, self.needs_polling(), ready)
    }

    /// As [`Self::wait_for`], for something that only a message can bring. It always polls.
    #[inline(always)]
    pub fn wait_for_message<T>(&self, ready: impl FnMut() -> Option<T>) -> Result<T> {
        self.wait(None, true, ready)
    }

    #[inline(always)]
    fn wait<T>(
        &self,
        doorbell: Option<&Doorbell>,
        polls: bool,
        mut ready: impl FnMut() -> Option<T>,
    ) -> Result<T> {
        for _ in 0..if polls { self.inline_polls } else { 0 } {
            if let Some(value) = ready() {
                return Ok(value);
            }
            self.threads.engines.poll_in_wait()?;
        }
        let mut value = None;
        self.run_wait_loop(doorbell, polls, &mut || {
            value = ready();
            value.is_some()
        })?;
        Ok(value.expect("the wait ends only with a value"))
    }

    #[inline(never)]
    fn run_wait_loop(
        &self,
        doorbell: Option<&Doorbell>,
        polls: bool,
        ready: &mut dyn FnMut() -> bool,
    ) -> Result<()> {
        if ready() {
            return Ok(());
        }
        let wait = Wait {
            engines: &self.threads.engines,
            doorbell,
            polls,
            spins: self.inline_spins == 0,
            oversubscribed: self.oversubscribed,
        };
        let Some(observer) = self.observer.get() else {
            return wait.until(ready, &mut |_| {});
        };
        let mut outcome = Ok(());
        observer.wait(&mut |report| outcome = wait.until(ready, report));
        outcome
    }

    /// Call this after a test that failed, since its caller is probably waiting.
    #[inline]
    pub fn idle(&self) -> Result<()> {
        self.note_test(false);
        self.let_peers_run()
    }

    /// Makes progress once, and yields a core that a peer may need.
    #[inline]
    pub fn let_peers_run(&self) -> Result<()> {
        if self.needs_polling() {
            self.poll()?;
        }
        if self.oversubscribed {
            std::thread::yield_now();
        }
        Ok(())
    }

    /// Tells the [`WaitObserver`] of a test, from the first that fails on.
    #[inline(always)]
    pub fn note_test(&self, succeeded: bool) {
        if !self.has_failed_test.load(Relaxed) {
            if succeeded {
                return;
            }
            self.has_failed_test.store(true, Relaxed);
        }
        if let Some(observer) = self.observer.get() {
            observer.tested(succeeded);
        }
    }

    /// Installs the tool that sees waits. Only the first call has an effect.
    pub fn set_wait_observer(&self, observer: Box<dyn WaitObserver>) {
        self.observer.get_or_init(|| observer);
    }

    /// This thread will not poll for a while, so the progress threads must take over now.
    pub fn hand_over(&self) {
        self.threads.engines.hand_over();
    }

    /// The frames of all engines so far.
    pub fn traffic(&self) -> Traffic {
        let mut traffic = Traffic::default();
        (self.threads.engines.all())
            .for_each(|engine| engine.state().lock_unbiased().add_traffic_to(&mut traffic));
        // A task may still send.
        traffic.is_busy |= self.threads.engines.tasks.load(SeqCst) != 0;
        traffic
    }

    /// A PE that has left this one without an answer, if any. The outer `None` means that an engine
    /// is in use just now.
    pub fn unanswering_peer(&self) -> Option<Option<usize>> {
        for engine in self.threads.engines.all() {
            if let Some(pe) = engine.state().try_lock()?.unanswering_peer(SUSPECT_TICKS) {
                return Some(Some(pe));
            }
        }
        Some(None)
    }

    /// The job is ending, so a lost connection is no error from now on.
    pub fn expect_peers_to_leave(&self) {
        self.threads
            .engines
            .wakeup
            .peers_may_leave
            .store(true, Relaxed);
    }

    /// In a forked child: makes quiets return at once.
    pub fn disown(&self) {
        self.threads.engines.all().for_each(Engine::disown);
    }

    /// Stops the progress threads, for good.
    pub fn stop_threads(&self) {
        if self.job.is_forked() {
            // The threads are gone, and the connections are the parent's, so nothing may drop.
            let handles = self
                .handles
                .try_lock()
                .map(|mut it| std::mem::take(&mut *it))
                .ok();
            return std::mem::forget((Arc::clone(&self.threads), handles));
        }
        let wakeup = &self.threads.engines.wakeup;
        self.threads.is_stopping.store(true, SeqCst);
        wakeup.each_timer(Timer::fire);
        wakeup.wake();
        let handles = std::mem::take(&mut *lock(&self.handles));
        // A task may hold the last reference to the runtime. A panic has been reported already.
        let is_other =
            |thread: &JoinHandle<()>| thread.thread().id() != std::thread::current().id();
        (handles.into_iter().flatten().filter(is_other)).for_each(|thread| _ = thread.join());
        lock(&wakeup.threads).clear();
    }

    /// Stops the progress threads and closes the network.
    pub fn close(&self) {
        self.stop_threads();
        if !self.job.is_forked() {
            let engines = self.threads.engines.all();
            on_large_stack(|| engines.for_each(|engine| engine.lock().close_network()));
        }
    }
}

impl Drop for Domain {
    fn drop(&mut self) {
        self.close();
    }
}
