/* Works with symmetric memory, then, given an argument, reads past a private block. */

#include "check.h"

static long word = 3, words[100];

int main(int argc, char **argv)
{
    begin();
    long *block = shmem_calloc(100, sizeof *block), *private = malloc(100 * sizeof *private);
    shmem_p(&word, 41, right);
    shmem_put(block, words, 100, right);
    shmem_barrier_all();
    shmem_get(private, block, 100, left);
    CHECK(!shmem_sum_reduce(SHMEM_TEAM_WORLD, words, block, 100));
    CHECK(word == 41 && private[99] == 0 && words[99] == 0);
    if (argv[1])
        printf("%ld\n", private[98 + argc]);
    free(private);
    shmem_free(block);
    return end();
}
