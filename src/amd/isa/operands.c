/* Sizes of operands, inline constants and wait immediates. */
#include "amd/isa/isa.h"

static unsigned table_dwords(const isa_operand_info *operand, unsigned wave_size)
{
    if (wave_size == 32 && operand->type == ISA_TYPE_LANE_MASK)
        return 1;
    if (wave_size == 32 && operand->type == ISA_TYPE_ACCUMULATOR)
        return 8;
    return operand->dwords;
}

static unsigned image_data_dwords(const isa_inst *inst)
{
    bool gathers = isa_op_infos[inst->op].flags & ISA_GATHER;
    unsigned channels = gathers ? 4 : MAX(count_bits(inst->dmask), 1);
    return inst->d16 ? (channels + 1) / 2 : channels;
}

unsigned isa_image_address_dwords(const isa_inst *inst)
{
    static const uint8_t coordinates_by_dim[] = {1, 2, 3, 3, 2, 3, 3, 4};
    static const uint8_t gradients_by_dim[] = {1, 2, 3, 2, 1, 2, 2, 2};
    unsigned arguments = isa_op_infos[inst->op].image_arguments;

    unsigned body = inst->op == ISA_IMAGE_GET_RESINFO ? 0 : coordinates_by_dim[inst->dim];
    body += count_bits(arguments & (ISA_IMAGE_LOD | ISA_IMAGE_LOD_CLAMP));
    unsigned dwords = inst->a16 ? (body + 1) / 2 : body;

    dwords += count_bits(arguments & (ISA_IMAGE_OFFSET | ISA_IMAGE_BIAS | ISA_IMAGE_COMPARE));
    if (arguments & ISA_IMAGE_GRADIENTS) {
        unsigned per_axis = gradients_by_dim[inst->dim];
        dwords += 2 * (arguments & ISA_IMAGE_GRADIENTS16 ? (per_axis + 1) / 2 : per_axis);
    }
    return dwords;
}

unsigned isa_image_address(const isa_inst *inst, unsigned dword)
{
    if (!inst->nsa || dword == 0)
        return inst->src[0] + dword;

    unsigned field = MIN(dword, 4u * inst->nsa);
    return inst->nsa_addresses[field - 1] + dword - field;
}

unsigned isa_dst_dwords(const isa_inst *inst, unsigned slot, unsigned wave_size)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    if (slot >= info->dst_count)
        return 0;
    if (info->flags & ISA_ATOMIC && info->encoding != ISA_ENC_DS && !inst->glc)
        return 0;
    if (info->encoding != ISA_ENC_MIMG)
        return table_dwords(&info->dst[slot], wave_size) + inst->tfe;

    /* The data of a compare-and-swap is two values, and its result one. */
    unsigned data = image_data_dwords(inst);
    return (inst->op == ISA_IMAGE_ATOMIC_CMPSWAP ? data / 2 : data) + (inst->tfe || inst->lwe);
}

static unsigned address_dwords(const isa_inst *inst)
{
    switch (inst->encoding) {
    case ISA_ENC_MIMG: return inst->nsa ? 1 : isa_image_address_dwords(inst);
    case ISA_ENC_FLAT: return 2;
    case ISA_ENC_GLOBAL: return inst->src[2] == ISA_NULL ? 2 : 1;
    case ISA_ENC_SCRATCH: return inst->src[0] != ISA_NULL;
    default: return inst->offen + inst->idxen;
    }
}

unsigned isa_src_dwords(const isa_inst *inst, unsigned slot, unsigned wave_size)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    if (slot >= info->src_count)
        return 0;
    if (info->src[slot].type == ISA_TYPE_VARIABLE)
        return slot == 0 ? address_dwords(inst) : image_data_dwords(inst);
    if (info->encoding == ISA_ENC_EXP)
        return inst->dmask >> slot & 1;
    if (info->src[slot].type == ISA_TYPE_DWORDS && inst->src[slot] == ISA_NULL)
        return 0;
    if (info->encoding == ISA_ENC_MIMG && slot == 2 && inst->r128)
        return 4;
    return table_dwords(&info->src[slot], wave_size);
}

isa_inst isa_dual_y(const isa_inst *inst)
{
    return (isa_inst){
        .op = inst->y.op,
        .encoding = ISA_ENC_VOPD,
        .dst = {inst->y.dst, ISA_NULL},
        .src = {inst->y.src[0], inst->y.src[1], inst->y.src[2], ISA_NULL},
        .literal = inst->literal,
    };
}

/* The short encodings spend the top bit of a 16-bit operand's VGPR number on the half. */
static bool halves_fit_short(const isa_inst *inst, const isa_op_info *info)
{
    if (isa_is_16bit(info->dst[0].type) && inst->dst[0] >= ISA_VGPR0 + 128)
        return false;
    for (unsigned i = 0; i < info->src_count; i++) {
        if (isa_is_16bit(info->src[i].type) && inst->src[i] >= ISA_VGPR0 + 128)
            return false;
        if (inst->opsel >> i & 1 && !isa_is_vgpr(inst->src[i]))
            return false;
    }
    return true;
}

isa_encoding isa_shortest_encoding(const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    if (!(info->flags & ISA_VOP3) || inst->sdwa || info->encoding == ISA_ENC_VOP3)
        return info->encoding;

    if (inst->clamp || inst->omod || ((inst->neg | inst->abs) && inst->dpp != ISA_DPP16))
        return ISA_ENC_VOP3;
    if (info->src_count >= 2 && !isa_is_vgpr(inst->src[1]))
        return ISA_ENC_VOP3;
    if (info->encoding == ISA_ENC_VOPC && !(info->flags & ISA_WRITES_EXEC) &&
        inst->dst[0] != ISA_VCC)
        return ISA_ENC_VOP3;
    if ((info->dst_count == 2 && inst->dst[1] != ISA_VCC) ||
        (info->src[2].type == ISA_TYPE_LANE_MASK && inst->src[2] != ISA_VCC))
        return ISA_ENC_VOP3;
    if (info->flags & ISA_TRUE16) {
        /* LLVM 19 can spell these with op_sel, but not with a half in the short form. */
        bool needs_opsel = inst->opsel && info->flags & ISA_OPSEL;
        if (needs_opsel || !halves_fit_short(inst, info))
            return ISA_ENC_VOP3;
    }
    return info->encoding;
}

/* ---- Inline constants ---- */

/* 0.5, 1, 2, 4 and 1/(2 pi) in one format. The first four also come negated. */
typedef struct float_constants {
    uint64_t sign, magnitudes[5];
} float_constants;

static const float_constants *constants_of(isa_type type)
{
    static const float_constants halves = {0x8000, {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118}};
    static const float_constants brains = {0x8000, {0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22}};
    static const float_constants singles = {
        0x80000000, {0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983}};
    static const float_constants doubles = {0x8000000000000000,
                                            {0x3fe0000000000000, 0x3ff0000000000000,
                                             0x4000000000000000, 0x4010000000000000,
                                             0x3fc45f306dc9c882}};
    switch (type) {
    case ISA_TYPE_F16:
    case ISA_TYPE_PACKED_F16: return &halves;
    case ISA_TYPE_BF16:
    case ISA_TYPE_PACKED_BF16: return &brains;
    case ISA_TYPE_B64:
    case ISA_TYPE_F64:
    case ISA_TYPE_LANE_MASK: return &doubles;
    default: return &singles;
    }
}

static unsigned bits_of(isa_type type)
{
    if (type == ISA_TYPE_B64 || type == ISA_TYPE_F64 || type == ISA_TYPE_LANE_MASK)
        return 64;
    return isa_is_16bit(type) ? 16 : 32;
}

unsigned isa_inline_constant(isa_type type, uint64_t bits)
{
    unsigned width = bits_of(type);
    int64_t value = sign_extend(bits, width);
    if (value >= -16 && value <= 64)
        return value >= 0 ? ISA_INT_ZERO + value : ISA_INT_MINUS_ONE - 1 - value;

    const float_constants *constants = constants_of(type);
    bits &= bit_mask(width);
    for (unsigned i = 0; i < 4; i++) {
        if ((bits & ~constants->sign) == constants->magnitudes[i])
            return ISA_FLOAT_HALF + 2 * i + !!(bits & constants->sign);
    }
    return bits == constants->magnitudes[4] ? ISA_FLOAT_INVERSE_TWO_PI : ISA_LITERAL;
}

uint64_t isa_inline_bits(isa_type type, unsigned code)
{
    assert(isa_is_inline_constant(code));
    uint64_t mask = bit_mask(bits_of(type));
    if (code < ISA_INT_MINUS_ONE)
        return code - ISA_INT_ZERO;
    if (code <= ISA_INT_LAST)
        return ~(uint64_t)(code - ISA_INT_MINUS_ONE) & mask;

    const float_constants *constants = constants_of(type);
    unsigned index = code - ISA_FLOAT_HALF;
    return (constants->magnitudes[index / 2] | (index & 1 ? constants->sign : 0)) & mask;
}

/* ---- Waits ---- */

/* The first bit of each counter. vmcnt may be split after its fourth bit. */
static const struct {
    uint8_t vm_low, vm_high, lgkm, exp;
} waitcnt_places[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {10, 14, 4, 0},
    [AMD_GFX10_3] = {0, 14, 8, 4},
};

uint16_t isa_pack_waitcnt(amd_generation generation, isa_waitcnt counts)
{
    unsigned vm = MIN(counts.vm, ISA_MAX_VMCNT);
    return (uint16_t)((vm & 15) << waitcnt_places[generation].vm_low |
                      vm >> 4 << waitcnt_places[generation].vm_high |
                      MIN(counts.lgkm, ISA_MAX_LGKMCNT) << waitcnt_places[generation].lgkm |
                      MIN(counts.exp, ISA_MAX_EXPCNT) << waitcnt_places[generation].exp);
}

isa_waitcnt isa_unpack_waitcnt(amd_generation generation, uint16_t immediate)
{
    return (isa_waitcnt){
        .vm = (immediate >> waitcnt_places[generation].vm_low & 15) |
              immediate >> waitcnt_places[generation].vm_high << 4,
        .lgkm = immediate >> waitcnt_places[generation].lgkm & ISA_MAX_LGKMCNT,
        .exp = immediate >> waitcnt_places[generation].exp & ISA_MAX_EXPCNT,
    };
}
