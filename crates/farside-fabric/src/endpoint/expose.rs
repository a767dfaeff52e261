//! Opens memory to peers.

use super::Endpoint;
use crate::Error;
use crate::memory::{Registration, RemoteKey};
use crate::sys::FI_KEY_NOTAVAIL;

impl Endpoint {
    /// Lets peers read and write a range until the endpoint drops.
    ///
    /// # Safety
    /// Until then the range stays mapped, writable and on the same pages, and whoever has the key
    /// may change it at any time.
    pub unsafe fn register(&mut self, start: *mut u8, len: usize) -> Result<RemoteKey, Error> {
        if len == 0 {
            // Providers differ on empty ranges, and no transfer can lie inside one.
            return Ok(RemoteKey {
                key: FI_KEY_NOTAVAIL,
                base: 0,
            });
        }
        // SAFETY: the caller's promise.
        unsafe { self.exposed.add(&self.objects, &self.rules, start, len) }
    }

    /// As [`register`](Self::register), for a range that is not empty, until it is withdrawn.
    ///
    /// # Safety
    /// As for `register`, until [`withdraw`](Self::withdraw) or the endpoint's drop.
    pub unsafe fn lend(&mut self, start: *mut u8, len: usize) -> Result<RemoteKey, Error> {
        // SAFETY: the caller's promise.
        let (registration, key) =
            unsafe { Registration::for_peers(&self.objects, &self.rules, start, len)? };
        self.exposed.lent.insert(key.key, registration);
        Ok(key)
    }

    /// Ends what [`lend`](Self::lend) began. A transfer that uses the key later fails.
    pub fn withdraw(&mut self, key: RemoteKey) {
        self.exposed.lent.remove(&key.key);
    }

    /// Whether [`register`](Self::register) backs and pins every page of its range.
    pub fn pins_memory(&self) -> bool {
        self.rules.pins_memory
    }
}
