//! The sending side of a connection.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::os::fd::BorrowedFd;

use rustix::io::Errno;
use rustix::net::{SendAncillaryBuffer, SendFlags, sendmsg};

use super::packet::{Header, MAX_MESSAGE, Payload, Regions};
use super::pipe::Pipe;

/// What the payloads of a worker's sockets come from and pass through.
pub(super) struct Shared {
    pub regions: Regions,
    pipe: Pipe,
}

/// The packets that the kernel has not taken yet.
#[derive(Default)]
pub(super) struct Output {
    queue: VecDeque<Queued>,
    /// The bytes of headers and bodies in the queue.
    copied: usize,
}

struct Queued {
    copy: Vec<u8>,
    /// How much of the copy has left.
    sent: usize,
    rest: Rest,
}

/// What is left of a packet's payload.
struct Rest {
    payload: Payload,
    /// So many of its first bytes are in the pipe.
    in_pipe: usize,
}

impl Shared {
    pub fn new() -> Self {
        let (regions, pipe) = (Regions::new(), Pipe::default());
        Self { regions, pipe }
    }
}

impl Output {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.copied < MAX_MESSAGE
    }

    /// Sends what the kernel takes of a packet, and queues the rest.
    #[inline]
    pub fn push(
        &mut self,
        (fd, shared): (BorrowedFd<'_>, &Shared),
        header: Header,
        body: &[u8],
        payload: Payload,
    ) -> io::Result<()> {
        let (parts, in_pipe) = ([bytemuck::bytes_of(&header), body], 0);
        let mut rest = Rest { payload, in_pipe };
        let sent = match (self.is_empty(), payload.len) {
            (true, 0) => send(fd, [parts[0], body, &[]], SendFlags::empty())?,
            (true, _) => rest.send_after(fd, parts, shared)?,
            (false, _) => 0,
        };
        if sent < size_of::<Header>() + body.len() || rest.payload.len > 0 {
            let copy = parts.concat();
            self.copied += copy.len();
            self.queue.push_back(Queued { copy, sent, rest });
        }
        Ok(())
    }

    /// Sends what the kernel takes of the queue, and says whether that was anything.
    pub fn flush(&mut self, fd: BorrowedFd<'_>, shared: &Shared) -> io::Result<bool> {
        let mut moved = false;
        while let Some(first) = self.queue.front_mut() {
            let (before, parts) = (first.left(), [&first.copy[first.sent..], &[]]);
            first.sent += first.rest.send_after(fd, parts, shared)?;
            moved |= first.left() < before;
            if first.left() > 0 {
                break;
            }
            self.copied -= first.copy.len();
            self.queue.pop_front();
        }
        Ok(moved)
    }
}

impl Queued {
    fn left(&self) -> usize {
        self.copy.len() - self.sent + self.rest.payload.len
    }
}

impl Rest {
    /// Sends `parts`, and then what the kernel takes of the payload. Returns how much of the parts
    /// has left.
    fn send_after(
        &mut self,
        fd: BorrowedFd<'_>,
        [first, second]: [&[u8]; 2],
        shared: &Shared,
    ) -> io::Result<usize> {
        let parts = first.len() + second.len();
        if !self.fill_pipe(shared)? {
            let sent = send(fd, [first, second, self.bytes(shared)?], SendFlags::empty())?;
            self.payload.advance(sent.saturating_sub(parts));
            return Ok(sent.min(parts));
        }
        if parts > 0 {
            let sent = send(fd, [first, second, &[]], SendFlags::MORE)?;
            if sent < parts {
                return Ok(sent);
            }
        }
        loop {
            let moved = shared.pipe.drain(fd, self.in_pipe < self.payload.len)?;
            self.payload.advance(moved);
            self.in_pipe -= moved;
            if self.in_pipe > 0 || self.payload.len == 0 {
                return Ok(parts);
            }
            if !self.fill_pipe(shared)? {
                return self.send_after(fd, [&[], &[]], shared).map(|_| parts);
            }
        }
    }

    /// Says whether the pipe has the payload's next bytes.
    fn fill_pipe(&mut self, shared: &Shared) -> io::Result<bool> {
        if self.in_pipe == 0 {
            // SAFETY: a payload's transfer completes only once the peer has it.
            self.in_pipe = unsafe { shared.pipe.fill(self.bytes(shared)?) };
        }
        Ok(self.in_pipe > 0)
    }

    fn bytes(&self, shared: &Shared) -> io::Result<&[u8]> {
        let Payload { len: len @ 1.., .. } = self.payload else {
            return Ok(&[]);
        };
        // SAFETY: the payload is registered, or its transfer keeps it. Only the kernel reads it.
        Ok(unsafe { std::slice::from_raw_parts(self.payload.address(&shared.regions)?, len) })
    }
}

/// Returns how many bytes have left.
#[inline]
fn send(fd: BorrowedFd<'_>, parts: [&[u8]; 3], flags: SendFlags) -> io::Result<usize> {
    let (vectors, control) = (parts.map(IoSlice::new), &mut SendAncillaryBuffer::default());
    match sendmsg(fd, &vectors, control, flags | SendFlags::NOSIGNAL) {
        // A socket that is still connecting answers the same.
        Err(Errno::AGAIN | Errno::INTR) => Ok(0),
        sent => Ok(sent?),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::{Ipv4Addr, TcpListener, TcpStream};
    use std::os::fd::AsFd;

    use farside_os::sys::SignalsBlocked;
    use proptest::prelude::*;

    use super::*;
    use crate::tcp::packet::WRITE;

    /// Its sender takes little at a time.
    fn connection() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let sender = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let receiver = listener.accept().unwrap().0;
        rustix::net::sockopt::set_socket_send_buffer_size(&sender, 100 << 10).unwrap();
        for end in [&sender, &receiver] {
            end.set_nonblocking(true).unwrap();
            end.set_nodelay(true).unwrap();
        }
        (sender, receiver)
    }

    fn push(output: &mut Output, to: &TcpStream, shared: &Shared, data: &[u8]) -> io::Result<()> {
        let payload = Payload::local(data.as_ptr().cast_mut(), data.len());
        let header = Header::new(WRITE, data.len());
        output.push((to.as_fd(), shared), header, &[], payload)
    }

    fn has_pending_signal() -> bool {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        !status.contains("SigPnd:\t0000000000000000")
    }

    #[test]
    fn a_long_payload_for_a_closed_connection_is_an_error_and_raises_no_signal() {
        let (data, _blocked) = (vec![7; 1 << 20], SignalsBlocked::new());
        for closes_first in [true, false] {
            let ((sender, receiver), shared) = (connection(), Shared::new());
            let (mut output, receiver) = (Output::default(), (!closes_first).then_some(receiver));
            let mut outcome = push(&mut output, &sender, &shared, &data).map(|()| true);
            drop(receiver);
            while !outcome.is_err_and(|it| it.kind() == io::ErrorKind::BrokenPipe) {
                assert!(!has_pending_signal());
                outcome = output.flush(sender.as_fd(), &shared);
            }
            assert!(!has_pending_signal());
        }
    }

    proptest! {
        #![proptest_config(farside_os::repeatable!(12))]

        #[test]
        fn sockets_that_share_the_pipe_each_get_their_own_bytes(
            packets in prop::collection::vec((0..2usize, 0..1000usize, 0..700_000usize), 1..10),
        ) {
            let data = Vec::from_iter((0..701_000).map(|at| (at % 251) as u8));
            let shared = Shared::new();
            let mut ends = [(); 2].map(|()| (connection(), Output::default(), Vec::new(), Vec::new()));
            for (to, start, len) in packets {
                let (((sender, _), output, expected, _), data) = (&mut ends[to], &data[start..start + len]);
                push(output, sender, &shared, data).unwrap();
                expected.extend([bytemuck::bytes_of(&Header::new(WRITE, len)), data].concat());
            }
            while ends.iter().any(|(.., expected, received)| received.len() < expected.len()) {
                for ((sender, receiver), output, _, received) in &mut ends {
                    output.flush(sender.as_fd(), &shared).unwrap();
                    let error = receiver.read_to_end(received).unwrap_err();
                    prop_assert_eq!(error.kind(), io::ErrorKind::WouldBlock);
                }
            }
            prop_assert!(ends.iter().all(|(.., expected, received)| received == expected));
        }
    }
}
