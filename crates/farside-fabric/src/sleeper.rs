//! Waiting for the network without holding the endpoint.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};

use crate::Error;

const SHORTEST_NAP_MICROS: u32 = 20;
const LONGEST_NAP_MICROS: u32 = 5_000;

/// Puts a thread to sleep until its endpoint needs polling. It may outlive the endpoint.
#[derive(Clone, Debug)]
pub struct Sleeper(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    alarm: OwnedFd,
    traffic: Option<OwnedFd>,
    /// For a provider that can have work without signalling: the length of the next nap.
    nap_micros: Option<AtomicU32>,
}

impl Sleeper {
    /// Returns on traffic that needs the CPU, after [`wake`](Self::wake), after `at_most`, or early
    /// for no reason. Call it after [`may_sleep`](crate::Endpoint::may_sleep) said yes.
    ///
    /// True if traffic woke it. RMA that a network card serves by itself wakes nobody.
    pub fn sleep(&self, at_most: Duration) -> bool {
        let Shared {
            alarm,
            traffic,
            nap_micros,
        } = &*self.0;
        let span = nap_micros.as_ref().map_or(at_most, |next| {
            let micros = next.load(Relaxed);
            next.store((micros + micros / 4).min(LONGEST_NAP_MICROS), Relaxed);
            at_most.min(Duration::from_micros(micros.into()))
        });
        let mut watched = [alarm, traffic.as_ref().unwrap_or(alarm)]
            .map(|fd| PollFd::from_borrowed_fd(fd.as_fd(), PollFlags::IN));
        // A span too long to express means no limit; an interruption is an early return.
        let _ = poll(&mut watched, Timespec::try_from(span).ok().as_ref());
        if !watched[0].revents().is_empty() {
            let _ = rustix::io::read(alarm, &mut [0; 8]);
        }
        traffic.is_some() && !watched[1].revents().is_empty()
    }

    /// Ends one thread's current sleep, or else the next one.
    pub fn wake(&self) {
        // This fails only if the counter is full, and then the alarm is ringing already.
        let _ = rustix::io::write(&self.0.alarm, &1_u64.to_ne_bytes());
    }

    /// `signals_all` says that `traffic` turns readable whenever the provider has work.
    pub(crate) fn new(traffic: Option<OwnedFd>, signals_all: bool) -> Result<Self, Error> {
        let alarm = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)
            .map_err(|error| Error::new(format!("cannot create an eventfd: {error}")))?;
        let naps = traffic.is_none() || !signals_all;
        let nap_micros = naps.then(|| AtomicU32::new(SHORTEST_NAP_MICROS));
        Ok(Self(Arc::new(Shared {
            alarm,
            traffic,
            nap_micros,
        })))
    }

    /// Traffic tends to be followed by more, so naps start short again.
    pub(crate) fn note_traffic(&self) {
        if let Some(next) = &self.0.nap_micros {
            next.store(SHORTEST_NAP_MICROS, Relaxed);
        }
    }

    pub(crate) fn watches_traffic(&self) -> bool {
        self.0.traffic.is_some()
    }
}
