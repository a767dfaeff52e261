//! The letters that have arrived and wait to be read. Steady traffic allocates nothing.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

/// The most buffers and queues that are kept for reuse, and the longest such buffer.
const SPARES: usize = 32;
const LONGEST_SPARE: usize = 512 << 10;

#[derive(Default)]
pub(super) struct Mailbox {
    /// By sender and subject.
    threads: FxHashMap<(usize, u64), Thread>,
    spare_letters: Vec<Vec<u8>>,
    spare_threads: Vec<Thread>,
}

#[derive(Default)]
struct Thread {
    letters: VecDeque<Vec<u8>>,
    /// The letter that has begun to arrive.
    partial: Option<Vec<u8>>,
}

impl Mailbox {
    /// Takes the next part of a letter.
    pub fn add(&mut self, pe: usize, subject: u64, part: &[u8], is_last: bool) {
        let entry = self.threads.entry((pe, subject));
        let thread = entry.or_insert_with(|| self.spare_threads.pop().unwrap_or_default());
        let begun = thread.partial.take();
        let mut letter = begun
            .or_else(|| self.spare_letters.pop())
            .unwrap_or_default();
        letter.extend_from_slice(part);
        match is_last {
            true => thread.letters.push_back(letter),
            false => thread.partial = Some(letter),
        }
    }

    pub fn take(&mut self, pe: usize, subject: u64) -> Option<Vec<u8>> {
        let Entry::Occupied(mut entry) = self.threads.entry((pe, subject)) else {
            return None;
        };
        let letter = entry.get_mut().letters.pop_front()?;
        if entry.get().letters.is_empty() && entry.get().partial.is_none() {
            let thread = entry.remove();
            if self.spare_threads.len() < SPARES {
                self.spare_threads.push(thread);
            }
        }
        Some(letter)
    }

    /// Keeps the buffer of a letter that has been read.
    pub fn recycle(&mut self, mut letter: Vec<u8>) {
        if self.spare_letters.len() < SPARES && (1..=LONGEST_SPARE).contains(&letter.capacity()) {
            letter.clear();
            self.spare_letters.push(letter);
        }
    }

    /// Each sender's next letter on `subject`.
    pub fn waiting(&self, subject: u64) -> impl Iterator<Item = (usize, &[u8])> {
        let threads = self.threads.iter().filter(move |(key, _)| key.1 == subject);
        threads.filter_map(|(&(pe, _), thread)| Some((pe, &thread.letters.front()?[..])))
    }
}
