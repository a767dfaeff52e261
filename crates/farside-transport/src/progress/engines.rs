//! The default engine, and those of contexts.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use farside_memory::NodeMemory;
use farside_os::Result;
use farside_os::sys::lock;

use crate::am::{Addresses, Engine, Handlers, NAP, Registry, State, Wakeup, Workers};

/// Each has its own connection to every peer that it uses. Further contexts share these.
const MOST_CONTEXT_ENGINES: usize = 64;
/// How many idle turns of polling pass between two looks at the clock.
const TURNS_PER_LOOK: u32 = 16;

pub(crate) struct Engines {
    pub default: Arc<Engine>,
    pub handlers: Arc<Handlers>,
    pub wakeup: Arc<Wakeup>,
    pub node: Arc<NodeMemory>,
    addresses: Arc<Addresses>,
    /// An engine stays open for later contexts, since its peers keep state for it.
    others: [OnceLock<Box<Engine>>; MOST_CONTEXT_ENGINES],
    opened: AtomicUsize,
    /// How many contexts use each of those.
    users: Mutex<Vec<usize>>,
    /// The tasks that the progress threads have.
    pub tasks: AtomicUsize,
    /// See [`Domain::set_background`](super::Domain::set_background).
    pub background: OnceLock<Box<dyn Fn() -> bool + Send + Sync>>,
    idle_turns: AtomicU32,
    /// When the timers were last postponed.
    postponed: AtomicU64,
}

impl Engines {
    pub fn new(
        node: &Arc<NodeMemory>,
        workers: Workers,
        registry: Registry,
        addresses: Addresses,
    ) -> Self {
        let (handlers, wakeup, addresses) = (
            Arc::<Handlers>::default(),
            Arc::default(),
            Arc::new(addresses),
        );
        let mut state = State::new(
            &node.job,
            0,
            workers,
            Arc::clone(&addresses),
            Arc::clone(&handlers),
        );
        state.registry = registry;
        state.registry.is_leader = node.job.local_pes[0] == node.job.pe;
        Self {
            default: Arc::new(Engine::new(node, 0, state, &wakeup)),
            addresses,
            handlers,
            wakeup,
            node: Arc::clone(node),
            others: [const { OnceLock::new() }; _],
            opened: AtomicUsize::new(0),
            users: Mutex::default(),
            tasks: AtomicUsize::new(0),
            background: OnceLock::new(),
            idle_turns: AtomicU32::new(0),
            postponed: AtomicU64::new(0),
        }
    }

    /// The engine `number`, where 0 is the default one.
    #[inline(always)]
    pub fn get(&self, number: u8) -> &Engine {
        let other = self.others.get(usize::from(number).wrapping_sub(1));
        other
            .and_then(OnceLock::get)
            .map_or(&*self.default, Box::as_ref)
    }

    #[inline(always)]
    pub fn others(&self) -> impl Iterator<Item = &Engine> {
        let opened = self.others.iter().take(self.opened.load(Acquire));
        opened.filter_map(OnceLock::get).map(Box::as_ref)
    }

    pub fn all(&self) -> impl Iterator<Item = &Engine> {
        std::iter::once(&*self.default).chain(self.others())
    }

    /// The number of an engine for a new context: an unused one, a new one, or else the least used.
    pub fn acquire(&self, open: impl FnOnce() -> Result<Workers>) -> u8 {
        let mut users = lock(&self.users);
        // If no more workers can be opened, sharing is only slower.
        if !users.contains(&0)
            && let Some(slot) = self.others.get(users.len())
            && let Ok(workers) = open()
        {
            users.push(0);
            let number = users.len() as u8;
            let addresses = Arc::clone(&self.addresses);
            let state = State::new(&self.node.job, number, workers, addresses, Arc::default());
            slot.get_or_init(|| Box::new(Engine::new(&self.node, number, state, &self.wakeup)));
            self.opened.store(users.len(), Release);
        }
        let least = users.iter_mut().zip(1..).min_by_key(|(count, _)| **count);
        least.map_or(0, |(count, number)| {
            *count += 1;
            number
        })
    }

    pub fn release(&self, number: u8) {
        if let Some(count) = lock(&self.users).get_mut(usize::from(number).wrapping_sub(1)) {
            *count -= 1;
        }
    }

    /// One turn of progress by a thread of the program's. Says whether anything moved.
    #[inline(always)]
    pub fn poll(&self) -> Result<bool> {
        self.wakeup.set_polled(true);
        let mut moved = self.default.poll()?;
        for engine in self
            .others()
            .filter(|engine| engine.is_busy_for_this_thread())
        {
            moved |= engine.poll()?;
        }
        moved |= self.work_in_background();
        let saw_traffic = &self.wakeup.saw_traffic;
        if moved || (saw_traffic.load(Relaxed) && saw_traffic.swap(false, Relaxed)) {
            return Ok(true);
        }
        // Threads may lose each other's counts, which does no harm.
        let turns = self.idle_turns.load(Relaxed).wrapping_add(1);
        self.idle_turns.store(turns, Relaxed);
        if turns.is_multiple_of(TURNS_PER_LOOK) {
            self.postpone_timers();
        }
        Ok(false)
    }

    /// As [`Self::poll`], for a wait. After a failure no thread writes to the waiter's buffers.
    #[inline(never)]
    pub fn poll_in_wait(&self) -> Result<bool> {
        self.poll().inspect_err(|_| self.drain())
    }

    /// Says whether anything moved.
    #[inline]
    pub fn work_in_background(&self) -> bool {
        self.background.get().is_some_and(|work| work())
    }

    /// After a failure: waits for the threads that may still be applying replies.
    #[cold]
    fn drain(&self) {
        (self.all()).for_each(|engine| drop(engine.state().lock_unbiased()));
    }

    /// A thread stops polling, so the progress threads must not wait for their timers.
    pub fn hand_over(&self) {
        self.wakeup.set_polled(false);
        self.wakeup.each_timer(farside_os::timer::Timer::fire);
    }

    /// Whether there is work that only a progress thread is sure to do.
    pub fn need_thread(&self) -> bool {
        self.tasks.load(Relaxed) > 0 || self.others().any(Engine::is_busy)
    }

    #[cold]
    fn postpone_timers(&self) {
        let now = farside_os::sys::now();
        if now.saturating_sub(self.postponed.load(Relaxed)) > NAP.as_nanos() as u64 * 3 / 4
            && !self.need_thread()
        {
            self.postponed.store(now, Relaxed);
            self.wakeup.each_timer(|timer| timer.postpone(NAP));
        }
    }
}
