//! One schedule under way.
#![allow(unsafe_code)]

use farside_os::{Error, ErrorKind, Result, copy};

use crate::p2p::Channel;
use crate::reduction::Reduction;
use crate::schedule::{Schedule, Span, Step, pieces};
use crate::team::Members;

/// Operands that must be copied before they are combined go in blocks that stay in the first cache.
const BLOCK: usize = 8 << 10;
/// Queued messages leave before a step that works on so many bytes, and otherwise share frames.
const LONG_STEP: usize = 16 << 10;

/// Why a lane has stopped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    Done,
    AwaitsTransfers,
    AwaitsOperator,
}

pub(super) struct Lane {
    /// It drops before the buffer that its transfers may use.
    pub channel: Channel,
    pub schedule: Schedule,
    next: usize,
    /// Only its capacity is used.
    pub temporary: Vec<u8>,
    block: Vec<u8>,
}

impl Lane {
    pub fn new(channel: Channel) -> Self {
        Self {
            channel,
            schedule: Schedule::default(),
            next: 0,
            temporary: Vec::new(),
            block: Vec::new(),
        }
    }

    /// Replaces the schedule with the steps that `build` adds.
    pub fn load(&mut self, build: impl FnOnce(&mut Schedule)) -> Result<()> {
        self.schedule.clear();
        self.next = 0;
        build(&mut self.schedule);
        let len = self.schedule.temporary_len;
        if len > self.temporary.capacity() {
            self.temporary = Vec::new();
            (self.temporary.try_reserve_exact(len)).map_err(|_| no_memory(len))?;
        }
        Ok(())
    }

    /// Takes every step that can be taken now. Without a `reduction` it stops before one that combines.
    ///
    /// # Safety
    /// The schedule's buffers stay valid until it is done or the lane drops.
    pub unsafe fn advance(
        &mut self,
        members: &Members,
        reduction: Option<&Reduction<'_>>,
    ) -> Result<Pause> {
        while let Some(&step) = self.schedule.steps.get(self.next) {
            // SAFETY: the caller keeps the buffers, and `load` has made room for the temporary ones.
            unsafe {
                match step {
                    Step::Send { .. }
                    | Step::Receive { .. }
                    | Step::ReceiveBySlot { .. }
                    | Step::Wait { .. } => match self.advance_transfers(members)? {
                        true => continue,
                        false => return Ok(Pause::AwaitsTransfers),
                    },
                    Step::Copy { to, from, strides } => {
                        self.flush_before(strides.bytes())?;
                        strides.copy(self.address(to), self.address(from));
                    }
                    Step::Combine { to, left, right } => {
                        let Some(reduction) = reduction else {
                            return Ok(Pause::AwaitsOperator);
                        };
                        self.flush_before(to.len)?;
                        let [left, right] = [left, right].map(|start| Span { start, ..to });
                        self.combine(reduction, [to, left, right].map(|it| self.resolve(it)));
                    }
                    Step::Clear(span) => self.address(span.start).write_bytes(0, span.len),
                    Step::SetLength { slot, len } => {
                        self.address(slot).cast::<usize>().write_unaligned(len)
                    }
                }
            }
            self.next += 1;
        }
        Ok(Pause::Done)
    }

    /// Takes the next steps that concern transfers, and says whether it has passed all their waits.
    ///
    /// # Safety
    /// As for [`Self::advance`].
    unsafe fn advance_transfers(&mut self, members: &Members) -> Result<bool> {
        let (mut channel, temporary) = (self.channel.lock(), self.temporary.as_ptr() as usize);
        let address = |address| Schedule::resolve(address, temporary);
        let resolve = |span: Span| Span {
            start: address(span.start),
            ..span
        };
        while let Some(&step) = self.schedule.steps.get(self.next) {
            // SAFETY: the caller keeps the buffers, and `load` has made room for the temporary ones.
            unsafe {
                match step {
                    Step::Send { to, data } => channel.send(members.pe(to), resolve(data)),
                    Step::Receive { from, data } => {
                        channel.receive(members.pe(from), from, resolve(data))
                    }
                    Step::ReceiveBySlot { from, data, slot } => {
                        let (pe, data, slot) = (members.pe(from), resolve(data), address(slot));
                        let len = (slot as *const usize).read_unaligned();
                        if Schedule::fits_slot(len) {
                            let block = Schedule::in_slot(slot, len).as_slice();
                            channel.receive_forwarded(pe, from, data, block)
                        } else {
                            channel.receive(pe, from, data)
                        }
                    }
                    Step::Wait { transfers } if channel.poll()? < transfers => return Ok(false),
                    Step::Wait { .. } => {}
                    _ => break,
                }
            }
            self.next += 1;
        }
        Ok(true)
    }

    pub fn is_done(&self) -> bool {
        self.next == self.schedule.steps.len()
    }

    fn address(&self, address: usize) -> *mut u8 {
        Schedule::resolve(address, self.temporary.as_ptr() as usize) as *mut u8
    }

    fn resolve(&self, span: Span) -> Span {
        Span::new(self.address(span.start), span.len)
    }

    fn flush_before(&mut self, len: usize) -> Result<()> {
        if len >= LONG_STEP {
            self.channel.flush()?;
        }
        Ok(())
    }

    /// # Safety
    /// The spans are valid, and each operand is `to` or apart from it.
    unsafe fn combine(&mut self, reduction: &Reduction<'_>, [to, left, right]: [Span; 3]) {
        // SAFETY: no slice that is written overlaps one that is read meanwhile.
        unsafe {
            if to == left {
                return reduction.combine(to.as_mut_slice(), right.as_slice());
            }
            for offsets in pieces(0..to.len, BLOCK.next_multiple_of(reduction.element_size)) {
                let [to, left, right] = [to, left, right].map(|it| it.part(offsets.clone()));
                let mut right_operand = right.as_slice();
                if to == right {
                    right_operand.clone_into(&mut self.block);
                    right_operand = &self.block;
                }
                copy::bytes(to.as_ptr(), left.as_ptr(), to.len);
                reduction.combine(to.as_mut_slice(), right_operand);
            }
        }
    }
}

/// The other members would wait for ever.
#[cold]
fn no_memory(len: usize) -> Error {
    let cause = format!("cannot allocate {len} bytes for a collective's partial results").into();
    let ends_job = true;
    ErrorKind::Other { cause, ends_job }.into()
}
