#include "vulkan/stream.h"

#include <string.h>

#include "vulkan/device.h"

enum {
    /* IB_SIZE has 20 bits; half of that leaves room for the longest packet and the padding. */
    IB_TARGET_DWORDS = 1 << 19,
    CHAIN_DWORDS = 4,
    POLL_INTERVAL = 10,
    PWS_STAGE_PREFETCHER = 4,
};

void tvk_stream_append(tvk_stream *stream, const uint32_t *words, size_t count)
{
    if (stream->result != VK_SUCCESS || count == 0)
        return;
    if (stream->count + count > stream->capacity) {
        size_t capacity = MAX(2 * (stream->count + count), 256);
        uint32_t *grown = tvk_reallocate(stream->allocator, stream->words, capacity * 4);
        if (!grown) {
            stream->result = VK_ERROR_OUT_OF_HOST_MEMORY;
            return;
        }
        stream->words = grown;
        stream->capacity = capacity;
    }
    memcpy(stream->words + stream->count, words, count * 4);
    stream->count += count;
}

void tvk_stream_packet(tvk_stream *stream, pm4_opcode opcode, const uint32_t *body, size_t count)
{
    bool dispatches = opcode == PM4_DISPATCH_DIRECT || opcode == PM4_DISPATCH_INDIRECT;
    uint32_t header = pm4_header(opcode, count) | amd_set(HEADER_COMPUTE, dispatches);
    tvk_stream_append(stream, &header, 1);
    tvk_stream_append(stream, body, count);
}

void tvk_stream_set(tvk_stream *stream, uint32_t first_register, const uint32_t *values,
                    size_t count)
{
    pm4_opcode opcode = PM4_SET_SH_REG;
    uint32_t range = AMD_SH_REGISTERS;
    if (first_register >= AMD_UCONFIG_REGISTERS) {
        opcode = PM4_SET_UCONFIG_REG;
        range = AMD_UCONFIG_REGISTERS;
    } else if (first_register >= AMD_CONTEXT_REGISTERS) {
        opcode = PM4_SET_CONTEXT_REG;
        range = AMD_CONTEXT_REGISTERS;
    }
    uint32_t head[] = {pm4_header(opcode, count + 1), (first_register - range) / 4};
    tvk_stream_append(stream, head, ARRAY_SIZE(head));
    tvk_stream_append(stream, values, count);
}

void tvk_stream_set_indexed(tvk_stream *stream, uint32_t address, uint32_t index, uint32_t value)
{
    TVK_PACKET(stream, PM4_SET_UCONFIG_REG_INDEX,
               (address - AMD_UCONFIG_REGISTERS) / 4 | amd_set(SET_REG_INDEX, index), value);
}

/* The pixel wait sync counts the event at the end of the pipeline, so it needs no memory. */
static void wait_for_draws(tvk_stream *stream)
{
    TVK_PACKET(stream, PM4_RELEASE_MEM,
               PM4_EVENT_CACHE_FLUSH_AND_INV_TS | amd_set(RELEASE_PWS_ENABLE, 1), 0, 0, 0, 0, 0, 0);
    TVK_PACKET(stream, PM4_ACQUIRE_MEM,
               amd_set(ACQUIRE_PWS_STAGE_SEL, PWS_STAGE_PREFETCHER) | amd_set(ACQUIRE_PWS_ENA2, 1),
               UINT32_MAX, 0x1ffffff, 0, 0, UINT32_C(1) << 31, 0);
}

void tvk_stream_flush(tvk_stream *stream, uint32_t flushes)
{
    if (flushes & TVK_WAIT_FOR_DMA)
        TVK_PACKET(stream, PM4_DMA_DATA, amd_set(DMA_CP_SYNC, 1), 0, 0, 0, 0, 0);
    if (flushes & TVK_WAIT_FOR_SHADERS)
        TVK_PACKET(stream, PM4_EVENT_WRITE, PM4_EVENT_CS_PARTIAL_FLUSH);
    if (flushes & TVK_WAIT_FOR_DRAWS && stream->is_graphics)
        wait_for_draws(stream);

    uint32_t caches = 0;
    if (flushes & TVK_INVALIDATE_SHADER_CACHES)
        caches |= amd_set(GCR_GLK_INV, 1) | amd_set(GCR_GLV_INV, 1) | amd_set(GCR_GL1_INV, 1);
    if (flushes & TVK_INVALIDATE_CODE_CACHE)
        caches |= amd_set(GCR_GLI_INV, 1);
    if (flushes & TVK_FLUSH_L2)
        caches |= amd_set(GCR_GL2_WB, 1) | amd_set(GCR_GL2_INV, 1) | amd_set(GCR_GLM_WB, 1) |
                  amd_set(GCR_GLM_INV, 1);
    if (caches)
        TVK_PACKET(stream, PM4_ACQUIRE_MEM, 0, UINT32_MAX, 0xffffff, 0, 0, POLL_INTERVAL, caches);
    if (flushes & TVK_HOLD_PREFETCHER && stream->is_graphics)
        TVK_PACKET(stream, PM4_PFP_SYNC_ME, 0);
}

void tvk_stream_write(tvk_stream *stream, uint64_t address, uint32_t word)
{
    TVK_PACKET(stream, PM4_WRITE_DATA,
               amd_set(WRITE_DATA_DST_SEL, PM4_PLACE_MEMORY) | amd_set(WRITE_DATA_WR_CONFIRM, 1),
               TVK_ADDRESS(address), word);
}

void tvk_stream_copy(tvk_stream *stream, uint64_t to, uint64_t from, bool is_wide)
{
    uint32_t control = amd_set(COPY_DATA_SRC_SEL, PM4_PLACE_SOURCE_MEMORY) |
                       amd_set(COPY_DATA_DST_SEL, PM4_PLACE_MEMORY) |
                       amd_set(COPY_DATA_COUNT_SEL, is_wide) | amd_set(COPY_DATA_WR_CONFIRM, 1);
    TVK_PACKET(stream, PM4_COPY_DATA, control, TVK_ADDRESS(from), TVK_ADDRESS(to));
}

void tvk_stream_wait(tvk_stream *stream, uint64_t address, pm4_comparison comparison,
                     uint32_t reference)
{
    TVK_PACKET(stream, PM4_WAIT_REG_MEM,
               amd_set(WAIT_FUNCTION, comparison) | amd_set(WAIT_MEM_SPACE, 1),
               TVK_ADDRESS(address), reference, UINT32_MAX, POLL_INTERVAL);
}

size_t tvk_stream_if(tvk_stream *stream, uint64_t address)
{
    if (!address)
        return 0;
    TVK_PACKET(stream, PM4_COND_EXEC, TVK_ADDRESS(address), 0, 0);
    return stream->count;
}

void tvk_stream_end_if(tvk_stream *stream, size_t mark)
{
    if (mark && stream->result == VK_SUCCESS)
        stream->words[mark - 1] = stream->count - mark;
}

/* Where the indirect buffer that starts at word `start` ends: between two packets, and outside any
 * condition. */
static size_t end_of_ib(const tvk_stream *stream, size_t start)
{
    if (stream->count - start <= IB_TARGET_DWORDS)
        return stream->count;
    size_t end = start;
    while (end - start < IB_TARGET_DWORDS) {
        uint32_t header = stream->words[end];
        end += amd_get(header, HEADER_COUNT) + 2;
        if (amd_get(header, HEADER_OPCODE) == PM4_COND_EXEC)
            end += stream->words[end - 1];
    }
    return end;
}

VkResult tvk_stream_upload(VkDevice device, const tvk_stream *stream, tvk_packets *packets)
{
    if (stream->result != VK_SUCCESS || stream->count == 0)
        return stream->result;
    size_t most_ibs = div_round_up(stream->count, IB_TARGET_DWORDS);
    size_t size_dwords = stream->count + most_ibs * (CHAIN_DWORDS + PM4_IB_ALIGNMENT_DWORDS);
    VkResult result = tvk_heap_allocate(&device->table_heap, size_dwords * 4, &packets->block);
    if (result != VK_SUCCESS)
        return result;

    uint32_t *words = (uint32_t *)packets->block->map;
    for (size_t start = 0, end, at = 0; start < stream->count; start = end) {
        end = end_of_ib(stream, start);
        size_t chain_dwords = end < stream->count ? CHAIN_DWORDS : 0;
        tvk_ib ib = {packets->block->address + at * 4,
                     align_up(end - start + chain_dwords, PM4_IB_ALIGNMENT_DWORDS)};
        memcpy(words + at, stream->words + start, (end - start) * 4);
        for (size_t i = end - start; i < ib.size_dwords; i++)
            words[at + i] = PM4_PADDING;

        /* The previous buffer ends in a jump to this one. */
        uint32_t chain[CHAIN_DWORDS] = {
            pm4_header(PM4_INDIRECT_BUFFER, CHAIN_DWORDS - 1), TVK_ADDRESS(ib.address),
            ib.size_dwords | amd_set(IB_CHAIN, 1) | amd_set(IB_VALID, 1)};
        if (at == 0)
            packets->first = ib;
        else
            memcpy(words + at - CHAIN_DWORDS, chain, sizeof chain);
        at += ib.size_dwords;
    }
    return VK_SUCCESS;
}
