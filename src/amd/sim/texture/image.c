/* Executes an image instruction: takes each lane's operands apart, performs its load, store,
 * atomic or lookup, and packs the results (RDNA3 manual, sections 10.2 to 10.4). */
#include <math.h>

#include "amd/sim/texture/compressed.h"
#include "amd/sim/texture/opcode.h"
#include "amd/sim/texture/sample.h"

enum { MAX_LANES = 64 };

typedef struct execution {
    const sim_image_instruction *instruction;
    const sim_image_operands *operands;
    const sim_texture_memory *memory;
    sim_image_form form;
    sim_view view;
    sim_sampler sampler;
} execution;

/* ---- Operands ---- */

/* Item `index` of those that start at rows[0], where a dword holds one or two. */
static uint32_t read_item(const uint32_t *const *rows, uint32_t lane, uint32_t index, bool halves)
{
    return halves ? rows[index / 2][lane] >> index % 2 * 16 & 0xffff : rows[index][lane];
}

static double read_float(const execution *run, uint32_t lane, uint32_t at, uint32_t index,
                         bool halves)
{
    uint32_t bits = read_item(run->operands->address + at, lane, index, halves);
    return sim_texel_float(halves ? sim_texel_from_half((uint16_t)bits) : bits);
}

static uint32_t body_integer(const execution *run, uint32_t lane, uint32_t index)
{
    return read_item(run->operands->address + run->form.body_at, lane, index,
                     run->instruction->a16);
}

static double body_float(const execution *run, uint32_t lane, uint32_t index)
{
    return read_float(run, lane, run->form.body_at, index, run->instruction->a16);
}

/* The components that DMASK names, moved to the front. */
static sim_texel keep_masked(const execution *run, sim_texel texel)
{
    sim_texel kept = {0};
    for (unsigned i = 0, count = 0; i < 4; i++) {
        if (run->instruction->dmask >> i & 1)
            kept.bits[count++] = texel.bits[i];
    }
    return kept;
}

/* The data of a store, each component at its place in DMASK and the others zero. */
static sim_texel read_masked(const execution *run, uint32_t lane)
{
    bool d16 = run->instruction->d16;
    sim_texel texel = {0};
    for (unsigned i = 0, count = 0; i < 4; i++) {
        if (run->instruction->dmask >> i & 1) {
            uint32_t item = read_item(run->operands->source, lane, count++, d16);
            texel.bits[i] = d16 ? sim_format_widen(run->view.format, (uint16_t)item) : item;
        }
    }
    return texel;
}

/* The status dword of TFE and LWE is zero: every texel is resident, or the access has faulted. */
static void write_result(const execution *run, uint32_t lane, sim_texel result)
{
    uint32_t dwords[SIM_TEXTURE_MAX_DATA] = {0};
    for (unsigned i = 0; i < run->form.components && run->view.format; i++) {
        if (run->instruction->d16)
            dwords[i / 2] |= (uint32_t)sim_format_narrow(run->view.format, result.bits[i])
                             << i % 2 * 16;
        else
            dwords[i] = result.bits[i];
    }
    for (unsigned i = 0; i < run->form.shape.result_dwords; i++)
        run->operands->result[i][lane] = dwords[i];
}

/* ---- Without a sampler ---- */

static uint32_t read_level(const execution *run, uint32_t lane)
{
    return run->form.suffixes & SIM_SUFFIX_L ? body_integer(run, lane, run->form.coordinates) : 0;
}

static uint32_t read_sample(const execution *run, uint32_t lane)
{
    bool multisampled = run->instruction->dim >= SIM_DIM_2D_MSAA;
    return multisampled ? body_integer(run, lane, run->form.coordinates - 1) : 0;
}

/* False if the lane's texel is out of range, as every level below the view's MIN_LOD is. A
 * coordinate that DIM does not supply is zero. */
static bool locate(const execution *run, uint32_t lane, uint32_t sample, uint64_t *address)
{
    uint32_t position[3] = {0};
    for (unsigned axis = 0; axis < run->form.axes; axis++)
        position[axis] = body_integer(run, lane, axis);
    if (sim_dim_has_slice(run->instruction->dim))
        position[2] = body_integer(run, lane, run->form.axes);
    uint32_t level = read_level(run, lane);
    return level >= floor(run->view.min_level) - run->view.base_level &&
           sim_view_locate(&run->view, level, position, sample, address);
}

static sim_texel load(const execution *run, uint32_t lane, uint32_t sample)
{
    const sim_format *format = run->view.format;
    sim_texel element = {0}, channels = {0};
    uint64_t address;
    if (locate(run, lane, sample, &address)) {
        run->memory->load(run->memory->context, lane, address, element.bits, format->bytes);
        channels = sim_format_decode_at(format, &element, body_integer(run, lane, 0),
                                        run->form.axes > 1 ? body_integer(run, lane, 1) : 0);
    }

    if (!(run->form.suffixes & SIM_SUFFIX_PCK))
        return sim_format_select(format, run->view.selects, channels);
    if (run->form.suffixes & SIM_SUFFIX_SGN && format->bytes < 4)
        element.bits[0] = (uint32_t)sign_extend(element.bits[0], 8 * format->bytes);
    return element;
}

/* One component of the aligned four samples that include the one asked for. */
static sim_texel load_samples(const execution *run, uint32_t lane)
{
    uint32_t first = read_sample(run, lane) & ~3u;
    sim_texel samples;
    for (unsigned i = 0; i < 4; i++)
        samples.bits[i] = load(run, lane, first + i).bits[lowest_bit(run->instruction->dmask)];
    return samples;
}

static void store(const execution *run, uint32_t lane)
{
    uint64_t address;
    if (!locate(run, lane, read_sample(run, lane), &address))
        return;

    sim_texel element = read_masked(run, lane);
    if (!(run->form.suffixes & SIM_SUFFIX_PCK))
        sim_format_encode(run->view.format, sim_format_unselect(run->view.selects, element),
                          &element);
    run->memory->store(run->memory->context, lane, address, &element, run->view.format->bytes);
}

static uint32_t atomic_bytes(const execution *run)
{
    return run->form.components * (sim_form_compares_and_swaps(&run->form) ? 2 : 4);
}

/* The data is the new value, then for cmpswap the one to compare with. */
static sim_texel atomic(const execution *run, uint32_t lane)
{
    uint64_t address;
    if (!locate(run, lane, read_sample(run, lane), &address))
        return (sim_texel){0};

    uint32_t size = atomic_bytes(run);
    sim_texel data = read_masked(run, lane);
    uint64_t value = 0, compare = 0;
    memcpy(&value, data.bits, size);
    memcpy(&compare, data.bits + size / 4, size);
    uint64_t old = run->memory->atomic(run->memory->context, lane, address, run->form.atomic, size,
                                       value, compare);
    return (sim_texel){{(uint32_t)old, (uint32_t)(old >> 32)}};
}

/* A level outside the view has no size. */
static sim_texel resource_info(const execution *run, uint32_t lane)
{
    sim_texel info = {.bits[3] = run->view.levels};
    uint32_t level = read_level(run, lane);
    if (level < run->view.levels)
        sim_view_extent(&run->view, level, info.bits);
    if (run->view.type == SIM_DIM_1D_ARRAY)
        info.bits[1] = info.bits[2];
    return info;
}

/* ---- With a sampler ---- */

static void read_gradients(const execution *run, uint32_t lane, double gradients[2][3])
{
    const sim_image_form *form = &run->form;
    uint32_t dwords = (form->body_at - form->gradients_at) / 2;
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned axis = 0; axis < form->axes; axis++)
            gradients[side][axis] = read_float(run, lane, form->gradients_at + side * dwords, axis,
                                               form->suffixes & SIM_SUFFIX_G16);
    }
}

/* The differences within the lane's quad, which on a cube may lie across faces. */
static void derive_gradients(const execution *run, uint32_t lane, sim_lookup *lookup)
{
    uint32_t quad = lane & ~3u;
    double points[3][3];
    for (unsigned i = 0; i < 3; i++) {
        for (unsigned axis = 0; axis < lookup->axes; axis++)
            points[i][axis] = body_float(run, quad + i, axis);
        if (lookup->cube)
            sim_cube_carry_over(points[i], body_float(run, quad + i, 2), lookup->slice);
    }
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned axis = 0; axis < lookup->axes; axis++)
            lookup->gradients[side][axis] = points[1 + side][axis] - points[0][axis];
    }
}

static sim_lookup read_lookup(const execution *run, uint32_t lane)
{
    const sim_image_form *form = &run->form;
    uint32_t suffixes = form->suffixes;
    sim_lookup lookup = {
        .view = &run->view,
        .sampler = &run->sampler,
        .memory = run->memory,
        .lane = lane,
        .axes = form->axes,
        .cube = run->instruction->dim == SIM_DIM_CUBE,
        .has_gradients = !(suffixes & (SIM_SUFFIX_L | SIM_SUFFIX_LZ)),
        .compares = suffixes & SIM_SUFFIX_C,
        .min_lod = suffixes & SIM_SUFFIX_CL ? body_float(run, lane, form->coordinates) : -INFINITY,
    };
    for (unsigned axis = 0; axis < form->axes; axis++) {
        lookup.coordinates[axis] = body_float(run, lane, axis);
        if (suffixes & SIM_SUFFIX_O)
            lookup.offsets[axis] =
                (int32_t)sign_extend(run->operands->address[0][lane] >> 8 * axis, 6);
    }
    if (sim_dim_has_slice(run->instruction->dim))
        lookup.slice = body_float(run, lane, form->axes);
    if (suffixes & SIM_SUFFIX_L)
        lookup.lod = body_float(run, lane, form->coordinates);
    if (suffixes & SIM_SUFFIX_B)
        lookup.lod = read_float(run, lane, form->bias_at, 0, run->instruction->a16);
    if (lookup.compares)
        lookup.reference = (float)read_float(run, lane, form->reference_at, 0, false);
    if (suffixes & SIM_SUFFIX_D)
        read_gradients(run, lane, lookup.gradients);
    else if (lookup.has_gradients)
        derive_gradients(run, lane, &lookup);
    return lookup;
}

static sim_texel look_up(const execution *run, uint32_t lane)
{
    sim_lookup lookup = read_lookup(run, lane);
    if (run->form.action == SIM_ACTION_GATHER)
        return sim_lookup_gather(&lookup, lowest_bit(run->instruction->dmask),
                                 run->form.suffixes & SIM_SUFFIX_H);
    if (run->form.action == SIM_ACTION_GET_LOD)
        return keep_masked(run, sim_lookup_lod(&lookup));
    return keep_masked(run, sim_lookup_sample(&lookup));
}

/* ---- Whole instructions ---- */

static sim_texel execute_lane(const execution *run, uint32_t lane)
{
    switch (run->form.action) {
    case SIM_ACTION_LOAD: return keep_masked(run, load(run, lane, read_sample(run, lane)));
    case SIM_ACTION_MSAA_LOAD: return load_samples(run, lane);
    case SIM_ACTION_RESINFO: return keep_masked(run, resource_info(run, lane));
    case SIM_ACTION_STORE: store(run, lane); return (sim_texel){0};
    case SIM_ACTION_ATOMIC: return atomic(run, lane);
    default: return look_up(run, lane);
    }
}

/* Decodes the descriptors and checks that they suit the instruction. */
static const char *bind(execution *run)
{
    const char *fault = sim_view_decode(&run->view, run->instruction->generation,
                                        run->operands->resource, run->form.shape.resource_dwords);
    if (fault || !run->view.format)
        return fault;
    if (run->form.shape.source_dwords && run->view.format->compression)
        return "image descriptor: a block-compressed image cannot be written";
    if (run->form.action == SIM_ACTION_ATOMIC && atomic_bytes(run) != run->view.format->bytes)
        return "image atomic: DMASK does not match the size of a texel";
    if (run->form.shape.kind != SIM_IMAGE_SAMPLE)
        return NULL;
    if (run->view.type >= SIM_DIM_2D_MSAA)
        return "image descriptor: a multisampled image cannot be sampled";
    if ((run->instruction->dim == SIM_DIM_CUBE) != (run->view.type == SIM_DIM_CUBE))
        return "image descriptor: only one of the type and the instruction's DIM is a cube";

    fault = sim_sampler_decode(&run->sampler, run->instruction->generation, run->operands->sampler);
    run->sampler.unnormalized |= run->instruction->unorm;
    return fault;
}

const char *sim_image_execute(const sim_image_instruction *instruction,
                              const sim_image_operands *operands, const sim_texture_memory *memory)
{
    execution run = {instruction, operands, memory};
    const char *fault = sim_image_form_of(instruction, &run.form);
    if (!fault)
        fault = bind(&run);
    if (fault)
        return fault;

    /* Lanes read their neighbours' addresses, so none is written until all have run. */
    sim_texel results[MAX_LANES];
    for (uint64_t lanes = operands->exec; lanes; lanes &= lanes - 1) {
        uint32_t lane = lowest_bit(lanes);
        results[lane] = run.view.format ? execute_lane(&run, lane) : (sim_texel){0};
    }
    for (uint64_t lanes = operands->exec; lanes; lanes &= lanes - 1)
        write_result(&run, lowest_bit(lanes), results[lowest_bit(lanes)]);
    return NULL;
}
