//! The receiving side of a connection: it cuts the stream into packets.
#![allow(unsafe_code)]

use std::io;
use std::mem::MaybeUninit;

use farside_os::copy;

use super::packet::{Header, Payload, Regions};

/// Where the stream comes from, and what is done with its packets.
pub(super) trait Receiver {
    /// Fills the start of `dest` with the bytes that have arrived, which may be none.
    fn read<'a>(&mut self, dest: &'a mut [MaybeUninit<u8>]) -> io::Result<&'a [u8]>;

    /// Takes a header and its body, and says where any payload goes that follows.
    fn packet(&mut self, header: Header, body: &[u8]) -> io::Result<Option<Payload>>;

    /// All of that payload is in memory.
    fn payload(&mut self, header: Header) -> io::Result<()>;
}

/// The most that is received before a packet's length is known. Any payload in it has to be copied.
const FIRST_RECEIVE: usize = 20 << 10;

#[derive(Default)]
pub(super) struct Input {
    /// The start of a packet that is not whole yet.
    partial: Vec<u8>,
    /// A packet, and the part of its payload that is to come.
    payload: Option<(Header, Payload)>,
}

impl Input {
    /// Receives a packet or several short ones, as far as they have arrived, and says whether
    /// anything had. All connections share the `spare` buffer, which is empty.
    #[inline]
    pub fn receive(
        &mut self,
        regions: &Regions,
        spare: &mut Vec<u8>,
        receiver: &mut impl Receiver,
    ) -> io::Result<bool> {
        if self.is_inside_packet() {
            return self.receive_rest(regions, spare, receiver);
        }
        let len = append(spare, FIRST_RECEIVE, receiver)?;
        if len > 0 {
            std::mem::swap(&mut self.partial, spare);
            self.take_packets(regions, spare, receiver)?;
            if len == FIRST_RECEIVE && self.is_inside_packet() {
                self.receive_rest(regions, spare, receiver)?;
            }
        }
        Ok(len > 0)
    }

    #[inline]
    fn is_inside_packet(&self) -> bool {
        self.payload.is_some() || !self.partial.is_empty()
    }

    fn receive_rest(
        &mut self,
        regions: &Regions,
        spare: &mut Vec<u8>,
        receiver: &mut impl Receiver,
    ) -> io::Result<bool> {
        let Some((_, payload)) = &self.payload else {
            let missing = known_len(&self.partial)? - self.partial.len();
            let len = append(&mut self.partial, missing, receiver)?;
            self.take_packets(regions, spare, receiver)?;
            return Ok(len > 0);
        };
        let start = payload.address(regions)?.cast();
        // SAFETY: the payload is registered, or its transfer keeps it. Only the kernel writes it.
        let dest = unsafe { std::slice::from_raw_parts_mut(start, payload.len) };
        let len = receiver.read(dest)?.len();
        self.advance_payload(len, receiver)?;
        Ok(len > 0)
    }

    /// Delivers what is whole of the bytes at hand. If that is all, their buffer becomes the `spare`.
    #[inline]
    fn take_packets(
        &mut self,
        regions: &Regions,
        spare: &mut Vec<u8>,
        receiver: &mut impl Receiver,
    ) -> io::Result<()> {
        let mut buffer = std::mem::take(&mut self.partial);
        let mut bytes = &buffer[..];
        while !bytes.is_empty() {
            if let Some((_, payload)) = &self.payload {
                let part = take_at_most(&mut bytes, payload.len);
                // SAFETY: the payload is registered, or its transfer keeps it, and the part fits.
                unsafe { copy::bytes(payload.address(regions)?, part.as_ptr(), part.len()) };
                self.advance_payload(part.len(), receiver)?;
            } else if let Some(packet) = bytes.split_off(..known_len(bytes)?) {
                self.deliver(packet, receiver)?;
            } else {
                break;
            }
        }
        buffer.drain(..buffer.len() - bytes.len());
        match buffer.is_empty() {
            true => *spare = buffer,
            false => self.partial = buffer,
        }
        Ok(())
    }

    #[inline]
    fn deliver(&mut self, packet: &[u8], receiver: &mut impl Receiver) -> io::Result<()> {
        let (header, body) = packet.split_at(size_of::<Header>());
        let header = bytemuck::pod_read_unaligned(header);
        self.payload = (receiver.packet(header, body)?).map(|payload| (header, payload));
        self.advance_payload(0, receiver)
    }

    #[inline]
    fn advance_payload(&mut self, len: usize, receiver: &mut impl Receiver) -> io::Result<()> {
        let complete = self.payload.take_if(|(_, payload)| {
            payload.advance(len);
            payload.len == 0
        });
        complete.map_or(Ok(()), |(header, _)| receiver.payload(header))
    }
}

/// Adds at most `most` bytes that have arrived to `buffer`, and says how many.
#[inline]
fn append(buffer: &mut Vec<u8>, most: usize, receiver: &mut impl Receiver) -> io::Result<usize> {
    buffer.reserve_exact(most);
    let len = receiver
        .read(&mut buffer.spare_capacity_mut()[..most])?
        .len();
    // SAFETY: so many more bytes have been filled.
    unsafe { buffer.set_len(buffer.len() + len) };
    Ok(len)
}

/// The length of the packet that begins with `bytes`, or of a header if they are shorter than that.
#[inline]
fn known_len(bytes: &[u8]) -> io::Result<usize> {
    Header::peek(bytes).map_or(Ok(size_of::<Header>()), |header| header.packet_len())
}

fn take_at_most<'a>(bytes: &mut &'a [u8], len: usize) -> &'a [u8] {
    let (part, rest) = bytes.split_at(len.min(bytes.len()));
    *bytes = rest;
    part
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use proptest::prelude::*;

    use super::*;
    use crate::tcp::packet::{MESSAGE, WRITE};

    /// Gives each write the next bytes of `memory`.
    struct Recorder {
        arrived: VecDeque<u8>,
        messages: Vec<Vec<u8>>,
        memory: Vec<u8>,
        written: usize,
    }

    impl Receiver for Recorder {
        fn read<'a>(&mut self, dest: &'a mut [MaybeUninit<u8>]) -> io::Result<&'a [u8]> {
            let bytes = Vec::from_iter(self.arrived.drain(..dest.len().min(self.arrived.len())));
            Ok(dest[..bytes.len()].write_copy_of_slice(&bytes))
        }

        fn packet(&mut self, header: Header, body: &[u8]) -> io::Result<Option<Payload>> {
            if header.kind == MESSAGE {
                self.messages.push(body.into());
                return Ok(None);
            }
            let next = self.memory.as_mut_ptr().wrapping_add(self.written);
            Ok(Some(Payload::local(next, header.len as usize)))
        }

        fn payload(&mut self, header: Header) -> io::Result<()> {
            let start = self.written;
            self.written += header.len as usize;
            self.messages.push(self.memory[start..self.written].into());
            Ok(())
        }
    }

    proptest! {
        #![proptest_config(farside_os::repeatable!(200))]

        #[test]
        fn packets_are_the_same_wherever_the_stream_is_cut(
            packets in prop::collection::vec((any::<bool>(), prop::collection::vec(any::<u8>(), 0..90)), 0..12),
            cuts in prop::collection::vec(1..120usize, 1..8),
            scale in prop_oneof![9 => Just(1), 1 => Just(FIRST_RECEIVE / 50)],
        ) {
            let packets = Vec::from_iter(packets.iter().map(|(is_write, data)| (is_write, data.repeat(scale))));
            let mut stream = Vec::new();
            for (is_write, data) in &packets {
                let header = Header::new(if **is_write { WRITE } else { MESSAGE }, data.len());
                stream.extend([bytemuck::bytes_of(&header), data].concat());
            }
            let memory = vec![0; stream.len()];
            let mut recorder = Recorder { arrived: VecDeque::new(), messages: Vec::new(), memory, written: 0 };
            let (mut input, mut spare, mut rest) = (Input::default(), Vec::new(), &stream[..]);
            for &cut in cuts.iter().cycle().take(stream.len() / scale + 1) {
                recorder.arrived.extend(take_at_most(&mut rest, cut * scale));
                while input.receive(&Regions::new(), &mut spare, &mut recorder).unwrap() {}
            }
            prop_assert!(recorder.messages.iter().eq(packets.iter().map(|(_, data)| data)));
        }
    }
}
