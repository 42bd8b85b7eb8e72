/* Copies, fills and updates of buffers, by the command processor's DMA, through L2. */
#include "vulkan/command_buffer.h"

/* GFX11 moves less than 32 KiB in one packet. */
enum { MAX_DMA_BYTES = (32 << 10) - 32 };

/* `source` is an address, or the word to repeat. */
static void transfer(VkCommandBuffer commands, pm4_dma_place from, uint64_t source,
                     uint64_t destination, uint64_t size_bytes)
{
    tvk_flush_now(commands, 0);
    commands->state.busy |= TVK_WAIT_FOR_DMA;
    for (uint64_t done = 0; done < size_bytes; done += MAX_DMA_BYTES)
        TVK_PACKET(&commands->stream, PM4_DMA_DATA,
                   amd_set(DMA_SRC_SEL, from) | amd_set(DMA_DST_SEL, PM4_DMA_L2),
                   TVK_ADDRESS(from == PM4_DMA_WORD ? source : source + done),
                   TVK_ADDRESS(destination + done), MIN(size_bytes - done, MAX_DMA_BYTES));
}

void tvk_fill(VkCommandBuffer commands, uint64_t address, uint64_t size_bytes, uint32_t word)
{
    transfer(commands, PM4_DMA_WORD, word, address, size_bytes / 4 * 4);
}

void tvk_CmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, uint32_t word)
{
    tvk_fill(commands, buffer->address + offset, tvk_buffer_range(buffer, offset, size), word);
}

void tvk_CmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                         VkDeviceSize size, const void *data)
{
    transfer(commands, PM4_DMA_L2, tvk_upload(commands, data, size), buffer->address + offset,
             size);
}

void tvk_CmdCopyBuffer(VkCommandBuffer commands, VkBuffer source, VkBuffer destination,
                       uint32_t count, const VkBufferCopy *regions)
{
    for (const VkBufferCopy *region = regions; region < regions + count; region++)
        transfer(commands, PM4_DMA_L2, source->address + region->srcOffset,
                 destination->address + region->dstOffset, region->size);
}

void tvk_CmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkBufferCopy2 *region = &info->pRegions[i];
        tvk_CmdCopyBuffer(commands, info->srcBuffer, info->dstBuffer, 1,
                          &(VkBufferCopy){region->srcOffset, region->dstOffset, region->size});
    }
}
