/* Shrinks a failing program: drops runs of statements, unwraps constructs, and replaces
 * expressions by their operands or by constants, until no such step keeps the failure. */
#include "program.h"

typedef struct reducer {
    util_arena *arena;
    bool (*still_fails)(void *context);
    void *context;
    bool progress;
} reducer;

/* Keeps the change just made if this returns true; the caller undoes it otherwise. */
static bool accept(reducer *r)
{
    bool fails = r->still_fails(r->context);
    r->progress |= fails;
    return fails;
}

static bool try_expression(reducer *r, expression **slot, expression *replacement)
{
    expression *original = *slot;
    *slot = replacement;
    if (!accept(r))
        *slot = original;
    return *slot != original;
}

static void reduce_expression(reducer *r, expression **slot)
{
    expression *node = *slot;
    if (!node || node->op == OP_CONSTANT)
        return;

    for (uint64_t bits = 0; bits <= (node->type.kind != KIND_FLOAT); bits++) {
        expression *constant = UTIL_NEW(r->arena, expression, 1);
        *constant = (expression){OP_CONSTANT, node->type, .literals = {bits, bits, bits, bits}};
        if (try_expression(r, slot, constant))
            return;
    }
    for (unsigned i = 0; i < MAX_OPERANDS && node->operands[i]; i++) {
        if (same_type(node->operands[i]->type, node->type) &&
            try_expression(r, slot, node->operands[i])) {
            reduce_expression(r, slot);
            return;
        }
    }
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        reduce_expression(r, &node->operands[i]);
}

static bool leaves_a_construct(const statement *list)
{
    for (const statement *step = list; step; step = step->next) {
        if (step->kind >= STATEMENT_BREAK && step->kind <= STATEMENT_CONTINUE)
            return true;
        for (uint32_t i = 0; i < step->body_count; i++) {
            if (leaves_a_construct(step->bodies[i]))
                return true;
        }
    }
    return false;
}

/* Puts one of the statement's bodies in its place. */
static bool try_unwrapping(reducer *r, statement **slot)
{
    statement *step = *slot;
    for (uint32_t i = 0; i < step->body_count; i++) {
        statement *last = step->bodies[i];
        if (!last || (step->kind != STATEMENT_IF && leaves_a_construct(last)))
            continue;

        while (last->next)
            last = last->next;
        last->next = step->next;
        *slot = step->bodies[i];
        if (accept(r))
            return true;
        last->next = NULL;
        *slot = step;
    }
    return false;
}

static void drop_statements(reducer *r, statement **list)
{
    uint32_t length = 0;
    for (const statement *step = *list; step; step = step->next)
        length++;

    for (uint32_t run = length; run; run /= 2) {
        for (statement **slot = list; *slot;) {
            statement *first = *slot, *last = first;
            for (uint32_t i = 1; i < run && last->next; i++)
                last = last->next;
            *slot = last->next;
            if (!accept(r)) {
                *slot = first;
                slot = &last->next;
            }
        }
    }
}

static void reduce_list(reducer *r, statement **list, bool expressions_too)
{
    drop_statements(r, list);
    for (statement **slot = list; *slot; slot = &(*slot)->next) {
        while (try_unwrapping(r, slot))
            continue;

        statement *step = *slot;
        for (uint32_t i = 0; i < step->body_count; i++)
            reduce_list(r, &step->bodies[i], expressions_too);
        if (!expressions_too)
            continue;

        reduce_expression(r, &step->value);
        reduce_expression(r, &step->index);
        for (unsigned i = 0; i < MAX_PARAMETERS; i++)
            reduce_expression(r, &step->arguments[i]);
    }
}

void reduce_program(program *shader, bool (*still_fails)(void *context), void *context)
{
    reducer r = {shader->arena, still_fails, context};
    for (unsigned round = 0; round < 2 || r.progress; round++) {
        r.progress = false;
        for (uint32_t i = shader->functions.count; i--;) {
            function *owner = shader->functions.items[i];
            reduce_list(&r, &owner->body, round > 0);
            reduce_expression(&r, &owner->result);
        }
    }
}
