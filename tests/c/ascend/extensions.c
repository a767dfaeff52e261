/* Usage: extensions ADDRESS, beside the certificates. Two OpenSHMEM PEs start in each way. */

#include <shmemx.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static int global = -1;

struct pair {
    int pe, socket;
};

static int allgather(const void *mine, void *all, size_t size, void *context)
{
    struct pair *pair = context;
    memcpy((char *)all + pair->pe * size, mine, size);
    return write(pair->socket, mine, size) != (ssize_t)size ||
           recv(pair->socket, (char *)all + !pair->pe * size, size, MSG_WAITALL) != (ssize_t)size;
}

static void work(int status, int pe)
{
    CHECK(status == 0 && shmem_my_pe() == pe && shmem_n_pes() == 2);
    shmem_int_p(&global, pe, !pe);
    shmem_barrier_all();
    CHECK(global == !pe);
    global = -1;
    shmem_finalize();
}

int main(int argc, char **argv)
{
    int sockets[2], status;
    shmemx_uniqueid_t id;
    CHECK(argc == 2 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 && shmemx_get_uniqueid(&id) == 0);
    pid_t child = fork();
    int pe = child == 0;
    close(sockets[!pe]);
    struct pair pair = {pe, sockets[pe]};
    shmemx_tls_t tls = {0, "locked.pem", "locked.key", "sesame", "ca.pem", "ca.crl"}, off = {.off = 1};

    CHECK(shmemx_init_address(pe, 2, argv[1], NULL) == -1);
    work(shmemx_init_address(pe, 2, argv[1], &tls), pe);
    work(shmemx_init_address(pe, 2, argv[1], &off), pe);
    /* The two change places, so PE 0 is not the process that made the ID. */
    work(shmemx_init_uniqueid(!pe, 2, &id), !pe);
    work(shmemx_init_allgather(pe, 2, allgather, &pair), pe);
    if (child) CHECK(waitpid(child, &status, 0) == child && status == 0);
    return 0;
}
