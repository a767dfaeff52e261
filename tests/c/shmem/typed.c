/*
 * Makes every call in the generated file CASES and checks its effect. Compiles as C and as C++.
 *
 * The checks are untyped: they handle elements through `struct type`, whose functions the compiler
 * derives from the C type. They compare whole buffers, so a write of the wrong width shows too.
 * Contexts and teams number the PEs backwards, so a missing translation shows as well.
 */

#include "check.h"
#include <pshmem.h>

struct type {
    const char *name;
    size_t size;
    void (*set)(void *element, long value);
    int (*equal)(const void *a, const void *b);
    int (*less)(const void *a, const void *b);
    void (*add)(void *total, const void *term);
    void (*multiply)(void *total, const void *factor);
};

#define ARITHMETIC(N, T)                                                                      \
    static int equal_##N(const void *a, const void *b) { return *(const T *)a == *(const T *)b; } \
    static void add_##N(void *a, const void *b) { *(T *)a += *(const T *)b; }                 \
    static void multiply_##N(void *a, const void *b) { *(T *)a *= *(const T *)b; }

#define REAL_TYPE(N, T)                                                                       \
    ARITHMETIC(N, T)                                                                          \
    static void set_##N(void *p, long value) { *(T *)p = (T)value; }                          \
    static int less_##N(const void *a, const void *b) { return *(const T *)a < *(const T *)b; } \
    static const struct type type_##N = {#N, sizeof(T), set_##N, equal_##N, less_##N, add_##N, multiply_##N};

#define COMPLEX_TYPE(N, T)                                                                    \
    ARITHMETIC(N, T)                                                                          \
    static void set_##N(void *p, long value) { __real__ *(T *)p = value, __imag__ *(T *)p = value % 2; } \
    static const struct type type_##N = {#N, sizeof(T), set_##N, equal_##N, NULL, add_##N, multiply_##N};

#define SIZED_TYPE(N, BYTES)                                                                  \
    static void set_##N(void *p, long value) { memset(p, (int)value, BYTES); }                \
    static int equal_##N(const void *a, const void *b) { return !memcmp(a, b, BYTES); }       \
    static const struct type type_##N = {#N, BYTES, set_##N, equal_##N, NULL, NULL, NULL};

/* Every parameter of a typed function, by its name in the header. */
struct arguments {
    shmem_ctx_t ctx;
    shmem_team_t team;
    void *dest, *source, *fetch, *value, *cond, *ivar, *ivars, *cmp_value, *cmp_values, *pWrk;
    size_t nelems, bsize, nblocks, *indices, returned;
    ptrdiff_t dst, sst;
    uint64_t *sig_addr, signal;
    int pe, sig_op, cmp, nreduce, PE_root, PE_start, logPE_stride, PE_size;
    const int *status;
    long *pSync;
};

struct test_case {
    const char *name, *operation;
    const struct type *type;
    int takes_context;
    void (*call)(struct arguments *);
};

#include CASES

enum { WIDEST = 16, UNTOUCHED = 99 };

static const struct test_case *current;
static const struct type *type;
static struct arguments args;
static size_t slots;
static void *source, *dest, *expected, *scratch;
static shmem_team_t backwards;
static shmem_ctx_t backwards_ctx;
static uint64_t signal_word;
static long sync_array[SHMEM_SYNC_SIZE];

static void *at(void *buffer, size_t index) { return (char *)buffer + index * type->size; }
static int is(const char *operation) { return !strcmp(current->operation, operation); }
static int has(const char *part) { return strstr(current->operation, part) != NULL; }

/* One of a few private elements, holding `value`. */
static void *element(size_t which, long value)
{
    type->set(at(scratch, which), value);
    return at(scratch, which);
}

/* Element `index` of PE `pe`'s source: both signs, and small enough for a product to be exact. */
static long pattern(int pe, size_t index)
{
    long value = (long)(scramble((uint64_t)pe << 32 | index) % 101) - 50;
    return has("prod") ? value % 2 + 2 * (pe == (int)index) + (value % 2 == 0) : value;
}

static void expect(size_t index, long value) { type->set(at(expected, index), value); }

static void fill_buffers(void)
{
    for (size_t i = 0; i < slots; i++) {
        type->set(at(source, i), pattern(me, i));
        type->set(at(dest, i), UNTOUCHED);
        expect(i, UNTOUCHED);
    }
}

static void compare_dest(void)
{
    for (size_t i = 0; i < slots; i++)
        CHECK(type->equal(at(dest, i), at(expected, i)));
}

/* Makes a one-sided call, once every PE is ready, and waits until every PE's has finished. */
static void call_one_sided(void)
{
    shmem_barrier_all();
    current->call(&args);
    shmem_ctx_quiet(current->takes_context ? backwards_ctx : SHMEM_CTX_DEFAULT);
    shmem_sync_all();
}

static void check_transfer(void)
{
    int single = is("p") || is("g"), strided = current->operation[0] == 'i';
    int from = is("g") || has("get") ? right : left;
    args.dst = 4, args.sst = 3, args.bsize = 2, args.nblocks = args.nelems = 3;
    args.value = source, args.fetch = dest;
    args.sig_addr = &signal_word, args.signal = 5;
    args.sig_op = has("nbi") ? SHMEM_SIGNAL_ADD : SHMEM_SIGNAL_SET;
    signal_word = 2;
    for (size_t block = 0; block < (single ? 1u : 3u); block++)
        for (size_t i = 0; i < (has("ib") ? 2u : 1u); i++)
            expect(block * (strided ? 4 : 1) + i, pattern(from, block * (strided ? 3 : 1) + i));
    call_one_sided();
    compare_dest();
    CHECK(signal_word == (!has("signal") ? 2u : has("nbi") ? 7u : 5u));
}

static void check_atomic(void)
{
    const long old = -6 - me, theirs = -6 - right, sent = 12 + me, operand = 12 + left, unfetched = 77;
    int compares = has("compare") || is("cswap");
    int reads = is("fetch") || is("atomic_fetch") || is("atomic_fetch_nbi");
    int fetches = has("fetch") || has("swap") || is("finc") || is("fadd");
    for (int matches = 1; matches >= !compares; matches--) {
        type->set(dest, old);
        if (has("add") || has("inc")) {
            expect(0, old);
            type->add(expected, element(0, has("inc") ? 1 : operand));
        } else if (has("_and") || has("_or") || has("_xor")) {
            expect(0, has("_and") ? old & operand : has("_or") ? old | operand : old ^ operand);
        } else {
            expect(0, reads || !matches ? old : operand);
        }
        args.source = dest;
        args.value = element(0, sent);
        args.cond = element(1, matches ? theirs : 3);
        args.fetch = element(2, unfetched);
        call_one_sided();
        compare_dest();
        CHECK(type->equal(args.fetch, element(3, fetches ? theirs : unfetched)));
    }
}

static int holds(const void *value, int cmp, const void *against)
{
    int less = type->less(value, against), equal = type->equal(value, against);
    const int answers[] = {equal, !equal, !less && !equal, !less, less, less || equal};
    return answers[cmp];
}

static void check_single_wait(void)
{
    const long values[] = {-3, 0, 4};
    args.ivar = dest;
    for (int cmp = SHMEM_CMP_EQ; cmp <= SHMEM_CMP_LE; cmp++)
        for (size_t i = 0; i < COUNT(values) * COUNT(values); i++) {
            type->set(dest, values[i / COUNT(values)]);
            args.cmp = is("wait") ? SHMEM_CMP_NE : cmp;
            args.cmp_value = element(0, values[i % COUNT(values)]);
            int satisfied = holds(dest, args.cmp, args.cmp_value);
            if (satisfied || is("test"))
                current->call(&args);
            CHECK(!is("test") || args.returned == (size_t)satisfied);
        }
    if (is("test"))
        return;
    /* A wait must not return before the value has come. */
    type->set(dest, 4);
    args.cmp = SHMEM_CMP_NE, args.cmp_value = element(0, 4);
    shmem_barrier_all();
    if (me == 0)
        nap_ms(2), shmem_putmem(dest, element(1, 5), type->size, right);
    current->call(&args);
    CHECK(type->equal(dest, element(1, 5)));
    if (me != 0)
        shmem_putmem(dest, element(1, 5), type->size, right);
}

static void check_array_wait(void)
{
    enum { LENGTH = 4 };
    size_t indices[LENGTH];
    int status[LENGTH];
    args.ivars = dest, args.nelems = LENGTH, args.indices = indices;
    args.cmp_value = args.cmp_values = source;
    for (int round = 0; round < 60; round++) {
        int included = 0, met = 0, meets[LENGTH];
        args.cmp = round % 6;
        args.status = round % 5 ? status : NULL;
        for (size_t i = 0; i < LENGTH; i++) {
            type->set(at(dest, i), (long)draw(3) - 1);
            type->set(at(source, i), (long)draw(3) - 1);
            status[i] = args.status && draw(2);
            meets[i] = !status[i] && holds(at(dest, i), args.cmp, at(source, has("vector") ? i : 0));
            included += !status[i];
            met += meets[i];
        }
        if (has("wait") && (has("all") ? met < included : included && !met))
            continue;
        current->call(&args);
        if (has("test_all")) {
            CHECK(args.returned == (size_t)(met == included));
        } else if (has("any")) {
            CHECK(met ? args.returned < LENGTH && meets[args.returned] : args.returned == SIZE_MAX);
        } else if (has("some")) {
            CHECK(args.returned == (size_t)met);
            for (size_t i = 0; i < args.returned; i++)
                CHECK(indices[i] < LENGTH && meets[indices[i]]-- == 1);
        }
    }
}

static void combine(void *total, const void *term)
{
    if (has("sum"))
        type->add(total, term);
    else if (has("prod"))
        type->multiply(total, term);
    else if (has("max") || has("min"))
        memmove(total, (has("max") ? type->less(total, term) : type->less(term, total)) ? term : total, type->size);
    else
        for (size_t i = 0; i < type->size; i++) {
            unsigned char *a = (unsigned char *)total + i, b = ((const unsigned char *)term)[i];
            *a = has("and") ? *a & b : has("xor") ? *a ^ b : *a | b;
        }
}

static void check_collective(void)
{
    int active_set = has("to_all") || !strcmp(type->name, "32") || !strcmp(type->name, "64");
    int mine = active_set ? me : npes - 1 - me;
    size_t filled = 0;
    args.nelems = is("collect") ? (size_t)(me + 1) % 3 : 3;
    args.nreduce = 3, args.dst = 2, args.sst = 3, args.PE_root = npes / 2, args.PE_size = npes;
    args.pSync = sync_array, args.pWrk = at(dest, slots - SHMEM_REDUCE_MIN_WRKDATA_SIZE);
    for (int rank = 0; rank < npes; rank++) {
        int pe = active_set ? rank : npes - 1 - rank;
        for (size_t i = 0; i < (is("collect") ? (size_t)(pe + 1) % 3 : 3); i++) {
            if (is("broadcast")) {
                if (rank == args.PE_root && !(active_set && rank == mine))
                    expect(i, pattern(pe, i));
            } else if (has("collect")) {
                expect(filled++, pattern(pe, i));
            } else if (has("alltoall")) {
                int strided = is("alltoalls");
                expect(filled++ * (strided ? 2 : 1), pattern(pe, (mine * 3 + i) * (strided ? 3 : 1)));
            } else if (rank == 0) {
                expect(i, has("exscan") && mine == 0 ? 0 : pattern(pe, i));
            } else if (!has("scan") || rank < mine + has("inscan")) {
                combine(at(expected, i), element(0, pattern(pe, i)));
            }
        }
    }
    args.returned = !active_set;
    shmem_sync_all();
    current->call(&args);
    CHECK(args.returned == 0);
    compare_dest();
}

static void check_case(void)
{
    if (has("broadcast") || has("collect") || has("alltoall") || has("reduce") || has("to_all") || has("scan"))
        check_collective();
    else if (has("_all") || has("_any") || has("_some"))
        check_array_wait();
    else if (is("wait") || is("wait_until") || is("test"))
        check_single_wait();
    else if (is("p") || is("g") || has("put") || has("get"))
        check_transfer();
    else
        check_atomic();
}

int main(void)
{
    begin();
    slots = 9 * (size_t)npes + 8 + SHMEM_REDUCE_MIN_WRKDATA_SIZE;
    source = shmem_malloc(slots * WIDEST);
    dest = shmem_malloc(slots * WIDEST);
    expected = malloc(slots * WIDEST);
    scratch = malloc(4 * WIDEST);
    CHECK(!shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, -1, npes, NULL, 0, &backwards));
    CHECK(!shmem_team_create_ctx(backwards, 0, &backwards_ctx));
    for (current = cases; current < cases + COUNT(cases); current++) {
        type = current->type;
        DOING("%s with %s%s", current->name, type->name, current->takes_context ? " and a context" : "");
        memset(&args, 0, sizeof args);
        args.ctx = backwards_ctx, args.team = backwards, args.dest = dest, args.source = source;
        args.pe = current->takes_context ? npes - 1 - right : right;
        fill_buffers();
        check_case();
    }
    if (me == 0)
        printf("%zu cases\n", (size_t)(current - cases));
    return end();
}
