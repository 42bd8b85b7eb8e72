/* The text form, which docs/nir.md describes. Values and regions are numbered in order of
 * appearance, so that the text does not depend on what was dead in earlier bodies. */
#include <inttypes.h>

#include "compiler/nir/passes.h"
#include "compiler/nir/text.h"

enum { MAX_INDENT = 32 };

typedef struct printer {
    const nir_shader *shader;
    util_text *text;
    const uint8_t *uses;
    int32_t *names;
} printer;

static void print_source(const printer *p, nir_ref value)
{
    const nir_instr *def = &p->shader->instrs[value];
    if (value > 0)
        util_printf(p->text, "%%%d", p->names[value]);
    else if (value == NIR_NONE)
        util_printf(p->text, "_");
    else if (def->op == NIR_OP_undef)
        util_printf(p->text, "undef");
    else
        util_printf(p->text, def->indices < 4096 ? "%" PRIu64 : "0x%" PRIx64, def->indices);
    if (value < 0 && def->components > 1)
        util_printf(p->text, ":%ux%u", def->components, def->bit_size);
    else if (value < 0 && def->bit_size != 32)
        util_printf(p->text, ":%u", def->bit_size);
}

static void print_index_value(const printer *p, nir_index index, uint32_t value)
{
    bool is_set = nir_index_is_set(index);
    for (const char *separator = "="; value; separator = "|") {
        uint32_t part = is_set ? value & -value : value;
        const char *name = nir_index_value_name(index, is_set ? lowest_bit(part) : part);
        if (name)
            util_printf(p->text, "%s%s", separator, name);
        else
            util_printf(p->text, "%s%d", separator, (int32_t)part);
        value -= part;
    }
}

static void print_indices(const printer *p, const nir_instr *instr)
{
    if (instr->op == NIR_OP_extract)
        util_printf(p->text, " component=%" PRIu64, instr->indices);
    for (nir_index index = 0; index < NIR_INDEX_COUNT; index++) {
        const nir_index_info *info = &nir_indices[index];
        uint32_t value = (uint32_t)(instr->indices >> info->first_bit & bit_mask(info->width));
        if (!value || !nir_has_index(instr->op, index))
            continue;
        util_printf(p->text, " %s", info->name);
        print_index_value(p, index, value);
    }
}

static void print_instr(const printer *p, nir_ref at, unsigned depth)
{
    const nir_instr *instr = &p->shader->instrs[at];
    util_printf(p->text, "%*s", (int)(2 * MIN(depth, MAX_INDENT)), "");
    if (instr->components > 1)
        util_printf(p->text, "%%%d:%ux%u = ", p->names[at], instr->components, instr->bit_size);
    else if (instr->components)
        util_printf(p->text, "%%%d:%u = ", p->names[at], instr->bit_size);
    util_printf(p->text, "%s", nir_ops[instr->op].name);
    if (instr->op == NIR_OP_block || instr->op == NIR_OP_loop)
        util_printf(p->text, " @%d", p->names[at]);
    if (instr->op == NIR_OP_break)
        util_printf(p->text, " @%d", p->names[instr->exit.region]);
    const nir_ref *src = nir_sources(p->shader, instr);
    for (unsigned i = 0; i < instr->source_count; i++) {
        util_printf(p->text, i ? ", " : " ");
        print_source(p, src[i]);
    }
    print_indices(p, instr);
    for (unsigned i = 0; i < NIR_NAMED_FLAG_COUNT; i++) {
        if (instr->flags >> i & 1)
            util_printf(p->text, " %s", nir_flag_names[i]);
    }
    util_printf(p->text, "\n");
}

static void print_header(const nir_shader *shader, util_text *text)
{
    const uint32_t *size = shader->workgroup_size;
    nir_float_controls controls = shader->float_controls;
    if (size[0])
        util_printf(text, ".workgroup_size %u %u %u\n", size[0], size[1], size[2]);
    if (shader->subgroup_size)
        util_printf(text, ".subgroup_size %u\n", shader->subgroup_size);
    if (controls.preserve_denormals || controls.flush_denormals || controls.round_to_zero)
        util_printf(text, ".float_controls %u %u %u\n", controls.preserve_denormals,
                    controls.flush_denormals, controls.round_to_zero);
    if (shader->shared_bytes)
        util_printf(text, ".shared_bytes %u\n", shader->shared_bytes);
    if (shader->scratch_bytes)
        util_printf(text, ".scratch_bytes %u\n", shader->scratch_bytes);
    for (uint32_t i = 0; i < shader->variables.count; i++)
        util_printf(text, ".variable %u %u\n", shader->variables.items[i].size_bytes,
                    shader->variables.items[i].align_bytes);
    for (uint32_t i = 0; i < shader->constant_data.count; i += 16) {
        uint32_t words[4];
        memcpy(words, shader->constant_data.items + i, sizeof words);
        util_printf(text, ".constant_data 0x%x 0x%x 0x%x 0x%x\n", words[0], words[1], words[2],
                    words[3]);
    }
}

void nir_print(const nir_shader *shader, util_text *text)
{
    printer p = {shader, text, nir_count_uses(shader, shader->scratch),
                 UTIL_ZEROED(shader->scratch, int32_t, shader->count)};
    int32_t value_count = 0, region_count = 0;
    for (nir_ref at = 1; at < shader->count; at++) {
        const nir_instr *instr = &shader->instrs[at];
        if (p.uses[at] && instr->components)
            p.names[at] = ++value_count;
        else if (instr->op == NIR_OP_block || instr->op == NIR_OP_loop)
            p.names[at] = ++region_count;
    }
    print_header(shader, text);
    unsigned depth = 0;
    for (nir_ref at = 1; at < shader->count; at++) {
        nir_op op = shader->instrs[at].op;
        if (!p.uses[at] || (op == NIR_OP_else && shader->instrs[at + 1].op == NIR_OP_end))
            continue;
        depth -= op == NIR_OP_else || op == NIR_OP_end;
        print_instr(&p, at, depth);
        depth += op == NIR_OP_else || nir_is_region(op);
    }
}
