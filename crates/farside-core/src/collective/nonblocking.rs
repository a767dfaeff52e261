//! Collectives that go on after their call has returned.
//!
//! Any number may be under way on a team, also during its blocking collectives. They advance in
//! every wait of the program's, and on a progress thread while it computes. That thread stops short
//! of an operator that is not built in.
#![allow(unsafe_code)]

use std::mem::replace;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use farside_os::Result;
use farside_os::sys::lock;

use super::operands::{check_root, observe};
use crate::executor::{Operation, Parts};
use crate::hooks::Event;
use crate::reduction::Reduction;
use crate::runtime::Runtime;
use crate::schedule::{self, Collective, Schedule};
use crate::team::{Team, mix};

/// A place in the order of a team's non-blocking collectives, which matches that place on the other
/// members. A persistent collective keeps one for all its starts.
#[derive(Clone, Copy)]
pub struct Sequence(u64);

/// A collective that [`start`] has begun. It goes on if this drops.
pub struct Request(Arc<Mutex<Option<Result<()>>>>);

impl Sequence {
    /// Every member takes the team's next place at the same point among its calls.
    pub fn next(team: &Team) -> Self {
        Self(mix(mix(7, team.id()), team.sequence.fetch_add(1, Relaxed)))
    }
}

impl Request {
    /// Whether it is complete. This makes no progress.
    pub fn is_complete(&self) -> bool {
        lock(&self.0).is_some()
    }

    /// Makes progress once, and says whether it is complete. Only the first such call gets its error.
    pub fn test(&self, runtime: &Runtime) -> Result<bool> {
        if !self.is_complete() {
            runtime.domain.idle()?;
        }
        let Some(outcome) = lock(&self.0).as_mut().map(|it| replace(it, Ok(()))) else {
            return Ok(false);
        };
        runtime.domain.note_test(true);
        runtime.observe(|| Event::MessagesSeen);
        outcome.map(|()| true)
    }

    /// Makes progress until it is complete.
    pub fn wait(&self, runtime: &Runtime) -> Result<()> {
        (runtime.domain).wait_for_message(|| self.is_complete().then_some(()))?;
        self.test(runtime).map(drop)
    }
}

/// Begins `collective`. It waits for no other member.
///
/// # Safety
/// As for [`run`](super::run), until it is complete. So long its operator lives too, and any thread
/// of the program's may call it.
pub unsafe fn start(
    runtime: &Runtime,
    team: &Team,
    collective: &Collective<'_>,
) -> Result<Request> {
    let outcome = Arc::new(Mutex::new(None));
    let (request, sequence) = (Request(Arc::clone(&outcome)), Sequence::next(team));
    let store = move |result| *lock(&outcome) = Some(result);
    // SAFETY: the caller keeps the spans and the operator.
    unsafe { start_with(runtime, team, sequence, collective, store) }?;
    Ok(request)
}

/// As [`start`], and any thread then calls `on_completion`, maybe inside any wait. So that takes no
/// lock which is held across one. No other collective with this `sequence` is under way.
///
/// # Safety
/// As for [`start`].
pub unsafe fn start_with(
    runtime: &Runtime,
    team: &Team,
    sequence: Sequence,
    collective: &Collective<'_>,
    on_completion: impl FnOnce(Result<()>) + Send + 'static,
) -> Result<()> {
    runtime.job.check_member()?;
    check_root(team, collective)?;
    runtime.when_observed(|observer| {
        observe(observer, team, collective);
        observer.event(Event::SendingToAll(team));
    });
    runtime.domain.set_background(|| background_work(runtime));

    let owner = runtime.background.next_owner();
    let terms = runtime.terms(collective.signature(team.size()), Some(owner));
    let is_own_agreement = schedule::is_like_barrier(team.member(), collective);
    let agreement = |to: &mut Schedule| match is_own_agreement {
        true => schedule::build(to, team.member(), collective),
        false => schedule::build(to, team.member(), &Collective::Barrier),
    };
    let data = |to: &mut Schedule| {
        if !is_own_agreement {
            schedule::build(to, team.member(), collective);
        }
    };
    let mut run = runtime.runs.take(&runtime.p2p);
    run.load(team, (sequence.0, terms), agreement, data)?;
    let operation = Operation {
        run,
        // SAFETY: only the lifetime changes, and the caller keeps the operator until the completion.
        reduction: unsafe {
            std::mem::transmute::<Option<Reduction<'_>>, Option<Reduction<'static>>>(
                collective.reduction(),
            )
        },
        on_completion: Box::new(on_completion),
        service: runtime.domain.local_service()?,
    };
    // SAFETY: the caller keeps the spans and the operator.
    unsafe {
        runtime
            .background
            .start(parts_of(runtime), owner, operation)
    };
    Ok(())
}

fn background_work(runtime: &Runtime) -> Box<dyn Fn() -> bool + Send + Sync> {
    let (has_changes, runtime) = (runtime.p2p.watch_for_changes(), runtime.this.clone());
    let progress = |runtime: Arc<Runtime>| runtime.background.progress(parts_of(&runtime));
    Box::new(move || has_changes() && runtime.upgrade().is_some_and(progress))
}

fn parts_of(runtime: &Runtime) -> Parts<'_> {
    Parts {
        domain: &runtime.domain,
        p2p: &runtime.p2p,
        runs: &runtime.runs,
    }
}
