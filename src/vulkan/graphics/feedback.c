/* Transform feedback. Vertex shaders advance the offsets in the device's tepui_feedback_state; the
 * commands here move them between it and the application's counter buffers. */
#include "vulkan/graphics/graphics.h"

void tvk_CmdBindTransformFeedbackBuffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                         const VkBuffer *buffers, const VkDeviceSize *offsets,
                                         const VkDeviceSize *sizes)
{
    for (uint32_t i = 0; i < count; i++)
        commands->state.graphics.feedback_buffers[first + i] =
            tvk_span_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
}

typedef struct counters {
    uint32_t first, count;
    const VkBuffer *buffers;
    const VkDeviceSize *offsets;
} counters;

static void set_capturing(VkCommandBuffer commands, counters given, bool captures)
{
    if (!tvk_need_draw_resources(commands))
        return;
    tvk_flush_now(commands, TVK_WAIT_FOR_DRAWS);
    for (uint32_t buffer = 0; buffer < TEPUI_MAX_FEEDBACK_BUFFERS; buffer++) {
        uint64_t offset = commands->device->draw_resources->feedback->address +
                          offsetof(tepui_feedback_state, offsets) + 4 * buffer;
        uint32_t i = buffer - given.first;
        if (i < given.count && given.buffers && given.buffers[i]) {
            uint64_t counter = given.buffers[i]->address + (given.offsets ? given.offsets[i] : 0);
            tvk_stream_copy(&commands->stream, captures ? offset : counter,
                            captures ? counter : offset, false);
        } else if (captures) {
            tvk_stream_write(&commands->stream, offset, 0);
        }
    }
    commands->state.graphics.captures = captures;
    commands->state.graphics.dirty |= TVK_DIRTY_TABLE;
}

void tvk_CmdBeginTransformFeedback(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                   const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_capturing(commands, (counters){first, count, buffers, offsets}, true);
}

void tvk_CmdEndTransformFeedback(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                 const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_capturing(commands, (counters){first, count, buffers, offsets}, false);
}
