//! Long copies to and from a neighbour's memory that cannot be mapped, made by the kernel. Many
//! systems forbid them, so they are only ever a shortcut.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize};

use super::{Place, Reach};
use crate::{Error, Result, Runtime, Settings, Strides};

/// A number that only this process holds at this address.
static PROOF: AtomicU64 = AtomicU64::new(0);

/// How neighbours name a PE to the kernel. Zeros mean that it allows no copies.
#[repr(C)]
pub(crate) struct Calling {
    process: AtomicI32,
    /// In another PID namespace the number is another process's, which the proof tells apart.
    proof: AtomicU64,
    proof_address: AtomicUsize,
}

impl Runtime {
    /// Lets neighbours reach this PE's windows through the kernel, unchecked by this PE.
    ///
    /// # Safety
    /// A window's memory stays valid until the window is freed, even if it is dropped before.
    pub unsafe fn allow_kernel_copies(&self) -> Result<()> {
        let proof = farside_boot::sys::random().map_err(Error::system("draw a random number"))?;
        let proof = u64::from_ne_bytes(proof);
        let calling = &self.node.my_desk().calling;
        PROOF.store(proof, Relaxed);
        calling.proof.store(proof, Relaxed);
        calling
            .proof_address
            .store(PROOF.as_ptr() as usize, Relaxed);
        calling.process.store(std::process::id() as i32, Release);
        Ok(())
    }
}

impl Reach {
    /// Completes a put or a get at once, or else returns false.
    ///
    /// # Safety
    /// The blocks at `place` are inside this region, and those at `local` are the caller's.
    #[inline]
    pub unsafe fn copy_by_kernel(
        &self,
        runtime: &Runtime,
        place: Place<'_>,
        local: *mut u8,
        strides: Strides,
        writes: bool,
    ) -> bool {
        let (Place::Message(remote), len) = (place, strides.bytes()) else {
            return false;
        };
        let threshold = runtime.settings.smp_rdma_threshold;
        if len < threshold.unwrap_or(Settings::SMP_RDMA_THRESHOLD) || !strides.is_dense() {
            return false;
        }
        let Some(neighbour) = runtime.job.neighbour_index(self.pe()) else {
            return false;
        };
        let calling = &runtime.node.desk(neighbour).calling;
        let (process, mut proof) = (calling.process.load(Acquire), 0u64);
        let proof_address = calling.proof_address.load(Relaxed);
        // SAFETY: the proof fits its variable; the rest is the caller's duty.
        unsafe {
            process != 0
                && copy(process, (&raw mut proof).cast(), proof_address, 8, false)
                && proof == calling.proof.load(Relaxed)
                && copy(
                    process,
                    local,
                    self.key.address + remote.offset,
                    len,
                    writes,
                )
        }
    }
}

unsafe fn copy(process: i32, local: *mut u8, remote: usize, len: usize, writes: bool) -> bool {
    let [local, remote] = [local, remote as *mut u8].map(|start| libc::iovec {
        iov_base: start.cast(),
        iov_len: len,
    });
    let call = if writes {
        libc::process_vm_writev
    } else {
        libc::process_vm_readv
    };
    // SAFETY: the caller's duty.
    unsafe { call(process, &local, 1, &remote, 1, 0) == len as isize }
}
