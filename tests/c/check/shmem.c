/* Mistakes with OpenSHMEM and the exchange, and correct programs that look like them. */

#include <shmemx.h>

#include "cases.h"

static long table[5], data, flag, lock, sum;
static uint64_t signal_word;

static int owner_of(uint64_t patch, void *unused)
{
    (void)unused;
    return (int)patch;
}

static void exchange_nothing(shmemx_exchange_t exchange)
{
    const shmemx_block_t *received;
    size_t count;
    shmemx_exchange(exchange, NULL, 0, owner_of, NULL, &received, &count); /* the round */
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    shmem_init();
    const int me = shmem_my_pe(), last = shmem_n_pes() - 1;
    long local[16] = {0};

    CASE(past_block) {
        long *block = shmem_malloc(64);
        if (me == 0) shmem_long_put(block + 4, local, 5, last);
    }
    CASE(into_next_block) {
        long *block = shmem_malloc(64), *next = shmem_malloc(64);
        if (me == 0 && next) shmem_long_p(block + 8, 1, last);
    }
    CASE(before_block) {
        long *first = shmem_malloc(64), *block = shmem_malloc(24);
        if (me == 0 && first) sum = shmem_long_g(block - 1, last);
    }
    CASE(strided_past_block) {
        long *block = shmem_malloc(64);
        if (me == 0) shmem_long_iput(block, local, 4, 1, 3, last);
    }
    CASE(past_shrunk_block) {
        long *block = shmem_realloc(shmem_malloc(64), 16);
        if (me == 0) shmem_long_atomic_inc(block + 2, last);
    }
    CASE(long_double_past_block) {
        long double *block = shmem_malloc(16);
        if (me == 0) shmem_longdouble_p(block + 1, 1, last);
    }
    CASE(past_global) {
        if (me == 0) shmem_long_get(local, table + 1, 5, last);
    }
    CASE(past_local_buffer) {
        long *block = shmem_malloc(64);
        if (me == 0) shmem_long_get(table, block, 6, last);
    }
    CASE(past_collective_buffer) {
        long *block = shmem_malloc(8);
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, block, table, 2);
    }
    CASE(after_free) {
        long *block = shmem_malloc(64);
        shmem_free(block);
        if (shmem_malloc(64) && me == 0) shmem_long_p(block + 1, 1, last);
    }
    CASE(free_twice) {
        long *block = shmem_malloc(64);
        shmem_free(block);
        if (shmem_malloc(64)) shmem_free(block);
    }
    CASE(misaligned) {
        if (me == 0) shmem_long_atomic_add((long *)((char *)table + 12), 1, last);
    }
    CASE(foreign_lock) {
        if (me == last) shmem_set_lock(&lock);
        shmem_barrier_all();
        if (me == 0) shmem_clear_lock(&lock);
    }
    CASE(source_changed) {
        if (me == 0) shmem_long_put_nbi(table, table, 5, last);
        shmem_fence();
        if (me == 0) table[3] = 1;
        shmem_quiet();
    }
    CASE(source_freed) {
        void *block = shmem_malloc(40 << 20), *source = calloc(1, 40 << 20);
        if (me == 0) shmem_putmem_nbi(block, source, 40 << 20, last);
        free(source);
        shmem_quiet();
    }

    CASE(kinds_differ) {
        if (me < last) shmem_barrier_all();
        if (me == last) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &sum, &data, 1);
    }
    CASE(orders_differ) {
        if (me == last) shmem_malloc(8);
        shmem_long_fcollect(SHMEM_TEAM_WORLD, table, &data, 1);
        if (me < last) shmem_malloc(8);
    }
    CASE(roots_differ) {
        shmem_long_broadcast(SHMEM_TEAM_WORLD, &sum, &data, 1, me == last);
    }
    CASE(counts_differ) {
        long *block = shmem_calloc(2000, 8);
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, block, block, me == last ? 2 : 2000);
    }
    CASE(types_differ) {
        if (me < last) shmem_long_broadcast(SHMEM_TEAM_WORLD, &sum, &data, 1, 0);
        if (me == last) shmem_double_broadcast(SHMEM_TEAM_WORLD, (double *)&sum, (double *)&data, 1, 0);
    }
    CASE(exchange_skipped) {
        shmemx_exchange_t exchange;
        shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &exchange);
        if (me < last) exchange_nothing(exchange);
        shmem_barrier_all();
    }

    CASE(puts_race) {
        if (me == 0) shmem_long_put(table, local, 3, 1);
        if (me == last) shmem_long_put(table + 2, local, 3, 1);
    }
    CASE(get_races_with_atomic) {
        long *block = shmem_calloc(4, 8);
        if (me == 0) sum = shmem_long_g(block + 1, 1);
        if (me == last) shmem_long_atomic_inc(block + 1, 1);
        shmem_free(block);
    }
    CASE(fence_missing) {
        if (me == 0) shmem_long_p(&data, 1, last);
        if (me == 0) shmem_long_atomic_set(&flag, 1, last);
        if (me == last) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        if (me == last) sum = shmem_long_g(&data, last);
    }
    CASE(quiet_missing) {
        if (me == 0) shmem_long_p(&data, 1, 1);
        shmem_sync_all();
        if (me == last) sum = shmem_long_g(&data, 1);
    }
    CASE(locks_differ) {
        long *locks = shmem_calloc(2, 8);
        if (me == 0 || me == last) {
            shmem_set_lock(locks + !me);
            shmem_long_p(&data, 1, 1);
            shmem_clear_lock(locks + !me);
        }
    }
    CASE(one_race_everywhere) {
        for (int round = 0; round < 20; round++) {
            for (int pe = 0; pe <= last; pe++) shmem_long_p(&data, me, pe);
            shmem_barrier_all();
        }
    }
    CASE(log_overflows) {
        char *block = shmem_malloc(2 << 20);
        if (me == 0) shmem_char_iput(block, block, 2, 1, 1 << 20, last);
    }

    /* A token goes round, by each kind of synchronisation, and its holder changes `data` on PE 1. */
    CASE(ordered) {
        for (long way = 1; way <= 6; way++) {
            if (me > 0 && way == 1) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, way);
            if (me > 0 && way == 2) while (!shmem_long_test(&flag, SHMEM_CMP_EQ, way)) continue;
            if (me > 0 && way == 3) shmem_long_wait_until_any(&flag, 1, NULL, SHMEM_CMP_EQ, way);
            if (me > 0 && way == 4) shmem_signal_wait_until(&signal_word, SHMEM_CMP_EQ, way);
            if (way == 5) while (shmem_long_atomic_fetch(table, 0) != me) continue;
            if (way == 6) shmem_set_lock(&lock);
            shmem_long_p(&data, shmem_long_g(&data, 1) + 1, 1);
            if (way == 6) shmem_clear_lock(&lock);
            else shmem_quiet();
            if (me > 0 && way == 1) shmem_long_p(&flag, 0, me);
            if (me < last && way <= 2) shmem_long_p(&flag, way, me + 1);
            if (me < last && way == 3) shmem_long_atomic_set(&flag, way, me + 1);
            if (me < last && way == 4) shmem_long_put_signal(&sum, local, 1, &signal_word, way, SHMEM_SIGNAL_SET, me + 1);
            if (way == 5) shmem_long_atomic_inc(table, 0);
            shmem_barrier_all();
        }
        if (shmem_long_g(&data, 1) != 6 * (last + 1)) return 1;
    }
    CASE(ordered_by_teams_and_exchanges) {
        shmem_team_t ends;
        shmemx_exchange_t exchange;
        shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, last, 2, NULL, 0, &ends);
        shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &exchange);
        if (me == 0) sum = shmem_long_g(&data, 1);
        if (ends != SHMEM_TEAM_INVALID) shmem_team_sync(ends);
        if (me == last) shmem_long_p(&data, 1, 1);
        shmem_quiet();
        exchange_nothing(exchange);
        sum = shmem_long_g(&data, 1);
    }
    CASE(interleaved) {
        long *block = shmem_calloc(8 * (last + 1), 8);
        shmem_long_iput(block + me, local, last + 1, 1, 8, 0);
    }
    CASE(source_reused_after_an_answer) {
        if (me == 0) {
            shmem_long_put_signal_nbi(table, local, 5, &signal_word, 1, SHMEM_SIGNAL_SET, last);
            shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
            local[0] = 1;
        } else if (me == last) {
            shmem_signal_wait_until(&signal_word, SHMEM_CMP_EQ, 1);
            shmem_long_atomic_set(&flag, 1, 0);
        }
    }
    CASE(heap_is_reused) {
        char *first = shmem_malloc(1 << 20), *block = first;
        for (int round = 0; round < 200; round++) {
            if (block > first + (32 << 20)) return 1;
            shmem_char_p(block + me, 1, 0);
            shmem_free(block);
            block = shmem_malloc((1 << 20) - round % 3 * 4096);
        }
    }

    shmem_finalize();
    return STATUS;
}
