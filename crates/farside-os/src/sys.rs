//! Small wrappers of system calls: randomness, time, processes, threads and signals.
#![allow(unsafe_code)]

use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, Timespec};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::rand::{GetRandomFlags, getrandom};

/// Bytes from the kernel's random source.
pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    let mut rest = &mut bytes[..];
    while !rest.is_empty() {
        let filled = retry_on_intr(|| getrandom(&mut *rest, GetRandomFlags::empty()))?;
        rest = &mut rest[filled..];
    }
    Ok(bytes)
}

/// The moment `span` from now; `None` stands for never.
pub fn after(span: Duration) -> Option<Instant> {
    Instant::now().checked_add(span)
}

/// Nanoseconds on the monotonic clock, which the processes of a host share.
pub fn now() -> u64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// The letter for a process's state, as `ps` shows it.
pub fn process_state(process: u32) -> Option<char> {
    stat_field(&process.to_string(), 3)?.chars().next()
}

/// A field after the name, by its number in proc(5).
pub fn stat_field(process: &str, number: usize) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{process}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.nth(number - 3).map(str::to_owned)
}

/// Waits until one of `fds` is ready. Returns false if `deadline` comes first.
pub fn poll_until(fds: &mut [PollFd], deadline: Option<Instant>) -> io::Result<bool> {
    loop {
        let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = left.and_then(|left| Timespec::try_from(left).ok());
        match rustix::event::poll(fds, timeout.as_ref()) {
            Err(Errno::INTR) => {}
            ready => return Ok(ready? > 0),
        }
    }
}

/// Raises the soft limit on open files towards `wanted`, and returns the limit now in force.
pub fn raise_file_limit(wanted: u64) -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let before = current.unwrap_or(u64::MAX);
    let raised = wanted.min(maximum.unwrap_or(u64::MAX));
    let current = Some(raised);
    if raised > before && setrlimit(Resource::Nofile, Rlimit { current, maximum }).is_ok() {
        return raised;
    }
    before
}

/// Starts a small thread that has all signals blocked.
pub fn spawn_quiet(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    // A thread starts with its parent's mask, so there is no moment at which it could take a signal.
    let _blocked = SignalsBlocked::new();
    let builder = thread::Builder::new().name(name.to_owned());
    builder.stack_size(256 << 10).spawn(|| {
        let _ignored = crate::sanitizer::Ignored::begin();
        body();
    })
}

/// Runs `work` on a stack of its own, since the caller's may be a coroutine's of a few pages.
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    match corosensei::stack::DefaultStack::new(1 << 20) {
        Ok(stack) => corosensei::on_stack(stack, work),
        // `work` will report which resource the process has run out of.
        Err(_) => work(),
    }
}

/// Blocks all signals on this thread until dropped.
pub struct SignalsBlocked(libc::sigset_t);

impl SignalsBlocked {
    /// Blocks them.
    #[allow(clippy::new_without_default, reason = "making one has an effect")]
    pub fn new() -> Self {
        let (mut all, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        // SAFETY: both sets are valid for writing, and zeros are a valid set.
        unsafe {
            libc::sigfillset(all.as_mut_ptr());
            libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
            Self(before.assume_init())
        }
    }

    /// Takes `signal` if it is pending, so that it is never delivered.
    pub fn discard(&self, signal: libc::c_int) {
        // SAFETY: zeros are a valid set, and a timeout of no time. No details are asked for.
        unsafe {
            let (mut set, at_once) = (std::mem::zeroed(), std::mem::zeroed());
            libc::sigaddset(&mut set, signal);
            libc::sigtimedwait(&set, std::ptr::null_mut(), &at_once);
        }
    }
}

impl Drop for SignalsBlocked {
    fn drop(&mut self) {
        // SAFETY: the set came from the kernel.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

/// Prints a line on standard error in one write, so that lines from several PEs do not mix.
pub fn say(line: &str) {
    // There is nowhere else to report that standard error is closed.
    let _ = io::stderr().write_all(format!("{}\n", line.trim_end()).as_bytes());
}

/// Locks `mutex`. A panic ends the job, so a lock is poisoned only while the process exits.
#[inline]
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
