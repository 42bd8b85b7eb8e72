/* The instruction formats of each generation. Those of GFX11 are in chapter 15 of the RDNA3 manual,
 * whose table for SMEM gives glc and dlc the places that they had in GFX10. Those of GFX10.3 follow
 * LLVM's assembler. */
#include "amd/isa/opcodes.h"

#define ARITHMETIC_FORMATS                                                                         \
    {0xfe000000, 0x7e000000, ISA_ENC_VOP1, 1, 9, 8},                                               \
        {0xfe000000, 0x7c000000, ISA_ENC_VOPC, 1, 17, 8},                                          \
        {0x80000000, 0x00000000, ISA_ENC_VOP2, 1, 25, 6},                                          \
        {0xff800000, 0xbe800000, ISA_ENC_SOP1, 1, 8, 8},                                           \
        {0xff800000, 0xbf000000, ISA_ENC_SOPC, 1, 16, 7},                                          \
        {0xff800000, 0xbf800000, ISA_ENC_SOPP, 1, 16, 7},                                          \
        {0xf0000000, 0xb0000000, ISA_ENC_SOPK, 1, 23, 5},                                          \
        {0xc0000000, 0x80000000, ISA_ENC_SOP2, 1, 23, 7},                                          \
        {0xfc000000, 0xd4000000, ISA_ENC_VOP3, 2, 16, 10},                                         \
    {                                                                                              \
        0xff000000, 0xcc000000, ISA_ENC_VOP3P, 2, 16, 7, 0x0000000000800000                        \
    }

static const isa_format gfx11_formats[] = {
    ARITHMETIC_FORMATS,
    {0xfc000000, 0xc8000000, ISA_ENC_VOPD, 2, 22, 4},
    {0xff000000, 0xcd000000, ISA_ENC_VINTERP, 2, 16, 7, 0x1800000000800000},
    {0xff000000, 0xce000000, ISA_ENC_LDSDIR, 1, 20, 2, 0x0000000000c00000},
    {0xfc000000, 0xf4000000, ISA_ENC_SMEM, 2, 18, 8, 0x01e0000000038000},
    {0xfc000000, 0xd8000000, ISA_ENC_DS, 2, 18, 8, 0x0000000000010000},
    {0xfc000000, 0xe0000000, ISA_ENC_MUBUF, 2, 18, 8, 0x0000000000038000},
    {0xfc000000, 0xe8000000, ISA_ENC_MTBUF, 2, 15, 4},
    {0xfc000000, 0xf0000000, ISA_ENC_MIMG, 2, 18, 8, 0x8380000000000062},
    {0xfc030000, 0xdc000000, ISA_ENC_FLAT, 2, 18, 7, 0x0000000002000000},
    {0xfc030000, 0xdc010000, ISA_ENC_SCRATCH, 2, 18, 7, 0x0000000002000000},
    {0xfc030000, 0xdc020000, ISA_ENC_GLOBAL, 2, 18, 7, 0x0000000002000000},
    {0xfc000000, 0xf8000000, ISA_ENC_EXP, 2, 0, 0, 0x0000000003ffd400},
    {0},
};

/* Loads into LDS count as reserved. */
static const isa_format gfx10_formats[] = {
    ARITHMETIC_FORMATS,
    {0xfc000000, 0xf4000000, ISA_ENC_SMEM, 2, 18, 8, 0x01e000000002a000},
    {0xfc000000, 0xd8000000, ISA_ENC_DS, 2, 18, 8, 0x0000000000010000},
    {0xfc000000, 0xe0000000, ISA_ENC_MUBUF, 2, 18, 8, 0x0020000000030000},
    {0xfc000000, 0xe8000000, ISA_ENC_MTBUF, 2, 16, 3, 0, UINT64_C(1) << 53},
    {0xfc000000, 0xf0000000, ISA_ENC_MIMG, 2, 18, 7, 0x3c00000000004040, 1},
    {0xfc00c000, 0xdc000000, ISA_ENC_FLAT, 2, 18, 7, 0x0080000002002000},
    {0xfc00c000, 0xdc004000, ISA_ENC_SCRATCH, 2, 18, 7, 0x0080000002002000},
    {0xfc00c000, 0xdc008000, ISA_ENC_GLOBAL, 2, 18, 7, 0x0080000002002000},
    {0},
};

const isa_layout isa_layouts[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] =
        {
            .formats = gfx11_formats,
            .smem = {.glc = 14, .dlc = 13},
            .buffer = {{14, 12, 13},
                       .offen = 54,
                       .idxen = 55,
                       .tfe = 53,
                       .typed_opcode = 15,
                       .typed_opcode_top = 18},
            .image = {{14, 12, 13},
                      .nsa = 0,
                      .nsa_bits = 1,
                      .dim = 2,
                      .unorm = 7,
                      .a16 = 16,
                      .d16 = 17,
                      .tfe = 53,
                      .lwe = 54,
                      .sampler = 58,
                      .opcode_top = 25},
            .flat =
                {{14, 15, 13}, .offset_bits = 13, .segment = 16, .has_scratch_address_bit = true},
            .null_code = 124,
            .has_true16 = true,
            .has_long_dpp = true,
        },
    [AMD_GFX10_3] =
        {
            .formats = gfx10_formats,
            .smem = {.glc = 16, .dlc = 14},
            .buffer = {{14, 54, 15},
                       .offen = 12,
                       .idxen = 13,
                       .tfe = 55,
                       .typed_opcode = 16,
                       .typed_opcode_top = 53},
            .image = {{13, 25, 7},
                      .nsa = 1,
                      .nsa_bits = 2,
                      .dim = 3,
                      .unorm = 12,
                      .a16 = 62,
                      .d16 = 63,
                      .tfe = 16,
                      .lwe = 17,
                      .sampler = 53,
                      .opcode_top = 0},
            .flat = {{16, 17, 12}, .offset_bits = 12, .segment = 14},
            .null_code = 125,
            .has_sdwa = true,
            .compares_data0 = true,
        },
};

const char *isa_name(amd_generation generation, isa_op op)
{
    return isa_opcode_tables[generation].names[op];
}

static void exchange_null_and_m0(uint16_t *codes, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        codes[i] ^= codes[i] == ISA_NULL || codes[i] == ISA_M0;
}

void isa_exchange_operands(const isa_layout *layout, isa_inst *inst)
{
    if (layout->null_code != ISA_NULL) {
        exchange_null_and_m0(inst->dst, ARRAY_SIZE(inst->dst));
        exchange_null_and_m0(inst->src, ARRAY_SIZE(inst->src));
    }
    if (layout->compares_data0 && isa_op_infos[inst->op].flags & ISA_COMPARES_DATA1) {
        uint16_t data0 = inst->src[1];
        inst->src[1] = inst->src[2];
        inst->src[2] = data0;
    }
}
