/* Random variables, statements and functions.
 *
 * An invocation writes only its own copy of a variable in shared or buffer memory, and reads
 * another's only between two barriers. Every local of the entry point is written out at the end,
 * which keeps them all live. */
#include "generator.h"

enum { MAX_DEPTH = 5, MAX_TRIPS = 24, MAX_CALL_COST = 200 };

/* Where a statement stands. */
typedef struct place {
    uint32_t depth;
    uint32_t trips;  /* the most times that one call of the function runs it */
    bool in_loop;    /* which it may leave or continue */
    bool in_switch;  /* nearer than any loop */
    bool may_return; /* no barrier can follow */
    bool converged;  /* the whole workgroup is here */
} place;

/* ---- Variables ---- */

static void place_in_block(generator *g, variable *var)
{
    uint32_t *size = &g->shader->block_bytes[block_of(var)];
    var->offset = (uint32_t)align_up(*size, element_bytes(var->type));
    *size = var->offset + copy_bytes(var) * (is_per_lane(var) ? lane_count(g->shader) : 1);
}

static variable *add_variable(generator *g, storage where, value_type type, uint32_t length)
{
    variable *var = UTIL_NEW(g->shader->arena, variable, 1);
    *var = (variable){where, type, length};
    var->uniform = !is_per_lane(var);
    var->read_only = var->uniform || where == STORAGE_BUILTIN || where == STORAGE_ARGUMENT;
    if (is_in_block(var))
        place_in_block(g, var);

    bool in_function =
        where == STORAGE_LOCAL || where == STORAGE_ARGUMENT || where == STORAGE_REFERENCE;
    variable_list *list = in_function ? &g->function->variables : &g->shader->globals;
    UTIL_PUSH(g->shader->arena, list, var);
    return var;
}

static void add_array(generator *g, storage where)
{
    static const uint8_t lengths[] = {2, 3, 4, 5, 8, 13, 16, 40};
    value_type type = chance(g, 8) ? TYPE_BOOL : palette_type(g);
    variable *var = add_variable(g, where, type, lengths[below(g, ARRAY_SIZE(lengths))]);
    if (chance(g, 40))
        return;

    var->read_only = var->uniform = chance(g, 30);
    var->initial = UTIL_NEW(g->shader->arena, uint64_t, var->length * type.count);
    for (uint32_t i = 0; i < var->length * type.count; i++)
        var->initial[i] = random_component(g, type);
}

static value_type atomic_type(generator *g)
{
    return (value_type){KIND_INT, has_feature(g, FEATURE_WIDE) && chance(g, 40) ? 64 : 32, 1};
}

static void add_globals(generator *g)
{
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        variable *var = add_variable(g, STORAGE_BUILTIN, TYPE_UINT, 1);
        var->detail = i;
        var->uniform = i == BUILTIN_GROUP_ID;
    }
    for (uint32_t i = 1 + below(g, 6); i--;)
        add_variable(g, STORAGE_PUSH, TYPE_UINT, 1);
    for (uint32_t i = 0; i < PALETTE_SIZE; i++) {
        add_variable(g, STORAGE_TABLE, g->palette[i], 1 + below(g, 16));
        add_variable(g, STORAGE_OUTPUT, g->palette[i], 1 + below(g, 8));
        if (chance(g, 20))
            add_variable(g, STORAGE_PRIVATE, g->palette[i], 1);
        if (has_feature(g, FEATURE_SHARED) && i < 3)
            add_variable(g, STORAGE_SHARED, g->palette[i], 1 + below(g, 4));
    }
    if (has_feature(g, FEATURE_ARRAYS) && chance(g, 50))
        add_array(g, STORAGE_PRIVATE);
    for (uint32_t i = 0; has_feature(g, FEATURE_ATOMICS) && i < 2; i++) {
        value_type type = atomic_type(g);
        variable *counter = add_variable(g, STORAGE_COUNTER, type, 1 + below(g, 3));
        counter->detail = below(g, ATOMIC_COMBINERS);
    }
}

static void fill_blocks(generator *g)
{
    program *shader = g->shader;
    for (block i = 0; i < BLOCK_COUNT; i++) {
        shader->block_bytes[i] = (uint32_t)align_up(shader->block_bytes[i], sizeof(uint32_t));
        shader->blocks[i] = util_alloc_zeroed(shader->arena, shader->block_bytes[i]);
    }
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const variable *var = shader->globals.items[i];
        uint32_t size = component_bytes(var->type);
        uint32_t total = copy_bytes(var) * (is_per_lane(var) ? lane_count(shader) : 1);
        for (uint32_t at = 0; is_in_block(var) && at < total; at += size) {
            uint64_t component = random_component(g, var->type);
            memcpy(shader->blocks[block_of(var)] + var->offset + at, &component, size);
        }
    }
}

/* ---- Which variable suits which use ---- */

static bool is_writable(const variable *var, value_type type)
{
    return !var->read_only;
}

static bool is_plain_local(const variable *var, value_type type)
{
    return var->storage == STORAGE_LOCAL && var->length == 1 && !var->read_only &&
           same_type(var->type, type);
}

static bool is_in_memory(const variable *var, value_type type)
{
    return var->storage == STORAGE_SHARED || var->storage == STORAGE_OUTPUT;
}

static bool is_shared(const variable *var, value_type type)
{
    return var->storage == STORAGE_SHARED;
}

static bool is_atomic_target(const variable *var, value_type type)
{
    return var->storage >= STORAGE_SHARED && var->storage <= STORAGE_COUNTER &&
           var->type.kind == KIND_INT && var->type.bits >= 32 && var->type.count == 1;
}

static variable *some_local(generator *g, value_type type)
{
    variable *var = pick_variable(g, is_plain_local, type);
    return var ? var : add_variable(g, STORAGE_LOCAL, type, 1);
}

/* ---- Statements ---- */

static statement *random_list(generator *g, place at, uint32_t length);

static statement *make_statement(generator *g, statement_kind kind, variable *target,
                                 expression *value)
{
    statement *step = UTIL_NEW(g->shader->arena, statement, 1);
    *step = (statement){kind, .target = target, .value = value, .component = -1};
    return step;
}

static expression *some_value(generator *g, value_type type, uint32_t uniform_percent)
{
    bool uniform = chance(g, uniform_percent);
    return random_expression(g, type, below(g, 4), uniform);
}

/* Most integers add to what they hold, so that an earlier wrong value still shows at the end. */
static statement *random_assignment(generator *g, variable *target)
{
    statement *step = make_statement(g, STATEMENT_ASSIGN, target, NULL);
    step->index = random_index(g, target, chance(g, 30));
    value_type type = target->type;
    if (type.count > 1 && chance(g, 25)) {
        step->component = (int)below(g, type.count);
        type.count = 1;
    }

    step->value = some_value(g, type, target->uniform ? 100 : 5);
    if (type.kind == KIND_INT && step->component < 0 && target->length == 1 && chance(g, 60)) {
        operation op = chance(g, 70) ? OP_IADD : OP_XOR;
        step->value = make_node(g, op, type, make_load(g, target, NULL), step->value);
    }
    return step;
}

static statement *random_atomic(generator *g)
{
    variable *target = pick_variable(g, is_atomic_target, TYPE_UINT);
    statement *step = make_statement(g, STATEMENT_ATOMIC, target, some_value(g, target->type, 30));
    step->index = random_index(g, target, chance(g, 50));
    step->combiner = target->detail;
    if (target->storage != STORAGE_COUNTER) {
        step->combiner = below(g, ATOMIC_COMBINERS);
        step->result = some_local(g, target->type);
    }
    return step;
}

static statement *random_exchange(generator *g)
{
    variable *target = pick_variable(g, is_shared, TYPE_UINT);
    statement *step = make_statement(g, STATEMENT_EXCHANGE, target, some_value(g, TYPE_UINT, 20));
    step->index = random_index(g, target, false);
    step->result = some_local(g, target->type);
    return step;
}

/* NULL if the function that it draws cannot be called here. */
static statement *random_call(generator *g, place at)
{
    function *callee = g->shader->functions.items[below(g, g->shader->functions.count)];
    if ((callee->uses_subgroups && !g->subgroups_allowed) ||
        callee->cost * at.trips + g->function->cost / 4 > MAX_CALL_COST)
        return NULL;

    statement *step = make_statement(g, STATEMENT_CALL, NULL, NULL);
    step->callee = callee;
    step->result = some_local(g, callee->result->type);
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const variable *parameter = callee->variables.items[i];
        if (parameter->storage == STORAGE_REFERENCE)
            step->target = some_local(g, parameter->type);
        else
            step->arguments[i] = some_value(g, parameter->type, 25);
    }
    g->function->cost += callee->cost * at.trips;
    g->function->uses_subgroups |= callee->uses_subgroups;
    return step;
}

/* NULL if the one that it draws has nowhere to go. */
static statement *random_jump(generator *g, place at)
{
    uint32_t ticket = below(g, 10);
    if (ticket < 2 && at.may_return) {
        const expression *result = g->function->result;
        return make_statement(g, STATEMENT_RETURN, NULL,
                              result ? some_value(g, result->type, 10) : NULL);
    }
    if (ticket < 5 && at.in_switch)
        return make_statement(g, STATEMENT_BREAK, NULL, NULL);
    if (at.in_loop)
        return make_statement(g, ticket < 7 ? STATEMENT_BREAK_LOOP : STATEMENT_CONTINUE, NULL,
                              NULL);
    return NULL;
}

static void append(statement **list, statement *step)
{
    while (*list)
        list = &(*list)->next;
    *list = step;
}

/* Loads and stores around one address, for a compiler to merge, forward and reorder. */
static statement *random_burst(generator *g)
{
    variable *array = pick_variable(g, is_in_memory, TYPE_UINT);
    statement *list = NULL;
    g->index_base =
        chance(g, 70) ? random_expression(g, TYPE_UINT, 0, false) : make_constant(g, TYPE_UINT, 0);
    for (uint32_t i = 3 + below(g, 6); i--;) {
        if (chance(g, 50)) {
            append(&list, random_assignment(g, array));
        } else {
            expression *load = make_load(g, array, random_index(g, array, false));
            append(&list, make_statement(g, STATEMENT_ASSIGN, some_local(g, array->type), load));
        }
    }
    g->index_base = NULL;
    return list;
}

static uint32_t random_hint(generator *g)
{
    return chance(g, 25) ? 1 + below(g, 2) : 0;
}

static statement *random_body(generator *g, place at, uint32_t jump_percent)
{
    at.depth++;
    statement *body = random_list(g, at, below(g, at.depth < 3 ? 5 : 3));
    if (chance(g, jump_percent))
        append(&body, random_jump(g, at));
    return body;
}

static statement *random_if(generator *g, place at)
{
    statement *step = make_statement(g, STATEMENT_IF, NULL, some_value(g, TYPE_BOOL, 25));
    at.converged = false;
    step->hint = random_hint(g);
    step->body_count = 2;
    step->bodies[0] = random_body(g, at, 45);
    if (chance(g, 50))
        step->bodies[1] = random_body(g, at, 15);
    return step;
}

/* A loop with barriers has a constant bound and no other way out. */
static statement *random_loop(generator *g, place at)
{
    statement *step = make_statement(g, chance(g, 70) ? STATEMENT_FOR : STATEMENT_DO, NULL, NULL);
    uint32_t most = 1 + below(g, MIN(MAX_TRIPS / at.trips, 8));
    at.trips *= most;
    at.converged = at.converged && chance(g, 40);
    at.in_loop = !at.converged;
    at.in_switch = false;

    step->limit = most + 1;
    step->value = at.converged || chance(g, 35) ? make_constant(g, TYPE_UINT, most)
                                                : some_value(g, TYPE_UINT, 40);
    step->target = add_variable(g, STORAGE_LOCAL, TYPE_UINT, 1);
    step->target->read_only = step->target->uniform = true;
    step->hint = random_hint(g);
    step->body_count = 1;
    step->bodies[0] = random_body(g, at, 0);
    append(&step->bodies[0], chance(g, 60) ? random_if(g, at) : NULL);
    append(&step->bodies[0], random_body(g, at, 4));
    return step;
}

static statement *random_switch(generator *g, place at)
{
    statement *step = make_statement(g, STATEMENT_SWITCH, NULL, some_value(g, TYPE_UINT, 25));
    step->body_count = 1 + below(g, MAX_BODIES);
    step->default_body = below(g, step->body_count + 1);
    step->limit = step->body_count + 1 + below(g, 2);
    at.converged = false;
    at.in_switch = true;
    at.depth++;

    bool allowed = g->subgroups_allowed;
    g->subgroups_allowed = false;
    for (uint32_t i = 0; i < step->body_count; i++) {
        step->bodies[i] = random_body(g, at, 15);
        if (chance(g, 65))
            append(&step->bodies[i], make_statement(g, STATEMENT_BREAK, NULL, NULL));
    }
    g->subgroups_allowed = allowed;
    return step;
}

static statement *random_statement(generator *g, place at)
{
    uint32_t ticket = below(g, 100);
    bool nests = at.depth < MAX_DEPTH;
    statement *step = NULL;
    if (ticket < 20 && nests)
        step = random_if(g, at);
    else if (ticket < 29 && nests)
        step = random_loop(g, at);
    else if (ticket < 34 && nests && has_feature(g, FEATURE_SWITCHES))
        step = random_switch(g, at);
    else if (ticket >= 34 && ticket < 38)
        step = random_burst(g);
    else if (ticket >= 90 && g->shader->functions.count)
        step = random_call(g, at);
    else if (ticket >= 85 && ticket < 90 && has_feature(g, FEATURE_ATOMICS))
        step = random_atomic(g);
    else if (ticket >= 70 && ticket < 85 && at.converged)
        step = random_exchange(g);

    g->function->cost += at.trips;
    return step ? step : random_assignment(g, pick_variable(g, is_writable, TYPE_UINT));
}

static statement *random_list(generator *g, place at, uint32_t length)
{
    statement *list = NULL;
    while (length--)
        append(&list, random_statement(g, at));
    return list;
}

/* ---- Functions ---- */

static void begin_function(generator *g)
{
    g->function = UTIL_ZEROED(g->shader->arena, function, 1);
    g->subgroups_allowed = true;
}

/* Each starts as a value made from the variables before it. */
static void add_locals(generator *g, uint32_t count, uint32_t uniform_percent)
{
    while (count--) {
        value_type type = chance(g, 12) ? TYPE_BOOL : palette_type(g);
        bool uniform = chance(g, uniform_percent);
        expression *value = random_expression(g, type, below(g, 2), uniform);
        variable *var = add_variable(g, STORAGE_LOCAL, type, 1);
        var->uniform = uniform;
        append(&g->function->body, make_statement(g, STATEMENT_ASSIGN, var, value));
    }
    if (has_feature(g, FEATURE_ARRAYS) && chance(g, 60))
        add_array(g, STORAGE_LOCAL);
}

static void add_callee(generator *g)
{
    begin_function(g);
    function *callee = g->function;
    callee->parameter_count = below(g, MAX_PARAMETERS + 1);
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        storage where = i == 0 && chance(g, 50) ? STORAGE_REFERENCE : STORAGE_ARGUMENT;
        add_variable(g, where, palette_type(g), 1);
    }
    add_locals(g, below(g, 3), 20);
    callee->result = some_value(g, chance(g, 15) ? TYPE_BOOL : palette_type(g), 5);
    append(&callee->body, random_list(g, (place){1, 2, .may_return = true}, 1 + below(g, 4)));
    UTIL_PUSH(g->shader->arena, &g->shader->functions, callee);
}

static void write_out(generator *g, variable *var)
{
    expression *value = make_load(g, var, random_index(g, var, false));
    if (var->type.kind == KIND_BOOL) {
        value = make_node(g, OP_SELECT, TYPE_UINT, value, make_constant(g, TYPE_UINT, 1));
        value->operands[2] = make_constant(g, TYPE_UINT, 0);
    }
    variable *output = add_variable(g, STORAGE_OUTPUT, value->type, 1);
    append(&g->function->body, make_statement(g, STATEMENT_ASSIGN, output, value));
}

static void add_entry_point(generator *g)
{
    begin_function(g);
    function *entry = g->function;
    uint32_t locals = has_feature(g, FEATURE_PRESSURE) ? 20 + below(g, 100) : 2 + below(g, 10);
    add_locals(g, locals, chance(g, 30) ? 70 : 20);

    bool barriers = has_feature(g, FEATURE_SHARED) && chance(g, 80);
    place top = {0, 1, .may_return = !barriers && chance(g, 50), .converged = barriers};
    append(&entry->body, random_list(g, top, 3 + below(g, 14)));

    for (uint32_t i = 0, count = g->shader->globals.count; i < count; i++) {
        variable *var = g->shader->globals.items[i];
        if (var->storage == STORAGE_PRIVATE || var->storage == STORAGE_SHARED)
            write_out(g, var);
    }
    for (uint32_t i = 0; i < entry->variables.count; i++)
        write_out(g, entry->variables.items[i]);
    UTIL_PUSH(g->shader->arena, &g->shader->functions, entry);
}

/* ---- Programs ---- */

static value_type random_type(generator *g)
{
    value_type type = TYPE_UINT;
    if (has_feature(g, FEATURE_FLOATS) && chance(g, 50))
        type.kind = KIND_FLOAT;
    if (has_feature(g, FEATURE_WIDE) && chance(g, 30))
        type.bits = 64;
    else if (has_feature(g, FEATURE_NARROW) && chance(g, 60))
        type.bits = type.kind == KIND_INT && chance(g, 45) ? 8 : 16;
    if (has_feature(g, FEATURE_VECTORS) && chance(g, 50))
        type.count = (uint8_t)(2 + below(g, 3));
    return type;
}

program *generate_program(util_arena *arena, uint64_t seed, uint32_t subgroup_size,
                          uint32_t allowed_features)
{
    static const uint8_t shapes[][2] = {{64, 1},  {64, 1}, {64, 2}, {32, 1}, {32, 2},
                                        {128, 1}, {96, 1}, {40, 2}, {7, 3},  {1, 2}};
    program *shader = UTIL_ZEROED(arena, program, 1);
    generator g = {shader, seed};
    const uint8_t *shape = shapes[below(&g, ARRAY_SIZE(shapes))];
    *shader = (program){arena, .subgroup_size = subgroup_size, shape[0], shape[1]};
    for (uint32_t bit = 1; bit & FEATURE_ALL; bit <<= 1)
        shader->features |= chance(&g, bit == FEATURE_PRESSURE ? 20 : 55) ? bit : 0;
    shader->features &= allowed_features;
    if (shader->features & FEATURE_FLOATS)
        shader->features &= ~FEATURE_LOOSE_FLOATS;

    g.palette[0] = TYPE_UINT;
    for (uint32_t i = 1; i < PALETTE_SIZE; i++)
        g.palette[i] = random_type(&g);

    add_globals(&g);
    for (uint32_t i = has_feature(&g, FEATURE_CALLS) ? 1 + below(&g, 3) : 0; i--;)
        add_callee(&g);
    add_entry_point(&g);
    fill_blocks(&g);
    return shader;
}
