//! Signals: words that tell a PE that something has arrived.
#![allow(unsafe_code)]

use std::ffi::c_int;

use farside_core::Atomic;

use crate::call::Call;
use crate::constants::{SIGNAL_ADD, SIGNAL_SET};
use crate::context::ContextHandle;
use crate::rma::Buffers;

#[inline(always)]
pub unsafe fn put<T>(
    call: Call,
    ctx: ContextHandle,
    dest: *mut T,
    source: *const T,
    count: usize,
    word: *mut u64,
    value: u64,
    operator: c_int,
    pe: c_int,
) {
    #[inline(never)]
    unsafe fn untyped(
        call: Call,
        buffers: Buffers,
        len: usize,
        word: *mut u64,
        value: u64,
        operator: c_int,
        pe: usize,
    ) {
        let runtime = call.runtime();
        call.require("source", buffers.source, len);
        // SAFETY: the entries' contract.
        let send = |update| unsafe {
            runtime.put_signal(buffers.dest, buffers.source, len, word, update, pe)
        };
        call.expect(match operator {
            SIGNAL_SET => send(Atomic::Set(value)),
            SIGNAL_ADD => send(Atomic::Add(value)),
            _ => call.fail(format_args!(
                "sig_op is {operator}, not SHMEM_SIGNAL_SET or SHMEM_SIGNAL_ADD"
            )),
        })
    }
    let (len, pe) = (call.bytes(count, size_of::<T>()), ctx.world_pe(call, pe));
    // SAFETY: the entries' contract.
    unsafe {
        untyped(
            call,
            Buffers::new(dest, source),
            len,
            word,
            value,
            operator,
            pe,
        )
    }
}

#[inline(always)]
pub unsafe fn set(call: Call, ctx: ContextHandle, word: *mut u64, value: u64, pe: c_int) {
    // SAFETY: the entries' contract.
    call.expect(unsafe {
        call.runtime()
            .signal(word, Atomic::Set(value), ctx.world_pe(call, pe))
    })
}

#[inline(always)]
pub unsafe fn add(call: Call, ctx: ContextHandle, word: *mut u64, value: u64, pe: c_int) {
    // SAFETY: the entries' contract.
    call.expect(unsafe {
        call.runtime()
            .signal(word, Atomic::Add(value), ctx.world_pe(call, pe))
    })
}

#[inline(always)]
pub unsafe fn fetch(call: Call, word: *const u64) -> u64 {
    let runtime = call.runtime();
    // SAFETY: the entries' contract.
    call.expect(unsafe { runtime.atomic(word.cast_mut(), Atomic::Fetch, runtime.pe()) })
}
