/* Extended instruction sets: the table of them, and the dispatch of OpExtInst. */
#include "compiler/spirv/debug.h"

struct spirv_extended_set {
    const char *name;                      /* or its beginning, if the set has no meaning */
    const spirv_extended_grammar *grammar; /* NULL if its instructions have no meaning */
    spirv_extended_handler *translate;
};

static const spirv_extended_set sets[] = {
    {"GLSL.std.450", &spirv_glsl_grammar, spirv_glsl},
    {"OpenCL.std", &spirv_opencl_grammar, spirv_opencl},
    {"SPV_AMD_gcn_shader", &spirv_gcn_grammar, spirv_amd_gcn},
    {"SPV_AMD_shader_ballot", &spirv_ballot_grammar, spirv_amd_ballot},
    {"SPV_AMD_shader_trinary_minmax", &spirv_trinary_grammar, spirv_amd_trinary},
    {"NonSemantic.Shader.DebugInfo.100", NULL, spirv_debug_info},
    {"NonSemantic.DebugPrintf", NULL, spirv_debug_printf},
    {"NonSemantic."},
    {"DebugInfo"},
    {"OpenCL.DebugInfo.100"},
    {"SPIRV.debug"},
};

void spirv_import_extended_set(spirv_parser *p)
{
    const char *name = spirv_string(p, 2, NULL);
    for (const spirv_extended_set *set = sets; set < sets + ARRAY_SIZE(sets); set++) {
        if (strncmp(name, set->name, strlen(set->name) + (set->grammar != NULL)) == 0) {
            p->result->kind = SPIRV_ID_EXTENDED_SET;
            p->result->set = set;
            return;
        }
    }
    SPIRV_UNSUPPORTED(p, "extended instruction set %s is not supported", name);
}

static const spirv_extended_set *set_operand(spirv_parser *p)
{
    const spirv_id *import = spirv_find(p, p->words[3]);
    spirv_require(p, import->kind == SPIRV_ID_EXTENDED_SET, "the set has not been imported");
    return import->set;
}

spirv_extended_handler *spirv_extended_handler_of(spirv_parser *p)
{
    return set_operand(p)->translate;
}

const nir_ref *spirv_extended(spirv_parser *p)
{
    const spirv_extended_set *set = set_operand(p);
    if (!set->grammar)
        return set->translate ? set->translate(p, p->words[4]) : NULL;

    uint32_t instruction = p->words[4];
    if (instruction >= set->grammar->count || !set->grammar->shapes[instruction].name)
        SPIRV_INVALID(p, "%s has no instruction %" PRIu32, set->name, instruction);
    const spirv_extended_shape *shape = &set->grammar->shapes[instruction];
    p->extended_name = shape->name;
    spirv_word(p, SPIRV_EXTENDED_OPERANDS + shape->min_operands - 1);
    spirv_charge(p, 4 * MIN(p->type->scalar_count, NIR_MAX_COMPONENTS));
    const nir_ref *result = set->translate(p, instruction);
    p->extended_name = NULL;
    return result;
}
