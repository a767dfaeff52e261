//! The blocking, non-blocking and persistent form of each collective.

use std::ffi::c_int;

use farside_core::collective;

use super::buffers::{Blocks, VaryingBlocks};
use super::call::Call;
use super::{blocks, reduce};
use crate::argument::{Address, In, Int, Out};
use crate::comm::Comm;
use crate::constants::Handle;
use crate::datatype::BufferArgs;
use crate::error::Result;
use crate::object::Object;

/// The function in `$module` that has the blocking form's name describes all three.
macro_rules! forms {
    ($($module:ident: $name:ident, $start:ident, $init:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[inline]
        pub fn $name($($parameter: $type,)* comm: Handle) -> Result {
            let mut call = Call::on(Comm::lookup(comm)?);
            $module::$name(&mut call, $($parameter),*)?;
            call.run()
        }

        pub fn $start($($parameter: $type,)* comm: Handle, request: Out<Handle>) -> Result {
            let mut call = Call::on(Comm::lookup(comm)?);
            $module::$name(&mut call, $($parameter),*)?;
            call.start(comm, request)
        }

        pub fn $init($($parameter: $type,)* comm: Handle, _info: Handle, request: Out<Handle>) -> Result {
            let mut call = Call::on(Comm::lookup(comm)?);
            $module::$name(&mut call, $($parameter),*)?;
            call.keep(comm, request)
        }
    )*};
}

forms! {
    blocks: bcast, ibcast, bcast_init(block: BufferArgs, root: c_int);
    blocks: gather, igather, gather_init(own: BufferArgs, first: BufferArgs, root: c_int);
    blocks: gatherv, igatherv, gatherv_init(own: BufferArgs, all: impl Blocks, root: c_int);
    blocks: scatter, iscatter, scatter_init(first: BufferArgs, own: BufferArgs, root: c_int);
    blocks: scatterv, iscatterv, scatterv_init(all: impl Blocks, own: BufferArgs, root: c_int);
    blocks: allgather, iallgather, allgather_init(own: BufferArgs, first: BufferArgs);
    blocks: allgatherv, iallgatherv, allgatherv_init(own: BufferArgs, all: VaryingBlocks<impl Int, impl Int>);
    blocks: alltoall, ialltoall, alltoall_init(from: BufferArgs, to: BufferArgs);
    blocks: alltoallv, ialltoallv, alltoallv_init(from: impl Blocks, to: impl Blocks);
    blocks: alltoallw, ialltoallw, alltoallw_init(from: impl Blocks, to: impl Blocks);
    reduce: reduce, ireduce, reduce_init(from: Address, to: BufferArgs, op: Handle, root: c_int);
    reduce: allreduce, iallreduce, allreduce_init(from: Address, to: BufferArgs, op: Handle);
    reduce: reduce_scatter_block, ireduce_scatter_block, reduce_scatter_block_init(from: Address, to: BufferArgs, op: Handle);
    reduce: reduce_scatter, ireduce_scatter, reduce_scatter_init(from: Address, to: Address, counts: In<impl Int>, datatype: Handle, op: Handle);
    reduce: scan, iscan, scan_init(from: Address, to: BufferArgs, op: Handle);
    reduce: exscan, iexscan, exscan_init(from: Address, to: BufferArgs, op: Handle);
}

#[inline]
pub fn barrier(comm: Handle) -> Result {
    let comm = Comm::lookup(comm)?;
    Ok(collective::sync(&comm.runtime, comm.all_members())?)
}

pub fn ibarrier(comm: Handle, request: Out<Handle>) -> Result {
    Call::on(Comm::lookup(comm)?).start(comm, request)
}

pub fn barrier_init(comm: Handle, _info: Handle, request: Out<Handle>) -> Result {
    Call::on(Comm::lookup(comm)?).keep(comm, request)
}
