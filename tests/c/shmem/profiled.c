/* A program with a tool linked in, which wraps some functions and counts their calls. */

#include "check.h"
#include <pshmem.h>

static int starts, inits, barriers, quiets, puts_seen, long_doubles, frees, levels;

void start_pes(int count) { starts++, pstart_pes(count); }
void shmem_init(void) { inits++, pshmem_init(); }
void shmem_barrier_all(void) { barriers++, pshmem_barrier_all(); }
void shmem_quiet(void) { quiets++, pshmem_quiet(); }
void shmem_free(void *block) { frees++, pshmem_free(block); }
void shmem_pcontrol(int level, ...) { levels += level, pshmem_pcontrol(level, "ignored", 1.5); }
void shmem_longdouble_p(long double *dest, long double value, int pe) { long_doubles++, pshmem_longdouble_p(dest, value, pe); }
void shmem_long_put(long *dest, const long *source, size_t count, int pe) { puts_seen++, pshmem_long_put(dest, source, count, pe); }

int main(void)
{
    static long word, lock;
    static long double real;
    const long five = 5;
    start_pes(0);
    find_neighbours();
    shmem_pcontrol(2);
    shmem_put(&word, &five, 1, right);
    shmem_p(&real, 2.5, right);
    shmem_barrier_all();
    CHECK(word == 5 && real == 2.5);

    /* Each of these does what a wrapped function does, and must not go through the wrapper. */
    shmem_set_lock(&lock);
    shmem_ctx_long_put(SHMEM_CTX_DEFAULT, &word, &five, 1, right);
    shmem_ctx_longdouble_p(SHMEM_CTX_DEFAULT, &real, 2.5, right);
    shmem_clear_lock(&lock);
    shfree(shmem_malloc(8));
    shmem_realloc(shmem_malloc(8), 0);
    end();
    CHECK(starts == 1 && barriers == 1 && puts_seen == 1 && long_doubles == 1 && levels == 2);
    CHECK(inits == 0 && quiets == 0 && frees == 0);
    return 0;
}
