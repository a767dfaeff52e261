//! Reductions and scans.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ops::Range;
use std::rc::Rc;

use farside_core::collective::{
    Block, Collective, Contribution, Recipients, Reduction, Scan, Span,
};

use super::call::{Call, Groups, UserOperator};
use super::terms::{CollectiveArgs, Role};
use crate::argument::{Address, In, Int};
use crate::constants::*;
use crate::datatype::{BufferArgs, Datatype, UserBuffer, element_shape};
use crate::error::Result;
use crate::object::Object;
use crate::op::{Operation, UserOp};

#[inline(always)]
pub fn reduce(call: &mut Call, from: Address, to: BufferArgs, op: Handle, root: c_int) -> Result {
    let role = Role::new(call.comm, root)?;
    call.args = CollectiveArgs::of("Reduce").root(root);
    let Some(root) = role.root else {
        return reduce_from_remote_group(call, role.is_root.then_some(to));
    };
    // Only the root's operand can be in its receive buffer.
    let address = if role.is_root { to.address } else { from };
    let operand = Operand::new(call, from, BufferArgs { address, ..to }, op)?;
    call.collective = match Groups::of(call.comm) {
        None if role.is_root => operand.within(dest_of(call, to)?, Recipients::Root(root)),
        None => operand.within(Span::default(), Recipients::Root(root)),
        Some(groups) => {
            let parts = vec![(groups.remote[root], 0..operand.source.len)];
            operand.across(groups, parts, None)
        }
    };
    Ok(())
}

#[inline(always)]
pub fn allreduce(call: &mut Call, from: Address, to: BufferArgs, op: Handle) -> Result {
    call.args = CollectiveArgs::of("Allreduce");
    let (operand, dest) = (Operand::new(call, from, to, op)?, dest_of(call, to)?);
    let Some(groups) = Groups::of(call.comm) else {
        call.collective = operand.within(dest, Recipients::All);
        return Ok(());
    };
    let parts = Vec::from_iter(groups.remote.iter().map(|&rank| (rank, 0..dest.len)));
    call.collective = operand.across(groups, parts, Some(dest));
    Ok(())
}

pub fn reduce_scatter_block(call: &mut Call, from: Address, to: BufferArgs, op: Handle) -> Result {
    let counts = std::iter::repeat_n(to.count, call.comm.team().size());
    scatter_result(call, from, to.address, counts, to.datatype, op)
}

pub fn reduce_scatter(
    call: &mut Call,
    from: Address,
    to: Address,
    counts: In<impl Int>,
    datatype: Handle,
    op: Handle,
) -> Result {
    let counts = counts.array("recvcounts", call.comm.team().size())?.iter();
    scatter_result(call, from, to, counts.map(|it| it.get()), datatype, op)
}

#[inline(always)]
pub fn scan(call: &mut Call, from: Address, to: BufferArgs, op: Handle) -> Result {
    call.comm.intra()?;
    call.args = CollectiveArgs::of("Scan");
    let (operand, dest) = (Operand::new(call, from, to, op)?, dest_of(call, to)?);
    call.collective = operand.within(dest, Recipients::Prefixes(Scan::Inclusive));
    Ok(())
}

#[inline(always)]
pub fn exscan(call: &mut Call, from: Address, to: BufferArgs, op: Handle) -> Result {
    let rank = call.comm.intra()?.rank();
    call.args = CollectiveArgs::of("Exscan");
    let operand = Operand::new(call, from, to, op)?;
    let dest = match rank {
        // It has no result, and need not pass a buffer.
        0 => Span::default(),
        _ => dest_of(call, to)?,
    };
    call.collective = operand.within(dest, Recipients::Prefixes(Scan::Exclusive));
    Ok(())
}

/// This process's operand and its operator.
struct Operand {
    source: Span,
    reduction: Reduction<'static>,
}

impl Operand {
    /// It is at `from`, or else in place in `to`, which gives its count and datatype.
    #[inline(always)]
    fn new(call: &mut Call, from: Address, to: BufferArgs, op: Handle) -> Result<Self> {
        let reduction = match Operation::new(op, to.datatype)? {
            Operation::BuiltIn(kernel, size) => Reduction::of_kernel(size, kernel),
            Operation::User(..) => user_reduction(call, op, to.datatype)?,
        };
        let from = if from.is_in_place() { to.address } else { from };
        let source = (call.staging).source(UserBuffer::new(from, to.element_shape()?)?);
        let args = &mut call.args;
        (args.bytes, args.datatype, args.op) = (Some(source.len), Some(to.datatype), Some(op));
        Ok(Self { source, reduction })
    }

    /// The reduction of an intracommunicator.
    #[inline(always)]
    fn within(self, dest: Span, to: Recipients) -> Collective<'static> {
        Collective::Reduce {
            dest,
            source: self.source,
            reduction: self.reduction,
            to,
        }
    }

    /// That of an intercommunicator: `parts` of the local group's result go to the remote group,
    /// whose first process sends what goes to `dest`.
    #[inline(always)]
    fn across(
        self,
        groups: Groups,
        parts: Vec<(usize, Range<usize>)>,
        dest: Option<Span>,
    ) -> Collective<'static> {
        let rank = groups.remote[0];
        Collective::ReduceAcross {
            contribution: Some(Contribution {
                members: groups.local,
                source: self.source,
                reduction: self.reduction,
                parts,
            }),
            receives: Vec::from_iter(dest.map(|data| Block { rank, data })),
        }
    }
}

/// Where the core writes a result that goes `to` the program's buffer.
#[inline(always)]
fn dest_of(call: &mut Call, to: BufferArgs) -> Result<Span> {
    let buffer = UserBuffer::new(to.address, to.element_shape()?)?;
    Ok(call.staging.dest(buffer))
}

/// The reduction is valid for as long as `call` lives.
#[inline(never)]
fn user_reduction(call: &mut Call, op: Handle, datatype: Handle) -> Result<Reduction<'static>> {
    let operation = Operation::new(op, datatype)?;
    let (size, commutes) = (operation.element_size(), operation.commutes());
    let held = (UserOp::hold(op)?, Datatype::hold(datatype)?);
    let operator: UserOperator = Rc::new(move |left, right| {
        let _held = &held;
        operation.combine(left, right)
    });
    // SAFETY: the closure does not move, and a call keeps it together with the reduction.
    let combine = unsafe { &*Rc::as_ptr(&operator) };
    call.operator = Some(operator);
    Ok(match commutes {
        true => Reduction::commutative(size, combine),
        false => Reduction::custom(size, combine),
    })
}

/// On the root's side of an intercommunicator, where only the root has a `result`.
fn reduce_from_remote_group(call: &mut Call, result: Option<BufferArgs>) -> Result {
    let mut receives = Vec::new();
    if let Some((to, groups)) = result.zip(Groups::of(call.comm)) {
        let (rank, data) = (groups.remote[0], dest_of(call, to)?);
        receives.push(Block { rank, data });
    }
    call.collective = Collective::ReduceAcross {
        contribution: None,
        receives,
    };
    Ok(())
}

fn scatter_result(
    call: &mut Call,
    from: Address,
    to: Address,
    counts: impl ExactSizeIterator<Item = isize>,
    datatype: Handle,
    op: Handle,
) -> Result {
    let (rank, mut offsets) = (
        call.comm.team().rank(),
        Vec::with_capacity(counts.len() + 1),
    );
    offsets.push(0usize);
    for (index, count) in counts.enumerate() {
        offsets.push(offsets[index].saturating_add(count.non_negative(ERR_COUNT, "a count")?));
    }
    let total = offsets[offsets.len() - 1].min(isize::MAX as usize) as isize;
    call.args = CollectiveArgs::of("Reduce_scatter");
    let operand = Operand::new(call, from, BufferArgs::new(to, total, datatype), op)?;
    let count = (offsets[rank + 1] - offsets[rank]) as isize;
    let own = UserBuffer::new(to, element_shape(count, datatype)?)?;
    let len = operand.source.len;
    let item = len.checked_div(total as usize).unwrap_or(0);
    offsets.iter_mut().for_each(|offset| *offset *= item);
    if let Some(groups) = Groups::of(call.comm) {
        // Only the remote group knows its own counts, so each of its processes gets the whole result.
        let whole = call.staging.dest_within(own, offsets[rank], len);
        let parts = groups.remote.iter().map(|&rank| (rank, 0..len)).collect();
        call.collective = operand.across(groups, parts, Some(whole));
        return Ok(());
    }
    let dest = match from.is_in_place() {
        true => call.staging.copy_for_dest(own),
        false => call.staging.dest(own),
    };
    call.collective = operand.within(dest, Recipients::Parts(offsets));
    Ok(())
}
