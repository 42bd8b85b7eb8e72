#include "vulkan/internal_shaders.h"

#include <string.h>

#include "vulkan/command_buffer.h"

static const uint32_t copy_box[] = {
#include "copy_box.spv.inc"
};

static const uint32_t copy_queries[] = {
#include "copy_queries.spv.inc"
};

static const uint32_t copy_texels[] = {
#include "copy_texels.spv.inc"
};

static const uint32_t blit[] = {
#include "blit.spv.inc"
};

static const uint32_t resolve[] = {
#include "resolve.spv.inc"
};

/* Of shaders/copy_texels.comp. */
enum { FROM_BUFFER = 1, TO_BUFFER = 2, MULTISAMPLED = 4 };

static const struct {
    const uint32_t *spirv;
    size_t spirv_bytes;
    tepui_spec_constant constant;
} sources[TVK_INTERNAL_SHADER_COUNT] = {
    [TVK_COPY_BOX_1] = {copy_box, sizeof copy_box, {0, 1}},
    [TVK_COPY_BOX_2] = {copy_box, sizeof copy_box, {0, 2}},
    [TVK_COPY_BOX_4] = {copy_box, sizeof copy_box, {0, 4}},
    [TVK_COPY_BOX_8] = {copy_box, sizeof copy_box, {0, 8}},
    [TVK_COPY_BOX_16] = {copy_box, sizeof copy_box, {0, 16}},
    [TVK_COPY_QUERIES] = {copy_queries, sizeof copy_queries},
    [TVK_COPY_TEXELS] = {copy_texels, sizeof copy_texels},
    [TVK_COPY_TEXELS_FROM_BUFFER] = {copy_texels, sizeof copy_texels, {0, FROM_BUFFER}},
    [TVK_COPY_TEXELS_TO_BUFFER] = {copy_texels, sizeof copy_texels, {0, TO_BUFFER}},
    [TVK_COPY_SAMPLES] = {copy_texels, sizeof copy_texels, {0, MULTISAMPLED}},
    [TVK_COPY_SAMPLES_FROM_BUFFER] = {copy_texels,
                                      sizeof copy_texels,
                                      {0, MULTISAMPLED | FROM_BUFFER}},
    [TVK_BLIT_NEAREST] = {blit, sizeof blit},
    [TVK_BLIT_LINEAR] = {blit, sizeof blit, {0, true}},
    [TVK_RESOLVE] = {resolve, sizeof resolve},
};

static const tepui_binding operand_bindings[] = {
    {0, 0, TEPUI_DESCRIPTOR_UNIFORM_TEXEL_BUFFER, 1, offsetof(tvk_operands, source_buffer)},
    {0, 1, TEPUI_DESCRIPTOR_SAMPLED_IMAGE, 1, offsetof(tvk_operands, source_image)},
    {0, 2, TEPUI_DESCRIPTOR_SAMPLER, 1, offsetof(tvk_operands, source_sampler)},
    {0, 3, TEPUI_DESCRIPTOR_STORAGE_TEXEL_BUFFER, 1, offsetof(tvk_operands, destination_buffer)},
    {0, 4, TEPUI_DESCRIPTOR_STORAGE_IMAGE, 1, offsetof(tvk_operands, destination_image)},
};

/* Of the specialisation constants that give every shader its workgroup size. */
enum { COLUMNS_ID = 1, ROWS_ID = 2 };

/* Linear memory is best read in long rows, and a tiled image in squares. */
enum { LINEAR_COLUMNS_LOG2 = 4, TILED_COLUMNS_LOG2 = 3 };

static VkResult compile(VkDevice device, tvk_internal_shader which, unsigned columns_log2,
                        tvk_shader *shader)
{
    const tepui_spec_constant constants[] = {sources[which].constant,
                                             {COLUMNS_ID, 1u << columns_log2},
                                             {ROWS_ID, 1u << (TVK_GROUP_LOG2 - columns_log2)}};
    tvk_source source = {sources[which].spirv,
                         sources[which].spirv_bytes,
                         {.spec_constants = constants,
                          .spec_constant_count = ARRAY_SIZE(constants),
                          .bindings = operand_bindings,
                          .binding_count = ARRAY_SIZE(operand_bindings)}};
    const tepui_result *compiled;
    VkResult result = tvk_compile(device, &source, shader, &compiled);
    if (result == VK_SUCCESS)
        tepui_result_free(compiled);
    return result;
}

/* The usual shape, unless the box is narrower or flatter than that and would leave lanes idle. */
static unsigned fit_columns(unsigned columns_log2, VkExtent3D box)
{
    unsigned width_log2 = highest_bit(2 * (uint64_t)box.width - 1);
    unsigned height_log2 = highest_bit(2 * (uint64_t)box.height - 1);
    if (columns_log2 + height_log2 < TVK_GROUP_LOG2)
        columns_log2 = TVK_GROUP_LOG2 - height_log2;
    return MIN(columns_log2, width_log2);
}

static void run(VkCommandBuffer commands, tvk_internal_shader which, unsigned columns_log2,
                tvk_bindings *bindings, VkExtent3D box)
{
    if (!box.width || !box.height)
        return;
    columns_log2 = fit_columns(columns_log2, box);
    tvk_internal_shaders *internal = &commands->device->internal_shaders;
    tvk_shader *shader = &internal->shaders[which][columns_log2];
    pthread_mutex_lock(&internal->lock);
    VkResult result =
        shader->code ? VK_SUCCESS : compile(commands->device, which, columns_log2, shader);
    pthread_mutex_unlock(&internal->lock);
    if (result != VK_SUCCESS) {
        tvk_stream_fail(&commands->stream, result);
        return;
    }
    const uint32_t extent[] = {box.width, box.height, box.depth};
    tvk_grid grid = {0};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t whole = shader->program.workgroup_size[axis];
        grid.count[axis] = div_round_up(extent[axis], whole);
        grid.last_group[axis] = (extent[axis] - 1) % whole + 1;
    }
    tvk_dispatch(commands, shader, bindings, &grid);
}

void tvk_run_internal_shader(VkCommandBuffer commands, tvk_internal_shader which,
                             const void *push_constants, size_t size_bytes, VkExtent3D box)
{
    tvk_bindings bindings = {0};
    memcpy(bindings.root.push_constants, push_constants, size_bytes);
    run(commands, which, LINEAR_COLUMNS_LOG2, &bindings, box);
}

void tvk_run_image_shader(VkCommandBuffer commands, tvk_internal_shader which,
                          const tvk_operands *operands, const void *push_constants,
                          size_t size_bytes, VkExtent3D box)
{
    tvk_bindings bindings = {
        .set_addresses = {(uint32_t)tvk_upload(commands, operands, sizeof *operands)}};
    memcpy(bindings.root.push_constants, push_constants, size_bytes);
    run(commands, which, TILED_COLUMNS_LOG2, &bindings, box);
}

void tvk_internal_shaders_finish(VkDevice device)
{
    for (unsigned i = 0; i < TVK_INTERNAL_SHADER_COUNT; i++)
        for (unsigned shape = 0; shape <= TVK_GROUP_LOG2; shape++)
            tvk_heap_free(&device->code_heap, device->internal_shaders.shaders[i][shape].code);
    pthread_mutex_destroy(&device->internal_shaders.lock);
}
