/* Splits teams at random, nested, and compares each with a list of world PEs. Argument: rounds. */

#include "check.h"

enum { MOST_PES = 64, DEEPEST = 4 };

struct model {
    shmem_team_t team;
    int size, world[MOST_PES];
};

static long sum, term, mailbox;

static int rank_in(const struct model *model, int world_pe)
{
    for (int rank = 0; rank < model->size; rank++)
        if (model->world[rank] == world_pe)
            return rank;
    return -1;
}

static struct model subset(const struct model *parent, int start, int stride, int size)
{
    struct model child = {SHMEM_TEAM_INVALID, size, {0}};
    for (int i = 0; i < size; i++)
        child.world[i] = parent->world[start + i * stride];
    return child;
}

static void explore(const struct model *parent, uint64_t seed, int depth);

static void verify(const struct model *child, const struct model *parent, int contexts, uint64_t seed, int depth)
{
    int mine = rank_in(child, me);
    if (mine < 0) {
        CHECK(child->team == SHMEM_TEAM_INVALID);
        return;
    }
    CHECK(shmem_team_my_pe(child->team) == mine && shmem_team_n_pes(child->team) == child->size);
    for (int pe = 0; pe < npes; pe++)
        CHECK(shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, child->team) == rank_in(child, pe));
    long total = 0;
    for (int rank = 0; rank < child->size; rank++) {
        CHECK(shmem_team_translate_pe(child->team, rank, parent->team) == rank_in(parent, child->world[rank]));
        CHECK(shmem_team_ptr(child->team, &sum, rank) == shmem_ptr(&sum, child->world[rank]));
        total += 1L << child->world[rank] % 60;
    }
    CHECK(shmem_team_translate_pe(child->team, child->size, SHMEM_TEAM_WORLD) == -1);
    CHECK(shmem_team_translate_pe(child->team, -1, SHMEM_TEAM_WORLD) == -1);

    shmem_team_config_t config = {-1};
    CHECK(!shmem_team_get_config(child->team, SHMEM_TEAM_NUM_CONTEXTS, &config));
    CHECK(config.num_contexts == contexts);

    term = 1L << me % 60;
    CHECK(!shmem_long_sum_reduce(child->team, &sum, &term, 1) && sum == total);

    shmem_ctx_t ctx;
    shmem_team_t owner;
    CHECK(!shmem_team_create_ctx(child->team, 0, &ctx));
    CHECK(!shmem_ctx_get_team(ctx, &owner) && owner == child->team);
    shmem_ctx_long_p(ctx, &mailbox, (long)seed + me, (mine + 1) % child->size);
    shmem_ctx_destroy(ctx);
    CHECK(!shmem_team_sync(child->team));
    CHECK(mailbox == (long)seed + child->world[(mine + child->size - 1) % child->size]);

    if (depth < DEEPEST)
        explore(child, scramble(seed) >> 8, depth + 1);
    shmem_team_destroy(child->team);
}

static void explore(const struct model *parent, uint64_t seed, int depth)
{
    random_state = seed;
    int n = parent->size, contexts = (int)draw(4);
    shmem_team_config_t config = {contexts};
    long mask = draw(2) ? SHMEM_TEAM_NUM_CONTEXTS : 0;
    if (draw(3)) {
        int start = (int)draw(n + 1) - (draw(8) == 0), stride = (int)draw(7) - 3;
        int size = (int)draw(n / (abs(stride) + 1) + 2) + (draw(4) != 0), last = start + (size - 1) * stride;
        int valid = size > 0 && start >= 0 && start < n && last >= 0 && last < n && (stride || size == 1);
        DOING("seed %lu: start %d, stride %d, size %d of %d", (unsigned long)seed, start, stride, size, n);
        struct model child = subset(parent, start, stride, valid ? size : 0);
        child.team = SHMEM_TEAM_WORLD;
        CHECK((shmem_team_split_strided(parent->team, start, stride, size, &config, mask, &child.team) == 0) == valid);
        verify(&child, parent, mask ? contexts : 0, seed, depth);
    } else {
        int xrange = 1 + (int)draw(n + 2), width = xrange < n ? xrange : n;
        int x = rank_in(parent, me) % width, y = rank_in(parent, me) / width;
        DOING("seed %lu: xrange %d of %d", (unsigned long)seed, xrange, n);
        struct model row = subset(parent, y * width, 1, n - y * width < width ? n - y * width : width);
        struct model column = subset(parent, x, width, (n - x + width - 1) / width);
        CHECK(!shmem_team_split_2d(parent->team, xrange, &config, mask, &row.team, NULL, 0, &column.team));
        verify(&row, parent, mask ? contexts : 0, seed + 1, depth + 1);
        verify(&column, parent, 0, seed + 2, depth + 1);
    }
}

static void invalid_handles_give_the_standard_answers(void)
{
    shmem_team_t team = SHMEM_TEAM_WORLD, other = SHMEM_TEAM_WORLD;
    shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
    shmem_team_config_t config;
    CHECK(shmem_team_my_pe(SHMEM_TEAM_INVALID) == -1 && shmem_team_n_pes(SHMEM_TEAM_INVALID) == -1);
    CHECK(shmem_team_translate_pe(SHMEM_TEAM_INVALID, 0, SHMEM_TEAM_WORLD) == -1);
    CHECK(shmem_team_translate_pe(SHMEM_TEAM_WORLD, 0, SHMEM_TEAM_INVALID) == -1);
    CHECK(shmem_team_get_config(SHMEM_TEAM_INVALID, SHMEM_TEAM_NUM_CONTEXTS, &config));
    CHECK(!shmem_team_get_config(SHMEM_TEAM_WORLD, 0, NULL));
    CHECK(shmem_team_split_strided(SHMEM_TEAM_INVALID, 0, 1, 1, NULL, 0, &team) && team == SHMEM_TEAM_INVALID);
    team = SHMEM_TEAM_WORLD;
    CHECK(shmem_team_split_2d(SHMEM_TEAM_INVALID, 1, NULL, 0, &team, NULL, 0, &other));
    CHECK(team == SHMEM_TEAM_INVALID && other == SHMEM_TEAM_INVALID);
    CHECK(shmem_team_create_ctx(SHMEM_TEAM_INVALID, 0, &ctx) && ctx == SHMEM_CTX_INVALID);
    team = SHMEM_TEAM_WORLD;
    CHECK(shmem_ctx_get_team(SHMEM_CTX_INVALID, &team) && team == SHMEM_TEAM_INVALID);
    CHECK(!shmem_ctx_get_team(SHMEM_CTX_DEFAULT, &team) && team == SHMEM_TEAM_WORLD);
    CHECK(shmem_team_ptr(SHMEM_TEAM_INVALID, &sum, 0) == NULL);
    shmem_team_destroy(SHMEM_TEAM_INVALID);
    shmem_ctx_fence(SHMEM_CTX_INVALID);
    shmem_ctx_quiet(SHMEM_CTX_INVALID);
    shmem_ctx_destroy(SHMEM_CTX_INVALID);
}

int main(int argc, char **argv)
{
    begin();
    CHECK(argc == 2 && npes <= MOST_PES);
    invalid_handles_give_the_standard_answers();

    struct model world = {SHMEM_TEAM_WORLD, npes, {0}}, shared = {SHMEM_TEAM_SHARED, 0, {0}};
    long *block = shmem_malloc(sizeof *block);
    for (int pe = 0; pe < npes; pe++) {
        world.world[pe] = pe;
        if (shmem_ptr(block, pe))
            shared.world[shared.size++] = pe;
    }
    CHECK(shmem_team_n_pes(SHMEM_TEAM_SHARED) == shared.size);
    for (int round = 0; round < atoi(argv[1]); round++) {
        explore(round % 5 == 4 ? &shared : &world, 1000 * (uint64_t)round, 0);
        shmem_barrier_all();
    }
    return end();
}
