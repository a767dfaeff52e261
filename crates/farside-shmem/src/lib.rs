//! `libshmem`: OpenSHMEM 1.6 for C and C++.
//!
//! The exported functions are generated from `farside-shmem-table`. Each passes its name and its
//! arguments to an *entry* in one of the modules here, which checks them, converts them and calls
//! the core. Small transfers and atomics are inlined into their exports; all else is shared.
//!
//! Every unsafe entry has the same contract: its arguments are as the standard requires of a C
//! caller. It trusts only what it cannot check, which is that a non-null local pointer is valid.

#![allow(
    clippy::too_many_arguments,
    reason = "the standard fixes the signatures"
)]

mod active_set;
mod ascend;
mod atomic;
mod call;
mod collective;
mod constants;
mod context;
mod exchange;
mod exports;
mod handles;
mod heap;
mod long_double;
mod meet;
mod order;
mod process;
mod query;
mod reducible;
mod rma;
mod setup;
mod signal;
mod team;
mod wait;
