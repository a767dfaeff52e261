/* The header for functions named shmemx_*. The standard requires it even when there are none. */

#ifndef FARSIDE_SHMEMX_H
#define FARSIDE_SHMEMX_H

#include "shmem.h"

#endif
