/* Usage: rank RANK SIZE ACTION. One rank, in C or C++, which the environment sets up.
 * A failed init or finalize exits with its code, negated. */

#define _POSIX_C_SOURCE 200809L
#include <shmem_api.h>
#include <string.h>
#include <time.h>

#include "check.h"

#ifdef __cplusplus
#define LENGTH_PARAMETER size_t &length
#define LENGTH length
#else
#define LENGTH_PARAMETER size_t *length
#define LENGTH (*length)
#endif

static int me, n, left, right, mask;

static int number(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

static int reverse(const char *cipher, size_t size, char *plain, LENGTH_PARAMETER)
{
    CHECK(LENGTH == 2 * size);
    for (size_t i = 0; i < size; i++) plain[i] = cipher[size - 1 - i];
    LENGTH = size;
    return number("DECRYPT_STATUS", 0);
}

static void set_tls(void)
{
    const char *info = getenv("TLS"), *password = getenv("PASSWORD");
    if (!info) return;
    CHECK(shmem_set_conf_store_tls(strcmp(info, "off") != 0, info, (uint32_t)strlen(info)) == 0);
    if (!getenv("KEY")) return;
    char key[8192];
    FILE *file = fopen(getenv("KEY"), "r");
    CHECK(file);
    uint32_t size = (uint32_t)fread(key, 1, sizeof key, file);
    fclose(file);
    uint32_t password_size = password ? (uint32_t)strlen(password) : 0;
    CHECK(shmem_set_config_store_tls_key(key, size, password, password_size, getenv("DECRYPT_STATUS") ? reverse : NULL) == 0);
}

/* The ID travels in a file. */
static shmem_uniqueid_t share_id(const char *path)
{
    shmem_uniqueid_t id = SHMEM_UNIQUEID_INITIALIZER;
    if (me == 0) {
        FILE *file = fopen(path, "w");
        CHECK(file && shmem_get_uniqueid(&id) == 0 && fwrite(&id, sizeof id, 1, file) == 1 && fclose(file) == 0);
    }
    for (size_t got = 0; !got;) {
        struct timespec pause = {0, 10000000};
        nanosleep(&pause, NULL);
        FILE *file = fopen(path, "r");
        if (file) got = fread(&id, sizeof id, 1, file), fclose(file);
    }
    id.internal[0] ^= (char)number("SPOIL_ID", 0);
    return id;
}

static int start(int heap)
{
    shmem_init_attr_t *attributes;
    set_tls();
    CHECK(shmem_set_attr(me, n, (uint64_t)heap, getenv("ADDRESS"), &attributes) == 0);
    CHECK(shmem_set_data_op_engine_type(attributes, (data_op_engine_type_t)mask) == 0);
    CHECK(shmem_set_timeout(attributes, 50) == 0);
    attributes->option_attr.shm_init_timeout = (uint32_t)number("INIT_TIMEOUT", 50);
    attributes->option_attr.shm_create_timeout = (uint32_t)number("CREATE_TIMEOUT", 50);
    attributes->option_attr.control_operation_timeout = (uint32_t)number("CONTROL_TIMEOUT", 50);
    int code;
    if (getenv("ID_FILE")) {
        shmem_uniqueid_t id = share_id(getenv("ID_FILE"));
        code = shmem_set_attr_uniqueid_args(me, n, &id, attributes);
    } else {
        code = shmem_init_attr(attributes);
    }
    CHECK(shmem_init_status() == (code ? SHMEM_STATUS_NOT_INITIALIZED : SHMEM_STATUS_IS_INITIALIZED));
    return code;
}

/* Passes a value round, and prints how many ranks loads and stores can reach. */
static void ring(void)
{
    CHECK(shmem_my_pe() == me && shmem_n_pes() == n);
    int32_t *word = (int32_t *)shmem_malloc(sizeof *word);
    shmem_int32_p(word, me + 100, right);
    shmem_barrier_all();
    CHECK(*word == left + 100);
    int mapped = 0;
    for (int pe = 0; pe < n; pe++) mapped += shmem_ptr(word, pe) != NULL;
    printf("maps %d\n", mapped);
    shmem_free(word);
}

/* Each call fills a slot of its own, in rows of 8. */
#define TRY_TYPE(N, T)                                                                                       \
    do {                                                                                                     \
        T *there = (T *)shmem_calloc(64, sizeof(T)), mine[8], back[32] = {0};                                \
        int32_t *signal = (int32_t *)shmem_calloc(2, sizeof *signal);                                        \
        non_contiguous_copy_param spread = {2, 2, 3, 4}, pack = {2, 2, 4, 2};                                \
        for (int i = 0; i < 8; i++) mine[i] = (T)(me + i + 1);                                               \
        shmem_put_##N##_mem(there, mine, 7, right);                                                          \
        shmem_put_##N##_mem_nbi(there + 8, mine, 7, right);                                                  \
        shmem_put_##N##_mem_signal(there + 16, mine, 7, (uint8_t *)signal, -5, SHMEM_SIGNAL_SET, right);     \
        shmem_fence();                                                                                       \
        shmem_put_##N##_mem_signal_nbi(there + 24, mine, 7, (uint8_t *)signal, 7, SHMEM_SIGNAL_ADD, right);  \
        CHECK(shmem_signal_wait_until(signal, SHMEM_CMP_GT, 0) == 2 && signal[1] == 0);                      \
        for (int i = 0; i < 32; i++) CHECK(there[i] == (T)(i % 8 == 7 ? 0 : left + i % 8 + 1));              \
        shmemx_put_##N##_mem_2d(there + 32, mine, &spread, right);                                           \
        shmemx_put_##N##_mem_2d_nbi(there + 40, mine, &spread, right);                                       \
        shmem_##N##_p(there + 48, (T)9, right);                                                              \
        shmem_barrier_all();                                                                                 \
        for (int i = 0; i < 16; i++) CHECK(there[32 + i] == (T)(i % 4 > 1 ? 0 : left + 1 + i % 8 / 4 * 3 + i % 4)); \
        CHECK(shmem_##N##_g(there + 48, right) == (T)9);                                                     \
        shmem_get_##N##_mem(back, there, 7, right);                                                          \
        shmem_get_##N##_mem_nbi(back + 8, there, 7, right);                                                  \
        shmemx_get_##N##_mem_2d(back + 16, there + 32, &pack, right);                                        \
        shmemx_get_##N##_mem_2d_nbi(back + 20, there + 32, &pack, right);                                    \
        shmem_quiet();                                                                                       \
        for (int i = 0; i < 16; i++) CHECK(back[i] == (i % 8 == 7 ? 0 : mine[i % 8]));                       \
        for (int i = 0; i < 8; i++) CHECK(back[16 + i] == mine[i % 4 / 2 * 3 + i % 2]);                      \
        shmem_barrier_all();                                                                                 \
        shmem_free(there);                                                                                   \
        shmem_free(signal);                                                                                  \
    } while (0)

static int all_are(const char *bytes, size_t size, int value)
{
    while (size-- > 0)
        if (bytes[size] != (char)value) return 0;
    return 1;
}

/* Large enough for the copy thread. Each way to complete them must. */
static void large_copies(void)
{
    enum { SIZE = 4 << 20 };
    char *there = (char *)shmem_malloc(SIZE), *mine = (char *)malloc(SIZE);
    int32_t *signal = (int32_t *)shmem_calloc(1, sizeof *signal);
    shmem_handle_t world = {SHMEM_TEAM_WORLD};

    memset(mine, me + 1, SIZE);
    shmem_putmem_nbi(there, mine, SIZE, right);
    shmem_handle_wait(world, NULL);
    CHECK(all_are(there, SIZE, left + 1));
    shmem_getmem_nbi(mine, there, SIZE, me);
    shmem_quiet();
    CHECK(all_are(mine, SIZE, left + 1));
    shmem_barrier_all();

    memset(mine, 50, SIZE);
    shmem_putmem_signal_nbi(there, mine, SIZE, signal, 1, SHMEM_SIGNAL_SET, right);
    shmem_signal_wait_until(signal, SHMEM_CMP_EQ, 1);
    CHECK(all_are(there, SIZE, 50));
    shmem_barrier_all();

    memset(mine, 60, SIZE);
    non_contiguous_copy_param even_kilobytes = {SIZE / 2048, 1024, 1024, 2048};
    shmemx_put_char_mem_2d_nbi(there, mine, &even_kilobytes, right);
    shmem_fence();
    shmem_int32_p(signal, 2, right);
    shmem_quiet();
    shmem_signal_wait_until(signal, SHMEM_CMP_EQ, 2);
    for (int row = SIZE / 1024; row-- > 0;) CHECK(all_are(there + row * 1024, 1024, row % 2 ? 50 : 60));
    shmem_barrier_all();
    shmem_free(there);
    shmem_free(signal);
    free(mine);
}

/* For 5 ranks. */
static void teams(void)
{
    shmem_team_t even, ends, row, column;
    shmem_team_config_t config = {7};
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, 4, &even) == SHMEM_INVALID_PARAM);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, 3, &even) == 0);
    CHECK(shmem_team_my_pe(even) == (me % 2 ? -1 : me / 2) && (even == SHMEM_TEAM_INVALID) == me % 2);
    if (me % 2 == 0) {
        CHECK(shmem_team_split_strided(even, 0, 2, 2, &ends) == 0);
        CHECK(shmem_team_translate_pe(ends, 1, SHMEM_TEAM_WORLD) == (me == 2 ? -1 : 4));
        CHECK(shmem_team_translate_pe(even, 3, SHMEM_TEAM_WORLD) == -1);
        CHECK(shmem_team_get_config(even, &config) == 0 && config.num_contexts == 0);
        shmem_team_destroy(even);
        CHECK(shmem_team_n_pes(even) == -1);
    }
    int32_t *word = (int32_t *)shmem_calloc(1, sizeof *word);
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, &row, &column) == 0);
    CHECK(shmem_team_n_pes(row) == (me == 4 ? 1 : 2) && shmem_team_my_pe(row) == me % 2);
    int size = shmem_team_n_pes(column), rank = shmem_team_my_pe(column);
    CHECK(size == 3 - me % 2 && rank == me / 2);
    shmem_put_int32_mem_nbi(word, &size, 1, shmem_team_translate_pe(column, (rank + 1) % size, SHMEM_TEAM_WORLD));
    shmem_handle_t handle = {column};
    shmem_handle_wait(handle, NULL);
    CHECK(*word == size);
    shmem_barrier(row);
}

/* Prints a line, and waits for the end of the input. */
static void hold(void)
{
    puts("holding");
    fflush(stdout);
    while (getchar() != EOF) {}
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    const char *action = argv[3];
    me = atoi(argv[1]), n = atoi(argv[2]), left = (me + n - 1) % n, right = (me + 1) % n;
    mask = number("MASK", SHMEM_DATA_OP_MTE);
    int heap = number("HEAP", 8 << 20);
    if (strcmp(action, "again") == 0) {
        CHECK(start(heap + me) == SHMEM_SMEM_ERROR);
        for (int i = 0; i < 3; i++) CHECK(start(heap) == 0 && shmem_finalize() == 0);
    }
    int code = start(heap);
    if (code) return -code;
    if (strcmp(action, "hold") == 0) hold();
    if (strcmp(action, "exit") == 0) shmem_global_exit(7);
    if (strcmp(action, "transfer") == 0) {
        SHMEM_TYPE_FUNC(TRY_TYPE);
        large_copies();
        teams();
    }
    if (strcmp(action, "finalize") != 0) ring();
    return -shmem_finalize();
}
