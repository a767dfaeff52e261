//! What the library does to the process that loads it: at load, at exit, and to standard output.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fmt::Display;
use std::{env, panic, ptr};

use farside_boot::job;

use crate::setup;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    fn __fbufsize(stream: *mut libc::FILE) -> usize;
    fn __flbf(stream: *mut libc::FILE) -> c_int;
}

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = at_load;

/// A destructor runs after all of the program's exit handlers, which may still use the library.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_UNLOAD: extern "C" fn() = at_unload;

extern "C" fn at_load() {
    // The hook belongs to this library's own copy of `std`, so it sees no other code's panics.
    panic::set_hook(Box::new(|panic| {
        let message = format_args!("internal error, a bug in farside: {panic}");
        match setup::runtime() {
            Some(runtime) => runtime.fail(message),
            None => die(message),
        }
    }));
    // The process probably has one thread now, which it may not have at init.
    farside_core::memory::globals::prepare();
    // Once the program has printed, its own choice of buffering looks like the default.
    if env::var_os(job::JOB).is_some() && env::var_os(job::OWNER).is_none() {
        buffer_by_lines();
    }
}

extern "C" fn at_unload() {
    setup::finalize_at_exit();
}

/// A PE that fails must not wait for peers that will never finalize.
extern "C" fn exiting(status: c_int, _: *mut c_void) {
    if status & 0xff != 0 {
        setup::begin_exit(status);
    }
}

/// Makes this process a PE. Called at the first init.
pub fn adopt(launched: bool) {
    // SAFETY: the handler stays mapped, because the library is never unloaded.
    unsafe { on_exit(exiting, ptr::null_mut()) };
    if launched {
        buffer_by_lines();
    }
}

/// Writes out what the program has printed.
pub fn flush() {
    // SAFETY: a null stream means all streams.
    unsafe { libc::fflush(ptr::null_mut()) };
}

/// Ends a process that has no runtime. If a failed start has left it in a job, the job says it once.
pub fn die(message: impl Display) -> ! {
    flush();
    farside_boot::announce_failure(&format!("farside: {message}"));
    // SAFETY: `_exit` has no preconditions. Exit handlers must not run: they may call us.
    unsafe { libc::_exit(1) }
}

/// A launcher gives a PE a pipe, on which C would hold output back and lose it in a crash.
fn buffer_by_lines() {
    // SAFETY: `stdout` is a valid stream. One that has no buffer yet has not been used or set up.
    unsafe {
        if __fbufsize(stdout) == 0 && __flbf(stdout) == 0 {
            libc::setvbuf(stdout, ptr::null_mut(), libc::_IOLBF, 0);
        }
    }
}
