/* Checks the form that nir.h describes: shapes, nesting, edges and visibility. It does not check
 * that an unscoped use is dominated by its value, only that it comes later. */
#include "compiler/nir/passes.h"

typedef struct validator {
    const nir_shader *shader;
    const char *after;
    bool scoped;
    nir_ref at;
    nir_ref *scope_end; /* for each position */
    nir_ref *parent;    /* the region around each position */
    int32_t *edges_seen;
    bool unreachable;
} validator;

static void require(const validator *v, bool condition, const char *complaint)
{
    if (condition)
        return;
    nir_op op = v->shader->instrs[v->at].op;
    util_fail(v->shader->arena->failure, TEPUI_ERROR_INTERNAL, "invalid NIR after %s: %s at %d %s",
              v->after, op < NIR_OP_COUNT ? nir_ops[op].name : "instruction", v->at, complaint);
}

static const nir_instr *check_use(const validator *v, nir_ref value, nir_ref used_at)
{
    require(v, value >= -v->shader->constant_count && value < used_at,
            "uses a value that is not yet defined");
    const nir_instr *def = &v->shader->instrs[value];
    require(v, def->components != 0, "uses something that is not a value");
    require(v, value < 0 || !v->scoped || used_at <= v->scope_end[value],
            "uses a value outside its region");
    return def;
}

static bool same_shape(const nir_instr *x, const nir_instr *y)
{
    return x->bit_size == y->bit_size && x->components == y->components;
}

static void check_letter(const validator *v, char letter, const nir_instr *def,
                         const nir_instr **common)
{
    unsigned width = nir_letter_width(letter);
    if (width)
        require(v, def->bit_size == width && def->components == 1, "has a wrong fixed width");
    if (letter != 'T')
        return;
    require(v, !*common || same_shape(*common, def), "mixes shapes");
    *common = def;
}

static void check_signature(const validator *v, const nir_instr *instr)
{
    const nir_op_info *info = &nir_ops[instr->op];
    const char *letters = info->signature;
    const nir_instr *common = instr;
    require(v, instr->source_count == info->source_count, "has a wrong number of sources");
    if (nir_is_alu(instr->op)) {
        common = NULL;
        check_letter(v, *letters++, instr, &common);
    } else if (info->result != NIR_ANY_SHAPE) {
        require(v, instr->bit_size == info->result, "has a wrong result");
    } else {
        require(v, instr->components != 0, "has no result");
    }
    const nir_ref *src = nir_sources(v->shader, instr);
    for (unsigned i = 0; i < instr->source_count; i++) {
        if (letters[i] == '?' && !src[i])
            continue;
        const nir_instr *def = check_use(v, src[i], v->at);
        check_letter(v, letters[i], def, &common);
        bool is_pair = info->properties & NIR_PAIRS && def->components == 2 && def->bit_size == 16;
        require(v, !nir_is_alu(instr->op) || def->components == 1 || is_pair, "takes a vector");
        require(v, !(info->properties & NIR_FLOAT_SOURCES) || def->bit_size >= 16,
                "takes a float that is too narrow");
    }
}

static void check_vector(const validator *v, const nir_instr *instr)
{
    const nir_ref *src = nir_sources(v->shader, instr);
    bool extracts = instr->op == NIR_OP_extract;
    require(v, instr->source_count == instr->components, "has a wrong number of sources");
    for (unsigned i = 0; i < instr->source_count; i++) {
        const nir_instr *def = check_use(v, src[i], v->at);
        require(v, def->bit_size == instr->bit_size, "mixes widths");
        require(v, extracts ? instr->indices < def->components : def->components == 1,
                "has a source of a wrong length");
    }
}

/* The sources of phis are checked where their edge leaves. */
static void check_edge(const validator *v, nir_ref first, nir_op op, int32_t edge, int32_t count)
{
    const nir_shader *shader = v->shader;
    for (nir_ref at = first; at < shader->count && shader->instrs[at].op == op; at++) {
        const nir_instr *phi = &shader->instrs[at];
        require(v, phi->source_count == count, "has a phi without a source for each edge");
        require(v, same_shape(check_use(v, nir_sources(shader, phi)[edge], v->at), phi),
                "gives a phi a wrong shape");
    }
}

static void check_exit(validator *v, const nir_instr *instr)
{
    nir_ref target = instr->exit.region;
    require(v, target > 0 && target < v->at, "belongs to no region");
    const nir_instr *region = &v->shader->instrs[target];
    require(v, nir_is_region(region->op) && region->region.end_at >= v->at, "is past its region");
    if (instr->op == NIR_OP_break)
        require(v, region->op != NIR_OP_if, "leaves an if");
    else
        require(v, target == v->parent[v->at] && v->at == v->scope_end[v->at], "is misplaced");

    bool repeats = instr->op == NIR_OP_end && region->op == NIR_OP_loop;
    if (repeats) {
        require(v, !v->unreachable, "of a loop cannot be reached");
        check_edge(v, target + 1, NIR_OP_loop_phi, 1, 2);
    }
    int32_t edge = repeats || v->unreachable ? NIR_NO_EDGE : v->edges_seen[target]++;
    require(v, instr->exit.edge == edge, "has a wrong edge number");
    if (edge != NIR_NO_EDGE)
        check_edge(v, region->region.end_at + 1, NIR_OP_phi, edge, region->region.edge_count);
    if (instr->op == NIR_OP_end)
        require(v, v->edges_seen[target] == region->region.edge_count, "miscounts its edges");
    v->unreachable =
        instr->op == NIR_OP_break || (instr->op == NIR_OP_end && !v->edges_seen[target]);
}

static void check_instr(validator *v, const nir_instr *instr)
{
    const nir_instr *before = instr - 1;
    require(v, instr->op < NIR_OP_COUNT, "is unknown");
    require(v, !v->unreachable || instr->op == NIR_OP_else || instr->op == NIR_OP_end,
            "cannot be reached");
    require(v, instr->components <= NIR_MAX_COMPONENTS, "has too many components");
    unsigned width = instr->bit_size;
    require(v, instr->components ? width == 1 || (is_power_of_two(width) && width & 120) : !width,
            "has no valid width");
    switch (instr->op) {
    case NIR_OP_constant:
    case NIR_OP_undef: require(v, false, "is in the body"); break;
    case NIR_OP_else:
    case NIR_OP_end:
    case NIR_OP_break: check_exit(v, instr); break;
    case NIR_OP_phi:
        require(v,
                before->op == NIR_OP_phi
                    ? before->indices == instr->indices
                    : before->op == NIR_OP_end && (uint64_t)before->exit.region == instr->indices,
                "does not follow its region");
        break;
    case NIR_OP_loop_phi:
        require(v, before->op == NIR_OP_loop || before->op == NIR_OP_loop_phi,
                "does not follow its loop");
        require(v, same_shape(check_use(v, instr->src[0], v->parent[v->at]), instr),
                "starts with a wrong shape");
        break;
    case NIR_OP_vec:
    case NIR_OP_extract: check_vector(v, instr); break;
    default: check_signature(v, instr);
    }
}

void nir_validate(const nir_shader *shader, bool scoped, const char *after)
{
    validator v = {.shader = shader, .after = after, .scoped = scoped};
    v.scope_end = UTIL_NEW(shader->scratch, nir_ref, shader->count);
    v.parent = UTIL_NEW(shader->scratch, nir_ref, shader->count);
    v.edges_seen = UTIL_ZEROED(shader->scratch, int32_t, shader->count);
    nir_ref region = NIR_NONE, scope_end = shader->count;
    for (v.at = 1; v.at < shader->count; v.at++) {
        const nir_instr *instr = &shader->instrs[v.at];
        v.parent[v.at] = region;
        v.scope_end[v.at] = scope_end;
        check_instr(&v, instr);
        if (nir_is_region(instr->op)) {
            require(&v, instr->region.end_at > v.at && instr->region.end_at < scope_end,
                    "ends outside its parent");
            region = v.at;
            scope_end = instr->op == NIR_OP_if ? instr->region.else_at : instr->region.end_at;
        } else if (instr->op == NIR_OP_else) {
            scope_end = shader->instrs[region].region.end_at;
        } else if (instr->op == NIR_OP_end) {
            scope_end = v.scope_end[region];
            region = v.parent[region];
        }
    }
    v.at = region;
    require(&v, region == NIR_NONE, "has no end");
}
