//! Vector clocks, with two counts for each PE.
//!
//! A get or an atomic is over before the PE's next notice. A put is not: it needs a fence or a
//! quiet in between. So puts have a count of their own, which only those advance.

use crate::observe::Access;

pub(super) const LANES: usize = 2;
const NOTICES: usize = 0;
const FENCES: usize = 1;

/// What one PE knows to have happened.
pub(super) struct Clock {
    counts: Vec<u64>,
    /// Where this PE's own counts are.
    own: usize,
    /// Changes whenever the counts do. It starts at 1.
    version: u64,
    /// Whether an access has been made since each of the own counts advanced.
    is_used: [bool; LANES],
    has_put_since_notice: bool,
}

impl Clock {
    pub fn new(pe: usize, n_pes: usize) -> Self {
        Self {
            counts: vec![0; LANES * n_pes],
            own: LANES * pe,
            version: 1,
            is_used: [false; LANES],
            has_put_since_notice: false,
        }
    }

    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// An access is made at the present counts.
    pub fn stamp(&mut self, access: Access) {
        self.is_used[lane_of(access)] = true;
        self.has_put_since_notice |= access == Access::Write;
    }

    /// Before a put, which may serve as a notice. A stream of them leaves the counts alone.
    pub fn before_put(&mut self) {
        self.advance(NOTICES);
    }

    /// Before any other notice.
    pub fn before_notice(&mut self) {
        self.is_used[NOTICES] |= std::mem::take(&mut self.has_put_since_notice);
        self.advance(NOTICES);
    }

    pub fn fence(&mut self) {
        self.advance(FENCES);
    }

    /// Learns what another clock knows.
    pub fn merge(&mut self, other: &[u64]) {
        if self.counts.iter().zip(other).any(|(own, new)| new > own) {
            raise(&mut self.counts, other);
            self.version += 1;
        }
    }

    fn advance(&mut self, lane: usize) {
        if std::mem::take(&mut self.is_used[lane]) {
            self.counts[self.own + lane] += 1;
            self.version += 1;
        }
    }
}

/// Makes each count the larger of itself and `other`'s.
pub(super) fn raise(counts: &mut [u64], other: &[u64]) {
    for (count, &other) in counts.iter_mut().zip(other) {
        *count = other.max(*count);
    }
}

/// Whether `pe`'s access at the counts `made` was over for a PE with the counts `later`.
pub(super) fn is_over(pe: usize, access: Access, made: &[u64], later: &[u64]) -> bool {
    let index = LANES * pe + lane_of(access);
    later[index] > made[index]
}

/// Whether a PE with the counts `later` had a notice that `pe` sent after the counts `made`.
pub(super) fn has_heard(pe: usize, made: &[u64], later: &[u64]) -> bool {
    is_over(pe, Access::Read, made, later)
}

fn lane_of(access: Access) -> usize {
    match access {
        Access::Write => FENCES,
        _ => NOTICES,
    }
}
