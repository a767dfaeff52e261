//! The allocations behind arrays, atomics and locks, and when they are freed.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use bytemuck::Pod;
use farside_core::collective::Object;
use farside_core::rma::Resolved;
use farside_core::{Runtime, Tag};

use crate::error::Verdict;
use crate::{Error, ErrorKind, Result, World, op};

/// `len` elements at the same place on every PE. Whoever holds one keeps a [`Block`] borrowed.
#[derive(Clone, Copy)]
pub struct Span<'a, T> {
    pub route: Resolved<'a>,
    pub len: usize,
    elements: PhantomData<fn() -> T>,
}

impl<'a, T: Pod> Span<'a, T> {
    /// The byte offset of `count` elements from `index`, which must all exist.
    #[inline(always)]
    #[track_caller]
    pub fn offset(self, index: usize, count: usize) -> usize {
        if index > self.len || count > self.len - index {
            out_of_range(index, count, self.len);
        }
        index * size_of::<T>()
    }

    /// This PE's elements.
    #[inline(always)]
    pub fn start(self) -> *mut T {
        self.route.address(0).cast()
    }

    #[inline(always)]
    pub fn runtime(self) -> &'a Runtime {
        self.route.runtime()
    }

    /// One process can run several jobs, and one's barrier proves nothing about another's memory.
    #[inline(always)]
    #[track_caller]
    pub fn check_job(self, runtime: &Runtime) {
        assert!(
            std::ptr::eq(self.runtime(), runtime),
            "this array belongs to another call of `farside::run`"
        );
    }
}

#[cold]
#[track_caller]
pub(crate) fn out_of_range(index: usize, count: usize, len: usize) -> ! {
    match count {
        1 => panic!("index {index} is out of range for an array of {len} elements"),
        _ => panic!("{count} elements from index {index} do not fit an array of {len} elements"),
    }
}

/// This PE's handle on an allocation. Peers may use the memory until they drop theirs too.
pub(crate) struct Block<'j, T> {
    pub span: Span<'j, T>,
    pub id: usize,
    dropped: Arc<AtomicBool>,
}

impl<T> Drop for Block<'_, T> {
    fn drop(&mut self) {
        self.dropped.store(true, Release);
    }
}

/// The allocations that have not been freed. Only collective calls change it, so it is the same on
/// every PE.
#[derive(Default)]
pub(crate) struct Ledger {
    entries: RefCell<Vec<Entry>>,
    made: Cell<usize>,
}

struct Entry {
    id: usize,
    start: *mut u8,
    origin: &'static Location<'static>,
    dropped: Arc<AtomicBool>,
}

impl Ledger {
    /// Where the program made an array.
    pub fn origin(&self, id: usize) -> Option<&'static Location<'static>> {
        let entries = self.entries.borrow();
        Some(entries.iter().find(|entry| entry.id == id)?.origin)
    }
}

impl<'j> World<'j> {
    #[track_caller]
    pub(crate) fn allocate<T: Pod>(&self, object: Object, len: usize) -> Result<Block<'j, T>> {
        const { assert!(size_of::<T>() > 0, "elements must have a size") };
        self.meet(Tag::create(object, size_of::<T>(), len));
        self.reclaim();
        let size = len.checked_mul(size_of::<T>()).ok_or_else(|| {
            let each = size_of::<T>();
            let message = format!("{len} elements of {each} bytes fit in no memory; ask for less");
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        let runtime = self.runtime;
        let start = runtime
            .allocate(size, align_of::<T>(), true)
            .or_error(runtime)?;

        let id = self.ledger.made.get() + 1;
        self.ledger.made.set(id);
        let dropped = Arc::<AtomicBool>::default();
        self.ledger.entries.borrow_mut().push(Entry {
            id,
            start,
            origin: Location::caller(),
            dropped: Arc::clone(&dropped),
        });
        let span = Span {
            route: runtime.resolve(start),
            len,
            elements: PhantomData,
        };
        Ok(Block { span, id, dropped })
    }

    #[track_caller]
    pub(crate) fn release<T: Pod>(&self, block: Block<'_, T>) {
        block.span.check_job(self.runtime);
        self.meet(Tag::release(block.id));
        drop(block);
        self.reclaim();
    }

    /// Frees what every PE has dropped. Each free starts with a barrier, which completes whatever
    /// a thread began before it dropped the handle.
    #[track_caller]
    fn reclaim(&self) {
        let mut entries = self.ledger.entries.borrow_mut();
        let mut unused: Vec<u8> = entries
            .iter()
            .map(|entry| entry.dropped.load(Acquire).into())
            .collect();
        self.reduce_in_place(&mut unused, op::And);
        let mut unused = unused.into_iter();
        for entry in entries.extract_if(.., |_| unused.next() == Some(1)) {
            self.runtime.free(entry.start).or_end(self.runtime);
        }
    }
}
