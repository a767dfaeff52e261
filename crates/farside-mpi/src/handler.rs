//! Error handlers, and raising a fault on one.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::Mutex;

use crate::argument::{Callback, Out};
use crate::comm::Comm;
use crate::constants::*;
use crate::error::{self, Cause, Fault, Outcome, refuse};
use crate::handle::{Handle, Kind, Object, Ref, lock};
use crate::setup;
use crate::window::Win;

pub enum Errhandler {
    Fatal,
    Return,
    /// The program's own, for objects of one kind.
    User(Callback, Kind),
}

/// An object's handler. Until one is set, errors are fatal.
#[derive(Default)]
pub struct Choice(Mutex<Option<Ref<Errhandler>>>);

/// An object that has a handler.
pub trait Handled: Object {
    fn errhandler(&self) -> &Choice;
}

impl Object for Errhandler {
    const KIND: Kind = Kind::Errhandler;
    const NOUN: &'static str = "error handler";
    const CLASS: c_int = ERR_ERRHANDLER;
    const NULL: Handle = ERRHANDLER_NULL;

    fn predefined(handle: Handle) -> Option<&'static Self> {
        match handle {
            ERRORS_ARE_FATAL | ERRORS_ABORT => Some(&Self::Fatal),
            ERRORS_RETURN => Some(&Self::Return),
            _ => None,
        }
    }
}

impl Choice {
    fn get(&self) -> Option<Ref<Errhandler>> {
        lock(&self.0).clone()
    }
}

impl Clone for Choice {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.get()))
    }
}

/// Tells the handler of `object` that `call` failed. Returns the error code, if the handler returns.
#[cold]
#[inline(never)]
pub fn raise(fault: Fault, call: &'static str, object: Handle) -> c_int {
    let Cause { class, .. } = *fault.0;
    let name = error::class_name(class).map_or_else(|| format!("error {class}"), str::to_owned);
    let description = format!("{call}: {} ({name})", fault.0.message);
    let chosen = choose(fault.0.object.unwrap_or(object)).filter(|_| !fault.0.ends_job);
    let Some((mut object, handler)) = chosen else {
        setup::die(description);
    };
    error::remember(class, &description);
    match *handler {
        Errhandler::Fatal => setup::die(description),
        Errhandler::Return => {}
        // SAFETY: the handlers of communicators and of windows both have this type.
        Errhandler::User(callback, _) => unsafe {
            type Function = unsafe extern "C" fn(*mut Handle, *mut c_int, ...);
            callback.function::<Function>()(&mut object, &mut { class });
        },
    }
    class
}

/// The object that hears of an error, and its handler. An error with no object goes to
/// `MPI_COMM_SELF`, or, as before MPI 4, to `MPI_COMM_WORLD` if only that has a handler set.
fn choose(object: Handle) -> Option<(Handle, Ref<Errhandler>)> {
    let of = |object: Handle| {
        let of_comm = || object.find().map(Comm::errhandler);
        let choice = object.find().map(Win::errhandler).or_else(of_comm)?;
        Some(choice.get().map(|handler| (object, handler)))
    };
    match of(object) {
        Some(chosen) if object != COMM_SELF => chosen,
        _ => of(COMM_SELF)?.or_else(|| of(COMM_WORLD)?),
    }
}

pub fn create_errhandler<T: Handled>(function: Callback, handler: Out<Handle>) -> Outcome {
    if function.is(0) {
        refuse!(ERR_ARG, "the handler's function is NULL");
    }
    Handle::give(Errhandler::User(function, T::KIND), "errhandler", handler)
}

pub fn set_errhandler<T: Handled>(object: Handle, handler: Handle) -> Outcome {
    let (object, handler) = (object.get::<T>()?, handler.hold::<Errhandler>()?);
    if matches!(*handler, Errhandler::User(_, kind) if kind != T::KIND) {
        refuse!(ERR_ERRHANDLER, "the handler was not made for a {}", T::NOUN);
    }
    *lock(&object.errhandler().0) = Some(handler);
    Ok(())
}

pub fn get_errhandler<T: Handled>(object: Handle, handler: Out<Handle>) -> Outcome {
    let chosen = object.get::<T>()?.errhandler().get();
    handler.require("errhandler", 1)?;
    handler.set(
        "errhandler",
        chosen.map_or(ERRORS_ARE_FATAL, |chosen| chosen.give()),
    )
}

pub fn call_errhandler<T: Handled>(object: Handle, code: c_int) -> Outcome {
    object.get::<T>()?;
    let call = match T::KIND {
        Kind::Win => "MPI_Win_call_errhandler",
        _ => "MPI_Comm_call_errhandler",
    };
    raise(
        Fault::new(code, "the program reports an error"),
        call,
        object,
    );
    Ok(())
}

pub fn errhandler_free(handler: Out<Handle>) -> Outcome {
    Handle::free::<Errhandler>("errhandler", handler)
}
