/* Dispatches: the shader's registers, its user data and the packet. */
#include "vulkan/command_buffer.h"

static void load_shader(tvk_stream *stream, const tvk_shader *shader)
{
    const tvk_program *program = &shader->program;
    const uint32_t *size = program->workgroup_size;
    TVK_SET(stream, COMPUTE_PGM_LO, TVK_ADDRESS_256(shader->code->address));
    TVK_SET(stream, COMPUTE_PGM_RSRC1, program->rsrc1, program->rsrc2);
    TVK_SET(stream, COMPUTE_PGM_RSRC3, program->rsrc3);
    TVK_SET(stream, COMPUTE_NUM_THREAD_X, size[0], size[1], size[2]);

    /* Spread a group evenly over the SIMDs where it can be, and launch one-wave groups in pairs. */
    uint32_t waves = div_round_up(size[0] * size[1] * size[2], program->wave_size);
    TVK_SET(stream, COMPUTE_RESOURCE_LIMITS,
            amd_set(LIMITS_SIMD_DEST_CNTL, waves % 4 == 0) |
                amd_set(LIMITS_CU_GROUP_COUNT, waves == 1));
}

static void load_registers(tvk_stream *stream, uint32_t first, uint64_t address, uint32_t count)
{
    TVK_PACKET(stream, PM4_LOAD_SH_REG_INDEX, TVK_ADDRESS(address), (first - AMD_SH_REGISTERS) / 4,
               count);
}

static void load_user_data(VkCommandBuffer commands, const tvk_program *program,
                           tvk_bindings *bindings, const tvk_grid *grid)
{
    uint32_t values[TEPUI_MAX_USER_SGPRS] = {0};
    uint32_t count_register = 0, scratch_register = 0;
    for (uint32_t i = 0; i < program->user_data_count; i++) {
        uint32_t index = program->user_data[i].index;
        switch (program->user_data[i].kind) {
        case TEPUI_USER_DATA_GROUP_COUNT:
            values[i] = grid->count[index];
            count_register = COMPUTE_USER_DATA_0 + 4 * (i - index);
            break;
        case TEPUI_USER_DATA_SCRATCH_ADDRESS:
            scratch_register = COMPUTE_USER_DATA_0 + 4 * (i - index);
            break;
        default: values[i] = tvk_bound_user_data(commands, bindings, program->user_data[i]);
        }
    }
    /* The shader may have asked for more than it reads, to avoid an erratum. */
    uint32_t count = amd_get(program->rsrc2, RSRC2_USER_SGPR);
    if (count)
        tvk_stream_set(&commands->stream, COMPUTE_USER_DATA_0, values, count);
    if (count_register && grid->indirect_address)
        load_registers(&commands->stream, count_register, grid->indirect_address, 3);
    if (scratch_register)
        load_registers(
            &commands->stream, scratch_register,
            commands->device->scratch_address->address + commands->family * sizeof(uint64_t), 2);
}

/* The hardware reads the second size only in a dispatch that asks for partial groups. */
static void cut_last_groups(tvk_stream *stream, const uint32_t *whole, const uint32_t *last)
{
    uint32_t sizes[3];
    for (unsigned axis = 0; axis < 3; axis++)
        sizes[axis] =
            amd_set(NUM_THREAD_FULL, whole[axis]) | amd_set(NUM_THREAD_PARTIAL, last[axis]);
    tvk_stream_set(stream, COMPUTE_NUM_THREAD_X, sizes, 3);
}

void tvk_dispatch(VkCommandBuffer commands, const tvk_shader *shader, tvk_bindings *bindings,
                  const tvk_grid *grid)
{
    const uint32_t *first = grid->first, *count = grid->count;
    if (!grid->indirect_address && !(count[0] && count[1] && count[2]))
        return;
    tvk_recording *state = &commands->state;
    tvk_stream *stream = &commands->stream;
    tvk_flush_now(commands, 0);
    if (state->loaded_shader != shader)
        load_shader(stream, shader);
    state->loaded_shader = shader;
    state->busy |= TVK_WAIT_FOR_SHADERS;
    tvk_add_needs(&state->needs, (tvk_needs){shader->program.scratch_bytes_per_wave});
    load_user_data(commands, &shader->program, bindings, grid);

    bool has_base = first[0] || first[1] || first[2], is_cut = grid->last_group[0];
    uint32_t initiator = amd_set(INITIATOR_COMPUTE_SHADER_EN, 1) |
                         amd_set(INITIATOR_ORDER_MODE, 1) | amd_set(INITIATOR_TUNNEL_ENABLE, 1) |
                         amd_set(INITIATOR_FORCE_START_AT_000, !has_base) |
                         amd_set(INITIATOR_PARTIAL_TG_EN, is_cut) |
                         amd_set(INITIATOR_CS_W32_EN, shader->program.wave_size == 32);
    if (is_cut)
        cut_last_groups(stream, shader->program.workgroup_size, grid->last_group);
    if (has_base)
        TVK_SET(stream, COMPUTE_START_X, first[0], first[1], first[2]);
    size_t mark = tvk_stream_if(stream, grid->condition_address);
    if (!grid->indirect_address) { /* the packet takes where the grid ends */
        TVK_PACKET(stream, PM4_DISPATCH_DIRECT, first[0] + count[0], first[1] + count[1],
                   first[2] + count[2], initiator);
    } else if (stream->is_graphics) {
        tvk_stream_append(stream,
                          TVK_WORDS(pm4_header(PM4_SET_BASE, 3) | amd_set(HEADER_COMPUTE, 1), 1,
                                    TVK_ADDRESS(grid->indirect_address)));
        TVK_PACKET(stream, PM4_DISPATCH_INDIRECT, 0, initiator);
    } else {
        TVK_PACKET(stream, PM4_DISPATCH_INDIRECT, TVK_ADDRESS(grid->indirect_address), initiator);
    }
    tvk_stream_end_if(stream, mark);
}

static void dispatch_bound(VkCommandBuffer commands, tvk_grid grid)
{
    tvk_recording *state = &commands->state;
    grid.condition_address = state->condition_address;
    tvk_dispatch(commands, state->compute_shader, &state->bindings[VK_PIPELINE_BIND_POINT_COMPUTE],
                 &grid);
}

void tvk_CmdDispatchBase(VkCommandBuffer commands, uint32_t first_x, uint32_t first_y,
                         uint32_t first_z, uint32_t x, uint32_t y, uint32_t z)
{
    dispatch_bound(commands, (tvk_grid){{first_x, first_y, first_z}, {x, y, z}});
}

void tvk_CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    tvk_CmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

void tvk_CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    dispatch_bound(commands, (tvk_grid){.indirect_address = buffer->address + offset});
}
