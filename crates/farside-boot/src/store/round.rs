//! A gather that is under way, and who hears what at its end.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_bytes::ByteBuf;

use super::message::{Interest, Reply};
use crate::frame;

type Values = BTreeMap<usize, (Interest, ByteBuf)>;

pub(super) struct Round {
    pub step: String,
    pub values: Values,
    pub timeout: Duration,
    pub deadline: Option<Instant>,
}

/// Each answer, with the ranks that get it.
pub(super) fn answers(values: &Values) -> Vec<(Vec<usize>, Reply)> {
    let mut audiences: BTreeMap<&Interest, Vec<usize>> = BTreeMap::new();
    for (&rank, (interest, _)) in values {
        audiences.entry(interest).or_default().push(rank);
    }
    let value = |rank: &usize| values[rank].1.clone();
    let answer = |(interest, ranks): (&Interest, Vec<usize>)| {
        let reply = match interest {
            Interest::All => Reply::Gathered(values.keys().map(value).collect()),
            Interest::Nothing => Reply::GatheredFrom(Vec::new()),
            Interest::Group(_) => {
                Reply::GatheredFrom(ranks.iter().map(|rank| (*rank, value(rank))).collect())
            }
        };
        (ranks, reply)
    };
    audiences.into_iter().map(answer).collect()
}

/// A store of 0.1.0 gives all values to all. So each PE sends its interest inside its value, and
/// makes here the answer that a later store would have given.
pub(crate) fn sift(reply: Reply, rank: usize) -> Option<Reply> {
    let Reply::Gathered(all) = reply else {
        return Some(reply);
    };
    let unwrap = |(rank, value): (usize, &ByteBuf)| Some((rank, frame::decode(value).ok()?));
    let values: Option<Values> = all.iter().enumerate().map(unwrap).collect();
    let mut answers = answers(&values?).into_iter();
    Some(answers.find(|(ranks, _)| ranks.contains(&rank))?.1)
}
