/* Makes the mistake that its argument names, on the last PE unless it takes them all. */

#include "check.h"
#include <sys/wait.h>
#include <unistd.h>

static long word, words[4], lock, sync_array[SHMEM_SYNC_SIZE];
static const long constant = 1;
static uint64_t signal_word;
static const char *mistake;

static int all(const char *name) { return !strcmp(mistake, name); }
static int one(const char *name) { return me == npes - 1 && all(name); }

/* These calls have an error code, so the job goes on. */
static void refused_calls(void)
{
    shmem_team_t team, other;
    shmem_ctx_t ctx;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 1, npes, NULL, 0, &team) && team == SHMEM_TEAM_INVALID);
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 0, NULL, 0, &team, NULL, 0, &other));
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 1, NULL, SHMEM_TEAM_NUM_CONTEXTS, &team));
    CHECK(shmem_long_broadcast(SHMEM_TEAM_WORLD, words, &word, 1, 7));
    CHECK(shmem_long_sum_reduce(SHMEM_TEAM_INVALID, words, &word, 1));
    CHECK(shmem_long_sum_reduce(SHMEM_TEAM_WORLD, NULL, &word, 1));
    CHECK(shmem_long_alltoalls(SHMEM_TEAM_WORLD, words, words + 2, 0, 1, 1));
    CHECK(shmem_ctx_create(64, &ctx) && ctx == SHMEM_CTX_INVALID);
    CHECK(shmem_align(24, 8) == NULL);
    CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &team));
    shmem_team_destroy(team);
    /* The new team may take the old one's place in memory. */
    CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &other));
    CHECK(shmem_team_sync(team) && shmem_team_n_pes(team) == -1 && !shmem_team_sync(other));
}

int main(int argc, char **argv)
{
    long on_stack = 0;
    CHECK(argc == 2);
    mistake = argv[1];
    if (all("put_before_init")) shmem_long_p(&word, 1, 0);
    if (all("malloc_before_init")) shmem_malloc(8);
    if (all("finalize_before_init")) shmem_finalize();
    begin();

    long *block = shmem_malloc(64);
    shmem_team_t alone, column;
    shmem_ctx_t ctx;
    CHECK(!shmem_team_split_2d(SHMEM_TEAM_WORLD, 1, NULL, 0, &alone, NULL, 0, &column));
    CHECK(!shmem_team_create_ctx(alone, 0, &ctx));

    if (one("pe_too_large")) shmem_long_p(&word, 1, 5);
    if (one("pe_negative")) shmem_int_atomic_fetch_add((int *)block, 1, -1);
    if (one("pe_outside_team")) shmem_ctx_long_g(ctx, &word, 1);
    if (one("pe_quiet_bad_pe")) shmem_pe_quiet((int[]){0, 9}, 2);
    if (one("long_double_bad_pe")) shmem_longdouble_g((long double *)block, 5);
    if (one("stack_address")) shmem_long_put(&on_stack, &word, 1, 0);
    if (one("malloc_address")) shmem_getmem(&word, malloc(8), 8, 0);
    if (one("write_to_constant")) shmem_long_p((long *)&constant, 2, 0);
    if (one("past_the_heap")) shmem_putmem(block, words, (size_t)1 << 50, 0);
    if (one("null_source")) shmem_long_put(block, NULL, 2, 0);
    if (one("count_overflows")) shmem_long_put(block, words, SIZE_MAX / 2, 0);
    if (one("misaligned_atomic")) shmem_long_atomic_inc((long *)((char *)block + 1), 0);
    if (one("stride_zero")) shmem_long_iput(block, words, 0, 1, 2, 0);
    if (one("stride_below_block")) shmem_long_ibget(words, block, 2, 1, 2, 2, 0);
    if (one("bad_comparison")) shmem_long_wait_until(&word, 17, 0);
    if (one("wait_on_stack")) shmem_long_wait_until(&on_stack, SHMEM_CMP_EQ, 1);
    if (one("bad_signal_operator")) shmem_long_put_signal(block, words, 1, &signal_word, 1, 9, 0);
    if (one("lock_on_stack")) shmem_set_lock(&on_stack);
    if (one("clear_free_lock")) shmem_clear_lock(&lock);
    if (one("invalid_context")) shmem_ctx_long_p(SHMEM_CTX_INVALID, &word, 1, 0);
    if (one("garbage_context")) shmem_ctx_quiet((shmem_ctx_t)(void *)&on_stack);
    if (one("team_as_context")) shmem_ctx_quiet((shmem_ctx_t)(void *)alone);
    if (one("destroyed_context")) shmem_ctx_destroy(ctx), shmem_ctx_long_p(ctx, &word, 1, 0);
    if (one("context_of_destroyed_team")) shmem_team_destroy(alone), shmem_ctx_fence(ctx);
    if (one("team_destroyed_twice")) shmem_team_destroy(alone), shmem_team_destroy(alone);
    if (one("destroy_world")) shmem_team_destroy(SHMEM_TEAM_WORLD);
    if (one("destroy_default_context")) shmem_ctx_destroy(SHMEM_CTX_DEFAULT);
    if (one("outside_active_set")) shmem_barrier(0, 0, 1, sync_array);
    if (one("active_set_too_large")) shmem_barrier(0, 0, npes + 1, sync_array);
    if (one("negative_count")) shmem_long_sum_to_all(words, words, -4, me, 0, 1, words, sync_array);
    if (all("sizes_differ")) shmem_malloc(100 + 100 * (size_t)me);
    if (all("free_twice")) shmem_free(block), shmem_free(block);
    if (all("free_global")) shmem_free(&word);
    if (all("refused_calls")) refused_calls();
    if (one("call_in_child")) {
        int status;
        if (fork() == 0)
            shmem_long_p(&word, 1, 0), _exit(0);
        CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 1);
    }

    end();
    if (one("put_after_finalize")) shmem_long_p(&word, 1, 0);
    if (all("team_of_earlier_init")) shmem_init(), shmem_team_destroy(alone);
    return 0;
}
