/* The calls that pass a `long double` by value, which Rust cannot. long_double.rs exports them. */

#include <shmem.h>
#include <string.h>

#pragma GCC visibility push(hidden)

_Static_assert(sizeof(long double) == 16, "LongDouble in long_double.rs has 16 bytes");

void farside_put_long_double(const char *call, void *site, shmem_ctx_t ctx, void *dest, const void *value, int pe);
void farside_get_long_double(const char *call, void *site, shmem_ctx_t ctx, void *value, const void *source, int pe);

/* On x86-64 six of the bytes are padding. Zeros there make equal values equal bytes. */
static void store(void *place, long double value)
{
    memcpy(place, &value, sizeof value);
#ifdef __x86_64__
    memset((char *)place + 10, 0, sizeof value - 10);
#endif
}

static void put(const char *call, void *site, shmem_ctx_t ctx, long double *dest, long double value, int pe)
{
    _Alignas(long double) char bytes[sizeof value];
    store(bytes, value);
    farside_put_long_double(call, site, ctx, dest, bytes, pe);
}

static long double get(const char *call, void *site, shmem_ctx_t ctx, const long double *source, int pe)
{
    long double value;
    farside_get_long_double(call, site, ctx, &value, source, pe);
    return value;
}

void farside_shmem_longdouble_p(long double *dest, long double value, int pe)
{
    put("shmem_longdouble_p", __builtin_return_address(0), SHMEM_CTX_DEFAULT, dest, value, pe);
}

void farside_shmem_ctx_longdouble_p(shmem_ctx_t ctx, long double *dest, long double value, int pe)
{
    put("shmem_ctx_longdouble_p", __builtin_return_address(0), ctx, dest, value, pe);
}

long double farside_shmem_longdouble_g(const long double *source, int pe)
{
    return get("shmem_longdouble_g", __builtin_return_address(0), SHMEM_CTX_DEFAULT, source, pe);
}

long double farside_shmem_ctx_longdouble_g(shmem_ctx_t ctx, const long double *source, int pe)
{
    return get("shmem_ctx_longdouble_g", __builtin_return_address(0), ctx, source, pe);
}
