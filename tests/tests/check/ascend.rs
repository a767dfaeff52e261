//! `shmem_api.h`, whose mistakes are otherwise only logged.

use farside_tests::{compile, reserve_port};

use crate::{Cases, Report};

const ALLOCATED: &str = "the block was allocated by shmem_calloc at @{the block}";

#[rustfmt::skip]
const MISTAKES: &[Report] = &[
    ("past_block", &[
        "PE 0: shmem_put_int32_mem: an access to 20 bytes on PE 2, at offset 0, runs past the end of a block of 16 bytes",
        "PE 0 is in shmem_put_int32_mem at @1",
        ALLOCATED]),
    ("after_free", &["PE 0: shmem_int32_p: * that has been freed", "PE 0 is in shmem_int32_p at @2", ALLOCATED, "* freed by shmem_free at @1"]),
    ("free_twice", &["PE 0: shmem_free: a block of 16 bytes is freed twice", "PE 0 is in shmem_free at @2"]),
    ("source_changed", &["PE 0: shmem_quiet: * was changed before the put completed", "* at @3", "the put is shmem_put_int32_mem_nbi at @1"]),
    ("sizes_differ", &["PE *: PE 0 allocates 16 bytes, but PE 2 allocates 32 bytes", "PE 0 is in shmem_malloc at @1"]),
];

#[rustfmt::skip]
const RACES: &[Report] = &[
    ("puts_race", &["PE 1: PEs 0 and 2 race on 4 bytes at offset 4 of a block of 16 bytes on PE 1", "PE 0 writes in shmem_int32_p at @1"]),
];

#[test]
fn mistakes_end_the_job_and_races_get_a_warning() {
    let mut cases = Cases::new("ascend.c", compile);
    cases.run = |job| {
        let (address, _reservation) = reserve_port("127.0.0.1:0");
        job.arg(format!("tcp://{address}")).run()
    };
    cases.fail(MISTAKES, 1);
    cases.warn(RACES, 1);
    cases.pass(&["ordered"], 1);
}
