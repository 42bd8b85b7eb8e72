/* Turns OpLine and DebugLine into the builder's locations, collects the source texts, and writes
 * the records of debugPrintfEXT (tepui.h gives their form). Lines make no NIR, not even a constant,
 * so that the code is the same with and without them. */
#include "compiler/spirv/debug.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/cfg.h"
#include "compiler/spirv/stage.h"

enum { FIRST = SPIRV_EXTENDED_OPERANDS };

/* After a byte that is not ASCII, glslang 12 fills the rest of the word with 0xff, which UTF-8
 * never has. That loses line ends and even the final NUL, so such a source text is NULL. */
static const char *source_text(spirv_parser *p, uint32_t index)
{
    spirv_word(p, index);
    bool is_damaged = memchr(p->words + index, 0xff, (size_t)(p->word_count - index) * 4);
    return is_damaged ? NULL : spirv_string(p, index, NULL);
}

static const char *string_operand(spirv_parser *p, uint32_t index, bool is_source_text)
{
    uint32_t at = spirv_find(p, spirv_word(p, index))->at, here = p->at;
    spirv_require(p, at && (p->module[at] & SpvOpCodeMask) == SpvOpString,
                  "an operand is not an OpString");
    spirv_seek(p, at);
    const char *string = is_source_text ? source_text(p, 2) : spirv_string(p, 2, NULL);
    spirv_charge(p, p->word_count);
    spirv_seek(p, here);
    return string;
}

/* ---- Sources ---- */

/* The index of the source whose name is the OpString at word `index`. */
static uint32_t source_operand(spirv_parser *p, uint32_t index)
{
    nir_shader *shader = p->b->shader;
    spirv_id *name = spirv_find(p, spirv_word(p, index));
    if (name->kind != SPIRV_ID_SOURCE) {
        tepui_source source = {spirv_lasting_string(p, string_operand(p, index, false))};
        name->kind = SPIRV_ID_SOURCE;
        name->source_index = shader->sources.count;
        UTIL_PUSH(shader->arena, &shader->sources, source);
    }
    return name->source_index;
}

static void continue_text(spirv_parser *p, const char *text)
{
    spirv_require(p, p->source_text.arena, "there is no source text to continue");
    tepui_source *source = &p->b->shader->sources.items[p->source_index];
    if (text)
        util_printf(&p->source_text, "%s", text);
    source->text = text && source->text ? p->source_text.chars : NULL;
}

/* glslang may put its options in comments before the text, and then starts the count again. */
static void start_text(spirv_parser *p, uint32_t source_index, const char *text)
{
    static const char preamble[] = "// OpModuleProcessed", restart[] = "\n#line 1\n";
    bool has_preamble = text && strncmp(text, preamble, strlen(preamble)) == 0;
    const char *end = has_preamble ? strstr(text, restart) : NULL;
    p->b->shader->sources.items[source_index].text = "";
    p->source_index = source_index;
    p->source_text = (util_text){.arena = p->b->shader->arena};
    continue_text(p, end ? end + strlen(restart) : text);
}

/* ---- Lines ---- */

static void move_to(spirv_parser *p, tepui_line place)
{
    nir_shader *shader = p->b->shader;
    spirv_charge(p, 2);
    UTIL_PUSH(shader->arena, &shader->places, place);
    p->b->location = shader->places.count;
}

static void set_line(spirv_parser *p, uint32_t source, uint32_t line)
{
    p->b->location = 0;
    if (line)
        move_to(p, (tepui_line){.source = source,
                                .line = line,
                                .set = TEPUI_NO_BINDING,
                                .binding = TEPUI_NO_BINDING});
    p->line_location = p->b->location;
}

void spirv_locate_resource(spirv_parser *p, nir_ref handle)
{
    const nir_instr *resource = nir_def(p->b, handle);
    p->b->location = p->line_location;
    if (resource->op != NIR_OP_resource)
        return;
    tepui_line place = {0};
    if (p->line_location)
        place = p->b->shader->places.items[p->line_location - 1];
    place.set = nir_get_set(resource);
    place.binding = nir_get_binding(resource);
    move_to(p, place);
}

const nir_ref *spirv_debug(spirv_parser *p)
{
    if (!p->keeps_lines)
        return NULL;
    if (p->opcode == SpvOpLine)
        set_line(p, source_operand(p, 1), p->words[2]);
    else if (p->opcode == SpvOpNoLine)
        set_line(p, 0, 0);
    else if (p->opcode == SpvOpSource && p->word_count > 4)
        start_text(p, source_operand(p, 3), source_text(p, 4));
    else if (p->opcode == SpvOpSourceContinued && p->source_text.arena)
        continue_text(p, source_text(p, 1));
    return NULL;
}

static void read_debug_line(spirv_parser *p)
{
    const spirv_id *source = spirv_find(p, spirv_word(p, FIRST));
    const spirv_id *line = spirv_find(p, spirv_word(p, FIRST + 1));
    spirv_require(p,
                  source->kind == SPIRV_ID_SOURCE && spirv_is_constant(line) &&
                      line->type->kind == SPIRV_INT,
                  "DebugLine needs a DebugSource and a constant line");
    set_line(p, source->source_index, *spirv_constant_bits(p, line));
}

const nir_ref *spirv_debug_info(spirv_parser *p, uint32_t instruction)
{
    if (!p->keeps_lines)
        return NULL;
    if (instruction == NonSemanticShaderDebugInfo100DebugLine) {
        read_debug_line(p);
    } else if (instruction == NonSemanticShaderDebugInfo100DebugNoLine) {
        set_line(p, 0, 0);
    } else if (instruction == NonSemanticShaderDebugInfo100DebugSourceContinued) {
        continue_text(p, string_operand(p, FIRST, true));
    } else if (instruction == NonSemanticShaderDebugInfo100DebugSource) {
        p->result->source_index = source_operand(p, FIRST);
        p->result->kind = SPIRV_ID_SOURCE;
        if (p->word_count > FIRST + 1)
            start_text(p, p->result->source_index, string_operand(p, FIRST + 1, true));
    }
    return NULL;
}

static bool sets_line(spirv_parser *p)
{
    if (p->opcode != SpvOpExtInst)
        return p->opcode == SpvOpLine || p->opcode == SpvOpNoLine;
    return spirv_extended_handler_of(p) == spirv_debug_info &&
           (p->words[4] == NonSemanticShaderDebugInfo100DebugLine ||
            p->words[4] == NonSemanticShaderDebugInfo100DebugNoLine);
}

/* SPIR-V ends a line with its block, but glslang does not repeat a line that spans several. */
void spirv_index_lines(spirv_parser *p, uint32_t at)
{
    spirv_block *block = NULL;
    for (uint32_t line_at = 0; at < p->module_words; at += p->word_count) {
        spirv_seek(p, at);
        if (block && at == block->body)
            block->line_at = line_at;
        if (p->opcode == SpvOpLabel)
            block = &p->blocks.items[spirv_find(p, p->words[1])->block_index];
        else if (p->opcode == SpvOpFunctionEnd)
            line_at = 0;
        else if (sets_line(p))
            line_at = at;
    }
}

void spirv_enter_line(spirv_parser *p, const spirv_block *block)
{
    if (!block->line_at)
        return;
    spirv_seek(p, block->line_at);
    if (p->opcode == SpvOpExtInst)
        spirv_debug_info(p, p->words[4]);
    else
        spirv_debug(p);
}

/* ---- Printing ---- */

static uint32_t format_operand(spirv_parser *p)
{
    nir_shader *shader = p->b->shader;
    const char *format = string_operand(p, FIRST, false);
    spirv_id *string = spirv_find(p, p->words[FIRST]);
    if (!string->data_offset) {
        UTIL_PUSH(shader->arena, &shader->print_formats, spirv_lasting_string(p, format));
        string->data_offset = shader->print_formats.count;
    }
    return string->data_offset - 1;
}

static nir_ref widen(nir_builder *b, const spirv_type *type, nir_ref x)
{
    if (type->base == SPIRV_FLOAT)
        return nir_f2f(b, x, 64);
    if (type->base == SPIRV_INT)
        return nir_convert(b, type->is_signed ? NIR_OP_i2i : NIR_OP_u2u, x, 64);
    nir_ref one = nir_const(b, 64, 1);
    return nir_bcsel(b, x, one, nir_const(b, 64, 0));
}

static nir_deref print_buffer(spirv_parser *p)
{
    nir_shader *shader = p->b->shader;
    tepui_binding binding = {TEPUI_PRINT_SET, TEPUI_PRINT_BINDING, TEPUI_DESCRIPTOR_STORAGE_BUFFER,
                             1};
    UTIL_PUSH(shader->arena, &shader->bindings, binding);
    spirv_pointer descriptor = {.resource.indices =
                                    nir_with_set(binding.set) | nir_with_binding(binding.binding)};
    nir_ref handle = spirv_resource(p, &descriptor, NIR_RESOURCE_STORAGE_BUFFER);
    nir_deref buffer = nir_deref_var(NIR_SPACE_SSBO, handle, 0, sizeof(uint32_t));
    buffer.access = NIR_ACCESS_EXACT_BOUNDS;
    buffer.scope = NIR_SCOPE_DEVICE;
    return buffer;
}

const nir_ref *spirv_debug_printf(spirv_parser *p, uint32_t instruction)
{
    nir_builder *b = p->b;
    if (!(p->options->flags & TEPUI_DEBUG_PRINTF) || !p->position ||
        instruction != NonSemanticDebugPrintfDebugPrintf)
        return NULL;

    UTIL_VECTOR(nir_ref) record = {0};
    UTIL_PUSH(p->scratch, &record, NIR_NONE);
    UTIL_PUSH(p->scratch, &record, nir_const32(b, format_operand(p)));
    b->flags = NIR_PRESERVE;
    for (uint32_t word = FIRST + 1; word < p->word_count; word++) {
        spirv_value value = spirv_vector(p, word, SPIRV_SCALAR, 0, 0);
        spirv_charge(p, 16 * value.type->scalar_count);
        for (uint32_t i = 0; i < value.type->scalar_count; i++) {
            nir_ref wide = widen(b, value.type, value.scalars[i]);
            UTIL_PUSH(p->scratch, &record, nir_u2u(b, wide, 32));
            UTIL_PUSH(p->scratch, &record, nir_high32(b, wide));
        }
    }
    record.items[0] = nir_const32(b, record.count);

    spirv_begin_write(p, false);
    nir_deref place = print_buffer(p);
    nir_ref used = nir_deref_atomic(b, &place, NIR_ATOMIC_IADD, NIR_NONE, record.items[0]);
    place.scope = NIR_SCOPE_INVOCATION;
    nir_deref_array(b, &place, used, sizeof(uint32_t));
    for (uint32_t i = 0; i < record.count; i++) {
        nir_deref_member(b, &place, sizeof(uint32_t));
        nir_deref_store(b, &place, 1, &record.items[i]);
    }
    spirv_end_write(p, NIR_NONE);
    return NULL;
}
