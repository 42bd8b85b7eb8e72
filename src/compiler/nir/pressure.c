/* Estimates how many registers are in use along the shader, taking each value to live from its
 * definition to its last use, and through every loop that uses it but does not define it. The
 * shader is cut into a fixed number of stretches, so asking about any range takes bounded time. */
#include "compiler/nir/place.h"

nir_registers nir_registers_of(const nir_placement *p, nir_ref value)
{
    const nir_instr *def = &p->r.old.instrs[value];
    if (def->bit_size == 1)
        return (nir_registers){.scalar = p->divergent[value] ? p->r.old.subgroup_size / 32 : 1};
    int32_t words = (int32_t)div_round_up(def->components * def->bit_size, 32);
    if (p->r.marks[value] & NIR_MARK_HIGH_HALF)
        words = 0;
    bool is_vector = p->divergent[value] || nir_ops[def->op].properties & NIR_FLOAT_RESULT;
    return is_vector ? (nir_registers){.vector = words} : (nir_registers){.scalar = words};
}

/* A part of a register keeps the whole alive, and takes none of its own. */
static bool is_view(const nir_instr *instr)
{
    return instr->op == NIR_OP_high16 || instr->op == NIR_OP_fneg ||
           (instr->op == NIR_OP_u2u && instr->bit_size < 32);
}

static void find_last_uses(nir_placement *p, nir_ref *last_use)
{
    const nir_shader *old = &p->r.old;
    nir_ref_vector loops = {0};
    UTIL_PUSH(old->scratch, &loops, NIR_NONE);
    for (nir_ref at = 1, innermost = NIR_NONE; at < old->count; at++) {
        const nir_instr *instr = &old->instrs[at];
        if (!p->r.uses[at])
            continue;
        if (instr->op == NIR_OP_loop) {
            UTIL_PUSH(old->scratch, &loops, at);
            innermost = at;
        } else if (instr->op == NIR_OP_end && instr->exit.region == innermost) {
            innermost = loops.items[--loops.count - 1];
        } else if (instr->op == NIR_OP_loop_phi) {
            last_use[instr->src[0]] = MAX(last_use[instr->src[0]], innermost);
            last_use[instr->src[1]] = old->instrs[innermost].region.end_at;
            continue;
        }
        const nir_ref *src = nir_sources(old, instr);
        for (unsigned i = 0; i < instr->source_count; i++) {
            nir_ref value = is_view(&old->instrs[src[i]]) ? old->instrs[src[i]].src[0] : src[i];
            nir_ref until = at;
            if (value > 0 && value < innermost && last_use[value] < at)
                until = old->instrs[nir_first_after(&loops, value)].region.end_at;
            last_use[value] = MAX(last_use[value], until);
        }
    }
}

void nir_estimate_pressure(nir_placement *p, nir_pressure *pressure)
{
    const nir_shader *old = &p->r.old;
    nir_ref *last_use = UTIL_ZEROED(old->scratch, nir_ref, old->constant_count + old->count);
    last_use += old->constant_count;
    nir_registers *freed = UTIL_ZEROED(old->scratch, nir_registers, old->count);
    find_last_uses(p, last_use);

    *pressure = (nir_pressure){.last_use = last_use};
    while (old->count >> pressure->shift >= NIR_STRETCH_COUNT)
        pressure->shift++;
    nir_registers live = {0};
    for (nir_ref at = 1; at < old->count; at++) {
        live.vector -= freed[at].vector;
        live.scalar -= freed[at].scalar;
        if (last_use[at] > at) {
            nir_registers size = nir_registers_of(p, at);
            live.vector += size.vector;
            live.scalar += size.scalar;
            freed[last_use[at]].vector += size.vector;
            freed[last_use[at]].scalar += size.scalar;
        }
        nir_registers *peak = &pressure->peaks[at >> pressure->shift];
        peak->vector = MAX(peak->vector, live.vector);
        peak->scalar = MAX(peak->scalar, live.scalar);
    }
}

nir_registers nir_peak_between(const nir_pressure *pressure, nir_ref first, nir_ref last)
{
    nir_registers peak = {0};
    for (int32_t i = first >> pressure->shift; i <= last >> pressure->shift; i++) {
        peak.vector = MAX(peak.vector, pressure->peaks[i].vector);
        peak.scalar = MAX(peak.scalar, pressure->peaks[i].scalar);
    }
    return peak;
}

void nir_add_pressure(nir_pressure *pressure, nir_ref first, nir_ref last, nir_registers size)
{
    for (int32_t i = first >> pressure->shift; i <= last >> pressure->shift; i++) {
        pressure->peaks[i].vector += size.vector;
        pressure->peaks[i].scalar += size.scalar;
    }
}
