/* The reference: runs a program's tree for all invocations in lock step, under a mask.
 *
 * Invocations that part at a branch meet again at its end, at the next iteration or after the
 * call, which is what AMD's drivers do and what subgroup operations here rely on. */
#include <math.h>
#include <spirv/unified1/spirv.h>

#include "arithmetic.h"

typedef unsigned __int128 lane_mask;

typedef struct value {
    uint64_t lanes[MAX_LANES][4];
} value;

typedef struct machine {
    const program *shader;
    lane_mask broken, left_loop, continued; /* waiting at the end of the innermost construct */
    value *returned;
} machine;

static unsigned first_lane(lane_mask mask)
{
    return (uint64_t)mask ? lowest_bit((uint64_t)mask) : 64 + lowest_bit((uint64_t)(mask >> 64));
}

#define FOR_LANES(lane, mask)                                                                      \
    for (lane_mask rest = (mask), once; (once = rest); rest &= rest - 1)                           \
        for (unsigned(lane) = first_lane(rest); once; once = 0)

static lane_mask lane_bit(unsigned lane)
{
    return (lane_mask)1 << lane;
}

/* ---- Memory ---- */

static uint8_t *element_of(const variable *var, unsigned lane, uint64_t index)
{
    return var->bytes + (is_per_lane(var) ? lane * copy_bytes(var) : 0) +
           index % var->length * element_bytes(var->type);
}

static void load(const variable *var, unsigned lane, uint64_t index, uint64_t *components)
{
    uint32_t size = component_bytes(var->type);
    for (unsigned i = 0; i < var->type.count; i++) {
        components[i] = 0;
        memcpy(&components[i], element_of(var, lane, index) + i * size, size);
    }
}

static void store(const variable *var, unsigned lane, uint64_t index, const uint64_t *components)
{
    uint32_t size = component_bytes(var->type);
    for (unsigned i = 0; i < var->type.count; i++)
        memcpy(element_of(var, lane, index) + i * size, &components[i], size);
}

static void initialise(const program *shader, const variable *var)
{
    memset(var->bytes, 0, lane_count(shader) * copy_bytes(var));
    for (unsigned lane = 0; var->initial && lane < lane_count(shader); lane++) {
        for (unsigned i = 0; i < var->length; i++)
            store(var, lane, i, var->initial + i * var->type.count);
    }
}

/* ---- Subgroups ---- */

static unsigned subgroup_lane(const program *shader, unsigned lane)
{
    return lane % shader->group_size % shader->subgroup_size;
}

/* The active lanes of the lane's subgroup, from bit 0. */
static uint64_t subgroup_mask(const program *shader, lane_mask mask, unsigned lane)
{
    unsigned first = lane - subgroup_lane(shader, lane);
    unsigned size = MIN(shader->subgroup_size, shader->group_size - first % shader->group_size);
    return (uint64_t)(mask >> first) & bit_mask(size);
}

static uint64_t scanned_lanes(uint64_t kind, uint64_t cluster_size, unsigned self)
{
    if (kind == SpvGroupOperationClusteredReduce)
        return bit_mask((unsigned)cluster_size) << (self - self % cluster_size);
    if (kind == SpvGroupOperationReduce)
        return UINT64_MAX;
    return bit_mask(self + (kind == SpvGroupOperationInclusiveScan));
}

static void scan(const expression *node, const uint64_t (*peers)[4], uint64_t lanes, uint64_t *out)
{
    operation op = combiner_infos[node->literals[0]].op;
    unsigned bits = node->type.bits;
    for (unsigned i = 0; i < node->type.count; i++) {
        out[i] = identity_of(op, bits);
        for (uint64_t rest = lanes; rest; rest &= rest - 1)
            out[i] = compute(op, bits, bits, (uint64_t[4]){out[i], peers[lowest_bit(rest)][i]});
    }
}

/* The active lanes whose first component is `wanted`. */
static uint64_t ballot(const uint64_t (*peers)[4], uint64_t active, uint64_t wanted)
{
    uint64_t votes = 0;
    for (; active; active &= active - 1)
        votes |= (uint64_t)(peers[lowest_bit(active)][0] == wanted) << lowest_bit(active);
    return votes;
}

static void across_lanes(const program *shader, const expression *node, const value *operands,
                         lane_mask mask, unsigned lane, uint64_t *out)
{
    unsigned self = subgroup_lane(shader, lane);
    uint64_t active = subgroup_mask(shader, mask, lane);
    const uint64_t(*peers)[4] = &operands[0].lanes[lane - self];
    memset(out, 0, 4 * sizeof(*out));

    if (node->op == OP_SCAN) {
        scan(node, peers, active & scanned_lanes(node->literals[1], node->literals[2], self), out);
    } else if (node->op <= OP_QUAD_SWAP) {
        uint64_t source = node->op == OP_FIRST_LANE ? lowest_bit(active)
                          : node->op == OP_SHUFFLE  ? operands[1].lanes[lane][0]
                                                    : self ^ node->literals[0];
        source %= shader->subgroup_size;
        if (active >> source & 1)
            memcpy(out, peers[source], 4 * sizeof(*out));
    } else if (node->op == OP_ELECT) {
        out[0] = self == lowest_bit(active);
    } else if (node->op == OP_BALLOT) {
        out[0] = ballot(peers, active, 1) & UINT32_MAX;
        out[1] = ballot(peers, active, 1) >> 32;
    } else if (node->op == OP_BALLOT_COUNT) {
        out[0] = count_bits(ballot(peers, active, 1) & scanned_lanes(node->literals[1], 0, self));
    } else if (node->op == OP_VOTE_ANY) {
        out[0] = ballot(peers, active, 1) != 0;
    } else {
        out[0] = ballot(peers, active, node->op == OP_VOTE_ALL ? 1 : peers[self][0]) == active;
    }
}

/* ---- Expressions ---- */

static void repack(value_type from, const uint64_t *in, value_type to, uint64_t *out)
{
    uint8_t bytes[4 * sizeof(*in)];
    for (unsigned i = 0; i < from.count; i++)
        memcpy(bytes + i * component_bytes(from), &in[i], component_bytes(from));
    for (unsigned i = 0; i < to.count; i++) {
        out[i] = 0;
        memcpy(&out[i], bytes + i * component_bytes(to), component_bytes(to));
    }
}

static uint64_t component_of(const expression *node, const value *operands, unsigned lane,
                             unsigned i)
{
    const uint64_t *first = operands[0].lanes[lane], *second = operands[1].lanes[lane];
    value_type source = node->operands[0]->type;
    uint64_t pick = node->literals[i], sum = 0;
    switch (node->op) {
    case OP_NEAR: return first[0] % node->literals[0] + node->literals[1];
    case OP_CONSTRUCT: return operands[i].lanes[lane][0];
    case OP_SWIZZLE: return pick < source.count ? first[pick] : second[pick - source.count];
    case OP_EXTRACT: return first[second[0] % source.count];
    case OP_INSERT: return operands[2].lanes[lane][0] % source.count == i ? second[0] : first[i];
    case OP_ANY:
    case OP_ALL:
        for (unsigned k = 0; k < source.count; k++)
            sum += first[k];
        return node->op == OP_ANY ? sum != 0 : sum == source.count;
    default: {
        uint64_t inputs[MAX_OPERANDS] = {0};
        for (unsigned k = 0; k < MAX_OPERANDS && node->operands[k]; k++)
            inputs[k] = operands[k].lanes[lane][node->operands[k]->type.count > 1 ? i : 0];
        return compute(node->op, node->type.bits, source.bits, inputs);
    }
    }
}

static lane_mask true_lanes(const value *condition, lane_mask mask)
{
    lane_mask taken = 0;
    FOR_LANES(lane, mask)
    taken |= (lane_mask)condition->lanes[lane][0] << lane;
    return taken;
}

/* Writes only the lanes of `mask`. A missing index is 0. */
static void evaluate(const program *shader, const expression *node, lane_mask mask, value *result)
{
    static const expression zero = {OP_CONSTANT};
    value operands[MAX_OPERANDS];
    node = node ? node : &zero;
    if (node->op == OP_BRANCH) {
        evaluate(shader, node->operands[0], mask, &operands[0]);
        lane_mask taken = true_lanes(&operands[0], mask);
        evaluate(shader, node->operands[1], taken, result);
        evaluate(shader, node->operands[2], mask & ~taken, result);
        return;
    }

    for (unsigned i = 0; i < MAX_OPERANDS && node->operands[i]; i++)
        evaluate(shader, node->operands[i], mask, &operands[i]);
    FOR_LANES(lane, mask)
    {
        uint64_t *out = result->lanes[lane];
        if (node->op == OP_CONSTANT) {
            memcpy(out, node->literals, sizeof(node->literals));
        } else if (node->op == OP_LOAD) {
            load(node->variable, lane, node->operands[0] ? operands[0].lanes[lane][0] : 0, out);
        } else if (node->op == OP_REPACK) {
            repack(node->operands[0]->type, operands[0].lanes[lane], node->type, out);
        } else if (node->op >= OP_SCAN) {
            across_lanes(shader, node, operands, mask, lane, out);
        } else {
            for (unsigned i = 0; i < node->type.count; i++)
                out[i] = component_of(node, operands, lane, i);
        }
    }
}

/* ---- Statements. Each returns the lanes that reach its end. ---- */

static lane_mask run_list(machine *state, const statement *list, lane_mask mask);

static void run_access(const program *shader, const statement *step, const value *operand,
                       lane_mask mask)
{
    const variable *target = step->target;
    unsigned bits = target->type.bits;
    value indices;
    evaluate(shader, step->index, mask, &indices);

    FOR_LANES(lane, mask)
    {
        const uint64_t *in = operand->lanes[lane];
        uint64_t index = indices.lanes[lane][0], old[4], updated[4];
        unsigned owner = lane;
        if (step->kind == STATEMENT_EXCHANGE)
            owner = lane - lane % shader->group_size + (unsigned)(in[0] % shader->group_size);
        load(target, owner, index, old);

        memcpy(updated, step->component < 0 ? in : old, sizeof(updated));
        if (step->component >= 0)
            updated[step->component] = in[0];
        if (step->kind == STATEMENT_ATOMIC)
            updated[0] = compute(combiner_infos[step->combiner].op, bits, bits,
                                 (uint64_t[4]){old[0], in[0]});
        if (step->kind != STATEMENT_EXCHANGE)
            store(target, lane, index, updated);
        if (step->result)
            store(step->result, lane, 0, old);
    }
}

/* No function is recursive, so each has one frame. */
static void run_function(const program *shader, const function *callee, lane_mask mask,
                         value *returned)
{
    for (uint32_t i = callee->parameter_count; i < callee->variables.count; i++)
        initialise(shader, callee->variables.items[i]);

    machine state = {shader, .returned = returned};
    mask = run_list(&state, callee->body, mask);
    evaluate(shader, callee->result, mask, returned);
}

static void run_call(const program *shader, const statement *step, lane_mask mask)
{
    value passed;
    for (uint32_t i = 0; i < step->callee->parameter_count; i++) {
        variable *parameter = step->callee->variables.items[i];
        if (parameter->storage == STORAGE_REFERENCE) {
            parameter->bytes = step->target->bytes;
            continue;
        }
        evaluate(shader, step->arguments[i], mask, &passed);
        FOR_LANES(lane, mask)
        store(parameter, lane, 0, passed.lanes[lane]);
    }
    run_function(shader, step->callee, mask, &passed);
    FOR_LANES(lane, mask)
    store(step->result, lane, 0, passed.lanes[lane]);
}

static lane_mask run_loop(const machine *outer, const statement *loop, const value *bound,
                          lane_mask mask)
{
    machine state = {outer->shader, .returned = outer->returned};
    lane_mask finished = 0;
    for (uint64_t trip = 0; mask; trip++) {
        FOR_LANES(lane, mask)
        {
            store(loop->target, lane, 0, (uint64_t[4]){trip});
            if (trip >= bound->lanes[lane][0] % loop->limit &&
                (trip || loop->kind == STATEMENT_FOR))
                finished |= lane_bit(lane);
        }
        state.continued = 0;
        mask = run_list(&state, loop->bodies[0], mask & ~finished);
        mask |= state.continued;
    }
    return finished | state.broken | state.left_loop;
}

static lane_mask run_switch(machine *state, const statement *step, const value *selector,
                            lane_mask mask)
{
    lane_mask entering[MAX_BODIES + 1] = {0};
    FOR_LANES(lane, mask)
    {
        uint64_t body = selector->lanes[lane][0] % step->limit;
        entering[body < step->body_count ? body : step->default_body] |= lane_bit(lane);
    }

    lane_mask outer_broken = state->broken, falling = 0;
    state->broken = 0;
    for (uint32_t i = 0; i < step->body_count; i++)
        falling = run_list(state, step->bodies[i], falling | entering[i]);
    falling |= state->broken | entering[step->body_count];
    state->broken = outer_broken;
    return falling;
}

static lane_mask run_statement(machine *state, const statement *step, lane_mask mask)
{
    value operand;
    evaluate(state->shader, step->value, mask,
             step->kind == STATEMENT_RETURN ? state->returned : &operand);
    switch (step->kind) {
    case STATEMENT_CALL: run_call(state->shader, step, mask); return mask;
    case STATEMENT_IF: {
        lane_mask taken = true_lanes(&operand, mask);
        lane_mask merged = run_list(state, step->bodies[0], taken);
        return merged | run_list(state, step->bodies[1], mask & ~taken);
    }
    case STATEMENT_FOR:
    case STATEMENT_DO: return run_loop(state, step, &operand, mask);
    case STATEMENT_SWITCH: return run_switch(state, step, &operand, mask);
    case STATEMENT_BREAK: state->broken |= mask; return 0;
    case STATEMENT_BREAK_LOOP: state->left_loop |= mask; return 0;
    case STATEMENT_CONTINUE: state->continued |= mask; return 0;
    case STATEMENT_RETURN: return 0;
    default: run_access(state->shader, step, &operand, mask); return mask;
    }
}

static lane_mask run_list(machine *state, const statement *list, lane_mask mask)
{
    for (; list && mask; list = list->next)
        mask = run_statement(state, list, mask);
    return mask;
}

/* ---- Whole programs ---- */

static void allocate(const program *shader, const variable_list *list, util_arena *arena,
                     uint8_t *output)
{
    for (uint32_t i = 0; i < list->count; i++) {
        variable *var = list->items[i];
        if (is_in_block(var)) {
            block home = block_of(var);
            var->bytes = (home == BLOCK_OUTPUT ? output : shader->blocks[home]) + var->offset;
        } else {
            var->bytes = util_alloc(arena, lane_count(shader) * copy_bytes(var));
            initialise(shader, var);
        }
    }
}

uint8_t *evaluate_program(const program *shader, util_arena *arena)
{
    uint32_t size = shader->block_bytes[BLOCK_OUTPUT];
    uint8_t *output = memcpy(util_alloc(arena, size), shader->blocks[BLOCK_OUTPUT], size);
    allocate(shader, &shader->globals, arena, output);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        allocate(shader, &shader->functions.items[i]->variables, arena, output);

    lane_mask all = 0;
    for (unsigned lane = 0; lane < lane_count(shader); lane++) {
        const uint64_t builtins[BUILTIN_COUNT] = {lane, lane % shader->group_size,
                                                  lane / shader->group_size,
                                                  subgroup_lane(shader, lane)};
        for (unsigned i = 0; i < BUILTIN_COUNT; i++)
            store(shader->globals.items[i], lane, 0, (uint64_t[4]){builtins[i]});
        all |= lane_bit(lane);
    }

    value unused;
    run_function(shader, shader->functions.items[shader->functions.count - 1], all, &unused);
    return output;
}

static void unify_nans(const program *shader, uint8_t *output)
{
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const variable *var = shader->globals.items[i];
        if (var->storage != STORAGE_OUTPUT || var->type.kind != KIND_FLOAT)
            continue;

        uint32_t size = component_bytes(var->type);
        for (uint32_t at = 0; at < lane_count(shader) * copy_bytes(var); at += size) {
            uint64_t component = 0;
            memcpy(&component, output + var->offset + at, size);
            if (isnan(float_value(component, var->type.bits)))
                memset(output + var->offset + at, 0xff, size);
        }
    }
}

int64_t compare_outputs(const program *shader, uint8_t *expected, uint8_t *actual)
{
    unify_nans(shader, expected);
    unify_nans(shader, actual);
    for (uint32_t at = 0; at < shader->block_bytes[BLOCK_OUTPUT]; at++) {
        if (expected[at] != actual[at])
            return at;
    }
    return -1;
}
