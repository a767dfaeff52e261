/* What the MPI test programs share. A program that passes prints "ok" once. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                              \
    do {                                                                              \
        if (!(condition)) {                                                           \
            fprintf(stderr, "rank %d, %s:%d: %s\n", me, __FILE__, __LINE__, #condition); \
            exit(1);                                                                  \
        }                                                                             \
    } while (0)

#define RAISES(class, call) CHECK(class_of(call) == (class))

static int me, size, left, right;

static inline int class_of(int code)
{
    int class_;
    MPI_Error_class(code, &class_);
    return class_;
}

static inline void start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    left = (me + size - 1) % size;
    right = (me + 1) % size;
}

static inline int finish(void)
{
    MPI_Finalize();
    if (me == 0)
        puts("ok");
    return 0;
}
