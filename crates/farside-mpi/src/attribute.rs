//! The names and attributes of communicators, datatypes and windows. No lock is held during a
//! callback, so callbacks may call MPI.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Mutex;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use crate::argument::{Address, Callback, In, Out};
use crate::constants::*;
use crate::error::{Outcome, refuse};
use crate::handle::{Handle, Kind, Object, lock};

/// Above the predefined keys.
const FIRST_KEY: c_int = 1024;

static KEYVALS: Mutex<BTreeMap<c_int, Keyval>> = Mutex::new(BTreeMap::new());
static NEXT_KEY: AtomicI32 = AtomicI32::new(FIRST_KEY);

/// An object that has a name and attributes.
pub trait Labelled: Object {
    fn labels(&self) -> &Labels;

    /// The value of a predefined attribute.
    fn built_in(&self, _key: c_int) -> Option<usize> {
        None
    }
}

#[derive(Default)]
pub struct Labels {
    name: Mutex<Vec<u8>>,
    /// In the order of their setting. Each has its own copy of the keyval, which may be freed first.
    attributes: Mutex<Vec<(Keyval, usize)>>,
}

#[derive(Clone, Copy)]
struct Keyval {
    key: c_int,
    kind: Kind,
    copy: Callback,
    delete: Callback,
    state: Address,
}

impl Labels {
    pub fn named(name: &str) -> Self {
        Self {
            name: Mutex::new(name.into()),
            ..Self::default()
        }
    }

    fn find(&self, key: c_int) -> Option<(Keyval, usize)> {
        let attributes = lock(&self.attributes);
        attributes.iter().copied().find(|known| known.0.key == key)
    }

    fn delete(&self, object: Handle, key: c_int) -> Outcome {
        let Some((Keyval { delete, state, .. }, value)) = self.find(key) else {
            return Ok(());
        };
        if !delete.is(COMM_NULL_DELETE_FN) {
            type Function = unsafe extern "C" fn(Handle, c_int, usize, Address) -> c_int;
            // SAFETY: the delete functions of all kinds of object have this type.
            let code = unsafe { delete.function::<Function>()(object, key, value, state) };
            check(code, "delete")?;
        }
        lock(&self.attributes).retain(|known| known.0.key != key);
        Ok(())
    }
}

/// Deletes an object's attributes, the newest first.
pub fn delete_all<T: Labelled>(object: Handle) -> Outcome {
    let labels = object.get::<T>()?.labels();
    let newest = || lock(&labels.attributes).last().map(|known| known.0.key);
    while let Some(key) = newest() {
        labels.delete(object, key)?;
    }
    Ok(())
}

/// Gives the program `duplicate`, with the attributes of `original` that ask to be copied.
pub fn give_copy<T: Labelled>(original: Handle, duplicate: T, out: Out<Handle>) -> Outcome {
    out.set("the new handle", T::NULL)?;
    let duplicate = Handle::new(duplicate)?;
    if let Err(fault) = copy_all::<T>(original, duplicate) {
        delete_all::<T>(duplicate)?;
        duplicate.release::<T>()?;
        return Err(fault);
    }
    out.set("the new handle", duplicate)
}

fn copy_all<T: Labelled>(original: Handle, duplicate: Handle) -> Outcome {
    let attributes = lock(&original.get::<T>()?.labels().attributes).clone();
    for (keyval, value) in attributes {
        let Keyval {
            key, copy, state, ..
        } = keyval;
        let (mut copied, mut wanted) = (value, c_int::from(copy.is(COMM_DUP_FN)));
        if !copy.is(COMM_DUP_FN) && !copy.is(COMM_NULL_COPY_FN) {
            type Function = unsafe extern "C" fn(
                Handle,
                c_int,
                Address,
                usize,
                *mut usize,
                *mut c_int,
            ) -> c_int;
            // SAFETY: the copy functions of all kinds of object have this type.
            let code = unsafe {
                copy.function::<Function>()(original, key, state, value, &mut copied, &mut wanted)
            };
            check(code, "copy")?;
        }
        if wanted != 0 {
            lock(&duplicate.get::<T>()?.labels().attributes).push((keyval, copied));
        }
    }
    Ok(())
}

pub fn create_keyval<T: Labelled>(
    copy: Callback,
    delete: Callback,
    out: Out<c_int>,
    state: Address,
) -> Outcome {
    let (key, kind) = (NEXT_KEY.fetch_add(1, Relaxed), T::KIND);
    out.set("keyval", key)?;
    let keyval = Keyval {
        key,
        kind,
        copy,
        delete,
        state,
    };
    lock(&KEYVALS).insert(key, keyval);
    Ok(())
}

pub fn free_keyval<T: Labelled>(place: Out<c_int>) -> Outcome {
    let key = keyval::<T>(place.get("keyval")?)?.key;
    lock(&KEYVALS).remove(&key);
    place.set("keyval", KEYVAL_INVALID)
}

pub fn set_attr<T: Labelled>(object: Handle, key: c_int, value: Address) -> Outcome {
    let (labels, keyval) = (object.get::<T>()?.labels(), keyval::<T>(key)?);
    labels.delete(object, key)?;
    lock(&labels.attributes).push((keyval, value.value()));
    Ok(())
}

pub fn get_attr<T: Labelled>(
    object: Handle,
    key: c_int,
    out: Address,
    flag: Out<c_int>,
) -> Outcome {
    let object = object.get::<T>()?;
    let set = || object.labels().find(key).map(|known| known.1);
    let value = object.built_in(key).or_else(set);
    flag.set("flag", value.is_some().into())?;
    match value {
        Some(value) => out.for_pointer().set("attribute_val", value),
        // The standard lets the library leave this one unset.
        None if T::KIND == Kind::Comm && key == APPNUM => Ok(()),
        None => keyval::<T>(key).map(drop),
    }
}

pub fn delete_attr<T: Labelled>(object: Handle, key: c_int) -> Outcome {
    let labels = object.get::<T>()?.labels();
    if labels.find(key).is_none() {
        keyval::<T>(key)?;
    }
    labels.delete(object, key)
}

pub fn set_name<T: Labelled>(object: Handle, name: In<u8>) -> Outcome {
    *lock(&object.get::<T>()?.labels().name) = name.text("name")?.trim_ascii_end().into();
    Ok(())
}

pub fn get_name<T: Labelled>(object: Handle, out: Out<u8>, len: Out<c_int>) -> Outcome {
    let name = match T::KIND {
        Kind::Comm if object == T::NULL => "MPI_COMM_NULL".into(),
        Kind::Datatype if object == T::NULL => "MPI_DATATYPE_NULL".into(),
        Kind::Win if object == T::NULL => "MPI_WIN_NULL".into(),
        _ => lock(&object.get::<T>()?.labels().name).clone(),
    };
    len.set(
        "resultlen",
        out.set_text("name", &name, MAX_OBJECT_NAME as usize)?,
    )
}

fn keyval<T: Labelled>(key: c_int) -> Outcome<Keyval> {
    match lock(&KEYVALS).get(&key) {
        Some(&keyval) if keyval.kind == T::KIND => Ok(keyval),
        _ => refuse!(
            ERR_KEYVAL,
            "{key} is no key that the program made for a {}",
            T::NOUN
        ),
    }
}

fn check(code: c_int, role: &'static str) -> Outcome {
    if code != SUCCESS {
        let class = crate::error::class_name(code).map_or(ERR_OTHER, |_| code);
        refuse!(class => "an attribute's {role} function returned {code}");
    }
    Ok(())
}
