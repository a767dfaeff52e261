//! The ways to make a team.

use std::sync::atomic::Ordering::Relaxed;

use super::{Members, Team, mix};
use crate::collective::Tag;
use crate::{Error, Result, Runtime};

impl Runtime {
    /// The team of `parent`'s members `start`, `start + stride`, and so on, `size` in all, or
    /// `None` on the other members. Collective over `parent`.
    pub fn split_strided(
        &self,
        parent: &Team,
        start: isize,
        stride: isize,
        size: isize,
    ) -> Result<Option<Team>> {
        self.sync_tagged(parent, Tag::split(start, stride, size))?;
        let members = parent
            .members
            .select(start, stride, size)
            .ok_or_else(|| no_such_members(parent, start, stride, size))?;
        self.child(parent, members)
    }

    /// This PE's row and column, with `parent` laid out in rows of `width`. The last row may be
    /// short. Collective over `parent`.
    pub fn split_2d(&self, parent: &Team, width: isize) -> Result<(Team, Team)> {
        self.sync_tagged(parent, Tag::split_2d(width))?;
        if width < 1 {
            return Err(Error::invalid(format!(
                "rows of {width} PEs are impossible: the range must be at least 1"
            )));
        }
        let (size, rank) = (parent.size as isize, parent.rank as isize);
        let width = width.min(size);
        let (x, row_start) = (rank % width, rank - rank % width);
        let mine = |start, stride, len| -> Result<Team> {
            let members = parent
                .members
                .select(start, stride, len)
                .expect("the grid lies inside the parent");
            Ok(self
                .child(parent, members)?
                .expect("a PE is in its own row and column"))
        };
        Ok((
            mine(row_start, 1, width.min(size - row_start))?,
            mine(x, width, (size - x + width - 1) / width)?,
        ))
    }

    /// The team of the members of `parent` that give the same `color`, ordered by `key` and then
    /// by rank, or `None` where there is no color. Collective over `parent`.
    pub fn split_by_color(
        &self,
        parent: &Team,
        color: Option<u32>,
        key: i64,
    ) -> Result<Option<Team>> {
        let mine = [color.map_or(-1, i64::from), key];
        let all: Vec<[i64; 2]> = bytemuck::pod_collect_to_vec(&self.gather_bytes(
            parent,
            Tag::SPLIT_BY_COLOR,
            bytemuck::bytes_of(&mine),
        )?);
        let mut ranks: Vec<usize> = (0..parent.size)
            .filter(|&rank| all[rank][0] == mine[0])
            .collect();
        ranks.sort_by_key(|&rank| all[rank][1]);
        let pes: Vec<usize> = ranks.into_iter().map(|rank| parent.pe(rank)).collect();
        if color.is_none() {
            parent.splits.fetch_add(1, Relaxed);
            return Ok(None);
        }
        self.child(parent, Members::listed(&pes))
    }

    /// Another team of the same members. Collective over `team`.
    pub fn duplicate(&self, team: &Team) -> Result<Team> {
        self.sync_tagged(team, Tag::split(0, 1, team.size as isize))?;
        let copy = self.child(team, team.members.clone())?;
        Ok(copy.expect("a member is in the copy"))
    }

    /// The team of the world's distinct PEs `pes`. Only they call this, all with the same `name`,
    /// which no other team of the same members has.
    pub fn team_of(&self, name: &[u64], pes: &[usize]) -> Result<Team> {
        if !pes.contains(&self.pe()) {
            return Err(Error::invalid("this PE is not among the team's members"));
        }
        pes.iter().try_for_each(|&pe| self.job.check_pe(pe))?;
        let words = name.iter().copied().chain(pes.iter().map(|&pe| pe as u64));
        Team::form(&self.engine, words.fold(3, mix), Members::listed(pes))
    }

    /// Every member of `parent` calls this once for each split, so that all count alike.
    fn child(&self, parent: &Team, members: Members) -> Result<Option<Team>> {
        let id = [parent.splits.fetch_add(1, Relaxed), members.pe(0) as u64]
            .into_iter()
            .fold(mix(1, parent.id), mix);
        members
            .rank_of(self.pe())
            .map(|_| Team::form(&self.engine, id, members))
            .transpose()
    }
}

pub(super) fn no_such_members(parent: &Team, start: isize, stride: isize, size: isize) -> Error {
    Error::invalid(format!(
        "a team of {} PEs has no {size} distinct PEs from {start} at stride {stride}",
        parent.size
    ))
}
