//! Arrays with one index across all PEs.
//!
//! A [`GlobalArray`] has the phases of an [`Array`](crate::Array), and [`GlobalAtomics`] have
//! none. Both take whole batches of indices, which cost one round trip between nodes, not one each.
//!
//! ```
//! use farside::global::Distribution;
//!
//! farside::run(|world| {
//!     let mut squares = world.global_array::<usize>(100, Distribution::Cyclic)?;
//!     let mine = squares.layout().indices(world.pe());
//!     for (square, index) in squares.local(world).iter_mut().zip(mine) {
//!         *square = index * index;
//!     }
//!     assert_eq!(squares.frozen(world).gather(&[9, 2, 99]), [81, 4, 9801]);
//!     Ok(())
//! });
//! ```

mod array;
mod atomics;
mod layout;

use bytemuck::Pod;
use farside_core::{Tag, rust_call};

pub use array::{GlobalArray, GlobalFrozen, GlobalShared};
pub use atomics::GlobalAtomics;
pub use layout::{Distribution, Layout};

use crate::{Error, ErrorKind, Result, Word, World};

impl<'j> World<'j> {
    /// Makes a [`GlobalArray`] of `len` zeroed elements in all. Collective, and a barrier.
    ///
    /// # Errors
    /// On every PE: [`OutOfMemory`](ErrorKind::OutOfMemory) if any lacks the memory, and
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) for runs of 0 elements.
    #[track_caller]
    pub fn global_array<T: Pod>(
        &self,
        len: usize,
        distribution: Distribution,
    ) -> Result<GlobalArray<'j, T>> {
        let _call = rust_call!("World::global_array");
        let layout = self.agree_on_layout(len, distribution)?;
        let parts = self.array(layout.local_len(0))?;
        Ok(GlobalArray { parts, layout })
    }

    /// Makes `len` zeroed [`GlobalAtomics`] in all. Collective, and a barrier.
    ///
    /// # Errors
    /// As for [`Self::global_array`].
    #[track_caller]
    pub fn global_atomics<T: Word>(
        &self,
        len: usize,
        distribution: Distribution,
    ) -> Result<GlobalAtomics<'j, T>> {
        let _call = rust_call!("World::global_atomics");
        let layout = self.agree_on_layout(len, distribution)?;
        let parts = self.atomics(layout.local_len(0))?;
        Ok(GlobalAtomics { parts, layout })
    }

    #[track_caller]
    fn agree_on_layout(&self, len: usize, distribution: Distribution) -> Result<Layout> {
        let run = distribution.run(len, self.n_pes());
        self.meet(Tag::distribute(len, run));
        if run == 0 {
            let message = "a block-cyclic distribution needs runs of at least 1 element";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(Layout::new(len, run, self.n_pes()))
    }
}
