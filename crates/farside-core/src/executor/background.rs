//! The non-blocking collectives that are under way. Every turn of progress, on any thread, advances
//! those whose transfers have changed, so the others cost nothing.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use farside_os::Result;
use farside_os::sys::lock;
use farside_transport::{Domain, LocalService, is_progress_thread};
use rustc_hash::FxHashMap;

use super::lane::Pause;
use super::run::{Run, Runs};
use crate::p2p::{Owners, PointToPoint};
use crate::reduction::Reduction;

#[derive(Default)]
pub(crate) struct Background {
    /// By the owner that their channels name. A thread takes one out while it advances it.
    operations: Mutex<FxHashMap<u64, Option<Operation>>>,
    started: AtomicU64,
}

pub(crate) struct Operation {
    pub run: Box<Run>,
    pub reduction: Option<Reduction<'static>>,
    pub on_completion: Box<dyn FnOnce(Result<()>) + Send>,
    /// It has every wait poll, and a thread serve local peers.
    pub service: LocalService,
}

// SAFETY: whoever starts it guarantees that any thread of the program's may call its operator.
unsafe impl Send for Operation {}

/// The parts of a runtime that operations use.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub domain: &'a Domain,
    pub p2p: &'a PointToPoint,
    pub runs: &'a Runs,
}

impl Background {
    /// The owner for the channels of a run that is about to start.
    pub fn next_owner(&self) -> u64 {
        self.started.fetch_add(1, Relaxed)
    }

    /// Takes the first steps of `operation`, and leaves the rest to later turns of progress.
    ///
    /// # Safety
    /// Its buffers and its operator stay valid until its completion.
    pub unsafe fn start(&self, parts: Parts<'_>, owner: u64, operation: Operation) {
        lock(&self.operations).insert(owner, None);
        if self.advance(parts, owner, operation) {
            parts.p2p.return_changed_owners(&[owner]);
        }
    }

    /// One turn of progress. Says whether anything moved.
    pub fn progress(&self, parts: Parts<'_>) -> bool {
        let (mut owners, mut moved) = (Owners::new(), false);
        parts.p2p.take_changed_owners(&mut owners);
        owners.sort_unstable();
        owners.dedup();
        owners.retain(|&mut owner| {
            let taken = lock(&self.operations).get_mut(&owner).map(Option::take);
            match taken {
                Some(Some(operation)) => {
                    moved |= operation.run.has_changed();
                    self.advance(parts, owner, operation)
                }
                // Another thread has it, and may be past the point of seeing the change.
                Some(None) => true,
                None => false,
            }
        });
        if !owners.is_empty() {
            parts.p2p.return_changed_owners(&owners);
        }
        moved
    }

    /// Says whether the operation needs another turn even if its transfers do not change.
    fn advance(&self, parts: Parts<'_>, owner: u64, mut operation: Operation) -> bool {
        let may_apply = |it: &&Reduction<'_>| it.is_builtin() || !is_progress_thread();
        let reduction = operation.reduction.as_ref().filter(may_apply);
        // SAFETY: the caller of `start` keeps the buffers.
        let pause = unsafe { operation.run.advance(reduction) };
        let outcome = match pause {
            Ok(Pause::Done) => parts.runs.give_back(operation.run),
            Ok(pause) => {
                lock(&self.operations).insert(owner, Some(operation));
                return pause == Pause::AwaitsOperator;
            }
            Err(error) => {
                drop(operation.run);
                Err(error)
            }
        };
        lock(&self.operations).remove(&owner);
        drop(operation.service);
        (operation.on_completion)(outcome);
        // Another thread may be waiting for it.
        parts.domain.node.own_control().doorbell.ring_unfenced();
        false
    }
}
