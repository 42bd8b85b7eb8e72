/* Keeps clear of the GFX11 errata that the hardware does not interlock. The manual omits them; the
 * rules are those that LLVM and ACO follow.
 *
 *   transcendental use   A VALU reads the result of a transcendental, with at most 5 VALUs and at
 *                        most 1 transcendental between.
 *   partial forwarding   In wave64, a VALU reads two VGPRs written on either side of a scalar write
 *                        of exec, with at most 2 VALUs between the writes and 4 after the second.
 *   mask write           In wave64, an SGPR that a VALU read as a lane mask is written and then
 *                        read, with no VALU that reads another SGPR before the write.
 *   v_cmpx, permlane     A permlane is the first VALU after a v_cmpx.
 *   WMMA                 A WMMA multiplies the result of the VALU just before it, also a WMMA.
 *
 * The last three are followed forward. For the first two, a bounded search goes back along every
 * path, and only from an instruction that reads a suspect register. */
#include "amd/compiler/emit/flow.h"

enum {
    TRANS_USE_VALUS = 5,
    FORWARDING_GAP_VALUS = 2,
    FORWARDING_TAIL_VALUS = 4,
    FORWARDING_VALUS = FORWARDING_GAP_VALUS + 1 + FORWARDING_TAIL_VALUS,
    SEARCH_STEPS = 256, /* after which a search assumes a hazard */
};

typedef unsigned __int128 sgpr_set;

/* VGPRs by their number modulo 64. */
typedef uint64_t vgpr_filter;

/* Registers that may cause a hazard in the next `reach` VALUs. */
typedef struct suspects {
    vgpr_filter registers;
    uint64_t reach; /* as that many low bits */
} suspects;

/* Every member is a set, in which more is worse, so that states merge word by word. */
typedef struct hazard_state {
    sgpr_set masks_read;
    sgpr_set written_by_salu, written_by_valu; /* since they were read as masks */
    suspects transcendental, before_exec;
    vgpr_filter after_exec;
    vgpr_filter recent[FORWARDING_GAP_VALUS + 1]; /* what the last VALUs wrote */
    uint64_t last_valu;                           /* its ISA_WRITES_EXEC, and WAS_WMMA */
} hazard_state;

#define WAS_WMMA UINT64_C(1)

typedef struct predecessor {
    uint32_t block;
    const struct predecessor *next;
} predecessor;

typedef struct hazard_pass {
    mir_program *program;
    uint32_t features;
    const predecessor **predecessors;
    unsigned steps_left;
} hazard_pass;

/* One issue of the VALU: an instruction, or the two halves of a VOPD. */
typedef struct issue {
    mir_instr *const *halves;
    unsigned count;
} issue;

/* Where a backward search is, and what it has passed. */
typedef struct search {
    issue reader;
    vgpr_filter read;
    uint8_t valus, transcendentals;
    uint8_t written[2];      /* bit n: source n of a half was written since here */
    int8_t nearest_write;    /* the VALUs passed before the earliest such write in reach, or -1 */
    int8_t write_after_exec; /* the same, as it was at the last write of exec passed */
} search;

static inline vgpr_filter filter_of(mir_operand operand)
{
    uint64_t bits = isa_is_vgpr(operand.reg) ? (UINT64_C(1) << operand.dwords) - 1 : 0;
    return bits << operand.reg % 64 | bits >> -operand.reg % 64u;
}

static inline vgpr_filter written_by(const mir_instr *instr)
{
    return filter_of(instr->operands[0]) |
           (instr->op == ISA_V_SWAP_B32 ? filter_of(instr->operands[1]) : 0);
}

static bool writes(const mir_instr *instr, mir_operand operand)
{
    return mir_touches(instr, mir_written_count(instr), operand);
}

/* Returns whether the VALU that the search meets causes a hazard. */
static bool meets_valu(const hazard_pass *p, search *s, issue writer)
{
    bool is_transcendental = mir_properties(writer.halves[0]) & ISA_TRANSCENDENTAL;
    bool is_read = false, is_last_write = false;
    bool may_be_read = writer.count > 1 || s->read & written_by(writer.halves[0]);
    for (unsigned half = 0; may_be_read && half < s->reader.count; half++) {
        mir_instr *reader = s->reader.halves[half];
        for (unsigned i = reader->op == ISA_V_SWAP_B32 ? 0 : reader->result_count;
             i < mir_operand_count(reader); i++) {
            mir_operand source = reader->operands[i];
            if (!isa_is_vgpr(source.reg) || !(writes(writer.halves[0], source) ||
                                              writes(writer.halves[writer.count - 1], source)))
                continue;
            is_read = true;
            is_last_write |= !(s->written[half] >> i & 1);
            s->written[half] |= (source.dwords == 1) << i;
        }
    }

    if (is_read && is_transcendental && p->features & AMD_HAZARD_TRANS_USE &&
        s->valus <= TRANS_USE_VALUS && s->transcendentals <= 1)
        return true;
    if (is_last_write && s->write_after_exec >= 0 &&
        s->valus - s->write_after_exec - 1 <= FORWARDING_GAP_VALUS)
        return true;
    if (is_last_write && s->valus <= FORWARDING_TAIL_VALUS)
        s->nearest_write = (int8_t)s->valus;
    s->valus++;
    s->transcendentals += is_transcendental;
    return false;
}

/* Looks at the first `count` instructions of a block, last first, and then at its predecessors. */
static bool finds_hazard(hazard_pass *p, search s, uint32_t block, uint32_t count)
{
    mir_instr *const *instrs = p->program->blocks.items[block].instrs.items;
    while (count--) {
        if (!p->steps_left--)
            return true;
        if (mir_unit_of(instrs[count]) == MIR_UNIT_VALU) {
            bool is_dual = count && instrs[count - 1]->flags & MIR_DUAL;
            count -= is_dual;
            if (meets_valu(p, &s, (issue){instrs + count, 1 + is_dual}))
                return true;
        } else if (p->features & AMD_HAZARD_PARTIAL_FORWARDING && mir_writes_exec(instrs[count])) {
            s.write_after_exec = s.nearest_write;
        }
        if (instrs[count]->prefix.drain & ISA_DEPCTR_VA_VDST ||
            s.valus > (s.nearest_write >= 0 ? FORWARDING_VALUS : TRANS_USE_VALUS))
            return false;
    }
    for (const predecessor *from = p->predecessors[block]; from; from = from->next)
        if (!p->steps_left-- ||
            finds_hazard(p, s, from->block, p->program->blocks.items[from->block].instrs.count))
            return true;
    return false;
}

static inline sgpr_set sgprs_of(mir_operand operand)
{
    if (operand.reg > ISA_VCC_HI || !mir_is_register(operand))
        return 0;
    return (sgpr_set)bit_mask(operand.dwords) << operand.reg;
}

static inline bool reads_mask(const mir_instr *instr, mir_unit unit)
{
    const isa_op_info *info = &isa_op_infos[unit == MIR_UNIT_VALU ? instr->op : ISA_OP_INVALID];
    return info->src[2].type == ISA_TYPE_LANE_MASK || info->src[3].type == ISA_TYPE_LANE_MASK;
}

static void avoid_mask_write(hazard_state *s, mir_instr *instr, mir_unit unit)
{
    const sgpr_set vcc = (sgpr_set)3 << ISA_VCC;
    sgpr_set read = 0, written = 0;
    for (unsigned i = 0; i < instr->result_count; i++)
        written |= sgprs_of(instr->operands[i]);
    for (unsigned i = 0; i < instr->source_count; i++)
        read |= sgprs_of(mir_sources(instr)[i]);
    if (instr->op == MIR_CONSTANT_ADDRESS)
        read |= written;

    uint16_t *drain = &instr->prefix.drain;
    if (read & s->written_by_valu && !(*drain & ISA_DEPCTR_VA_VDST)) {
        *drain |= read & s->written_by_valu & vcc ? ISA_DEPCTR_VA_VCC : 0;
        *drain |= read & s->written_by_valu & ~vcc ? ISA_DEPCTR_VA_SDST : 0;
    }
    *drain |= read & s->written_by_salu ? ISA_DEPCTR_SA_SDST : 0;
    if (*drain) {
        s->written_by_salu = *drain & ISA_DEPCTR_SA_SDST ? 0 : s->written_by_salu;
        s->written_by_valu &=
            *drain & (ISA_DEPCTR_VA_VCC | ISA_DEPCTR_VA_VDST) ? ~vcc : ~(sgpr_set)0;
        s->written_by_valu &=
            *drain & (ISA_DEPCTR_VA_SDST | ISA_DEPCTR_VA_VDST) ? vcc : ~(sgpr_set)0;
    }

    if (unit == MIR_UNIT_VALU) {
        s->masks_read = read ? 0 : s->masks_read;
        s->written_by_valu |= written & s->masks_read;
        if (reads_mask(instr, unit))
            s->masks_read |= sgprs_of(mir_sources(instr)[isa_op_infos[instr->op].src_count - 1]);
    } else if (written & s->masks_read) {
        s->written_by_salu |= written & s->masks_read;
        if (instr->op == MIR_CONSTANT_ADDRESS)
            instr->offset = ISA_DEPCTR_SA_SDST; /* it reads what it has just written */
    }
}

static bool is_permlane(unsigned op)
{
    return op == ISA_V_PERMLANE16_B32 || op == ISA_V_PERMLANEX16_B32 || op == ISA_V_PERMLANE64_B32;
}

static inline void age(suspects *s)
{
    s->reach >>= 1;
    s->registers = s->reach ? s->registers : 0;
}

static void avoid_back_to_back(const hazard_state *s, mir_instr *const *at, bool is_first)
{
    mir_instr *instr = *at;
    if (s->last_valu & ISA_WRITES_EXEC && is_permlane(instr->op))
        instr->prefix.vector_nop = true;
    if (s->last_valu & WAS_WMMA && isa_op_infos[instr->op].dst[0].type == ISA_TYPE_ACCUMULATOR) {
        instr->prefix.vector_nop |= is_first || mir_unit_of(at[-1]) != MIR_UNIT_VALU ||
                                    writes(at[-1], mir_sources(instr)[0]) ||
                                    writes(at[-1], mir_sources(instr)[1]);
    }
}

static void search_if_suspect(hazard_pass *p, hazard_state *s, issue reader, uint32_t block,
                              uint32_t position)
{
    vgpr_filter read =
        reader.halves[0]->op == ISA_V_SWAP_B32 ? filter_of(reader.halves[0]->operands[0]) : 0;
    for (unsigned half = 0; half < reader.count; half++)
        for (unsigned i = 0; i < reader.halves[half]->source_count; i++)
            read |= filter_of(mir_sources(reader.halves[half])[i]);
    if (!(read & s->transcendental.registers) &&
        !(read & s->before_exec.registers && read & s->after_exec))
        return;
    p->steps_left = SEARCH_STEPS;
    if (finds_hazard(p, (search){reader, read, .nearest_write = -1, .write_after_exec = -1}, block,
                     position))
        reader.halves[0]->prefix.drain |= ISA_DEPCTR_VA_VDST;
}

static void visit_valu(hazard_pass *p, hazard_state *s, mir_instr *const *at, uint32_t block,
                       uint32_t position)
{
    mir_instr *instr = *at;
    issue self = {at, instr->flags & MIR_DUAL ? 2 : 1};
    if (s->last_valu)
        avoid_back_to_back(s, at, !position);
    if (s->transcendental.reach | s->before_exec.reach) {
        search_if_suspect(p, s, self, block, position);
        if (instr->prefix.drain & ISA_DEPCTR_VA_VDST)
            s->transcendental.reach = s->before_exec.reach = 0;
        age(&s->transcendental);
        age(&s->before_exec);
    }

    const isa_op_info *info = &isa_op_infos[instr->op];
    s->recent[2] = s->recent[1];
    s->recent[1] = s->recent[0];
    s->recent[0] = written_by(instr);
    s->after_exec = s->before_exec.reach ? s->after_exec | s->recent[0] : 0;
    if (info->flags & ISA_TRANSCENDENTAL && p->features & AMD_HAZARD_TRANS_USE)
        s->transcendental =
            (suspects){s->transcendental.registers | s->recent[0], bit_mask(TRANS_USE_VALUS + 1)};
    s->last_valu = p->features & AMD_HAZARD_CMPX_PERMLANE ? info->flags & ISA_WRITES_EXEC : 0;
    s->last_valu |= info->dst[0].type == ISA_TYPE_ACCUMULATOR ? WAS_WMMA : 0;
}

static void visit_block(void *context, uint32_t index, void *state)
{
    hazard_pass *p = context;
    hazard_state *s = state;
    const mir_instr_list *instrs = &p->program->blocks.items[index].instrs;
    for (uint32_t i = 0; i < instrs->count; i++) {
        mir_instr *instr = instrs->items[i];
        mir_unit unit = mir_unit_of(instr);
        if (mir_is_memory(unit))
            continue;
        if (unit == MIR_UNIT_VALU) {
            visit_valu(p, s, &instrs->items[i], index, i);
        } else if (p->features & AMD_HAZARD_PARTIAL_FORWARDING && mir_writes_exec(instr)) {
            s->before_exec.registers |= s->recent[0] | s->recent[1] | s->recent[2];
            s->before_exec.reach = bit_mask(FORWARDING_VALUS + 1);
        }
        if (p->features & AMD_HAZARD_MASK_WRITE &&
            (s->masks_read | s->written_by_salu | s->written_by_valu || reads_mask(instr, unit)))
            avoid_mask_write(s, instr, unit);
        i += !!(instr->flags & MIR_DUAL);
    }
}

static bool merge_states(void *into, const void *from)
{
    return mir_unite(into, from, sizeof(hazard_state));
}

static void saturate(void *state)
{
    hazard_state *s = memset(state, 0xff, sizeof *s);
    s->transcendental.reach = s->before_exec.reach = bit_mask(FORWARDING_VALUS + 1);
}

static void add_predecessor(hazard_pass *p, uint32_t block, uint32_t from)
{
    predecessor *link = UTIL_NEW(p->program->scratch, predecessor, 1);
    *link = (predecessor){from, p->predecessors[block]};
    p->predecessors[block] = link;
}

void mir_avoid_hazards(mir_program *program)
{
    hazard_pass p = {program, program->gpu->features,
                     UTIL_ZEROED(program->scratch, const predecessor *, program->blocks.count)};
    if (program->wave_size == 32)
        p.features &= ~(AMD_HAZARD_PARTIAL_FORWARDING | AMD_HAZARD_MASK_WRITE);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_block *block = &program->blocks.items[i];
        if (mir_reaches_next(block))
            add_predecessor(&p, i + 1, i);
        if (mir_has_target(block))
            add_predecessor(&p, block->target, i);
    }

    static const mir_flow flow = {sizeof(hazard_state), visit_block, merge_states, saturate};
    hazard_state state = {0};
    mir_solve_flow(program, &flow, &p, &state);
}
