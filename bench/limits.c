/* The machine's own limit for each row: two processes on two cores, and no library.
 * Usage: limits memory|tcp */
#define _GNU_SOURCE
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "timing.h"

enum { MIB = 1 << 20, STRIDED = 4096, TABLE = 32 * MIB / 8, BATCH = 2048, RECORD = 16 };

static struct {
    _Alignas(128) atomic_long value;
} *lines;
static int me, connection;
static char *remote, *local;

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
/* A call that the compiler cannot see through, as a library's would be. */
#define OPAQUE __attribute__((noinline)) static

static void barrier(long n) {
    static long round;
    for (long i = 0; i < n; i++) {
        atomic_store_explicit(&lines[me].value, ++round, memory_order_release);
        while (atomic_load_explicit(&lines[1 - me].value, memory_order_acquire) < round) {}
    }
}

OPAQUE void store(atomic_long *word, long value) { atomic_store_explicit(word, value, memory_order_relaxed); }
OPAQUE long load(atomic_long *word) { return atomic_load_explicit(word, memory_order_relaxed); }
OPAQUE long add(atomic_long *word) { return atomic_fetch_add(word, 1); }
OPAQUE void fence(void) { atomic_thread_fence(memory_order_seq_cst); }

static void p_rate(long n) {
    for (long i = 0; me == 0 && i < n; i++) store((atomic_long *)remote, i);
}

static void put_quiet(long n) {
    for (long i = 0; me == 0 && i < n; i++) store((atomic_long *)remote, i), fence();
}

static void get(long n) {
    for (long i = 0; me == 0 && i < n; i++) load((atomic_long *)remote);
}

static void fetch_add(long n) {
    for (long i = 0; me == 0 && i < n; i++) add((atomic_long *)remote);
}

static void ping_pong(long n) {
    static long turn;
    for (long i = 0; i < n; i++) {
        turn++;
        if (me == 0) store(&lines[3].value, turn);
        while (atomic_load_explicit(&lines[2 + me].value, memory_order_acquire) != turn) {}
        if (me == 1) store(&lines[2].value, turn);
    }
}

static void put_1m(long n) {
    for (long i = 0; me == 0 && i < n; i++) memcpy(remote, local, MIB), fence();
}

static void put_64m(long n) {
    for (long i = 0; me == 0 && i < n; i++) {
#ifdef __x86_64__
        for (long line = 0; line < 64 * MIB; line += 64) {
            __builtin_prefetch(local + line + 2048);
            __m128i *to = (__m128i *)(remote + line), *from = (__m128i *)(local + line);
            __m128i a = from[0], b = from[1], c = from[2], d = from[3];
            _mm_stream_si128(to, a), _mm_stream_si128(to + 1, b), _mm_stream_si128(to + 2, c), _mm_stream_si128(to + 3, d);
        }
#else
        memcpy(remote, local, 64 * MIB);
#endif
        fence();
    }
}

static void strided_put(long n) {
    for (long i = 0; me == 0 && i < n; i++)
        for (long at = 0; at < 2 * STRIDED; at += 2) ((volatile long *)remote)[at] = ((long *)local)[at];
}

static void random_xor(long n) {
    uint64_t state = 1 + (uint64_t)me;
    for (long i = 0; i < n; i++) {
        uint64_t value = next_random(&state);
        atomic_fetch_xor((atomic_ulong *)remote + me * TABLE + value % TABLE, value);
    }
}

static void transmit(size_t size) {
    for (ssize_t done = 0, sent; (size_t)done < size; done += sent)
        MUST((sent = send(connection, local + done, size - (size_t)done, 0)) > 0);
}

static void collect(size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(connection, remote + done, size - done, MSG_DONTWAIT);
        MUST(got > 0 || (got < 0 && errno == EAGAIN));
        if (got > 0) done += (size_t)got;
    }
}

static void ask(size_t size, long n) {
    for (long i = 0; i < n; i++) {
        if (me == 0) transmit(size), collect(8);
        else collect(size), transmit(8);
    }
}

static void tcp_round_trip(long n) { ask(8, n); }
static void tcp_1m(long n) { ask(MIB, n); }

static void tcp_barrier(long n) {
    for (long i = 0; i < n; i++) transmit(8), collect(8);
}

static void tcp_batches(long n) {
    for (long i = 0; i < n; i++) (me == 0 ? transmit : collect)(BATCH * RECORD);
    ask(8, 1);
}

static void measure(const char *row, void (*loop)(long), long operations) {
    struct timing timing = TIMING_START;
    for (long n = timing.count; n > 0; n = load(&lines[4].value)) {
        barrier(1);
        double start = now_ns();
        loop(n);
        timing_add(&timing, now_ns() - start);
        if (me == 0) store(&lines[4].value, timing.count);
        barrier(1);
    }
    if (me == 0) printf("%s %f\n", row, timing.best / (double)operations);
}

static void bind_to_own_core(void) {
    cpu_set_t allowed, mine;
    MUST(sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) >= 2);
    CPU_ZERO(&mine);
    for (int cpu = 0, skip = me; CPU_COUNT(&mine) == 0; cpu++)
        if (CPU_ISSET(cpu, &allowed) && skip-- == 0) CPU_SET(cpu, &mine);
    MUST(sched_setaffinity(0, sizeof mine, &mine) == 0);
}

static void connect_on_loopback(int listener) {
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    MUST(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    connection = me == 0 ? accept(listener, NULL, NULL) : socket(AF_INET, SOCK_STREAM, 0);
    MUST(connection >= 0 && (me == 0 || connect(connection, (struct sockaddr *)&address, size) == 0));
    MUST(setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
}

int main(int argc, char **argv) {
    int tcp = argc > 1 && strcmp(argv[1], "tcp") == 0, listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (tcp) MUST(bind(listener, (struct sockaddr *)&loopback, sizeof loopback) == 0 && listen(listener, 1) == 0);
    MUST((lines = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED);
    pid_t child = fork();
    MUST(child >= 0);
    me = child == 0;
    bind_to_own_core();
    size_t size = tcp ? 2 * MIB : 64 * MIB;
    MUST((remote = aligned_alloc(2 * MIB, size)) != NULL && (local = aligned_alloc(2 * MIB, size)) != NULL);
    madvise(remote, size, MADV_HUGEPAGE);
    memset(remote, 2, size);
    memset(local, 1, size);
    if (tcp) {
        connect_on_loopback(listener);
        measure("round_trip", tcp_round_trip, 1);
        measure("barrier", tcp_barrier, 1);
        measure("batched", tcp_batches, BATCH);
        measure("put_1m", tcp_1m, 1);
    } else {
        measure("put_quiet", put_quiet, 1);
        measure("get", get, 1);
        measure("fetch_add", fetch_add, 1);
        measure("p_rate", p_rate, 1);
        measure("ping_pong", ping_pong, 2);
        measure("put_1m", put_1m, 1);
        measure("put_64m", put_64m, 1);
        measure("strided_put", strided_put, STRIDED);
        measure("random_xor", random_xor, 1);
        measure("barrier", barrier, 1);
    }
    int status = 0;
    if (me == 0) MUST(wait(&status) == child);
    return status != 0;
}
