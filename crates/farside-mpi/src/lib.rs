//! `libmpi_abi`: MPI's one-sided communication and what it needs, on the MPI-5 standard ABI.
//!
//! The exported functions are generated from `farside-mpi-table`. Each passes its arguments to an
//! *entry* in one of the modules here, which checks them, converts them and calls the core. If the
//! entry returns a fault, the export raises it on the right error handler.
//!
//! Pointer arguments become the types in `argument` at the border, where the one promise of the
//! C caller is taken on trust: a pointer that is not null is valid for what the standard says the
//! call does with it. So entries are safe functions, though only an export may call one.

#![allow(
    clippy::too_many_arguments,
    reason = "the standard fixes the signatures"
)]

mod argument;
mod attribute;
mod collective;
mod comm;
mod constants;
mod datatype;
mod environment;
mod error;
mod exports;
mod group;
mod handle;
mod handler;
mod info;
mod memory;
mod message;
mod op;
mod request;
mod setup;
mod status;
mod window;
