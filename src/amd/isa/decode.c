/* Machine words to instructions. Any words are safe to decode. Fields
 * for operands that an operation lacks are ignored, as compilers differ in how they fill them. */
#include "amd/isa/opcodes.h"

static unsigned field(uint64_t bits, unsigned first, unsigned count)
{
    return (unsigned)(bits >> first & bit_mask(count));
}

static unsigned vgpr_at(uint64_t bits, unsigned first)
{
    return ISA_VGPR0 + field(bits, first, 8);
}

static void decode_cache_bits(uint64_t bits, isa_cache_bits places, isa_inst *inst)
{
    inst->glc = field(bits, places.glc, 1);
    inst->slc = field(bits, places.slc, 1);
    inst->dlc = field(bits, places.dlc, 1);
}

/* ---- Scalar ---- */

static bool has_signed_immediate(const isa_inst *inst)
{
    return isa_op_infos[inst->op].flags & ISA_BRANCH || inst->op == ISA_S_MOVK_I32 ||
           inst->op == ISA_S_CMOVK_I32 || inst->op == ISA_S_ADDK_I32 ||
           inst->op == ISA_S_MULK_I32 ||
           (inst->op >= ISA_S_CMPK_EQ_I32 && inst->op <= ISA_S_CMPK_LE_I32);
}

static void decode_scalar(uint64_t bits, isa_inst *inst)
{
    inst->dst[0] = field(bits, 16, 7);
    if (inst->encoding == ISA_ENC_SOPK || inst->encoding == ISA_ENC_SOPP) {
        inst->src[0] = inst->dst[0];
        inst->offset = has_signed_immediate(inst) ? (int16_t)bits : (uint16_t)bits;
        return;
    }
    inst->src[0] = field(bits, 0, 8);
    inst->src[1] = field(bits, 8, 8);
    if (isa_op_infos[inst->op].flags & ISA_IMMEDIATE)
        inst->offset = inst->src[0];
}

static void decode_smem(const isa_layout *layout, uint64_t bits, isa_inst *inst)
{
    inst->src[0] = field(bits, 0, 6) * 2;
    inst->dst[0] = field(bits, 6, 7);
    inst->dlc = field(bits, layout->smem.dlc, 1);
    inst->glc = field(bits, layout->smem.glc, 1);
    inst->offset = (int32_t)sign_extend(bits >> 32, 21);
    inst->src[1] = field(bits, 57, 7);
}

/* ---- Vector arithmetic ---- */

/* SRC0 and VSRC1, with vcc for a carry or a condition. v_fmamk has VSRC1 as its third source. */
static void decode_short_sources(uint64_t bits, const isa_op_info *info, uint16_t *src)
{
    src[0] = field(bits, 0, 9);
    src[1] = vgpr_at(bits, 9);
    src[2] = info->src[2].type == ISA_TYPE_LANE_MASK ? ISA_VCC : src[1];
}

static unsigned vector_result(const isa_op_info *info, unsigned number)
{
    return info->dst[0].kinds == ISA_KIND_VGPR ? ISA_VGPR0 + number : number;
}

static void decode_short(uint64_t bits, const isa_op_info *info, isa_inst *inst)
{
    decode_short_sources(bits, info, inst->src);
    inst->dst[0] =
        inst->encoding == ISA_ENC_VOPC ? ISA_VCC : vector_result(info, field(bits, 17, 8));
    inst->dst[1] = ISA_VCC;
}

static void decode_long(uint64_t bits, const isa_op_info *info, isa_inst *inst)
{
    inst->dst[0] = vector_result(info, field(bits, 0, 8));
    for (unsigned i = 0; i < 3; i++)
        inst->src[i] = field(bits, 32 + 9 * i, 9);
    inst->src[3] = ISA_VCC;
    inst->clamp = field(bits, 15, 1);
    inst->neg = field(bits, 61, 3);

    if (inst->encoding == ISA_ENC_VOP3P) {
        inst->neg_hi = field(bits, 8, 3);
        inst->opsel = field(bits, 11, 3);
        inst->opsel_hi = field(bits, 59, 2) | field(bits, 14, 1) << 2;
    } else if (inst->encoding == ISA_ENC_VINTERP) {
        inst->wait = field(bits, 8, 3);
        inst->opsel = field(bits, 11, 4);
    } else if (info->dst_count == 2) {
        inst->dst[1] = field(bits, 8, 7);
        inst->omod = field(bits, 59, 2);
    } else {
        inst->abs = field(bits, 8, 3);
        inst->opsel = field(bits, 11, 4);
        inst->omod = field(bits, 59, 2);
    }
}

static bool is_dpp16_control(unsigned control)
{
    unsigned group = control & ~0xfu;
    if (group >= ISA_DPP_ROW_SHIFT_LEFT && group <= ISA_DPP_ROW_ROTATE_RIGHT)
        return control != group;
    return control < 0x100 || control == ISA_DPP_ROW_MIRROR || control == ISA_DPP_ROW_HALF_MIRROR ||
           group == ISA_DPP_ROW_SHARE || group == ISA_DPP_ROW_XOR;
}

static bool announces_dpp(unsigned source)
{
    return source == ISA_SOURCE_DPP16 || source == ISA_SOURCE_DPP8 ||
           source == ISA_SOURCE_DPP8_FETCH_INACTIVE;
}

static bool decode_dpp(uint32_t dword, bool is_short, isa_inst *inst)
{
    unsigned announcement = inst->src[0];
    inst->src[0] = vgpr_at(dword, 0);
    if (announcement != ISA_SOURCE_DPP16) {
        inst->dpp = ISA_DPP8;
        inst->dpp_control = dword >> 8;
        inst->fetch_inactive = announcement == ISA_SOURCE_DPP8_FETCH_INACTIVE;
        return true;
    }
    inst->dpp = ISA_DPP16;
    inst->dpp_control = field(dword, 8, 9);
    inst->fetch_inactive = field(dword, 18, 1);
    inst->bound_control = field(dword, 19, 1);
    inst->bank_mask = field(dword, 24, 4);
    inst->row_mask = field(dword, 28, 4);
    if (is_short) {
        inst->neg = field(dword, 20, 1) | field(dword, 22, 1) << 1;
        inst->abs = field(dword, 21, 1) | field(dword, 23, 1) << 1;
    }
    return is_dpp16_control(inst->dpp_control) && !field(dword, 17, 1);
}

static bool decode_sdwa(uint32_t dword, const isa_op_info *info, isa_inst *inst)
{
    inst->sdwa = true;
    inst->src[0] = vgpr_at(dword, 0);
    inst->dst_select = inst->src_select[1] = ISA_SELECT_DWORD;
    if (inst->encoding != ISA_ENC_VOPC) {
        inst->dst_select = field(dword, 8, 3);
        inst->dst_unused = field(dword, 11, 2);
        inst->clamp = field(dword, 13, 1);
        inst->omod = field(dword, 14, 2);
    } else if (field(dword, 15, 1)) {
        inst->dst[0] = field(dword, 8, 7);
    }

    for (unsigned i = 0; i < MIN(info->src_count, 2); i++) {
        unsigned controls = field(dword, 16 + 8 * i, 8);
        inst->src_select[i] = field(controls, 0, 3);
        inst->sign_extend |= field(controls, 3, 1) << i;
        inst->neg |= field(controls, 4, 1) << i;
        inst->abs |= field(controls, 5, 1) << i;
        inst->src[i] -= field(controls, 7, 1) * ISA_VGPR0;
    }
    return MAX(inst->dst_select, MAX(inst->src_select[0], inst->src_select[1])) <=
               ISA_SELECT_DWORD &&
           inst->dst_unused <= ISA_UNUSED_PRESERVE && !(dword & 0x40400000);
}

/* Takes the dword after the instruction if its first source announces one. */
static bool decode_extension(const isa_layout *layout, uint32_t dword, const isa_op_info *info,
                             isa_inst *inst)
{
    bool is_short = inst->encoding <= ISA_ENC_VOPC;
    if (inst->src[0] == ISA_SOURCE_SDWA && info->flags & ISA_SDWA && layout->has_sdwa && is_short)
        return decode_sdwa(dword, info, inst);

    isa_encoding last_with_dpp = layout->has_long_dpp ? ISA_ENC_VOP3P : ISA_ENC_VOP2;
    if (announces_dpp(inst->src[0]) && info->flags & ISA_DPP && inst->encoding <= last_with_dpp)
        return decode_dpp(dword, is_short, inst);
    return true;
}

/* In a short encoding, the top bit of a 16-bit operand's VGPR number selects the high half. */
static void split_half(const isa_operand_info *operand, uint16_t *code, unsigned opsel_bit,
                       isa_inst *inst)
{
    if (isa_is_16bit(operand->type) && *code >= ISA_VGPR0 + 128) {
        *code -= 128;
        inst->opsel |= opsel_bit;
    }
}

/* ---- Memory ---- */

static void decode_ds(uint64_t bits, const isa_op_info *info, isa_inst *inst)
{
    bool has_two = info->flags & ISA_TWO_OFFSETS;
    inst->offset = (int32_t)field(bits, 0, has_two ? 8 : 16);
    inst->offset1 = has_two ? field(bits, 8, 8) : 0;
    inst->gds = field(bits, 17, 1);
    for (unsigned i = 0; i < 3; i++)
        inst->src[i] = vgpr_at(bits, 32 + 8 * i);
    inst->dst[0] = vgpr_at(bits, 56);
}

static void decode_data_and_resource(uint64_t bits, isa_inst *inst)
{
    inst->src[0] = vgpr_at(bits, 32);
    inst->dst[0] = inst->src[1] = vgpr_at(bits, 40);
    inst->src[2] = field(bits, 48, 5) * 4;
}

static void decode_buffer(const isa_layout *layout, uint64_t bits, isa_inst *inst)
{
    decode_data_and_resource(bits, inst);
    decode_cache_bits(bits, layout->buffer.cache, inst);
    inst->offset = (int32_t)field(bits, 0, 12);
    inst->format = inst->encoding == ISA_ENC_MTBUF ? field(bits, 19, 7) : 0;
    inst->offen = field(bits, layout->buffer.offen, 1);
    inst->idxen = field(bits, layout->buffer.idxen, 1);
    inst->tfe = field(bits, layout->buffer.tfe, 1);
    inst->src[3] = field(bits, 56, 8);
    if (!inst->offen && !inst->idxen)
        inst->src[0] = layout->null_code;
}

static void decode_image(const isa_layout *layout, uint64_t bits, isa_inst *inst)
{
    decode_data_and_resource(bits, inst);
    decode_cache_bits(bits, layout->image.cache, inst);
    inst->dmask = field(bits, 8, 4);
    inst->r128 = field(bits, 15, 1);
    inst->nsa = field(bits, layout->image.nsa, layout->image.nsa_bits);
    inst->dim = field(bits, layout->image.dim, 3);
    inst->unorm = field(bits, layout->image.unorm, 1);
    inst->a16 = field(bits, layout->image.a16, 1);
    inst->d16 = field(bits, layout->image.d16, 1);
    inst->tfe = field(bits, layout->image.tfe, 1);
    inst->lwe = field(bits, layout->image.lwe, 1);
    inst->src[3] = field(bits, layout->image.sampler, 5) * 4;
}

static void decode_flat(const isa_layout *layout, uint64_t bits, isa_inst *inst)
{
    unsigned offset_bits = layout->flat.offset_bits, base = field(bits, 48, 7);
    inst->offset = (int32_t)(inst->encoding == ISA_ENC_FLAT ? field(bits, 0, offset_bits - 1)
                                                            : sign_extend(bits, offset_bits));
    decode_cache_bits(bits, layout->flat.cache, inst);

    bool has_address = true;
    if (inst->encoding == ISA_ENC_SCRATCH)
        has_address =
            layout->flat.has_scratch_address_bit ? field(bits, 55, 1) : base == layout->null_code;
    inst->src[0] = has_address ? vgpr_at(bits, 32) : layout->null_code;
    inst->src[1] = vgpr_at(bits, 40);
    inst->src[2] = base == ISA_NO_BASE ? layout->null_code : base;
    inst->dst[0] = vgpr_at(bits, 56);
}

static void decode_exp(uint64_t bits, isa_inst *inst)
{
    inst->dmask = field(bits, 0, 4);
    inst->target = field(bits, 4, 6);
    inst->done = field(bits, 11, 1);
    inst->row = field(bits, 13, 1);
    for (unsigned i = 0; i < 4; i++)
        inst->src[i] = inst->dmask >> i & 1 ? vgpr_at(bits, 32 + 8 * i) : ISA_NULL;
}

/* ---- All encodings ---- */

static void decode_fields(const isa_layout *layout, uint64_t bits, const isa_op_info *info,
                          isa_inst *inst)
{
    switch (inst->encoding) {
    case ISA_ENC_SMEM: decode_smem(layout, bits, inst); break;
    case ISA_ENC_VOP1:
    case ISA_ENC_VOP2:
    case ISA_ENC_VOPC: decode_short(bits, info, inst); break;
    case ISA_ENC_VOP3:
    case ISA_ENC_VOP3P:
    case ISA_ENC_VINTERP: decode_long(bits, info, inst); break;
    case ISA_ENC_VOPD:
        decode_short_sources(bits, info, inst->src);
        decode_short_sources(bits >> 32, &isa_op_infos[inst->y.op], inst->y.src);
        inst->dst[0] = vgpr_at(bits, 56);
        inst->y.dst = ISA_VGPR0 + (field(bits, 49, 7) << 1 | (~inst->dst[0] & 1));
        break;
    case ISA_ENC_LDSDIR:
        inst->dst[0] = vgpr_at(bits, 0);
        inst->channel = field(bits, 8, 2);
        inst->attribute = field(bits, 10, 6);
        inst->wait = field(bits, 16, 4);
        break;
    case ISA_ENC_DS: decode_ds(bits, info, inst); break;
    case ISA_ENC_MUBUF:
    case ISA_ENC_MTBUF: decode_buffer(layout, bits, inst); break;
    case ISA_ENC_MIMG: decode_image(layout, bits, inst); break;
    case ISA_ENC_FLAT:
    case ISA_ENC_GLOBAL:
    case ISA_ENC_SCRATCH: decode_flat(layout, bits, inst); break;
    case ISA_ENC_EXP: decode_exp(bits, inst); break;
    default: decode_scalar(bits, inst);
    }
}

static bool is_operand_code(unsigned code)
{
    return code <= ISA_INT_LAST || (code >= ISA_SHARED_BASE && code <= ISA_PRIVATE_LIMIT) ||
           isa_is_inline_constant(code) || code == ISA_SCC || code >= ISA_LITERAL;
}

/* Fills in the implied sources and clears the absent ones. False if one has a reserved code. */
static bool settle_sources(const isa_op_info *info, unsigned dst, uint16_t *src, unsigned slots,
                           bool *has_literal)
{
    for (unsigned i = 0; i < slots; i++) {
        if (info->src[i].type == ISA_TYPE_NONE)
            src[i] = ISA_NULL;
        else if (info->src[i].kinds == ISA_KIND_LITERAL)
            src[i] = ISA_LITERAL;
        else if (info->flags & ISA_TIED && i + 1 == info->src_count)
            src[i] = dst;
        if (!is_operand_code(src[i]))
            return false;
        *has_literal |= src[i] == ISA_LITERAL;
    }
    return true;
}

static bool settle_operands(const isa_layout *layout, const isa_op_info *info, isa_inst *inst,
                            bool *has_literal)
{
    if (info->encoding == ISA_ENC_VOPC && info->flags & ISA_WRITES_EXEC)
        inst->dst[0] = ISA_EXEC;
    for (unsigned i = 0; i < 2; i++) {
        if (i >= info->dst_count)
            inst->dst[i] = ISA_NULL;
        else if (!isa_is_vgpr(inst->dst[i]) && !isa_is_scalar_register(inst->dst[i]))
            return false;
    }
    if (!settle_sources(info, inst->dst[0], inst->src, 4, has_literal))
        return false;

    if (layout->has_true16 && info->flags & ISA_TRUE16 && inst->encoding <= ISA_ENC_VOPC) {
        split_half(&info->dst[0], &inst->dst[0], ISA_OPSEL_DST, inst);
        for (unsigned i = 0; i < info->src_count; i++)
            split_half(&info->src[i], &inst->src[i], 1 << i, inst);
    }
    return inst->encoding != ISA_ENC_VOPD ||
           settle_sources(&isa_op_infos[inst->y.op], inst->y.dst, inst->y.src, 3, has_literal);
}

static const isa_format *find_format(const isa_layout *layout, uint32_t word)
{
    for (const isa_format *format = layout->formats; format->mask; format++) {
        if ((word & format->mask) == format->value)
            return format;
    }
    return NULL;
}

static bool find_operations(const uint16_t *ops, const isa_format *format, uint64_t bits,
                            isa_inst *inst)
{
    unsigned opcode = field(bits, format->opcode_at, format->opcode_bits) |
                      !!(bits & format->opcode_top) << format->opcode_bits;
    inst->encoding = format->encoding;
    inst->op = ops[ISA_OPCODE_SLOT(format->encoding, opcode)];
    if (format->encoding != ISA_ENC_VOPD)
        return inst->op;
    inst->y.op = ops[ISA_OPCODE_SLOT(ISA_ENC_VOPD, field(bits, 17, 5))];
    return inst->op && inst->y.op;
}

unsigned isa_decode(amd_generation generation, const uint32_t *words, size_t word_count,
                    isa_inst *inst)
{
    *inst = (isa_inst){0};
    const isa_layout *layout = &isa_layouts[generation];
    const isa_format *format = word_count ? find_format(layout, words[0]) : NULL;
    if (!format || format->dwords > word_count)
        return 0;
    uint64_t bits = format->dwords == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0];
    if (bits & format->reserved ||
        !find_operations(isa_opcode_tables[generation].ops, format, bits, inst))
        return 0;

    /* What may follow is DPP or SDWA controls, or a literal, or more image addresses. */
    const isa_op_info *info = &isa_op_infos[inst->op];
    uint32_t next = word_count > format->dwords ? words[format->dwords] : 0;
    decode_fields(layout, bits, info, inst);
    if (!decode_extension(layout, next, info, inst))
        return 0;
    isa_exchange_operands(layout, inst);

    bool has_literal = false, is_extended = inst->dpp || inst->sdwa;
    if (!settle_operands(layout, info, inst, &has_literal))
        return 0;
    unsigned dwords = format->dwords + (has_literal || is_extended) + inst->nsa;
    if (dwords > word_count || (has_literal && (is_extended || format->encoding > ISA_ENC_VOPD)))
        return 0;

    inst->literal = has_literal ? next : 0;
    for (unsigned i = 0; i < 4u * inst->nsa; i++)
        inst->nsa_addresses[i] = vgpr_at(words[format->dwords + i / 4], i % 4 * 8);
    return dwords;
}
