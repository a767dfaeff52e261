/* The least that a job can do. The benchmark times its whole launch. */
#include <shmem.h>

int main(void) {
    shmem_init();
    shmem_barrier_all();
    shmem_finalize();
    return 0;
}
