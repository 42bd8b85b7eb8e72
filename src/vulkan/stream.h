/* A growing run of PM4 packets in host memory. Running out of memory is remembered, not returned,
 * as command buffers need it. */
#ifndef TVK_STREAM_H
#define TVK_STREAM_H

#include "amd/common/pm4.h"
#include "vulkan/heap.h"

/* Zero it and set the first two members to start. */
typedef struct tvk_stream {
    const VkAllocationCallbacks *allocator;
    bool is_graphics; /* the ring that it is for */
    uint32_t *words;
    size_t count, capacity;
    VkResult result;
} tvk_stream;

static inline void tvk_stream_fail(tvk_stream *stream, VkResult result)
{
    if (stream->result == VK_SUCCESS)
        stream->result = result;
}

void tvk_stream_append(tvk_stream *stream, const uint32_t *words, size_t count);
void tvk_stream_packet(tvk_stream *stream, pm4_opcode opcode, const uint32_t *body, size_t count);
void tvk_stream_set(tvk_stream *stream, uint32_t first_register, const uint32_t *values,
                    size_t count);

/* For the registers of the graphics ring that the command processor knows by an index. */
void tvk_stream_set_indexed(tvk_stream *stream, uint32_t address, uint32_t index, uint32_t value);

#define TVK_WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4
#define TVK_PACKET(stream, opcode, ...) tvk_stream_packet(stream, opcode, TVK_WORDS(__VA_ARGS__))
#define TVK_SET(stream, first, ...) tvk_stream_set(stream, first, TVK_WORDS(__VA_ARGS__))

/* The two words of an address in a packet, and in a pair of registers that drop the low byte. */
#define TVK_ADDRESS(address) (uint32_t)(address), (uint32_t)((address) >> 32)
#define TVK_ADDRESS_256(address) (uint32_t)((address) >> 8), (uint8_t)((address) >> 40)

/* What has to happen before later packets run. */
typedef enum tvk_flush {
    TVK_WAIT_FOR_SHADERS = 1 << 0,
    TVK_WAIT_FOR_DMA = 1 << 1,
    TVK_INVALIDATE_SHADER_CACHES = 1 << 2, /* scalar, L0 and L1; they hold nothing dirty */
    TVK_INVALIDATE_CODE_CACHE = 1 << 3,
    TVK_FLUSH_L2 = 1 << 4, /* written back and invalidated; only the host is not coherent with it */
    TVK_WAIT_FOR_DRAWS = 1 << 5,  /* and write back and invalidate the colour and depth caches */
    TVK_HOLD_PREFETCHER = 1 << 6, /* the graphics ring reads the arguments of draws ahead */
    TVK_WAIT_FOR_ALL = TVK_WAIT_FOR_SHADERS | TVK_WAIT_FOR_DMA | TVK_WAIT_FOR_DRAWS,
} tvk_flush;

void tvk_stream_flush(tvk_stream *stream, uint32_t flushes);

void tvk_stream_write(tvk_stream *stream, uint64_t address, uint32_t word);

/* Copies one word, or two if `is_wide`. */
void tvk_stream_copy(tvk_stream *stream, uint64_t to, uint64_t from, bool is_wide);

/* Waits until the word at `address` compares with `reference` as asked. */
void tvk_stream_wait(tvk_stream *stream, uint64_t address, pm4_comparison comparison,
                     uint32_t reference);

/* The packets between these two are skipped if the word at `address` is zero. An address of 0 is no
 * condition. The first returns the mark that the second takes. */
size_t tvk_stream_if(tvk_stream *stream, uint64_t address);
void tvk_stream_end_if(tvk_stream *stream, size_t mark);

/* Packets in GPU memory, as a chain of indirect buffers. Zero is the empty one. */
typedef struct tvk_packets {
    tvk_block *block; /* of the device's table heap */
    tvk_ib first;
} tvk_packets;

VkResult tvk_stream_upload(VkDevice device, const tvk_stream *stream, tvk_packets *packets);

#endif
