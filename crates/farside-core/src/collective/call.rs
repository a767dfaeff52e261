//! One blocking collective call in progress.
#![allow(unsafe_code)]

use farside_os::Result;

use crate::reduction::{Combine, Reduction};
use crate::runtime::Runtime;
use crate::schedule::{self, Collective, Schedule, Span};
use crate::shm_barrier::{Payload, Round, payload};
use crate::signature::Signature;
use crate::team::{Team, TeamGuard};

/// While it lives, no other collective can begin on its team.
pub(super) struct Call<'a> {
    pub runtime: &'a Runtime,
    pub team: &'a Team,
    signature: Signature,
    _guard: TeamGuard<'a>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn begin(runtime: &'a Runtime, team: &'a Team, signature: Signature) -> Result<Self> {
        runtime.job.check_member()?;
        // Tools run collectives of their own, so they come before the guard.
        let observed = runtime.when_observed(move |observer| observer.collective(team, signature));
        observed.transpose()?;
        Self::begin_unobserved(runtime, team, signature)
    }

    #[inline(always)]
    pub fn begin_unobserved(
        runtime: &'a Runtime,
        team: &'a Team,
        signature: Signature,
    ) -> Result<Self> {
        Ok(Self {
            runtime,
            team,
            signature,
            _guard: team.enter()?,
        })
    }

    /// Waits for every member.
    pub fn sync(&self) -> Result<()> {
        self.all_reduce_small(&mut [], |_, _| {})
    }

    /// Waits for the members of this PE's node group.
    pub fn sync_group(&self) -> Result<()> {
        payload!(nothing =);
        self.group_round(&nothing, &mut [], |_, _| {}).map(drop)
    }

    /// Whether `mine` is true on every member.
    #[inline]
    pub fn all(&self, mine: bool) -> Result<bool> {
        let mut all = [u8::from(mine)];
        self.all_reduce_small(&mut all, |all, other| all[0] &= other[0])?;
        Ok(all == [1])
    }

    /// Folds `value` inside each node group, and then between their leaders.
    #[inline(always)]
    pub fn all_reduce_small(
        &self,
        value: &mut [u8],
        combine: impl Fn(&mut [u8], &[u8]),
    ) -> Result<()> {
        payload!(mine = value);
        self.group_round(&mine, value, &combine)?;
        if self.team.groups() > 1 {
            self.finish_between_groups(value, &combine)?;
        }
        Ok(())
    }

    /// One round of the node group's shared-memory barrier, unless this PE is alone in its group.
    #[inline(always)]
    pub fn group_round<'r>(
        &'r self,
        mine: &'r Payload,
        result: &mut [u8],
        combine: impl Fn(&mut [u8], &[u8]),
    ) -> Result<Option<Round<'r>>> {
        let Some(barrier) = &self.team.barrier else {
            return Ok(None);
        };
        // SAFETY: the guard keeps other threads, and `combine`, from running a round on this team.
        unsafe { barrier.round(&self.runtime.domain, self.signature, mine, result, combine) }
            .map(Some)
    }

    /// The offset of this member's overflow for the next round. Its group has other members.
    #[inline]
    pub fn overflow(&self) -> Result<usize> {
        let barrier = self.team.barrier.as_ref();
        barrier.expect("the group has several members").overflow()
    }

    /// Follows this member's schedule, once its node group has compared its calls.
    ///
    /// # Safety
    /// As for [`run`](super::run).
    pub unsafe fn follow_schedule(&self, collective: &Collective<'_>) -> Result<()> {
        let data = |to: &mut Schedule| schedule::build(to, self.team.member(), collective);
        // SAFETY: the caller vouches for the spans.
        unsafe { self.follow(Span::default(), data, collective.reduction()) }
    }

    #[inline(never)]
    fn finish_between_groups(&self, value: &mut [u8], combine: Combine<'_>) -> Result<()> {
        if self.team.is_leader() {
            let span = Span::new(value.as_mut_ptr(), value.len());
            let reduction = Reduction::custom(span.len.max(1), combine);
            // SAFETY: the value is borrowed for the call.
            unsafe { self.follow(span, |_| {}, Some(reduction)) }?;
        }
        payload!(mine = value);
        if let Some(round) = self.group_round(&mine, &mut [], |_, _| {})? {
            value.copy_from_slice(&round.payload(0)[..value.len()]);
        }
        Ok(())
    }

    /// Takes the steps that `data` adds. Meanwhile the groups' leaders agree, by an all-reduce of
    /// their `value`s.
    unsafe fn follow(
        &self,
        value: Span,
        data: impl FnOnce(&mut Schedule),
        reduction: Option<Reduction<'_>>,
    ) -> Result<()> {
        let Self { runtime, team, .. } = *self;
        let agreement = |to: &mut Schedule| {
            if team.is_leader() {
                schedule::build_for_leaders(to, team.member(), value);
            }
        };
        let mut run = runtime.runs.take(&runtime.p2p);
        let terms = runtime.terms(self.signature, None);
        run.load(team, (team.id(), terms), agreement, data)?;
        // SAFETY: the callers keep the spans until this returns, and an error drops the run.
        unsafe { run.finish(&runtime.domain, reduction.as_ref()) }?;
        runtime.runs.give_back(run)
    }
}
