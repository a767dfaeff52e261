//! Sorts keys across all PEs. Each PE owns one range of values. Senders reserve room in its array
//! with a fetch-add, and put their keys there.
#![forbid(unsafe_code)]

use farside::op;

const KEYS_PER_PE: usize = 100_000;

fn main() {
    farside::run(|world| {
        let (me, n_pes) = (world.pe(), world.n_pes());
        let keys: Vec<u32> = (0..KEYS_PER_PE)
            .map(|i| key(me * KEYS_PER_PE + i))
            .collect();
        let mut buckets = vec![Vec::new(); n_pes];
        for &key in &keys {
            buckets[(key as usize * n_pes) >> 32].push(key);
        }

        let filled = world.atomics::<usize>(1)?;
        let places: Vec<usize> = (0..n_pes)
            .map(|pe| filled.fetch_add(pe, 0, buckets[pe].len()))
            .collect();
        world.barrier();
        let count = filled.load(me, 0);

        let mut arrived = world.array::<u32>(world.reduce(count, op::Max))?;
        let shared = arrived.shared(world);
        world.scope(|scope| {
            for (pe, bucket) in buckets.iter().enumerate() {
                scope.put(shared, pe, places[pe], bucket);
            }
        });
        let sorted = &mut arrived.local(world)[..count];
        sorted.sort_unstable();

        // The PEs' ranges are in order, and no key was lost or changed.
        let ends = sorted.first().zip(sorted.last()).map(|(&a, &b)| [a, b]);
        assert!(world.concat(ends.as_slice()).as_flattened().is_sorted());
        let digest = |keys: &[u32]| {
            let squares = keys.iter().map(|&key| u64::from(key).pow(2));
            world.reduce(squares.fold(0, u64::wrapping_add), op::Sum)
        };
        assert_eq!(digest(sorted), digest(&keys));
        let total = world.reduce(count, op::Sum);
        assert_eq!(total, KEYS_PER_PE * n_pes);

        if me == 0 {
            println!("{total} keys sorted: correct");
        }
        Ok(())
    });
}

fn key(number: usize) -> u32 {
    let bits = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((bits ^ (bits >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}
