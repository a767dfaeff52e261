/* Uses what each header promises in every language mode: this file is C99 to C11 and C++11 to C++20. */

#ifdef __cplusplus
/* Programs older than the headers' own linkage blocks do this. */
extern "C" {
#endif
#include <mpp/pshmem.h>
#include <mpp/shmem.h>
#include <mpp/shmemx.h>
#ifdef __cplusplus
}
#endif
#include <pshmem.h>
#include <shmem.h>
#include <shmemx.h>

#include <stdio.h>

#if SHMEM_MAJOR_VERSION != 1 || SHMEM_MINOR_VERSION != 6 || _SHMEM_MINOR_VERSION != 6
#error "the preprocessor cannot see the version"
#endif

/* Programs have these values compiled in. */
#if SHMEM_THREAD_SINGLE != 0 || SHMEM_THREAD_FUNNELED != 1024 || SHMEM_THREAD_SERIALIZED != 2048 || \
    SHMEM_THREAD_MULTIPLE != 4096 || SHMEM_CMP_EQ != 0 || SHMEM_CMP_NE != 1 || SHMEM_CMP_GT != 2 || \
    SHMEM_CMP_GE != 3 || SHMEM_CMP_LT != 4 || SHMEM_CMP_LE != 5 || SHMEM_SIGNAL_SET != 0 || SHMEM_SIGNAL_ADD != 1
#error "a constant has changed"
#endif

static shmem_team_t teams[] = {SHMEM_TEAM_WORLD, SHMEM_TEAM_SHARED, SHMEM_TEAM_INVALID};
static shmem_ctx_t contexts[] = {SHMEM_CTX_DEFAULT, SHMEM_CTX_INVALID};
static long sync_array[_SHMEM_BARRIER_SYNC_SIZE] = {_SHMEM_SYNC_VALUE}, word;
static uint64_t signal_word;

int main(void)
{
    char name[_SHMEM_MAX_NAME_LEN];
    start_pes();
    start_pes(0);
    pstart_pes();
    shmem_info_get_name(name);
    shfree(shrealloc(shmalloc(8), 16));
    shfree(shmemalign(64, 8));
    shmem_set_cache_inv();
    shmem_clear_cache_inv();
    shmem_udcflush();
    shmem_set_cache_line_inv(&word);
    shmem_clear_cache_line_inv(&word);
    shmem_udcflush_line(&word);

    shmem_ctx_long_p(contexts[0], &word, 1, _my_pe());
    shmem_wait(&word, 0);
    shmem_wait_until(&word, _SHMEM_CMP_EQ, 1);
    shmem_signal_set(&signal_word, 1, _my_pe());
    shmem_sync(0, 0, _num_pes(), sync_array);
#if defined(__cplusplus) || __STDC_VERSION__ >= 201112L
    {
        const long *constant = &word;
        shmem_signal_add(contexts[0], &signal_word, shmem_g(constant, _my_pe()) - 1, _my_pe());
        shmem_sync(teams[0]);
    }
#endif
    if (shmem_signal_wait_until(&signal_word, SHMEM_CMP_NE, 0) != 1 || shmem_team_n_pes(teams[0]) != _num_pes())
        shmem_global_exit(1);
    if (_my_pe() == 0)
        printf("%s\nok\n", name);
    return 0;
}
