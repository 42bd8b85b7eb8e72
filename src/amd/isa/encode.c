/* Instructions to machine words. Nothing is checked but by assertions:
 * the caller has chosen an encoding that holds the operands. */
#include "amd/isa/opcodes.h"

/* The eight bits that name a VGPR, or a scalar in a field that takes no VGPR. */
static inline uint32_t low8(unsigned code)
{
    return code & 0xff;
}

static inline unsigned with_literal(const isa_inst *inst, bool needed, uint32_t *words,
                                    unsigned count)
{
    if (needed)
        words[count++] = inst->literal;
    return count;
}

static inline uint64_t at(uint64_t value, unsigned first_bit)
{
    return value << first_bit;
}

static inline uint64_t cache_bits(const isa_inst *inst, isa_cache_bits places)
{
    return at(inst->glc, places.glc) | at(inst->slc, places.slc) | at(inst->dlc, places.dlc);
}

static inline unsigned two_words(uint64_t bits, uint32_t *words)
{
    words[0] = (uint32_t)bits;
    words[1] = bits >> 32;
    return 2;
}

/* ---- Scalar ---- */

static unsigned encode_sop1(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                            uint32_t *words)
{
    uint32_t dst = info->dst_count ? inst->dst[0] : 0;
    uint32_t src = info->src_count ? inst->src[0] : 0;
    words[0] = 0xbe800000 | dst << 16 | opcode << 8 |
               (info->flags & ISA_IMMEDIATE ? low8(inst->offset) : src);
    return with_literal(inst, src == ISA_LITERAL, words, 1);
}

static unsigned encode_two_scalars(const isa_inst *inst, uint32_t head, uint32_t *words)
{
    words[0] = head | inst->src[1] << 8 | inst->src[0];
    return with_literal(inst, inst->src[0] == ISA_LITERAL || inst->src[1] == ISA_LITERAL, words, 1);
}

static unsigned encode_sopk(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                            uint32_t *words)
{
    bool has_literal = inst->op == ISA_S_SETREG_IMM32_B32;
    uint32_t reg = info->dst_count ? inst->dst[0] : 0;
    if (!info->dst_count && info->src_count && !has_literal)
        reg = inst->src[0];
    words[0] = 0xb0000000 | opcode << 23 | reg << 16 | (uint16_t)inst->offset;
    return with_literal(inst, has_literal, words, 1);
}

static uint64_t encode_smem(const isa_layout *layout, const isa_inst *inst, const isa_op_info *info)
{
    uint64_t bits = info->dst_count ? inst->dst[0] << 6 : 0;
    if (!info->src_count)
        return bits;
    return bits | at(inst->glc, layout->smem.glc) | at(inst->dlc, layout->smem.dlc) |
           inst->src[0] >> 1 | at(inst->offset & 0x1fffff, 32) | at(inst->src[1], 57);
}

/* ---- Vector arithmetic ---- */

/* Appends the DPP dword, into which the first source moves from the low bits of the last word. */
static NOINLINE unsigned with_dpp(const isa_inst *inst, uint32_t *words, unsigned count)
{
    uint32_t dword = low8(words[count - 1]) | inst->dpp_control << 8;
    words[count - 1] &= ~0x1ffu;
    if (inst->dpp == ISA_DPP8) {
        words[count - 1] |= inst->fetch_inactive ? ISA_SOURCE_DPP8_FETCH_INACTIVE : ISA_SOURCE_DPP8;
    } else {
        words[count - 1] |= ISA_SOURCE_DPP16;
        dword |= inst->fetch_inactive << 18 | inst->bound_control << 19 | inst->bank_mask << 24 |
                 (uint32_t)inst->row_mask << 28;
        if (count == 1) {
            dword |= (inst->neg & 1) << 20 | (inst->abs & 1) << 21 | (inst->neg & 2) << 21 |
                     (inst->abs & 2) << 22;
        }
    }
    words[count] = dword;
    return count + 1;
}

/* Appends the SDWA dword, into which the first source moves. */
static NOINLINE unsigned with_sdwa(const isa_inst *inst, const isa_op_info *info, uint32_t *words)
{
    assert(info->flags & ISA_SDWA);
    uint32_t dword = low8(inst->src[0]);
    if (inst->encoding != ISA_ENC_VOPC)
        dword |=
            inst->dst_select << 8 | inst->dst_unused << 11 | inst->clamp << 13 | inst->omod << 14;
    else if (!(info->flags & ISA_WRITES_EXEC) && inst->dst[0] != ISA_VCC)
        dword |= 1 << 15 | inst->dst[0] << 8;

    for (unsigned i = 0; i < MIN(info->src_count, 2); i++) {
        uint32_t controls = inst->src_select[i] | (inst->sign_extend >> i & 1) << 3 |
                            (inst->neg >> i & 1) << 4 | (inst->abs >> i & 1) << 5 |
                            !isa_is_vgpr(inst->src[i]) << 7;
        dword |= controls << (16 + 8 * i);
    }
    words[0] = (words[0] & ~0x1ffu) | ISA_SOURCE_SDWA;
    words[1] = dword;
    return 2;
}

/* The source that lies in the VSRC1 field of VOP2, VOPC and VOPD. */
static inline unsigned vsrc1_slot(const isa_op_info *info)
{
    return info->src[1].kinds == ISA_KIND_LITERAL ? 2 : 1;
}

static inline bool has_fixed_literal(const isa_op_info *info)
{
    return info->src[1].kinds == ISA_KIND_LITERAL || info->src[2].kinds == ISA_KIND_LITERAL;
}

static ALWAYS_INLINE unsigned finish_short(const isa_inst *inst, const isa_op_info *info,
                                           uint32_t word, bool has_literal, uint32_t *words)
{
    if (UNLIKELY(inst->opsel)) {
        word |= (inst->opsel & 1) << 7 | (inst->opsel >> vsrc1_slot(info) & 1) << 16 |
                !!(inst->opsel & ISA_OPSEL_DST) << 24;
    }
    words[0] = word;
    if (UNLIKELY(inst->dpp))
        return with_dpp(inst, words, 1);
    if (UNLIKELY(inst->sdwa))
        return with_sdwa(inst, info, words);
    return with_literal(inst, has_literal, words, 1);
}

static unsigned encode_vop1(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                            uint32_t *words)
{
    uint32_t operands = info->src_count ? low8(inst->dst[0]) << 17 | inst->src[0] : 0;
    return finish_short(inst, info, 0x7e000000 | opcode << 9 | operands,
                        (operands & 0x1ff) == ISA_LITERAL, words);
}

static unsigned encode_vop2(const isa_inst *inst, const isa_op_info *info, uint32_t head,
                            uint32_t *words)
{
    unsigned second = inst->src[vsrc1_slot(info)];
    assert(isa_is_vgpr(second) || inst->sdwa);
    return finish_short(inst, info, head | low8(second) << 9 | inst->src[0],
                        inst->src[0] == ISA_LITERAL || has_fixed_literal(info), words);
}

/* The second word of VOP3, VOP3P and VINTERP, and whatever follows it. */
static ALWAYS_INLINE unsigned finish_long(const isa_inst *inst, const isa_op_info *info,
                                          uint32_t bits_27_28, uint32_t *words)
{
    unsigned count = info->src_count - !!(info->flags & ISA_TIED);
    uint32_t first = count > 0 ? inst->src[0] : 0;
    uint32_t second = count > 1 ? inst->src[1] : 0;
    uint32_t third = count > 2 ? inst->src[2] : 0;
    words[1] = (uint32_t)inst->neg << 29 | bits_27_28 << 27 | third << 18 | second << 9 | first;
    if (UNLIKELY(inst->dpp))
        return with_dpp(inst, words, 2);
    return with_literal(inst, first == ISA_LITERAL || second == ISA_LITERAL || third == ISA_LITERAL,
                        words, 2);
}

static unsigned encode_vop3(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                            uint32_t *words)
{
    assert(info->flags & ISA_VOP3);
    uint32_t dst = info->dst_count ? low8(inst->dst[0]) : 0;
    if (info->flags & ISA_WRITES_EXEC)
        dst = ISA_EXEC;
    uint32_t middle = info->dst_count == 2 ? inst->dst[1] : inst->opsel << 3 | inst->abs;
    words[0] = 0xd4000000 | opcode << 16 | inst->clamp << 15 | middle << 8 | dst;
    return finish_long(inst, info, inst->omod, words);
}

static unsigned encode_vop3p(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                             uint32_t *words)
{
    /* As LLVM does, select the high half of a source that is absent or has no halves. */
    unsigned opsel_hi = inst->opsel_hi | (info->src_count == 2 ? 4 : 0);
    if (!(info->flags & ISA_OPSEL) || info->dst[0].type == ISA_TYPE_ACCUMULATOR)
        opsel_hi = 7;
    words[0] = 0xcc000000 | opcode << 16 | inst->clamp << 15 | (opsel_hi >> 2) << 14 |
               (inst->opsel & 7) << 11 | inst->neg_hi << 8 | low8(inst->dst[0]);
    return finish_long(inst, info, opsel_hi & 3, words);
}

static uint32_t dual_sources(const isa_op_info *info, const uint16_t *src, bool *has_literal)
{
    *has_literal |= src[0] == ISA_LITERAL || has_fixed_literal(info);
    return (info->src_count > 1 ? low8(src[vsrc1_slot(info)]) << 9 : 0) | src[0];
}

static unsigned encode_vopd(const isa_inst *inst, const isa_opcode_table *table, uint32_t *words)
{
    const isa_op_info *x = &isa_op_infos[inst->op], *y = &isa_op_infos[inst->y.op];
    assert(x->flags & ISA_DUAL_X && y->flags & ISA_DUAL_Y && (inst->dst[0] ^ inst->y.dst) & 1);

    bool has_literal = false;
    words[0] = 0xc8000000 | table->opcodes[inst->op].dual << 22 |
               table->opcodes[inst->y.op].dual << 17 | dual_sources(x, inst->src, &has_literal);
    words[1] = low8(inst->dst[0]) << 24 | low8(inst->y.dst) >> 1 << 17 |
               dual_sources(y, inst->y.src, &has_literal);
    return with_literal(inst, has_literal, words, 2);
}

/* ---- Memory ---- */

static inline uint32_t vgpr_field(const isa_inst *inst, const isa_op_info *info, unsigned slot)
{
    return info->src[slot].type != ISA_TYPE_NONE ? low8(inst->src[slot]) : 0;
}

/* The fields that buffer and image instructions share. */
static inline uint64_t data_and_resource(const isa_inst *inst, const isa_op_info *info)
{
    unsigned data = info->src[1].type != ISA_TYPE_NONE ? inst->src[1] : inst->dst[0];
    return at(inst->src[2] >> 2, 48) | at(low8(data), 40);
}

static unsigned encode_ds(const isa_inst *inst, const isa_op_info *info, uint32_t opcode,
                          uint32_t *words)
{
    assert(inst->offset >= 0 && inst->offset <= (info->flags & ISA_TWO_OFFSETS ? 0xff : 0xffff));
    words[0] = 0xd8000000 | opcode << 18 | inst->gds << 17 | inst->offset1 << 8 | inst->offset;
    words[1] = (info->dst_count ? low8(inst->dst[0]) << 24 : 0) | vgpr_field(inst, info, 2) << 16 |
               vgpr_field(inst, info, 1) << 8 | vgpr_field(inst, info, 0);
    return 2;
}

static uint64_t encode_buffer(const isa_layout *layout, const isa_inst *inst,
                              const isa_op_info *info)
{
    if (!info->src_count)
        return 0;
    assert(inst->offset >= 0 && inst->offset <= 0xfff);
    return inst->offset | cache_bits(inst, layout->buffer.cache) |
           at(inst->offen, layout->buffer.offen) | at(inst->idxen, layout->buffer.idxen) |
           at(inst->tfe, layout->buffer.tfe) |
           at(inst->offen || inst->idxen ? low8(inst->src[0]) : 0, 32) |
           data_and_resource(inst, info) | at(inst->src[3], 56);
}

static uint64_t encode_typed_buffer(const isa_layout *layout, const isa_inst *inst,
                                    const isa_op_info *info, uint32_t opcode)
{
    return at(opcode & 7, layout->buffer.typed_opcode) |
           at(opcode >> 3, layout->buffer.typed_opcode_top) | inst->format << 19 |
           encode_buffer(layout, inst, info);
}

static unsigned encode_mimg(const isa_layout *layout, const isa_inst *inst, const isa_op_info *info,
                            uint32_t opcode, uint32_t *words)
{
    assert(inst->nsa <= bit_mask(layout->image.nsa_bits));
    uint64_t bits = 0xf0000000 | (opcode & 0x7f) << 18 | at(opcode >> 7, layout->image.opcode_top);
    bits |= inst->dmask << 8 | inst->r128 << 15 | cache_bits(inst, layout->image.cache) |
            at(inst->nsa, layout->image.nsa) | at(inst->dim, layout->image.dim) |
            at(inst->unorm, layout->image.unorm) | at(inst->a16, layout->image.a16) |
            at(inst->d16, layout->image.d16) | at(inst->tfe, layout->image.tfe) |
            at(inst->lwe, layout->image.lwe) | at(low8(inst->src[0]), 32) |
            data_and_resource(inst, info);
    if (info->flags & ISA_SAMPLE)
        bits |= at(inst->src[3] >> 2, layout->image.sampler);
    two_words(bits, words);

    unsigned scattered = isa_image_address_dwords(inst) - 1;
    for (unsigned word = 0; word < inst->nsa; word++) {
        words[2 + word] = 0;
        for (unsigned i = 4 * word; i < MIN(scattered, 4 * word + 4); i++)
            words[2 + word] |= low8(inst->nsa_addresses[i]) << i % 4 * 8;
    }
    return 2 + inst->nsa;
}

static uint64_t encode_flat(const isa_layout *layout, const isa_inst *inst, const isa_op_info *info,
                            uint32_t opcode, uint32_t segment)
{
    assert(inst->offset == sign_extend(inst->offset, layout->flat.offset_bits) &&
           (segment || inst->offset >= 0));
    bool is_scratch = inst->encoding == ISA_ENC_SCRATCH;
    bool has_address = !is_scratch || isa_is_vgpr(inst->src[0]);
    bool has_result = info->flags & ISA_LOAD || (info->flags & ISA_ATOMIC && inst->glc);
    unsigned base = segment ? inst->src[2] : layout->null_code;

    uint64_t bits = 0xdc000000 | opcode << 18 | at(segment, layout->flat.segment) |
                    cache_bits(inst, layout->flat.cache) |
                    (inst->offset & bit_mask(layout->flat.offset_bits));
    if (is_scratch && layout->flat.has_scratch_address_bit) {
        bits |= at(has_address, 55);
    } else if (is_scratch && base == layout->null_code) {
        base = has_address ? base : ISA_NO_BASE;
    } else {
        assert(!is_scratch || !has_address);
    }
    return bits | at(has_address ? vgpr_field(inst, info, 0) : 0, 32) |
           at(vgpr_field(inst, info, 1), 40) | at(base, 48) |
           at(has_result ? low8(inst->dst[0]) : 0, 56);
}

static unsigned encode_exp(const isa_inst *inst, uint32_t *words)
{
    words[0] = 0xf8000000 | inst->row << 13 | inst->done << 11 | inst->target << 4 | inst->dmask;
    words[1] = 0;
    for (unsigned i = 0; i < 4; i++)
        words[1] |= inst->dmask >> i & 1 ? low8(inst->src[i]) << 8 * i : 0;
    return 2;
}

/* `inst` has the machine's operands. */
static unsigned encode(amd_generation generation, const isa_inst *inst, uint32_t *words)
{
    const isa_layout *layout = &isa_layouts[generation];
    const isa_opcode_table *table = &isa_opcode_tables[generation];
    const isa_op_info *info = &isa_op_infos[inst->op];
    uint32_t opcode = table->opcodes[inst->op].shortest;
    assert(isa_has(generation, inst->op));
    assert(inst->encoding == info->encoding || inst->encoding == ISA_ENC_VOP3 ||
           inst->encoding == ISA_ENC_VOPD);

    switch (inst->encoding) {
    case ISA_ENC_SOP1: return encode_sop1(inst, info, opcode, words);
    case ISA_ENC_SOP2:
        return encode_two_scalars(inst, 0x80000000 | opcode << 23 | inst->dst[0] << 16, words);
    case ISA_ENC_SOPK: return encode_sopk(inst, info, opcode, words);
    case ISA_ENC_SOPC: return encode_two_scalars(inst, 0xbf000000 | opcode << 16, words);
    case ISA_ENC_SOPP: words[0] = 0xbf800000 | opcode << 16 | (uint16_t)inst->offset; return 1;
    case ISA_ENC_SMEM:
        return two_words(0xf4000000 | opcode << 18 | encode_smem(layout, inst, info), words);
    case ISA_ENC_VOP1: return encode_vop1(inst, info, opcode, words);
    case ISA_ENC_VOP2:
        return encode_vop2(inst, info, opcode << 25 | low8(inst->dst[0]) << 17, words);
    case ISA_ENC_VOPC: return encode_vop2(inst, info, 0x7c000000 | opcode << 17, words);
    case ISA_ENC_VOP3: return encode_vop3(inst, info, table->opcodes[inst->op].vop3, words);
    case ISA_ENC_VOP3P: return encode_vop3p(inst, info, opcode, words);
    case ISA_ENC_VOPD: return encode_vopd(inst, table, words);
    case ISA_ENC_VINTERP:
        words[0] = 0xcd000000 | opcode << 16 | inst->clamp << 15 | inst->opsel << 11 |
                   inst->wait << 8 | low8(inst->dst[0]);
        return finish_long(inst, info, 0, words);
    case ISA_ENC_LDSDIR:
        words[0] = 0xce000000 | opcode << 20 | inst->wait << 16 | inst->attribute << 10 |
                   inst->channel << 8 | low8(inst->dst[0]);
        return 1;
    case ISA_ENC_DS: return encode_ds(inst, info, opcode, words);
    case ISA_ENC_MUBUF:
        return two_words(0xe0000000 | opcode << 18 | encode_buffer(layout, inst, info), words);
    case ISA_ENC_MTBUF:
        return two_words(0xe8000000 | encode_typed_buffer(layout, inst, info, opcode), words);
    case ISA_ENC_MIMG: return encode_mimg(layout, inst, info, opcode, words);
    case ISA_ENC_FLAT: return two_words(encode_flat(layout, inst, info, opcode, 0), words);
    case ISA_ENC_SCRATCH: return two_words(encode_flat(layout, inst, info, opcode, 1), words);
    case ISA_ENC_GLOBAL: return two_words(encode_flat(layout, inst, info, opcode, 2), words);
    default: return encode_exp(inst, words);
    }
}

static NOINLINE unsigned encode_exchanged(amd_generation generation, const isa_inst *inst,
                                          uint32_t *words)
{
    isa_inst exchanged = *inst;
    isa_exchange_operands(&isa_layouts[generation], &exchanged);
    return encode(generation, &exchanged, words);
}

unsigned isa_encode(amd_generation generation, const isa_inst *inst, uint32_t words[ISA_MAX_DWORDS])
{
    const isa_layout *layout = &isa_layouts[generation];
    if (layout->null_code != ISA_NULL || layout->compares_data0)
        return encode_exchanged(generation, inst, words);
    return encode(generation, inst, words);
}
