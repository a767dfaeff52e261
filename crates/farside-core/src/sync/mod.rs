//! Waiting: the one routine that every blocking call uses, and the waits and locks built on it.

mod bell;
mod lock;
pub(crate) mod primitives;
mod queue_lock;
mod rw_lock;
mod wait;
mod watch;

pub(crate) use farside_boot::sys::lock as lock_ignoring_poison;

pub(crate) use bell::Bell;
pub use rw_lock::Lock;
pub(crate) use rw_lock::RwLock;
pub(crate) use wait::yield_if_cheap;
pub use watch::{Comparison, Operands, WatchSet};
