/* Image instructions: hands the registers to the texture unit and serves its memory accesses. */
#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/translate.h"

typedef struct image_access {
    sim_access access; /* `base` is the resource, `data` the first source row */
    sim_image_instruction fields;
    sim_image_shape shape;
    sim_operand sampler, addresses[SIM_TEXTURE_MAX_ADDRESSES];
} image_access;

typedef struct texel_context {
    sim_wave *wave;
    const sim_access *access;
    uint64_t served; /* lanes */
} texel_context;

static const texel_context *note_texel(void *context, uint32_t lane, uint64_t address,
                                       uint32_t size)
{
    texel_context *c = context;
    c->served |= UINT64_C(1) << lane;
    if (UNLIKELY(c->wave->watch))
        sim_watch_texel(c->wave, lane, address, size);
    return c;
}

static void load_texel(void *context, uint32_t lane, uint64_t address, void *bytes, uint32_t size)
{
    const texel_context *c = note_texel(context, lane, address, size);
    sim_copy_memory(c->wave, c->access, address, bytes, size);
}

static void store_texel(void *context, uint32_t lane, uint64_t address, const void *bytes,
                        uint32_t size)
{
    load_texel(context, lane, address, (void *)bytes, size);
}

static uint64_t update_texel(void *context, uint32_t lane, uint64_t address,
                             sim_image_atomic operation, uint32_t size, uint64_t value,
                             uint64_t compare)
{
    _Static_assert((int)SIM_IMAGE_ATOMIC_DEC == SIM_ATOMIC_DEC, "the two lists begin alike");
    static const sim_atomic on_floats[] = {SIM_ATOMIC_FCMPSWAP, SIM_ATOMIC_FMIN, SIM_ATOMIC_FMAX};
    sim_atomic kind = operation < SIM_IMAGE_ATOMIC_FCMPSWAP
                          ? (sim_atomic)operation
                          : on_floats[operation - SIM_IMAGE_ATOMIC_FCMPSWAP];
    const texel_context *c = note_texel(context, lane, address, size);
    return sim_atomic_at(c->wave, c->access, address, size, kind, value, compare);
}

static void run_image(sim_wave *wave, const sim_op *op)
{
    const image_access *image = op->detail;
    const sim_access *access = &image->access;
    sim_image_operands operands = {
        .exec = sim_exec(wave),
        .resource = sim_source(wave, access->base),
        .sampler = sim_source(wave, image->sampler),
    };
    if (!operands.exec)
        return;
    for (uint32_t i = 0; i < image->shape.address_dwords; i++)
        operands.address[i] = sim_source(wave, image->addresses[i]);
    for (uint32_t i = 0; i < image->shape.source_dwords; i++)
        operands.source[i] = sim_source(wave, access->data) + i * wave->lanes;
    for (uint32_t i = 0; i < image->shape.result_dwords; i++)
        operands.result[i] = sim_target(wave, access->result) + i * wave->lanes;

    texel_context context = {wave, access};
    sim_texture_memory memory = {&context, load_texel, store_texel, update_texel,
                                 wave->worker->engine->dispatch->border_color_address};
    atomic_thread_fence(memory_order_acq_rel);
    const char *fault = sim_image_execute(&image->fields, &operands, &memory);
    if (fault)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "bad-image", "%s", fault);
    bool is_null = !(operands.resource[0] | operands.resource[1]);
    if (wave->watch && image->shape.kind != SIM_IMAGE_SAMPLE && !is_null)
        sim_watch_missed_texels(wave, operands.exec & ~context.served);
}

static sim_image_instruction fields_of(const sim_translator *t, const isa_inst *inst)
{
    amd_generation generation = t->engine->options.gpu->generation;
    return (sim_image_instruction){
        .name = isa_name(generation, inst->op),
        .dim = inst->dim,
        .dmask = inst->dmask,
        .unorm = inst->unorm,
        .r128 = inst->r128,
        .a16 = inst->a16,
        .d16 = inst->d16,
        .tfe = inst->tfe,
        .lwe = inst->lwe,
        .glc = inst->glc,
        .generation = generation,
    };
}

void sim_translate_image(sim_translator *t, const isa_inst *inst)
{
    image_access *image = UTIL_ZEROED(&t->program->arena, image_access, 1);
    image->fields = fields_of(t, inst);
    const char *fault = sim_image_shape_of(&image->fields, &image->shape);
    if (fault)
        sim_translation_illegal(t, fault);

    sim_access *access = &image->access;
    *access = sim_begin_access(t, inst);
    access->base = sim_scalar_operand(inst->src[2]);
    image->sampler = sim_scalar_operand(inst->src[3]);
    for (uint32_t i = 0; i < image->shape.address_dwords; i++)
        image->addresses[i] = sim_vgpr_source(t, isa_image_address(inst, i), 1);
    if (image->shape.source_dwords)
        access->data = sim_vgpr_source(t, inst->src[1], image->shape.source_dwords);
    if (image->shape.result_dwords)
        access->result = sim_vgpr_target(t, inst->dst[0], image->shape.result_dwords);
    sim_emit(t, run_image)->detail = image;
}
