/* The shaders behind transfer commands. glslang turns shaders/ into SPIR-V when the driver is
 * built, and a device compiles each when a command first needs it. */
#ifndef TVK_INTERNAL_SHADERS_H
#define TVK_INTERNAL_SHADERS_H

#include "amd/common/descriptor.h"
#include "vulkan/shader.h"

typedef enum tvk_internal_shader {
    TVK_COPY_BOX_1, /* by the bytes of an element */
    TVK_COPY_BOX_2,
    TVK_COPY_BOX_4,
    TVK_COPY_BOX_8,
    TVK_COPY_BOX_16,
    TVK_COPY_QUERIES,
    TVK_COPY_TEXELS, /* between tiled images; this and the rest take tvk_operands */
    TVK_COPY_TEXELS_FROM_BUFFER,
    TVK_COPY_TEXELS_TO_BUFFER,
    TVK_COPY_SAMPLES,
    TVK_COPY_SAMPLES_FROM_BUFFER,
    TVK_BLIT_NEAREST,
    TVK_BLIT_LINEAR,
    TVK_RESOLVE,
    TVK_INTERNAL_SHADER_COUNT,
} tvk_internal_shader;

/* A workgroup has 64 invocations, in rows of any power of two. */
enum { TVK_GROUP_LOG2 = 6 };

typedef struct tvk_internal_shaders {
    pthread_mutex_t lock;
    tvk_shader shaders[TVK_INTERNAL_SHADER_COUNT][TVK_GROUP_LOG2 + 1]; /* by log2 of the row */
} tvk_internal_shaders;

void tvk_internal_shaders_finish(VkDevice device);

/* Runs an invocation for each element of the box and no other, so the shaders test no bounds.
 * Leaves alone what the application has bound. */
void tvk_run_internal_shader(VkCommandBuffer commands, tvk_internal_shader which,
                             const void *push_constants, size_t size_bytes, VkExtent3D box);

/* The descriptor set of shaders/images.glsl. */
typedef struct tvk_operands {
    amd_image_descriptor source_image, destination_image;
    amd_buffer_descriptor source_buffer, destination_buffer;
    amd_sampler_descriptor source_sampler;
} tvk_operands;

/* The same, for a shader that takes descriptors. */
void tvk_run_image_shader(VkCommandBuffer commands, tvk_internal_shader which,
                          const tvk_operands *operands, const void *push_constants,
                          size_t size_bytes, VkExtent3D box);

#endif
