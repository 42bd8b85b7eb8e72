/* Packs quads into pixel waves with their first registers (RDNA3 manual, sections 3.5.3.1 and
 * 3.5.4.1), runs the waves in batches, and retires their pixels in the order of the draw. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

/* The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR. */
typedef enum input {
    INPUT_PERSP_SAMPLE,
    INPUT_PERSP_CENTER,
    INPUT_PERSP_CENTROID,
    INPUT_PULL_MODEL,
    INPUT_LINEAR_SAMPLE,
    INPUT_LINEAR_CENTER,
    INPUT_LINEAR_CENTROID,
    INPUT_STIPPLE,
    INPUT_X,
    INPUT_Y,
    INPUT_Z,
    INPUT_W,
    INPUT_FRONT_FACE,
    INPUT_ANCILLARY,
    INPUT_COVERAGE,
    INPUT_FIXED_POSITION,
    INPUTS,
} input;

/* In the order of each group of weights above. */
enum { AT_SAMPLE, AT_CENTER, AT_CENTROID };
enum { Z_ORDER_EARLY = 1 };

static const uint8_t input_registers[INPUTS] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const sim_stencil_values no_stencil_export = {-1, -1};

static bool uses_alpha_to_mask(const sim_draw *draw)
{
    return SIM_FIELD(draw, DB_ALPHA_TO_MASK, ALPHA_TO_MASK_ENABLE) &&
           !SIM_FIELD(draw, DB_SHADER_CONTROL, ALPHA_TO_MASK_DISABLE);
}

/* As the hardware does, it tests first whenever the registers allow, and skips a shader that they
 * say can have no effect. */
void sim_pixel_begin(sim_graphics *graphics)
{
    const sim_draw *draw = graphics->draw;
    bool decides = SIM_FIELD(draw, DB_SHADER_CONTROL, Z_EXPORT_ENABLE) ||
                   SIM_FIELD(draw, DB_SHADER_CONTROL, STENCIL_TEST_VAL_EXPORT_ENABLE) ||
                   SIM_FIELD(draw, DB_SHADER_CONTROL, STENCIL_OP_VAL_EXPORT_ENABLE) ||
                   SIM_FIELD(draw, DB_SHADER_CONTROL, MASK_EXPORT_ENABLE) ||
                   SIM_FIELD(draw, DB_SHADER_CONTROL, KILL_ENABLE) || uses_alpha_to_mask(draw);
    graphics->runs_shader = sim_color_begin(graphics) || decides ||
                            SIM_FIELD(draw, DB_SHADER_CONTROL, EXEC_ON_NOOP) ||
                            SIM_FIELD(draw, DB_SHADER_CONTROL, EXEC_ON_HIER_FAIL);
    graphics->tests_early =
        !graphics->runs_shader || SIM_FIELD(draw, DB_SHADER_CONTROL, DEPTH_BEFORE_SHADER) ||
        (!decides && SIM_FIELD(draw, DB_SHADER_CONTROL, Z_ORDER) & Z_ORDER_EARLY);
    if (!graphics->runs_shader)
        return;

    uint32_t enabled = sim_context_register(draw, SPI_PS_INPUT_ENA);
    sim_draw_require(draw, !(enabled & ~sim_context_register(draw, SPI_PS_INPUT_ADDR)),
                     "SPI_PS_INPUT_ENA has an input that SPI_PS_INPUT_ADDR lacks");
    sim_draw_require(draw, enabled & bit_mask(INPUT_STIPPLE + 1),
                     "SPI_PS_INPUT_ENA enables no interpolation weights, which hangs the chip");
    sim_draw_require(draw, SIM_FIELD(draw, SPI_PS_IN_CONTROL, NUM_INTERP) <= SIM_MAX_PARAMETERS,
                     "SPI_PS_IN_CONTROL.NUM_INTERP is more than 32");
}

/* ---- The registers of one lane ---- */

typedef struct invocation {
    const sim_draw *draw;
    const sim_shape *shape;
    uint32_t x, y, sample, coverage;
    double places[3][2]; /* by AT_SAMPLE, AT_CENTER and AT_CENTROID */
} invocation;

static void find_places(const sim_sampling *sampling, uint32_t pixel, invocation *lane)
{
    static const int32_t centre[2] = {0};
    const int32_t *offsets[3] = {centre, centre, centre};
    if (sampling->invocations > 1)
        offsets[AT_SAMPLE] = sampling->offsets[pixel][lane->sample];
    for (uint32_t i = sampling->count; lane->coverage != bit_mask(sampling->count) && i--;) {
        if (lane->coverage >> sampling->centroid_order[i] & 1)
            offsets[AT_CENTROID] = sampling->offsets[pixel][sampling->centroid_order[i]];
    }
    for (unsigned i = 0; i < 3; i++) {
        lane->places[i][0] = lane->x + 0.5 + (double)offsets[i][0] / SIM_SUBPIXELS;
        lane->places[i][1] = lane->y + 0.5 + (double)offsets[i][1] / SIM_SUBPIXELS;
    }
}

static double varying(const invocation *lane, unsigned which, unsigned place)
{
    return sim_varying_at(lane->shape, which, lane->places[place][0], lane->places[place][1]);
}

static double float_input(const invocation *lane, input which, unsigned part)
{
    static const uint8_t position_places[4] = {AT_CENTER, AT_CENTROID, AT_SAMPLE, AT_CENTER};
    if (which < INPUT_PULL_MODEL)
        return varying(lane, SIM_VARYING_I_OVER_W + part, which) /
               varying(lane, SIM_VARYING_ONE_OVER_W, which);
    if (which == INPUT_PULL_MODEL)
        return varying(lane, SIM_VARYING_I_OVER_W + part, AT_CENTER);
    if (which < INPUT_STIPPLE)
        return varying(lane, SIM_VARYING_LINEAR_I + part, which - INPUT_LINEAR_SAMPLE);
    if (which == INPUT_STIPPLE)
        return varying(lane, SIM_VARYING_STIPPLE, AT_CENTER);

    unsigned place = position_places[SIM_FIELD(lane->draw, SPI_BARYC_CNTL, POS_FLOAT_LOCATION)];
    if (which <= INPUT_Y)
        return lane->places[place][which - INPUT_X] -
               (SIM_FIELD(lane->draw, SPI_BARYC_CNTL, POS_FLOAT_ULC) ? 0.5 : 0);
    return which == INPUT_Z ? varying(lane, SIM_VARYING_Z, place)
                            : 1 / varying(lane, SIM_VARYING_ONE_OVER_W, place);
}

static uint32_t input_bits(const invocation *lane, input which, unsigned part)
{
    switch (which) {
    case INPUT_FRONT_FACE:
        if (SIM_FIELD(lane->draw, SPI_BARYC_CNTL, FRONT_FACE_ALL_BITS))
            return lane->shape->front;
        return sim_texel_bits(lane->shape->front ? 1 : -1);
    case INPUT_ANCILLARY:
        return lane->shape->layer << 16 | lane->sample << 8 | lane->draw->primitive_kind;
    case INPUT_COVERAGE: return lane->coverage;
    case INPUT_FIXED_POSITION: return lane->y << 16 | lane->x;
    default: return sim_texel_bits((float)float_input(lane, which, part));
    }
}

/* An input that has an address and is not enabled keeps its registers, which hold no number. */
static void write_inputs(const invocation *lane, sim_stage_wave *wave, uint32_t index)
{
    uint32_t enabled = sim_context_register(lane->draw, SPI_PS_INPUT_ENA);
    uint32_t next = 0;
    for (uint32_t rest = sim_context_register(lane->draw, SPI_PS_INPUT_ADDR) & bit_mask(INPUTS);
         rest; rest &= rest - 1) {
        input which = lowest_bit(rest);
        for (unsigned part = 0; part < input_registers[which]; part++)
            wave->vgprs[next++][index] =
                enabled >> which & 1 ? input_bits(lane, which, part) : UINT32_MAX;
    }
    wave->vgpr_count = next;
}

/* ---- Filling waves ---- */

static uint32_t *parameter_at(sim_pixel_wave *wave, uint32_t attribute, uint32_t primitives,
                              uint32_t primitive)
{
    return wave->parameters + (attribute * primitives + primitive) * SIM_PARAMETER_DWORDS;
}

/* Returns the index of a wave with room for a quad of the current primitive. */
static uint32_t open_wave(sim_graphics *graphics)
{
    const sim_draw *draw = graphics->draw;
    uint32_t capacity = draw->pixel_stage.wave32 ? SIM_WAVE_QUADS / 2 : SIM_WAVE_QUADS;
    if (!graphics->wave_count ||
        graphics->pixel_waves[graphics->wave_count - 1].quad_count == capacity) {
        if (graphics->wave_count == SIM_BATCH_WAVES)
            sim_pixel_flush(graphics);
        sim_pixel_wave *fresh = &graphics->pixel_waves[graphics->wave_count];
        fresh->quad_count = fresh->primitive_count = fresh->new_primitives = 0;
        graphics->waves[graphics->wave_count++].exec = 0;
    }

    sim_pixel_wave *wave = &graphics->pixel_waves[graphics->wave_count - 1];
    if (!wave->quad_count || wave->last_primitive != graphics->primitive_number) {
        for (uint32_t i = 0; i < SIM_FIELD(draw, SPI_PS_IN_CONTROL, NUM_INTERP); i++)
            memcpy(parameter_at(wave, i, SIM_WAVE_QUADS, wave->primitive_count),
                   graphics->parameters[i], sizeof(graphics->parameters[i]));
        wave->primitive_count++;
        wave->new_primitives |= 1u << wave->quad_count;
        wave->last_primitive = graphics->primitive_number;
    }
    return graphics->wave_count - 1;
}

/* Of n invocations for a pixel, each shades every nth sample, yet sees the whole coverage. */
static void add_invocations(sim_graphics *graphics, const sim_shape *shape, const sim_quad *quad,
                            const uint8_t coverage[4], uint32_t sample)
{
    const sim_sampling *sampling = &graphics->sampling;
    uint32_t own = (uint32_t)(0xff / bit_mask(sampling->invocations)) << sample;
    if (!((quad->samples[0] | quad->samples[1] | quad->samples[2] | quad->samples[3]) & own))
        return;

    uint32_t index = open_wave(graphics);
    sim_stage_wave *wave = &graphics->waves[index];
    uint32_t slot = graphics->pixel_waves[index].quad_count++;
    sim_quad *kept = &graphics->pixel_waves[index].quads[slot];
    *kept = *quad;
    for (uint32_t pixel = 0; pixel < 4; pixel++) {
        invocation lane = {graphics->draw,      shape,  quad->x + pixel % 2,
                           quad->y + pixel / 2, sample, coverage[pixel]};
        find_places(sampling, pixel, &lane);
        write_inputs(&lane, wave, 4 * slot + pixel);
        kept->samples[pixel] &= own;
        wave->exec |= (uint64_t)(kept->samples[pixel] != 0) << (4 * slot + pixel);
    }
}

void sim_pixel_quad(sim_graphics *graphics, const sim_shape *shape, sim_quad *quad)
{
    uint8_t coverage[4];
    memcpy(coverage, quad->samples, sizeof(coverage));
    for (uint32_t pixel = 0; graphics->tests_early && pixel < 4; pixel++) {
        sim_depth_test(graphics, quad, pixel, no_stencil_export);
        graphics->counts.passed_samples += count_bits(quad->samples[pixel]);
    }
    if (SIM_FIELD(graphics->draw, DB_SHADER_CONTROL, PRE_SHADER_DEPTH_COVERAGE_ENABLE))
        memcpy(coverage, quad->samples, sizeof(coverage));
    for (uint32_t i = 0; graphics->runs_shader && i < graphics->sampling.invocations; i++)
        add_invocations(graphics, shape, quad, coverage, i);
}

/* Closes the gaps between attributes, now that the number of primitives is known. */
static void close_wave(const sim_draw *draw, sim_pixel_wave *pixels, sim_stage_wave *wave)
{
    uint32_t attributes = SIM_FIELD(draw, SPI_PS_IN_CONTROL, NUM_INTERP);
    uint32_t dwords = pixels->primitive_count * SIM_PARAMETER_DWORDS;
    for (uint32_t i = 1; i < attributes; i++)
        memmove(parameter_at(pixels, i, pixels->primitive_count, 0),
                parameter_at(pixels, i, SIM_WAVE_QUADS, 0), dwords * sizeof(uint32_t));
    wave->parameters = pixels->parameters;
    wave->parameter_dwords = attributes * dwords;

    memcpy(wave->sgprs, draw->user_sgprs, draw->user_sgpr_count * sizeof(uint32_t));
    wave->sgprs[draw->user_sgpr_count] = pixels->new_primitives >> 1 << 16;
    wave->sgpr_count = draw->user_sgpr_count + 1;
}

/* ---- Retiring pixels ---- */

/* The share of the samples that alpha gives, dithered by the pixel's place in its quad. */
static uint32_t alpha_mask(const sim_graphics *graphics, uint32_t pixel, uint32_t alpha)
{
    uint32_t dither = sim_context_register(graphics->draw, DB_ALPHA_TO_MASK) >> (8 + 2 * pixel) & 3;
    double share = fmin(fmax(sim_texel_float(alpha), 0), 1);
    return (uint32_t)bit_mask((unsigned)(share * graphics->sampling.count + (dither + 0.5) / 4));
}

/* The depth export holds depth, stencil, the sample mask and alpha, in that order. */
static sim_stencil_values apply_exports(const sim_graphics *graphics, const sim_stage_wave *wave,
                                        uint32_t lane, sim_quad *quad)
{
    const sim_draw *draw = graphics->draw;
    uint32_t pixel = lane % 4;
    sim_texel values = sim_unpack_export(&wave->exports[SIM_EXPORT_DEPTH], lane,
                                         SIM_FIELD(draw, SPI_SHADER_Z_FORMAT, Z_EXPORT_FORMAT));
    for (uint32_t i = 0; SIM_FIELD(draw, DB_SHADER_CONTROL, Z_EXPORT_ENABLE) && i < SIM_MAX_SAMPLES;
         i++)
        quad->depths[pixel][i] = sim_texel_float(values.bits[0]);
    if (SIM_FIELD(draw, DB_SHADER_CONTROL, MASK_EXPORT_ENABLE))
        quad->samples[pixel] &= values.bits[2];

    if (uses_alpha_to_mask(draw)) {
        sim_texel source = values;
        if (!SIM_FIELD(draw, DB_SHADER_CONTROL, COVERAGE_TO_MASK_ENABLE))
            source = sim_unpack_export(&wave->exports[SIM_EXPORT_COLOR], lane,
                                       sim_color_export_format(draw, 0));
        quad->samples[pixel] &= alpha_mask(graphics, pixel, source.bits[3]);
    }

    sim_stencil_values stencil = no_stencil_export;
    if (SIM_FIELD(draw, DB_SHADER_CONTROL, STENCIL_TEST_VAL_EXPORT_ENABLE))
        stencil.test = (int)(values.bits[1] & 0xff);
    if (SIM_FIELD(draw, DB_SHADER_CONTROL, STENCIL_OP_VAL_EXPORT_ENABLE))
        stencil.operand = (int)(values.bits[1] >> 8 & 0xff);
    return stencil;
}

static void retire_wave(sim_graphics *graphics, sim_pixel_wave *pixels, const sim_stage_wave *wave)
{
    graphics->counts.pixel_invocations += count_bits(wave->exec);
    bool kills = SIM_FIELD(graphics->draw, DB_SHADER_CONTROL, KILL_ENABLE);
    for (uint64_t rest = wave->exec & (kills ? wave->live : UINT64_MAX); rest; rest &= rest - 1) {
        uint32_t lane = lowest_bit(rest);
        sim_quad *quad = &pixels->quads[lane / 4];
        sim_stencil_values stencil = apply_exports(graphics, wave, lane, quad);
        if (!graphics->tests_early) {
            sim_depth_test(graphics, quad, lane % 4, stencil);
            graphics->counts.passed_samples += count_bits(quad->samples[lane % 4]);
        }
        sim_color_write(graphics, wave, lane, quad);
    }
}

void sim_pixel_flush(sim_graphics *graphics)
{
    const sim_draw *draw = graphics->draw;
    uint32_t count = graphics->wave_count;
    graphics->wave_count = 0;
    for (uint32_t i = 0; i < count; i++)
        close_wave(draw, &graphics->pixel_waves[i], &graphics->waves[i]);
    if (count && !sim_engine_run_stage(draw->engine, &draw->pixel_stage, graphics->waves, count, 1))
        draw->stop(draw->owner, NULL);
    for (uint32_t i = 0; i < count; i++)
        retire_wave(graphics, &graphics->pixel_waves[i], &graphics->waves[i]);
}
