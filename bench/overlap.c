/* A large non-blocking put beside as long a computation, with and without the copy thread.
 * It starts its own two ranks. The second only waits, which leaves a core for the thread. */
#include <shmem_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

enum { SIZE = 16 << 20, ROUNDS = 20, TRIAL_STEPS = 1000000 };

static char *source, *dest;
static volatile uint64_t state = 1;

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "overlap: %s failed\n", what);
    exit(1);
}

/* The best time to put `size` bytes, compute for `steps` in registers, and complete the put. */
static double best_time(size_t size, long steps) {
    double best = 1e300;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        shmem_putmem_nbi(dest, source, size, 1);
        uint64_t value = state;
        for (long i = 0; i < steps; i++) next_random(&value);
        state = value;
        shmem_quiet();
        double elapsed = now_ns() - start;
        if (elapsed < best) best = elapsed;
    }
    return best;
}

int main(void) {
    shmem_uniqueid_t id;
    setenv("SHMEM_UID_SESSION_ID", "127.0.0.1:0", 1);
    require(shmem_get_uniqueid(&id) == 0, "making an ID");
    int rank = fork() == 0, status = 0;
    long steps = 0;
    require((source = malloc(SIZE)) != NULL, "malloc");
    for (int sdma = 0; sdma < 2; sdma++) {
        const char *name = sdma ? "sdma" : "mte";
        shmem_init_attr_t *attributes;
        require(shmem_set_attr(rank, 2, SIZE, NULL, &attributes) == 0, "setting attributes");
        shmem_set_data_op_engine_type(attributes, SHMEM_DATA_OP_MTE | (sdma ? SHMEM_DATA_OP_SDMA : 0));
        require(shmem_set_attr_uniqueid_args(rank, 2, &id, attributes) == 0, "init");
        require((dest = shmem_malloc(SIZE)) != NULL, "shmem_malloc");
        memset(source, 1 + sdma, SIZE);
        if (rank == 0) {
            double copy = best_time(SIZE, 0);
            if (!sdma) steps = (long)(TRIAL_STEPS * copy / best_time(0, TRIAL_STEPS));
            printf("%s_copy %f\n%s_compute %f\n", name, copy, name, best_time(0, steps));
            printf("%s_both %f\n", name, best_time(SIZE, steps));
            require(memcmp(shmem_ptr(dest, 1), source, SIZE) == 0, "the put");
        }
        require(shmem_finalize() == 0, "finalize");
    }
    if (rank == 0) wait(&status);
    return status != 0;
}
