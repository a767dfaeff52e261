//! One connection, and the meaning of its packets.

use std::collections::VecDeque;
use std::io;
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use farside_transport::worker::{Event, Transfer};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SocketFlags, SocketType, sockopt};

use super::input::{Input, Receiver};
use super::output::{Output, Shared};
use super::packet::{DATA, HELLO, Header, MESSAGE, Payload, READ, WRITE, WRITTEN, malformed};
use crate::common::Secret;

const FLAGS: SocketFlags = SocketFlags::NONBLOCK.union(SocketFlags::CLOEXEC);
/// The most transfers under way. It also bounds the answers that the other side queues.
const MOST_AWAITED: usize = 64;
/// No transfer starts while so many bytes are under way, and each has at most half as many. Pages
/// that come from a pipe can overfill a receive buffer of Linux's largest size, 6 MiB, and it then
/// drops packets.
const AWAITED_BYTES: usize = 2 << 20;

pub(super) struct Socket {
    input: Input,
    session: Session,
}

/// The state that packets act on.
struct Session {
    fd: OwnedFd,
    secret: Secret,
    /// Where the other worker listens. It is a stranger until it has said so, with the secret.
    name: Option<SocketAddr>,
    output: Output,
    /// The transfers that have no answer yet, oldest first.
    awaited: VecDeque<Awaited>,
}

struct Awaited {
    id: u64,
    is_read: bool,
    local: Payload,
}

/// A session, while it receives.
struct Receiving<'a> {
    session: &'a mut Session,
    shared: &'a Shared,
    report: &'a mut dyn FnMut(Event<'_>),
}

/// A socket that accepts connections at `address`.
pub(super) fn listen(address: SocketAddr) -> io::Result<OwnedFd> {
    let fd = open(address)?;
    net::bind(&fd, &address)?;
    // Every peer may connect at once. The kernel applies its own limit.
    net::listen(&fd, i32::MAX)?;
    Ok(fd)
}

fn open(address: SocketAddr) -> io::Result<OwnedFd> {
    let family = match address {
        SocketAddr::V4(_) => AddressFamily::INET,
        SocketAddr::V6(_) => AddressFamily::INET6,
    };
    let fd = net::socket_with(family, SocketType::STREAM, FLAGS, None)?;
    // BBR paces each burst to a rate that it has measured across the pauses, which can halve the
    // speed of a long message. Any process may choose Reno.
    if sockopt::tcp_congestion(&fd).is_ok_and(|name| name.starts_with("bbr")) {
        _ = sockopt::set_tcp_congestion(&fd, "reno");
    }
    Ok(fd)
}

impl Socket {
    /// Starts to connect the worker at `own` with that at `name`. Packets can follow at once.
    pub fn connect(own: SocketAddr, name: SocketAddr, secret: Secret) -> io::Result<Self> {
        let mut socket = Self::new(open(name)?, secret, Some(name))?;
        match net::connect(&socket, &name) {
            Err(Errno::INPROGRESS | Errno::INTR) => {}
            connected => connected?,
        }
        let (body, [key, offset]) = (own.to_string(), bytemuck::cast(secret.0));
        let header = Header {
            key,
            offset,
            ..Header::new(HELLO, body.len())
        };
        (socket.session).send(header, body.as_bytes(), Payload::default(), &Shared::new())?;
        Ok(socket)
    }

    /// The next connection that waits at `listener`.
    pub fn accept(listener: &OwnedFd, secret: Secret) -> io::Result<Option<Self>> {
        match net::accept_with(listener, FLAGS) {
            Ok(fd) => Self::new(fd, secret, None).map(Some),
            Err(error @ (Errno::MFILE | Errno::NFILE | Errno::NOBUFS | Errno::NOMEM)) => {
                Err(error.into())
            }
            // None waits, or the one that did has failed already.
            Err(_) => Ok(None),
        }
    }

    fn new(fd: OwnedFd, secret: Secret, name: Option<SocketAddr>) -> io::Result<Self> {
        sockopt::set_tcp_nodelay(&fd, true)?;
        Ok(Self {
            input: Input::default(),
            session: Session {
                fd,
                secret,
                name,
                output: Output::default(),
                awaited: VecDeque::new(),
            },
        })
    }

    /// Where the other worker listens, unless it is a stranger.
    #[inline]
    pub fn name(&self) -> Option<SocketAddr> {
        self.session.name
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        !self.session.output.is_empty()
    }

    /// Whether closing it would lose something.
    pub fn is_busy(&self) -> bool {
        self.has_output() || !self.session.awaited.is_empty()
    }

    /// Returns false if there is no room.
    #[inline]
    pub fn send(&mut self, message: &[u8], shared: &Shared) -> io::Result<bool> {
        let has_room = self.session.output.has_room();
        if has_room {
            let header = Header::new(MESSAGE, message.len());
            (self.session).send(header, message, Payload::default(), shared)?;
        }
        Ok(has_room)
    }

    /// Starts the first bytes of `transfer` to the registration `key`, and says how many. There are
    /// none if there is no room.
    pub fn start(
        &mut self,
        transfer: Transfer<'_>,
        key: u64,
        shared: &Shared,
    ) -> io::Result<Option<usize>> {
        let awaited = &self.session.awaited;
        let bytes: usize = awaited.iter().map(|it| it.local.len).sum();
        if awaited.len() == MOST_AWAITED || bytes >= AWAITED_BYTES {
            return Ok(None);
        }
        let local = Payload::local(transfer.local, transfer.len.min(AWAITED_BYTES / 2));
        let (kind, source) = match transfer.writes {
            true => (WRITE, local),
            false => (READ, Payload::default()),
        };
        let header = Header {
            key,
            offset: transfer.offset as u64,
            ..Header::new(kind, local.len)
        };
        let (id, is_read) = (transfer.id, !transfer.writes);
        (self.session.awaited).push_back(Awaited { id, is_read, local });
        self.session.send(header, &[], source, shared)?;
        Ok(Some(local.len))
    }

    /// Sends what is queued and receives once. Says whether anything moved.
    #[inline]
    pub fn progress(
        &mut self,
        spare: &mut Vec<u8>,
        shared: &Shared,
        report: &mut dyn FnMut(Event<'_>),
    ) -> io::Result<bool> {
        let Session { fd, output, .. } = &mut self.session;
        let sent = !output.is_empty() && output.flush(fd.as_fd(), shared)?;
        let mut receiver = Receiving {
            session: &mut self.session,
            shared,
            report,
        };
        Ok(self.input.receive(&shared.regions, spare, &mut receiver)? || sent)
    }
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.session.fd.as_fd()
    }
}

impl Session {
    #[inline]
    fn send(
        &mut self,
        header: Header,
        body: &[u8],
        payload: Payload,
        shared: &Shared,
    ) -> io::Result<()> {
        (self.output).push((self.fd.as_fd(), shared), header, body, payload)
    }

    fn greet(&mut self, header: Header, body: &[u8]) -> Option<()> {
        let proof = [header.key, header.offset];
        self.secret.strip_from(bytemuck::bytes_of(&proof))?;
        let name = str::from_utf8(body).ok().filter(|_| header.kind == HELLO)?;
        self.name = Some(name.parse().ok()?);
        Some(())
    }
}

impl Receiving<'_> {
    fn complete_oldest(&mut self, is_read: bool) -> io::Result<()> {
        let oldest = (self.session.awaited).pop_front_if(|it| it.is_read == is_read);
        (self.report)(Event::Done(oldest.ok_or_else(malformed)?.id));
        Ok(())
    }
}

impl Receiver for Receiving<'_> {
    #[inline]
    fn read<'a>(&mut self, dest: &'a mut [MaybeUninit<u8>]) -> io::Result<&'a [u8]> {
        match net::recv(&self.session.fd, dest, RecvFlags::empty()) {
            Ok((_, 0)) => Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "it has closed the connection",
            )),
            Ok(((bytes, _), _)) => Ok(bytes),
            Err(Errno::AGAIN | Errno::INTR) => Ok(&[]),
            Err(error) => Err(error.into()),
        }
    }

    #[inline]
    fn packet(&mut self, header: Header, body: &[u8]) -> io::Result<Option<Payload>> {
        match header.kind {
            _ if self.session.name.is_none() => {
                self.session.greet(header, body).ok_or_else(malformed)?
            }
            MESSAGE => (self.report)(Event::Message(body)),
            WRITE => return Ok(Some(Payload::requested_by(&header))),
            WRITTEN => self.complete_oldest(false)?,
            READ => {
                let source = Payload::requested_by(&header);
                (self.session).send(Header::new(DATA, source.len), &[], source, self.shared)?
            }
            DATA => {
                let fits = |it: &&Awaited| it.is_read && it.local.len == header.len as usize;
                let oldest = self.session.awaited.front().filter(fits);
                return Ok(Some(oldest.ok_or_else(malformed)?.local));
            }
            _ => return Err(malformed()),
        }
        Ok(None)
    }

    fn payload(&mut self, header: Header) -> io::Result<()> {
        if header.kind == DATA {
            return self.complete_oldest(true);
        }
        let answer = Header::new(WRITTEN, 0);
        (self.session).send(answer, &[], Payload::default(), self.shared)
    }
}
