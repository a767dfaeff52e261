/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/* The host interface of Ascend SHMEM, on CPUs. The manual's ascend.md describes it. */

#ifndef FARSIDE_SHMEM_API_H
#define FARSIDE_SHMEM_API_H

#ifdef FARSIDE_SHMEM_H
#error "shmem_api.h and shmem.h give the same names different meanings: include only one in a file"
#else

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Constants
 */

#define SHMEM_HOST_API __attribute__((visibility("default")))

#define SHMEM_MAJOR_VERSION 1
#define SHMEM_MINOR_VERSION 1
#define SHMEM_VENDOR_MAJOR_VER 1
#define SHMEM_VENDOR_MINOR_VER 1
#define SHMEM_VENDOR_PATCH_VER 1
#define SHMEM_MAX_NAME_LEN 256
#define SHMEM_MAX_IP_PORT_LEN 64
#define SHMEM_UNIQUE_ID_INNER_LEN 60
#define SHMEM_UNIQUEID_VERSION 65600
#define SHMEM_UNIQUEID_INITIALIZER {SHMEM_UNIQUEID_VERSION, {0}}

/* FUNC(name, type) for each element type, with semicolons between. */
#define SHMEM_TYPE_FUNC(FUNC)                                                                     \
    FUNC(float, float); FUNC(double, double);                                                     \
    FUNC(int8, int8_t); FUNC(int16, int16_t); FUNC(int32, int32_t); FUNC(int64, int64_t);         \
    FUNC(uint8, uint8_t); FUNC(uint16, uint16_t); FUNC(uint32, uint32_t); FUNC(uint64, uint64_t); \
    FUNC(char, char)

typedef enum shmem_error_code_t {
    SHMEM_SUCCESS = 0,
    SHMEM_INVALID_PARAM = -1,
    SHMEM_INVALID_VALUE = -2,
    SHMEM_SMEM_ERROR = -3,
    SHMEM_INNER_ERROR = -4,
    SHMEM_NOT_INITED = -5
} shmem_error_code_t;

typedef enum shmem_init_status_t {
    SHMEM_STATUS_NOT_INITIALIZED = 0,
    SHMEM_STATUS_SHM_CREATED = 1,
    SHMEM_STATUS_IS_INITIALIZED = 2,
    SHMEM_STATUS_INVALID = INT_MAX
} shmem_init_status_t;

#if defined(__cplusplus) && __cplusplus >= 201103L
enum shmem_transport_t : uint8_t { SHMEM_TRANSPORT_MTE = 1, SHMEM_TRANSPORT_ROCE = 2 };
#else
typedef uint8_t shmem_transport_t;
enum { SHMEM_TRANSPORT_MTE = 1, SHMEM_TRANSPORT_ROCE = 2 };
#endif

typedef enum shmemi_op_t {
    SHMEMI_OP_PUT,
    SHMEMI_OP_P,
    SHMEMI_OP_PUT_SIGNAL,
    SHMEMI_OP_GET,
    SHMEMI_OP_G
} shmemi_op_t;

typedef enum shmem_team_index_t { SHMEM_TEAM_INVALID = -1, SHMEM_TEAM_WORLD = 0 } shmem_team_index_t;

/* Combine with |. */
typedef enum data_op_engine_type_t {
    SHMEM_DATA_OP_MTE = 1,  /* loads and stores, inside a host */
    SHMEM_DATA_OP_SDMA = 2, /* the same, with a thread for large non-blocking copies */
    SHMEM_DATA_OP_ROCE = 4  /* the network */
} data_op_engine_type_t;

enum { SHMEM_SIGNAL_SET, SHMEM_SIGNAL_ADD };
enum { SHMEM_CMP_EQ, SHMEM_CMP_NE, SHMEM_CMP_GT, SHMEM_CMP_GE, SHMEM_CMP_LT, SHMEM_CMP_LE };

/*
 * Types
 */

typedef int shmem_team_t;
typedef void *aclrtStream;

/* Timeouts are in seconds. */
typedef struct shmem_init_optional_attr_t {
    int version;
    data_op_engine_type_t data_op_engine_type;
    uint32_t shm_init_timeout;          /* for all ranks to arrive */
    uint32_t shm_create_timeout;        /* for each step in making the heap */
    uint32_t control_operation_timeout; /* for all ranks to end init, and to begin finalize */
} shmem_init_optional_attr_t;

typedef struct shmem_init_attr_t {
    int my_rank;
    int n_ranks;
    char ip_port[SHMEM_MAX_IP_PORT_LEN];
    uint64_t local_mem_size;
    shmem_init_optional_attr_t option_attr;
} shmem_init_attr_t;

typedef struct shmem_uniqueid_t {
    int32_t version;
    char internal[SHMEM_UNIQUE_ID_INNER_LEN];
} shmem_uniqueid_t;

/* `repeat` rows of `length` elements, whose starts are `src_ld` and `dst_ld` elements apart. */
typedef struct non_contiguous_copy_param {
    uint32_t repeat;
    uint32_t length;
    uint32_t src_ld;
    uint32_t dst_ld;
} non_contiguous_copy_param;

typedef struct shmem_handle_t {
    shmem_team_t team_id;
} shmem_handle_t;

typedef struct shmem_team_config_t {
    int num_contexts;
} shmem_team_config_t;

/*
 * Names that OpenSHMEM also has
 */

#define shmem_align shmem_api_align
#define shmem_barrier shmem_api_barrier
#define shmem_barrier_all shmem_api_barrier_all
#define shmem_calloc shmem_api_calloc
#define shmem_fence shmem_api_fence
#define shmem_finalize shmem_api_finalize
#define shmem_free shmem_api_free
#define shmem_getmem shmem_api_getmem
#define shmem_getmem_nbi shmem_api_getmem_nbi
#define shmem_global_exit shmem_api_global_exit
#define shmem_info_get_name shmem_api_info_get_name
#define shmem_info_get_version shmem_api_info_get_version
#define shmem_malloc shmem_api_malloc
#define shmem_my_pe shmem_api_my_pe
#define shmem_n_pes shmem_api_n_pes
#define shmem_ptr shmem_api_ptr
#define shmem_putmem shmem_api_putmem
#define shmem_putmem_nbi shmem_api_putmem_nbi
#define shmem_putmem_signal shmem_api_putmem_signal
#define shmem_putmem_signal_nbi shmem_api_putmem_signal_nbi
#define shmem_quiet shmem_api_quiet
#define shmem_signal_wait_until shmem_api_signal_wait_until
#define shmem_team_destroy shmem_api_team_destroy
#define shmem_team_get_config shmem_api_team_get_config
#define shmem_team_my_pe shmem_api_team_my_pe
#define shmem_team_n_pes shmem_api_team_n_pes
#define shmem_team_split_2d shmem_api_team_split_2d
#define shmem_team_split_strided shmem_api_team_split_strided
#define shmem_team_translate_pe shmem_api_team_translate_pe

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Starting and ending
 */

/* Decrypts a key's password. The last argument brings the buffer's size and takes the length. */
#ifdef __cplusplus
typedef int (*shmem_decrypt_handler)(const char *cipherText, size_t cipherTextLen, char *plainText, size_t &plainTextLen);
#else
typedef int (*shmem_decrypt_handler)(const char *cipherText, size_t cipherTextLen, char *plainText, size_t *plainTextLen);
#endif

int shmem_set_attr(int my_rank, int n_ranks, uint64_t local_mem_size, const char *ip_port, shmem_init_attr_t **attributes);
int shmem_set_data_op_engine_type(shmem_init_attr_t *attributes, data_op_engine_type_t value);
int shmem_set_timeout(shmem_init_attr_t *attributes, uint32_t value);
int32_t shmem_set_conf_store_tls(bool enable, const char *tls_info, uint32_t tls_info_len);
int32_t shmem_set_config_store_tls_key(const char *tls_pk, uint32_t tls_pk_len, const char *tls_pk_pw, uint32_t tls_pk_pw_len, shmem_decrypt_handler handler);
int shmem_init_attr(shmem_init_attr_t *attributes);
int shmem_get_uniqueid(shmem_uniqueid_t *uid);
/* This is the whole init: no shmem_init_attr follows. */
int shmem_set_attr_uniqueid_args(int rank_id, int nranks, const shmem_uniqueid_t *uid, shmem_init_attr_t *attr);
int shmem_init_status(void);
int shmem_finalize(void);
__attribute__((__noreturn__)) void shmem_global_exit(int status);
void shmem_info_get_version(int *major, int *minor);
void shmem_info_get_name(char *name);
/* 0 is debug, 1 info, 2 warn, 3 error and 4 fatal. */
int32_t shmem_set_log_level(int level);
int32_t shmem_set_extern_logger(void (*func)(int level, const char *msg));

/*
 * The heap
 */

void *shmem_malloc(size_t size);
void *shmem_calloc(size_t count, size_t size);
void *shmem_align(size_t alignment, size_t size);
void shmem_free(void *ptr);
void *shmem_ptr(const void *ptr, int pe);

/*
 * Teams
 */

int shmem_my_pe(void);
int shmem_n_pes(void);
int shmem_team_my_pe(shmem_team_t team);
int shmem_team_n_pes(shmem_team_t team);
int shmem_team_split_strided(shmem_team_t parent, int start, int stride, int size, shmem_team_t *new_team);
int shmem_team_split_2d(shmem_team_t parent, int x_range, shmem_team_t *x_team, shmem_team_t *y_team);
int shmem_team_translate_pe(shmem_team_t src_team, int pe, shmem_team_t dst_team);
int shmem_team_get_config(shmem_team_t team, shmem_team_config_t *config);
void shmem_team_destroy(shmem_team_t team);

/*
 * Transfers. A signal is an aligned word of 32 bits, whatever its pointer's type.
 */

void shmem_putmem(void *dst, const void *src, size_t bytes, int32_t pe);
void shmem_putmem_nbi(void *dst, const void *src, size_t bytes, int32_t pe);
void shmem_getmem(void *dst, const void *src, size_t bytes, int32_t pe);
void shmem_getmem_nbi(void *dst, const void *src, size_t bytes, int32_t pe);
void shmem_putmem_signal(void *dst, const void *src, size_t bytes, void *sig_addr, int32_t signal, int sig_op, int pe);
void shmem_putmem_signal_nbi(void *dst, const void *src, size_t bytes, void *sig_addr, int32_t signal, int sig_op, int pe);

#define FARSIDE_TYPED(N, T)                                                                                                              \
    void shmem_api_##N##_p(T *dst, T value, int pe);                                                                                     \
    T shmem_api_##N##_g(const T *src, int32_t pe);                                                                                       \
    static __inline__ __attribute__((__unused__)) void shmem_##N##_p(T *dst, T value, int pe) { shmem_api_##N##_p(dst, value, pe); }     \
    static __inline__ __attribute__((__unused__)) T shmem_##N##_g(const T *src, int32_t pe) { return shmem_api_##N##_g(src, pe); }       \
    void shmem_put_##N##_mem(T *dst, const T *src, size_t nelems, int pe);                                                               \
    void shmem_put_##N##_mem_nbi(T *dst, const T *src, size_t nelems, int pe);                                                           \
    void shmem_get_##N##_mem(T *dst, const T *src, size_t nelems, int pe);                                                               \
    void shmem_get_##N##_mem_nbi(T *dst, const T *src, size_t nelems, int pe);                                                           \
    void shmem_put_##N##_mem_signal(T *dst, const T *src, size_t nelems, void *sig_addr, int32_t signal, int sig_op, int pe);            \
    void shmem_put_##N##_mem_signal_nbi(T *dst, const T *src, size_t nelems, void *sig_addr, int32_t signal, int sig_op, int pe);        \
    void shmemx_put_##N##_mem_2d(T *dst, const T *src, const non_contiguous_copy_param *params, int pe);                                 \
    void shmemx_put_##N##_mem_2d_nbi(T *dst, const T *src, const non_contiguous_copy_param *params, int pe);                             \
    void shmemx_get_##N##_mem_2d(T *dst, const T *src, const non_contiguous_copy_param *params, int pe);                                 \
    void shmemx_get_##N##_mem_2d_nbi(T *dst, const T *src, const non_contiguous_copy_param *params, int pe)
SHMEM_TYPE_FUNC(FARSIDE_TYPED);
#undef FARSIDE_TYPED

/*
 * Order and completion
 */

void shmem_fence(void);
void shmem_quiet(void);
void shmem_barrier(shmem_team_t team);
void shmem_barrier_all(void);
/* A barrier over handle.team_id. The stream is not used. */
void shmem_handle_wait(shmem_handle_t handle, aclrtStream stream);
int32_t shmem_signal_wait_until(const int32_t *sig_addr, int cmp, int32_t value);

#ifdef __cplusplus
}

extern "C++" inline data_op_engine_type_t operator|(data_op_engine_type_t a, data_op_engine_type_t b) {
    return static_cast<data_op_engine_type_t>(static_cast<int>(a) | static_cast<int>(b));
}
#endif

#endif
#endif
