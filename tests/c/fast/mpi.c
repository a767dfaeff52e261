/* The fast paths of MPI's windows, from rank 0 to its neighbour. */

#include "count.h"

#include <mpi.h>

int main(void)
{
    MPI_Init(0, 0);
    int rank;
    long *base, word = 1, old;
    MPI_Win window;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(4096, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    if (rank == 0) {
        MPI_Win_lock_all(0, window);
        COUNT("put", MPI_Put(&word, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window));
        COUNT("get", MPI_Get(&word, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window));
        COUNT("fetch-and-op", MPI_Fetch_and_op(&word, &old, MPI_LONG, 1, 0, MPI_SUM, window));
        COUNT("flush", MPI_Win_flush(1, window));
        MPI_Win_unlock_all(window);
        COUNT("lock and unlock", MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window), MPI_Win_unlock(1, window));
    }
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
