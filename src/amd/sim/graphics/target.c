/* Colour, depth and stencil targets in memory. They use the texture unit's layouts. */
#include "amd/sim/graphics/pipeline.h"

void sim_target_bind(const sim_draw *draw, sim_target *target, const sim_surface *surface)
{
    const char *fault = sim_layout_init(&target->layout, surface);
    sim_draw_require(draw, !fault, fault);
    sim_draw_require(draw, target->level < surface->levels, "a target's level lies past MAX_MIP");

    uint64_t low_bits = target->address % target->layout.alignment_bytes;
    sim_draw_require(draw, !low_bits || target->layout.bank_swizzle,
                     "a target's address is not aligned to its block size");
    target->address -= low_bits;
    target->bound = true;
}

/* A layer past the view's last goes to its first. */
uint8_t *sim_target_reach(const sim_draw *draw, const sim_target *target, sim_place place,
                          bool writes)
{
    uint32_t slice = target->first_slice + place.layer;
    uint32_t position[3] = {place.x, place.y,
                            slice <= target->last_slice ? slice : target->first_slice};
    uint32_t sample = place.sample & bit_mask(target->layout.samples_log2);
    uint64_t offset = sim_layout_offset(&target->layout, target->level, position, sample);
    return draw->reach(draw->owner, target->unit, (target->address + offset) & bit_mask(48),
                       target->layout.element_bytes, writes);
}
