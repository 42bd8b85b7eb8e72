/* Instructions that move data between lanes or between indexed registers (manual, sections 7.7, 7.8
 * and 12.5.2). Most are the `shuffle` kernel with a row of lane numbers. */
#include "amd/sim/wave/lane_math.h"
#include "amd/sim/wave/translate.h"

typedef uint32_t lane_rule(const isa_inst *inst, uint32_t lane);

static sim_operand lane_table(sim_translator *t, const isa_inst *inst, lane_rule *rule)
{
    uint32_t *table = UTIL_NEW(&t->program->arena, uint32_t, t->lanes);
    for (uint32_t lane = 0; lane < t->lanes; lane++)
        table[lane] = rule(inst, lane);
    return (sim_operand)table;
}

/* ---- DPP ---- */

/* The source within a row of 16 lanes, which may be outside it. */
static uint32_t row_source(uint32_t control, uint32_t lane)
{
    uint32_t amount = control & 15;
    switch (control & ~15U) {
    case ISA_DPP_ROW_SHIFT_LEFT: return lane + amount;
    case ISA_DPP_ROW_SHIFT_RIGHT: return lane - amount;
    case ISA_DPP_ROW_ROTATE_RIGHT: return (lane - amount) % 16;
    case ISA_DPP_ROW_MIRROR: return lane ^ (control == ISA_DPP_ROW_MIRROR ? 15 : 7);
    case ISA_DPP_ROW_SHARE: return amount;
    case ISA_DPP_ROW_XOR: return lane ^ amount;
    default: return (lane & ~3U) | (control >> lane % 4 * 2 & 3);
    }
}

static uint32_t dpp_lane(const isa_inst *inst, uint32_t lane)
{
    if (inst->dpp == ISA_DPP8)
        return (lane & 24) | (inst->dpp_control >> lane % 8 * 3 & 7);
    if (!(inst->row_mask >> lane / 16 & inst->bank_mask >> lane / 4 % 4 & 1))
        return SIM_SHUFFLE_NO_WRITE;
    uint32_t source = row_source(inst->dpp_control, lane % 16);
    return source < 16 ? (lane & 16) | source : SIM_SHUFFLE_NO_SOURCE;
}

sim_operand sim_translate_dpp(sim_translator *t, const isa_inst *inst)
{
    bool zeroes = inst->bound_control || inst->dpp == ISA_DPP8;
    sim_op *op = sim_emit_kernel(
        t, SIM_K_shuffle, sim_vgpr_source(t, inst->src[0], 1), lane_table(t, inst, dpp_lane),
        inst->fetch_inactive * SIM_SHUFFLE_FETCH_INACTIVE | zeroes * SIM_SHUFFLE_ZERO_MISSING);
    op->mask_out = t->active = SIM_DPP_LANES;
    return op->dst;
}

sim_operand sim_translate_quad_source(sim_translator *t, unsigned code, unsigned lane_in_quad)
{
    isa_inst pattern = {.dpp_control = lane_in_quad * 0x55, .row_mask = 15, .bank_mask = 15};
    return sim_apply(t, SIM_K_shuffle, sim_vgpr_source(t, code, 1),
                     lane_table(t, &pattern, dpp_lane), SIM_SHUFFLE_FETCH_INACTIVE);
}

/* ---- Permutations ---- */

static uint32_t swizzle_lane(const isa_inst *inst, uint32_t lane)
{
    uint32_t pattern = (uint32_t)inst->offset, mask = pattern & 31, amount = pattern >> 5 & 31;
    lane %= 32;
    if (pattern >= 0xe000)
        return reverse_bits(lane) >> 27 >> count_bits(mask) | (lane & mask);
    if (pattern >= 0xc000)
        return (lane & mask) | ((pattern & 0x400 ? lane - amount : lane + amount) & ~mask & 31);
    if (pattern >= 0x8000)
        return row_source(pattern & 0xff, lane);
    return ((lane & mask) | amount) ^ pattern >> 10;
}

static void shuffle(sim_translator *t, const isa_inst *inst, unsigned slot, sim_operand lanes,
                    uint32_t flags)
{
    sim_operand source = sim_vgpr_source(t, inst->src[slot], 1);
    sim_deliver(t, sim_apply(t, SIM_K_shuffle, source, lanes, flags), inst->dst[0], 1);
}

static void translate_permlane16(sim_translator *t, const isa_inst *inst)
{
    sim_operand low = sim_vector_source(t, inst, 1, ISA_TYPE_B32, false);
    sim_operand high = sim_vector_source(t, inst, 2, ISA_TYPE_B32, false);
    sim_operand lanes =
        sim_apply(t, SIM_K_row_select, low, high, inst->op == ISA_V_PERMLANEX16_B32 ? 16 : 0);
    shuffle(t, inst, 0, lanes,
            (inst->opsel & 1 ? SIM_SHUFFLE_FETCH_INACTIVE : 0) |
                (inst->opsel & 2 ? SIM_SHUFFLE_ZERO_MISSING : 0));
}

static sim_operand addressed_lanes(sim_translator *t, const isa_inst *inst)
{
    return sim_apply(t, SIM_K_byte_address_lane, sim_vgpr_source(t, inst->src[0], 1), 0,
                     (uint32_t)inst->offset);
}

static void copy_active(const sim_wave *wave, uint32_t *target, const uint32_t *source)
{
    for (uint64_t rest = sim_exec(wave); rest;) {
        unsigned lane = sim_take_bit(&rest);
        target[lane] = source[lane];
    }
}

/* Where several lanes send to one, the highest wins. */
static void run_scatter(sim_wave *wave, const sim_op *op)
{
    const uint32_t *data = sim_source(wave, op->src[0]), *lanes = sim_source(wave, op->src[1]);
    uint32_t received[SIM_MAX_LANES] = {0};
    for (uint64_t rest = sim_exec(wave); rest;) {
        unsigned lane = sim_take_bit(&rest);
        received[(lane & 32) | lanes[lane]] = data[lane];
    }
    copy_active(wave, sim_target(wave, op->dst), received);
}

static void run_swap_halves_of_wave(sim_wave *wave, const sim_op *op)
{
    const uint32_t *source = sim_source(wave, op->src[0]);
    uint32_t swapped[SIM_MAX_LANES];
    for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++)
        swapped[lane] = source[lane ^ 32];
    copy_active(wave, sim_target(wave, op->dst), swapped);
}

/* A shared VGPR has 32 lanes, and the high half of the wave writes them last. */
static void run_share(sim_wave *wave, const sim_op *op)
{
    uint32_t *row = sim_target(wave, op->dst);
    uint64_t written = sim_pair(wave->scalars + op->active);
    for (unsigned lane = 0; lane < 32; lane++)
        if (written >> lane & (1 | UINT64_C(1) << 32))
            row[lane] = row[lane + 32] = row[lane + (written >> lane >> 32 & 1) * 32];
}

void sim_translate_sharing(sim_translator *t, const isa_inst *inst)
{
    unsigned first_shared = ISA_VGPR0 + t->program->key.private_vgprs;
    unsigned end = inst->dst[0] + isa_dst_dwords(inst, 0, t->lanes);
    for (unsigned code = MAX(inst->dst[0], first_shared); code < end; code++) {
        sim_operand row = sim_vgpr_target(t, code, 1);
        sim_op *op = sim_emit(t, run_share);
        op->dst = row;
        op->active = t->active;
    }
}

/* ---- Single lanes ---- */

static unsigned selected_lane(const sim_wave *wave, const sim_op *op)
{
    return *sim_source(wave, op->src[1]) & (wave->lanes - 1);
}

static void run_read_first_lane(sim_wave *wave, const sim_op *op)
{
    uint64_t exec = sim_exec(wave);
    *sim_target(wave, op->dst) = sim_source(wave, op->src[0])[exec ? lowest_bit(exec) : 0];
}

static void run_read_lane(sim_wave *wave, const sim_op *op)
{
    *sim_target(wave, op->dst) = sim_source(wave, op->src[0])[selected_lane(wave, op)];
}

static void run_write_lane(sim_wave *wave, const sim_op *op)
{
    sim_target(wave, op->dst)[selected_lane(wave, op)] = *sim_source(wave, op->src[0]);
}

/* ---- Indexed registers and swaps ---- */

/* NULL if the register is past the allocation. */
static uint32_t *indexed_vgpr(sim_wave *wave, const sim_op *op, unsigned code, uint32_t index)
{
    const sim_program *program = wave->worker->engine->program;
    uint64_t number = (uint64_t)code - ISA_VGPR0 + index;
    if (wave->checks && number >= program->key.vgprs)
        sim_wave_stop(wave, op->instruction, SIM_DISPATCH_VIOLATION, "vgpr-range",
                      "m0 selects a register past the %u VGPRs of the wave", program->key.vgprs);
    return number < program->allocated_vgprs ? sim_vgpr(wave, (unsigned)number) : NULL;
}

static void run_indexed_move(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    uint32_t m0 = wave->scalars[ISA_M0];
    bool split = inst->op == ISA_V_MOVRELSD_2_B32;
    uint32_t from = split ? m0 & 0x3ff : m0, to = split ? m0 >> 16 & 0x3ff : m0;
    const uint32_t *source = inst->op == ISA_V_MOVRELD_B32
                                 ? sim_source(wave, op->src[0])
                                 : indexed_vgpr(wave, op, inst->src[0], from);
    uint32_t *target = indexed_vgpr(wave, op, inst->dst[0], inst->op == ISA_V_MOVRELS_B32 ? 0 : to);
    if (target)
        copy_active(wave, target, source ? source : sim_vgpr(wave, 0));
}

static void run_swap(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    uint32_t m0 = inst->op == ISA_V_SWAPREL_B32 ? wave->scalars[ISA_M0] : 0;
    uint32_t *source = indexed_vgpr(wave, op, inst->src[0], m0 & 0x3ff);
    uint32_t *target = indexed_vgpr(wave, op, inst->dst[0], m0 >> 16 & 0x3ff);
    unsigned from = inst->opsel & 1 ? 16 : 0, to = inst->opsel & ISA_OPSEL_DST ? 16 : 0;
    bool halves = inst->op == ISA_V_SWAP_B16;
    for (uint64_t rest = source && target ? sim_exec(wave) : 0; rest;) {
        unsigned lane = sim_take_bit(&rest);
        uint32_t a = source[lane] >> from, b = target[lane] >> to;
        source[lane] = halves ? insert_half(source[lane], b, from) : b;
        target[lane] = halves ? insert_half(target[lane], a, to) : a;
    }
}

/* ---- Translation ---- */

static void emit_move(sim_translator *t, const isa_inst *inst, sim_op_function *run, sim_operand a,
                      sim_operand b)
{
    sim_operand target = isa_is_vgpr(inst->dst[0])
                             ? sim_vgpr_target(t, inst->dst[0], 1)
                             : sim_scalar_operand(sim_scalar_target(inst->dst[0]));
    sim_op *op = sim_emit(t, run);
    op->src[0] = a;
    op->src[1] = b;
    op->dst = target;
}

bool sim_translate_cross_lane(sim_translator *t, const isa_inst *inst)
{
    sim_operand first = isa_is_vgpr(inst->src[0]) ? sim_vgpr_source(t, inst->src[0], 1) : 0;
    switch (inst->op) {
    case ISA_V_PERMLANE16_B32:
    case ISA_V_PERMLANEX16_B32: translate_permlane16(t, inst); break;
    case ISA_V_PERMLANE64_B32:
        if (t->lanes == SIM_MAX_LANES)
            emit_move(t, inst, run_swap_halves_of_wave, first, 0);
        break;
    case ISA_DS_SWIZZLE_B32:
        shuffle(t, inst, 0, lane_table(t, inst, swizzle_lane), SIM_SHUFFLE_ZERO_MISSING);
        break;
    case ISA_DS_BPERMUTE_B32:
        shuffle(t, inst, 1, addressed_lanes(t, inst), SIM_SHUFFLE_ZERO_MISSING);
        break;
    case ISA_DS_PERMUTE_B32:
        emit_move(t, inst, run_scatter, sim_vgpr_source(t, inst->src[1], 1),
                  addressed_lanes(t, inst));
        break;
    case ISA_V_READFIRSTLANE_B32: emit_move(t, inst, run_read_first_lane, first, 0); break;
    case ISA_V_READLANE_B32:
        emit_move(t, inst, run_read_lane, first, sim_scalar_source(t, inst, 1, false));
        break;
    case ISA_V_WRITELANE_B32:
        emit_move(t, inst, run_write_lane, sim_scalar_source(t, inst, 0, false),
                  sim_scalar_source(t, inst, 1, false));
        break;
    case ISA_V_MOVRELD_B32:
    case ISA_V_MOVRELS_B32:
    case ISA_V_MOVRELSD_B32:
    case ISA_V_MOVRELSD_2_B32:
        if (inst->dpp || inst->neg || inst->abs)
            sim_translation_unsupported(t);
        emit_move(t, inst, run_indexed_move, sim_vector_source(t, inst, 0, ISA_TYPE_B32, false), 0);
        break;
    case ISA_V_SWAP_B32:
    case ISA_V_SWAP_B16:
    case ISA_V_SWAPREL_B32: sim_emit(t, run_swap); break;
    default: return false;
    }
    return true;
}
