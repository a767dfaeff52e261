//! Each mistake is reported with the PE, the call and the values.

use crate::job;

/// The argument of `mistakes.c`, and the line that it must cause. `*` stands for any text.
#[rustfmt::skip]
const FATAL: &[(&str, &str)] = &[
    ("put_before_init", "PE *: shmem_long_p: called before shmem_init"),
    ("malloc_before_init", "PE *: shmem_malloc: called before shmem_init"),
    ("finalize_before_init", "PE *: shmem_finalize: called before shmem_init"),
    ("put_after_finalize", "PE 1: shmem_long_p: called after shmem_finalize"),
    ("pe_too_large", "PE 1: shmem_long_p: PE 5 does not exist: the job has PEs 0 to 1"),
    ("pe_negative", "PE 1: shmem_int_atomic_fetch_add: PE -1 does not exist"),
    ("pe_outside_team", "PE 1: shmem_ctx_long_g: PE 1 does not exist: the context's team has PEs 0 to 0"),
    ("pe_quiet_bad_pe", "PE 1: shmem_pe_quiet: PE 9 does not exist"),
    ("long_double_bad_pe", "PE 1: shmem_longdouble_g: PE 5 does not exist"),
    ("stack_address", "PE 1: shmem_long_put: address 0x* is not symmetric"),
    ("malloc_address", "PE 1: shmem_getmem: address 0x* is not symmetric"),
    ("write_to_constant", "PE 1: shmem_long_p: address 0x* is a constant"),
    ("past_the_heap", "PE 1: shmem_putmem: 1125899906842624 bytes at 0x* run past the end of symmetric memory"),
    ("null_source", "PE 1: shmem_long_put: source is NULL"),
    ("count_overflows", "PE 1: shmem_long_put: 9223372036854775807 elements of 8 bytes do not fit"),
    ("misaligned_atomic", "PE 1: shmem_long_atomic_inc: address 0x*1 is not aligned"),
    ("stride_zero", "PE 1: shmem_long_iput: the stride dst is 0, and must be at least 1"),
    ("stride_below_block", "PE 1: shmem_long_ibget: the stride sst is 1, and must be at least 2"),
    ("bad_comparison", "PE 1: shmem_long_wait_until: cmp is 17"),
    ("wait_on_stack", "PE 1: shmem_long_wait_until: address 0x* is not symmetric"),
    ("bad_signal_operator", "PE 1: shmem_long_put_signal: sig_op is 9"),
    ("lock_on_stack", "PE 1: shmem_set_lock: address 0x* is not symmetric"),
    ("clear_free_lock", "PE 1: shmem_clear_lock: the lock at 0x* is not held by this PE"),
    ("invalid_context", "PE 1: shmem_ctx_long_p: the context is SHMEM_CTX_INVALID"),
    ("garbage_context", "PE 1: shmem_ctx_quiet: context 0x* was never created"),
    ("team_as_context", "PE 1: shmem_ctx_quiet: context 0x* was never created"),
    ("destroyed_context", "PE 1: shmem_ctx_long_p: context 0x* has been destroyed"),
    ("context_of_destroyed_team", "PE 1: shmem_ctx_fence: context 0x* has been destroyed"),
    ("team_destroyed_twice", "PE 1: shmem_team_destroy: team 0x* has been destroyed"),
    ("team_of_earlier_init", "PE *: shmem_team_destroy: team 0x* has been destroyed"),
    ("destroy_world", "PE 1: shmem_team_destroy: SHMEM_TEAM_WORLD cannot be destroyed"),
    ("destroy_default_context", "PE 1: shmem_ctx_destroy: SHMEM_CTX_DEFAULT cannot be destroyed"),
    ("outside_active_set", "PE 1: shmem_barrier: this PE is not in the active set"),
    ("active_set_too_large", "PE 1: shmem_barrier: a team of 2 PEs has no 3 distinct PEs from 0"),
    ("negative_count", "PE 1: shmem_long_sum_to_all: nreduce is -4"),
    ("sizes_differ", "PE *: shmem_malloc: *PE 0 allocates 100 bytes, but PE 1 allocates 200 bytes"),
    ("free_twice", "PE *: shmem_free: address 0x* is not in an allocated block"),
    ("free_global", "PE *: shmem_free: address 0x* is not in an allocated block"),
];

const REFUSED: &[&str] = &[
    "PE 1: shmem_team_split_strided: a team of 2 PEs has no 2 distinct PEs from 1 at stride 1",
    "PE 1: shmem_team_split_2d: rows of 0 PEs are impossible",
    "PE 1: shmem_team_split_strided: config is NULL",
    "PE 1: shmem_long_broadcast: the root 7 is not among the team's 2 PEs",
    "PE 1: shmem_long_sum_reduce: the team is SHMEM_TEAM_INVALID",
    "PE 1: shmem_long_sum_reduce: dest is NULL",
    "PE 1: shmem_long_alltoalls: the stride dst is 0",
    "PE 1: shmem_ctx_create: the options 0x40",
    "PE 1: shmem_align: the alignment 24 is not a power of two",
    "PE 1: shmem_team_sync: team 0x* has been destroyed",
];

#[test]
fn a_call_without_an_error_code_ends_the_job() {
    for (mistake, line) in FATAL {
        // A check would come first, with its own words.
        let outcome = job(&format!("mistakes {mistake}"))
            .env("FARSIDE_CHECK", "off")
            .run();
        assert!(
            outcome.status == 1 && has_line(&outcome.stderr, line),
            "expected {line:?} from {outcome}"
        );
    }
}

#[test]
fn mistakes_read_the_same_between_nodes() {
    let chosen = ["pe_too_large", "stack_address", "sizes_differ"];
    for (mistake, line) in FATAL.iter().filter(|(mistake, _)| chosen.contains(mistake)) {
        let outcome = job(&format!("mistakes {mistake}")).nodes(2).run();
        assert!(
            outcome.status == 1 && has_line(&outcome.stderr, line),
            "expected {line:?} from {outcome}"
        );
    }
}

#[test]
fn a_call_with_an_error_code_returns_it_and_says_why() {
    let outcome = job("mistakes refused_calls").run();
    assert_eq!(outcome.success(), "ok\n");
    for line in REFUSED {
        assert!(
            has_line(&outcome.stderr, line),
            "expected {line:?} from {outcome}"
        );
    }
}

#[test]
fn a_call_in_a_forked_child_ends_only_the_child() {
    let outcome = job("mistakes call_in_child").run();
    assert_eq!(outcome.success(), "ok\n");
    assert!(
        has_line(
            &outcome.stderr,
            "child of PE 1: shmem_long_p: this process is a fork"
        ),
        "{outcome}"
    );
}

#[test]
fn the_standards_own_answers_print_nothing() {
    let outcome = job("teams 0").run();
    assert_eq!((outcome.success(), outcome.stderr.as_str()), ("ok\n", ""));
}

fn has_line(text: &str, pattern: &str) -> bool {
    let pattern = format!("*farside: {pattern}*");
    text.lines()
        .any(|line| farside_tests::fits(line, &pattern, "*"))
}
