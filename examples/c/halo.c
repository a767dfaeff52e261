/* Each rank puts its edge into its right neighbour's halo, then counts itself in at rank 0.
 *
 *     farside mpicc halo.c -o halo && oshrun -n 4 ./halo
 */

#include <mpi.h>
#include <stdio.h>

enum { HALO, EDGE, CORRECT, SLOTS };

int main(int argc, char **argv)
{
    int rank, size, *slots;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(SLOTS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &slots, &win);
    slots[EDGE] = rank;
    slots[CORRECT] = 0;

    MPI_Win_fence(0, win);
    MPI_Put(&slots[EDGE], 1, MPI_INT, (rank + 1) % size, HALO, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    int correct = slots[HALO] == (rank + size - 1) % size;
    MPI_Accumulate(&correct, 1, MPI_INT, 0, CORRECT, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);

    if (rank == 0)
        printf("%d ranks: %s\n", size, slots[CORRECT] == size ? "correct" : "wrong");
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
