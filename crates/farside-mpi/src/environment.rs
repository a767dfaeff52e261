//! Versions, names, clocks and addresses. All work before init and after finalize.

use std::ffi::c_int;

use rustix::time::{ClockId, Timespec, clock_getres, clock_gettime};

use crate::argument::{Address, Out};
use crate::constants::*;
use crate::error::Outcome;
use crate::handle::Handle;
use crate::info::Info;

pub fn get_version(version: Out<c_int>, subversion: Out<c_int>) -> Outcome {
    version.set("version", VERSION)?;
    subversion.set("subversion", SUBVERSION)
}

pub fn abi_get_version(major: Out<c_int>, minor: Out<c_int>) -> Outcome {
    major.set("abi_major", ABI_VERSION)?;
    minor.set("abi_minor", ABI_SUBVERSION)
}

pub fn abi_get_info(info: Out<Handle>) -> Outcome {
    let sizes = ["mpi_aint_size", "mpi_count_size", "mpi_offset_size"].map(|key| (key, "8"));
    Handle::give(Info::of(sizes), "info", info)
}

pub fn get_library_version(version: Out<u8>, len: Out<c_int>) -> Outcome {
    let text = concat!(
        "farside ",
        env!("CARGO_PKG_VERSION"),
        ", an RMA subset of MPI 5.0"
    );
    let room = MAX_LIBRARY_VERSION_STRING as usize;
    len.set(
        "resultlen",
        version.set_text("version", text.as_bytes(), room)?,
    )
}

pub fn get_processor_name(name: Out<u8>, len: Out<c_int>) -> Outcome {
    let (system, room) = (rustix::system::uname(), MAX_PROCESSOR_NAME as usize);
    len.set(
        "resultlen",
        name.set_text("name", system.nodename().to_bytes(), room)?,
    )
}

pub fn wtime() -> f64 {
    seconds(clock_gettime(ClockId::Monotonic))
}

pub fn wtick() -> f64 {
    seconds(clock_getres(ClockId::Monotonic))
}

/// The standard has the library ignore this. It is there for profiling tools to intercept.
pub fn pcontrol(_level: c_int) -> Outcome {
    Ok(())
}

pub fn get_address(location: Address, address: Out<isize>) -> Outcome {
    address.set("address", location.value() as isize)
}

pub fn aint_add(base: isize, displacement: isize) -> isize {
    base.wrapping_add(displacement)
}

pub fn aint_diff(first: isize, second: isize) -> isize {
    first.wrapping_sub(second)
}

fn seconds(time: Timespec) -> f64 {
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
