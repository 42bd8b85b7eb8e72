/* `--check` and `--profile`: the trace of amd/common/trace.h, read back after the run. */
#ifndef TOOLS_TRACE_H
#define TOOLS_TRACE_H

#include "amd/common/trace.h"
#include "amd/isa/isa.h"
#include "tools/tool.h"

/* Returns the path of a new trace, and tells the driver and the simulator of it through the
 * environment; NULL if the call needs none. */
const char *tool_begin_trace(util_arena *arena, const tool_call *call);

/* Prints the findings and writes the profile. False if there was a finding. */
bool tool_end_trace(util_arena *arena, const tool_call *call, const char *path);

/* ---- Within this directory ---- */

typedef struct traced_shader {
    const amd_record *record;
    tepui_result code; /* the chip, the entry point, the instructions, the lines and the sources */
} traced_shader;

/* A record with the shader that was then at its address; -1 if the driver did not say. */
typedef struct traced_event {
    const amd_record *record;
    const void *body;
    int32_t shader;
} traced_event;

typedef struct traced_run {
    UTIL_VECTOR(traced_shader) shaders;
    UTIL_VECTOR(traced_event) dispatches, findings;
} traced_run;

/* The entry that covers an instruction. Its line is 0 if there is none. */
tepui_line tool_line_at(const tepui_result *code, int64_t code_offset);

/* Returns how many reports it printed. */
unsigned tool_print_findings(util_arena *arena, const traced_run *all);

void tool_write_profile(util_arena *arena, const traced_run *all, const char *path);

typedef struct traced_instruction {
    isa_inst inst;
    uint32_t offset;
    uint32_t live_vgprs;
} traced_instruction;

/* Sets live_vgprs: the registers in use before an instruction or after it, whichever are more. */
void tool_measure_pressure(util_arena *arena, traced_instruction *code, uint32_t count,
                           unsigned wave_size);

#endif
