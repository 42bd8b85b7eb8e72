/* The rig of the texture unit's tests. */
#include "rig.h"

struct rig rig;

void set_field(uint32_t *words, unsigned high, unsigned low, uint64_t value)
{
    for (unsigned bit = low; bit <= high; bit++, value >>= 1)
        words[bit / 32] = (words[bit / 32] & ~(1u << bit % 32)) | (value & 1) << bit % 32;
}

void rig_bind(rig_image image)
{
    memset(&rig, 0, sizeof(rig));
    rig.exec = 1;
    set_field(rig.resource, 39, 0, RIG_ADDRESS >> 8);
    set_field(rig.resource, 51, 48, image.levels - 1);
    set_field(rig.resource, 59, 52, image.format);
    set_field(rig.resource, 75, 62, image.width - 1);
    set_field(rig.resource, 91, 78, image.height - 1);
    set_field(rig.resource, 107, 96, image.selects);
    set_field(rig.resource, 115, 112, image.levels - 1);
    set_field(rig.resource, 127, 124, 8 + image.type);
    set_field(rig.resource, 140, 128, image.slices - 1);
}

static uint8_t *host_bytes(uint64_t address, uint32_t size)
{
    assert_in_range(address, RIG_ADDRESS, RIG_ADDRESS + RIG_BYTES - size);
    rig.accesses++;
    return rig.memory + (address - RIG_ADDRESS);
}

static void load(void *context, uint32_t lane, uint64_t address, void *bytes, uint32_t size)
{
    memcpy(bytes, host_bytes(address, size), size);
}

static void store(void *context, uint32_t lane, uint64_t address, const void *bytes, uint32_t size)
{
    memcpy(host_bytes(address, size), bytes, size);
}

static uint64_t atomic(void *context, uint32_t lane, uint64_t address, sim_image_atomic operation,
                       uint32_t size, uint64_t value, uint64_t compare)
{
    rig.atomic.offset = (uint64_t)(host_bytes(address, size) - rig.memory);
    rig.atomic.operation = operation;
    rig.atomic.size = size;
    rig.atomic.value = value;
    rig.atomic.compare = compare;
    return RIG_OLD_VALUE;
}

const char *rig_run(sim_image_instruction instruction, const uint32_t *address, size_t count)
{
    sim_image_shape shape;
    const char *fault = sim_image_shape_of(&instruction, &shape);
    if (fault)
        return fault;
    assert_int_equal(shape.address_dwords, count);

    sim_image_operands operands = {rig.exec, rig.resource, rig.sampler};
    for (size_t i = 0; i < count; i++) {
        rig.address[i][0] = address[i];
        operands.address[i] = rig.address[i];
    }
    for (size_t i = 0; i < SIM_TEXTURE_MAX_DATA; i++) {
        operands.source[i] = i < shape.source_dwords ? rig.data[i] : NULL;
        operands.result[i] = i < shape.result_dwords ? rig.data[i] : NULL;
    }
    sim_texture_memory memory = {NULL, load, store, atomic, RIG_ADDRESS + RIG_BORDER_TABLE};
    return sim_image_execute(&instruction, &operands, &memory);
}

void expect_data(uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
    assert_int_equal(rig.data[0][0], x);
    assert_int_equal(rig.data[1][0], y);
    assert_int_equal(rig.data[2][0], z);
    assert_int_equal(rig.data[3][0], w);
}
