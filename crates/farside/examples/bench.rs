//! The latency of three operations on 8 bytes of another PE. PE 0 prints `NAME VALUE`, in
//! nanoseconds for each operation: the best of a few batches, as in the C benchmark.
#![forbid(unsafe_code)]

use std::hint::black_box;
use std::time::{Duration, Instant};

const BATCH: Duration = Duration::from_millis(8);
const BATCHES: usize = 3;

fn main() {
    farside::run(|world| {
        let target = black_box(1 % world.n_pes());
        let index = black_box(0);
        let counter = world.atomics::<u64>(1)?;
        let mut array = world.array::<u64>(1)?;
        let shared = array.shared(world);

        let mut counts = [0; 2];
        if world.pe() == 0 {
            let (puts, _) = measure("put_quiet", |number| {
                shared.put(target, index, &[number]);
                world.quiet();
                0
            });
            let (gets, sum) = measure("get", |_| {
                let mut value = [0];
                shared.get(target, index, &mut value);
                value[0]
            });
            assert_eq!(sum, gets.wrapping_mul(puts));
            let (adds, sum) = measure("fetch_add", |_| counter.fetch_add(target, index, 1));
            assert_eq!(sum, (u128::from(adds) * u128::from(adds - 1) / 2) as u64);
            counts = [puts, adds];
        }

        let counts = world.broadcast(0, counts);
        let written = array.local(world)[index];
        if world.pe() == target {
            assert_eq!([written, counter.load(target, index)], counts);
        }
        Ok(())
    });
}

/// Calls `operation` with 1, 2, 3 and so on. Returns the number of calls and their results' sum.
fn measure(name: &str, operation: impl Fn(u64) -> u64) -> (u64, u64) {
    let (mut calls, mut sum) = (0, 0u64);
    let mut batch = |len: u64| {
        let start = Instant::now();
        let results = (calls + 1..calls + 1 + len).map(&operation);
        sum = results.fold(sum, u64::wrapping_add);
        calls += len;
        start.elapsed()
    };
    let mut len = 16;
    while batch(len) < BATCH {
        len *= 2;
    }
    let best = (0..BATCHES)
        .map(|_| batch(len))
        .fold(Duration::MAX, Ord::min);
    let nanoseconds = best.as_nanos() as f64 / len as f64;
    println!("{name} {nanoseconds:.3}");
    (calls, sum)
}
