/* What the OpenSHMEM test programs share. A program passes by printing "ok" from PE 0. */

#ifndef CHECK_H
#define CHECK_H

#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static int me, npes, left, right;

/* What is being tried, for the failure message. */
static char doing[256];
#define DOING(...) snprintf(doing, sizeof doing, __VA_ARGS__)

static inline void failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "PE %d of %d: %s:%d: failed: %s [%s]\n", me, npes, file, line, condition, doing);
    exit(1);
}

#define CHECK(condition) ((condition) ? (void)0 : failed(__FILE__, __LINE__, #condition))

static inline void find_neighbours(void)
{
    me = shmem_my_pe();
    npes = shmem_n_pes();
    left = (me + npes - 1) % npes;
    right = (me + 1) % npes;
}

static inline void begin(void)
{
    shmem_init();
    find_neighbours();
}

static inline int end(void)
{
    shmem_finalize();
    if (me == 0)
        puts("ok");
    return 0;
}

/* The same numbers for the same argument on every PE (SplitMix64's output function). */
static inline uint64_t scramble(uint64_t x)
{
    x += 0x9e3779b97f4a7c15u;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

static uint64_t random_state;

/* A number below `bound`. PEs that draw in step draw the same numbers. */
static inline size_t draw(size_t bound)
{
    return (size_t)(scramble(random_state++) % bound);
}

static inline void nap_ms(long milliseconds)
{
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&span, NULL);
}

#endif
