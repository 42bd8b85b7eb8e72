/* The first pass after selection. */
#ifndef MIR_PRUNE_H
#define MIR_PRUNE_H

#include "amd/compiler/mir/query.h"

/* Drops what nothing reads, cuts tuples into the parts that are read, and spells out in each
 * instruction's flags what its operation implies. */
void mir_prune(mir_program *program);

#endif
