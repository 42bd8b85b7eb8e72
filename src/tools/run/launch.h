/* One dispatch of `tepui run` on a simulated device of its own. */
#ifndef TOOLS_RUN_LAUNCH_H
#define TOOLS_RUN_LAUNCH_H

#include "amd/common/descriptor.h"
#include "amd/common/registers.h"
#include "amd/sim/machine.h"
#include "tools/data.h"

/* A buffer or an image that the user named. */
typedef struct tool_buffer {
    const char *label;
    tool_data data;                      /* in the device's memory */
    uint32_t width, height, pitch_bytes; /* of an image, whose texels are four bytes; else zeros */
} tool_buffer;

typedef struct tool_launch {
    util_arena *arena;
    sim_machine *machine;
    UTIL_VECTOR(tool_buffer) buffers, expectations;

    const amd_gpu *gpu;
    tool_data prints; /* the buffer of debugPrintfEXT, if the shader has one */

    const char *entry_point;
    uint64_t entry_address, scratch_address;
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t wave_size;
    uint32_t scratch_bytes_per_lane;
    uint32_t workgroup_size[3], groups[3];
    uint32_t user_data[AMD_COMPUTE_USER_DATA_COUNT];
} tool_launch;

/* Zeroed device memory; `permissions` is of sim_permission. */
sim_allocation tool_allocate(tool_launch *launch, uint64_t size, uint32_t permissions);

/* Room for `size` bytes of code, with the padding that instruction prefetch needs after them. */
sim_allocation tool_allocate_code(tool_launch *launch, uint64_t size, bool is_writable);

/* Copies the data to the device and returns its address there. */
uint64_t tool_add_buffer(tool_launch *launch, const char *label, tool_data data);

/* Sets scratch_address, once the wave size, the workgroup size and the scratch size are known. */
void tool_allocate_scratch(tool_launch *launch);

/* False after the device has printed a fault or a strict report. */
bool tool_dispatch(tool_launch *launch);

/* Each loads the code and its inputs, and fills in the launch. */
void tool_prepare_shader(tool_launch *launch, const tool_call *call, const tepui_result *shader);
void tool_prepare_kernel(tool_launch *launch, const tool_call *call, const amd_object *object);

/* ---- image.c ---- */

/* Takes FORMAT:@FILE.png or FORMAT/WIDTHxHEIGHT. */
amd_image_descriptor tool_add_image(tool_launch *launch, const char *label, const char *text);

/* An image in the arena. */
tool_buffer tool_read_png(util_arena *arena, const char *path);
void tool_write_png(util_arena *arena, const char *path, const tool_buffer *image);

/* ---- outputs.c ---- */

/* Before the dispatch, so that a wrong --expect or --save does not waste it. */
void tool_read_expectations(tool_launch *launch, const tool_call *call);

/* Prints, saves and compares. False after saying what is not as expected. */
bool tool_deliver_outputs(const tool_launch *launch, const tool_call *call);

/* ---- prints.c ---- */

void tool_print_messages(util_arena *arena, const tepui_result *shader, const tool_data *buffer);

#endif
