/* MPI's windows of every flavour, and its messages. */

#include "soak.h"

#include <mpi.h>

/* After the plots come words that every rank updates. */
enum { GUARDED, SUMS, TAIL_WORDS = SUMS + 600 };
enum flavour { ALLOCATED, ON_MALLOC, ON_SYMMETRIC, DYNAMIC, FLAVOURS };

static struct state {
    MPI_Comm comm;
    MPI_Win window;
    enum flavour flavour;
    struct field field;
    void *symmetric;
    /* The displacement of each rank's memory. */
    MPI_Aint bases[MOST_PES];
    /* What this worker has added to each rank's tail. */
    uint64_t added[MOST_PES][TAIL_WORDS];
} states[THREADS];

static size_t window_size(void)
{
    return (size_t)npes * PLOT + TAIL_WORDS * 8;
}

static MPI_Aint tail_at(const struct state *s, int rank, int word)
{
    return s->bases[rank] + npes * PLOT + word * 8;
}

/* The new window starts with the `contents`, if any. */
static void open_window(struct worker *w, const void *contents)
{
    struct state *s = &states[w->number];
    void *memory = NULL;
    MPI_Aint base = 0;
    s->flavour = below(&w->common, FLAVOURS);
    if (s->flavour == ALLOCATED)
        MPI_Win_allocate(window_size(), 1, MPI_INFO_NULL, s->comm, &memory, &s->window);
    else
        CHECK(w, (memory = s->flavour == ON_SYMMETRIC ? s->symmetric : malloc(window_size())));
    s->field.memory = contents ? memcpy(memory, contents, window_size()) : memset(memory, 0, window_size());
    if (s->flavour == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, s->comm, &s->window);
        MPI_Win_attach(s->window, memory, window_size());
        MPI_Get_address(memory, &base);
    } else if (s->flavour != ALLOCATED) {
        MPI_Win_create(memory, window_size(), 1, MPI_INFO_NULL, s->comm, &s->window);
    }
    MPI_Allgather(&base, 1, MPI_AINT, s->bases, 1, MPI_AINT, s->comm);
}

/* Returns a copy of its contents. */
static void *close_window(struct worker *w)
{
    struct state *s = &states[w->number];
    void *contents = malloc(window_size());
    MPI_Barrier(s->comm);
    CHECK(w, contents);
    memcpy(contents, s->field.memory, window_size());
    MPI_Win_free(&s->window);
    if (s->flavour != ALLOCATED)
        CHECK(w, memcmp(contents, s->field.memory, window_size()) == 0);
    if (s->flavour == ON_MALLOC || s->flavour == DYNAMIC)
        free(s->field.memory);
    return contents;
}

static void renew_window(struct worker *w)
{
    void *contents = close_window(w);
    open_window(w, contents);
    free(contents);
}

/* Starts a write of every byte or of every other word. */
static void write_span(struct worker *w, struct span span)
{
    struct state *s = &states[w->number];
    MPI_Aint at = s->bases[span.pe] + me * PLOT + span.offset;
    uint8_t *model = s->field.model[span.pe] + span.offset;
    fill(w->out, span.size, next(&w->own), me);
    if (below(&w->own, 4)) {
        memcpy(model, w->out, span.size);
        MPI_Put(w->out, span.size, MPI_BYTE, span.pe, at, span.size, MPI_BYTE, s->window);
        return;
    }
    MPI_Datatype alternate;
    int words = span.size / 16;
    MPI_Type_vector(words, 8, 16, MPI_BYTE, &alternate);
    MPI_Type_commit(&alternate);
    MPI_Put(w->out, words * 8, MPI_BYTE, span.pe, at, 1, alternate, s->window);
    MPI_Type_free(&alternate);
    for (int i = 0; i < words; i++)
        memcpy(model + i * 16, w->out + i, 8);
}

static void passive_epoch(struct worker *w)
{
    struct state *s = &states[w->number];
    int rank = below(&w->own, npes), all = below(&w->own, 4) == 0;
    all ? MPI_Win_lock_all(0, s->window) : MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, s->window);
    for (size_t n = any_size(&w->own, 6); n > 0; n--) {
        struct span span = any_span(w);
        span.pe = all ? span.pe : rank;
        if (below(&w->own, 2)) {
            write_span(w, span);
            if (n > 1)
                MPI_Win_flush(span.pe, s->window);
            continue;
        }
        MPI_Request request;
        MPI_Aint at = s->bases[span.pe] + me * PLOT + span.offset;
        MPI_Rget(w->in, span.size, MPI_BYTE, span.pe, at, span.size, MPI_BYTE, s->window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(w, memcmp(w->in, s->field.model[span.pe] + span.offset, span.size) == 0);
    }
    all ? MPI_Win_unlock_all(s->window) : MPI_Win_unlock(rank, s->window);
}

static void accumulate(struct worker *w)
{
    struct state *s = &states[w->number];
    int rank = below(&w->own, npes), count = any_size(&w->own, TAIL_WORDS - SUMS);
    MPI_Aint at = tail_at(s, rank, SUMS);
    fill(w->out, count * 8, next(&w->own), me);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, s->window);
    if (count == 1)
        MPI_Fetch_and_op(w->out, w->in, MPI_UINT64_T, rank, at, MPI_SUM, s->window);
    else
        MPI_Accumulate(w->out, count, MPI_UINT64_T, rank, at, count, MPI_UINT64_T, MPI_SUM, s->window);
    MPI_Win_unlock(rank, s->window);
    for (int i = 0; i < count; i++)
        s->added[rank][SUMS + i] += w->out[i];
}

static void exclusive_update(struct worker *w)
{
    struct state *s = &states[w->number];
    int rank = below(&w->own, npes);
    uint64_t value;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, s->window);
    MPI_Get(&value, 1, MPI_UINT64_T, rank, tail_at(s, rank, GUARDED), 1, MPI_UINT64_T, s->window);
    MPI_Win_flush_local(rank, s->window);
    value++;
    MPI_Put(&value, 1, MPI_UINT64_T, rank, tail_at(s, rank, GUARDED), 1, MPI_UINT64_T, s->window);
    MPI_Win_unlock(rank, s->window);
    s->added[rank][GUARDED]++;
}

static void active_epoch(struct worker *w)
{
    struct state *s = &states[w->number];
    int step = below(&w->common, npes), to = (me + step) % npes, from = (me + npes - step) % npes;
    size_t size = any_size(&w->common, PLOT);
    uint64_t key = next(&w->common);
    MPI_Group all, origin, target;
    MPI_Comm_group(s->comm, &all);
    MPI_Group_incl(all, 1, &from, &origin);
    MPI_Group_incl(all, 1, &to, &target);
    fill(w->out, size, key, me);
    memcpy(s->field.model[to], w->out, size);
    /* A window may not be locked and exposed at once. */
    MPI_Barrier(s->comm);
    if (key % 2)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, s->window);
    else
        MPI_Win_post(origin, 0, s->window), MPI_Win_start(target, 0, s->window);
    MPI_Put(w->out, size, MPI_BYTE, to, s->bases[to] + me * PLOT, size, MPI_BYTE, s->window);
    if (key % 2)
        MPI_Win_fence(MPI_MODE_NOSUCCEED, s->window);
    else
        MPI_Win_complete(s->window), MPI_Win_wait(s->window);
    CHECK(w, is_filled(s->field.memory + from * PLOT, size, key, from));
    MPI_Barrier(s->comm);
    MPI_Group_free(&all), MPI_Group_free(&origin), MPI_Group_free(&target);
}

/* Several messages with one tag, which must arrive in order, on a communicator of their own. */
static void messages(struct worker *w)
{
    enum { MESSAGES = 4 };
    MPI_Comm comm;
    MPI_Request requests[MESSAGES];
    int step = below(&w->common, npes), from = (me + npes - step) % npes, sizes[MESSAGES], size;
    uint64_t key = next(&w->common);
    MPI_Comm_split(states[w->number].comm, 0, me, &comm);
    fill(w->out, PLOT, key, me);
    for (int m = 0; m < MESSAGES; m++) {
        sizes[m] = any_size(&w->common, PLOT);
        (m % 2 ? MPI_Issend : MPI_Isend)(w->out, sizes[m], MPI_BYTE, (me + step) % npes, 7, comm, &requests[m]);
    }
    for (int m = 0; m < MESSAGES; m++) {
        MPI_Status status;
        memset(w->in, 0, sizes[m]);
        MPI_Recv(w->in, PLOT, MPI_BYTE, MPI_ANY_SOURCE, 7, comm, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        CHECK(w, status.MPI_SOURCE == from && size == sizes[m] && is_filled(w->in, size, key, from));
    }
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_free(&comm);
}

static void start(struct worker *w)
{
    struct state *s = &states[w->number];
    int level;
    if (w->number == 0)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_dup(MPI_COMM_WORLD, &s->comm);
    CHECK(w, (s->symmetric = shmem_malloc(window_size())));
    open_window(w, NULL);
    open_field(&s->field, s->field.memory);
}

static void audit(struct worker *w)
{
    struct state *s = &states[w->number];
    uint64_t expected[TAIL_WORDS];
    MPI_Reduce_scatter_block(s->added, expected, TAIL_WORDS, MPI_UINT64_T, MPI_SUM, s->comm);
    CHECK(w, memcmp(s->field.memory + npes * PLOT, expected, sizeof expected) == 0);
    audit_field(w, &s->field);
}

static void stop(struct worker *w)
{
    free(close_window(w));
    if (w->number == THREADS - 1)
        MPI_Finalize();
}

static const struct action actions[] = {
    {"a passive epoch", passive_epoch, 10, false},
    {"an accumulate", accumulate, 4, false},
    {"an exclusive epoch", exclusive_update, 2, false},
    {"an active epoch", active_epoch, 4, true},
    {"messages", messages, 4, true},
    {"a new window", renew_window, 2, true},
};

const struct part mpi = {start, audit, stop, actions, COUNT(actions)};
