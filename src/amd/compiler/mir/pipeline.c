/* The order of the passes after instruction selection, and the choice of a register budget. */
#include "amd/compiler/emit/emit.h"
#include "amd/compiler/mir/prune.h"
#include "amd/compiler/regalloc/regalloc.h"
#include "amd/compiler/sched/sched.h"

enum {
    SIMDS_PER_GROUP = 4,
    MIN_SGPRS =
        32, /* holds what the hardware loads at launch, and any one instruction's operands */
};

static mir_range scalar_range(const mir_program *program)
{
    uint32_t sgprs = program->gpu->sgprs;
    if (program->max_sgprs)
        sgprs = MIN(sgprs, MAX(program->max_sgprs, MIN_SGPRS));
    return (mir_range){0, (sgprs & ~1u) - MIR_SPARE_SGPRS};
}

/* The VGPRs that leave room for this many waves on a SIMD. */
static mir_range vector_range(const mir_program *program, unsigned waves)
{
    uint32_t first = program->whole_wave_vgprs ? program->whole_wave_vgprs + 1 : 0;
    uint32_t end = amd_vgprs_for_waves(program->gpu, program->wave_size, waves);
    if (program->max_vgprs)
        end = MIN(end, program->max_vgprs);
    return (mir_range){first, MAX(end, first + 1)};
}

/* A whole workgroup must fit on the SIMDs that share its memory. */
static unsigned fewest_waves(const mir_program *program)
{
    return div_round_up(MAX(program->workgroup_invocations, 1),
                        program->wave_size * SIMDS_PER_GROUP);
}

static unsigned occupancy(const mir_program *program, uint32_t vgprs)
{
    return amd_waves_per_simd(program->gpu, program->wave_size, vgprs, program->shared_bytes,
                              program->workgroup_invocations);
}

/* As many VGPRs as cost no wave beyond what the demand does. */
static mir_range roomiest_range(const mir_program *program, uint32_t demand)
{
    uint32_t needed = vector_range(program, 1).first + demand;
    mir_range range = vector_range(program, MAX(occupancy(program, needed), fewest_waves(program)));
    range.end = MAX(range.end, needed);
    return range;
}

static void spill_if_needed(mir_program *program, mir_liveness *live, mir_file file,
                            mir_range *ranges)
{
    uint32_t capacity = mir_capacity(file, ranges[file]);
    if (live->demand[file] <= capacity)
        return;
    util_arena_reset(program->scratch);
    mir_spill(program, file, capacity, ranges[MIR_SCALAR].end);
    util_arena_reset(program->scratch);
    *live = mir_find_liveness(program);
}

/* Reorders for fewer VGPRs where that may avoid spilling, or is likely to win a wave. */
static void lighten_if_it_pays(mir_program *program, mir_liveness *live)
{
    mir_range widest = vector_range(program, fewest_waves(program));
    uint32_t demand = live->demand[MIR_VECTOR], goal = mir_capacity(MIR_VECTOR, widest);
    if (demand <= goal) {
        unsigned waves = occupancy(program, widest.first + demand);
        if (waves == occupancy(program, 1))
            return;
        goal = mir_capacity(MIR_VECTOR, vector_range(program, waves + 1));
    }
    if (mir_lighten(program, live, goal)) {
        util_arena_reset(program->scratch);
        *live = mir_find_liveness(program);
    }
}

/* Spills what exceeds the hardware or the caller's caps, and chooses the registers to use. */
static void fit_registers(mir_program *program, mir_liveness *live, mir_range *ranges)
{
    ranges[MIR_SCALAR] = scalar_range(program);
    spill_if_needed(program, live, MIR_SCALAR, ranges);
    assert(live->demand[MIR_SCALAR] <= mir_capacity(MIR_SCALAR, ranges[MIR_SCALAR]));
    ranges[MIR_VECTOR] = vector_range(program, fewest_waves(program));
    spill_if_needed(program, live, MIR_VECTOR, ranges);
    ranges[MIR_VECTOR] = roomiest_range(program, live->demand[MIR_VECTOR]);
}

void mir_allocate(mir_program *program, bool check)
{
    util_arena_reset(program->scratch);
    mir_prune(program);
    util_arena_reset(program->scratch);
    mir_liveness live = mir_find_liveness(program);
    lighten_if_it_pays(program, &live);
    mir_range ranges[MIR_FILE_COUNT];
    fit_registers(program, &live, ranges);

    /* A full file makes tuples costly to place, so the scheduler leaves a part of it. */
    uint32_t budget[MIR_FILE_COUNT];
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        budget[file] = mir_capacity(file, ranges[file]) * 15 / 16;
    mir_schedule(program, &live, budget);
    fit_registers(program, &live, ranges);

    mir_assign_registers(program, &live, ranges);
    if (program->spilled_sgprs || program->spilled_vgprs)
        program->sgprs = ranges[MIR_SCALAR].end + MIR_SPARE_SGPRS; /* where spill code has them */
    if (check)
        mir_check_registers(program, ranges);
}

void mir_finish(mir_program *program, mir_binary *binary, util_text *assembly)
{
    util_arena_reset(program->scratch);
    uint32_t copies = mir_lower_copies(program);
    mir_reach_far_spills(program);
    mir_tidy_branches(program);
    mir_shorten(program);
    if (program->wave_size == 32 && program->gpu->features & AMD_DUAL_ISSUE)
        mir_pair_instructions(program);
    mir_insert_waits(program);
    mir_insert_export_waits(program);
    mir_avoid_hazards(program);
    mir_insert_hints(program);
    mir_encode(program, binary, assembly);
    binary->statistics.copies = copies;
}
