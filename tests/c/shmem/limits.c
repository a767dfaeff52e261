/* Goes past the sizes at which a fixed table or a 32-bit number would give out. Argument: which. */

#define _GNU_SOURCE
#include "check.h"
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define FOUR_GIB ((size_t)1 << 32)

static long word;

static void many_teams_and_contexts(void)
{
    enum { MANY = 2000 };
    static shmem_team_t teams[MANY];
    static shmem_ctx_t contexts[MANY];
    static long sum;
    for (int i = 0; i < MANY; i++) {
        shmem_team_t parent = i ? teams[i - 1] : SHMEM_TEAM_WORLD;
        CHECK(!shmem_team_split_strided(parent, npes - 1, -1, npes, NULL, 0, &teams[i]));
        CHECK(!shmem_team_create_ctx(teams[i], 0, &contexts[i]));
    }
    for (int i = 0; i < MANY; i++) {
        CHECK(shmem_team_my_pe(teams[i]) == (i % 2 ? me : npes - 1 - me));
        shmem_atomic_inc(contexts[i], &word, i % 2 ? right : npes - 1 - right);
        shmem_ctx_quiet(contexts[i]);
        sum = i;
        CHECK(!shmem_sum_reduce(teams[i], &sum, &sum, 1) && sum == (long)i * npes);
        if (i % 3)
            shmem_team_destroy(teams[i]);
    }
    shmem_barrier_all();
    CHECK(word == MANY);
}

static void twice_the_memory(void)
{
    struct sysinfo machine;
    CHECK(!sysinfo(&machine));
    size_t twice = 2 * (machine.totalram + machine.totalswap) * machine.mem_unit;
    long *block = shmem_calloc(1, sizeof *block);
    *block = 5;
    CHECK(shmem_malloc(twice) == NULL && shmem_calloc(twice, 1) == NULL && shmem_realloc(block, twice) == NULL);
    long *later = shmem_malloc(1 << 20);
    CHECK(later != NULL && shmem_g(block, right) == 5);
}

/* A field of a file under /proc, in KiB. */
static long kib(const char *path, const char *field)
{
    char line[256];
    long value = -1;
    FILE *file = fopen(path, "r");
    CHECK(file != NULL);
    while (fgets(line, sizeof line, file))
        if (!strncmp(line, field, strlen(field)))
            value = atol(line + strlen(field));
    fclose(file);
    CHECK(value >= 0);
    return value;
}

/* Blocks that nobody has touched take no memory, but count against what is left of it. */
static void first_touch(void)
{
    enum { BLOCK = 256 << 20 };
    char *block = shmem_malloc(BLOCK);
    CHECK(block != NULL && kib("/proc/self/status", "RssShmem:") < 8 * 1024);
    shmem_char_p(&block[BLOCK / 2], 7, right);
    shmem_barrier_all();
    CHECK(block[BLOCK / 2] == 7);

    struct sysinfo machine;
    CHECK(!sysinfo(&machine));
    size_t blocks = 1;
    while (shmem_malloc(BLOCK) != NULL)
        blocks++;
    CHECK(blocks * BLOCK * shmem_n_pes() <= (machine.totalram + machine.totalswap) * machine.mem_unit);
}

/* The gaps that alignment leaves take no memory, so this needs little. */
static void offsets_past_4_gib(void)
{
    long *low = shmem_calloc(2, sizeof *low), *high = low, mine = me + 1, back[2];
    while (high && (char *)high - (char *)low < (ptrdiff_t)FOUR_GIB)
        high = shmem_align(256 << 20, 4096);
    CHECK(low && high && (uintptr_t)high % (256 << 20) == 0);
    /* Some processors' caches confuse addresses that differ by a multiple of that. */
    CHECK(right == me || !shmem_ptr(high, right) || (uintptr_t)shmem_ptr(high, right) % (256 << 20) != 0);
    high[0] = high[1] = 0;
    shmem_barrier_all();
    shmem_put(high, &mine, 1, right);
    shmem_atomic_add(high + 1, 9, right);
    shmem_barrier_all();
    CHECK(high[0] == left + 1 && high[1] == 9 && low[0] == 0 && low[1] == 0);
    shmem_get(back, high, 2, right);
    CHECK(back[0] == mine && back[1] == 9);
    shmem_iget(back, low, 1, high - low, 2, right);
    CHECK(back[0] == 0 && back[1] == mine);
}

/* Only the heap needs real memory: the private side maps one window again and again. */
static void lengths_past_4_gib(void)
{
    const size_t window = 64 << 20, length = FOUR_GIB + 4096;
    char *block = shmem_malloc(length);
    char *private = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int file = memfd_create("window", 0);
    CHECK(block && private != MAP_FAILED && !ftruncate(file, (off_t)window));
    for (size_t at = 0; at < FOUR_GIB; at += window)
        CHECK(mmap(private + at, window, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    private[5] = 1, private[length - 1] = 2;
    shmem_putmem(block, private, length, me);
    shmem_quiet();
    CHECK(block[5] == 1 && block[FOUR_GIB - window + 5] == 1 && block[length - 1] == 2);
    block[length - 1] = 3;
    shmem_getmem(private, block, length, me);
    CHECK(private[length - 1] == 3);
}

#ifdef UNTOUCHED_BYTES
char untouched[UNTOUCHED_BYTES];
#endif

static void footprint(void)
{
    shmem_barrier_all();
#ifdef UNTOUCHED_BYTES
    shmem_p(&untouched[sizeof untouched - 1], 3, right);
    shmem_barrier_all();
    CHECK(untouched[sizeof untouched - 1] == 3 && shmem_g(&untouched[sizeof untouched / 2], right) == 0);
#endif
    long used = kib("/proc/self/status", "RssAnon:") + kib("/proc/self/status", "RssShmem:");
    long share = kib("/proc/self/smaps_rollup", "Pss:");
    DOING("%ld KiB of data, %ld KiB with its share of the code", used, share);
    CHECK(used < 5 * 1024 && share < 5 * 1024);
}

/* Floating-point sums depend on their order, so equal bits show that the order is fixed. */
static void reduction_bits(void)
{
    enum { MOST = 70000 };
    static double terms[MOST], sums[MOST];
    static uint64_t digest;
    const size_t counts[] = {1, 7, 100, 3000, MOST};
    for (size_t round = 0; round < COUNT(counts); round++) {
        for (size_t i = 0; i < counts[round]; i++)
            terms[i] = (double)(int64_t)scramble(i * npes + me) / (double)(1 + scramble(i + me) % 1000003);
        /* Arrive in a different order in every run. */
        nap_ms((long)(scramble((uint64_t)clock()) % 4));
        CHECK(!shmem_sum_reduce(SHMEM_TEAM_WORLD, sums, terms, counts[round]));
        for (size_t i = 0; i < counts[round]; i++) {
            uint64_t bits;
            memcpy(&bits, &sums[i], sizeof bits);
            digest = scramble(digest ^ bits);
        }
    }
    shmem_barrier_all();
    CHECK(shmem_g(&digest, 0) == digest);
    if (me == 0)
        printf("%llx\n", (unsigned long long)digest);
}

static void ring(void)
{
    static long sum, initialized = 11;
    long *block = shmem_calloc(1, sizeof *block);
    shmem_p(&word, me, right);
    shmem_atomic_add(block, shmem_g(&initialized, left), right);
    shmem_barrier_all();
    CHECK(word == left && *block == 11);
    CHECK(!shmem_sum_reduce(SHMEM_TEAM_WORLD, &sum, &word, 1) && sum == (long)npes * (npes - 1) / 2);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    begin();
    if (!strcmp(name, "many_teams_and_contexts")) many_teams_and_contexts();
    else if (!strcmp(name, "first_touch")) first_touch();
    else if (!strcmp(name, "twice_the_memory")) twice_the_memory();
    else if (!strcmp(name, "offsets_past_4_gib")) offsets_past_4_gib();
    else if (!strcmp(name, "lengths_past_4_gib")) lengths_past_4_gib();
    else if (!strcmp(name, "footprint")) footprint();
    else if (!strcmp(name, "reduction_bits")) reduction_bits();
    else if (!strcmp(name, "allocate")) CHECK(argc == 3 && shmem_malloc((size_t)atol(argv[2])) != NULL);
    else CHECK(!strcmp(name, "ring")), ring();
    return end();
}
