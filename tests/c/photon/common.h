/* What Photon's tests share. OpenSHMEM, in the same process, gives them barriers and carries keys. */
#define _GNU_SOURCE
#include <photon.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define OK(call) CHECK((call) == PHOTON_OK)
#define FAILS(call) CHECK((call) == PHOTON_ERROR)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { NO_LCE = PHOTON_REQ_PWC_NO_LCE, NO_RCE = PHOTON_REQ_PWC_NO_RCE, ANY = PHOTON_ANY_SOURCE };
enum { LOCAL = PHOTON_PROBE_EVQ, REMOTE = PHOTON_PROBE_LEDGER };

static int me, ranks, left, right;

static inline void fail(const char *condition, int line) {
    fprintf(stderr, "rank %d: line %d: %s\n", me, line, condition);
    _exit(1);
}

static inline photon_cid value(uint64_t number) { return (photon_cid){.u64 = number}; }

/* The defaults, with each argument of the form FIELD=VALUE applied. FIELD@RANK is for one rank. */
static inline struct photon_config_t configure(int argc, char **argv) {
    struct photon_config_t c = {.address = -1, .nproc = -1, .meta_exch = -1, .backend = -1, .coll = -1};
    memset(&c.cap, -1, sizeof c.cap);
    c.ibv.use_cma = c.ibv.use_ud = c.ibv.num_srq = c.ugni.bte_thresh = -1;
    c.forwarder.use_forwarder = c.attr.comp_order = -1;
    c.forwarder.forwarder_eids = (char **)8;
    for (int i = 1; i < argc; i++) {
        char name[64], *text = strchr(argv[i], '=');
        int rank = me;
        if (!text++ || sscanf(argv[i], "%63[^@=]@%d", name, &rank) < 1 || rank != me) continue;
#define FIELD(field, given) else if (strcmp(name, #field) == 0) c.field = given;
#define NUMBER(field) FIELD(field, atoi(text))
#define TEXT(field) FIELD(field, text)
        NUMBER(address) NUMBER(nproc) NUMBER(meta_exch) NUMBER(backend) NUMBER(coll) TEXT(comm)
        TEXT(ibv.eth_dev) TEXT(ibv.ib_dev) NUMBER(ibv.use_cma) NUMBER(ibv.use_ud) NUMBER(ibv.num_srq)
        TEXT(ibv.ud_gid_prefix) TEXT(ugni.eth_dev) NUMBER(ugni.bte_thresh)
        TEXT(fi.eth_dev) TEXT(fi.domain) TEXT(fi.node) TEXT(fi.service) TEXT(fi.provider)
        NUMBER(forwarder.use_forwarder) NUMBER(attr.comp_order)
        NUMBER(cap.max_cid_size) NUMBER(cap.eager_buf_size) NUMBER(cap.pwc_buf_size) NUMBER(cap.small_msg_size)
        NUMBER(cap.small_pwc_size) NUMBER(cap.ledger_entries) NUMBER(cap.max_rd) NUMBER(cap.default_rd)
        NUMBER(cap.num_cq) NUMBER(cap.use_rcq)
        else CHECK(!"the field exists");
    }
    return c;
}

static inline void start_shmem(void) {
    shmem_init();
    me = shmem_my_pe(), ranks = shmem_n_pes();
    left = (me + ranks - 1) % ranks, right = (me + 1) % ranks;
}

/* Returns the result of photon_init. */
static inline int start(int argc, char **argv) {
    start_shmem();
    struct photon_config_t config = configure(argc, argv);
    int result = photon_init(&config);
    CHECK(result != PHOTON_OK || (config.address == me && config.nproc == ranks));
    return result;
}

static inline struct photon_buffer_t registered(void *memory, size_t size) {
    const struct photon_buffer_priv_t *key;
    OK(photon_register_buffer(memory, size));
    OK(photon_get_buffer_private(memory, size, &key));
    return (struct photon_buffer_t){(uintptr_t)memory, size, *key};
}

/* Collective: the buffer that `rank` passes. */
static inline struct photon_buffer_t buffer_of(int rank, struct photon_buffer_t mine) {
    static struct photon_buffer_t shown;
    shown = mine;
    shmem_barrier_all();
    shmem_getmem(&mine, &shown, sizeof mine, rank);
    shmem_barrier_all();
    return mine;
}

static inline struct photon_buffer_t at(struct photon_buffer_t buffer, size_t offset) {
    buffer.addr += offset;
    return buffer;
}

/* The next event's ID, which must come from `source` unless that is ANY. */
static inline photon_cid await(int kind, int source) {
    photon_cid id;
    int found = 0, from = ANY;
    while (!found) OK(photon_probe_completion(source, &found, NULL, &id, &from, NULL, kind));
    CHECK(source == ANY || from == source);
    return id;
}

/* Takes the events that are there, and returns their number. */
static inline int take_all(int kind, int source) {
    int count = 0;
    for (int found = 1; found; count += found) OK(photon_probe_completion(source, &found, NULL, NULL, NULL, NULL, kind));
    return count;
}

static inline void notify(int rank, uint64_t id, int flags) {
    OK(photon_put_with_completion(rank, 0, NULL, NULL, value(id), value(id), flags));
}

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline void run_scenario(const struct scenario *all, size_t count, const char *name) {
    size_t index = 0;
    while (index < count && strcmp(all[index].name, name) != 0) index++;
    CHECK(index < count);
    all[index].run();
    shmem_barrier_all();
}
