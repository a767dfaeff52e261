//! Data that is not one block of bytes: where its bytes lie, how they are copied, and the
//! arithmetic on its elements.

mod arithmetic;
mod layout;
mod shape;
#[cfg(test)]
mod tests;

pub use arithmetic::{Kernel, Op, Scalar};
pub use layout::{Dimension, Layout, Run};
pub use shape::{Runs, Shape, copy, pack, pairs, unpack};
