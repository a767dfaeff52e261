//! Asks libfabric what it offers, and reads each offer's rules.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::net::IpAddr;
use std::ptr;

use crate::library::{Library, text};
use crate::signals::KeepHandlers;
use crate::sys::*;
use crate::{Error, MAX_MESSAGE};

/// One provider on one interface.
#[derive(Clone, Debug)]
pub struct Offer {
    pub provider: String,
    pub interface: String,
    pub ip: Option<IpAddr>,
}

/// What a provider asks of us.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Local buffers need a registration too.
    pub register_local: bool,
    /// Peers name memory by its address, not by its offset in the registration.
    pub virtual_addresses: bool,
    /// Registering pins the pages.
    pub pins_memory: bool,
    /// A registration is bound to the endpoint and enabled.
    pub bind_to_endpoint: bool,
    /// The bits of a key that are ours to choose; none if the provider chooses.
    pub key_mask: u64,
    /// Addresses are C strings, of any length.
    pub text_addresses: bool,
    pub max_transfer: usize,
    pub transmit_depth: usize,
    pub receive_depth: usize,
}

/// An owned `fi_info`, with all its attribute structures.
pub struct Info {
    library: Library,
    raw: *mut fi_info,
}

impl Info {
    /// What `provider`, or every provider, offers for reliable messages and RMA, in its order.
    /// With `basic`, only what accepts addresses, pinned pages and its own keys as the rules.
    pub fn all(library: Library, provider: Option<&str>, basic: bool) -> Result<Vec<Self>, Error> {
        let _handlers = KeepHandlers::new();
        let hints = Self::hints(library, provider, basic)?;
        let mut raw = ptr::null_mut();
        let (version, none) = (library.api_version(), ptr::null());
        // SAFETY: the hints came from this library, and node and service may be NULL.
        let code = unsafe { (library.getinfo)(version, none, none, 0, hints.raw, &mut raw) };
        if code as isize == -FI_ENODATA {
            return Ok(Vec::new());
        }
        library.check("fi_getinfo", code)?;
        let mut all = Vec::new();
        while !raw.is_null() {
            // SAFETY: the list is ours. Cutting the link makes each entry a list of its own.
            let next = unsafe { std::mem::take(&mut (*raw).next) };
            all.push(Self { library, raw });
            raw = next;
        }
        all.retain(Self::carries_our_messages);
        Ok(all)
    }

    pub fn offer(&self) -> Offer {
        // SAFETY: an answer has every attribute structure, and its names are C strings.
        unsafe {
            Offer {
                provider: text((*(*self.raw).fabric_attr).prov_name),
                interface: text((*(*self.raw).domain_attr).name),
                ip: self.ip(),
            }
        }
    }

    pub fn rules(&self, strict: bool) -> Rules {
        // SAFETY: an answer has every attribute structure.
        let (info, domain, endpoint, transmit, receive) = unsafe {
            let info = &*self.raw;
            (
                info,
                &*info.domain_attr,
                &*info.ep_attr,
                &*info.tx_attr,
                &*info.rx_attr,
            )
        };
        let mode = match domain.mr_mode {
            FI_MR_BASIC => FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY,
            bits => bits,
        };
        let limit = |offered: usize, small| if strict { offered.min(small) } else { offered };
        Rules {
            register_local: strict || mode & FI_MR_LOCAL != 0 || info.mode & FI_LOCAL_MR != 0,
            virtual_addresses: mode & FI_MR_VIRT_ADDR != 0,
            pins_memory: mode & FI_MR_ALLOCATED != 0,
            bind_to_endpoint: mode & FI_MR_ENDPOINT != 0,
            key_mask: match domain.mr_key_size {
                _ if mode & FI_MR_PROV_KEY != 0 => 0,
                bytes @ 1..8 => (1 << (8 * bytes)) - 1,
                _ => u64::MAX,
            },
            text_addresses: info.addr_format == FI_ADDR_STR,
            // Some providers claim no limit, yet count bytes in an `int`.
            max_transfer: limit(endpoint.max_msg_size.min(1 << 30), 60_000),
            transmit_depth: limit(transmit.size.max(1), 8),
            receive_depth: limit(receive.size.max(1), 4),
        }
    }

    /// False if the provider does not use IP addresses.
    pub fn set_port(&mut self, port: u16) -> bool {
        let has_ports = self.ip().is_some();
        if has_ports {
            // SAFETY: the address is ours, and both families have the port after two bytes.
            unsafe {
                (*self.raw)
                    .src_addr
                    .add(2)
                    .cast::<[u8; 2]>()
                    .write(port.to_be_bytes())
            };
        }
        has_ports
    }

    /// The structure to open a fabric, domain and endpoint with.
    pub fn for_opening(&mut self) -> *mut fi_info {
        // We asked for delivery completion to learn who has it. As the default, it would make
        // every message wait for an acknowledgement; only writes need it.
        // SAFETY: the structure is ours.
        unsafe { (*(*self.raw).tx_attr).op_flags = FI_COMPLETION };
        self.raw
    }

    fn hints(library: Library, provider: Option<&str>, basic: bool) -> Result<Self, Error> {
        // SAFETY: given NULL, fi_dupinfo allocates a zeroed structure with all its attributes.
        // fi_freeinfo frees the name.
        unsafe {
            let raw = (library.dupinfo)(ptr::null());
            let hints = raw
                .as_mut()
                .ok_or_else(|| Error::new("libfabric: out of memory"))?;
            // Asking for FI_REMOTE_COMM as well would hide loopback.
            hints.caps = FI_MSG | FI_RMA;
            if let Some(name) = provider.and_then(|name| CString::new(name).ok()) {
                (*hints.fabric_attr).prov_name = libc::strdup(name.as_ptr());
            }
            hints.mode = FI_CONTEXT | FI_CONTEXT2;
            (*hints.ep_attr).r#type = FI_EP_RDM;
            (*hints.tx_attr).op_flags = FI_DELIVERY_COMPLETE;
            let domain = &mut *hints.domain_attr;
            domain.threading = FI_THREAD_DOMAIN;
            domain.data_progress = FI_PROGRESS_MANUAL;
            domain.resource_mgmt = FI_RM_ENABLED;
            domain.mr_mode =
                FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
            if basic {
                // A provider clears the bits that it can do without, but may not clear this one.
                domain.mr_mode = FI_MR_BASIC;
                hints.mode |= FI_LOCAL_MR;
            }
            Ok(Self { library, raw })
        }
    }

    fn carries_our_messages(&self) -> bool {
        // SAFETY: an answer has every attribute structure, and its names are C strings.
        unsafe {
            // efa-direct states its RMA limit here, but its messages must fit one packet.
            (*(*self.raw).ep_attr).max_msg_size >= MAX_MESSAGE
                && text((*(*self.raw).fabric_attr).name) != "efa-direct"
        }
    }

    fn ip(&self) -> Option<IpAddr> {
        // SAFETY: the structure is ours.
        let info = unsafe { &*self.raw };
        let is_ip = matches!(
            info.addr_format,
            FI_SOCKADDR | FI_SOCKADDR_IN | FI_SOCKADDR_IN6
        );
        if !is_ip || info.src_addr.is_null() {
            return None;
        }
        // SAFETY: the address has the stated length.
        let socket = unsafe { std::slice::from_raw_parts(info.src_addr, info.src_addrlen) };
        match u16::from_ne_bytes(*socket.first_chunk()?).into() {
            libc::AF_INET => Some((*socket.get(4..)?.first_chunk::<4>()?).into()),
            libc::AF_INET6 => Some((*socket.get(8..)?.first_chunk::<16>()?).into()),
            _ => None,
        }
    }
}

impl Drop for Info {
    fn drop(&mut self) {
        // SAFETY: this library allocated the structure, and nothing else points to it.
        unsafe { (self.library.freeinfo)(self.raw) };
    }
}
