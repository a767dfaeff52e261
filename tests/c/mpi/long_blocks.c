/* Collectives on long blocks from malloc, which the kernel reads. With the argument "forbidden" it
 * never does, and with "unreliable" it fails every third time on the last rank. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"

enum { MOST = 4, LONGEST = 150001 };

static const char *mode = "";
static _Atomic int reads;

ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long parts, const struct iovec *from,
                         unsigned long places, unsigned long flags)
{
    int is_long = to->iov_len > sizeof(long), is_unlucky = is_long && ++reads % 3 == 0 && me == size - 1;
    if (strcmp(mode, "forbidden") == 0 || (strcmp(mode, "unreliable") == 0 && is_unlucky)) {
        errno = EPERM;
        return -1;
    }
    return syscall(SYS_process_vm_readv, process, to, parts, from, places, flags);
}

/* An element is the map x -> high * x + low, so the order of composition shows in a result. */
static uint64_t element(int rank, int index) { return (uint64_t)(2 * rank + 3) << 32 | (uint32_t)(index + rank); }

static uint64_t then(uint64_t first, uint64_t second)
{
    uint32_t factor = (uint32_t)(second >> 32);
    return (uint64_t)(factor * (uint32_t)(first >> 32)) << 32 | (uint32_t)(factor * (uint32_t)first + (uint32_t)second);
}

static void compose(void *in, void *inout, int *len, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *len; i++)
        ((uint64_t *)inout)[i] = then(((uint64_t *)in)[i], ((uint64_t *)inout)[i]);
}

static uint64_t total(int ranks, int index)
{
    uint64_t result = element(0, index);
    for (int rank = 1; rank < ranks; rank++)
        result = then(result, element(rank, index));
    return result;
}

static uint64_t *source, *dest;

/* Returns what to pass as the send buffer. */
static void *fill(int count, int in_place)
{
    for (int i = 0; i < count * size; i++)
        source[i] = element(me, i), dest[i] = in_place ? source[i] : 0;
    return in_place ? MPI_IN_PLACE : source;
}

static void moves(int count)
{
    MPI_Alltoall(fill(count, 0), count, MPI_UINT64_T, dest, count, MPI_UINT64_T, MPI_COMM_WORLD);
    for (int i = 0; i < count * size; i++)
        CHECK(dest[i] == element(i / count, me * count + i % count));
    MPI_Allgather(fill(count, 0), count, MPI_UINT64_T, dest, count, MPI_UINT64_T, MPI_COMM_WORLD);
    for (int i = 0; i < count * size; i++)
        CHECK(dest[i] == element(i / count, i % count));
    MPI_Scatter(fill(count, 0), count, MPI_UINT64_T, dest, count, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK(dest[i] == element(0, me * count + i));
    MPI_Gather(fill(count, 0), count, MPI_UINT64_T, dest, count, MPI_UINT64_T, size - 1, MPI_COMM_WORLD);
    for (int i = 0; me == size - 1 && i < count * size; i++)
        CHECK(dest[i] == element(i / count, i % count));
}

static void reductions(int count, int in_place, MPI_Op op)
{
    int counts[MOST], first = 0;
    for (int rank = 0; rank < size; rank++) {
        counts[rank] = count - count / 5 * (rank % 2);
        first += rank < me ? counts[rank] : 0;
    }
    MPI_Reduce_scatter(fill(count, in_place), dest, counts, MPI_UINT64_T, op, MPI_COMM_WORLD);
    for (int i = 0; i < counts[me]; i++)
        CHECK(dest[i] == total(size, first + i));
    MPI_Exscan(fill(count, in_place), dest, count, MPI_UINT64_T, op, MPI_COMM_WORLD);
    for (int i = 0; me > 0 && i < count; i++)
        CHECK(dest[i] == total(me, i));
}

int main(int argc, char **argv)
{
    MPI_Op op;
    mode = argc > 1 ? argv[1] : mode;
    start();
    CHECK(size <= MOST);
    source = malloc(MOST * LONGEST * sizeof *source);
    dest = malloc(MOST * LONGEST * sizeof *dest);
    MPI_Op_create(compose, 0, &op);
    for (int count = LONGEST; count > 500; count = count / 4 + 1) {
        moves(count);
        reductions(count, 0, op);
        reductions(count, 1, op);
    }
    CHECK((reads == 0) == (strcmp(mode, "forbidden") == 0));
    return finish();
}
