/* Each program here runs the case that its first argument names. The tests count lines from CASE. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int cases_run;

#define CASE(name) if (strcmp(argv[1], #name) == 0 && ++cases_run)
#define STATUS (cases_run == 1 ? 0 : 99)
