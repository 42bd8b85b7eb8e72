/* The words of instructions, types and constants. Constants are not shared, which is legal. */
#include "encoder.h"

void put(encoder *e, word_list *section, SpvOp opcode, const uint32_t *words, size_t count)
{
    UTIL_PUSH(e->arena, section, (uint32_t)(count + 1) << SpvWordCountShift | opcode);
    for (size_t i = 0; i < count; i++)
        UTIL_PUSH(e->arena, section, words[i]);
}

/* A `type` of 0 is left out. */
uint32_t put_result(encoder *e, word_list *section, SpvOp opcode, uint32_t type,
                    const uint32_t *words, size_t count)
{
    uint32_t *all = UTIL_NEW(e->arena, uint32_t, count + 2);
    all[0] = type;
    all[1] = new_id(e);
    for (size_t i = 0; i < count; i++)
        all[i + 2] = words[i];
    put(e, section, opcode, all + !type, count + 2 - !type);
    return all[1];
}

uint32_t put_value(encoder *e, SpvOp opcode, value_type type, const uint32_t *words, size_t count)
{
    return put_result(e, &e->code, opcode, type_id(e, type), words, count);
}

void begin_block(encoder *e, uint32_t label)
{
    put(e, &e->code, SpvOpLabel, WORDS(label));
    e->label = label;
}

void end_block(encoder *e, SpvOp opcode, const uint32_t *words, size_t count)
{
    put(e, &e->code, opcode, words, count);
    e->label = 0;
    for (size_t i = 0; i < count; i++)
        UTIL_PUSH(e->arena, &e->targets, words[i]);
}

bool is_reached(const encoder *e, uint32_t label)
{
    for (uint32_t i = e->targets.count; i--;) {
        if (e->targets.items[i] == label)
            return true;
    }
    return false;
}

void begin_merge(encoder *e, uint32_t label)
{
    begin_block(e, label);
    if (!is_reached(e, label))
        end_block(e, SpvOpUnreachable, NULL, 0);
}

void fall_into(encoder *e, uint32_t target)
{
    if (e->label)
        end_block(e, SpvOpBranch, WORDS(target));
}

uint32_t declare_type(encoder *e, SpvOp opcode, const uint32_t *words, size_t count)
{
    uint32_t head = (uint32_t)(count + 2) << SpvWordCountShift | opcode;
    for (uint32_t i = 0; i < e->types.count; i++) {
        const uint32_t *known = e->declarations.items + e->types.items[i];
        if (known[0] == head && (!count || !memcmp(known + 2, words, count * sizeof(*words))))
            return known[1];
    }
    UTIL_PUSH(e->arena, &e->types, e->declarations.count);
    return put_result(e, &e->declarations, opcode, 0, words, count);
}

uint32_t type_id(encoder *e, value_type type)
{
    if (type.count > 1)
        return declare_type(e, SpvOpTypeVector, WORDS(type_id(e, with_count(type, 1)), type.count));
    if (type.kind == KIND_INT)
        return declare_type(e, SpvOpTypeInt, WORDS(type.bits, 0));
    if (type.kind == KIND_FLOAT)
        return declare_type(e, SpvOpTypeFloat, WORDS(type.bits));
    return declare_type(e, SpvOpTypeBool, NULL, 0);
}

uint32_t pointer_type_id(encoder *e, SpvStorageClass storage_class, uint32_t pointee)
{
    return declare_type(e, SpvOpTypePointer, WORDS(storage_class, pointee));
}

uint32_t constant_id(encoder *e, value_type type, const uint64_t *components)
{
    uint32_t words[4] = {(uint32_t)components[0], (uint32_t)(components[0] >> 32)};
    SpvOp opcode = SpvOpConstant;
    size_t count = type.bits == 64 ? 2 : 1;
    if (type.count > 1) {
        opcode = SpvOpConstantComposite;
        for (count = 0; count < type.count; count++)
            words[count] = constant_id(e, with_count(type, 1), components + count);
    } else if (type.kind == KIND_BOOL) {
        opcode = components[0] ? SpvOpConstantTrue : SpvOpConstantFalse;
        count = 0;
    }
    return put_result(e, &e->declarations, opcode, type_id(e, type), words, count);
}

uint32_t splat_id(encoder *e, value_type type, uint64_t bits)
{
    return constant_id(e, type, (uint64_t[4]){bits, bits, bits, bits});
}

SpvStorageClass storage_class_of(const variable *var)
{
    static const SpvStorageClass classes[] = {
        [STORAGE_LOCAL] = SpvStorageClassFunction,
        [STORAGE_PRIVATE] = SpvStorageClassPrivate,
        [STORAGE_REFERENCE] = SpvStorageClassFunction,
        [STORAGE_BUILTIN] = SpvStorageClassInput,
        [STORAGE_SHARED] = SpvStorageClassWorkgroup,
        [STORAGE_OUTPUT] = SpvStorageClassStorageBuffer,
        [STORAGE_COUNTER] = SpvStorageClassStorageBuffer,
        [STORAGE_TABLE] = SpvStorageClassStorageBuffer,
        [STORAGE_PUSH] = SpvStorageClassPushConstant,
    };
    return classes[var->storage];
}
