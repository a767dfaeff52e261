//! Applies the frames that arrive. Nothing in one can make this panic or stray outside a region.
#![allow(unsafe_code)]

use super::frame::{Header, MAX_DATA, Record};
use super::switchboard::Switchboard;
use crate::Strides;
use crate::rma::copy;

/// A frame that bears the job's token and cannot be applied. Its sender would wait for ever, so
/// this ends the job.
#[derive(Debug)]
pub(super) struct BadFrame {
    pub source: usize,
}

impl Switchboard {
    /// Strangers' messages are dropped.
    pub fn receive(&mut self, frame: &[u8]) -> Result<(), BadFrame> {
        let Some((header, records)) = Header::split(frame) else {
            return Ok(());
        };
        let source = header.source as usize;
        // One wide comparison takes the same time wherever the tokens differ.
        let knows_token = u128::from_ne_bytes(header.token) == u128::from_ne_bytes(self.token);
        if !knows_token || source >= self.n_pes() || source == self.me {
            return Ok(());
        }
        let peer = self.sending_to(source);
        peer.silent_ticks = 0;
        if peer.link.arrive(&header, records) {
            self.apply_all(source, records).ok_or(BadFrame { source })?;
            while let Some(records) = self.peer(source).link.next_early() {
                self.apply_all(source, &records)
                    .ok_or(BadFrame { source })?;
            }
        }
        Ok(())
    }

    fn apply_all(&mut self, source: usize, mut records: &[u8]) -> Option<()> {
        while !records.is_empty() {
            let (record, data) = Record::decode(&mut records)?;
            self.apply(source, record, data)?;
            // Records take effect in order, for every observer.
            std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        }
        Some(())
    }

    #[inline(always)]
    fn apply(&mut self, source: usize, record: Record, data: &[u8]) -> Option<()> {
        match record {
            // SAFETY: `bytes_at` has checked the range.
            Record::Put { region, offset } => unsafe {
                copy::bytes(
                    self.bytes_at(region, offset, data.len())?,
                    data.as_ptr(),
                    data.len(),
                )
            },
            Record::Scatter {
                region,
                offset,
                block,
                stride,
            } => {
                let count = data
                    .len()
                    .checked_div(block)
                    .filter(|count| count * block == data.len())?;
                let strides = Strides {
                    block,
                    count,
                    dest: stride,
                    source: block as isize,
                };
                // SAFETY: `blocks_at` has checked the range, and the data holds every block.
                unsafe {
                    strides.copy(
                        self.blocks_at(region, offset, &strides, stride)?,
                        data.as_ptr(),
                    )
                };
            }
            Record::Get {
                region,
                offset,
                block,
                stride,
                count,
            } => {
                let strides = Strides {
                    block,
                    count,
                    dest: block as isize,
                    source: stride,
                };
                let first = self
                    .blocks_at(region, offset, &strides, stride)
                    .filter(|_| (1..=MAX_DATA).contains(&strides.bytes()))?;
                let peer = self.peer(source);
                peer.is_answering = true;
                // SAFETY: `blocks_at` has checked the range, and packing fills the data.
                unsafe {
                    peer.link.append(Record::Reply, strides.bytes(), |reply| {
                        strides.copy(reply, first)
                    })
                };
            }
            Record::Atomic {
                region,
                offset,
                operation,
                fetches,
            } => {
                let width = operation.width();
                let word = self
                    .bytes_at(region, offset, width)
                    .filter(|word| word.addr() & (width - 1) == 0)?;
                // SAFETY: the word is inside the region and aligned.
                let old = unsafe { operation.apply(word) };
                if fetches {
                    self.answer(source, Record::Reply, &old.to_le_bytes()[..width]);
                }
            }
            Record::Reply => {
                let awaited = self
                    .peer(source)
                    .next_reply()
                    .filter(|awaited| awaited.strides.bytes() == data.len())?;
                // SAFETY: whoever made the request keeps its buffer until the reply is counted.
                unsafe { awaited.strides.copy(awaited.dest as *mut u8, data.as_ptr()) };
            }
            Record::Mail { subject, is_last } => {
                let mut letter = self
                    .partial_mail
                    .remove(&(source, subject))
                    .unwrap_or_default();
                letter.extend_from_slice(data);
                if is_last {
                    self.mail
                        .entry((source, subject))
                        .or_default()
                        .push_back(letter);
                } else {
                    self.partial_mail.insert((source, subject), letter);
                }
            }
            Record::Packet => self.mailroom.arrive(source, data)?,
            Record::Locate { region, offset } => {
                self.bytes_at(region, offset, 1)?;
                self.key_requests.push((source, region, offset));
            }
            Record::Key(piece) => self.peer(source).pieces.push(piece),
        }
        Some(())
    }

    /// Queues a record that `pe` waits for.
    pub fn answer(&mut self, pe: usize, record: Record, data: &[u8]) {
        let peer = self.sending_to(pe);
        peer.is_answering = true;
        peer.link.append_slice(record, data);
    }

    #[inline(always)]
    fn bytes_at(&self, region: u32, offset: usize, len: usize) -> Option<*mut u8> {
        let memory = self.exposed.get(region as usize)?;
        (offset.checked_add(len)? <= memory.len()).then(|| (memory.start + offset) as *mut u8)
    }

    /// The first of the blocks at `stride`, if all are inside the region.
    fn blocks_at(
        &self,
        region: u32,
        offset: usize,
        strides: &Strides,
        stride: isize,
    ) -> Option<*mut u8> {
        let (below, span) = strides.extent(stride)?;
        Some(
            self.bytes_at(region, offset.checked_sub(below)?, span)?
                .wrapping_add(below),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::switchboard::Awaited;
    use super::*;

    const TOKEN: [u8; 16] = [9; 16];
    const GUARD: usize = 32;
    const WORDS: usize = 16;

    /// Serves `frames` on a region between two guards, and returns the region if all applied.
    fn serve(frames: &[Vec<u8>]) -> Option<Vec<u64>> {
        let mut memory = vec![0u64; GUARD + WORDS + GUARD];
        let mut reply = [0u64; 3];
        let start = memory.as_mut_ptr() as usize + 8 * GUARD;
        let mut board = Switchboard::new(0, 2, TOKEN);
        board.exposed.push(start..start + 8 * WORDS);
        board.peer(1).await_reply(Awaited {
            dest: reply.as_mut_ptr() as usize + 8,
            strides: Strides::contiguous(8),
        });
        let applied = frames.iter().all(|frame| board.receive(frame).is_ok());
        assert!(
            memory[..GUARD]
                .iter()
                .chain(&memory[GUARD + WORDS..])
                .chain([&reply[0], &reply[2]])
                .all(|&word| word == 0)
        );
        applied.then(|| memory[GUARD..GUARD + WORDS].to_vec())
    }

    fn frame(token: [u8; 16], source: u32, number: u64, records: &[u8]) -> Vec<u8> {
        [
            bytemuck::bytes_of(&Header {
                token,
                source,
                wants_ack: 0,
                number,
                applied: 0,
            }),
            records,
        ]
        .concat()
    }

    fn put(offset: usize, value: u64) -> Vec<u8> {
        let mut records = Vec::new();
        Record::Put { region: 0, offset }.encode(8, &mut records);
        [records, value.to_le_bytes().to_vec()].concat()
    }

    #[test]
    fn only_frames_of_the_job_apply_and_each_once() {
        let memory = serve(&[
            vec![1, 2, 3],
            frame([8; 16], 1, 1, &put(8, 1)),
            frame(TOKEN, 7, 1, &put(8, 2)),
            frame(TOKEN, 1, 1, &put(0, 3)),
            frame(TOKEN, 1, 1, &put(8, 4)),
        ]);
        assert_eq!(memory.unwrap()[..2], [3, 0]);
    }

    #[test]
    fn a_write_past_the_region_is_refused() {
        assert!(serve(&[frame(TOKEN, 1, 1, &put(8 * WORDS - 8, 1))]).is_some());
        assert!(serve(&[frame(TOKEN, 1, 1, &put(8 * WORDS - 7, 1))]).is_none());
        assert!(serve(&[frame(TOKEN, 1, 1, &put(usize::MAX - 3, 1))]).is_none());
    }

    /// Words near the region's edges and the integers' edges, and any others.
    fn word() -> impl Strategy<Value = u64> {
        prop_oneof![4 => 0..140u64, 2 => (-140..0i64).prop_map(|n| n as u64), 1 => Just(1 << 63), 1 => any::<u64>()]
    }

    fn record() -> impl Strategy<Value = Vec<u8>> {
        (
            0..11u64,
            0..40u64,
            0..33u64,
            prop_oneof![9 => Just(0u64), 1 => Just(1)],
            prop::collection::vec(word(), 1..9),
        )
            .prop_map(|(kind, variant, len, region, words)| {
                bytemuck::cast_slice(
                    &[vec![kind | variant << 8 | len << 16 | region << 32], words].concat(),
                )
                .to_vec()
            })
    }

    proptest! {
        #![proptest_config(crate::repeatable(30_000))]

        #[test]
        fn no_frame_panics_or_writes_outside_the_region(
            frames in prop::collection::vec((0..4u64, prop::collection::vec(record(), 1..3), 0..9usize), 1..4)
        ) {
            let build = |(number, records, cut): &(u64, Vec<Vec<u8>>, usize)| {
                let records = records.concat();
                frame(TOKEN, 1, *number, &records[..records.len() - cut])
            };
            serve(&frames.iter().map(build).collect::<Vec<_>>());
        }
    }
}
