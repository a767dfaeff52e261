//! A PE's handle on its job.

use std::fmt::{self, Write};
use std::ops::Deref;

use bytemuck::Pod;
use farside_core::collective::Object;
use farside_core::{ErrorKind as Cause, Runtime, Tag, rust_call};

use crate::block::Ledger;
use crate::{Array, Atomics, Context, Locks, Result, Scope, Team, Word, error};

/// The team of all PEs, which also makes symmetric memory. [`run`](crate::run) lends it.
///
/// It has every method of a [`Team`]. It stays on the thread that called `run`, so its collectives
/// cannot overlap. Other threads take a [`Context`], views, atomics, locks and teams of their own.
///
/// ```
/// farside::run(|world| {
///     println!("PE {} of {}", world.pe(), world.n_pes());
///     world.barrier();
///     Ok(())
/// });
/// ```
pub struct World<'j> {
    pub(crate) runtime: &'j Runtime,
    pub(crate) ledger: Ledger,
    all: Team<'j>,
    node: Team<'j>,
}

impl<'j> World<'j> {
    /// This PE's number, from 0. Local.
    #[inline]
    pub fn pe(&self) -> usize {
        self.runtime.pe()
    }

    /// The number of PEs. Local.
    #[inline]
    pub fn n_pes(&self) -> usize {
        self.runtime.n_pes()
    }

    /// The team of the PEs on this node, which reach each other by loads and stores. Local.
    pub fn node(&self) -> &Team<'j> {
        &self.node
    }

    /// Makes an [`Array`] of `len` zeroed elements on each PE. Collective, and a barrier.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) on every PE, if any lacks the memory.
    #[track_caller]
    pub fn array<T: Pod>(&self, len: usize) -> Result<Array<'j, T>> {
        let _call = rust_call!("World::array");
        self.allocate(Object::Array, len).map(Array)
    }

    /// Makes `len` zeroed [`Atomics`] on each PE. Collective, and a barrier.
    ///
    /// # Errors
    /// As for [`Self::array`].
    #[track_caller]
    pub fn atomics<T: Word>(&self, len: usize) -> Result<Atomics<'j, T>> {
        let _call = rust_call!("World::atomics");
        self.allocate(Object::Atomics, len).map(Atomics)
    }

    /// Makes `len` free [`Locks`] for the whole job. Collective, and a barrier.
    ///
    /// # Errors
    /// As for [`Self::array`].
    #[track_caller]
    pub fn locks(&self, len: usize) -> Result<Locks<'j>> {
        let _call = rust_call!("World::locks");
        self.allocate(Object::Locks, len).map(Locks)
    }

    /// A handle that other threads can take. Local.
    #[inline]
    pub fn context(&self) -> Context<'j> {
        Context(self.runtime)
    }

    /// Short for [`Context::quiet`]. One-sided: completes this PE's earlier operations.
    #[inline(always)]
    #[track_caller]
    pub fn quiet(&self) {
        self.context().quiet();
    }

    /// Short for [`Context::fence`]. One-sided: orders this PE's writes, and completes nothing.
    #[inline(always)]
    #[track_caller]
    pub fn fence(&self) {
        self.context().fence();
    }

    /// Short for [`Context::scope`]. One-sided: completes on return all that `body` began.
    #[track_caller]
    pub fn scope<'env, R>(&self, body: impl for<'s> FnOnce(&'s Scope<'s, 'env>) -> R) -> R
    where
        'j: 'env,
    {
        self.context().scope(body)
    }

    /// Ends every PE now, and gives the job `status`. One-sided. Completes nothing.
    ///
    /// ```
    /// farside::run(|world| world.exit(0))
    /// ```
    pub fn exit(&self, status: i32) -> ! {
        self.runtime.exit_job(status);
        std::process::exit(status)
    }

    pub(crate) fn new(runtime: &'j Runtime) -> Self {
        Self {
            runtime,
            ledger: Ledger::default(),
            all: Team::built_in(runtime, runtime.world()),
            node: Team::built_in(runtime, runtime.shared()),
        }
    }

    /// A barrier that returns only if every PE has entered it with `tag`.
    #[inline]
    #[track_caller]
    pub(crate) fn meet(&self, tag: Tag) {
        self.explain(self.runtime.barrier_tagged(self.runtime.world(), tag));
    }

    /// Ends the job over an error, and says where the arrays that it names were made.
    #[inline]
    #[track_caller]
    pub(crate) fn explain(&self, result: farside_core::Result<()>) {
        if let Err(cause) = result {
            error::end(self.runtime, self.with_origins(&cause));
        }
    }

    #[cold]
    fn with_origins(&self, error: &farside_core::Error) -> String {
        let mut text = error.to_string();
        if let Cause::Mismatch { tags, .. } = error.kind() {
            let mut arrays: Vec<usize> = tags.iter().filter_map(Tag::array).collect();
            arrays.dedup();
            for id in arrays {
                if let Some(origin) = self.ledger.origin(id) {
                    let _ = write!(text, "; array {id} was made at {origin}");
                }
            }
        }
        text
    }
}

impl<'j> Deref for World<'j> {
    type Target = Team<'j>;

    #[inline]
    fn deref(&self) -> &Team<'j> {
        &self.all
    }
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "World(PE {} of {})", self.pe(), self.n_pes())
    }
}
