/* Mistakes with shmem_api.h. The second argument is the address at which the PEs meet. */

#include <shmem_api.h>

#include "cases.h"

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const int me = atoi(getenv("FARSIDE_PE")), last = atoi(getenv("FARSIDE_NPES")) - 1;
    shmem_init_attr_t *attributes;
    shmem_set_conf_store_tls(false, NULL, 0);
    if (shmem_set_attr(me, last + 1, 1 << 20, argv[2], &attributes) || shmem_init_attr(attributes))
        return 3;
    int32_t local[8] = {0}, *block = shmem_calloc(4, 4); /* the block */

    CASE(past_block) {
        if (me == 0) shmem_put_int32_mem(block, local, 5, last);
    }
    CASE(after_free) {
        shmem_free(block);
        if (me == 0) shmem_int32_p(block, 1, last);
    }
    CASE(free_twice) {
        shmem_free(block);
        if (me == 0) shmem_free(block);
    }
    CASE(source_changed) {
        if (me == 0) shmem_put_int32_mem_nbi(block, local, 4, last);
        local[1] = 1;
        shmem_quiet();
    }
    CASE(sizes_differ) {
        shmem_malloc(me == last ? 32 : 16);
    }
    CASE(puts_race) {
        if (me == 0 || me == last) shmem_int32_p(block + 1, 1, 1);
    }
    CASE(ordered) {
        if (me > 0) shmem_signal_wait_until(block + 3, SHMEM_CMP_EQ, 1);
        if (me > 0) local[0] = shmem_int32_g(block, me);
        if (me < last) shmem_put_int32_mem_signal(block, local, 1, block + 3, 1, SHMEM_SIGNAL_SET, me + 1);
    }

    shmem_barrier_all();
    return shmem_finalize() ? 4 : STATUS;
}
