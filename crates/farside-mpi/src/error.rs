//! Why a call fails, and MPI's error classes.
//!
//! An error code is its class. `MPI_Error_string` adds the cause of the thread's latest error, if
//! that was of the same class.

use std::cell::RefCell;
use std::ffi::c_int;
use std::fmt::Display;

use farside_core::{Error, ErrorKind};

use crate::argument::Out;
use crate::comm::Comm;
use crate::constants::*;
use crate::handle::{Handle, Ref};

pub type Outcome<T = ()> = Result<T, Fault>;

/// A failed call. One pointer wide, so that outcomes travel in registers.
pub struct Fault(pub Box<Cause>);

pub struct Cause {
    pub class: c_int,
    pub message: String,
    /// Whose handler hears of it, if not that of the call's own window or communicator.
    pub object: Option<Handle>,
    /// Keeps that alive, where only a finished request still did.
    held: Option<Ref<Comm>>,
    /// Other processes are left waiting, so no handler can carry on.
    pub ends_job: bool,
}

thread_local! {
    static LATEST: RefCell<(c_int, String)> = const { RefCell::new((SUCCESS, String::new())) };
}

/// Returns a fault of some class with a formatted message, which is made out of line.
macro_rules! refuse {
    ($class:ident, $($message:tt)*) => {
        $crate::error::refuse!($crate::constants::$class => $($message)*)
    };
    ($class:expr => $($message:tt)*) => {
        return Err($crate::error::out_of_line(move || {
            $crate::error::Fault::new($class, format_args!($($message)*))
        }))
    };
}
pub(crate) use refuse;

#[cold]
#[inline(never)]
pub fn out_of_line(make: impl FnOnce() -> Fault) -> Fault {
    make()
}

impl Fault {
    #[cold]
    pub fn new(class: c_int, message: impl Display) -> Self {
        Self(Box::new(Cause {
            class,
            message: message.to_string(),
            object: None,
            held: None,
            ends_job: false,
        }))
    }

    /// Sends it to the handler of `object`, unless it has one already.
    pub fn on(mut self, object: Handle) -> Self {
        self.0.object.get_or_insert(object);
        self
    }

    /// Sends it to the handler of a communicator that the program may have freed.
    pub fn on_held(mut self, comm: &Ref<Comm>) -> Self {
        self.0.held = Some(comm.clone());
        self.on(comm.handle())
    }
}

impl From<Error> for Fault {
    #[cold]
    #[inline(never)]
    fn from(error: Error) -> Self {
        let class = match error.kind() {
            ErrorKind::NoSuchPe { .. } | ErrorKind::NoSuchRank { .. } => ERR_RANK,
            ErrorKind::Epoch(_) => ERR_RMA_SYNC,
            ErrorKind::OutsideRegion { .. } | ErrorKind::Refused { .. } => ERR_RMA_RANGE,
            ErrorKind::Attachment(_) => ERR_RMA_ATTACH,
            ErrorKind::Flavor(_) => ERR_RMA_FLAVOR,
            ErrorKind::NotSharable => ERR_RMA_SHARED,
            ErrorKind::Truncated { .. } => ERR_TRUNCATE,
            ErrorKind::NoLocalMemory { .. } => ERR_NO_MEM,
            ErrorKind::OutOfMemory { .. } | ErrorKind::NoWorkspace { .. } => ERR_NO_MEM,
            ErrorKind::Mismatch { .. } | ErrorKind::Disagreement(_) => ERR_NOT_SAME,
            ErrorKind::Invalid(_) => ERR_ARG,
            _ => ERR_OTHER,
        };
        let mut fault = Self::new(class, &error);
        fault.0.ends_job = error.ends_job();
        fault
    }
}

pub fn class_name(class: c_int) -> Option<&'static str> {
    let known = CLASSES.iter().find(|known| known.0 == class);
    known.map(|known| known.1)
}

pub fn remember(class: c_int, description: &str) {
    // A thread that is being destroyed has nowhere to keep it.
    let _ = LATEST.try_with(|latest| latest.replace((class, description.to_owned())));
}

pub fn error_class(code: c_int, class: Out<c_int>) -> Outcome {
    known_name(code)?;
    class.set("errorclass", code)
}

pub fn error_string(code: c_int, string: Out<u8>, len: Out<c_int>) -> Outcome {
    let name = known_name(code)?;
    let latest = LATEST.try_with(|latest| latest.borrow().clone());
    let text = match latest {
        Ok((class, description)) if class == code && code != SUCCESS => description,
        _ => name.to_owned(),
    };
    let written = string.set_text("string", text.as_bytes(), MAX_ERROR_STRING as usize)?;
    len.set("resultlen", written)
}

fn known_name(code: c_int) -> Outcome<&'static str> {
    class_name(code).ok_or_else(|| Fault::new(ERR_ARG, format_args!("{code} is no error code")))
}
