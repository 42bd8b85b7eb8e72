/* Register pressure, from liveness over the machine code. A write counts as the end of the old
 * value although it may leave other lanes alone, so in divergent code this is a lower bound. */
#include <stdlib.h>

#include "tools/trace/trace.h"

enum { VGPR_COUNT = 256, SET_WORDS = VGPR_COUNT / 64 };

typedef struct vgpr_set {
    uint64_t words[SET_WORDS];
} vgpr_set;

typedef struct node {
    vgpr_set reads, writes, live_in;
    const traced_instruction *target; /* of a branch, or NULL */
    bool falls_through;
} node;

static void add(vgpr_set *set, unsigned code, unsigned dwords)
{
    for (unsigned i = 0; isa_is_vgpr(code) && i < dwords; i++) {
        unsigned number = (code + i) % VGPR_COUNT;
        set->words[number / 64] |= UINT64_C(1) << number % 64;
    }
}

static void add_operands(node *n, const isa_inst *inst, unsigned wave_size)
{
    for (unsigned i = 0; i < ARRAY_SIZE(inst->dst); i++)
        add(&n->writes, inst->dst[i], isa_dst_dwords(inst, i, wave_size));
    for (unsigned i = 0; i < ARRAY_SIZE(inst->src); i++)
        add(&n->reads, inst->src[i], isa_src_dwords(inst, i, wave_size));
    for (unsigned i = 0; inst->nsa && i < isa_image_address_dwords(inst); i++)
        add(&n->reads, isa_image_address(inst, i), 1);
}

static int compare_offsets(const void *key, const void *item)
{
    int64_t difference = *(const int64_t *)key - ((const traced_instruction *)item)->offset;
    return (difference > 0) - (difference < 0);
}

static node make_node(const traced_instruction *code, uint32_t count, uint32_t index,
                      unsigned wave_size)
{
    const isa_inst *inst = &code[index].inst;
    node made = {.falls_through =
                     index + 1 < count && inst->op != ISA_S_BRANCH && inst->op != ISA_S_ENDPGM};
    add_operands(&made, inst, wave_size);
    if (inst->encoding == ISA_ENC_VOPD) {
        isa_inst y = isa_dual_y(inst);
        add_operands(&made, &y, wave_size);
    }
    if (isa_op_infos[inst->op].flags & ISA_BRANCH) {
        int64_t offset = code[index].offset + 4 * (1 + (int64_t)inst->offset);
        made.target = bsearch(&offset, code, count, sizeof(*code), compare_offsets);
    }
    return made;
}

void tool_measure_pressure(util_arena *arena, traced_instruction *code, uint32_t count,
                           unsigned wave_size)
{
    node *nodes = UTIL_NEW(arena, node, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = make_node(code, count, i, wave_size);

    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = count; i--;) {
            node *n = &nodes[i];
            unsigned before = 0, after = 0;
            for (unsigned w = 0; w < SET_WORDS; w++) {
                uint64_t out = (n->falls_through ? n[1].live_in.words[w] : 0) |
                               (n->target ? nodes[n->target - code].live_in.words[w] : 0);
                uint64_t in = (out & ~n->writes.words[w]) | n->reads.words[w];
                has_changed |= in != n->live_in.words[w];
                n->live_in.words[w] = in;
                before += count_bits(in);
                after += count_bits(out | n->writes.words[w]);
            }
            code[i].live_vgprs = MAX(before, after);
        }
    }
}
