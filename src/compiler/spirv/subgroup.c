/* Subgroup instructions, of the core set, SPV_KHR_shader_ballot, SPV_KHR_subgroup_vote and
 * SPV_AMD_shader_ballot. Every permutation is a plain shuffle of a computed lane, and every
 * operation on Booleans or ballots is arithmetic on a lane mask. */
#include <spirv/unified1/AMD_shader_ballot.h>

#include "compiler/spirv/pointer.h"

static unsigned subgroup_size(const spirv_parser *p)
{
    return p->b->shader->subgroup_size;
}

static nir_ref lane_id(spirv_parser *p)
{
    return spirv_system_value(p, NIR_OP_lane_id, 0);
}

static nir_ref across_lanes(spirv_parser *p, nir_op op, nir_ref x, nir_ref lane, uint64_t indices)
{
    const nir_ref src[] = {x, lane};
    return nir_intrinsic(p->b, op, nir_bit_size(p->b, x), 1, src, indices);
}

/* ---- Masks ---- */

static nir_ref ballot(spirv_parser *p, nir_ref condition)
{
    return nir_intrinsic(p->b, NIR_OP_ballot, subgroup_size(p), 1, &condition, 0);
}

static nir_ref shifted_mask(spirv_parser *p, uint64_t bits, nir_ref shift)
{
    return nir_ishl(p->b, nir_const(p->b, subgroup_size(p), bits), shift);
}

nir_ref spirv_lane_mask(spirv_parser *p, SpvBuiltIn name)
{
    nir_ref lane = lane_id(p);
    switch (name) {
    case SpvBuiltInSubgroupEqMask: return shifted_mask(p, 1, lane);
    case SpvBuiltInSubgroupGeMask: return shifted_mask(p, UINT64_MAX, lane);
    case SpvBuiltInSubgroupGtMask: return shifted_mask(p, UINT64_MAX - 1, lane);
    case SpvBuiltInSubgroupLeMask: return nir_inot(p->b, shifted_mask(p, UINT64_MAX - 1, lane));
    default: return nir_inot(p->b, shifted_mask(p, UINT64_MAX, lane));
    }
}

void spirv_spread_mask(spirv_parser *p, nir_ref mask, const spirv_type *type, nir_ref *scalars)
{
    spirv_require(p, type->bit_size >= 32, "a mask is made of 32-bit or 64-bit integers");
    for (unsigned i = 0; i < type->scalar_count; i++) {
        if (i == 0)
            scalars[i] = nir_u2u(p->b, mask, type->bit_size);
        else if (i * type->bit_size < subgroup_size(p))
            scalars[i] = nir_high32(p->b, mask);
        else
            scalars[i] = nir_const(p->b, type->bit_size, 0);
    }
}

static nir_ref mask_operand(spirv_parser *p, uint32_t index)
{
    const nir_ref *words = spirv_vector(p, index, SPIRV_INT, 32, 4).scalars;
    return subgroup_size(p) == 64 ? nir_pack64(p->b, words[0], words[1]) : words[0];
}

static nir_ref bit_of(nir_builder *b, nir_ref mask, nir_ref lane)
{
    return nir_ine_imm(b, nir_iand_imm(b, nir_u2u(b, nir_ushr(b, mask, lane), 32), 1), 0);
}

static nir_ref count_below(spirv_parser *p, nir_ref mask)
{
    return nir_intrinsic(p->b, NIR_OP_count_lanes_below, 32, 1, &mask, 0);
}

static const nir_ref *integer_result(spirv_parser *p, nir_ref word)
{
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 1);
    *result = nir_u2u(p->b, word, p->type->bit_size);
    return result;
}

static const nir_ref *boolean_result(spirv_parser *p, nir_ref value)
{
    return spirv_scalar_result(p, SPIRV_BOOL, value);
}

static const nir_ref *translate_ballot(spirv_parser *p, uint32_t index)
{
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 0);
    spirv_spread_mask(p, ballot(p, spirv_scalar(p, index, SPIRV_BOOL, 0)), p->type, result);
    return result;
}

static const nir_ref *count_ballot(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref mask = mask_operand(p, 5);
    switch (p->words[4]) {
    case SpvGroupOperationReduce: return integer_result(p, nir_bit_count(b, mask));
    case SpvGroupOperationExclusiveScan: return integer_result(p, count_below(p, mask));
    case SpvGroupOperationInclusiveScan: {
        nir_ref own = nir_iand_imm(b, nir_u2u(b, nir_ushr(b, mask, lane_id(p)), 32), 1);
        return integer_result(p, nir_iadd(b, count_below(p, mask), own));
    }
    default: SPIRV_INVALID(p, "the group operation is not a reduction or a scan");
    }
}

/* ---- Votes ---- */

static const nir_ref *vote(spirv_parser *p, nir_op op, uint32_t index)
{
    return boolean_result(p,
                          across_lanes(p, op, spirv_scalar(p, index, SPIRV_BOOL, 0), NIR_NONE, 0));
}

static const nir_ref *all_equal(spirv_parser *p, uint32_t index)
{
    nir_builder *b = p->b;
    spirv_value value = spirv_vector(p, index, SPIRV_SCALAR, 0, 0);
    nir_op compare = value.type->base == SPIRV_FLOAT ? NIR_OP_feq : NIR_OP_ieq;
    b->flags |= NIR_PRESERVE;
    nir_ref equal = nir_const(b, 1, true);
    for (unsigned i = 0; i < value.type->scalar_count; i++) {
        nir_ref first = across_lanes(p, NIR_OP_read_first, value.scalars[i], NIR_NONE, 0);
        equal = nir_iand(b, equal, nir_alu(b, compare, value.scalars[i], first, NIR_NONE));
    }
    return boolean_result(p, across_lanes(p, NIR_OP_vote_all, equal, NIR_NONE, 0));
}

/* ---- Permutations ---- */

static nir_ref *permute(spirv_parser *p, nir_op op, uint32_t index, nir_ref lane)
{
    nir_ref *result = spirv_result(p, SPIRV_SCALAR, 0, 0);
    const nir_ref *value = spirv_operand_as(p, index, p->type);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = across_lanes(p, op, value[i], lane, 0);
    return result;
}

/* The place `within` of the cluster that this lane is in. */
static nir_ref lane_in_cluster(spirv_parser *p, unsigned cluster_size, nir_ref within)
{
    nir_ref first = nir_iand_imm(p->b, lane_id(p), ~(uint64_t)(cluster_size - 1));
    return nir_ior(p->b, first, nir_iand_imm(p->b, within, cluster_size - 1));
}

static unsigned cluster_operand(spirv_parser *p, uint32_t index)
{
    uint32_t size = spirv_constant_operand(p, index);
    spirv_require(p, is_power_of_two(size), "the cluster size is not a power of two");
    return MIN(size, subgroup_size(p));
}

static const nir_ref *shuffle(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref lane = spirv_uint32(p, 5);
    switch (p->opcode) {
    case SpvOpGroupNonUniformShuffleXor: lane = nir_ixor(b, lane_id(p), lane); break;
    case SpvOpGroupNonUniformShuffleUp: lane = nir_isub(b, lane_id(p), lane); break;
    case SpvOpGroupNonUniformShuffleDown: lane = nir_iadd(b, lane_id(p), lane); break;
    case SpvOpGroupNonUniformQuadBroadcast: lane = lane_in_cluster(p, 4, lane); break;
    case SpvOpGroupNonUniformQuadSwap:
        lane = nir_iand_imm(b, nir_iadd_imm(b, lane, 1), 3);
        lane = nir_ixor(b, lane_id(p), lane);
        break;
    case SpvOpGroupNonUniformRotateKHR: {
        unsigned cluster_size = p->word_count > 6 ? cluster_operand(p, 6) : subgroup_size(p);
        lane = lane_in_cluster(p, cluster_size, nir_iadd(b, lane_id(p), lane));
        break;
    }
    default: break;
    }
    return permute(p, NIR_OP_shuffle, 4, lane);
}

/* ---- Reductions and scans ---- */

/* The lanes whose values a lane combines. */
static nir_ref lanes_combined(spirv_parser *p, nir_op op, unsigned cluster_size)
{
    if (op == NIR_OP_inclusive_scan)
        return spirv_lane_mask(p, SpvBuiltInSubgroupLeMask);
    if (op == NIR_OP_exclusive_scan)
        return spirv_lane_mask(p, SpvBuiltInSubgroupLtMask);
    if (!cluster_size)
        return nir_const(p->b, subgroup_size(p), UINT64_MAX);
    nir_ref first = lane_in_cluster(p, cluster_size, nir_const32(p->b, 0));
    return shifted_mask(p, bit_mask(cluster_size), first);
}

static nir_ref combine_booleans(spirv_parser *p, nir_op reduction, nir_ref x, nir_ref lanes)
{
    nir_builder *b = p->b;
    nir_ref mask = nir_iand(b, ballot(p, reduction == NIR_OP_iand ? nir_inot(b, x) : x), lanes);
    if (reduction == NIR_OP_ixor)
        mask = nir_iand_imm(b, nir_bit_count(b, mask), 1);
    return reduction == NIR_OP_iand ? nir_ieq_imm(b, mask, 0) : nir_ine_imm(b, mask, 0);
}

static const nir_ref *combine(spirv_parser *p, nir_op reduction, spirv_kind kind)
{
    nir_ref *result = spirv_result(p, kind, 0, 0);
    const nir_ref *value = spirv_operand_as(p, 5, p->type);
    nir_op op = NIR_OP_reduce;
    unsigned cluster_size = 0;
    switch (p->words[4]) {
    case SpvGroupOperationReduce: break;
    case SpvGroupOperationInclusiveScan: op = NIR_OP_inclusive_scan; break;
    case SpvGroupOperationExclusiveScan: op = NIR_OP_exclusive_scan; break;
    case SpvGroupOperationClusteredReduce:
        cluster_size = cluster_operand(p, 6) % subgroup_size(p);
        break;
    default: SPIRV_UNSUPPORTED(p, "group operation %" PRIu32 " is not supported", p->words[4]);
    }
    if (cluster_size == 1)
        return value;

    uint64_t indices = nir_with_reduction(reduction) | nir_with_cluster_size(cluster_size);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = kind == SPIRV_BOOL ? combine_booleans(p, reduction, value[i],
                                                          lanes_combined(p, op, cluster_size))
                                       : across_lanes(p, op, value[i], NIR_NONE, indices);
    return result;
}

/* One row for each reduction, with its opcodes in the three families that have it. */
static const nir_ref *find_reduction(spirv_parser *p)
{
#define THREE_FAMILIES(name)                                                                       \
    SpvOpGroupNonUniform##name, SpvOpGroup##name, SpvOpGroup##name##NonUniformAMD
    static const struct {
        uint16_t reduction, kind, opcodes[3];
    } rows[] = {
        {NIR_OP_fadd, SPIRV_FLOAT, {THREE_FAMILIES(FAdd)}},
        {NIR_OP_fmin, SPIRV_FLOAT, {THREE_FAMILIES(FMin)}},
        {NIR_OP_fmax, SPIRV_FLOAT, {THREE_FAMILIES(FMax)}},
        {NIR_OP_iadd, SPIRV_INT, {THREE_FAMILIES(IAdd)}},
        {NIR_OP_imin, SPIRV_INT, {THREE_FAMILIES(SMin)}},
        {NIR_OP_imax, SPIRV_INT, {THREE_FAMILIES(SMax)}},
        {NIR_OP_umin, SPIRV_INT, {THREE_FAMILIES(UMin)}},
        {NIR_OP_umax, SPIRV_INT, {THREE_FAMILIES(UMax)}},
        {NIR_OP_fmul, SPIRV_FLOAT, {SpvOpGroupNonUniformFMul}},
        {NIR_OP_imul, SPIRV_INT, {SpvOpGroupNonUniformIMul}},
        {NIR_OP_iand, SPIRV_INT, {SpvOpGroupNonUniformBitwiseAnd}},
        {NIR_OP_ior, SPIRV_INT, {SpvOpGroupNonUniformBitwiseOr}},
        {NIR_OP_ixor, SPIRV_INT, {SpvOpGroupNonUniformBitwiseXor}},
        {NIR_OP_iand, SPIRV_BOOL, {SpvOpGroupNonUniformLogicalAnd}},
        {NIR_OP_ior, SPIRV_BOOL, {SpvOpGroupNonUniformLogicalOr}},
        {NIR_OP_ixor, SPIRV_BOOL, {SpvOpGroupNonUniformLogicalXor}},
    };
#undef THREE_FAMILIES
    for (size_t row = 0; row < ARRAY_SIZE(rows); row++) {
        for (size_t i = 0; i < ARRAY_SIZE(rows[row].opcodes); i++) {
            if (rows[row].opcodes[i] == p->opcode)
                return combine(p, rows[row].reduction, rows[row].kind);
        }
    }
    spirv_fail_instruction(p);
}

/* ---- Instructions ---- */

static const nir_ref *translate_with_scope(spirv_parser *p)
{
    nir_builder *b = p->b;
    if (!spirv_shapes[p->opcode].has_type)
        spirv_fail_instruction(p);
    if (spirv_scope_operand(p, 3) != NIR_SCOPE_SUBGROUP)
        SPIRV_UNSUPPORTED(p, "only the scope Subgroup is supported");

    switch (p->opcode) {
    case SpvOpGroupNonUniformElect:
        return boolean_result(p, nir_intrinsic(b, NIR_OP_elect, 1, 1, NULL, 0));
    case SpvOpGroupAll:
    case SpvOpGroupNonUniformAll: return vote(p, NIR_OP_vote_all, 4);
    case SpvOpGroupAny:
    case SpvOpGroupNonUniformAny: return vote(p, NIR_OP_vote_any, 4);
    case SpvOpGroupNonUniformAllEqual: return all_equal(p, 4);
    case SpvOpGroupBroadcast:
    case SpvOpGroupNonUniformBroadcast: return permute(p, NIR_OP_read_lane, 4, spirv_uint32(p, 5));
    case SpvOpGroupNonUniformBroadcastFirst: return permute(p, NIR_OP_read_first, 4, NIR_NONE);
    case SpvOpGroupNonUniformBallot: return translate_ballot(p, 4);
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpGroupNonUniformBallotBitExtract: {
        nir_ref lane =
            p->opcode == SpvOpGroupNonUniformInverseBallot ? lane_id(p) : spirv_uint32(p, 5);
        return boolean_result(p, bit_of(b, mask_operand(p, 4), lane));
    }
    case SpvOpGroupNonUniformBallotBitCount: return count_ballot(p);
    case SpvOpGroupNonUniformBallotFindLSB:
        return integer_result(p, nir_find_lsb(b, mask_operand(p, 4)));
    case SpvOpGroupNonUniformBallotFindMSB:
        return integer_result(p, nir_ufind_msb(b, mask_operand(p, 4)));
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformRotateKHR: return shuffle(p);
    default: return find_reduction(p);
    }
}

const nir_ref *spirv_subgroup(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpSubgroupBallotKHR: return translate_ballot(p, 3);
    case SpvOpSubgroupFirstInvocationKHR: return permute(p, NIR_OP_read_first, 3, NIR_NONE);
    case SpvOpSubgroupReadInvocationKHR: return permute(p, NIR_OP_read_lane, 3, spirv_uint32(p, 4));
    case SpvOpSubgroupAllKHR: return vote(p, NIR_OP_vote_all, 3);
    case SpvOpSubgroupAnyKHR: return vote(p, NIR_OP_vote_any, 3);
    case SpvOpSubgroupAllEqualKHR: return all_equal(p, 3);
    default: return translate_with_scope(p);
    }
}

/* ---- SPV_AMD_shader_ballot ---- */

/* An inactive lane gives zero. */
static const nir_ref *swizzle(spirv_parser *p, nir_ref lane)
{
    nir_builder *b = p->b;
    nir_ref *result = permute(p, NIR_OP_shuffle, SPIRV_EXTENDED_OPERANDS, lane);
    nir_ref is_active = bit_of(b, ballot(p, nir_const(b, 1, true)), lane);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = nir_bcsel(b, is_active, result[i], nir_const(b, p->type->bit_size, 0));
    return result;
}

static nir_ref lane_by_quad_offsets(spirv_parser *p)
{
    nir_builder *b = p->b;
    const nir_ref *offsets = spirv_vector(p, SPIRV_EXTENDED_OPERANDS + 1, SPIRV_INT, 32, 4).scalars;
    nir_ref table = nir_const32(b, 0);
    for (unsigned i = 0; i < 4; i++)
        table = nir_ior(b, table, nir_ishl_imm(b, nir_iand_imm(b, offsets[i], 3), 2 * i));
    nir_ref place = nir_ishl_imm(b, nir_iand_imm(b, lane_id(p), 3), 1);
    return lane_in_cluster(p, 4, nir_ushr(b, table, place));
}

static nir_ref lane_by_masks(spirv_parser *p)
{
    nir_builder *b = p->b;
    const nir_ref *masks = spirv_vector(p, SPIRV_EXTENDED_OPERANDS + 1, SPIRV_INT, 32, 3).scalars;
    nir_ref kept = nir_iand(b, lane_id(p), masks[0]);
    return lane_in_cluster(p, 32, nir_ixor(b, nir_ior(b, kept, masks[1]), masks[2]));
}

static const nir_ref *write_lane(spirv_parser *p)
{
    nir_ref *result = spirv_result(p, SPIRV_SCALAR, 0, 0);
    const nir_ref *old = spirv_operand_as(p, SPIRV_EXTENDED_OPERANDS, p->type);
    const nir_ref *written = spirv_operand_as(p, SPIRV_EXTENDED_OPERANDS + 1, p->type);
    nir_ref lane = spirv_uint32(p, SPIRV_EXTENDED_OPERANDS + 2);
    nir_ref is_chosen = nir_ieq(p->b, lane_id(p), lane);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = nir_bcsel(p->b, is_chosen, written[i], old[i]);
    return result;
}

const nir_ref *spirv_amd_ballot(spirv_parser *p, uint32_t instruction)
{
    switch (instruction) {
    case AMD_shader_ballotSwizzleInvocationsAMD: return swizzle(p, lane_by_quad_offsets(p));
    case AMD_shader_ballotSwizzleInvocationsMaskedAMD: return swizzle(p, lane_by_masks(p));
    case AMD_shader_ballotWriteInvocationAMD: return write_lane(p);
    default: {
        nir_ref mask = spirv_scalar(p, SPIRV_EXTENDED_OPERANDS, SPIRV_INT, 0);
        return integer_result(p, count_below(p, nir_u2u(p->b, mask, subgroup_size(p))));
    }
    }
}
