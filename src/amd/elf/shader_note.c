/* The note that holds what launching a shader needs. Users store it, so a key keeps its meaning for
 * good; a change that old readers would get wrong raises FORMAT_VERSION. */
#include "amd/elf/internal.h"
#include "tepui/graphics.h"

enum { FORMAT_VERSION = 1, MAX_WORKGROUP_INVOCATIONS = 1024 };
enum { USER_DATA_FIELDS = 2, BINDING_FIELDS = 6, GRAPHICS_FIELDS = 11 };

static const struct {
    const char *key;
    size_t offset;
} plain_numbers[] = {
    {"wave_size", offsetof(tepui_result, wave_size)},
    {"rsrc1", offsetof(tepui_result, rsrc1)},
    {"rsrc2", offsetof(tepui_result, rsrc2)},
    {"rsrc3", offsetof(tepui_result, rsrc3)},
    {"shared_bytes", offsetof(tepui_result, shared_bytes)},
    {"scratch_bytes_per_lane", offsetof(tepui_result, scratch_bytes_per_lane)},
    {"push_constant_bytes", offsetof(tepui_result, push_constant_bytes)},
};

static void pack_graphics(amd_bytes *out, const tepui_result *shader)
{
    const tepui_graphics *g = shader->graphics;
    uint32_t f[GRAPHICS_FIELDS] = {g->flags,
                                   g->parameters,
                                   g->parameters >> 32,
                                   g->flat_parameters,
                                   g->flat_parameters >> 32,
                                   g->attributes,
                                   g->position_exports,
                                   g->clip_distances,
                                   g->cull_distances,
                                   g->pixel_inputs,
                                   g->color_targets};
    amd_metadata_put_string(out, "stage");
    amd_metadata_put(out, mpack_pack_uint(shader->stage));
    amd_metadata_put_numbers(out, "graphics", f, GRAPHICS_FIELDS);
}

static void read_graphics(util_arena *arena, const amd_metadata *note, tepui_result *shader)
{
    uint32_t f[GRAPHICS_FIELDS];
    amd_metadata_numbers(arena, amd_metadata_get(arena, note, "graphics"), f, GRAPHICS_FIELDS);
    tepui_graphics *graphics = UTIL_NEW(arena, tepui_graphics, 1);
    *graphics = (tepui_graphics){f[0],
                                 (uint64_t)f[2] << 32 | f[1],
                                 (uint64_t)f[4] << 32 | f[3],
                                 f[5],
                                 f[6],
                                 f[7],
                                 f[8],
                                 f[9],
                                 f[10]};
    shader->graphics = graphics;
}

void amd_pack_shader_note(amd_bytes *out, const tepui_result *shader)
{
    enum { OTHER_KEYS = 6, GRAPHICS_KEYS = 2 };
    amd_metadata_put(out, mpack_pack_map(ARRAY_SIZE(plain_numbers) + OTHER_KEYS +
                                         (shader->graphics ? GRAPHICS_KEYS : 0)));
    amd_metadata_put_string(out, "version");
    amd_metadata_put(out, mpack_pack_uint(FORMAT_VERSION));
    amd_metadata_put_string(out, "entry_point");
    amd_metadata_put_string(out, shader->entry_point);
    amd_metadata_put_string(out, "instruction_bytes");
    amd_metadata_put(out, mpack_pack_uint(shader->instruction_bytes));
    amd_metadata_put_numbers(out, "workgroup_size", shader->workgroup_size, 3);
    for (size_t i = 0; i < ARRAY_SIZE(plain_numbers); i++) {
        amd_metadata_put_string(out, plain_numbers[i].key);
        amd_metadata_put(out, mpack_pack_uint(*(const uint32_t *)((const char *)shader +
                                                                  plain_numbers[i].offset)));
    }

    if (shader->graphics)
        pack_graphics(out, shader);

    amd_metadata_put_string(out, "user_data");
    amd_metadata_put(out, mpack_pack_array(shader->user_data_count));
    for (uint32_t i = 0; i < shader->user_data_count; i++) {
        uint32_t fields[] = {shader->user_data[i].kind, shader->user_data[i].index};
        amd_metadata_put_numbers(out, NULL, fields, USER_DATA_FIELDS);
    }

    amd_metadata_put_string(out, "bindings");
    amd_metadata_put(out, mpack_pack_array(shader->binding_count));
    for (size_t i = 0; i < shader->binding_count; i++) {
        const tepui_binding *b = &shader->bindings[i];
        uint32_t fields[] = {b->set,   b->binding,      b->type,
                             b->count, b->offset_bytes, b->stride_bytes};
        amd_metadata_put_numbers(out, NULL, fields, BINDING_FIELDS);
    }
}

static void read_user_data(util_arena *arena, const amd_metadata *value, tepui_result *shader)
{
    static const uint32_t index_limits[] = {
        [TEPUI_USER_DATA_SET_ADDRESS] = TEPUI_MAX_SETS,
        [TEPUI_USER_DATA_ROOT_ADDRESS] = 1,
        [TEPUI_USER_DATA_PUSH_CONSTANT] = TEPUI_MAX_PUSH_CONSTANT_BYTES / 4,
        [TEPUI_USER_DATA_GROUP_COUNT] = 3,
        [TEPUI_USER_DATA_DRAW_TABLE_ADDRESS] = 1,
        [TEPUI_USER_DATA_VIEW_INDEX] = 1,
        [TEPUI_USER_DATA_BASE_VERTEX] = 1,
        [TEPUI_USER_DATA_BASE_INSTANCE] = 1,
        [TEPUI_USER_DATA_DRAW_INDEX] = 1,
        [TEPUI_USER_DATA_SCRATCH_ADDRESS] = 2,
    };
    uint32_t count = amd_metadata_count(arena, value);
    if (count > TEPUI_MAX_USER_SGPRS)
        AMD_ELF_FAIL(arena, "damaged metadata: %u user SGPRs", count);

    shader->user_data_count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t fields[USER_DATA_FIELDS];
        amd_metadata_numbers(arena, &value->items[i], fields, USER_DATA_FIELDS);
        if (fields[0] >= ARRAY_SIZE(index_limits) || fields[1] >= index_limits[fields[0]])
            AMD_ELF_FAIL(arena, "damaged metadata: user SGPR %u is out of range", i);
        shader->user_data[i] = (tepui_user_data){fields[0], fields[1]};
    }
}

static void read_bindings(util_arena *arena, const amd_metadata *value, tepui_result *shader)
{
    uint32_t count = amd_metadata_count(arena, value);
    tepui_binding *bindings = UTIL_NEW(arena, tepui_binding, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t f[BINDING_FIELDS];
        amd_metadata_numbers(arena, &value->items[i], f, BINDING_FIELDS);
        tepui_binding b = {f[0], f[1], f[2], f[3], f[4], f[5]};
        if (b.set >= TEPUI_MAX_SETS || f[2] > TEPUI_DESCRIPTOR_INLINE_UNIFORM_BLOCK ||
            !amd_range_fits(b.offset_bytes, (uint64_t)b.count * b.stride_bytes,
                            AMD_ELF_MAX_SET_BYTES))
            AMD_ELF_FAIL(arena, "damaged metadata: binding %u.%u is out of range", b.set,
                         b.binding);
        bindings[i] = b;
    }
    shader->bindings = bindings;
    shader->binding_count = count;
}

static void check_sizes(util_arena *arena, const amd_object *object, const tepui_result *shader)
{
    uint64_t invocations = 1;
    for (unsigned i = 0; i < 3; i++)
        invocations *= MIN(shader->workgroup_size[i], MAX_WORKGROUP_INVOCATIONS + 1);

    const char *wrong = NULL;
    if ((!invocations && !shader->graphics) || invocations > MAX_WORKGROUP_INVOCATIONS)
        wrong = "workgroup_size";
    else if (shader->wave_size != 32 && shader->wave_size != 64)
        wrong = "wave_size";
    else if (shader->instruction_bytes > shader->code_bytes)
        wrong = "instruction_bytes";
    else if (shader->shared_bytes > object->gpu->lds_bytes_per_group)
        wrong = "shared_bytes";
    else if (shader->push_constant_bytes > TEPUI_MAX_PUSH_CONSTANT_BYTES)
        wrong = "push_constant_bytes";
    if (wrong)
        AMD_ELF_FAIL(arena, "damaged metadata: '%s' is out of range", wrong);
}

const tepui_result *amd_read_shader_note(util_arena *arena, const amd_object *object,
                                         const amd_metadata *note)
{
    uint32_t version = amd_metadata_number(arena, amd_metadata_get(arena, note, "version"));
    if (version != FORMAT_VERSION) {
        AMD_ELF_FAIL(arena, "the shader has format version %u, and this release reads up to %u",
                     version, FORMAT_VERSION);
    }

    tepui_result *shader = UTIL_ZEROED(arena, tepui_result, 1);
    shader->message = "";
    shader->word_offset = TEPUI_NO_OFFSET;
    shader->gpu = object->gpu->name;
    shader->code = object->image;
    shader->code_bytes = object->image_bytes;
    shader->entry_point = amd_metadata_string(arena, amd_metadata_get(arena, note, "entry_point"));
    shader->instruction_bytes =
        amd_metadata_number(arena, amd_metadata_get(arena, note, "instruction_bytes"));
    amd_metadata_numbers(arena, amd_metadata_get(arena, note, "workgroup_size"),
                         shader->workgroup_size, 3);
    for (size_t i = 0; i < ARRAY_SIZE(plain_numbers); i++) {
        *(uint32_t *)((char *)shader + plain_numbers[i].offset) =
            amd_metadata_number(arena, amd_metadata_get(arena, note, plain_numbers[i].key));
    }
    const amd_metadata *stage = amd_metadata_find(arena, note, "stage");
    shader->stage = stage ? amd_metadata_number(arena, stage) : TEPUI_STAGE_COMPUTE;
    if (shader->stage != TEPUI_STAGE_COMPUTE)
        read_graphics(arena, note, shader);
    read_user_data(arena, amd_metadata_get(arena, note, "user_data"), shader);
    read_bindings(arena, amd_metadata_get(arena, note, "bindings"), shader);
    check_sizes(arena, object, shader);
    return shader;
}
