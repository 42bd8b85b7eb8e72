/* Calls into libclc's SPIR-V. The library is indexed by a parser of its own when a kernel first
 * needs it, and its functions are then inlined like any others. Only scalars pass between the two
 * modules, so one library serves both pointer widths. Halves are computed as floats. */
#include "compiler/spirv/cfg.h"
#include "compiler/spirv/kernel.h"

enum { MAX_OPERANDS = 3, INT_BYTES = 4 };

static spirv_parser *open_library(spirv_parser *p)
{
    if (p->library)
        return p->library;
    if (!p->options->math_library)
        SPIRV_UNSUPPORTED(p, "the function needs libclc's spirv64-mesa3d-.spv, which is missing "
                             "(Debian has it in libclc-15)");
    spirv_parser *library = UTIL_NEW(p->scratch, spirv_parser, 1);
    *library = (spirv_parser){p->b, p->scratch, p->options, .is_library = true, .library = library};
    uint16_t flags = p->b->flags;
    spirv_read_library(library, p->options->math_library, p->options->math_library_bytes);
    p->b->flags = flags;
    if (!library->is_kernel || library->pointer_bits != 64)
        SPIRV_UNSUPPORTED(p, "the math library is not libclc's spirv64-mesa3d-.spv");
    return p->library = library;
}

/* The library names its functions as C++ does: _Z4pownfi is pown(float, int). */
static spirv_function *find_function(spirv_parser *p, const char *name, const char *operands,
                                     unsigned bit_size)
{
    util_text symbol = {.arena = p->scratch};
    util_printf(&symbol, "_Z%zu%s", strlen(name), name);
    for (const char *letter = operands; *letter; letter++) {
        const char *float_code = bit_size == 64 ? "d" : "f";
        util_printf(&symbol, "%s", *letter == 'f' ? float_code : *letter == 'p' ? "Pi" : "i");
    }

    const spirv_parser *library = open_library(p);
    spirv_charge(p, library->linkages.count / 4);
    for (uint32_t i = 0; i < library->linkages.count; i++) {
        const spirv_id *id = spirv_find(library, library->linkages.items[i].id);
        if (id->kind == SPIRV_ID_FUNCTION &&
            strcmp(library->linkages.items[i].name, symbol.chars) == 0)
            return id->function;
    }
    SPIRV_UNSUPPORTED(p, "libclc has no function %s", symbol.chars);
}

static nir_ref call(spirv_parser *p, spirv_function *function, const nir_ref *scalars,
                    unsigned count, unsigned result_bits)
{
    spirv_parser *library = p->library;
    spirv_id arguments[MAX_OPERANDS];
    bool fits = spirv_is(function->return_type, SPIRV_NUMBER, result_bits, 1);
    for (uint32_t i = 0, at = function->at; fits && i < count; i++) {
        at = spirv_next_parameter(library, at);
        spirv_type *type = at ? spirv_type_of_id(library, library->module[at + 1]) : NULL;
        fits = type && type->scalar_count == 1 && type->bit_size == nir_bit_size(p->b, scalars[i]);
        arguments[i] = (spirv_id){type, .scalars = &scalars[i], .kind = SPIRV_ID_VALUE};
    }
    spirv_require(p, fits, "libclc's function has an unexpected signature");
    if (++library->inner_walks > SPIRV_MAX_INNER_WALKS)
        SPIRV_LIMIT(p, "library calls nest past the limit of %d", SPIRV_MAX_INNER_WALKS);

    const spirv_parser earlier = *p;
    uint16_t flags = p->b->flags;
    p->b->flags = 0;
    library->extended_name = NULL;
    spirv_seek(library, function->at);
    const nir_ref *result = spirv_walk(library, function, arguments, count);
    spirv_return_to(p, &earlier);
    p->b->flags = flags;
    library->inner_walks--;
    spirv_require(p, result, "libclc's function never returns");
    return *result;
}

typedef struct library_call {
    spirv_function *function;
    const char *signature;
    unsigned float_bits; /* of the instruction's floats */
    const nir_ref *operands[MAX_OPERANDS];
} library_call;

/* `through_pointer` gets the int that the function stores, if it does. */
static nir_ref call_for_component(spirv_parser *p, const library_call *c, unsigned component,
                                  nir_ref *through_pointer)
{
    nir_builder *b = p->b;
    unsigned count = strlen(c->signature) - 1, bits = MAX(c->float_bits, 32);
    nir_ref scalars[MAX_OPERANDS];
    nir_deref stored = {0};
    for (unsigned i = 0; i < count; i++) {
        if (c->signature[i + 1] == 'p') {
            nir_ref variable = nir_const32(b, nir_add_variable(b, INT_BYTES, INT_BYTES));
            stored = nir_deref_var(NIR_SPACE_LOCAL, variable, 0, INT_BYTES);
            scalars[i] = nir_deref_address(b, &stored);
        } else {
            scalars[i] = c->operands[i][component];
            if (c->signature[i + 1] == 'f')
                scalars[i] = nir_f2f(b, scalars[i], bits);
        }
    }

    bool gives_float = c->signature[0] == 'f';
    nir_ref result = call(p, c->function, scalars, count, gives_float ? bits : 32);
    if (stored.base)
        nir_deref_load(b, &stored, 32, 1, through_pointer);
    return gives_float ? nir_f2f(b, result, c->float_bits) : result;
}

const nir_ref *spirv_call_library(spirv_parser *p, const char *name, const char *signature)
{
    const spirv_type *type = spirv_vector(p, SPIRV_EXTENDED_OPERANDS, SPIRV_FLOAT, 0, 0).type;
    unsigned count = type->scalar_count, bits = type->bit_size;
    library_call c = {find_function(p, name, signature + 1, bits), signature, bits};
    spirv_pointer pointer = {0};
    for (unsigned i = 0; signature[i + 1]; i++) {
        uint32_t word = SPIRV_EXTENDED_OPERANDS + i;
        if (signature[i + 1] == 'f') {
            c.operands[i] = spirv_vector(p, word, SPIRV_FLOAT, bits, count).scalars;
        } else if (signature[i + 1] == 'i') {
            c.operands[i] = spirv_vector(p, word, SPIRV_INT, 32, count).scalars;
        } else {
            spirv_pointer_operand(p, word, &pointer);
            spirv_require(p, spirv_is(pointer.type, SPIRV_INT, 32, count),
                          "the pointee has the wrong type");
        }
    }

    nir_ref *result = signature[0] == 'f' ? spirv_result(p, SPIRV_FLOAT, bits, count)
                                          : spirv_result(p, SPIRV_INT, 32, count);
    nir_ref stored[NIR_MAX_COMPONENTS];
    for (unsigned i = 0; i < count; i++)
        result[i] = call_for_component(p, &c, i, &stored[i]);
    if (pointer.type)
        spirv_store(p, &pointer, (spirv_value){pointer.type, stored});
    return result;
}
