/* Buffer instructions: descriptors, addresses and range checks (manual, chapter 9). A raw buffer
 * takes the fast path; any other is served lane by lane. */
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/checks.h"

typedef enum range_check {
    RANGE_STRUCTURED,
    RANGE_BY_INDEX,
    RANGE_UNCHECKED,
    RANGE_RAW,
} range_check;

/* What differs between the descriptors of the generations. */
static const struct {
    uint8_t format_bits;
    uint8_t swizzle_bytes[4]; /* by the top two bits of word 1 */
} layouts[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {6, {0, 4, 8, 16}},
    [AMD_GFX10_3] = {7, {0, 0, 4, 4}},
};

unsigned sim_buffer_format_bits(amd_generation generation)
{
    return layouts[generation].format_bits;
}

typedef struct buffer {
    uint64_t base; /* with the scalar offset */
    uint64_t raw_limit;
    uint32_t stride, records;
    uint32_t swizzle_bytes, swizzle_indices; /* the first is 0 if it is not swizzled */
    uint16_t selects;
    uint8_t format;
    range_check check;
    bool adds_lane, is_bound;
} buffer;

static ALWAYS_INLINE buffer read_descriptor(const sim_wave *wave, const sim_access *access)
{
    const uint32_t *words = sim_source(wave, access->base);
    uint32_t scalar_offset = *sim_source(wave, access->scalar_offset);
    buffer b = {
        .base = (sim_pair(words) & SIM_ADDRESS_MASK) + scalar_offset,
        .raw_limit = words[2] - MIN(words[2], scalar_offset),
        .stride = words[1] >> 16 & 0x3fff,
        .records = words[2],
        .swizzle_bytes = layouts[access->generation].swizzle_bytes[words[1] >> 30],
        .swizzle_indices = 8U << (words[3] >> 21 & 3),
        .selects = words[3] & 0xfff,
        .format = words[3] >> 12 & bit_mask(layouts[access->generation].format_bits),
        .check = words[3] >> 28 & 3,
        .adds_lane = words[3] >> 23 & 1,
    };
    b.is_bound = (b.format || b.adds_lane) && words[3] >> 30 == 0;
    return b;
}

/* How many bytes from `offset` on are in range. */
static uint64_t room_at(const buffer *b, uint32_t index, uint32_t offset)
{
    bool is_raw = b->check == RANGE_RAW && !(b->swizzle_bytes && b->stride);
    if (!b->is_bound)
        return 0;
    if (is_raw)
        return b->raw_limit - MIN(b->raw_limit, offset);
    if (b->check == RANGE_UNCHECKED ? b->records == 0 : index >= b->records)
        return 0;
    if (b->check == RANGE_UNCHECKED || b->check == RANGE_BY_INDEX)
        return UINT64_MAX;
    return b->stride - MIN(b->stride, offset);
}

/* Where only the start of an element is checked, the last one may reach past the end. */
static ALWAYS_INLINE uint64_t with_overhang(const sim_access *access, uint64_t room, uint32_t size)
{
    bool is_whole = access->use == SIM_USE_ATOMIC || access->format.count;
    return access->checks_start && room && room < UINT64_MAX
               ? room + (is_whole ? size : MIN(size, 4)) - 1
               : room;
}

static uint64_t address_of(const buffer *b, uint32_t index, uint32_t offset)
{
    if (!b->swizzle_bytes)
        return b->base + (uint64_t)index * b->stride + offset;
    uint32_t within = offset % b->swizzle_bytes;
    uint64_t tile = (uint64_t)(index / b->swizzle_indices) * b->stride + offset - within;
    return b->base + tile * b->swizzle_indices + index % b->swizzle_indices * b->swizzle_bytes +
           within;
}

static sim_buffer_format format_of(const sim_access *access, const buffer *b)
{
    sim_buffer_format format = access->format;
    if (access->instruction->decoded.encoding == ISA_ENC_MUBUF) {
        format.format = b->format;
        format.selects = b->selects;
    }
    return format;
}

/* The registers hold one component each, even with d16. */
static void serve_formatted(sim_wave *wave, const sim_access *access, const buffer *b,
                            unsigned lane, uint64_t address, uint64_t room)
{
    sim_buffer_format format = format_of(access, b);
    uint32_t size = sim_buffer_element_bytes(format), components[4];
    uint8_t element[SIM_TEXTURE_MAX_ELEMENT_BYTES];
    bool is_inside = size && with_overhang(access, room, size) >= size;

    if (access->use == SIM_USE_WRITE && is_inside) {
        sim_get_lane(wave, access->data, lane, components, format.count);
        sim_buffer_store_format(format, components, element);
    }
    if (is_inside)
        sim_copy_memory(wave, access, address, element, size);
    if (access->use != SIM_USE_WRITE) {
        sim_buffer_load_format(format, is_inside ? element : NULL, components);
        sim_set_lane(wave, access->result, lane, components, format.count);
    }
}

/* A swizzled buffer that adds the lane to its index is how LLVM reaches scratch on GFX10. */
static NOINLINE void serve_each_lane(sim_wave *wave, const sim_access *given)
{
    const buffer b = read_descriptor(wave, given);
    sim_access copy = *given, *access = &copy;
    copy.is_private = b.adds_lane && b.swizzle_bytes;
    const uint32_t *indices = sim_source(wave, access->index);
    const uint32_t *offsets = sim_source(wave, access->address);
    if (b.swizzle_bytes && access->bytes > b.swizzle_bytes && b.is_bound)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "illegal-instruction",
                      "the access is larger than an element of the swizzled buffer");

    /* Only the attribute ring has swizzled elements of four dwords. */
    if (wave->checks && b.swizzle_bytes == SIM_MAX_ACCESS_BYTES && access->use == SIM_USE_WRITE)
        wave->checks->attribute_stores = wave->checks->issued[SIM_STORES];

    for (uint64_t rest = sim_exec(wave); rest;) {
        unsigned lane = sim_take_bit(&rest);
        uint32_t index = indices[lane] + (b.adds_lane ? lane : 0);
        uint32_t offset = offsets[lane] + (uint32_t)access->offset;
        uint64_t address = address_of(&b, index, offset), room = room_at(&b, index, offset);
        if (access->format.count) {
            serve_formatted(wave, access, &b, lane, address, room);
            continue;
        }
        room = with_overhang(access, room, access->bytes);
        sim_lane_in_memory(wave, access, lane, address,
                           room >= access->bytes ? access->bytes : (uint32_t)room & ~3U);
    }
}

static bool is_plain(const buffer *b, const sim_access *access)
{
    return b->check == RANGE_RAW && !b->stride && !b->swizzle_bytes && !access->format.count;
}

static void locate_in_plain_buffer(const sim_wave *wave, const sim_access *access, const buffer *b,
                                   sim_buffer_places *places)
{
    const sim_transfer window = {.offsets = sim_source(wave, access->address),
                                 .bias = (uint32_t)access->offset,
                                 .extent = (uint32_t)b->raw_limit - access->bytes,
                                 .lanes = wave->lanes};
    if (b->raw_limit >= access->bytes)
        places->inside = wave->worker->transfers->inside(&window, sim_exec(wave));
    const uint64_t base = b->base;
    for (size_t first = 0; first < window.lanes; first += 32)
        for (size_t i = 0; i < 32; i++)
            places->addresses[first + i] =
                base + (uint32_t)(window.offsets[first + i] + window.bias);
}

bool sim_locate_in_buffer(const sim_wave *wave, const sim_access *access, sim_buffer_places *places)
{
    const buffer b = read_descriptor(wave, access);
    if (!b.is_bound || (b.adds_lane && b.swizzle_bytes))
        return false;
    places->start = sim_pair(sim_source(wave, access->base)) & SIM_ADDRESS_MASK;
    places->size_bytes = (uint64_t)b.records * (b.check == RANGE_RAW ? 1 : MAX(b.stride, 1));
    places->inside = 0;
    places->bytes =
        access->format.count ? sim_buffer_element_bytes(format_of(access, &b)) : access->bytes;
    if (is_plain(&b, access)) {
        locate_in_plain_buffer(wave, access, &b, places);
        return true;
    }
    for (uint64_t rest = sim_exec(wave); rest;) {
        unsigned lane = sim_take_bit(&rest);
        uint32_t index = sim_source(wave, access->index)[lane] + (b.adds_lane ? lane : 0);
        uint32_t offset = sim_source(wave, access->address)[lane] + (uint32_t)access->offset;
        places->addresses[lane] = address_of(&b, index, offset);
        places->inside |= (uint64_t)(room_at(&b, index, offset) >= places->bytes) << lane;
    }
    return places->bytes;
}

void sim_run_buffer(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    const buffer b = read_descriptor(wave, access);
    if (is_plain(&b, access))
        sim_serve_memory(wave, access, b.base, (uint32_t)access->offset,
                         b.is_bound ? with_overhang(access, b.raw_limit, access->bytes) : 0,
                         sim_exec(wave));
    else
        serve_each_lane(wave, access);
}
