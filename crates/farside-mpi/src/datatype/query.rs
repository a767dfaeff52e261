//! What a program does with a datatype, besides communicating.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

use farside_core::datatype::Shape;

use super::{Data, Datatype, Recipe, shape};
use crate::argument::{Address, Int, Out};
use crate::attribute;
use crate::comm::Comm;
use crate::constants::*;
use crate::error::{Outcome, refuse};
use crate::handle::Handle;

pub fn type_commit(datatype: Out<Handle>) -> Outcome {
    let datatype = datatype.get("datatype")?.get::<Datatype>()?;
    datatype.committed.store(true, Relaxed);
    Ok(())
}

pub fn type_free(place: Out<Handle>) -> Outcome {
    let datatype = place.get("datatype")?;
    datatype.get::<Datatype>()?;
    if datatype.is_predefined() {
        refuse!(ERR_TYPE, "a predefined datatype cannot be freed");
    }
    if datatype.is_last() {
        attribute::delete_all::<Datatype>(datatype)?;
    }
    Handle::free::<Datatype>("datatype", place)
}

pub fn type_size(datatype: Handle, size: Out<impl Int>) -> Outcome {
    size.set_count("size", datatype.get::<Datatype>()?.layout.size())
}

pub fn type_get_extent<A: Int>(datatype: Handle, start: Out<A>, extent: Out<A>) -> Outcome {
    let layout = &datatype.get::<Datatype>()?.layout;
    start.set_exactly("lb", layout.lower_bound())?;
    extent.set_exactly("extent", layout.extent())
}

pub fn type_get_true_extent<A: Int>(datatype: Handle, start: Out<A>, extent: Out<A>) -> Outcome {
    let touched = datatype.get::<Datatype>()?.layout.touched();
    start.set_exactly("true_lb", touched.start)?;
    extent.set_count("true_extent", touched.len())
}

pub fn type_get_envelope(
    datatype: Handle,
    integers: Out<c_int>,
    addresses: Out<c_int>,
    types: Out<c_int>,
    combiner: Out<c_int>,
) -> Outcome {
    narrow_recipe(datatype)?.envelope(integers, addresses, types, combiner)
}

pub fn type_get_envelope_c(
    datatype: Handle,
    integers: Out<i64>,
    addresses: Out<i64>,
    counts: Out<i64>,
    types: Out<i64>,
    combiner: Out<c_int>,
) -> Outcome {
    let recipe = &datatype.get::<Datatype>()?.recipe;
    counts.set_count("num_large_counts", recipe.counts.len())?;
    recipe.envelope(integers, addresses, types, combiner)
}

pub fn type_get_contents(
    datatype: Handle,
    max_integers: c_int,
    max_addresses: c_int,
    max_types: c_int,
    integers: Out<c_int>,
    addresses: Out<isize>,
    types: Out<Handle>,
) -> Outcome {
    let room = [max_integers, max_addresses, max_types].map(Int::get);
    narrow_recipe(datatype)?.contents(room, integers, addresses, types)
}

pub fn type_get_contents_c(
    datatype: Handle,
    max_integers: i64,
    max_addresses: i64,
    max_counts: i64,
    max_types: i64,
    integers: Out<c_int>,
    addresses: Out<isize>,
    counts: Out<i64>,
    types: Out<Handle>,
) -> Outcome {
    let recipe = &datatype.get::<Datatype>()?.recipe;
    room_for(
        "array_of_large_counts",
        counts,
        max_counts.get(),
        recipe.counts.len(),
    )?
    .copy_from_slice(&recipe.counts);
    let room = [max_integers, max_addresses, max_types].map(Int::get);
    recipe.contents(room, integers, addresses, types)
}

pub fn pack<C: Int>(
    source: Address,
    count: C,
    datatype: Handle,
    packed: Address,
    size: C,
    position: Out<C>,
    comm: Handle,
) -> Outcome {
    comm.get::<Comm>()?;
    let source = Data::new(source, count, datatype)?;
    advance(packed, size, position, source.size())?.unpack(&source.packed());
    Ok(())
}

pub fn unpack<C: Int>(
    packed: Address,
    size: C,
    position: Out<C>,
    dest: Address,
    count: C,
    datatype: Handle,
    comm: Handle,
) -> Outcome {
    comm.get::<Comm>()?;
    let dest = Data::new(dest, count, datatype)?;
    dest.unpack(&advance(packed, size, position, dest.size())?.packed());
    Ok(())
}

pub fn pack_size<C: Int>(count: C, datatype: Handle, comm: Handle, size: Out<C>) -> Outcome {
    comm.get::<Comm>()?;
    size.set_count("size", shape(count, datatype)?.size())
}

/// The next `len` bytes of a packed buffer.
fn advance<C: Int>(packed: Address, size: C, position: Out<C>, len: usize) -> Outcome<Data> {
    let size = size.natural(ERR_ARG, "the buffer's size")?;
    let start = position.get("position")?.natural(ERR_ARG, "position")?;
    if start + len > size {
        refuse!(
            ERR_TRUNCATE,
            "{len} bytes at position {start} overrun a buffer of {size}"
        );
    }
    Data::shaped(packed, Shape::bytes(len))?;
    position.set_count("position", start + len)?;
    Data::shaped(packed.advanced(start as isize), Shape::bytes(len))
}

fn narrow_recipe(datatype: Handle) -> Outcome<&'static Recipe> {
    let recipe = &datatype.get::<Datatype>()?.recipe;
    if !recipe.counts.is_empty() {
        refuse!(
            ERR_TYPE,
            "the datatype was made with large counts: use the _c function"
        );
    }
    Ok(recipe)
}

fn room_for<T: Copy>(
    name: &'static str,
    array: Out<T>,
    room: isize,
    len: usize,
) -> Outcome<&'static mut [T]> {
    if room < len as isize {
        refuse!(
            ERR_ARG,
            "{name} has room for {room} values, and needs {len}"
        );
    }
    array.array(name, len)
}

impl Recipe {
    fn envelope<C: Int>(
        &self,
        integers: Out<C>,
        addresses: Out<C>,
        types: Out<C>,
        combiner: Out<c_int>,
    ) -> Outcome {
        integers.set_count("num_integers", self.integers.len())?;
        addresses.set_count("num_addresses", self.addresses.len())?;
        types.set_count("num_datatypes", self.members.len())?;
        combiner.set("combiner", self.combiner)
    }

    fn contents(
        &self,
        room: [isize; 3],
        integers: Out<c_int>,
        addresses: Out<isize>,
        types: Out<Handle>,
    ) -> Outcome {
        if self.combiner == COMBINER_NAMED {
            refuse!(ERR_TYPE, "a predefined datatype has no contents");
        }
        room_for("array_of_integers", integers, room[0], self.integers.len())?
            .copy_from_slice(&self.integers);
        room_for(
            "array_of_addresses",
            addresses,
            room[1],
            self.addresses.len(),
        )?
        .copy_from_slice(&self.addresses);
        let types = room_for("array_of_datatypes", types, room[2], self.members.len())?;
        for (place, (member, _)) in types.iter_mut().zip(&self.members) {
            *place = member.give();
        }
        Ok(())
    }
}
