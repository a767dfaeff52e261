/* Usage: alone ADDRESS. What one rank can show: layouts, error codes, the log and the heap. */

#include <dirent.h>
#include <shmem_api.h>
#include <string.h>

#include "check.h"

_Static_assert(sizeof(shmem_init_attr_t) == 104 && offsetof(shmem_init_attr_t, option_attr) == 80, "");
_Static_assert(sizeof(shmem_init_optional_attr_t) == 20 && sizeof(shmem_transport_t) == 1, "");
_Static_assert(SHMEM_UNIQUEID_VERSION == (1 << 16) + sizeof(shmem_uniqueid_t), "");

static int logged[5], statuses;
static char last[1024];

static void logger(int level, const char *message)
{
    logged[level]++;
    statuses |= 1 << shmem_init_status();
    snprintf(last, sizeof last, "%s", message);
}

static int entries(const char *path)
{
    int count = 0;
    DIR *directory = opendir(path);
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static int init(int rank, int size, uint64_t heap, const char *address)
{
    shmem_init_attr_t *attributes;
    CHECK(shmem_set_attr(rank, size, heap, address, &attributes) == 0);
    CHECK(shmem_set_data_op_engine_type(attributes, SHMEM_DATA_OP_MTE | SHMEM_DATA_OP_SDMA) == 0);
    return shmem_init_attr(attributes);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const char *address = argv[1];
    shmem_init_attr_t *a;
    shmem_uniqueid_t id = SHMEM_UNIQUEID_INITIALIZER;
    char name[SHMEM_MAX_NAME_LEN];
    int major, minor;

    CHECK(shmem_set_extern_logger(logger) == 0);
    CHECK(shmem_set_extern_logger(NULL) == SHMEM_INVALID_PARAM && logged[3] == 1);
    CHECK(shmem_set_log_level(4) == 0 && shmem_finalize() == SHMEM_NOT_INITED && logged[3] == 1);
    CHECK(shmem_set_log_level(5) == SHMEM_INVALID_VALUE && shmem_set_log_level(1) == 0);
    CHECK(shmem_my_pe() == -1 && shmem_n_pes() == -1 && !shmem_malloc(1));
    shmem_info_get_version(&major, &minor);
    shmem_info_get_name(name);
    CHECK(major == 1 && minor == 1 && strcmp(name, "SHMEM v1.1.1") == 0);

    CHECK(shmem_set_attr(0, 1, 1, address, NULL) == SHMEM_INVALID_PARAM);
    CHECK(shmem_set_attr(0, 16385, 1, address, &a) == SHMEM_INVALID_VALUE);
    CHECK(shmem_set_attr(0, 1, 1, "", &a) == SHMEM_INVALID_VALUE);
    CHECK(shmem_set_attr(0, 1, 1, NULL, &a) == 0 && a->option_attr.version == 65640);
    CHECK(a->option_attr.data_op_engine_type == SHMEM_DATA_OP_MTE && a->option_attr.shm_create_timeout == 120);
    CHECK(shmem_set_timeout(a, 0) == SHMEM_INVALID_VALUE);
    CHECK(shmem_set_data_op_engine_type(a, 8) == SHMEM_INVALID_VALUE);
    CHECK(shmem_set_attr_uniqueid_args(0, 1, &id, a) == SHMEM_INVALID_PARAM && strstr(last, "blank"));
    CHECK(shmem_get_uniqueid(&id) == 0 && shmem_set_attr_uniqueid_args(0, 2, &id, a) == SHMEM_INVALID_PARAM);
    id.version++;
    CHECK(shmem_set_attr_uniqueid_args(0, 1, &id, a) == SHMEM_INVALID_PARAM && strstr(last, "version"));
    CHECK(shmem_init_attr(NULL) == SHMEM_INVALID_PARAM && init(1, 1, 1, address) == SHMEM_INVALID_PARAM);
    CHECK(init(-1, 1, 1, address) == SHMEM_INVALID_VALUE && init(0, 1, 0, address) == SHMEM_INVALID_VALUE);

    CHECK(init(0, 1, 1, address) == SHMEM_SMEM_ERROR);
    CHECK(strstr(last, "give certificates") && strstr(last, "turn TLS off"));
    CHECK(shmem_set_conf_store_tls(false, NULL, 0) == 0);
    CHECK(init(0, 1, 1, "127.0.0.1:2000") == SHMEM_SMEM_ERROR && strstr(last, "tcp://HOST:PORT"));
    CHECK(init(1, 2, 1, "tcp://127.0.0.1:70000") == SHMEM_SMEM_ERROR && strstr(last, "1025 to 65535"));
    CHECK(init(0, 1, 1, "tcp://[::1]:2000") == SHMEM_SMEM_ERROR && strstr(last, "tcp6:// for IPv6"));

    int files = entries("/proc/self/fd");
    CHECK(init(0, 1, 4096, address) == 0 && statuses == 7 && logged[0] == 0 && logged[1] == 2);
    CHECK(init(0, 1, 4096, address) == SHMEM_INNER_ERROR);
    CHECK(!shmem_malloc(0) && !shmem_align(3, 16) && !shmem_malloc(4097));
    int32_t *all = shmem_malloc(4096);
    CHECK(all && !shmem_malloc(1) && shmem_ptr(all, 0) == all && !shmem_ptr(all, 1) && !shmem_ptr(name, 0));
    memset(all, 1, 4096);
    CHECK(shmem_int32_g(all, 1) == 0 && strstr(last, "shmem_int32_g: PE 1 does not exist"));
    shmem_putmem(name, all, 4, 0);
    CHECK(strstr(last, "shmem_putmem: address"));
    shmem_free(all);
    all = shmem_calloc(1024, 4);
    CHECK(all && all[1023] == 0);

    shmem_team_t team;
    for (int i = 1; i < 2048; i++) CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 1, &team) == 0);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 1, &team) == SHMEM_INNER_ERROR);
    CHECK(shmem_finalize() == 0 && shmem_init_status() == SHMEM_STATUS_NOT_INITIALIZED);
    /* A check leaves one open, through which the process's libraries find each other. */
    CHECK(entries("/proc/self/fd") == files + (getenv("FARSIDE_CHECK") != NULL));
    return 0;
}
