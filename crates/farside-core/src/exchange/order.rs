//! The list of received blocks: by sender, then receiver, then the order in which they were sent.

use super::{Block, Cause};

/// The widest digit of the radix sort, whose counts then fit the nearest cache.
const DIGIT_BITS: u32 = 11;
/// With more digits or fewer blocks, comparing is quicker.
const MOST_DIGITS: u32 = 5;
const FEWEST_BLOCKS: usize = 64;

#[derive(Default)]
pub(super) struct Sorted {
    blocks: Vec<Block>,
    spare: Vec<Block>,
}

impl Sorted {
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// Returns how many blocks now fit the empty list, which is at least `count`.
    pub fn make_room(&mut self, count: usize) -> Result<usize, Cause> {
        self.spare.clear();
        for list in [&mut self.blocks, &mut self.spare] {
            if list.capacity() < count {
                let wanted = count + count / 4;
                let size = wanted * size_of::<Block>();
                list.try_reserve(wanted)
                    .or(Err(Cause::OutOfMemory { size }))?;
            }
        }
        Ok(self.blocks.capacity().min(self.spare.capacity()))
    }

    /// Adds one parcel's blocks, in their order there.
    #[inline]
    pub fn extend(&mut self, blocks: impl Iterator<Item = Block>) {
        self.blocks.extend(blocks);
    }

    /// Takes linear time where patch numbers are not far apart, and allocates nothing.
    pub fn sort(&mut self) {
        let patches = |block: &Block| (block.sender, block.receiver);
        // Without branches, which would often be mispredicted.
        let wide = |block: &Block| u128::from(block.sender) << 64 | u128::from(block.receiver);
        let in_order = |(sorted, last), key| (sorted & (last <= key), key);
        if self.blocks.iter().map(wide).fold((true, 0), in_order).0 {
            return;
        }
        let (first_sender, first_receiver) = patches(&self.blocks[0]);
        let (senders, receivers) = self.blocks.iter().fold((0, 0), |(s, r), block| {
            (
                s | (block.sender ^ first_sender),
                r | (block.receiver ^ first_receiver),
            )
        });
        // Above these bits, all senders are the same, and so are all receivers.
        let [high, low] = [senders, receivers].map(|varying| u64::BITS - varying.leading_zeros());
        let digits = (high + low).div_ceil(DIGIT_BITS);
        if digits > MOST_DIGITS || self.blocks.len() < FEWEST_BLOCKS {
            // Duplicates share a parcel, where only an empty block has the address of the next.
            let key = |block: &Block| (patches(block), block.data, block.size);
            return self.blocks.sort_unstable_by_key(key);
        }
        let width = (high + low).div_ceil(digits);
        let key = |block: &Block| block.sender << low | block.receiver & ((1 << low) - 1);
        self.spare.resize(self.blocks.len(), self.blocks[0]);
        for shift in (0..digits).map(|digit| digit * width) {
            self.distribute(width, |block| key(block) >> shift);
        }
    }

    /// A stable sort by the lowest `width` bits of `key`.
    fn distribute(&mut self, width: u32, key: impl Fn(&Block) -> u64) {
        let mask = (1 << width.min(DIGIT_BITS)) - 1;
        let digit = |block: &Block| key(block) as usize & mask;
        let mut places = [0usize; 1 << DIGIT_BITS];
        self.blocks
            .iter()
            .for_each(|block| places[digit(block)] += 1);
        let mut total = 0;
        for place in &mut places[..=mask] {
            total += std::mem::replace(place, total);
        }
        for block in &self.blocks {
            let place = &mut places[digit(block)];
            self.spare[*place] = *block;
            *place += 1;
        }
        std::mem::swap(&mut self.blocks, &mut self.spare);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::parcel::padded;
    use super::*;

    proptest! {
        #![proptest_config(crate::repeatable(300))]

        #[test]
        fn the_order_is_that_of_a_stable_sort(
            base: [u64; 2],
            bits in [0..=64u32, 0..=11u32],
            swapped: bool,
            draws in prop::collection::vec((any::<[u64; 2]>(), 0..3usize), 0..200),
        ) {
            let mut address = 8;
            let mut model: Vec<Block> = draws.iter().map(|&(draw, size)| {
                let patch = |i: usize| base[i] ^ draw[i].unbounded_shr(64 - bits[i]);
                let data = std::ptr::without_provenance(address);
                address += padded(size);
                Block { sender: patch(swapped.into()), receiver: patch((!swapped).into()), data, size }
            }).collect();
            let mut sorted = Sorted::default();
            sorted.make_room(model.len()).unwrap();
            sorted.extend(model.iter().copied());
            sorted.sort();
            model.sort_by_key(|block| (block.sender, block.receiver));
            let fields = |block: &Block| (block.sender, block.receiver, block.data, block.size);
            prop_assert!(sorted.blocks().iter().map(fields).eq(model.iter().map(fields)));
        }
    }
}
