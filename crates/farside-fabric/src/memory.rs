//! Memory registration under each provider's rules.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ptr::null_mut;

use rustix::rand::{GetRandomFlags, getrandom};

use crate::Error;
use crate::info::Rules;
use crate::objects::{Handle, Objects};
use crate::sys::*;

/// What a peer needs to reach a registration.
#[derive(Clone, Copy, Debug)]
pub struct RemoteKey {
    /// The provider's key.
    pub key: u64,
    /// The remote address of the registration's first byte: 0, or its virtual address.
    pub base: u64,
}

/// A registered range.
pub struct Registration(Handle<fid_mr>);

impl Registration {
    /// # Safety
    /// The range stays mapped, and open to `access`, until the registration drops.
    pub unsafe fn new(
        objects: &Objects,
        rules: &Rules,
        start: *const u8,
        len: usize,
        access: u64,
    ) -> Result<Self, Error> {
        let domain = &objects.domain;
        let mut attempts = 0;
        let handle = loop {
            let key = random_key(rules.key_mask)?;
            // SAFETY: the domain is open, and the caller vouches for the range.
            let opened = unsafe {
                let register = (*(*domain.raw()).mr).reg;
                Handle::open(|out| {
                    register(domain.fid(), start, len, access, 0, key, 0, out, null_mut())
                })
            };
            attempts += 1;
            match opened {
                // The key is taken, which is likely only where keys are short.
                Err(code) if code == -FI_ENOKEY && attempts < 64 => {}
                Err(code) => return Err(refused(objects, rules, len, code)),
                Ok(handle) => break handle,
            }
        };
        if rules.bind_to_endpoint {
            objects
                .library
                .check("fi_mr_bind", handle.bind(&objects.endpoint, 0))?;
            objects.library.check("fi_mr_enable", handle.enable())?;
        }
        Ok(Self(handle))
    }

    /// # Safety
    /// The range stays mapped and writable until the registration drops.
    pub unsafe fn for_peers(
        objects: &Objects,
        rules: &Rules,
        start: *mut u8,
        len: usize,
    ) -> Result<(Self, RemoteKey), Error> {
        let access = FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;
        // SAFETY: the caller's promise.
        let registration = unsafe { Self::new(objects, rules, start, len, access)? };
        // SAFETY: the registration is open, and enabled, which some providers need to fix the key.
        let key = unsafe { (*registration.0.raw()).key };
        if key == FI_KEY_NOTAVAIL {
            return Err(Error::new(
                "libfabric: the provider's memory keys exceed 64 bits",
            ));
        }
        let base = if rules.virtual_addresses {
            start.addr() as u64
        } else {
            0
        };
        Ok((registration, RemoteKey { key, base }))
    }

    pub fn descriptor(&self) -> Opaque {
        // SAFETY: the registration is open.
        unsafe { (*self.0.raw()).mem_desc }
    }

    /// See [`Handle::try_close`].
    pub fn try_close(&mut self) {
        self.0.try_close();
    }
}

/// The ranges that peers can reach.
#[derive(Default)]
pub struct Exposed {
    all: Vec<Registration>,
    /// By start: the end and descriptor of the longest registration there.
    ranges: BTreeMap<usize, (usize, Opaque)>,
    /// By key: those that end before the endpoint does, and so serve no transfer of our own.
    pub lent: BTreeMap<u64, Registration>,
}

impl Exposed {
    /// # Safety
    /// The range stays mapped and writable until `self` drops.
    pub unsafe fn add(
        &mut self,
        objects: &Objects,
        rules: &Rules,
        start: *mut u8,
        len: usize,
    ) -> Result<RemoteKey, Error> {
        // SAFETY: the caller's promise.
        let (registration, key) = unsafe { Registration::for_peers(objects, rules, start, len)? };
        if self.descriptor(start, len).is_none() {
            self.ranges.insert(
                start.addr(),
                (start.addr() + len, registration.descriptor()),
            );
        }
        self.all.push(registration);
        Ok(key)
    }

    /// The descriptor of the nearest registration, if that holds the whole range.
    pub fn descriptor(&self, start: *const u8, len: usize) -> Option<Opaque> {
        let (_, &(end, descriptor)) = self.ranges.range(..=start.addr()).next_back()?;
        (start.addr() + len <= end).then_some(descriptor)
    }

    pub fn registrations(&mut self) -> impl Iterator<Item = &mut Registration> {
        self.all.iter_mut().chain(self.lent.values_mut())
    }
}

fn random_key(mask: u64) -> Result<u64, Error> {
    let mut bytes = [0; 8];
    if mask != 0 {
        rustix::io::retry_on_intr(|| getrandom(&mut bytes, GetRandomFlags::empty()))
            .map_err(|error| Error::new(format!("cannot draw a random memory key: {error}")))?;
    }
    Ok((u64::from_ne_bytes(bytes) & mask).min(FI_KEY_NOTAVAIL - 1))
}

#[cold]
fn refused(objects: &Objects, rules: &Rules, len: usize, code: isize) -> Error {
    let error = objects
        .library
        .error(&format!("registering {len} bytes"), code);
    match rules.pins_memory && code == -(libc::ENOMEM as isize) {
        true => Error::new(format!(
            "{error}; this provider pins memory, so check `ulimit -l`"
        )),
        false => error,
    }
}
