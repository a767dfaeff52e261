/* Bucket sort: each PE claims room at every other with a fetch-add, and puts one bucket there. */
enum { SORT_KEYS = 1 << 14, SORT_RANGE_BITS = 12, SORT_RANGE = 1 << SORT_RANGE_BITS, SORT_ROOM = 2 * SORT_KEYS };

static int *keys, *buckets, *arrived, *sorted;
static long *claimed, sorted_count;

static void sort_set_up(void) {
    keys = shared(SORT_KEYS, sizeof *keys);
    buckets = shared((size_t)pes * SORT_KEYS, sizeof *buckets);
    arrived = shared(SORT_ROOM, sizeof *arrived);
    sorted = shared(SORT_ROOM, sizeof *sorted);
    claimed = shared(1, sizeof *claimed);
    uint64_t random = random_of(me);
    for (int i = 0; i < SORT_KEYS; i++) keys[i] = (int)(next_random(&random) % ((uint64_t)pes * SORT_RANGE));
}

static void sort_run(void) {
    long sizes[pes];
    memset(sizes, 0, sizeof sizes);
    for (int i = 0; i < SORT_KEYS; i++) {
        int pe = keys[i] >> SORT_RANGE_BITS;
        buckets[pe * SORT_KEYS + sizes[pe]++] = keys[i];
    }
    for (int step = 1; step <= pes; step++) {
        int pe = (me + step) % pes;
        long start = shmem_long_atomic_fetch_add(claimed, sizes[pe], pe);
        CHECK(start + sizes[pe] <= SORT_ROOM);
        shmem_int_put_nbi(arrived + start, buckets + pe * SORT_KEYS, (size_t)sizes[pe], pe);
    }
    shmem_barrier_all();

    int places[SORT_RANGE + 1] = {0};
    sorted_count = *claimed;
    for (long i = 0; i < sorted_count; i++) places[arrived[i] % SORT_RANGE + 1]++;
    for (int i = 0; i < SORT_RANGE; i++) places[i + 1] += places[i];
    for (long i = 0; i < sorted_count; i++) sorted[places[arrived[i] % SORT_RANGE]++] = arrived[i];
    *claimed = 0;
    shmem_barrier_all();
}

static void sort_check(void) {
    long balance = 0;
    for (int i = 0; i < SORT_KEYS; i++) balance += keys[i] + 1;
    for (long i = 0; i < sorted_count; i++) {
        CHECK(sorted[i] >> SORT_RANGE_BITS == me && (i == 0 || sorted[i - 1] <= sorted[i]));
        balance -= sorted[i] + 1;
    }
    CHECK(sum_over_pes(balance) == 0);
}
