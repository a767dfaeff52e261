//! The pipes and terminals that PEs write to.

use std::collections::BTreeMap;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::buffer::spare_capacity;
use rustix::event::Timespec;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, OutputModes};

use crate::run::message::{Channel, Report};

/// What a pipe holds.
const CHUNK: usize = 64 << 10;

/// Its descriptor is readable when a PE has written.
pub struct Outputs {
    epoll: OwnedFd,
    sources: BTreeMap<u64, (usize, Channel, OwnedFd)>,
}

impl Outputs {
    pub fn new() -> io::Result<Self> {
        let epoll = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        let sources = BTreeMap::new();
        Ok(Self { epoll, sources })
    }

    /// Returns the end for the PE. A terminal makes its C library flush each line.
    pub fn open(&mut self, rank: usize, channel: Channel, terminal: bool) -> io::Result<OwnedFd> {
        let (ours, theirs) = match terminal.then(open_terminal) {
            Some(Ok(ends)) => ends,
            _ => io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?,
        };
        rustix::io::ioctl_fionbio(&ours, true)?;
        let key = 2 * rank as u64 + channel as u64;
        epoll::add(&self.epoll, &ours, EventData::new_u64(key), EventFlags::IN)?;
        self.sources.insert(key, (rank, channel, ours));
        Ok(theirs)
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// Reads once from each source that is ready.
    pub fn read(&mut self, reports: &mut Vec<Report>) {
        let mut space = [MaybeUninit::uninit(); 64];
        if let Ok((ready, _)) = epoll::wait(&self.epoll, &mut space, Some(&Timespec::default())) {
            for event in ready {
                self.read_one(event.data.u64(), reports);
            }
        }
    }

    /// Takes what is still buffered, and closes every source.
    pub fn close(&mut self, reports: &mut Vec<Report>) {
        while let Some(&key) = self.sources.keys().next() {
            // Something that never stops writing must not keep the job from ending.
            for _ in 0..64 {
                if !self.read_one(key, reports) {
                    break;
                }
            }
            self.remove(key, reports);
        }
    }

    /// Returns whether there may be more.
    fn read_one(&mut self, key: u64, reports: &mut Vec<Report>) -> bool {
        let Some((rank, channel, fd)) = self.sources.get(&key) else {
            return false;
        };
        let mut bytes = Vec::with_capacity(CHUNK);
        match rustix::io::read(fd, spare_capacity(&mut bytes)) {
            Ok(1..) => {
                reports.push(Report::Output(*rank, *channel, bytes));
                return true;
            }
            Err(Errno::AGAIN | Errno::INTR) => {}
            // A terminal ends with an error.
            Ok(0) | Err(_) => self.remove(key, reports),
        }
        false
    }

    fn remove(&mut self, key: u64, reports: &mut Vec<Report>) {
        if let Some((rank, channel, _)) = self.sources.remove(&key) {
            reports.push(Report::Output(rank, channel, Vec::new()));
        }
    }
}

impl AsFd for Outputs {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.epoll.as_fd()
    }
}

fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = pty::openpt(flags)?;
    pty::unlockpt(&ours)?;
    let theirs = pty::ioctl_tiocgptpeer(&ours, flags)?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.output_modes.remove(OutputModes::OPOST);
    termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    if let Ok(size) = termios::tcgetwinsize(io::stdout()) {
        termios::tcsetwinsize(&theirs, size)?;
    }
    Ok((ours, theirs))
}
