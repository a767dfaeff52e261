//! Holds the process's other threads still.
//!
//! The C library keeps a signal for itself, by which `setuid` reaches every thread. No thread can
//! block it and no program can own it, and debuggers let it pass. We borrow it for a moment. The
//! library's handler ignores one of ours that comes late, since ours are queued and its own are not.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use farside_boot::sys::SignalsBlocked;
use rustix::thread::futex;

use super::maps;

const SIGNAL: c_int = 33;
/// How long a thread may take to stop.
const PATIENCE: Duration = Duration::from_secs(2);
/// How often to start again because a thread has begun or ended.
const ATTEMPTS: usize = 20;
const WORKING_FRAMES: usize = 32 << 10;
const WAITING_FRAMES: usize = 2 << 10;

/// The number of stopped threads, then a bit for a pause in progress, then the pause's number.
static GATE: AtomicU32 = AtomicU32::new(0);
const CLOSED: u32 = 1 << 20;
/// The fields of the [`Subject`] of the pause.
static SUBJECT: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];
/// A stopped thread lives on the subject.
static INHABITED: AtomicBool = AtomicBool::new(false);
static LIBRARY_HANDLER: AtomicUsize = AtomicUsize::new(0);

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// The memory that a pause is for.
pub(super) struct Subject {
    pub pages: Range<usize>,
    /// The end of the mapping that holds the last page.
    pub area_end: usize,
}

impl Subject {
    /// Whether the pages hold this thread's stack, of which it may use `frames` bytes around here
    /// during the pause, or the C library's record of the thread.
    fn is_inhabited(&self, frames: usize) -> bool {
        const RECORD: usize = 1 << 10;
        let touches =
            |range: Range<usize>| range.start < self.pages.end && self.pages.start < range.end;
        let here = &raw const self as usize;
        // SAFETY: it has no preconditions.
        let record = unsafe { libc::pthread_self() } as usize;
        // The record tops the stack of every thread but the first.
        let is_first = rustix::thread::gettid() == rustix::process::getpid();
        touches(here.saturating_sub(frames)..here + frames)
            || touches(record..record + RECORD)
            || (!is_first && (self.pages.start..self.area_end).contains(&record))
    }
}

/// Runs `work` while no other thread or signal handler does, unless that cannot be arranged or a
/// thread lives on `subject`. The others may hold any lock, so `work` must not even allocate.
///
/// One thread in the process calls this at a time.
pub(super) fn while_alone<T>(subject: &Subject, work: impl FnOnce() -> T) -> Option<T> {
    let _no_handler_runs = SignalsBlocked::new();
    if subject.is_inhabited(WORKING_FRAMES) {
        return None;
    }
    if thread_count()? == 1 {
        return Some(work());
    }
    for (field, value) in
        SUBJECT
            .iter()
            .zip([subject.pages.start, subject.pages.end, subject.area_end])
    {
        field.store(value, SeqCst);
    }
    let _borrowed = BorrowedSignal::new()?;
    for _ in 0..ATTEMPTS {
        let _gate = ClosedGate::new();
        if stop_others()? {
            return (!INHABITED.load(SeqCst)).then(work);
        }
    }
    None
}

/// Whether a pause now would go unnoticed. A signal cuts short calls such as `sleep` and `poll`.
/// Waits on a futex start again, and callers of `epoll_wait` must expect interruptions anyway.
pub(super) fn would_go_unnoticed() -> bool {
    const UNHARMED: &[libc::c_long] = &[
        // Blocked, but in no call.
        -1,
        libc::SYS_futex,
        libc::SYS_epoll_pwait,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait,
        libc::SYS_brk,
        libc::SYS_mmap,
        libc::SYS_munmap,
        libc::SYS_mprotect,
        libc::SYS_madvise,
    ];
    let me = rustix::thread::gettid().as_raw_pid();
    let mut unnoticed = true;
    let listed = maps::each_number(c"/proc/self/task", |thread| {
        let read = |file| {
            std::fs::read_to_string(format!("/proc/self/task/{thread}/{file}")).unwrap_or_default()
        };
        unnoticed &= thread == me || read("comm").starts_with("farside-") || {
            let call = read("syscall");
            let call = call.split_whitespace().next().unwrap_or_default();
            call == "running" || call.parse().is_ok_and(|number| UNHARMED.contains(&number))
        };
    });
    listed.is_ok() && unnoticed
}

/// True once all have stopped, false if the set of threads has changed, and `None` on failure.
fn stop_others() -> Option<bool> {
    let me = rustix::thread::gettid().as_raw_pid();
    let mut signalled = 0;
    maps::each_number(c"/proc/self/task", |thread| {
        signalled += u32::from(thread != me && signal(thread))
    })
    .ok()?;
    let began = Instant::now();
    for turn in 0usize.. {
        // Counted in this order, since a stopped thread can start no other.
        let stopped = GATE.load(SeqCst) % CLOSED;
        let others = thread_count()? - 1;
        if stopped == others || others != signalled {
            return Some(stopped == others);
        }
        if began.elapsed() > PATIENCE {
            break;
        }
        match turn < 20 {
            true => std::thread::yield_now(),
            false => std::thread::sleep(Duration::from_micros(20)),
        }
    }
    None
}

fn thread_count() -> Option<u32> {
    let links = rustix::fs::stat(c"/proc/self/task").ok()?.st_nlink;
    u32::try_from(links.checked_sub(2)?)
        .ok()
        .filter(|&count| count > 0)
}

fn signal(thread: i32) -> bool {
    // SAFETY: zeros are a valid record, and the call only reads it.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        (info.si_signo, info.si_code) = (SIGNAL, libc::SI_QUEUE);
        libc::syscall(
            libc::SYS_rt_tgsigqueueinfo,
            libc::getpid(),
            thread,
            SIGNAL,
            &raw const info,
        ) == 0
    }
}

extern "C" fn stand_still(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid record. The library's handler takes the same arguments.
    unsafe {
        if (*info).si_code != libc::SI_QUEUE {
            return std::mem::transmute::<usize, Handler>(LIBRARY_HANDLER.load(SeqCst))(
                signal, info, context,
            );
        }
    }
    let pause = GATE.load(SeqCst) / CLOSED;
    let lasts = |gate: &u32| gate & CLOSED != 0 && gate / CLOSED == pause;
    let [start, end, area_end] = SUBJECT.each_ref().map(|field| field.load(SeqCst));
    let subject = Subject {
        pages: start..end,
        area_end,
    };
    INHABITED.fetch_or(subject.is_inhabited(WAITING_FRAMES), SeqCst);
    if GATE
        .try_update(SeqCst, SeqCst, |gate| lasts(&gate).then_some(gate + 1))
        .is_ok()
    {
        while let Some(gate) = Some(GATE.load(SeqCst)).filter(lasts) {
            // Every way out of the wait means "look again".
            let _ = futex::wait(&GATE, futex::Flags::PRIVATE, gate, None);
        }
    }
}

/// Threads that take the signal stop until this drops.
struct ClosedGate;

impl ClosedGate {
    fn new() -> Self {
        INHABITED.store(false, SeqCst);
        GATE.fetch_add(CLOSED, SeqCst);
        Self
    }
}

impl Drop for ClosedGate {
    fn drop(&mut self) {
        GATE.update(SeqCst, SeqCst, |gate| (gate | (CLOSED - 1)).wrapping_add(1));
        let _ = futex::wake(&GATE, futex::Flags::PRIVATE, i32::MAX as u32);
    }
}

/// The kernel's record of a handler. The library's `sigaction` refuses this signal.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Action {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

/// Gives the signal back to the C library when dropped.
struct BorrowedSignal(Action);

impl BorrowedSignal {
    fn new() -> Option<Self> {
        let theirs = exchange_action(None).filter(|action| action.handler > libc::SIG_IGN)?;
        LIBRARY_HANDLER.store(theirs.handler, SeqCst);
        let ours = Action {
            handler: stand_still as Handler as usize,
            flags: theirs.flags | (libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK) as u64,
            mask: u64::MAX,
            ..theirs
        };
        exchange_action(Some(&ours)).map(Self)
    }
}

impl Drop for BorrowedSignal {
    fn drop(&mut self) {
        exchange_action(Some(&self.0));
    }
}

fn exchange_action(new: Option<&Action>) -> Option<Action> {
    let mut old = Action::default();
    let new = new.map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: both records have the kernel's layout, and a new one names a handler.
    let result = unsafe {
        libc::syscall(
            libc::SYS_rt_sigaction,
            SIGNAL,
            new,
            &raw mut old,
            size_of::<u64>(),
        )
    };
    (result == 0).then_some(old)
}
