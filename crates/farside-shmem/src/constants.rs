//! The constants of `shmem.h`.
#![allow(dead_code, reason = "some matter only to programs")]

use std::ffi::{CStr, c_int, c_long};

use crate::context::ContextHandle;
use crate::team::TeamHandle;

include!(concat!(env!("OUT_DIR"), "/constants.rs"));
