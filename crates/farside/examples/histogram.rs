//! Every PE counts random samples into one table of bins that is spread over all PEs.
#![forbid(unsafe_code)]

use std::time::Instant;

use farside::global::Distribution;
use farside::{Update, op};

const BINS: usize = 1 << 20;
const SAMPLES_PER_PE: usize = 1 << 21;

fn main() {
    farside::run(|world| {
        let bins = world.global_atomics::<u64>(BINS, Distribution::Cyclic)?;
        let first = world.pe() * SAMPLES_PER_PE;
        let samples: Vec<usize> = (first..first + SAMPLES_PER_PE).map(sample).collect();

        world.barrier();
        let start = Instant::now();
        bins.update_all(samples.iter().map(|&bin| (bin, Update::Add(1))));
        world.barrier();
        let seconds = start.elapsed().as_secs_f64();

        // The same table, counted in private and summed.
        let mut expected = vec![0u32; BINS];
        samples.iter().for_each(|&bin| expected[bin] += 1);
        world.reduce_in_place(&mut expected, op::Sum);
        for (count, bin) in bins
            .local_to_vec()
            .into_iter()
            .zip(bins.layout().indices(world.pe()))
        {
            assert_eq!(count, u64::from(expected[bin]), "bin {bin}");
        }

        if world.pe() == 0 {
            let total = SAMPLES_PER_PE * world.n_pes();
            let rate = total as f64 / seconds / 1e6;
            println!("{total} samples in {BINS} bins, {rate:.1} million a second: correct");
        }
        Ok(())
    });
}

fn sample(number: usize) -> usize {
    let bits = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (bits ^ (bits >> 29)) as usize % BINS
}
