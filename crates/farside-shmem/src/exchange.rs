//! The sparse exchange of `shmemx.h`. These few functions have no types or twins to generate, so
//! are exported from here.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::Mutex;

use farside_core::exchange::{Block, Cause, DEFAULT_LIMIT, Exchange};
use farside_core::{ErrorKind, Runtime, Team, c_call};

use crate::call::{Call, Outcome, Refusal, refuse, store};
use crate::handles::Handles;
use crate::team::TeamHandle;

const ERR_ARGUMENT: c_int = 1;
const ERR_OWNER: c_int = 2;
const ERR_SENDER: c_int = 3;
const ERR_PEERS: c_int = 4;
const ERR_MEMORY: c_int = 5;

static EXCHANGES: Handles<(TeamHandle, Mutex<Exchange>)> = Handles::new();

/// `shmemx_exchange_t`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
struct Handle(usize);

const INVALID: Handle = Handle(0);

type Owner = unsafe extern "C" fn(u64, *mut c_void) -> c_int;

#[unsafe(no_mangle)]
unsafe extern "C" fn shmemx_exchange_create(
    team: TeamHandle,
    max_message: usize,
    x: *mut Handle,
) -> c_int {
    let _call = c_call!("shmemx_exchange_create");
    let call = Call::new(c"shmemx_exchange_create");
    let create = |runtime| {
        if x.is_null() {
            // The other members would get an exchange in which this one can never take part.
            call.fail("x is NULL");
        }
        // SAFETY: the entries' contract.
        unsafe { store("x", x, INVALID) }?;
        let limit = if max_message == 0 {
            DEFAULT_LIMIT
        } else {
            max_message
        };
        let exchange = Exchange::new(runtime, team.find_unless_invalid(runtime)?, limit, 1)?;
        // SAFETY: as above.
        unsafe {
            store(
                "x",
                x,
                Handle(EXCHANGES.insert((team, Mutex::new(exchange)))),
            )
        }
    };
    call.or_return(ERR_ARGUMENT, |runtime| create(runtime).map(|()| 0))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shmemx_exchange(
    x: Handle,
    send: *const Block,
    n_send: usize,
    owner: Option<Owner>,
    arg: *mut c_void,
    received: *mut *const Block,
    n_received: *mut usize,
) -> c_int {
    let _call = c_call!("shmemx_exchange");
    let has_results = !received.is_null() && !n_received.is_null();
    let give = |blocks: &[Block]| {
        if has_results {
            let first = blocks.first().map_or(std::ptr::null(), |_| blocks.as_ptr());
            // SAFETY: the entries' contract.
            unsafe { (*received, *n_received) = (first, blocks.len()) };
        }
    };
    give(&[]);
    x.with(Call::new(c"shmemx_exchange"), |exchange, runtime, team| {
        if !has_results || (n_send > 0 && (send.is_null() || owner.is_none())) {
            exchange.start_failing(runtime, team)?;
            exchange.finish(runtime, team)?;
        } else {
            let owner = owner.unwrap_or(nobody);
            // SAFETY: the entries' contract.
            unsafe {
                let owner = move |patch| owner(patch, arg) as isize;
                exchange.round(runtime, team, elements(send, n_send), owner)?;
            }
        }
        give(exchange.received());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shmemx_exchange_set_peers(
    x: Handle,
    peers: *const c_int,
    n_peers: usize,
) -> c_int {
    let _call = c_call!("shmemx_exchange_set_peers");
    x.with(
        Call::new(c"shmemx_exchange_set_peers"),
        |exchange, runtime, team| {
            // SAFETY: the entries' contract.
            let listed =
                (n_peers == 0 || !peers.is_null()).then(|| unsafe { elements(peers, n_peers) });
            let ranks =
                listed.map(|peers| peers.iter().map(|&peer| peer as isize).collect::<Vec<_>>());
            exchange.set_peers(runtime, team, ranks.as_deref())
        },
    )
}

#[unsafe(no_mangle)]
extern "C" fn shmemx_exchange_clear_peers(x: Handle) -> c_int {
    let _call = c_call!("shmemx_exchange_clear_peers");
    x.with(
        Call::new(c"shmemx_exchange_clear_peers"),
        Exchange::clear_peers,
    )
}

#[unsafe(no_mangle)]
extern "C" fn shmemx_exchange_destroy(x: Handle) {
    let _call = c_call!("shmemx_exchange_destroy");
    Call::new(c"shmemx_exchange_destroy").or_fail(|_| {
        if x != INVALID {
            drop(x.find()?.1.try_lock().map_err(|_| x.in_use())?);
            EXCHANGES.remove(x.0);
        }
        Ok(())
    });
}

pub fn forget_all() {
    EXCHANGES.clear();
}

impl Handle {
    /// Runs a collective call, and gives its error code. Only the PE at fault says why.
    fn with(
        self,
        call: Call,
        body: impl FnOnce(&mut Exchange, &Runtime, &Team) -> farside_core::Result<()>,
    ) -> c_int {
        call.or_return(ERR_ARGUMENT, |runtime| {
            let (team, exchange) = self.find()?;
            let team = team.find(runtime)?;
            let mut exchange = exchange.try_lock().map_err(|_| self.in_use())?;
            let Err(error) = body(&mut exchange, runtime, team) else {
                return Ok(0);
            };
            let &ErrorKind::Exchange(fault) = error.kind() else {
                return Err(error.into());
            };
            if fault.rank == team.rank() {
                call.say(fault);
            }
            Ok(match fault.cause {
                Cause::Argument | Cause::NoData { .. } => ERR_ARGUMENT,
                Cause::NoSuchOwner { .. } => ERR_OWNER,
                Cause::ForeignSender { .. } => ERR_SENDER,
                Cause::NoSuchPeer { .. } | Cause::UnlistedPeer { .. } => ERR_PEERS,
                Cause::OutOfMemory { .. } => ERR_MEMORY,
            })
        })
    }

    fn find(self) -> Outcome<&'static (TeamHandle, Mutex<Exchange>)> {
        match EXCHANGES.get(self.0) {
            Some(found) => Ok(found),
            None => refuse!(
                "exchange {:#x} has been destroyed, or was never created",
                self.0
            ),
        }
    }

    fn in_use(self) -> Refusal {
        Refusal::Mistake(format!("exchange {:#x} is in use by another call", self.0))
    }
}

/// Stands for a NULL `owner`, which a round without blocks may have.
extern "C" fn nobody(_: u64, _: *mut c_void) -> c_int {
    -1
}

/// # Safety
/// `count` elements are readable at `first`, which may be null if there are none.
unsafe fn elements<'a, T>(first: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        // SAFETY: the caller's duty.
        _ => unsafe { std::slice::from_raw_parts(first, count) },
    }
}
