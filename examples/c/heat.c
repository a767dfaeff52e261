/*
 * Heat spreading through a square plate whose edges are held at zero.
 *
 *     oshrun -n 4 heat.c [SIZE [STEPS]]
 *
 * Each PE owns a band of rows. After each step it puts its first and last row straight into its
 * neighbours' memory, with a signal, so no PE ever waits for more than those two.
 *
 * The plate starts as one arch of a sine in each direction. Every step shrinks that shape by a
 * known factor, which gives the exact answer to check against.
 */

#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The share of the difference to each neighbouring cell that flows in one step. */
static const double RATE = 0.2;
static const double TOLERANCE = 1e-9;

/* Globals are symmetric: every PE has its own, and can reach the others'. */
static uint64_t steps_from_above, steps_from_below;
static double my_error, worst_error;

/* The first row of a PE's band. The plate's inner rows are 1 to `size`. */
static long first_row(int pe, long size)
{
    return 1 + size * pe / shmem_n_pes();
}

static double arch(long position, long size)
{
    return sin(acos(-1) * position / (size + 1));
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Returns 0 for anything but a positive number. */
static long read_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    return *end == '\0' && count > 0 && count <= 1000000000 ? count : 0;
}

static void step(double *restrict next, const double *restrict now, long rows, long width)
{
    for (long row = 1; row <= rows; row++)
        for (long i = row * width + 1; i < (row + 1) * width - 1; i++)
            next[i] = now[i] + RATE * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
}

int main(int argc, char **argv)
{
    shmem_init();
    const int me = shmem_my_pe(), npes = shmem_n_pes();
    const long size = argc > 1 ? read_count(argv[1]) : 512;
    const long steps = argc > 2 ? read_count(argv[2]) : 2000;
    if (argc > 3 || size < npes || steps == 0) {
        if (me == 0)
            fprintf(stderr, "usage: heat [SIZE [STEPS]], with SIZE at least %d and STEPS at least 1\n", npes);
        shmem_finalize();
        return 2;
    }

    /* Two copies of the band, for this step and the next, each with a border of one cell. Every PE
       must ask for the same amount, so all take room for the largest band. */
    const long first = first_row(me, size), rows = first_row(me + 1, size) - first;
    const long width = size + 2, cells = (size / npes + 3) * width;
    double *now = shmem_calloc(cells, sizeof *now), *next = shmem_calloc(cells, sizeof *next);
    if (now == NULL || next == NULL) {
        if (me == 0)
            fprintf(stderr, "heat: not enough memory for a plate of %ld by %ld\n", size, size);
        shmem_finalize();
        return 1;
    }
    for (long row = 0; row <= rows + 1; row++)
        for (long column = 1; column <= size; column++)
            now[row * width + column] = arch(first + row - 1, size) * arch(column, size);

    shmem_barrier_all();
    const double start = seconds();
    for (long done = 1; done <= steps; done++) {
        step(next, now, rows, width);
        if (me > 0) {
            long rows_above = first - first_row(me - 1, size);
            shmem_double_put_signal(next + (rows_above + 1) * width, next + width, width,
                                    &steps_from_below, done, SHMEM_SIGNAL_SET, me - 1);
        }
        if (me < npes - 1) {
            shmem_double_put_signal(next, next + rows * width, width,
                                    &steps_from_above, done, SHMEM_SIGNAL_SET, me + 1);
            shmem_signal_wait_until(&steps_from_below, SHMEM_CMP_GE, done);
        }
        if (me > 0)
            shmem_signal_wait_until(&steps_from_above, SHMEM_CMP_GE, done);
        double *finished = next;
        next = now;
        now = finished;
    }
    shmem_barrier_all();
    const double elapsed = seconds() - start;

    const double left_over = pow(1 - 4 * RATE * (1 - cos(acos(-1) / (size + 1))), steps);
    for (long row = 1; row <= rows; row++)
        for (long column = 1; column <= size; column++) {
            double exact = left_over * arch(first + row - 1, size) * arch(column, size);
            double error = fabs(now[row * width + column] - exact);
            my_error = fmax(my_error, isnan(error) ? INFINITY : error);
        }
    shmem_double_max_reduce(SHMEM_TEAM_WORLD, &worst_error, &my_error, 1);

    const int correct = worst_error < TOLERANCE;
    if (me == 0)
        printf("heat: %ld x %ld cells, %ld steps, %d PE%s: %.3f s, largest error %.1e: %s\n", size, size,
               steps, npes, npes == 1 ? "" : "s", elapsed, worst_error, correct ? "correct" : "WRONG");
    shmem_finalize();
    return !correct;
}
