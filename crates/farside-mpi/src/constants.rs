//! The constants of `mpi.h`, without their `MPI_`.
#![allow(dead_code, reason = "programs use the others")]

use std::ffi::c_int;

use crate::handle::Handle;

include!(concat!(env!("OUT_DIR"), "/constants.rs"));
