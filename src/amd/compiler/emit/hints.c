/* Hints to the hardware's scheduler, which change no result. */
#include "amd/compiler/emit/emit.h"

enum {
    MAX_CLAUSE = 32,
    RECENT = 4,       /* VALUs that may be in flight */
    STALL_CYCLES = 3, /* after a VALU has issued, in which reading its result stalls notably */
    MAX_SKIP = 5,     /* instructions from the first delay of an s_delay_alu to its second */
};

/* Loads that may share a clause have the same type (RDNA3 manual, 5.2); others have 0. */
static unsigned clause_type(const mir_instr *instr)
{
    uint64_t properties = mir_properties(instr);
    if (!(properties & ISA_LOAD) || mir_unit_of(instr) == MIR_UNIT_LDS)
        return 0;
    return 2 * isa_op_infos[instr->op].encoding + !!(properties & ISA_SAMPLE);
}

static bool has_prefix(const mir_instr *instr)
{
    return instr->prefix.vm_wait || instr->prefix.lgkm_wait || instr->prefix.export_wait ||
           instr->prefix.drain || instr->prefix.vector_nop;
}

static void form_clauses(const mir_instr_list *instrs)
{
    for (uint32_t first = 0, end = 1; first < instrs->count; first = end++) {
        unsigned type = clause_type(instrs->items[first]);
        while (type && end < MIN(instrs->count, first + MAX_CLAUSE) &&
               clause_type(instrs->items[end]) == type && !has_prefix(instrs->items[end]))
            end++;
        instrs->items[first]->prefix.clause = end - first - 1;
    }
}

typedef struct pipeline {
    uint32_t clock, issued;   /* VALUs are numbered from RECENT */
    uint32_t done_at[RECENT]; /* by that number, modulo RECENT */
    uint32_t
        writers[ISA_VGPR0 + MIR_MAX_VGPRS]; /* the last VALU whose result starts at each register */
} pipeline;

/* Issues a VALU. Returns how many back the nearest one is that it would stall on, or 0. */
static unsigned issue_valu(pipeline *p, mir_instr *const *at, unsigned passes)
{
    mir_instr *const *end = at + 1 + !!(at[0]->flags & MIR_DUAL);
    uint32_t nearest = 0, own = ++p->issued;
    for (mir_instr *const *half = at; half < end; half++)
        for (unsigned i = 0; i < (*half)->source_count; i++)
            nearest = MAX(nearest, p->writers[mir_sources(*half)[i].reg]);
    for (mir_instr *const *half = at; half < end; half++)
        for (unsigned i = 0; i < (*half)->result_count; i++)
            p->writers[(*half)->operands[i].reg] = own;

    bool stalls = own - nearest < RECENT && p->done_at[nearest % RECENT] > p->clock;
    p->clock += passes + (stalls ? STALL_CYCLES : 0);
    p->done_at[own % RECENT] = p->clock + STALL_CYCLES;
    return stalls ? own - nearest : 0;
}

/* A dependent VALU that issues too soon holds up the unit for all waves; s_delay_alu lets another
 * wave go instead (RDNA3 manual, 5.7). One such instruction can carry two delays. */
static void insert_delays(pipeline *p, const mir_instr_list *instrs, unsigned passes)
{
    mir_instr *open = NULL; /* has room for a second delay */
    unsigned skip = 0;
    p->clock += STALL_CYCLES;
    for (uint32_t i = 0; i < instrs->count; i += 1 + !!(instrs->items[i]->flags & MIR_DUAL)) {
        mir_instr *instr = instrs->items[i];
        mir_unit unit = mir_unit_of(instr);
        if (++skip > MAX_SKIP || has_prefix(instr) || instr->prefix.clause || unit == MIR_UNIT_NONE)
            open = NULL;
        p->clock += has_prefix(instr) ? STALL_CYCLES : unit != MIR_UNIT_VALU;
        unsigned back = unit == MIR_UNIT_VALU ? issue_valu(p, &instrs->items[i], passes) : 0;
        if (back && open) {
            open->prefix.delay |= isa_pack_delay(ISA_DELAY_NONE, skip, ISA_DELAY_VALU_1 + back - 1);
            open = NULL;
        } else if (back) {
            instr->prefix.delay = isa_pack_delay(ISA_DELAY_VALU_1 + back - 1, 0, ISA_DELAY_NONE);
            open = instr;
            skip = 0;
        }
    }
}

void mir_insert_hints(mir_program *program)
{
    bool has_delays = isa_has(program->gpu->generation, ISA_S_DELAY_ALU);
    pipeline p = {.issued = RECENT};
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        form_clauses(&program->blocks.items[i].instrs);
        if (has_delays)
            insert_delays(&p, &program->blocks.items[i].instrs, program->wave_size / 32);
    }
}
