/* Starts and ends the library and the process in the way that the first argument names. */

#include "check.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static long word = 7, zeroed[5000];

static int initialized(void)
{
    int answer = -1;
    shmem_query_initialized(&answer);
    return answer;
}

static int repeated_init(void)
{
    for (long round = 1; round <= 3; round++) {
        int provided = -1;
        CHECK(!initialized());
        begin();
        CHECK(!shmem_init_thread(SHMEM_THREAD_SERIALIZED, &provided) && provided == SHMEM_THREAD_MULTIPLE);
        long *block = shmem_calloc(1, sizeof *block);
        shmem_team_t team;
        CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &team));
        shmem_p(block, round, right);
        /* The inner finalize is a barrier, and frees nothing. */
        shmem_finalize();
        CHECK(initialized() && *block == round && !shmem_team_sync(team));
        shmem_atomic_add(&word, round, right);
        shmem_finalize();
        CHECK(word == 7 + round * (round + 1) / 2);
    }
    begin();
    return end();
}

/* PE 0 returns at once. The others still reach it later, since its exit waits for theirs. */
static int no_finalize(void)
{
    start_pes();
    start_pes(0);
    find_neighbours();
    if (me == 0)
        return 0;
    nap_ms(100);
    if (shmem_atomic_fetch_inc(&word, 0) == 7 + npes - 2)
        puts("ok");
    return 0;
}

static void finalize_at_exit(void)
{
    shmem_barrier_all();
    end();
}

static int finalize_in_exit_handler(void)
{
    atexit(finalize_at_exit);
    begin();
    return 0;
}

static int children(void)
{
    begin();
    long *block = shmem_calloc(1, sizeof *block);
    int status, go[2];
    char text[8] = "";
    zeroed[4000] = 1;
    CHECK(!pipe(go));
    pid_t child = fork();
    if (child == 0) {
        /* The parent's later writes must not show here, nor these there. */
        int as_at_fork = read(go[0], text, 1) == 1 && word == 7 && zeroed[4000] == 1;
        word = zeroed[100] = -1;
        shmem_finalize();
        exit(!as_at_fork);
    }
    zeroed[4000] = 2;
    CHECK(write(go[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    CHECK(word == 7 && zeroed[100] == 0);

    CHECK(WEXITSTATUS(system("exit 3")) == 3);
    FILE *command = popen("echo hi", "r");
    CHECK(command && fgets(text, sizeof text, command) && !strcmp(text, "hi\n") && pclose(command) == 0);

    shmem_barrier_all();
    shmem_p(&word, 9, right);
    shmem_p(block, 10, right);
    shmem_barrier_all();
    CHECK(word == 9 && *block == 10);
    return end();
}

/* PE 0 makes no library call until it sees, by plain loads, that the others have finished. */
static int busy_target(void)
{
    static long done;
    begin();
    long *block = shmem_calloc(1, sizeof *block);
    if (me == 0) {
        while (__atomic_load_n(&done, __ATOMIC_ACQUIRE) < npes - 1)
            ;
        CHECK(*block == npes - 1 && zeroed[npes - 1] == 7);
    } else {
        shmem_p(&zeroed[me], shmem_g(&word, 0), 0);
        CHECK(shmem_atomic_fetch_inc(block, 0) < npes - 1);
        shmem_quiet();
        shmem_atomic_inc(&done, 0);
    }
    return end();
}

/* The last PE ends as `how` says while the others wait, compute or sleep. */
static int one_pe_ends(const char *how, int status)
{
    /* It must not wait for PEs that will never finalize. */
    atexit(shmem_finalize);
    begin();
    printf("PE %d was here", me);
    if (!strcmp(how, "signal"))
        putchar('\n');
    shmem_barrier_all();
    if (me == npes - 1) {
        if (!strcmp(how, "global_exit"))
            shmem_global_exit(status);
        if (!strcmp(how, "signal"))
            raise(status);
        exit(status);
    }
    if (me == 1)
        for (;;)
            __atomic_load_n(&word, __ATOMIC_RELAXED);
    if (me == 2)
        pause();
    shmem_barrier_all();
    return 99;
}

/* The order of the two lines shows whether the stream held the first back. */
static int buffering(int full)
{
    if (full)
        setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    puts("before init");
    begin();
    puts("stream");
    CHECK(write(STDOUT_FILENO, "direct\n", 7) == 7);
    return end();
}

static int init_may_fail(void)
{
    int provided;
    if (shmem_init_thread(SHMEM_THREAD_SINGLE, &provided)) {
        CHECK(!initialized());
        puts("refused");
        return 0;
    }
    find_neighbours();
    return end();
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (argc == 3) return one_pe_ends(name, atoi(argv[2]));
    if (!strcmp(name, "repeated_init")) return repeated_init();
    if (!strcmp(name, "no_finalize")) return no_finalize();
    if (!strcmp(name, "finalize_in_exit_handler")) return finalize_in_exit_handler();
    if (!strcmp(name, "children")) return children();
    if (!strcmp(name, "busy_target")) return busy_target();
    if (!strcmp(name, "default_buffering")) return buffering(0);
    if (!strcmp(name, "full_buffering")) return buffering(1);
    CHECK(!strcmp(name, "init_may_fail"));
    return init_may_fail();
}
