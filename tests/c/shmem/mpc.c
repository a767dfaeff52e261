/* Calls as programs for MPC's OpenSHMEM make them. The typed cases cover each of its functions. */

#include "check.h"
#include <pshmem.h>

int main(void)
{
    static int8_t small[3];
    static size_t size;
    static uint16_t counter;
    static float real;
    const int8_t values[] = {-1, 2, -3};
    /* MPC's limit for the vendor's name. */
    char name[32];

    start_pes();
    find_neighbours();
    pshmem_info_get_name(name);
    CHECK(strlen(name) < sizeof name);
    shmem_int8_t_put(small, values, 3, right);
    pshmem_size_t_p(&size, SIZE_MAX, right);
    shmem_uint16_t_atomic_add(&counter, 2, 0);
    shmem_atomic_inc(&counter, 0);
    shmem_float_atomic_add(&real, 0.25f, 0);
    shmem_atomic_inc(&real, 0);
    shmem_fence();
    shmem_barrier_all();
    CHECK(!memcmp(small, values, 3) && size == SIZE_MAX);
    CHECK(shmem_uint16_t_g(&counter, 0) == 3 * npes && shmem_atomic_fetch(&real, 0) == 1.25f * npes);
    shmem_barrier_all();
    CHECK(shmem_atomic_compare_swap(&small[0], -1, 5, right) == -1 && shmem_g(&small[0], right) == 5);
    return end();
}
