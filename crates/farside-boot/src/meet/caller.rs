//! A PE's side of the lobby.

use std::io::{self, ErrorKind as Io};
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;

use super::Meeting;
use super::lobby::{Answer, Claim, Knock, MAX_ANSWER};
use crate::client::{self, Link};
use crate::store::Address;
use crate::store::message::{Nonce, VERSION};
use crate::{Error, ErrorKind, Secret, Settings};

/// How long past its deadline a PE waits for the lobby to say who is missing.
const SLACK: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// What lets a PE go on to the store.
pub(super) struct Ticket {
    pub secret: Option<Secret>,
    pub nonce: Nonce,
    pub local_ip: Option<IpAddr>,
}

pub(super) struct Caller<'a> {
    meeting: &'a Meeting,
    deadline: Option<Instant>,
}

enum Setback {
    /// PE 0 may yet come, or may have been crowded.
    Passing(io::Error),
    Final(Error),
}

impl<'a> Caller<'a> {
    pub fn new(meeting: &'a Meeting) -> Self {
        let deadline = meeting.deadline();
        Self { meeting, deadline }
    }

    /// Calls until PE 0 answers or the time is up.
    pub fn call(&self, settings: &Settings) -> Result<(Link, Ticket), Error> {
        let mut pause = Duration::from_millis(5);
        let mut patience = Duration::from_secs(1);
        loop {
            let mut failures = Vec::new();
            // A name may appear only once PE 0's container has started.
            let addresses = match self.meeting.route.addresses() {
                Ok(addresses) => addresses,
                Err(error) if error.kind() == Io::InvalidData => {
                    return Err(self.meeting.failure(ErrorKind::Setting, error));
                }
                Err(error) => {
                    failures.push(error.to_string());
                    Vec::new()
                }
            };
            for address in addresses {
                let wait = patience.min(self.left()).max(LONGEST_PAUSE);
                let error = match self.call_once(address, wait, settings) {
                    Ok(admitted) => return Ok(admitted),
                    Err(Setback::Final(error)) => return Err(error),
                    Err(Setback::Passing(error)) => error,
                };
                if error.kind() == Io::TimedOut {
                    patience = (patience * 2).min(Duration::from_secs(16));
                }
                failures.push(format!("{address}: {error}"));
            }
            if self.left().is_zero() {
                let (timeout, failures) = (self.meeting.timeout, failures.join("; "));
                let cause = format!("PE 0 did not answer within {timeout:?}: {failures}");
                return Err(self.meeting.failure(ErrorKind::Timeout, cause));
            }
            std::thread::sleep(pause.min(self.left()));
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// PE 0's call to its own lobby.
    pub fn knock_at_home(&self, link: &mut Link) -> Result<Ticket, Error> {
        self.knock(link, None).map_err(|setback| match setback {
            Setback::Passing(error) => self.meeting.failure(ErrorKind::System, error),
            Setback::Final(error) => error,
        })
    }

    fn call_once(
        &self,
        address: SocketAddr,
        wait: Duration,
        settings: &Settings,
    ) -> Result<(Link, Ticket), Setback> {
        let connect = || {
            let stream = Address::Tcp(address).connect(wait, settings.peer_timeout)?;
            // A call to an unused local port can be given that very port, and answer itself.
            if rustix::net::getpeername(&stream)? == Some(rustix::net::getsockname(&stream)?) {
                rustix::net::sockopt::set_socket_linger(&stream, Some(Duration::ZERO))?;
                return Err(Io::ConnectionRefused.into());
            }
            match self.meeting.route.tunnel() {
                Some(tunnel) => tunnel.connect(stream),
                None => Ok(stream),
            }
        };
        let mut link = Link::new(connect().map_err(Setback::Passing)?);
        let ticket = self.knock(&mut link, Some(address.ip()))?;
        Ok((link, ticket))
    }

    fn knock(&self, link: &mut Link, called: Option<IpAddr>) -> Result<Ticket, Setback> {
        let meeting = self.meeting;
        let own_ip = link.stream.local_ip();
        let from_afar = own_ip.is_some_and(|ip| !ip.is_loopback()) && own_ip != called;
        let claim = Claim {
            rank: meeting.rank,
            size: meeting.size,
            patience: self.left(),
            called,
            from_afar,
        };
        let knock = Knock {
            version: VERSION,
            proof: claim.proof(&meeting.route.gate()).bytes(),
            claim,
        };
        // If this fails, reading tells why.
        let _ = link.send(&knock, self.deadline);
        let mut seated = false;
        let (kind, cause) = loop {
            match self.receive(link) {
                Ok(Answer::Seated) => seated = true,
                Ok(Answer::Go {
                    secret,
                    nonce,
                    host_ip,
                }) => {
                    // Those on PE 0's host use the address by which other hosts reached it.
                    let local_ip = if from_afar { own_ip } else { host_ip };
                    return Ok(Ticket {
                        secret,
                        nonce,
                        local_ip,
                    });
                }
                Ok(Answer::Refused(why)) => {
                    break (ErrorKind::Protocol, format!("PE 0 refuses: {why}"));
                }
                Ok(Answer::TimedOut(who)) => {
                    let cause = format!("after {:?}, {who}", meeting.timeout);
                    break (ErrorKind::Timeout, cause);
                }
                Err(error) if matches!(error.kind(), Io::InvalidData) => {
                    break (
                        ErrorKind::Protocol,
                        format!("TLS with PE 0 failed: {error}"),
                    );
                }
                Err(error) if error.kind() == Io::Other => {
                    let cause = "what listens at PE 0's address does not speak farside's protocol, \
                                 or has TLS on while this PE has it off";
                    break (ErrorKind::Protocol, cause.to_owned());
                }
                Err(error) if error.kind() == Io::TimedOut => {
                    let silent = io::Error::new(Io::TimedOut, "it accepts calls, but is silent");
                    return Err(Setback::Passing(silent));
                }
                Err(_) if seated => break (ErrorKind::PeerExited, "PE 0 has gone".to_owned()),
                Err(error) => return Err(Setback::Passing(error)),
            }
        };
        Err(Setback::Final(meeting.failure(kind, cause)))
    }

    fn receive(&self, link: &mut Link) -> io::Result<Answer> {
        let deadline = self.deadline.and_then(|at| at.checked_add(SLACK));
        loop {
            if let Some(answer) = link.try_receive(MAX_ANSWER)? {
                return Ok(answer);
            }
            client::wait(&link.stream, PollFlags::IN, deadline)?;
        }
    }

    fn left(&self) -> Duration {
        let left = |at: Instant| at.saturating_duration_since(Instant::now());
        self.deadline.map_or(Duration::MAX, left)
    }
}
