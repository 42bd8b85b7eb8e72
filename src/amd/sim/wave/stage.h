/* The shader array's part in a draw: it runs waves whose first registers the caller has made, and
 * hands back what they exported. It knows nothing of vertices or pixels. */
#ifndef SIM_WAVE_STAGE_H
#define SIM_WAVE_STAGE_H

#include "amd/sim/wave/dispatch.h"

enum {
    SIM_MAX_LANES = 64,
    SIM_MAX_START_SGPRS = 48,
    SIM_MAX_START_VGPRS = 24,
    SIM_GDS_BYTES = 4096,
    SIM_GS_REGISTER_DWORDS = 24, /* eight of 32 bits, then eight of 64 */
};

/* Where the exports of a wave are kept; not the target numbers of the encoding. */
typedef enum sim_export_slot {
    SIM_EXPORT_COLOR = 0, /* 8 targets; the two dual-source targets arrive as 0 and 1, unswizzled */
    SIM_EXPORT_DEPTH = 8,
    SIM_EXPORT_POSITION = 9, /* 4 targets */
    SIM_EXPORT_PRIMITIVE = 13,
    SIM_EXPORT_SLOTS,
} sim_export_slot;

typedef enum sim_stage_kind { SIM_STAGE_HULL, SIM_STAGE_GEOMETRY, SIM_STAGE_PIXEL } sim_stage_kind;

/* What all waves of one shader share. */
typedef struct sim_stage {
    sim_stage_kind kind;
    uint64_t program_address;
    uint32_t rsrc1; /* moved to the layout of COMPUTE_PGM_RSRC1 */
    bool wave32;
    uint32_t lds_bytes;    /* of a group; pixel waves also get their parameters */
    uint32_t tmpring_size; /* 0 if scratch is off */
    uint64_t scratch_address;
    uint8_t *gds;           /* SIM_GDS_BYTES */
    uint32_t *gs_registers; /* of ds_add_gs_reg_rtn */
} sim_stage;

static inline unsigned sim_stage_lanes(const sim_stage *stage)
{
    return stage->wave32 ? 32 : 64;
}

typedef struct sim_export {
    uint64_t lanes;   /* exec of all exports to the slot */
    uint8_t channels; /* their enable bits; 0 if there was none */
    uint32_t values[4][SIM_MAX_LANES];
} sim_export;

typedef struct sim_stage_wave {
    /* In. Other registers hold garbage, as in a dispatch. */
    uint64_t exec;
    uint32_t sgpr_count, vgpr_count;
    uint32_t sgprs[SIM_MAX_START_SGPRS];
    uint32_t vgprs[SIM_MAX_START_VGPRS][SIM_MAX_LANES];
    /* Pixel waves: the LDS that lds_param_load reads, laid out as the manual says. The offset in
     * M0 counts from here. */
    const uint32_t *parameters;
    uint32_t parameter_dwords;

    /* Out. */
    sim_export exports[SIM_EXPORT_SLOTS];
    bool done;         /* a colour, depth or position export had the done bit ... */
    uint64_t live;     /* ... and this exec: the pixels that survive; else the starting exec */
    bool sent_message; /* GS_ALLOC_REQ, or in a hull shader HS_TESSFACTOR ... */
    uint32_t message;  /* ... with this M0 */
} sim_stage_wave;

/* A draw is a begin, any number of runs, and an end; strict mode treats it like one dispatch. Of
 * `common` only the callbacks, their context and border_color_address count. It and `result` stay
 * in use until the end. */
void sim_engine_begin_draw(sim_engine *engine, const sim_dispatch *common,
                           sim_dispatch_result *result);

/* Runs `count` waves to their ends, every `group_waves` of them as a workgroup. Groups may run on
 * several threads. Returns false, with the reason in the draw's result, if the device stops. */
bool sim_engine_run_stage(sim_engine *engine, const sim_stage *stage, sim_stage_wave *waves,
                          uint32_t count, uint32_t group_waves);

/* Fills in the statistics and the footprint. */
void sim_engine_end_draw(sim_engine *engine);

#endif
