/* Brings subgroup operations to 32 bits, and finds the shuffles that follow a fixed pattern. */
#include "amd/compiler/lower/lowerings.h"

#include "compiler/nir/evaluate.h"

enum { MAX_PATTERN_DEPTH = 5, MAX_LANES = 64, HALF_LANES = 32 };

/* Evaluates, for every lane at once, an index that depends on nothing but the lane's number. */
static bool evaluate_lanes(const nir_builder *b, nir_ref value, unsigned depth, uint32_t *lanes)
{
    const nir_instr *def = nir_def(b, value);
    if (def->op == NIR_OP_lane_id || def->op == NIR_OP_constant) {
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            lanes[lane] = def->op == NIR_OP_lane_id ? lane : (uint32_t)def->indices;
        return true;
    }
    if (!nir_is_alu(def->op) || def->bit_size != 32 || !depth)
        return false;
    uint32_t sources[3][MAX_LANES];
    for (unsigned i = 0; i < def->source_count; i++) {
        if (nir_bit_size(b, def->src[i]) != 32 ||
            !evaluate_lanes(b, def->src[i], depth - 1, sources[i]))
            return false;
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint64_t src[3] = {0}, bits;
        for (unsigned i = 0; i < def->source_count; i++)
            src[i] = sources[i][lane];
        if (!nir_evaluate(b->shader->float_controls, def->op, 32, 32, src, &bits))
            return false;
        lanes[lane] = (uint32_t)bits;
    }
    return true;
}

/* Visits the distinct lanes that are asked for. */
static nir_ref shuffle_serially(nir_builder *b, nir_ref x, nir_ref index)
{
    nir_region loop = nir_push_loop(b, 1, NIR_DONT_UNROLL);
    nir_ref waiting = nir_loop_phi(b, nir_const(b, 1, true)), result = nir_loop_phi(b, x);
    nir_ref lane = nir_find_lsb(b, nir_intrinsic(b, NIR_OP_ballot, 64, 1, &waiting, 0));
    lane = nir_intrinsic(b, NIR_OP_read_lane, 32, 1, (nir_ref[]){index, lane}, 0);
    nir_ref value = nir_intrinsic(b, NIR_OP_read_lane, 32, 1, (nir_ref[]){x, lane}, 0);
    nir_ref next = nir_bcsel(b, nir_ieq(b, index, lane), value, result);
    nir_ref rest = nir_iand(b, waiting, nir_ine(b, index, lane));
    nir_break_if(b, nir_inot(b, amd_unary(b, NIR_OP_vote_any, rest, 0)), loop, &next);
    nir_set_loop_phi(b, waiting, rest);
    nir_set_loop_phi(b, result, next);
    nir_pop(b, NULL, &result);
    return result;
}

/* Where no instruction crosses the halves of a wave64, a word of shared memory for each invocation
 * does. A wave's accesses to it are in order, so there is nothing to wait for. */
static nir_ref shuffle_across_halves(nir_builder *b, const amd_abi *abi, nir_ref x, nir_ref index)
{
    uint32_t start = align_up(abi->own_shared_bytes, 4);
    uint32_t end = start + 4 * align_up(abi->workgroup_invocations, MAX_LANES);
    if (end > abi->gpu->lds_bytes_per_group)
        return shuffle_serially(b, x, index);
    b->shader->shared_bytes = end;
    nir_ref first =
        nir_imul_imm(b, nir_intrinsic(b, NIR_OP_subgroup_id, 32, 1, NULL, 0), MAX_LANES);
    nir_ref own = nir_iadd(b, first, nir_intrinsic(b, NIR_OP_lane_id, 32, 1, NULL, 0));
    nir_ref other = nir_iadd(b, first, nir_iand_imm(b, index, MAX_LANES - 1));
    uint64_t indices = nir_with_offset(start) | nir_with_access(NIR_ACCESS_VOLATILE);
    nir_intrinsic(b, NIR_OP_store_shared, 0, 0, (nir_ref[]){NIR_NONE, nir_ishl_imm(b, own, 2), x},
                  indices);
    return nir_intrinsic(b, NIR_OP_load_shared, 32, 1,
                         (nir_ref[]){NIR_NONE, nir_ishl_imm(b, other, 2)}, indices);
}

static nir_ref lower_shuffle(nir_builder *b, const amd_abi *abi, nir_ref x, nir_ref index)
{
    bool has_halves = MIN(abi->wave_size, abi->workgroup_invocations) > 32;
    bool crosses_alone = !has_halves || amd_has_op(abi, ISA_V_PERMLANE64_B32);
    uint32_t from[MAX_LANES];
    if (!evaluate_lanes(b, index, MAX_PATTERN_DEPTH, from))
        return crosses_alone ? NIR_KEEP : shuffle_across_halves(b, abi, x, index);
    bool is_xor = from[0] < 32 || (from[0] == 32 && has_halves && crosses_alone);
    bool is_one_lane = true, is_quad = true, stays_in_half = true;
    for (unsigned lane = 0; lane < abi->wave_size; lane++) {
        is_one_lane &= from[lane] == from[0];
        is_xor &= from[lane] == (lane ^ from[0]);
        is_quad &= from[lane % 4] < 4 && from[lane] == ((lane & ~3u) | from[lane % 4]);
        stays_in_half &= from[lane] / HALF_LANES == lane / HALF_LANES;
    }
    if (is_one_lane)
        return nir_intrinsic(b, NIR_OP_read_lane, 32, 1, (nir_ref[]){x, nir_const32(b, from[0])},
                             0);
    if (!is_xor && !is_quad && stays_in_half)
        return nir_intrinsic(b, NIR_OP_shuffle_in_half, 32, 1, (nir_ref[]){x, index}, 0);
    if (!is_xor && !is_quad)
        return crosses_alone ? NIR_KEEP : shuffle_across_halves(b, abi, x, index);
    uint32_t pattern =
        is_quad ? from[0] | from[1] << 2 | from[2] << 4 | from[3] << 6 : AMD_SWIZZLE_XOR | from[0];
    return amd_unary(b, NIR_OP_swizzle_lanes, x, nir_with_offset(pattern));
}

/* The same operation on another value. */
static nir_ref again(nir_builder *b, const nir_instr *instr, const nir_ref *src, nir_ref x)
{
    nir_ref sources[] = {x, instr->source_count > 1 ? src[1] : NIR_NONE};
    return nir_intrinsic(b, instr->op, 32, 1, sources, instr->indices);
}

static nir_ref on_each_half(nir_builder *b, const nir_instr *instr, const nir_ref *src)
{
    nir_ref low = again(b, instr, src, amd_low32(b, src[0]));
    return nir_pack64(b, low, again(b, instr, src, nir_high32(b, src[0])));
}

nir_ref amd_lower_lane_read(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                            const nir_ref *src)
{
    switch (instr->bit_size) {
    case 1: return nir_ine_imm(b, again(b, instr, src, amd_bool_to_int(b, src[0], 32)), 0);
    case 32: return instr->op == NIR_OP_shuffle ? lower_shuffle(b, abi, src[0], src[1]) : NIR_KEEP;
    case 64: return on_each_half(b, instr, src);
    default: return nir_u2u(b, again(b, instr, src, nir_u2u(b, src[0], 32)), instr->bit_size);
    }
}

uint64_t amd_reduction_identity(nir_op op, unsigned bit_size)
{
    uint64_t sign = UINT64_C(1) << (bit_size - 1);
    unsigned fraction_bits = bit_size == 16 ? 10 : bit_size == 32 ? 23 : 52;
    uint64_t infinity = (sign - 1) & ~bit_mask(fraction_bits);
    switch (op) {
    case NIR_OP_imul: return 1;
    case NIR_OP_iand:
    case NIR_OP_umin: return bit_mask(bit_size);
    case NIR_OP_imin: return sign - 1;
    case NIR_OP_imax: return sign;
    case NIR_OP_fmul: return infinity & infinity >> 1;
    case NIR_OP_fmin: return infinity;
    case NIR_OP_fmax: return sign | infinity;
    default: return 0;
    }
}

/* Visits the active lanes one by one. It serves 64-bit values, which lane permutes cannot feed to
 * an operation directly. */
static nir_ref reduce_serially(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                               nir_ref x)
{
    nir_op op = nir_get_reduction(instr);
    unsigned cluster = nir_get_cluster_size(instr);
    nir_ref everyone = nir_const(b, 1, true);
    nir_ref active = nir_intrinsic(b, NIR_OP_ballot, abi->wave_size, 1, &everyone, 0);
    nir_ref self = nir_intrinsic(b, NIR_OP_lane_id, 32, 1, NULL, 0);
    nir_ref identity = nir_const(b, 64, amd_reduction_identity(op, 64));

    nir_region loop = nir_push_loop(b, 1, NIR_DONT_UNROLL);
    nir_ref left = nir_loop_phi(b, active), total = nir_loop_phi(b, identity);
    nir_ref lane = nir_find_lsb(b, left), counts = everyone;
    if (instr->op == NIR_OP_inclusive_scan)
        counts = nir_uge(b, self, lane);
    else if (instr->op == NIR_OP_exclusive_scan)
        counts = nir_ult(b, lane, self);
    else if (cluster)
        counts = nir_ult_imm(b, nir_ixor(b, lane, self), cluster);
    nir_ref value = nir_intrinsic(b, NIR_OP_read_lane, 64, 1, (nir_ref[]){x, lane}, 0);
    nir_ref next = nir_bcsel(b, counts, nir_alu(b, op, total, value, NIR_NONE), total);
    nir_ref rest = nir_iand(b, left, nir_iadd_imm(b, left, UINT64_MAX));
    nir_break_if(b, nir_ieq_imm(b, rest, 0), loop, &next);
    nir_set_loop_phi(b, left, rest);
    nir_set_loop_phi(b, total, next);
    nir_pop(b, NULL, &total);
    return total;
}

static nir_ref reduce_narrow(nir_builder *b, const nir_instr *instr, const nir_ref *src)
{
    nir_op op = nir_get_reduction(instr);
    unsigned bits = instr->bit_size;
    if (bits == 1) {
        nir_ref total = again(b, instr, src, amd_bool_to_int(b, src[0], 32));
        return nir_ine_imm(b, nir_iand_imm(b, total, 1), 0);
    }
    bool is_signed = op == NIR_OP_imin || op == NIR_OP_imax;
    nir_ref total =
        again(b, instr, src, nir_convert(b, is_signed ? NIR_OP_i2i : NIR_OP_u2u, src[0], 32));
    /* The first lane of an exclusive scan gets the identity, which must be the narrow one. */
    if (is_signed && instr->op == NIR_OP_exclusive_scan) {
        uint64_t identity = (uint64_t)sign_extend(amd_reduction_identity(op, bits), bits);
        total = nir_alu(b, op, total, nir_const(b, 32, identity), NIR_NONE);
    }
    return nir_u2u(b, total, bits);
}

nir_ref amd_lower_reduction(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                            const nir_ref *src)
{
    nir_op op = nir_get_reduction(instr);
    if (instr->op == NIR_OP_reduce && nir_get_cluster_size(instr) == 1)
        return src[0];
    if (instr->op == NIR_OP_reduce && nir_get_cluster_size(instr) >= abi->wave_size)
        return amd_unary(b, NIR_OP_reduce, src[0], nir_set_cluster_size(instr->indices, 0));
    if (instr->op == NIR_OP_exclusive_scan && instr->bit_size > 1 &&
        (op == NIR_OP_iadd || op == NIR_OP_ixor)) {
        nir_ref inclusive = amd_unary(b, NIR_OP_inclusive_scan, src[0], instr->indices);
        return nir_alu(b, op == NIR_OP_iadd ? NIR_OP_isub : op, inclusive, src[0], NIR_NONE);
    }
    if (instr->bit_size == 64) {
        bool is_bitwise = op == NIR_OP_iand || op == NIR_OP_ior || op == NIR_OP_ixor;
        return is_bitwise ? on_each_half(b, instr, src) : reduce_serially(b, abi, instr, src[0]);
    }
    if (instr->bit_size < 32 && !(nir_ops[op].properties & NIR_FLOAT_RESULT))
        return reduce_narrow(b, instr, src);
    return NIR_KEEP;
}
