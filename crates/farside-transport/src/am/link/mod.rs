//! The connection between two engines: batching, sequence numbers and flow control. It does no I/O,
//! and asks of its transport only that every frame arrives.
#![allow(unsafe_code)]

mod ack_delay;

use std::collections::{BTreeMap, VecDeque};

use farside_os::{copy, sys};

use super::frame::{Address, Header, MAX_DATA, MAX_FIELDS, PutList, Record, Source};
use crate::worker::Limits;
use ack_delay::AckDelay;

/// The most frames that may be sent and not yet acknowledged.
pub(super) const WINDOW: u64 = 32;
/// The sealed frames that may wait for the window before a sender must wait too.
const BACKLOG: usize = 2;

/// When a frame's sender wants to hear that it is applied: the values of [`Header::wants_ack`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ack {
    Never,
    AtOnce,
    /// With the peer's next frame, or its next turn of progress.
    Soon,
}

/// A list of puts that is the last record of the open frame.
#[derive(Default)]
struct OpenList {
    of: PutList,
    /// Where in the frame its length is.
    len_at: usize,
    /// An entry may start before this place in the frame. 0 when there is no such list.
    limit: usize,
    window: ListWindow,
}

/// An interface's own words for a put's window and its data, such as handles and a count.
pub type PutKey = [usize; 3];

/// The window that a list of puts goes to. Ending an epoch closes the list, so while that is open a
/// put with the key of an earlier one needs only its displacement checked.
#[derive(Clone, Copy, Default)]
pub struct ListWindow {
    /// That of a put in the list.
    pub key: PutKey,
    /// The displacement unit, in bytes.
    pub unit: usize,
    /// A put of the list's length is in range if its displacement is below this. Its offset then
    /// has 32 bits.
    pub displacements: usize,
}

#[derive(Default)]
pub(crate) struct Link {
    /// The frame being filled, with room for its header, or else a buffer for the next.
    open: Vec<u8>,
    /// How long the open frame may grow. 0 when there is none.
    room: usize,
    /// The open frame leaves as soon as it can, and asks for this answer.
    urgency: Option<Ack>,
    /// The same for [`Self::try_batch`]. 0 unless the open frame holds a write.
    batch_room: usize,
    list: OpenList,
    limits: Limits,
    /// Full frames that the transport has not taken.
    backlog: VecDeque<Vec<u8>>,
    /// The writes up to this frame have asked for an acknowledgement.
    last_asking: u64,
    /// The buffers of frames that have left, if this link keeps them.
    spares: Vec<Vec<u8>>,
    sent: u64,
    acknowledged: u64,
    /// The last frame, maybe still open, that holds a write.
    last_write: u64,
    /// The peer's count of our records that it has refused, and its value when last asked about.
    refusals: u16,
    refusals_seen: u16,
    /// No frame may leave, since it would overtake a native transfer.
    pub is_held: bool,

    applied: u64,
    /// What the peer has been told of `applied`.
    reported: u64,
    owes_ack: bool,
    /// The acknowledgement skips one chance to leave alone.
    ack_can_wait: bool,
    ack_delay: AckDelay,
    /// Our count of the peer's records that we have refused.
    pub refused: u16,
    /// The records of frames that overtook an earlier one.
    early: BTreeMap<u64, Vec<u8>>,
}

impl Link {
    /// One that `keeps_buffers` reuses its frames' buffers, and so holds memory while it is idle.
    pub fn new(limits: Limits, keeps_buffers: bool) -> Self {
        Self {
            limits,
            spares: Vec::with_capacity(if keeps_buffers { BACKLOG } else { 0 }),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn is_costly(&self) -> bool {
        self.limits.is_costly
    }

    /// The length of a full frame.
    pub fn batch(&self) -> usize {
        self.limits.batch
    }

    /// Adds a write to the open frame, if that holds one already and has room.
    ///
    /// # Safety
    /// `fill` writes `data_len` bytes at the pointer that it is given.
    #[inline(always)]
    pub unsafe fn try_batch(
        &mut self,
        record: Record,
        data_len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> Option<()> {
        let fits = data_len < self.batch_room.saturating_sub(self.open.len() + MAX_FIELDS);
        // SAFETY: the record fits, and the caller's `fill` writes the data.
        fits.then(|| unsafe { self.write(record, data_len, fill) })
    }

    /// As [`Self::try_batch`], for a put of `len` bytes.
    ///
    /// # Safety
    /// `source` is readable for `len` bytes.
    #[inline(always)]
    pub unsafe fn try_put(&mut self, to: Address, source: *const u8, len: usize) -> Option<()> {
        // SAFETY: the caller guarantees the source. It is copied to where there is room for it.
        unsafe {
            let fill = |data| copy::bytes(data, source, len);
            let Some(list) = PutList::of(to, len) else {
                return self.try_batch(Record::Put(to), len, fill);
            };
            if self.try_extend_list(to, source, len).is_some() {
                return Some(());
            }
            self.begin_list(list)?;
            self.try_extend_list(to, source, len)
        }
    }

    /// As [`Self::try_put`], if the put can join the list that is open.
    ///
    /// # Safety
    /// As there.
    #[inline(always)]
    pub unsafe fn try_extend_list(
        &mut self,
        to: Address,
        source: *const u8,
        len: usize,
    ) -> Option<()> {
        (self.list.of == PutList::of(to, len)?).then_some(())?;
        // SAFETY: the caller guarantees the source, and the list is for this length.
        unsafe { self.try_add_entry(to.offset, source, len) }
    }

    /// Says which window the open list goes to.
    #[inline(always)]
    pub fn set_list_window(&mut self, window: ListWindow) {
        self.list.window = window;
    }

    /// As [`Self::try_extend_list`], if the list's window has this `key` and `disp` is in range.
    ///
    /// # Safety
    /// `source` is readable for the length of a put with that key.
    #[inline(always)]
    pub unsafe fn try_extend_window_list(
        &mut self,
        key: PutKey,
        disp: usize,
        source: *const u8,
    ) -> Option<()> {
        let window = &self.list.window;
        // Arrays would be compared through the stack.
        if (0..key.len()).any(|at| window.key[at] != key[at]) || disp >= window.displacements {
            std::hint::cold_path();
            return None;
        }
        let offset = disp * window.unit;
        // SAFETY: the caller guarantees the source, and a key's puts have the list's length.
        unsafe {
            match self.list.of.width {
                8 => self.try_add_entry(offset, source, 8),
                _ => {
                    std::hint::cold_path();
                    self.try_add_entry(offset, source, 4)
                }
            }
        }
    }

    /// `len` is the list's width, and `source` is readable for that.
    #[inline(always)]
    unsafe fn try_add_entry(&mut self, offset: usize, source: *const u8, len: usize) -> Option<()> {
        let (frame, start) = (self.open.as_mut_ptr(), self.open.len());
        (start < self.list.limit).then_some(())?;
        let (list_len, entry) = (
            frame.wrapping_add(self.list.len_at),
            PutList::LOW_HALF + len,
        );
        // SAFETY: the caller guarantees the source, and the limit leaves room for an entry.
        unsafe {
            (frame.add(start).cast::<u32>()).write_unaligned(offset as u32);
            copy::bytes(frame.add(start + PutList::LOW_HALF), source, len);
            let list_len = list_len.cast::<u16>();
            list_len.write_unaligned(list_len.read_unaligned() + entry as u16);
            self.open.set_len(start + entry);
        }
        Some(())
    }

    #[inline(always)]
    fn begin_list(&mut self, list: PutList) -> Option<()> {
        let start = self.open.len();
        // SAFETY: there is no data yet. A record's fields leave room for its first entry.
        unsafe { self.try_batch(Record::PutList(list), 0, |_| {}) }?;
        self.list = OpenList {
            of: list,
            len_at: start + Record::LEN_OFFSET,
            limit: self.room.min(start + MAX_DATA) - PutList::LOW_HALF - size_of::<u64>(),
            window: ListWindow::default(),
        };
        Some(())
    }

    /// Adds a record to the open frame, sealing it first if it is full.
    ///
    /// # Safety
    /// `fill` writes `data_len` bytes, at most `MAX_DATA`, at the pointer that it is given.
    #[inline(always)]
    pub unsafe fn append(&mut self, record: Record, data_len: usize, fill: impl FnOnce(*mut u8)) {
        // SAFETY: the caller's `fill` writes the data.
        unsafe { self.append_as(record, record.is_write(), data_len, fill) }
    }

    /// As [`Self::append`], where the record asks for an acknowledgement only if it `is_write`.
    #[inline(always)]
    pub unsafe fn append_as(
        &mut self,
        record: Record,
        is_write: bool,
        data_len: usize,
        fill: impl FnOnce(*mut u8),
    ) {
        if self.open.len() + MAX_FIELDS + data_len > self.room {
            self.open_another(data_len);
        }
        if is_write {
            (self.last_write, self.batch_room) = (self.sealed() + 1, self.room);
        }
        // SAFETY: the record fits, and the caller's `fill` writes the data.
        unsafe { self.write(record, data_len, fill) };
    }

    /// The record must fit the open frame's room.
    #[inline(always)]
    unsafe fn write(&mut self, record: Record, data_len: usize, fill: impl FnOnce(*mut u8)) {
        let (start, mut len) = (self.open.as_mut_ptr(), self.open.len());
        self.list.limit = 0;
        // SAFETY: the buffer's capacity is at least the room, and every new byte is written.
        unsafe {
            record.encode(data_len, &mut |word| {
                start.add(len).cast::<u64>().write_unaligned(word);
                len += size_of::<u64>();
            });
            fill(start.add(len));
            self.open.set_len(len + data_len);
        }
    }

    /// As [`Self::append`], for data at hand.
    pub fn append_slice(&mut self, record: Record, data: &[u8]) {
        // SAFETY: the copy writes all of the data.
        unsafe {
            let fill = |to| copy::bytes(to, data.as_ptr(), data.len());
            self.append(record, data.len(), fill);
        }
    }

    #[inline(always)]
    fn open_another(&mut self, data_len: usize) {
        if self.room > 0 {
            self.seal();
        }
        self.room = (self.limits.batch).max(size_of::<Header>() + MAX_FIELDS + data_len);
        self.open.clear();
        // `reserve_exact` is a call even when it has nothing to do.
        if self.open.capacity() < self.room {
            self.open.reserve_exact(self.room);
        }
        self.open.extend_from_slice(&[0; size_of::<Header>()]);
    }

    /// Moves the open frame, which is full, to the backlog.
    #[inline(never)]
    fn seal(&mut self) {
        let next = self.spares.pop().unwrap_or_default();
        self.backlog
            .push_back(std::mem::replace(&mut self.open, next));
        (self.batch_room, self.list.limit) = (0, 0);
    }

    /// Has the open frame leave as soon as it can. Until then more records may join it.
    #[inline(always)]
    pub fn urge(&mut self) {
        self.urgency = Some(Ack::AtOnce);
    }

    /// As [`Self::urge`], where the acknowledgement can wait unless an earlier call says otherwise.
    #[inline(always)]
    pub fn urge_without_ack(&mut self) {
        self.urgency.get_or_insert(Ack::Soon);
    }

    /// Offers `send` each frame that may leave, until it refuses one. Returns whether any left.
    #[inline(always)]
    pub(super) fn transmit<E>(
        &mut self,
        source: Source,
        mut send: impl FnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let before = self.sent;
        while let Some(header) = self.next_header(source) {
            let frame = self.backlog.front_mut().unwrap_or(&mut self.open);
            frame[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
            if !send(frame)? {
                break;
            }
            self.note_sent();
        }
        if self.room == 0 {
            self.urgency = None;
        }
        // An acknowledgement needs no credit, or two full windows would wait on each other.
        let is_due = !std::mem::take(&mut self.ack_can_wait) && self.owes_ack;
        let ack = self.header(source, 0, Ack::Never);
        if self.sent > before || (is_due && send(bytemuck::bytes_of(&ack))?) {
            (self.reported, self.owes_ack) = (self.applied, false);
            self.ack_delay.end(sys::now);
            return Ok(true);
        }
        Ok(false)
    }

    /// That of the next frame, if one may leave.
    #[inline(always)]
    fn next_header(&self, source: Source) -> Option<Header> {
        let unacknowledged = self.sent - self.acknowledged;
        if unacknowledged >= WINDOW || self.is_held {
            return None;
        }
        let ack = match self.urgency.filter(|_| self.room > 0) {
            // A frame follows a full one, and its answer will do for both.
            _ if self.has_sealed() => Ack::Never,
            Some(ack) if self.last_write > self.last_asking => ack,
            Some(_) => Ack::Never,
            None => return None,
        };
        let needs_credit = unacknowledged >= WINDOW / 2;
        let ack = if needs_credit { Ack::AtOnce } else { ack };
        Some(self.header(source, self.sent + 1, ack))
    }

    #[inline(always)]
    fn header(&self, source: Source, number: u64, ack: Ack) -> Header {
        Header {
            source,
            wants_ack: ack as u16,
            refused: self.refused,
            number,
            applied: self.applied,
        }
    }

    #[inline(always)]
    fn note_sent(&mut self) {
        self.sent += 1;
        match self.backlog.pop_front() {
            Some(frame) if self.spares.len() < self.spares.capacity() => self.spares.push(frame),
            Some(_) => {}
            None => {
                (self.room, self.batch_room, self.list.limit) = (0, 0, 0);
                self.last_asking = self.sent;
                if self.spares.capacity() == 0 {
                    self.open = Vec::new();
                }
            }
        }
    }

    /// Takes a frame, and says whether its records are the next to apply. If so, the caller
    /// applies them and then all that [`Self::next_early`] gives, before it transmits.
    #[inline]
    pub(super) fn arrive(&mut self, header: &Header, records: &[u8]) -> bool {
        if (self.acknowledged..=self.sent).contains(&header.applied) {
            (self.acknowledged, self.refusals) = (header.applied, header.refused);
        }
        if header.number <= self.applied || header.number - self.applied > WINDOW {
            return false;
        }
        if header.number > self.applied + 1 {
            self.early.insert(header.number, records.to_vec());
            return false;
        }
        self.applied += 1;
        if header.wants_ack != Ack::Never as u16 {
            self.ack_can_wait = header.wants_ack == Ack::Soon as u16 && !self.owes_ack;
            self.owes_ack = true;
        }
        true
    }

    /// Lets an acknowledgement that would leave alone skip one chance to, as [`AckDelay`] allows.
    #[inline]
    pub fn delay_ack(&mut self) {
        if self.owes_ack && self.is_costly() && self.room == 0 && !self.ack_can_wait {
            self.ack_can_wait = self.ack_delay.begin(sys::now);
        }
    }

    #[inline(always)]
    pub fn has_early(&self) -> bool {
        !self.early.is_empty()
    }

    pub fn next_early(&mut self) -> Option<Vec<u8>> {
        let first = self.early.first_entry();
        let records = first.filter(|it| *it.key() == self.applied + 1)?.remove();
        self.applied += 1;
        (self.owes_ack, self.ack_can_wait) = (true, false);
        Some(records)
    }

    /// Acknowledges what the peer did not ask about, so that it can tell a quiet link from a cut.
    pub fn report(&mut self) {
        self.owes_ack |= self.reported < self.applied;
    }

    /// Whether the peer has refused a record since the last call.
    pub fn take_refusal(&mut self) -> bool {
        std::mem::replace(&mut self.refusals_seen, self.refusals) != self.refusals
    }

    /// Completion of all writes so far is `is_acknowledged` of this.
    pub fn last_write(&self) -> u64 {
        self.last_write
    }

    #[inline]
    pub fn is_acknowledged(&self, frame: u64) -> bool {
        self.acknowledged >= frame
    }

    /// How many of the peer's frames have been applied.
    pub fn applied(&self) -> u64 {
        self.applied
    }

    /// The number of the last frame that has a record.
    pub fn last_frame(&self) -> u64 {
        self.sealed() + u64::from(self.room > 0)
    }

    pub fn has_sent(&self, frame: u64) -> bool {
        self.sent >= frame
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.backlog.len() < BACKLOG
    }

    #[inline]
    pub fn has_sealed(&self) -> bool {
        !self.backlog.is_empty()
    }

    #[inline]
    pub fn has_unsent(&self) -> bool {
        self.room > 0 || !self.backlog.is_empty() || self.owes_ack
    }

    #[inline]
    fn sealed(&self) -> u64 {
        self.sent + self.backlog.len() as u64
    }
}

#[cfg(test)]
mod tests;
