//! Groups: ordered lists of the world's processes.

use std::collections::{HashMap, HashSet};
use std::ffi::c_int;

use farside_core::Team;

use crate::argument::{In, Int, Out};
use crate::constants::*;
use crate::error::{Outcome, refuse};
use crate::handle::{Handle, Kind, Object};
use crate::setup;

#[derive(Clone, PartialEq, Eq)]
pub struct Group(pub Vec<usize>);

impl Object for Group {
    const KIND: Kind = Kind::Group;
    const NOUN: &'static str = "group";
    const CLASS: c_int = ERR_GROUP;
    const NULL: Handle = GROUP_NULL;

    fn predefined(handle: Handle) -> Option<&'static Self> {
        static EMPTY: Group = Group(Vec::new());
        (handle == GROUP_EMPTY).then_some(&EMPTY)
    }
}

impl Group {
    pub fn of(team: &Team) -> Self {
        Self((0..).map_while(|rank| team.world_pe(rank)).collect())
    }

    pub fn give(self, out: Out<Handle>) -> Outcome {
        match self.0.is_empty() {
            true => out.set("the new group", GROUP_EMPTY),
            false => Handle::give(self, "the new group", out),
        }
    }

    pub fn rank_of(&self, pe: usize) -> Option<usize> {
        self.0.iter().position(|&member| member == pe)
    }

    pub fn compare(&self, other: &Self) -> c_int {
        if self == other {
            IDENT
        } else if self.0.len() == other.0.len() && self.select(other, false).0.is_empty() {
            SIMILAR
        } else {
            UNEQUAL
        }
    }

    /// The members that are, or are not, in `other`.
    pub fn select(&self, other: &Self, inside: bool) -> Self {
        let other: HashSet<usize> = other.0.iter().copied().collect();
        let members = self.0.iter().copied();
        Self(members.filter(|pe| other.contains(pe) == inside).collect())
    }

    fn member(&self, rank: isize) -> Outcome<usize> {
        let size = self.0.len();
        match self.0.get(rank as usize) {
            Some(&pe) => Ok(pe),
            None => refuse!(ERR_RANK, "a group of {size} has no rank {rank}"),
        }
    }

    fn pick(&self, ranks: impl Iterator<Item = isize>) -> Outcome<Self> {
        let mut seen = HashSet::new();
        let members = ranks.map(|rank| match seen.insert(rank) {
            true => self.member(rank),
            false => refuse!(ERR_RANK, "rank {rank} is named twice"),
        });
        Ok(Self(members.collect::<Outcome<_>>()?))
    }

    fn pick_listed(&self, count: c_int, ranks: In<c_int>) -> Outcome<Self> {
        let ranks = ranks.array("ranks", count.natural(ERR_ARG, "n")?)?;
        self.pick(ranks.iter().map(|rank| rank.get()))
    }

    fn pick_ranges(&self, count: c_int, ranges: Out<c_int>) -> Outcome<Self> {
        let numbers = ranges.array("ranges", 3 * count.natural(ERR_ARG, "n")?)?;
        let ranges = numbers
            .as_chunks::<3>()
            .0
            .iter()
            .map(|range| range.map(Int::get));
        for [first, last, stride] in ranges.clone() {
            if stride == 0 || (last - first) * stride < 0 {
                refuse!(
                    ERR_ARG,
                    "a stride of {stride} does not lead from {first} to {last}"
                );
            }
        }
        self.pick(ranges.flat_map(|[first, last, stride]| {
            (0..=(last - first) / stride).map(move |step| first + step * stride)
        }))
    }
}

pub fn group_size(group: Handle, size: Out<c_int>) -> Outcome {
    size.set_count("size", group.get::<Group>()?.0.len())
}

pub fn group_rank(group: Handle, rank: Out<c_int>) -> Outcome {
    rank.set_count(
        "rank",
        group.get::<Group>()?.rank_of(setup::runtime()?.pe()),
    )
}

pub fn group_translate_ranks(
    from: Handle,
    count: c_int,
    ranks: In<c_int>,
    to: Handle,
    translated: Out<c_int>,
) -> Outcome {
    let (from, count) = (from.get::<Group>()?, count.natural(ERR_ARG, "n")?);
    let places: HashMap<usize, c_int> = to.get::<Group>()?.0.iter().copied().zip(0..).collect();
    let translate = |&rank: &c_int| match rank {
        PROC_NULL => Ok(PROC_NULL),
        _ => Ok(*places.get(&from.member(rank.get())?).unwrap_or(&UNDEFINED)),
    };
    let ranks = ranks.array("ranks1", count)?.iter().map(translate);
    let ranks = ranks.collect::<Outcome<Vec<_>>>()?;
    translated.array("ranks2", count)?.copy_from_slice(&ranks);
    Ok(())
}

pub fn group_compare(first: Handle, second: Handle, result: Out<c_int>) -> Outcome {
    result.set("result", first.get::<Group>()?.compare(second.get()?))
}

pub fn group_union(first: Handle, second: Handle, out: Out<Handle>) -> Outcome {
    let first = first.get::<Group>()?;
    let more = second.get::<Group>()?.select(first, false);
    Group([&first.0[..], &more.0].concat()).give(out)
}

pub fn group_intersection(first: Handle, second: Handle, out: Out<Handle>) -> Outcome {
    first.get::<Group>()?.select(second.get()?, true).give(out)
}

pub fn group_difference(first: Handle, second: Handle, out: Out<Handle>) -> Outcome {
    first.get::<Group>()?.select(second.get()?, false).give(out)
}

pub fn group_incl(group: Handle, count: c_int, ranks: In<c_int>, out: Out<Handle>) -> Outcome {
    group.get::<Group>()?.pick_listed(count, ranks)?.give(out)
}

pub fn group_excl(group: Handle, count: c_int, ranks: In<c_int>, out: Out<Handle>) -> Outcome {
    let group = group.get::<Group>()?;
    group
        .select(&group.pick_listed(count, ranks)?, false)
        .give(out)
}

pub fn group_range_incl(
    group: Handle,
    count: c_int,
    ranges: Out<c_int>,
    out: Out<Handle>,
) -> Outcome {
    group.get::<Group>()?.pick_ranges(count, ranges)?.give(out)
}

pub fn group_range_excl(
    group: Handle,
    count: c_int,
    ranges: Out<c_int>,
    out: Out<Handle>,
) -> Outcome {
    let group = group.get::<Group>()?;
    group
        .select(&group.pick_ranges(count, ranges)?, false)
        .give(out)
}

pub fn group_free(group: Out<Handle>) -> Outcome {
    Handle::free::<Group>("group", group)
}
