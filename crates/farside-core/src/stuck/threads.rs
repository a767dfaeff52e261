//! Which of this process's threads could still do something.

use std::ffi::{CStr, CString};
use std::fs;

use crate::Settings;
use crate::settings::Check;

/// The name that threads inherit if libfabric or PMIx starts them for us.
const HELPER: &CStr = c"farside-helper";
pub(super) const JUDGE: &str = "farside-judge";
/// Threads that only ever answer others. Those with queues of their own are not among them.
const SERVANTS: [&str; 6] = [
    JUDGE,
    "farside-helper",
    "farside-pmi",
    "farside-serve",
    "farside-store",
    "farside-watch",
];

/// While this lives, the threads that this thread starts are known not to be the program's.
pub(crate) struct HelpersMarked(Option<CString>);

impl HelpersMarked {
    pub fn new(settings: &Settings) -> Self {
        let rename = || {
            let name = rustix::thread::name().ok()?;
            rustix::thread::set_name(HELPER).ok().map(|()| name)
        };
        Self((settings.check != Check::Off).then(rename).flatten())
    }
}

impl Drop for HelpersMarked {
    fn drop(&mut self) {
        if let Some(name) = &self.0 {
            // The same call has just worked.
            let _ = rustix::thread::set_name(name);
        }
    }
}

/// The program's threads other than those `waiting`, if only another thread can wake each of them,
/// as in a join or an idle pool. With each comes how often it has gone to sleep.
pub(super) fn sleepers(waiting: &[u32]) -> Option<Vec<(u32, u64)>> {
    let id = |entry: fs::DirEntry| entry.file_name().to_str()?.parse().ok();
    let entries = fs::read_dir("/proc/self/task").ok()?;
    let threads: Vec<u32> = entries.map(|e| id(e.ok()?)).collect::<Option<_>>()?;
    // `/proc` may belong to another PID namespace, where threads have other IDs.
    if !waiting.iter().all(|thread| threads.contains(thread)) {
        return None;
    }
    let mut sleepers = Vec::new();
    for &thread in threads.iter().filter(|thread| !waiting.contains(thread)) {
        let read = |file| fs::read(format!("/proc/self/task/{thread}/{file}")).ok();
        let status = String::from_utf8_lossy(&read("status")?).into_owned();
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name));
        let state = field("State:\t")?;
        // A main thread that has called `pthread_exit` stays as a zombie.
        if SERVANTS.contains(&field("Name:\t")?) || state.starts_with('Z') {
            continue;
        }
        let call = String::from_utf8(read("syscall")?).ok()?;
        if !state.starts_with('S') || !awaits_a_thread(&call, &threads) {
            return None;
        }
        sleepers.push((thread, field("voluntary_ctxt_switches:\t")?.parse().ok()?));
    }
    Some(sleepers)
}

/// Whether a system call, as `/proc` shows it, waits with no time limit on a futex that is private,
/// or that holds the ID of one of `threads` as it does in a join.
fn awaits_a_thread(call: &str, threads: &[u32]) -> bool {
    let Some((number, arguments)) = call.split_once(' ') else {
        return false;
    };
    let parse = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let arguments: Vec<u64> = arguments.split(' ').map_while(parse).collect();
    let [_, operation, expected, 0, ..] = arguments[..] else {
        return false;
    };
    let operation = operation as i32;
    let command = operation & !(libc::FUTEX_PRIVATE_FLAG | libc::FUTEX_CLOCK_REALTIME);
    number.parse() == Ok(libc::SYS_futex)
        && matches!(command, libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET)
        && (operation & libc::FUTEX_PRIVATE_FLAG != 0 || threads.contains(&(expected as u32)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wait_that_nothing_outside_can_end_counts() {
        let futex = |arguments| {
            let call = format!(
                "{} 0x7f00 {arguments} 0x0 0x0 0x7ffe 0x7f80\n",
                libc::SYS_futex
            );
            awaits_a_thread(&call, &[0x51])
        };
        assert!(futex("0x189 0x0 0x0"), "a condition variable");
        assert!(futex("0x109 0x51 0x0"), "a join");
        assert!(!futex("0x189 0x0 0x7ffd"), "a time limit");
        assert!(!futex("0x109 0x0 0x0"), "a semaphore between processes");
        assert!(!awaits_a_thread("running\n", &[]));
        assert!(!awaits_a_thread(
            "0 0x3 0x80 0x0 0x0 0x0 0x0 0x7f 0x7f\n",
            &[]
        ));
    }
}
