/* Statements as structured SPIR-V. Code that nothing reaches is dropped. */
#include "encoder.h"

typedef struct exits {
    uint32_t innermost_merge, loop_merge, loop_continue;
} exits;

static void encode_list(encoder *e, const statement *list, exits out);

static void store(encoder *e, uint32_t pointer, uint32_t value)
{
    put(e, &e->code, SpvOpStore, WORDS(pointer, value));
}

static void barrier(encoder *e)
{
    uint32_t scope = uint_id(e, SpvScopeWorkgroup);
    uint32_t semantics =
        uint_id(e, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
    put(e, &e->code, SpvOpControlBarrier, WORDS(scope, scope, semantics));
}

static void encode_access(encoder *e, const statement *step)
{
    const variable *target = step->target;
    bool exchanges = step->kind == STATEMENT_EXCHANGE;
    uint32_t value = exchanges ? encode_modulo(e, step->value, e->shader->group_size)
                               : encode_expression(e, step->value);
    uint32_t index = encode_modulo(e, step->index, target->length);
    uint32_t pointer = encode_pointer(e, target, exchanges ? value : 0, index, step->component);

    uint32_t old = 0;
    if (exchanges) {
        barrier(e);
        old = put_value(e, SpvOpLoad, target->type, WORDS(pointer));
        barrier(e);
    } else if (step->kind == STATEMENT_ATOMIC) {
        uint32_t scope =
            uint_id(e, target->storage == STORAGE_SHARED ? SpvScopeWorkgroup : SpvScopeDevice);
        old = put_value(e, combiner_infos[step->combiner].atomic_opcode, target->type,
                        WORDS(pointer, scope, uint_id(e, SpvMemorySemanticsMaskNone), value));
    } else {
        store(e, pointer, value);
    }
    if (step->result)
        store(e, step->result->id, old);
}

static void encode_call(encoder *e, const statement *step)
{
    const function *callee = step->callee;
    uint32_t words[1 + MAX_PARAMETERS] = {callee->id};
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        words[1 + i] =
            step->arguments[i] ? encode_expression(e, step->arguments[i]) : step->target->id;
    store(
        e, step->result->id,
        put_value(e, SpvOpFunctionCall, callee->result->type, words, 1 + callee->parameter_count));
}

static void encode_if(encoder *e, const statement *step, exits out)
{
    uint32_t condition = encode_expression(e, step->value);
    uint32_t merge = new_id(e), arms[2];
    arms[0] = new_id(e);
    arms[1] = step->bodies[1] ? new_id(e) : merge;
    put(e, &e->code, SpvOpSelectionMerge, WORDS(merge, step->hint));
    end_block(e, SpvOpBranchConditional, WORDS(condition, arms[0], arms[1]));
    for (unsigned i = 0; i < 2 && arms[i] != merge; i++) {
        begin_block(e, arms[i]);
        encode_list(e, step->bodies[i], out);
        fall_into(e, merge);
    }
    begin_merge(e, merge);
}

static void branch_on_counter(encoder *e, const statement *loop, uint32_t bound, uint32_t again,
                              uint32_t merge)
{
    uint32_t counter = put_value(e, SpvOpLoad, TYPE_UINT, WORDS(loop->target->id));
    uint32_t more = put_value(e, SpvOpULessThan, TYPE_BOOL, WORDS(counter, bound));
    end_block(e, SpvOpBranchConditional, WORDS(more, again, merge));
}

static void encode_loop(encoder *e, const statement *loop)
{
    uint32_t bound = encode_modulo(e, loop->value, loop->limit);
    uint32_t header = new_id(e), first = new_id(e), next = new_id(e), merge = new_id(e);
    store(e, loop->target->id, uint_id(e, 0));
    fall_into(e, header);

    begin_block(e, header);
    put(e, &e->code, SpvOpLoopMerge, WORDS(merge, next, loop->hint));
    fall_into(e, first);
    begin_block(e, first);
    if (loop->kind == STATEMENT_FOR) {
        uint32_t body = new_id(e);
        branch_on_counter(e, loop, bound, body, merge);
        begin_block(e, body);
    }
    encode_list(e, loop->bodies[0], (exits){merge, merge, next});
    fall_into(e, next);

    begin_block(e, next);
    uint32_t counter = put_value(e, SpvOpLoad, TYPE_UINT, WORDS(loop->target->id));
    store(e, loop->target->id, put_value(e, SpvOpIAdd, TYPE_UINT, WORDS(counter, uint_id(e, 1))));
    if (loop->kind == STATEMENT_DO && is_reached(e, next))
        branch_on_counter(e, loop, bound, header, merge);
    fall_into(e, header);
    begin_merge(e, merge);
}

static void encode_switch(encoder *e, const statement *step, exits out)
{
    uint32_t labels[MAX_BODIES + 1], words[2 + 2 * MAX_BODIES];
    for (uint32_t i = 0; i <= step->body_count; i++)
        labels[i] = new_id(e);
    out.innermost_merge = labels[step->body_count];

    words[0] = encode_modulo(e, step->value, step->limit);
    words[1] = labels[step->default_body];
    for (uint32_t i = 0; i < step->body_count; i++) {
        words[2 + 2 * i] = i;
        words[3 + 2 * i] = labels[i];
    }
    put(e, &e->code, SpvOpSelectionMerge, WORDS(out.innermost_merge, SpvSelectionControlMaskNone));
    end_block(e, SpvOpSwitch, words, 2 + 2 * step->body_count);

    for (uint32_t i = 0; i < step->body_count; i++) {
        begin_block(e, labels[i]);
        encode_list(e, step->bodies[i], out);
        fall_into(e, labels[i + 1]);
    }
    begin_merge(e, out.innermost_merge);
}

static void encode_return(encoder *e, const expression *value)
{
    if (value)
        end_block(e, SpvOpReturnValue, WORDS(encode_expression(e, value)));
    else
        end_block(e, SpvOpReturn, NULL, 0);
}

static void encode_list(encoder *e, const statement *list, exits out)
{
    for (const statement *step = list; step && e->label; step = step->next) {
        /* clang-format off */
        switch (step->kind) {
        case STATEMENT_CALL:       encode_call(e, step); break;
        case STATEMENT_IF:         encode_if(e, step, out); break;
        case STATEMENT_FOR:
        case STATEMENT_DO:         encode_loop(e, step); break;
        case STATEMENT_SWITCH:     encode_switch(e, step, out); break;
        case STATEMENT_BREAK:      fall_into(e, out.innermost_merge); break;
        case STATEMENT_BREAK_LOOP: fall_into(e, out.loop_merge); break;
        case STATEMENT_CONTINUE:   fall_into(e, out.loop_continue); break;
        case STATEMENT_RETURN:     encode_return(e, step->value); break;
        default:                   encode_access(e, step); break;
        }
        /* clang-format on */
    }
}

void encode_body(encoder *e, const function *owner)
{
    encode_list(e, owner->body, (exits){0});
    if (e->label)
        encode_return(e, owner->result);
}
