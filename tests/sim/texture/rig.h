/* A small memory, descriptor builders, and a way to run one image instruction. */
#ifndef TEXTURE_TEST_RIG_H
#define TEXTURE_TEST_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amd/sim/texture/descriptor.h"
#include "amd/sim/texture/texture.h"

#define RIG_ADDRESS UINT64_C(0x800100040000)

enum { RIG_BYTES = 1 << 18, RIG_BORDER_TABLE = RIG_BYTES - 4096 };
enum { R8_SINT = 6, R32_UINT = 20, R32_FLOAT = 22, RGBA8_UNORM = 42, RG32_UINT = 48 };
enum { SELECT_XYZW = 07654, SELECT_ZYXW = 07456, SELECT_X001 = 01004 };

typedef struct rig_image {
    sim_dim type;
    uint32_t format, selects;
    uint32_t width, height, slices, levels;
} rig_image;

extern struct rig {
    uint8_t memory[RIG_BYTES];
    uint32_t resource[8], sampler[4];
    uint32_t address[SIM_TEXTURE_MAX_ADDRESSES][64], data[SIM_TEXTURE_MAX_DATA][64];
    uint64_t exec;
    uint32_t accesses;
    struct {
        uint64_t offset, value, compare;
        sim_image_atomic operation;
        uint32_t size;
    } atomic; /* the last one, which returns RIG_OLD_VALUE */
} rig;

#define RIG_OLD_VALUE UINT64_C(0x1122334455667788)

void set_field(uint32_t *words, unsigned high, unsigned low, uint64_t value);

/* Clears the rig, activates lane 0 and binds a linear image at the start of its memory. */
void rig_bind(rig_image image);

/* Sets the address registers of lane 0 and runs. Returns the fault, if any. */
const char *rig_run(sim_image_instruction instruction, const uint32_t *address, size_t count);

#define RUN(instruction, ...)                                                                      \
    rig_run(instruction, (uint32_t[]){__VA_ARGS__}, ARRAY_SIZE(((uint32_t[]){__VA_ARGS__})))

void expect_data(uint32_t x, uint32_t y, uint32_t z, uint32_t w);

#endif
