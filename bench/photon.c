/* Messages between two ranks: with -DPHOTON as puts with completion, in the default configuration,
 * and otherwise as MPI's sends and receives. The receiver learns of every message, and checks its
 * data. Usage: photon [ROW...] */
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { MIB = 1 << 20, SLOTS = 4096 };

static int me;
/* Whether the sender takes an event for each put. A packed one needs none: like MPI_Send, it has
 * finished with its source on return. */
static int has_local_events = 1;
/* Message i of a stream goes from out[i % SLOTS] to in[i % SLOTS]. */
static long *in, *out;

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

static void fail(const char *condition, int line) {
    fprintf(stderr, "rank %d: failed at line %d: %s\n", me, line, condition);
    exit(1);
}

#ifdef PHOTON
#include <photon.h>

/* With no events to wait for, a sender lets its queue drain after this many puts. */
enum { PACE = 64 };

static struct photon_buffer_t mine, theirs;
static uintptr_t their_slots;

static void start(void) {
    struct photon_config_t config = {.address = -1, .nproc = -1, .meta_exch = PHOTON_EXCH_PMI};
    memset(&config.cap, -1, sizeof config.cap);
    CHECK(photon_init(&config) == PHOTON_OK);
    me = config.address;
    CHECK(photon_register_buffer(in, MIB) == PHOTON_OK && photon_register_buffer(out, MIB) == PHOTON_OK);
    const struct photon_buffer_priv_t *key;
    CHECK(photon_get_buffer_private(out, MIB, &key) == PHOTON_OK);
    mine = (struct photon_buffer_t){(uintptr_t)out, MIB, *key};
    photon_rid offer, taken;
    CHECK(photon_post_recv_buffer_rdma(!me, in, MIB, 1, &offer) == PHOTON_OK);
    CHECK(photon_wait_recv_buffer_rdma(!me, MIB, 1, &taken) == PHOTON_OK);
    CHECK(photon_get_buffer_remote(taken, &theirs) == PHOTON_OK);
    their_slots = theirs.addr;
    CHECK(photon_send_FIN(taken, !me, PHOTON_REQ_COMPLETED) == PHOTON_OK && photon_wait(offer) == PHOTON_OK);
}

static inline void await(int kind, long slot) {
    photon_cid id;
    for (int found = 0; !found;)
        CHECK(photon_probe_completion(PHOTON_ANY_SOURCE, &found, NULL, &id, NULL, NULL, kind) == PHOTON_OK);
    CHECK(id.u64 == (uint64_t)slot);
}

static inline void send_at(long slot, int size) {
    mine.addr = (uintptr_t)(out + slot);
    theirs.addr = their_slots + (size_t)slot * sizeof(long);
    photon_cid id = {.u64 = (uint64_t)slot};
    int flags = has_local_events ? PHOTON_REQ_NIL : PHOTON_REQ_PWC_NO_LCE;
    CHECK(photon_put_with_completion(!me, (uint64_t)size, &mine, &theirs, id, id, flags) == PHOTON_OK);
    if (has_local_events) {
        await(PHOTON_PROBE_EVQ, slot);
    } else if (slot % PACE == 0) {
        for (int found, queued = 1; queued > 0;)
            CHECK(photon_probe_completion(!me, &found, &queued, NULL, NULL, NULL, PHOTON_PROBE_EVQ) == PHOTON_OK);
    }
}

static inline void receive_at(long slot, int size) {
    (void)size;
    await(PHOTON_PROBE_LEDGER, slot);
}

static void finish(void) { CHECK(photon_finalize() == PHOTON_OK); }
#else
#include <mpi.h>

static void start(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
}

static inline void send_at(long slot, int size) { MPI_Send(out + slot, size, MPI_BYTE, !me, 0, MPI_COMM_WORLD); }

static inline void receive_at(long slot, int size) {
    MPI_Recv(in + slot, size, MPI_BYTE, !me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void finish(void) { MPI_Finalize(); }

/* The other common way to stream: windows of nonblocking calls. The better of the two counts. */
static void stream_in_windows(long n, int size) {
    enum { WINDOW = 64 };
    static MPI_Request requests[WINDOW];
    static MPI_Status statuses[WINDOW];
    for (long first = 0; first < n * SLOTS; first += WINDOW) {
        for (long i = first; i < first + WINDOW; i++) {
            if (me == 0) {
                out[i % SLOTS] = i;
                MPI_Isend(out + i % SLOTS, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i - first]);
            } else {
                MPI_Irecv(in + i % SLOTS, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i - first]);
            }
        }
        MPI_Waitall(WINDOW, requests, statuses);
        for (long i = first; me == 1 && i < first + WINDOW; i++) CHECK(in[i % SLOTS] == i);
    }
    (me == 0 ? receive_at : send_at)(0, sizeof(long));
}
#endif

static void ping_pong(long n, int size) {
    long last = size / (long)sizeof(long) - 1;
    for (long i = 0; i < 2 * n; i++) {
        if (i % 2 == me) {
            out[last] = i;
            send_at(0, size);
        } else {
            receive_at(0, size);
            CHECK(in[last] == i);
        }
    }
}

/* It ends when rank 0 hears that all has arrived. */
static void stream(long n, int size) {
    for (long i = 0; i < n * SLOTS; i++) {
        if (me == 0) {
            out[i % SLOTS] = i;
            send_at(i % SLOTS, size);
        } else {
            receive_at(i % SLOTS, size);
            CHECK(in[i % SLOTS] == i);
        }
    }
    (me == 0 ? receive_at : send_at)(0, sizeof(long));
}

/* Rank 0 keeps the time, and tells rank 1 the count of each loop. */
static void measure(const char *row, void (*loop)(long, int), int size, long messages) {
    struct timing timing = TIMING_START;
    for (;;) {
        if (me == 0) {
            out[0] = timing.count;
            send_at(0, sizeof(long));
            receive_at(0, sizeof(long));
        } else {
            receive_at(0, sizeof(long));
            timing.count = in[0];
            send_at(0, sizeof(long));
        }
        if (timing.count == 0) break;
        double began = now_ns();
        loop(timing.count, size);
        if (me == 0) timing_add(&timing, now_ns() - began);
    }
    if (me == 0) printf("%s %f\n", row, timing.best / (double)messages);
}

int main(int argc, char **argv) {
    in = aligned_alloc(4096, MIB);
    out = aligned_alloc(4096, MIB);
    CHECK(in && out);
    memset(in, 1, MIB);
    memset(out, 1, MIB);
    start();
    if (is_wanted("ping_pong", argc, argv)) measure("ping_pong", ping_pong, 8, 2);
    if (is_wanted("ping_pong_1k", argc, argv)) measure("ping_pong_1k", ping_pong, 1024, 2);
    if (is_wanted("ping_pong_1m", argc, argv)) measure("ping_pong_1m", ping_pong, MIB, 2);
    for (; has_local_events >= 0; has_local_events--) {
        const char *row = has_local_events ? "rate_with_local" : "rate";
        if (!is_wanted(row, argc, argv)) continue;
        measure(row, stream, 8, SLOTS);
#ifndef PHOTON
        measure(row, stream_in_windows, 8, SLOTS);
#endif
    }
    finish();
    return 0;
}
