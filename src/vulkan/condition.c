/* Conditional rendering. The condition is read once, into a word of the command buffer that is not
 * zero when commands are to run. Both rings can test that. */
#include "vulkan/command_buffer.h"

void tvk_CmdBeginConditionalRendering(VkCommandBuffer commands,
                                      const VkConditionalRenderingBeginInfoEXT *info)
{
    tvk_stream *stream = &commands->stream;
    if (!commands->condition) {
        VkResult result = tvk_heap_allocate(&commands->device->signal_heap, sizeof(uint32_t),
                                            &commands->condition);
        if (result != VK_SUCCESS) {
            tvk_stream_fail(stream, result);
            return;
        }
    }
    bool is_inverted = info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    tvk_flush_now(commands, 0);
    tvk_stream_write(stream, commands->condition->address, is_inverted);
    size_t mark = tvk_stream_if(stream, info->buffer->address + info->offset);
    tvk_stream_write(stream, commands->condition->address, !is_inverted);
    tvk_stream_end_if(stream, mark);
    tvk_flush_now(commands, TVK_HOLD_PREFETCHER);
    commands->state.condition_address = commands->condition->address;
}

void tvk_CmdEndConditionalRendering(VkCommandBuffer commands)
{
    commands->state.condition_address = 0;
}
