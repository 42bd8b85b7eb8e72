/* See recipes.h. The operations are those of the RDNA3 manual, sections 16.7 to 16.12. */
#include "amd/sim/wave/recipes.h"

#include "amd/sim/wave/lane_math.h"

enum { BOTH_SIGNED = 3 }; /* the immediate of a dot product */

/* clang-format off */

#define R(name, kernel_name, ...) [ISA_V_##name] = {SIM_K_##kernel_name, __VA_ARGS__},
#define THEN(kernel_name) .then = SIM_K_##kernel_name
#define SATURATING(kernel_name) .saturating = SIM_K_##kernel_name

/* Half precision uses the kernels of single precision. */
#define FLOATS(name, kernel_name, ...)                                                             \
    R(name##_F32, kernel_name, __VA_ARGS__) R(name##_F16, kernel_name, __VA_ARGS__)

#define TRANSCENDENTAL(name, kernel_name)                                                          \
    FLOATS(name, kernel_name, SIM_FLUSHES | SIM_NEAREST)

#define ORDERING(type, suffix, flags)                                                              \
    R(MIN_##type,  min_##suffix,  flags)                                                           \
    R(MAX_##type,  max_##suffix,  flags)                                                           \
    R(MIN3_##type, min_##suffix,  flags, THEN(min_##suffix))                                       \
    R(MAX3_##type, max_##suffix,  flags, THEN(max_##suffix))                                       \
    R(MED3_##type, med3_##suffix, flags)

#define CLAMPING(type, suffix, flags)                                                              \
    R(MAXMIN_##type, max_##suffix, flags, THEN(min_##suffix))                                      \
    R(MINMAX_##type, min_##suffix, flags, THEN(max_##suffix))

#define COMPARE(name, kernel_name, flags, outcomes)                                                \
    R(CMP_##name, kernel_name, flags, outcomes) R(CMPX_##name, kernel_name, flags, outcomes)

#define ORDERED_COMPARES(type, kernel_name, flags, unequal)                                        \
    COMPARE(LT_##type,       kernel_name, flags, SIM_LESS)                                         \
    COMPARE(EQ_##type,       kernel_name, flags, SIM_EQUAL)                                        \
    COMPARE(LE_##type,       kernel_name, flags, SIM_LESS | SIM_EQUAL)                             \
    COMPARE(GT_##type,       kernel_name, flags, SIM_GREATER)                                      \
    COMPARE(unequal##_##type, kernel_name, flags, SIM_LESS | SIM_GREATER)                          \
    COMPARE(GE_##type,       kernel_name, flags, SIM_GREATER | SIM_EQUAL)

#define ALL_COMPARES(type, kernel_name, flags, unequal)                                            \
    ORDERED_COMPARES(type, kernel_name, flags, unequal)                                            \
    COMPARE(F_##type, kernel_name, flags, 0)                                                       \
    COMPARE(T_##type, kernel_name, flags, UINT32_MAX)

#define FLOAT_COMPARES(type, kernel_name)                                                          \
    ALL_COMPARES(type, kernel_name, 0, LG)                                                         \
    COMPARE(O_##type,   kernel_name, 0, ~SIM_UNORDERED)                                            \
    COMPARE(U_##type,   kernel_name, 0, SIM_UNORDERED)                                             \
    COMPARE(NLT_##type, kernel_name, 0, ~SIM_LESS)                                                 \
    COMPARE(NEQ_##type, kernel_name, 0, ~SIM_EQUAL)                                                \
    COMPARE(NLE_##type, kernel_name, 0, ~(SIM_LESS | SIM_EQUAL))                                   \
    COMPARE(NGT_##type, kernel_name, 0, ~SIM_GREATER)                                              \
    COMPARE(NLG_##type, kernel_name, 0, ~(SIM_LESS | SIM_GREATER))                                 \
    COMPARE(NGE_##type, kernel_name, 0, ~(SIM_GREATER | SIM_EQUAL))

/* 16-bit integer operations that also come packed. */
#define SHORTS(name, packed_name, kernel_name, ...)                                                \
    R(name, kernel_name, __VA_ARGS__) R(PK_##packed_name, kernel_name, __VA_ARGS__)

static const sim_recipe recipes[ISA_OP_COUNT] = {
    /* ---- Moves ---- */
    R(MOV_B32,      move, 0)
    R(MOV_B16,      move, 0)
    R(CNDMASK_B32,  select, 0)
    R(CNDMASK_B16,  select, 0)
    R(PACK_B32_F16, pack_halves, SIM_RAW)

    /* ---- Integer arithmetic ---- */
    R(ADD_NC_U32,       add, 0, SATURATING(add_sat_u32))
    R(SUB_NC_U32,       sub, 0, SATURATING(sub_sat_u32))
    R(SUBREV_NC_U32,    sub, SIM_REVERSED, SATURATING(sub_sat_u32))
    R(ADD_NC_I32,       add, 0, SATURATING(add_sat_i32))
    R(SUB_NC_I32,       sub, 0, SATURATING(sub_sat_i32))
    R(ADD_CO_U32,       add_carry, 0, SATURATING(add_carry_sat))
    R(ADD_CO_CI_U32,    add_carry, 0, SATURATING(add_carry_sat))
    R(SUB_CO_U32,       sub_borrow, 0, SATURATING(sub_borrow_sat))
    R(SUB_CO_CI_U32,    sub_borrow, 0, SATURATING(sub_borrow_sat))
    R(SUBREV_CO_U32,    sub_borrow, SIM_REVERSED, SATURATING(sub_borrow_sat))
    R(SUBREV_CO_CI_U32, sub_borrow, SIM_REVERSED, SATURATING(sub_borrow_sat))
    R(ADD3_U32,         add3, 0)
    R(XAD_U32,          xad, 0)
    R(LSHL_ADD_U32,     shl_add, 0)
    R(ADD_LSHL_U32,     add_shl, 0)
    R(MUL_LO_U32,       mul, 0)
    R(MUL_HI_U32,       mul_hi_u32, 0)
    R(MUL_HI_I32,       mul_hi_i32, 0)
    R(MUL_HI_U32_U24,   mul_hi_u24, 0)
    R(MUL_HI_I32_I24,   mul_hi_i24, 0)
    R(MUL_U32_U24,      mad_u24, 0, SATURATING(mad_sat_u24))
    R(MAD_U32_U24,      mad_u24, 0, SATURATING(mad_sat_u24))
    R(MAD_U32_U16,      mad_u24, 0, SATURATING(mad_sat_u24))
    R(MUL_I32_I24,      mad_i24, 0, SATURATING(mad_sat_i24))
    R(MAD_I32_I24,      mad_i24, 0, SATURATING(mad_sat_i24))
    R(MAD_I32_I16,      mad_i24, SIM_SIGNED, SATURATING(mad_sat_i24))
    R(MAD_U64_U32,      mad_u64, 0, SATURATING(mad_sat_u64))
    R(MAD_I64_I32,      mad_i64, SIM_SIGNED, SATURATING(mad_sat_i64))
    ORDERING(U32, u32, 0)
    ORDERING(I32, i32, 0)
    CLAMPING(U32, u32, 0)
    CLAMPING(I32, i32, 0)
    R(DOT4_U32_U8,      dot4, 0, THEN(add), SATURATING(add_sat_u32))
    R(DOT4_I32_IU8,     dot4, 0, THEN(add), SATURATING(add_sat_i32))
    R(DOT8_U32_U4,      dot8, 0, THEN(add), SATURATING(add_sat_u32))
    R(DOT8_I32_IU4,     dot8, 0, THEN(add), SATURATING(add_sat_i32))
    R(DOT4_I32_I8,      dot4, 0, BOTH_SIGNED, THEN(add), SATURATING(add_sat_i32))
    R(DOT4C_I32_I8,     dot4, 0, BOTH_SIGNED, THEN(add))
    R(DOT8_I32_I4,      dot8, 0, BOTH_SIGNED, THEN(add), SATURATING(add_sat_i32))
    R(DOT2_U32_U16,     dot2_u16, 0, SATURATING(dot2_sat_u16))
    R(DOT2_I32_I16,     dot2_i16, 0, SATURATING(dot2_sat_i16))
    R(SAD_U8,           sad_u8, 0, THEN(add), SATURATING(add_sat_u32))
    R(SAD_HI_U8,        sad_hi_u8, 0, THEN(add), SATURATING(add_sat_u32))
    R(SAD_U16,          sad_u16, 0, THEN(add), SATURATING(add_sat_u32))
    R(SAD_U32,          sad_u32, 0, THEN(add), SATURATING(add_sat_u32))
    R(MSAD_U8,          msad_u8, 0, THEN(add), SATURATING(add_sat_u32))
    R(QSAD_PK_U16_U8,   quad_sad, 0, false)
    R(MQSAD_PK_U16_U8,  quad_sad, 0, true)
    R(LERP_U8,          lerp_u8, 0)

    /* ---- 16-bit integers ---- */
    SHORTS(ADD_NC_U16,  ADD_U16,     add, 0, SATURATING(add))
    SHORTS(ADD_NC_I16,  ADD_I16,     add, SIM_SIGNED, SATURATING(add))
    SHORTS(SUB_NC_U16,  SUB_U16,     sub, 0, SATURATING(sub_sat_u32))
    SHORTS(SUB_NC_I16,  SUB_I16,     sub, SIM_SIGNED, SATURATING(sub))
    SHORTS(MUL_LO_U16,  MUL_LO_U16,  mul, 0, SATURATING(mul))
    SHORTS(MAD_U16,     MAD_U16,     mad_u24, 0, SATURATING(mad_u24))
    SHORTS(MAD_I16,     MAD_I16,     mad_i24, SIM_SIGNED, SATURATING(mad_i24))
    SHORTS(LSHLREV_B16, LSHLREV_B16, shl, 0, 15)
    SHORTS(LSHRREV_B16, LSHRREV_B16, shr, 0, 15)
    SHORTS(ASHRREV_I16, ASHRREV_I16, sar, SIM_SIGNED, 15)
    ORDERING(U16, u32, 0)
    ORDERING(I16, i32, SIM_SIGNED)
    R(PK_MIN_U16, min_u32, 0)
    R(PK_MAX_U16, max_u32, 0)
    R(PK_MIN_I16, min_i32, SIM_SIGNED)
    R(PK_MAX_I16, max_i32, SIM_SIGNED)
    R(AND_B16,    and, 0)
    R(OR_B16,     or, 0)
    R(XOR_B16,    xor, 0)
    R(NOT_B16,    not, 0)

    /* ---- Bits ---- */
    R(AND_B32,          and, 0)
    R(OR_B32,           or, 0)
    R(XOR_B32,          xor, 0)
    R(XNOR_B32,         xnor, 0)
    R(NOT_B32,          not, 0)
    R(OR3_B32,          or3, 0)
    R(XOR3_B32,         xor3, 0)
    R(AND_OR_B32,       and_or, 0)
    R(LSHL_OR_B32,      shl_or, 0)
    R(LSHLREV_B32,      shl, 0, 31)
    R(LSHRREV_B32,      shr, 0, 31)
    R(ASHRREV_I32,      sar, 0, 31)
    R(LSHLREV_B64,      shl64, 0)
    R(LSHRREV_B64,      shr64, 0)
    R(ASHRREV_I64,      sar64, SIM_SIGNED)
    R(BFE_U32,          bfe_u32, 0)
    R(BFE_I32,          bfe_i32, 0)
    R(BFI_B32,          bfi, 0)
    R(BFM_B32,          bfm, 0)
    R(ALIGNBIT_B32,     align_bit, 0)
    R(ALIGNBYTE_B32,    align_byte, 0)
    R(PERM_B32,         permute_bytes, 0)
    R(BFREV_B32,        reverse, 0)
    R(BCNT_U32_B32,     count_ones, 0)
    R(MBCNT_LO_U32_B32, mbcnt_lo, 0)
    R(MBCNT_HI_U32_B32, mbcnt_hi, 0)
    R(CLZ_I32_U32,      clz, 0)
    R(CTZ_I32_B32,      ctz, 0)
    R(CLS_I32,          cls, 0)

    /* ---- Comparisons ---- */
    ORDERED_COMPARES(U16, compare_u32, 0, NE)
    ORDERED_COMPARES(I16, compare_i32, SIM_SIGNED, NE)
    ALL_COMPARES(U32, compare_u32, 0, NE)
    ALL_COMPARES(I32, compare_i32, 0, NE)
    ALL_COMPARES(U64, compare_u64, 0, NE)
    ALL_COMPARES(I64, compare_i64, SIM_SIGNED, NE)
    FLOAT_COMPARES(F16, compare_f32)
    FLOAT_COMPARES(F32, compare_f32)
    FLOAT_COMPARES(F64, compare_f64)
    COMPARE(CLASS_F16, class_f16, SIM_RAW, 0)
    COMPARE(CLASS_F32, class_f32, 0, 0)
    COMPARE(CLASS_F64, class_f64, 0, 0)

    /* ---- Single and half precision ---- */
    FLOATS(ADD,        add_f32, 0)
    FLOATS(SUB,        sub_f32, 0)
    FLOATS(SUBREV,     sub_f32, SIM_REVERSED)
    FLOATS(MUL,        mul_f32, 0)
    FLOATS(FMA,        fma_f32, 0)
    FLOATS(FMAC,       fma_f32, 0)
    FLOATS(FMAMK,      fma_f32, 0)
    FLOATS(FMAAK,      fma_f32, 0)
    FLOATS(TRUNC,      trunc_f32, SIM_NEAREST)
    FLOATS(CEIL,       ceil_f32, SIM_NEAREST)
    FLOATS(FLOOR,      floor_f32, SIM_NEAREST)
    FLOATS(RNDNE,      rndne_f32, SIM_NEAREST)
    FLOATS(FREXP_MANT, frexp_mant_f32, 0)
    FLOATS(DIV_FIXUP,  div_fixup_f32, 0)
    FLOATS(SIN,        sin_f32, SIM_NEAREST)
    FLOATS(COS,        cos_f32, SIM_NEAREST)
    TRANSCENDENTAL(RCP,  rcp_f32)
    TRANSCENDENTAL(RSQ,  rsq_f32)
    TRANSCENDENTAL(SQRT, sqrt_f32)
    TRANSCENDENTAL(EXP,  exp_f32)
    TRANSCENDENTAL(LOG,  log_f32)
    ORDERING(F32, f32, SIM_SELECTS)
    ORDERING(F16, f32, SIM_SELECTS)
    CLAMPING(F32, f32, SIM_SELECTS)
    CLAMPING(F16, f32, SIM_SELECTS)
    R(RCP_IFLAG_F32,     rcp_f32, SIM_FLUSHES | SIM_NEAREST)
    R(FRACT_F32,         fract_f32, 0, F32_ONE - 1)
    R(FRACT_F16,         fract_f32, 0, F32_ONE - (1 << 13))
    R(LDEXP_F32,         ldexp_f32, 0, 300)
    R(LDEXP_F16,         ldexp_f32, SIM_SIGNED, 64)
    R(FREXP_EXP_I32_F32, frexp_exp_f32, 0)
    R(FREXP_EXP_I16_F16, frexp_exp_f32, 0)
    R(MUL_DX9_ZERO_F32,  mul_dx9, 0)
    R(FMA_DX9_ZERO_F32,  fma_dx9, 0)
    R(FMAC_DX9_ZERO_F32, fma_dx9, 0)
    R(MULLIT_F32,        mul_lighting, 0)
    R(CUBEID_F32,        cube_id, 0)
    R(CUBESC_F32,        cube_sc, 0)
    R(CUBETC_F32,        cube_tc, 0)
    R(CUBEMA_F32,        cube_ma, 0)
    R(DIV_SCALE_F32,     div_scale_f32, 0)
    R(DIV_FMAS_F32,      div_fmas_f32, 0)
    R(FMA_MIX_F32,       fma_f32, 0)
    R(FMA_MIXLO_F16,     fma_f32, 0)
    R(FMA_MIXHI_F16,     fma_f32, 0)
    R(PK_ADD_F16,        add_f32, 0)
    R(PK_MUL_F16,        mul_f32, 0)
    R(PK_FMA_F16,        fma_f32, 0)
    R(PK_FMAC_F16,       fma_f32, 0)
    R(PK_MIN_F16,        min_f32, SIM_SELECTS)
    R(PK_MAX_F16,        max_f32, SIM_SELECTS)
    R(DOT2_F32_F16,      dot2_f16, 0)
    R(DOT2_F32_BF16,     dot2_bf16, SIM_REPLICATES)
    R(DOT2ACC_F32_F16,   dot2_accumulate_f16, SIM_REPLICATES)
    R(DOT2_F16_F16,      dot2_f16, SIM_REPLICATES | SIM_NEAREST)
    R(DOT2_BF16_BF16,    dot2_bf16_bf16, SIM_REPLICATES | SIM_RAW)

    /* ---- Interpolation ---- */
    R(INTERP_P10_F32,         fma_f32, SIM_FIRST_PASS)
    R(INTERP_P10_F16_F32,     fma_f32, SIM_FIRST_PASS)
    R(INTERP_P10_RTZ_F16_F32, fma_f32, SIM_FIRST_PASS | SIM_TOWARD_ZERO)
    R(INTERP_P2_F32,          fma_f32, 0)
    R(INTERP_P2_F16_F32,      fma_f32, 0)
    R(INTERP_P2_RTZ_F16_F32,  fma_f32, SIM_TOWARD_ZERO)

    /* ---- Double precision ---- */
    R(ADD_F64,           add_f64, 0)
    R(MUL_F64,           mul_f64, 0)
    R(FMA_F64,           fma_f64, 0)
    R(MIN_F64,           min_f64, SIM_SELECTS)
    R(MAX_F64,           max_f64, SIM_SELECTS)
    R(TRUNC_F64,         trunc_f64, SIM_NEAREST)
    R(CEIL_F64,          ceil_f64, SIM_NEAREST)
    R(FLOOR_F64,         floor_f64, SIM_NEAREST)
    R(RNDNE_F64,         rndne_f64, SIM_NEAREST)
    R(FRACT_F64,         fract_f64, 0)
    R(LDEXP_F64,         ldexp_f64, 0)
    R(FREXP_MANT_F64,    frexp_mant_f64, 0)
    R(FREXP_EXP_I32_F64, frexp_exp_f64, 0)
    R(RCP_F64,           rcp_f64, SIM_NEAREST)
    R(RSQ_F64,           rsq_f64, SIM_NEAREST)
    R(SQRT_F64,          sqrt_f64, SIM_NEAREST)
    R(TRIG_PREOP_F64,    trig_preop, 0)
    R(DIV_SCALE_F64,     div_scale_f64, 0)
    R(DIV_FMAS_F64,      div_fmas_f64, 0)
    R(DIV_FIXUP_F64,     div_fixup_f64, 0)

    /* ---- Conversions ---- */
    R(CVT_F32_I32,         f32_from_i32, 0)
    R(CVT_F32_U32,         f32_from_u32, 0)
    R(CVT_F16_I16,         f32_from_i32, SIM_SIGNED)
    R(CVT_F16_U16,         f32_from_i32, 0)
    R(CVT_F32_UBYTE0,      f32_from_byte, 0, 0)
    R(CVT_F32_UBYTE1,      f32_from_byte, 0, 8)
    R(CVT_F32_UBYTE2,      f32_from_byte, 0, 16)
    R(CVT_F32_UBYTE3,      f32_from_byte, 0, 24)
    R(CVT_OFF_F32_I4,      f32_from_nibble, 0)
    R(CVT_F32_F16,         move, 0)
    R(CVT_F16_F32,         move, 0)
    R(CVT_F32_F64,         f32_from_f64, 0)
    R(CVT_F64_F32,         f64_from_f32, 0)
    R(CVT_F64_I32,         f64_from_i32, 0)
    R(CVT_F64_U32,         f64_from_u32, 0)
    R(CVT_I32_F32,         i32_from_f32, 0)
    R(CVT_U32_F32,         u32_from_f32, 0)
    R(CVT_FLOOR_I32_F32,   i32_floor_f32, 0)
    R(CVT_NEAREST_I32_F32, i32_nearest_f32, 0)
    R(CVT_I32_F64,         i32_from_f64, 0)
    R(CVT_U32_F64,         u32_from_f64, 0)
    R(CVT_I16_F16,         i16_from_f32, 0)
    R(CVT_U16_F16,         u16_from_f32, 0)
    R(CVT_NORM_I16_F16,    snorm16_from_f32, 0)
    R(CVT_NORM_U16_F16,    unorm16_from_f32, 0)
    R(CVT_I32_I16,         move, SIM_SIGNED)
    R(CVT_U32_U16,         move, 0)
    R(SAT_PK_U8_I16,       saturate_bytes, 0)
    R(CVT_PK_U8_F32,       insert_u8_from_f32, 0)
    R(CVT_PK_RTZ_F16_F32,  narrow_rounding, SIM_EACH_SOURCE, SIM_ROUND_ZERO)
    R(CVT_PK_I16_F32,      i16_from_f32, SIM_EACH_SOURCE)
    R(CVT_PK_U16_F32,      u16_from_f32, SIM_EACH_SOURCE)
    R(CVT_PK_I16_I32,      saturate_i16, SIM_EACH_SOURCE)
    R(CVT_PK_U16_U32,      saturate_u16, SIM_EACH_SOURCE)
    FLOATS(CVT_PK_NORM_I16, snorm16_from_f32, SIM_EACH_SOURCE)
    FLOATS(CVT_PK_NORM_U16, unorm16_from_f32, SIM_EACH_SOURCE)
};

/* clang-format on */

sim_recipe sim_recipe_of(isa_op op)
{
    return recipes[op];
}
