/* The data path of formatted buffer instructions (RDNA3 manual, section 9.3). */
#include "amd/sim/texture/format.h"
#include "amd/sim/texture/texture.h"

static const sim_format *layout_of(sim_buffer_format format)
{
    return sim_format_of(format.generation, format.format);
}

uint32_t sim_buffer_element_bytes(sim_buffer_format format)
{
    const sim_format *layout = layout_of(format);
    return layout ? layout->bytes : 0;
}

uint16_t sim_buffer_identity_selects(sim_buffer_format format)
{
    const sim_format *layout = layout_of(format);
    uint16_t selects = 0;
    for (unsigned i = 0; layout && i < 4 && layout->bits[i]; i++)
        selects |= (SIM_SELECT_X + i) << (3 * i);
    return selects;
}

void sim_buffer_load_format(sim_buffer_format format, const void *element, uint32_t *components)
{
    const sim_format *layout = layout_of(format);
    if (!layout) {
        memset(components, 0, format.count * sizeof(*components));
        return;
    }

    sim_texel channels = element ? sim_format_decode(layout, element) : (sim_texel){0};
    sim_texel texel = sim_format_select(layout, format.selects, channels);
    for (unsigned i = 0; i < format.count; i++)
        components[i] = format.d16 ? sim_format_narrow(layout, texel.bits[i]) : texel.bits[i];
}

void sim_buffer_store_format(sim_buffer_format format, const uint32_t *components, void *element)
{
    const sim_format *layout = layout_of(format);
    if (!layout)
        return;

    sim_texel texel = {0};
    for (unsigned i = 0; i < format.count; i++)
        texel.bits[i] =
            format.d16 ? sim_format_widen(layout, (uint16_t)components[i]) : components[i];
    sim_format_encode(layout, sim_format_unselect(format.selects, texel), element);
}
