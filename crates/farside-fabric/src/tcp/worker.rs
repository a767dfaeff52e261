//! A worker: a listening socket, and a connection to each peer that it has exchanged messages with.
#![allow(unsafe_code)]

use std::collections::{HashMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use farside_os::Result;
use farside_transport::worker::{
    self, Connection, Event, Limits, NativeKey, NativeRma, Registered, Started, Transfer, Worker,
    lost, unreachable,
};

use super::output::Shared;
use super::packet::MAX_MESSAGE;
use super::poller::{LISTENER, Poller};
use super::socket::{self, Socket};
use crate::common::{Description, Secret};

/// Connections that stay silent must not use up the process's descriptors. Beyond so many, the next
/// waits until one has spoken or has had its time.
const MOST_STRANGERS: usize = 64;
const TIME_TO_GREET: Duration = Duration::from_secs(2);

pub(super) struct TcpWorker {
    description: Description,
    secret: Secret,
    listener: OwnedFd,
    /// The listener's address, by which peers know this worker.
    name: SocketAddr,
    poller: Poller,
    /// By connection.
    peers: Vec<Peer>,
    by_name: HashMap<SocketAddr, usize>,
    /// The sockets whose other ends have not proved to be of the job, oldest first.
    strangers: VecDeque<(usize, Instant)>,
    shared: Shared,
    /// What sockets receive into.
    buffer: Vec<u8>,
    /// Empty between turns.
    ready: Vec<usize>,
}

/// Another worker.
struct Peer {
    name: SocketAddr,
    /// Known once this worker is to send to it.
    pe: Option<usize>,
    route: Route,
}

enum Route {
    Unconnected,
    /// Packets leave by the socket with this index.
    Socket(usize),
    /// The socket has closed while idle, which is an error only for a later send.
    Closed(io::Error),
    /// The error has been returned. A job that is ending goes on, so its messages are dropped.
    Lost,
}

impl TcpWorker {
    pub fn open(description: &Description, secret: Secret) -> io::Result<Self> {
        let ip = description.ip.ok_or(io::ErrorKind::AddrNotAvailable)?;
        let listener = socket::listen((ip, 0).into())?;
        Ok(Self {
            description: description.clone(),
            secret,
            name: rustix::net::getsockname(&listener)?.try_into()?,
            poller: Poller::new(&listener)?,
            listener,
            peers: Vec::new(),
            by_name: HashMap::new(),
            strangers: VecDeque::new(),
            shared: Shared::new(),
            buffer: Vec::new(),
            ready: Vec::new(),
        })
    }

    fn peer_called(&mut self, name: SocketAddr) -> usize {
        *self.by_name.entry(name).or_insert_with(|| {
            let (pe, route) = (None, Route::Unconnected);
            self.peers.push(Peer { name, pe, route });
            self.peers.len() - 1
        })
    }

    /// Lets `act` send on the socket to `peer`, which is made if there is none.
    #[inline]
    fn with_socket<T>(
        &mut self,
        Connection(peer): Connection,
        act: impl FnOnce(&mut Socket, &Shared) -> io::Result<T>,
    ) -> Result<T> {
        let outcome = self.socket_to(peer).and_then(|index| {
            let socket = self.poller.get(index).expect("a route's socket is open");
            let outcome = act(socket, &self.shared)?;
            self.poller.update(index).map(|()| outcome)
        });
        outcome.map_err(|cause| self.lose(peer, cause))
    }

    #[inline]
    fn socket_to(&mut self, peer: usize) -> io::Result<usize> {
        let Peer { name, route, .. } = &mut self.peers[peer];
        match route {
            Route::Socket(index) => Ok(*index),
            Route::Unconnected => {
                let socket = Socket::connect(self.name, *name, self.secret)?;
                let index = self.poller.add(socket)?;
                *route = Route::Socket(index);
                Ok(index)
            }
            Route::Closed(cause) => Err(io::Error::other(cause.to_string())),
            Route::Lost => Err(io::ErrorKind::NotConnected.into()),
        }
    }

    #[cold]
    fn lose(&mut self, peer: usize, cause: io::Error) -> farside_os::Error {
        let Peer { name, pe, route } = &mut self.peers[peer];
        if let Route::Socket(index) = std::mem::replace(route, Route::Lost) {
            self.poller.remove(index);
        }
        lost(*pe, format_args!("{cause} (TCP to {name})"))
    }

    fn accept(&mut self) -> io::Result<bool> {
        if self.strangers.len() == MOST_STRANGERS {
            let is_late = |(_, since): &mut (_, Instant)| since.elapsed() >= TIME_TO_GREET;
            let Some((oldest, _)) = self.strangers.pop_front_if(is_late) else {
                return Ok(false);
            };
            self.poller.remove(oldest);
        }
        let Some(socket) = Socket::accept(&self.listener, self.secret)? else {
            return Ok(false);
        };
        (self.strangers).push_back((self.poller.add(socket)?, Instant::now()));
        Ok(true)
    }

    /// Says whether anything moved.
    #[inline]
    fn serve(&mut self, index: usize, report: &mut dyn FnMut(Event<'_>)) -> Result<bool> {
        let Some(socket) = self.poller.get(index) else {
            return Ok(false);
        };
        let was_stranger = socket.name().is_none();
        let outcome = socket.progress(&mut self.buffer, &self.shared, report);
        if let Some(name) = socket.name().filter(|_| was_stranger) {
            self.adopt(index, name);
        }
        let outcome = outcome.and_then(|moved| {
            if moved {
                self.poller.note_traffic(index)?;
                self.poller.update(index)?;
            }
            Ok(moved)
        });
        outcome.or_else(|cause| self.close(index, cause).map(|()| true))
    }

    /// Two workers may connect to each other at once. Both then send by the same socket, so that
    /// TCP's acknowledgements travel with their answers.
    fn adopt(&mut self, index: usize, name: SocketAddr) {
        self.strangers.retain(|&(stranger, _)| stranger != index);
        let peer = self.peer_called(name);
        let route = &mut self.peers[peer].route;
        match route {
            Route::Unconnected => *route = Route::Socket(index),
            Route::Socket(own) if name < self.name => *own = index,
            _ => {}
        }
    }

    #[cold]
    fn close(&mut self, index: usize, cause: io::Error) -> Result<()> {
        let socket = self.poller.remove(index).expect("it has just been served");
        let Some(peer) = socket.name().map(|name| self.peer_called(name)) else {
            self.strangers.retain(|&(stranger, _)| stranger != index);
            return Ok(());
        };
        let route = &mut self.peers[peer].route;
        match route {
            _ if socket.is_busy() => return Err(self.lose(peer, cause)),
            Route::Socket(own) if *own == index => *route = Route::Closed(cause),
            _ => {}
        }
        Ok(())
    }
}

impl Worker for TcpWorker {
    fn address(&self) -> Vec<u8> {
        // The last byte shows that it is whole.
        (self.description).address(format!("{}\0", self.name).as_bytes())
    }

    fn limits(&self) -> Limits {
        Limits {
            max_message: MAX_MESSAGE,
            batch: MAX_MESSAGE,
            is_costly: true,
        }
    }

    fn connect(&mut self, pe: usize, address: &[u8]) -> Result<Connection> {
        let name = self.description.name_in(address);
        let name = str::from_utf8(name.map_err(|error| unreachable(pe, error))?).ok();
        let name = name.and_then(|name| name.strip_suffix('\0')?.parse().ok());
        let name = name.ok_or_else(|| unreachable(pe, "its network address is malformed"))?;
        let peer = self.peer_called(name);
        self.peers[peer].pe = Some(pe);
        Ok(Connection(peer))
    }

    fn send(&mut self, to: Connection, message: &[u8]) -> Result<bool> {
        assert!(message.len() <= MAX_MESSAGE);
        match self.peers[to.0].route {
            Route::Lost => Ok(true),
            _ => self.with_socket(to, |socket, shared| socket.send(message, shared)),
        }
    }

    fn progress(&mut self, report: &mut dyn FnMut(Event<'_>)) -> Result<bool> {
        let favourite = self.poller.favourite();
        let mut moved = favourite.map_or(Ok(false), |index| self.serve(index, report))?;
        let failed = |cause| lost(None, cause);
        (self.poller.list_ready(moved, &mut self.ready)).map_err(failed)?;
        while let Some(index) = self.ready.pop() {
            moved |= match index {
                LISTENER => self.accept().map_err(failed)?,
                _ => self.serve(index, report)?,
            };
        }
        Ok(moved)
    }

    fn sleeper(&self) -> Arc<dyn worker::Sleeper> {
        Arc::clone(&self.poller.sleeper) as _
    }

    fn may_sleep(&mut self) -> bool {
        self.poller.prepare_to_sleep().is_ok()
    }

    fn rma(&mut self) -> Option<&mut dyn NativeRma> {
        Some(self)
    }
}

impl NativeRma for TcpWorker {
    /// Only the job's workers can connect, so a key need not be hard to guess.
    unsafe fn register(&mut self, memory: Range<usize>, _: bool) -> Option<(Registered, Vec<u8>)> {
        let registered = self.shared.regions.add(memory, None);
        Some((registered, registered.0.to_le_bytes().into()))
    }

    fn deregister(&mut self, registered: Registered) {
        self.shared.regions.remove(registered);
    }

    fn unpack(&mut self, _: Connection, packed: &[u8]) -> Option<NativeKey> {
        Some(Arc::new(u64::from_le_bytes(packed.try_into().ok()?)))
    }

    unsafe fn start(&mut self, to: Connection, transfer: Transfer<'_>) -> Result<Started> {
        let &key = transfer.key.downcast_ref().expect("`unpack` made it");
        let len = self.with_socket(to, |socket, shared| socket.start(transfer, key, shared))?;
        Ok(len.map_or(Started::NoRoom, Started::Bytes))
    }
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpStream};

    use super::*;

    #[test]
    fn silent_connections_take_few_descriptors_and_a_peer_behind_them_is_heard() {
        let description = Description {
            ip: Some(Ipv4Addr::LOCALHOST.into()),
            ..Description::default()
        };
        let open = || TcpWorker::open(&description, Secret::default()).unwrap();
        let (mut origin, mut target) = (open(), open());
        let _silent = Vec::from_iter((0..100).map(|_| TcpStream::connect(target.name).unwrap()));
        let connection = origin.connect(1, &target.address()).unwrap();
        assert!(origin.send(connection, b"heard").unwrap());
        let (start, mut is_heard) = (Instant::now(), false);
        while !is_heard {
            origin.progress(&mut |_| {}).unwrap();
            (target.progress(&mut |event| is_heard = matches!(event, Event::Message(b"heard"))))
                .unwrap();
            assert!(target.strangers.len() <= MOST_STRANGERS && start.elapsed().as_secs() < 60);
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
