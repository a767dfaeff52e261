/* Sparse exchange by two-sided MPI, in two ways. Usage: exchange_mpi [ROW...]
 *
 * "shamrock" gathers every message's description on every rank, and then posts receives and sends.
 * "nbx" sends synchronously, and probes until a non-blocking barrier completes.
 *
 * Both pack one message for each peer with one copy, keep all their buffers, and deliver blocks in
 * place. They leave out the staging copies of Shamrock itself, and any agreement on errors. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t sender, receiver;
    const void *data;
    size_t size;
} block_t;

#include "exchange.h"

enum { MOST_PES = 64 };

/* A message is a count, an entry for each block, and then their bytes, each padded to 8. */
struct entry {
    uint64_t sender, receiver, size;
};

struct buffer {
    void *bytes;
    size_t len, capacity;
};

struct description {
    int32_t from, to;
    uint64_t len;
};

static struct buffer outgoing[MOST_PES], incoming[MOST_PES], peers, list;

static double from_first_pe(double value) {
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return value;
}

static uint64_t sum_over_pes(uint64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static size_t padded(size_t size) { return (size + 7) / 8 * 8; }

static void *resize(struct buffer *buffer, size_t len) {
    if (len > buffer->capacity) {
        buffer->bytes = realloc(buffer->bytes, buffer->capacity = len);
        require(buffer->bytes != NULL, "no memory");
    }
    buffer->len = len;
    return buffer->bytes;
}

static void pack(const block_t *send, size_t count) {
    size_t counts[MOST_PES] = {0}, payloads[MOST_PES] = {0};
    int *peer = resize(&peers, count * sizeof *peer);
    for (size_t i = 0; i < count; i++) {
        peer[i] = owner_of(send[i].receiver, NULL);
        require(owner_of(send[i].sender, NULL) == me && peer[i] < pes, "wrong owner");
        counts[peer[i]]++;
        payloads[peer[i]] += padded(send[i].size);
    }
    struct entry *entries[MOST_PES];
    char *data[MOST_PES];
    for (int pe = 0; pe < pes; pe++) {
        outgoing[pe].len = incoming[pe].len = 0;
        if (counts[pe] == 0) continue;
        uint64_t *message = resize(&outgoing[pe], 8 + counts[pe] * sizeof(struct entry) + payloads[pe]);
        message[0] = counts[pe];
        entries[pe] = (struct entry *)&message[1];
        data[pe] = (char *)(entries[pe] + counts[pe]);
    }
    for (size_t i = 0; i < count; i++) {
        *entries[peer[i]]++ = (struct entry){send[i].sender, send[i].receiver, send[i].size};
        memcpy(data[peer[i]], send[i].data, send[i].size);
        data[peer[i]] += padded(send[i].size);
    }
}

static size_t unpack(const block_t **received) {
    size_t count = 0;
    for (int pe = 0; pe < pes; pe++)
        if (incoming[pe].len > 0) count += *(uint64_t *)incoming[pe].bytes;
    block_t *blocks = resize(&list, count * sizeof *blocks), *next = blocks;
    for (int pe = 0; pe < pes; pe++) {
        if (incoming[pe].len == 0) continue;
        const uint64_t *message = incoming[pe].bytes;
        const struct entry *entries = (const struct entry *)&message[1];
        const char *data = (const char *)(entries + message[0]);
        for (size_t i = 0; i < message[0]; i++) {
            *next++ = (block_t){entries[i].sender, entries[i].receiver, data, entries[i].size};
            data += padded(entries[i].size);
        }
    }
    if (!is_sorted(blocks, count)) qsort(blocks, count, sizeof *blocks, by_patches);
    *received = blocks;
    return count;
}

static size_t by_shamrock(const block_t *send, size_t count, const block_t **received) {
    static struct description mine[MOST_PES], all[MOST_PES * MOST_PES];
    pack(send, count);
    int messages = 0, lens[MOST_PES], starts[MOST_PES], total = 0;
    for (int pe = 0; pe < pes; pe++)
        if (outgoing[pe].len > 0) mine[messages++] = (struct description){me, pe, outgoing[pe].len};
    int len = messages * (int)sizeof *mine;
    MPI_Allgather(&len, 1, MPI_INT, lens, 1, MPI_INT, MPI_COMM_WORLD);
    for (int pe = 0; pe < pes; total += lens[pe++]) starts[pe] = total;
    MPI_Allgatherv(mine, len, MPI_BYTE, all, lens, starts, MPI_BYTE, MPI_COMM_WORLD);

    MPI_Request requests[2 * MOST_PES];
    int posted = 0;
    for (const struct description *d = all; d < all + total / (int)sizeof *all; d++) {
        if (d->to == me)
            MPI_Irecv(resize(&incoming[d->from], d->len), (int)d->len, MPI_BYTE, d->from, 0, MPI_COMM_WORLD, &requests[posted++]);
        if (d->from == me)
            MPI_Isend(outgoing[d->to].bytes, (int)d->len, MPI_BYTE, d->to, 0, MPI_COMM_WORLD, &requests[posted++]);
    }
    MPI_Status statuses[2 * MOST_PES];
    MPI_Waitall(posted, requests, statuses);
    return unpack(received);
}

static size_t by_nbx(const block_t *send, size_t count, const block_t **received) {
    /* A fast rank may be a round ahead. */
    static int round;
    int tag = 1 + round++ % 2, posted = 0;
    pack(send, count);
    MPI_Request sends[MOST_PES], barrier = MPI_REQUEST_NULL;
    MPI_Status statuses[MOST_PES];
    for (int pe = 0; pe < pes; pe++)
        if (outgoing[pe].len > 0)
            MPI_Issend(outgoing[pe].bytes, (int)outgoing[pe].len, MPI_BYTE, pe, tag, MPI_COMM_WORLD, &sends[posted++]);

    for (int all_sent = 0, done = 0; !done;) {
        int arrived, len;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &arrived, &status);
        if (arrived) {
            MPI_Get_count(&status, MPI_BYTE, &len);
            void *room = resize(&incoming[status.MPI_SOURCE], (size_t)len);
            MPI_Recv(room, len, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        if (all_sent) {
            MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
        } else {
            MPI_Testall(posted, sends, &all_sent, statuses);
            if (all_sent) MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
        }
    }
    return unpack(received);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &pes);
    require(pes <= MOST_PES, "too many ranks");
    time_method("shamrock", by_shamrock, argc, argv);
    time_method("nbx", by_nbx, argc, argv);
    MPI_Finalize();
    return 0;
}
