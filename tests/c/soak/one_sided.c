/* OpenSHMEM's puts, gets, atomics, locks and contexts. */

#include "soak.h"

enum { HEAP, GLOBALS, FIELDS };
/* What a plot needs before the next write, and before the next read. */
enum { FENCE = 1, QUIET = 2 };

static _Alignas(8) uint8_t globals[THREADS][MOST_PES * PLOT];
/* Every thread of every PE updates these. */
static uint64_t tickets, bits, guarded;
static long lock;

static struct state {
    struct field fields[FIELDS];
    int needs[FIELDS][MOST_PES];
    shmem_ctx_t context;
    /* This worker's share of those updates. */
    uint64_t drawn[MOST_PES], sum_drawn[MOST_PES], flipped[MOST_PES], added;
} states[THREADS];

/* A span of one of the fields, ready for the kind of access. */
struct place {
    shmem_ctx_t context;
    uint8_t *remote, *model;
    size_t size;
    int pe;
};

static struct place any_place(struct worker *w, bool reads, bool writes, size_t align)
{
    struct state *s = &states[w->number];
    struct span span = any_span(w);
    int f = below(&w->own, FIELDS), *needs = &s->needs[f][span.pe];
    if (reads && *needs & QUIET) {
        below(&w->own, 2) ? shmem_ctx_quiet(s->context) : shmem_ctx_pe_quiet(s->context, &span.pe, 1);
        *needs = 0;
    } else if (writes && *needs & FENCE) {
        shmem_ctx_fence(s->context);
    }
    if (writes)
        *needs = FENCE | QUIET;
    span.offset -= span.offset % align;
    return (struct place){s->context, s->fields[f].memory + me * PLOT + span.offset,
                          s->fields[f].model[span.pe] + span.offset,
                          (span.size + align - 1) / align * align, span.pe};
}

static void put(struct worker *w)
{
    struct place p = any_place(w, false, true, 1);
    fill(w->out, p.size, next(&w->own), me);
    memcpy(p.model, w->out, p.size);
    if (below(&w->own, 4)) {
        shmem_ctx_putmem(p.context, p.remote, w->out, p.size, p.pe);
    } else {
        size_t half = p.size / 2;
        shmem_ctx_putmem_nbi(p.context, p.remote, w->out, half, p.pe);
        shmem_ctx_putmem_nbi(p.context, p.remote + half, (char *)w->out + half, p.size - half, p.pe);
        shmem_ctx_quiet(p.context);
    }
    /* The source is ours again. */
    memset(w->out, 0xa5, p.size);
}

static void get(struct worker *w)
{
    struct place p = any_place(w, true, false, 1);
    if (below(&w->own, 2)) {
        shmem_ctx_getmem(p.context, w->in, p.remote, p.size, p.pe);
    } else {
        shmem_ctx_getmem_nbi(p.context, w->in, p.remote, p.size, p.pe);
        shmem_ctx_quiet(p.context);
    }
    CHECK(w, memcmp(w->in, p.model, p.size) == 0);
}

static void many_small_puts(struct worker *w)
{
    struct place p = any_place(w, false, true, 8);
    uint64_t *model = (uint64_t *)p.model;
    for (size_t i = 0; i < p.size / 8 && i < 2000; i++)
        shmem_ctx_uint64_p(p.context, (uint64_t *)p.remote + i, model[i] = next(&w->own), p.pe);
}

static void strided(struct worker *w)
{
    bool writes = below(&w->own, 2);
    struct place p = any_place(w, !writes, writes, 4);
    uint32_t *remote = (uint32_t *)p.remote, *local = (uint32_t *)w->out;
    size_t block = below(&w->own, 2) ? 1 : any_size(&w->own, 16);
    size_t far = block + 1 + below(&w->own, 5), near = block + below(&w->own, far - block);
    size_t blocks = p.size / 4 / far;
    fill(w->out, p.size, next(&w->own), me);
    if (block == 1 && writes)
        shmem_ctx_uint32_iput(p.context, remote, local, far, near, blocks, p.pe);
    else if (block == 1)
        shmem_ctx_uint32_iget(p.context, local, remote, near, far, blocks, p.pe);
    else if (writes)
        shmem_ctx_uint32_ibput(p.context, remote, local, far, near, block, blocks, p.pe);
    else
        shmem_ctx_uint32_ibget(p.context, local, remote, near, far, block, blocks, p.pe);
    for (size_t b = 0; b < blocks; b++)
        if (writes)
            memcpy(p.model + b * far * 4, local + b * near, block * 4);
        else
            CHECK(w, memcmp(p.model + b * far * 4, local + b * near, block * 4) == 0);
}

static void own_atomic(struct worker *w)
{
    struct place p = any_place(w, true, true, 8);
    uint64_t *remote = (uint64_t *)p.remote, *model = (uint64_t *)p.model;
    uint64_t before = *model, operand = next(&w->own), seen;
    switch (below(&w->own, 5)) {
    case 0:
        seen = shmem_ctx_uint64_atomic_swap(p.context, remote, *model = operand, p.pe);
        break;
    case 1:
        seen = shmem_ctx_uint64_atomic_compare_swap(p.context, remote, before + operand % 2, operand, p.pe);
        *model = operand % 2 ? before : operand;
        break;
    case 2:
        seen = shmem_ctx_uint64_atomic_fetch_and(p.context, remote, operand, p.pe);
        *model &= operand;
        break;
    case 3:
        shmem_ctx_uint64_atomic_fetch_add_nbi(p.context, &seen, remote, operand, p.pe);
        shmem_ctx_quiet(p.context);
        *model += operand;
        break;
    default:
        seen = shmem_ctx_uint64_g(p.context, remote, p.pe);
    }
    CHECK(w, seen == before);
}

static void contended_atomics(struct worker *w)
{
    struct state *s = &states[w->number];
    int pe = below(&w->own, npes);
    for (size_t n = any_size(&w->own, 8); n > 0; n--) {
        uint64_t mask = next(&w->own);
        shmem_ctx_uint64_atomic_xor(s->context, &bits, mask, pe);
        s->flipped[pe] ^= mask;
        s->sum_drawn[pe] += shmem_ctx_uint64_atomic_fetch_inc(s->context, &tickets, pe);
        s->drawn[pe]++;
    }
}

static void locked_update(struct worker *w)
{
    if (below(&w->own, 2))
        shmem_set_lock(&lock);
    else if (shmem_test_lock(&lock) != 0)
        return;
    shmem_uint64_p(&guarded, shmem_uint64_g(&guarded, npes - 1) + 1, npes - 1);
    shmem_clear_lock(&lock);
    states[w->number].added++;
}

static void renew_context(struct worker *w)
{
    struct state *s = &states[w->number];
    /* This completes its operations. */
    shmem_ctx_destroy(s->context);
    memset(s->needs, 0, sizeof s->needs);
    CHECK(w, shmem_team_create_ctx(w->team, SHMEM_CTX_SERIALIZED, &s->context) == 0);
}

static void start(struct worker *w)
{
    struct state *s = &states[w->number];
    void *heap = shmem_malloc((size_t)npes * PLOT);
    CHECK(w, heap && shmem_ctx_create(0, &s->context) == 0);
    open_field(&s->fields[HEAP], heap);
    open_field(&s->fields[GLOBALS], globals[w->number]);
}

static void audit(struct worker *w)
{
    shmem_ctx_quiet(states[w->number].context);
    for (int f = 0; f < FIELDS; f++)
        audit_field(w, &states[w->number].fields[f]);
    if (w->number < THREADS - 1)
        return;
    uint64_t sums[2][MOST_PES] = {0}, flipped[MOST_PES] = {0}, added = 0;
    for (struct state *s = states; s < states + THREADS; s++) {
        added += s->added;
        for (int pe = 0; pe < npes; pe++) {
            sums[0][pe] += s->drawn[pe];
            sums[1][pe] += s->sum_drawn[pe];
            flipped[pe] ^= s->flipped[pe];
        }
    }
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, sums[0], sums[0], 2 * MOST_PES);
    shmem_uint64_xor_reduce(SHMEM_TEAM_WORLD, flipped, flipped, npes);
    added = sum_of(added);
    /* Each ticket was drawn once. */
    CHECK(w, tickets == sums[0][me] && sums[1][me] == tickets * (tickets - 1) / 2);
    CHECK(w, bits == flipped[me] && guarded == (me == npes - 1 ? added : 0));
    shmem_sync_all();
}

static void stop(struct worker *w)
{
    shmem_ctx_destroy(states[w->number].context);
    shmem_free(states[w->number].fields[HEAP].memory);
}

static const struct action actions[] = {
    {"a put", put, 20, false},
    {"a get", get, 10, false},
    {"many small puts", many_small_puts, 5, false},
    {"a strided transfer", strided, 8, false},
    {"an atomic", own_atomic, 8, false},
    {"contended atomics", contended_atomics, 4, false},
    {"an update under a lock", locked_update, 2, false},
    {"a new context", renew_context, 1, false},
};

const struct part one_sided = {start, audit, stop, actions, COUNT(actions)};
