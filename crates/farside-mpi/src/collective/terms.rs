//! What the processes of a collective must agree on.

use std::ffi::c_int;

use farside_core::datatype::Scalar;
use farside_tools::{compare_terms, is_checked};

use crate::comm::Comm;
use crate::constants::*;
use crate::datatype::Elements;
use crate::error::{Result, bail};

/// A process's role in a rooted collective.
#[derive(Clone, Copy)]
pub struct Role {
    pub is_root: bool,
    /// The root's rank, on a process that sends data to the root or receives data from it.
    pub root: Option<usize>,
}

impl Role {
    #[inline(always)]
    pub fn new(comm: &Comm, root: c_int) -> Result<Self> {
        let (is_inter, peers, rank) = (comm.inter.is_some(), comm.peers(), root as usize);
        let (is_root, root) = match root {
            ROOT | PROC_NULL if is_inter => (root == ROOT, None),
            _ if rank < peers => (!is_inter && rank == comm.team().rank(), Some(rank)),
            _ => bail!(ERR_ROOT, "a communicator of {peers} has no root {root}"),
        };
        Ok(Self { is_root, root })
    }
}

/// The arguments of a collective call that must be the same on all processes.
#[derive(Clone, Copy, Default)]
pub struct CollectiveArgs {
    /// The function's name without the prefix `MPI_`.
    call: &'static str,
    root: Option<c_int>,
    /// The size of each process's block.
    pub bytes: Option<usize>,
    pub datatype: Option<Handle>,
    pub op: Option<Handle>,
}

impl CollectiveArgs {
    #[inline(always)]
    pub fn of(call: &'static str) -> Self {
        Self {
            call,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn root(mut self, root: c_int) -> Self {
        self.root = Some(root);
        self
    }

    /// Compares the arguments with those of the other processes, if `FARSIDE_CHECK` is on.
    #[inline(always)]
    pub fn check(&self, comm: &Comm) -> Result {
        match is_checked(&comm.runtime) {
            true => self.compare(comm),
            false => Ok(()),
        }
    }

    #[cold]
    fn compare(self, comm: &Comm) -> Result {
        // An intercommunicator's two groups give different arguments.
        let args = comm.inter.as_ref().map_or(self, |_| Self::of(self.call));
        let details = [
            args.root.map(|root| format!(" with root {root}")),
            args.bytes.map(|len| format!(" on blocks of {len} bytes")),
            args.op.map(|op| format!(" by {}", crate::op::name(op))),
        ];
        let details: String = details.into_iter().flatten().collect();
        let datatype = args.datatype.filter(|_| args.bytes != Some(0));
        let element = match datatype.map(Elements::of) {
            // `MPI_BYTE` matches any type and a pair matches two values, so neither is compared.
            Some(Ok(Elements::All(scalar)))
                if scalar.size() > 1 && scalar.code() < Scalar::I16Located.code() =>
            {
                Some(format!("{scalar:?}"))
            }
            _ => None,
        };
        let text = format_args!("calls MPI_{}{details}", args.call);
        let members = comm.all_members();
        let compared = compare_terms(&comm.runtime, members, text, element.as_deref());
        Ok(compared?)
    }
}
