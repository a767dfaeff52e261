//! A collective whose arguments have been checked, and the three ways to run it.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use farside_core::collective::{self, Collective, Sequence};
use farside_os::sys::lock;

use super::staging::Staging;
use super::terms::CollectiveArgs;
use crate::argument::Out;
use crate::comm::Comm;
use crate::constants::Handle;
use crate::error::{CallError, Result};
use crate::library::Library;
use crate::object::{Object, Ref};
use crate::request::{Completion, Operation, Request, new_persistent};
use crate::status::Status;

/// Applies a user's operator, and keeps it and its datatype alive.
pub type UserOperator = Rc<dyn Fn(&mut [u8], &[u8])>;

/// It is filled in where it stands, since moving one costs as much as a short collective's checks.
pub struct Call {
    pub comm: &'static Comm,
    pub args: CollectiveArgs,
    /// Over all members of the communicator. It points into the next two.
    pub collective: Collective<'static>,
    pub staging: Staging,
    pub operator: Option<UserOperator>,
}

/// A call that outlasts its function.
struct Kept {
    call: Call,
    comm: Ref<Comm>,
    sequence: Sequence,
}

// SAFETY: its pointers lead to the program's buffers and to copies of them, which one start at a
// time uses, and MPI lets any thread call a user's operator.
unsafe impl Send for Kept {}
// SAFETY: as above.
unsafe impl Sync for Kept {}

/// One start of a collective. The core shares it, so the copies outlive a request that is freed.
struct Started {
    kept: Arc<Kept>,
    state: Mutex<State>,
}

enum State {
    Running,
    /// The results have yet to be unpacked.
    Finished(Option<Failure>),
    Complete(Option<Failure>),
}

/// An error's class and message, and whether it ends the job.
type Failure = (c_int, String, bool);

impl Call {
    /// A barrier, until it is filled in.
    #[inline(always)]
    pub fn on(comm: &'static Comm) -> Self {
        Self {
            comm,
            args: CollectiveArgs::of("Barrier"),
            collective: Collective::Barrier,
            staging: Staging::default(),
            operator: None,
        }
    }

    #[inline(always)]
    pub fn run(&self) -> Result {
        let comm = self.comm;
        self.args.check(comm)?;
        self.staging.pack();
        // SAFETY: the spans are the C caller's buffers, or copies that live as long as this.
        let outcome =
            unsafe { collective::run(&comm.runtime, comm.all_members(), &self.collective) };
        self.staging.unpack();
        Ok(outcome?)
    }

    pub fn start(self, comm: Handle, out: Out<Handle>) -> Result {
        Kept::new(self, comm, out)?.start()?.store(out)
    }

    /// Stores a persistent request.
    pub fn keep(self, comm: Handle, out: Out<Handle>) -> Result {
        let kept = Kept::new(self, comm, out)?;
        new_persistent(move || Arc::clone(&kept).start(), out)
    }
}

impl Kept {
    fn new(call: Call, comm: Handle, out: Out<Handle>) -> Result<Arc<Self>> {
        out.require("request", 1)?;
        Ok(Arc::new(Self {
            comm: Comm::hold(comm)?,
            sequence: Sequence::next(call.comm.all_members()),
            call,
        }))
    }

    fn start(self: Arc<Self>) -> Result<Request> {
        let started = Arc::new(Started {
            kept: Arc::clone(&self),
            state: Mutex::new(State::Running),
        });
        let shared = Arc::clone(&started);
        let finish = move |outcome: farside_core::Result<()>| {
            let error = outcome.err().map(|error| CallError::from(error).0);
            let failure = error.map(|error| (error.class, error.message, error.ends_job));
            *lock(&shared.state) = State::Finished(failure);
        };
        let (runtime, team) = (&self.comm.runtime, self.comm.all_members());
        self.call.staging.pack();
        // SAFETY: the C caller keeps its buffers until the completion, and `finish` keeps the rest.
        unsafe {
            collective::start_with(runtime, team, self.sequence, &self.call.collective, finish)
        }?;
        Ok(Request::Other(Box::new(started)))
    }
}

impl Operation for Arc<Started> {
    fn completion(&self, library: &Library) -> Option<Completion> {
        let (state, Kept { call, comm, .. }) = (&mut *lock(&self.state), &*self.kept);
        if let State::Finished(failure) = state {
            call.staging.unpack();
            *state = State::Complete(failure.take());
        }
        let State::Complete(failure) = state else {
            return None;
        };
        library.messages.note_completion();
        let result = failure
            .as_ref()
            .map_or(Ok(()), |(class, message, ends_job)| {
                let mut error = CallError::new(*class, message);
                error.0.ends_job = *ends_job;
                Err(error.on_held(comm.handle(), comm.clone()))
            });
        Some((Status::EMPTY, result))
    }
}

/// An intercommunicator's two groups, as ranks among all its members.
pub struct Groups {
    pub local: Vec<usize>,
    pub remote: Vec<usize>,
}

impl Groups {
    /// `None` for an intracommunicator.
    #[inline(always)]
    pub fn of(comm: &Comm) -> Option<Self> {
        comm.inter
            .as_ref()
            .map(|inter| Self::with_remote(comm, &inter.remote.pes()))
    }

    #[inline(never)]
    fn with_remote(comm: &Comm, remote: &[usize]) -> Self {
        let (local, both) = (comm.team(), comm.all_members());
        let ranks: HashMap<usize, usize> = (0..both.size()).map(|it| (both.pe(it), it)).collect();
        Self {
            local: (0..local.size()).map(|it| ranks[&local.pe(it)]).collect(),
            remote: remote.iter().map(|pe| ranks[pe]).collect(),
        }
    }
}
