//! A gather that is under way, and who hears what at its end.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_bytes::ByteBuf;

use super::message::{Interest, Reply};

pub(super) struct Round {
    pub step: String,
    pub values: BTreeMap<usize, (Interest, ByteBuf)>,
    pub timeout: Duration,
    pub deadline: Option<Instant>,
}

impl Round {
    /// Each answer, with the ranks that get it.
    pub fn answers(self) -> Vec<(Vec<usize>, Reply)> {
        let mut audiences: BTreeMap<&Interest, Vec<usize>> = BTreeMap::new();
        for (&rank, (interest, _)) in &self.values {
            audiences.entry(interest).or_default().push(rank);
        }
        let value = |rank: &usize| self.values[rank].1.clone();
        let answer = |(interest, ranks): (&Interest, Vec<usize>)| {
            let reply = match interest {
                Interest::All => Reply::Gathered(self.values.keys().map(value).collect()),
                Interest::Nothing => Reply::GatheredFrom(Vec::new()),
                Interest::Group(_) => {
                    Reply::GatheredFrom(ranks.iter().map(|rank| (*rank, value(rank))).collect())
                }
            };
            (ranks, reply)
        };
        audiences.into_iter().map(answer).collect()
    }
}
