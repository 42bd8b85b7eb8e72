/* Operations across the lanes of a wave.
 *
 * Reductions, and shuffles between the halves of a wave64, pass values through lanes that may be
 * idle. Unless all lanes are known to be active, they run with exec all ones, in registers that
 * are set aside for that, since an idle lane's other registers may hold its live values. */
#include "amd/compiler/select/selector.h"

#include "amd/compiler/lower/lower.h"

enum { ALL_ROWS = 15, ODD_ROWS = 10, UPPER_ROWS = 12, QUAD_IDENTITY = 0xe4, ROW_LANES = 16 };

/* ---- Whole-wave sections ---- */

typedef struct section {
    selector *s;
    bool switches_exec;
    mir_operand lanes; /* that were active */
} section;

mir_operand sel_whole_wave_vgpr(selector *s, unsigned index)
{
    s->program->whole_wave_vgprs = MAX(s->program->whole_wave_vgprs, index + 1);
    return sel_fixed(ISA_VGPR0 + 1 + index, 1);
}

/* One of the section's two or three working registers, to be written. */
static mir_operand work_register(section *w, unsigned index)
{
    return w->switches_exec ? sel_whole_wave_vgpr(w->s, index) : sel_temp(w->s, 1, MIR_TEMP_VECTOR);
}

static mir_operand put(section *w, unsigned index, isa_op op, mir_operand x, mir_operand y,
                       mir_operand z)
{
    mir_operand result = work_register(w, index);
    sel_emit_with(w->s, op, result, (mir_operand[]){x, y, z}, isa_op_infos[op].src_count);
    return result;
}

static mir_operand move(section *w, unsigned index, mir_operand x)
{
    return put(w, index, ISA_V_MOV_B32, x, SEL_ABSENT, SEL_ABSENT);
}

static mir_operand bring_in(section *w, unsigned index, mir_operand x)
{
    return w->switches_exec ? move(w, index, x) : sel_to_vector(w->s, x);
}

static void activate_all(section *w)
{
    selector *s = w->s;
    if (w->switches_exec)
        w->lanes = sel_mask_into(s, sel_temp(s, s->mask_dwords, 0), ISA_S_OR_SAVEEXEC_B32,
                                 sel_constant_mask(s, true), SEL_ABSENT);
}

static mir_operand bring_out(section *w, mir_operand x)
{
    selector *s = w->s;
    if (!w->switches_exec)
        return x;
    sel_mask_into(s, sel_exec(s), ISA_S_MOV_B32, w->lanes, SEL_ABSENT);
    return sel_is_vector(s, x) ? sel_valu1(s, ISA_V_MOV_B32, x) : x;
}

static void set_dpp(mir_instr *instr, unsigned control, unsigned rows, bool keeps_old)
{
    instr->flags |= MIR_DPP | (keeps_old ? MIR_TIED : 0);
    instr->dpp_control = control;
    instr->dpp_row_mask = rows;
    instr->dpp_bound_control = !keeps_old;
}

mir_operand sel_move_lanes(selector *s, mir_operand x, unsigned control)
{
    mir_operand moved = sel_valu1(s, ISA_V_MOV_B32, x);
    set_dpp(s->last, control, ALL_ROWS, false);
    return moved;
}

static mir_operand read_lane(selector *s, mir_operand x, mir_operand lane)
{
    mir_operand result = sel_temp(s, 1, 0);
    sel_emit_with(s, ISA_V_READLANE_B32, result, (mir_operand[]){x, lane}, 2);
    return result;
}

/* ---- Reductions and scans ---- */

static isa_op reduction_op(nir_op op, bool is_half)
{
    switch (op) {
    case NIR_OP_iadd: return ISA_V_ADD_NC_U32;
    case NIR_OP_imul: return ISA_V_MUL_LO_U32;
    case NIR_OP_imin: return ISA_V_MIN_I32;
    case NIR_OP_imax: return ISA_V_MAX_I32;
    case NIR_OP_umin: return ISA_V_MIN_U32;
    case NIR_OP_umax: return ISA_V_MAX_U32;
    case NIR_OP_iand: return ISA_V_AND_B32;
    case NIR_OP_ior: return ISA_V_OR_B32;
    case NIR_OP_ixor: return ISA_V_XOR_B32;
    case NIR_OP_fadd: return is_half ? ISA_V_ADD_F16 : ISA_V_ADD_F32;
    case NIR_OP_fmul: return is_half ? ISA_V_MUL_F16 : ISA_V_MUL_F32;
    case NIR_OP_fmin: return is_half ? ISA_V_MIN_F16 : ISA_V_MIN_F32;
    default: return is_half ? ISA_V_MAX_F16 : ISA_V_MAX_F32;
    }
}

typedef struct reducer {
    section w;
    isa_op op;
    mir_operand identity;
} reducer;

/* `other` moved by DPP, and the identity in the lanes that this leaves out. */
static mir_operand move_or_identity(reducer *r, mir_operand other, unsigned control, unsigned rows)
{
    mir_operand old = move(&r->w, 2, r->identity), result = work_register(&r->w, 2);
    set_dpp(sel_emit_with(r->w.s, ISA_V_MOV_B32, result, (mir_operand[]){other, old}, 2), control,
            rows, true);
    return result;
}

/* total = op(other moved by DPP, total). With `partial`, lanes left out keep their total. */
static mir_operand combine(reducer *r, mir_operand total, mir_operand other, unsigned control,
                           unsigned rows, bool partial)
{
    if (!(isa_op_infos[r->op].flags & ISA_DPP))
        return put(&r->w, 0, r->op, move_or_identity(r, other, control, rows), total, SEL_ABSENT);
    mir_operand result = put(&r->w, 0, r->op, other, total, SEL_ABSENT);
    set_dpp(r->w.s->last, control, rows, partial);
    return result;
}

/* Every lane gets the given lane, 0 or 15, of the neighbouring row. */
static mir_operand from_other_row(section *w, mir_operand x, unsigned lane)
{
    mir_operand selection = sel_constant(lane * 0x11111111u);
    return put(w, 1, ISA_V_PERMLANEX16_B32, x, selection, selection);
}

static mir_operand reduce(reducer *r, mir_operand total, unsigned cluster)
{
    for (unsigned step = 1; step < MIN(cluster, ROW_LANES); step *= 2)
        total = combine(r, total, total, ISA_DPP_ROW_XOR + step, ALL_ROWS, false);
    if (cluster > ROW_LANES)
        total = put(&r->w, 0, r->op, from_other_row(&r->w, total, 0), total, SEL_ABSENT);
    if (cluster <= 2 * ROW_LANES)
        return total;
    selector *s = r->w.s;
    if (amd_has_op(s->abi, ISA_V_PERMLANE64_B32)) {
        mir_operand other = put(&r->w, 1, ISA_V_PERMLANE64_B32, total, SEL_ABSENT, SEL_ABSENT);
        return put(&r->w, 0, r->op, other, total, SEL_ABSENT);
    }
    mir_operand lower = read_lane(s, total, sel_constant(0));
    return put(&r->w, 0, r->op, lower, read_lane(s, total, sel_constant(32)), SEL_ABSENT);
}

static mir_operand scan(reducer *r, mir_operand total)
{
    selector *s = r->w.s;
    for (unsigned step = 1; step < ROW_LANES; step *= 2)
        total = combine(r, total, total, ISA_DPP_ROW_SHIFT_RIGHT + step, ALL_ROWS, true);
    mir_operand before = from_other_row(&r->w, total, ROW_LANES - 1);
    total = combine(r, total, before, QUAD_IDENTITY, ODD_ROWS, true);
    if (s->abi->wave_size == 32)
        return total;
    before = move(&r->w, 1, read_lane(s, total, sel_constant(31)));
    return combine(r, total, before, QUAD_IDENTITY, UPPER_ROWS, true);
}

/* Each lane gets the value of the one before it. DPP does not cross rows. */
static mir_operand shift_up(reducer *r, mir_operand x)
{
    selector *s = r->w.s;
    mir_operand shifted = move_or_identity(r, x, ISA_DPP_ROW_SHIFT_RIGHT + 1, ALL_ROWS);
    for (unsigned lane = ROW_LANES; lane < s->abi->wave_size; lane += ROW_LANES) {
        mir_operand carried = read_lane(s, x, sel_constant(lane - 1));
        shifted = put(&r->w, 2, ISA_V_WRITELANE_B32, carried, sel_constant(lane), shifted);
    }
    return shifted;
}

/* The sum of a value that is the same in every lane is a product. */
static mir_operand count_instead(selector *s, const nir_instr *instr)
{
    mir_operand x = sel_value(s, instr->src[0]);
    bool is_one = sel_is_const(s, instr->src[0], 1);
    if (instr->op == NIR_OP_reduce) {
        mir_operand lanes = sel_salu1(s, sel_mask_op(s, ISA_S_BCNT1_I32_B32), sel_exec(s));
        return is_one ? lanes : sel_salu(s, ISA_S_MUL_I32, sel_to_scalar(s, x), lanes);
    }
    mir_operand lanes = sel_count_lanes_below(s, sel_exec(s), instr->op == NIR_OP_inclusive_scan);
    return is_one ? lanes : sel_valu2(s, ISA_V_MUL_LO_U32, x, lanes);
}

mir_operand sel_reduction(selector *s, const nir_instr *instr, nir_ref at)
{
    nir_op op = nir_get_reduction(instr);
    unsigned cluster = instr->op == NIR_OP_reduce ? nir_get_cluster_size(instr) : 0;
    if (op == NIR_OP_iadd && !cluster && !s->divergent[instr->src[0]])
        return count_instead(s, instr);

    reducer r = {{s, !sel_all_lanes_active(s)},
                 reduction_op(op, instr->bit_size == 16),
                 sel_constant(amd_reduction_identity(op, instr->bit_size))};
    mir_operand x = bring_in(&r.w, 0, sel_value(s, instr->src[0]));
    activate_all(&r.w);
    if (r.w.switches_exec)
        x = put(&r.w, 0, ISA_V_CNDMASK_B32, r.identity, x, r.w.lanes);

    if (instr->op == NIR_OP_reduce) {
        x = reduce(&r, x, cluster ? cluster : s->abi->wave_size);
        if (!cluster && (r.w.switches_exec || !(nir_ops[op].properties & NIR_FLOAT_RESULT)))
            x = read_lane(s, x, sel_constant(0));
        return bring_out(&r.w, x);
    }
    x = scan(&r, x);
    return bring_out(&r.w, instr->op == NIR_OP_exclusive_scan ? shift_up(&r, x) : x);
}

/* ---- Shuffles ---- */

static mir_operand permute(section *w, unsigned index, mir_operand lane_bytes, mir_operand x)
{
    mir_operand result = work_register(w, index);
    sel_emit_with(w->s, ISA_DS_BPERMUTE_B32, result, (mir_operand[]){lane_bytes, x}, 2);
    return result;
}

/* The permute instruction stays within 32 lanes, so a wave64 also tries the halves swapped. */
static mir_operand shuffle(selector *s, mir_operand x, mir_operand lane, bool may_cross)
{
    if (!sel_is_vector(s, x))
        return x;
    if (!sel_is_vector(s, lane))
        return read_lane(s, x, lane.kind == MIR_CONSTANT ? sel_constant(lane.value % 64) : lane);
    mir_operand lane_bytes = sel_valu2(s, ISA_V_LSHLREV_B32, sel_constant(2), lane);
    section w = {s};
    mir_operand near = permute(&w, 0, lane_bytes, x);
    if (!may_cross || MIN(s->abi->wave_size, s->abi->workgroup_invocations) <= 32)
        return near;

    w.switches_exec = !sel_all_lanes_active(s);
    x = bring_in(&w, 0, x);
    lane_bytes = bring_in(&w, 1, lane_bytes);
    activate_all(&w);
    x = put(&w, 0, ISA_V_PERMLANE64_B32, x, SEL_ABSENT, SEL_ABSENT);
    mir_operand far = bring_out(&w, permute(&w, 0, lane_bytes, x));

    mir_operand upper_lanes =
        sel_join(s, (mir_operand[]){sel_constant(0), sel_constant(-1)}, 2, false);
    mir_operand wants_upper = sel_valu2(s, ISA_V_CMP_LE_U32, sel_constant(32), lane);
    mir_operand crosses = sel_mask(s, ISA_S_XOR_B32, wants_upper, upper_lanes);
    return sel_valu(s, ISA_V_CNDMASK_B32, near, far, crosses);
}

static mir_operand swizzle(selector *s, mir_operand x, uint32_t pattern)
{
    if (!sel_is_vector(s, x))
        return x;
    uint32_t mask = pattern & ~AMD_SWIZZLE_XOR;
    if (pattern < AMD_SWIZZLE_XOR || mask < ROW_LANES)
        return sel_move_lanes(s, x, pattern < AMD_SWIZZLE_XOR ? pattern : ISA_DPP_ROW_XOR + mask);
    if (mask == 2 * ROW_LANES)
        return sel_valu1(s, ISA_V_PERMLANE64_B32, x);
    /* Four bits for each lane of a row name its source in the other row. */
    uint32_t flips = mask % ROW_LANES * 0x11111111u;
    mir_operand upper = sel_copy(s, sel_constant(0xfedcba98 ^ flips), 0);
    return sel_valu(s, ISA_V_PERMLANEX16_B32, x, sel_constant(0x76543210 ^ flips), upper);
}

/* ---- Masks ---- */

mir_operand sel_count_lanes_below(selector *s, mir_operand mask, unsigned start)
{
    mir_operand count = sel_constant(start);
    for (unsigned half = 0; half < s->mask_dwords; half++) {
        mir_operand bits = mask.kind == MIR_FIXED  ? sel_fixed(mask.reg + half, 1)
                           : mask.kind == MIR_TEMP ? sel_part(mask, half, 1)
                                                   : sel_constant(mask.value);
        count = sel_valu2(s, half ? ISA_V_MBCNT_HI_U32_B32 : ISA_V_MBCNT_LO_U32_B32, bits, count);
    }
    return count;
}

bool sel_vote(selector *s, const nir_instr *vote)
{
    bool any = vote->op == NIR_OP_vote_any;
    sel_mask(s, any ? ISA_S_AND_B32 : ISA_S_AND_NOT1_B32, sel_exec(s), sel_value(s, vote->src[0]));
    return any;
}

static mir_operand lane_id(selector *s)
{
    const uint32_t *size = s->shader->workgroup_size;
    unsigned wave_size = s->abi->wave_size;
    if (s->abi->stage == TEPUI_STAGE_COMPUTE && size[0] == s->abi->workgroup_invocations &&
        size[0] <= wave_size)
        return s->launch_vgprs[0];
    return sel_count_lanes_below(s, sel_constant_mask(s, true), 0);
}

mir_operand sel_subgroup(selector *s, const nir_instr *instr, nir_ref at)
{
    mir_operand x = instr->source_count ? sel_value(s, instr->src[0]) : SEL_ABSENT;
    switch (instr->op) {
    case NIR_OP_lane_id: return lane_id(s);
    case NIR_OP_elect: {
        mir_operand one = sel_constant(1);
        one.dwords = s->mask_dwords;
        if (!s->divergent_depth && s->abi->stage != TEPUI_STAGE_FRAGMENT)
            return one;
        mir_operand first = sel_salu1(s, sel_mask_op(s, ISA_S_CTZ_I32_B32), sel_exec(s));
        return sel_mask(s, ISA_S_LSHL_B32, one, first);
    }
    case NIR_OP_vote_any:
    case NIR_OP_vote_all: return sel_mask_from_scc(s, at, sel_vote(s, instr));
    case NIR_OP_ballot: return sel_salu(s, sel_mask_op(s, ISA_S_AND_B32), x, sel_exec(s));
    case NIR_OP_count_lanes_below:
        return sel_count_lanes_below(s, x.kind == MIR_CONSTANT ? sel_copy(s, x, 0) : x, 0);
    case NIR_OP_read_first: return sel_to_scalar(s, x);
    case NIR_OP_read_lane:
        return shuffle(s, x, sel_to_scalar(s, sel_value(s, instr->src[1])), true);
    case NIR_OP_shuffle: return shuffle(s, x, sel_value(s, instr->src[1]), true);
    case NIR_OP_shuffle_in_half: return shuffle(s, x, sel_value(s, instr->src[1]), false);
    case NIR_OP_swizzle_lanes: return swizzle(s, x, nir_get_offset(instr));
    default:
        util_fail(s->arena->failure, TEPUI_ERROR_INTERNAL, "no instruction for %s",
                  nir_ops[instr->op].name);
    }
}
