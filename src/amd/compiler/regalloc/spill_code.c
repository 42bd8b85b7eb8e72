/* Spill slots and the code that reaches them. Scalars past MAX_LANE_VGPRS go through two more VGPRs
 * to the scratch memory of lane 0. */
#include "amd/compiler/regalloc/spill_code.h"

enum { MAX_LANE_VGPRS = 96, STAGING_VGPRS = 2, MAX_ACCESS_DWORDS = 4 };

static const mir_operand absent = {0};

uint32_t ra_new_slot(ra_spill_area *area, unsigned dwords)
{
    mir_block_list *free_slots = &area->free_slots[dwords];
    if (free_slots->count)
        return free_slots->items[--free_slots->count];
    area->size += dwords;
    return area->size - dwords;
}

void ra_free_slot(ra_spill_area *area, uint32_t slot, unsigned dwords)
{
    UTIL_PUSH(area->program->scratch, &area->free_slots[dwords], slot);
}

/* The result is left out if it is absent. */
static mir_instr *append(ra_spill_area *area, unsigned op, mir_operand result,
                         const mir_operand *sources, unsigned source_count)
{
    mir_instr *instr =
        mir_new_instr(area->program->arena, op, result.kind != MIR_ABSENT, source_count);
    instr->operands[0] = result;
    memcpy(mir_sources(instr), sources, source_count * sizeof *sources);
    UTIL_PUSH(area->program->scratch, &area->code, instr);
    return instr;
}

static void copy(ra_spill_area *area, mir_operand result, mir_operand source)
{
    append(area, MIR_COPY, result, &source, 1);
}

static uint32_t scratch_offset(const ra_spill_area *area, uint32_t slot)
{
    return align_up(area->program->scratch_bytes, 4) + 4 * slot;
}

static void access_scratch(ra_spill_area *area, bool stores, mir_operand data, uint32_t slot)
{
    static const uint16_t ops[][MAX_ACCESS_DWORDS] = {
        {ISA_SCRATCH_LOAD_B32, ISA_SCRATCH_LOAD_B64, ISA_SCRATCH_LOAD_B96, ISA_SCRATCH_LOAD_B128},
        {ISA_SCRATCH_STORE_B32, ISA_SCRATCH_STORE_B64, ISA_SCRATCH_STORE_B96,
         ISA_SCRATCH_STORE_B128},
    };
    uint32_t offset = scratch_offset(area, slot);
    mir_operand sources[] = {absent, absent, data};
    bool is_far = offset >> (area->program->gpu->flat_offset_bits - 1);
    if (is_far && area->file == MIR_VECTOR) {
        sources[1] = mir_register(area->spare_sgpr, 1); /* mir_reach_far_spills loads it */
    } else if (is_far) {
        /* The spare SGPRs hold exec while a scalar passes through a VGPR. */
        sources[0] = mir_register(data.reg + 1u, 1);
        copy(area, sources[0], mir_dword(offset));
        offset = 0;
    }
    append(area, ops[stores][data.dwords - 1], stores ? absent : data, sources, 2 + stores)
        ->offset = (int32_t)offset;
}

static mir_operand lane_vgpr(const ra_spill_area *area, uint32_t slot)
{
    uint32_t index = MIN(slot / area->program->wave_size, MAX_LANE_VGPRS);
    return mir_register(ISA_VGPR0 + 1 + area->program->whole_wave_vgprs + index, 1);
}

static void access_lane(ra_spill_area *area, bool stores, mir_operand data, uint32_t slot)
{
    unsigned wave_size = area->program->wave_size, lane_slots = MAX_LANE_VGPRS * wave_size;
    mir_operand vgpr = lane_vgpr(area, slot),
                lane = mir_dword(slot < lane_slots ? slot % wave_size : 0);
    if (stores)
        append(area, ISA_V_WRITELANE_B32, vgpr, (mir_operand[]){data, lane, vgpr}, 3);
    if (slot >= lane_slots) {
        mir_operand exec = mir_register(ISA_EXEC, wave_size / 32), first_lane = mir_dword(1);
        mir_operand saved = mir_register(area->spare_sgpr, exec.dwords);
        first_lane.dwords = exec.dwords;
        copy(area, saved, exec);
        copy(area, exec, first_lane);
        access_scratch(area, stores, vgpr, slot - lane_slots);
        copy(area, exec, saved);
    }
    if (!stores)
        append(area, ISA_V_READLANE_B32, data, (mir_operand[]){vgpr, lane}, 2);
}

static unsigned piece_dwords(const ra_spill_area *area)
{
    return area->file == MIR_VECTOR ? MAX_ACCESS_DWORDS : 1;
}

static void access_piece(ra_spill_area *area, bool stores, mir_operand data, uint32_t slot)
{
    (area->file == MIR_VECTOR ? access_scratch : access_lane)(area, stores, data, slot);
}

void ra_store(ra_spill_area *area, uint32_t temp, uint32_t slot)
{
    mir_operand piece = mir_whole(area->program, temp);
    for (unsigned dwords = piece.dwords; piece.first < dwords; piece.first += piece.dwords) {
        piece.dwords = MIN(dwords - piece.first, piece_dwords(area));
        access_piece(area, true, piece, slot + piece.first);
    }
    *(area->file == MIR_VECTOR ? &area->program->spilled_vgprs : &area->program->spilled_sgprs) +=
        piece.first;
}

void ra_reload(ra_spill_area *area, uint32_t temp, uint32_t slot)
{
    mir_program *program = area->program;
    mir_operand whole = mir_whole(program, temp), pieces[RA_MAX_TUPLE];
    if (whole.dwords <= piece_dwords(area)) {
        access_piece(area, false, whole, slot);
        return;
    }
    unsigned count = 0;
    for (unsigned first = 0; first < whole.dwords; first += pieces[count++].dwords) {
        unsigned dwords = MIN(whole.dwords - first, piece_dwords(area));
        pieces[count] = mir_whole(
            program, mir_add_temp(program, dwords, area->file == MIR_VECTOR ? MIR_TEMP_VECTOR : 0));
        access_piece(area, false, pieces[count], slot + first);
    }
    append(area, MIR_JOIN, whole, pieces, count);
}

void ra_close_area(ra_spill_area *area)
{
    mir_program *program = area->program;
    uint32_t in_memory = area->size;
    if (area->file == MIR_SCALAR) {
        uint32_t in_lanes = MIN(area->size, MAX_LANE_VGPRS * program->wave_size);
        in_memory -= in_lanes;
        program->whole_wave_vgprs +=
            div_round_up(in_lanes, program->wave_size) + (in_memory ? STAGING_VGPRS : 0);
    }
    if (in_memory)
        program->scratch_bytes = scratch_offset(area, in_memory);
}
