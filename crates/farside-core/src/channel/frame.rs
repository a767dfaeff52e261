//! The wire format. A frame is a header and then records, all little-endian and unaligned.
//!
//! A record opens with 16 bytes: its kind, a variant, the length of its data, a region and one
//! word. More words may follow, and then the data.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use farside_fabric::RemoteKey;

use crate::rma::RawAtomic;

const _: () = assert!(cfg!(target_endian = "little") && usize::BITS == 64);

/// Every carrier takes a frame of this many bytes, and any record fits one. Some take more.
pub(super) const MAX_FRAME: usize = farside_fabric::MAX_MESSAGE;
const _: () = assert!(MAX_FRAME <= 1 << 16, "a record's length has 16 bits");
/// The most bytes in a record, not counting its data.
pub(super) const MAX_FIELDS: usize = 48;
/// The most data in a record.
pub(super) const MAX_DATA: usize = MAX_FRAME - size_of::<Header>() - MAX_FIELDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    /// Known to the job's PEs alone.
    pub token: [u8; 16],
    pub source: u32,
    /// Nonzero if the sender waits to hear that this frame is applied.
    pub wants_ack: u16,
    /// How many of the receiver's records the sender has refused, wrapping. Fewer than a whole
    /// turn of the count fit in the frames that may be under way.
    pub refused: u16,
    /// Counts from 1 on each link. A frame that only acknowledges has 0.
    pub number: u64,
    /// The sender has applied all of the receiver's frames up to this one.
    pub applied: u64,
}

impl Header {
    /// The header and the records of `frame`.
    pub fn split(frame: &[u8]) -> Option<(Self, &[u8])> {
        let (header, records) = frame.split_at_checked(size_of::<Self>())?;
        Some((bytemuck::pod_read_unaligned(header), records))
    }

    /// A *bare* frame. No stranger can write to a ring, and a short frame then fits a cache line.
    pub fn strip_token(frame: &[u8]) -> &[u8] {
        &frame[offset_of!(Self, source)..]
    }

    /// As [`Self::split`], for a bare frame.
    pub fn split_bare(frame: &[u8]) -> Option<(Self, &[u8])> {
        let mut header = Self::zeroed();
        let fields = &mut bytemuck::bytes_of_mut(&mut header)[offset_of!(Self, source)..];
        let (bare, records) = frame.split_at_checked(fields.len())?;
        fields.copy_from_slice(bare);
        Some((header, records))
    }
}

/// Part of a region that is registered with the fabric, or that could not be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub region: u32,
    pub start: usize,
    pub end: usize,
    pub key: Option<RemoteKey>,
}

impl Piece {
    /// All of a region that only frames can reach.
    pub fn without_key(region: u32) -> Self {
        Self {
            region,
            start: 0,
            end: usize::MAX,
            key: None,
        }
    }

    pub fn holds(&self, region: u32, offset: usize) -> bool {
        self.region == region && (self.start..self.end).contains(&offset)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Record {
    /// Write the data here.
    Put {
        region: u32,
        offset: usize,
    },
    /// Write the data here, in spaced blocks.
    Scatter {
        region: u32,
        offset: usize,
        block: usize,
        stride: isize,
    },
    /// Reply with these blocks, packed.
    Get {
        region: u32,
        offset: usize,
        block: usize,
        stride: isize,
        count: usize,
    },
    /// Apply this, and reply with the old value if it `fetches`.
    Atomic {
        region: u32,
        offset: usize,
        operation: RawAtomic,
        fetches: bool,
    },
    /// Add this to the word here, and ring the bell that follows it.
    Release {
        region: u32,
        offset: usize,
        weight: u64,
    },
    /// Update these blocks with the data, and reply with their old bytes if it `fetches`.
    Update {
        region: u32,
        offset: usize,
        block: u16,
        stride: isize,
        count: u16,
        update: u16,
        fetches: bool,
    },
    /// The data answers the oldest request that has no answer yet. No data is a refusal.
    Reply,
    /// The data is the next part of a letter.
    Mail {
        subject: u64,
        is_last: bool,
    },
    /// The data is a packet of a two-sided message.
    Packet,
    /// The data is an entry for a port.
    Entry {
        port: u32,
    },
    /// Send a `Key` for the piece that holds this offset.
    Locate {
        region: u32,
        offset: usize,
    },
    Key(Piece),
}

const PUT: u8 = 1;
const SCATTER: u8 = 2;
const GET: u8 = 3;
const ATOMIC: u8 = 4;
const FETCH_ATOMIC: u8 = 5;
const REPLY: u8 = 6;
const MAIL: u8 = 7;
const LOCATE: u8 = 8;
const KEY: u8 = 9;
const PACKET: u8 = 10;
const UPDATE: u8 = 11;
const RELEASE: u8 = 12;
const ENTRY: u8 = 13;

impl Record {
    /// Whether only an acknowledgement tells the sender that this has completed.
    #[inline(always)]
    pub fn is_write(&self) -> bool {
        matches!(
            self,
            Self::Put { .. }
                | Self::Scatter { .. }
                | Self::Release { .. }
                | Self::Atomic { fetches: false, .. }
                | Self::Update { fetches: false, .. }
        )
    }

    /// Appends all but the `data_len` bytes of data.
    #[inline(always)]
    pub fn encode(&self, data_len: usize, out: &mut Vec<u8>) {
        #[inline(always)]
        fn emit<const WORDS: usize>(out: &mut Vec<u8>, words: [u64; WORDS]) {
            out.extend_from_slice(bytemuck::cast_slice(&words));
        }
        let head = |kind: u8, variant: u8, region: u32| {
            u64::from(kind)
                | u64::from(variant) << 8
                | (data_len as u64) << 16
                | u64::from(region) << 32
        };
        match *self {
            Self::Put { region, offset } => emit(out, [head(PUT, 0, region), offset as u64]),
            Self::Scatter {
                region,
                offset,
                block,
                stride,
            } => emit(
                out,
                [
                    head(SCATTER, 0, region),
                    offset as u64,
                    block as u64,
                    stride as u64,
                ],
            ),
            Self::Get {
                region,
                offset,
                block,
                stride,
                count,
            } => {
                emit(
                    out,
                    [
                        head(GET, 0, region),
                        offset as u64,
                        block as u64,
                        stride as u64,
                        count as u64,
                    ],
                );
            }
            Self::Atomic {
                region,
                offset,
                operation,
                fetches,
            } => {
                let kind = if fetches { FETCH_ATOMIC } else { ATOMIC };
                emit(
                    out,
                    [
                        head(kind, operation.code(), region),
                        offset as u64,
                        operation.operand,
                    ],
                );
                if operation.compares() {
                    emit(out, [operation.expected]);
                }
            }
            Self::Update {
                region,
                offset,
                block,
                stride,
                count,
                update,
                fetches,
            } => {
                let sizes = u64::from(block) | u64::from(count) << 16 | u64::from(update) << 32;
                emit(
                    out,
                    [head(UPDATE, fetches.into(), region), offset as u64, sizes],
                );
                if count != 1 {
                    emit(out, [stride as u64]);
                }
            }
            Self::Release {
                region,
                offset,
                weight,
            } => emit(out, [head(RELEASE, 0, region), offset as u64, weight]),
            Self::Packet => emit(out, [head(PACKET, 0, 0), 0]),
            Self::Entry { port } => emit(out, [head(ENTRY, 0, port), 0]),
            Self::Reply => emit(out, [head(REPLY, 0, 0), 0]),
            Self::Mail { subject, is_last } => emit(out, [head(MAIL, is_last.into(), 0), subject]),
            Self::Locate { region, offset } => emit(out, [head(LOCATE, 0, region), offset as u64]),
            Self::Key(Piece {
                region,
                start,
                end,
                key,
            }) => {
                let RemoteKey { key: bits, base } = key.unwrap_or(RemoteKey { key: 0, base: 0 });
                emit(
                    out,
                    [
                        head(KEY, key.is_some().into(), region),
                        start as u64,
                        end as u64,
                        bits,
                        base,
                    ],
                );
            }
        }
    }

    /// Takes the first record and its data off `input`, if it is well formed.
    #[inline(always)]
    pub fn decode<'a>(input: &mut &'a [u8]) -> Option<(Self, &'a [u8])> {
        let mut word = || {
            let (word, rest) = input.split_first_chunk()?;
            *input = rest;
            Some(u64::from_le_bytes(*word))
        };
        let (head, first) = (word()?, word()?);
        let (kind, variant, data_len, region) = (
            head as u8,
            (head >> 8) as u8,
            (head >> 16) as u16,
            (head >> 32) as u32,
        );
        let offset = first as usize;
        let record = match kind {
            PUT => Self::Put { region, offset },
            SCATTER => Self::Scatter {
                region,
                offset,
                block: word()? as usize,
                stride: word()? as isize,
            },
            GET => Self::Get {
                region,
                offset,
                block: word()? as usize,
                stride: word()? as isize,
                count: word()? as usize,
            },
            ATOMIC | FETCH_ATOMIC => {
                let mut operation = RawAtomic::from_code(variant)?;
                operation.operand = word()?;
                if operation.compares() {
                    operation.expected = word()?;
                }
                Self::Atomic {
                    region,
                    offset,
                    operation,
                    fetches: kind == FETCH_ATOMIC,
                }
            }
            UPDATE => {
                let sizes = word()?;
                let count = (sizes >> 16) as u16;
                let stride = if count == 1 { 0 } else { word()? as isize };
                Self::Update {
                    region,
                    offset,
                    block: sizes as u16,
                    stride,
                    count,
                    update: (sizes >> 32) as u16,
                    fetches: variant != 0,
                }
            }
            RELEASE => Self::Release {
                region,
                offset,
                weight: word()?,
            },
            REPLY => Self::Reply,
            PACKET => Self::Packet,
            ENTRY => Self::Entry { port: region },
            MAIL => Self::Mail {
                subject: first,
                is_last: variant != 0,
            },
            LOCATE => Self::Locate { region, offset },
            KEY => {
                let (end, key) = (
                    word()? as usize,
                    RemoteKey {
                        key: word()?,
                        base: word()?,
                    },
                );
                Self::Key(Piece {
                    region,
                    start: offset,
                    end,
                    key: (variant != 0).then_some(key),
                })
            }
            _ => return None,
        };
        let data;
        (data, *input) = input.split_at_checked(data_len.into())?;
        Some((record, data))
    }
}
