/* Finds loads of memory that does not change during the dispatch. That is so if the shader writes
 * no buffer or image at all, or if the access is `restrict` and nothing is written through its
 * pointer or binding.
 */
#include "compiler/nir/optimize.h"

enum { MAX_WRITTEN_BINDINGS = 16 };

typedef struct written {
    bool anything, unknown_binding;
    unsigned binding_count;
    uint64_t bindings[MAX_WRITTEN_BINDINGS];
} written;

/* Its set and binding, or UINT64_MAX. */
static uint64_t binding_of(const nir_shader *shader, nir_ref handle)
{
    const nir_instr *def = &shader->instrs[handle];
    return def->op == NIR_OP_resource ? nir_set_resource_kind(def->indices, 0) : UINT64_MAX;
}

static bool is_written(const written *w, uint64_t binding)
{
    for (unsigned i = 0; i < w->binding_count; i++) {
        if (w->bindings[i] == binding)
            return true;
    }
    return w->unknown_binding || binding == UINT64_MAX;
}

static void note_write(written *w, const nir_shader *shader, const nir_instr *instr)
{
    nir_ref base = nir_sources(shader, instr)[0];
    if (!base || instr->op == NIR_OP_store_local || instr->op == NIR_OP_initialize_local)
        return;
    w->anything = true;
    if (shader->instrs[base].bit_size == 64)
        return;
    uint64_t binding = binding_of(shader, base);
    if (binding != UINT64_MAX && is_written(w, binding))
        return;
    if (binding == UINT64_MAX || w->binding_count == MAX_WRITTEN_BINDINGS)
        w->unknown_binding = true;
    else
        w->bindings[w->binding_count++] = binding;
}

static bool is_read_only(const written *w, const nir_shader *shader, const nir_instr *load)
{
    unsigned access = nir_get_access(load);
    if (access & (NIR_ACCESS_COHERENT | NIR_ACCESS_IN_PLACE))
        return false;
    if (!w->anything)
        return true;
    return access & NIR_ACCESS_RESTRICT &&
           (access & NIR_ACCESS_NON_WRITABLE || !is_written(w, binding_of(shader, load->src[0])));
}

void nir_infer_read_only(nir_shader *shader)
{
    const nir_ref_vector *effects = &shader->storage->effects;
    written w = {0};
    for (uint32_t i = 0; i < effects->count; i++) {
        const nir_instr *instr = &shader->instrs[effects->items[i]];
        if (nir_ops[instr->op].properties & NIR_WRITES_MEMORY)
            note_write(&w, shader, instr);
    }
    for (uint32_t i = 0; i < effects->count; i++) {
        nir_instr *instr = &shader->instrs[effects->items[i]];
        bool is_load = instr->op == NIR_OP_load_ssbo || instr->op == NIR_OP_load_global ||
                       instr->op == NIR_OP_image_load;
        if (is_load && is_read_only(&w, shader, instr))
            instr->indices |= nir_with_access(NIR_ACCESS_READ_ONLY);
    }
}
