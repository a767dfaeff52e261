//! Names and source lines for the addresses in farside's reports.
//!
//! A [`Code`] means the same in every process, so one process can note a call site and another can
//! look it up. A file that is missing, stripped or damaged gives no answer, and never an error.

mod file;
mod lines;
mod loaded;
mod variables;

pub use lines::{Frame, Line, Symbols};
pub use loaded::{Code, same_module};
pub use variables::{Variable, Variables};
