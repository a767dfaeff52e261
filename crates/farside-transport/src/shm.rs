//! The transport inside a node: a ring in shared memory for each direction between two workers.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Duration;

use farside_memory::cma::CrossMemory;
use farside_memory::ring::{Capacity, Credit, HEADER, Reader, Writer};
use farside_memory::{NodeMemory, Scratch};
use farside_os::sync::primitives::AtomicU64;
use farside_os::{Result, copy};

use crate::am::NAP;
use crate::worker::{
    Connection, Event, Limits, MIN_MESSAGE, Sleeper, Transport, Worker, unreachable,
};

/// Each message starts on its own pair of cache lines, so one of up to 56 bytes takes one line.
const CELL: usize = 128;
const FIRST_LINE: usize = 64 - HEADER;
/// A ring record's first word has the message's length above the ring's stamp.
const LEN_SHIFT: u32 = 8;
const CAPACITY: Capacity = Capacity {
    unread: 8 * record_size(MIN_MESSAGE),
    longest_record: record_size(MIN_MESSAGE),
};
const BATCH: usize = 4 << 10;
/// The lines of such a message are too few to delay its writer.
const SHORT_MESSAGE: usize = CELL - HEADER;

/// The total size of the records that the reader has finished with.
type Freed = AtomicU64;

const fn record_size(message_len: usize) -> usize {
    (HEADER + message_len + CELL - 1) & !(CELL - 1)
}

/// A worker's address is the offset of its list of new rings in the node's segment. A PE's
/// default worker can also be reached by an empty address.
pub struct Shm {
    node: Arc<NodeMemory>,
    cross_memory: Arc<CrossMemory>,
}

impl Shm {
    pub(crate) fn new(node: &Arc<NodeMemory>, cross_memory: &Arc<CrossMemory>) -> Self {
        let (node, cross_memory) = (Arc::clone(node), Arc::clone(cross_memory));
        Self { node, cross_memory }
    }

    /// The worker whose list is in this PE's control block, where peers find it.
    pub(crate) fn default_worker(&self) -> Box<dyn Worker> {
        self.worker(None)
    }

    fn worker(&self, list: Option<Scratch>) -> Box<dyn Worker> {
        let default = || self.node.own_control().rings.as_ptr().cast();
        Box::new(ShmWorker {
            node: Arc::clone(&self.node),
            list: self
                .node
                .offset_of(list.as_ref().map_or_else(default, Scratch::as_ptr) as usize),
            cross_memory: list.is_none().then(|| Arc::clone(&self.cross_memory)),
            _list: list,
            readers: Vec::new(),
            last_heard: 0,
            finished: None,
            writers: Vec::new(),
        })
    }
}

impl Transport for Shm {
    fn open_worker(&self) -> Result<Box<dyn Worker>> {
        let list = Scratch::new(&self.node, size_of::<AtomicUsize>())?;
        // SAFETY: the block fits a word, is aligned for one, and is ours alone so far.
        unsafe { list.as_ptr().cast::<usize>().write(0) };
        Ok(self.worker(Some(list)))
    }
}

struct ShmWorker {
    node: Arc<NodeMemory>,
    list: usize,
    _list: Option<Scratch>,
    /// The default worker also helps with peers' cross-memory copies.
    cross_memory: Option<Arc<CrossMemory>>,
    readers: Vec<Reader<Freed, CELL>>,
    /// The place of the one that had the latest message.
    last_heard: usize,
    finished: Option<Finished>,
    /// By connection.
    writers: Vec<Outgoing>,
}

struct Outgoing {
    ring: Writer<Freed, CELL>,
    credit: Credit,
    local_rank: usize,
    _memory: Scratch,
}

/// A long message that has been read. The stores that return its lines would delay an answer, so they
/// wait for the next message or turn.
struct Finished {
    message: Range<usize>,
    /// Its ring's count, and the value that frees the message.
    count: &'static Freed,
    freed: u64,
}

impl Finished {
    #[inline(always)]
    fn free(pending: &mut Option<Self>) {
        if let Some(it) = pending.take() {
            // SAFETY: the writer does not reuse the message's cells until the store below.
            unsafe { copy::return_lines(it.message.start as *mut u8, it.message.len()) };
            it.count.store(it.freed, Release);
        }
    }
}

impl ShmWorker {
    /// # Safety
    /// `offset` is the address of a worker of this node.
    #[inline(always)]
    unsafe fn list_at<'a>(&self, offset: usize) -> &'a AtomicUsize {
        // SAFETY: a worker's list is an aligned word, which stays until its job ends.
        unsafe { AtomicUsize::from_ptr(self.node.at(offset).cast()) }
    }
}

impl Worker for ShmWorker {
    fn address(&self) -> Vec<u8> {
        self.list.to_ne_bytes().into()
    }

    fn limits(&self) -> Limits {
        Limits {
            max_message: MIN_MESSAGE,
            batch: BATCH,
            is_costly: false,
        }
    }

    fn connect(&mut self, pe: usize, address: &[u8]) -> Result<Connection> {
        let local_rank = self
            .node
            .job
            .local_rank(pe)
            .ok_or_else(|| unreachable(pe, "it is on another node"))?;
        let list = match address {
            [] => &self.node.control(local_rank).rings,
            // SAFETY: only a local peer's `Worker::address` can have sent this.
            _ => unsafe { self.list_at(bytemuck::pod_read_unaligned(address)) },
        };
        let memory = Scratch::new(&self.node, Writer::<Freed, CELL>::memory_size(CAPACITY));
        let memory = memory.map_err(|error| unreachable(pe, error))?;
        // SAFETY: the block has the ring's size and alignment, and stays until the job ends. It
        // keeps the node's segment, which holds the list.
        let ring = unsafe {
            Writer::new(
                (memory.as_ptr(), memory.offset()),
                CAPACITY,
                Freed::default(),
                list,
            )
        };
        ring.announce();
        let credit = Credit::new(CAPACITY.unread);
        self.writers.push(Outgoing {
            ring,
            credit,
            local_rank,
            _memory: memory,
        });
        Ok(Connection(self.writers.len() - 1))
    }

    fn send(&mut self, to: Connection, message: &[u8]) -> Result<bool> {
        assert!(message.len() <= MIN_MESSAGE);
        let Outgoing {
            ring,
            credit,
            local_rank,
            ..
        } = &mut self.writers[to.0];
        let size = record_size(message.len());
        if !credit.spend(size, ring.shared()) {
            return Ok(false);
        }
        // SAFETY: the credit shows that there is room, and the record holds the message.
        unsafe {
            // The reader polls the first line, and would take it back while the others are written.
            let fill = |to: *mut u8| {
                let (first, rest) = message.split_at(message.len().min(FIRST_LINE));
                if !rest.is_empty() {
                    (to.add(FIRST_LINE)).copy_from_nonoverlapping(rest.as_ptr(), rest.len());
                }
                to.copy_from_nonoverlapping(first.as_ptr(), first.len());
            };
            ring.push((message.len() as u64) << LEN_SHIFT, size, fill);
        }
        // In an exchange the peer's message is there already, and its miss can overlap with ours.
        if let Some(reader) = self.readers.get(self.last_heard) {
            reader.prefetch_next();
        }
        let control = self.node.control(*local_rank);
        // A ring's fence waits for the message's cache lines, which a peer that polls can spare us.
        if control.serves_since.load(Relaxed) != 0 {
            control.progress_doorbell.ring();
        }
        control.doorbell.ring_unfenced();
        Ok(true)
    }

    fn progress(&mut self, report: &mut dyn FnMut(Event<'_>)) -> Result<bool> {
        // SAFETY: it is our own list. Only `connect` adds to it, and its rings last for the job.
        unsafe {
            let list = self.list_at(self.list);
            if list.load(Relaxed) != 0 {
                self.readers.extend(Reader::accept(self.node.at(0), list));
            }
        }
        Finished::free(&mut self.finished);
        let mut found = false;
        for (place, ring) in self.readers.iter_mut().enumerate() {
            // The bound keeps one busy writer from starving the others.
            let mut freed = ring.shared().load(Relaxed);
            let bound = freed + CAPACITY.unread as u64;
            while freed < bound
                && let Some((first_word, message)) = ring.peek()
            {
                let len = (first_word >> LEN_SHIFT) as usize;
                // SAFETY: the writer pushed a message of this length, and does not reuse its cells
                // until they are counted as freed.
                unsafe {
                    report(Event::Message(std::slice::from_raw_parts(message, len)));
                    ring.advance(record_size(len));
                }
                freed += record_size(len) as u64;
                Finished::free(&mut self.finished);
                if len > SHORT_MESSAGE {
                    self.finished = Some(Finished {
                        message: message as usize..message as usize + len,
                        // SAFETY: the ring lasts for as long as this worker.
                        count: unsafe { &*std::ptr::from_ref(ring.shared()) },
                        freed,
                    });
                } else {
                    ring.shared().store(freed, Release);
                }
                (found, self.last_heard) = (true, place);
            }
        }
        Ok(found || self.cross_memory.as_ref().is_some_and(|it| it.take_offer()))
    }

    fn sleeper(&self) -> Arc<dyn Sleeper> {
        Arc::new(ShmSleeper(Arc::clone(&self.node)))
    }
}

struct ShmSleeper(Arc<NodeMemory>);

impl Sleeper for ShmSleeper {
    fn sleep(&self, at_most: Duration, is_idle: &mut dyn FnMut() -> bool) -> bool {
        let (control, now) = (self.0.own_control(), farside_os::sys::now());
        if control.serves_since.load(Relaxed) == 0 {
            control.serves_since.store(now, Relaxed);
        }
        // A message that has not rung may still be on its way for a moment after that.
        let is_new = Duration::from_nanos(now - control.serves_since.load(Relaxed)) < NAP;
        let at_most = if is_new { at_most.min(NAP) } else { at_most };
        (control.progress_doorbell).sleep(at_most, || (!is_idle()).then_some(()));
        false
    }

    fn stand_by(&self) {
        let serves_since = &self.0.own_control().serves_since;
        // A needless store would take the cache line from every sender.
        if serves_since.load(Relaxed) != 0 {
            serves_since.store(0, Relaxed);
        }
    }

    fn wake(&self) {
        self.0.own_control().progress_doorbell.ring();
    }
}
