/* What a round trip through LLVM cannot show: the decoded operands, refusals and helpers. The
 * machine words here come from llvm-mc. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "amd/isa/isa.h"

#include <cmocka.h>

#define V(number) (ISA_VGPR0 + (number))
#define WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static isa_inst decoded(const uint32_t *words, size_t count)
{
    isa_inst inst;
    assert_int_equal(isa_decode(AMD_GFX11, words, count, &inst), count);
    return inst;
}

static void assert_refused(const uint32_t *words, size_t count)
{
    isa_inst inst;
    assert_int_equal(isa_decode(AMD_GFX11, words, count, &inst), 0);
}

static void assert_operands(isa_inst inst, isa_op op, const uint16_t dst[2], const uint16_t src[4])
{
    assert_string_equal(isa_op_infos[inst.op].name, isa_op_infos[op].name);
    assert_memory_equal(inst.dst, dst, sizeof(inst.dst));
    assert_memory_equal(inst.src, src, sizeof(inst.src));
}

static void implied_operands_are_spelled_out(void **state)
{
    assert_operands(decoded(WORDS(0x40020702)), ISA_V_ADD_CO_CI_U32, (uint16_t[]){V(1), ISA_VCC},
                    (uint16_t[]){V(2), V(3), ISA_VCC, ISA_NULL});
    assert_operands(decoded(WORDS(0x56020702)), ISA_V_FMAC_F32, (uint16_t[]){V(1), ISA_NULL},
                    (uint16_t[]){V(2), V(3), V(1), ISA_NULL});
    assert_operands(decoded(WORDS(0x58020702, 0x41200000)), ISA_V_FMAMK_F32,
                    (uint16_t[]){V(1), ISA_NULL}, (uint16_t[]){V(2), ISA_LITERAL, V(3), ISA_NULL});
    assert_operands(decoded(WORDS(0x7d920702)), ISA_V_CMPX_LT_U32, (uint16_t[]){ISA_EXEC, ISA_NULL},
                    (uint16_t[]){V(2), V(3), ISA_NULL, ISA_NULL});
}

static void short_encodings_select_halves(void **state)
{
    /* v_add_f16 v0.h, v1.h, v2.l */
    isa_inst inst = decoded(WORDS(0x65000581));
    assert_operands(inst, ISA_V_ADD_F16, (uint16_t[]){V(0), ISA_NULL},
                    (uint16_t[]){V(1), V(2), ISA_NULL, ISA_NULL});
    assert_int_equal(inst.opsel, 1 | ISA_OPSEL_DST);

    char text[ISA_TEXT_BYTES];
    isa_print(AMD_GFX11, &inst, 32, NULL, text);
    assert_string_equal(text, ".long 0x65000581 ; v_add_f16_e32 v0.h, v1.h, v2");
}

static void wrong_words_are_refused(void **state)
{
    assert_refused(WORDS(0xbf860000));             /* SOPP has no opcode 6 */
    assert_refused(WORDS(0xfc000000, 0));          /* no such encoding */
    assert_refused(WORDS(0xf4008000, 0));          /* a reserved bit of SMEM */
    assert_refused(WORDS(0x7e0002d1));             /* operand code 209 */
    assert_refused(WORDS(0x7e0002ff));             /* the literal is missing */
    assert_refused(WORDS(0xd5030000));             /* so is the second word */
    assert_refused(WORDS(0x7e0002fa, 0xff010001)); /* DPP control 0x100 */
    assert_refused(WORDS(0x7e0006fa, 0xff00e401)); /* DPP on a double */
}

/* Whatever decodes can be printed and encoded, and encoding then changes it no further. */
static void any_words_are_safe(void **state)
{
    uint64_t random = 1;
    unsigned accepted = 0;
    for (unsigned i = 0; i < 400000; i++) {
        amd_generation generation = i % AMD_GENERATION_COUNT;
        uint32_t words[ISA_MAX_DWORDS], again[ISA_MAX_DWORDS];
        for (unsigned j = 0; j < ISA_MAX_DWORDS; j++) {
            random = random * 6364136223846793005 + 1442695040888963407;
            words[j] = random >> 32;
        }
        isa_inst inst;
        if (!isa_decode(generation, words, ISA_MAX_DWORDS, &inst))
            continue;

        char text[ISA_TEXT_BYTES];
        isa_print(generation, &inst, 64, NULL, text);
        assert_in_range(strlen(text), 3, ISA_TEXT_BYTES - 2);
        unsigned count = isa_encode(generation, &inst, words);
        assert_int_equal(isa_decode(generation, words, count, &inst), count);
        assert_int_equal(isa_encode(generation, &inst, again), count);
        assert_memory_equal(words, again, count * sizeof(*words));
        accepted++;
    }
    assert_true(accepted > 100000);
}

static void operands_mean_the_same_on_every_generation(void **state)
{
    /* s_mov_b32 m0, null */
    isa_inst inst;
    assert_int_equal(isa_decode(AMD_GFX10_3, WORDS(0xbefc037d), &inst), 1);
    assert_operands(inst, ISA_S_MOV_B32, (uint16_t[]){ISA_M0, ISA_NULL},
                    (uint16_t[]){ISA_NULL, ISA_NULL, ISA_NULL, ISA_NULL});

    /* ds_cmpst_b32 v1, v2, v3 compares with v2 and stores v3. */
    assert_int_equal(isa_decode(AMD_GFX10_3, WORDS(0xd8400000, 0x00030201), &inst), 2);
    assert_operands(inst, ISA_DS_CMPSTORE_B32, (uint16_t[]){ISA_NULL, ISA_NULL},
                    (uint16_t[]){V(1), V(3), V(2), ISA_NULL});

    assert_string_equal(isa_name(AMD_GFX10_3, ISA_GLOBAL_ATOMIC_MIN_I64), "global_atomic_smin_x2");
    assert_false(isa_has(AMD_GFX10_3, ISA_S_DELAY_ALU));
    assert_false(isa_has(AMD_GFX11, ISA_S_MEMTIME));
}

static void the_shortest_encoding_holds_the_operands(void **state)
{
    static const struct {
        isa_inst inst;
        isa_encoding expected;
    } cases[] = {
        {{ISA_V_ADD_F32, .dst = {V(200)}, .src = {3, V(1)}}, ISA_ENC_VOP2},
        {{ISA_V_ADD_F32, .dst = {V(0)}, .src = {V(1), 3}}, ISA_ENC_VOP3},
        {{ISA_V_ADD_F32, .dst = {V(0)}, .src = {V(1), V(2)}, .neg = 1}, ISA_ENC_VOP3},
        {{ISA_V_ADD_F32, .dpp = ISA_DPP16, .dst = {V(0)}, .src = {V(1), V(2)}, .neg = 1},
         ISA_ENC_VOP2},
        {{ISA_V_ADD_F16, .dst = {V(128)}, .src = {V(1), V(2)}}, ISA_ENC_VOP3},
        {{ISA_V_CMP_EQ_U32, .dst = {ISA_VCC}, .src = {V(1), V(2)}}, ISA_ENC_VOPC},
        {{ISA_V_CMP_EQ_U32, .dst = {4}, .src = {V(1), V(2)}}, ISA_ENC_VOP3},
        {{ISA_V_CNDMASK_B32, .dst = {V(0)}, .src = {V(1), V(2), 4}}, ISA_ENC_VOP3},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_int_equal(isa_shortest_encoding(&cases[i].inst), cases[i].expected);
}

static void sources_swap_with_a_twin(void **state)
{
    assert_int_equal(isa_op_infos[ISA_V_MUL_F32].swapped, ISA_V_MUL_F32);
    assert_int_equal(isa_op_infos[ISA_V_SUB_NC_U32].swapped, ISA_V_SUBREV_NC_U32);
    assert_int_equal(isa_op_infos[ISA_V_CMPX_NLT_F32].swapped, ISA_V_CMPX_NGT_F32);
    assert_int_equal(isa_op_infos[ISA_S_CMP_LE_U32].swapped, ISA_S_CMP_GE_U32);
    assert_int_equal(isa_op_infos[ISA_S_SUB_U32].swapped, ISA_OP_INVALID);
    assert_int_equal(isa_op_infos[ISA_V_LSHLREV_B32].swapped, ISA_OP_INVALID);
}

static void inline_constants_depend_on_the_type(void **state)
{
    assert_int_equal(isa_inline_constant(ISA_TYPE_B32, 64), 192);
    assert_int_equal(isa_inline_constant(ISA_TYPE_B32, 65), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(ISA_TYPE_B32, 0xfffffff0), 208);
    assert_int_equal(isa_inline_constant(ISA_TYPE_B64, 0xfffffff0), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(ISA_TYPE_F16, 0xc400), 247);
    assert_int_equal(isa_inline_constant(ISA_TYPE_B16, 0x3c00), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(ISA_TYPE_PACKED_F16, 0x3c003c00), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(ISA_TYPE_F32, 0x80000000), ISA_LITERAL);
    assert_int_equal(isa_inline_constant(ISA_TYPE_F64, 0x3fc45f306dc9c882), 248);
    for (unsigned code = 0; code < ISA_VGPR0; code++) {
        for (isa_type type = ISA_TYPE_F16; type <= ISA_TYPE_F64 && isa_is_inline_constant(code);
             type++)
            assert_int_equal(isa_inline_constant(type, isa_inline_bits(type, code)), code);
    }
}

static void wait_immediates_match_llvm(void **state)
{
    assert_int_equal(isa_pack_waitcnt(AMD_GFX11, (isa_waitcnt){.vm = 1, .lgkm = 99, .exp = 7}),
                     0x07f7);
    assert_int_equal(isa_unpack_waitcnt(AMD_GFX11, 0xfc27).lgkm, 2);
    assert_int_equal(isa_pack_waitcnt(AMD_GFX10_3, (isa_waitcnt){.vm = 17, .lgkm = 2, .exp = 7}),
                     0x4271);
    assert_int_equal(isa_depctr_drain(ISA_DEPCTR_VA_VDST), 0x0fff);
    assert_int_equal(isa_depctr_count(0xffeb, ISA_DEPCTR_VM_VSRC), 2);
    assert_int_equal(isa_pack_delay(ISA_DELAY_VALU_1 + 1, 1, ISA_DELAY_SALU_1), 0x0492);
}

static void a_branch_names_its_label(void **state)
{
    char text[ISA_TEXT_BYTES];
    isa_inst inst = decoded(WORDS(0xbfa5fffd));
    assert_int_equal(inst.offset, -3);
    isa_print(AMD_GFX11, &inst, 64, ".L2", text);
    assert_string_equal(text, "s_cbranch_execz .L2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(implied_operands_are_spelled_out),
        cmocka_unit_test(short_encodings_select_halves),
        cmocka_unit_test(wrong_words_are_refused),
        cmocka_unit_test(any_words_are_safe),
        cmocka_unit_test(operands_mean_the_same_on_every_generation),
        cmocka_unit_test(the_shortest_encoding_holds_the_operands),
        cmocka_unit_test(sources_swap_with_a_twin),
        cmocka_unit_test(inline_constants_depend_on_the_type),
        cmocka_unit_test(wait_immediates_match_llvm),
        cmocka_unit_test(a_branch_names_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
