#include "amd/sim/kernel/fence.h"

/* A loop, because a timeline can be longer than the stack is deep. */
static void drop_links(void *object)
{
    sim_fence *fence = object, *earlier = fence->earlier;
    sim_release(fence->own);
    fence->own = fence->earlier = NULL;
    while (earlier && earlier->object.references == 1) {
        sim_fence *next = earlier->earlier;
        earlier->earlier = NULL;
        sim_release(earlier);
        earlier = next;
    }
    sim_release(earlier);
}

sim_fence *sim_fence_create(bool signalled)
{
    sim_fence *fence = sim_object_create(sizeof *fence, drop_links);
    fence->signalled = signalled;
    return fence;
}

sim_fence *sim_fence_join(sim_fence *own, sim_fence *earlier)
{
    sim_fence *fence = sim_fence_create(false);
    fence->own = sim_retain(own);
    fence->earlier = earlier ? sim_retain(earlier) : NULL;
    return fence;
}

bool sim_fence_is_signalled(sim_fence *fence)
{
    for (const sim_fence *link = fence; link && !link->signalled; link = link->earlier)
        if (!link->own || !sim_fence_is_signalled(link->own))
            return false;
    fence->signalled = true;
    drop_links(fence);
    return true;
}

uint64_t sim_timeline_reached(sim_fence *timeline)
{
    uint64_t reached = timeline ? timeline->point : 0;
    sim_fence *done = timeline;
    for (sim_fence *link = timeline; link && link->point && !link->signalled; link = link->earlier)
        if (!sim_fence_is_signalled(link->own)) {
            reached = link->earlier_point;
            done = link->earlier;
        }
    /* That frees the links behind it. */
    return !done || sim_fence_is_signalled(done) ? reached : 0;
}

sim_fence *sim_timeline_extend(sim_fence *timeline, sim_fence *own, uint64_t point)
{
    sim_timeline_reached(timeline);
    sim_fence *fence = sim_fence_join(own, timeline);
    uint64_t latest = timeline ? timeline->point : 0;
    /* As in the kernel, a point out of order takes the latest number and stands for all. */
    fence->point = MAX(point, latest);
    fence->earlier_point = point > latest ? latest : 0;
    return fence;
}

sim_fence *sim_timeline_find(sim_fence *timeline, uint64_t point)
{
    if (!timeline || timeline->point < point)
        return NULL;
    while (point && timeline->earlier && timeline->earlier_point >= point)
        timeline = timeline->earlier;
    return sim_retain(timeline);
}
