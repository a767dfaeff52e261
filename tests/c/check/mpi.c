/* Mistakes with MPI, and correct programs that look like them. */

#include <mpi.h>

#include "cases.h"

#define WORLD MPI_COMM_WORLD

static int cells[8], origin[4];

static MPI_Group group_of(int rank)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &group);
    return group;
}

/* Adds 1 to the first cell of rank 1, which is locked. */
static void step(MPI_Win win)
{
    int value;
    MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_flush(1, win);
    value++;
    MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_flush(1, win);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    int me, last, out[64] = {0}, done = 0;
    MPI_Win win;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &me);
    MPI_Comm_size(WORLD, &last);
    last--;
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &win); /* the window */

    CASE(past_window) {
        MPI_Win_fence(0, win);
        if (me == 0) MPI_Put(origin, 4, MPI_INT, last, 6, 4, MPI_INT, win);
        MPI_Win_fence(0, win);
    }
    CASE(past_origin) {
        MPI_Win_fence(0, win);
        if (me == 0) MPI_Get(origin, 5, MPI_INT, last, 0, 5, MPI_INT, win);
        MPI_Win_fence(0, win);
    }
    CASE(origin_changed) {
        MPI_Win_lock(MPI_LOCK_SHARED, last, 0, win);
        if (me == 0) MPI_Put(origin, 4, MPI_INT, last, 0, 4, MPI_INT, win);
        origin[2] = 1;
        MPI_Win_unlock(last, win);
    }
    CASE(foreign_lock) {
        if (me == last) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        if (me == 0) MPI_Win_unlock(1, win);
        MPI_Barrier(WORLD);
    }
    CASE(past_allocated_origin) {
        int *block;
        MPI_Alloc_mem(16, MPI_INFO_NULL, &block);
        MPI_Win_fence(0, win);
        if (me == 0) MPI_Get(block, 4, MPI_INT, last, 0, 4, MPI_INT, win);
        MPI_Win_fence(0, win);
        if (me == 0) MPI_Get(block + 1, 4, MPI_INT, last, 0, 4, MPI_INT, win);
        MPI_Win_fence(0, win);
    }
    CASE(free_twice) {
        void *block;
        MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
        MPI_Free_mem(block);
        if (me == 0) MPI_Free_mem(block);
    }
    CASE(window_on_freed_memory) {
        void *block;
        MPI_Win other;
        MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
        MPI_Win_create(block, 64, 1, MPI_INFO_NULL, WORLD, &other);
        if (me == last) MPI_Free_mem(block);
        MPI_Win_fence(0, other);
        if (me == 0) MPI_Get(out, 2, MPI_INT, last, 16, 2, MPI_INT, other);
        MPI_Win_fence(0, other);
        MPI_Win_free(&other);
    }
    CASE(kinds_differ) {
        if (me < last) MPI_Gather(origin, 1, MPI_INT, out, 1, MPI_INT, 0, WORLD);
        if (me == last) MPI_Barrier(WORLD);
    }
    CASE(roots_differ) {
        MPI_Reduce(origin, out, 1, MPI_INT, MPI_SUM, me == last, WORLD);
    }
    CASE(operators_differ) {
        MPI_Allreduce(origin, out, 1, MPI_INT, me == last ? MPI_MAX : MPI_SUM, WORLD);
    }
    CASE(counts_differ) {
        MPI_Scatter(out, 2, MPI_INT, origin, me == last ? 3 : 2, MPI_INT, 0, WORLD);
    }
    CASE(varied_counts_differ) {
        int counts[] = {2, 2, 2, 2}, places[] = {0, 2, 4, 6};
        MPI_Gatherv(origin, me == last ? 1 : 2, MPI_INT, out, counts, places, MPI_INT, 0, WORLD);
    }
    CASE(types_differ) {
        if (me < last) MPI_Bcast(out, 2, MPI_INT, 0, WORLD);
        if (me == last) MPI_Bcast(out, 1, MPI_DOUBLE, 0, WORLD);
    }
    CASE(puts_race) {
        MPI_Win_fence(0, win);
        if (me == 0) MPI_Put(origin, 2, MPI_INT, 1, 2, 2, MPI_INT, win);
        if (me == last) MPI_Accumulate(origin, 2, MPI_INT, 1, 3, 2, MPI_INT, MPI_SUM, win);
        MPI_Win_fence(0, win);
    }
    CASE(shared_locks_race) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        if (me == 0) MPI_Put(origin, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        if (me == last) MPI_Get(out, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        MPI_Win_unlock(1, win);
    }
    CASE(flush_missing) {
        MPI_Win_lock_all(0, win);
        if (me == 0) MPI_Put(origin, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        MPI_Barrier(WORLD);
        if (me == last) MPI_Get(out, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        MPI_Win_unlock_all(win);
    }

    /* A token goes round, by each kind of synchronisation. */
    CASE(ordered) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        step(win);
        MPI_Win_unlock(1, win);
        MPI_Barrier(WORLD);
        MPI_Win_lock_all(0, win);
        for (int way = 0; way < 5; way++) {
            const int one = 1;
            if (me > 0 && way == 0) MPI_Recv(NULL, 0, MPI_INT, me - 1, 0, WORLD, MPI_STATUS_IGNORE);
            if (me > 0 && way == 1) {
                MPI_Irecv(NULL, 0, MPI_INT, me - 1, 0, WORLD, &request);
                while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            }
            if (me > 0 && way == 2) MPI_Ssend(NULL, 0, MPI_INT, me - 1, 0, WORLD);
            for (int turn = -1; way == 3 && turn != me; MPI_Win_flush(0, win))
                MPI_Fetch_and_op(NULL, &turn, MPI_INT, 0, 1, MPI_NO_OP, win);
            for (int turn = 0; way == 4 && turn < me; turn++) {
                MPI_Ibarrier(WORLD, &request);
                MPI_Wait(&request, MPI_STATUS_IGNORE);
            }
            step(win);
            if (me < last && way <= 1) MPI_Send(NULL, 0, MPI_INT, me + 1, 0, WORLD);
            if (me < last && way == 2) MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
            if (way == 3) MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, win);
            for (int turn = me; way == 4 && turn < last; turn++) {
                MPI_Ibarrier(WORLD, &request);
                MPI_Wait(&request, MPI_STATUS_IGNORE);
            }
            MPI_Win_flush_all(win);
            MPI_Barrier(WORLD);
        }
        MPI_Win_unlock_all(win);
        if (me == 1 && cells[0] != 6 * (last + 1)) return 1;
    }
    CASE(ordered_by_posts) {
        for (int turn = 0; turn <= last; turn += last) {
            if (me == 1) MPI_Win_post(group_of(turn), 0, win);
            if (me == 1) MPI_Win_wait(win);
            if (me == turn) MPI_Win_start(group_of(1), 0, win);
            if (me == turn) MPI_Put(origin, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
            if (me == turn) MPI_Win_complete(win);
        }
    }
    CASE(origin_reused_in_time) {
        MPI_Win_lock_all(0, win);
        MPI_Rput(origin, 1, MPI_INT, 1, me, 1, MPI_INT, win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        origin[0]++;
        MPI_Put(origin, 1, MPI_INT, 0, me, 1, MPI_INT, win);
        MPI_Win_flush_local(0, win);
        origin[0]++;
        MPI_Win_unlock_all(win);
    }
    CASE(malloc_reuses_a_freed_block) {
        void *block;
        MPI_Alloc_mem(4, MPI_INFO_NULL, &block);
        MPI_Free_mem(block);
        /* Some of these are likely to start where it did. */
        int *reused[64];
        MPI_Win_fence(0, win);
        for (int i = 0; i < 64; i++) {
            reused[i] = malloc(16);
            MPI_Get(reused[i], 4, MPI_INT, last, 0, 4, MPI_INT, win);
        }
        MPI_Win_fence(0, win);
        for (int i = 0; i < 64; i++) free(reused[i]);
    }
    CASE(memory_freed_just_before_its_window) {
        void *block;
        MPI_Win other;
        MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
        MPI_Win_create(block, 64, 1, MPI_INFO_NULL, WORLD, &other);
        MPI_Win_fence(0, other);
        MPI_Get(out, 2, MPI_INT, last, 16, 2, MPI_INT, other);
        MPI_Win_fence(0, other);
        MPI_Free_mem(block);
        MPI_Win_free(&other);
    }
    CASE(types_match_by_signature) {
        MPI_Datatype pair;
        MPI_Type_contiguous(2, MPI_INT, &pair);
        MPI_Type_commit(&pair);
        if (me == 0) MPI_Bcast(out, 1, pair, 0, WORLD);
        else if (me == 1) MPI_Bcast(out, 1, MPI_2INT, 0, WORLD);
        else MPI_Bcast_c(out, 2, MPI_INT, 0, WORLD);
    }

    MPI_Win_free(&win);
    MPI_Finalize();
    return STATUS;
}
