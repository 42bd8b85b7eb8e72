/* The marks of amd/common/trace.h, by which the simulated device checks a shader. */
#include "amd/common/trace.h"
#include "amd/compiler/select/addresses.h"

static void mark(selector *s, uint32_t immediate)
{
    sel_emit_ordered(s, ISA_S_TTRACEDATA_IMM, SEL_ABSENT, NULL, 0, immediate);
}

void sel_mark_entry(selector *s)
{
    mark(s, AMD_MARK_FENCE | AMD_MARK_ENTRY);
}

/* The storage classes and the scope. */
static uint32_t reach_of(const nir_instr *barrier)
{
    unsigned spaces = nir_get_spaces(barrier);
    return (spaces & NIR_BARRIER_SHARED ? AMD_MARK_ORDERS_SHARED : 0) |
           (spaces & NIR_BARRIER_BUFFER ? AMD_MARK_ORDERS_BUFFERS : 0) |
           (spaces & NIR_BARRIER_IMAGE ? AMD_MARK_ORDERS_IMAGES : 0) |
           (uint32_t)bit_mask(nir_get_scope(barrier)) * AMD_MARK_IN_SUBGROUP;
}

void sel_marked_barrier(selector *s, const nir_instr *barrier)
{
    unsigned semantics = nir_get_semantics(barrier);
    nir_scope execution = nir_get_execution_scope(barrier);
    uint32_t fence = AMD_MARK_FENCE | reach_of(barrier);
    uint32_t before = (semantics & NIR_RELEASE ? AMD_MARK_RELEASES : 0) |
                      (execution == NIR_SCOPE_SUBGROUP ? AMD_MARK_SUBGROUP_BARRIER : 0);
    if (before)
        mark(s, fence | before);
    if (execution >= NIR_SCOPE_WORKGROUP)
        sel_emit_ordered(s, ISA_S_BARRIER, SEL_ABSENT, NULL, 0, 0);
    if (semantics & NIR_ACQUIRE)
        mark(s, fence | AMD_MARK_ACQUIRES);
}

/* Plain robust access lets a wild write land anywhere in its buffer, so that is still a fault. A
 * store to a texel out of range is always dropped. */
static bool is_robust(const selector *s, const nir_instr *access)
{
    uint32_t flags = s->abi->options->flags, properties = nir_ops[access->op].properties;
    unsigned qualifiers = nir_get_access(access);
    bool is_texel = !(properties & NIR_ADDRESSED);
    if (is_texel && nir_get_dimension(access) != NIR_TEXEL_BUFFER)
        return flags & TEPUI_ROBUST_IMAGES || access->op == NIR_OP_texture_write;
    if (!is_texel && sel_space_of(access) != SEL_BUFFER)
        return false;
    if (qualifiers & NIR_ACCESS_EXACT_BOUNDS || (is_texel && flags & TEPUI_ROBUST_EXACT))
        return true;
    bool is_uniform = !is_texel && qualifiers & NIR_ACCESS_READ_ONLY;
    return !(properties & NIR_WRITES_MEMORY) &&
           flags & (is_uniform ? TEPUI_ROBUST_UNIFORM_BUFFERS : TEPUI_ROBUST_STORAGE_BUFFERS);
}

/* Every access is ordered, so that none can come between another and its marks. */
uint16_t sel_mark_access(selector *s, const nir_instr *access, bool is_watched)
{
    if (!is_watched)
        return MIR_ORDERED;
    uint32_t properties = nir_ops[access->op].properties;
    bool is_atomic = nir_get_access(access) & NIR_ACCESS_ATOMIC ||
                     (properties & NIR_READS_MEMORY && properties & NIR_WRITES_MEMORY);
    mark(s, AMD_MARK_ACCESS | (is_atomic ? AMD_MARK_ATOMIC : 0) |
                (is_robust(s, access) ? AMD_MARK_ROBUST : 0));
    if (properties & NIR_ADDRESSED && nir_get_variable(access)) {
        nir_range range = s->shader->shared_variables.items[nir_get_variable(access) - 1];
        mark(s, AMD_MARK_FIRST_DWORD | range.start_bytes / 4);
        mark(s, AMD_MARK_LAST_DWORD | (range.end_bytes - 1) / 4);
    }
    return MIR_ORDERED;
}
