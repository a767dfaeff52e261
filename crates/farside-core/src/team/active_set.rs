//! Teams that are named by a range of PEs, and made on first use.

use std::sync::OnceLock;

use super::split::no_such_members;
use super::{Team, mix};
use crate::{Error, Result, Runtime};

/// A hash table that only grows, so that look-ups take no lock.
pub(crate) struct ActiveSets([Link; 256]);

type Link = OnceLock<Box<Entry>>;

struct Entry {
    team: Team,
    next: Link,
}

impl Default for ActiveSets {
    fn default() -> Self {
        Self([const { OnceLock::new() }; _])
    }
}

impl ActiveSets {
    #[inline]
    fn find(&self, id: u64) -> Option<&Team> {
        let chain =
            std::iter::successors(self.0[id as u8 as usize].get(), |entry| entry.next.get());
        chain.map(|entry| &entry.team).find(|team| team.id == id)
    }

    fn add(&self, team: Team) -> &Team {
        let mut link = &self.0[team.id as u8 as usize];
        let mut new = Some(Box::new(Entry {
            team,
            next: OnceLock::new(),
        }));
        loop {
            let entry = link.get_or_init(|| new.take().expect("the loop ends once it is taken"));
            if new.is_none() {
                return &entry.team;
            }
            link = &entry.next;
        }
    }
}

impl Runtime {
    /// The team of the world's PEs `start`, `start + stride`, and so on, made on first use. Only
    /// its members call this. Calls with different symmetric `anchor`s get different teams, so
    /// that threads can use them at once.
    #[inline]
    pub fn active_set(
        &self,
        start: isize,
        stride: isize,
        size: isize,
        anchor: *const u8,
    ) -> Result<&Team> {
        let (region, offset) = self.locate(anchor as usize, 1)?;
        let range = mix(
            mix(0, stride as u64),
            (start as u64) << 32 | u64::from(size as u32),
        );
        let id = mix(range, u64::from(region.id) << 56 | offset as u64);
        self.active_sets
            .find(id)
            .map_or_else(|| self.form_active_set(id, start, stride, size), Ok)
    }

    #[cold]
    fn form_active_set(&self, id: u64, start: isize, stride: isize, size: isize) -> Result<&Team> {
        let members = self
            .world
            .members
            .select(start, stride, size)
            .ok_or_else(|| no_such_members(&self.world, start, stride, size))?;
        if members.rank_of(self.pe()).is_none() {
            return Err(Error::invalid(format!(
                "this PE is not in the active set of {size} PEs from {start} at stride {stride}"
            )));
        }
        Ok(self.active_sets.add(Team::form(&self.engine, id, members)?))
    }
}
