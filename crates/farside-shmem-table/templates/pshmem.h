/*
 * The profiling interface. A tool defines a function of <shmem.h> itself and calls the twin below
 * to do the work. The library never calls the plain names.
 */

#ifndef FARSIDE_PSHMEM_H
#define FARSIDE_PSHMEM_H

#include "shmem.h"

#ifdef __cplusplus
extern "C" {
#endif

@FUNCTIONS@
#ifdef __cplusplus
}
#endif

#endif
