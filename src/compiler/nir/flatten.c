/* Small `if`s become selects: both arms run, which is cheaper than a branch and a change of the
 * active lanes. Looking at an `if` takes a bounded number of steps. */
#include "compiler/nir/rebuild.h"

enum {
    MAX_COST = 8,
    MAX_HINTED_COST = 64,
    STEPS_FOR_EACH_COST = 12, /* free and dead instructions take steps too */
    SLOW = 4,
    NEVER = 1 << 16,
};

static unsigned speculation_cost(const nir_instr *instr)
{
    switch (instr->op) {
    case NIR_OP_else:
    case NIR_OP_end:
    case NIR_OP_vec:
    case NIR_OP_extract:
    case NIR_OP_u2u:
    case NIR_OP_fneg:
    case NIR_OP_fabs:
    case NIR_OP_high32:
    case NIR_OP_pack64:
    case NIR_OP_local_id:
    case NIR_OP_workgroup_id:
    case NIR_OP_workgroup_count:
    case NIR_OP_resource: return 0;
    case NIR_OP_if: return instr->flags & NIR_DONT_UNROLL ? NEVER : 0;
    case NIR_OP_phi: return instr->components;
    case NIR_OP_load_push_constant: return instr->src[1] < 0 ? 0 : NEVER;
    case NIR_OP_local_index:
    case NIR_OP_lane_id:
    case NIR_OP_subgroup_id: return 1;
    case NIR_OP_udiv:
    case NIR_OP_idiv:
    case NIR_OP_umod:
    case NIR_OP_irem:
    case NIR_OP_imod: return instr->src[1] < 0 && instr->bit_size < 64 ? SLOW : NEVER;
    case NIR_OP_fdiv:
    case NIR_OP_frcp:
    case NIR_OP_frsq:
    case NIR_OP_fsqrt:
    case NIR_OP_fexp2:
    case NIR_OP_flog2:
    case NIR_OP_fsin:
    case NIR_OP_fcos: return instr->bit_size == 64 || instr->flags & NIR_PRECISE ? NEVER : SLOW;
    default: return !nir_is_alu(instr->op) ? NEVER : instr->bit_size == 64 ? 2 : 1;
    }
}

static bool is_cheap(const nir_rebuild *r, nir_ref at)
{
    const nir_instr *instr = &r->old.instrs[at];
    unsigned limit = instr->flags & NIR_UNROLL ? MAX_HINTED_COST : MAX_COST, cost = 0;
    if (instr->region.end_at - at > (nir_ref)limit * STEPS_FOR_EACH_COST)
        return false;
    for (nir_ref i = at; i < instr->region.end_at && cost <= limit; i++)
        cost += r->uses[i] ? speculation_cost(&r->old.instrs[i]) : 0;
    return cost <= limit;
}

static nir_ref select_values(nir_builder *b, nir_ref condition, nir_ref x, nir_ref y)
{
    nir_ref scalars[NIR_MAX_COMPONENTS];
    unsigned count = nir_components(b, x);
    for (unsigned i = 0; i < count; i++) {
        nir_ref first = nir_extract(b, x, i);
        nir_ref second = nir_extract(b, y, i);
        scalars[i] = nir_bcsel(b, condition, first, second);
    }
    return nir_vec(b, scalars, count);
}

bool nir_try_flatten(nir_rebuild *r, nir_ref at)
{
    const nir_instr *instrs = r->old.instrs;
    if (!r->old.scoped || r->map[instrs[at].region.condition] < 0 || !is_cheap(r, at))
        return false;
    nir_ref end = nir_next_construct(&r->old, at);
    for (nir_ref i = at + 1; i < end; i++) {
        const nir_instr *instr = &instrs[i];
        if (!r->uses[i] || instr->op < NIR_OP_phi)
            continue;
        nir_take_location(r, i);
        if (instr->op == NIR_OP_phi) {
            nir_ref condition = r->map[instrs[instr->indices].region.condition];
            r->map[i] =
                select_values(&r->b, condition, r->map[instr->src[0]], r->map[instr->src[1]]);
        } else if (!(r->marks[i] & NIR_MARK_VISIT) || !r->visit(r, i)) {
            /* A promise not to wrap held only where the arm was taken. */
            nir_copy_instr(r, i, instr->flags & ~NIR_WRAP_FLAGS);
        }
    }
    return true;
}
