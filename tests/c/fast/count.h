/* Has callgrind count the instructions of a statement, in this thread alone. */

#ifndef COUNT_H
#define COUNT_H

#include <valgrind/callgrind.h>

enum { REPEATS = 1000 };

/* The first turn is not counted, since it binds symbols and opens routes. */
#define COUNT(name, ...)                    \
    do {                                    \
        __VA_ARGS__;                        \
        CALLGRIND_TOGGLE_COLLECT;           \
        for (int i = 0; i < REPEATS; i++) { \
            __VA_ARGS__;                    \
        }                                   \
        CALLGRIND_TOGGLE_COLLECT;           \
        CALLGRIND_DUMP_STATS_AT(name);      \
    } while (0)

#endif
