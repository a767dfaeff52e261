/*
 * Runs random collectives back to back, and compares each result with a sequential model.
 * Arguments: rounds, and the most bytes that one PE may contribute or receive.
 */

#include "check.h"

enum { LARGEST = 1 << 20, ROOM = LARGEST + 4096, GUARD = 64, UNTOUCHED = 0xa5 };

enum operation { BROADCAST, COLLECT, FCOLLECT, ALLTOALL, ALLTOALLS, SUM, MAX, XOR, INSCAN, EXSCAN, OPERATIONS };
static const char *const operation_names[] = {"broadcast", "collect", "fcollect", "alltoall", "alltoalls",
                                              "sum", "max", "xor", "inscan", "exscan"};
static const char *const place_names[] = {"heap", "global", "stack"};

struct group {
    shmem_team_t team;
    int start, stride, size;
};

struct round {
    enum operation operation;
    struct group group;
    int active_set, root;
    uint64_t seed;
    /* Bytes per element, and elements per PE or per pair of PEs. */
    size_t width, count;
    ptrdiff_t dst, sst;
};

static _Alignas(16) unsigned char globals[2][ROOM], expected[ROOM];
static long sync_array[SHMEM_SYNC_SIZE];
static int work_array[LARGEST / sizeof(int) / 2 + SHMEM_REDUCE_MIN_WRKDATA_SIZE];

static uint64_t input(const struct round *r, int rank, size_t index)
{
    return (scramble(r->seed + (uint64_t)rank) + index) * 0x9e3779b97f4a7c15u >> 33;
}

/* Only `collect` takes different lengths, a third of them 0. */
static size_t length(const struct round *r, int rank)
{
    uint64_t choice = scramble(r->seed - (uint64_t)rank) % 3;
    return r->operation == COLLECT ? r->count * choice / 2 : r->count;
}

static void store(const struct round *r, unsigned char *buffer, size_t index, uint64_t value)
{
    if (r->width == 1)
        buffer[index] = (unsigned char)value;
    else
        ((uint32_t *)buffer)[index] = (uint32_t)value;
}

/* Fills `expected` with what PE `mine` of the group must get, and returns how many elements that spans. */
static size_t model(const struct round *r, int mine)
{
    size_t next = 0;
    if (r->operation >= SUM) {
        int terms = r->operation == INSCAN ? mine + 1 : r->operation == EXSCAN ? mine : r->group.size;
        uint32_t *totals = memset(expected, 0, r->count * sizeof *totals);
        for (int rank = 0; rank < terms; rank++)
            for (size_t i = 0; i < r->count; i++) {
                uint32_t term = (uint32_t)input(r, rank, i), total = totals[i];
                totals[i] = r->operation == MAX ? (term > total ? term : total)
                          : r->operation == XOR ? total ^ term : total + term;
            }
        return r->count;
    }
    for (int rank = 0; rank < r->group.size; rank++) {
        if (r->operation == BROADCAST && (rank != r->root || (r->active_set && rank == mine)))
            continue;
        size_t first = r->operation >= ALLTOALL ? (size_t)mine * r->count : 0, count = length(r, rank);
        for (size_t i = 0; i < count; i++)
            store(r, expected, next++ * r->dst, input(r, rank, (first + i) * r->sst));
    }
    return next * r->dst;
}

static int run_on_team(const struct round *r, void *dest, void *source, size_t count)
{
    shmem_team_t team = r->group.team;
    switch (r->operation) {
    case BROADCAST: return shmem_broadcastmem(team, dest, source, count * r->width, r->root);
    case COLLECT: return shmem_collectmem(team, dest, source, count * r->width);
    case FCOLLECT: return shmem_fcollectmem(team, dest, source, count * r->width);
    case ALLTOALL: return shmem_alltoallmem(team, dest, source, count * r->width);
    case ALLTOALLS: return shmem_uint32_alltoalls(team, dest, source, r->dst, r->sst, count);
    case SUM: return shmem_uint32_sum_reduce(team, dest, source, count);
    case MAX: return shmem_uint32_max_reduce(team, dest, source, count);
    case XOR: return shmem_uint32_xor_reduce(team, dest, source, count);
    case INSCAN: return shmem_uint32_sum_inscan(team, dest, source, count);
    default: return shmem_uint32_sum_exscan(team, dest, source, count);
    }
}

static void run_on_active_set(const struct round *r, void *dest, void *source, size_t count)
{
#define SET r->group.start, r->group.stride / 2, r->group.size
    switch (r->operation) {
    case BROADCAST: shmem_broadcast32(dest, source, count, r->root, SET, sync_array); break;
    case COLLECT: shmem_collect32(dest, source, count, SET, sync_array); break;
    case FCOLLECT: shmem_fcollect32(dest, source, count, SET, sync_array); break;
    case ALLTOALL: shmem_alltoall32(dest, source, count, SET, sync_array); break;
    case ALLTOALLS: shmem_alltoalls32(dest, source, r->dst, r->sst, count, SET, sync_array); break;
    case SUM: shmem_int_sum_to_all(dest, source, (int)count, SET, work_array, sync_array); break;
    case MAX: shmem_int_max_to_all(dest, source, (int)count, SET, work_array, sync_array); break;
    default: shmem_int_xor_to_all(dest, source, (int)count, SET, work_array, sync_array); break;
    }
    for (int i = 0; i < SHMEM_SYNC_SIZE; i++)
        CHECK(sync_array[i] == SHMEM_SYNC_VALUE);
}

/* Sizes gather around the points where algorithms change. */
static size_t draw_bytes(size_t most)
{
    switch (draw(8)) {
    case 0: return draw(9);
    case 1: case 2: return 24 + draw(48);
    case 3: case 4: return 440 + draw(140);
    case 5: return draw(5000);
    case 6: return draw(most / 8);
    default: return draw(3) ? draw(most) : most;
    }
}

static struct round draw_round(const struct group *groups, size_t choices, size_t most)
{
    struct round r = {.operation = (enum operation)draw(OPERATIONS), .dst = 1, .sst = 1};
    r.group = groups[draw(choices)];
    r.seed = scramble(random_state);
    r.active_set = draw(4) == 0 && r.group.stride > 0 && r.operation < INSCAN;
    r.root = (int)draw(r.group.size);
    r.width = r.active_set || r.operation >= ALLTOALLS ? 4 : 1;
    size_t bytes = draw_bytes(most), spread = 1;
    if (r.operation == ALLTOALLS)
        r.dst = 1 + draw(3), r.sst = 1 + draw(3), spread = 3;
    if (r.operation != BROADCAST && r.operation < SUM)
        spread *= r.group.size;
    r.count = (bytes * spread > most ? bytes / spread : bytes) / r.width;
    return r;
}

int main(int argc, char **argv)
{
    _Alignas(16) unsigned char stack[2][ROOM];
    begin();
    CHECK(argc == 3 && atoi(argv[2]) <= LARGEST);
    unsigned char *places[3][2] = {{shmem_malloc(ROOM), shmem_malloc(ROOM)}, {globals[0], globals[1]}, {stack[0], stack[1]}};
    struct group groups[] = {
        {SHMEM_TEAM_WORLD, 0, 1, npes},
        {SHMEM_TEAM_INVALID, npes - 1, -1, npes},
        {SHMEM_TEAM_INVALID, 0, 2, (npes + 1) / 2},
        {SHMEM_TEAM_INVALID, npes / 3, 1, npes - npes / 3},
    };
    for (struct group *g = groups + 1; g < groups + COUNT(groups); g++)
        CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, g->start, g->stride, g->size, NULL, 0, &g->team));

    for (int number = 0; number < atoi(argv[1]); number++) {
        random_state = 1000 * (uint64_t)number + 1000000 * (uint64_t)npes;
        struct round r = draw_round(groups, COUNT(groups), (size_t)atoi(argv[2]));
        size_t from = draw(3), to = draw(3), offset = draw(4) * r.width;
        int in_place = draw(3) == 0 && (r.operation >= SUM || (r.operation == BROADCAST && !r.active_set));
        int mine = shmem_team_my_pe(r.group.team);
        if (mine < 0)
            continue;
        DOING("round %d: %s of %zu x %zu bytes on %s %d:%d:%d, %s to %s", number, operation_names[r.operation],
              r.count, r.width, r.active_set ? "set" : "team", r.group.start, r.group.stride, r.group.size,
              place_names[from], in_place ? "itself" : place_names[to]);

        size_t count = length(&r, mine);
        size_t inputs = r.operation == ALLTOALL || r.operation == ALLTOALLS ? count * r.group.size * r.sst : count;
        size_t outputs = r.operation == BROADCAST || r.operation >= SUM ? r.count : r.count * r.group.size * r.dst;
        size_t span = outputs * r.width + GUARD;
        unsigned char *source = places[from][0] + offset, *dest = in_place ? source : places[to][1] + offset;
        memset(dest, UNTOUCHED, span);
        memset(expected, UNTOUCHED, span);
        for (size_t i = 0; i < inputs; i++)
            store(&r, source, i, input(&r, mine, i));
        CHECK(model(&r, mine) <= outputs);

        /* NULL is legal wherever the length is 0. */
        if (r.active_set)
            run_on_active_set(&r, r.count ? dest : NULL, count ? source : NULL, count);
        else
            CHECK(!run_on_team(&r, r.count ? dest : NULL, count ? source : NULL, count));
        /* A peer that still reads the source after this call has returned gets a wrong result. */
        if (!in_place)
            memset(source, 0, inputs * r.width);
        CHECK(!memcmp(dest, expected, span));
    }
    return end();
}
