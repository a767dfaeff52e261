//! MPI.

use farside_tests::compile_mpi;

use crate::{Cases, Report};

#[rustfmt::skip]
const MISTAKES: &[Report] = &[
    ("past_window", &[
        "PE 0: MPI_Put: 16 bytes at offset 24 are outside the 32 bytes that PE 2 has exposed*",
        "PE 0 is in MPI_Put at @2",
        "the window was made by MPI_Win_create at @{the window}"]),
    ("origin_changed", &[
        "PE 0: MPI_Win_unlock: the source of a non-blocking put of 16 bytes to PE 2 was changed before the put completed",
        "PE 0 is in MPI_Win_unlock at @4",
        "the put is MPI_Put at @2",
        "0x* is at offset 0 of `origin` (16 bytes)"]),
    ("kinds_differ", &[
        "PE *: PE 0 calls MPI_Gather with root 0 on blocks of 4 bytes, but PE 2 is in a barrier*",
        "PE 0 is in MPI_Gather at @1",
        "PE 2 is in MPI_Barrier at @2"]),
    ("types_differ", &[
        "PE *: PE 0 has elements of type I32, but PE 2 has elements of type F64*",
        "PE 0 is in MPI_Bcast at @1",
        "PE 2 is in MPI_Bcast at @2"]),
    ("roots_differ", &["PE *: PE 0 calls MPI_Reduce with root 0 *, but PE 2 calls MPI_Reduce with root 1 *"]),
    ("operators_differ", &["PE *: PE 0 calls MPI_Allreduce * by Sum, but PE 2 calls MPI_Allreduce * by Max*"]),
    ("counts_differ", &["PE *: PE 0 calls MPI_Scatter * of 8 bytes, but PE 2 calls MPI_Scatter * of 12 bytes*"]),
    ("varied_counts_differ", &["PE 0: MPI_Gatherv: rank 2 gives 4 bytes for a block of 8*", "PE 0 is in MPI_Gatherv at @2"]),
    ("past_origin", &["PE 0: MPI_Get: a local buffer of 20 bytes, at offset 0, runs past the end of `origin` (16 bytes)"]),
    ("past_allocated_origin", &[
        "PE 0: MPI_Get: a local buffer of 16 bytes, at offset 4, runs past the end of a block of 16 bytes",
        "PE 0 is in MPI_Get at @6",
        "the block was allocated by MPI_Alloc_mem at @2"]),
    ("foreign_lock", &[
        "PE 0: MPI_Win_unlock: the target is not locked*",
        "PE 0 is in MPI_Win_unlock at @2",
        "the window was made by MPI_Win_create at @{the window}"]),
    ("free_twice", &["PE 0: MPI_Free_mem: 0x* is no block from MPI_Alloc_mem*", "PE 0 is in MPI_Free_mem at @4"]),
    ("window_on_freed_memory", &[
        "PE 2: PE 0 accessed 8 bytes at offset 16 of a window whose memory on PE 2 had been freed",
        "PE 0 was in MPI_Get at @7",
        "the window was made by MPI_Win_create at @4",
        "its memory was freed by MPI_Free_mem at @5"]),
];

#[rustfmt::skip]
const RACES: &[Report] = &[
    ("puts_race", &[
        "PE 1: PEs 0 and 2 race on 4 bytes at offset 12 of `cells` (32 bytes) on PE 1",
        "PE 0 writes in MPI_Put at @2",
        "PE 2 updates atomically in MPI_Accumulate at @3",
        "the window was made by MPI_Win_create at @{the window}"]),
    ("shared_locks_race", &["PE 1: PEs 0 and 2 race *", "PE 0 writes in MPI_Put at @2", "PE 2 reads in MPI_Get at @3"]),
    ("flush_missing", &["PE 1: PEs 0 and 2 race *", "* at @2", "* at @4", "*", "PE 0 synchronises after its write*"]),
];

const CORRECT: &[&str] = &[
    "ordered",
    "ordered_by_posts",
    "origin_reused_in_time",
    "types_match_by_signature",
    "memory_freed_just_before_its_window",
    "malloc_reuses_a_freed_block",
];

fn cases() -> Cases {
    Cases::new("mpi.c", compile_mpi)
}

#[test]
fn a_mistake_is_named_with_its_calls_and_their_lines() {
    cases().fail(MISTAKES, 1);
    cases().fail(&MISTAKES[..4], 2);
}

#[test]
fn a_race_in_a_window_gets_one_warning() {
    cases().warn(RACES, 1);
    cases().warn(&RACES[..1], 3);
}

#[test]
fn epochs_messages_and_atomics_order_accesses() {
    cases().pass(CORRECT, 1);
    cases().pass(&CORRECT[..3], 3);
}
