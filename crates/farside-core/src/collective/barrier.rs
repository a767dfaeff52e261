//! Barriers, and the all-reduce of a few bytes that costs no more than one.

use farside_os::Result;
use farside_transport::Initiator;

use super::call::Call;
use crate::context::Context;
use crate::runtime::Runtime;
use crate::signature::Signature;
use crate::team::Team;

/// Completes this PE's operations on all its contexts, then waits for every member of `team`.
#[inline]
pub fn barrier(runtime: &Runtime, team: &Team) -> Result<()> {
    barrier_as(runtime, team, Signature::BARRIER)
}

/// Waits for every member of `team`. Stores become visible, but operations do not complete.
#[inline]
pub fn sync(runtime: &Runtime, team: &Team) -> Result<()> {
    sync_as(runtime, team, Signature::BARRIER)
}

/// A [`barrier`] that every member must enter with the same `signature`.
#[inline]
pub fn barrier_as(runtime: &Runtime, team: &Team, signature: Signature) -> Result<()> {
    Context::of(runtime).complete_operations()?;
    if runtime.domain.needs_polling() {
        complete_contexts(runtime)?;
    }
    sync_as(runtime, team, signature)
}

/// The same for [`sync`].
pub fn sync_as(runtime: &Runtime, team: &Team, signature: Signature) -> Result<()> {
    Call::begin(runtime, team, signature)?.sync()
}

/// Waits only for the members of this PE's node group. Tools do not see it.
pub fn sync_node_group(runtime: &Runtime, team: &Team, signature: Signature) -> Result<()> {
    Call::begin_unobserved(runtime, team, signature)?.sync_group()
}

/// Whether `mine` is true on every member.
pub fn all(runtime: &Runtime, team: &Team, signature: Signature, mine: bool) -> Result<bool> {
    Call::begin(runtime, team, signature)?.all(mine)
}

/// Replaces `value`, of at most `MAX_PAYLOAD` bytes, with all members' values folded. Their
/// order is the same on every member, and rank 0's comes first.
#[inline(always)]
pub fn all_reduce_small(
    runtime: &Runtime,
    team: &Team,
    signature: Signature,
    value: &mut [u8],
    combine: impl Fn(&mut [u8], &[u8]),
) -> Result<()> {
    Call::begin(runtime, team, signature)?.all_reduce_small(value, combine)
}

#[inline(never)]
fn complete_contexts(runtime: &Runtime) -> Result<()> {
    let busy = runtime
        .domain
        .context_engines()
        .filter(|engine| engine.is_busy());
    busy.map(|engine| Initiator::on(&runtime.domain, engine))
        .try_for_each(Initiator::quiet)
}
