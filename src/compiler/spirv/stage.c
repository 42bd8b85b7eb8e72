/* The frame of a vertex or fragment shader (see nir/stage.h), helper lanes and derivatives. */
#include "compiler/spirv/stage.h"

bool spirv_apply_stage_mode(spirv_parser *p)
{
    switch (p->words[2]) {
    case SpvExecutionModeXfb: p->stage->captures = !spirv_is_fragment(p); return true;
    case SpvExecutionModeEarlyFragmentTests:
        p->b->shader->info.flags |= TEPUI_EARLY_FRAGMENT_TESTS;
        return spirv_is_fragment(p);
    /* The first is Vulkan's only choice; the outputs that are written settle the others. */
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeDepthGreater:
    case SpvExecutionModeDepthLess:
    case SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeStencilRefReplacingEXT: return true;
    default: return false;
    }
}

/* ---- Helper lanes ---- */

static void require_fragment(spirv_parser *p)
{
    spirv_require(p, spirv_is_fragment(p), "the instruction is only for fragment shaders");
}

nir_ref spirv_is_live(spirv_parser *p)
{
    nir_ref live;
    nir_deref_load(p->b, &p->stage->live, 1, 1, &live);
    return live;
}

static void set_live(spirv_parser *p, nir_ref live)
{
    nir_deref_store(p->b, &p->stage->live, 1, &live);
}

void spirv_terminate(spirv_parser *p)
{
    require_fragment(p);
    set_live(p, nir_const(p->b, 1, false));
    nir_break(p->b, p->stage->body, NULL);
}

const nir_ref *spirv_helper(spirv_parser *p)
{
    require_fragment(p);
    if (p->opcode == SpvOpIsHelperInvocationEXT)
        return spirv_scalar_result(p, SPIRV_BOOL, nir_inot(p->b, spirv_is_live(p)));
    set_live(p, nir_const(p->b, 1, false));
    return NULL;
}

nir_ref spirv_end_write(spirv_parser *p, nir_ref result)
{
    if (!spirv_is_fragment(p))
        return result;
    nir_ref for_helpers = result ? nir_const(p->b, nir_bit_size(p->b, result), 0) : NIR_NONE;
    nir_push_else(p->b, &result);
    nir_pop(p->b, &for_helpers, &result);
    return result;
}

/* ---- Derivatives ---- */

nir_ref spirv_quad_difference(spirv_parser *p, nir_ref x, unsigned axis, bool is_fine)
{
    nir_builder *b = p->b;
    uint64_t step = 1 << axis;
    nir_ref lane = spirv_system_value(p, NIR_OP_lane_id, 0);
    nir_ref first = nir_iand_imm(b, lane, ~(is_fine ? step : 3));
    nir_ref second = nir_ior_imm(b, is_fine ? lane : first, step);
    nir_ref from =
        nir_intrinsic(b, NIR_OP_shuffle, nir_bit_size(b, x), 1, (nir_ref[]){x, first}, 0);
    nir_ref to = nir_intrinsic(b, NIR_OP_shuffle, nir_bit_size(b, x), 1, (nir_ref[]){x, second}, 0);
    return nir_fsub(b, to, from);
}

/* The opcodes come as x, y and width: first unqualified, then fine, then coarse. */
const nir_ref *spirv_derivative(spirv_parser *p)
{
    enum { WIDTH = 2 };
    nir_builder *b = p->b;
    require_fragment(p);
    unsigned form = (p->opcode - SpvOpDPdx) % 3;
    bool is_fine = p->opcode >= SpvOpDPdxFine && p->opcode < SpvOpDPdxCoarse;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 0, 0);
    const nir_ref *x = spirv_operand_as(p, 3, p->type);
    for (unsigned i = 0; i < p->type->scalar_count; i++) {
        result[i] = spirv_quad_difference(p, x[i], form % WIDTH, is_fine);
        if (form == WIDTH) {
            nir_ref down = nir_fabs(b, spirv_quad_difference(p, x[i], 1, is_fine));
            result[i] = nir_fadd(b, nir_fabs(b, result[i]), down);
        }
    }
    return result;
}

/* ---- The frame ---- */

static void prepare_interface(spirv_parser *p)
{
    uint32_t first;
    spirv_string(p, 3, &first);
    const uint32_t *ids = p->words + first;
    uint32_t count = p->word_count - first;
    if (spirv_is_fragment(p))
        spirv_prepare_inputs(p, ids, count);

    /* A captured output takes its room in the buffer even if nothing writes it. */
    for (uint32_t i = 0; p->stage->captures && i < count; i++) {
        if (spirv_is_variable_in(p, ids[i], SpvStorageClassOutput))
            spirv_reach(p, ids[i]);
    }
}

void spirv_walk_stage(spirv_parser *p, spirv_function *function)
{
    nir_builder *b = p->b;
    uint32_t entry_point_at = p->at;
    /* Without contraction, one expression gives one position in every shader. */
    if (p->has_invariant && !spirv_is_fragment(p))
        p->default_flags |= NIR_EXACT;

    nir_ref live = spirv_stage_value(p, NIR_LIVE);
    p->stage->live =
        nir_deref_var(NIR_SPACE_LOCAL, nir_const32(b, nir_add_variable(b, 4, 4)), 0, 4);
    set_live(p, live);
    prepare_interface(p);
    spirv_initialize_variables(p);

    spirv_seek(p, entry_point_at);
    if (spirv_is_fragment(p))
        p->stage->body = nir_push_block(b, 0);
    else
        nir_push_if(b, live, 0, 0);
    spirv_walk(p, function, NULL, 0);
    nir_pop(b, NULL, NULL);

    spirv_store_outputs(p);
    live = spirv_is_live(p);
    nir_intrinsic(b, NIR_OP_finish, 0, 0, &live, 0);
}
