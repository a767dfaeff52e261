/* What the parts of the stress program share. */

#ifndef SOAK_H
#define SOAK_H

#include <shmem.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(w, condition) ((condition) ? (void)0 : failed(w, __FILE__, __LINE__, #condition))

/* A plot is large enough for the transfers that bypass frames. */
enum { THREADS = 3, MOST_PES = 8, PLOT = 96 << 10, WORDS = PLOT / 8 };

extern int me, npes;

/* One thread's state. The workers of one number on all PEs make their collective calls together. */
struct worker {
    int number;
    /* Two random streams. Every PE draws the same numbers from `common`. */
    uint64_t own, common;
    const char *volatile doing;
    shmem_team_t team;
    /* Private memory, each of PLOT bytes. */
    uint64_t *in, *out;
};

struct action {
    const char *name;
    void (*run)(struct worker *);
    int weight;
    bool is_collective;
};

/* One interface's share of the program. The main thread calls the three hooks for each worker. */
struct part {
    void (*start)(struct worker *);
    /* Completes the round's operations, and compares all memory with the model. */
    void (*audit)(struct worker *);
    void (*stop)(struct worker *);
    const struct action *actions;
    size_t count;
};

extern const struct part one_sided, collectives, mpi, photon;

/* Memory with a plot for each PE. Only one worker writes a plot, so it knows what is there. */
struct field {
    uint8_t *memory;
    /* What this worker has written to its plot on each PE. */
    uint8_t (*model)[PLOT];
};

/* Part of a plot. */
struct span {
    int pe;
    size_t offset, size;
};

_Noreturn void failed(const struct worker *w, const char *file, int line, const char *condition);

void open_field(struct field *field, void *memory);
/* Collective, once all writes are complete. */
void audit_field(struct worker *w, const struct field *field);
/* Collective. */
uint64_t sum_of(uint64_t value);

/* SplitMix64. */
static inline uint64_t next(uint64_t *stream)
{
    uint64_t x = *stream += 0x9e3779b97f4a7c15u;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

static inline size_t below(uint64_t *stream, size_t bound)
{
    return next(stream) % bound;
}

/* From 1 to `most`, with each order of magnitude about as likely. */
static inline size_t any_size(uint64_t *stream, size_t most)
{
    size_t bound = most >> below(stream, 64 - __builtin_clzll(most));
    return 1 + below(stream, bound);
}

/* Half of the spans crowd the start of the plot, so that a misordered write shows. */
static inline struct span any_span(struct worker *w)
{
    struct span span = {.pe = below(&w->own, npes), .size = any_size(&w->own, PLOT - 64)};
    span.offset = below(&w->own, below(&w->own, 2) ? 64 : PLOT - span.size);
    return span;
}

/* Word `index` of the data that `pe` makes from `key`. */
static inline uint64_t word_of(uint64_t key, int pe, size_t index)
{
    return (key + pe * 0x632be59bd9b4e019u) * (2 * index + 1);
}

/* Fills whole words. */
static inline void fill(uint64_t *words, size_t bytes, uint64_t key, int pe)
{
    for (size_t i = 0; i * 8 < bytes; i++)
        words[i] = word_of(key, pe, i);
}

static inline bool is_filled(const void *data, size_t bytes, uint64_t key, int pe)
{
    for (size_t i = 0; i * 8 < bytes; i++) {
        uint64_t word = word_of(key, pe, i);
        if (memcmp((const char *)data + i * 8, &word, bytes - i * 8 < 8 ? bytes - i * 8 : 8))
            return false;
    }
    return true;
}

#endif
