/* Known traffic for a profile: traffic [ROUNDS [crash | child COMMAND]].
 * Tests find lines by their closing comments. */

#define _POSIX_C_SOURCE 200809L

#include <shmem.h>
#include <shmemx.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char inbox[4096], outbox[4096];
static long counter, sum;

static int owner(uint64_t patch, void *unused)
{
    (void)unused;
    return patch;
}

int main(int argc, char **argv)
{
    const int rounds = argc > 1 ? atoi(argv[1]) : 10;
    const char *ending = argc > 2 ? argv[2] : "";
    shmem_init();
    const int me = shmem_my_pe(), pes = shmem_n_pes(), next = (me + 1) % pes, before = (me + pes - 1) % pes;
    for (int round = 0; round < rounds; round++) {
        shmem_putmem(inbox, outbox, 4096, next); /* put */
        shmem_long_g(&sum, before); /* get */
    }
    for (int pe = 0; pe < pes; pe++)
        shmem_long_atomic_inc(&counter, pe); /* atomic */

    shmemx_exchange_t exchange;
    const shmemx_block_t blocks[] = {{me, before, outbox, 100}, {me, before, outbox, 201}}, *received;
    size_t count;
    shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &exchange);
    shmemx_exchange(exchange, blocks, 2, owner, NULL, &received, &count); /* exchange */
    shmemx_exchange_destroy(exchange);

    if (me == pes - 1)
        nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
    shmem_barrier_all(); /* barrier */
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &sum, &counter, 1); /* reduce */
    if (!strcmp(ending, "crash") && me == 0)
        raise(SIGKILL);
    if (!strcmp(ending, "child") && system(argv[3]) != 0)
        return 1;
    shmem_finalize();
    return 0;
}
