/* SPIR-V lets a compiler assume that two bindings reach different memory, unless they are declared
 * Aliased. Accesses that others are meant to see are left out of this. Bindings whose numbers
 * collide are merely taken to alias. */
#include "compiler/nir/optimize.h"

static bool is_private(const nir_instr *access)
{
    unsigned properties = nir_ops[access->op].properties;
    bool is_atomic = properties & NIR_READS_MEMORY && properties & NIR_WRITES_MEMORY;
    unsigned shared = NIR_ACCESS_ALIASED | NIR_ACCESS_IN_PLACE | NIR_ACCESS_READ_ONLY;
    return !(nir_get_access(access) & (is_atomic ? shared : shared | NIR_ACCESS_COHERENT));
}

void nir_number_bindings(nir_shader *shader)
{
    enum { SET_STRIDE = 32 };
    const nir_ref_vector *effects = &shader->storage->effects;
    for (uint32_t i = 0; i < effects->count; i++) {
        nir_instr *access = &shader->instrs[effects->items[i]];
        if (!nir_has_index(access->op, NIR_INDEX_variable) || !is_private(access))
            continue;
        const nir_instr *handle = &shader->instrs[nir_sources(shader, access)[0]];
        if (handle->op != NIR_OP_resource)
            continue;
        uint32_t number = nir_get_set(handle) * SET_STRIDE + nir_get_binding(handle);
        access->indices = nir_set_variable(access->indices, 1 + number % UINT8_MAX);
    }
}
