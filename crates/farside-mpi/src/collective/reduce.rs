//! Reductions and scans.
#![allow(unsafe_code)]

use std::ffi::c_int;

use farside_core::{Reduction, Scan};

use super::{Role, Terms, buffer_of, exchange};
use crate::argument::{Address, In, Int};
use crate::comm::Comm;
use crate::constants::*;
use crate::datatype::{Data, element_shape};
use crate::error::Outcome;
use crate::handle::Handle;
use crate::op::Operation;

/// This process's operand in a reduction over its own group.
struct Task {
    comm: &'static Comm,
    operation: Operation,
    source: Data,
    scan: Option<Scan>,
}

impl Task {
    fn new(
        terms: Terms,
        from: Address,
        to: Address,
        count: isize,
        datatype: Handle,
        op: Handle,
        comm: Handle,
    ) -> Outcome<Self> {
        let from = if from.is_in_place() { to } else { from };
        let task = Self {
            comm: comm.get()?,
            operation: Operation::new(op, datatype)?,
            source: Data::shaped(from, element_shape(count, datatype)?)?,
            scan: None,
        };
        let (bytes, datatype, op) = (Some(task.source.size()), Some(datatype), Some(op));
        Terms {
            bytes,
            datatype,
            op,
            ..terms
        }
        .check(task.comm)?;
        Ok(task)
    }

    /// # Safety
    /// `dest` has room for the packed result.
    unsafe fn run(&self, dest: *mut u8) -> farside_core::Result<()> {
        let (runtime, team, size) = (
            &self.comm.runtime,
            self.comm.team(),
            self.operation.element_size(),
        );
        let combine = |left: &mut [u8], right: &[u8]| self.operation.combine(left, right);
        let (reduction, count) = (Reduction::custom(size, &combine), self.source.size() / size);
        let packed = self
            .source
            .shape
            .as_bytes()
            .is_none()
            .then(|| self.source.packed());
        let source = packed
            .as_ref()
            .map_or(self.source.as_ptr().cast_const(), |packed| packed.as_ptr());
        // SAFETY: the caller's duty; the standard has the buffers the same or apart.
        unsafe {
            match self.scan {
                Some(scan) => runtime.scan(team, dest, source, count, &reduction, scan),
                None => runtime.reduce(team, dest, source, count, &reduction),
            }
        }
    }

    fn deliver(&self, to: Address) -> Outcome {
        // SAFETY: the result has the operand's shape.
        Data::shaped(to, self.source.shape)?.fill(|dest| unsafe { self.run(dest) })
    }

    fn own_total(&self) -> Outcome<Vec<u8>> {
        let mut total = vec![0; self.source.size()];
        // SAFETY: it has the operand's size.
        unsafe { self.run(total.as_mut_ptr()) }?;
        Ok(total)
    }

    /// The result for every process, which in an intercommunicator is the other group's.
    fn total(&self) -> Outcome<Vec<u8>> {
        let (comm, own) = (self.comm, self.own_total()?);
        if comm.inter.is_none() {
            return Ok(own);
        }
        let mut theirs = vec![0; own.len()];
        let peers = if comm.team().rank() == 0 {
            comm.peers()
        } else {
            0
        };
        // SAFETY: both outlive the exchange.
        let (incoming, outgoing) = unsafe { (buffer_of(&raw mut theirs[..]), buffer_of(&own[..])) };
        exchange(
            comm,
            vec![(0, incoming)],
            (0..peers).map(|rank| (rank, outgoing.clone())).collect(),
        )?;
        Ok(theirs)
    }
}

pub fn reduce(
    from: Address,
    to: Address,
    count: impl Int,
    datatype: Handle,
    op: Handle,
    root: c_int,
    handle: Handle,
) -> Outcome {
    let comm = handle.get()?;
    let role = Role::new(comm, root)?;
    let terms = Terms {
        root: Some(root),
        ..Terms::of("Reduce")
    };
    let Some(root) = role.root else {
        terms.check(comm)?;
        let result = || {
            Outcome::Ok((
                0,
                Data::shaped(to, element_shape(count, datatype)?)?.buffer(),
            ))
        };
        return exchange(
            comm,
            role.is_root
                .then(result)
                .into_iter()
                .collect::<Outcome<_>>()?,
            Vec::new(),
        );
    };
    // Only the root's operand can be in its receive buffer.
    let in_place = if role.is_root { to } else { from };
    let task = Task::new(terms, from, in_place, count.get(), datatype, op, handle)?;
    if role.is_root {
        return task.deliver(to);
    }
    let total = task.own_total()?;
    if comm.inter.is_some() && comm.team().rank() == 0 {
        // SAFETY: the total outlives the exchange.
        let outgoing = unsafe { buffer_of(&total[..]) };
        exchange(comm, Vec::new(), vec![(root, outgoing)])?;
    }
    Ok(())
}

pub fn allreduce(
    from: Address,
    to: Address,
    count: impl Int,
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    let task = Task::new(
        Terms::of("Allreduce"),
        from,
        to,
        count.get(),
        datatype,
        op,
        comm,
    )?;
    if task.comm.inter.is_none() {
        return task.deliver(to);
    }
    Data::shaped(to, task.source.shape)?.unpack(&task.total()?);
    Ok(())
}

pub fn reduce_scatter_block(
    from: Address,
    to: Address,
    count: impl Int,
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    let counts = vec![count.get(); comm.get::<Comm>()?.team().size()];
    scatter_total(from, to, &counts, datatype, op, comm)
}

pub fn reduce_scatter(
    from: Address,
    to: Address,
    counts: In<impl Int>,
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    let counts = counts.array("recvcounts", comm.get::<Comm>()?.team().size())?;
    let counts: Vec<isize> = counts.iter().map(|count| count.get()).collect();
    scatter_total(from, to, &counts, datatype, op, comm)
}

pub fn scan(
    from: Address,
    to: Address,
    count: impl Int,
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    prefix(
        Task::new(Terms::of("Scan"), from, to, count.get(), datatype, op, comm)?,
        to,
        Scan::Inclusive,
    )
}

pub fn exscan(
    from: Address,
    to: Address,
    count: impl Int,
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    prefix(
        Task::new(
            Terms::of("Exscan"),
            from,
            to,
            count.get(),
            datatype,
            op,
            comm,
        )?,
        to,
        Scan::Exclusive,
    )
}

fn prefix(mut task: Task, to: Address, scan: Scan) -> Outcome {
    task.scan = Some(scan);
    match (task.comm.intra()?.rank(), scan) {
        // The first process has no result, and need give no buffer.
        (0, Scan::Exclusive) => task.own_total().map(drop),
        _ => task.deliver(to),
    }
}

fn scatter_total(
    from: Address,
    to: Address,
    counts: &[isize],
    datatype: Handle,
    op: Handle,
    comm: Handle,
) -> Outcome {
    let sum = |counts: &[isize]| {
        counts.iter().try_fold(0isize, |sum, count| {
            Outcome::Ok(sum.saturating_add_unsigned(count.natural(ERR_COUNT, "a count")?))
        })
    };
    let task = Task::new(
        Terms::of("Reduce_scatter"),
        from,
        to,
        sum(counts)?,
        datatype,
        op,
        comm,
    )?;
    let rank = task.comm.team().rank();
    let before = element_shape(sum(&counts[..rank])?, datatype)?.size();
    Data::shaped(to, element_shape(counts[rank], datatype)?)?.unpack(&task.total()?[before..]);
    Ok(())
}
