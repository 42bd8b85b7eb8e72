/* Prints every operation in every form that the table allows it, one "BYTES<tab>TEXT" line each,
 * for test_assembler.py to compare with LLVM. Fails if a form does not survive decoding. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/isa/isa.h"

static const amd_gpu *gpu;
static unsigned wave_size;

/* Emits a copy of an instruction after some assignments to its fields, made through `v`. */
#define VARIANT(base, ...)                                                                         \
    do {                                                                                           \
        isa_inst v = (base);                                                                       \
        __VA_ARGS__;                                                                               \
        emit(&v);                                                                                  \
    } while (0)

static void emit(const isa_inst *inst)
{
    uint32_t words[ISA_MAX_DWORDS], again[ISA_MAX_DWORDS];
    char text[ISA_TEXT_BYTES], decoded_text[ISA_TEXT_BYTES];
    unsigned count = isa_encode(gpu->generation, inst, words);
    isa_print(gpu->generation, inst, wave_size, NULL, text);

    isa_inst decoded;
    bool survives = isa_decode(gpu->generation, words, count, &decoded) == count &&
                    isa_encode(gpu->generation, &decoded, again) == count &&
                    memcmp(words, again, count * sizeof(*words)) == 0;
    if (survives)
        isa_print(gpu->generation, &decoded, wave_size, NULL, decoded_text);
    if (!survives || strcmp(text, decoded_text) != 0) {
        fprintf(stderr, "does not survive decoding: %s\n", text);
        exit(1);
    }
    for (unsigned i = 0; i < count * sizeof(*words); i++)
        printf("%02x", ((const uint8_t *)words)[i]);
    printf("\t%s\n", text);
}

/* An instruction whose operands are all different registers. */
static isa_inst plain(isa_op op, isa_encoding encoding)
{
    const isa_op_info *info = &isa_op_infos[op];
    bool is_short = encoding < ISA_ENC_VOP3 || encoding == ISA_ENC_VOPD;
    isa_inst inst = {.op = op, .encoding = encoding, .literal = 0x1234};
    for (unsigned i = 0; i < 2; i++) {
        inst.dst[i] = info->dst[i].kinds & ISA_KIND_VGPR ? ISA_VGPR0 + 101 : 80;
        if (info->dst[i].type == ISA_TYPE_LANE_MASK && is_short)
            inst.dst[i] = ISA_VCC;
    }
    for (unsigned i = 0; i < 4; i++) {
        inst.src[i] = info->src[i].kinds & ISA_KIND_VGPR ? ISA_VGPR0 + 1 + 17 * i : 8 + 12 * i;
        if (info->src[i].type == ISA_TYPE_LANE_MASK && is_short)
            inst.src[i] = ISA_VCC;
        if (info->src[i].kinds == ISA_KIND_LITERAL)
            inst.src[i] = ISA_LITERAL;
    }
    if (encoding == ISA_ENC_VOP3P && !(info->flags & ISA_MIXED))
        inst.opsel_hi = 7;
    return inst;
}

static void vary_source(isa_inst base, unsigned slot)
{
    const isa_op_info *info = &isa_op_infos[base.op];
    const isa_operand_info *operand = &info->src[slot];
    bool is_vector = base.encoding >= ISA_ENC_VOP1;
    /* These read a scalar already, which leaves the short form no room for another. */
    bool bus_is_busy = is_vector && info->flags & ISA_READS_M0;
    if (operand->kinds & ISA_KIND_SGPR && !bus_is_busy)
        VARIANT(base, v.src[slot] = operand->type == ISA_TYPE_LANE_MASK ? ISA_VCC : 100);
    if (operand->kinds & ISA_KIND_LITERAL && !bus_is_busy)
        VARIANT(base, v.src[slot] = ISA_LITERAL);
    if (operand->kinds & ISA_KIND_INLINE) {
        VARIANT(base, v.src[slot] = ISA_INT_LAST);
        if (operand->type != ISA_TYPE_B16)
            VARIANT(base, v.src[slot] = ISA_FLOAT_ONE + 1);
    }
}

static void vary_modifiers(isa_inst base)
{
    const isa_op_info *info = &isa_op_infos[base.op];
    bool is_packed = base.encoding == ISA_ENC_VOP3P;
    bool has_abs = base.encoding == ISA_ENC_VOP3 && info->dst_count < 2;
    for (unsigned i = 0; i < 3; i++) {
        if (!(info->modifier_sources >> i & 1))
            continue;
        VARIANT(base, v.neg = 1 << i);
        if (info->src[i].kinds & ISA_KIND_INLINE && !base.dpp)
            VARIANT(base, v.neg = 1 << i, v.src[i] = ISA_FLOAT_ONE);
        if (has_abs)
            VARIANT(base, v.abs = v.neg = 1 << i);
        if (is_packed && !(info->flags & ISA_SIGN_BY_NEG))
            VARIANT(base, v.neg_hi = 1 << i);
    }
    if (info->flags & ISA_CLAMP)
        VARIANT(base, v.clamp = true);
    for (unsigned omod = 1; omod < 4 && info->flags & ISA_OMOD; omod++)
        VARIANT(base, v.omod = omod);
    if (!(info->flags & ISA_OPSEL))
        return;

    if (info->dst[0].type == ISA_TYPE_ACCUMULATOR) {
        VARIANT(base, v.opsel = 4);
        return;
    }
    for (unsigned i = 0; i < info->src_count; i++) {
        if (is_packed || isa_is_16bit(info->src[i].type) || (i < 2 && !(info->flags & ISA_TRUE16)))
            VARIANT(base, v.opsel = 1 << i);
        if (is_packed)
            VARIANT(base, v.opsel_hi ^= 1 << i);
    }
    if (!is_packed && isa_is_16bit(info->dst[0].type))
        VARIANT(base, v.opsel = ISA_OPSEL_DST);
}

static void vary_dpp(isa_inst base)
{
    static const uint16_t controls[] = {0x1b, 0x101, 0x11f, 0x123, 0x140, 0x141, 0x150, 0x16f};
    unsigned modifiable = isa_op_infos[base.op].modifier_sources & 3;
    VARIANT(base, v.dpp = ISA_DPP8, v.dpp_control = 012345670, v.fetch_inactive = base.op & 1);

    base.dpp = ISA_DPP16;
    base.dpp_control = controls[base.op % ARRAY_SIZE(controls)];
    base.row_mask = 0xa;
    base.bank_mask = 0x7;
    VARIANT(base, v.bound_control = true);
    if (base.encoding != ISA_ENC_VOP3P)
        VARIANT(base, v.fetch_inactive = true);
    if (base.encoding < ISA_ENC_VOP3) {
        VARIANT(base, v.neg = modifiable & 1, v.abs = modifiable & 2);
        VARIANT(base, v.neg = modifiable & 2, v.abs = modifiable & 1);
    } else {
        VARIANT(base, v.neg = modifiable);
    }
}

static void vary_sdwa(isa_inst base)
{
    const isa_op_info *info = &isa_op_infos[base.op];
    unsigned sources = bit_mask(MIN(info->src_count, 2)), floats = info->modifier_sources & sources;
    base.sdwa = true;
    base.dst_select = base.op % 7;
    base.dst_unused = base.op % 3;
    base.src_select[0] = (base.op + 2) % 7;
    base.src_select[1] = (base.op + 5) % 7;
    VARIANT(base, v.neg = floats & 1, v.abs = floats & 2, v.sign_extend = sources & ~floats);
    VARIANT(base, v.src[0] = ISA_M0);
    VARIANT(base, v.src[1] = ISA_INT_LAST);
    if (base.encoding == ISA_ENC_VOPC)
        VARIANT(base, v.dst[0] = 20);
    else
        VARIANT(base, v.clamp = true, v.omod = info->flags & ISA_OMOD ? 2 : 0);
}

static void list_arithmetic(isa_op op, isa_encoding encoding)
{
    const isa_op_info *info = &isa_op_infos[op];
    isa_inst base = plain(op, encoding);
    if (encoding == ISA_ENC_SOPK || info->flags & ISA_IMMEDIATE)
        base.offset = encoding == ISA_ENC_SOP1 ? ISA_MESSAGE_GET_REALTIME : 0x1203;
    if (info->flags & ISA_WAIT && encoding == ISA_ENC_SOPK)
        base.src[0] = ISA_NULL;
    base.wait = encoding == ISA_ENC_VINTERP ? 5 : 0;
    emit(&base);

    bool is_short = encoding >= ISA_ENC_VOP1 && encoding <= ISA_ENC_VOPC;
    unsigned free_sources = is_short ? 1 : MIN(info->src_count - !!(info->flags & ISA_TIED), 3);
    for (unsigned i = 0; i < free_sources && encoding != ISA_ENC_SOPK; i++)
        vary_source(base, i);
    if (encoding >= ISA_ENC_VOP3)
        vary_modifiers(base);
    if (info->flags & ISA_NAMES_HALVES) {
        VARIANT(base, v.opsel = 1);
        VARIANT(base, v.opsel = ISA_OPSEL_DST);
    }
    if (info->flags & ISA_DPP && (encoding <= ISA_ENC_VOP2 || gpu->features & AMD_LONG_DPP))
        vary_dpp(base);
    if (info->flags & ISA_SDWA && is_short && gpu->features & AMD_SDWA)
        vary_sdwa(base);
    if (info->flags & ISA_BRANCH)
        VARIANT(base, v.offset = -7);
}

static void list_duals(isa_op x)
{
    for (isa_op y = 0; y < ISA_OP_COUNT; y++) {
        if (!(isa_op_infos[y].flags & ISA_DUAL_Y))
            continue;
        isa_inst inst = plain(x, ISA_ENC_VOPD), second = plain(y, ISA_ENC_VOPD);
        inst.y.op = y;
        inst.y.dst = ISA_VGPR0 + 200;
        /* Each source of Y must lie in another bank than the same source of X. */
        for (unsigned i = 0; i < 3; i++)
            inst.y.src[i] = second.src[i] + (isa_is_vgpr(second.src[i]) ? 2 + (i == 2) : 0);
        if (x == ISA_V_FMAMK_F32)
            inst.src[2] = ISA_VGPR0 + 5;
        if (y == ISA_V_FMAMK_F32)
            inst.y.src[2] = ISA_VGPR0 + 8;
        emit(&inst);
        VARIANT(inst, v.y.src[0] = ISA_LITERAL);
    }
}

static void list_image(isa_inst base)
{
    const isa_op_info *info = &isa_op_infos[base.op];
    bool is_atomic = info->flags & ISA_ATOMIC;
    base.dmask = info->flags & ISA_GATHER ? 2 : is_atomic ? 3 : 0xb;
    for (unsigned i = 0; i < ARRAY_SIZE(base.nsa_addresses); i++)
        base.nsa_addresses[i] = ISA_VGPR0 + 200 - 10 * i;

    unsigned first = base.op == ISA_IMAGE_MSAA_LOAD ? ISA_DIM_2D_MSAA : ISA_DIM_1D;
    bool has_levels = info->flags & ISA_SAMPLE || info->image_arguments;
    unsigned last = has_levels ? ISA_DIM_2D_ARRAY : ISA_DIM_2D_MSAA_ARRAY;
    for (base.dim = first; base.dim <= last; base.dim++) {
        VARIANT(base, v.unorm = v.glc = true);
        VARIANT(base, v.a16 = v.slc = true);
        unsigned scattered = div_round_up(isa_image_address_dwords(&base) - 1, 4);
        VARIANT(base, v.nsa = gpu->features & AMD_PARTIAL_NSA ? !!scattered : scattered,
                v.dlc = true);
    }
    base.dim = first;
    if (info->flags & ISA_LOAD) {
        VARIANT(base, v.lwe = v.tfe = true);
        VARIANT(base, v.d16 = !strstr(info->name, "pck"));
    }
}

static void list_buffer(isa_inst base)
{
    const isa_op_info *info = &isa_op_infos[base.op];
    base.format = base.encoding == ISA_ENC_MTBUF ? 22 : 0;
    base.glc = base.op == ISA_BUFFER_ATOMIC_CSUB_U32;
    VARIANT(base, v.offset = 4095, v.src[3] = ISA_NULL);
    VARIANT(base, v.offen = v.glc = true, v.src[3] = ISA_INT_ZERO);
    VARIANT(base, v.idxen = v.slc = true);
    VARIANT(base, v.offen = v.idxen = true, v.dlc = !(info->flags & ISA_ATOMIC));
    if (info->flags & ISA_LOAD && base.encoding == ISA_ENC_MUBUF && !(info->flags & ISA_KEEPS_DST))
        VARIANT(base, v.tfe = true);
}

static void list_flat(isa_inst base)
{
    base.glc = base.op == ISA_GLOBAL_ATOMIC_CSUB_U32;
    int reach = 1 << (gpu->flat_offset_bits - 1);
    if (base.encoding == ISA_ENC_SCRATCH && !(gpu->features & AMD_SCRATCH_SUMS)) {
        VARIANT(base, v.src[2] = ISA_NULL);
        base.src[0] = ISA_NULL;
    }
    VARIANT(base, v.offset = reach - 1, v.slc = true);
    VARIANT(base, v.glc = true);
    if (base.encoding != ISA_ENC_FLAT)
        VARIANT(base, v.src[2] = ISA_NULL, v.offset = -reach, v.dlc = true);
    if (base.encoding == ISA_ENC_SCRATCH) {
        VARIANT(base, v.src[0] = ISA_NULL);
        VARIANT(base, v.src[0] = v.src[2] = ISA_NULL);
    }
}

static void list_memory(isa_op op)
{
    const isa_op_info *info = &isa_op_infos[op];
    isa_inst base = plain(op, info->encoding);
    base.gds = info->flags & ISA_GDS_ONLY;
    if (info->encoding == ISA_ENC_LDSDIR) {
        bool has_attribute = op == ISA_LDS_PARAM_LOAD;
        VARIANT(base, v.wait = 9, v.attribute = 31 * has_attribute, v.channel = 2 * has_attribute);
    } else if (!info->src_count && (!info->dst_count || info->encoding == ISA_ENC_SMEM)) {
        emit(&base);
    } else if (info->encoding == ISA_ENC_SMEM) {
        VARIANT(base, v.offset = 0xffff0, v.glc = true);
        VARIANT(base, v.src[1] = ISA_NULL, v.offset = info->src[0].dwords == 2 ? -4 : 4);
        VARIANT(base, v.src[1] = ISA_M0, v.dlc = true);
    } else if (info->encoding == ISA_ENC_DS) {
        emit(&base);
        VARIANT(base, v.offset = info->flags & ISA_TWO_OFFSETS ? (v.offset1 = 200, 3) : 0xfedc);
    } else if (info->encoding == ISA_ENC_MIMG) {
        list_image(base);
    } else if (info->encoding == ISA_ENC_EXP) {
        static const uint8_t targets[] = {0, 7, 8, 12, 16, 20, 21, 22};
        for (unsigned i = 0; i < ARRAY_SIZE(targets); i++)
            VARIANT(base, v.target = targets[i], v.dmask = 15 - i, v.done = i & 1, v.row = i & 2);
    } else if (info->encoding >= ISA_ENC_FLAT) {
        list_flat(base);
    } else {
        list_buffer(base);
    }
}

static void list_special_operands(void)
{
    isa_inst narrow = plain(ISA_V_ADD_F32, ISA_ENC_VOP2), wide = plain(ISA_S_MOV_B64, ISA_ENC_SOP1);
    for (unsigned code = ISA_VCC; code <= ISA_SCC; code++) {
        bool is_aperture = code >= ISA_SHARED_BASE && code <= ISA_PRIVATE_LIMIT;
        if (code > ISA_INT_LAST && !isa_is_inline_constant(code) && !is_aperture && code != ISA_SCC)
            continue;
        VARIANT(narrow, v.src[0] = code);
        if (code % 2 == 0)
            VARIANT(wide, v.src[0] = code);
    }
    for (unsigned immediate = 0; immediate <= UINT16_MAX; immediate += 241) {
        VARIANT(plain(ISA_S_WAITCNT, ISA_ENC_SOPP), v.offset = immediate);
        if (isa_has(gpu->generation, ISA_S_DELAY_ALU))
            VARIANT(plain(ISA_S_DELAY_ALU, ISA_ENC_SOPP), v.offset = immediate & 0x7ff);
    }
    if (gpu->features & AMD_DEALLOC_VGPRS)
        VARIANT(plain(ISA_S_SENDMSG, ISA_ENC_SOPP), v.offset = ISA_MESSAGE_DEALLOC_VGPRS);
    VARIANT(plain(ISA_S_MOVK_I32, ISA_ENC_SOPK), v.offset = -2);
    VARIANT(wide, v.src[0] = ISA_LITERAL, v.literal = 0xfffffff0);
}

int main(int argc, char **argv)
{
    if (argc != 3 || !(gpu = amd_gpu_by_name(argv[1])))
        return 2;
    wave_size = strcmp(argv[2], "32") == 0 ? 32 : 64;
    for (isa_op op = ISA_OP_INVALID + 1; op < ISA_OP_COUNT; op++) {
        const isa_op_info *info = &isa_op_infos[op];
        if (!isa_has(gpu->generation, op))
            continue;
        if (info->encoding == ISA_ENC_SMEM || info->encoding >= ISA_ENC_LDSDIR) {
            list_memory(op);
            continue;
        }
        list_arithmetic(op, info->encoding);
        if (info->flags & ISA_VOP3 && info->encoding != ISA_ENC_VOP3)
            list_arithmetic(op, ISA_ENC_VOP3);
        if (info->flags & ISA_DUAL_X && gpu->features & AMD_DUAL_ISSUE && wave_size == 32)
            list_duals(op);
    }
    list_special_operands();
    return 0;
}
