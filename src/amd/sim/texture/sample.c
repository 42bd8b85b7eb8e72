/* Sampling and gathering, after the texel equations of the Vulkan specification.
 *
 * Positions and levels of detail keep 8 fractional bits, the precision that AMD's drivers report;
 * weights are then applied in binary64 and rounded once. A texel of zero weight is not read. */
#include "amd/sim/texture/sample.h"

#include <math.h>

#include "amd/sim/texture/compressed.h"

enum { SUBTEXELS = 256, BORDER = -1, FACES = 6 };

/* NaN gives `low`. */
static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static double to_subtexels(double value)
{
    return nearbyint(value * SUBTEXELS) / SUBTEXELS;
}

/* ---- Single texels ---- */

/* The texel that `index` stands for along an axis of `size` texels, or BORDER. */
static int64_t wrap_index(sim_wrap wrap, int64_t index, int64_t size)
{
    if (wrap == SIM_WRAP_REPEAT || wrap == SIM_WRAP_MIRROR) {
        int64_t period = wrap == SIM_WRAP_MIRROR ? 2 * size : size;
        index = (index % period + period) % period;
        return index < size ? index : period - 1 - index;
    }

    bool mirrors_once = wrap & 1;
    if (mirrors_once && index < 0)
        index = -1 - index;
    if (wrap == SIM_WRAP_EDGE || wrap == SIM_WRAP_MIRROR_ONCE_EDGE)
        return MIN(MAX(index, 0), size - 1);
    return index >= 0 && index < size ? index : BORDER;
}

static sim_texel border_channels(const sim_lookup *lookup)
{
    static const uint8_t swizzles[6][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0},
                                           {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}};
    const sim_texture_memory *memory = lookup->memory;
    sim_border border = lookup->sampler->border;
    uint32_t color[4] = {0};
    if (border == SIM_BORDER_TABLE) {
        uint64_t offset = lookup->sampler->border_index * sizeof(color);
        memory->load(memory->context, lookup->lane,
                     (memory->border_color_address + offset) & bit_mask(48), color, sizeof(color));
    } else if (border != SIM_BORDER_TRANSPARENT_BLACK) {
        for (unsigned i = border == SIM_BORDER_OPAQUE_WHITE ? 0 : 3; i < 4; i++)
            color[i] = sim_format_one(lookup->view->format);
    }

    sim_texel channels;
    for (unsigned i = 0; i < 4; i++)
        channels.bits[i] = color[swizzles[lookup->view->border_swizzle][i]];
    return channels;
}

/* A position outside the view, as when a cube has fewer than six slices, reads zero. */
static sim_texel load_channels(const sim_lookup *lookup, uint32_t level, const uint32_t position[3])
{
    uint64_t address;
    if (!sim_view_locate(lookup->view, level, position, 0, &address))
        return (sim_texel){0};

    sim_format format = *lookup->view->format;
    if (lookup->sampler->force_degamma && format.kind == SIM_NUMBER_UNORM && format.bits[0] == 8)
        format.kind = SIM_NUMBER_SRGB;
    if (lookup->sampler->skip_degamma && format.kind == SIM_NUMBER_SRGB)
        format.kind = SIM_NUMBER_UNORM;

    uint8_t element[SIM_TEXTURE_MAX_ELEMENT_BYTES];
    lookup->memory->load(lookup->memory->context, lookup->lane, address, element, format.bytes);
    return sim_format_decode_at(&format, element, position[0], position[1]);
}

static bool passes_comparison(const sim_lookup *lookup, double depth)
{
    sim_number_kind kind = lookup->view->format->kind;
    double reference = lookup->reference;
    if (kind == SIM_NUMBER_UNORM || kind == SIM_NUMBER_FLOAT_CLAMP)
        reference = clamp(reference, 0, 1);

    uint32_t passing = lookup->sampler->compare;
    if (isunordered(reference, depth))
        return passing & SIM_COMPARE_LESS && passing & SIM_COMPARE_GREATER;
    if (reference == depth)
        return passing & SIM_COMPARE_EQUAL;
    return passing & (reference < depth ? SIM_COMPARE_LESS : SIM_COMPARE_GREATER);
}

/* Sampling flushes denormals, which loading does not (RDNA3 manual, section 10.4). */
static sim_texel condition(const sim_lookup *lookup, sim_texel channels)
{
    for (unsigned i = 0; i < 4 && !sim_format_is_integer(lookup->view->format); i++) {
        if (!(channels.bits[i] & 0x7f800000))
            channels.bits[i] &= 0x80000000;
    }
    if (!lookup->compares)
        return channels;

    uint32_t passed = sim_texel_bits(passes_comparison(lookup, sim_texel_float(channels.bits[0])));
    return (sim_texel){{passed, passed, passed, passed}};
}

/* ---- Combining texels ---- */

typedef struct accumulator {
    sim_reduction reduction;
    uint32_t count;
    sim_texel first; /* the result while it is the only texel, which keeps integers whole */
    double values[4];
} accumulator;

static void accumulate(accumulator *sum, sim_texel channels, double weight)
{
    for (unsigned i = 0; i < 4; i++) {
        double value = sim_texel_float(channels.bits[i]);
        if (sum->reduction == SIM_REDUCE_BLEND)
            sum->values[i] += value * weight;
        else if (!sum->count)
            sum->values[i] = value;
        else
            sum->values[i] =
                (sum->reduction == SIM_REDUCE_MIN ? fmin : fmax)(sum->values[i], value);
    }
    if (!sum->count++)
        sum->first = channels;
}

static sim_texel total(const accumulator *sum)
{
    sim_texel channels = sum->first;
    for (unsigned i = 0; i < 4 && sum->count > 1; i++)
        channels.bits[i] = sim_texel_bits((float)sum->values[i]);
    return channels;
}

/* ---- Cubes ---- */

/* For +X, -X, +Y, -Y, +Z, -Z: the axis of space along which s and t run, and in which sense. */
static const struct {
    uint8_t axis;
    int8_t sign;
} face_frames[FACES][2] = {
    {{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}},
    {{0, 1}, {2, -1}},  {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}},
};

static uint32_t packed_slice(double slice)
{
    return (uint32_t)clamp(nearbyint(slice), 0, 1 << 24);
}

static uint32_t face_of(double slice)
{
    return MIN(packed_slice(slice) % 8, FACES - 1);
}

void sim_cube_carry_over(double coordinates[2], double from_slice, double to_slice)
{
    uint32_t from = face_of(from_slice), to = face_of(to_slice);
    double point[3];
    point[from / 2] = from & 1 ? -0.5 : 0.5;
    for (unsigned i = 0; i < 2; i++)
        point[face_frames[from][i].axis] = face_frames[from][i].sign * (coordinates[i] - 1.5);

    double scale = 0.5 / fmax(fabs(point[to / 2]), 0x1p-24);
    for (unsigned i = 0; i < 2; i++)
        coordinates[i] = 1.5 + face_frames[to][i].sign * point[face_frames[to][i].axis] * scale;
}

/* Reads (s, t), which lies on the face in `slice` or past one of its edges. Texel centres are the
 * odd or even integers inside a cube from -size to size; the largest coordinate names the face. */
static sim_texel load_across_edge(const sim_lookup *lookup, uint32_t level, int64_t size,
                                  uint32_t slice, int64_t s, int64_t t)
{
    uint32_t face = slice % FACES;
    int64_t point[3], on_face[2] = {s, t};
    point[face / 2] = face & 1 ? -size : size;
    for (unsigned i = 0; i < 2; i++)
        point[face_frames[face][i].axis] = face_frames[face][i].sign * (2 * on_face[i] + 1 - size);

    for (unsigned axis = 0; axis < 3; axis++) {
        if (point[axis] > size || point[axis] < -size)
            face = 2 * axis + (point[axis] < 0);
    }

    uint32_t position[3] = {[2] = slice - slice % FACES + face};
    for (unsigned i = 0; i < 2; i++) {
        int64_t along = face_frames[face][i].sign * point[face_frames[face][i].axis];
        position[i] = (uint32_t)wrap_index(SIM_WRAP_EDGE, (along + size - 1) / 2, size);
    }
    return condition(lookup, load_channels(lookup, level, position));
}

/* Past a corner lies no texel: it is made of the three that meet there. */
static sim_texel fetch_seamless(const sim_lookup *lookup, uint32_t level, int64_t size,
                                uint32_t slice, const int64_t index[3])
{
    int64_t s = wrap_index(SIM_WRAP_EDGE, index[0], size);
    int64_t t = wrap_index(SIM_WRAP_EDGE, index[1], size);
    if (s == index[0] || t == index[1])
        return load_across_edge(lookup, level, size, slice, index[0], index[1]);
    if (sim_format_is_integer(lookup->view->format))
        return load_across_edge(lookup, level, size, slice, s, t);

    accumulator sum = {lookup->sampler->reduction};
    accumulate(&sum, load_across_edge(lookup, level, size, slice, s, t), 1.0 / 3);
    accumulate(&sum, load_across_edge(lookup, level, size, slice, index[0], t), 1.0 / 3);
    accumulate(&sum, load_across_edge(lookup, level, size, slice, s, index[1]), 1.0 / 3);
    return total(&sum);
}

/* ---- One level ---- */

/* The 2 x 2 x 2 texels around a position. */
typedef struct footprint {
    uint32_t level;
    uint32_t extent[3];
    uint32_t slice;
    int64_t first[3];
    double fraction[3]; /* the weight of the second texel along each axis */
} footprint;

static uint32_t select_slice(const sim_lookup *lookup, uint32_t slices)
{
    if (!lookup->cube)
        return (uint32_t)clamp(nearbyint(lookup->slice), 0, slices - 1);

    uint32_t last_cube = MAX(slices / FACES, 1) - 1;
    return MIN(packed_slice(lookup->slice) / 8, last_cube) * FACES + face_of(lookup->slice);
}

static bool is_seamless(const sim_lookup *lookup)
{
    return lookup->cube && lookup->sampler->seamless;
}

static double texel_position(const sim_lookup *lookup, unsigned axis, double coordinate,
                             double size)
{
    double position = lookup->cube ? coordinate - 1 : coordinate;
    if (!lookup->sampler->unnormalized)
        position *= size;
    position = isnan(position) ? 0 : clamp(position, -0x1p40, 0x1p40) + lookup->offsets[axis];

    sim_wrap wrap = lookup->sampler->wrap[axis];
    if (is_seamless(lookup) || wrap == SIM_WRAP_HALF_BORDER)
        return clamp(position, 0, size);
    return wrap == SIM_WRAP_MIRROR_ONCE_HALF_BORDER ? clamp(position, -size, size) : position;
}

static footprint place_footprint(const sim_lookup *lookup, uint32_t level,
                                 const double coordinates[3], const sim_filter filters[3])
{
    footprint print = {level};
    sim_view_extent(lookup->view, level, print.extent);
    print.slice = select_slice(lookup, print.extent[2]);

    for (unsigned axis = 0; axis < lookup->axes; axis++) {
        double position = texel_position(lookup, axis, coordinates[axis], print.extent[axis]);
        bool linear = filters[axis] == SIM_FILTER_LINEAR;
        if (linear || !lookup->sampler->truncate)
            position = to_subtexels(position);
        if (linear)
            position -= 0.5;
        else if (is_seamless(lookup))
            position = fmin(position, print.extent[axis] - 1);

        print.first[axis] = (int64_t)floor(position);
        print.fraction[axis] = linear ? position - floor(position) : 0;
    }
    return print;
}

/* The texel at a step of (x, y, z) from the footprint's first. */
static sim_texel fetch(const sim_lookup *lookup, const footprint *print, int x, int y, int z)
{
    int64_t index[3] = {print->first[0] + x, print->first[1] + y, print->first[2] + z};
    if (is_seamless(lookup))
        return fetch_seamless(lookup, print->level, print->extent[0], print->slice, index);

    uint32_t position[3] = {[2] = print->slice};
    for (unsigned axis = 0; axis < lookup->axes; axis++) {
        int64_t wrapped = wrap_index(lookup->sampler->wrap[axis], index[axis], print->extent[axis]);
        if (wrapped == BORDER)
            return condition(lookup, border_channels(lookup));
        position[axis] = (uint32_t)wrapped;
    }
    return condition(lookup, load_channels(lookup, print->level, position));
}

static void filter_footprint(const sim_lookup *lookup, const footprint *print, double weight,
                             accumulator *sum)
{
    for (int corner = 0; corner < 1 << lookup->axes; corner++) {
        double share = weight;
        for (unsigned axis = 0; axis < lookup->axes; axis++)
            share *= corner >> axis & 1 ? print->fraction[axis] : 1 - print->fraction[axis];
        if (share > 0)
            accumulate(sum, fetch(lookup, print, corner & 1, corner >> 1 & 1, corner >> 2), share);
    }
}

/* ---- Level of detail ---- */

typedef struct detail {
    double raw;         /* before clamping */
    double level;       /* within the view; whole unless two levels are blended */
    bool minifies;      /* which of the two filters applies */
    uint32_t taps;      /* footprints along the longer gradient */
    const double *line; /* that gradient */
} detail;

static double gradient_length(const sim_lookup *lookup, const double gradient[3])
{
    uint32_t extent[3];
    sim_view_extent(lookup->view, 0, extent);
    double square = 0;
    for (unsigned axis = 0; axis < lookup->axes; axis++) {
        double texels = gradient[axis] * (lookup->sampler->unnormalized ? 1 : extent[axis]);
        square += texels * texels;
    }
    return sqrt(square);
}

/* Integer texels are never blended. */
static detail choose_detail(const sim_lookup *lookup, bool blends)
{
    const sim_sampler *sampler = lookup->sampler;
    detail chosen = {.raw = lookup->lod + sampler->bias, .taps = 1};
    if (lookup->has_gradients) {
        double along_x = gradient_length(lookup, lookup->gradients[0]);
        double along_y = gradient_length(lookup, lookup->gradients[1]);
        double longer = fmax(along_x, along_y);
        double ratio = ceil(longer / fmax(fmin(along_x, along_y), 1));
        chosen.taps = (uint32_t)clamp(ratio, 1, blends ? sampler->max_anisotropy : 1);
        chosen.line = lookup->gradients[along_y > along_x];
        chosen.raw += log2(longer / chosen.taps);
    }

    const sim_view *view = lookup->view;
    double lod = clamp(fmax(chosen.raw, lookup->min_lod), sampler->min_lod, sampler->max_lod);
    lod = to_subtexels(lod);
    chosen.minifies = lod > 0;
    if (sampler->mip_filter == SIM_FILTER_NONE)
        lod = 0;
    chosen.level = clamp(lod, fmax(view->min_level - view->base_level, 0), view->levels - 1);
    if (sampler->mip_filter != SIM_FILTER_LINEAR || !blends)
        chosen.level = floor(chosen.level + 0.5);
    return chosen;
}

/* ---- Whole lookups ---- */

sim_texel sim_lookup_sample(const sim_lookup *lookup)
{
    const sim_sampler *sampler = lookup->sampler;
    bool blends = !sim_format_is_integer(lookup->view->format);
    detail chosen = choose_detail(lookup, blends);

    sim_filter filters[3] = {SIM_FILTER_POINT, SIM_FILTER_POINT, SIM_FILTER_POINT};
    if (blends) {
        filters[0] = filters[1] = chosen.minifies ? sampler->minify : sampler->magnify;
        filters[2] = sampler->depth_filter == SIM_FILTER_NONE ? filters[0] : sampler->depth_filter;
    }

    accumulator sum = {sampler->reduction};
    uint32_t level = (uint32_t)chosen.level;
    double weights[2] = {1 - (chosen.level - level), chosen.level - level};
    for (uint32_t tap = 0; tap < chosen.taps; tap++) {
        double coordinates[3];
        memcpy(coordinates, lookup->coordinates, sizeof(coordinates));
        for (unsigned axis = 0; chosen.taps > 1 && axis < lookup->axes; axis++)
            coordinates[axis] += chosen.line[axis] * ((tap + 0.5) / chosen.taps - 0.5);

        for (unsigned i = 0; i < 2 && weights[i] > 0; i++) {
            footprint print = place_footprint(lookup, level + i, coordinates, filters);
            filter_footprint(lookup, &print, weights[i] / chosen.taps, &sum);
        }
    }
    return sim_format_select(lookup->view->format, lookup->view->selects, total(&sum));
}

sim_texel sim_lookup_gather(const sim_lookup *lookup, uint32_t component, bool row)
{
    static const int8_t steps[2][4][2] = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}},
                                          {{-1, 0}, {0, 0}, {1, 0}, {2, 0}}};
    const sim_filter filters[3] = {SIM_FILTER_LINEAR, row ? SIM_FILTER_POINT : SIM_FILTER_LINEAR};
    uint32_t level = (uint32_t)choose_detail(lookup, false).level;
    footprint print = place_footprint(lookup, level, lookup->coordinates, filters);

    const sim_view *view = lookup->view;
    sim_texel gathered;
    for (unsigned i = 0; i < 4; i++) {
        sim_texel channels = fetch(lookup, &print, steps[row][i][0], steps[row][i][1], 0);
        gathered.bits[i] = sim_format_select(view->format, view->selects, channels).bits[component];
    }
    return gathered;
}

sim_texel sim_lookup_lod(const sim_lookup *lookup)
{
    detail chosen = choose_detail(lookup, true);
    double raw = to_subtexels(clamp(chosen.raw, -32, 32));
    return (sim_texel){{sim_texel_bits((float)chosen.level), sim_texel_bits((float)raw)}};
}
