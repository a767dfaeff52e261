/* Photon's puts and gets with completion. Any thread may take any thread's event. */

#include "soak.h"

#include <photon.h>
#include <stdatomic.h>

enum { MOST_PUTS = 96 };

static struct state {
    struct field field;
    struct photon_buffer_t fields[MOST_PES], outbox;
    /* Events taken by any thread, and the number that are due. */
    _Atomic uint64_t local, remote;
    uint64_t local_due, remote_due;
} states[THREADS];

/* An ID says where its data lies, and is the key that the data was made from. */
union id {
    struct {
        uint64_t worker : 2, offset : 17, size : 17, salt : 28;
    };
    uint64_t bits;
};

static struct photon_buffer_t registered(struct worker *w, void *memory, size_t size)
{
    const struct photon_buffer_priv_t *key;
    CHECK(w, photon_register_buffer(memory, size) == PHOTON_OK);
    CHECK(w, photon_get_buffer_private(memory, size, &key) == PHOTON_OK);
    return (struct photon_buffer_t){(uintptr_t)memory, size, *key};
}

static void await_events(struct worker *w)
{
    struct state *s = &states[w->number];
    while (s->local < s->local_due || s->remote < s->remote_due) {
        photon_cid event;
        int found, source;
        for (int kind = PHOTON_PROBE_EVQ; kind <= PHOTON_PROBE_LEDGER; kind++) {
            CHECK(w, !photon_probe_completion(PHOTON_ANY_SOURCE, &found, NULL, &event, &source, NULL, kind));
            if (!found)
                continue;
            union id id = {.bits = event.u64};
            CHECK(w, id.worker < THREADS);
            struct state *owner = &states[id.worker];
            if (kind == PHOTON_PROBE_EVQ) {
                owner->local++;
                continue;
            }
            CHECK(w, is_filled(owner->field.memory + source * PLOT + id.offset, id.size, id.bits, source));
            owner->remote++;
        }
    }
}

static void puts_round_a_ring(struct worker *w)
{
    struct state *s = &states[w->number];
    size_t count = any_size(&w->common, MOST_PUTS), room = PLOT / count / 8 * 8;
    int to = (me + below(&w->common, npes)) % npes;
    for (size_t i = 0; i < count; i++) {
        union id id = {{w->number, i * room, any_size(&w->own, room), below(&w->own, 1 << 28)}};
        struct photon_buffer_t source = s->outbox, dest = s->fields[to];
        photon_cid event = {.u64 = id.bits};
        source.addr += id.offset;
        dest.addr += me * PLOT + id.offset;
        fill((uint64_t *)source.addr, id.size, id.bits, me);
        memcpy(s->field.model[to] + id.offset, (void *)source.addr, id.size);
        CHECK(w, photon_put_with_completion(to, id.size, &source, &dest, event, event, 0) == PHOTON_OK);
    }
    s->local_due += count;
    s->remote_due += count;
    await_events(w);
    /* A short put's data is in place only once its target has taken the event. */
    shmem_team_sync(w->team);
}

static void get(struct worker *w)
{
    struct state *s = &states[w->number];
    struct span span = any_span(w);
    bool registers = below(&w->own, 8) == 0;
    struct photon_buffer_t dest = registers ? registered(w, w->in, span.size) : s->outbox;
    struct photon_buffer_t source = s->fields[span.pe];
    photon_cid event = {.u64 = (union id){.worker = w->number}.bits};
    source.addr += me * PLOT + span.offset;
    CHECK(w, !photon_get_with_completion(span.pe, span.size, &dest, &source, event, event, PHOTON_REQ_PWC_NO_RCE));
    s->local_due++;
    await_events(w);
    CHECK(w, memcmp((void *)dest.addr, s->field.model[span.pe] + span.offset, span.size) == 0);
    if (registers)
        CHECK(w, photon_unregister_buffer(w->in, span.size) == PHOTON_OK);
}

static void start(struct worker *w)
{
    struct state *s = &states[w->number];
    if (w->number == 0) {
        struct photon_config_t config = {.address = -1, .nproc = -1, .meta_exch = -1, .backend = -1, .coll = -1};
        memset(&config.cap, -1, sizeof config.cap);
        /* Few enough for a burst to fill. */
        config.cap.ledger_entries = 32;
        CHECK(w, photon_init(&config) == PHOTON_OK);
    }
    open_field(&s->field, malloc((size_t)npes * PLOT));
    s->outbox = registered(w, malloc(PLOT), PLOT);
    struct photon_buffer_t mine = registered(w, s->field.memory, (size_t)npes * PLOT);
    shmem_fcollectmem(SHMEM_TEAM_WORLD, s->fields, &mine, sizeof mine);
}

static void audit(struct worker *w)
{
    struct state *s = &states[w->number];
    CHECK(w, s->local == s->local_due && s->remote == s->remote_due);
    audit_field(w, &s->field);
}

static void stop(struct worker *w)
{
    if (w->number == THREADS - 1)
        CHECK(w, photon_finalize() == PHOTON_OK);
}

static const struct action actions[] = {
    {"a get with completion", get, 6, false},
    {"puts with completion", puts_round_a_ring, 6, true},
};

const struct part photon = {start, audit, stop, actions, COUNT(actions)};
