/* Command buffers. Commands become packets as they are recorded; a secondary buffer's are copied
 * into whichever executes it. Every buffer ends with its barriers done and no DMA in flight. */
#ifndef TVK_COMMAND_BUFFER_H
#define TVK_COMMAND_BUFFER_H

#include "vulkan/graphics/state.h"
#include "vulkan/stream.h"

/* What shaders of one bind point find their resources through. */
typedef struct tvk_bindings {
    uint32_t set_addresses[TEPUI_MAX_SETS];
    struct {
        uint32_t push_constants[TEPUI_MAX_PUSH_CONSTANT_BYTES / 4];
        amd_buffer_descriptor dynamic_buffers[TVK_MAX_DYNAMIC_BUFFERS];
    } root;
    uint32_t dynamic_count; /* that have ever been set */
    uint64_t root_address;  /* of an upload that is up to date, or 0 */
    char pushed[TVK_MAX_PUSH_DESCRIPTORS * TVK_MAX_DESCRIPTOR_BYTES];
} tvk_bindings;

/* Cleared when recording begins. */
typedef struct tvk_recording {
    const tvk_shader *compute_shader;
    tvk_graphics_state graphics;
    tvk_bindings bindings[2];        /* by VkPipelineBindPoint */
    const tvk_shader *loaded_shader; /* the one that the registers describe */
    uint32_t pending_flushes;        /* of tvk_flush */
    uint32_t busy;                   /* the TVK_WAIT_FOR_* that may have something to wait for */
    uint64_t condition_address;      /* of conditional rendering, or 0 */
    tvk_needs needs;
} tvk_recording;

struct VkCommandBuffer_T {
    tvk_object object;
    VkDevice device;
    VkCommandBuffer next, *link; /* in the pool */
    VkCommandBufferLevel level;
    uint32_t family;
    tvk_stream stream;
    tvk_packets uploaded;
    tvk_block *data;
    uint64_t data_used_bytes;         /* of the first block */
    tvk_block *condition;             /* a word that the GPU can write */
    tvk_pass_attachment *attachments; /* of the current render pass */
    tvk_recording state;
};

/* Copies data to GPU memory that lives until the buffer is reset. Returns 0 on failure. */
uint64_t tvk_upload(VkCommandBuffer commands, const void *data, size_t size_bytes);

/* Carries out the barriers so far, and `flushes`. Whatever reads or writes memory calls it. */
void tvk_flush_now(VkCommandBuffer commands, uint32_t flushes);

/* Orders everything before against everything after, on the GPU. */
void tvk_full_barrier(VkCommandBuffer commands);

/* The value of a user SGPR that comes from descriptor sets or push constants. */
uint32_t tvk_bound_user_data(VkCommandBuffer commands, tvk_bindings *bindings,
                             tepui_user_data data);

typedef struct tvk_grid {
    uint32_t first[3], count[3];
    uint32_t last_group[3];     /* the size of the last group on each axis, or 0 if all are whole */
    uint64_t indirect_address;  /* of the counts, or 0 */
    uint64_t condition_address; /* as tvk_stream_if takes it */
} tvk_grid;

void tvk_dispatch(VkCommandBuffer commands, const tvk_shader *shader, tvk_bindings *bindings,
                  const tvk_grid *grid);

/* Fills whole words by DMA. */
void tvk_fill(VkCommandBuffer commands, uint64_t address, uint64_t size_bytes, uint32_t word);

#endif
