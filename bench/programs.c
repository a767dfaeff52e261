/* Whole programs, one row each: the time of one run. It keeps to OpenSHMEM 1.4, which every peer has.
 * Usage: programs [ROW...] */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

static int me, pes;

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

static void fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "PE %d: wrong data at %s:%d: %s\n", me, file, line, condition);
    shmem_global_exit(1);
}

/* Zeros, in symmetric memory. */
static void *shared(size_t count, size_t size) {
    void *block = shmem_calloc(count, size);
    CHECK(block != NULL);
    return block;
}

static uint64_t random_of(int pe) { return 88172645463325252u + 0x9e3779b97f4a7c15u * (uint64_t)pe; }

static struct {
    long sync[SHMEM_REDUCE_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1], mine, sum;
} *sums;

static long sum_over_pes(long value) {
    /* A reduction's arrays are free again once the next has finished. */
    static int turn;
    turn ^= 1;
    sums[turn].mine = value;
    shmem_long_sum_to_all(&sums[turn].sum, &sums[turn].mine, 1, 0, 0, pes, sums[turn].work, sums[turn].sync);
    return sums[turn].sum;
}

#include "programs/gather.h"
#include "programs/halo.h"
#include "programs/histogram.h"
#include "programs/search.h"
#include "programs/sort.h"

static const struct program {
    const char *name;
    void (*set_up)(void), (*run)(void), (*check)(void);
} programs[] = {
    {"halo", halo_set_up, halo_run, halo_check},
    {"sort", sort_set_up, sort_run, sort_check},
    {"histogram", histogram_set_up, histogram_run, histogram_check},
    {"gather", gather_set_up, gather_run, gather_check},
    {"search", search_set_up, search_run, search_check},
};

static void measure(const struct program *program) {
    program->set_up();
    struct timing timing = TIMING_START;
    while (timing.count > 0) {
        shmem_barrier_all();
        double start = now_ns();
        for (long i = 0; i < timing.count; i++) program->run();
        double elapsed = now_ns() - start;
        program->check();
        timing_add(&timing, (double)sum_over_pes(me == 0 ? (long)elapsed : 0));
    }
    if (me == 0) printf("%s %f\n", program->name, timing.best);
    fflush(stdout);
}

int main(int argc, char **argv) {
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    CHECK((pes & (pes - 1)) == 0);
    sums = shared(2, sizeof *sums);
    for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++) sums[0].sync[i] = sums[1].sync[i] = SHMEM_SYNC_VALUE;
    shmem_barrier_all();
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        if (is_wanted(programs[i].name, argc, argv)) measure(&programs[i]);
    shmem_finalize();
    return 0;
}
