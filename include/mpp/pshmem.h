/* Written by `cargo xtask headers` from farside-shmem-table: edit that. */
/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/* The deprecated path of <pshmem.h>. */
#include "../pshmem.h"
