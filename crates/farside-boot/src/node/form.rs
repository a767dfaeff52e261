//! Finding out which PEs share a node.
//!
//! PEs that seem to be in the same place call the lowest of them, and those that complete the
//! handshake are its node. Any that cannot, try again among themselves.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::MetadataExt;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::socket::Socket;
use super::{Node, file_limit_advice, files_needed};
use crate::{Error, ErrorKind, Secret, Session, frame, store, sys};

const STEP: &str = "find the PEs on each node";

/// What each PE tells the others.
#[derive(Serialize, Deserialize)]
struct Card {
    place: Place,
    socket: String,
}

/// Equal for PEs that may be able to reach each other's sockets.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Place {
    boot: String,
    network_namespace: u64,
    virtual_node: u32,
}

pub(crate) fn form(session: &Session) -> Result<Node, Error> {
    let (rank, size) = (session.rank(), session.size());
    let mut leader_of = vec![None; size];
    let mut sockets = Vec::new();
    if size == 1 {
        leader_of[0] = Some(0);
    } else {
        let failed = |error| Error::at(ErrorKind::System, rank, STEP, error);
        let socket = store::socket_name().map_err(failed)?;
        let listener = Socket::listen(&socket).map_err(failed)?;
        let place = Place::here(session.virtual_node);
        let cards = session.allgather(STEP, &frame::encode(&Card { place, socket }))?;
        let cards: Result<Vec<Card>, _> = cards.iter().map(|card| frame::decode(card)).collect();
        let cards = cards.map_err(|_| failed(io::ErrorKind::InvalidData.into()))?;
        while leader_of.contains(&None) {
            sockets.extend(round(session, &cards, &listener, &mut leader_of)?);
        }
    }
    let mut numbers = HashMap::new();
    let number = |leader| {
        let next = numbers.len() as u32;
        *numbers.entry(leader).or_insert(next)
    };
    Ok(Node {
        rank,
        node_of: leader_of.iter().map(number).collect(),
        members: (0..size)
            .filter(|&r| leader_of[r] == leader_of[rank])
            .collect(),
        sockets,
        timeout: session.timeout,
    })
}

/// Settles at least one node in each place. Returns the sockets that this PE gained.
fn round(
    session: &Session,
    cards: &[Card],
    listener: &Socket,
    leader_of: &mut [Option<usize>],
) -> Result<Vec<Socket>, Error> {
    let rank = session.rank();
    let mut lowest = HashMap::new();
    let candidates: Vec<Option<usize>> = (0..cards.len())
        .map(|r| {
            leader_of[r]
                .is_none()
                .then(|| *lowest.entry(&cards[r].place).or_insert(r))
        })
        .collect();
    let mut sockets = BTreeMap::new();
    let joined = match candidates[rank] {
        None => session.allgather(STEP, &[0])?,
        Some(leader) if leader == rank => {
            let expected = candidates.iter().filter(|c| **c == Some(rank)).count();
            sys::raise_file_limit(2 * files_needed(expected) as u64);
            let handshake = Handshake::new(session, &cards[rank]);
            session.allgather_while(STEP, &[1], &mut |answered, deadline| {
                handshake.admit(listener, expected, answered, deadline, &mut sockets)
            })?
        }
        Some(leader) => {
            let socket = Handshake::new(session, &cards[leader]).call(session);
            let socket = socket.map_err(|error| {
                let cause = format!("calling PE {leader}: {error}");
                Error::at(ErrorKind::System, rank, STEP, cause)
            })?;
            sockets.extend(socket.map(|socket| (leader, socket)));
            session.allgather(STEP, &[sockets.len() as u8])?
        }
    };
    for (r, candidate) in candidates.iter().enumerate() {
        if joined[r] == [1] || *candidate == Some(r) {
            leader_of[r] = leader_of[r].or(*candidate);
        }
    }
    sockets.retain(|&peer, _| leader_of.get(peer) == Some(&leader_of[rank]));
    let followers = leader_of.iter().filter(|l| **l == Some(rank)).count();
    if candidates[rank] == Some(rank) && sockets.len() + 1 != followers {
        let cause = "a PE claims a handshake that did not happen";
        return Err(Error::at(ErrorKind::Protocol, rank, STEP, cause));
    }
    Ok(sockets.into_values().collect())
}

/// The proofs that one leader and its members exchange. The leader's socket has a new name each
/// time, so no proof is good twice.
struct Handshake<'a> {
    key: &'a Secret,
    socket: &'a str,
}

impl<'a> Handshake<'a> {
    fn new(session: &'a Session, leader: &'a Card) -> Self {
        let (key, socket) = (&session.key, leader.socket.as_str());
        Self { key, socket }
    }

    fn proof(&self, side: &str, member: usize) -> Secret {
        self.key.derive(side, &(self.socket, member))
    }

    /// The member's side. Returns `None` if the leader is not on this node after all.
    fn call(&self, session: &Session) -> io::Result<Option<Socket>> {
        let rank = session.rank();
        let deadline = sys::after(session.timeout);
        // A crowded leader drops callers that have not yet proved themselves.
        for _ in 0..16 {
            let Some(socket) = Socket::connect(self.socket)? else {
                break;
            };
            let sent = socket.send(&(rank, self.proof("member", rank).bytes()), &[]);
            match sent.and_then(|()| socket.receive(deadline)) {
                Ok((proof, _)) => {
                    return Ok(self.proof("leader", rank).matches(&proof).then_some(socket));
                }
                Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(error),
                Err(_) => {}
            }
        }
        Ok(None)
    }

    /// The leader's side: admits members until `finished` is readable.
    fn admit(
        &self,
        listener: &Socket,
        expected: usize,
        finished: BorrowedFd,
        deadline: Option<Instant>,
        members: &mut BTreeMap<usize, Socket>,
    ) -> io::Result<()> {
        let mut callers: VecDeque<Socket> = VecDeque::new();
        loop {
            let mut fds = vec![
                PollFd::new(&finished, PollFlags::IN),
                PollFd::new(listener, PollFlags::IN),
            ];
            fds.extend(
                callers
                    .iter()
                    .map(|caller| PollFd::new(caller, PollFlags::IN)),
            );
            if !sys::poll_until(&mut fds, deadline)? {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let ready: Vec<bool> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();
            if ready[0] {
                return Ok(());
            }
            for (caller, spoke) in std::mem::take(&mut callers).into_iter().zip(&ready[2..]) {
                if !spoke {
                    callers.push_back(caller);
                } else if let Some(rank) = self.check(&caller) {
                    members.insert(rank, caller);
                }
            }
            if !ready[1] {
                continue;
            }
            match listener.accept() {
                Ok(caller) => callers.extend(caller),
                Err(error) if Errno::from_io_error(&error) != Some(Errno::MFILE) => {
                    return Err(error);
                }
                Err(_) if callers.pop_front().is_some() => {}
                Err(_) => return Err(io::Error::other(file_limit_advice(expected))),
            }
            if callers.len() > expected + 64 {
                callers.pop_front();
            }
        }
    }

    fn check(&self, caller: &Socket) -> Option<usize> {
        let ((rank, proof), _) = caller.receive(Some(Instant::now())).ok()?;
        self.proof("member", rank).matches(&proof).then_some(())?;
        caller.send(&self.proof("leader", rank).bytes(), &[]).ok()?;
        Some(rank)
    }
}

impl Place {
    /// Without `/proc` all places look alike, and the handshakes alone tell them apart.
    fn here(virtual_node: u32) -> Self {
        let namespace = std::fs::metadata("/proc/self/ns/net");
        Self {
            boot: std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default(),
            network_namespace: namespace.map_or(0, |file| file.ino()),
            virtual_node,
        }
    }
}
