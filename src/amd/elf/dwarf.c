/* DWARF 4 for source lines alone: one compilation unit over all the code, and its line program. */
#include <dwarf.h>

#include "amd/elf/internal.h"

enum { VERSION = 4, ADDRESS_BYTES = 8, INSTRUCTION_ALIGNMENT = 4, UNIT_ABBREVIATION = 1 };

static void put(amd_bytes *out, uint64_t value, unsigned bytes)
{
    amd_append(out, &value, bytes);
}

/* Signed LEB128, which also reads as unsigned LEB128 when the value is not negative. */
static void put_number(amd_bytes *out, int64_t value)
{
    for (; value < -64 || value >= 64; value >>= 7)
        put(out, (value & 0x7f) | 0x80, 1);
    put(out, value & 0x7f, 1);
}

static void put_string(amd_bytes *out, const char *string)
{
    amd_append(out, string, strlen(string) + 1);
}

/* Writes, at `field`, how many bytes follow it. */
static void close_length(amd_bytes *out, uint32_t field)
{
    uint32_t length = out->bytes.count - field - sizeof(length);
    memcpy(out->bytes.items + field, &length, sizeof(length));
}

static void put_reference(amd_dwarf *dwarf, amd_dwarf_section place, amd_dwarf_section target,
                          uint64_t offset)
{
    amd_bytes *out = &dwarf->sections[place];
    UTIL_PUSH(out->arena, &dwarf->references,
              (amd_dwarf_reference){place, target, out->bytes.count, offset});
    put(out, offset, target == AMD_DWARF_TEXT ? ADDRESS_BYTES : 4);
}

static void put_unit(amd_dwarf *dwarf, const char *name, uint64_t text_bytes)
{
    static const uint8_t abbreviations[] = {
        UNIT_ABBREVIATION,
        DW_TAG_compile_unit,
        DW_CHILDREN_no,
        DW_AT_producer,
        DW_FORM_string,
        DW_AT_name,
        DW_FORM_string,
        DW_AT_stmt_list,
        DW_FORM_sec_offset,
        DW_AT_low_pc,
        DW_FORM_addr,
        DW_AT_high_pc,
        DW_FORM_data4,
        0,
        0,
        0,
    };
    amd_append(&dwarf->sections[AMD_DWARF_ABBREV], abbreviations, sizeof(abbreviations));

    amd_bytes *out = &dwarf->sections[AMD_DWARF_INFO];
    put(out, 0, 4);
    put(out, VERSION, 2);
    put_reference(dwarf, AMD_DWARF_INFO, AMD_DWARF_ABBREV, 0);
    put(out, ADDRESS_BYTES, 1);
    put_number(out, UNIT_ABBREVIATION);
    put_string(out, "Tepui");
    put_string(out, name);
    put_reference(dwarf, AMD_DWARF_INFO, AMD_DWARF_LINE, 0);
    put_reference(dwarf, AMD_DWARF_INFO, AMD_DWARF_TEXT, 0);
    put(out, text_bytes, 4);
    close_length(out, 0);
}

/* Each function has its own run of file names. The program uses no special opcodes. */
static void put_line_header(amd_bytes *out, const tepui_result *const *results, size_t count)
{
    enum { HEADER_LENGTH_AT = 6, OPERATIONS = 1, IS_STATEMENT = 1, LINE_BASE = 0, LINE_RANGE = 1 };
    static const uint8_t fixed[] = {
        INSTRUCTION_ALIGNMENT,
        OPERATIONS,
        IS_STATEMENT,
        LINE_BASE,
        LINE_RANGE,
        DW_LNS_set_isa + 1,
        /* The operand counts of the standard opcodes, and an empty list of directories. */
        0,
        1,
        1,
        1,
        1,
        0,
        0,
        0,
        1,
        0,
        0,
        1,
        0,
    };
    put(out, 0, 4);
    put(out, VERSION, 2);
    put(out, 0, 4);
    amd_append(out, fixed, sizeof(fixed));
    for (size_t i = 0; i < count; i++) {
        for (size_t source = 0; source < results[i]->source_count; source++) {
            const char *name = results[i]->sources[source].name;
            put_string(out, *name ? name : "?");
            put(out, 0, 3); /* no directory, time or length */
        }
    }
    put(out, 0, 1);
    close_length(out, HEADER_LENGTH_AT);
}

static void put_step(amd_bytes *out, unsigned opcode, int64_t operand)
{
    put(out, opcode, 1);
    put_number(out, operand);
}

static void put_sequence(amd_dwarf *dwarf, const tepui_result *result, uint64_t offset,
                         uint32_t first_file)
{
    amd_bytes *out = &dwarf->sections[AMD_DWARF_LINE];
    amd_append(out, (uint8_t[]){0, 1 + ADDRESS_BYTES, DW_LNE_set_address}, 3);
    put_reference(dwarf, AMD_DWARF_LINE, AMD_DWARF_TEXT, offset);

    tepui_line state = {.source = UINT32_MAX, .line = 1};
    for (size_t i = 0; i < result->line_count; i++) {
        const tepui_line *next = &result->lines[i];
        if (next->source == state.source && next->line == state.line)
            continue;
        if (next->source != state.source)
            put_step(out, DW_LNS_set_file, first_file + next->source);
        put_step(out, DW_LNS_advance_pc,
                 (next->code_offset - state.code_offset) / INSTRUCTION_ALIGNMENT);
        put_step(out, DW_LNS_advance_line, (int64_t)next->line - state.line);
        put(out, DW_LNS_copy, 1);
        state = *next;
    }
    put_step(out, DW_LNS_advance_pc,
             (int64_t)(result->instruction_bytes - state.code_offset) / INSTRUCTION_ALIGNMENT);
    amd_append(out, (uint8_t[]){0, 1, DW_LNE_end_sequence}, 3);
}

bool amd_make_dwarf(util_arena *arena, const tepui_result *const *results, const uint64_t *offsets,
                    size_t count, amd_dwarf *dwarf)
{
    *dwarf = (amd_dwarf){{{arena}, {arena}, {arena}}};
    put_line_header(&dwarf->sections[AMD_DWARF_LINE], results, count);

    const char *name = NULL;
    uint32_t first_file = 1;
    for (size_t i = 0; i < count; first_file += results[i++]->source_count) {
        if (!results[i]->line_count || !results[i]->source_count)
            continue;
        name = name ? name : results[i]->sources[0].name;
        put_sequence(dwarf, results[i], offsets[i], first_file);
    }
    close_length(&dwarf->sections[AMD_DWARF_LINE], 0);
    if (name)
        put_unit(dwarf, name, offsets[count - 1] + results[count - 1]->instruction_bytes);
    return name;
}
