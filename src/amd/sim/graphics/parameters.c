/* A primitive's parameters as a pixel wave reads them: the first vertex's value and the two
 * differences from it (RDNA3 manual, section 12.2). SPI_PS_INPUT_CNTL says where each comes from.
 */
#include "amd/sim/graphics/pipeline.h"

/* In OFFSET: take the default value; or with FLAT_SHADE, pass the three vertices as they are. */
enum { SPECIAL_OFFSET = 0x20 };
enum { SPRITE_ZERO, SPRITE_ONE, SPRITE_S, SPRITE_T, SPRITE_NONE };

static uint32_t difference(uint32_t value, uint32_t base, bool halves)
{
    static const sim_format half = {2, {16}, SIM_NUMBER_FLOAT};
    if (!halves)
        return sim_texel_bits(sim_texel_float(value) - sim_texel_float(base));

    uint32_t packed = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        uint32_t wide = difference(sim_texel_from_half((uint16_t)(value >> shift)),
                                   sim_texel_from_half((uint16_t)(base >> shift)), false);
        packed |= (uint32_t)sim_format_narrow(&half, wide) << shift;
    }
    return packed;
}

static void load_from_vertices(const sim_draw *draw, const sim_primitive *primitive,
                               uint32_t control, uint32_t *out)
{
    uint32_t offset = amd_get(control, SPI_PS_INPUT_CNTL_0_OFFSET);
    uint32_t index = offset % SPECIAL_OFFSET;
    bool flat = amd_get(control, SPI_PS_INPUT_CNTL_0_FLAT_SHADE);
    bool halves = amd_get(control, SPI_PS_INPUT_CNTL_0_FP16_INTERP_MODE);
    if (index >= draw->parameter_count)
        return;
    if (flat && !(offset & SPECIAL_OFFSET) &&
        SIM_FIELD(draw, SPI_INTERP_CONTROL_0, FLAT_SHADE_ENA)) {
        memcpy(out, sim_provoking_vertex(draw, primitive)->parameters[index], 4 * sizeof(*out));
        return;
    }

    for (uint32_t i = 0; i < 4 * sim_vertex_count(draw); i++) {
        uint32_t value = primitive->vertices[i / 4]->parameters[index][i % 4];
        out[i] = i < 4 || offset & SPECIAL_OFFSET ? value : difference(value, out[i % 4], halves);
    }
}

/* The high bit of DEFAULT_VAL gives x, y and z, and the low bit w. */
static void load_default(uint32_t control, uint32_t *out)
{
    uint32_t choice = amd_get(control, SPI_PS_INPUT_CNTL_0_DEFAULT_VAL);
    for (unsigned i = 0; i < 4; i++)
        out[i] = sim_texel_bits((float)(i < 3 ? choice >> 1 : choice & 1));
}

static void load_sprite(const sim_draw *draw, uint32_t *out)
{
    const uint32_t choices[4] = {SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_X),
                                 SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Y),
                                 SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Z),
                                 SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_W)};
    bool top_is_one = SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_TOP_1);
    for (unsigned i = 0; i < 4; i++) {
        if (choices[i] >= SPRITE_NONE)
            continue;
        bool is_t = choices[i] == SPRITE_T;
        out[i] = sim_texel_bits(choices[i] == SPRITE_ONE || (is_t && top_is_one));
        out[4 + i] = sim_texel_bits(choices[i] == SPRITE_S);
        out[8 + i] = is_t ? sim_texel_bits(top_is_one ? -1 : 1) : 0;
    }
}

void sim_load_parameters(sim_graphics *graphics, const sim_primitive *primitive)
{
    const sim_draw *draw = graphics->draw;
    bool sprites =
        draw->primitive_kind == SIM_POINTS && SIM_FIELD(draw, SPI_INTERP_CONTROL_0, PNT_SPRITE_ENA);
    for (uint32_t i = 0; i < SIM_FIELD(draw, SPI_PS_IN_CONTROL, NUM_INTERP); i++) {
        uint32_t control = sim_context_register(draw, SPI_PS_INPUT_CNTL_0 + 4 * i);
        uint32_t *out = memset(graphics->parameters[i], 0, sizeof(graphics->parameters[i]));
        if (amd_get(control, SPI_PS_INPUT_CNTL_0_OFFSET) & SPECIAL_OFFSET &&
            !amd_get(control, SPI_PS_INPUT_CNTL_0_FLAT_SHADE))
            load_default(control, out);
        else
            load_from_vertices(draw, primitive, control, out);
        if (sprites && amd_get(control, SPI_PS_INPUT_CNTL_0_PT_SPRITE_TEX))
            load_sprite(draw, out);
    }
}
