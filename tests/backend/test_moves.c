/* The two places that shuffle registers, on random inputs: making room in a full file, and turning
 * a parallel copy into moves. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "amd/compiler/emit/emit.h"
#include "amd/compiler/regalloc/file.h"

enum { ROUNDS = 20000, REGISTERS = 24, CODES = ISA_VGPR0 + MIR_MAX_VGPRS };

static unsigned below(unsigned limit)
{
    static unsigned seed = 1;
    return rand_r(&seed) % limit;
}

static void claim(uint32_t *owners, const ra_file *file, uint32_t temp, unsigned reg,
                  unsigned dwords)
{
    assert_int_equal(reg % mir_alignment(file->kind, dwords), 0);
    assert_in_range(reg + dwords, 1, REGISTERS);
    for (unsigned i = 0; i < dwords; i++) {
        assert_int_equal(owners[reg + i], 0);
        owners[reg + i] = temp;
    }
}

/* Returns the number of temporaries, counting the unused first. */
static uint32_t fill_file(ra_file *file, mir_temp *temps, unsigned *room)
{
    uint32_t count = 1;
    for (unsigned attempt = 0; attempt < 40; attempt++) {
        temps[count] = (mir_temp){1 + below(4), file->kind == MIR_VECTOR ? MIR_TEMP_VECTOR : 0};
        int reg = (int)below(REGISTERS);
        if (mir_footprint(temps[count]) < *room && ra_fits(file, reg, temps[count].dwords)) {
            *room -= mir_footprint(temps[count]);
            ra_take(file, count++, reg);
        }
    }
    return count;
}

static void room_is_made_up_to_capacity(void **state)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        mir_temp temps[REGISTERS + 2];
        int16_t homes[REGISTERS + 2], expected[REGISTERS + 2];
        ra_file file;
        ra_file_init(&file, round % 2, (mir_range){0, REGISTERS}, temps, homes);
        unsigned room = mir_capacity(file.kind, file.range);
        uint32_t count = fill_file(&file, temps, &room), dying[] = {1, 2};
        unsigned dying_count = below(3);
        for (unsigned i = 0; i < dying_count; i++) {
            ra_release(&file, dying[i]);
            room += mir_footprint(temps[dying[i]]);
        }
        unsigned dwords = file.kind == MIR_VECTOR || room < 3 ? MIN(room, 16) : MIN(room & ~3u, 16);
        memcpy(expected, homes, count * sizeof *homes);

        ra_moves moves;
        unsigned window = ra_make_room(&file, MAX(dwords, 1), dying, dying_count, &moves);
        for (unsigned i = 0; i < moves.count; i++) {
            assert_int_equal(moves.items[i].from, expected[moves.items[i].temp]);
            expected[moves.items[i].temp] = homes[moves.items[i].temp];
        }
        uint32_t before[REGISTERS] = {0}, after[REGISTERS] = {0};
        claim(after, &file, count, window, MAX(dwords, 1));
        for (uint32_t temp = 1; temp < count; temp++) {
            assert_int_equal(homes[temp], expected[temp]);
            claim(before, &file, temp, homes[temp], temps[temp].dwords);
            if (temp > dying_count)
                claim(after, &file, temp, homes[temp], temps[temp].dwords);
        }
    }
}

static void execute(const mir_instr *instr, uint32_t *values)
{
    mir_operand target = instr->operands[0], source = instr->operands[1];
    uint32_t read[2] = {0}, old = values[target.reg];
    assert_false(mir_properties(instr) & ISA_WRITES_SCC);
    assert_int_equal(target.reg % target.dwords, 0);
    for (unsigned i = 0; i < target.dwords; i++)
        read[i] =
            source.kind == MIR_CONSTANT ? mir_constant_dword(source, i) : values[source.reg + i];
    memcpy(&values[target.reg], read, target.dwords * sizeof *read);
    if (instr->op == ISA_V_SWAP_B32)
        values[source.reg] = old;
}

static void parallel_copies_keep_their_meaning(void **state)
{
    enum { USED = 8 };
    util_arena arena = {0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned base = round % 2 ? ISA_VGPR0 : 0;
        uint32_t values[CODES], expected[USED];
        for (unsigned reg = 0; reg < CODES; reg++)
            values[reg] = 1000 + reg;
        mir_instr *moves = mir_new_instr(&arena, MIR_MOVES, USED, USED);
        for (unsigned i = 0; i < USED; i++) {
            mir_operand source = below(8) ? mir_register((below(8) ? base : 0) + below(USED), 1)
                                          : mir_dword(below(3) - 1);
            mir_results(moves)[i] = mir_register(base + i, 1);
            mir_sources(moves)[i] = source;
            expected[i] = source.kind == MIR_CONSTANT ? source.value : values[source.reg];
        }

        mir_block block = {.instrs = {&moves, 1, 1}, .branch = MIR_END_PROGRAM};
        mir_program program = {&arena, &arena, .blocks = {&block, 1, 1},
                               .sgprs = USED + MIR_SPARE_SGPRS};
        mir_lower_copies(&program);
        for (uint32_t i = 0; i < block.instrs.count; i++)
            execute(block.instrs.items[i], values);
        assert_memory_equal(&values[base], expected, sizeof expected);
        util_arena_reset(&arena);
    }
    util_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(room_is_made_up_to_capacity),
        cmocka_unit_test(parallel_copies_keep_their_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
