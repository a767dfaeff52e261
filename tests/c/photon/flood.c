/* Four threads of rank 0 put to rank 1, which checks that each ID comes once, in its thread's order
 * and after its data. Usage: flood PUTS EVERY [FIELD=VALUE...], where every EVERYth put is too long
 * to be packed. Prints how many KiB the larger process has grown by. */
#include "common.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

/* A thread reuses a slot only after a later put than any that can still wait at the target. */
enum { THREADS = 4, SLOTS = 8192, WORDS = 20, IN_FLIGHT = 512 };

static uint64_t (*slots)[SLOTS][WORDS], each, every;
static struct photon_buffer_t mine, theirs;
static _Atomic uint64_t completed[THREADS];

static size_t words_in(uint64_t number) { return number % every == every - 1 ? WORDS : 1; }

static uint64_t data_of(uint64_t id) { return id * 0x9e3779b97f4a7c15 + 1; }

static int reap(void) {
    photon_cid id;
    int found;
    OK(photon_probe_completion(ANY, &found, NULL, &id, NULL, NULL, LOCAL));
    if (found) completed[id.u64 % THREADS]++;
    return found;
}

static void *send_all(void *argument) {
    uint64_t thread = (uintptr_t)argument;
    for (uint64_t number = 0; number < each; number++) {
        while (number - completed[thread] >= IN_FLIGHT) reap();
        uint64_t id = number * THREADS + thread, *slot = slots[thread][number % SLOTS];
        size_t words = words_in(number), offset = (uintptr_t)slot - mine.addr;
        slot[0] = slot[words - 1] = data_of(id);
        struct photon_buffer_t from = at(mine, offset), to = at(theirs, offset);
        OK(photon_put_with_completion(1, 8 * words, &from, &to, value(id), value(id), 0));
    }
    while (completed[thread] < each) reap();
    return NULL;
}

static void receive_all(void) {
    uint64_t next[THREADS] = {0};
    for (uint64_t count = 0; count < each * THREADS; count++) {
        uint64_t id = await(REMOTE, ANY).u64, number = id / THREADS, *slot = slots[id % THREADS][number % SLOTS];
        CHECK(number == next[id % THREADS]++ && number < each);
        CHECK(slot[0] == data_of(id) && slot[words_in(number) - 1] == data_of(id));
    }
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv) {
    static long growth, most;
    each = (uint64_t)atol(argv[1]) / THREADS, every = (uint64_t)atol(argv[2]);
    OK(start(argc, argv));
    slots = malloc(THREADS * sizeof *slots);
    memset(slots, 1, THREADS * sizeof *slots);
    mine = registered(slots, THREADS * sizeof *slots);
    theirs = buffer_of(right, mine);
    notify(right, 0, NO_LCE);
    await(REMOTE, left);
    shmem_barrier_all();

    long before = peak_kib();
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; me == 0 && i < THREADS; i++) pthread_create(&threads[i], NULL, send_all, (void *)i);
    for (int i = 0; me == 0 && i < THREADS; i++) pthread_join(threads[i], NULL);
    if (me == 1) receive_all();
    shmem_barrier_all();
    CHECK(take_all(PHOTON_PROBE_ANY, ANY) == 0);
    for (int i = 0; me == 0 && i < THREADS; i++) CHECK(completed[i] == each);
    growth = peak_kib() - before;
    shmem_long_max_reduce(SHMEM_TEAM_WORLD, &most, &growth, 1);
    if (me == 0) printf("%ld\n", most);
    return 0;
}
