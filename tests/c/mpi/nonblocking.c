/* Every collective in its three forms, short and long, with and without gaps. The non-blocking ones
 * are all under way at once. With an argument, it makes the mistake of that name instead. */

#include "check.h"

#include <time.h>

enum { MOST = 8, KINDS = 17 };
enum form { BLOCKING, STARTED, PERSISTENT };

/* A communicator, with the world's rank of each peer, and `root` as this process must give it. */
static struct {
    MPI_Comm comm;
    int is_inter, rank, local_size, peers, who[MOST], root, root_in_world;
} on;
/* Blocks have `n` items, each a `long` with `gap` unused ones after it. */
static int n, gap, counts[MOST], places[MOST], byte_places[MOST];
static MPI_Datatype item, items[MOST];
static MPI_Op op;
static long *out[KINDS], *in[KINDS];
static MPI_Request requests[KINDS];

static long value(int from, int block, int index) { return 1 + (from + 2 * block + index) % 9; }

/* Joins decimal digits, so the result shows the order of the operands. */
static long joined(long before, long after)
{
    for (long rest = after; rest > 0; rest /= 10)
        before *= 10;
    return before + after;
}

static void join(void *before, void *after, int *len, MPI_Datatype *type)
{
    (void)type;
    for (long i = 0; i < *len * (1L + gap); i += 1 + gap)
        ((long *)after)[i] = joined(((long *)before)[i], ((long *)after)[i]);
}

#define CALL(Name, name, ...)                                                \
    (form == BLOCKING  ? MPI_##Name(__VA_ARGS__)                             \
     : form == STARTED ? MPI_I##name(__VA_ARGS__, &requests[kind])           \
                       : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &requests[kind]))

static int call(int kind, enum form form)
{
    long *from = out[kind], *to = in[kind];
    int root = on.root, is_root = me == on.root_in_world, shares[MOST];
    MPI_Comm comm = on.comm;
    for (int i = 0; i < MOST; i++)
        shares[i] = n;
    switch (kind) {
    case 0: return CALL(Bcast, bcast, is_root ? from : to, n, item, root, comm);
    case 1: return CALL(Gather, gather, from, n, item, to, n, item, root, comm);
    case 2: return CALL(Gatherv, gatherv, from, n, item, to, counts, places, item, root, comm);
    case 3: return CALL(Scatter, scatter, from, n, item, to, n, item, root, comm);
    case 4: return CALL(Scatterv, scatterv, from, counts, places, item, to, n, item, root, comm);
    case 5: return CALL(Allgather, allgather, from, n, item, to, n, item, comm);
    case 6: return CALL(Allgatherv, allgatherv, from, n, item, to, counts, places, item, comm);
    case 7: return CALL(Alltoall, alltoall, from, n, item, to, n, item, comm);
    case 8: return CALL(Alltoallv, alltoallv, from, counts, places, item, to, counts, places, item, comm);
    case 9: return CALL(Alltoallw, alltoallw, from, counts, byte_places, items, to, counts, byte_places, items, comm);
    case 10: return CALL(Reduce, reduce, from, to, n, item, op, root, comm);
    case 11: return CALL(Allreduce, allreduce, from, to, n, item, op, comm);
    case 12: return CALL(Barrier, barrier, comm);
    case 13: return CALL(Reduce_scatter_block, reduce_scatter_block, from, to, n, item, op, comm);
    case 14: return CALL(Reduce_scatter, reduce_scatter, from, to, shares, item, op, comm);
    case 15: return CALL(Scan, scan, from, to, n, item, op, comm);
    default: return CALL(Exscan, exscan, from, to, n, item, op, comm);
    }
}

static long reduced(int peers, int block, int index)
{
    long total = 0;
    for (int i = 0; i < peers; i++)
        total = op == MPI_SUM ? total + value(on.who[i], block, index) : joined(total, value(on.who[i], block, index));
    return total;
}

/* What `block` of the receive buffer must hold at `index`, or 0 if it must be untouched. The `v`
 * forms list their blocks in reverse. */
static long expected(int kind, int block, int index)
{
    int is_root = me == on.root_in_world, is_served = on.root >= 0, last = on.peers - 1;
    int sender = on.who[block], reversed_sender = on.who[last - block], reversed_rank = on.local_size - 1 - on.rank;
    switch (kind) {
    case 0: return is_served && !is_root && block == 0 ? value(on.root_in_world, 0, index) : 0;
    case 1: return is_root ? value(sender, 0, index) : 0;
    case 2: return is_root ? value(reversed_sender, 0, index) : 0;
    case 3: return is_served && block == 0 ? value(on.root_in_world, on.rank, index) : 0;
    case 4: return is_served && block == 0 ? value(on.root_in_world, reversed_rank, index) : 0;
    case 5: return value(sender, 0, index);
    case 6: return value(reversed_sender, 0, index);
    case 7: return value(sender, on.rank, index);
    case 8:
    case 9: return value(reversed_sender, reversed_rank, index);
    case 10: return is_root && block == 0 ? reduced(on.peers, 0, index) : 0;
    case 11: return block == 0 ? reduced(on.peers, 0, index) : 0;
    case 12: return 0;
    case 13:
    case 14: return block == 0 ? reduced(on.peers, on.rank, index) : 0;
    default: return block == 0 ? reduced(on.rank + (kind == 15), 0, index) : 0;
    }
}

/* Checks the first, the last and a few other items of each block, and clears them. */
static void check_results(int kinds)
{
    for (int kind = 0; kind < kinds; kind++)
        for (int block = 0; block < on.peers; block++)
            for (int i = n - 1; i >= 0; i -= 1 + i / 8) {
                long *at = &in[kind][((long)block * n + i) * (1 + gap)];
                if (*at != expected(kind, block, i))
                    fprintf(stderr, "kind %d, %d items, block %d has %ld at %d\n", kind, n, block, *at, i);
                CHECK(*at == expected(kind, block, i) && (gap == 0 || at[1] == 0));
                *at = 0;
            }
}

static void exercise(int items_in_block, int has_gaps)
{
    /* An intercommunicator has no scans, and needs equal groups for these reduce-scatters. */
    int kinds = !on.is_inter ? KINDS : on.peers == on.local_size ? 15 : 13, blocks = size;
    n = items_in_block, gap = has_gaps, op = MPI_SUM;
    MPI_Type_create_resized(MPI_LONG, 0, (1 + gap) * (MPI_Aint)sizeof(long), &item);
    MPI_Type_commit(&item);
    if (gap)
        MPI_Op_create(join, 0, &op);
    for (int i = 0; i < on.peers; i++) {
        counts[i] = n, places[i] = (on.peers - 1 - i) * n, items[i] = item;
        byte_places[i] = places[i] * (1 + gap) * (int)sizeof(long);
    }
    long *source = calloc((size_t)blocks * n * (1 + gap) + 1, sizeof(long));
    for (long i = 0; i < (long)blocks * n; i++)
        source[i * (1 + gap)] = value(me, (int)(i / n), (int)(i % n));
    for (int kind = 0; kind < kinds; kind++)
        out[kind] = source, in[kind] = calloc((size_t)blocks * n * (1 + gap) + 1, sizeof(long));

    for (int kind = 0; kind < kinds; kind++)
        call(kind, BLOCKING);
    check_results(kinds);

    for (int kind = 0; kind < kinds; kind++) {
        call(kind, STARTED);
        if (kind % 8 == 0)
            MPI_Barrier(on.comm);
    }
    for (int kind = 0; kind < kinds; kind++)
        MPI_Wait(&requests[me % 2 ? kind : kinds - 1 - kind], MPI_STATUS_IGNORE);
    check_results(kinds);

    for (int kind = 0; kind < kinds; kind++)
        call(kind, PERSISTENT);
    MPI_Type_free(&item);
    if (gap) {
        MPI_Op freed = op;
        MPI_Op_free(&freed);
    }
    for (int round = 0; round < 2; round++) {
        for (int kind = 0; kind < kinds; kind++)
            MPI_Start(&requests[(kind + me) % kinds]);
        MPI_Waitall(kinds, requests, MPI_STATUSES_IGNORE);
        check_results(kinds);
    }
    for (int kind = 0; kind < kinds; kind++) {
        MPI_Request_free(&requests[kind]);
        free(in[kind]);
    }
    free(source);
}

/* `root` is the root's rank in the world. */
static void use(MPI_Comm comm, int root)
{
    static const int ranks[MOST] = {0, 1, 2, 3, 4, 5, 6, 7};
    MPI_Group group, world;
    on.comm = comm, on.root_in_world = root;
    MPI_Comm_test_inter(comm, &on.is_inter);
    MPI_Comm_rank(comm, &on.rank);
    MPI_Comm_size(comm, &on.local_size);
    (on.is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &on.peers);
    MPI_Group_translate_ranks(group, on.peers, ranks, world, on.who);
    MPI_Group_translate_ranks(world, 1, &root, group, &on.root);
    if (on.root == MPI_UNDEFINED)
        on.root = me == root ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    exercise(comm == MPI_COMM_WORLD ? 0 : 1, 0);
    exercise(comm == MPI_COMM_WORLD ? 2 : 100, comm == MPI_COMM_WORLD);
    exercise(comm == MPI_COMM_WORLD ? 33000 : 4200, comm != MPI_COMM_WORLD);
}

/* Rank 0 forwards part of a sum while it makes no call, and then while it waits for a message. */
static void collectives_advance_by_themselves(void)
{
    volatile int *is_done;
    int sum, zero = 0, one = 1;
    MPI_Request request;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&is_done, &window);
    *is_done = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    while (me == 0 && !*is_done)
        nanosleep(&(struct timespec){0, 100000}, NULL);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(sum == size);
    if (me == size - 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);

    long digit = 1, digits, ones = 0;
    gap = 0;
    MPI_Op_create(join, 0, &op);
    MPI_Iallreduce(&digit, &digits, 1, MPI_LONG, op, MPI_COMM_WORLD, &request);
    if (me == 0)
        MPI_Recv(&zero, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (me == size - 1)
        MPI_Send(&zero, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        ones = 10 * ones + 1;
    CHECK(digits == ones);
    MPI_Op_free(&op);
}

static void a_block_that_is_too_long_is_an_error_for_its_receiver(void)
{
    int mine[2] = {me, me}, all[MOST];
    MPI_Request request;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < size; i++)
        counts[i] = 1, places[i] = i;
    int error = me == 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
    RAISES(error, MPI_Gatherv(mine, 1 + (me == 1), MPI_INT, all, counts, places, MPI_INT, 0, MPI_COMM_WORLD));
    MPI_Igatherv(mine, 1 + (me == 1), MPI_INT, all, counts, places, MPI_INT, 0, MPI_COMM_WORLD, &request);
    RAISES(error, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(me != 0 || all[size - 1] == size - 1);
}

/* Every rank takes itself for the root, so no data would ever show the mistake. */
static void make_mistake(const char *name)
{
    static char data[1000];
    MPI_Request request;
    if (strcmp(name, "blocking") == 0)
        MPI_Bcast(data, sizeof data, MPI_CHAR, me, MPI_COMM_WORLD);
    if (strcmp(name, "unlike") == 0 && me > 0)
        MPI_Iallreduce(MPI_IN_PLACE, data, 8, MPI_SIGNED_CHAR, MPI_SUM, MPI_COMM_WORLD, &request);
    else
        MPI_Ibcast(data, sizeof data, MPI_CHAR, me, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Comm cyclic, half, inter;
    start();
    CHECK(size >= 2 && size <= MOST);
    if (argc > 1) {
        make_mistake(argv[1]);
        return finish();
    }
    use(MPI_COMM_WORLD, size - 1);
    MPI_Comm_split(MPI_COMM_WORLD, 0, me % 2, &cyclic);
    use(cyclic, 1);
    MPI_Comm_split(MPI_COMM_WORLD, me % 2, -me, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, size - 1 - (size - me) % 2, 3, &inter);
    use(inter, 0);
    collectives_advance_by_themselves();
    a_block_that_is_too_long_is_an_error_for_its_receiver();
    return finish();
}
