//! Contexts and sessions.
//!
//! The core orders and completes all of a PE's operations together, and batches whenever it can.
//! So a context is only a numbering of the PEs, and options and sessions change nothing.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_long};

use farside_core::Team;

use crate::call::{Call, Outcome, Refusal, refuse, store};
use crate::constants::{
    CTX_DEFAULT, CTX_INVALID, CTX_NOSTORE, CTX_PRIVATE, CTX_SERIALIZED, CTX_SESSION_TOTAL_OPS,
    TEAM_INVALID, TEAM_WORLD,
};
use crate::handles::Handles;
use crate::team::TeamHandle;

static CONTEXTS: Handles<Context> = Handles::new();

struct Context {
    team: TeamHandle,
    /// The team itself, which outlives its contexts. Absent for the world, whose numbers stay.
    members: Option<&'static Team>,
}

/// `shmem_ctx_t`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ContextHandle(pub usize);

/// `shmem_ctx_session_config_t`.
#[repr(C)]
pub struct SessionConfig {
    total_ops: usize,
}

impl ContextHandle {
    /// The world's number for the PE that this context calls `pe`. For the default context, the
    /// core checks that it exists.
    #[inline(always)]
    pub fn world_pe(self, call: Call, pe: c_int) -> usize {
        if self == CTX_DEFAULT {
            pe as usize
        } else {
            self.translate(call.bare(), pe)
        }
    }

    /// Ends the job unless this is a live context. False for `SHMEM_CTX_INVALID`.
    #[inline(always)]
    pub fn exists(self, call: Call) -> bool {
        if self != CTX_DEFAULT && self != CTX_INVALID && CONTEXTS.get(self.0).is_none() {
            call.bare().fail(self.unknown());
        }
        self != CTX_INVALID
    }

    #[inline(never)]
    fn translate(self, call: Call, pe: c_int) -> usize {
        let found = CONTEXTS
            .get(self.0)
            .and_then(|context| match context.members {
                None => Some(pe as usize),
                Some(team) => team.world_pe(pe as usize),
            });
        found.unwrap_or_else(|| self.cannot_translate(call, pe))
    }

    #[cold]
    #[inline(never)]
    fn cannot_translate(self, call: Call, pe: c_int) -> ! {
        match CONTEXTS.get(self.0).and_then(|context| context.members) {
            Some(team) => call.fail(format_args!(
                "PE {pe} does not exist: the context's team has PEs 0 to {}",
                team.size() - 1
            )),
            None => call.fail(self.unknown()),
        }
    }

    fn team(self) -> Outcome<TeamHandle> {
        match self {
            CTX_DEFAULT => Ok(TEAM_WORLD),
            _ => Ok(CONTEXTS.get(self.0).ok_or_else(|| self.unknown())?.team),
        }
    }

    #[cold]
    fn unknown(self) -> Refusal {
        Refusal::Mistake(match self {
            CTX_INVALID => "the context is SHMEM_CTX_INVALID".to_owned(),
            Self(handle) => format!("context {handle:#x} has been destroyed, or was never created"),
        })
    }
}

pub unsafe fn create(call: Call, options: c_long, ctx: *mut ContextHandle) -> c_int {
    // SAFETY: the entries' contract.
    unsafe { create_in_team(call, TEAM_WORLD, options, ctx) }
}

pub unsafe fn create_in_team(
    call: Call,
    team: TeamHandle,
    options: c_long,
    ctx: *mut ContextHandle,
) -> c_int {
    call.status(|runtime| {
        // SAFETY: the entries' contract.
        let answer = |handle| unsafe { store("ctx", ctx, handle) };
        answer(CTX_INVALID)?;
        let members = Some(team.find_unless_invalid(runtime)?).filter(|_| team != TEAM_WORLD);
        if options & !(CTX_SERIALIZED | CTX_PRIVATE | CTX_NOSTORE) != 0 {
            refuse!("the options {options:#x} include one that is not a SHMEM_CTX_ option");
        }
        let handle = ContextHandle(CONTEXTS.insert(Context { team, members }));
        team.adopt(handle);
        answer(handle)
    })
}

pub fn destroy(call: Call, ctx: ContextHandle) {
    call.or_fail(|runtime| {
        match ctx {
            CTX_INVALID => {}
            CTX_DEFAULT => refuse!("SHMEM_CTX_DEFAULT cannot be destroyed"),
            _ => {
                ctx.team()?.disown(ctx);
                runtime.quiet();
                forget(ctx);
            }
        }
        Ok(())
    })
}

pub unsafe fn get_team(call: Call, ctx: ContextHandle, team: *mut TeamHandle) -> c_int {
    call.status(|_| {
        // SAFETY: the entries' contract.
        let answer = |handle| unsafe { store("team", team, handle) };
        answer(TEAM_INVALID)?;
        if ctx == CTX_INVALID {
            Err(Refusal::Expected)
        } else {
            answer(ctx.team()?)
        }
    })
}

pub fn session_start(
    call: Call,
    ctx: ContextHandle,
    _options: c_long,
    config: *const SessionConfig,
    mask: c_long,
) {
    call.runtime();
    if ctx.exists(call) {
        call.require("config", config, (mask & CTX_SESSION_TOTAL_OPS) as usize);
    }
}

pub fn session_stop(call: Call, ctx: ContextHandle) {
    call.runtime();
    ctx.exists(call);
}

pub fn forget(ctx: ContextHandle) {
    CONTEXTS.remove(ctx.0);
}

pub fn forget_all() {
    CONTEXTS.clear();
}
