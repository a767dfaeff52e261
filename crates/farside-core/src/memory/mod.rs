//! Memory that peers can reach: the node's shared file, the heap and the executable's globals.

mod allocator;
pub mod globals;
mod heap;
pub(crate) mod limits;
mod mapping;
mod mirror;
mod moving;
mod node;
mod pool;
mod region;

pub(crate) use allocator::UNIT as BLOCK_ALIGNMENT;
pub use mirror::SharedMemory;
pub(crate) use mirror::{Sharing, View, admit};
pub(crate) use moving::Snapshot;
pub(crate) use node::{Layout, NodeMemory, Workspace};
pub(crate) use pool::Pool;
pub(crate) use region::{Region, Remote, Route, Symmetric};

/// The whole pages that hold `memory`.
pub(crate) fn pages_of(memory: std::ops::Range<usize>) -> std::ops::Range<usize> {
    let page = rustix::param::page_size();
    memory.start / page * page..memory.end.next_multiple_of(page)
}
