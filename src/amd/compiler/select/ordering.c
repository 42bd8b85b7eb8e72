/* Barriers and clocks: the operations that keep their place among memory accesses. */
#include "amd/compiler/select/selector.h"

void sel_emit_ordered(selector *s, unsigned op, mir_operand result, const mir_operand *sources,
                      unsigned source_count, uint32_t immediate)
{
    mir_instr *instr = sel_emit_with(s, op, result, sources, source_count);
    instr->flags = MIR_ORDERED;
    instr->offset = (int32_t)immediate;
}

static nir_scope real_scope(const selector *s, nir_scope scope)
{
    return scope == NIR_SCOPE_WORKGROUP && amd_has_one_wave(s->abi) ? NIR_SCOPE_SUBGROUP : scope;
}

/* A wave's own accesses reach memory in order, so only a scope beyond the wave costs anything.
 * Stores write through the first-level caches, so making them available is waiting for them. */
mir_operand sel_barrier(selector *s, const nir_instr *instr, nir_ref at)
{
    nir_scope scope = real_scope(s, nir_get_scope(instr));
    unsigned semantics = scope > NIR_SCOPE_SUBGROUP ? nir_get_semantics(instr) : 0;
    unsigned spaces = semantics ? nir_get_spaces(instr) : 0, waits = 0;
    bool covers_caches = spaces & (NIR_BARRIER_BUFFER | NIR_BARRIER_IMAGE);
    if (spaces & NIR_BARRIER_SHARED && !amd_has_one_wave(s->abi))
        waits |= MIR_WAIT_SHARED;
    if (covers_caches) {
        /* The flag that an acquire has just read may well be in shared memory. */
        waits |= MIR_WAIT_VECTOR_LOADS | (semantics & NIR_ACQUIRE ? MIR_WAIT_SHARED : 0);
        if (semantics & (NIR_RELEASE | NIR_MAKE_AVAILABLE))
            waits |= MIR_WAIT_VECTOR_STORES;
    }
    sel_emit_ordered(s, MIR_WAIT, SEL_ABSENT, NULL, 0, waits);

    if (UNLIKELY(s->shader->watches_accesses))
        sel_marked_barrier(s, instr);
    else if (real_scope(s, nir_get_execution_scope(instr)) >= NIR_SCOPE_WORKGROUP)
        sel_emit_ordered(s, ISA_S_BARRIER, SEL_ABSENT, NULL, 0, 0);

    if (covers_caches && semantics & NIR_MAKE_VISIBLE) {
        /* The outer cache first, or the inner one could refill from it with stale lines. */
        if (scope == NIR_SCOPE_DEVICE)
            sel_emit_ordered(s, ISA_BUFFER_GL1_INV, SEL_ABSENT, NULL, 0, 0);
        sel_emit_ordered(s, ISA_BUFFER_GL0_INV, SEL_ABSENT, NULL, 0, 0);
    }
    return SEL_ABSENT;
}

/* Both scopes read the 64-bit real-time counter. The cycle counter would be quicker to read, but it
 * wraps at 20 bits, within a millisecond, and so would run backward. */
mir_operand sel_clock(selector *s, const nir_instr *instr, nir_ref at)
{
    mir_operand time = sel_temp(s, 2, 0);
    if (amd_has_op(s->abi, ISA_S_MEMREALTIME))
        sel_emit_ordered(s, ISA_S_MEMREALTIME, time, NULL, 0, 0);
    else
        sel_emit_ordered(s, ISA_S_SENDMSG_RTN_B64, time, NULL, 0, ISA_MESSAGE_GET_REALTIME);
    return time;
}
