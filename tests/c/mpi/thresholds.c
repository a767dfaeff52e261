/* Says whether a put of 64 KiB to a stack left straight from its source, by standing in for the
 * system calls that would take it. */
#define _GNU_SOURCE
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"

enum { LEN = 64 << 10 };

static char *source;
static _Atomic int unstaged;

static void look_at(const struct iovec *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (source && parts[i].iov_base == source)
            unstaged = 1;
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    look_at(message->msg_iov, message->msg_iovlen);
    return syscall(SYS_sendmsg, socket, message, flags);
}

ssize_t process_vm_writev(pid_t process, const struct iovec *from, unsigned long parts, const struct iovec *to,
                          unsigned long places, unsigned long flags)
{
    look_at(from, parts);
    return syscall(SYS_process_vm_writev, process, from, parts, to, places, flags);
}

int main(void)
{
    char exposed[LEN] = {0};
    MPI_Win window;
    source = memset(malloc(LEN), 7, LEN);
    start();
    MPI_Win_create(exposed, LEN, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(source, LEN, MPI_CHAR, right, 0, LEN, MPI_CHAR, window);
    MPI_Win_fence(0, window);
    CHECK(memcmp(exposed, source, LEN) == 0);
    MPI_Win_free(&window);
    if (me == 0)
        puts(unstaged ? "direct" : "staged");
    return finish();
}
