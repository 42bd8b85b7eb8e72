/* The way into selection: a prepass, and which topic takes what. */
#include "amd/compiler/select/selector.h"

enum { ALL_CHANNELS = 15 * SEL_FIRST_CHANNEL };

static void note_sources(selector *s, const nir_instr *instr)
{
    uint16_t note = SEL_UNFUSED_USE | ALL_CHANNELS;
    if (instr->op == NIR_OP_extract)
        note = SEL_UNFUSED_USE | SEL_FIRST_CHANNEL << instr->indices % 4;
    else if (instr->op == NIR_OP_fadd && !(instr->flags & NIR_EXACT))
        note = ALL_CHANNELS;
    else if (instr->op == NIR_OP_i2i &&
             nir_ops[s->nir[instr->src[0]].op].properties & NIR_ADDRESSED)
        note |= SEL_SIGN_EXTENDED;
    const nir_ref *src = nir_sources(s->shader, instr);
    for (unsigned i = 0; i < instr->source_count; i++)
        s->notes[src[i]] |= note;
}

/* Only what is still read is asked of the hardware. */
static void note_input(selector *s, const nir_instr *instr)
{
    if (instr->op == NIR_OP_scalar_argument) {
        s->abi->argument_used_mask |= 1u << nir_get_offset(instr);
    } else if (instr->op == NIR_OP_vector_argument) {
        s->launch_vgprs_used |= 1u << nir_get_offset(instr);
    } else if (instr->op == NIR_OP_interpolate || instr->op == NIR_OP_load_flat) {
        tepui_graphics *graphics = &s->abi->interface->graphics;
        uint64_t bit = UINT64_C(1) << nir_get_location(instr);
        graphics->parameters |= bit;
        graphics->flat_parameters |= instr->op == NIR_OP_load_flat ? bit : 0;
    }
}

/* Backward, so that a negation can hand on what its own users do. */
static void take_notes(selector *s)
{
    /* For each open region, the outermost one that a break inside it leaves. */
    UTIL_VECTOR(nir_ref) outermost = {0};
    nir_ref left = INT32_MAX;
    for (nir_ref at = s->shader->count - 1; at > 0; at--) {
        const nir_instr *instr = &s->nir[at];
        if (instr->op == NIR_OP_end) {
            UTIL_PUSH(s->arena, &outermost, left);
            left = INT32_MAX;
        } else if (instr->op == NIR_OP_break) {
            left = MIN(left, instr->exit.region);
        } else if (instr->op >= NIR_OP_block && instr->op <= NIR_OP_if) {
            s->notes[at] = left < at ? SEL_ESCAPED : 0;
            outermost.count--;
            left = MIN(left, outermost.items[outermost.count]);
        } else if (instr->op == NIR_OP_fneg && s->uses[at]) {
            s->notes[instr->src[0]] |= s->notes[at];
        } else if (s->uses[at]) {
            note_sources(s, instr);
            if (instr->op >= NIR_FIRST_INTRINSIC)
                note_input(s, instr);
        }
    }
}

static mir_operand select_intrinsic(selector *s, const nir_instr *instr, nir_ref at)
{
    uint16_t properties = nir_ops[instr->op].properties;
    if (properties & NIR_ADDRESSED) {
        if (!(properties & NIR_WRITES_MEMORY))
            return sel_load(s, instr, at);
        return (properties & NIR_READS_MEMORY ? sel_atomic : sel_store)(s, instr, at);
    }
    switch (instr->op) {
    case NIR_OP_scalar_argument: return s->arguments[nir_get_offset(instr)];
    case NIR_OP_vector_argument: return s->launch_vgprs[nir_get_offset(instr)];
    case NIR_OP_constant_address:
        return sel_emit_with(s, MIR_CONSTANT_ADDRESS, sel_temp(s, 2, 0), NULL, 0)->operands[0];
    case NIR_OP_barrier: return sel_barrier(s, instr, at);
    case NIR_OP_shader_clock: return sel_clock(s, instr, at);
    case NIR_OP_covered:
    case NIR_OP_interpolate:
    case NIR_OP_load_flat:
    case NIR_OP_export:
    case NIR_OP_store_indexed:
    case NIR_OP_take_turn:
    case NIR_OP_keep_lanes: return sel_graphics(s, instr, at);
    case NIR_OP_texture_read:
    case NIR_OP_texture_read_quad:
    case NIR_OP_texture_write:
    case NIR_OP_texture_atomic: return sel_texture(s, instr, at);
    case NIR_OP_reduce:
    case NIR_OP_inclusive_scan:
    case NIR_OP_exclusive_scan: return sel_reduction(s, instr, at);
    case NIR_OP_resource:
        util_fail(s->arena->failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "set %u, binding %u is an inline uniform block, but is not used as one",
                  nir_get_set(instr), nir_get_binding(instr));
    default: return sel_subgroup(s, instr, at);
    }
}

static mir_operand select_instruction(selector *s, const nir_instr *instr, nir_ref at)
{
    switch (instr->op) {
    case NIR_OP_vec:
    case NIR_OP_extract:
    case NIR_OP_pack32:
    case NIR_OP_pack64:
    case NIR_OP_high16:
    case NIR_OP_high32: return sel_pack(s, instr, at);
    case NIR_OP_u2u:
    case NIR_OP_i2i: return sel_resize_integer(s, instr, at);
    case NIR_OP_u2f:
    case NIR_OP_i2f:
    case NIR_OP_f2u:
    case NIR_OP_f2i:
    case NIR_OP_f2f:
    case NIR_OP_f2f_rtne:
    case NIR_OP_f2f_rtz: return sel_float_conversion(s, instr, at);
    case NIR_OP_bcsel: return sel_choice(s, instr, at);
    default: break;
    }
    if (instr->op >= NIR_FIRST_INTRINSIC)
        return select_intrinsic(s, instr, at);
    if (instr->bit_size == 1)
        return (s->nir[instr->src[0]].bit_size == 1 ? sel_logic : sel_compare)(s, instr, at);
    if (nir_ops[instr->op].properties & NIR_FLOAT_SOURCES)
        return sel_float(s, instr, at);
    return (instr->bit_size == 64 ? sel_wide_integer : sel_integer)(s, instr, at);
}

mir_program *amd_select(const nir_shader *shader, amd_abi *abi)
{
    util_arena *arena = shader->arena, *scratch = shader->scratch;
    util_arena_reset(scratch);
    mir_program *program = UTIL_NEW(arena, mir_program, 1);
    *program = (mir_program){
        .arena = arena,
        .scratch = scratch,
        .gpu = abi->gpu,
        .wave_size = abi->wave_size,
        .workgroup_invocations = abi->workgroup_invocations,
        .shared_bytes = shader->shared_bytes,
        .scratch_bytes = shader->scratch_bytes,
        .max_sgprs = abi->options->max_sgprs,
        .max_vgprs = abi->options->max_vgprs,
        .constant_data = shader->constant_data.items,
        .constant_bytes = shader->constant_data.count,
    };
    UTIL_RESERVE(arena, &program->temps, shader->count);
    UTIL_PUSH(arena, &program->temps, (mir_temp){0});

    selector s = {
        .shader = shader,
        .nir = shader->instrs,
        .abi = abi,
        .program = program,
        .arena = arena,
        .mask_dwords = abi->wave_size / 32,
    };
    s.uses = nir_count_uses(shader, arena);
    s.divergent = nir_find_divergence(shader, arena);
    s.notes = UTIL_ZEROED(scratch, uint16_t, shader->constant_count + shader->count);
    s.notes += shader->constant_count;
    s.values = UTIL_NEW(scratch, mir_operand, shader->count);
    s.values[NIR_NONE] = SEL_ABSENT;

    take_notes(&s);
    sel_begin(&s);
    sel_launch(&s);
    sel_walk(&s, select_instruction);
    return program;
}
