/* Resources become ordinary loads. A handle is the low half of its descriptor's address, and each
 * use loads the descriptor afresh; value numbering and hoisting then share the loads. */
#include "amd/compiler/lower/lowerings.h"

#include "amd/common/descriptor.h"

enum {
    SAMPLER_OFFSET_BYTES = 32, /* in a combined image and sampler */
    BUFFER_SIZE_DWORD = 2,     /* of its descriptor */
};

nir_ref amd_lower_resource(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                           const nir_ref *src)
{
    const tepui_binding *binding = amd_find_binding(abi, b->shader->arena->failure,
                                                    nir_get_set(instr), nir_get_binding(instr));
    /* It has no descriptor; its loads look at this instruction instead. */
    if (binding->type == TEPUI_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        return NIR_KEEP;

    uint32_t offset = binding->offset_bytes;
    if (binding->type == TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
        nir_get_resource_kind(instr) == NIR_RESOURCE_SAMPLER)
        offset += SAMPLER_OFFSET_BYTES;
    nir_ref table = amd_is_dynamic(binding)
                        ? amd_user_data(b, abi, TEPUI_USER_DATA_ROOT_ADDRESS, 0)
                        : amd_user_data(b, abi, TEPUI_USER_DATA_SET_ADDRESS, binding->set);
    nir_ref element = nir_iadd(b, table, nir_imul_imm(b, src[0], binding->stride_bytes));
    return nir_iadd_imm(b, element, offset);
}

/* A handle lies inside the window, so its constant part can be added without wrapping. */
nir_ref amd_load_descriptor(nir_builder *b, nir_ref handle, unsigned dwords)
{
    nir_ref src[] = {amd_scalar_argument(b, AMD_ARGUMENT_WINDOW), handle};
    const nir_instr *sum = nir_def(b, handle);
    uint64_t constant = 0;
    if (sum->op == NIR_OP_iadd && nir_def(b, sum->src[0])->op == NIR_OP_scalar_argument &&
        sum->src[1] < 0) {
        src[1] = sum->src[0];
        constant = nir_def(b, sum->src[1])->indices;
    }
    return nir_intrinsic(b, NIR_OP_load_descriptor, 32, dwords, src,
                         nir_with_offset(constant) | nir_with_access(NIR_ACCESS_READ_ONLY) |
                             nir_with_align_log2(2));
}

typedef enum handle_kind {
    HANDLE_FIXED,   /* a table and a constant */
    HANDLE_INDEXED, /* an element of an array, uniform unless the shader says otherwise */
    HANDLE_CHOSEN,  /* through a variable pointer, which may differ between lanes unannounced */
} handle_kind;

static handle_kind classify(const nir_builder *b, nir_ref handle)
{
    const nir_instr *def = nir_def(b, handle);
    if (def->op == NIR_OP_iadd && nir_def(b, def->src[1])->op == NIR_OP_constant)
        def = nir_def(b, def->src[0]);
    if (def->op == NIR_OP_scalar_argument || def->op == NIR_OP_constant)
        return HANDLE_FIXED;
    if (def->op == NIR_OP_iadd && (nir_def(b, def->src[0])->op == NIR_OP_scalar_argument ||
                                   nir_def(b, def->src[1])->op == NIR_OP_scalar_argument))
        return HANDLE_INDEXED;
    return HANDLE_CHOSEN;
}

static bool needs_loop(handle_kind kind, const nir_instr *use)
{
    return kind == HANDLE_CHOSEN ||
           (kind == HANDLE_INDEXED && nir_get_access(use) & NIR_ACCESS_NON_UNIFORM);
}

nir_ref amd_with_uniform_handles(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                 const nir_ref *src, unsigned handle_count, amd_descriptor_use *use)
{
    bool loops = false;
    handle_kind kinds[2];
    for (unsigned i = 0; i < handle_count; i++) {
        kinds[i] = classify(b, src[i]);
        loops |= needs_loop(kinds[i], instr);
    }
    nir_region loop = loops ? nir_push_loop(b, instr->components != 0, NIR_DONT_UNROLL) : 0;

    nir_ref uniform[NIR_MAX_INTRINSIC_SOURCES], is_served = nir_const(b, 1, true);
    memcpy(uniform, src, instr->source_count * sizeof *src);
    for (unsigned i = 0; i < handle_count; i++) {
        if (kinds[i] == HANDLE_FIXED)
            continue;
        uniform[i] = amd_unary(b, NIR_OP_read_first, src[i], 0);
        if (loops)
            is_served = nir_iand(b, is_served, nir_ieq(b, uniform[i], src[i]));
    }
    if (!loops)
        return use(b, abi, instr, uniform);

    nir_push_if(b, is_served, 0, NIR_DONT_UNROLL);
    nir_ref result = use(b, abi, instr, uniform);
    nir_break(b, loop, &result);
    nir_pop(b, NULL, NULL);
    nir_pop(b, NULL, &result);
    return result;
}

static uint64_t read_only(uint64_t indices, const nir_instr *instr)
{
    return nir_set_access(indices, nir_get_access(instr) | NIR_ACCESS_READ_ONLY);
}

static nir_ref access_buffer(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                             const nir_ref *src)
{
    nir_ref sources[NIR_INLINE_SOURCES];
    memcpy(sources, src, instr->source_count * sizeof *src);
    sources[0] = amd_load_descriptor(b, src[0], 4);

    nir_op op = NIR_OP_load_buffer;
    uint64_t indices = instr->indices;
    switch (instr->op) {
    case NIR_OP_buffer_size: return nir_extract(b, sources[0], BUFFER_SIZE_DWORD);
    case NIR_OP_load_ubo: indices = read_only(indices, instr); break;
    case NIR_OP_store_ssbo: op = NIR_OP_store_buffer; break;
    case NIR_OP_ssbo_atomic: op = NIR_OP_buffer_atomic; break;
    case NIR_OP_ssbo_atomic_swap: op = NIR_OP_buffer_atomic_swap; break;
    default: break;
    }
    return nir_intrinsic(b, op, instr->bit_size, instr->components, sources, indices);
}

nir_ref amd_load_table(nir_builder *b, const nir_instr *load, nir_ref table, uint32_t table_offset,
                       nir_ref offset)
{
    uint32_t constant = nir_get_offset(load) + table_offset;
    nir_ref window = amd_scalar_argument(b, AMD_ARGUMENT_WINDOW);
    uint64_t bits;
    if (nir_as_const(b, offset, &bits)) {
        offset = table;
        constant += (uint32_t)bits;
    } else {
        /* The constant part of a global address is added in 64 bits, so it could not wrap. */
        offset = nir_iadd(b, table, nir_iadd_imm(b, offset, constant));
        constant = 0;
    }
    return nir_intrinsic(b, NIR_OP_load_global, load->bit_size, load->components,
                         (nir_ref[]){window, offset},
                         nir_set_offset(read_only(load->indices, load), constant));
}

nir_ref amd_lower_buffer(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                         const nir_ref *src)
{
    const nir_instr *handle = nir_def(b, src[0]);
    if (instr->op == NIR_OP_buffer_size && needs_loop(classify(b, src[0]), instr)) {
        nir_instr load = {.bit_size = 32, .components = 1, .indices = nir_with_align_log2(2)};
        return amd_load_table(b, &load, src[0], 4 * BUFFER_SIZE_DWORD, nir_const32(b, 0));
    }
    if (handle->op != NIR_OP_resource || instr->op != NIR_OP_load_ubo)
        return amd_with_uniform_handles(b, abi, instr, src, 1, access_buffer);

    const tepui_binding *block = amd_find_binding(abi, b->shader->arena->failure,
                                                  nir_get_set(handle), nir_get_binding(handle));
    nir_ref set = amd_user_data(b, abi, TEPUI_USER_DATA_SET_ADDRESS, block->set);
    return amd_load_table(b, instr, set, block->offset_bytes, src[1]);
}

static nir_ref push_constant_dword(nir_builder *b, const amd_abi *abi, uint32_t dword)
{
    int sgpr = amd_find_user_data(abi, TEPUI_USER_DATA_PUSH_CONSTANT, dword);
    if (sgpr != AMD_NO_USER_DATA)
        return amd_scalar_argument(b, AMD_ARGUMENT_USER_DATA + sgpr);
    nir_instr load = {.bit_size = 32, .components = 1, .indices = nir_with_align_log2(2)};
    nir_ref root = amd_user_data(b, abi, TEPUI_USER_DATA_ROOT_ADDRESS, 0);
    return amd_load_table(b, &load, root, 4 * dword, nir_const32(b, 0));
}

nir_ref amd_lower_push_constant(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                const nir_ref *src)
{
    uint64_t first;
    bool is_constant = nir_as_const(b, src[1], &first);
    unsigned size = instr->bit_size / 8;
    first = (uint32_t)(first + nir_get_offset(instr));
    if (!is_constant || first + size * instr->components > TEPUI_MAX_PUSH_CONSTANT_BYTES)
        return amd_load_table(b, instr, amd_user_data(b, abi, TEPUI_USER_DATA_ROOT_ADDRESS, 0), 0,
                              src[1]);

    nir_ref values[NIR_MAX_COMPONENTS];
    for (unsigned i = 0; i < instr->components; i++, first += size) {
        nir_ref low = push_constant_dword(b, abi, first / 4);
        values[i] = size == 8 ? nir_pack64(b, low, push_constant_dword(b, abi, first / 4 + 1))
                              : nir_u2u(b, nir_ushr_imm(b, low, first % 4 * 8), instr->bit_size);
    }
    return nir_vec(b, values, instr->components);
}

/* Through a descriptor of its own, so that an index out of range reads zero and cannot fault. */
nir_ref amd_lower_constant_data(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                const nir_ref *src)
{
    nir_ref address = nir_intrinsic(b, NIR_OP_constant_address, 64, 1, NULL, 0);
    nir_ref words[4];
    words[0] = amd_low32(b, address);
    words[1] = nir_iand_imm(b, nir_high32(b, address), UINT16_MAX);
    words[2] = nir_const32(b, align_up(b->shader->constant_data.count, 4));
    words[3] = nir_const32(b, amd_describe_raw_buffer(abi->gpu, 0, 4).words[3]);
    nir_ref sources[] = {nir_vec(b, words, 4), src[1]};
    return nir_intrinsic(b, NIR_OP_load_buffer, instr->bit_size, instr->components, sources,
                         read_only(instr->indices, instr));
}
