//! Barrier, allreduce and scan.

use std::collections::HashMap;
use std::ffi::c_int;

use farside_boot::sys::lock;
use farside_core::port::{Collective, Operands, OwnedId};

use crate::call::{Out, Outcome, exports, rank, refuse, required};
use crate::setup::{Library, library};
use crate::types::{ATOMIC_LAST, Cid, arithmetic};

const BARRIER: c_int = 1;
const ALLREDUCE: c_int = 3;
const MAXVAL: c_int = 7;
const ATOMIC_SUM: c_int = 3;

/// Keeps these requests apart from those of the rendezvous calls.
const FIRST_REQUEST: u64 = 1 << 63;

/// The collectives that are set up and not yet joined.
#[derive(Default)]
pub struct Requests {
    made: u64,
    waiting: HashMap<u64, Request>,
}

#[derive(Clone)]
pub struct Request {
    members: Vec<usize>,
    kind: c_int,
    id: OwnedId,
}

exports! {
    fn photon_collective_comm_create(active: *const c_int, count: c_int, total: c_int, comm: Out<usize>) {
        let (library, comm) = (library()?, required("comm", comm)?);
        let members = members(library, active, count, total)?;
        library.collectives.prepare(&members)?;
        // No call takes the handle: the list of members is what names them.
        comm.write(members.len());
        Ok(())
    }

    fn photon_collective_init(kind: c_int, local: Cid, request: Out<u64>, _flags: c_int) {
        let library = library()?;
        set_up(library, (0..library.runtime.n_pes()).collect(), kind, local, request)
    }

    fn photon_collective_init_new_comm(
        active: *const c_int,
        count: c_int,
        total: c_int,
        kind: c_int,
        local: Cid,
        request: Out<u64>,
        _flags: c_int,
    ) {
        let library = library()?;
        set_up(library, members(library, active, count, total)?, kind, local, request)
    }

    fn photon_collective_join(
        request: u64,
        source: usize,
        dest: usize,
        count: c_int,
        datatype: c_int,
        op: *const c_int,
    ) {
        let library = library()?;
        let known = lock(&library.collective_requests).waiting.get(&request).cloned();
        let Some(Request { members, kind, id }) = known else {
            refuse!("request {request} is not that of a collective, or has been joined");
        };
        // Each kind that blocks is followed by its twin that does not.
        let blocks = kind % 2 == 1;
        let collective = match kind - c_int::from(!blocks) {
            BARRIER => Collective::Barrier,
            ALLREDUCE => Collective::Reduce(operands(source, dest, count, datatype, op)?),
            _ => Collective::Scan(operands(source, dest, count, datatype, op)?),
        };
        // SAFETY: the program keeps its buffers until the event.
        unsafe { library.collectives.start(&members, collective, id, blocks) }?;
        take_request(library, request);
        Ok(())
    }
}

pub fn take_request(library: &Library, request: u64) -> Option<Request> {
    lock(&library.collective_requests).waiting.remove(&request)
}

fn set_up(
    library: &Library,
    members: Vec<usize>,
    kind: c_int,
    local: Cid,
    request: Out<u64>,
) -> Outcome {
    let request = required("request", request)?;
    if !(BARRIER..MAXVAL).contains(&kind) {
        refuse!("{kind} is not a photon_coll");
    }
    // SAFETY: the program passes a valid ID, which is copied here.
    let id = unsafe { local.id() }?;
    library.port.check_id(id)?;
    library.collectives.prepare(&members)?;
    let mut requests = lock(&library.collective_requests);
    let number = *request.write(FIRST_REQUEST + requests.made);
    requests.made += 1;
    let id = id.into();
    requests
        .waiting
        .insert(number, Request { members, kind, id });
    Ok(())
}

fn members(
    library: &Library,
    active: *const c_int,
    count: c_int,
    total: c_int,
) -> Outcome<Vec<usize>> {
    let size = library.runtime.n_pes();
    if rank(total) != size || !(1..=size).contains(&rank(count)) {
        refuse!("num_active is {count} and total is {total}, but the job has {size} processes");
    }
    required("active", (!active.is_null()).then_some(()))?;
    // SAFETY: the program passes that many ranks.
    let active = unsafe { std::slice::from_raw_parts(active, count as usize) };
    Ok(active.iter().copied().map(rank).collect())
}

fn operands(
    source: usize,
    dest: usize,
    count: c_int,
    datatype: c_int,
    op: *const c_int,
) -> Outcome<Operands> {
    let op = match op as usize {
        0 => ATOMIC_SUM,
        // The constant itself, cast to a pointer.
        value if value <= ATOMIC_LAST as usize => value as c_int,
        // SAFETY: the program passes a pointer to an operator.
        _ => unsafe { op.read_unaligned() },
    };
    let (scalar, op) = arithmetic(datatype, op)?;
    match usize::try_from(count) {
        Ok(1..) if source == 0 || dest == 0 => refuse!("in or out is NULL"),
        Ok(count) => Ok(Operands {
            dest,
            source,
            count,
            scalar,
            op,
        }),
        Err(_) => refuse!("the count is {count}"),
    }
}
