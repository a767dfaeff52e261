/* The C face of the sparse exchange. */

#define _POSIX_C_SOURCE 200809L

#include <shmemx.h>

#include "check.h"

static const shmemx_block_t *got;
static size_t n_got;

/* `arg` points to the size of the team. */
static int cyclic(uint64_t patch, void *arg)
{
    return (int)(patch % (uint64_t)*(int *)arg);
}

static int as_numbered(uint64_t patch, void *arg)
{
    (void)arg;
    return (int)patch;
}

static void pass_round_the_ring(shmem_team_t team, size_t limit)
{
    static char text[100000];
    int rank = shmem_team_my_pe(team), size = shmem_team_n_pes(team);
    uint64_t patch = (uint64_t)rank;
    shmemx_exchange_t x;
    CHECK(shmemx_exchange_create(team, limit, &x) == 0);

    memset(text, 'a' + rank, sizeof text);
    shmemx_block_t send[] = {
        {patch, patch + 1 + (uint64_t)size, text, sizeof text},
        {patch, patch + 1, text, 3},
        {patch, patch + 1, NULL, 0},
    };
    CHECK(shmemx_exchange(x, send, COUNT(send), cyclic, &size, &got, &n_got) == 0);
    memset(text, 0, sizeof text);

    /* Each further round sends on the very bytes that the last has brought. */
    for (int hops = 1; hops <= 4; hops++) {
        DOING("limit %zu, hop %d", limit, hops);
        CHECK(n_got == 3 && got[0].size == 3 && got[1].size == 0 && got[2].size == sizeof text);
        for (size_t i = 0; i < n_got; i++) {
            CHECK(cyclic(got[i].receiver, &size) == rank && (uintptr_t)got[i].data % 8 == 0);
            for (size_t at = 0; at < got[i].size; at++)
                CHECK(((const char *)got[i].data)[at] == 'a' + (rank + 4 * size - hops) % size);
            send[i] = (shmemx_block_t){got[i].receiver, got[i].receiver + 1, got[i].data, got[i].size};
        }
        CHECK(shmemx_exchange(x, send, COUNT(send), cyclic, &size, &got, &n_got) == 0);
    }
    CHECK(shmemx_exchange(x, NULL, 0, NULL, NULL, &got, &n_got) == 0 && n_got == 0);
    shmemx_exchange_destroy(x);
}

/* The list that was received is itself sent, to owners that have all moved on by one. */
static int shifted(uint64_t patch, void *arg)
{
    int first_owner = (int)(patch < 100 ? patch : patch - 99);
    return (first_owner + *(int *)arg) % npes;
}

static void send_the_received_list(shmemx_exchange_t x)
{
    static shmemx_block_t first;
    first = (shmemx_block_t){(uint64_t)me, 100 + (uint64_t)me, &me, sizeof me};
    got = &first;
    n_got = 1;
    for (int shift = 0; shift < 5; shift++) {
        CHECK(shmemx_exchange(x, got, n_got, shifted, &shift, &got, &n_got) == 0);
        CHECK(n_got == 1 && (*(const int *)got->data + shift + 1) % npes == me);
    }
}

/* The last PE sends `bad`, and the others send nothing. */
static void fails(shmemx_exchange_t x, shmemx_block_t bad, int code)
{
    DOING("error %d", code);
    n_got = 1;
    CHECK(shmemx_exchange(x, &bad, me == npes - 1, as_numbered, NULL, &got, &n_got) == code);
    CHECK(got == NULL && n_got == 0);
    shmemx_block_t good = {(uint64_t)me, (uint64_t)right, &me, sizeof me};
    CHECK(shmemx_exchange(x, &good, 1, as_numbered, NULL, &got, &n_got) == 0);
    CHECK(n_got == 1 && *(const int *)got->data == left);
}

/* The list is one that had to be sorted, and is long enough to be read where it lies. */
static void send_the_list_itself(shmemx_exchange_t x)
{
    enum { COUNT = 20000 };
    shmemx_block_t *send = malloc(COUNT * sizeof *send);
    CHECK(send);
    for (int i = 0; i < COUNT; i++)
        send[i] = (shmemx_block_t){(uint64_t)me, (uint64_t)((COUNT - i) * npes + right), "", 1};
    CHECK(shmemx_exchange(x, send, COUNT, cyclic, &npes, &got, &n_got) == 0 && n_got == COUNT);
    *send = (shmemx_block_t){(uint64_t)me, (uint64_t)right, got, n_got * sizeof *got};
    CHECK(shmemx_exchange(x, send, 1, cyclic, &npes, &got, &n_got) == 0 && n_got == 1);
    const shmemx_block_t *list = got->data;
    for (int i = 0; i < COUNT; i++)
        CHECK(list[i].receiver == (uint64_t)((i + 1) * npes + left));
    free(send);
}

static void fail_together(shmemx_exchange_t x)
{
    uint64_t last = (uint64_t)npes - 1;
    fails(x, (shmemx_block_t){last, last + 1, "", 1}, SHMEMX_ERR_OWNER);
    fails(x, (shmemx_block_t){last, UINT64_MAX, "", 1}, SHMEMX_ERR_OWNER);
    fails(x, (shmemx_block_t){0, 0, "", 1}, SHMEMX_ERR_SENDER);
    fails(x, (shmemx_block_t){last, 0, NULL, 1}, SHMEMX_ERR_ARGUMENT);
    fails(x, (shmemx_block_t){last, 0, "", SIZE_MAX}, SHMEMX_ERR_MEMORY);
    static const char filler[200000];
    for (uint64_t next = 0; next < 2; next++) {
        shmemx_block_t mixed[9] = {{last, 0, filler, (size_t)-8}};
        for (int i = 1; i < 9; i++)
            mixed[i] = (shmemx_block_t){last, next % (last + 1), filler, sizeof filler};
        CHECK(shmemx_exchange(x, mixed, me == npes - 1 ? 9 : 0, as_numbered, NULL, &got, &n_got) == SHMEMX_ERR_MEMORY);
    }
    CHECK(shmemx_exchange(x, NULL, me == 0, cyclic, &npes, &got, &n_got) == SHMEMX_ERR_ARGUMENT);
    CHECK(shmemx_exchange(x, NULL, 0, cyclic, &npes, me ? &got : NULL, &n_got) == SHMEMX_ERR_ARGUMENT);

    int nobody = -1;
    CHECK(shmemx_exchange_set_peers(x, &right, 1) == 0);
    CHECK(shmemx_exchange_set_peers(x, &nobody, me == 0) == SHMEMX_ERR_PEERS);
    CHECK(shmemx_exchange_set_peers(x, NULL, me == 0) == SHMEMX_ERR_ARGUMENT);
    fails(x, (shmemx_block_t){last, 1, "", 1}, SHMEMX_ERR_PEERS);
    CHECK(shmemx_exchange_clear_peers(x) == 0);
    shmemx_block_t allowed = {last, 1, "", 1};
    CHECK(shmemx_exchange(x, &allowed, me == npes - 1, as_numbered, NULL, &got, &n_got) == 0);
    CHECK(n_got == (me == 1));
}

int main(void)
{
    begin();
    CHECK(npes >= 3);
    pass_round_the_ring(SHMEM_TEAM_WORLD, 0);
    pass_round_the_ring(SHMEM_TEAM_WORLD, 64);

    shmem_team_t evens;
    shmemx_exchange_t x;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (npes + 1) / 2, NULL, 0, &evens) == 0);
    if (evens != SHMEM_TEAM_INVALID)
        pass_round_the_ring(evens, 4096);
    else
        CHECK(shmemx_exchange_create(evens, 0, &x) == SHMEMX_ERR_ARGUMENT);
    CHECK(shmemx_exchange_create(SHMEM_TEAM_WORLD, 63, &x) == SHMEMX_ERR_ARGUMENT);
    CHECK(x == SHMEMX_EXCHANGE_INVALID);
    shmemx_exchange_destroy(x);

    CHECK(shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &x) == 0);
    send_the_received_list(x);
    send_the_list_itself(x);
    fail_together(x);
    shmemx_exchange_destroy(x);
    CHECK(shmemx_exchange(x, NULL, 0, NULL, NULL, &got, &n_got) == SHMEMX_ERR_ARGUMENT);

    /* Finalizing takes care of one that is left. */
    CHECK(shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &x) == 0);
    send_the_received_list(x);
    return end();
}
