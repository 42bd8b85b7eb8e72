/* Instructions to text in the syntax of LLVM 19's assembler. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "amd/isa/opcodes.h"

typedef struct printer {
    char text[ISA_TEXT_BYTES];
    size_t length;
    unsigned wave_size;
    bool names_dealloc; /* earlier generations give the number to another message */
    unsigned operand_count;
    bool unspellable; /* LLVM would reject the text, or assemble it to other bytes */
} printer;

static PRINTF_LIKE(2, 3) void put(printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(p->text + p->length, sizeof(p->text) - p->length, format, arguments);
    va_end(arguments);
    p->length = MIN(p->length + written, sizeof(p->text) - 1);
}

static void put_if(printer *p, bool condition, const char *word)
{
    if (condition)
        put(p, " %s", word);
}

static void begin_operand(printer *p)
{
    put(p, p->operand_count++ ? ", " : " ");
}

/* ---- Operands ---- */

static void put_tuple(printer *p, const char *file, unsigned first, unsigned dwords)
{
    if (dwords > 1)
        put(p, "%s[%u:%u]", file, first, first + dwords - 1);
    else
        put(p, "%s%u", file, first);
}

static const char *special_name(unsigned code, unsigned dwords)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0",
                                         "2.0", "-2.0", "4.0", "-4.0"};
    switch (code) {
    case ISA_VCC: return dwords > 1 ? "vcc" : "vcc_lo";
    case ISA_VCC_HI: return "vcc_hi";
    case ISA_NULL: return "null";
    case ISA_M0: return "m0";
    case ISA_EXEC: return dwords > 1 ? "exec" : "exec_lo";
    case ISA_EXEC_HI: return "exec_hi";
    case ISA_SHARED_BASE: return "src_shared_base";
    case ISA_SHARED_LIMIT: return "src_shared_limit";
    case ISA_PRIVATE_BASE: return "src_private_base";
    case ISA_PRIVATE_LIMIT: return "src_private_limit";
    case ISA_FLOAT_INVERSE_TWO_PI: return dwords > 1 ? "0.15915494309189532" : "0.15915494";
    case ISA_SCC: return "src_scc";
    default:
        return code - ISA_FLOAT_HALF < ARRAY_SIZE(floats) ? floats[code - ISA_FLOAT_HALF] : "?";
    }
}

static void put_code(printer *p, unsigned code, unsigned dwords)
{
    if (isa_is_vgpr(code))
        put_tuple(p, "v", code - ISA_VGPR0, dwords);
    else if (code < ISA_VCC)
        put_tuple(p, "s", code, dwords);
    else if (code >= ISA_TTMP0 && code < ISA_NULL)
        put_tuple(p, "ttmp", code - ISA_TTMP0, dwords);
    else if (code >= ISA_INT_ZERO && code <= ISA_INT_LAST)
        put(p, "%d", (int)isa_inline_bits(ISA_TYPE_B32, code));
    else
        put(p, "%s", special_name(code, dwords));
}

/* An operand of a memory instruction or an export, where an absent one is "off". */
static void put_operand(printer *p, unsigned code, unsigned dwords)
{
    begin_operand(p);
    if (dwords)
        put_code(p, code, dwords);
    else
        put(p, "off");
}

/* LLVM turns a literal into an inline constant where it can, and cuts none to 16 bits. */
static void put_literal(printer *p, uint32_t literal, const isa_operand_info *operand)
{
    uint64_t bits = operand->type == ISA_TYPE_F64 ? (uint64_t)literal << 32 : literal;
    if (operand->kinds & ISA_KIND_INLINE) {
        p->unspellable |= isa_inline_constant(operand->type, bits) != ISA_LITERAL ||
                          (operand->type == ISA_TYPE_F64 && literal <= 64);
    }
    p->unspellable |= isa_is_16bit(operand->type) && literal > UINT16_MAX;
    put(p, "0x%x", literal);
}

static void put_half(printer *p, const isa_inst *inst, const isa_operand_info *operand,
                     unsigned code, bool is_high)
{
    uint64_t flags = isa_op_infos[inst->op].flags;
    if (!(flags & ISA_TRUE16) || !isa_is_16bit(operand->type))
        return;
    if (flags & ISA_OPSEL && inst->encoding >= ISA_ENC_VOP3)
        return;
    if (is_high || (flags & ISA_NAMES_HALVES && isa_is_vgpr(code)))
        put(p, is_high ? ".h" : ".l");
    p->unspellable |= is_high && !(flags & ISA_NAMES_HALVES);
}

static void put_source(printer *p, const isa_inst *inst, unsigned slot)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    unsigned code = inst->src[slot];
    bool in_lists = inst->encoding == ISA_ENC_VOP3P && !(info->flags & ISA_MIXED);
    bool negate = !in_lists && inst->neg >> slot & 1;
    bool absolute = !in_lists && (info->flags & ISA_MIXED ? inst->neg_hi : inst->abs) >> slot & 1;
    /* A minus sign would become part of a constant. */
    bool as_call = negate && !absolute && (code == ISA_LITERAL || isa_is_inline_constant(code));

    begin_operand(p);
    bool extends = inst->sign_extend >> slot & 1;
    put(p, "%s%s", extends ? "sext(" : as_call ? "neg(" : negate ? "-" : "", absolute ? "|" : "");
    /* LLVM takes the literal of v_fma_mix for an f16, whatever opsel_hi says. */
    const isa_operand_info *halves = &isa_op_infos[ISA_V_FMA_F16].src[0];
    if (code == ISA_LITERAL)
        put_literal(p, inst->literal, info->flags & ISA_MIXED ? halves : &info->src[slot]);
    else
        put_code(p, code, isa_src_dwords(inst, slot, p->wave_size));
    put_half(p, inst, &info->src[slot], code, inst->opsel >> slot & 1);
    put(p, "%s", absolute ? "|" : as_call || extends ? ")" : "");
}

/* The results and sources of scalar and vector arithmetic, less those that the syntax implies. */
static void put_arithmetic_operands(printer *p, const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    bool is_cmpx = info->encoding == ISA_ENC_VOPC && info->flags & ISA_WRITES_EXEC;
    for (unsigned i = 0; i < info->dst_count && !is_cmpx; i++) {
        put_operand(p, inst->dst[i], isa_dst_dwords(inst, i, p->wave_size));
        put_half(p, inst, &info->dst[i], inst->dst[i], inst->opsel & ISA_OPSEL_DST);
    }
    unsigned count = MIN(info->src_count - !!(info->flags & ISA_TIED), 3);
    if (inst->encoding == ISA_ENC_VOPD && inst->op == ISA_V_CNDMASK_B32)
        count = 2;
    for (unsigned i = 0; i < count; i++)
        put_source(p, inst, i);
}

/* ---- Scalar ---- */

static void put_waitcnt(printer *p, amd_generation generation, uint16_t immediate)
{
    isa_waitcnt counts = isa_unpack_waitcnt(generation, immediate);
    bool vm = counts.vm < ISA_MAX_VMCNT, exp = counts.exp < ISA_MAX_EXPCNT;
    bool lgkm = counts.lgkm < ISA_MAX_LGKMCNT;
    if (isa_pack_waitcnt(generation, counts) != immediate || !(vm || exp || lgkm)) {
        put(p, " 0x%x", immediate);
        return;
    }
    if (vm)
        put(p, " vmcnt(%u)", counts.vm);
    if (exp)
        put(p, " expcnt(%u)", counts.exp);
    if (lgkm)
        put(p, " lgkmcnt(%u)", counts.lgkm);
}

static void put_delay(printer *p, uint16_t immediate)
{
    static const char *const causes[] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                         "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                         "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                         "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
    static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    unsigned first = immediate & 15, skip = immediate >> 4 & 7, second = immediate >> 7;
    if (first >= ARRAY_SIZE(causes) || skip >= ARRAY_SIZE(skips) || second >= ARRAY_SIZE(causes)) {
        put(p, " 0x%x", immediate);
        return;
    }
    put(p, " instid0(%s)", causes[first]);
    if (skip)
        put(p, " | instskip(%s)", skips[skip]);
    if (second)
        put(p, " | instid1(%s)", causes[second]);
}

static void put_immediate(printer *p, const isa_inst *inst, const char *label)
{
    uint16_t immediate = (uint16_t)inst->offset;
    begin_operand(p);
    if (isa_op_infos[inst->op].flags & ISA_BRANCH && label)
        put(p, "%s", label);
    else if (isa_op_infos[inst->op].flags & ISA_BRANCH)
        put(p, "%d", (int16_t)immediate);
    else if (inst->op >= ISA_S_GETREG_B32 && inst->op <= ISA_S_SETREG_IMM32_B32)
        put(p, "hwreg(%u, %u, %u)", immediate & 63, immediate >> 6 & 31, (immediate >> 11) + 1);
    else if (inst->op == ISA_S_SENDMSG && immediate == ISA_MESSAGE_DEALLOC_VGPRS &&
             p->names_dealloc)
        put(p, "sendmsg(MSG_DEALLOC_VGPRS)");
    else if (inst->encoding == ISA_ENC_SOP1 && immediate == ISA_MESSAGE_GET_REALTIME)
        put(p, "sendmsg(MSG_RTN_GET_REALTIME)");
    else
        put(p, immediate < 10 ? "%u" : "0x%x", immediate);
}

static void put_scalar(printer *p, amd_generation generation, const isa_inst *inst,
                       const char *label)
{
    bool is_setreg = inst->op == ISA_S_SETREG_B32 || inst->op == ISA_S_SETREG_IMM32_B32;
    bool has_immediate =
        inst->encoding == ISA_ENC_SOPK || isa_op_infos[inst->op].flags & ISA_IMMEDIATE;
    if (is_setreg)
        put_immediate(p, inst, label);
    put_arithmetic_operands(p, inst);

    if (inst->op == ISA_S_WAITCNT)
        put_waitcnt(p, generation, (uint16_t)inst->offset);
    else if (inst->op == ISA_S_DELAY_ALU)
        put_delay(p, (uint16_t)inst->offset);
    else if (has_immediate && !is_setreg)
        put_immediate(p, inst, label);
    else if (inst->encoding == ISA_ENC_SOPP)
        p->unspellable |= inst->offset != 0;
}

/* ---- Vector arithmetic ---- */

/* " name:[a,b,c]" of `count` fields, each `width` bits wide. */
static void put_list(printer *p, const char *name, unsigned fields, unsigned count, unsigned width)
{
    put(p, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        put(p, "%c%u", i ? ',' : '[', fields >> i * width & (unsigned)bit_mask(width));
    put(p, "]");
}

static void put_dpp(printer *p, const isa_inst *inst)
{
    static const char *const groups[] = {"row_shl", "row_shr",   "row_ror",  "",
                                         "",        "row_share", "row_xmask"};
    unsigned control = inst->dpp_control;
    if (inst->dpp == ISA_DPP8)
        put_list(p, "dpp8", control, 8, 3);
    else if (control < 0x100)
        put_list(p, "quad_perm", control, 4, 2);
    else if (control == ISA_DPP_ROW_MIRROR || control == ISA_DPP_ROW_HALF_MIRROR)
        put(p, control == ISA_DPP_ROW_MIRROR ? " row_mirror" : " row_half_mirror");
    else
        put(p, " %s:%u", groups[control >> 4 & 7], control & 15);

    if (inst->dpp == ISA_DPP16) {
        put(p, " row_mask:0x%x bank_mask:0x%x", inst->row_mask, inst->bank_mask);
        put_if(p, inst->bound_control, "bound_ctrl:1");
    }
    put_if(p, inst->fetch_inactive, "fi:1");
}

static void put_sdwa(printer *p, const isa_inst *inst, const isa_op_info *info)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                        "WORD_0", "WORD_1", "DWORD"};
    static const char *const fillings[] = {"PAD", "SEXT", "PRESERVE"};
    if (inst->encoding != ISA_ENC_VOPC)
        put(p, " dst_sel:%s dst_unused:UNUSED_%s", parts[inst->dst_select],
            fillings[inst->dst_unused]);
    for (unsigned i = 0; i < MIN(info->src_count, 2); i++)
        put(p, " src%u_sel:%s", i, parts[inst->src_select[i]]);
    p->unspellable |= inst->sign_extend & info->modifier_sources;
}

static void put_packed_modifiers(printer *p, const isa_inst *inst, const isa_op_info *info)
{
    unsigned count = info->src_count, all = (unsigned)bit_mask(count);
    bool is_mixed = info->flags & ISA_MIXED;
    bool has_opsel_hi = info->flags & ISA_OPSEL && info->dst[0].type != ISA_TYPE_ACCUMULATOR;
    if (inst->opsel & all)
        put_list(p, "op_sel", inst->opsel, count, 1);
    if (has_opsel_hi && (inst->opsel_hi & all) != (is_mixed ? 0 : all))
        put_list(p, "op_sel_hi", inst->opsel_hi, count, 1);
    if (inst->neg && !is_mixed)
        put_list(p, "neg_lo", inst->neg, count, 1);
    if (inst->neg_hi && !is_mixed)
        put_list(p, "neg_hi", inst->neg_hi, count, 1);
}

/* The list has an entry for each source and then the result, but for v_permlane16's two flags. */
static void put_opsel(printer *p, const isa_inst *inst, const isa_op_info *info)
{
    unsigned count = info->src_count;
    unsigned fields = (inst->opsel & bit_mask(count)) | !!(inst->opsel & ISA_OPSEL_DST) << count;
    if (inst->opsel && info->flags & ISA_OPSEL)
        put_list(p, "op_sel", fields, info->flags & ISA_TRUE16 ? count + 1 : 2, 1);
}

static const char *encoding_suffix(const isa_inst *inst, const isa_op_info *info)
{
    bool is_long = inst->encoding >= ISA_ENC_VOP3;
    if (inst->sdwa)
        return "_sdwa";
    if (inst->dpp)
        return is_long ? "_e64_dpp" : "_dpp";
    if (info->encoding >= ISA_ENC_VOP3 || !(info->flags & ISA_VOP3))
        return "";
    return is_long ? "_e64" : "_e32";
}

static void put_vector(printer *p, const isa_inst *inst, const isa_op_info *info)
{
    static const char *const output_modifiers[] = {"", " mul:2", " mul:4", " div:2"};
    put(p, "%s", encoding_suffix(inst, info));
    put_arithmetic_operands(p, inst);
    if (inst->encoding == ISA_ENC_VOP3P)
        put_packed_modifiers(p, inst, info);
    else if (inst->encoding == ISA_ENC_VOP3)
        put_opsel(p, inst, info);
    put_if(p, inst->clamp, "clamp");
    put(p, "%s", output_modifiers[inst->omod]);
    if (inst->encoding == ISA_ENC_VINTERP) {
        put_opsel(p, inst, info);
        put(p, " wait_exp:%u", inst->wait);
    }
    if (inst->dpp)
        put_dpp(p, inst);
    if (inst->sdwa)
        put_sdwa(p, inst, info);

    p->unspellable |= (inst->neg | inst->abs | inst->neg_hi) & ~info->modifier_sources ||
                      (inst->clamp && !(info->flags & ISA_CLAMP) && !inst->sdwa) ||
                      (inst->omod && !(info->flags & ISA_OMOD)) ||
                      (inst->opsel && !(info->flags & (ISA_OPSEL | ISA_NAMES_HALVES))) ||
                      (info->flags & ISA_NAMES_HALVES && inst->encoding == ISA_ENC_VOP3);
}

static void put_dual_half(printer *p, const isa_inst *inst)
{
    put(p, "v_dual_%s", isa_op_infos[inst->op].name + strlen("v_"));
    p->operand_count = 0;
    put_arithmetic_operands(p, inst);
}

/* ---- Memory ---- */

static void put_memory_source(printer *p, const isa_inst *inst, unsigned slot)
{
    if (isa_op_infos[inst->op].src[slot].type != ISA_TYPE_NONE)
        put_operand(p, inst->src[slot], isa_src_dwords(inst, slot, p->wave_size));
}

static void put_memory_result(printer *p, const isa_inst *inst)
{
    unsigned dwords = isa_dst_dwords(inst, 0, p->wave_size);
    if (dwords)
        put_operand(p, inst->dst[0], dwords);
}

/* Buffers and images have one operand for the data in either direction. */
static void put_data(printer *p, const isa_inst *inst)
{
    if (isa_op_infos[inst->op].src[1].type != ISA_TYPE_NONE)
        put_memory_source(p, inst, 1);
    else
        put_memory_result(p, inst);
}

static void put_offset_and_cache_bits(printer *p, const isa_inst *inst)
{
    if (inst->offset)
        put(p, " offset:%d", inst->offset);
    put_if(p, inst->glc, "glc");
    put_if(p, inst->slc, "slc");
    put_if(p, inst->dlc, "dlc");
}

static void put_smem(printer *p, const isa_inst *inst)
{
    put_memory_result(p, inst);
    if (!isa_op_infos[inst->op].src_count)
        return;
    put_memory_source(p, inst, 0);
    put_operand(p, inst->src[1], 1);
    put_offset_and_cache_bits(p, inst);
}

static void put_ds_or_flat(printer *p, amd_generation generation, const isa_inst *inst,
                           const isa_op_info *info)
{
    put_memory_result(p, inst);
    bool is_reversed = isa_layouts[generation].compares_data0 && info->flags & ISA_COMPARES_DATA1;
    for (unsigned i = 0; i < info->src_count; i++)
        put_memory_source(p, inst, is_reversed && i ? 3 - i : i);
    if (info->flags & ISA_TWO_OFFSETS)
        put(p, " offset0:%d offset1:%u", inst->offset, inst->offset1);
    else
        put_offset_and_cache_bits(p, inst);
    put_if(p, inst->gds, "gds");
}

static void put_buffer(printer *p, const isa_inst *inst)
{
    put_data(p, inst);
    put_memory_source(p, inst, 0);
    put_memory_source(p, inst, 2);
    put_operand(p, inst->src[3], 1);
    if (inst->encoding == ISA_ENC_MTBUF)
        put(p, " format:%u", inst->format);
    put_if(p, inst->idxen, "idxen");
    put_if(p, inst->offen, "offen");
    put_offset_and_cache_bits(p, inst);
    put_if(p, inst->tfe, "tfe");
}

static void put_scattered_address(printer *p, const isa_inst *inst)
{
    unsigned dwords = isa_image_address_dwords(inst), last = 4 * inst->nsa;
    begin_operand(p);
    for (unsigned i = 0; i < dwords && i <= last; i++) {
        put(p, i ? ", " : "[");
        put_code(p, isa_image_address(inst, i), i == last ? dwords - last : 1);
    }
    put(p, "]");
    p->unspellable |= dwords <= last - 3;
}

static void put_image(printer *p, const isa_inst *inst)
{
    static const char *const dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                       "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    put_data(p, inst);
    if (inst->nsa)
        put_scattered_address(p, inst);
    else
        put_memory_source(p, inst, 0);
    put_operand(p, inst->src[2], isa_op_infos[inst->op].src[2].dwords);
    put_memory_source(p, inst, 3);
    put(p, " dmask:0x%x dim:SQ_RSRC_IMG_%s", inst->dmask, dims[inst->dim]);
    put_if(p, inst->unorm, "unorm");
    put_offset_and_cache_bits(p, inst);
    put_if(p, inst->r128, "r128");
    put_if(p, inst->a16, "a16");
    put_if(p, inst->tfe, "tfe");
    put_if(p, inst->lwe, "lwe");
    put_if(p, inst->d16, "d16");
}

static void put_export(printer *p, const isa_inst *inst)
{
    unsigned target = inst->target;
    if (target < 8)
        put(p, " mrt%u", target);
    else if (target >= 12 && target <= 16)
        put(p, " pos%u", target - 12);
    else if (target == 21 || target == 22)
        put(p, " dual_src_blend%u", target - 21);
    else
        put(p, " %s", target == 8 ? "mrtz" : target == 20 ? "prim" : "reserved");
    p->unspellable |= (target > 8 && target < 12) || (target > 16 && target < 20) || target > 22;
    for (unsigned i = 0; i < 4; i++)
        put_memory_source(p, inst, i);
    put_if(p, inst->done, "done");
    put_if(p, inst->row, "row_en");
}

static void put_instruction(printer *p, amd_generation generation, const isa_inst *inst,
                            const char *label)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    if (inst->encoding == ISA_ENC_VOPD) {
        isa_inst y = isa_dual_y(inst);
        put_dual_half(p, inst);
        put(p, " :: ");
        put_dual_half(p, &y);
        return;
    }

    put(p, "%s", isa_name(generation, inst->op));
    p->unspellable = info->flags & ISA_NO_SYNTAX;
    if (inst->encoding <= ISA_ENC_SOPP) {
        put_scalar(p, generation, inst, label);
    } else if (inst->encoding >= ISA_ENC_VOP1 && inst->encoding <= ISA_ENC_VINTERP) {
        put_vector(p, inst, info);
    } else if (inst->encoding == ISA_ENC_LDSDIR) {
        put_memory_result(p, inst);
        if (inst->op == ISA_LDS_PARAM_LOAD)
            put(p, ", attr%u.%c", inst->attribute, "xyzw"[inst->channel]);
        put(p, " wait_vdst:%u", inst->wait);
    } else if (inst->encoding == ISA_ENC_MIMG) {
        put_image(p, inst);
    } else if (inst->encoding == ISA_ENC_EXP) {
        put_export(p, inst);
    } else if (inst->encoding == ISA_ENC_DS || inst->encoding >= ISA_ENC_FLAT) {
        put_ds_or_flat(p, generation, inst, info);
    } else if (inst->encoding == ISA_ENC_SMEM) {
        put_smem(p, inst);
    } else if (info->src_count) {
        put_buffer(p, inst);
    }
}

void isa_print(amd_generation generation, const isa_inst *inst, unsigned wave_size,
               const char *label, char text[ISA_TEXT_BYTES])
{
    printer instruction = {.wave_size = wave_size}, line = {0};
    instruction.names_dealloc = isa_has(generation, ISA_S_SENDMSG_RTN_B32);
    put_instruction(&instruction, generation, inst, label);
    if (instruction.unspellable) {
        uint32_t words[ISA_MAX_DWORDS];
        unsigned count = isa_encode(generation, inst, words);
        for (unsigned i = 0; i < count; i++)
            put(&line, "%s0x%08x", i ? ", " : ".long ", words[i]);
        put(&line, " ; ");
    }
    put(&line, "%s", instruction.text);
    memcpy(text, line.text, line.length + 1);
}
