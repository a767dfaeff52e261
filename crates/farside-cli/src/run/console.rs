//! `oshrun`'s own output: the PEs' lines, kept whole, and written by a thread so that a slow reader
//! cannot keep the launcher from watching the job.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use farside_boot::sys;
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd};
use rustix::io::Errno;

use super::message::Channel;

/// A line longer than this is passed on in pieces.
const LONGEST_LINE: usize = 1 << 20;
/// Unwritten bytes beyond which the PEs are made to wait.
const BACKLOG: usize = 1 << 20;
/// On a terminal, an unfinished line that has waited this long is shown: it may be a prompt.
const PROMPT_DELAY: Duration = Duration::from_millis(200);

/// Its descriptor is readable when the backlog has cleared, or writing has failed.
pub struct Console {
    size: usize,
    tag: bool,
    terminal: [bool; 2],
    /// Each PE's unfinished line, and when it began to wait.
    partial: BTreeMap<(usize, Channel), (Vec<u8>, Instant)>,
    /// The PE whose unfinished line each channel ends with.
    open_line: [Option<usize>; 2],
    /// Both channels lead to one place, where a line left open on one is open on the other.
    merged: bool,
    queue: mpsc::Sender<(Channel, Vec<u8>)>,
    shared: Arc<Shared>,
    writer: JoinHandle<()>,
}

struct Shared {
    backlog: AtomicUsize,
    error: OnceLock<Errno>,
    changed: OwnedFd,
}

impl Console {
    /// A console for `size` PEs. A source numbered `size` or more is not one PE, and gets no tag.
    pub fn new(size: usize, tag: bool) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            backlog: AtomicUsize::new(0),
            error: OnceLock::new(),
            changed: eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?,
        });
        let (queue, chunks) = mpsc::channel();
        let theirs = shared.clone();
        let identity = |fd| rustix::fs::fstat(fd).map(|stat| (stat.st_dev, stat.st_ino));
        Ok(Self {
            size,
            tag,
            terminal: [io::stdout().is_terminal(), io::stderr().is_terminal()],
            partial: BTreeMap::new(),
            open_line: [None; 2],
            merged: identity(rustix::stdio::stdout()) == identity(rustix::stdio::stderr()),
            queue,
            shared,
            writer: sys::spawn_quiet("output", move || theirs.write_all(chunks))?,
        })
    }

    /// Takes a PE's output. No bytes mean that its stream has ended.
    pub fn write(&mut self, rank: usize, channel: Channel, bytes: &[u8]) {
        let (mut text, mut since) = self
            .partial
            .remove(&(rank, channel))
            .unwrap_or((Vec::new(), Instant::now()));
        let newline = bytes
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map(|at| text.len() + at + 1);
        text.extend_from_slice(bytes);
        let cannot_wait =
            bytes.is_empty() || self.size == 1 || text.len() > LONGEST_LINE && newline.is_none();
        if let Some(end) = cannot_wait.then_some(text.len()).or(newline) {
            let rest = text.split_off(end);
            self.emit(rank, channel, std::mem::replace(&mut text, rest));
            since = Instant::now();
        }
        if !text.is_empty() {
            self.partial.insert((rank, channel), (text, since));
        }
    }

    /// Shows a line of the launcher's own.
    pub fn say(&mut self, line: &str) {
        self.emit(
            usize::MAX,
            Channel::Err,
            format!("{}\n", line.trim_end()).into(),
        );
    }

    /// When [`Console::serve`] has a prompt to show.
    pub fn deadline(&self) -> Option<Instant> {
        let watched = self
            .partial
            .iter()
            .filter(|((_, channel), _)| self.terminal[*channel as usize]);
        watched.map(|(_, (_, since))| *since + PROMPT_DELAY).min()
    }

    /// Shows prompts, and returns whether the PEs must wait for the reader.
    pub fn serve(&mut self, now: Instant) -> bool {
        // It is already zero if nothing has changed.
        let _ = rustix::io::read(&self.shared.changed, &mut [0; 8]);
        let terminal = self.terminal;
        self.flush(|channel, since| terminal[channel as usize] && since + PROMPT_DELAY <= now);
        self.shared.backlog.load(Ordering::SeqCst) > BACKLOG
    }

    /// Why output is being lost, if it is.
    pub fn error(&self) -> Option<Errno> {
        self.shared.error.get().copied()
    }

    /// Writes everything, then `last`, and returns the error that lost any of it.
    pub fn close(mut self, last: Option<&str>) -> Option<Errno> {
        self.flush(|_, _| true);
        last.into_iter().for_each(|line| self.say(line));
        drop(self.queue);
        // It has nothing to report but the error.
        let _ = self.writer.join();
        self.shared.error.get().copied()
    }

    fn flush(&mut self, due: impl Fn(Channel, Instant) -> bool) {
        let lines = self
            .partial
            .extract_if(.., |(_, channel), (_, since)| due(*channel, *since));
        for ((rank, channel), (text, _)) in lines.collect::<Vec<_>>() {
            self.emit(rank, channel, text);
        }
    }

    fn emit(&mut self, rank: usize, channel: Channel, mut text: Vec<u8>) {
        let Some(&last) = text.last() else {
            return;
        };
        let open = (last != b'\n').then_some(rank);
        let place = if self.merged { 0 } else { channel as usize };
        let before = std::mem::replace(&mut self.open_line[place], open);
        if self.tag && rank < self.size {
            let tag = format!("[{rank}] ");
            let mut tagged = Vec::new();
            for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
                if index > 0 || before != Some(rank) {
                    tagged.extend_from_slice(tag.as_bytes());
                }
                tagged.extend_from_slice(line);
            }
            text = tagged;
        }
        if before.is_some_and(|other| other != rank) {
            text.insert(0, b'\n');
        }
        self.shared.backlog.fetch_add(text.len(), Ordering::SeqCst);
        // The writer outlives the queue.
        let _ = self.queue.send((channel, text));
    }
}

impl AsFd for Console {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.shared.changed.as_fd()
    }
}

impl Shared {
    fn write_all(&self, chunks: mpsc::Receiver<(Channel, Vec<u8>)>) {
        for (channel, bytes) in chunks {
            let written = match channel {
                Channel::Out => write(rustix::stdio::stdout(), &bytes),
                Channel::Err => write(rustix::stdio::stderr(), &bytes),
            };
            let failed = written.is_err_and(|error| self.error.set(error).is_ok());
            let before = self.backlog.fetch_sub(bytes.len(), Ordering::SeqCst);
            if failed || before > BACKLOG && before - bytes.len() <= BACKLOG {
                // The counter cannot overflow.
                let _ = rustix::io::write(&self.changed, &1u64.to_ne_bytes());
            }
        }
    }
}

/// Also copes with a descriptor that another process has made non-blocking.
fn write(fd: BorrowedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match rustix::io::write(fd, bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN) => drop(sys::poll_until(
                &mut [PollFd::new(&fd, PollFlags::OUT)],
                None,
            )),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
