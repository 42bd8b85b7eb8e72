/* Waits for memory results, as late and as weak as they can be (RDNA3 manual, 5.6).
 *
 * Accesses of one kind finish in order, but for scalar loads. A counter is shared by two kinds, so
 * a result is there once the counter is down to the number of later accesses of its own kind. */
#include "amd/compiler/emit/flow.h"

typedef enum access_kind {
    LOAD,
    SAMPLE,
    SHARED,
    SCALAR,
    KIND_COUNT,
    STORE,
    GDS,
    NO_ACCESS
} access_kind;

enum {
    DONE = 255,
    MAX_AGE = 62, /* the counters' highest value does not wait */
    VECTOR_KINDS = SCALAR,
};

/* An age is the number of later accesses of the same kind, or DONE. Every member is bytes, and a
 * smaller one says more is outstanding, so that states merge by minimum. */
typedef struct wait_state {
    uint8_t vgpr_ages[VECTOR_KINDS][MIR_MAX_VGPRS];
    uint8_t sgpr_ages[ISA_EXEC_HI + 1];
    uint8_t youngest[KIND_COUNT];     /* of all that write a register, or DONE */
    uint8_t last_ordered[KIND_COUNT]; /* the last that a MIR_WAIT is for */
    uint8_t last_store;
    uint8_t last_gds; /* which is awaited at once: it is rare, and in no order with LDS */
    uint8_t padding[6];
} wait_state;

/* The counts to wait for, or DONE. */
typedef struct counts {
    unsigned vm, lgkm;
} counts;

static access_kind kind_of(const mir_instr *instr)
{
    switch (mir_unit_of(instr)) {
    case MIR_UNIT_LDS:
        return instr->op == ISA_LDS_PARAM_LOAD        ? NO_ACCESS
               : mir_properties(instr) & ISA_GDS_ONLY ? GDS
                                                      : SHARED;
    case MIR_UNIT_SMEM: return instr->result_count ? SCALAR : NO_ACCESS;
    case MIR_UNIT_VMEM:
        if (instr->result_count)
            return mir_properties(instr) & (ISA_SAMPLE | ISA_GATHER) ? SAMPLE : LOAD;
        return instr->source_count ? STORE : NO_ACCESS;
    case MIR_UNIT_SALU:
        return instr->op == ISA_S_SENDMSG_RTN_B32 || instr->op == ISA_S_SENDMSG_RTN_B64 ? SCALAR
                                                                                        : NO_ACCESS;
    default: return NO_ACCESS;
    }
}

static inline uint8_t older(uint8_t age)
{
    return age + (age < MAX_AGE);
}

static inline uint8_t after_wait(uint8_t age, uint8_t count)
{
    return age >= count ? DONE : age;
}

static void complete(wait_state *s, access_kind kind, uint8_t count)
{
    s->last_ordered[kind] = after_wait(s->last_ordered[kind], count);
    if (s->youngest[kind] == DONE)
        return;
    s->youngest[kind] = after_wait(s->youngest[kind], count);
    if (kind == SCALAR) {
        memset(s->sgpr_ages, DONE, sizeof s->sgpr_ages);
        return;
    }
    for (unsigned i = 0; i < MIR_MAX_VGPRS; i++)
        s->vgpr_ages[kind][i] = after_wait(s->vgpr_ages[kind][i], count);
}

static void issue(wait_state *s, const mir_instr *instr, access_kind kind)
{
    if (kind >= STORE) {
        *(kind == STORE ? &s->last_store : &s->last_gds) = 0;
        return;
    }
    if (kind != SCALAR) {
        if (s->youngest[kind] != DONE)
            for (unsigned i = 0; i < MIR_MAX_VGPRS; i++)
                s->vgpr_ages[kind][i] = older(s->vgpr_ages[kind][i]);
        s->youngest[kind] = older(s->youngest[kind]);
        s->last_ordered[kind] = older(s->last_ordered[kind]);
    }
    if (!(instr->flags & MIR_READ_ONLY))
        s->last_ordered[kind] = 0;
    if (instr->result_count) {
        mir_operand result = instr->operands[0];
        uint8_t *ages = kind == SCALAR ? s->sgpr_ages : s->vgpr_ages[kind];
        memset(ages + result.reg % ISA_VGPR0, 0, result.dwords);
        s->youngest[kind] = 0;
    }
}

/* A result of kind `follows` may overwrite an earlier one of that kind without a wait. */
static ALWAYS_INLINE void await_operand(const wait_state *s, mir_operand operand,
                                        access_kind follows, counts *wait)
{
    if (!mir_is_register(operand))
        return;
    for (int reg = operand.reg; reg < operand.reg + operand.dwords; reg++) {
        if (!isa_is_vgpr(reg)) {
            wait->lgkm = MIN(wait->lgkm, s->sgpr_ages[reg]);
            continue;
        }
        if (follows != LOAD)
            wait->vm = MIN(wait->vm, s->vgpr_ages[LOAD][reg - ISA_VGPR0]);
        if (follows != SAMPLE)
            wait->vm = MIN(wait->vm, s->vgpr_ages[SAMPLE][reg - ISA_VGPR0]);
        if (follows != SHARED)
            wait->lgkm = MIN(wait->lgkm, s->vgpr_ages[SHARED][reg - ISA_VGPR0]);
    }
}

static void await_accesses(wait_state *s, mir_instr *instr, counts *wait)
{
    if (instr->offset & MIR_WAIT_VECTOR_LOADS)
        wait->vm = MIN(s->last_ordered[LOAD], s->last_ordered[SAMPLE]);
    if (instr->offset & MIR_WAIT_SHARED)
        wait->lgkm = s->last_ordered[SHARED];
    if (instr->offset & MIR_WAIT_SCALAR_LOADS)
        wait->lgkm = MIN(wait->lgkm, s->last_ordered[SCALAR]);
    if (instr->offset & MIR_WAIT_VECTOR_STORES) {
        instr->prefix.store_wait = s->last_store != DONE;
        s->last_store = DONE;
    }
}

static inline bool is_idle(const wait_state *s)
{
    return (s->youngest[LOAD] & s->youngest[SAMPLE] & s->youngest[SHARED] & s->youngest[SCALAR]) ==
           DONE;
}

static void visit_instr(wait_state *s, mir_instr *const *at)
{
    mir_instr *instr = *at;
    access_kind kind = kind_of(instr);
    counts wait = {DONE, DONE};
    if (instr->op == MIR_WAIT)
        await_accesses(s, instr, &wait);
    wait.lgkm = MIN(wait.lgkm, s->last_gds);
    s->last_gds = DONE;
    /* The first half of a VOPD waits for both. */
    for (unsigned half = 0; !is_idle(s) && half <= !!(instr->flags & MIR_DUAL); half++)
        for (unsigned i = 0; i < mir_operand_count(at[half]); i++)
            await_operand(s, at[half]->operands[i], i < instr->result_count ? kind : NO_ACCESS,
                          &wait);

    instr->prefix.vm_wait = (uint8_t)(wait.vm + 1);
    instr->prefix.lgkm_wait = (uint8_t)(wait.lgkm + 1);
    if (wait.vm != DONE) {
        complete(s, LOAD, wait.vm);
        complete(s, SAMPLE, wait.vm);
    }
    if (wait.lgkm != DONE)
        complete(s, SHARED, wait.lgkm);
    if (wait.lgkm == 0)
        complete(s, SCALAR, 0);
    if (kind != NO_ACCESS)
        issue(s, instr, kind);
}

/* A wave keeps its VGPRs until its stores are done, unless it gives them up. That helps only if
 * VGPRs limit occupancy, and is not allowed with scratch in use or a load on its way. */
static bool should_free_vgprs(const mir_program *program, const wait_state *s)
{
    const amd_gpu *gpu = program->gpu;
    return gpu->features & AMD_DEALLOC_VGPRS && s->last_store != DONE && is_idle(s) &&
           !program->scratch_bytes &&
           program->vgprs > amd_vgprs_for_waves(gpu, program->wave_size, gpu->max_waves_per_simd);
}

static void visit_block(void *context, uint32_t index, void *state)
{
    mir_program *program = context;
    mir_block *block = &program->blocks.items[index];
    for (uint32_t i = 0; i < block->instrs.count; i++)
        visit_instr(state, &block->instrs.items[i]);

    block->flags &= ~MIR_BLOCK_FREES_VGPRS;
    if (block->branch == MIR_END_PROGRAM && should_free_vgprs(program, state))
        block->flags |= MIR_BLOCK_FREES_VGPRS;
}

static bool merge_states(void *restrict into, const void *restrict from)
{
    uint8_t *ages = into, changes = 0;
    const uint8_t *others = from;
    for (size_t i = 0; i < sizeof(wait_state); i++) {
        uint8_t age = MIN(ages[i], others[i]);
        changes |= age ^ ages[i];
        ages[i] = age;
    }
    return changes;
}

static void saturate(void *state)
{
    memset(state, 0, sizeof(wait_state));
}

void mir_insert_waits(mir_program *program)
{
    static const mir_flow flow = {sizeof(wait_state), visit_block, merge_states, saturate};
    wait_state state;
    memset(&state, DONE, sizeof state);
    mir_solve_flow(program, &flow, program, &state);
}
