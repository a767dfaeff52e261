//! The adverts that have arrived and the requests that are open. It does no I/O.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::{Advert, FINISHED, Note, Outcome, Role, TAKEN};
use crate::port::{Event, EventKind, OwnedId};
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub(super) struct State {
    pub requests: BTreeMap<u64, Request>,
    pub last_request: u64,
    /// By role, oldest first, each with its eager data.
    pub adverts: [VecDeque<Arrival>; 3],
    pub accounts: HashMap<usize, Account>,
}

pub(super) struct Arrival {
    pub pe: usize,
    pub note: Note,
    pub data: Box<[u8]>,
}

/// What this PE has outstanding with one peer.
#[derive(Default)]
pub(super) struct Account {
    pub adverts: [usize; 3],
    pub eager_bytes: usize,
    pub requests: usize,
}

pub(super) struct Request {
    pub outcome: Outcome,
    /// The peer's advert, until this PE has finished with it.
    pub advert: Option<Arrival>,
    pub moving: usize,
    pub is_refused: bool,
    /// The program has seen it complete.
    pub is_seen: bool,
    /// The program will not ask about it again.
    pub is_reaped: bool,
}

impl Request {
    /// The program may ask about the request anew, whatever it has learnt of earlier transfers.
    pub fn begin_transfers(&mut self, count: usize) {
        self.moving += count;
        self.outcome.is_done = self.moving == 0;
        (self.is_seen, self.is_reaped) = (false, false);
    }
}

impl State {
    pub fn take_in(&mut self, Event { pe, kind, id }: Event) -> Option<()> {
        let bytes = match id {
            OwnedId::Bytes(bytes) => bytes,
            OwnedId::Value(_) if kind == EventKind::Remote => return None,
            OwnedId::Value(request) => return self.settle(request, kind == EventKind::Refused),
        };
        let (note, data) = bytes.split_at_checked(size_of::<Note>())?;
        let note: Note = bytemuck::pod_read_unaligned(note);
        match note.kind {
            TAKEN => {
                let account = self.accounts.get_mut(&pe)?;
                let adverts = account.adverts.get_mut(note.request as usize)?;
                *adverts = adverts.saturating_sub(1);
                account.eager_bytes = account.eager_bytes.saturating_sub(note.size);
            }
            FINISHED => self.requests.get_mut(&note.request)?.outcome.is_done = true,
            role => {
                let is_eager = role == Role::Send as u32 && note.key.is_blank();
                let is_whole = data.len() == if is_eager { note.size } else { 0 };
                let has_buffer = is_eager || role == Role::Intent as u32 || !note.key.is_blank();
                let adverts = self.adverts.get_mut(role as usize)?;
                let data = data.into();
                adverts.extend((is_whole && has_buffer).then_some(Arrival { pe, note, data }));
            }
        }
        Some(())
    }

    /// One of a request's transfers has ended.
    pub fn settle(&mut self, request: u64, is_refused: bool) -> Option<()> {
        let known = self.requests.get_mut(&request)?;
        known.moving -= 1;
        known.is_refused |= is_refused;
        known.outcome.is_done = known.moving == 0;
        Some(())
    }

    pub fn observe(&mut self, request: u64, reaps: bool) -> Result<Option<Outcome>> {
        let Some(known) = self.requests.get_mut(&request).filter(|it| !it.is_reaped) else {
            return Ok(None);
        };
        let (outcome, is_refused) = (known.outcome, known.is_refused);
        if !outcome.is_done {
            return Ok(Some(outcome));
        }
        known.is_seen = true;
        known.is_reaped = reaps || known.advert.is_none();
        self.sweep(request);
        match is_refused {
            true => Err(ErrorKind::Refused {
                pe: outcome.terms.pe,
            }
            .into()),
            false => Ok(Some(outcome)),
        }
    }

    /// Removes a request if nothing more can be asked of it.
    pub fn sweep(&mut self, request: u64) {
        let is_spent = |it: &Request| it.is_reaped && it.advert.is_none();
        if self.requests.get(&request).is_some_and(is_spent)
            && let Some(spent) = self.requests.remove(&request)
        {
            self.accounts
                .entry(spent.outcome.terms.pe)
                .or_default()
                .requests -= 1;
        }
    }

    pub fn find(
        &self,
        role: Role,
        from: Option<usize>,
        accepts: &impl Fn(Advert) -> bool,
    ) -> Option<(usize, Advert)> {
        let terms = self.adverts[role as usize].iter().map(|arrival| Advert {
            pe: arrival.pe,
            size: arrival.note.size,
            tag: arrival.note.tag,
        });
        (terms.enumerate()).find(|&(_, it)| from.is_none_or(|pe| pe == it.pe) && accepts(it))
    }

    pub fn request(&mut self, request: u64) -> Result<&mut Request> {
        (self.requests.get_mut(&request)).ok_or_else(|| unknown(request))
    }

    pub fn advert(&mut self, request: u64) -> Result<&Arrival> {
        self.request(request)?.advert.as_ref().ok_or_else(|| {
            Error::invalid(format!(
                "request {request} is not that of a peer's buffer, or its FIN has been sent"
            ))
        })
    }

    pub fn advert_of(&mut self, request: u64, pe: usize) -> Result<&Arrival> {
        match self.advert(request)? {
            arrival if arrival.pe == pe => Ok(arrival),
            Arrival { pe: owner, .. } => Err(Error::invalid(format!(
                "request {request} is with PE {owner}, not PE {pe}"
            ))),
        }
    }
}

pub(super) fn unknown(request: u64) -> Error {
    Error::invalid(format!("request {request} does not exist, or is over"))
}
