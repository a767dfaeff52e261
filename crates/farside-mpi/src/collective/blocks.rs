//! The collectives that only move data.

use std::ffi::c_int;

use farside_core::collective::{self, Block, Collective, Exchange, Pattern, Span};
use farside_tools::is_checked;

use super::buffers::{Blocks, VaryingBlocks, joined};
use super::call::{Call, Groups};
use super::staging::Staging;
use super::terms::{CollectiveArgs, Role};
use crate::argument::Int;
use crate::comm::Comm;
use crate::datatype::{BufferArgs, UserBuffer, shape};
use crate::error::{Result, bail};

#[inline(always)]
pub fn bcast(call: &mut Call, block: BufferArgs, root: c_int) -> Result {
    let (comm, role) = (call.comm, Role::new(call.comm, root)?);
    if comm.inter.is_some() {
        return bcast_to_remote_group(call, block, role);
    }
    call.args = args_of(block, "Bcast", comm, true).root(root);
    let data = match role.is_root {
        true => call.staging.source(block.check()?),
        false => call.staging.dest(block.check()?),
    };
    let (dest, source, root) = (data, data, root as usize);
    call.collective = Collective::Broadcast { dest, source, root };
    Ok(())
}

#[inline(always)]
pub fn gather(call: &mut Call, own: BufferArgs, first: BufferArgs, root: c_int) -> Result {
    let (comm, role) = (call.comm, Role::new(call.comm, root)?);
    if comm.inter.is_some() {
        return rooted(call, "Gather", Direction::ToRoot, own, &first, root);
    }
    let (sample, staging) = (if role.is_root { first } else { own }, &mut call.staging);
    call.args = args_of(sample, "Gather", comm, true).root(root);
    let (dest, source) = match role.is_root {
        true => (
            staging.dest(joined(first, comm.peers())?),
            staging.source(own_block(own, &first, comm)?),
        ),
        false => (Span::default(), staging.source(own.check()?)),
    };
    let root = root as usize;
    call.collective = Collective::Gather { dest, source, root };
    Ok(())
}

#[inline(always)]
pub fn scatter(call: &mut Call, first: BufferArgs, own: BufferArgs, root: c_int) -> Result {
    let (comm, role) = (call.comm, Role::new(call.comm, root)?);
    if comm.inter.is_some() {
        return rooted(call, "Scatter", Direction::FromRoot, own, &first, root);
    }
    let (sample, staging) = (if role.is_root { first } else { own }, &mut call.staging);
    call.args = args_of(sample, "Scatter", comm, true).root(root);
    let root = root as usize;
    let (dest, source) = if role.is_root {
        let source = staging.source(joined(first, comm.peers())?);
        let block = own_block(own, &first, comm)?;
        match own.address.is_in_place() {
            true => (source.block(root, block.size()), source),
            false => (staging.dest(block), source),
        }
    } else {
        (staging.dest(own.check()?), Span::default())
    };
    call.collective = Collective::Scatter { dest, source, root };
    Ok(())
}

#[inline(always)]
pub fn gatherv(call: &mut Call, own: BufferArgs, all: impl Blocks, root: c_int) -> Result {
    rooted(call, "Gatherv", Direction::ToRoot, own, &all, root)
}

#[inline(always)]
pub fn scatterv(call: &mut Call, all: impl Blocks, own: BufferArgs, root: c_int) -> Result {
    rooted(call, "Scatterv", Direction::FromRoot, own, &all, root)
}

#[inline(always)]
pub fn allgather(call: &mut Call, own: BufferArgs, first: BufferArgs) -> Result {
    let comm = call.comm;
    call.args = args_of(first, "Allgather", comm, true);
    if comm.inter.is_some() {
        return allgather_from_remote_group(call, own, &first);
    }
    let source = call.staging.source(own_block(own, &first, comm)?);
    let all = call.staging.dest(joined(first, comm.peers())?);
    let dest = collective::Blocks::Even(all.part(0..source.len));
    call.collective = Collective::AllGather { dest, source };
    Ok(())
}

pub fn allgatherv(
    call: &mut Call,
    own: BufferArgs,
    all: VaryingBlocks<impl Int, impl Int>,
) -> Result {
    let (comm, size) = (call.comm, call.comm.peers());
    if comm.inter.is_some() {
        call.args = CollectiveArgs::of("Allgatherv");
        return allgather_from_remote_group(call, own, &all);
    }
    let mut spans = Vec::with_capacity(size);
    for rank in 0..size {
        spans.push(call.staging.dest(all.get(rank, size)?));
    }
    let count = isize::from(spans.iter().any(|span| span.len > 0));
    let sample = BufferArgs::new(all.start, count, all.datatype);
    call.args = args_of(sample, "Allgatherv", comm, false);
    let source = call.staging.source(own_block(own, &all, comm)?);
    let dest = collective::Blocks::Listed(spans);
    call.collective = Collective::AllGather { dest, source };
    Ok(())
}

#[inline(always)]
pub fn alltoall(call: &mut Call, from: BufferArgs, to: BufferArgs) -> Result {
    let comm = call.comm;
    if comm.inter.is_some() {
        return all_blocks(call, "Alltoall", &from, &to);
    }
    let all = joined(to, comm.peers())?;
    let source = match from.address.is_in_place() {
        true => call.staging.copy_of_source(all),
        false => call.staging.source(joined(from, comm.peers())?),
    };
    if source.len != all.size() {
        let (len, room) = (source.len / comm.peers(), all.size() / comm.peers());
        bail!(
            ERR_TRUNCATE,
            "the blocks to send have {len} bytes, and those to receive {room}"
        );
    }
    let dest = call.staging.dest(all);
    call.args = args_of(to, "Alltoall", comm, true);
    call.collective = Collective::AllToAll { dest, source };
    Ok(())
}

#[inline(always)]
pub fn alltoallv(call: &mut Call, from: impl Blocks, to: impl Blocks) -> Result {
    all_blocks(call, "Alltoallv", &from, &to)
}

#[inline(always)]
pub fn alltoallw(call: &mut Call, from: impl Blocks, to: impl Blocks) -> Result {
    all_blocks(call, "Alltoallw", &from, &to)
}

/// What the processes must agree on: the datatype of `block`, and its size if `is_even`.
#[inline(always)]
fn args_of(block: BufferArgs, call: &'static str, comm: &Comm, is_even: bool) -> CollectiveArgs {
    let size = || Some(shape(block.count, block.datatype).ok()?.size());
    let bytes = is_checked(&comm.runtime).then(size).flatten();
    let mut args = CollectiveArgs::of(call);
    args.bytes = bytes.filter(|_| is_even);
    args.datatype = bytes.filter(|&bytes| bytes > 0).map(|_| block.datatype);
    args
}

/// This process's block, which is in place among `all` or has the size of its place there.
#[inline(always)]
fn own_block(own: BufferArgs, all: &impl Blocks, comm: &Comm) -> Result<UserBuffer> {
    let place = all.get(comm.team().rank(), comm.peers())?;
    if own.address.is_in_place() {
        return Ok(place);
    }
    let own = own.check()?;
    let (len, room) = (own.size(), place.size());
    if len != room {
        bail!(
            ERR_TRUNCATE,
            "this process's own block has {len} bytes, and its place among all blocks {room}"
        );
    }
    Ok(own)
}

/// Lists this process's blocks in a collective that has no regular pattern.
struct Transfers<'a> {
    comm: &'static Comm,
    groups: Option<Groups>,
    exchange: &'a mut Exchange,
    staging: &'a mut Staging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    ToRoot,
    FromRoot,
}

impl<'a> Transfers<'a> {
    #[inline(always)]
    fn of(call: &'a mut Call, pattern: Pattern) -> Self {
        let groups = Groups::of(call.comm);
        // An intercommunicator's groups have no blocks for themselves, and name a root differently.
        let pattern = groups.as_ref().map_or(pattern, |_| Pattern::Any);
        Self {
            comm: call.comm,
            groups,
            exchange: call.collective.make_exchange(pattern),
            staging: &mut call.staging,
        }
    }

    #[inline(always)]
    fn receive(&mut self, peer: usize, buffer: UserBuffer) {
        let (rank, data) = (self.rank_of(peer), self.staging.dest(buffer));
        self.exchange.receive(Block { rank, data });
    }

    #[inline(always)]
    fn send(&mut self, peer: usize, buffer: UserBuffer) {
        let data = self.staging.source(buffer);
        self.send_packed(peer, data);
    }

    #[inline(always)]
    fn send_packed(&mut self, peer: usize, data: Span) {
        let rank = self.rank_of(peer);
        self.exchange.send(Block { rank, data });
    }

    fn send_to_every_peer(&mut self, buffer: UserBuffer) {
        let data = self.staging.source(buffer);
        (0..self.comm.peers()).for_each(|peer| self.send_packed(peer, data));
    }

    #[inline(always)]
    fn rank_of(&self, peer: usize) -> usize {
        (self.groups.as_ref()).map_or(peer, |groups| groups.remote[peer])
    }
}

fn bcast_to_remote_group(call: &mut Call, block: BufferArgs, role: Role) -> Result {
    call.args = CollectiveArgs::of("Bcast");
    let mut transfers = Transfers::of(call, Pattern::Any);
    match role.root {
        Some(root) => transfers.receive(root, block.check()?),
        None if role.is_root => transfers.send_to_every_peer(block.check()?),
        None => {}
    }
    Ok(())
}

/// A gather or a scatter in which only the root knows the lengths of `all` blocks.
fn rooted(
    call: &mut Call,
    name: &'static str,
    direction: Direction,
    own: BufferArgs,
    all: &impl Blocks,
    root: c_int,
) -> Result {
    let (comm, role, peers) = (call.comm, Role::new(call.comm, root)?, call.comm.peers());
    let in_place = (role.root).filter(|_| role.is_root && own.address.is_in_place());
    let partner = role.root.filter(|_| in_place.is_none());
    call.args = match partner {
        Some(_) => args_of(own, name, comm, false).root(root),
        None => CollectiveArgs::of(name).root(root),
    };
    let pattern = match direction {
        Direction::ToRoot => Pattern::ToRoot(root as usize),
        Direction::FromRoot => Pattern::FromRoot(root as usize),
    };
    let mut transfers = Transfers::of(call, pattern);
    for peer in (0..if role.is_root { peers } else { 0 }).filter(|&it| Some(it) != in_place) {
        match direction {
            Direction::ToRoot => transfers.receive(peer, all.get(peer, peers)?),
            Direction::FromRoot => transfers.send(peer, all.get(peer, peers)?),
        }
    }
    match (partner, direction) {
        (Some(root), Direction::ToRoot) => transfers.send(root, own.check()?),
        (Some(root), Direction::FromRoot) => transfers.receive(root, own.check()?),
        (None, _) => {}
    }
    Ok(())
}

fn allgather_from_remote_group(call: &mut Call, own: BufferArgs, all: &impl Blocks) -> Result {
    let (peers, mut transfers) = (call.comm.peers(), Transfers::of(call, Pattern::Any));
    for peer in 0..peers {
        transfers.receive(peer, all.get(peer, peers)?);
    }
    transfers.send_to_every_peer(own.check()?);
    Ok(())
}

fn all_blocks(call: &mut Call, name: &'static str, from: &impl Blocks, to: &impl Blocks) -> Result {
    call.args = CollectiveArgs::of(name);
    let (peers, mut transfers) = (call.comm.peers(), Transfers::of(call, Pattern::AllToAll));
    for peer in 0..peers {
        let incoming = to.get(peer, peers)?;
        transfers.receive(peer, incoming);
        if from.start().is_in_place() {
            let copy = transfers.staging.copy_of_source(incoming);
            transfers.send_packed(peer, copy);
        } else {
            transfers.send(peer, from.get(peer, peers)?);
        }
    }
    Ok(())
}
