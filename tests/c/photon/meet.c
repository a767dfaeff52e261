/* Starts Photon by an exchange of the caller's, and passes a word round the ring. With -DWITH_MPI,
 * usage: meet world|halves. Otherwise it forks three processes, and needs no launcher: meet [broken]. */
#include <photon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static void ring(struct photon_config_t *config, int word) {
    memset(&config->cap, -1, sizeof config->cap);
    CHECK(photon_init(config) == PHOTON_OK);
    photon_cid id = {.u64 = (uint64_t)word};
    int right = (config->address + 1) % config->nproc, found = 0;
    CHECK(photon_put_with_completion(right, 0, NULL, NULL, id, id, PHOTON_REQ_PWC_NO_LCE) == PHOTON_OK);
    while (!found) CHECK(photon_probe_completion(PHOTON_ANY_SOURCE, &found, NULL, &id, NULL, NULL, PHOTON_PROBE_ANY) == 0);
    printf("%d is %d of %d after %d\n", word, config->address, config->nproc, (int)id.u64);
    CHECK(photon_finalize() == PHOTON_OK);
}

#ifdef WITH_MPI
#include <mpi.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Comm half;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    struct photon_config_t config = {.address = -1, .nproc = -1, .meta_exch = PHOTON_EXCH_MPI};
    if (strcmp(argv[1], "halves") == 0) config.comm = (void *)(intptr_t)half;
    ring(&config, rank);
    return MPI_Finalize();
}
#else
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 3 };
static int rank, barriers, is_broken;

struct board {
    pthread_barrier_t barrier;
    char bytes[4096];
};

static int barrier(void *context) {
    pthread_barrier_wait(&((struct board *)context)->barrier);
    barriers++;
    return 0;
}

static int allgather(void *context, void *mine, void *all, int size) {
    struct board *board = context;
    memcpy(board->bytes + rank * size, mine, (size_t)size);
    pthread_barrier_wait(&board->barrier);
    memcpy(all, board->bytes, (size_t)(RANKS * size));
    pthread_barrier_wait(&board->barrier);
    return is_broken ? 42 : 0;
}

int main(int argc, char **argv) {
    (void)argv;
    is_broken = argc > 1;
    struct board *board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, RANKS);
    for (rank = 0; rank < RANKS; rank++) {
        if (fork() != 0) continue;
        struct photon_config_t config = {.address = rank, .nproc = RANKS, .meta_exch = PHOTON_EXCH_EXTERNAL};
        config.exch.barrier = barrier, config.exch.allgather = allgather, config.comm = board;
        ring(&config, rank);
        return barriers == 0;
    }
    int failed = 0;
    for (int status; wait(&status) > 0;) failed |= status != 0;
    return failed;
}
#endif
