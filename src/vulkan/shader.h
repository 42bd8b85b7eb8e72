/* From SPIR-V to code in GPU memory. */
#ifndef TVK_SHADER_H
#define TVK_SHADER_H

#include "tepui/graphics.h"
#include "vulkan/heap.h"

/* What a dispatch or a draw needs to know of compiled code. A pipeline cache stores it as it is. */
typedef struct tvk_program {
    tepui_stage stage;
    uint32_t code_bytes;
    uint32_t wave_size;
    uint32_t workgroup_size[3];
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t scratch_bytes_per_wave;
    uint32_t user_data_count;
    tepui_user_data user_data[TEPUI_MAX_USER_SGPRS];
    tepui_graphics graphics;
} tvk_program;

typedef struct tvk_shader {
    tvk_program program;
    tvk_block *code;
} tvk_shader;

typedef struct tvk_source {
    const void *spirv;
    size_t spirv_bytes;
    tepui_options options; /* the device's own fields are filled in by tvk_compile */
} tvk_source;

/* Compilers that are not in use, which keep their memory warm. */
typedef struct tvk_compiler_pool {
    pthread_mutex_t lock;
    unsigned count;
    tepui_compiler *idle[32];
} tvk_compiler_pool;

void tvk_compiler_pool_finish(tvk_compiler_pool *pool);

/* The trace of `tepui sim --check` or `--profile`, which must hear of every shader; or NULL. */
const char *tvk_trace_path(void);

/* Compiles and uploads. On success the caller frees `*compiled`; a failure has been logged. */
VkResult tvk_compile(VkDevice device, const tvk_source *source, tvk_shader *shader,
                     const tepui_result **compiled);

/* Copies `shader->program.code_bytes` of code to the GPU. */
VkResult tvk_upload_code(VkDevice device, tvk_shader *shader, const void *code);

#endif
