/* Groups, communicators and their collectives, on 2 to 8 ranks. */

#include <complex.h>

#include "check.h"

enum { MOST = 8 };

/* The world's rank of each process that `comm` can send to. */
static int peers_of(MPI_Comm comm, int *world_ranks)
{
    static const int ranks[MOST] = {0, 1, 2, 3, 4, 5, 6, 7};
    MPI_Group group, world;
    int inter, peers;
    MPI_Comm_test_inter(comm, &inter);
    (inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &peers);
    MPI_Group_translate_ranks(group, peers, ranks, world, world_ranks);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return peers;
}

/* Joins decimal digits, so the result shows the order of the operands. Items have a gap. */
static void append(void *in, void *inout, int *len, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *len; i++) {
        long *before = (long *)in + 3 * i, *after = (long *)inout + 3 * i;
        after[0] += before[0] * after[2];
        after[2] *= before[2];
    }
}

static void everyone_gives_and_takes(MPI_Comm comm)
{
    int who[MOST], peers = peers_of(comm, who), out[MOST], in[2 * MOST], ones[MOST], places[MOST], sum = 0, total;
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < peers; i++)
        out[i] = 10 * me + who[i], ones[i] = 1, places[i] = peers - 1 - i, sum += who[i];

    MPI_Allgather(&me, 1, MPI_INT, in, 1, spaced, comm);
    for (int i = 0; i < peers; i++)
        CHECK(in[2 * i] == who[i]);
    MPI_Allgatherv(&me, 1, MPI_INT, in, ones, places, MPI_INT, comm);
    for (int i = 0; i < peers; i++)
        CHECK(in[places[i]] == who[i]);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, spaced, comm);
    for (int i = 0; i < peers; i++)
        CHECK(in[2 * i] == 10 * who[i] + me);
    MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, comm);
    for (int i = 0; i < peers; i++)
        CHECK(in[places[i]] / 10 == who[i]);
    MPI_Allreduce(&me, &total, 1, MPI_INT, MPI_SUM, comm);
    CHECK(total == sum);
    MPI_Barrier(comm);
    MPI_Type_free(&spaced);
}

/* `root` is as this process must give it, and `owner` is the root's rank in the world. */
static void a_root_gives_and_takes(MPI_Comm comm, int root, int owner)
{
    int who[MOST], peers = peers_of(comm, who), all[MOST], value = me, sum = 0;
    MPI_Bcast(&value, 1, MPI_INT, root, comm);
    CHECK(value == (root == MPI_PROC_NULL ? me : owner));
    MPI_Gather(&me, 1, MPI_INT, all, 1, MPI_INT, root, comm);
    MPI_Reduce(&me, &value, 1, MPI_INT, MPI_SUM, root, comm);
    for (int i = 0; me == owner && i < peers; i++) {
        CHECK(all[i] == who[i]);
        sum += all[i]++;
    }
    CHECK(me != owner || value == sum);
    MPI_Scatter(all, 1, MPI_INT, &value, 1, MPI_INT, root, comm);
    CHECK(root < 0 || value == me + 1);
}

static void reductions_keep_rank_order(MPI_Comm comm)
{
    int who[MOST], peers = peers_of(comm, who), rank, shares[MOST];
    long digits = 0, before = 0, values[300][3];
    MPI_Datatype number;
    MPI_Op op;
    MPI_Comm_rank(comm, &rank);
    MPI_Type_vector(2, 1, 2, MPI_LONG, &number);
    MPI_Type_commit(&number);
    MPI_Op_create(append, 0, &op);
    for (int i = 0; i < peers; i++) {
        before = i == rank ? digits : before;
        digits = 10 * digits + who[i] + 1;
        shares[i] = who[i];
    }
    for (int kind = 0; kind < 3; kind++) {
        for (int i = 0; i < 300; i++)
            values[i][0] = me + 1, values[i][1] = -me, values[i][2] = 10;
        (kind == 0 ? MPI_Allreduce : kind == 1 ? MPI_Scan : MPI_Exscan)(MPI_IN_PLACE, values, 300, number, op, comm);
        long expected = kind == 0 ? digits : kind == 1 || rank == 0 ? 10 * before + me + 1 : before;
        CHECK(values[0][0] == expected && values[299][0] == expected && values[7][1] == -me);
    }
    MPI_Reduce_scatter_block(MPI_IN_PLACE, shares, 1, MPI_INT, MPI_SUM, comm);
    CHECK(shares[0] == peers * me);
    MPI_Op_free(&op);
    MPI_Type_free(&number);
}

static void unusual_types_reduce(void)
{
    struct { short value; int rank; } small[2] = {{me / 2, me}, {-me, me}};
    struct { long double value; int rank; } large[2] = {{me / 2, me}, {-me, me}};
    long double fine = 1 + 0x1p-60L * me;
    long double complex turn = I, turns = 1;
    MPI_Allreduce(MPI_IN_PLACE, small, 2, MPI_SHORT_INT, MPI_MINLOC, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, large, 2, MPI_LONG_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &fine, 1, MPI_LONG_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &turn, 1, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        turns *= I;
    CHECK(small[0].rank == 0 && small[1].rank == size - 1 && small[1].value == 1 - size);
    CHECK(large[0].rank == 0 && large[1].rank == size - 1 && large[1].value == 1 - size);
    CHECK(fine == 1 + 0x1p-60L * (size - 1) && turn == turns);
}

static void exercise(MPI_Comm comm)
{
    int who[MOST], last = peers_of(comm, who) - 1;
    everyone_gives_and_takes(comm);
    a_root_gives_and_takes(comm, last, who[last]);
    reductions_keep_rank_order(comm);
}

static int likeness(MPI_Comm first, MPI_Comm second)
{
    int result;
    MPI_Comm_compare(first, second, &result);
    return result;
}

int main(void)
{
    MPI_Comm reversed, half, made, inter, copy, merged, node;
    MPI_Group world, evens, odds, rejoined;
    int rank, result;
    start();
    unusual_types_reduce();
    exercise(MPI_COMM_WORLD);
    exercise(MPI_COMM_SELF);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &reversed);
    exercise(reversed);
    MPI_Comm_split_type(reversed, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    exercise(node);
    CHECK(likeness(reversed, MPI_COMM_WORLD) == MPI_SIMILAR && likeness(node, node) == MPI_IDENT);

    int every_other[1][3] = {{0, size - 1, 2}};
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, every_other, &evens);
    MPI_Group_difference(world, evens, &odds);
    MPI_Group_union(odds, evens, &rejoined);
    MPI_Group_compare(world, rejoined, &result);
    CHECK(result == MPI_SIMILAR);
    MPI_Comm_create(reversed, me % 2 ? odds : evens, &half);
    MPI_Comm_create_group(MPI_COMM_WORLD, me % 2 ? odds : evens, 5, &made);
    CHECK(likeness(half, made) == MPI_CONGRUENT && likeness(half, reversed) == MPI_UNEQUAL);
    exercise(made);

    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - me % 2, 3, &inter);
    MPI_Comm_dup(inter, &copy);
    everyone_gives_and_takes(copy);
    a_root_gives_and_takes(inter, me == 1 ? MPI_ROOT : me % 2 ? MPI_PROC_NULL : 0, 1);
    MPI_Intercomm_merge(inter, me % 2 == 0, &merged);
    MPI_Comm_rank(merged, &rank);
    MPI_Group_rank(rejoined, &result);
    CHECK(rank == result);
    exercise(merged);
    MPI_Comm_free(&copy);
    MPI_Comm_split(inter, me < 2 ? 0 : me % 2 + 1, 0, &copy);
    CHECK((copy == MPI_COMM_NULL) == (me >= 2));
    if (copy != MPI_COMM_NULL)
        everyone_gives_and_takes(copy);
    return finish();
}
