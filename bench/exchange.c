/* Sparse exchange with shmemx_exchange. Usage: exchange [ROW...] */
#include <shmemx.h>

typedef shmemx_block_t block_t;

#include "exchange.h"

static shmemx_exchange_t exchange;

static double from_first_pe(double value) {
    static double mine, first;
    mine = value;
    shmem_double_broadcast(SHMEM_TEAM_WORLD, &first, &mine, 1, 0);
    return first;
}

static uint64_t sum_over_pes(uint64_t value) {
    static uint64_t sum;
    sum = value;
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, &sum, &sum, 1);
    return sum;
}

static size_t by_farside(const block_t *send, size_t count, const block_t **received) {
    require(shmemx_exchange(exchange, send, count, owner_of, NULL, received, &count) == 0, "the round failed");
    return count;
}

int main(int argc, char **argv) {
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    require(shmemx_exchange_create(SHMEM_TEAM_WORLD, 0, &exchange) == 0, "no exchange");
    time_method("farside", by_farside, argc, argv);
    shmemx_exchange_destroy(exchange);
    shmem_finalize();
    return 0;
}
