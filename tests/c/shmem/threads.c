/* Threads that all use the library at once, while one more stays blocked inside it. */

#include "check.h"
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 40 };

static shmem_team_t teams[THREADS];
static long counter, locks[THREADS], guarded[THREADS], slots[THREADS], sums[THREADS], release;

static void *stay_blocked(void *unused)
{
    shmem_wait_until(&release, SHMEM_CMP_EQ, 1);
    return unused;
}

static void *work(void *argument)
{
    size_t id = (size_t)argument;
    for (long round = 1; round <= ROUNDS; round++) {
        shmem_team_t team;
        shmem_ctx_t ctx;
        CHECK(!shmem_team_split_strided(teams[id], npes - 1, -1, npes, NULL, 0, &team));
        CHECK(!shmem_team_create_ctx(team, SHMEM_CTX_PRIVATE, &ctx));
        shmem_p(ctx, &slots[id], round, npes - 1 - right);
        shmem_atomic_inc(&counter, 0);
        shmem_ctx_destroy(ctx);
        shmem_wait_until(&slots[id], SHMEM_CMP_EQ, round);

        shmem_set_lock(&locks[id]);
        shmem_p(&guarded[id], shmem_g(&guarded[id], 0) + 1, 0);
        shmem_clear_lock(&locks[id]);

        sums[id] = round + (long)id;
        CHECK(!shmem_sum_reduce(team, &sums[id], &sums[id], 1) && sums[id] == npes * (round + (long)id));
        shmem_team_destroy(team);
        /* The heap is collective on the world team, so only one thread may use it. */
        if (id == 0)
            shmem_free(shmem_malloc((size_t)round << 16));
    }
    return NULL;
}

int main(void)
{
    int provided = -1, queried = -1;
    CHECK(!shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided) && provided == SHMEM_THREAD_MULTIPLE);
    shmem_query_thread(&queried);
    CHECK(queried == provided);
    find_neighbours();

    pthread_t blocked, workers[THREADS];
    CHECK(!pthread_create(&blocked, NULL, stay_blocked, NULL));
    for (size_t id = 0; id < THREADS; id++)
        CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &teams[id]));
    for (size_t id = 0; id < THREADS; id++)
        CHECK(!pthread_create(&workers[id], NULL, work, (void *)id));
    for (size_t id = 0; id < THREADS; id++)
        CHECK(!pthread_join(workers[id], NULL));
    shmem_atomic_set(&release, 1, right);
    CHECK(!pthread_join(blocked, NULL));

    shmem_barrier_all();
    CHECK(shmem_g(&counter, 0) == (long)THREADS * ROUNDS * npes);
    for (size_t id = 0; id < THREADS; id++)
        CHECK(shmem_g(&guarded[id], 0) == (long)ROUNDS * npes);
    return end();
}
