//! Whether an acknowledgement may skip one turn of progress.
//!
//! A frame often ends a wait. The program then sees it sooner if the acknowledgement is sent
//! afterwards, and its answer can carry that. But a program that computes instead leaves the peer's
//! quiet waiting for the progress thread. So each late one has more of the next leave at once.

/// A later acknowledgement has cost the peer more than several earlier ones have saved.
const LATE_NANOS: u64 = 50_000;
const PENALTIES: [u16; 2] = [16, 4096];

#[derive(Default)]
pub(super) struct AckDelay {
    /// When the acknowledgement that is owed was due, or 0 if it is not delayed.
    since: u64,
    /// How many left at once after the last late one, less those that have been in time since.
    penalty: u16,
    /// How many of those are to come.
    undelayed: u16,
}

impl AckDelay {
    /// Says whether the acknowledgement that has become due may wait.
    #[inline]
    pub fn begin(&mut self, now: impl FnOnce() -> u64) -> bool {
        if self.undelayed > 0 {
            self.undelayed -= 1;
        } else if self.since == 0 {
            self.since = now();
            return true;
        }
        false
    }

    /// An acknowledgement has left.
    #[inline(always)]
    pub fn end(&mut self, now: impl FnOnce() -> u64) {
        if self.since == 0 {
            return;
        }
        if now() - std::mem::take(&mut self.since) > LATE_NANOS {
            self.penalty = (4 * self.penalty).clamp(PENALTIES[0], PENALTIES[1]);
            self.undelayed = self.penalty;
        } else {
            self.penalty = self.penalty.saturating_sub(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of `count` acknowledgements are delayed, if each of those then takes `nanos`.
    fn delayed(delay: &mut AckDelay, count: usize, nanos: u64) -> usize {
        let mut is_delayed = || {
            let is_delayed = delay.begin(|| 1);
            delay.end(|| 1 + nanos);
            is_delayed
        };
        (0..count).filter(|_| is_delayed()).count()
    }

    #[test]
    fn a_program_that_computes_after_its_waits_delays_almost_no_acknowledgement() {
        let mut delay = AckDelay::default();
        assert_eq!(delayed(&mut delay, 100, 1000), 100);
        assert!(delayed(&mut delay, 40_000, 1_000_000) < 15);
        assert!(delayed(&mut delay, 40_000, 1000) > 35_000);
    }
}
