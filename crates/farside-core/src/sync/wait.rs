//! The one way to wait: spin, then yield, then sleep for growing spans.

use std::time::{Duration, Instant};

use super::Bell;
use crate::channel::Engine;

/// Long enough for a neighbour that runs on its own core to answer.
const SPINS: u32 = 2000;
/// The same span, when each turn asks the network.
const POLLING_SPINS: u32 = 100;
/// A wait shorter than this never pays for waking up.
const YIELDING: Duration = Duration::from_millis(4);
/// With more PEs than cores, each yield lets the others take a turn.
const CROWDED_YIELDS: u32 = 48;
/// A plain store wakes nobody, so a nap is late by at most this share of the wait so far.
const LATENESS: u32 = 16;
const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(4);
const LONGEST_CROWDED_NAP: Duration = Duration::from_millis(20);

impl Engine {
    /// Waits until `ready` gives a value, and keeps messages moving meanwhile.
    #[inline(always)]
    pub(crate) fn wait_for<T>(&self, ready: impl FnMut() -> Option<T>) -> T {
        self.wait_on(None, ready)
    }

    /// As [`Self::wait_for`], where `bell` announces the change, not this PE's own.
    #[inline(always)]
    pub(crate) fn wait_on<T>(
        &self,
        bell: Option<&Bell>,
        mut ready: impl FnMut() -> Option<T>,
    ) -> T {
        if !self.crowded && !self.carries_operations() {
            for _ in 0..SPINS {
                if let Some(value) = ready() {
                    return value;
                }
                std::hint::spin_loop();
            }
        }
        let mut value = None;
        self.wait_patiently(bell, self.carries_operations(), &mut || {
            value = ready();
            value.is_some()
        });
        value.expect("the wait ends only with a value")
    }

    /// A wait for something that only a message can bring.
    pub(crate) fn wait_for_message(&self, mut ready: impl FnMut() -> bool) {
        self.wait_patiently(None, true, &mut ready);
    }

    /// Call this after a test that failed, since its caller is probably waiting.
    #[inline]
    pub(crate) fn give_way(&self) {
        if self.carries_operations() {
            self.poll();
        }
        if self.crowded {
            std::thread::yield_now();
        }
    }

    #[cold]
    fn wait_patiently(&self, bell: Option<&Bell>, polls: bool, ready: &mut dyn FnMut() -> bool) {
        if ready() {
            return;
        }
        let mut began = None;
        let mut turns = 0u32;
        loop {
            let moved = polls && self.poll();
            if ready() {
                return;
            }
            if moved {
                (began, turns) = (None, 0);
                continue;
            }
            turns = turns.saturating_add(1);
            if polls && !self.crowded && turns < POLLING_SPINS {
                std::hint::spin_loop();
                continue;
            }
            let waited = began.get_or_insert_with(Instant::now).elapsed();
            if if self.crowded {
                turns < CROWDED_YIELDS
            } else {
                waited < YIELDING
            } {
                std::thread::yield_now();
                continue;
            }
            if self.nap(bell, waited, ready) {
                return;
            }
        }
    }

    /// Sleeps once, with the progress threads left in charge. True if the wait is over.
    fn nap(&self, bell: Option<&Bell>, waited: Duration, ready: &mut dyn FnMut() -> bool) -> bool {
        let longest = if self.crowded {
            LONGEST_CROWDED_NAP
        } else {
            LONGEST_NAP
        };
        let span = (waited / LATENESS).clamp(SHORTEST_NAP, longest);
        self.hand_over();
        let bell = bell.unwrap_or(&self.node.my_desk().bell);
        bell.sleep(span, || ready().then_some(())).is_some()
    }
}
