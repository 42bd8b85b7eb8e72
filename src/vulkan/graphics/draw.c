/* Draws: the registers of dirty state, the draw table, user data and the packet. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

static const struct {
    pm4_index_type hardware;
    unsigned bytes;
} index_types[] = {{PM4_INDEX_16, 2}, {PM4_INDEX_32, 4}, {PM4_INDEX_8, 1}};

static void store(uint32_t words[4], amd_buffer_descriptor descriptor)
{
    memcpy(words, descriptor.words, sizeof descriptor.words);
}

static amd_buffer_descriptor describe_attribute(const amd_gpu *gpu, const tvk_graphics_state *state,
                                                tvk_attribute attribute)
{
    if (!attribute.format)
        return (amd_buffer_descriptor){{0}};
    tvk_buffer_span span = state->vertex_buffers[attribute.binding];
    return amd_describe_vertex_buffer(gpu, span.address + attribute.offset_bytes,
                                      span.size_bytes -
                                          MIN(span.size_bytes, attribute.offset_bytes),
                                      state->dynamic.strides[attribute.binding],
                                      attribute.format->hardware, attribute.format->swizzle);
}

static uint64_t upload_table(VkCommandBuffer commands)
{
    const tvk_graphics_state *state = &commands->state.graphics;
    const tvk_draw_resources *shared = commands->device->draw_resources;
    const amd_gpu *gpu = commands->device->gpu;
    tepui_draw_table table = {0};
    store(table.attribute_ring, amd_describe_attribute_ring(gpu, shared->attribute_ring.address,
                                                            shared->attribute_ring.size_bytes));
    store(table.feedback_state,
          amd_describe_raw_buffer(gpu, shared->feedback->address, sizeof(tepui_feedback_state)));
    for (unsigned i = 0; state->captures && i < TEPUI_MAX_FEEDBACK_BUFFERS; i++) {
        tvk_buffer_span span = state->feedback_buffers[i];
        store(table.feedback_buffers[i],
              amd_describe_raw_buffer(gpu, span.address, span.size_bytes & ~UINT64_C(3)));
    }
    tvk_sample_positions(state->fixed->samples, table.sample_positions);

    unsigned count = 0;
    for (uint32_t rest = state->fixed->vertex->program.graphics.attributes; rest;
         rest >>= 1, count++)
        if (rest & 1)
            store(table.attributes[count],
                  describe_attribute(gpu, state, state->fixed->attributes[count]));
    return tvk_upload(commands, &table,
                      offsetof(tepui_draw_table, attributes) + count * sizeof *table.attributes);
}

static void emit_dirty_state(VkCommandBuffer commands)
{
    tvk_graphics_state *state = &commands->state.graphics;
    tvk_stream *stream = &commands->stream;
    if (state->dirty & TVK_DIRTY_PIPELINE) {
        tvk_emit_stages(stream, state->fixed);
        tvk_emit_multisampling(stream, state->fixed);
        tvk_emit_blending(stream, state->fixed);
    }
    if (state->dirty & TVK_DIRTY_VIEWPORTS)
        tvk_emit_viewports(stream, state);
    if (state->dirty & TVK_DIRTY_RASTER)
        tvk_emit_raster(stream, state);
    if (state->dirty & TVK_DIRTY_OUTPUT)
        tvk_emit_output(stream, &state->dynamic);
    if (state->dirty & TVK_DIRTY_TABLE)
        state->table_address = upload_table(commands);
    state->dirty = 0;
}

/* Returns the register of the base vertex, if the shader has one. */
static uint32_t emit_user_data(VkCommandBuffer commands, const tvk_shader *shader,
                               tvk_bindings *bindings, const tvk_draw *draw, uint32_t view)
{
    const tvk_program *program = &shader->program;
    uint32_t first = program->stage == TEPUI_STAGE_VERTEX ? SPI_SHADER_USER_DATA_GS_0
                                                          : SPI_SHADER_USER_DATA_PS_0;
    uint32_t values[TEPUI_MAX_USER_SGPRS], base_register = 0;
    for (uint32_t i = 0; i < program->user_data_count; i++) {
        switch (program->user_data[i].kind) {
        case TEPUI_USER_DATA_DRAW_TABLE_ADDRESS:
            values[i] = (uint32_t)commands->state.graphics.table_address;
            break;
        case TEPUI_USER_DATA_VIEW_INDEX: values[i] = view; break;
        case TEPUI_USER_DATA_BASE_VERTEX:
            values[i] = draw->base_vertex;
            base_register = first + 4 * i;
            break;
        case TEPUI_USER_DATA_BASE_INSTANCE: values[i] = draw->base_instance; break;
        case TEPUI_USER_DATA_DRAW_INDEX: values[i] = 0; break;
        default: values[i] = tvk_bound_user_data(commands, bindings, program->user_data[i]);
        }
    }
    if (program->user_data_count)
        tvk_stream_set(&commands->stream, first, values, program->user_data_count);
    tvk_add_needs(&commands->state.needs, (tvk_needs){program->scratch_bytes_per_wave});
    return base_register;
}

/* Returns the indices from `first` on, as an address and a count. */
static tvk_buffer_span emit_index_type(VkCommandBuffer commands, uint32_t first)
{
    const tvk_graphics_state *state = &commands->state.graphics;
    unsigned type = MIN((unsigned)state->index_type, ARRAY_SIZE(index_types) - 1);
    tvk_stream_set_indexed(&commands->stream, VGT_INDEX_TYPE, 2, index_types[type].hardware);
    uint64_t count = state->index_buffer.size_bytes / index_types[type].bytes;
    return (tvk_buffer_span){state->index_buffer.address +
                                 (uint64_t)first * index_types[type].bytes,
                             count - MIN(count, first)};
}

static void emit_packet(VkCommandBuffer commands, const tvk_draw *draw, uint32_t base_register)
{
    tvk_stream *stream = &commands->stream;
    tvk_buffer_span indices =
        draw->is_indexed ? emit_index_type(commands, draw->first_index) : (tvk_buffer_span){0};
    uint32_t initiator =
        amd_set(DRAW_SOURCE_SELECT, draw->is_indexed ? PM4_DRAW_INDEXED : PM4_DRAW_AUTO_INDEX) |
        amd_set(DRAW_USE_OPAQUE, draw->counts_captured);
    if (!draw->indirect.address) {
        TVK_PACKET(stream, PM4_NUM_INSTANCES, draw->instance_count);
        if (draw->is_indexed)
            TVK_PACKET(stream, PM4_DRAW_INDEX_2, indices.size_bytes, TVK_ADDRESS(indices.address),
                       draw->count, initiator);
        else
            TVK_PACKET(stream, PM4_DRAW_INDEX_AUTO, draw->count, initiator);
        return;
    }
    if (draw->is_indexed) {
        TVK_PACKET(stream, PM4_INDEX_BASE, TVK_ADDRESS(indices.address));
        TVK_PACKET(stream, PM4_INDEX_BUFFER_SIZE, indices.size_bytes);
    }
    uint32_t base = (base_register - AMD_SH_REGISTERS) / 4;
    uint32_t control = amd_set(MULTI_DRAW_INDEX_LOC, base + 2) |
                       amd_set(MULTI_DRAW_INDEX_ENABLE, 1) |
                       amd_set(MULTI_COUNT_INDIRECT_ENABLE, draw->indirect.count_address != 0);
    TVK_PACKET(stream, PM4_SET_BASE, 1, TVK_ADDRESS(draw->indirect.address));
    TVK_PACKET(stream, draw->is_indexed ? PM4_DRAW_INDEX_INDIRECT_MULTI : PM4_DRAW_INDIRECT_MULTI,
               0, base, base + 1, control, draw->count, TVK_ADDRESS(draw->indirect.count_address),
               draw->indirect.stride_bytes, initiator);
}

void tvk_run_draw(VkCommandBuffer commands, tvk_bindings *bindings, const tvk_draw *draw)
{
    const tvk_graphics_state *state = &commands->state.graphics;
    if ((!draw->count && !draw->counts_captured) || !draw->instance_count ||
        !tvk_need_draw_resources(commands))
        return;
    tvk_flush_now(commands, 0);
    emit_dirty_state(commands);
    commands->state.busy |= TVK_WAIT_FOR_DRAWS;
    for (uint32_t views = MAX(state->rendering.view_mask, 1); views; views &= views - 1) {
        uint32_t view = lowest_bit(views);
        uint32_t base_register =
            emit_user_data(commands, state->fixed->vertex, bindings, draw, view);
        if (state->fixed->fragment)
            emit_user_data(commands, state->fixed->fragment, bindings, draw, view);
        uint64_t condition = draw->is_unconditional ? 0 : commands->state.condition_address;
        size_t mark = tvk_stream_if(&commands->stream, condition);
        emit_packet(commands, draw, base_register);
        tvk_stream_end_if(&commands->stream, mark);
    }
}

static void run(VkCommandBuffer commands, tvk_draw draw)
{
    tvk_run_draw(commands, &commands->state.bindings[VK_PIPELINE_BIND_POINT_GRAPHICS], &draw);
}

void tvk_CmdDraw(VkCommandBuffer commands, uint32_t count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance)
{
    run(commands, (tvk_draw){count, instance_count, 0, first_vertex, first_instance});
}

void tvk_CmdDrawIndexed(VkCommandBuffer commands, uint32_t count, uint32_t instance_count,
                        uint32_t first_index, int32_t vertex_offset, uint32_t first_instance)
{
    run(commands, (tvk_draw){count, instance_count, first_index, vertex_offset, first_instance,
                             .is_indexed = true});
}

void tvk_CmdDrawIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                         uint32_t count, uint32_t stride)
{
    run(commands, (tvk_draw){count, 1, .indirect = {buffer->address + offset, 0, stride}});
}

void tvk_CmdDrawIndexedIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                                uint32_t count, uint32_t stride)
{
    run(commands, (tvk_draw){count, 1, .is_indexed = true,
                             .indirect = {buffer->address + offset, 0, stride}});
}

void tvk_CmdDrawIndirectCount(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                              VkBuffer counts, VkDeviceSize count_offset, uint32_t most,
                              uint32_t stride)
{
    tvk_draw_source source = {buffer->address + offset, counts->address + count_offset, stride};
    run(commands, (tvk_draw){most, 1, .indirect = source});
}

void tvk_CmdDrawIndexedIndirectCount(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                                     VkBuffer counts, VkDeviceSize count_offset, uint32_t most,
                                     uint32_t stride)
{
    tvk_draw_source source = {buffer->address + offset, counts->address + count_offset, stride};
    run(commands, (tvk_draw){most, 1, .is_indexed = true, .indirect = source});
}

void tvk_CmdDrawIndirectByteCount(VkCommandBuffer commands, uint32_t instance_count,
                                  uint32_t first_instance, VkBuffer counter, VkDeviceSize offset,
                                  uint32_t skipped_bytes, uint32_t stride_bytes)
{
    tvk_stream *stream = &commands->stream;
    tvk_flush_now(commands, TVK_HOLD_PREFETCHER);
    TVK_SET(stream, VGT_STRMOUT_DRAW_OPAQUE_OFFSET, skipped_bytes);
    TVK_SET(stream, VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE, stride_bytes / 4);
    TVK_PACKET(stream, PM4_LOAD_CONTEXT_REG_INDEX, TVK_ADDRESS(counter->address + offset),
               (VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE - AMD_CONTEXT_REGISTERS) / 4, 1);
    run(commands,
        (tvk_draw){0, instance_count, .base_instance = first_instance, .counts_captured = true});
}
