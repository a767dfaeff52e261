/* The work of the sparse exchange benchmarks, which is the same for every method.
 *
 * Each PE owns 64 patches, and sends blocks from them to patches of the other PEs, in order of
 * sender and receiver. A method delivers them sorted likewise. Rows that end in "_read" also time
 * the receiver's reading of every byte, since a method may deliver without touching them. */
#ifndef BENCH_EXCHANGE_H
#define BENCH_EXCHANGE_H

#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { PATCHES_PER_PE = 64 };

/* The program defines `block_t` before it includes this, and these afterwards. */
static int me, pes;
static double from_first_pe(double value);
static uint64_t sum_over_pes(uint64_t value);

/* Gives the received blocks, and returns their number. */
typedef size_t method_t(const block_t *send, size_t count, const block_t **received);

static const struct workload {
    const char *row;
    size_t count, size;
    int reads;
} WORKLOADS[] = {
    {"small", 1000, 100, 0},  {"small_read", 1000, 100, 1},  {"many", 10000, 100, 0},
    {"many_read", 10000, 100, 1}, {"large", 8, 1 << 20, 0},  {"large_read", 8, 1 << 20, 1},
};

static void require(int condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "PE %d: %s\n", me, what);
    exit(1);
}

static int owner_of(uint64_t patch, void *unused) {
    (void)unused;
    return (int)(patch / PATCHES_PER_PE);
}

static int by_patches(const void *one, const void *other) {
    const block_t *a = one, *b = other;
    if (a->sender != b->sender) return a->sender < b->sender ? -1 : 1;
    if (a->receiver != b->receiver) return a->receiver < b->receiver ? -1 : 1;
    return (a->data > b->data) - (a->data < b->data);
}

static int is_sorted(const block_t *blocks, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (by_patches(&blocks[i - 1], &blocks[i]) > 0) return 0;
    return 1;
}

/* Sizes are multiples of 4. Four sums keep the loop from waiting on itself. */
static uint64_t digest(const block_t *blocks, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const char *bytes = blocks[i].data;
        uint64_t sums[4] = {blocks[i].sender, 3 * blocks[i].receiver, blocks[i].size, 0};
        size_t at = 0;
        for (uint64_t words[4]; at + sizeof words <= blocks[i].size; at += sizeof words) {
            memcpy(words, bytes + at, sizeof words);
            for (int lane = 0; lane < 4; lane++) sums[lane] += words[lane];
        }
        for (uint32_t word; at < blocks[i].size; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            sums[0] += word;
        }
        total += sums[0] + sums[1] + sums[2] + sums[3];
    }
    return total;
}

static void time_workload(const struct workload *work, const char *name, method_t *method) {
    uint64_t random = 88172645463325252u + (uint64_t)me;
    uint32_t *data = malloc(work->count * work->size);
    block_t *send = malloc(work->count * sizeof *send);
    require(data && send, "no memory");
    for (size_t i = 0; i < work->count * work->size / sizeof *data; i++)
        data[i] = (uint32_t)next_random(&random);
    for (size_t i = 0; i < work->count; i++) {
        uint64_t peer = ((uint64_t)me + 1 + next_random(&random) % (uint64_t)(pes - 1)) % (uint64_t)pes;
        uint64_t sender = (uint64_t)me * PATCHES_PER_PE + next_random(&random) % PATCHES_PER_PE;
        uint64_t receiver = peer * PATCHES_PER_PE + next_random(&random) % PATCHES_PER_PE;
        send[i] = (block_t){sender, receiver, NULL, work->size};
    }
    qsort(send, work->count, sizeof *send, by_patches);
    for (size_t i = 0; i < work->count; i++) send[i].data = (char *)data + i * work->size;

    const block_t *received = NULL;
    size_t count = 0;
    /* Buffers grow in the first rounds. */
    for (int i = 0; i < 3; i++) count = method(send, work->count, &received);
    struct timing timing = TIMING_START;
    while (timing.count > 0) {
        uint64_t seen = 0;
        data[0]++;
        sum_over_pes(0);
        double start = now_ns();
        for (long i = 0; i < timing.count; i++) {
            count = method(send, work->count, &received);
            if (work->reads) seen += digest(received, count);
        }
        double elapsed = now_ns() - start;
        if (!work->reads) seen = digest(received, count) * (uint64_t)timing.count;
        uint64_t sent = digest(send, work->count) * (uint64_t)timing.count;
        require(sum_over_pes(seen - sent) == 0 && is_sorted(received, count), "wrong data");
        timing_add(&timing, from_first_pe(elapsed));
    }
    if (me == 0) printf("%s/%s %.0f\n", work->row, name, timing.best);
    free(send);
    free(data);
}

static void time_method(const char *name, method_t *method, int argc, char **argv) {
    require(pes > 1, "this needs at least 2 PEs");
    for (size_t i = 0; i < sizeof WORKLOADS / sizeof *WORKLOADS; i++)
        if (is_wanted(WORKLOADS[i].row, argc, argv)) time_workload(&WORKLOADS[i], name, method);
}

#endif
