//! Puts and gets that are too long for one record.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::Urgency;
use super::engine::Engine;
use super::frame::{MAX_DATA, Piece, Record};
use super::network::Transfer;
use super::switchboard::Carrier;
use crate::Strides;
use crate::memory::Remote;
use crate::rma::Until;

impl Engine {
    /// Whether so many bytes may travel by the fabric's own transfers.
    pub(crate) fn may_transfer(&self, len: usize) -> bool {
        len >= self.smallest_transfer
    }

    /// A put or get too long for one record: by the fabric's transfers where they pay and the
    /// target has a key to give, and otherwise in many records.
    #[inline(never)]
    pub(super) unsafe fn move_bulk(
        &self,
        remote: Remote,
        local: *mut u8,
        len: usize,
        writes: bool,
        until: Until,
    ) {
        let pe = remote.pe;
        let is_afar = self.job.neighbour_index(pe).is_none();
        let by_fabric = is_afar && self.may_transfer(len);
        if by_fabric {
            // A transfer could overtake earlier records, across a fence.
            self.complete_records(pe);
        }
        let (mut done, mut in_use) = (0, !writes);
        while done < len {
            let (remote, local, left) = (
                remote.advanced(done as isize),
                local.wrapping_add(done),
                len - done,
            );
            let piece = by_fabric.then(|| self.piece_at(remote));
            // SAFETY: the duty of the callers of `put` and `get`.
            done += unsafe {
                if let Some(Piece {
                    start,
                    end,
                    key: Some(key),
                    ..
                }) = piece
                {
                    in_use = true;
                    self.transfer(
                        pe,
                        Transfer {
                            writes,
                            local,
                            len: left.min(end - remote.offset),
                            key,
                            offset: remote.offset - start,
                        },
                    )
                } else {
                    // Whole words stay whole.
                    let len = if left <= MAX_DATA {
                        left
                    } else {
                        MAX_DATA - (remote.offset + MAX_DATA) % 8
                    };
                    // A provider may take several records in a frame, at one system call.
                    let urgency = match is_afar && !by_fabric && len < left {
                        true => Urgency::WithNext,
                        false => Urgency::Now,
                    };
                    match writes {
                        true => self.put_record(remote, local, len, urgency),
                        false => {
                            _ = self.get_record(local, remote, Strides::contiguous(len), urgency)
                        }
                    }
                    len
                }
            };
        }
        if in_use && until == Until::Return {
            self.quiet_pe(pe);
        }
    }

    fn piece_at(&self, remote: Remote) -> Piece {
        let Remote { pe, region, offset } = remote;
        let mut state = self.lock();
        // Another thread may forget the key again before we see it.
        loop {
            let peer = state.board.peer(pe);
            if let Some(piece) = peer.pieces.iter().find(|piece| piece.holds(region, offset)) {
                return *piece;
            }
            peer.keys_asked += 1;
            let asked = peer.keys_asked;
            drop(state);
            // SAFETY: there is no data.
            unsafe {
                self.post(
                    pe,
                    Record::Locate { region, offset },
                    0,
                    |_| {},
                    None,
                    Urgency::Now,
                )
            };
            self.wait_in_state(|state| (state.board.peer(pe).keys_given >= asked).then_some(()));
            state = self.lock();
        }
    }

    /// Starts as much of `transfer` as the provider takes at once, and returns how much that is.
    unsafe fn transfer(&self, pe: usize, mut transfer: Transfer) -> usize {
        let mut id = None;
        self.wait_in_state(|state| {
            // A key has come over the network, so both exist.
            let (Some(Carrier::Fabric(peer)), Some(network)) =
                (&state.board.peer(pe).carrier, &mut state.network)
            else {
                self.job
                    .fail(format_args!("cannot reach PE {pe}: this PE has finalized"));
            };
            transfer.len = transfer.len.min(network.largest_transfer());
            let id = *id.get_or_insert_with(|| network.new_transfer(pe));
            self.busy.store(true, Relaxed);
            // SAFETY: the duty of the callers of `put` and `get`.
            unsafe { network.post(*peer, id, transfer) }
                .unwrap_or_else(|error| self.lose(Some(pe), error))
                .then_some(())
        });
        self.rouse_progress();
        transfer.len
    }
}
