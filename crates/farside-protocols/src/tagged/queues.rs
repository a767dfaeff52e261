//! The posted queue and the unexpected queue. Each finds its oldest match without a linear search.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bytemuck::{Pod, Zeroable};

/// So many of the entries that are not indexed are worth searching one by one.
const SEARCHED: usize = 16;

/// The fields by which a receive selects a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Envelope {
    /// Separates the messages of different communicators.
    pub context: u64,
    /// The sender's rank in the context.
    pub source: u32,
    /// Chosen by the sender.
    pub tag: u32,
}

/// The envelopes that a receive accepts. `None` is a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "they are an envelope's fields")]
pub struct Pattern {
    pub context: u64,
    pub source: Option<u32>,
    pub tag: Option<u32>,
}

/// An envelope or a pattern.
pub(super) trait Key: Copy {
    /// The other of the two.
    type Query: Key;

    fn matches(&self, query: &Self::Query) -> bool;

    /// A key and a query match if they have one of these in common.
    fn patterns(self) -> impl Iterator<Item = Pattern>;
}

impl Key for Pattern {
    type Query = Envelope;

    #[inline(always)]
    fn matches(&self, envelope: &Envelope) -> bool {
        self.context == envelope.context
            && self.source.is_none_or(|source| source == envelope.source)
            && self.tag.is_none_or(|tag| tag == envelope.tag)
    }

    fn patterns(self) -> impl Iterator<Item = Pattern> {
        std::iter::once(self)
    }
}

impl Key for Envelope {
    type Query = Pattern;

    #[inline(always)]
    fn matches(&self, pattern: &Pattern) -> bool {
        pattern.matches(self)
    }

    fn patterns(self) -> impl Iterator<Item = Pattern> {
        let (context, source, tag) = (self.context, Some(self.source), Some(self.tag));
        let fields = [(source, tag), (source, None), (None, tag), (None, None)];
        (fields.into_iter()).map(move |(source, tag)| Pattern {
            context,
            source,
            tag,
        })
    }
}

/// Entries in the order of their sequence numbers. Most programs match them in about that order,
/// so they are indexed only when a short search fails.
pub(super) struct Queue<K, T> {
    /// The older entries, and their patterns.
    indexed: BTreeMap<u64, (K, T)>,
    index: BTreeSet<(Pattern, u64)>,
    recent: VecDeque<(u64, K, T)>,
    next_sequence: u64,
}

enum Place {
    Indexed(u64),
    Recent(usize),
}

impl<K: Key, T> Queue<K, T> {
    /// The number that the next entry gets, and by which it can be removed.
    #[inline(always)]
    pub fn next_sequence(&self) -> u64 {
        self.next_sequence
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.indexed.is_empty()
    }

    #[inline(always)]
    pub fn push(&mut self, key: K, value: T) {
        self.recent.push_back((self.next_sequence, key, value));
        self.next_sequence += 1;
    }

    pub fn peek(&mut self, query: K::Query) -> Option<&T> {
        Some(match self.find(query)? {
            Place::Indexed(sequence) => &self.indexed[&sequence].1,
            Place::Recent(place) => &self.recent[place].2,
        })
    }

    #[inline(always)]
    pub fn take(&mut self, query: K::Query) -> Option<T> {
        if self.indexed.is_empty() && self.recent.front()?.1.matches(&query) {
            return self.recent.pop_front().map(|(.., value)| value);
        }
        self.take_later(query)
    }

    /// The oldest entry, if it matches and none is indexed.
    #[inline(always)]
    pub fn oldest_if(&mut self, query: K::Query) -> Option<&mut T> {
        let (_, key, value) = self.recent.front_mut()?;
        (self.indexed.is_empty() && key.matches(&query)).then_some(value)
    }

    /// Removes what [`Self::oldest_if`] has given.
    #[inline(always)]
    pub fn drop_oldest(&mut self) {
        self.recent.pop_front();
    }

    pub fn remove(&mut self, sequence: u64) -> Option<T> {
        // Removal from the middle of a long deque would take linear time.
        if self.recent.front().is_some_and(|entry| entry.0 <= sequence) {
            self.index_recent();
        }
        let (key, value) = self.indexed.remove(&sequence)?;
        (key.patterns()).for_each(|pattern| _ = self.index.remove(&(pattern, sequence)));
        Some(value)
    }

    #[inline(never)]
    fn take_later(&mut self, query: K::Query) -> Option<T> {
        match self.find(query)? {
            Place::Indexed(sequence) => self.remove(sequence),
            Place::Recent(place) => self.recent.remove(place).map(|(.., value)| value),
        }
    }

    fn find(&mut self, query: K::Query) -> Option<Place> {
        let oldest = |pattern| {
            Some(
                self.index
                    .range((pattern, 0)..(pattern, u64::MAX))
                    .next()?
                    .1,
            )
        };
        if let Some(sequence) = query.patterns().filter_map(oldest).min() {
            return Some(Place::Indexed(sequence));
        }
        let place = (self.recent.iter().take(SEARCHED)).position(|(_, key, _)| key.matches(&query));
        if place.is_some() || self.recent.len() <= SEARCHED {
            return place.map(Place::Recent);
        }
        self.index_recent();
        self.find(query)
    }

    fn index_recent(&mut self) {
        for (sequence, key, value) in self.recent.drain(..) {
            self.index
                .extend(key.patterns().map(|pattern| (pattern, sequence)));
            self.indexed.insert(sequence, (key, value));
        }
    }
}

impl<K, T> Default for Queue<K, T> {
    fn default() -> Self {
        Self {
            indexed: BTreeMap::new(),
            index: BTreeSet::new(),
            recent: VecDeque::new(),
            next_sequence: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(farside_os::repeatable!(300))]

        #[test]
        fn both_queues_give_what_a_search_from_the_oldest_finds(
            steps in prop::collection::vec((any::<bool>(), 0..4u32, 0..4u32, 0..4u64), 1..400)
        ) {
            let (mut posted, mut unexpected) = (Queue::<Pattern, _>::default(), Queue::<Envelope, _>::default());
            let mut patterns: Vec<(Pattern, usize)> = Vec::new();
            let mut envelopes: Vec<(Envelope, usize)> = Vec::new();
            for (step, (arrives, source, tag, context)) in steps.into_iter().enumerate() {
                if arrives {
                    let envelope = Envelope { context, source, tag };
                    let place = patterns.iter().position(|entry| entry.0.matches(&envelope));
                    prop_assert_eq!(posted.take(envelope), place.map(|at| patterns.remove(at).1));
                    if place.is_none() {
                        unexpected.push(envelope, step);
                        envelopes.push((envelope, step));
                    }
                } else {
                    let pattern = Pattern { context: context + 1, source: source.checked_sub(1), tag: tag.checked_sub(1) };
                    let place = envelopes.iter().position(|entry| pattern.matches(&entry.0));
                    prop_assert_eq!(unexpected.take(pattern), place.map(|at| envelopes.remove(at).1));
                    if place.is_none() {
                        posted.push(pattern, step);
                        patterns.push((pattern, step));
                    }
                }
                prop_assert!(unexpected.index.len() <= 4 * envelopes.len());
            }
        }
    }
}
