/* What needs more than one dispatch or more than one engine, and sweeps of the opcode table. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "amd/isa/isa.h"
#include "rig.h"

enum { V0 = ISA_VGPR0, ROWS = 12, ROW_BYTES = 256, FIRST_ROW = 4, RESULT_ROW = 12 };

typedef struct fixture {
    rig rig;
    uint32_t *next_word;
    sim_dispatch_result result;
} fixture;

static void restart(fixture *f)
{
    f->next_word = (uint32_t *)f->rig.spans[RIG_CODE].host;
}

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    rig_open(&f->rig);
    f->rig.dispatch.rsrc1 = 7;
    f->rig.dispatch.rsrc2 = 8 << 1 | 2 << 15;
    restart(f);
    return 0;
}

static int tear_down(void **state)
{
    rig_close(&((fixture *)*state)->rig);
    free(*state);
    return 0;
}

static void emit(fixture *f, isa_inst inst)
{
    inst.encoding = isa_shortest_encoding(&inst);
    f->next_word += isa_encode(AMD_GFX11, &inst, f->next_word);
}

static void emit_access(fixture *f, isa_op op, unsigned vgpr, int32_t offset)
{
    emit(f, (isa_inst){op, .dst = {V0 + vgpr}, .src = {V0, V0 + vgpr, 0}, .offset = offset});
}

static void emit_lane_offsets(fixture *f)
{
    emit(f, (isa_inst){ISA_V_LSHLREV_B32, .dst = {V0}, .src = {ISA_INT_ZERO + 2, V0}});
}

static sim_engine *create(sim_engine_options options)
{
    options.gpu = amd_gpus;
    options.shader_engines = 1;
    options.step_limit = UINT64_MAX;
    sim_engine *engine = sim_engine_create(&options);
    assert_non_null(engine);
    return engine;
}

static sim_dispatch_status run(fixture *f, sim_engine *engine)
{
    sim_engine_dispatch(engine, &f->rig.dispatch, &f->result);
    return f->result.status;
}

static uint32_t *data_of(const fixture *f)
{
    return (uint32_t *)f->rig.spans[RIG_DATA].host;
}

/* ---- Sweeps ---- */

static bool is_vector_alu(isa_op op)
{
    return isa_op_infos[op].encoding >= ISA_ENC_VOP1 && isa_op_infos[op].encoding <= ISA_ENC_VOP3P;
}

/* The operation on v4 to v15, or on SGPRs where it must. */
static isa_inst instance_of(isa_op op)
{
    const isa_op_info *info = &isa_op_infos[op];
    isa_inst inst = {op, .dst = {V0 + RESULT_ROW, ISA_VCC}, .literal = 0x3c004567, .dmask = 1};
    inst.opsel_hi = info->encoding == ISA_ENC_VOP3P ? 7 : 0;
    if (!(info->dst[0].kinds & ISA_KIND_VGPR))
        inst.dst[0] = info->dst[0].type == ISA_TYPE_LANE_MASK ? ISA_VCC : 16;
    for (unsigned i = 0; i < 4; i++) {
        const isa_operand_info *source = &info->src[i];
        inst.src[i] = source->type == ISA_TYPE_LANE_MASK  ? ISA_VCC
                      : source->kinds == ISA_KIND_LITERAL ? ISA_LITERAL
                      : source->kinds & ISA_KIND_VGPR     ? V0 + FIRST_ROW + 2 * i
                                                          : 4;
        if (info->flags & ISA_TIED && i + 1 == info->src_count)
            inst.src[i] = inst.dst[0];
    }
    return inst;
}

static bool is_known_gap(const char *name)
{
    static const char *const parts[] = {
        "wmma",  "gws",    "bvh",       "condxchg", "mqsad_u32",      "cdbg",
        "s_rfe", "s_trap", "s_setkill", "halt",     "s_endpgm_saved", "s_icache",
    };
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

static void only_known_opcodes_are_unsupported(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){.threads = 1});
    for (isa_op op = 1; op < ISA_OP_COUNT; op++) {
        if (!isa_has(AMD_GFX11, op))
            continue;
        const char *name = isa_op_infos[op].name;
        isa_inst inst = instance_of(op);
        inst.offset = strstr(name, "sendmsg_rtn") ? ISA_MESSAGE_GET_REALTIME
                      : strstr(name, "sendmsg")   ? ISA_MESSAGE_DEALLOC_VGPRS
                      : strstr(name, "etreg")     ? ISA_HWREG_MODE
                                                  : 0;
        restart(f);
        emit(f, inst);
        emit(f, (isa_inst){ISA_S_ENDPGM});
        bool refused = run(f, engine) && !strcmp(f->result.rule, "unsupported-instruction");
        if (refused != is_known_gap(name))
            fail_msg("%s: %s", name, refused ? f->result.message : "is supported after all");
    }
    sim_engine_destroy(engine);
}

/* Half of the values come from the corners of each float format. */
static uint32_t awkward_value(void)
{
    static const uint32_t corners[] = {
        0,          1,          0x007fffff, 0x00800000, 0x3f000000, 0x3f800000, 0x4f000000,
        0x4f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc12345, 0x7ff00000, 0x7ff80000,
        0x477ff000, 0x33000000, 0x7c007c01, 0x7e0103ff, 0x7bff0400, 0x3c003800, 0x000fffff,
    };
    uint32_t bits = (uint32_t)mrand48();
    return bits & 2 ? (uint32_t)mrand48()
                    : corners[lrand48() % ARRAY_SIZE(corners)] ^ (bits & 0x80008000);
}

static void emit_sweep_program(fixture *f, isa_op op, bool modified)
{
    const isa_op_info *info = &isa_op_infos[op];
    isa_inst inst = instance_of(op);
    if (modified && (info->flags & ISA_VOP3 || info->encoding == ISA_ENC_VOP3P)) {
        inst.neg = lrand48() & info->modifier_sources;
        inst.clamp = info->flags & ISA_CLAMP && lrand48() % 4 == 0;
        inst.opsel = info->flags & ISA_OPSEL ? lrand48() & bit_mask(info->src_count) : 0;
    }
    restart(f);
    emit_lane_offsets(f);
    for (int row = 0; row < ROWS; row++)
        emit_access(f, ISA_GLOBAL_LOAD_B32, FIRST_ROW + row, row * ROW_BYTES);
    emit(f, (isa_inst){ISA_S_MOV_B32, .dst = {ISA_M0}, .src = {ISA_INT_ZERO}});
    emit(f, (isa_inst){ISA_V_CMP_LT_U32, .dst = {ISA_VCC}, .src = {V0 + 4, V0 + 5}});
    if (modified)
        emit(f, (isa_inst){ISA_V_CMPX_LT_U32, .dst = {ISA_EXEC}, .src = {V0 + 14, V0 + 15}});
    emit(f, inst);
    emit(f, (isa_inst){ISA_S_XOR_B64, .dst = {ISA_VCC}, .src = {ISA_VCC, ISA_EXEC}});
    emit(f, (isa_inst){ISA_S_MOV_B64, .dst = {ISA_EXEC}, .src = {ISA_INT_MINUS_ONE}});
    emit(f, (isa_inst){ISA_V_CNDMASK_B32, .dst = {V0 + 14}, .src = {V0 + 14, V0 + 15, ISA_VCC}});
    for (int row = 0; row < 3; row++)
        emit_access(f, ISA_GLOBAL_STORE_B32, RESULT_ROW + row, (ROWS + row) * ROW_BYTES);
    emit(f, (isa_inst){ISA_S_ENDPGM});
}

static void compare_builds(fixture *f, sim_engine *const engines[3], isa_op op)
{
    uint32_t first[3 * ROW_BYTES / 4], *results = data_of(f) + ROWS * ROW_BYTES / 4;
    for (size_t i = 0; i < ROWS * ROW_BYTES / 4; i++)
        data_of(f)[i] = awkward_value();
    for (unsigned build = 0; build < 3; build++) {
        if (run(f, engines[build]))
            fail_msg("%s", f->result.message);
        for (size_t i = 0; build && i < ARRAY_SIZE(first); i++)
            if (results[i] != first[i])
                fail_msg("%s, build %u, dword %zu: %08x and %08x", isa_op_infos[op].name, build, i,
                         first[i], results[i]);
        memcpy(first, results, sizeof first);
    }
}

static void every_build_of_the_kernels_agrees(void **state)
{
    fixture *f = *state;
    sim_engine *engines[3];
    for (unsigned i = 0; i < 3; i++)
        engines[i] = create((sim_engine_options){.threads = 1, .vectors = i});
    for (isa_op op = 1; op < ISA_OP_COUNT; op++) {
        if (!isa_has(AMD_GFX11, op))
            continue;
        for (unsigned round = 0;
             is_vector_alu(op) && !is_known_gap(isa_op_infos[op].name) && round < 24; round++) {
            uint32_t usual = round % 4 < 2 ? 0xc0 << 12 : 0xf0 << 12;
            f->rig.dispatch.rsrc1 = 7 | (round < 12 ? usual : (uint32_t)lrand48() & 0x04aff000);
            emit_sweep_program(f, op, round % 2);
            compare_builds(f, engines, op);
        }
    }
    for (unsigned i = 0; i < 3; i++)
        sim_engine_destroy(engines[i]);
}

/* Lane n loads from `stride` times n, exclusive-or `twist`, and stores that with the same rule. */
static void check_copy(fixture *f, sim_engine *engine, unsigned dwords, uint32_t stride,
                       uint32_t twist, uint64_t exec)
{
    enum { HALF = RIG_SPAN_BYTES / 2, USED = 1 << 14 };
    uint8_t *data = f->rig.spans[RIG_DATA].host, expected[USED] = {0};
    memset(data + HALF, 0, USED);
    for (size_t i = 0; i < USED; i++)
        data[i] = (uint8_t)lrand48();
    for (unsigned lane = 0; lane < 64; lane++)
        if (exec >> lane & 1)
            memcpy(expected + (lane ^ twist) * stride, data + (lane ^ twist) * stride, dwords * 4);

    restart(f);
    emit(f, (isa_inst){ISA_V_XOR_B32, .dst = {V0}, .src = {ISA_LITERAL, V0}, .literal = twist});
    emit(f,
         (isa_inst){ISA_V_MUL_U32_U24, .dst = {V0}, .src = {ISA_LITERAL, V0}, .literal = stride});
    for (unsigned i = 0; i < 2; i++)
        emit(f, (isa_inst){ISA_S_MOV_B32, .dst = {ISA_EXEC + i}, .src = {ISA_LITERAL},
                           .literal = (uint32_t)(exec >> 32 * i)});
    emit_access(f, ISA_GLOBAL_LOAD_B32 + dwords - 1, 4, 0);
    emit(f, (isa_inst){ISA_V_ADD_NC_U32, .dst = {V0}, .src = {ISA_LITERAL, V0}, .literal = HALF});
    emit_access(f, ISA_GLOBAL_STORE_B32 + dwords - 1, 4, 0);
    emit(f, (isa_inst){ISA_S_ENDPGM});
    assert_int_equal(run(f, engine), SIM_DISPATCH_DONE);
    assert_memory_equal(data + HALF, expected, USED);
}

static void every_build_moves_every_pattern(void **state)
{
    static const uint32_t strides[] = {0, 3, 4, 8, 12, 16, 18, 20, 64, 132}, twists[] = {0, 5, 48};
    static const uint64_t masks[] = {UINT64_MAX, 0xfffe7fff0000ffff, 0x8000000000000010};
    for (unsigned build = 0; build < 3; build++) {
        sim_engine *engine = create((sim_engine_options){.threads = 1, .vectors = build});
        for (unsigned dwords = 1; dwords <= 4; dwords++)
            for (size_t i = 0; i < ARRAY_SIZE(strides) * 9; i++)
                check_copy(*state, engine, dwords, strides[i / 9], twists[i % 3], masks[i / 3 % 3]);
        sim_engine_destroy(engine);
    }
}

/* ---- The interface ---- */

static void emit_store_of(fixture *f, uint32_t value)
{
    restart(f);
    emit_lane_offsets(f);
    emit(f, (isa_inst){ISA_V_MOV_B32, .dst = {V0 + 1}, .src = {ISA_LITERAL}, .literal = value});
    emit_access(f, ISA_GLOBAL_STORE_B32, 1, 64);
    emit(f, (isa_inst){ISA_S_ENDPGM});
}

static void changed_code_is_translated_again(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){0});
    for (uint32_t value = 1000; value < 1002; value++) {
        emit_store_of(f, value);
        assert_int_equal(run(f, engine), SIM_DISPATCH_DONE);
        assert_int_equal(data_of(f)[16], value);
    }
    sim_engine_destroy(engine);
}

static const sim_page_use *page_of(const fixture *f, unsigned span)
{
    for (size_t i = 0; i < f->result.page_count; i++)
        if (f->result.pages[i]->address == f->rig.spans[span].address)
            return f->result.pages[i];
    fail();
    abort();
}

static void each_dispatch_gives_its_footprint(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){.strict = true});
    emit_store_of(f, 1000);
    for (f->rig.dispatch.threads[0] = 17; f->rig.dispatch.threads[0] < 19;
         f->rig.dispatch.threads[0]++) {
        assert_int_equal(run(f, engine), SIM_DISPATCH_DONE);
        assert_int_equal(f->result.page_count, 2);
        assert_int_equal(page_of(f, RIG_CODE)->bytes[SIM_USE_FETCH][0], bit_mask(24));
        assert_int_equal(page_of(f, RIG_DATA)->uses, 1 << SIM_USE_WRITE);
        uint64_t written[] = {0, UINT64_MAX, bit_mask(f->rig.dispatch.threads[0] * 4 - 64), 0};
        assert_memory_equal(page_of(f, RIG_DATA)->bytes[SIM_USE_WRITE], written, sizeof written);
    }
    sim_engine_destroy(engine);
}

static bool forbid_one_byte(void *context, uint64_t page_address, sim_page_use *forbidden)
{
    forbidden->uses = 1 << SIM_USE_WRITE;
    forbidden->bytes[SIM_USE_WRITE][2] = 1 << 5;
    return true;
}

static void a_forbidden_byte_stops_the_wave(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){.strict = true});
    emit_store_of(f, 1000);
    f->rig.dispatch.find_forbidden = forbid_one_byte;
    f->rig.dispatch.threads[0] = 17;
    assert_int_equal(run(f, engine), SIM_DISPATCH_DONE);
    f->rig.dispatch.threads[0] = 18;
    assert_int_equal(run(f, engine), SIM_DISPATCH_FORBIDDEN);
    assert_int_equal(f->result.fault_address, f->rig.spans[RIG_DATA].address + 133);
    assert_int_equal(f->result.fault_use, SIM_USE_WRITE);
    assert_string_equal(f->result.message,
                        "`global_store_b32 v0, v1, s[0:1] offset:64` at 0x100000c, wave 0 of "
                        "workgroup (0, 0, 0), shader 0x1000000");
    sim_engine_destroy(engine);
}

static atomic_bool cancelled;

static uint64_t cancel_now(void)
{
    cancelled = true;
    return 1;
}

static void an_endless_dispatch_can_be_cancelled(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){.threads = 2});
    emit(f, (isa_inst){ISA_S_SENDMSG_RTN_B32, .dst = {10}, .offset = ISA_MESSAGE_GET_REALTIME});
    emit(f, (isa_inst){ISA_S_BRANCH, .offset = -1});
    f->rig.dispatch.realtime = cancel_now;
    f->rig.dispatch.cancel = &cancelled;
    f->rig.dispatch.group_end[0] = 8;
    assert_int_equal(run(f, engine), SIM_DISPATCH_CANCELLED);
    sim_engine_destroy(engine);
}

static void append_name(void *names, const char *name)
{
    sprintf((char *)names + strlen(names), "%s;", name);
}

static void coverage_names_what_ran_once(void **state)
{
    fixture *f = *state;
    sim_engine *engine = create((sim_engine_options){.coverage = true});
    emit(f, (isa_inst){ISA_V_ADD_F32, .dst = {V0}, .src = {V0, V0}, .clamp = true});
    emit(f, (isa_inst){ISA_S_ENDPGM});
    emit(f, (isa_inst){ISA_S_BARRIER});
    char names[256] = "";
    for (unsigned i = 0; i < 2; i++) {
        assert_int_equal(run(f, engine), SIM_DISPATCH_DONE);
        sim_engine_take_coverage(engine, append_name, names);
        assert_string_equal(names, "s_endpgm;v_add_f32;v_add_f32 clamp;");
    }
    sim_engine_destroy(engine);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_known_opcodes_are_unsupported),   TEST(every_build_of_the_kernels_agrees),
        TEST(every_build_moves_every_pattern),      TEST(changed_code_is_translated_again),
        TEST(each_dispatch_gives_its_footprint),    TEST(a_forbidden_byte_stops_the_wave),
        TEST(an_endless_dispatch_can_be_cancelled), TEST(coverage_names_what_ran_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
