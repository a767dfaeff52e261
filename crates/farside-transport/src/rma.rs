//! The origin's side of puts, gets and atomics that travel as messages or as native transfers.
//!
//! # Safety
//! In every function, the local buffer is valid for the bytes that the operation touches, for as
//! long as its [`Until`] says, or else until the function returns.
#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "the module documents them all")]

use farside_memory::{Accumulate, RawAtomic, Remote};
use farside_os::{Result, Strides, copy};

use crate::am::{
    Blocks, ListWindow, MAX_DATA, Native, Post, PutKey, Record, SendWhen, Token, data_len,
};
use crate::initiator::Initiator;

/// A long fetching accumulate leaves in so many parts at least, so that replies travel meanwhile.
const FETCH_PARTS: usize = 4;

/// How long an operation may use the caller's buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// Until the call returns.
    Return,
    /// Until the next quiet. The call waits for no peer, except for flow control.
    Quiet,
    /// As `Quiet`, where the caller expects no effect before that, so the record may wait for it.
    Flush,
}

impl Until {
    fn send_when(self) -> SendWhen {
        match self {
            Self::Return => SendWhen::Now,
            Self::Quiet => SendWhen::IfIdle,
            Self::Flush => SendWhen::AtFlush,
        }
    }

    /// A put's record copies its source, so even a blocking one need not leave at once.
    #[inline(always)]
    fn send_put_when(self) -> SendWhen {
        match self {
            Self::Return | Self::Quiet => SendWhen::IfIdle,
            Self::Flush => SendWhen::AtFlush,
        }
    }
}

/// Adds a short put to the open batch for its target, if there is one with room. It makes no call.
#[inline(always)]
pub unsafe fn try_put(
    origin: Initiator<'_>,
    to: Remote,
    source: *const u8,
    len: usize,
) -> Option<()> {
    origin.engine().try_batch(
        to.pe,
        // SAFETY: the caller keeps the source readable.
        #[inline(always)]
        |link| unsafe { link.try_put(to.into(), source, len) },
    )
}

/// As [`try_put`], if the put can join an open list of puts of 4 or of 8 bytes to its region. If the
/// caller gives the region's `window`, later puts can use [`try_put_to_window`].
#[inline(always)]
pub unsafe fn try_put_in_list(
    origin: Initiator<'_>,
    (to, window): (Remote, Option<ListWindow>),
    source: *const u8,
    len: usize,
) -> Option<()> {
    origin.engine().try_batch(
        to.pe,
        #[inline(always)]
        |link| {
            // SAFETY: the caller keeps the source readable.
            unsafe { link.try_extend_list(to.into(), source, len) }?;
            window.into_iter().for_each(|it| link.set_list_window(it));
            Some(())
        },
    )
}

/// As [`try_put_in_list`], for a put that is known only by its PE, its key and its displacement,
/// none of which has been checked.
#[inline(always)]
pub unsafe fn try_put_to_window(
    origin: Initiator<'_>,
    (pe, key, disp): (usize, PutKey, usize),
    source: *const u8,
) -> Option<()> {
    origin.engine().try_batch(
        pe,
        // SAFETY: the caller keeps the source readable.
        #[inline(always)]
        |link| unsafe { link.try_extend_window_list(key, disp, source) },
    )
}

/// Writes `len` bytes.
#[inline]
pub unsafe fn put(
    origin: Initiator<'_>,
    to: Remote,
    source: *const u8,
    len: usize,
    until: Until,
) -> Result<()> {
    // SAFETY: the caller keeps `source` readable for as long as `until` says.
    unsafe {
        match until {
            _ if len > MAX_DATA => long(origin, native(to, source, len, true), until),
            _ if try_put(origin, to, source, len).is_some() => Ok(()),
            _ if lone(origin, to, source, len, true)?.is_some() => Ok(()),
            _ => put_record(origin, to, source, len, until.send_put_when()),
        }
    }
}

/// A put, and then an atomic at the same PE that no observer sees before the data.
pub unsafe fn put_signal(
    origin: Initiator<'_>,
    (to, source, len): (Remote, *const u8, usize),
    (word, operation): (Remote, RawAtomic),
    until: Until,
) -> Result<()> {
    if len > MAX_DATA {
        let mut native = native(to, source, len, true);
        native.signal = Some((word, operation));
        // SAFETY: the caller keeps `source` readable for as long as `until` says.
        return unsafe { long(origin, native, until) };
    }
    // SAFETY: the record takes a copy of `source`.
    unsafe { put_record(origin, to, source, len, SendWhen::WithNext) }?;
    atomic(origin, word, operation, SendWhen::Now)
}

/// Reads `len` bytes.
pub unsafe fn get(
    origin: Initiator<'_>,
    dest: *mut u8,
    from: Remote,
    len: usize,
    until: Until,
) -> Result<()> {
    // SAFETY: the caller keeps `dest` writable for as long as `until` says.
    unsafe {
        if len > MAX_DATA {
            return long(origin, native(from, dest, len, false), until);
        }
        let token = match lone(origin, from, dest, len, false)? {
            Some(token) => token,
            None => get_record(
                origin,
                dest,
                from,
                Strides::contiguous(len),
                until.send_when(),
            )?,
        };
        wait_if_blocking(origin, token.local(), until)
    }
}

/// Writes blocks, which travel packed.
pub unsafe fn put_strided(
    origin: Initiator<'_>,
    to: Remote,
    source: *const u8,
    strides: Strides,
    until: Until,
) -> Result<()> {
    for (first, part) in runs(strides) {
        let to = to.advanced(first * strides.dest);
        let source = source.wrapping_offset(first * strides.source);
        let record = Record::Scatter(to.into(), Blocks::of(part));
        let post = Post::new(to.pe, record, part.bytes(), until.send_put_when());
        // SAFETY: the caller keeps every block readable, and packing fills the data.
        unsafe {
            match part.count {
                1 => put(origin, to, source, part.block, until)?,
                _ => _ = origin.post(post, |data| part.packing().copy(data, source))?,
            }
        }
    }
    Ok(())
}

/// Reads blocks, which travel packed.
pub unsafe fn get_strided(
    origin: Initiator<'_>,
    dest: *mut u8,
    from: Remote,
    strides: Strides,
    until: Until,
) -> Result<()> {
    for (first, part) in runs(strides) {
        let dest = dest.wrapping_offset(first * strides.dest);
        let from = from.advanced(first * strides.source);
        // Requests that share a frame get their replies in one too.
        let when = match first as usize + part.count < strides.count {
            true => SendWhen::WithNext,
            false => until.send_when(),
        };
        // SAFETY: the caller keeps every block writable until the wait below, or the next quiet.
        unsafe {
            match part.count {
                1 => get(origin, dest, from, part.block, Until::Quiet)?,
                _ => _ = get_record(origin, dest, from, part, when)?,
            }
        }
    }
    match until {
        Until::Return => origin.quiet_pe(from.pe),
        _ => Ok(()),
    }
}

/// See [`Accumulate::apply`]. A `result` that is not null is in use until the next quiet.
pub unsafe fn accumulate(
    origin: Initiator<'_>,
    at: Remote,
    accumulate: Accumulate,
    blocks: Strides,
    (operand, result): (*const u8, *mut u8),
) -> Result<()> {
    let mut outcome = Ok(());
    let part = (blocks.bytes() / FETCH_PARTS).max(4 * MAX_DATA);
    accumulate.each_piece(blocks, MAX_DATA, |offset, packed, piece| {
        let (to, fetches) = (at.advanced(offset).into(), !result.is_null());
        let record = Record::Accumulate(to, Blocks::of(piece), accumulate.code(), fetches);
        let len = accumulate.operand_len(piece.bytes());
        let old = result.wrapping_add(if fetches { packed } else { 0 });
        let when = match fetches && packed % part + piece.bytes() >= part {
            true => SendWhen::Now,
            false => SendWhen::AtFlush,
        };
        let post = Post::new(at.pe, record, len, when)
            .replying_to(old, Strides::contiguous(piece.bytes()));
        if outcome.is_ok() {
            // SAFETY: the copy fills the data, and the caller keeps both buffers.
            unsafe {
                let fill = |data| copy::bytes(data, operand.wrapping_add(packed), len);
                outcome = origin.post(post, fill).map(drop);
            }
        }
    });
    outcome
}

/// Starts an atomic that fetches nothing.
#[inline]
pub fn atomic(
    origin: Initiator<'_>,
    at: Remote,
    operation: RawAtomic,
    when: SendWhen,
) -> Result<()> {
    let (engine, record) = (origin.engine(), Record::Atomic(at.into(), operation, false));
    // SAFETY: there is no data, and no reply.
    unsafe {
        let batched = || engine.try_batch(at.pe, |link| link.try_batch(record, 0, |_| {}));
        if when != SendWhen::IfIdle || batched().is_none() {
            origin.post(Post::new(at.pe, record, 0, when), |_| {})?;
        }
    }
    Ok(())
}

/// Starts an atomic whose old value goes to `fetched`, which is in use until the token completes.
/// Replies from one PE arrive in the order of their requests.
#[inline]
pub unsafe fn start_fetch(
    origin: Initiator<'_>,
    fetched: *mut u8,
    at: Remote,
    operation: RawAtomic,
    when: SendWhen,
) -> Result<Token> {
    let post = Post::new(at.pe, Record::Atomic(at.into(), operation, true), 0, when);
    let post = post.replying_to(fetched, Strides::contiguous(operation.width()));
    // SAFETY: there is no data, and the caller keeps `fetched` writable.
    unsafe { origin.post(post, |_| {}) }
}

/// Applies an atomic, and returns the old bits.
pub fn fetch(origin: Initiator<'_>, at: Remote, operation: RawAtomic) -> Result<u64> {
    // Both platforms are little-endian, so a narrow reply fills the start.
    let mut old = 0u64;
    // SAFETY: the reply arrives during the wait. After an error no engine writes anything.
    let token =
        unsafe { start_fetch(origin, (&raw mut old).cast(), at, operation, SendWhen::Now) }?;
    origin.wait(token.local())?;
    Ok(old)
}

fn native(remote: Remote, local: *const u8, len: usize, writes: bool) -> Native {
    Native {
        remote,
        local: local as usize,
        len,
        writes,
        signal: None,
    }
}

/// Gives a short put or get to the network card, unless that cannot help or it can join a stream.
#[inline(always)]
unsafe fn lone(
    origin: Initiator<'_>,
    remote: Remote,
    local: *const u8,
    len: usize,
    writes: bool,
) -> Result<Option<Token>> {
    match origin.domain.is_one_sided(remote, len) {
        // SAFETY: a put takes a copy. The caller keeps a get's buffer until the token completes.
        true => unsafe {
            origin
                .engine()
                .post_lone(native(remote, local, len, writes))
        },
        false => Ok(None),
    }
}

/// A put or get that is too long for one record.
#[inline(never)]
unsafe fn long(origin: Initiator<'_>, native: Native, until: Until) -> Result<()> {
    let (domain, Native { remote, len, .. }) = (origin.domain, native);
    let is_remote = domain.job.local_rank(remote.pe).is_none();
    if (is_remote && domain.may_use_native(len)) || domain.is_one_sided(remote, len) {
        // SAFETY: the caller keeps the buffer until the wait below, or the next quiet.
        return wait_if_blocking(origin, unsafe { origin.post_long(native) }?, until);
    }
    let (mut done, mut token) = (0, Token::default());
    while done < native.len {
        let (remote, local) = (native.remote.advanced(done as isize), native.local + done);
        let (local, len) = (local as *mut u8, data_len(remote.offset, native.len - done));
        done += len;
        // The network may take several records in one frame, at one system call.
        let when = match is_remote && done < native.len {
            true => SendWhen::WithNext,
            false => SendWhen::Now,
        };
        // SAFETY: a put's record takes a copy. The caller keeps a get's buffer as `until` says.
        unsafe {
            match native.writes {
                true => put_record(origin, remote, local, len, when)?,
                false => token = get_record(origin, local, remote, Strides::contiguous(len), when)?,
            }
        }
    }
    match native.signal {
        Some((word, operation)) => atomic(origin, word, operation, SendWhen::Now),
        None if native.writes => Ok(()),
        None => wait_if_blocking(origin, token.local(), until),
    }
}

#[inline(always)]
unsafe fn put_record(
    origin: Initiator<'_>,
    to: Remote,
    source: *const u8,
    len: usize,
    when: SendWhen,
) -> Result<()> {
    let post = Post::new(to.pe, Record::Put(to.into()), len, when);
    // SAFETY: the copy fills the data, from a source that the caller keeps readable.
    unsafe { origin.post(post, |data| copy::bytes(data, source, len)) }.map(drop)
}

unsafe fn get_record(
    origin: Initiator<'_>,
    dest: *mut u8,
    from: Remote,
    strides: Strides,
    when: SendWhen,
) -> Result<Token> {
    let record = Record::Get(from.into(), Blocks::of(strides.reversed()));
    let post = Post::new(from.pe, record, 0, when).replying_to(dest, strides.unpacking());
    // SAFETY: there is no data, and the caller keeps every block writable until the reply.
    unsafe { origin.post(post, |_| {}) }
}

fn wait_if_blocking(origin: Initiator<'_>, token: Token, until: Until) -> Result<()> {
    match until {
        Until::Return => origin.wait(token),
        _ => Ok(()),
    }
}

/// Cuts `strides` into runs of blocks that fit a record, each with the index of its first block.
fn runs(strides: Strides) -> impl Iterator<Item = (isize, Strides)> {
    let most = (MAX_DATA / strides.block).max(1);
    (0..strides.count).step_by(most).map(move |first| {
        let count = most.min(strides.count - first);
        (first as isize, Strides { count, ..strides })
    })
}
