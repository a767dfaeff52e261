/* scale COUNT
 *
 * Holds COUNT of each kind of object at once, and prints the processor time that PE 0 took to make,
 * use and free them, in microseconds each. */

#include <mpi.h>
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))
#define EACH for (int i = 0; i < count; i++)
/* Neither the order of making nor its reverse. */
#define SCATTERED(array) array[(long)i * 7919 % count]

static int count, me, left, right;

static void allocations(void)
{
    long **blocks = calloc(count, sizeof *blocks);
    EACH CHECK((blocks[i] = shmem_malloc(8 + i % 7 * 64)));
    EACH shmem_long_p(blocks[i], i, right);
    shmem_barrier_all();
    EACH CHECK(*blocks[i] == i);
    EACH shmem_free(SCATTERED(blocks));
    free(blocks);
}

static void teams(void)
{
    shmem_team_t *teams = calloc(count, sizeof *teams);
    shmem_ctx_t context;
    EACH CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, shmem_n_pes(), NULL, 0, &teams[i]));
    EACH CHECK(!shmem_team_create_ctx(teams[i], 0, &context) && !shmem_team_sync(teams[i]));
    EACH shmem_team_destroy(SCATTERED(teams));
    free(teams);
}

static void contexts(void)
{
    shmem_ctx_t *contexts = calloc(count, sizeof *contexts);
    EACH CHECK(!shmem_ctx_create(0, &contexts[i]));
    EACH shmem_ctx_destroy(SCATTERED(contexts));
    free(contexts);
}

static void exchanges(void)
{
    shmemx_exchange_t *exchanges = calloc(count, sizeof *exchanges);
    EACH CHECK(!shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &exchanges[i]));
    EACH shmemx_exchange_destroy(SCATTERED(exchanges));
    free(exchanges);
}

static void outstanding_gets(void)
{
    long *words = shmem_calloc(count, sizeof *words), *got = calloc(2 * count, sizeof *got);
    EACH words[i] = i;
    shmem_barrier_all();
    EACH shmem_long_get_nbi(&got[i], &words[i], 1, right);
    EACH shmem_long_atomic_fetch_nbi(&got[count + i], &words[i], right);
    shmem_quiet();
    EACH CHECK(got[i] == i && got[count + i] == i);
    shmem_free(words);
    free(got);
}

static void communicators(void)
{
    MPI_Comm *comms = calloc(count, sizeof *comms);
    EACH MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    EACH MPI_Barrier(comms[i]);
    EACH MPI_Comm_free(&SCATTERED(comms));
    free(comms);
}

static void windows(long *private)
{
    MPI_Win *windows = calloc(count, sizeof *windows);
    long **words = calloc(count, sizeof *words);
    EACH {
        if (private)
            MPI_Win_create(words[i] = private + i * 64, 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[i]);
        else
            MPI_Win_allocate(8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &words[i], &windows[i]);
    }
    EACH {
        long value = i;
        MPI_Win_fence(0, windows[i]);
        MPI_Put(&value, 1, MPI_LONG, right, 0, 1, MPI_LONG, windows[i]);
        MPI_Win_fence(0, windows[i]);
        CHECK(*words[i] == i);
    }
    EACH MPI_Win_free(&SCATTERED(windows));
    free(windows);
    free(words);
    free(private);
}

static void allocated_windows(void)
{
    windows(NULL);
}

static void created_windows(void)
{
    windows(calloc(count, 64 * sizeof(long)));
}

static void attachments(void)
{
    MPI_Win window;
    long *words = calloc(count, 64 * sizeof *words);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    EACH MPI_Win_attach(window, words + i * 64, 8);
    EACH MPI_Win_detach(window, words + (long)i * 7919 % count * 64);
    MPI_Win_free(&window);
    free(words);
}

/* Receives are posted before their messages arrive, or after, and in another order. */
static void messages(int posted_first)
{
    MPI_Request *requests = calloc(2 * count, sizeof *requests);
    int *sent = calloc(count, sizeof *sent), *got = calloc(count, sizeof *got);
    for (int receives = posted_first, turn = 0; turn < 2; turn++, receives = !receives) {
        EACH {
            int tag = (long)i * 7919 % count;
            if (receives)
                MPI_Irecv(&got[tag], 1, MPI_INT, left, tag, MPI_COMM_WORLD, &requests[i]);
            else
                sent[i] = i, MPI_Isend(&sent[i], 1, MPI_INT, right, i, MPI_COMM_WORLD, &requests[count + i]);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
    EACH CHECK(got[i] == i);
    free(requests);
    free(sent);
    free(got);
}

static void posted_receives(void)
{
    messages(1);
}

static void unexpected_messages(void)
{
    messages(0);
}

static void window_requests(void)
{
    MPI_Win window;
    MPI_Request *requests = calloc(count, sizeof *requests);
    long *word, *got = calloc(count, sizeof *got);
    MPI_Win_allocate(8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &word, &window);
    *word = me;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    EACH MPI_Rget(&got[i], 1, MPI_LONG, right, 0, 1, MPI_LONG, window, &requests[i]);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    MPI_Win_unlock_all(window);
    EACH CHECK(got[i] == right);
    MPI_Win_free(&window);
    free(requests);
    free(got);
}

static void measure(const char *name, void (*kind)(void))
{
    shmem_barrier_all();
    clock_t start = clock();
    kind();
    if (me == 0)
        printf("%s %.2f\n", name, (clock() - start) * 1e6 / CLOCKS_PER_SEC / count);
}

#define MEASURE(kind) measure(#kind, kind)

int main(int argc, char **argv)
{
    CHECK(argc == 2 && (count = atoi(argv[1])) > 0 && count % 7919 != 0);
    shmem_init();
    MPI_Init(NULL, NULL);
    me = shmem_my_pe();
    left = (me + shmem_n_pes() - 1) % shmem_n_pes();
    right = (me + 1) % shmem_n_pes();
    MEASURE(allocations);
    MEASURE(teams);
    MEASURE(contexts);
    MEASURE(exchanges);
    MEASURE(outstanding_gets);
    MEASURE(communicators);
    MEASURE(posted_receives);
    MEASURE(unexpected_messages);
    MEASURE(window_requests);
    MEASURE(attachments);
    MEASURE(allocated_windows);
    MEASURE(created_windows);
    MPI_Finalize();
    shmem_finalize();
    return 0;
}
