/* Usage: endings HOW [ARGUMENT]. Each PE prints its process id, and the job then ends as HOW says. */
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long counter;

static void slow_exit_handler(void) {
    usleep(800 * 1000);
    puts("exit handler finished");
}

int main(int argc, char **argv) {
    const char *how = argv[1], *argument = argc > 2 ? argv[2] : "0";
#define IS(name) (strcmp(how, name) == 0)
    static char buffer[4096];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes(), last = me == pes - 1;
    printf("%d\n", (int)getpid());
    /* With these endings, it is up to the library to flush that line. */
    if (!IS("global-exit") && !IS("locked-stream")) fflush(stdout);
    if (IS("locked-stream") && !last) flockfile(stdout);
    shmem_barrier_all();

    if (IS("return")) return 0;
    if (IS("all-vanish")) _exit(0);
    if (IS("all-global-exit")) shmem_global_exit(atoi(argument));
    if (IS("finalize")) {
        shmem_finalize();
        if (last && system(argument) != 0) return 2;
        return 0;
    }
    if (IS("child")) {
        if (last && system(argument) != 0) return 2;
        shmem_finalize();
        return 0;
    }
    if (last) {
        if (IS("global-exit")) atexit(slow_exit_handler);
        if (IS("global-exit") || IS("locked-stream")) shmem_global_exit(atoi(argument));
        if (IS("exit")) exit(atoi(argument));
        if (IS("vanish")) _exit(0);
        if (IS("raise")) raise(atoi(argument));
    }
    for (;;) {
        if (IS("talk")) shmem_long_atomic_fetch_inc(&counter, (me + 1) % pes);
        usleep(1000);
    }
}
