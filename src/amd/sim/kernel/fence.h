/* Fences: something that has happened or will. A fence may join two others, which also makes the
 * links of a timeline. The kernel's lock guards them. */
#ifndef SIM_FENCE_H
#define SIM_FENCE_H

#include "amd/sim/kernel/object.h"

typedef struct sim_fence {
    sim_object object;
    bool signalled;
    struct sim_fence *own, *earlier; /* what a join waits for; NULL once it is signalled */
    uint64_t point, earlier_point;   /* on a timeline; else 0 */
} sim_fence;

/* Each function that returns a fence gives the caller a reference to it. */
sim_fence *sim_fence_create(bool signalled);

/* Signalled when both are. `earlier` may be NULL. */
sim_fence *sim_fence_join(sim_fence *own, sim_fence *earlier);

bool sim_fence_is_signalled(sim_fence *fence);

/* A timeline is known by its latest fence, which is NULL if it has none. */
sim_fence *sim_timeline_extend(sim_fence *timeline, sim_fence *own, uint64_t point);

/* The fence that reaches `point`, or for 0 the latest; NULL if none has been submitted. */
sim_fence *sim_timeline_find(sim_fence *timeline, uint64_t point);

uint64_t sim_timeline_reached(sim_fence *timeline);

#endif
