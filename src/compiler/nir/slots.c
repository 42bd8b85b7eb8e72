/* Slots: numbered variables whose current values the builder tracks through regions. They carry
 * local variables into SSA form, and values out of their regions.
 *
 * The first write to a slot in a scope is logged. An edge records the slots logged since its region
 * opened; closing the region undoes them and writes the merged values. So the cost follows the
 * writes and the phis, not the number of slots. */
#include "compiler/nir/storage.h"

void nir_write_slot(nir_builder *b, int32_t slot, nir_ref value)
{
    nir_storage *state = b->state;
    nir_slot *info = &state->slots[slot];
    if (info->live_until > state->slot_scope.log_limit &&
        info->logged_at <= state->slot_scope.log_start) {
        UTIL_PUSH(b->shader->arena, &state->slot_log,
                  (nir_slot_undo){slot, state->slot_values[slot], info->logged_at});
        info->logged_at = state->slot_log.count;
    }
    state->slot_values[slot] = value;
}

void nir_record_slots(nir_builder *b, nir_open_region *region)
{
    const nir_storage *state = b->state;
    uint32_t start = region->slot_scope.log_start;
    for (uint32_t i = start; i < state->slot_log.count; i++) {
        const nir_slot_undo *undo = &state->slot_log.items[i];
        if (undo->logged_at > start ||
            state->slots[undo->slot].live_until <= region->slot_scope.merge_limit)
            continue;
        nir_slot_edge record = {undo->slot, region->edge_count, state->slot_values[undo->slot]};
        UTIL_PUSH(b->shader->arena, &region->slot_edges, record);
    }
}

void nir_undo_slots(nir_builder *b, uint32_t log_start)
{
    nir_storage *state = b->state;
    while (state->slot_log.count > log_start) {
        const nir_slot_undo *undo = &state->slot_log.items[--state->slot_log.count];
        state->slot_values[undo->slot] = undo->value;
        state->slots[undo->slot].logged_at = undo->logged_at;
    }
}

void nir_merge_slots(nir_builder *b, const nir_open_region *region)
{
    nir_storage *state = b->state;
    util_arena *arena = b->shader->arena;
    nir_ref_vector *rows = &state->phi_sources;
    uint32_t edge_count = (uint32_t)region->edge_count;
    rows->count = state->merged_slots.count = 0;

    /* A row starts as the value from before the region, on every edge. */
    for (uint32_t i = 0; i < region->slot_edges.count; i++) {
        const nir_slot_edge *record = &region->slot_edges.items[i];
        nir_slot *info = &state->slots[record->slot];
        if (!info->row) {
            UTIL_PUSH(arena, &state->merged_slots, record->slot);
            info->row = state->merged_slots.count;
            UTIL_RESERVE(arena, rows, edge_count);
            for (uint32_t edge = 0; edge < edge_count; edge++)
                rows->items[rows->count++] = state->slot_values[record->slot];
        }
        rows->items[(info->row - 1) * edge_count + record->edge] = record->value;
    }
    for (uint32_t i = 0; i < state->merged_slots.count; i++) {
        int32_t slot = state->merged_slots.items[i];
        state->slots[slot].row = 0;
        nir_ref merged = nir_merge_edges(b, region->at, rows->items + i * edge_count, edge_count);
        if (merged != state->slot_values[slot])
            nir_write_slot(b, slot, merged);
    }
}
