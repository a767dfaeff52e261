/* What OpenSHMEM's PEs do together: collectives, teams, signals, allocation and the exchange. */

#include "soak.h"

#include <shmemx.h>

enum { BLOCKS = 8, PATCHES = 12 };

static struct state {
    /* Symmetric, each of PLOT bytes. */
    uint64_t *in, *out;
    uint64_t *signal, signals;
    shmemx_exchange_t exchange;
} states[THREADS];

/* Thread 0's, since allocation is collective over the world. */
static struct block {
    uint64_t *words, key;
    size_t size;
} blocks[BLOCKS];

static void any_collective(struct worker *w, shmem_team_t team, uint64_t stream)
{
    int rank = shmem_team_my_pe(team), size = shmem_team_n_pes(team);
    bool symmetric = below(&stream, 2);
    uint64_t *in = symmetric ? states[w->number].in : w->in;
    uint64_t *out = symmetric ? states[w->number].out : w->out;
    uint64_t key = next(&stream);
    size_t count = any_size(&stream, WORDS), each = count / size;
    int root = below(&stream, size), kind = below(&stream, 6);
    fill(out, count * 8, key, rank);
    /* The standard asks that every member's destination be ready. */
    shmem_team_sync(team);
    if (kind < 2) {
        CHECK(w, (kind ? shmem_uint64_sum_inscan : shmem_uint64_sum_reduce)(team, in, out, count) == 0);
        for (size_t i = 0; i < count; i++) {
            uint64_t sum = 0;
            for (int r = 0; r < (kind ? rank + 1 : size); r++)
                sum += word_of(key, r, i);
            CHECK(w, in[i] == sum);
        }
    } else if (kind == 2) {
        shmem_uint64_broadcast(team, in, out, count, root);
        CHECK(w, is_filled(in, count * 8, key, root));
    } else if (kind == 3) {
        shmem_uint64_fcollect(team, in, out, each);
        for (int r = 0; r < size; r++)
            CHECK(w, is_filled(in + r * each, each * 8, key, r));
    } else if (kind == 4) {
        shmem_uint64_collect(team, in, out, each / (rank + 1));
        for (int r = 0; r < size; in += each / ++r)
            CHECK(w, is_filled(in, each / (r + 1) * 8, key, r));
    } else {
        shmem_uint64_alltoall(team, in, out, each);
        for (size_t i = 0; i < each * size; i++)
            CHECK(w, in[i] == word_of(key, i / each, rank * each + i % each));
    }
}

static void collective(struct worker *w)
{
    any_collective(w, w->team, next(&w->common));
}

static void collective_on_new_teams(struct worker *w)
{
    shmem_team_t teams[2] = {SHMEM_TEAM_INVALID, SHMEM_TEAM_INVALID};
    int first = below(&w->common, npes), stride = 1 + below(&w->common, 2);
    if (below(&w->common, 2))
        CHECK(w, !shmem_team_split_2d(w->team, first + 1, NULL, 0, &teams[0], NULL, 0, &teams[1]));
    else
        CHECK(w, !shmem_team_split_strided(w->team, first, stride, (npes - 1 - first) / stride + 1, NULL, 0, teams));
    for (int t = 0; t < 2; t++) {
        uint64_t stream = next(&w->common);
        if (teams[t] != SHMEM_TEAM_INVALID)
            any_collective(w, teams[t], stream);
        shmem_team_destroy(teams[t]);
    }
}

static void signal_round_a_ring(struct worker *w)
{
    struct state *s = &states[w->number];
    size_t size = any_size(&w->common, PLOT);
    uint64_t key = next(&w->common);
    int step = below(&w->common, npes), to = (me + step) % npes;
    fill(w->out, size, key, me);
    shmem_team_sync(w->team);
    s->signals++;
    if (key % 3 == 0) {
        shmem_putmem_signal(s->in, w->out, size, s->signal, 1, SHMEM_SIGNAL_ADD, to);
    } else if (key % 3 == 1) {
        shmem_putmem_signal_nbi(s->in, w->out, size, s->signal, s->signals, SHMEM_SIGNAL_SET, to);
    } else {
        shmem_putmem(s->in, w->out, size, to);
        shmem_fence();
        shmem_signal_add(s->signal, 1, to);
    }
    shmem_signal_wait_until(s->signal, SHMEM_CMP_EQ, s->signals);
    CHECK(w, is_filled(s->in, size, key, (me + npes - step) % npes));
    shmem_quiet();
}

/* Each block holds what the PE on the left put there. */
static void allocate(struct worker *w)
{
    if (w->number != 0)
        return;
    struct block *b = &blocks[below(&w->common, BLOCKS)];
    size_t size = any_size(&w->common, PLOT / 8) * 8, room = size << below(&w->common, 5);
    int left = (me + npes - 1) % npes;
    if (below(&w->common, 2)) {
        b->words = shmem_realloc(b->words, room);
        CHECK(w, b->words && is_filled(b->words, b->size < room ? b->size : room, b->key, left));
        shmem_sync_all();
    } else {
        CHECK(w, is_filled(b->words, b->size, b->key, left));
        shmem_free(b->words);
        CHECK(w, (b->words = shmem_align((size_t)8 << below(&w->common, 12), room)));
    }
    b->size = size;
    b->key = next(&w->common);
    fill(w->out, size, b->key, me);
    shmem_putmem(b->words, w->out, size, (me + 1) % npes);
    shmem_barrier_all();
}

static int owner(uint64_t patch, void *shift)
{
    return (patch + *(uint64_t *)shift) % npes;
}

/* Every PE works out all of the blocks, and so knows which it must receive. */
static void exchange(struct worker *w)
{
    shmemx_block_t sent[PATCHES * PATCHES], due[PATCHES * PATCHES];
    size_t n_sent = 0, n_due = 0, n_received, sparseness = any_size(&w->common, 32);
    uint64_t shift = below(&w->common, npes), key = next(&w->common);
    fill(w->out, PLOT, key, me);
    for (uint64_t pair = 0; pair < PATCHES * PATCHES; pair++) {
        shmemx_block_t block = {pair / PATCHES, pair % PATCHES, w->out, any_size(&w->common, PLOT / 2) - 1};
        if (below(&w->common, sparseness) != 0)
            continue;
        if (owner(block.sender, &shift) == me)
            sent[n_sent++] = block;
        if (owner(block.receiver, &shift) == me)
            due[n_due++] = block;
    }
    const shmemx_block_t *got;
    CHECK(w, !shmemx_exchange(states[w->number].exchange, sent, n_sent, owner, &shift, &got, &n_received));
    CHECK(w, n_received == n_due);
    for (size_t i = 0; i < n_due; i++) {
        CHECK(w, got[i].sender == due[i].sender && got[i].receiver == due[i].receiver);
        CHECK(w, got[i].size == due[i].size && is_filled(got[i].data, got[i].size, key, owner(got[i].sender, &shift)));
    }
}

static void renew_exchange(struct worker *w)
{
    shmemx_exchange_t *x = &states[w->number].exchange;
    shmemx_exchange_destroy(*x);
    CHECK(w, shmemx_exchange_create(w->team, below(&w->common, 2) * 20000, x) == 0);
}

static void start(struct worker *w)
{
    struct state *s = &states[w->number];
    CHECK(w, (s->in = shmem_malloc(PLOT)) && (s->out = shmem_malloc(PLOT)));
    CHECK(w, (s->signal = shmem_calloc(1, 8)));
    CHECK(w, shmemx_exchange_create(w->team, 0, &s->exchange) == 0);
}

static void audit(struct worker *w)
{
    CHECK(w, shmem_signal_fetch(states[w->number].signal) == states[w->number].signals);
}

static void stop(struct worker *w)
{
    shmemx_exchange_destroy(states[w->number].exchange);
}

static const struct action actions[] = {
    {"a collective", collective, 8, true},
    {"a collective on new teams", collective_on_new_teams, 4, true},
    {"a signal", signal_round_a_ring, 4, true},
    {"an allocation", allocate, 4, true},
    {"an exchange", exchange, 4, true},
    {"a new exchange", renew_exchange, 1, true},
};

const struct part collectives = {start, audit, stop, actions, COUNT(actions)};
