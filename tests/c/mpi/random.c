/* A seeded random program of one-sided calls, whose output the standard fixes: random SEED ROUNDS.
 *
 * Every rank draws the same numbers. In an epoch each origin has lanes of its own at the target,
 * except for one lane in which all add. Rank 0 prints a digest for each round. */

#include <stdint.h>

#include "check.h"

enum { LANE = 6000, OPERATIONS = 4, MOST = 8 };
enum { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, CALLS };
enum { FENCE, POST_START, LOCK, LOCK_ALL, EPOCHS };

static uint64_t state, digest;

static int draw(int limit)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

static void absorb(const unsigned *values, int count)
{
    for (int i = 0; i < count; i++)
        digest = (digest ^ values[i]) * 1099511628211u;
}

/* A type of unsigned ints that do not overlap, and lie inside its bounds. */
static MPI_Datatype any_type(int depth)
{
    if (depth == 0)
        return MPI_UNSIGNED;
    MPI_Datatype item = any_type(depth - 1), made;
    MPI_Aint start, extent;
    MPI_Type_get_extent(item, &start, &extent);
    int count = 1 + draw(3), len = 1 + draw(2), gap = draw(3), stride = len + gap;
    int lengths[] = {len, count}, places[] = {count + gap, 0}, sizes[] = {stride, count + 1}, starts[] = {gap, 1};
    MPI_Aint bytes[] = {places[0] * extent, 0};
    MPI_Datatype members[] = {item, item};
    switch (draw(8)) {
    case 0: MPI_Type_contiguous(count * 5, item, &made); break;
    case 1: MPI_Type_vector(count, len, stride, item, &made); break;
    case 2: MPI_Type_create_hvector(count, len, -stride * extent, item, &made); break;
    case 3: MPI_Type_indexed(2, lengths, places, item, &made); break;
    case 4: MPI_Type_create_hindexed_block(2, count, bytes, item, &made); break;
    case 5: MPI_Type_create_struct(2, lengths, bytes, members, &made); break;
    case 6: MPI_Type_create_resized(item, start - 4 * gap, extent + 8 * gap, &made); break;
    default:
        if (start != 0)
            return item;
        MPI_Type_create_subarray(2, sizes, lengths, starts, gap ? MPI_ORDER_C : MPI_ORDER_FORTRAN, item, &made);
    }
    if (item != MPI_UNSIGNED)
        MPI_Type_free(&item);
    return made;
}

struct side {
    MPI_Datatype type;
    int count, offset;
};

/* Two sides of a call that hold equally many ints, and each fit a lane. */
static void any_sides(struct side sides[2])
{
    for (;;) {
        int ints[2], fits = 1, repeats = draw(4) ? 1 : 1 + draw(LANE);
        MPI_Aint start[2], extent[2];
        for (int i = 0; i < 2; i++) {
            sides[i].type = any_type(draw(4));
            MPI_Type_size(sides[i].type, &ints[i]);
            MPI_Type_get_extent(sides[i].type, &start[i], &extent[i]);
            absorb((unsigned[]){ints[i], start[i], extent[i]}, 3);
        }
        for (int i = 0; i < 2; i++) {
            sides[i].count = ints[1 - i] / 4 * repeats;
            sides[i].offset = -start[i] / 4;
            fits &= extent[i] / 4 * sides[i].count <= LANE && sides[i].offset >= 0;
        }
        for (int i = 0; i < 2; i++)
            if (sides[i].type != MPI_UNSIGNED)
                (fits ? MPI_Type_commit : MPI_Type_free)(&sides[i].type);
        if (fits)
            return;
    }
}

static void operate(MPI_Win win, int origin, int target, MPI_Aint base, int index, unsigned *given, unsigned *fetched)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_REPLACE, MPI_NO_OP};
    struct side sides[2];
    any_sides(sides);
    int call = draw(CALLS), shared = call == ACCUMULATE && draw(2);
    MPI_Op op = ops[draw(call == ACCUMULATE ? 11 : 12)], next = ops[draw(11)];
    struct side here = sides[0], there = sides[1];
    MPI_Aint at = base + 4 * ((shared ? 0 : 1 + origin * OPERATIONS + index) * LANE + there.offset);
    unsigned *from = given + here.offset, *to = fetched + here.offset;
    switch (origin == me ? call : CALLS) {
    case PUT: MPI_Put(from, here.count, here.type, target, at, there.count, there.type, win); break;
    case GET: MPI_Get(to, here.count, here.type, target, at, there.count, there.type, win); break;
    case ACCUMULATE:
        MPI_Accumulate(from, here.count, here.type, target, at, there.count, there.type, shared ? MPI_SUM : op, win);
        break;
    case GET_ACCUMULATE:
        /* Updates from one origin apply in order. */
        MPI_Accumulate(from, here.count, here.type, target, at, there.count, there.type, op == MPI_NO_OP ? next : op, win);
        MPI_Get_accumulate(from, here.count, here.type, to, here.count, here.type, target, at, there.count, there.type, op, win);
        break;
    case FETCH_AND_OP: MPI_Fetch_and_op(given, fetched, MPI_UNSIGNED, target, at - 4 * there.offset, op, win); break;
    case COMPARE_AND_SWAP:
        for (int i = 0; i < 5; i++)
            MPI_Compare_and_swap(given, given + 1 + i, fetched + i, MPI_UNSIGNED, target, at - 4 * there.offset, win);
    }
    for (int i = 0; i < 2; i++)
        if (sides[i].type != MPI_UNSIGNED)
            MPI_Type_free(&sides[i].type);
}

static void round_on(MPI_Comm comm, int flavor)
{
    static unsigned given[LANE], fetched[OPERATIONS][LANE];
    int slots = LANE * (size * OPERATIONS + 1), epoch = draw(EPOCHS), shift = draw(size), rank;
    unsigned *heap = malloc(4 * slots), *memory = heap;
    MPI_Aint base = 0, bases[MOST];
    MPI_Group all;
    MPI_Win win;
    if (flavor == 0) {
        MPI_Win_create(memory, 4 * slots, 1, MPI_INFO_NULL, comm, &win);
    } else if (flavor == 1) {
        MPI_Win_allocate(4 * slots, 1, MPI_INFO_NULL, comm, &memory, &win);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
        MPI_Win_attach(win, memory, 4 * slots);
        MPI_Get_address(memory, &base);
    }
    for (int i = 0; i < slots; i++)
        memory[i] = (i * 7 + me) % 11;
    for (int i = 0; i < LANE; i++)
        given[i] = (i * 5 + me + shift) % 13;
    memset(fetched, 0, sizeof fetched);
    MPI_Allgather(&base, 1, MPI_AINT, bases, 1, MPI_AINT, comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Win_get_group(win, &all);

    int chosen = (rank + shift) % size, exclusive = draw(2);
    switch (epoch) {
    case FENCE: MPI_Win_fence(MPI_MODE_NOPRECEDE, win); break;
    case POST_START: MPI_Win_post(all, 0, win), MPI_Win_start(all, 0, win); break;
    case LOCK: MPI_Win_lock(exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, chosen / 2, 0, win); break;
    case LOCK_ALL: MPI_Win_lock_all(0, win);
    }
    for (int origin = 0; origin < size; origin++) {
        for (int index = 0; index < OPERATIONS; index++) {
            int any = draw(size), target = epoch == LOCK ? chosen / 2 : any;
            operate(win, origin, target, bases[target], index, given, fetched[index]);
        }
    }
    switch (epoch) {
    case FENCE: MPI_Win_fence(MPI_MODE_NOSUCCEED, win); break;
    case POST_START: MPI_Win_complete(win), MPI_Win_wait(win); break;
    case LOCK: MPI_Win_unlock(chosen / 2, win); break;
    case LOCK_ALL: MPI_Win_unlock_all(win);
    }
    MPI_Barrier(comm);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    absorb(memory, slots);
    absorb(&fetched[0][0], OPERATIONS * LANE);
    MPI_Win_unlock(rank, win);
    MPI_Group_free(&all);
    MPI_Win_free(&win);
    free(heap);
}

int main(int argc, char **argv)
{
    start();
    CHECK(argc == 3 && size <= MOST);
    state = atoi(argv[1]);
    for (int round = 0; round < atoi(argv[2]); round++) {
        MPI_Comm comm;
        uint64_t total;
        MPI_Comm_split(MPI_COMM_WORLD, 0, (me + draw(size)) % size, &comm);
        digest = me + 1;
        round_on(comm, round % 3);
        MPI_Comm_free(&comm);
        MPI_Reduce(&digest, &total, 1, MPI_UINT64_T, MPI_BXOR, 0, MPI_COMM_WORLD);
        if (me == 0)
            printf("round %d: %016llx\n", round, (unsigned long long)total);
    }
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int len;
    MPI_Get_library_version(library, &len);
    if (me == 0)
        fprintf(stderr, "library: %.7s\n", library);
    return finish();
}
