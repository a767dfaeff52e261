//! Applies the records that arrive. This is the target's side of the emulation of puts, gets and
//! atomics, for every transport. Nothing in a frame can make it panic or stray outside a region.
#![allow(unsafe_code)]

use farside_memory::{Accumulate, RegionTable};
use farside_os::copy;

use super::endpoint::Endpoints;
use super::frame::{Address, Blocks, Envelope, Header, MAX_DATA, PutList, Record};
use super::handler::{Handlers, Sender};

/// Records apply one after another, so their cache misses overlap only if they are asked for this
/// many records early. A short frame is more likely to be waited for.
const LOOK_AHEAD: usize = 12;
const SHORT_FRAME: usize = 256;
const CACHE_LINE: usize = 64;
/// Beyond these, the processor has seen the stream by itself.
const PREFETCHED_LINES: usize = 64;
/// A region of this size stays in the cache, so looking ahead would only decode records twice.
const CACHED_REGION: usize = 1 << 20;

/// The parts of an engine that records act on. In its methods, `source` is an endpoint's index.
pub(super) struct Target<'a> {
    pub endpoints: &'a mut Endpoints,
    pub regions: &'a mut RegionTable,
    pub handlers: &'a Handlers,
    pub pending: &'a mut u32,
    /// Each with the index of the endpoint that has asked.
    pub key_requests: &'a mut Vec<(usize, Address)>,
}

impl Target<'_> {
    /// Fails with the PE that has sent a frame that cannot be applied, and would wait for ever.
    #[inline(always)]
    pub fn receive(&mut self, frame: &[u8]) -> Result<(), usize> {
        let Some((header, records)) = Header::split(frame) else {
            return Ok(());
        };
        let Some(source) = self.endpoints.index_of(header.source) else {
            return Ok(());
        };
        let endpoint = self.endpoints.get(source);
        endpoint.silent_ticks = 0;
        if !endpoint.link.arrive(&header, records) {
            return Ok(());
        }
        let (pe, has_early) = (endpoint.pe, endpoint.link.has_early());
        if records.len() > SHORT_FRAME {
            prefetch_start(records);
        }
        // Most frames that are waited for hold one message, which need not pass the general decoder.
        let applied = match Record::lone_message(records) {
            Some((envelope, data)) => self.deliver(pe, envelope, data),
            _ if records.len() > SHORT_FRAME => self.apply_many(source, records),
            _ => self.apply_few(source, records),
        };
        applied.ok_or(pe)?;
        if has_early {
            self.apply_early(source).ok_or(pe)?;
        }
        if self.endpoints.get(source).link.has_unsent() {
            self.endpoints.sending_to(source);
        }
        Ok(())
    }

    #[inline(always)]
    fn deliver(&mut self, pe: usize, envelope: Envelope, data: &[u8]) -> Option<()> {
        let mut sender = Sender {
            endpoints: self.endpoints,
            regions: self.regions,
            pending: self.pending,
            transfers: None,
        };
        (self.handlers.get(envelope.handler)?).receive(pe, envelope, data, &mut sender)
    }

    #[inline(never)]
    fn apply_few(&mut self, source: usize, records: &[u8]) -> Option<()> {
        self.apply_all::<false>(source, records)
    }

    #[inline(never)]
    fn apply_many(&mut self, source: usize, records: &[u8]) -> Option<()> {
        match self.starts_in_large_region(records) {
            true => self.apply_all::<true>(source, records),
            false => self.apply_few(source, records),
        }
    }

    /// Applies the frames that have overtaken the last one.
    #[cold]
    fn apply_early(&mut self, source: usize) -> Option<()> {
        while let Some(records) = self.endpoints.get(source).link.next_early() {
            self.apply_many(source, &records)?;
        }
        Some(())
    }

    #[inline(always)]
    fn apply_all<const LOOKS_AHEAD: bool>(
        &mut self,
        source: usize,
        mut records: &[u8],
    ) -> Option<()> {
        let mut ahead = records;
        if LOOKS_AHEAD {
            (0..LOOK_AHEAD).for_each(|_| _ = self.prefetch_next(&mut ahead));
        }
        while !records.is_empty() {
            if LOOKS_AHEAD {
                self.prefetch_next(&mut ahead);
            }
            let encoded = records;
            let (record, data) = Record::decode(&mut records)?;
            if self.apply(source, record, data).is_none() {
                self.refuse(source, encoded)?;
            }
            // Records take effect in order, for every observer.
            std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        }
        Some(())
    }

    fn starts_in_large_region(&self, mut records: &[u8]) -> bool {
        let first = Record::decode(&mut records).and_then(|(record, _)| record.address());
        let region = first.and_then(|at| self.regions.get(at.region));
        region.is_none_or(|it| it.memory.len() > CACHED_REGION)
    }

    /// Takes a record off `records`, and asks for the cache line that it will need.
    #[inline(always)]
    fn prefetch_next(&self, records: &mut &[u8]) -> Option<()> {
        let (record, _) = Record::decode(records)?;
        let at = record.address()?;
        let start = self.regions.get(at.region)?.memory.start;
        let line = start.wrapping_add(at.offset) as *mut u8;
        match record {
            Record::Get(..) => copy::prefetch(line),
            _ => copy::prefetch_for_writing(line),
        }
        Some(())
    }

    #[inline(always)]
    fn apply(&mut self, source: usize, record: Record, data: &[u8]) -> Option<()> {
        match record {
            Record::Put(to) => {
                let dest = self.bytes_at(to, data.len())?;
                // SAFETY: `bytes_at` has checked the range.
                unsafe { copy::bytes(dest, data.as_ptr(), data.len()) };
            }
            Record::PutList(list) if list.width == 4 => self.apply_list::<4>(list, data)?,
            Record::PutList(list) => self.apply_list::<8>(list, data)?,
            Record::Scatter(to, blocks) => {
                let strides = Some(blocks.unpacking()).filter(|it| it.bytes() == data.len())?;
                // SAFETY: `blocks_at` has checked the range, and the data holds every block.
                unsafe { strides.copy(self.blocks_at(to, blocks)?, data.as_ptr()) };
            }
            Record::Get(from, blocks) => {
                let (first, strides) =
                    (self.blocks_at(from, blocks)?, blocks.unpacking().reversed());
                let link = self.endpoints.answering(source);
                // SAFETY: `blocks_at` has checked the range, and packing fills the data.
                unsafe {
                    link.append(Record::Reply, strides.bytes(), |to| strides.copy(to, first))
                };
            }
            Record::Atomic(at, operation, fetches) => {
                let width = operation.width();
                let is_aligned = |word: &*mut u8| word.addr() & (width - 1) == 0;
                // SAFETY: the word is inside the region and aligned.
                let old = unsafe { operation.apply(self.bytes_at(at, width).filter(is_aligned)?) };
                if fetches {
                    self.reply(source, &old.to_le_bytes()[..width]);
                }
            }
            Record::Accumulate(at, blocks, code, fetches) => {
                let (accumulate, strides) = (Accumulate::from_code(code)?, blocks.unpacking());
                if !accumulate.fits(&strides)
                    || accumulate.operand_len(strides.bytes()) != data.len()
                {
                    return None;
                }
                let (first, operand) = (self.blocks_at(at, blocks)?, data.as_ptr());
                let header = self.regions.get(at.region)?.header?;
                // SAFETY: the blocks and the operand are checked, and the old bytes fill a reply.
                unsafe {
                    let apply = |old| accumulate.apply(header, first, strides, operand, old);
                    match fetches.then(|| self.endpoints.answering(source)) {
                        Some(link) => link.append(Record::Reply, strides.bytes(), apply),
                        None => apply(std::ptr::null_mut()),
                    }
                }
            }
            Record::Reply if data.is_empty() => drop(self.endpoints.get(source).next_reply()?),
            Record::Reply => {
                let awaited = self.endpoints.get(source).next_reply();
                let awaited = awaited.filter(|it| it.strides.bytes() == data.len())?;
                // SAFETY: whoever made the request keeps its buffer until the reply is counted.
                unsafe { awaited.strides.copy(awaited.dest as *mut u8, data.as_ptr()) };
            }
            Record::Message(envelope) => {
                let pe = self.endpoints.get(source).pe;
                self.deliver(pe, envelope, data)?;
            }
            Record::Connect => self.endpoints.get(source).address = Some(data.to_vec()),
            Record::KeyRequest(byte) => self.key_requests.push((source, byte)),
            Record::Key(span) => self.endpoints.get(source).keys.take_answer(span, data),
        }
        Some(())
    }

    /// Makes each put that is in range, and fails if any is not.
    #[inline(never)]
    fn apply_list<const WIDTH: usize>(&self, list: PutList, data: &[u8]) -> Option<()> {
        // A copy stays in registers across the stores.
        let region = self.regions.get(list.base().region)?.clone();
        let entries = data.chunks_exact(PutList::LOW_HALF + WIDTH);
        let mut fits = entries.remainder().is_empty();
        let is_large = region.memory.len() > CACHED_REGION;
        let mut ahead = entries.clone().skip(LOOK_AHEAD);
        for entry in entries {
            if is_large && let Some(later) = ahead.next() {
                let line = region.memory.start.wrapping_add(list.offset(later));
                copy::prefetch_for_writing(line as *mut u8);
            }
            match region.bytes_at(list.offset(entry), WIDTH) {
                // SAFETY: `bytes_at` has checked the range, and the value follows the offset.
                Some(to) => unsafe { copy::bytes(to, entry[PutList::LOW_HALF..].as_ptr(), WIDTH) },
                None => fits = false,
            }
            std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        }
        fits.then_some(())
    }

    /// An origin checks its accesses to symmetric memory, but it cannot know that another region
    /// has gone or shrunk. So it is told, and the job goes on.
    #[cold]
    #[inline(never)]
    fn refuse(&mut self, source: usize, mut encoded: &[u8]) -> Option<()> {
        // Decoding it again keeps it in registers where it applies.
        let (record, _) = Record::decode(&mut encoded)?;
        let region = record.address()?.region;
        if !record.is_write() {
            self.reply(source, &[]);
        }
        let link = &mut self.endpoints.get(source).link;
        link.refused = link.refused.wrapping_add(1);
        (region >= RegionTable::FIRST_ID).then_some(())
    }

    #[inline(always)]
    fn reply(&mut self, source: usize, data: &[u8]) {
        (self.endpoints.answering(source)).append_slice(Record::Reply, data);
    }

    #[inline(always)]
    fn bytes_at(&self, at: Address, len: usize) -> Option<*mut u8> {
        self.regions.get(at.region)?.bytes_at(at.offset, len)
    }

    /// The first of the `blocks`, if they fit a record and all are inside the region.
    #[inline(always)]
    fn blocks_at(&self, at: Address, blocks: Blocks) -> Option<*mut u8> {
        let strides = Some(blocks.unpacking()).filter(|it| (1..=MAX_DATA).contains(&it.bytes()))?;
        match blocks.count {
            1 => self.bytes_at(at, strides.block),
            _ => (self.regions.get(at.region)?).blocks_at(at.offset, &strides, blocks.stride),
        }
    }
}

/// Another core has just written them, so their misses had better overlap.
#[inline(never)]
fn prefetch_start(records: &[u8]) {
    let lines = records.chunks(CACHE_LINE).take(PREFETCHED_LINES);
    lines.for_each(|line| copy::prefetch(line.as_ptr()));
}

#[cfg(test)]
mod tests;
