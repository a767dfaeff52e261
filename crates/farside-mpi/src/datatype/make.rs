//! The constructors of datatypes. Each notes its arguments in the order of the call, which is how
//! `MPI_Type_get_contents` returns them.

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use farside_core::datatype::{Dimension, Layout};

use super::{Datatype, Elements, Recipe};
use crate::argument::{In, Int, Out, Width};
use crate::attribute::{self, Labels};
use crate::constants::*;
use crate::error::{Fault, Outcome, refuse};
use crate::handle::Handle;

/// What a displacement or a stride counts.
#[derive(Clone, Copy)]
enum Unit {
    Items,
    Bytes,
}

impl Unit {
    fn bytes(self, distance: isize, item: &Layout) -> Option<isize> {
        match self {
            Self::Items => distance.checked_mul(item.extent()),
            Self::Bytes => Some(distance),
        }
    }
}

impl Recipe {
    fn of(combiner: c_int) -> Self {
        Self {
            combiner,
            ..Self::default()
        }
    }

    fn note<T: Int>(&mut self, value: T) -> isize {
        match T::WIDTH {
            Width::Int => self.integers.push(value.get() as c_int),
            Width::Address => self.addresses.push(value.get()),
            Width::Count => self.counts.push(value.get() as i64),
        }
        value.get()
    }

    fn count(&mut self, name: &'static str, value: impl Int) -> Outcome<usize> {
        self.note(value).natural(ERR_COUNT, name)
    }

    fn distances(&mut self, array: In<impl Int>, len: usize) -> Outcome<Vec<isize>> {
        let values = array.array("the array of displacements", len)?;
        Ok(values.iter().map(|&value| self.note(value)).collect())
    }

    fn lengths(
        &mut self,
        name: &'static str,
        array: In<impl Int>,
        len: usize,
    ) -> Outcome<Vec<usize>> {
        let values = array.array(name, len)?.iter();
        values
            .map(|&value| self.note(value).natural(ERR_ARG, name))
            .collect()
    }

    fn member(&mut self, datatype: Handle, items: usize) -> Outcome {
        self.members.push((datatype.hold()?, items));
        Ok(())
    }

    /// `arrange` is given the members' layouts.
    fn build(self, arrange: &dyn Fn(&[&Layout]) -> Option<Layout>) -> Outcome<Datatype> {
        let types = || self.members.iter().map(|(member, _)| &**member);
        let arranged = |pick: fn(&Datatype) -> &Layout| {
            arrange(&types().map(pick).collect::<Vec<_>>())
                .ok_or_else(|| Fault::new(ERR_COUNT, "the datatype does not fit in memory"))
        };
        let layout = arranged(|member| &member.layout)?;
        let has_gaps = types().any(|member| member.unbroken.is_some());
        let unbroken = has_gaps.then(|| arranged(Datatype::unbroken)).transpose()?;
        let (mut elements, mut values) = (Elements::None, 0);
        for (member, items) in self.members.iter().filter(|(_, items)| *items > 0) {
            elements = elements.and(member.elements);
            values += member.values * items;
        }
        Ok(Datatype {
            layout,
            unbroken,
            elements,
            values,
            recipe: self,
            committed: AtomicBool::new(false),
            labels: Labels::default(),
        })
    }

    /// Finishes a type of `items` items of one older type.
    fn give(
        mut self,
        old: Handle,
        items: usize,
        new: Out<Handle>,
        arrange: &dyn Fn(&Layout) -> Option<Layout>,
    ) -> Outcome {
        self.member(old, items)?;
        Handle::give(self.build(&|members| arrange(members[0]))?, "newtype", new)
    }

    fn give_blocks(
        self,
        lengths: &[usize],
        places: &[isize],
        unit: Unit,
        old: Handle,
        new: Out<Handle>,
    ) -> Outcome {
        let items = lengths.iter().copied().fold(0, usize::saturating_add);
        self.give(old, items, new, &|item| {
            let block = |(&place, &len)| Some((unit.bytes(place, item)?, len, item));
            Layout::joined(
                places
                    .iter()
                    .zip(lengths)
                    .map(block)
                    .collect::<Option<Vec<_>>>()?,
            )
        })
    }
}

pub fn type_contiguous(count: impl Int, old: Handle, new: Out<Handle>) -> Outcome {
    let mut recipe = Recipe::of(COMBINER_CONTIGUOUS);
    let count = recipe.count("count", count)?;
    recipe.give(old, count, new, &|item| item.repeated(count))
}

pub fn type_vector<C: Int>(count: C, len: C, stride: C, old: Handle, new: Out<Handle>) -> Outcome {
    vector(COMBINER_VECTOR, Unit::Items, count, len, stride, old, new)
}

pub fn type_create_hvector<C: Int>(
    count: C,
    len: C,
    stride: impl Int,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    vector(COMBINER_HVECTOR, Unit::Bytes, count, len, stride, old, new)
}

pub fn type_indexed<C: Int>(
    count: C,
    lengths: In<C>,
    places: In<C>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    indexed(
        COMBINER_INDEXED,
        Unit::Items,
        count,
        lengths,
        places,
        old,
        new,
    )
}

pub fn type_create_hindexed<C: Int>(
    count: C,
    lengths: In<C>,
    places: In<impl Int>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    indexed(
        COMBINER_HINDEXED,
        Unit::Bytes,
        count,
        lengths,
        places,
        old,
        new,
    )
}

pub fn type_create_indexed_block<C: Int>(
    count: C,
    len: C,
    places: In<C>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    equal_blocks(
        COMBINER_INDEXED_BLOCK,
        Unit::Items,
        count,
        len,
        places,
        old,
        new,
    )
}

pub fn type_create_hindexed_block<C: Int>(
    count: C,
    len: C,
    places: In<impl Int>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    equal_blocks(
        COMBINER_HINDEXED_BLOCK,
        Unit::Bytes,
        count,
        len,
        places,
        old,
        new,
    )
}

pub fn type_create_struct<C: Int>(
    count: C,
    lengths: In<C>,
    places: In<impl Int>,
    types: In<Handle>,
    new: Out<Handle>,
) -> Outcome {
    let mut recipe = Recipe::of(COMBINER_STRUCT);
    let count = recipe.count("count", count)?;
    let lengths = recipe.lengths("a block length", lengths, count)?;
    let places = recipe.distances(places, count)?;
    for (&member, &len) in types.array("array_of_types", count)?.iter().zip(&lengths) {
        recipe.member(member, len)?;
    }
    let built = recipe.build(&|members| {
        Layout::joined((0..count).map(|i| (places[i], lengths[i], members[i])))?.padded()
    })?;
    Handle::give(built, "newtype", new)
}

pub fn type_create_subarray<C: Int>(
    rank: c_int,
    sizes: In<C>,
    lengths: In<C>,
    starts: In<C>,
    order: c_int,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    let mut recipe = Recipe::of(COMBINER_SUBARRAY);
    let rank = recipe.note(rank).natural(ERR_ARG, "ndims")?;
    let sizes = recipe.lengths("a size", sizes, rank)?;
    let lengths = recipe.lengths("a subsize", lengths, rank)?;
    let starts = recipe.lengths("a start", starts, rank)?;
    recipe.note(order);
    let mut dimensions = Vec::new();
    for axis in 0..rank {
        let (len, part) = (sizes[axis], starts[axis]..starts[axis] + lengths[axis]);
        if part.end > len {
            refuse!(
                ERR_ARG,
                "dimension {axis} has {len} items, but the subarray takes {part:?}"
            );
        }
        dimensions.push(Dimension { len, part });
    }
    match order {
        ORDER_C => dimensions.reverse(),
        ORDER_FORTRAN => {}
        _ => refuse!(
            ERR_ARG,
            "{order} is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN"
        ),
    }
    let items = lengths.into_iter().fold(1, usize::saturating_mul);
    recipe.give(old, items, new, &|item| {
        item.subarray(dimensions.iter().cloned())
    })
}

pub fn type_create_resized<A: Int>(old: Handle, start: A, extent: A, new: Out<Handle>) -> Outcome {
    let mut recipe = Recipe::of(COMBINER_RESIZED);
    let (start, extent) = (recipe.note(start), recipe.note(extent));
    recipe.give(old, 1, new, &|item| item.resized(start, extent))
}

pub fn type_dup(old: Handle, new: Out<Handle>) -> Outcome {
    let mut recipe = Recipe::of(COMBINER_DUP);
    recipe.member(old, 1)?;
    let copy = recipe.build(&|members| Some(members[0].clone()))?;
    copy.committed
        .store(old.get::<Datatype>()?.committed.load(Relaxed), Relaxed);
    attribute::give_copy(old, copy, new)
}

fn vector<C: Int>(
    combiner: c_int,
    unit: Unit,
    count: C,
    len: C,
    stride: impl Int,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    let mut recipe = Recipe::of(combiner);
    let (count, len) = (
        recipe.count("count", count)?,
        recipe.count("blocklength", len)?,
    );
    let stride = recipe.note(stride);
    recipe.give(old, count.saturating_mul(len), new, &|item| {
        item.repeated(len)?.spaced(count, unit.bytes(stride, item)?)
    })
}

fn indexed<C: Int>(
    combiner: c_int,
    unit: Unit,
    count: C,
    lengths: In<C>,
    places: In<impl Int>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    let mut recipe = Recipe::of(combiner);
    let count = recipe.count("count", count)?;
    let lengths = recipe.lengths("a block length", lengths, count)?;
    let places = recipe.distances(places, count)?;
    recipe.give_blocks(&lengths, &places, unit, old, new)
}

fn equal_blocks<C: Int>(
    combiner: c_int,
    unit: Unit,
    count: C,
    len: C,
    places: In<impl Int>,
    old: Handle,
    new: Out<Handle>,
) -> Outcome {
    let mut recipe = Recipe::of(combiner);
    let (count, len) = (
        recipe.count("count", count)?,
        recipe.count("blocklength", len)?,
    );
    let places = recipe.distances(places, count)?;
    recipe.give_blocks(&vec![len; count], &places, unit, old, new)
}
