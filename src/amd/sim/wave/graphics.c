/* The instructions that only the waves of a draw have: exports (manual, chapter 14), parameter
 * loads (section 12.2), messages and GDS (section 12.6). */
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/checks.h"

enum { MESSAGE_HS_TESSFACTOR = 2, MESSAGE_GS_ALLOC_REQ = 9 };
enum { PARAMETER_DWORDS = 12, WIDE_GS_REGISTERS = 8 };

#define EVEN_LANES UINT64_C(0x5555555555555555)
#define FIRST_LANES_OF_QUADS UINT64_C(0x1111111111111111)

static const sim_stage *require_stage(sim_wave *wave, const sim_instruction *instruction,
                                      sim_stage_kind kind)
{
    static const char *const names[] = {"hull", "geometry", "pixel"};
    const sim_stage *stage = wave->worker->engine->stage;
    if (!stage || stage->kind != kind)
        sim_wave_stop(wave, instruction, SIM_DISPATCH_FAULT, "illegal-instruction",
                      "only a %s shader may do this", names[kind]);
    return stage;
}

/* ---- Exports ---- */

static sim_export *begin_export(sim_wave *wave, const sim_instruction *instruction, unsigned slot,
                                uint64_t lanes)
{
    sim_export *export = &wave->stage->exports[slot];
    if (wave->checks && export->lanes & lanes && export->channels && instruction->decoded.dmask)
        sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "export-order",
                      "this target has been exported already");
    export->lanes |= lanes;
    export->channels |= instruction->decoded.dmask;
    return export;
}

/* Lane n of the export gets lane n ^ `twist` of the sources. */
static void copy_channels(sim_wave *wave, const sim_op *op, unsigned slot, uint64_t lanes,
                          unsigned twist)
{
    const isa_inst *inst = &op->instruction->decoded;
    sim_export *export = begin_export(wave, op->instruction, slot, lanes);
    uint32_t allocated = wave->worker->engine->program->allocated_vgprs;
    for (uint64_t channels = inst->dmask; channels;) {
        unsigned channel = sim_take_bit(&channels), number = inst->src[channel] - ISA_VGPR0;
        const uint32_t *row = sim_vgpr(wave, number < allocated ? number : 0);
        if (lanes == bit_mask(wave->lanes)) {
            memcpy(export->values[channel], row, wave->lanes * sizeof *row);
            continue;
        }
        for (uint64_t rest = lanes; rest;) {
            unsigned lane = sim_take_bit(&rest);
            export->values[channel][lane] = row[lane ^ twist];
        }
    }
}

/* The primitive assembler may launch pixel waves as soon as it has the positions. */
static void check_export_order(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_wave_checks *checks = wave->checks;
    if (wave->stage->done)
        sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "export-order",
                      "an earlier export had the done bit");
    if (instruction->decoded.done && checks->attribute_stores > checks->finished[SIM_STORES])
        sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "pending-store",
                      "the positions are done before a wait for the attribute stores");
}

/* The immediate is the slot. A dual-source export has both colours of every other pixel. */
static void run_export(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    unsigned slot = op->immediate;
    require_stage(wave, op->instruction,
                  slot >= SIM_EXPORT_POSITION ? SIM_STAGE_GEOMETRY : SIM_STAGE_PIXEL);
    uint64_t exec = sim_exec(wave);
    if (wave->checks && slot != SIM_EXPORT_PRIMITIVE && exec)
        check_export_order(wave, op->instruction);

    if (inst->target >= SIM_TARGET_DUAL_SOURCE) {
        unsigned parity = inst->target - SIM_TARGET_DUAL_SOURCE;
        for (unsigned color = 0; color < 2; color++)
            copy_channels(wave, op, slot + color, exec & EVEN_LANES << parity, color ^ parity);
    } else if (exec) {
        copy_channels(wave, op, slot, exec, 0);
    }
    if (inst->done && slot != SIM_EXPORT_PRIMITIVE && (exec || slot < SIM_EXPORT_POSITION)) {
        wave->stage->done = true;
        wave->stage->live = exec;
    }
}

static unsigned slot_of(sim_translator *t, const isa_inst *inst)
{
    unsigned target = inst->target;
    if (inst->row)
        sim_translation_unsupported(t);
    if (target <= SIM_TARGET_DEPTH)
        return SIM_EXPORT_COLOR + target;
    if (target >= SIM_TARGET_POSITION && target < SIM_TARGET_POSITION + 4)
        return SIM_EXPORT_POSITION + target - SIM_TARGET_POSITION;
    if (target == SIM_TARGET_DUAL_SOURCE || target == SIM_TARGET_DUAL_SOURCE + 1)
        return SIM_EXPORT_COLOR;
    if (target != SIM_TARGET_PRIMITIVE)
        sim_translation_illegal(t, "there is no such export target");
    if (!inst->done)
        sim_translation_illegal(t, "a primitive export must have the done bit");
    return SIM_EXPORT_PRIMITIVE;
}

/* An export waits for the space, so one before the request would wait for ever. */
static void run_allocation(sim_wave *wave, const sim_op *op)
{
    require_stage(wave, op->instruction, SIM_STAGE_GEOMETRY);
    sim_stage_wave *stage = wave->stage;
    if (stage->sent_message || stage->exports[SIM_EXPORT_POSITION].lanes ||
        stage->exports[SIM_EXPORT_PRIMITIVE].lanes)
        sim_wave_stop(wave, op->instruction, SIM_DISPATCH_FAULT, "export-order",
                      "the wave has already exported or asked for space");
    stage->sent_message = true;
    stage->message = wave->scalars[ISA_M0];
}

static void run_uniform_factors(sim_wave *wave, const sim_op *op)
{
    require_stage(wave, op->instruction, SIM_STAGE_HULL);
    wave->stage->sent_message = true;
    wave->stage->message = wave->scalars[ISA_M0];
}

/* ---- Loads that write whole quads ---- */

/* A bit in the first lane of each quad that has an active lane. */
static uint64_t active_quads(const sim_wave *wave)
{
    uint64_t exec = sim_exec(wave);
    return (exec | exec >> 1 | exec >> 2 | exec >> 3) & FIRST_LANES_OF_QUADS;
}

/* M0 has an offset, and a bit for each quad after the first that starts a primitive. */
static void run_parameter_load(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    require_stage(wave, op->instruction, SIM_STAGE_PIXEL);
    const sim_stage_wave *stage = wave->stage;
    uint32_t m0 = wave->scalars[ISA_M0], starts = m0 >> 16 & bit_mask(wave->lanes / 4 - 1);
    uint32_t first =
        (m0 & 0xffff) / 4 + inst->attribute * (count_bits(starts) + 1) * PARAMETER_DWORDS;

    uint32_t *row = sim_target(wave, op->dst);
    for (uint64_t quads = active_quads(wave); quads;) {
        unsigned lane = sim_take_bit(&quads);
        uint32_t at = first + count_bits(starts & bit_mask(lane / 4)) * PARAMETER_DWORDS;
        bool is_inside = at + PARAMETER_DWORDS <= stage->parameter_dwords;
        if (!is_inside && wave->checks)
            sim_wave_stop(wave, op->instruction, SIM_DISPATCH_VIOLATION, "lds-range",
                          "with M0 = 0x%x the attribute is past the wave's parameters", m0);
        for (unsigned i = 0; i < 4; i++)
            row[lane + i] = is_inside && i < 3 ? stage->parameters[at + 4 * i + inst->channel] : 0;
    }
}

/* M0 has an address, a size in bits 17:16 and whether to sign-extend in bit 18. */
static void run_direct_load(sim_wave *wave, const sim_op *op)
{
    const sim_group *group = wave->group;
    uint32_t m0 = wave->scalars[ISA_M0], address = m0 & 0xfffc, bytes = 1U << MIN(m0 >> 16 & 3, 2);
    uint32_t value = 0, *row = sim_target(wave, op->dst);
    if (address < group->lds_bytes)
        memcpy(&value, group->lds + address, bytes);
    else if (wave->checks)
        sim_wave_stop(wave, op->instruction, SIM_DISPATCH_VIOLATION, "lds-range",
                      "LDS address %u is past the workgroup's %u bytes", address, group->lds_bytes);
    for (uint64_t lanes = active_quads(wave) * 15; lanes;)
        row[sim_take_bit(&lanes)] = m0 >> 18 & 1 ? (uint32_t)sign_extend(value, bytes * 8) : value;
}

/* ---- GDS, which serves only the first active lane ---- */

void sim_run_gds(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    const sim_stage *stage = wave->worker->engine->stage;
    uint32_t m0 = wave->scalars[ISA_M0], base = m0 >> 16, size = m0 & 0xffff;
    uint64_t exec = sim_exec(wave), lane = exec & -exec;
    if (!stage || !stage->gds)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "illegal-instruction",
                      "the shader has no GDS");
    size = base < SIM_GDS_BYTES ? MIN(size, SIM_GDS_BYTES - base) : 0;
    sim_transfer transfer = {
        .host = stage->gds + (size ? base : 0),
        .offsets = sim_source(wave, access->address),
        .bias = (uint32_t)access->offset,
        .extent = size - access->bytes,
        .lanes = wave->lanes,
        .bytes = access->bytes,
    };
    if (lane && (size < access->bytes || !sim_serve_window(wave, access, &transfer, lane, false)))
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "lds-range",
                      "the address is outside the GDS that M0 = 0x%x gives", m0);
}

/* The caller runs one geometry group at a time and in order, so an ordered count never waits. */
static void run_gs_register(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    const sim_stage *stage = require_stage(wave, op->instruction, SIM_STAGE_GEOMETRY);
    uint32_t index = inst->offset >> 2 & 15, dwords = index < WIDE_GS_REGISTERS ? 1 : 2;
    uint32_t *cell = stage->gs_registers + (dwords == 1 ? index : 2 * index - WIDE_GS_REGISTERS);
    uint64_t exec = sim_exec(wave);
    uint32_t value = exec ? sim_source(wave, op->src[0])[lowest_bit(exec)] : 0;

    uint32_t old[2] = {cell[0], dwords == 2 ? cell[1] : 0}, fresh[2];
    bool exchanges = inst->op == ISA_DS_ORDERED_COUNT && inst->offset >> 12 & 1;
    sim_set_pair(fresh, exchanges                           ? value
                        : inst->op == ISA_DS_SUB_GS_REG_RTN ? sim_pair(old) - value
                                                            : sim_pair(old) + value);
    memcpy(cell, fresh, dwords * sizeof *cell);
    if (exec)
        sim_set_lane(wave, op->dst, lowest_bit(exec), old, MIN(dwords, op->immediate));
}

/* ---- Translation ---- */

static void emit_with_result(sim_translator *t, const isa_inst *inst, sim_op_function *run,
                             sim_operand source)
{
    unsigned dwords = isa_dst_dwords(inst, 0, t->lanes);
    sim_operand target = sim_vgpr_target(t, inst->dst[0], dwords);
    sim_op *op = sim_emit(t, run);
    op->src[0] = source;
    op->dst = target;
    op->immediate = dwords;
}

bool sim_translate_graphics(sim_translator *t, const isa_inst *inst)
{
    switch (inst->op) {
    case ISA_EXP: {
        unsigned slot = slot_of(t, inst);
        sim_emit(t, run_export)->immediate = slot;
        return true;
    }
    case ISA_S_SENDMSG:
        if (inst->offset != MESSAGE_GS_ALLOC_REQ && inst->offset != MESSAGE_HS_TESSFACTOR)
            return false;
        sim_emit(t, inst->offset == MESSAGE_GS_ALLOC_REQ ? run_allocation : run_uniform_factors);
        return true;
    case ISA_LDS_PARAM_LOAD: emit_with_result(t, inst, run_parameter_load, 0); return true;
    case ISA_LDS_DIRECT_LOAD: emit_with_result(t, inst, run_direct_load, 0); return true;
    case ISA_DS_ORDERED_COUNT:
        if (inst->offset >> 13 & 1)
            sim_translation_unsupported(t);
        emit_with_result(t, inst, run_gs_register, sim_vgpr_source(t, inst->src[0], 1));
        return true;
    case ISA_DS_ADD_GS_REG_RTN:
    case ISA_DS_SUB_GS_REG_RTN:
        emit_with_result(t, inst, run_gs_register, sim_vgpr_source(t, inst->src[1], 1));
        return true;
    default: return false;
    }
}
