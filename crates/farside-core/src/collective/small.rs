//! Blocking collectives whose data fits the payload of a barrier, and so cost no more than one.
#![allow(unsafe_code)]

use farside_os::{Result, copy};

use super::call::Call;
use crate::reduction::Reduction;
use crate::schedule::{Recipients, Span};
use crate::shm_barrier::{MAX_PAYLOAD, payload};
use crate::team::Team;

/// # Safety
/// `dest` is writable, and on the root `source` is readable.
#[inline(always)]
pub(super) unsafe fn broadcast(
    call: &Call<'_>,
    dest: Span,
    source: Span,
    root: usize,
) -> Result<()> {
    let is_root = call.team.rank() == root;
    // SAFETY: the caller vouches for both.
    unsafe {
        // The others contribute zeros, so "or" leaves the root's bytes.
        payload!(
            value = match is_root {
                true => source.as_slice(),
                false => &[0; MAX_PAYLOAD][..dest.len],
            }
        );
        call.all_reduce_small(&mut value, |bytes, more| {
            bytes.iter_mut().zip(more).for_each(|(a, b)| *a |= b)
        })?;
        if !is_root || dest != source {
            copy::bytes(dest.as_ptr(), value.as_ptr(), dest.len);
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn can_reduce(
    team: &Team,
    source: Span,
    reduction: &Reduction<'_>,
    to: &Recipients,
) -> bool {
    source.len <= MAX_PAYLOAD
        && match to {
            Recipients::Prefixes(_) => team.groups() == 1,
            _ => team.member().may_group(reduction),
        }
}

/// # Safety
/// `dest` is writable and `source` is readable.
#[inline(always)]
pub(super) unsafe fn reduce(
    call: &Call<'_>,
    dest: Span,
    source: Span,
    reduction: &Reduction<'_>,
    to: &Recipients,
) -> Result<()> {
    // SAFETY: the caller vouches for both, and `dest` is no longer than this member's part.
    unsafe {
        payload!(value = source.as_slice());
        match *to {
            Recipients::Prefixes(_) => {
                let operands = to.operands(call.team.rank(), call.team.size()).len();
                scan(call, &mut value, reduction, operands)?
            }
            _ => call.all_reduce_small(&mut value, |left, right| reduction.combine(left, right))?,
        }
        let part = to.part(call.team.rank(), source.len);
        copy::bytes(dest.as_ptr(), value.as_ptr().add(part.start), dest.len);
    }
    Ok(())
}

/// Combines the values of the first `operands` members. The team is on one node.
fn scan(
    call: &Call<'_>,
    value: &mut [u8],
    reduction: &Reduction<'_>,
    operands: usize,
) -> Result<()> {
    payload!(mine = value);
    let round = call.group_round(&mine, &mut [], |_, _| {})?;
    let len = value.len();
    if operands == 0 {
        value.fill(0);
    } else if let Some(round) = round {
        value.copy_from_slice(&round.payload(0)[..len]);
        (1..operands).for_each(|member| reduction.combine(value, &round.payload(member)[..len]));
    }
    Ok(())
}
