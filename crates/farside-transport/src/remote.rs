//! Access to the region that a remote key names.
//!
//! # Safety
//! In every operation, the caller has checked that the blocks at the route are inside the region,
//! and keeps its local buffers valid until the operation completes locally. `strides.dest` is the
//! region's stride, and `strides.source` the local buffer's.
#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "the module documents them all")]

use std::sync::Arc;

use farside_memory::cma::Copy;
use farside_memory::{Accumulate, Location, RegionHeader, RegionTable, Remote, RemoteKey, View};
use farside_os::{Error, ErrorKind, Result, Strides, copy};

use crate::initiator::Initiator;
use crate::progress::{Domain, LocalService};
use crate::rma::{self, Until};

/// The way to a byte of a peer's memory.
#[derive(Clone, Copy)]
pub enum Route {
    /// Loads and stores reach it at this address.
    Direct(*mut u8),
    /// Messages reach it.
    Message(Remote),
}

impl Route {
    /// The way to the byte that lies `bytes` further on.
    #[inline(always)]
    pub fn advanced(self, bytes: isize) -> Self {
        match self {
            Self::Direct(pointer) => Self::Direct(pointer.wrapping_offset(bytes)),
            Self::Message(remote) => Self::Message(remote.advanced(bytes)),
        }
    }
}

/// An unpacked remote key: a region of any PE, with the route to it chosen once.
pub struct RemoteRegion {
    /// Where the region is mapped here, or 0.
    pub mapped: usize,
    /// How much of it is: all or nothing.
    pub mapped_len: usize,
    /// What [`Self::direct`] sees of that. An observed caller sets it to 0.
    pub direct_len: usize,
    /// The address of its header, or 0 on another node.
    header: usize,
    /// Its key.
    pub key: RemoteKey,
    _keeps: Option<Box<(Option<View>, Option<LocalService>)>>,
}

#[allow(clippy::len_without_is_empty, reason = "nothing asks that")]
impl RemoteRegion {
    /// Maps the region if it can be mapped. It fails for a local peer's key that is stale.
    pub unsafe fn open(domain: &Arc<Domain>, key: RemoteKey) -> Result<Self> {
        let (mut region, location) = Self::unmapped(domain, key)?;
        // SAFETY: the caller vouches for a key of this PE's, and a view maps all of the region.
        unsafe {
            if key.pe() == domain.job.pe {
                region.set_mapped(key.address);
            } else if region.header != 0 && key.len > 0 {
                let view = View::new(&domain.node, location, key.len, 1)?;
                let service = view.is_none().then(|| domain.local_service()).transpose()?;
                (view.iter()).for_each(|view| region.set_mapped(view.at(location) as usize));
                region._keeps = Some(Box::new((view, service)));
            }
        }
        Ok(region)
    }

    /// The region of a PE on another node. Only the key's PE, ID and length are used.
    pub fn on_another_node(key: RemoteKey) -> Self {
        Self {
            mapped: 0,
            mapped_len: 0,
            direct_len: 0,
            header: 0,
            key,
            _keeps: None,
        }
    }

    /// A route by messages, and where a local peer's region lies.
    pub fn unmapped(domain: &Domain, key: RemoteKey) -> Result<(Self, Location)> {
        domain.job.check_member()?;
        domain.job.check_pe(key.pe())?;
        let mut region = Self::on_another_node(key);
        let header = (domain.node.at(0) as usize).wrapping_add(key.header);
        let location = if domain.job.local_rank(key.pe()).is_none() {
            (key.id >= RegionTable::FIRST_ID).then_some(Location::PRIVATE)
        } else if domain.node.is_scratch(header)
            && header.is_multiple_of(align_of::<RegionHeader>())
        {
            region.header = header;
            region
                .header()
                .and_then(|header| header.location(key.id, key.len))
        } else {
            None
        };
        let location = location.ok_or_else(|| region.refused())?;
        Ok((region, location))
    }

    /// Says that all of the region is mapped at `address`, for as long as this lives.
    pub unsafe fn set_mapped(&mut self, address: usize) {
        (self.mapped, self.mapped_len, self.direct_len) = (address, self.key.len, self.key.len);
    }

    /// Its owner.
    #[inline(always)]
    pub fn pe(&self) -> usize {
        self.key.pe()
    }

    /// Its length.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.key.len
    }

    /// Whether loads and stores reach all of it.
    #[inline(always)]
    pub fn is_mapped(&self) -> bool {
        self.mapped_len == self.key.len
    }

    /// Its header, if it is on this node.
    #[inline(always)]
    pub fn header(&self) -> Option<&RegionHeader> {
        // SAFETY: it lies in the node's segment, which outlives us, and any bytes make a header.
        (self.header != 0).then(|| unsafe { RegionHeader::at(self.header) })
    }

    /// The fast path: `len` bytes at `offset`, if they are inside and mapped here.
    #[inline(always)]
    pub fn direct(&self, offset: usize, len: usize) -> Option<*mut u8> {
        (offset < self.direct_len && len <= self.direct_len - offset)
            .then(|| (self.mapped + offset) as *mut u8)
    }

    /// The way to the byte at `offset`.
    #[inline(always)]
    pub fn route(&self, offset: usize) -> Route {
        match self.mapped_len {
            0 => Route::Message(self.remote(offset)),
            _ => Route::Direct(self.mapped.wrapping_add(offset) as *mut u8),
        }
    }

    /// The byte at `offset` as a message names it, whether or not it is mapped too.
    #[inline(always)]
    pub fn remote(&self, offset: usize) -> Remote {
        let (pe, region) = (self.pe(), self.key.id);
        Remote { pe, region, offset }
    }

    /// Fails unless `len` bytes at `offset` are inside.
    #[inline]
    pub fn check(&self, offset: i128, len: usize) -> Result<()> {
        let (pe, size) = (self.pe(), self.len());
        match offset >= 0 && offset + len as i128 <= size as i128 {
            true => Ok(()),
            false => Err(ErrorKind::OutsideRegion {
                pe,
                offset,
                len,
                size,
            }
            .into()),
        }
    }

    /// Starts a put, and says whether it is complete already.
    #[inline]
    pub unsafe fn put(
        &self,
        origin: Initiator<'_>,
        route: Route,
        source: *const u8,
        strides: Strides,
    ) -> Result<bool> {
        let (len, until) = (strides.bytes(), Until::Flush);
        // SAFETY: the caller has checked the blocks, and keeps `source`.
        unsafe {
            match route {
                Route::Direct(pointer) => strides.copy(pointer, source),
                Route::Message(to) if !strides.is_dense() => {
                    rma::put_strided(origin, to, source, strides, until)?
                }
                Route::Message(to) if self.copy_by_cma(origin, to, source, len, true)? => {
                    return Ok(true);
                }
                Route::Message(to) => rma::put(origin, to, source, len, until)?,
            }
        }
        Ok(matches!(route, Route::Direct(_)))
    }

    /// Starts a get, and says whether it is complete already.
    #[inline]
    pub unsafe fn get(
        &self,
        origin: Initiator<'_>,
        route: Route,
        dest: *mut u8,
        strides: Strides,
    ) -> Result<bool> {
        let (strides, len, until) = (strides.reversed(), strides.bytes(), Until::Flush);
        // SAFETY: the caller has checked the blocks, and keeps `dest`.
        unsafe {
            match route {
                Route::Direct(pointer) => strides.copy(dest, pointer),
                Route::Message(from) if !strides.is_dense() => {
                    return rma::get_strided(origin, dest, from, strides, until).map(|()| false);
                }
                Route::Message(from) if self.copy_by_cma(origin, from, dest, len, false)? => {}
                Route::Message(from) => {
                    return rma::get(origin, dest, from, len, until).map(|()| false);
                }
            }
        }
        copy::end_get();
        Ok(true)
    }

    /// Starts an accumulate, and says whether it is complete already. See [`Accumulate::apply`] for
    /// the `buffers`, which are the operand and the result. The operand is reusable on return.
    #[inline]
    pub unsafe fn accumulate(
        &self,
        origin: Initiator<'_>,
        route: Route,
        accumulate: Accumulate,
        blocks: Strides,
        buffers: (*const u8, *mut u8),
    ) -> Result<bool> {
        // SAFETY: the caller has checked the blocks, and keeps the buffers.
        unsafe {
            match route {
                Route::Direct(pointer) => {
                    let header = self.header().expect("a mapped region is on this node");
                    accumulate.apply(header, pointer, blocks, buffers.0, buffers.1);
                    Ok(true)
                }
                Route::Message(at) => {
                    rma::accumulate(origin, at, accumulate, blocks, buffers).map(|()| false)
                }
            }
        }
    }

    /// Drops what the network has learnt of the region's registration.
    pub fn forget_keys(&self, origin: Initiator<'_>) {
        if self.header == 0 && !origin.domain.job.is_forked() {
            origin.forget_keys(self.pe(), self.key.id);
        }
    }

    /// The error for an access that its owner has refused.
    #[cold]
    pub fn refused(&self) -> Error {
        ErrorKind::Refused { pe: self.pe() }.into()
    }

    /// Completes a long copy with a local peer through the kernel, or else returns false.
    #[inline(always)]
    unsafe fn copy_by_cma(
        &self,
        origin: Initiator<'_>,
        at: Remote,
        local: *const u8,
        len: usize,
        writes: bool,
    ) -> Result<bool> {
        let reached = origin.domain.cross_memory_to(at.pe, len);
        let Some(((cross_memory, rank), header)) = reached.zip(self.header()) else {
            return Ok(false);
        };
        if origin.is_busy() {
            // The copy would overtake earlier records.
            origin.quiet_pe(at.pe)?;
        }
        let (pin, local) = (header.pin(self.key.id), local as usize);
        let remote = self.key.address + at.offset;
        let is_accessible =
            || self.len() < usize::MAX || header.lock().covers(remote..remote + len);
        let copy = Copy {
            local,
            remote,
            len,
            writes,
        };
        // SAFETY: the caller keeps the local bytes, and the pin keeps the remote ones registered.
        Ok(pin.is_some() && is_accessible() && unsafe { cross_memory.copy(rank, copy) })
    }
}
