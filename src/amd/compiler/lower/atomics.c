/* Atomics that the hardware lacks, and those that one lane can do for the whole wave. */
#include "amd/compiler/lower/lowerings.h"

enum { MAX_UNIFORM_DEPTH = 5, MAX_GUARD_LEVELS = 4, MAX_GUARD_DEPTH = 2 };

nir_ref amd_emulate_float_atomic(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                                 nir_ref operand, amd_swap_builder *swap)
{
    nir_atomic_op kind = nir_get_atomic_op(instr);
    nir_op op = kind == NIR_ATOMIC_FADD   ? NIR_OP_fadd
                : kind == NIR_ATOMIC_FMIN ? NIR_OP_fmin
                                          : NIR_OP_fmax;
    b->flags = NIR_EXACT | NIR_PRESERVE;

    /* A wrong first guess costs what a load would: the failed swap returns the real value. */
    nir_region loop = nir_push_loop(b, 1, NIR_DONT_UNROLL);
    nir_ref expected = nir_loop_phi(b, nir_const(b, instr->bit_size, 0));
    nir_ref found = swap(b, instr, src, expected, nir_alu(b, op, expected, operand, NIR_NONE));
    nir_break_if(b, nir_ieq(b, found, expected), loop, &found);
    nir_set_loop_phi(b, expected, found);
    nir_pop(b, NULL, &found);
    return found;
}

static nir_ref swap_memory(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                           nir_ref expected, nir_ref replacement)
{
    nir_op op = instr->op == NIR_OP_buffer_atomic   ? NIR_OP_buffer_atomic_swap
                : instr->op == NIR_OP_global_atomic ? NIR_OP_global_atomic_swap
                                                    : NIR_OP_shared_atomic_swap;
    return nir_intrinsic(b, op, instr->bit_size, 1,
                         (nir_ref[]){src[0], src[1], expected, replacement},
                         nir_set_atomic_op(instr->indices, NIR_ATOMIC_COMPARE_SWAP));
}

/* Divergence is not known yet, so this sees only the plain cases. */
static bool is_plainly_uniform(const nir_builder *b, nir_ref value, unsigned depth)
{
    const nir_instr *def = nir_def(b, value);
    if (value <= 0 || def->op == NIR_OP_scalar_argument ||
        nir_ops[def->op].properties & NIR_UNIFORM)
        return true;
    if (!depth || !(nir_is_alu(def->op) || def->op == NIR_OP_extract))
        return false;
    for (unsigned i = 0; i < def->source_count; i++)
        if (!is_plainly_uniform(b, def->src[i], depth - 1))
            return false;
    return true;
}

/* A guess: `elect`, or an id compared with a constant. */
static bool picks_one_lane(const nir_builder *b, nir_ref condition, unsigned depth)
{
    const nir_instr *def = nir_def(b, condition);
    if (def->op == NIR_OP_iand && depth)
        return picks_one_lane(b, def->src[0], depth - 1) ||
               picks_one_lane(b, def->src[1], depth - 1);
    return def->op == NIR_OP_elect || (def->op == NIR_OP_ieq && def->src[1] < 0 &&
                                       !is_plainly_uniform(b, def->src[0], MAX_UNIFORM_DEPTH));
}

/* The operation that combines the lanes' operands, if it is worth doing; else NIR_OP_nop. */
static nir_op combining_op(const nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                           const nir_ref *src)
{
    static const uint16_t ops[NIR_ATOMIC_COUNT] = {
        [NIR_ATOMIC_IADD] = NIR_OP_iadd, [NIR_ATOMIC_IMIN] = NIR_OP_imin,
        [NIR_ATOMIC_UMIN] = NIR_OP_umin, [NIR_ATOMIC_IMAX] = NIR_OP_imax,
        [NIR_ATOMIC_UMAX] = NIR_OP_umax, [NIR_ATOMIC_AND] = NIR_OP_iand,
        [NIR_ATOMIC_OR] = NIR_OP_ior,    [NIR_ATOMIC_XOR] = NIR_OP_ixor,
    };
    if (instr->bit_size != 32 || abi->workgroup_invocations == 1 ||
        nir_get_access(instr) & NIR_ACCESS_IN_PLACE ||
        !is_plainly_uniform(b, src[0], MAX_UNIFORM_DEPTH) ||
        !is_plainly_uniform(b, src[1], MAX_UNIFORM_DEPTH))
        return NIR_OP_nop;
    for (unsigned level = 0; level < MAX_GUARD_LEVELS; level++)
        if (picks_one_lane(b, nir_guard(b, level), MAX_GUARD_DEPTH))
            return NIR_OP_nop;
    return ops[nir_get_atomic_op(instr)];
}

/* Atomics on one address run one lane after another. Each lane gets the value that it would have
 * seen had they gone in order. */
static nir_ref combine_lanes(nir_builder *b, const nir_instr *instr, const nir_ref *src, nir_op op)
{
    nir_ref total = amd_unary(b, NIR_OP_reduce, src[2], nir_with_reduction(op));
    nir_push_if(b, nir_intrinsic(b, NIR_OP_elect, 1, 1, NULL, 0), 1, NIR_DONT_UNROLL);
    nir_ref old =
        nir_intrinsic(b, instr->op, 32, 1, (nir_ref[]){src[0], src[1], total}, instr->indices);
    nir_push_else(b, &old);
    nir_pop(b, (nir_ref[]){nir_undef(b, 32)}, &old);
    nir_ref first = amd_unary(b, NIR_OP_read_first, old, 0);
    nir_ref before = amd_unary(b, NIR_OP_exclusive_scan, src[2], nir_with_reduction(op));
    return nir_alu(b, op, first, before, NIR_NONE);
}

nir_ref amd_lower_atomic(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                         const nir_ref *src)
{
    nir_atomic_op kind = nir_get_atomic_op(instr);
    bool lacks_add =
        instr->op != NIR_OP_shared_atomic && !amd_has_op(abi, ISA_BUFFER_ATOMIC_ADD_F32);
    if (kind >= NIR_ATOMIC_FADD &&
        (instr->bit_size == 64 || (kind == NIR_ATOMIC_FADD && lacks_add)))
        return amd_emulate_float_atomic(b, instr, src, src[2], swap_memory);
    nir_op op = combining_op(b, abi, instr, src);
    return op == NIR_OP_nop ? NIR_KEEP : combine_lanes(b, instr, src, op);
}
