//! A note, before it is posted.
//!
//! Neighbours poll the cache line that a note goes to, and take it away between any two stores
//! that are not back to back. So a note is put together here first, and posted in one burst.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use crate::rma::copy;

/// The most bytes in a note.
pub(crate) const NOTE_BYTES: usize = 480;
/// This many share a cache line with the tag.
pub(super) const HEAD: usize = 32;

/// The first `len` bytes are set, and always the head.
#[repr(C, align(16))]
pub(super) struct Draft {
    bytes: MaybeUninit<[u8; NOTE_BYTES]>,
    len: usize,
}

impl Draft {
    #[inline(always)]
    pub fn empty() -> Self {
        let mut draft = Self {
            bytes: MaybeUninit::uninit(),
            len: 0,
        };
        // SAFETY: the head is inside the array.
        unsafe { draft.bytes.as_mut_ptr().cast::<u8>().write_bytes(0, HEAD) };
        draft
    }

    #[inline(always)]
    pub fn push(&mut self, more: &[u8]) {
        assert!(more.len() <= NOTE_BYTES - self.len);
        // SAFETY: there is room, and the bytes continue those that are set.
        unsafe {
            copy::bytes(
                self.bytes.as_mut_ptr().cast::<u8>().add(self.len),
                more.as_ptr(),
                more.len(),
            )
        };
        self.len += more.len();
    }

    #[inline(always)]
    pub fn head(&self) -> &[u8; HEAD] {
        // SAFETY: the head is always set.
        unsafe { &*self.bytes.as_ptr().cast() }
    }
}

impl std::ops::Deref for Draft {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the first `len` bytes are set.
        unsafe { std::slice::from_raw_parts(self.bytes.as_ptr().cast(), self.len) }
    }
}

impl std::ops::DerefMut for Draft {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the first `len` bytes are set.
        unsafe { std::slice::from_raw_parts_mut(self.bytes.as_mut_ptr().cast(), self.len) }
    }
}

/// Declares `$name`, a draft of `$bytes`, in place: returning one would copy all its room.
macro_rules! draft {
    ($name:ident = $($bytes:expr),*) => {
        #[allow(unused_mut, reason = "a draft may stay empty")]
        let mut $name = $crate::collective::draft::Draft::empty();
        $($name.push($bytes);)*
    };
}
pub(super) use draft;
