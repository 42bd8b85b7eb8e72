/* The one scan of the module. It checks the length of each instruction, gives each id its record
 * and its decorations, and notes where functions and blocks begin and end. */
#include "compiler/spirv/cfg.h"

static ALWAYS_INLINE spirv_id *mention(spirv_parser *p, uint32_t id)
{
    if (UNLIKELY(id == 0 || id >= p->id_bound))
        SPIRV_INVALID(p, "id %" PRIu32 " is outside the bound of %" PRIu32, id, p->id_bound);
    if (p->slots[id])
        return &p->ids[p->slots[id]];
    p->slots[id] = p->id_count;
    return memset(&p->ids[p->id_count++], 0, sizeof(spirv_id));
}

spirv_id *spirv_mention(spirv_parser *p, uint32_t id)
{
    return mention(p, id);
}

static ALWAYS_INLINE const spirv_shape *scan(spirv_parser *p, uint32_t at)
{
    spirv_seek(p, at);
    if (UNLIKELY(p->opcode >= spirv_shape_count))
        spirv_fail_shape(p);
    const spirv_shape *shape = &spirv_shapes[p->opcode];
    if (UNLIKELY(shape->min_words - 1U >= p->word_count || p->word_count > p->module_words - at))
        spirv_fail_shape(p);

    if (shape->result_word) {
        uint32_t id = p->words[shape->result_word];
        p->result = mention(p, id);
        if (UNLIKELY(p->result->at))
            SPIRV_INVALID(p, "id %" PRIu32 " is defined twice", id);
        p->result->at = at;
    }
    return shape;
}

const spirv_shape *spirv_scan(spirv_parser *p, uint32_t at)
{
    return scan(p, at);
}

/* ---- Decorations ---- */

uint16_t spirv_access_of(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationCoherent: return NIR_ACCESS_COHERENT;
    case SpvDecorationVolatile: return NIR_ACCESS_VOLATILE | NIR_ACCESS_COHERENT;
    case SpvDecorationRestrict: return NIR_ACCESS_RESTRICT;
    case SpvDecorationAliased: return NIR_ACCESS_ALIASED;
    case SpvDecorationNonWritable: return NIR_ACCESS_NON_WRITABLE;
    case SpvDecorationNonReadable: return NIR_ACCESS_NON_READABLE;
    case SpvDecorationNonUniform: return NIR_ACCESS_NON_UNIFORM;
    default: return 0;
    }
}

/* What an instruction needs each time that it is inlined goes in the id's record as well. */
static void decorate(spirv_parser *p, uint32_t id, spirv_decoration decoration)
{
    spirv_id *target = mention(p, id);
    decoration.next = target->decorations;
    target->decorations = p->decorations.count;
    UTIL_PUSH(p->scratch, &p->decorations, decoration);

    uint16_t access = spirv_access_of(decoration.decoration);
    p->module_access |= access & (NIR_ACCESS_COHERENT | NIR_ACCESS_VOLATILE);
    p->has_invariant |= decoration.decoration == SpvDecorationInvariant;
    if (decoration.member != SPIRV_NO_MEMBER)
        return;
    target->declared_access |= access;
    switch (decoration.decoration) {
    case SpvDecorationNoContraction: target->flags |= NIR_EXACT; break;
    case SpvDecorationNoSignedWrap: target->flags |= NIR_NO_SIGNED_WRAP; break;
    case SpvDecorationNoUnsignedWrap: target->flags |= NIR_NO_UNSIGNED_WRAP; break;
    case SpvDecorationSaturatedConversion: target->saturates = true; break;
    case SpvDecorationFuncParamAttr:
        target->by_value |= decoration.value == SpvFunctionParameterAttributeByVal;
        break;
    case SpvDecorationFPRoundingMode:
        spirv_require(p, decoration.value <= SpvFPRoundingModeRTN, "the rounding mode is unknown");
        target->rounding = decoration.value + 1;
        break;
    case SpvDecorationBuiltIn:
        if (decoration.value == SpvBuiltInWorkgroupSize)
            p->workgroup_size_id = id;
        break;
    default: break;
    }
}

static int32_t member_operand(spirv_parser *p, uint32_t index)
{
    spirv_require(p, spirv_word(p, index) <= UINT16_MAX, "the member does not exist");
    return (int32_t)p->words[index];
}

static void decorate_from_words(spirv_parser *p, int32_t member, uint32_t index)
{
    uint32_t value = index + 1 < p->word_count ? p->words[index + 1] : 0;
    decorate(p, p->words[1], (spirv_decoration){p->words[index], value, member});
    if (p->words[index] == SpvDecorationLinkageAttributes)
        UTIL_PUSH(p->scratch, &p->linkages,
                  (spirv_linkage){spirv_string(p, index + 1, NULL), p->words[1]});
}

static void apply_group(spirv_parser *p, bool to_members)
{
    uint32_t first = mention(p, p->words[1])->decorations;
    for (uint32_t i = 2; i < p->word_count; i += to_members ? 2 : 1) {
        for (uint32_t at = first; at; at = p->decorations.items[at].next) {
            spirv_decoration decoration = p->decorations.items[at];
            decoration.member = to_members ? member_operand(p, i + 1) : SPIRV_NO_MEMBER;
            spirv_charge(p, 4);
            decorate(p, p->words[i], decoration);
        }
    }
}

void spirv_annotate(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpDecorate: decorate_from_words(p, SPIRV_NO_MEMBER, 2); break;
    case SpvOpMemberDecorate: decorate_from_words(p, member_operand(p, 2), 3); break;
    case SpvOpGroupDecorate: apply_group(p, false); break;
    case SpvOpGroupMemberDecorate: apply_group(p, true); break;
    default: break; /* Decorations by id or by string are only hints. */
    }
}

bool spirv_decorated(const spirv_parser *p, const spirv_id *id, SpvDecoration decoration,
                     uint32_t *value)
{
    for (uint32_t at = id->decorations; at; at = p->decorations.items[at].next) {
        const spirv_decoration *found = &p->decorations.items[at];
        if (found->decoration == decoration && found->member == SPIRV_NO_MEMBER) {
            if (value)
                *value = found->value;
            return true;
        }
    }
    return false;
}

/* ---- Functions ---- */

typedef struct indexer {
    spirv_function *function; /* the open one, or NULL */
    spirv_block *block;       /* likewise */
} indexer;

static spirv_block *add_block(spirv_parser *p, spirv_function *function)
{
    spirv_require(p, function, "the instruction is outside a function");
    function->block_count++;
    UTIL_RESERVE(p->scratch, &p->blocks, 1);
    return memset(&p->blocks.items[p->blocks.count++], 0, sizeof(spirv_block));
}

static void index_outside_block(spirv_parser *p, indexer *open, const spirv_shape *shape)
{
    switch (p->opcode) {
    case SpvOpFunction:
        spirv_require(p, !open->function, "the function before it has no end");
        open->function = UTIL_ZEROED(p->scratch, spirv_function, 1);
        open->function->at = p->at;
        open->function->first_block = p->blocks.count;
        open->function->return_type = spirv_type_of_id(p, p->words[1]);
        p->result->kind = SPIRV_ID_FUNCTION;
        p->result->function = open->function;
        break;
    case SpvOpFunctionEnd:
        add_block(p, open->function)->terminator = p->at;
        open->function = NULL;
        break;
    case SpvOpLabel:
        p->result->kind = SPIRV_ID_LABEL;
        p->result->block_index = p->blocks.count;
        open->block = add_block(p, open->function);
        open->block->label = p->words[1];
        open->block->first = open->block->body = p->at + p->word_count;
        break;
    case SpvOpFunctionParameter:
        spirv_require(p, open->function && !open->function->block_count,
                      "the parameter is not at the start of a function");
        break;
    case SpvOpExtInst:
    case SpvOpNop: break;
    default:
        spirv_require(p, shape->class == SPIRV_CLASS_DEBUG, "the instruction is outside a block");
    }
}

static void index_control(spirv_parser *p, indexer *open)
{
    switch (p->opcode) {
    case SpvOpPhi: open->block->body = p->at + p->word_count; break;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: open->block->merge = p->at; break;
    case SpvOpFunctionCall:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop: break;
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionEnd:
    case SpvOpLabel: SPIRV_INVALID(p, "the block before it has no terminator");
    default: open->block->terminator = p->at; open->block = NULL;
    }
}

uint32_t spirv_next_parameter(spirv_parser *p, uint32_t at)
{
    for (;;) {
        spirv_charge(p, 4);
        at += p->module[at] >> SpvWordCountShift;
        uint32_t opcode = p->module[at] & SpvOpCodeMask;
        if (opcode == SpvOpFunctionParameter)
            return at;
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
            return 0;
    }
}

void spirv_index_functions(spirv_parser *p, uint32_t at)
{
    indexer open = {0};
    for (; at < p->module_words; at += p->word_count) {
        const spirv_shape *shape = scan(p, at);
        if (!open.block)
            index_outside_block(p, &open, shape);
        else if (shape->class == SPIRV_CLASS_CONTROL)
            index_control(p, &open);
    }
    p->at = at;
    spirv_require(p, !open.function, "the module ends inside a function");
}
