//! The algorithms of collectives. Each is a pure function that lists one member's [`Step`]s, so it
//! can be checked at sizes that no test could launch.
//!
//! | Module | Job |
//! |---|---|
//! | `collective` | What a member asks for |
//! | `steps` | What it then does |
//! | `parties`, `tree`, `butterfly` | Who works with whom |
//! | `broadcast`, `gather`, `all_to_all`, `exchange`, `reduce`, `scan` | The algorithms, and the choice among them |

mod all_to_all;
mod broadcast;
mod butterfly;
mod collective;
mod exchange;
mod gather;
mod parties;
mod reduce;
mod scan;
mod steps;
mod tree;

pub use collective::{
    Block, Blocks, Collective, Contribution, Exchange, Pattern, Recipients, Scan,
};
pub use parties::Member;
use parties::Parties;
pub(crate) use steps::pieces;
pub use steps::{Schedule, Span, Step};
pub use tree::binomial;

/// From this size, a vector's bytes cost more than the steps that are saved by sending it whole.
const LONG_VECTOR: usize = 32 << 10;
/// From this size, a block is worth a message of its own.
const LONG_BLOCK: usize = 4 << 10;

/// Adds `member`'s steps in `collective` to `schedule`.
pub fn build(schedule: &mut Schedule, member: Member<'_>, collective: &Collective<'_>) {
    match *collective {
        Collective::Barrier => reduce::barrier(schedule, member),
        Collective::Broadcast { dest, source, root } => {
            broadcast::broadcast(schedule, member, dest, source, root)
        }
        Collective::Gather { dest, source, root } => {
            gather::gather(schedule, member, dest, source, root)
        }
        Collective::Scatter { dest, source, root } => {
            gather::scatter(schedule, member, dest, source, root)
        }
        Collective::AllGather { ref dest, source } => {
            gather::all_gather(schedule, member, dest, source)
        }
        Collective::AllToAll { dest, source } => {
            all_to_all::all_to_all(schedule, member, dest, source)
        }
        Collective::Exchange(ref it) => {
            exchange::exchange(schedule, member, it.pattern, [&it.receives, &it.sends])
        }
        Collective::Reduce {
            dest,
            source,
            ref reduction,
            to: Recipients::Prefixes(kind),
        } => scan::scan(schedule, member, dest, source, reduction, kind),
        Collective::Reduce {
            dest,
            source,
            ref reduction,
            ref to,
        } => reduce::reduce(schedule, member, dest, source, reduction, to),
        Collective::ReduceAcross {
            ref contribution,
            ref receives,
        } => reduce::across(schedule, member, contribution.as_ref(), receives),
    }
    schedule.wait();
}

/// Whether `collective` has the same transfers as a barrier, but for their lengths.
pub fn is_like_barrier(member: Member<'_>, collective: &Collective<'_>) -> bool {
    match *collective {
        Collective::Barrier => true,
        Collective::Reduce {
            source,
            ref reduction,
            to: Recipients::All,
            ..
        } => reduce::is_like_barrier(member, source, reduction),
        _ => false,
    }
}

/// Adds the steps of `member`, which leads its node group, in an all-reduce of one `value` among the
/// leaders.
pub fn build_for_leaders(schedule: &mut Schedule, member: Member<'_>, value: Span) {
    reduce::one_value(schedule, Parties::column(member), value);
}
