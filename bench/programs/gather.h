/* Index gather: one non-blocking get for each index, from a table that is spread over the PEs. */
enum { ENTRIES = 1 << 20, INDICES = 1 << 14 };

static long *entries, *indices, *gathered;
static uint64_t draws;

static void gather_set_up(void) {
    entries = shared(ENTRIES, sizeof *entries);
    indices = shared(INDICES, sizeof *indices);
    gathered = shared(INDICES, sizeof *gathered);
    for (long i = 0; i < ENTRIES; i++) entries[i] = ~((long)me * ENTRIES + i);
    draws = random_of(me);
}

static void gather_run(void) {
    for (int i = 0; i < INDICES; i++) indices[i] = (long)(next_random(&draws) & ((uint64_t)pes * ENTRIES - 1));
    for (int i = 0; i < INDICES; i++)
        shmem_long_get_nbi(&gathered[i], &entries[indices[i] % ENTRIES], 1, (int)(indices[i] / ENTRIES));
    shmem_barrier_all();
}

static void gather_check(void) {
    for (int i = 0; i < INDICES; i++) CHECK(gathered[i] == ~indices[i]);
}
