/* Translates scalar memory, buffer, global, flat, scratch and LDS instructions into accesses. An
 * access moves whole rows, so kernels before and after it deal with halves and with signs. */
#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/translate.h"

enum {
    SIGNED = 1 << 0,
    LOW_HALF = 1 << 1, /* only that half of the register is used */
    HIGH_HALF = 1 << 2,
    STRIDE64 = 1 << 3,
    ADDS_LANE = 1 << 4,
};

typedef struct shape {
    uint8_t bytes; /* for each lane and address */
    uint8_t flags;
    uint8_t atomic;
    uint8_t components; /* of a formatted instruction, which has no `bytes` */
} shape;

/* clang-format off */

#define SIZED(prefix)                                                                              \
    [prefix##_LOAD_U8] = {1},    [prefix##_LOAD_I8] = {1, SIGNED},  [prefix##_STORE_B8] = {1},     \
    [prefix##_LOAD_U16] = {2},   [prefix##_LOAD_I16] = {2, SIGNED}, [prefix##_STORE_B16] = {2},    \
    [prefix##_LOAD_B32] = {4},   [prefix##_STORE_B32] = {4},                                       \
    [prefix##_LOAD_B64] = {8},   [prefix##_STORE_B64] = {8},                                       \
    [prefix##_LOAD_B96] = {12},  [prefix##_STORE_B96] = {12},                                      \
    [prefix##_LOAD_B128] = {16}, [prefix##_STORE_B128] = {16},

#define PLAIN(prefix)                                                                              \
    SIZED(prefix)                                                                                  \
    [prefix##_LOAD_D16_U8] = {1, LOW_HALF},          [prefix##_LOAD_D16_HI_U8] = {1, HIGH_HALF},   \
    [prefix##_LOAD_D16_I8] = {1, LOW_HALF | SIGNED},                                               \
    [prefix##_LOAD_D16_HI_I8] = {1, HIGH_HALF | SIGNED},                                           \
    [prefix##_LOAD_D16_B16] = {2, LOW_HALF},         [prefix##_LOAD_D16_HI_B16] = {2, HIGH_HALF},  \
    [prefix##_STORE_D16_HI_B8] = {1, HIGH_HALF},     [prefix##_STORE_D16_HI_B16] = {2, HIGH_HALF},

#define ATOMIC(name, operation)                                                                    \
    [name##32] = {4, 0, SIM_ATOMIC_##operation}, [name##64] = {8, 0, SIM_ATOMIC_##operation},

/* X(name, type, operation): those that memory and LDS have alike. */
#define COMMON_ATOMICS(X, prefix)                                                                  \
    X(prefix##_ADD, U, ADD)  X(prefix##_SUB, U, SUB)  X(prefix##_INC, U, INC)                      \
    X(prefix##_DEC, U, DEC)  X(prefix##_MIN, I, SMIN) X(prefix##_MIN, U, UMIN)                     \
    X(prefix##_MAX, I, SMAX) X(prefix##_MAX, U, UMAX) X(prefix##_AND, B, AND)                      \
    X(prefix##_OR, B, OR)    X(prefix##_XOR, B, XOR)

#define MEMORY_ATOMIC(name, type, operation) ATOMIC(name##_##type, operation)
#define LDS_ATOMIC(name, type, operation)                                                          \
    ATOMIC(name##_##type, operation) ATOMIC(name##_RTN_##type, operation)

#define MEMORY_ATOMICS(prefix)                                                                     \
    COMMON_ATOMICS(MEMORY_ATOMIC, prefix)                                                          \
    ATOMIC(prefix##_SWAP_B, SWAP) ATOMIC(prefix##_CMPSWAP_B, CMPSWAP)                              \
    ATOMIC(prefix##_MIN_F, FMIN)  ATOMIC(prefix##_MAX_F, FMAX)                                     \
    ATOMIC(prefix##_CMPSWAP_F, FCMPSWAP) [prefix##_ADD_F32] = {4, 0, SIM_ATOMIC_FADD},

#define FORMATTED(prefix, half)                                                                    \
    [prefix##_X] = {0, half, 0, 1},   [prefix##_XY] = {0, half, 0, 2},                             \
    [prefix##_XYZ] = {0, half, 0, 3}, [prefix##_XYZW] = {0, half, 0, 4},

#define ALL_FORMATTED(prefix)                                                                      \
    FORMATTED(prefix##_LOAD_FORMAT, 0)  FORMATTED(prefix##_LOAD_D16_FORMAT, LOW_HALF)              \
    FORMATTED(prefix##_STORE_FORMAT, 0) FORMATTED(prefix##_STORE_D16_FORMAT, LOW_HALF)

#define TWO_ADDRESSES(prefix, suffix)                                                              \
    [prefix##_##suffix##32] = {4}, [prefix##_STRIDE64_##suffix##32] = {4, STRIDE64},               \
    [prefix##_##suffix##64] = {8}, [prefix##_STRIDE64_##suffix##64] = {8, STRIDE64},

static const shape shapes[ISA_OP_COUNT] = {
    PLAIN(ISA_BUFFER) PLAIN(ISA_GLOBAL) PLAIN(ISA_FLAT) PLAIN(ISA_SCRATCH)
    MEMORY_ATOMICS(ISA_BUFFER_ATOMIC) MEMORY_ATOMICS(ISA_GLOBAL_ATOMIC)
    MEMORY_ATOMICS(ISA_FLAT_ATOMIC)
    [ISA_BUFFER_ATOMIC_CSUB_U32] = {4, 0, SIM_ATOMIC_CSUB},
    [ISA_GLOBAL_ATOMIC_CSUB_U32] = {4, 0, SIM_ATOMIC_CSUB},
    [ISA_GLOBAL_LOAD_ADDTID_B32] = {4, ADDS_LANE}, [ISA_GLOBAL_STORE_ADDTID_B32] = {4, ADDS_LANE},

    ALL_FORMATTED(ISA_BUFFER) ALL_FORMATTED(ISA_TBUFFER)
    [ISA_BUFFER_LOAD_D16_HI_FORMAT_X] = {0, HIGH_HALF, 0, 1},
    [ISA_BUFFER_STORE_D16_HI_FORMAT_X] = {0, HIGH_HALF, 0, 1},

    SIZED(ISA_DS)
    TWO_ADDRESSES(ISA_DS_LOAD_2ADDR, B) TWO_ADDRESSES(ISA_DS_STORE_2ADDR, B)
    TWO_ADDRESSES(ISA_DS_STOREXCHG_2ADDR, RTN_B)
    [ISA_DS_LOAD_U8_D16] = {1, LOW_HALF},          [ISA_DS_LOAD_U8_D16_HI] = {1, HIGH_HALF},
    [ISA_DS_LOAD_I8_D16] = {1, LOW_HALF | SIGNED}, [ISA_DS_LOAD_I8_D16_HI] = {1, HIGH_HALF | SIGNED},
    [ISA_DS_LOAD_U16_D16] = {2, LOW_HALF},         [ISA_DS_LOAD_U16_D16_HI] = {2, HIGH_HALF},
    [ISA_DS_STORE_B8_D16_HI] = {1, HIGH_HALF},     [ISA_DS_STORE_B16_D16_HI] = {2, HIGH_HALF},
    [ISA_DS_LOAD_ADDTID_B32] = {4, ADDS_LANE},     [ISA_DS_STORE_ADDTID_B32] = {4, ADDS_LANE},
    COMMON_ATOMICS(LDS_ATOMIC, ISA_DS)
    LDS_ATOMIC(ISA_DS_RSUB, U, RSUB)        LDS_ATOMIC(ISA_DS_MSKOR, B, MSKOR)
    LDS_ATOMIC(ISA_DS_MIN, F, FMIN)         LDS_ATOMIC(ISA_DS_MAX, F, FMAX)
    LDS_ATOMIC(ISA_DS_CMPSTORE, B, CMPSWAP) LDS_ATOMIC(ISA_DS_CMPSTORE, F, FCMPSWAP)
    ATOMIC(ISA_DS_STOREXCHG_RTN_B, SWAP)
    [ISA_DS_ADD_F32] = {4, 0, SIM_ATOMIC_FADD}, [ISA_DS_ADD_RTN_F32] = {4, 0, SIM_ATOMIC_FADD},
    [ISA_DS_APPEND] = {4, 0, SIM_ATOMIC_ADD},   [ISA_DS_CONSUME] = {4, 0, SIM_ATOMIC_SUB},
    [ISA_DS_WRAP_RTN_B32] = {4, 0, SIM_ATOMIC_WRAP},
};

/* clang-format on */

sim_access sim_begin_access(sim_translator *t, const isa_inst *inst)
{
    uint64_t flags = isa_op_infos[inst->op].flags;
    sim_operand zero = sim_program_constant(t->program, 0);
    sim_use cached = inst->encoding == ISA_ENC_SMEM ? SIM_USE_SCALAR_READ : SIM_USE_VECTOR_READ;
    bool is_coherent = inst->glc && (inst->dlc || !sim_has(t->engine, AMD_COHERENT_DLC));
    return (sim_access){
        .instruction = t->instruction,
        .address = zero,
        .index = zero,
        .base = zero,
        .scalar_offset = zero,
        .data = zero,
        .second_data = zero,
        .offset = inst->offset,
        .use = flags & ISA_ATOMIC  ? SIM_USE_ATOMIC
               : flags & ISA_STORE ? SIM_USE_WRITE
               : is_coherent       ? SIM_USE_COHERENT_READ
                                   : cached,
        .span_slot = t->program->access_count++ % SIM_SPAN_SLOTS,
    };
}

static void emit_access(sim_translator *t, sim_op_function *run, const sim_access *access)
{
    sim_access *kept = UTIL_NEW(&t->program->arena, sim_access, 1);
    *kept = *access;
    if (t->engine->watch)
        sim_watch_translate_access(t, run, kept);
    sim_emit(t, run)->access = kept;
}

static void translate_scalar_load(sim_translator *t, const isa_inst *inst)
{
    bool has_descriptor = isa_src_dwords(inst, 0, t->lanes) == 4;
    if (has_descriptor && inst->offset < 0)
        sim_translation_illegal(t, "a scalar buffer load has a negative offset");
    sim_access access = sim_begin_access(t, inst);
    access.base = sim_scalar_source(t, inst, 0, false);
    access.scalar_offset = sim_scalar_source(t, inst, 1, false);
    access.result = sim_scalar_operand(inst->dst[0]);
    access.bytes = isa_dst_dwords(inst, 0, t->lanes) * 4;
    emit_access(t, has_descriptor ? sim_run_scalar_buffer_load : sim_run_scalar_load, &access);
}

/* ---- Addresses: each function returns the op that uses them ---- */

static sim_op_function *address_buffer(sim_translator *t, const isa_inst *inst, sim_access *access)
{
    if (inst->idxen)
        access->index = sim_vgpr_source(t, inst->src[0], 1);
    if (inst->offen)
        access->address = sim_vgpr_source(t, inst->src[0] + inst->idxen, 1);
    access->base = sim_scalar_operand(inst->src[2]);
    access->checks_start = !sim_has(t->engine, AMD_BOUNDS_WHOLE_ACCESS);
    access->generation = t->engine->options.gpu->generation;
    access->scalar_offset = sim_scalar_source(t, inst, 3, false);
    if (inst->encoding == ISA_ENC_MTBUF) {
        if (inst->format >> sim_buffer_format_bits(access->generation))
            sim_translation_illegal(t, "buffers have no such format");
        access->format.format = inst->format;
        access->format.selects = sim_buffer_identity_selects(access->format);
    }
    return sim_run_buffer;
}

static sim_op_function *address_lds(sim_translator *t, const isa_inst *inst, sim_access *access)
{
    bool is_counter = inst->op == ISA_DS_APPEND || inst->op == ISA_DS_CONSUME;
    if (inst->gds && (is_counter || isa_op_infos[inst->op].flags & ISA_TWO_OFFSETS))
        sim_translation_unsupported(t);
    if (is_counter) {
        access->data = sim_temporary(t, 1);
        return sim_run_lds_counter;
    }
    if (shapes[inst->op].flags & ADDS_LANE) {
        sim_operand m0 = sim_apply(t, SIM_K_broadcast, sim_scalar_operand(ISA_M0), 0, 0);
        sim_operand start = sim_apply(t, SIM_K_extract_u16, m0, 0, 0);
        access->address = sim_apply(t, SIM_K_lane_address, start, 0, 0);
    } else {
        access->address = sim_vgpr_source(t, inst->src[0], 1);
    }
    return inst->gds ? sim_run_gds : sim_run_lds;
}

static sim_op_function *address_flat(sim_translator *t, const isa_inst *inst, sim_access *access)
{
    if (shapes[inst->op].flags & ADDS_LANE)
        access->address = sim_apply(t, SIM_K_lane_address, 0, 0, 0);
    else if (inst->src[0] != ISA_NULL)
        access->address = sim_vgpr_source(t, inst->src[0], isa_src_dwords(inst, 0, t->lanes));
    if (inst->encoding == ISA_ENC_FLAT)
        return sim_run_flat;
    if (inst->encoding == ISA_ENC_SCRATCH) {
        access->scalar_offset = sim_scalar_source(t, inst, 2, false);
        return sim_run_scratch;
    }
    access->base = sim_scalar_source(t, inst, 2, false);
    bool has_base = inst->src[2] != ISA_NULL || shapes[inst->op].flags & ADDS_LANE;
    return has_base ? sim_run_global_with_base : sim_run_global;
}

/* ---- Data ---- */

static unsigned shift_of(shape form, unsigned element)
{
    return form.flags & HIGH_HALF || element % 2 ? 16 : 0;
}

static void prepare_data(sim_translator *t, const isa_inst *inst, sim_access *access)
{
    shape form = shapes[inst->op];
    unsigned dwords = isa_src_dwords(inst, 1, t->lanes);
    if (!dwords)
        return;
    sim_operand rows = access->data = sim_vgpr_source(t, inst->src[1], dwords);
    if (inst->encoding == ISA_ENC_DS && inst->src[2] != ISA_NULL)
        access->second_data = sim_vgpr_source(t, inst->src[2], dwords);
    else if (access->use == SIM_USE_ATOMIC && dwords * 4 > form.bytes)
        access->second_data = sim_row_after(t, rows, dwords / 2);

    if (!(form.flags & (LOW_HALF | HIGH_HALF)))
        return;
    access->data = sim_temporary(t, 4);
    for (unsigned i = 0; i < MAX(form.components, 1); i++) {
        sim_op *op = sim_emit_kernel(t, SIM_K_extract_u16, sim_row_after(t, rows, i / 2), 0,
                                     shift_of(form, i));
        op->dst = sim_row_after(t, access->data, i);
    }
}

/* Extends what was loaded into temporary rows, and puts it in the registers or their halves. */
static void finish_load(sim_translator *t, const isa_inst *inst, sim_operand rows)
{
    shape form = shapes[inst->op];
    if (form.flags & SIGNED)
        rows = sim_apply(t, form.bytes == 1 ? SIM_K_extend_i8 : SIM_K_extract_i16, rows, 0, 0);
    if (!(form.flags & (LOW_HALF | HIGH_HALF))) {
        sim_deliver(t, rows, inst->dst[0], 1);
        return;
    }
    for (unsigned i = 0; i < MAX(form.components, 1); i++) {
        unsigned code = inst->dst[0] + i / 2;
        sim_operand merged = sim_apply(t, SIM_K_insert_half, sim_row_after(t, rows, i),
                                       sim_vgpr_source(t, code, 1), shift_of(form, i));
        sim_deliver(t, merged, code, 1);
    }
}

/* The second access must not see what the first loads. */
static void emit_two_accesses(sim_translator *t, const isa_inst *inst, sim_access access)
{
    unsigned dwords = access.bytes / 4, result_dwords = isa_dst_dwords(inst, 0, t->lanes);
    unsigned unit = access.bytes * (shapes[inst->op].flags & STRIDE64 ? 64 : 1);
    bool overlaps = access.use == SIM_USE_ATOMIC ||
                    (result_dwords && (unsigned)(inst->src[0] - inst->dst[0]) < dwords);
    sim_access second = access;
    second.offset = (int32_t)(inst->offset1 * unit);
    second.data = access.second_data;
    second.result = sim_row_after(t, access.result, dwords);
    access.offset *= (int32_t)unit;
    if (overlaps)
        access.result = sim_temporary(t, dwords);

    emit_access(t, sim_run_lds, &access);
    emit_access(t, sim_run_lds, &second);
    if (overlaps)
        sim_deliver(t, access.result, inst->dst[0], dwords);
}

static void translate_vector_access(sim_translator *t, const isa_inst *inst)
{
    shape form = shapes[inst->op];
    if (!form.bytes && !form.components)
        sim_translation_unsupported(t);
    sim_access access = sim_begin_access(t, inst);
    access.bytes = form.bytes;
    access.atomic = form.atomic;
    access.format.generation = t->engine->options.gpu->generation;
    access.format.count = form.components;
    access.format.d16 = form.flags & (LOW_HALF | HIGH_HALF);

    sim_op_function *run = inst->encoding == ISA_ENC_DS     ? address_lds(t, inst, &access)
                           : inst->encoding >= ISA_ENC_FLAT ? address_flat(t, inst, &access)
                                                            : address_buffer(t, inst, &access);
    prepare_data(t, inst, &access);

    unsigned dwords = isa_dst_dwords(inst, 0, t->lanes);
    bool is_partial = dwords && form.flags & (SIGNED | LOW_HALF | HIGH_HALF);
    access.result =
        dwords && !is_partial ? sim_vgpr_target(t, inst->dst[0], dwords) : sim_temporary(t, 4);
    if (isa_op_infos[inst->op].flags & ISA_TWO_OFFSETS)
        emit_two_accesses(t, inst, access);
    else
        emit_access(t, run, &access);
    if (is_partial)
        finish_load(t, inst, access.result);
    /* The status of a fetch says that its memory was resident. */
    if (dwords && inst->tfe)
        sim_deliver(t, sim_program_constant(t->program, 0), inst->dst[0] + dwords - 1, 1);
}

void sim_translate_memory(sim_translator *t, const isa_inst *inst)
{
    /* Only strict mode knows about caches. */
    bool does_nothing = inst->op == ISA_BUFFER_GL0_INV || inst->op == ISA_BUFFER_GL1_INV ||
                        inst->op == ISA_S_GL1_INV || inst->op == ISA_S_DCACHE_INV ||
                        inst->op == ISA_DS_NOP;
    if (does_nothing)
        return;
    if (inst->encoding == ISA_ENC_SMEM)
        translate_scalar_load(t, inst);
    else
        translate_vector_access(t, inst);
}
