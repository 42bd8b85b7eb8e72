/* Expressions as SPIR-V, each with the guard that keeps it defined. */
#include "arithmetic.h"
#include "encoder.h"

static uint32_t binary(encoder *e, SpvOp opcode, value_type type, uint32_t a, uint32_t b)
{
    return put_value(e, opcode, type, WORDS(a, b));
}

/* `a` has the type `type`, and is compared with a constant. */
static uint32_t test(encoder *e, SpvOp opcode, value_type type, uint32_t a, uint64_t bits)
{
    return binary(e, opcode, with_count(TYPE_BOOL, type.count), a, splat_id(e, type, bits));
}

static uint32_t replace_if(encoder *e, uint32_t condition, value_type type, uint32_t a,
                           uint64_t bits)
{
    return put_value(e, SpvOpSelect, type, WORDS(condition, splat_id(e, type, bits), a));
}

static uint32_t modulo(encoder *e, value_type type, uint32_t a, uint32_t limit)
{
    if (is_power_of_two(limit))
        return binary(e, SpvOpBitwiseAnd, type, a, splat_id(e, type, limit - 1));
    return binary(e, SpvOpUMod, type, a, splat_id(e, type, limit));
}

/* ---- Variables ---- */

uint32_t encode_modulo(encoder *e, const expression *node, uint32_t limit)
{
    if (!node)
        return 0;
    if (node->op == OP_CONSTANT)
        return uint_id(e, (uint32_t)(node->literals[0] % limit));
    if (node->op == OP_NEAR && node->literals[0] + node->literals[1] <= limit)
        return encode_expression(e, node);
    return modulo(e, TYPE_UINT, encode_expression(e, node), limit);
}

uint32_t encode_builtin(encoder *e, builtin which)
{
    uint32_t pointer = e->shader->globals.items[which]->id;
    if (which == BUILTIN_LANE)
        return put_value(e, SpvOpLoad, TYPE_UINT, WORDS(pointer));

    uint32_t vector = put_value(e, SpvOpLoad, with_count(TYPE_UINT, 3), WORDS(pointer));
    return binary(e, SpvOpCompositeExtract, TYPE_UINT, vector, 0);
}

uint32_t encode_pointer(encoder *e, const variable *var, uint32_t owner, uint32_t index,
                        int component)
{
    uint32_t chain[5] = {is_in_block(var) ? e->blocks[block_of(var)] : var->id};
    size_t length = 1;
    if (is_in_block(var))
        chain[length++] = uint_id(e, var->member);
    if (var->storage == STORAGE_OUTPUT)
        chain[length++] = encode_builtin(e, BUILTIN_GLOBAL_ID);
    if (var->storage == STORAGE_SHARED)
        chain[length++] = owner ? owner : encode_builtin(e, BUILTIN_LOCAL_ID);
    if (index)
        chain[length++] = index;
    if (component >= 0)
        chain[length++] = uint_id(e, (uint32_t)component);
    if (length == 1)
        return chain[0];

    uint32_t pointee = type_id(e, component >= 0 ? with_count(var->type, 1) : var->type);
    return put_result(e, &e->code, SpvOpAccessChain,
                      pointer_type_id(e, storage_class_of(var), pointee), chain, length);
}

static uint32_t encode_load(encoder *e, const expression *node)
{
    const variable *var = node->variable;
    if (var->storage == STORAGE_ARGUMENT)
        return var->id;
    if (var->storage == STORAGE_BUILTIN)
        return encode_builtin(e, var->detail);

    uint32_t index = encode_modulo(e, node->operands[0], var->length);
    return put_value(e, SpvOpLoad, var->type, WORDS(encode_pointer(e, var, 0, index, -1)));
}

/* ---- Guards ---- */

static uint32_t guard_divisor(encoder *e, value_type type, const uint32_t *ids, bool is_signed)
{
    value_type flags = with_count(TYPE_BOOL, type.count);
    uint32_t bad = test(e, SpvOpIEqual, type, ids[1], 0);
    if (is_signed) {
        uint32_t least = test(e, SpvOpIEqual, type, ids[0], bit_mask(type.bits - 1) + 1);
        uint32_t minus_one = test(e, SpvOpIEqual, type, ids[1], bit_mask(type.bits));
        uint32_t overflows = binary(e, SpvOpLogicalAnd, flags, least, minus_one);
        bad = binary(e, SpvOpLogicalOr, flags, bad, overflows);
    }
    return replace_if(e, bad, type, ids[1], 1);
}

/* Cutting the count instead would be as valid, but RADV 25.0.7 folds that minimum away. */
static void guard_field(encoder *e, uint32_t *offset, uint32_t *count)
{
    *count = modulo(e, TYPE_UINT, *count, 33);
    uint32_t wanted = modulo(e, TYPE_UINT, *offset, 32);
    uint32_t room = binary(e, SpvOpISub, TYPE_UINT, uint_id(e, 32), *count);
    *offset = put_value(e, SpvOpExtInst, TYPE_UINT, WORDS(e->glsl, GLSLstd450UMin, wanted, room));
}

static uint32_t guard_range(encoder *e, value_type from, unsigned bits, uint32_t a, bool is_signed)
{
    uint32_t magnitude = put_value(e, SpvOpExtInst, from, WORDS(e->glsl, GLSLstd450FAbs, a));
    uint64_t limit = float_component(conversion_limit(from.bits, bits), from.bits);
    uint32_t outside = test(e, SpvOpFUnordGreaterThanEqual, from, magnitude, limit);
    return replace_if(e, outside, from, is_signed ? a : magnitude, 0);
}

/* Returns how many operands are left. */
static size_t guard_operands(encoder *e, const expression *node, uint32_t *ids, size_t count)
{
    value_type first = node->operands[0]->type;
    guard kind = operation_infos[node->op].guard;
    if (kind == GUARD_DIVISOR || kind == GUARD_SIGNED_DIVISOR) {
        ids[1] = guard_divisor(e, first, ids, kind == GUARD_SIGNED_DIVISOR);
    } else if (kind == GUARD_SHIFT) {
        ids[1] = modulo(e, node->operands[1]->type, ids[1], first.bits);
    } else if (kind == GUARD_FIELD) {
        guard_field(e, &ids[count - 2], &ids[count - 1]);
    } else if (kind == GUARD_SIGNED_RANGE || kind == GUARD_UNSIGNED_RANGE) {
        ids[0] = guard_range(e, first, node->type.bits, ids[0], kind == GUARD_SIGNED_RANGE);
    } else if (kind == GUARD_NAN) {
        uint32_t nan = put_value(e, SpvOpIsNan, with_count(TYPE_BOOL, first.count), ids, 1);
        ids[0] = replace_if(e, nan, first, ids[0], 0);
    } else if (kind == GUARD_INDEX) {
        ids[count - 1] = modulo(e, TYPE_UINT, ids[count - 1], first.count);
    } else if (kind == GUARD_SMALL) {
        ids[0] = binary(e, SpvOpShiftRightArithmetic, first, ids[0], ids[--count]);
    } else if (node->op == OP_NEAR) {
        ids[0] = modulo(e, first, ids[0], (uint32_t)node->literals[0]);
        ids[count++] = uint_id(e, (uint32_t)node->literals[1]);
    }
    return count;
}

/* ---- Operations ---- */

static uint32_t encode_branch(encoder *e, const expression *node)
{
    uint32_t condition = encode_expression(e, node->operands[0]);
    uint32_t merge = new_id(e), arms[2], incoming[4];
    arms[0] = new_id(e);
    arms[1] = new_id(e);
    put(e, &e->code, SpvOpSelectionMerge, WORDS(merge, SpvSelectionControlMaskNone));
    end_block(e, SpvOpBranchConditional, WORDS(condition, arms[0], arms[1]));
    for (size_t i = 0; i < 2; i++) {
        begin_block(e, arms[i]);
        incoming[2 * i] = encode_expression(e, node->operands[i + 1]);
        incoming[2 * i + 1] = e->label;
        fall_into(e, merge);
    }
    begin_block(e, merge);
    return put_value(e, SpvOpPhi, node->type, incoming, 4);
}

static uint32_t ballot(encoder *e, uint32_t scope, uint32_t predicate)
{
    return binary(e, SpvOpGroupNonUniformBallot, with_count(TYPE_UINT, 4), scope, predicate);
}

static uint32_t encode_shuffle(encoder *e, const expression *node, uint32_t scope,
                               const uint32_t *ids)
{
    uint32_t source, selector;
    if (node->op == OP_SHUFFLE) {
        selector = source = modulo(e, TYPE_UINT, ids[1], e->shader->subgroup_size);
    } else {
        uint32_t mask = uint_id(e, (uint32_t)node->literals[0]);
        source = binary(e, SpvOpBitwiseXor, TYPE_UINT, encode_builtin(e, BUILTIN_LANE), mask);
        selector = node->op == OP_QUAD_SWAP ? uint_id(e, (uint32_t)node->literals[0] - 1) : mask;
    }

    uint32_t moved =
        put_value(e, operation_infos[node->op].opcode, node->type, WORDS(scope, ids[0], selector));
    uint32_t active = ballot(e, scope, splat_id(e, TYPE_BOOL, true));
    uint32_t present =
        put_value(e, SpvOpGroupNonUniformBallotBitExtract, TYPE_BOOL, WORDS(scope, active, source));
    return put_value(e, SpvOpSelect, node->type, WORDS(present, moved, splat_id(e, node->type, 0)));
}

static uint32_t encode_subgroup(encoder *e, const expression *node, const uint32_t *ids)
{
    const operation_info *info = &operation_infos[node->op];
    uint32_t scope = uint_id(e, SpvScopeSubgroup);
    uint32_t kind = (uint32_t)node->literals[1];
    if (info->guard == GUARD_SOURCE_LANE)
        return encode_shuffle(e, node, scope, ids);
    if (node->op == OP_BALLOT_COUNT)
        return put_value(e, info->opcode, node->type, WORDS(scope, kind, ballot(e, scope, ids[0])));
    if (node->op != OP_SCAN)
        return put_value(e, info->opcode, node->type, (uint32_t[]){scope, ids[0]}, 1 + !!ids[0]);

    uint32_t words[] = {scope, kind, ids[0], uint_id(e, (uint32_t)node->literals[2])};
    return put_value(e, combiner_infos[node->literals[0]].group_opcode, node->type, words,
                     kind == SpvGroupOperationClusteredReduce ? 4 : 3);
}

/* `ids` has room for the literals of a swizzle. */
static uint32_t encode_operation(encoder *e, const expression *node, uint32_t *ids, size_t count)
{
    const operation_info *info = &operation_infos[node->op];
    bool converts = node->op == OP_UCONVERT || node->op == OP_SCONVERT || node->op == OP_FCONVERT ||
                    node->op == OP_REPACK;
    if (converts && same_type(node->type, node->operands[0]->type))
        return put_value(e, SpvOpCopyObject, node->type, ids, 1);
    if (info->opcode == SpvOpExtInst)
        return put_value(e, SpvOpExtInst, node->type,
                         (uint32_t[]){e->glsl, info->extended, ids[0], ids[1], ids[2]}, 2 + count);

    if (node->op >= OP_UMUL_HIGH && node->op <= OP_BORROW) {
        uint32_t half = type_id(e, node->type);
        uint32_t pair_type = declare_type(e, SpvOpTypeStruct, WORDS(half, half));
        uint32_t pair = put_result(e, &e->code, info->opcode, pair_type, ids, count);
        return binary(e, SpvOpCompositeExtract, node->type, pair, 1);
    }
    for (unsigned i = 0; node->op == OP_SWIZZLE && i < node->type.count; i++)
        ids[count++] = (uint32_t)node->literals[i];
    return put_value(e, info->opcode, node->type, ids, count);
}

static uint32_t exact(encoder *e, uint32_t id)
{
    put(e, &e->annotations, SpvOpDecorate, WORDS(id, SpvDecorationNoContraction));
    return id;
}

uint32_t encode_expression(encoder *e, const expression *node)
{
    if (node->op == OP_CONSTANT)
        return constant_id(e, node->type, node->literals);
    if (node->op == OP_LOAD)
        return encode_load(e, node);
    if (node->op == OP_BRANCH)
        return encode_branch(e, node);

    uint32_t ids[MAX_OPERANDS + 4] = {0};
    size_t count = 0;
    for (; count < MAX_OPERANDS && node->operands[count]; count++)
        ids[count] = encode_expression(e, node->operands[count]);
    if (node->op >= OP_SCAN)
        return encode_subgroup(e, node, ids);

    count = guard_operands(e, node, ids, count);
    uint32_t id = encode_operation(e, node, ids, count);
    if (!(e->shader->features & FEATURE_FLOATS))
        return id;
    if (operation_infos[node->op].guard == GUARD_ZERO_SIGN)
        return exact(e, binary(e, SpvOpFAdd, node->type, id, splat_id(e, node->type, 0)));
    return node->op >= OP_FADD && node->op <= OP_FMUL ? exact(e, id) : id;
}
