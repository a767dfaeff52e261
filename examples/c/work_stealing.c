/* Counts the nodes of an unbalanced tree, of which rank 0 starts with the root. A rank with no work
 * asks a random victim, which puts half of its own into the thief's memory. Nobody posts a receive.
 *
 *     oshcc -O2 work_stealing.c -lphoton && oshrun -n 4 ./a.out */
#include <photon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOT_CHILDREN = 2000, CHILDREN = 4, MOST_NODES = 1 << 20, MOST_LOOT = 256, BATCH = 64 };
/* A completion ID is one of these, above 32 bits of count. */
enum { STEAL, LOOT, CENSUS };

static int me, ranks;
/* A node is the seed of its subtree. */
static uint64_t *nodes, *loot, (*gifts)[MOST_LOOT];
static size_t waiting;
static struct photon_buffer_t *loot_of;
/* Nodes made and visited, and thefts: here, when the census began, and in all. */
static uint64_t counts[3], reported[3], totals[3];

static void check(int result) {
    if (result != PHOTON_OK) exit(1);
}

static photon_cid id_of(uint64_t kind, uint64_t count) { return (photon_cid){.u64 = kind << 32 | count}; }

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    return bits ^ bits >> 32;
}

static void add_children(uint64_t node, int count) {
    if (waiting + (size_t)count > MOST_NODES) abort();
    for (int i = 1; i <= count; i++) nodes[waiting++] = mix(node + (uint64_t)i);
    counts[0] += (uint64_t)count;
}

/* A node has just under one child on average, so subtrees differ wildly in size. */
static void visit(void) {
    uint64_t node = nodes[--waiting];
    if (node % 10000 < 2495) add_children(node, CHILDREN);
    counts[1]++;
}

/* Every rank learns where every other wants its loot. */
static void share_keys(void) {
    for (int step = 1; step < ranks; step++) {
        int to = (me + step) % ranks, from = (me + ranks - step) % ranks;
        photon_rid offer, taken;
        check(photon_post_recv_buffer_rdma(to, loot, sizeof *gifts, 1, &offer));
        check(photon_wait_recv_buffer_rdma(from, sizeof *gifts, 1, &taken));
        check(photon_get_buffer_remote(taken, &loot_of[from]));
        check(photon_send_FIN(taken, from, PHOTON_REQ_COMPLETED));
        check(photon_wait(offer));
    }
}

/* A thief asks again only when its loot has come, so its gift is free by then. */
static void give(int thief) {
    size_t count = waiting / 2 < MOST_LOOT ? waiting / 2 : MOST_LOOT, size = count * sizeof *nodes;
    waiting -= count;
    memcpy(gifts[thief], nodes + waiting, size);
    struct photon_buffer_t gift = {.addr = (uintptr_t)gifts[thief], .size = size};
    photon_cid id = id_of(LOOT, count);
    check(photon_put_with_completion(thief, size, &gift, &loot_of[thief], id, id, PHOTON_REQ_PWC_NO_LCE));
}

static void start_census(void) {
    photon_rid request;
    memcpy(reported, counts, sizeof counts);
    check(photon_collective_init(PHOTON_COLL_IALLREDUCE, id_of(CENSUS, 0), &request, 0));
    check(photon_collective_join(request, reported, totals, 3, PHOTON_UINT64, NULL));
}

/* All is done when a census finds that no more nodes were made than the one before saw visited. */
static void work(void) {
    uint64_t visited_before = 0, dice = (uint64_t)me + 1;
    for (int is_asking = 0, is_counting = 0;;) {
        for (int i = 0; i < BATCH && waiting > 0; i++) visit();
        if (waiting == 0 && !is_asking && ranks > 1) {
            int victim = (me + 1 + (int)((dice = mix(dice)) % (uint64_t)(ranks - 1))) % ranks;
            photon_cid id = id_of(STEAL, 0);
            check(photon_put_with_completion(victim, 0, NULL, NULL, id, id, PHOTON_REQ_PWC_NO_LCE));
            is_asking = 1;
        }
        if (waiting == 0 && !is_counting) start_census(), is_counting = 1;

        int found, source;
        photon_cid id;
        check(photon_probe_completion(PHOTON_ANY_SOURCE, &found, NULL, &id, &source, NULL, PHOTON_PROBE_ANY));
        if (!found) continue;
        if (id.u64 >> 32 == STEAL) {
            give(source);
        } else if (id.u64 >> 32 == LOOT) {
            waiting = (uint32_t)id.u64;
            memcpy(nodes, loot, waiting * sizeof *nodes);
            counts[2] += waiting > 0;
            is_asking = 0;
        } else if (totals[0] == visited_before) {
            return;
        } else {
            visited_before = totals[1];
            is_counting = 0;
        }
    }
}

int main(void) {
    struct photon_config_t config = {.address = -1, .nproc = -1, .meta_exch = PHOTON_EXCH_PMI};
    memset(&config.cap, -1, sizeof config.cap);
    check(photon_init(&config));
    me = config.address, ranks = config.nproc;

    nodes = malloc(MOST_NODES * sizeof *nodes);
    loot = malloc(sizeof *gifts);
    gifts = malloc((size_t)ranks * sizeof *gifts);
    loot_of = calloc((size_t)ranks, sizeof *loot_of);
    if (!nodes || !loot || !gifts || !loot_of) return 1;
    check(photon_register_buffer(loot, sizeof *gifts));
    check(photon_register_buffer(gifts, (size_t)ranks * sizeof *gifts));
    share_keys();

    if (me == 0) add_children(0, ROOT_CHILDREN);
    work();
    check(photon_finalize());
    if (me != 0) return 0;

    counts[1] = 0;
    for (add_children(0, ROOT_CHILDREN); waiting > 0;) visit();
    printf("%llu nodes on %d ranks, after %llu thefts: %s\n", (unsigned long long)totals[1], ranks,
           (unsigned long long)totals[2], totals[1] == counts[1] ? "correct" : "WRONG");
    return totals[1] != counts[1];
}
