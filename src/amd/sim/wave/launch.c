/* From compute registers to waves that are ready to run (manual, section 3.5). */
#include <inttypes.h>
#include <stdlib.h>

#include "amd/common/registers.h"
#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/checks.h"
#include "amd/sim/wave/engine.h"
#include "amd/sim/wave/timing.h"

enum { LDS_SIZE_UNIT = 512, LDS_GRANULE_BYTES = 1024, SHARED_VGPR_UNIT = 8 };

/* Returns the number of threads. Each gets three ids of ten bits, of which `rsrc2` enables the
 * first few. */
static uint32_t number_threads(const uint32_t size[3], uint32_t rsrc2, uint32_t *ids)
{
    uint32_t enabled = bit_mask(10 * (amd_get(rsrc2, RSRC2_TIDIG_COMP_CNT) + 1)), count = 0;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x++)
                ids[count++] = (x | y << 10 | z << 20) & enabled;
    return count;
}

static uint32_t initial_mode(uint32_t rsrc1)
{
    return amd_get(rsrc1, RSRC1_FLOAT_MODE) |
           amd_get(rsrc1, RSRC1_DX10_CLAMP) * SIM_MODE_DX10_CLAMP |
           amd_get(rsrc1, RSRC1_IEEE_MODE) * SIM_MODE_IEEE |
           amd_get(rsrc1, RSRC1_FP16_OVFL) * SIM_MODE_FP16_OVERFLOW;
}

/* Returns what is wrong with the size of the groups or of the grid, or NULL. */
static const char *prepare_grid(const sim_dispatch *dispatch, sim_launch *launch)
{
    uint64_t threads = 1;
    launch->group_count = 1;
    for (unsigned i = 0; i < 3; i++) {
        if (dispatch->last_threads[i] > dispatch->threads[i])
            return "a partial workgroup is larger than a whole one";
        threads *= MIN(dispatch->threads[i], SIM_MAX_GROUP_THREADS + 1);
        uint64_t count =
            dispatch->group_end[i] - MIN(dispatch->group_start[i], dispatch->group_end[i]);
        if (__builtin_mul_overflow(launch->group_count, count, &launch->group_count))
            return "the grid has more than 2^64 workgroups";
    }
    if (threads == 0 || threads > SIM_MAX_GROUP_THREADS)
        return "a workgroup must have 1 to 1024 threads";
    launch->group_threads = number_threads(dispatch->threads, dispatch->rsrc2, launch->thread_ids);
    launch->group_waves = div_round_up(threads, launch->key.lanes);
    return NULL;
}

/* Returns which resource the registers ask too much of, or NULL. */
static const char *prepare_resources(const sim_engine *engine, sim_launch *launch)
{
    const amd_gpu *gpu = engine->options.gpu;
    launch->lds_bytes = align_up(launch->lds_bytes, LDS_GRANULE_BYTES);
    if (launch->lds_bytes > gpu->lds_bytes_per_group)
        return "LDS_SIZE is more than a workgroup can have";
    if (launch->key.vgprs > SIM_MAX_VGPRS)
        return "VGPRS is more than a wave can have";
    uint32_t simds = launch->wgp_mode ? 4 : 2;
    if (amd_waves_per_simd(gpu, launch->key.lanes, launch->key.vgprs, 0, 1) * simds <
        launch->group_waves)
        return "the VGPRs of one workgroup do not fit, so it would never start";

    launch->group_slots = UINT32_MAX;
    launch->scratch_wave_bytes =
        amd_get(launch->tmpring_size, TMPRING_WAVESIZE) * gpu->scratch_granule_bytes;
    uint32_t waves = amd_get(launch->tmpring_size, TMPRING_WAVES);
    uint32_t rings = sim_has(engine, AMD_SCRATCH_PER_ENGINE) ? engine->options.shader_engines : 1;
    launch->scratch_waves = waves * rings;
    if (launch->scratch_wave_bytes)
        launch->group_slots = waves / launch->group_waves * rings;
    return launch->group_slots ? NULL : "the scratch ring has no room for one workgroup";
}

/* The hardware may give a wave any slot of the ring, although few are used here. */
static bool check_scratch_ring(sim_engine *engine)
{
    const sim_dispatch *dispatch = engine->dispatch;
    const sim_launch *launch = &engine->launch;
    uint64_t address = launch->scratch_address & SIM_ADDRESS_MASK;
    uint64_t end = address + (uint64_t)launch->scratch_wave_bytes * launch->scratch_waves;
    for (sim_span span; address < end; address = span.address + span.size_bytes) {
        if (!dispatch->find_span(dispatch->memory, address, &span)) {
            engine->result->fault_address = address;
            engine->result->fault_use = SIM_USE_WRITE;
            sim_engine_stop(engine, SIM_DISPATCH_UNMAPPED, "unmapped-address",
                            "the scratch ring includes unmapped address 0x%" PRIx64, address);
            return false;
        }
    }
    return true;
}

static void prepare_program(sim_launch *launch, uint64_t address, uint32_t rsrc1, bool wave32)
{
    launch->key = (sim_program_key){
        .address = address & SIM_ADDRESS_MASK,
        .lanes = wave32 ? 32 : 64,
        .vgprs = (amd_get(rsrc1, RSRC1_VGPRS) + 1) * (wave32 ? 8 : 4),
    };
    launch->key.private_vgprs = launch->key.vgprs;
    launch->mode = initial_mode(rsrc1);
    launch->wgp_mode = amd_get(rsrc1, RSRC1_WGP_MODE);
    launch->memory_ordered = amd_get(rsrc1, RSRC1_MEM_ORDERED);
}

/* `problem` is NULL if there has been none so far. */
static bool finish_preparing(sim_engine *engine, const char *problem)
{
    if (!problem)
        problem = prepare_resources(engine, &engine->launch);
    if (problem) {
        sim_engine_stop(engine, SIM_DISPATCH_FAULT, "bad-dispatch", "%s (shader 0x%" PRIx64 ")",
                        problem, engine->launch.key.address);
        return false;
    }
    return !engine->options.strict || !sim_has(engine, AMD_SCRATCH_PRESET) ||
           check_scratch_ring(engine);
}

bool sim_launch_prepare(sim_engine *engine)
{
    const sim_dispatch *dispatch = engine->dispatch;
    sim_launch *launch = &engine->launch;
    prepare_program(launch, dispatch->program_address, dispatch->rsrc1, dispatch->wave32);
    if (!dispatch->wave32)
        launch->key.vgprs += amd_get(dispatch->rsrc3, RSRC3_SHARED_VGPR_CNT) * SHARED_VGPR_UNIT;
    launch->lds_bytes = amd_get(dispatch->rsrc2, RSRC2_LDS_SIZE) * LDS_SIZE_UNIT;
    launch->tmpring_size = amd_get(dispatch->rsrc2, RSRC2_SCRATCH_EN) ? dispatch->tmpring_size : 0;
    launch->scratch_address = dispatch->scratch_address;
    if (amd_get(dispatch->rsrc2, RSRC2_USER_SGPR) > SIM_USER_SGPRS)
        return finish_preparing(engine, "USER_SGPR is more than 16");
    return finish_preparing(engine, prepare_grid(dispatch, launch));
}

bool sim_launch_prepare_stage(sim_engine *engine, uint32_t wave_count, uint32_t group_waves)
{
    assert(group_waves && group_waves <= SIM_MAX_GROUP_WAVES && wave_count % group_waves == 0);
    const sim_stage *stage = engine->stage;
    sim_launch *launch = &engine->launch;
    prepare_program(launch, stage->program_address, stage->rsrc1, stage->wave32);
    launch->lds_bytes = stage->lds_bytes;
    launch->tmpring_size = stage->tmpring_size;
    launch->scratch_address = stage->scratch_address;
    launch->group_waves = group_waves;
    launch->group_threads = group_waves * launch->key.lanes;
    launch->group_count = wave_count / group_waves;
    bool fits = engine->stage_waves->vgpr_count <= launch->key.vgprs;
    return finish_preparing(engine, fits ? NULL : "VGPRS is less than the wave's inputs need");
}

/* ---- One group ---- */

static void fill_with_garbage(sim_worker *worker, void *memory, size_t bytes)
{
    size_t start = sim_random(worker) % (SIM_GARBAGE_DWORDS - bytes / 4);
    memcpy(memory, worker->engine->garbage + start, bytes);
}

static void set_scalars(sim_wave *wave, const sim_dispatch *dispatch)
{
    const sim_group *group = wave->group;
    uint32_t count = amd_get(dispatch->rsrc2, RSRC2_USER_SGPR);
    memcpy(wave->scalars, dispatch->user_data, count * sizeof *wave->scalars);

    static const unsigned id_enables[] = {RSRC2_TGID_X_EN, RSRC2_TGID_Y_EN, RSRC2_TGID_Z_EN};
    for (unsigned i = 0; i < 3; i++)
        if (amd_get(dispatch->rsrc2, id_enables[i]))
            wave->scalars[count++] = group->id[i];
    /* Without ordered append, its term is the wave's index too, and ACO relies on that. */
    if (amd_get(dispatch->rsrc2, RSRC2_TG_SIZE_EN))
        wave->scalars[count++] = (uint32_t)(wave->index == 0) << 31 | wave->index << 20 |
                                 wave->index << 6 | group->wave_count;

    /* The shader gets the offset of its slot, and must make FLAT_SCRATCH from that. */
    if (amd_get(dispatch->rsrc2, RSRC2_SCRATCH_EN) &&
        !sim_has(wave->worker->engine, AMD_SCRATCH_PRESET)) {
        wave->scalars[count] = (uint32_t)wave->scratch_address;
        wave->scratch_address = 0;
    }
}

static void set_thread_ids(sim_wave *wave, const uint32_t *ids, uint32_t count)
{
    const sim_engine *engine = wave->worker->engine;
    if (sim_has(engine, AMD_PACKED_LOCAL_IDS)) {
        memcpy(sim_vgpr(wave, 0), ids, count * sizeof *ids);
        return;
    }
    for (unsigned axis = 0; axis <= amd_get(engine->dispatch->rsrc2, RSRC2_TIDIG_COMP_CNT); axis++)
        for (uint32_t lane = 0, *row = sim_vgpr(wave, axis); lane < count; lane++)
            row[lane] = ids[lane] >> 10 * axis & 0x3ff;
}

/* Leaves the inputs of the shader to the caller. */
static void start_wave(sim_wave *wave)
{
    sim_worker *worker = wave->worker;
    const sim_engine *engine = worker->engine;
    const sim_launch *launch = &engine->launch;
    wave->lanes = launch->key.lanes;
    wave->mode = launch->mode;
    wave->steps = 0;
    wave->state = SIM_WAVE_READY;
    uint64_t slot = (uint64_t)wave->group->slot * launch->group_waves + wave->index;
    wave->scratch_address = launch->scratch_address + slot * launch->scratch_wave_bytes;

    if (wave->checks) {
        fill_with_garbage(worker, wave->scalars, sizeof wave->scalars);
        fill_with_garbage(worker, sim_vgpr(wave, 0), (size_t)launch->key.vgprs * wave->lanes * 4);
        sim_checks_start_wave(wave);
    }
    if (wave->clock)
        memset(wave->clock, 0, sizeof *wave->clock);
    wave->stage = NULL;
    sim_set_pair(wave->scalars + SIM_SCC, wave->scalars[SIM_SCC] & 1);
    sim_set_pair(wave->scalars + SIM_NO_LANES, 0);
    sim_set_pair(wave->scalars + SIM_ALL_LANES, UINT64_MAX);
}

static void *carve(char **next, size_t bytes)
{
    void *piece = bytes ? *next : NULL;
    *next += bytes;
    return piece;
}

/* Divides one allocation among the group's waves, its LDS and their records. */
static bool lay_out(sim_worker *worker, sim_group *group)
{
    const sim_engine *engine = worker->engine;
    const sim_launch *launch = &engine->launch;
    /* A kernel with 64-bit sources may read the row after a 32-bit one. */
    size_t rows = SIM_TEMPORARY_ROWS + engine->program->allocated_vgprs + 1;
    size_t wave_bytes = sizeof(sim_wave) + rows * launch->key.lanes * 4;
    size_t checks_bytes = engine->options.strict ? align_up(sizeof(sim_wave_checks), 64) : 0;
    size_t clock_bytes = engine->options.statistics ? align_up(sizeof(sim_wave_clock), 64) : 0;
    size_t shared_bytes = engine->options.strict ? align_up(sizeof(sim_group_checks), 64) : 0;
    size_t bytes = launch->group_waves * (wave_bytes + checks_bytes + clock_bytes) + shared_bytes +
                   launch->lds_bytes;
    if (bytes > group->storage_bytes) {
        void *storage = aligned_alloc(64, bytes);
        if (!storage)
            return false;
        free(group->storage);
        group->storage = memset(storage, 0, bytes);
        group->storage_bytes = bytes;
    }

    char *next = group->storage;
    group->lds_bytes = launch->lds_bytes;
    group->lds = carve(&next, launch->lds_bytes);
    group->checks = carve(&next, shared_bytes);
    for (uint32_t i = 0; i < launch->group_waves; i++) {
        sim_wave *wave = group->waves[i] = carve(&next, wave_bytes);
        wave->checks = carve(&next, checks_bytes);
        wave->clock = carve(&next, clock_bytes);
        wave->watch = NULL;
        wave->index = i;
        wave->group = group;
        wave->worker = worker;
    }
    return true;
}

bool sim_place_in_grid(const sim_dispatch *dispatch, uint64_t serial, uint32_t id[3],
                       uint32_t size[3])
{
    bool partial = false;
    uint64_t rest = serial;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t count = dispatch->group_end[i] - dispatch->group_start[i];
        id[i] = dispatch->group_start[i] + (uint32_t)(rest % count);
        rest /= count;
        bool cut = dispatch->last_threads[i] && id[i] + 1 == dispatch->group_end[i];
        size[i] = cut ? dispatch->last_threads[i] : dispatch->threads[i];
        partial |= cut;
    }
    return partial;
}

static void start_compute_waves(const sim_engine *engine, sim_group *group)
{
    const sim_launch *launch = &engine->launch;
    uint32_t size[3], partial_ids[SIM_MAX_GROUP_THREADS], threads = launch->group_threads;
    const uint32_t *ids = launch->thread_ids, lanes = launch->key.lanes;
    if (sim_place_in_grid(engine->dispatch, group->serial, group->id, size)) {
        threads = number_threads(size, engine->dispatch->rsrc2, partial_ids);
        ids = partial_ids;
    }
    group->wave_count = div_round_up(threads, lanes);
    for (uint32_t i = 0; i < group->wave_count; i++) {
        sim_wave *wave = group->waves[i];
        uint32_t count = MIN(threads - i * lanes, lanes);
        start_wave(wave);
        set_scalars(wave, engine->dispatch);
        sim_set_pair(wave->scalars + ISA_EXEC, bit_mask(count));
        set_thread_ids(wave, ids + i * lanes, count);
    }
}

static void start_stage_waves(const sim_engine *engine, sim_group *group, uint64_t number)
{
    group->wave_count = engine->launch.group_waves;
    group->id[0] = (uint32_t)group->serial;
    group->id[1] = group->id[2] = 0;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        sim_wave *wave = group->waves[i];
        start_wave(wave);
        sim_stage_wave *given = wave->stage = &engine->stage_waves[number * group->wave_count + i];
        memcpy(wave->scalars, given->sgprs, given->sgpr_count * sizeof *wave->scalars);
        sim_set_pair(wave->scalars + ISA_EXEC, given->exec);
        for (uint32_t n = 0; n < given->vgpr_count; n++)
            memcpy(sim_vgpr(wave, n), given->vgprs[n], wave->lanes * sizeof *wave->rows);

        for (unsigned slot = 0; slot < SIM_EXPORT_SLOTS; slot++)
            given->exports[slot].lanes = given->exports[slot].channels = 0;
        given->live = given->exec;
        given->done = given->sent_message = false;
    }
}

bool sim_launch_group(sim_worker *worker, sim_group *group, uint64_t number)
{
    const sim_engine *engine = worker->engine;
    if (!lay_out(worker, group))
        return false;
    group->serial = engine->launch.first_serial + number;
    if (group->checks) {
        sim_checks_start_group(group);
        if (group->lds)
            fill_with_garbage(worker, group->lds, group->lds_bytes);
    }
    if (engine->stage)
        start_stage_waves(engine, group, number);
    else
        start_compute_waves(engine, group);
    group->live_waves = group->wave_count;
    group->waiting_waves = group->next_wave = 0;
    return !engine->watch || sim_watch_start_group(worker, group);
}
