/* Decodes a block and hands each instruction to the translator of its kind. */
#include "amd/sim/wave/translate.h"

#include <inttypes.h>
#include <stdio.h>

#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/checks.h"
#include "amd/sim/wave/profile.h"
#include "amd/sim/wave/timing.h"

/* Bounds the time between two looks at the step limit and at other waves. */
enum { MAX_BLOCK_INSTRUCTIONS = 512 };

void sim_translation_fail(sim_translator *t, sim_dispatch_status status, const char *rule,
                          const char *format, ...)
{
    t->status = status;
    t->rule = rule;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->failure.message, sizeof t->failure.message, format, arguments);
    va_end(arguments);
    longjmp(t->failure.unwind, 1);
}

void sim_translation_illegal(sim_translator *t, const char *reason)
{
    sim_translation_fail(t, SIM_DISPATCH_FAULT, "illegal-instruction", "%s", reason);
}

void sim_translation_unsupported(sim_translator *t)
{
    sim_translation_fail(t, SIM_DISPATCH_FAULT, "unsupported-instruction",
                         "the simulator does not execute this instruction");
}

/* ---- What strict mode and the timing model need to know ---- */

static void add_registers(sim_registers *set, unsigned code, unsigned dwords)
{
    if (code == ISA_NULL || !(isa_is_vgpr(code) || isa_is_scalar_register(code)))
        return;
    unsigned first = isa_is_vgpr(code) ? code - ISA_VGPR0 + SIM_FIRST_VGPR : code;
    for (unsigned i = first; i < first + dwords; i++)
        set->words[i / 64] |= UINT64_C(1) << i % 64;
}

static void add_operands(sim_instruction *instruction, const isa_inst *inst, unsigned lanes)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    for (unsigned i = 0; i < info->src_count; i++)
        add_registers(&instruction->reads, inst->src[i], isa_src_dwords(inst, i, lanes));
    for (unsigned i = 0; i < info->dst_count; i++)
        add_registers(&instruction->writes, inst->dst[i], isa_dst_dwords(inst, i, lanes));
    for (unsigned i = 0; inst->nsa && i < isa_image_address_dwords(inst); i++)
        add_registers(&instruction->reads, isa_image_address(inst, i), 1);

    if (info->flags & ISA_SWAP) {
        add_registers(&instruction->reads, inst->dst[0], 1);
        add_registers(&instruction->writes, inst->src[0], 1);
    }
    if (info->flags & ISA_READS_VCC)
        add_registers(&instruction->reads, ISA_VCC, lanes / 32);
    if (info->flags & ISA_WRITES_EXEC)
        add_registers(&instruction->writes, ISA_EXEC, lanes / 32);
}

static sim_instruction_class class_of(const isa_inst *inst)
{
    uint64_t flags = isa_op_infos[inst->op].flags;
    if (flags & (ISA_BRANCH | ISA_JUMP))
        return SIM_CLASS_BRANCH;
    if (flags & ISA_WAIT || inst->encoding == ISA_ENC_SOPP || inst->op == ISA_V_NOP)
        return SIM_CLASS_OTHER;
    if (inst->encoding < ISA_ENC_SMEM)
        return SIM_CLASS_SALU;
    if (inst->encoding == ISA_ENC_SMEM)
        return SIM_CLASS_SMEM;
    if (inst->encoding <= ISA_ENC_VINTERP)
        return SIM_CLASS_VALU;
    return inst->encoding <= ISA_ENC_DS ? SIM_CLASS_LDS : SIM_CLASS_VMEM;
}

static unsigned queues_of(const isa_inst *inst, sim_instruction_class kind)
{
    uint64_t flags = isa_op_infos[inst->op].flags;
    if (kind == SIM_CLASS_SMEM || inst->op == ISA_S_SENDMSG_RTN_B32 ||
        inst->op == ISA_S_SENDMSG_RTN_B64)
        return SIM_QUEUE_SCALAR;
    if (kind == SIM_CLASS_LDS && inst->encoding == ISA_ENC_LDSDIR)
        return SIM_QUEUE_PARAMETER;
    if (kind == SIM_CLASS_LDS)
        return inst->gds || flags & ISA_GDS_ONLY ? SIM_QUEUE_GDS : SIM_QUEUE_LDS;
    if (kind != SIM_CLASS_VMEM)
        return 0;
    if (inst->encoding == ISA_ENC_EXP)
        return inst->target == SIM_TARGET_PRIMITIVE          ? SIM_QUEUE_PRIMITIVE
               : inst->target / 4 == SIM_TARGET_POSITION / 4 ? SIM_QUEUE_POSITION
                                                             : SIM_QUEUE_PIXEL;

    unsigned also = inst->encoding == ISA_ENC_FLAT ? SIM_QUEUE_LDS : 0;
    if (flags & ISA_SAMPLE || inst->op == ISA_IMAGE_MSAA_LOAD)
        return SIM_QUEUE_SAMPLE;
    if (isa_dst_dwords(inst, 0, SIM_MAX_LANES))
        return SIM_QUEUE_LOAD | also;
    return flags & (ISA_STORE | ISA_ATOMIC) ? SIM_QUEUE_STORE | also : 0;
}

static void describe(sim_instruction *instruction, amd_generation generation, unsigned lanes)
{
    const isa_inst *inst = &instruction->decoded;
    add_operands(instruction, inst, lanes);
    if (inst->encoding == ISA_ENC_VOPD) {
        isa_inst y = isa_dual_y(inst);
        add_operands(instruction, &y, lanes);
    }
    instruction->wait = sim_decode_wait(generation, inst, 0);
    instruction->kind = class_of(inst);
    instruction->queues = queues_of(inst, instruction->kind);
}

/* ---- Blocks ---- */

static void translate_operation(sim_translator *t, const isa_inst *inst)
{
    if (sim_translate_graphics(t, inst) || sim_translate_control(t, inst))
        return;
    if (inst->encoding < ISA_ENC_SMEM) {
        sim_translate_scalar(t, inst);
    } else if (inst->encoding >= ISA_ENC_VOP1 && inst->encoding <= ISA_ENC_VINTERP) {
        if (!sim_translate_cross_lane(t, inst))
            sim_translate_vector(t, inst);
    } else if (inst->encoding == ISA_ENC_MIMG) {
        sim_translate_image(t, inst);
    } else if (!sim_translate_cross_lane(t, inst)) {
        sim_translate_memory(t, inst);
    }
}

/* Returns the number of words. */
static unsigned translate_instruction(sim_translator *t, const uint32_t *words, size_t count)
{
    const sim_engine_options *options = &t->engine->options;
    t->instruction = NULL;
    if (!count)
        sim_translation_fail(t, SIM_DISPATCH_UNMAPPED, NULL, "unmapped code");
    sim_instruction *instruction = UTIL_ZEROED(&t->program->arena, sim_instruction, 1);
    const isa_inst *inst = &instruction->decoded;
    unsigned length = isa_decode(options->gpu->generation, words, count, &instruction->decoded);
    if (!length)
        sim_translation_fail(t, SIM_DISPATCH_FAULT, "unknown-instruction",
                             "0x%08" PRIx32 " at 0x%" PRIx64 " starts no instruction of %s",
                             words[0], t->address, options->gpu->name);

    instruction->address = t->address;
    t->address += length * UINT64_C(4);
    t->instruction = instruction;
    t->temporary_count = 0;
    t->active = ISA_EXEC;
    sim_check_legal(t, inst);
    if (options->strict || options->statistics)
        describe(instruction, options->gpu->generation, t->lanes);
    if (options->strict)
        sim_checks_translate(t);
    if (options->statistics)
        sim_timing_translate(t);
    if (options->profile_path && !t->engine->stage)
        sim_profile_translate(t);
    if (t->engine->watch)
        sim_watch_translate(t);
    translate_operation(t, inst);
    if (t->program->key.private_vgprs < t->program->key.vgprs)
        sim_translate_sharing(t, inst);
    if (options->coverage)
        sim_cover_instruction(t->engine, inst);
    t->block->last = instruction;
    t->block->instruction_count++;
    return length;
}

static const void *keep(sim_translator *t, const void *bytes, size_t size)
{
    void *copy = (void *)align_up((uintptr_t)util_alloc(&t->program->arena, size + 64), 64);
    return size ? memcpy(copy, bytes, size) : copy;
}

static NOINLINE void fill_block(sim_translator *t)
{
    const sim_dispatch *dispatch = t->engine->dispatch;
    sim_block *block = t->block = UTIL_ZEROED(&t->program->arena, sim_block, 1);
    block->address = t->address;
    block->mode = t->mode;
    block->condition[0] = block->condition[1] = SIM_NO_LANES;

    uint32_t words[MAX_BLOCK_INSTRUCTIONS * ISA_MAX_DWORDS];
    size_t count = sim_fetch_code(dispatch, t->address, words, ARRAY_SIZE(words));
    while (!t->block_ended && block->instruction_count < MAX_BLOCK_INSTRUCTIONS)
        block->word_count +=
            translate_instruction(t, words + block->word_count, count - block->word_count);

    for (unsigned i = 0; i < 2; i++)
        if (!block->successor_addresses[i])
            block->successor_addresses[i] = t->address;
    block->exit_mode = t->mode;
    block->words = keep(t, words, block->word_count * sizeof *words);
    block->ops = keep(t, t->ops.items, t->ops.count * sizeof(sim_op));
    block->ops_end = block->ops + t->ops.count;
    if (t->engine->options.strict && !sim_block_is_padded(dispatch, block))
        sim_translation_fail(t, SIM_DISPATCH_VIOLATION, "prefetch-padding",
                             "the code has no padding, so instruction prefetch runs into an "
                             "unmapped page");
}

sim_block *sim_translate_block(sim_translator *t, sim_engine *engine, uint64_t address,
                               uint32_t mode)
{
    *t = (sim_translator){
        .engine = engine,
        .program = engine->program,
        .lanes = engine->program->key.lanes,
        .mode = mode,
        .address = address,
        .status = SIM_DISPATCH_FAULT,
        .rule = "host-memory",
    };
    util_arena_reset(&engine->translation_arena);
    engine->translation_arena.failure = t->program->arena.failure = &t->failure;
    if (setjmp(t->failure.unwind))
        return NULL;
    fill_block(t);
    return t->block;
}
