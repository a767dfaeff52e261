//! What identifies a collective call, so that members can check that they make the same one.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use bytemuck::{Pod, Zeroable};
use farside_memory::{BLOCK_ALIGNMENT, Op, Scalar};
use farside_os::{Error, ErrorKind};
use rustc_hash::FxBuildHasher;

/// A collective call and the arguments on which all members must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Signature {
    kind: u32,
    /// A root or a hash of lengths, where the details have no room for it.
    extra: u32,
    details: [u64; 2],
}

const BARRIER: u32 = 1;
const FINISH: u32 = 2;
const ALLOCATE: u32 = 3;
const FREE: u32 = 4;
const REALLOCATE: u32 = 5;
const SPLIT: u32 = 6;
const SPLIT_2D: u32 = 7;
const SPLIT_BY_COLOR: u32 = 8;
const BROADCAST: u32 = 9;
const COLLECT: u32 = 10;
const FIXED_COLLECT: u32 = 11;
const ALL_TO_ALL: u32 = 12;
const REDUCE: u32 = 13;
const INCLUSIVE_SCAN: u32 = 14;
const EXCLUSIVE_SCAN: u32 = 15;
const GATHER: u32 = 16;
const SCATTER: u32 = 17;
const LISTED_COLLECT: u32 = 18;
const ANY_BLOCKS: u32 = 19;
const REDUCE_TO: u32 = 20;
const REDUCE_SCATTER: u32 = 21;
const REDUCE_ACROSS: u32 = 22;
const MAKE_WINDOW: u32 = 24;
const FENCE: u32 = 25;
const FREE_WINDOW: u32 = 26;
const CREATE: u32 = 32;
const DISTRIBUTE: u32 = 33;
const PHASE: u32 = 34;
const RELEASE: u32 = 35;
const CONCAT: u32 = 36;
const NEW_EXCHANGE: u32 = 37;
const EXCHANGE: u32 = 38;
const NEW_AGGREGATOR: u32 = 44;
const AGGREGATE: u32 = 45;
const FILE: u32 = 56;
const AGREE: u32 = 62;
const CHECK: u32 = 63;

/// What a typed allocation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the `farside` crate's types")]
pub enum Object {
    Array,
    Atomics,
    Locks,
}

/// Who may touch a typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Its owner alone.
    Local,
    /// Anyone, to read.
    Frozen,
    /// Anyone, by copying in and out.
    Shared,
}

/// Two PEs have made different calls on one team.
#[derive(Debug, thiserror::Error)]
#[error("PEs disagree in a collective call: PE {} {}, but PE {} {}", pes[0], signatures[0], pes[1], signatures[1])]
pub struct Mismatch {
    /// Ascending.
    pub pes: [usize; 2],
    /// The call of each.
    pub signatures: [Signature; 2],
}

impl Mismatch {
    /// The error for two PEs and their calls. It ends the job.
    #[cold]
    pub fn between(one: (usize, Signature), other: (usize, Signature)) -> Error {
        let (first, second) = if one.0 < other.0 {
            (one, other)
        } else {
            (other, one)
        };
        let (pes, signatures) = ([first.0, second.0], [first.1, second.1]);
        ErrorKind::Other {
            cause: Box::new(Self { pes, signatures }),
            ends_job: true,
        }
        .into()
    }
}

/// Typed interfaces number their arrays in the order made.
#[allow(missing_docs, reason = "the message of each kind documents it")]
impl Signature {
    /// Making `len` elements of `element` bytes.
    pub fn create(object: Object, element: usize, len: usize) -> Self {
        Self::new(CREATE, len, element << 8 | object as usize)
    }

    /// A block-cyclic distribution of `len` elements, in blocks of `run`.
    pub fn distribute(len: usize, run: usize) -> Self {
        Self::new(DISTRIBUTE, len, run)
    }

    /// A change of phase.
    #[inline]
    pub fn phase(array: usize, phase: Phase) -> Self {
        Self::new(PHASE, array, phase as usize)
    }

    /// Freeing an array.
    pub fn release(array: usize) -> Self {
        Self::new(RELEASE, array, 0)
    }

    /// Joining slices whose elements have `element` bytes.
    pub fn concat(element: usize) -> Self {
        Self::new(CONCAT, element, 0)
    }

    /// The array that this signature names.
    pub fn array(&self) -> Option<usize> {
        matches!(self.kind, PHASE | RELEASE).then_some(self.details[0] as usize)
    }

    pub const BARRIER: Self = Self::new(BARRIER, 0, 0);
    pub const FINISH: Self = Self::new(FINISH, 0, 0);
    pub const SPLIT_BY_COLOR: Self = Self::new(SPLIT_BY_COLOR, 0, 0);
    /// Of a call that joins blocks of any size.
    pub const COLLECT: Self = Self::new(COLLECT, 0, 0);
    /// Of a call in which any member may have blocks of any size for any other.
    pub const ANY_BLOCKS: Self = Self::new(ANY_BLOCKS, 0, 0);
    pub const REDUCE_ACROSS: Self = Self::new(REDUCE_ACROSS, 0, 0);
    pub const FILE: Self = Self::new(FILE, 0, 0);
    pub const FENCE: Self = Self::new(FENCE, 0, 0);
    pub const FREE_WINDOW: Self = Self::new(FREE_WINDOW, 0, 0);

    /// Of the step in which members compare the arguments of the collective that follows.
    pub const AGREE: Self = Self::new(AGREE, 0, 0);
    /// Of the collective in which `FARSIDE_CHECK` compares the others.
    pub const CHECK: Self = Self::new(CHECK, 0, 0);

    /// Whether some memory that peers can reach goes with this call.
    pub fn ends_memory(&self) -> bool {
        matches!(self.kind, FINISH | FREE | REALLOCATE | FREE_WINDOW)
    }

    pub fn make_window(flavor: usize) -> Self {
        Self::new(MAKE_WINDOW, flavor, 0)
    }

    #[inline(always)]
    const fn new(kind: u32, first: usize, second: usize) -> Self {
        Self {
            kind,
            extra: 0,
            details: [first as u64, second as u64],
        }
    }

    pub fn allocate(size: usize, align: usize) -> Self {
        Self::new(ALLOCATE, size, align.max(BLOCK_ALIGNMENT))
    }

    pub fn free(offset: usize) -> Self {
        Self::new(FREE, offset, 0)
    }

    pub fn reallocate(offset: usize, size: usize) -> Self {
        Self::new(REALLOCATE, offset, size)
    }

    pub fn split(start: isize, stride: isize, size: isize) -> Self {
        let range = (start as u32 as usize) << 32 | size as u32 as usize;
        Self::new(SPLIT, range, stride as usize)
    }

    pub fn new_exchange(max_message: usize, element: usize) -> Self {
        Self::new(NEW_EXCHANGE, max_message, element)
    }

    pub fn exchange(id: u64) -> Self {
        Self::new(EXCHANGE, id as usize, 0)
    }

    pub fn exchange_peers(id: u64, sets: bool) -> Self {
        Self::new(EXCHANGE, id as usize, 1 + usize::from(sets))
    }

    /// A size of `usize::MAX` stands for any, and a `reply` of 0 for none.
    pub fn aggregator(item: usize, reply: usize, peers: usize) -> Self {
        Self::new(NEW_AGGREGATOR, item, reply).with(peers as u32)
    }

    pub fn aggregate(id: u64) -> Self {
        Self::new(AGGREGATE, id as usize, 0)
    }

    pub fn split_2d(width: isize) -> Self {
        Self::new(SPLIT_2D, width as usize, 0)
    }

    #[inline(always)]
    pub fn broadcast(len: usize, root: usize) -> Self {
        Self::new(BROADCAST, len, root)
    }

    #[inline(always)]
    pub fn fixed_collect(len: usize) -> Self {
        Self::new(FIXED_COLLECT, len, 0)
    }

    /// Of blocks whose `lens` every member knows.
    #[inline(always)]
    pub fn listed_collect(lens: impl Iterator<Item = usize>) -> Self {
        let add = |(total, all), len| (total + len, hash((all, len)));
        let (total, extra) = lens.fold((0, 0), add);
        Self::new(LISTED_COLLECT, total, 0).with(extra)
    }

    /// Of blocks of one `len`, or else of any size.
    #[inline(always)]
    pub fn gather(len: Option<usize>, root: usize) -> Self {
        Self::new(GATHER, len.unwrap_or(usize::MAX), root)
    }

    /// As [`Self::gather`].
    #[inline(always)]
    pub fn scatter(len: Option<usize>, root: usize) -> Self {
        Self::new(SCATTER, len.unwrap_or(usize::MAX), root)
    }

    #[inline(always)]
    pub fn all_to_all(block: usize) -> Self {
        Self::new(ALL_TO_ALL, block, 0)
    }

    #[inline(always)]
    pub fn reduce(count: usize, code: usize) -> Self {
        Self::new(REDUCE, count, code)
    }

    #[inline(always)]
    pub fn reduce_to(root: usize, count: usize, code: usize) -> Self {
        Self::new(REDUCE_TO, count, code).with(root as u32)
    }

    #[inline(always)]
    pub fn reduce_scatter(offsets: &[usize], count: usize, code: usize) -> Self {
        Self::new(REDUCE_SCATTER, count, code).with(hash(offsets))
    }

    #[inline(always)]
    fn with(self, extra: u32) -> Self {
        Self { extra, ..self }
    }

    #[inline(always)]
    pub fn scan(is_inclusive: bool, count: usize, code: usize) -> Self {
        match is_inclusive {
            true => Self::new(INCLUSIVE_SCAN, count, code),
            false => Self::new(EXCLUSIVE_SCAN, count, code),
        }
    }
}

/// The code of a built-in reduction.
#[inline]
pub(crate) fn builtin_code(scalar: Scalar, op: Op) -> usize {
    usize::from(scalar.code()) << 8 | usize::from(op.code())
}

/// The code of the caller's own reduction, on elements of `size` bytes.
#[inline]
pub(crate) fn custom_code(size: usize, commutes: bool) -> usize {
    size << 8 | if commutes { 0xff } else { 0xfe }
}

fn hash(value: impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// Completes "blocks of ...".
fn describe_size(len: u64) -> String {
    match len {
        u64::MAX => "any size".to_owned(),
        _ => format!("{len} bytes"),
    }
}

/// Completes "reduces 5 ...".
fn describe_code(code: u64) -> String {
    match Op::from_code(code as u8).zip(Scalar::from_code((code >> 8) as u8)) {
        Some((op, scalar)) => format!("{scalar} values by {op}"),
        None if code as u8 == 0xfe => format!("values of {} bytes in rank order", code >> 8),
        None => format!("values of {} bytes", code >> 8),
    }
}

/// Completes "PE 3 ...".
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.details;
        let (values, size) = (|| describe_code(second), || describe_size(first));
        let extra = self.extra;
        match self.kind {
            BARRIER => write!(f, "is in a barrier"),
            FINISH => write!(f, "is finalizing or has reached the end of the program"),
            ALLOCATE if second == BLOCK_ALIGNMENT as u64 => {
                write!(f, "allocates {first} bytes")
            }
            ALLOCATE => write!(f, "allocates {first} bytes aligned to {second}"),
            FREE => write!(f, "frees the block at heap offset {first:#x}"),
            REALLOCATE => write!(
                f,
                "resizes the block at heap offset {first:#x} to {second} bytes"
            ),
            SPLIT => {
                let (size, start, stride) = (first as i32, (first >> 32) as i32, second as i64);
                write!(f, "splits off {size} PEs from {start} at stride {stride}")
            }
            SPLIT_2D => write!(f, "splits the team into rows of {}", first as i64),
            SPLIT_BY_COLOR => write!(f, "splits the team by color"),
            BROADCAST => write!(f, "broadcasts {first} bytes from root {}", second as i64),
            COLLECT => write!(f, "collects blocks of any size"),
            FIXED_COLLECT => write!(f, "collects {first} bytes from each PE"),
            ALL_TO_ALL => write!(f, "exchanges {first} bytes with each PE"),
            REDUCE => write!(f, "reduces {first} {}", values()),
            GATHER => write!(f, "gathers blocks of {} at root {second}", size()),
            SCATTER => write!(f, "scatters blocks of {} from root {second}", size()),
            LISTED_COLLECT => write!(
                f,
                "collects {first} bytes, in lengths that hash to {extra:#x}"
            ),
            ANY_BLOCKS => write!(f, "exchanges blocks of any size"),
            REDUCE_TO => write!(f, "reduces {first} {} at root {extra}", values()),
            REDUCE_SCATTER => write!(
                f,
                "reduces {first} {}, and scatters them in lengths that hash to {extra:#x}",
                values()
            ),
            REDUCE_ACROSS => write!(f, "reduces between two groups"),
            INCLUSIVE_SCAN => write!(f, "makes an inclusive scan of {first} {}", values()),
            EXCLUSIVE_SCAN => write!(f, "makes an exclusive scan of {first} {}", values()),
            CREATE => match (second & 0xff, second >> 8) {
                (0, size) => write!(f, "makes an array of {first} elements of {size} bytes"),
                (1, size) => write!(f, "makes {first} atomics of {size} bytes"),
                _ => write!(f, "makes {first} locks"),
            },
            DISTRIBUTE => write!(f, "distributes {first} elements in runs of {second}"),
            PHASE => {
                let phase = ["local", "frozen", "shared"][second.min(2) as usize];
                write!(f, "enters the {phase} phase of array {first}")
            }
            RELEASE => write!(f, "frees array {first}"),
            CONCAT => write!(f, "joins slices of {first}-byte elements"),
            MAKE_WINDOW => f.write_str(match first {
                0 => "makes a window over its own memory",
                1 => "makes an allocated window",
                2 => "makes a shared window",
                _ => "makes a dynamic window",
            }),
            AGREE => write!(f, "compares the arguments of another call"),
            FILE => write!(f, "is in a collective call on a file"),
            FENCE => write!(f, "is in a window's fence"),
            FREE_WINDOW => write!(f, "frees a window"),
            NEW_EXCHANGE => write!(
                f,
                "makes an exchange of {second}-byte elements in messages of up to {first} bytes"
            ),
            EXCHANGE => {
                let step = ["is in a round", "clears the peers", "sets the peers"];
                write!(f, "{} of exchange {first}", step[second.min(2) as usize])
            }
            NEW_AGGREGATOR => {
                write!(f, "makes an aggregator for items of {}", size())?;
                if second != 0 {
                    write!(f, " and replies of {}", describe_size(second))?;
                }
                write!(f, " (FARSIDE_AGGREGATION_PEERS={extra})")
            }
            AGGREGATE => write!(f, "begins a scope of aggregator {:#x}", first as u16),
            _ => write!(f, "is in an unknown collective"),
        }
    }
}
