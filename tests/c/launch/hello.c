/* Passes a number round a ring. Prints "PE of NPES: the PEs whose memory it can load from". */
#include <shmem.h>
#include <stdio.h>

int main(void) {
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    int *from_left = (int *)shmem_malloc(sizeof *from_left);
    shmem_int_p(from_left, me, (me + 1) % pes);
    shmem_barrier_all();
    printf("%d of %d:", me, pes);
    for (int pe = 0; pe < pes; pe++)
        if (shmem_ptr(from_left, pe)) printf(" %d", pe);
    printf("\n");
    int wrong = *from_left != (me + pes - 1) % pes;
    shmem_finalize();
    return wrong;
}
