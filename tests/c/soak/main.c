/* soak SECONDS SEED [wrong|leak|hang|idle]
 *
 * Threads on every PE mix all kinds of operation in rounds, and each round ends with an audit. The
 * program fails on a wrong byte, a round that does not end, or memory that grows. The last argument
 * commits one of those on purpose, or with "idle" leaves out the rounds. */

#include "soak.h"

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 150, PATIENCE_SECONDS = 180 };

static const struct part *const parts[] = {&one_sided, &collectives, &mpi, &photon};

int me, npes;
static struct worker workers[THREADS];
static uint64_t seed, rounds;
static const char *sabotage = "";

void failed(const struct worker *w, const char *file, int line, const char *condition)
{
    fprintf(stderr, "soak: seed %lu, round %lu, PE %d, thread %d, %s: %s:%d: failed: %s\n", seed,
            rounds, me, w->number, w->doing, file, line, condition);
    _exit(1);
}

static void report_hang(int signal)
{
    (void)signal;
    for (int t = 0; t < THREADS; t++)
        dprintf(2, "soak: seed %lu, round %lu hangs: PE %d, thread %d is in %s\n", seed, rounds, me,
                t, workers[t].doing);
    /* The other PEs have their say too. */
    sleep(1);
    _exit(1);
}

uint64_t sum_of(uint64_t value)
{
    uint64_t sum;
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, &sum, &value, 1);
    return sum;
}

void open_field(struct field *field, void *memory)
{
    field->memory = memset(memory, 0, (size_t)npes * PLOT);
    field->model = calloc(npes, PLOT);
}

static uint64_t digest(const uint8_t *plot)
{
    uint64_t hash = 0, word;
    for (size_t i = 0; i < WORDS; i++) {
        memcpy(&word, plot + i * 8, 8);
        hash ^= word;
        hash = next(&hash);
    }
    return hash;
}

void audit_field(struct worker *w, const struct field *field)
{
    uint64_t mine[MOST_PES], expected[MOST_PES];
    for (int pe = 0; pe < npes; pe++)
        mine[pe] = digest(field->model[pe]);
    shmem_uint64_alltoall(SHMEM_TEAM_WORLD, expected, mine, 1);
    field->memory[PLOT / 2] ^= !strcmp(sabotage, "wrong");
    for (int pe = 0; pe < npes; pe++)
        CHECK(w, digest(field->memory + pe * PLOT) == expected[pe]);
    shmem_sync_all();
}

/* Runs one action of a kind, chosen by weight. */
static void act(struct worker *w, uint64_t *stream, bool collective)
{
    const struct action *chosen = NULL;
    int total = 0;
    for (size_t p = 0; p < COUNT(parts); p++)
        for (const struct action *a = parts[p]->actions; a < parts[p]->actions + parts[p]->count; a++)
            if (a->is_collective == collective && (int)below(stream, total += a->weight) < a->weight)
                chosen = a;
    w->doing = chosen->name;
    chosen->run(w);
}

static void *work(void *worker)
{
    struct worker *w = worker;
    for (int step = 0; step < STEPS; step++) {
        bool collective = below(&w->common, 12) == 0;
        act(w, collective ? &w->common : &w->own, collective);
    }
    w->doing = "the end of the round";
    return NULL;
}

static void play_round(void)
{
    pthread_t threads[THREADS];
    for (int t = 1; t < THREADS; t++)
        CHECK(workers, pthread_create(&threads[t], NULL, work, &workers[t]) == 0);
    work(workers);
    for (int t = 1; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    for (int t = 0; t < THREADS; t++) {
        workers[t].doing = "the audit";
        for (size_t p = 0; p < COUNT(parts); p++)
            parts[p]->audit(&workers[t]);
    }
    rounds++;
}

/* What must not grow, and by how much its peak may differ between the halves of a run. The slack
 * covers what is made on first use. */
enum { RESIDENT, ALLOCATED, MAPPINGS, FILES, GAUGES };
static const char *const gauge_names[] = {"KiB resident", "KiB from malloc", "mappings", "files"};
static const uint64_t slack[] = {48 << 10, 8 << 10, 64, 16};
/* What the checks of two libraries may take as their logs fill. */
static const uint64_t check_logs[] = {96 << 10, 96 << 10, 0, 0};

static void measure(uint64_t peaks[GAUGES])
{
    uint64_t now[GAUGES] = {0};
    FILE *statm = fopen("/proc/self/statm", "r"), *maps = fopen("/proc/self/maps", "r");
    DIR *files = opendir("/proc/self/fd");
    CHECK(workers, statm && maps && fscanf(statm, "%*u %lu", &now[RESIDENT]) == 1);
    now[RESIDENT] *= getpagesize() / 1024;
    struct mallinfo2 heap = mallinfo2();
    now[ALLOCATED] = (heap.uordblks + heap.hblkhd) / 1024;
    for (int c; (c = getc_unlocked(maps)) != EOF;)
        now[MAPPINGS] += c == '\n';
    while (files && readdir(files))
        now[FILES]++;
    fclose(statm);
    fclose(maps);
    closedir(files);
    for (int g = 0; g < GAUGES; g++)
        peaks[g] = now[g] > peaks[g] ? now[g] : peaks[g];
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

/* At least one round. */
static void play_for(double seconds, uint64_t peaks[GAUGES])
{
    static void *volatile leaked;
    double end = now() + seconds;
    do {
        alarm(strcmp(sabotage, "hang") ? PATIENCE_SECONDS : 1);
        if (!strcmp(sabotage, "hang"))
            for (;;)
                pause();
        if (!strcmp(sabotage, "leak"))
            leaked = malloc(16 << 20);
        if (!strcmp(sabotage, "idle"))
            return;
        play_round();
        measure(peaks);
    } while (sum_of(now() < end) > 0);
    (void)leaked;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return fputs("usage: soak SECONDS SEED [wrong|leak|hang|idle]\n", stderr), 2;
    double seconds = atof(argv[1]);
    seed = strtoull(argv[2], NULL, 10);
    sabotage = argc > 3 ? argv[3] : "";
    for (int t = 0; t < THREADS; t++)
        workers[t] = (struct worker){.number = t, .doing = "start-up"};
    signal(SIGALRM, report_hang);
    alarm(PATIENCE_SECONDS);

    shmem_init();
    me = shmem_my_pe();
    npes = shmem_n_pes();
    CHECK(workers, npes <= MOST_PES);
    uint64_t seeds = seed;
    for (struct worker *w = workers; w < workers + THREADS; w++) {
        w->common = next(&seeds);
        w->own = word_of(next(&seeds), me, 0);
        CHECK(w, (w->in = malloc(PLOT)) && (w->out = malloc(PLOT)));
        CHECK(w, shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &w->team) == 0);
        for (size_t p = 0; p < COUNT(parts); p++)
            parts[p]->start(w);
    }
    shmem_barrier_all();

    uint64_t peaks[2][GAUGES] = {0}, highest[2][GAUGES];
    /* However slow the first round is, it is not the whole baseline. */
    play_for(0, peaks[0]);
    play_for(seconds / 2, peaks[0]);
    play_for(seconds / 2, peaks[1]);
    shmem_uint64_max_reduce(SHMEM_TEAM_WORLD, highest[0], peaks[0], 2 * GAUGES);
    if (me == 0) {
        printf("%lu rounds, %lu actions; peaks of the two halves:", rounds, rounds * STEPS * THREADS * npes);
        for (int g = 0; g < GAUGES; g++)
            printf(" %lu and %lu %s%s", highest[0][g], highest[1][g], gauge_names[g], g + 1 < GAUGES ? "," : "\n");
    }
    shmem_barrier_all();
    const char *check = getenv("FARSIDE_CHECK");
    for (int g = 0; g < GAUGES; g++) {
        workers->doing = gauge_names[g];
        CHECK(workers, peaks[1][g] <= peaks[0][g] + slack[g] + (check && strcmp(check, "off") ? check_logs[g] : 0));
    }

    for (struct worker *w = workers; w < workers + THREADS; w++) {
        w->doing = "finalize";
        for (size_t p = COUNT(parts); p-- > 0;)
            parts[p]->stop(w);
    }
    shmem_finalize();
    if (me == 0)
        puts("ok");
    return 0;
}
