//! A barrier that nobody waits in: each round tells one partner, twice as far away as the last.

use super::{Receipt, Ticket};

/// The ranks that `rank` tells, round by round.
pub(super) fn partners(size: usize, rank: usize) -> impl Iterator<Item = usize> {
    (0..size.next_power_of_two().ilog2()).map(move |round| (rank + (1 << round)) % size)
}

/// One member's part. News of a round can arrive before the member has entered.
#[derive(Default)]
pub(super) struct Barrier {
    /// A bit for each round whose news has arrived.
    pub heard: u64,
    /// The PEs to tell, and the member's ticket.
    pub entered: Option<(Vec<usize>, Ticket)>,
    told: usize,
}

impl Barrier {
    /// Gives `tell` each PE and round that is now due. True once the barrier is complete.
    pub fn advance(&mut self, mut tell: impl FnMut(usize, u32)) -> bool {
        let Some((partners, ticket)) = &self.entered else {
            return false;
        };
        let passed = self.heard.trailing_ones() as usize;
        while self.told < partners.len().min(passed + 1) {
            tell(partners[self.told], self.told as u32);
            self.told += 1;
        }
        let is_complete = passed >= partners.len();
        if is_complete {
            ticket.complete(Receipt::default());
        }
        is_complete
    }
}
