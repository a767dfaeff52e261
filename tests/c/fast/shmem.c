/* OpenSHMEM's fast paths, from PE 0 to its neighbour. */

#include "count.h"

#include <shmem.h>

static long global;

int main(void)
{
    shmem_init();
    long *heap = shmem_calloc(64, sizeof *heap), local[8] = {0};
    uint64_t *signal = shmem_calloc(1, sizeof *signal);
    shmem_ctx_t context;
    if (shmem_ctx_create(0, &context) != 0)
        return 1;
    if (shmem_my_pe() == 0) {
        COUNT("p", shmem_long_p(heap, 1, 1));
        COUNT("p to a global", shmem_long_p(&global, 1, 1));
        COUNT("p on a context", shmem_ctx_long_p(context, heap, 1, 1));
        COUNT("g", shmem_long_g(heap, 1));
        COUNT("fetch-add", shmem_long_atomic_fetch_add(heap, 1, 1));
        COUNT("put of 64 B", shmem_putmem(heap, local, sizeof local, 1));
        COUNT("get of 64 B", shmem_getmem(local, heap, sizeof local, 1));
        COUNT("put with signal", shmem_long_put_signal(heap, local, 1, signal, 1, SHMEM_SIGNAL_ADD, 1));
        COUNT("fence", shmem_fence());
        COUNT("quiet", shmem_quiet());
    }
    shmem_finalize();
    return 0;
}
