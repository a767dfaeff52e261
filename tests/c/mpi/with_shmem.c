/* Both libraries in one process: with_shmem FIRST_TO_START FIRST_TO_END, each "mpi" or "shmem".
 * A third argument leaves MPI unfinalized. */

#include <shmem.h>

#include "check.h"

static long global[3];

/* Each library writes one word, and both add to a third, in separate phases. */
static void share(long *words)
{
    MPI_Win win;
    long one = 1, value = me + 1;
    MPI_Win_create(words, 3 * sizeof *words, sizeof *words, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    MPI_Put(&value, 1, MPI_LONG, right, 0, 1, MPI_LONG, win);
    MPI_Accumulate(&one, 1, MPI_LONG, 0, 2, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_flush_all(win);
    shmem_long_p(&words[1], -value, right);
    shmem_barrier_all();
    shmem_long_atomic_inc(&words[2], 0);
    shmem_barrier_all();
    MPI_Get(&value, 1, MPI_LONG, right, 1, 1, MPI_LONG, win);
    MPI_Win_unlock_all(win);
    CHECK(value == -(me + 1) && shmem_long_g(&words[0], right) == me + 1);
    MPI_Win_free(&win);
    /* The memory is still symmetric. */
    shmem_long_p(&words[1], 7, right);
    shmem_barrier_all();
    CHECK(words[0] == left + 1 && words[1] == 7 && words[2] == (me == 0 ? 2 * size : 0));
}

int main(int argc, char **argv)
{
    if (!strcmp(argv[1], "shmem"))
        shmem_init(), start();
    else
        start(), shmem_init();
    CHECK(shmem_my_pe() == me && shmem_n_pes() == size);
    share(global);
    share(shmem_calloc(3, sizeof(long)));
    if (!strcmp(argv[2], "mpi"))
        MPI_Finalize();
    shmem_finalize();
    if (!strcmp(argv[2], "shmem") && argc == 3)
        MPI_Finalize();
    if (me == 0)
        puts("ok");
    return 0;
}
