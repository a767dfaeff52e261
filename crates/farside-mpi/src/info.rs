//! Info objects, and the hints that communicators and windows take from them.

use std::ffi::c_int;
use std::os::unix::ffi::OsStringExt;
use std::sync::{LazyLock, Mutex};

use crate::argument::{Address, In, Int, Out};
use crate::comm::Comm;
use crate::constants::*;
use crate::error::{Outcome, refuse};
use crate::handle::{Handle, Kind, Object, lock};

/// Keys and values, in the order of their first setting.
#[derive(Default)]
pub struct Info(Mutex<Vec<(Vec<u8>, Vec<u8>)>>);

/// A key that an object keeps, its default, and the test of a value.
pub type Hint = (&'static str, &'static str, fn(&str) -> bool);

/// What a program can promise about a communicator. No promise changes what we do.
pub const COMM_HINTS: &[Hint] = &[
    ("mpi_assert_no_any_tag", "false", is_boolean),
    ("mpi_assert_no_any_source", "false", is_boolean),
    ("mpi_assert_exact_length", "false", is_boolean),
    ("mpi_assert_allow_overtaking", "false", is_boolean),
    ("mpi_memory_alloc_kinds", "mpi,system", |_| false),
];

impl Object for Info {
    const KIND: Kind = Kind::Info;
    const NOUN: &'static str = "info object";
    const CLASS: c_int = ERR_INFO;
    const NULL: Handle = INFO_NULL;

    fn predefined(handle: Handle) -> Option<&'static Self> {
        static ENVIRONMENT: LazyLock<Info> = LazyLock::new(Info::environment);
        (handle == INFO_ENV).then(|| &*ENVIRONMENT)
    }
}

impl Info {
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let owned = |(key, value): (&str, &str)| (key.into(), value.into());
        Self(Mutex::new(pairs.into_iter().map(owned).collect()))
    }

    /// The value of a hint in an argument that may be `MPI_INFO_NULL`, or 0 as in AMPI's programs.
    pub fn hint(info: Handle, key: &str) -> Outcome<Option<String>> {
        if info == INFO_NULL || info.0 == 0 {
            return Ok(None);
        }
        let value = info.get::<Self>()?.value(key.as_bytes());
        Ok(value.map(|value| String::from_utf8_lossy(&value).trim().to_owned()))
    }

    /// The defaults of `hints`, overridden by `given`.
    pub fn with_hints(hints: &[Hint], given: Handle) -> Outcome<Self> {
        let info = Self::of(hints.iter().map(|hint| (hint.0, hint.1)));
        info.take_hints(hints, given)?;
        Ok(info)
    }

    /// Takes the valid values of `hints` from `given`.
    pub fn take_hints(&self, hints: &[Hint], given: Handle) -> Outcome {
        for (key, _, is_valid) in hints {
            if let Some(value) = Self::hint(given, key)?.filter(|value| is_valid(value)) {
                self.set(key.as_bytes(), value.as_bytes());
            }
        }
        Ok(())
    }

    pub fn set(&self, key: &[u8], value: &[u8]) {
        let mut pairs = lock(&self.0);
        match pairs.iter_mut().find(|pair| pair.0 == key) {
            Some(pair) => pair.1 = value.into(),
            None => pairs.push((key.into(), value.into())),
        }
    }

    fn value(&self, key: &[u8]) -> Option<Vec<u8>> {
        let pairs = lock(&self.0);
        Some(pairs.iter().find(|pair| pair.0 == key)?.1.clone())
    }

    fn environment() -> Self {
        let info = Self::default();
        let words: Vec<_> = std::env::args_os().map(OsStringExt::into_vec).collect();
        let set = |key: &str, value: &[u8]| {
            info.set(
                key.as_bytes(),
                &value[..value.len().min(MAX_INFO_VAL as usize)],
            );
        };
        if let Some((command, arguments)) = words.split_first() {
            set("command", command);
            set("argv", &arguments.join(&b' '));
        }
        if let Some(library) = crate::setup::library() {
            set("maxprocs", library.runtime.n_pes().to_string().as_bytes());
        }
        info
    }
}

impl Clone for Info {
    fn clone(&self) -> Self {
        Self(Mutex::new(lock(&self.0).clone()))
    }
}

pub fn is_boolean(value: &str) -> bool {
    matches!(value, "true" | "false")
}

pub fn info_create(info: Out<Handle>) -> Outcome {
    Handle::give(Info::default(), "info", info)
}

pub fn info_create_env(_argc: c_int, _argv: Address, info: Out<Handle>) -> Outcome {
    Handle::give(Info::environment(), "info", info)
}

pub fn info_dup(info: Handle, copy: Out<Handle>) -> Outcome {
    Handle::give(info.get::<Info>()?.clone(), "newinfo", copy)
}

pub fn info_free(info: Out<Handle>) -> Outcome {
    if info.get("info")? == INFO_ENV {
        refuse!(ERR_INFO, "MPI_INFO_ENV cannot be freed");
    }
    Handle::free::<Info>("info", info)
}

pub fn info_set(info: Handle, key: In<u8>, value: In<u8>) -> Outcome {
    let (info, key, value) = (info.get::<Info>()?, checked(key)?, value.text("value")?);
    if value.len() > MAX_INFO_VAL as usize {
        refuse!(ERR_INFO_VALUE, "the value is longer than MPI_MAX_INFO_VAL");
    }
    info.set(key, value);
    Ok(())
}

pub fn info_delete(info: Handle, key: In<u8>) -> Outcome {
    let (mut pairs, key) = (lock(&info.get::<Info>()?.0), checked(key)?);
    let Some(index) = pairs.iter().position(|pair| pair.0 == key) else {
        refuse!(ERR_INFO_NOKEY, "there is no key \"{}\"", key.escape_ascii());
    };
    pairs.remove(index);
    Ok(())
}

pub fn info_get(
    info: Handle,
    key: In<u8>,
    len: c_int,
    value: Out<u8>,
    flag: Out<c_int>,
) -> Outcome {
    let room = len.natural(ERR_ARG, "valuelen")? + 1;
    with_value(info, key, flag, |found| {
        value.set_text("value", found, room).map(drop)
    })
}

pub fn info_get_string(
    info: Handle,
    key: In<u8>,
    len: Out<c_int>,
    value: Out<u8>,
    flag: Out<c_int>,
) -> Outcome {
    let room = len.get("buflen")?.natural(ERR_ARG, "buflen")?;
    with_value(info, key, flag, |found| {
        if room > 0 {
            value.set_text("value", found, room)?;
        }
        len.set_count("buflen", found.len() + 1)
    })
}

pub fn info_get_valuelen(info: Handle, key: In<u8>, len: Out<c_int>, flag: Out<c_int>) -> Outcome {
    with_value(info, key, flag, |found| {
        len.set_count("valuelen", found.len())
    })
}

pub fn info_get_nkeys(info: Handle, count: Out<c_int>) -> Outcome {
    count.set_count("nkeys", lock(&info.get::<Info>()?.0).len())
}

pub fn info_get_nthkey(info: Handle, index: c_int, key: Out<u8>) -> Outcome {
    let pairs = lock(&info.get::<Info>()?.0);
    let len = pairs.len();
    let Some(pair) = pairs.get(index as usize) else {
        refuse!(ERR_ARG, "there is no key {index} among {len}");
    };
    key.set_text("key", &pair.0, MAX_INFO_KEY as usize)
        .map(drop)
}

pub fn comm_set_info(comm: Handle, info: Handle) -> Outcome {
    comm.get::<Comm>()?.hints.take_hints(COMM_HINTS, info)
}

pub fn comm_get_info(comm: Handle, info: Out<Handle>) -> Outcome {
    Handle::give(comm.get::<Comm>()?.hints.clone(), "info_used", info)
}

fn with_value(
    info: Handle,
    key: In<u8>,
    flag: Out<c_int>,
    take: impl FnOnce(&[u8]) -> Outcome,
) -> Outcome {
    let value = info.get::<Info>()?.value(checked(key)?);
    flag.set("flag", value.is_some().into())?;
    value.map_or(Ok(()), |value| take(&value))
}

fn checked<'a>(key: In<u8>) -> Outcome<&'a [u8]> {
    let key = key.text("key")?;
    if key.is_empty() || key.len() >= MAX_INFO_KEY as usize {
        refuse!(
            ERR_INFO_KEY,
            "a key has 1 to {} bytes, not {}",
            MAX_INFO_KEY - 1,
            key.len()
        );
    }
    Ok(key)
}
