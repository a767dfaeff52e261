/* A window over the part of malloc's heap that holds both libraries' own state, and forks while
 * it is open. Usage: moved_heap FIRST_TO_START, which is "mpi" or "shmem". */

#include <shmem.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static long global = 1;

static void churn(void)
{
    void *volatile blocks[200];
    for (int i = 0; i < 200; i++)
        blocks[i] = memset(malloc(8 * i + 8), i, 8 * i + 8);
    for (int i = 0; i < 200; i++)
        free(blocks[i * 7 % 200]);
}

static void fork_and_scribble(volatile long *word)
{
    long before = *word;
    int status;
    pid_t child = fork();
    if (child == 0) {
        churn();
        status = *word != before || global != 1;
        *word = global = -1;
        _exit(status);
    }
    *word = before + 1;
    churn();
    CHECK(waitpid(child, &status, 0) == child && status == 0 && *word == before + 1 && global == 1);
}

int main(int argc, char **argv)
{
    long *first = calloc(2, sizeof *first), *theirs;
    if (argc > 1 && !strcmp(argv[1], "shmem"))
        shmem_init(), start();
    else
        start(), shmem_init();

    MPI_Win win;
    MPI_Aint len = (MPI_Aint)((uintptr_t)sbrk(0) - (uintptr_t)first);
    int unit;
    MPI_Win_create(first, len, sizeof *first, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_shared_query(win, right, &len, &unit, &theirs);
    CHECK(len > 0);

    for (long round = 1; round <= 3; round++) {
        fork_and_scribble(&first[0]);
        CHECK(system("true") == 0);
        MPI_Win_fence(0, win);
        MPI_Put(&round, 1, MPI_LONG, right, 1, 1, MPI_LONG, win);
        MPI_Win_fence(0, win);
        CHECK(first[0] == round && first[1] == round && shmem_long_g(&global, right) == 1);
    }
    MPI_Win_free(&win);
    fork_and_scribble(&first[0]);
    CHECK(first[1] == 3);
    free(first);
    shmem_finalize();
    return finish();
}
