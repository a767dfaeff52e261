//! One collective under way.
//!
//! It has two lanes. One moves the data. The other is the *agreement*: a barrier, whose messages
//! take the same paths whatever the members have called. So members that disagree find out, where
//! their data alone might never meet, and none gets more than one collective ahead of another. Both
//! lanes run at once and share frames, so the agreement adds no step.
#![allow(unsafe_code)]

use std::sync::Mutex;

use farside_os::Result;
use farside_os::sys::lock;
use farside_transport::{Domain, Initiator};

use super::lane::{Lane, Pause};
use crate::p2p::{PointToPoint, Terms, WrongLength};
use crate::reduction::Reduction;
use crate::schedule::{Schedule, Step};
use crate::team::{Members, Team, mix};

/// The most runs that are kept for reuse, and the longest temporary buffer that one keeps.
const SPARES: usize = 4;
const LONGEST_SPARE: usize = 8 << 20;

pub(crate) struct Run {
    /// The agreement, and then the data.
    lanes: [Lane; 2],
    members: Members,
    own_wrong_length: Option<WrongLength>,
}

/// Runs that are done, kept so that steady calls allocate nothing.
#[derive(Default)]
#[allow(clippy::vec_box, reason = "a run is long, and changes hands often")]
pub(crate) struct Runs(Mutex<Vec<Box<Run>>>);

impl Runs {
    pub fn take(&self, p2p: &PointToPoint) -> Box<Run> {
        let spare = lock(&self.0).pop();
        spare.unwrap_or_else(|| {
            Box::new(Run {
                lanes: [(); 2].map(|()| Lane::new(p2p.open_channel())),
                members: Members::all(0),
                own_wrong_length: None,
            })
        })
    }

    /// Returns the outcome of a `run` that is done.
    pub fn give_back(&self, mut run: Box<Run>) -> Result<()> {
        let data = &mut run.lanes[1];
        let received = (!data.schedule.steps.is_empty()).then(|| data.channel.wrong_length());
        let wrong_length = received.flatten().or(run.own_wrong_length);
        if data.temporary.capacity() > LONGEST_SPARE {
            data.temporary = Vec::new();
        }
        let mut spares = lock(&self.0);
        if spares.len() < SPARES {
            spares.push(run);
        }
        wrong_length.map_or(Ok(()), |wrong| Err(wrong.into_error()))
    }
}

impl Run {
    /// Gives it the steps that `agreement` and `data` add. The agreement's messages have `tag`.
    pub fn load(
        &mut self,
        team: &Team,
        (tag, terms): (u64, Terms),
        agreement: impl FnOnce(&mut Schedule),
        data: impl FnOnce(&mut Schedule),
    ) -> Result<()> {
        self.members = team.members.clone();
        self.lanes[0].load(agreement)?;
        self.lanes[1].load(data)?;
        for (lane, tag) in self.lanes.iter_mut().zip([tag, mix(6, tag)]) {
            if !lane.is_done() {
                lane.channel.begin(tag, terms);
            }
        }
        let misfit = self.lanes[1].schedule.own_misfit;
        self.own_wrong_length = misfit
            .and_then(|(sent, room)| WrongLength::of(team.rank(), sent, room, terms.is_exact));
        Ok(())
    }

    /// Takes all its steps, and waits whenever it has to.
    ///
    /// # Safety
    /// The schedules' buffers stay valid until the run is done or drops.
    pub unsafe fn finish(
        &mut self,
        domain: &Domain,
        reduction: Option<&Reduction<'_>>,
    ) -> Result<()> {
        // SAFETY: the caller keeps the buffers.
        while unsafe { self.advance(reduction) }? != Pause::Done {
            domain.wait_for_message(|| self.has_changed().then_some(()))?;
        }
        // On a node there may be no progress thread to send what the links still hold.
        for step in self.lanes.iter().flat_map(|lane| &lane.schedule.steps) {
            if let Step::Send { to: rank, .. }
            | Step::Receive { from: rank, .. }
            | Step::ReceiveBySlot { from: rank, .. } = *step
            {
                Initiator::of(domain).wait_until_sent(self.members.pe(rank))?;
            }
        }
        Ok(())
    }

    /// Takes every step that can be taken now.
    ///
    /// # Safety
    /// As for [`Self::finish`].
    pub(super) unsafe fn advance(&mut self, reduction: Option<&Reduction<'_>>) -> Result<Pause> {
        let members = &self.members;
        loop {
            let [agreement, data] = &mut self.lanes;
            // SAFETY: the caller keeps the buffers.
            let pause = unsafe {
                (agreement.advance(members, reduction)?).max(data.advance(members, reduction)?)
            };
            // A send is complete once its link has it, so there may be more to do at once.
            if !(agreement.channel.flush()? | data.channel.flush()?) {
                return Ok(pause);
            }
        }
    }

    /// Whether it may be able to take another step.
    pub(super) fn has_changed(&self) -> bool {
        (self.lanes.iter()).any(|lane| !lane.is_done() && lane.channel.has_changed())
    }
}
