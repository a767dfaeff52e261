//! Windows whose memory comes and goes.
//!
//! A member lists its attachments at its region's guard. Neighbours read the list there, so they
//! keep no copy that could go stale. Others send addresses, which the member's engine checks.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{Target, Window};
use crate::channel::Service;
use crate::exposure::{Access, NOWHERE, Part, Place, range_of};
use crate::memory::{View, Workspace};
use crate::sync::lock_ignoring_poison;
use crate::{Error, ErrorKind, Result, Strides};

/// A view is widened to multiples of this, so that it serves many small attachments.
const VIEW: usize = 16 << 20;

pub(super) struct Attachments {
    has_neighbours: bool,
    mine: Mutex<Mine>,
    theirs: Mutex<Theirs>,
}

#[derive(Default)]
struct Mine {
    /// Holds the guard's parts, and has room for `capacity`.
    list: Option<Workspace>,
    capacity: usize,
    by_start: BTreeMap<usize, Access>,
    /// The addresses of attachments of no length.
    empty: Vec<usize>,
}

#[derive(Default)]
struct Theirs {
    views: Vec<View>,
    service: Option<Service>,
}

impl Attachments {
    pub fn new(has_neighbours: bool) -> Self {
        Self {
            has_neighbours,
            mine: Mutex::default(),
            theirs: Mutex::default(),
        }
    }
}

impl Window {
    /// Adds `len` bytes of any memory to this member's part of a dynamic window. Local.
    ///
    /// # Safety
    /// The bytes stay allocated until they are detached or the window drops, and peers may change
    /// them until then.
    pub unsafe fn attach(&self, base: *mut u8, len: usize) -> Result<()> {
        let attachments = self.attachments()?;
        let memory = range_of(base, len)?;
        let mut mine = lock_ignoring_poison(&attachments.mine);
        if len == 0 {
            mine.empty.push(memory.start);
            return Ok(());
        }
        let parts = self.exposure.guard().lock();
        let (index, count) = (
            parts
                .parts()
                .partition_point(|part| part.end <= memory.start),
            parts.parts().len(),
        );
        let overlapped = parts
            .parts()
            .get(index)
            .copied()
            .filter(|part| part.start < memory.end);
        drop(parts);
        if let Some(Part { start, end, .. }) = overlapped {
            return Err(bad_attachment(format!(
                "{len} bytes at {base:p} overlap the {} bytes attached at {start:#x}",
                end - start
            )));
        }
        if count == mine.capacity {
            self.widen(&mut mine)?;
        }
        let access = self
            .runtime
            .give_access(memory.clone(), attachments.has_neighbours)?;
        let part = Part {
            start: memory.start,
            end: memory.end,
            location: access.location(),
        };
        mine.by_start.insert(part.start, access);
        self.edit_parts(&mine, count + 1, |parts| {
            parts.copy_within(index..count, index + 1);
            parts[index] = part;
        });
        Ok(())
    }

    /// Withdraws the memory that was attached at `base`. Local.
    pub fn detach(&self, base: *const u8) -> Result<()> {
        let mut mine = lock_ignoring_poison(&self.attachments()?.mine);
        let start = base as usize;
        let Some(access) = mine.by_start.remove(&start) else {
            let index = mine.empty.iter().position(|&address| address == start);
            mine.empty.swap_remove(
                index
                    .ok_or_else(|| bad_attachment(format!("no memory is attached at {base:p}")))?,
            );
            return Ok(());
        };
        let index = self
            .exposure
            .guard()
            .lock()
            .parts()
            .partition_point(|part| part.start < start);
        self.edit_parts(&mine, mine.by_start.len(), |parts| {
            parts.copy_within(index + 1.., index)
        });
        self.runtime.engine.finish_serving();
        drop(access);
        Ok(())
    }

    /// The place of `len` bytes at `address`, unless they are known not to lie in one attachment.
    pub(super) fn attached<'a>(
        &'a self,
        target: &'a Target,
        address: usize,
        len: usize,
    ) -> Result<Option<Place<'a>>> {
        let Some(guard) = target.data.guard() else {
            return Ok(Some(target.data.place(address)));
        };
        let Some(part) = guard
            .lock()
            .part_at(address)
            .filter(|part| len <= part.end - address)
        else {
            return Ok(None);
        };
        if target.data.pe() == self.runtime.pe() {
            return Ok(Some(Place::Direct(address as *mut u8, guard)));
        }
        let Theirs { views, service } = &mut *lock_ignoring_poison(&self.attachments()?.theirs);
        if part.location == NOWHERE {
            if service.is_none() {
                *service = Some(self.runtime.progress.demand_service()?);
            }
            return Ok(Some(target.data.place(address)));
        }
        let location = part.location + (address - part.start);
        let index = match views.iter().rposition(|view| view.holds(location, len)) {
            Some(index) => index,
            None => {
                let end = part.location + (part.end - part.start);
                views.push(
                    self.runtime
                        .node
                        .view(part.location / VIEW * VIEW..end.next_multiple_of(VIEW))?,
                );
                views.len() - 1
            }
        };
        Ok(Some(Place::Direct(views[index].at(location), guard)))
    }

    /// Visits blocks on this node that may lie in several attachments.
    #[cold]
    pub(super) fn walk_attachments(
        &self,
        target: &Target,
        address: usize,
        here: isize,
        strides: Strides,
        visit: &mut dyn FnMut(Place<'_>, isize, Strides) -> Result<()>,
    ) -> Result<()> {
        for index in 0..strides.count as isize {
            let mut done = 0;
            while done < strides.block {
                let address = address.wrapping_add_signed(index * strides.dest) + done;
                let part = target
                    .data
                    .guard()
                    .and_then(|guard| guard.lock().part_at(address));
                let len = part
                    .map_or(usize::MAX, |part| part.end - address)
                    .min(strides.block - done);
                let place = self
                    .attached(target, address, len)?
                    .ok_or_else(|| target.data.refused())?;
                visit(
                    place,
                    here + index * strides.source + done as isize,
                    Strides::contiguous(len),
                )?;
                done += len;
            }
        }
        Ok(())
    }

    fn attachments(&self) -> Result<&Attachments> {
        self.runtime.job.check_member()?;
        self.attachments
            .as_ref()
            .ok_or_else(|| ErrorKind::Flavor("only a dynamic window takes attachments").into())
    }

    fn widen(&self, mine: &mut Mine) -> Result<()> {
        let capacity = (2 * mine.capacity).max(16);
        let list = self.runtime.node.workspace(capacity * size_of::<Part>())?;
        let (start, mut held) = (list.as_ptr().cast::<Part>(), self.exposure.guard().lock());
        // SAFETY: the new list has room for the old, and is in the node's mapping like the guard.
        unsafe {
            start.copy_from_nonoverlapping(held.parts().as_ptr(), mine.capacity);
            held.set_parts(start, mine.capacity);
        }
        drop(held);
        (mine.list, mine.capacity) = (Some(list), capacity);
        Ok(())
    }

    /// Gives the list `count` parts. `edit` sees it at the longer of its two lengths.
    fn edit_parts(&self, mine: &Mine, count: usize, edit: impl FnOnce(&mut [Part])) {
        let start = mine
            .list
            .as_ref()
            .expect("there is a list for every part")
            .as_ptr()
            .cast::<Part>();
        let mut held = self.exposure.guard().lock();
        // SAFETY: the list has room for either length, and we hold its lock.
        unsafe {
            edit(std::slice::from_raw_parts_mut(
                start,
                count.max(held.parts().len()),
            ));
            held.set_parts(start, count);
        }
    }
}

fn bad_attachment(message: String) -> Error {
    ErrorKind::Attachment(message).into()
}
