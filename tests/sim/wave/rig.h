/* A few buffers around an engine, with no driver or command processor. */
#ifndef TESTS_WAVE_RIG_H
#define TESTS_WAVE_RIG_H

#include "amd/sim/wave/dispatch.h"

enum { RIG_CODE, RIG_DATA, RIG_READ_ONLY, RIG_SCRATCH, RIG_SPANS };

/* Span n is at this address times n + 1. */
#define RIG_SPACING 0x1000000
#define RIG_SPAN_BYTES 0x100000

typedef struct rig {
    sim_span spans[RIG_SPANS];
    sim_dispatch dispatch; /* the data's address is in s[0:1], and a raw descriptor in s[4:7] */
} rig;

void rig_open(rig *r);
void rig_close(rig *r);

#endif
