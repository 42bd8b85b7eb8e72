/* The scalar ALU (manual, sections 16.1 to 16.4). */
#include "amd/sim/wave/lane_math.h"
#include "amd/sim/wave/translate.h"

#define UNUSED __attribute__((unused))

static ALWAYS_INLINE uint32_t get32(const uint32_t *scalars)
{
    return *scalars;
}

static ALWAYS_INLINE uint64_t get64(const uint32_t *scalars)
{
    return sim_pair(scalars);
}

static ALWAYS_INLINE void set32(uint32_t *scalars, uint32_t value)
{
    *scalars = value;
}

static ALWAYS_INLINE void set64(uint32_t *scalars, uint64_t value)
{
    sim_set_pair(scalars, value);
}

static ALWAYS_INLINE int64_t signed32(uint32_t a)
{
    return i32(a);
}

static ALWAYS_INLINE int64_t signed64(uint64_t a)
{
    return (int64_t)a;
}

/* The second source of s_bfe holds an offset, and a width from bit 16 on. */
static uint64_t unsigned_field(uint64_t a, uint32_t b, unsigned bits)
{
    return a >> (b & (bits - 1)) & bit_mask(b >> 16 & 0x7f);
}

static uint64_t extended_field(int64_t a, uint32_t b, unsigned bits)
{
    unsigned width = MIN(b >> 16 & 0x7f, 64);
    return width ? (uint64_t)sign_extend((uint64_t)(a >> (b & (bits - 1))), width) : 0;
}

static uint32_t zeros_above(uint64_t a, unsigned bits)
{
    return a ? bits - 1 - highest_bit(a) : UINT32_MAX;
}

/* Replaces each group of `from` bits by `to` bits, all set if any was. */
static uint64_t regroup(uint64_t a, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / MAX(from, to); i++)
        if (a >> i * from & bit_mask(from))
            result |= bit_mask(to) << i * to;
    return result;
}

static uint32_t magnitude(uint32_t a)
{
    return i32(a) < 0 ? -a : a;
}

/* clang-format off */

/* X(name, bits of the result and of each source, result, SCC). The expressions may use the sources
 * a and b, `old` for what the destination holds, `scc`, and in the second of them the result d. */
#define BOTH_WIDTHS(X, n)                                                                          \
    X(MOV_B##n,       n,  n,  32, a, scc)                                                          \
    X(CMOV_B##n,      n,  n,  32, scc ? a : old, scc)                                              \
    X(CSELECT_B##n,   n,  n,  n,  scc ? a : b, scc)                                                \
    X(NOT_B##n,       n,  n,  32, ~a, d != 0)                                                      \
    X(AND_B##n,       n,  n,  n,  a & b, d != 0)                                                   \
    X(OR_B##n,        n,  n,  n,  a | b, d != 0)                                                   \
    X(XOR_B##n,       n,  n,  n,  a ^ b, d != 0)                                                   \
    X(NAND_B##n,      n,  n,  n,  ~(a & b), d != 0)                                                \
    X(NOR_B##n,       n,  n,  n,  ~(a | b), d != 0)                                                \
    X(XNOR_B##n,      n,  n,  n,  ~(a ^ b), d != 0)                                                \
    X(AND_NOT1_B##n,  n,  n,  n,  a & ~b, d != 0)                                                  \
    X(OR_NOT1_B##n,   n,  n,  n,  a | ~b, d != 0)                                                  \
    X(LSHL_B##n,      n,  n,  32, a << b % (n), d != 0)                                            \
    X(LSHR_B##n,      n,  n,  32, a >> b % (n), d != 0)                                            \
    X(ASHR_I##n,      n,  n,  32, signed##n(a) >> b % (n), d != 0)                                 \
    X(BFE_U##n,       n,  n,  32, unsigned_field(a, b, n), d != 0)                                 \
    X(BFE_I##n,       n,  n,  32, extended_field(signed##n(a), b, n), d != 0)                      \
    X(BFM_B##n,       n,  32, 32, bit_mask(a % (n)) << b % (n), scc)                               \
    X(BITSET0_B##n,   n,  32, 32, old & ~(UINT64_C(1) << a % (n)), scc)                            \
    X(BITSET1_B##n,   n,  32, 32, old | UINT64_C(1) << a % (n), scc)                               \
    X(BITCMP0_B##n,   32, n,  32, 0, !(a >> b % (n) & 1))                                          \
    X(BITCMP1_B##n,   32, n,  32, 0, a >> b % (n) & 1)                                             \
    X(BCNT0_I32_B##n, 32, n,  32, (n) - count_bits(a), d != 0)                                     \
    X(BCNT1_I32_B##n, 32, n,  32, count_bits(a), d != 0)                                           \
    X(CTZ_I32_B##n,   32, n,  32, a ? lowest_bit(a) : UINT32_MAX, scc)                             \
    X(FF0_I32_B##n,   32, n,  32, ~a ? lowest_bit(~a) : UINT32_MAX, scc)                           \
    X(CLZ_I32_U##n,   32, n,  32, zeros_above(a, n), scc)                                          \
    X(QUADMASK_B##n,  n,  n,  32, regroup(a, 4, 1), d != 0)                                        \
    X(WQM_B##n,       n,  n,  32, regroup(a, 4, 4), d != 0)                                        \
    X(CMP_EQ_U##n,    32, n,  n,  0, a == b)                                                       \
    X(CMP_LG_U##n,    32, n,  n,  0, a != b)

#define SHIFT_ADD(X, n) X(LSHL##n##_ADD_U32, 32, 32, 32, (a << (n)) + b, (((uint64_t)a << (n)) + b) >> 32 != 0)

#define OPERATIONS(X)                                                                              \
    BOTH_WIDTHS(X, 32)                                                                             \
    BOTH_WIDTHS(X, 64)                                                                             \
    SHIFT_ADD(X, 1) SHIFT_ADD(X, 2) SHIFT_ADD(X, 3) SHIFT_ADD(X, 4)                                \
    X(ADD_U32,              32, 32, 32, a + b, d < a)                                              \
    X(SUB_U32,              32, 32, 32, a - b, b > a)                                              \
    X(ADD_I32,              32, 32, 32, a + b, signed32(a) + signed32(b) != signed32(d))           \
    X(SUB_I32,              32, 32, 32, a - b, signed32(a) - signed32(b) != signed32(d))           \
    X(ADDC_U32,             32, 32, 32, a + b + scc, ((uint64_t)a + b + scc) >> 32)                \
    X(SUBB_U32,             32, 32, 32, a - b - scc, (uint64_t)b + scc > a)                        \
    X(ABS_I32,              32, 32, 32, magnitude(a), d != 0)                                      \
    X(ABSDIFF_I32,          32, 32, 32, magnitude(a - b), d != 0)                                  \
    X(MIN_I32,              32, 32, 32, min_i32(i32(a), i32(b)), i32(a) < i32(b))                  \
    X(MAX_I32,              32, 32, 32, max_i32(i32(a), i32(b)), i32(a) > i32(b))                  \
    X(MIN_U32,              32, 32, 32, min_u32(a, b), a < b)                                      \
    X(MAX_U32,              32, 32, 32, max_u32(a, b), a > b)                                      \
    X(MUL_I32,              32, 32, 32, a * b, scc)                                                \
    X(MUL_HI_U32,           32, 32, 32, (uint64_t)a * b >> 32, scc)                                \
    X(MUL_HI_I32,           32, 32, 32, signed32(a) * signed32(b) >> 32, scc)                      \
    X(PACK_LL_B32_B16,      32, 32, 32, pack_halves(a, b), scc)                                    \
    X(PACK_LH_B32_B16,      32, 32, 32, pack_halves(a, b >> 16), scc)                              \
    X(PACK_HL_B32_B16,      32, 32, 32, pack_halves(a >> 16, b), scc)                              \
    X(PACK_HH_B32_B16,      32, 32, 32, pack_halves(a >> 16, b >> 16), scc)                        \
    X(SEXT_I32_I8,          32, 32, 32, sign_extend(a, 8), scc)                                    \
    X(SEXT_I32_I16,         32, 32, 32, sign_extend(a, 16), scc)                                   \
    X(BREV_B32,             32, 32, 32, reverse_bits(a), scc)                                      \
    X(BREV_B64,             64, 64, 32, (uint64_t)reverse_bits(a) << 32 | reverse_bits(a >> 32), scc) \
    X(CLS_I32,              32, 32, 32, zeros_above(i32(a) < 0 ? ~a : a, 32), scc)                 \
    X(CLS_I32_I64,          32, 64, 32, zeros_above(signed64(a) < 0 ? ~a : a, 64), scc)            \
    X(BITREPLICATE_B64_B32, 64, 32, 32, regroup(a, 1, 2), scc)                                     \
    X(CMP_EQ_I32,           32, 32, 32, 0, a == b)                                                 \
    X(CMP_LG_I32,           32, 32, 32, 0, a != b)                                                 \
    X(CMP_GT_I32,           32, 32, 32, 0, i32(a) > i32(b))                                        \
    X(CMP_GE_I32,           32, 32, 32, 0, i32(a) >= i32(b))                                       \
    X(CMP_LT_I32,           32, 32, 32, 0, i32(a) < i32(b))                                        \
    X(CMP_LE_I32,           32, 32, 32, 0, i32(a) <= i32(b))                                       \
    X(CMP_GT_U32,           32, 32, 32, 0, a > b)                                                  \
    X(CMP_GE_U32,           32, 32, 32, 0, a >= b)                                                 \
    X(CMP_LT_U32,           32, 32, 32, 0, a < b)                                                  \
    X(CMP_LE_U32,           32, 32, 32, 0, a <= b)

/* X(name, bits, the new exec from the source a and the old exec e, whether the result is the old) */
#define EXEC_WIDTH(X, n)                                                                           \
    X(AND_SAVEEXEC_B##n,      n, a & e,    true)                                                   \
    X(OR_SAVEEXEC_B##n,       n, a | e,    true)                                                   \
    X(XOR_SAVEEXEC_B##n,      n, a ^ e,    true)                                                   \
    X(NAND_SAVEEXEC_B##n,     n, ~(a & e), true)                                                   \
    X(NOR_SAVEEXEC_B##n,      n, ~(a | e), true)                                                   \
    X(XNOR_SAVEEXEC_B##n,     n, ~(a ^ e), true)                                                   \
    X(AND_NOT0_SAVEEXEC_B##n, n, ~a & e,   true)                                                   \
    X(OR_NOT0_SAVEEXEC_B##n,  n, ~a | e,   true)                                                   \
    X(AND_NOT1_SAVEEXEC_B##n, n, a & ~e,   true)                                                   \
    X(OR_NOT1_SAVEEXEC_B##n,  n, a | ~e,   true)                                                   \
    X(AND_NOT0_WREXEC_B##n,   n, ~a & e,   false)                                                  \
    X(AND_NOT1_WREXEC_B##n,   n, a & ~e,   false)

#define EXEC_OPERATIONS(X) EXEC_WIDTH(X, 32) EXEC_WIDTH(X, 64)

/* X(an operation with a 16-bit immediate, the one that it abbreviates) */
#define SHORT_FORMS(X)                                                                             \
    X(MOVK_I32, MOV_B32)       X(CMOVK_I32, CMOV_B32)                                              \
    X(ADDK_I32, ADD_I32)       X(MULK_I32, MUL_I32)                                                \
    X(CMPK_EQ_I32, CMP_EQ_I32) X(CMPK_EQ_U32, CMP_EQ_U32)                                          \
    X(CMPK_LG_I32, CMP_LG_I32) X(CMPK_LG_U32, CMP_LG_U32)                                          \
    X(CMPK_GT_I32, CMP_GT_I32) X(CMPK_GT_U32, CMP_GT_U32)                                          \
    X(CMPK_GE_I32, CMP_GE_I32) X(CMPK_GE_U32, CMP_GE_U32)                                          \
    X(CMPK_LT_I32, CMP_LT_I32) X(CMPK_LT_U32, CMP_LT_U32)                                          \
    X(CMPK_LE_I32, CMP_LE_I32) X(CMPK_LE_U32, CMP_LE_U32)

/* clang-format on */

#define DEFINE_OPERATION(name, result_bits, a_bits, b_bits, value, condition)                      \
    static void run_##name(sim_wave *wave, const sim_op *op)                                       \
    {                                                                                              \
        uint32_t *target = sim_target(wave, op->dst);                                              \
        UNUSED const uint##a_bits##_t a = get##a_bits(sim_source(wave, op->src[0]));               \
        UNUSED const uint##b_bits##_t b = get##b_bits(sim_source(wave, op->src[1]));               \
        UNUSED const uint##result_bits##_t old = get##result_bits(target);                         \
        UNUSED const uint32_t scc = wave->scalars[SIM_SCC];                                        \
        const uint##result_bits##_t d = (uint##result_bits##_t)(value);                            \
        wave->scalars[SIM_SCC] = (uint32_t)(condition);                                            \
        set##result_bits(target, d);                                                               \
    }
OPERATIONS(DEFINE_OPERATION)

#define DEFINE_EXEC_OPERATION(name, bits, value, saves)                                            \
    static void run_##name(sim_wave *wave, const sim_op *op)                                       \
    {                                                                                              \
        const uint##bits##_t a = get##bits(sim_source(wave, op->src[0]));                          \
        const uint##bits##_t e = get##bits(wave->scalars + ISA_EXEC), exec = (value);              \
        set##bits(sim_target(wave, op->dst), (saves) ? e : exec);                                  \
        set##bits(wave->scalars + ISA_EXEC, exec);                                                 \
        wave->scalars[SIM_SCC] = exec != 0;                                                        \
    }
EXEC_OPERATIONS(DEFINE_EXEC_OPERATION)

/* The immediate is the number of dwords. An index past vcc reads s0 and writes nothing. */
static void run_relative_move(sim_wave *wave, const sim_op *op)
{
    const isa_inst *inst = &op->instruction->decoded;
    bool split = inst->op == ISA_S_MOVRELSD_2_B32;
    bool to_index = inst->op == ISA_S_MOVRELD_B32 || inst->op == ISA_S_MOVRELD_B64;
    uint32_t dwords = op->immediate, m0 = wave->scalars[ISA_M0] & -dwords;
    uint64_t from = inst->src[0] + (uint64_t)(split ? m0 & 0x3ff : m0);
    uint64_t to = inst->dst[0] + (uint64_t)(split ? m0 >> 16 & 0x3ff : m0);

    const uint32_t *source = to_index ? sim_source(wave, op->src[0])
                                      : wave->scalars + (from + dwords <= ISA_TTMP0 ? from : 0);
    uint32_t *target = sim_target(wave, op->dst);
    if (to_index || split)
        target = wave->scalars + (to + dwords <= ISA_TTMP0 ? to : SIM_DISCARD);
    memmove(target, source, dwords * sizeof *target);
}

#define BY_NAME(name, ...) [ISA_S_##name] = run_##name,
#define BY_LONG_FORM(name, long_form) [ISA_S_##name] = run_##long_form,
static sim_op_function *const functions[ISA_OP_COUNT] = {
    [ISA_S_MOVRELS_B32] = run_relative_move,
    [ISA_S_MOVRELS_B64] = run_relative_move,
    [ISA_S_MOVRELD_B32] = run_relative_move,
    [ISA_S_MOVRELD_B64] = run_relative_move,
    [ISA_S_MOVRELSD_2_B32] = run_relative_move,
    OPERATIONS(BY_NAME) EXEC_OPERATIONS(BY_NAME) SHORT_FORMS(BY_LONG_FORM)};

void sim_translate_scalar(sim_translator *t, const isa_inst *inst)
{
    if (!functions[inst->op])
        sim_translation_unsupported(t);
    const isa_op_info *info = &isa_op_infos[inst->op];
    bool is_signed =
        inst->op == ISA_S_ASHR_I64 || inst->op == ISA_S_BFE_I64 || inst->op == ISA_S_CLS_I32_I64;

    sim_op *op = sim_emit(t, functions[inst->op]);
    op->src[0] = op->src[1] = sim_scalar_operand(SIM_NO_LANES);
    for (unsigned i = 0; i < info->src_count; i++)
        op->src[i] = sim_scalar_source(t, inst, i, is_signed);
    if (inst->encoding == ISA_ENC_SOPK)
        op->src[info->src_count] = sim_scalar_constant(t, (uint32_t)inst->offset);
    op->dst = sim_scalar_operand(sim_scalar_target(inst->dst[0]));
    op->immediate = isa_dst_dwords(inst, 0, t->lanes);
}
