//! The exported functions.
#![allow(unsafe_code, non_snake_case)]

use std::ffi::c_int;

use farside_core::c_call;
use farside_core::observe::is_on;

use crate::argument::{Address, Callback, In, Out};
use crate::comm::Comm;
use crate::constants::{COMM_SELF, ERR_UNSUPPORTED_OPERATION};
use crate::datatype::Datatype;
use crate::error::Fault;
use crate::handle::Handle;
use crate::handler::raise;
use crate::status::Status;
use crate::window::Win;

/// `MPI_T_ERR_NOT_SUPPORTED`. The standard keeps the tool interface away from error handlers.
const TOOLS_NOT_SUPPORTED: c_int = 1004;

#[cold]
#[inline(never)]
fn unsupported(call: &'static str, comm: Handle) -> c_int {
    let why = "farside's MPI is a subset for one-sided communication, and lacks this function";
    raise(Fault::new(ERR_UNSUPPORTED_OPERATION, why), call, comm)
}

include!(concat!(env!("OUT_DIR"), "/functions.rs"));
