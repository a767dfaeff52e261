/* Behaviour that the typed cases do not reach. Argument: the name of one part, or none for all. */

#include "check.h"
#include <complex.h>
#include <float.h>

static void sessions_change_no_result(void)
{
    static long counter, last;
    shmem_ctx_t ctx;
    shmem_ctx_session_config_t config = {.total_ops = 100};
    CHECK(!shmem_ctx_create(SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE, &ctx));
    shmem_ctx_session_start(SHMEM_CTX_INVALID, 0, NULL, 0);
    shmem_ctx_session_start(ctx, SHMEM_CTX_SESSION_BATCH, &config, SHMEM_CTX_SESSION_TOTAL_OPS);
    shmem_ctx_session_start(ctx, 0, NULL, 0);
    for (long i = 1; i <= 1000; i++) {
        shmem_atomic_add(ctx, &counter, i, right);
        shmem_ctx_fence(ctx);
        shmem_p(ctx, &last, i, right);
    }
    shmem_wait_until(&last, SHMEM_CMP_EQ, 1000);
    CHECK(shmem_atomic_fetch(&counter, me) == 500500);
    shmem_ctx_session_stop(ctx);
    shmem_ctx_session_stop(ctx);
    shmem_ctx_destroy(ctx);
}

static void signals_follow_their_data(void)
{
    enum { WORDS = 20000 };
    static uint64_t arrived, consumed, total;
    static long out[WORDS];
    long *in = shmem_malloc(sizeof out);
    for (uint64_t round = 1; round <= 30; round++) {
        size_t count = round % 3 == 0 ? 0 : round % 3 == 1 ? 3 : WORDS;
        for (size_t i = 0; i < count; i++)
            out[i] = (long)(round + i);
        shmem_put_signal(count ? in : NULL, count ? out : NULL, count, &arrived, round, SHMEM_SIGNAL_SET, right);
        CHECK(shmem_signal_wait_until(&arrived, SHMEM_CMP_GE, round) == round);
        for (size_t i = count; i-- > 0;)
            CHECK(in[i] == (long)(round + i));
        shmem_signal_set(&consumed, round, left);
        shmem_signal_wait_until(&consumed, SHMEM_CMP_EQ, round);
    }
    shmem_team_t backwards;
    shmem_ctx_t ctx;
    CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, -1, npes, NULL, 0, &backwards));
    CHECK(!shmem_team_create_ctx(backwards, 0, &ctx));
    shmem_signal_add(&total, 1, 0);
    shmem_signal_add(ctx, &total, 100, npes - 1);
    shmem_barrier_all();
    shmem_signal_set(ctx, &consumed, 500 + (uint64_t)me, npes - 1 - right);
    shmem_ctx_quiet(ctx);
    shmem_barrier_all();
    CHECK(shmem_signal_fetch(&total) == (me == 0 ? 101 * (uint64_t)npes : 0));
    CHECK(shmem_signal_fetch(&consumed) == 500 + (uint64_t)left);
    shmem_team_destroy(backwards);
    shmem_free(in);
}

static void pe_quiet_completes_puts_to_the_listed_pes(void)
{
    static long data[4096], flags[2];
    static long out[COUNT(data)];
    shmem_ctx_t ctx;
    CHECK(!shmem_ctx_create(0, &ctx));
    shmem_pe_quiet(NULL, 0);
    shmem_ctx_pe_quiet(ctx, NULL, 0);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT(out); i++)
            out[i] = me + round + 1;
        shmem_put_nbi(round ? ctx : SHMEM_CTX_DEFAULT, data, out, COUNT(out), right);
        round ? shmem_ctx_pe_quiet(ctx, &right, 1) : shmem_pe_quiet(&right, 1);
        /* The news goes through a third PE, so only completion orders it after the data. */
        shmem_atomic_set(&flags[round], 1, left);
        shmem_wait_until(&flags[round], SHMEM_CMP_EQ, 1);
        CHECK(shmem_g(&data[COUNT(data) - 1], (right + 1) % npes) == right + round + 1);
        shmem_barrier_all();
    }
    shmem_ctx_destroy(ctx);
}

static void strided_transfers_match_a_loop(void)
{
    enum { ROOM = 40000 };
    static short source[ROOM], fetched[ROOM], expected[ROOM];
    short *dest = shmem_malloc(sizeof source);
    for (int round = 0; round < 40; round++) {
        size_t bsize = round % 2 ? 1 : 1 + draw(40), nblocks = draw(round % 4 < 2 ? 8 : 700);
        ptrdiff_t dst = bsize + draw(5), sst = bsize + draw(5);
        DOING("%zu blocks of %zu, strides %td and %td", nblocks, bsize, dst, sst);
        for (size_t i = 0; i < ROOM; i++)
            source[i] = (short)(i * 7 + me), dest[i] = fetched[i] = expected[i] = -1;
        for (size_t i = 0; i < nblocks * bsize; i++)
            expected[i / bsize * dst + i % bsize] = (short)((i / bsize * sst + i % bsize) * 7 + left);
        shmem_barrier_all();
        if (bsize == 1) {
            shmem_iput(dest, source, dst, sst, nblocks, right);
            shmem_iget(fetched, source, dst, sst, nblocks, left);
        } else {
            shmem_ibput(dest, source, dst, sst, bsize, nblocks, right);
            shmem_ibget(fetched, source, dst, sst, bsize, nblocks, left);
        }
        shmem_barrier_all();
        CHECK(!memcmp(dest, expected, sizeof expected) && !memcmp(fetched, expected, sizeof expected));
    }
    shmem_free(dest);
}

static void untyped_transfers_need_no_alignment(void)
{
    static unsigned char buffer[300];
    unsigned char out[sizeof buffer], back[sizeof buffer];
    for (size_t length = 1; length < 280; length += length < 20 ? 1 : 37) {
        size_t offset = 1 + length % 7;
        for (size_t i = 0; i < sizeof out; i++)
            out[i] = (unsigned char)(i + length), back[i] = 0;
        shmem_putmem(buffer + offset, out + 3, length, right);
        shmem_quiet();
        shmem_getmem(back + 1, buffer + offset, length, right);
        CHECK(!memcmp(back + 1, out + 3, length) && back[0] == 0 && back[length + 1] == 0);
    }
}

static void length_zero_takes_null(void)
{
    shmem_putmem(NULL, NULL, 0, right);
    shmem_getmem(NULL, NULL, 0, right);
    shmem_long_put_nbi(NULL, NULL, 0, right);
    shmem_long_get_nbi(NULL, NULL, 0, right);
    shmem_int_iput(NULL, NULL, 1, 1, 0, right);
    shmem_int_iget(NULL, NULL, 1, 1, 0, right);
    shmem_int_ibput(NULL, NULL, 1, 1, 0, 5, right);
    shmem_int_ibget(NULL, NULL, 2, 2, 2, 0, right);
    shmem_int_wait_until_all(NULL, 0, NULL, SHMEM_CMP_EQ, 1);
    shmem_int_wait_until_all_vector(NULL, 0, NULL, SHMEM_CMP_EQ, NULL);
    CHECK(shmem_int_test_all(NULL, 0, NULL, SHMEM_CMP_EQ, 1) == 1);
    CHECK(shmem_int_wait_until_any(NULL, 0, NULL, SHMEM_CMP_EQ, 1) == SIZE_MAX);
    CHECK(shmem_int_test_any_vector(NULL, 0, NULL, SHMEM_CMP_EQ, NULL) == SIZE_MAX);
    CHECK(shmem_int_wait_until_some(NULL, 0, NULL, NULL, SHMEM_CMP_EQ, 1) == 0);
    CHECK(shmem_int_test_some(NULL, 0, NULL, NULL, SHMEM_CMP_EQ, 1) == 0);
    CHECK(!shmem_int_broadcast(SHMEM_TEAM_WORLD, NULL, NULL, 0, 0));
    CHECK(!shmem_int_collect(SHMEM_TEAM_WORLD, NULL, NULL, 0));
    CHECK(!shmem_int_fcollect(SHMEM_TEAM_WORLD, NULL, NULL, 0));
    CHECK(!shmem_int_alltoall(SHMEM_TEAM_WORLD, NULL, NULL, 0));
    CHECK(!shmem_int_alltoalls(SHMEM_TEAM_WORLD, NULL, NULL, 1, 1, 0));
    CHECK(!shmem_longdouble_sum_reduce(SHMEM_TEAM_WORLD, NULL, NULL, 0));
    CHECK(!shmem_int_sum_exscan(SHMEM_TEAM_WORLD, NULL, NULL, 0));
    /* These have no barrier, so one PE may call them alone. */
    if (me == 0) {
        CHECK(!shmem_malloc(0) && !shmem_calloc(0, 8) && !shmem_calloc(8, 0) && !shmem_align(64, 0));
        CHECK(!shmem_malloc_with_hints(0, 0) && !shmem_realloc(NULL, 0));
        shmem_free(NULL);
    }
}

static void any_reaches_every_satisfied_index(void)
{
    static int words[7] = {1, 0, 1, 1, 0, 1, 1}, others[2] = {1, 1};
    int waited = 0, tested = 0, other = 0;
    /* Calls on other arrays in between must not lock the search into a cycle. */
    for (int i = 0; i < 400; i++) {
        waited |= 1 << shmem_wait_until_any(words, 7, NULL, SHMEM_CMP_EQ, 1);
        other |= 1 << shmem_test_any(others, 2, NULL, SHMEM_CMP_EQ, 1);
        tested |= 1 << shmem_test_any(words, 7, NULL, SHMEM_CMP_EQ, 1);
        other |= 1 << shmem_test_any(others, 1, NULL, SHMEM_CMP_EQ, 1);
    }
    CHECK(waited == 0x6d && tested == 0x6d && other == 3);
}

static void array_waits_block_until_the_values_come(void)
{
    static long words[3];
    size_t indices[3];
    const long wanted[3] = {5, 6, 7};
    for (int i = 0; i < 3; i++) {
        shmem_barrier_all();
        if (me == 0)
            nap_ms(5), shmem_atomic_set(&words[i], wanted[i], right);
        const int status[3] = {i > 0, i > 1, 0};
        if (i == 0)
            CHECK(shmem_wait_until_any_vector(words, 3, status, SHMEM_CMP_EQ, wanted) == 0);
        else if (i == 1)
            CHECK(shmem_wait_until_some(words, 3, indices, status, SHMEM_CMP_GT, 0) == 1 && indices[0] == 1);
        else
            shmem_wait_until_all(words, 3, NULL, SHMEM_CMP_NE, 0);
        CHECK(words[i] == wanted[i]);
        if (me != 0)
            shmem_atomic_set(&words[i], wanted[i], right);
    }
}

static void contended_atomics_lose_nothing(void)
{
    enum { ROUNDS = 200 };
    static long tickets, sum, total;
    static unsigned char bytes[2];
    static double real;
    for (int i = 0; i < ROUNDS; i++) {
        sum += shmem_atomic_fetch_inc(&tickets, 0);
        shmem_atomic_inc(&bytes[me % 2], 0);
        shmem_atomic_add(&real, 0.5, 0);
    }
    shmem_barrier_all();
    long n = (long)ROUNDS * npes;
    CHECK(!shmem_sum_reduce(SHMEM_TEAM_WORLD, &total, &sum, 1) && total == n * (n - 1) / 2);
    CHECK(shmem_g(&bytes[1], 0) == (unsigned char)(npes / 2 * ROUNDS) && shmem_g(&real, 0) == n / 2);
}

static void locks_exclude(void)
{
    static long lock, counter;
    for (int i = 0; i < 50; i++) {
        if (i % 5 || shmem_test_lock(&lock))
            shmem_set_lock(&lock);
        shmem_p(&counter, shmem_g(&counter, npes - 1) + 1, npes - 1);
        shmem_clear_lock(&lock);
    }
    shmem_barrier_all();
    CHECK(shmem_g(&counter, npes - 1) == 50L * npes);
    if (me == 0)
        CHECK(shmem_test_lock(&lock) == 0);
    shmem_barrier_all();
    CHECK(me == 0 || shmem_test_lock(&lock) == 1);
    shmem_barrier_all();
    if (me == 0)
        shmem_clear_lock(&lock);
}

/* Calling shmem_set_lock and joining its queue are two moments, and a loaded machine can put a long
   pause between them. So a disorderly round is tried again with longer gaps. */
static void locks_are_granted_in_order_of_arrival(void)
{
    static long lock, served, turn;
    static int disorder;
    for (long gap = 20, round = 1; npes > 2; gap *= 3, round++) {
        int place = me == 0 ? 0 : npes - me;
        if (me == 0)
            served = 0, shmem_set_lock(&lock);
        shmem_barrier_all();
        if (me == 0)
            shmem_atomic_set(&turn, round, left);
        shmem_wait_until(&turn, SHMEM_CMP_EQ, round);
        nap_ms(gap);
        if (me != 0) {
            shmem_atomic_set(&turn, round, left);
            shmem_set_lock(&lock);
            disorder = shmem_atomic_fetch_inc(&served, 0) + 1 != place;
        } else {
            /* The holder asks again at once, and must go to the back. */
            shmem_clear_lock(&lock);
            shmem_set_lock(&lock);
            disorder = shmem_atomic_fetch(&served, 0) != npes - 1;
        }
        shmem_clear_lock(&lock);
        CHECK(!shmem_max_reduce(SHMEM_TEAM_WORLD, &disorder, &disorder, 1));
        if (!disorder)
            break;
        CHECK(round < 4);
    }
}

static void long_double_and_complex_are_exact(void)
{
    static long double fine, total;
    static double complex z, product;
    shmem_longdouble_p(&fine, 1 + LDBL_EPSILON, right);
    shmem_barrier_all();
    CHECK(fine == 1 + LDBL_EPSILON && shmem_longdouble_g(&fine, left) == 1 + LDBL_EPSILON);
    shmem_barrier_all();
    fine = me == 0 ? 1 : LDBL_EPSILON;
    CHECK(!shmem_sum_reduce(SHMEM_TEAM_WORLD, &total, &fine, 1) && total == 1 + (npes - 1) * LDBL_EPSILON);
    fine = 1 + me * LDBL_EPSILON;
    CHECK(!shmem_max_reduce(SHMEM_TEAM_WORLD, &total, &fine, 1) && total == 1 + (npes - 1) * LDBL_EPSILON);
    double complex expected = 1;
    for (int pe = 0; pe < npes; pe++)
        expected *= 1 + (pe % 3) * I;
    z = 1 + (me % 3) * I;
    CHECK(!shmem_prod_reduce(SHMEM_TEAM_WORLD, &product, &z, 1) && product == expected);
}

static void active_set_barriers_complete_puts(void)
{
    static long sync_array[SHMEM_BARRIER_SYNC_SIZE], word;
    int size = (npes - me % 2 + 1) / 2, next = me + 2 < npes ? me + 2 : me % 2;
    for (long round = 1; round <= 20; round++) {
        shmem_p(&word, round, next);
        shmem_barrier(me % 2, 1, size, sync_array);
        CHECK(word == round);
        shmem_sync(me % 2, 1, size, sync_array);
    }
    CHECK(!shmem_sync(SHMEM_TEAM_WORLD));
}

static void the_heap_serves_any_order(void)
{
    struct { unsigned char *start; size_t size; } blocks[16] = {{NULL, 0}};
    for (int round = 0; round < 150; round++) {
        size_t slot = draw(COUNT(blocks)), size = 1 + draw(draw(4) ? 300 : 300000), kept = 0;
        size_t alignment = _Alignof(max_align_t), old_size = blocks[slot].size;
        unsigned char *block = blocks[slot].start, fill = (unsigned char)(slot + 1);
        if (block && draw(2)) {
            block = shmem_realloc(block, size), kept = old_size < size ? old_size : size;
        } else {
            shmem_free(block ? block + draw(old_size) : NULL);
            switch (draw(4)) {
            case 0: block = shmem_malloc(size); break;
            case 1: block = shmem_malloc_with_hints(size, SHMEM_MALLOC_ATOMICS_REMOTE); break;
            case 2: block = shmem_align(alignment = (size_t)8 << draw(20), size); break;
            default: block = shmem_calloc(size, 1), kept = size, fill = 0;
            }
        }
        DOING("round %d: %zu bytes aligned to %zu", round, size, alignment);
        CHECK(block && (uintptr_t)block % alignment == 0);
        for (size_t i = 0; i < kept; i++)
            CHECK(block[i] == fill);
        memset(block, (int)slot + 1, size);
        blocks[slot].start = block, blocks[slot].size = size;
        shmem_barrier_all();
        CHECK(shmem_g(block + size - 1, right) == slot + 1);
    }
    CHECK(shmem_calloc(SIZE_MAX / 2, 4) == NULL && shmem_malloc(SIZE_MAX) == NULL);
    for (size_t slot = 0; slot < COUNT(blocks); slot++)
        CHECK(shmem_realloc(blocks[slot].start, 0) == NULL);
}

static void queries_tell_what_is_reachable(void)
{
    static long global;
    static const long constant = 17;
    long on_stack = 0, *private = malloc(sizeof *private), *block = shmem_calloc(1, sizeof *block);
    CHECK(shmem_pe_accessible(right) && !shmem_pe_accessible(npes) && !shmem_pe_accessible(-1));
    CHECK(shmem_addr_accessible(&global, right) && shmem_addr_accessible(block, right));
    CHECK(!shmem_addr_accessible(&on_stack, right) && !shmem_addr_accessible(private, right));
    CHECK(!shmem_addr_accessible(block, npes) && !shmem_addr_accessible(NULL, right));
    CHECK(shmem_ptr(block, me) == block && shmem_ptr(&global, me) == &global);
    CHECK(!shmem_ptr(&on_stack, right) && !shmem_ptr(block, npes) && !shmem_ptr(block, -1));
    CHECK(shmem_addr_accessible(&constant, right) && shmem_g(&constant, right) == 17);
    long *theirs = shmem_ptr(block, right);
    CHECK((theirs != NULL) == (shmem_team_translate_pe(SHMEM_TEAM_WORLD, right, SHMEM_TEAM_SHARED) >= 0));
    if (theirs)
        *theirs = 42;
    shmem_barrier_all();
    CHECK(*block == (shmem_ptr(block, left) ? 42 : 0));
    free(private);
    shmem_free(block);

    char name[SHMEM_MAX_NAME_LEN];
    int major, minor;
    shmem_info_get_name(name);
    shmem_info_get_version(&major, &minor);
    CHECK(!strcmp(name, SHMEM_VENDOR_STRING) && major == 1 && minor == 6);
}

#define PART(function) {#function, function}

int main(int argc, char **argv)
{
    const struct { const char *name; void (*run)(void); } parts[] = {
        PART(sessions_change_no_result),
        PART(signals_follow_their_data),
        PART(pe_quiet_completes_puts_to_the_listed_pes),
        PART(strided_transfers_match_a_loop),
        PART(untyped_transfers_need_no_alignment),
        PART(length_zero_takes_null),
        PART(any_reaches_every_satisfied_index),
        PART(array_waits_block_until_the_values_come),
        PART(contended_atomics_lose_nothing),
        PART(locks_exclude),
        PART(locks_are_granted_in_order_of_arrival),
        PART(long_double_and_complex_are_exact),
        PART(active_set_barriers_complete_puts),
        PART(the_heap_serves_any_order),
        PART(queries_tell_what_is_reachable),
    };
    int ran = 0;
    begin();
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (argc > 1 && strcmp(argv[1], parts[i].name))
            continue;
        DOING("%s", parts[i].name);
        parts[i].run();
        shmem_barrier_all();
        ran++;
    }
    CHECK(ran > 0);
    return end();
}
