/* Which instructions are live, and how often each is used: one backward walk. Only a loop_phi
 * reaches forward; what it brings to life is followed on a stack, so each source counts once. */
#include "compiler/nir/passes.h"

typedef struct use_counter {
    const nir_shader *shader;
    util_arena *arena;
    uint8_t *uses;
    nir_ref walk_at;
    UTIL_VECTOR(nir_ref) revived; /* live instructions that the walk has passed as dead */
} use_counter;

static bool must_stay(const nir_instr *instr)
{
    unsigned properties = nir_ops[instr->op].properties;
    if (!(properties & NIR_CAN_ELIMINATE))
        return true;
    return properties & NIR_READS_MEMORY && nir_get_access(instr) & NIR_ACCESS_VOLATILE;
}

static ALWAYS_INLINE void add_use(use_counter *c, nir_ref value)
{
    uint8_t uses = c->uses[value];
    if (UNLIKELY(value > c->walk_at) && !uses)
        UTIL_PUSH(c->arena, &c->revived, value);
    if (LIKELY(uses < NIR_MANY_USES))
        c->uses[value] = uses + 1;
    else if (uses == NIR_UNUSED_BUT_LIVE)
        c->uses[value] = 1;
}

static void keep_if(use_counter *c, nir_ref at)
{
    const nir_instr *instr = &c->shader->instrs[at];
    if (instr->op != NIR_OP_if || c->uses[at])
        return;
    c->uses[at] = c->uses[instr->region.else_at] = c->uses[instr->region.end_at] =
        NIR_UNUSED_BUT_LIVE;
    add_use(c, instr->region.condition);
}

static ALWAYS_INLINE void use_sources(use_counter *c, const nir_instr *instr)
{
    const nir_ref *src = nir_sources(c->shader, instr);
    for (unsigned i = 0, count = instr->source_count; i < count; i++)
        add_use(c, src[i]);
    if (instr->op == NIR_OP_phi)
        keep_if(c, (nir_ref)instr->indices);
}

const uint8_t *nir_count_uses(const nir_shader *shader, util_arena *arena)
{
    uint8_t *uses = UTIL_ZEROED(arena, uint8_t, shader->constant_count + shader->count);
    uses += shader->constant_count;
    use_counter c = {.shader = shader, .arena = arena, .uses = uses};
    nir_ref next_live = shader->count;
    for (nir_ref at = shader->count - 1; at > 0; at--) {
        const nir_instr *instr = &shader->instrs[at];
        c.walk_at = at;
        if (instr->op >= NIR_OP_if && instr->op <= NIR_OP_end) {
            if (instr->op == NIR_OP_if && next_live < instr->region.end_at)
                keep_if(&c, at);
            if (instr->op == NIR_OP_end && shader->instrs[instr->exit.region].op != NIR_OP_if)
                uses[at] = NIR_UNUSED_BUT_LIVE;
            next_live = uses[at] ? at : next_live;
            continue;
        }
        if (!uses[at]) {
            if (!must_stay(instr))
                continue;
            uses[at] = NIR_UNUSED_BUT_LIVE;
        }
        next_live = at;
        use_sources(&c, instr);
        while (UNLIKELY(c.revived.count))
            use_sources(&c, &shader->instrs[c.revived.items[--c.revived.count]]);
    }
    uses[NIR_NONE] = 0;
    return uses;
}
