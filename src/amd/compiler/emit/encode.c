/* Writes the machine words, the statistics and the assembly text.
 *
 * Branches and the address of constant data need the layout, so the program is written once with
 * those left open, and they are then patched. It is written again only if a branch turns out too
 * far for its 16 bits, or for the text. */
#include "amd/compiler/emit/emit.h"
#include "amd/compiler/emit/operands.h"

enum {
    PREFETCH_DWORDS = 64, /* RDNA3 manual, 2.4: instruction prefetch reads past the end */
    CACHE_LINE_DWORDS = 16,
    FAR_JUMP_DWORDS = 5,
};

typedef struct block_place {
    uint32_t start, branch; /* in dwords */
    bool is_far, is_target;
} block_place;

/* Two additions that turn the program counter into the address of a block or of the data. */
typedef struct open_address {
    uint32_t origin, additions; /* in dwords */
    uint32_t pair, target;
} open_address;

#define TARGET_DATA UINT32_MAX

typedef struct encoder {
    const mir_program *program;
    util_text *text; /* NULL until the layout is final */
    UTIL_VECTOR(uint32_t) words;
    UTIL_VECTOR(mir_line) lines;
    uint32_t location; /* of the last of them */
    block_place *places;
    uint32_t data_start;
    UTIL_VECTOR(open_address) addresses;
    mir_prefix waits; /* gathered, and not yet written */
    mir_unit last_unit;
    mir_statistics statistics;
} encoder;

static const uint16_t branch_ops[] = {
    [MIR_JUMP] = ISA_S_BRANCH,
    [MIR_BRANCH_SCC0] = ISA_S_CBRANCH_SCC0,
    [MIR_BRANCH_SCC1] = ISA_S_CBRANCH_SCC1,
    [MIR_BRANCH_EXECZ] = ISA_S_CBRANCH_EXECZ,
    [MIR_BRANCH_EXECNZ] = ISA_S_CBRANCH_EXECNZ,
};

static NOINLINE void print(const encoder *e, const isa_inst *inst, const char *label)
{
    char line[ISA_TEXT_BYTES];
    isa_print(e->program->gpu->generation, inst, e->program->wave_size, label, line);
    util_printf(e->text, "\t%s\n", line);
}

static inline void put(encoder *e, const isa_inst *inst, const char *label)
{
    UTIL_RESERVE(e->program->arena, &e->words, ISA_MAX_DWORDS);
    e->words.count +=
        isa_encode(e->program->gpu->generation, inst, e->words.items + e->words.count);
    e->statistics.instructions++;
    if (e->text)
        print(e, inst, label);
}

static isa_inst scalar_inst(unsigned op, unsigned dst, unsigned first, unsigned second)
{
    isa_inst inst = mir_blank_inst;
    inst.op = op;
    inst.encoding = isa_op_infos[op].encoding;
    inst.dst[0] = dst;
    inst.src[0] = first;
    inst.src[1] = second;
    return inst;
}

static void put_immediate(encoder *e, unsigned op, int32_t immediate, const char *label)
{
    isa_inst inst = scalar_inst(op, ISA_NULL, ISA_NULL, ISA_NULL);
    inst.offset = immediate;
    put(e, &inst, label);
}

/* The distance is never so small that an assembler would make it an inline constant. */
static void make_additions(const encoder *e, const open_address *address, isa_inst additions[2])
{
    unsigned pair = address->pair;
    uint32_t to = address->target == TARGET_DATA ? e->data_start : e->places[address->target].start;
    additions[0] = scalar_inst(ISA_S_ADD_U32, pair, pair, ISA_LITERAL);
    additions[0].literal = 4 * (to - address->origin);
    additions[1] = scalar_inst(ISA_S_ADDC_U32, pair + 1, pair + 1,
                               to < address->origin ? ISA_INT_MINUS_ONE : ISA_INT_ZERO);
}

/* Puts the address of a block, or of TARGET_DATA, in a pair of SGPRs. */
static void put_address(encoder *e, unsigned pair, uint32_t target, uint16_t drain)
{
    isa_inst get = scalar_inst(ISA_S_GETPC_B64, pair, ISA_NULL, ISA_NULL);
    put(e, &get, NULL);
    uint32_t origin = e->words.count;
    if (drain)
        put_immediate(e, ISA_S_WAITCNT_DEPCTR, isa_depctr_drain(drain), NULL);
    open_address address = {origin, e->words.count, pair, target};
    UTIL_PUSH(e->program->scratch, &e->addresses, address);
    isa_inst additions[2];
    make_additions(e, &address, additions);
    put(e, &additions[0], NULL);
    put(e, &additions[1], NULL);
    e->statistics.salu += 3;
}

static inline uint8_t stricter(uint8_t a, uint8_t b)
{
    return (uint8_t)(MIN((uint8_t)(a - 1), (uint8_t)(b - 1)) + 1);
}

static void gather_waits(encoder *e, mir_prefix prefix)
{
    e->waits.vm_wait = stricter(e->waits.vm_wait, prefix.vm_wait);
    e->waits.lgkm_wait = stricter(e->waits.lgkm_wait, prefix.lgkm_wait);
    e->waits.export_wait = stricter(e->waits.export_wait, prefix.export_wait);
    e->waits.store_wait |= prefix.store_wait;
}

static void put_waits(encoder *e)
{
    if (e->waits.vm_wait || e->waits.lgkm_wait || e->waits.export_wait) {
        isa_waitcnt counts = {e->waits.vm_wait - 1, e->waits.lgkm_wait - 1,
                              e->waits.export_wait - 1};
        put_immediate(e, ISA_S_WAITCNT, isa_pack_waitcnt(e->program->gpu->generation, counts),
                      NULL);
    }
    if (e->waits.store_wait)
        put_immediate(e, ISA_S_WAITCNT_VSCNT, 0, NULL);
    e->waits = (mir_prefix){0};
}

static void put_prefix(encoder *e, const mir_instr *instr)
{
    mir_prefix prefix = instr->prefix;
    if (instr->op < ISA_OP_COUNT && isa_op_infos[instr->op].encoding == ISA_ENC_VINTERP)
        prefix.export_wait = 0; /* it has a field for that */
    gather_waits(e, prefix);
    put_waits(e);
    if (prefix.vector_nop)
        put_immediate(e, ISA_V_NOP, 0, NULL);
    if (prefix.drain)
        put_immediate(e, ISA_S_WAITCNT_DEPCTR, isa_depctr_drain(prefix.drain), NULL);
    if (prefix.delay)
        put_immediate(e, ISA_S_DELAY_ALU, prefix.delay, NULL);
    if (prefix.clause)
        put_immediate(e, ISA_S_CLAUSE, prefix.clause, NULL);
}

static inline bool is_blank(const mir_prefix *prefix)
{
    return !(prefix->vm_wait | prefix->lgkm_wait | prefix->export_wait | prefix->store_wait |
             prefix->vector_nop | prefix->clause | prefix->drain | prefix->delay);
}

static void count_instr(encoder *e, const mir_instr *instr)
{
    mir_statistics *s = &e->statistics;
    mir_unit unit = mir_unit_of(instr);
    s->valu += unit == MIR_UNIT_VALU;
    s->salu += unit == MIR_UNIT_SALU;
    s->vopd += !!(instr->flags & MIR_DUAL);
    if (mir_is_memory(unit)) {
        s->vmem += unit == MIR_UNIT_VMEM;
        s->smem += unit == MIR_UNIT_SMEM;
        s->vmem_clauses += unit == MIR_UNIT_VMEM && unit != e->last_unit;
        s->smem_clauses += unit == MIR_UNIT_SMEM && unit != e->last_unit;
    }
    e->last_unit = unit;
}

static void note_location(encoder *e, uint32_t location)
{
    uint32_t text_offset = e->text ? e->text->length : 0;
    if (e->lines.count && e->lines.items[e->lines.count - 1].code_offset == 4 * e->words.count)
        e->lines.count--;
    UTIL_PUSH(e->program->arena, &e->lines, (mir_line){4 * e->words.count, text_offset, location});
    e->location = location;
}

static void put_instrs(encoder *e, const mir_instr_list *instrs)
{
    bool has_waits = false;
    for (uint32_t i = 0; i < instrs->count; i++) {
        const mir_instr *instr = instrs->items[i];
        if (instr->op == MIR_WAIT) {
            gather_waits(e, instr->prefix);
            has_waits = true;
            continue;
        }
        if (instr->location != e->location && instr->location)
            note_location(e, instr->location);
        if (has_waits || !is_blank(&instr->prefix))
            put_prefix(e, instr);
        has_waits = false;
        if (instr->op == MIR_CONSTANT_ADDRESS) {
            put_address(e, instr->operands[0].reg, TARGET_DATA, instr->offset);
            continue;
        }
        isa_inst inst;
        mir_to_machine(e->program->gpu, &instrs->items[i], &inst);
        put(e, &inst, NULL);
        count_instr(e, instr);
        i += !!(instr->flags & MIR_DUAL);
    }
    put_waits(e);
}

static int32_t branch_distance(const encoder *e, uint32_t index)
{
    uint32_t target = e->program->blocks.items[index].target;
    return (int32_t)(e->places[target].start - e->places[index].branch - 1);
}

static void put_far_branch(encoder *e, const mir_block *block)
{
    if (mir_is_conditional(block->branch))
        put_immediate(e, branch_ops[mir_opposite(block->branch)], FAR_JUMP_DWORDS, NULL);
    unsigned pair = mir_spare_sgpr(e->program);
    put_address(e, pair, block->target, 0);
    isa_inst jump = scalar_inst(ISA_S_SETPC_B64, ISA_NULL, pair, ISA_NULL);
    put(e, &jump, NULL);
}

static void put_branch(encoder *e, uint32_t index)
{
    const mir_block *block = &e->program->blocks.items[index];
    e->places[index].branch = e->words.count;
    e->statistics.branches += mir_has_target(block);
    if (block->flags & MIR_BLOCK_FREES_VGPRS) {
        put_immediate(e, ISA_S_NOP, 0, NULL); /* an erratum of the message */
        put_immediate(e, ISA_S_SENDMSG, ISA_MESSAGE_DEALLOC_VGPRS, NULL);
    }
    if (block->branch == MIR_END_PROGRAM) {
        put_immediate(e, ISA_S_ENDPGM, 0, NULL);
    } else if (e->places[index].is_far) {
        put_far_branch(e, block);
    } else if (mir_has_target(block)) {
        util_text label = {e->program->scratch};
        if (e->text)
            util_printf(&label, ".LB%u", block->target);
        put_immediate(e, branch_ops[block->branch], branch_distance(e, index), label.chars);
    }
}

static void put_blocks(encoder *e)
{
    e->words.count = e->lines.count = e->addresses.count = e->location = 0;
    e->statistics = (mir_statistics){0};
    for (uint32_t i = 0; i < e->program->blocks.count; i++) {
        e->places[i].start = e->words.count;
        e->last_unit = MIR_UNIT_NONE;
        if (e->text && e->places[i].is_target)
            util_printf(e->text, ".LB%u:\n", i);
        /* Code without a line of its own may run when the block before it does not. */
        if (e->location)
            note_location(e, 0);
        put_instrs(e, &e->program->blocks.items[i].instrs);
        put_branch(e, i);
    }
    e->data_start = align_up(e->words.count + PREFETCH_DWORDS, CACHE_LINE_DWORDS);
}

/* Sets the distances of branches. If one does not fit, it marks as far all those that might not
 * once the others have grown, and returns false. */
static bool patch_branches(encoder *e)
{
    const mir_block *blocks = e->program->blocks.items;
    bool fits = true;
    for (uint32_t i = 0; i < e->program->blocks.count; i++) {
        if (!mir_has_target(&blocks[i]) || e->places[i].is_far)
            continue;
        int32_t distance = branch_distance(e, i);
        uint32_t *word = &e->words.items[e->places[i].branch];
        *word = (*word & 0xffff0000) | (uint16_t)distance;
        fits &= distance == (int16_t)distance;
        e->places[blocks[i].target].is_target = true;
    }
    for (uint32_t i = 0; !fits && i < e->program->blocks.count; i++) {
        if (mir_has_target(&blocks[i])) {
            int64_t longest =
                branch_distance(e, i) + ((int64_t)blocks[i].target - i) * FAR_JUMP_DWORDS;
            e->places[i].is_far |= longest != (int16_t)longest;
        }
    }
    return fits;
}

static void patch_addresses(encoder *e)
{
    for (uint32_t i = 0; i < e->addresses.count; i++) {
        isa_inst additions[2];
        make_additions(e, &e->addresses.items[i], additions);
        uint32_t words[2 * ISA_MAX_DWORDS], count = 0;
        for (unsigned half = 0; half < 2; half++)
            count += isa_encode(e->program->gpu->generation, &additions[half], words + count);
        memcpy(e->words.items + e->addresses.items[i].additions, words, count * sizeof *words);
    }
}

static void put_padding_and_data(encoder *e)
{
    const mir_program *program = e->program;
    uint32_t padding = e->data_start - e->words.count, code_end[ISA_MAX_DWORDS];
    uint32_t data_dwords = div_round_up(program->constant_bytes, 4);
    isa_inst inst = scalar_inst(ISA_S_CODE_END, ISA_NULL, ISA_NULL, ISA_NULL);
    isa_encode(program->gpu->generation, &inst, code_end);

    UTIL_RESERVE(program->arena, &e->words, padding + data_dwords);
    while (e->words.count < e->data_start)
        e->words.items[e->words.count++] = code_end[0];
    uint32_t *data = e->words.items + e->data_start;
    e->words.count += data_dwords;
    if (data_dwords) {
        data[data_dwords - 1] = 0;
        memcpy(data, program->constant_data, program->constant_bytes);
    }

    if (e->text)
        util_printf(e->text, "\t.fill %u, 4, 0x%08x ; s_code_end\n", padding, code_end[0]);
    for (uint32_t i = 0; e->text && i < data_dwords; i++) {
        bool ends_line = i % 8 == 7 || i + 1 == data_dwords;
        util_printf(e->text, "%s0x%08x%s", i % 8 ? ", " : "\t.long ", data[i],
                    ends_line ? "\n" : "");
    }
}

void mir_encode(const mir_program *program, mir_binary *binary, util_text *assembly)
{
    encoder e = {program,
                 .places = UTIL_ZEROED(program->scratch, block_place, program->blocks.count)};
    size_t instrs = 0;
    for (uint32_t i = 0; i < program->blocks.count; i++)
        instrs += program->blocks.items[i].instrs.count + 1;
    UTIL_RESERVE(program->arena, &e.words, 2 * instrs + 2 * PREFETCH_DWORDS);

    do
        put_blocks(&e);
    while (!patch_branches(&e));
    e.text = assembly;
    if (assembly)
        put_blocks(&e);
    else
        patch_addresses(&e);

    binary->instruction_bytes = 4 * e.words.count;
    binary->statistics = e.statistics;
    binary->lines = e.lines.items;
    binary->line_count = e.lines.count;
    put_padding_and_data(&e);
    binary->words = e.words.items;
    binary->size_bytes = 4 * e.words.count;
}
