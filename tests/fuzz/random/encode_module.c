/* A whole program as a SPIR-V module: its variables, functions and preamble. Only what the entry
 * point can reach is declared, so that a reduced program is short to read. */
#include "encoder.h"

enum { SPIRV_1_5 = 0x10500, UNUSED = 0, USED = UINT32_MAX };

/* ---- What is used. The ids of variables and functions hold the marks. ---- */

static void mark_expression(const expression *node)
{
    if (node && node->variable)
        node->variable->id = USED;
    for (unsigned i = 0; node && i < MAX_OPERANDS; i++)
        mark_expression(node->operands[i]);
}

static void mark_list(const statement *list)
{
    for (const statement *step = list; step; step = step->next) {
        if (step->target)
            step->target->id = USED;
        if (step->result)
            step->result->id = USED;
        if (step->callee)
            step->callee->id = USED;
        mark_expression(step->index);
        mark_expression(step->value);
        for (unsigned i = 0; i < MAX_PARAMETERS; i++)
            mark_expression(step->arguments[i]);
        for (unsigned i = 0; i < step->body_count; i++)
            mark_list(step->bodies[i]);
    }
}

static void mark_used(const program *shader)
{
    for (uint32_t i = 0; i < shader->globals.count; i++)
        shader->globals.items[i]->id = i < BUILTIN_COUNT ? USED : UNUSED;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        function *owner = shader->functions.items[i];
        owner->id = i + 1 == shader->functions.count ? USED : UNUSED;
        for (uint32_t k = 0; k < owner->variables.count; k++)
            owner->variables.items[k]->id = UNUSED;
    }
    for (uint32_t i = shader->functions.count; i--;) {
        const function *owner = shader->functions.items[i];
        if (owner->id == USED) {
            mark_list(owner->body);
            mark_expression(owner->result);
        }
    }
}

/* ---- Variables ---- */

static void decorate(encoder *e, uint32_t id, SpvDecoration decoration, uint32_t operand)
{
    put(e, &e->annotations, SpvOpDecorate, WORDS(id, decoration, operand));
}

/* A `stride` of 0 leaves the layout open. */
static uint32_t array_type(encoder *e, uint32_t element, uint32_t length, uint32_t stride)
{
    uint32_t id =
        put_result(e, &e->declarations, SpvOpTypeArray, 0, WORDS(element, uint_id(e, length)));
    if (stride)
        decorate(e, id, SpvDecorationArrayStride, stride);
    return id;
}

/* The type of one invocation's copy. */
static uint32_t copy_type(encoder *e, const variable *var)
{
    uint32_t element = type_id(e, var->type);
    if (var->length == 1)
        return element;
    return array_type(e, element, var->length, is_in_block(var) ? element_bytes(var->type) : 0);
}

static uint32_t initial_value(encoder *e, const variable *var, uint32_t type)
{
    if (!var->initial)
        return put_result(e, &e->declarations, SpvOpConstantNull, type, NULL, 0);

    uint32_t *elements = UTIL_NEW(e->arena, uint32_t, var->length);
    for (uint32_t i = 0; i < var->length; i++)
        elements[i] = constant_id(e, var->type, var->initial + i * var->type.count);
    return put_result(e, &e->declarations, SpvOpConstantComposite, type, elements, var->length);
}

static uint32_t declare_variable(encoder *e, SpvStorageClass storage_class, uint32_t type,
                                 uint32_t initial)
{
    word_list *section = storage_class == SpvStorageClassFunction ? &e->code : &e->declarations;
    return put_result(e, section, SpvOpVariable, pointer_type_id(e, storage_class, type),
                      (uint32_t[]){storage_class, initial}, initial ? 2 : 1);
}

static void declare_outside_blocks(encoder *e, variable *var)
{
    static const SpvBuiltIn builtins[BUILTIN_COUNT] = {
        SpvBuiltInGlobalInvocationId, SpvBuiltInLocalInvocationId, SpvBuiltInWorkgroupId,
        SpvBuiltInSubgroupLocalInvocationId};
    uint32_t type = copy_type(e, var), initial = 0;
    if (var->storage == STORAGE_SHARED)
        type = array_type(e, type, e->shader->group_size, 0);
    else if (var->storage != STORAGE_BUILTIN)
        initial = initial_value(e, var, type);
    else if (var->detail != BUILTIN_LANE)
        type = type_id(e, with_count(TYPE_UINT, 3));

    var->id = declare_variable(e, storage_class_of(var), type, initial);
    if (var->storage == STORAGE_BUILTIN)
        decorate(e, var->id, SpvDecorationBuiltIn, builtins[var->detail]);
}

/* Returns 0 if nothing uses the block. */
static uint32_t declare_block(encoder *e, block which)
{
    const program *shader = e->shader;
    word_list members = {0}, offsets = {0};
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        variable *var = shader->globals.items[i];
        if (var->id == UNUSED || !is_in_block(var) || block_of(var) != which)
            continue;

        uint32_t type = copy_type(e, var);
        if (is_per_lane(var))
            type = array_type(e, type, lane_count(shader), copy_bytes(var));
        var->member = members.count;
        UTIL_PUSH(e->arena, &members, type);
        UTIL_PUSH(e->arena, &offsets, var->offset);
    }
    if (!members.count)
        return 0;

    uint32_t type =
        put_result(e, &e->declarations, SpvOpTypeStruct, 0, members.items, members.count);
    put(e, &e->annotations, SpvOpDecorate, WORDS(type, SpvDecorationBlock));
    for (uint32_t i = 0; i < members.count; i++) {
        put(e, &e->annotations, SpvOpMemberDecorate,
            WORDS(type, i, SpvDecorationOffset, offsets.items[i]));
        if (which == BLOCK_TABLES)
            put(e, &e->annotations, SpvOpMemberDecorate, WORDS(type, i, SpvDecorationNonWritable));
    }
    if (which == BLOCK_PUSH)
        return declare_variable(e, SpvStorageClassPushConstant, type, 0);

    uint32_t id = declare_variable(e, SpvStorageClassStorageBuffer, type, 0);
    decorate(e, id, SpvDecorationDescriptorSet, 0);
    decorate(e, id, SpvDecorationBinding, which);
    return id;
}

/* Adds each to the entry point's interface. */
static void declare_globals(encoder *e, word_list *interface)
{
    for (block i = 0; i < BLOCK_COUNT; i++) {
        e->blocks[i] = declare_block(e, i);
        if (e->blocks[i])
            UTIL_PUSH(e->arena, interface, e->blocks[i]);
    }
    for (uint32_t i = 0; i < e->shader->globals.count; i++) {
        variable *var = e->shader->globals.items[i];
        if (var->id != UNUSED && !is_in_block(var)) {
            declare_outside_blocks(e, var);
            UTIL_PUSH(e->arena, interface, var->id);
        }
    }
}

/* ---- Functions ---- */

static void clear_shared(encoder *e)
{
    for (uint32_t i = 0; i < e->shader->globals.count; i++) {
        const variable *var = e->shader->globals.items[i];
        for (uint32_t k = 0; var->id && var->storage == STORAGE_SHARED && k < var->length; k++) {
            uint32_t pointer = encode_pointer(e, var, 0, var->length > 1 ? uint_id(e, k) : 0, -1);
            put(e, &e->code, SpvOpStore, WORDS(pointer, splat_id(e, var->type, 0)));
        }
    }
}

static void encode_function(encoder *e, function *owner)
{
    uint32_t types[1 + MAX_PARAMETERS];
    types[0] =
        owner->result ? type_id(e, owner->result->type) : declare_type(e, SpvOpTypeVoid, NULL, 0);
    for (uint32_t i = 0; i < owner->parameter_count; i++) {
        const variable *parameter = owner->variables.items[i];
        types[1 + i] = type_id(e, parameter->type);
        if (parameter->storage == STORAGE_REFERENCE)
            types[1 + i] = pointer_type_id(e, SpvStorageClassFunction, types[1 + i]);
    }

    uint32_t type = declare_type(e, SpvOpTypeFunction, types, 1 + owner->parameter_count);
    owner->id =
        put_result(e, &e->code, SpvOpFunction, types[0], WORDS(SpvFunctionControlMaskNone, type));
    for (uint32_t i = 0; i < owner->parameter_count; i++)
        owner->variables.items[i]->id =
            put_result(e, &e->code, SpvOpFunctionParameter, types[1 + i], NULL, 0);

    begin_block(e, new_id(e));
    for (uint32_t i = owner->parameter_count; i < owner->variables.count; i++) {
        if (owner->variables.items[i]->id != UNUSED)
            declare_outside_blocks(e, owner->variables.items[i]);
    }
    if (!owner->result)
        clear_shared(e);
    encode_body(e, owner);
    put(e, &e->code, SpvOpFunctionEnd, NULL, 0);
}

/* ---- The preamble ---- */

static void put_capabilities(encoder *e, word_list *module)
{
    static const struct {
        uint32_t features;
        SpvCapability capability;
    } rows[] = {
        {0, SpvCapabilityShader},
        {0, SpvCapabilityGroupNonUniform},
        {FEATURE_NARROW, SpvCapabilityInt8},
        {FEATURE_NARROW, SpvCapabilityInt16},
        {FEATURE_NARROW, SpvCapabilityStorageBuffer8BitAccess},
        {FEATURE_NARROW, SpvCapabilityStorageBuffer16BitAccess},
        {FEATURE_NARROW | FEATURE_FLOATS, SpvCapabilityFloat16},
        {FEATURE_NARROW | FEATURE_LOOSE_FLOATS, SpvCapabilityFloat16},
        {FEATURE_WIDE | FEATURE_LOOSE_FLOATS, SpvCapabilityFloat64},
        {FEATURE_WIDE, SpvCapabilityInt64},
        {FEATURE_WIDE | FEATURE_ATOMICS, SpvCapabilityInt64Atomics},
        {FEATURE_WIDE | FEATURE_FLOATS, SpvCapabilityFloat64},
        {FEATURE_FLOATS, SpvCapabilityDenormPreserve},
        {FEATURE_FLOATS, SpvCapabilitySignedZeroInfNanPreserve},
        {FEATURE_FLOATS, SpvCapabilityRoundingModeRTE},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformVote},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformArithmetic},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformBallot},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformShuffle},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformClustered},
        {FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniformQuad},
    };
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
        if ((e->shader->features & rows[i].features) == rows[i].features)
            put(e, module, SpvOpCapability, WORDS(rows[i].capability));
    }
}

static void put_execution_modes(encoder *e, word_list *module, uint32_t entry)
{
    static const SpvExecutionMode modes[] = {SpvExecutionModeDenormPreserve,
                                             SpvExecutionModeSignedZeroInfNanPreserve,
                                             SpvExecutionModeRoundingModeRTE};
    put(e, module, SpvOpExecutionMode,
        WORDS(entry, SpvExecutionModeLocalSize, e->shader->group_size, 1, 1));
    for (uint32_t bits = 16; e->shader->features & FEATURE_FLOATS && bits <= 64; bits *= 2) {
        for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
            put(e, module, SpvOpExecutionMode, WORDS(entry, modes[i], bits));
    }
}

static void extend(encoder *e, word_list *list, const void *words, size_t count)
{
    UTIL_RESERVE(e->arena, list, count);
    memcpy(list->items + list->count, words, count * sizeof(uint32_t));
    list->count += (uint32_t)count;
}

word_list encode_program(const program *shader, util_arena *arena)
{
    static const char entry_name[8] = "main", glsl_name[16] = "GLSL.std.450";
    encoder e = {shader, arena, .glsl = 1, .next_id = 2};
    word_list entry = {0}, import = {0}, module = {0};
    extend(&e, &import, WORDS(e.glsl));
    extend(&e, &import, glsl_name, sizeof(glsl_name) / sizeof(uint32_t));
    extend(&e, &entry, WORDS(SpvExecutionModelGLCompute, 0));
    extend(&e, &entry, entry_name, sizeof(entry_name) / sizeof(uint32_t));

    mark_used(shader);
    declare_globals(&e, &entry);
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        if (shader->functions.items[i]->id != UNUSED)
            encode_function(&e, shader->functions.items[i]);
    }
    entry.items[1] = shader->functions.items[shader->functions.count - 1]->id;

    extend(&e, &module, WORDS(SpvMagicNumber, SPIRV_1_5, 0, e.next_id, 0));
    put_capabilities(&e, &module);
    put(&e, &module, SpvOpExtInstImport, import.items, import.count);
    put(&e, &module, SpvOpMemoryModel, WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    put(&e, &module, SpvOpEntryPoint, entry.items, entry.count);
    put_execution_modes(&e, &module, entry.items[1]);
    extend(&e, &module, e.annotations.items, e.annotations.count);
    extend(&e, &module, e.declarations.items, e.declarations.count);
    extend(&e, &module, e.code.items, e.code.count);
    return module;
}
