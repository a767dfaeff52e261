/* Histogram: one atomic increment for each sample, in a table that is spread over the PEs. */
enum { BINS = 1 << 20, SAMPLES = 1 << 14 };

static long *bins;
static uint64_t samples;
/* The sum of the numbers, from 1, of the bins that this PE has chosen. */
static long chosen;

static void histogram_set_up(void) {
    bins = shared(BINS, sizeof *bins);
    samples = random_of(me);
}

static void histogram_run(void) {
    for (int i = 0; i < SAMPLES; i++) {
        long bin = (long)(next_random(&samples) & ((uint64_t)pes * BINS - 1));
        shmem_long_atomic_inc(&bins[bin % BINS], (int)(bin / BINS));
        chosen += bin + 1;
    }
    shmem_barrier_all();
}

static void histogram_check(void) {
    long counted = 0;
    for (long bin = 0; bin < BINS; bin++) counted += bins[bin] * ((long)me * BINS + bin + 1);
    CHECK(sum_over_pes(counted - chosen) == 0);
}
