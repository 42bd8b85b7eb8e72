/* The one walk over the code. It follows the places that cfg.c gave the blocks, inlines every call,
 * and never enters a branch whose condition is constant. What is open (regions, arms, calls) is
 * kept on a stack of its own, so the C stack does not grow with the shader.
 *
 * The phis of a block are one flat list of scalars. An edge gathers that list, and hands it to the
 * block directly, to a break, or to the frame whose arm it falls out of. */
#include "compiler/spirv/cfg.h"
#include "compiler/spirv/debug.h"
#include "compiler/spirv/stage.h"

typedef struct switch_case {
    uint64_t literal;
    const struct switch_case *next;
} switch_case;

/* One way out of a block. The last has no condition. An arm of a switch gets its condition only
 * when its turn comes, or the conditions of all the arms would be live at once. */
typedef struct arm {
    nir_ref condition;
    spirv_block *target;
    const switch_case *cases;
} arm;

typedef struct branch {
    spirv_block *from;
    arm *arms; /* those not yet emitted */
    uint32_t count;
    uint16_t hints;
    nir_ref selector;
    uint32_t location;
} branch;

typedef enum frame_kind { FOLLOWER, REPEAT, THEN, ELSE, CALL } frame_kind;

typedef struct frame {
    frame_kind kind;
    bool has_region;
    spirv_block *target;   /* where falling out of the frame leads; may be NULL */
    const nir_ref *values; /* for the target's phis, once control has fallen; else NULL */
    union {
        branch rest; /* THEN */
        struct {     /* REPEAT */
            const nir_ref *phis, *on_entry;
        };
        struct { /* CALL */
            spirv_function *caller;
            spirv_block *block;
            uint32_t at, line_location;
        };
    };
} frame;

typedef struct walker {
    spirv_parser *p;
    nir_builder *b;
    spirv_function *function;
    UTIL_VECTOR(frame) frames;
    uint32_t nesting;
    spirv_block *next; /* the block to enter, or NULL if the innermost frame is to be closed */
    const nir_ref *next_values;
    const nir_ref *returned; /* by the outermost call */
} walker;

static const nir_ref no_values[1];

/* ---- Frames ---- */

static frame *top(walker *w)
{
    return &w->frames.items[w->frames.count - 1];
}

static frame *push(walker *w, frame_kind kind, spirv_block *target, bool has_region)
{
    if (has_region && ++w->nesting > SPIRV_MAX_NESTING)
        SPIRV_LIMIT(w->p, "control flow is past the nesting limit of %d levels", SPIRV_MAX_NESTING);
    UTIL_PUSH(w->p->scratch, &w->frames, (frame){kind, has_region, target});
    return top(w);
}

static uint32_t value_count(const spirv_block *target)
{
    return target ? target->phi_scalars : 0;
}

static nir_ref *new_values(walker *w, const spirv_block *target)
{
    spirv_charge(w->p, value_count(target));
    return UTIL_NEW(w->p->scratch, nir_ref, value_count(target));
}

/* Returns the values that leave the innermost frame, or NULL if control does not. */
static const nir_ref *pop(walker *w)
{
    const frame *closed = &w->frames.items[--w->frames.count];
    if (!closed->has_region)
        return closed->values;
    w->nesting--;
    nir_ref *results = new_values(w, closed->target);
    nir_pop(w->b, closed->values, results);
    return w->b->unreachable ? NULL : results;
}

static frame *open_target(walker *w, frame_kind kind, spirv_block *target, bool has_region)
{
    frame *opened = push(w, kind, target, has_region);
    target->is_open = true;
    if (has_region)
        target->region = nir_push_block(w->b, target->phi_scalars);
    return opened;
}

/* ---- Phis ---- */

/* Edges mostly come in the order of a phi's operands or in its reverse, so the search spreads out
 * from the last match. */
static uint32_t phi_operand_from(spirv_parser *p, const spirv_block *from, spirv_block *target)
{
    uint32_t pairs = (p->word_count - 3) / 2;
    for (uint32_t tries = 0; tries < 2 * MAX(pairs, target->phi_hint + 1); tries++) {
        uint32_t pair = target->phi_hint + (tries % 2 ? (tries + 1) / 2 : -(tries / 2));
        if (pair < pairs && p->words[4 + 2 * pair] == from->label) {
            spirv_charge(p, 2 + tries / 16);
            target->phi_hint = pair;
            return 3 + 2 * pair;
        }
    }
    SPIRV_INVALID(p, "the phi has no operand for block %" PRIu32, from->label);
}

static const nir_ref *return_value(walker *w, const spirv_block *from)
{
    spirv_parser *p = w->p;
    spirv_seek(p, from->terminator);
    if (p->opcode == SpvOpReturnValue)
        return spirv_operand_as(p, 1, w->function->return_type);
    spirv_require(p, p->opcode == SpvOpUnreachable, "the function must return a value");
    return spirv_undefined_value(p, w->function->return_type);
}

/* What passes through a dispatch block waits in a variable, with eight bytes to a scalar. */
static nir_deref waiting_place(walker *w, spirv_block *block, uint32_t scalar)
{
    enum { PLACE_BYTES = 8 };
    if (!block->variable)
        block->variable =
            1 + nir_add_variable(w->b, PLACE_BYTES * MAX(block->phi_scalars, 1), PLACE_BYTES);
    return nir_deref_var(NIR_SPACE_LOCAL, nir_const32(w->b, block->variable - 1),
                         PLACE_BYTES * scalar, PLACE_BYTES);
}

static void load_waiting(walker *w, spirv_block *target, spirv_type *type, uint32_t first,
                         nir_ref *values)
{
    const uint8_t *widths = spirv_widths(w->p, type);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        nir_deref place = waiting_place(w, target, first + i);
        nir_deref_load(w->b, &place, widths[i], 1, &values[first + i]);
    }
}

static const nir_ref *gather_phis(walker *w, const spirv_block *from, spirv_block *target)
{
    spirv_parser *p = w->p;
    if (!target->phi_scalars)
        return no_values;
    if (target == w->function->exit)
        return return_value(w, from);

    nir_ref *values = new_values(w, target), *next = values;
    for (uint32_t at = target->first; at < target->body; at += p->word_count) {
        spirv_seek(p, at);
        if (p->opcode != SpvOpPhi) {
            spirv_charge(p, 1);
            continue;
        }
        spirv_type *type = spirv_type_of_id(p, p->words[1]);
        if (from->is_dispatch) {
            load_waiting(w, target, type, next - values, values);
        } else {
            const nir_ref *scalars = spirv_operand_as(p, phi_operand_from(p, from, target), type);
            for (uint32_t i = 0; i < type->scalar_count; i++)
                next[i] = scalars[i];
        }
        next += type->scalar_count;
    }
    spirv_seek(p, from->terminator);
    return values;
}

/* Records where the edge was going, and with what. */
static void run_stub(walker *w, const spirv_block *stub)
{
    const nir_ref *values = gather_phis(w, stub, stub->stands_for);
    for (uint32_t i = 0; i < stub->stands_for->phi_scalars; i++) {
        nir_deref place = waiting_place(w, stub->stands_for, i);
        nir_deref_store(w->b, &place, 1, &values[i]);
    }
    nir_deref place = waiting_place(w, stub->dispatch, 0);
    nir_ref choice = nir_const32(w->b, stub->choice);
    nir_deref_store(w->b, &place, 1, &choice);
}

static void define(spirv_parser *p, const spirv_block *block, const nir_ref *scalars)
{
    spirv_id *result = spirv_find(p, p->words[2]);
    result->kind = SPIRV_ID_VALUE;
    result->type = spirv_type_of_id(p, p->words[1]);
    result->scalars = scalars;
    result->access = result->declared_access | spirv_unknown_access(p, result->type);
    result->visible = block->dominance;
}

static void define_phis(spirv_parser *p, const spirv_block *block, const nir_ref *values)
{
    for (uint32_t at = block->first; at < block->body; at += p->word_count) {
        spirv_seek(p, at);
        if (p->opcode == SpvOpPhi) {
            define(p, block, values);
            values += spirv_find(p, p->words[2])->type->scalar_count;
        }
    }
}

/* ---- Branches ---- */

static bool is_inline(const spirv_block *from, const spirv_block *target)
{
    return !target->is_follower && target->order > from->order;
}

static bool needs_break(walker *w, const spirv_block *from, const spirv_block *target)
{
    if (is_inline(from, target) || target == top(w)->target)
        return false;
    spirv_require(w->p, target->is_open, "the branch does not follow the structure of the merges");
    return true;
}

static void jump(walker *w, const spirv_block *from, spirv_block *target)
{
    const nir_ref *values = gather_phis(w, from, target);
    if (is_inline(from, target)) {
        w->next = target;
        w->next_values = values;
    } else if (needs_break(w, from, target)) {
        nir_break(w->b, target->region, values);
    } else {
        top(w)->values = values;
    }
}

/* Of the last two arms, a break comes first, so that the other is not nested; else the one that
 * has code. */
static void order_last_arms(walker *w, const spirv_block *from, arm *arms)
{
    spirv_block *first = arms[0].target, *second = arms[1].target;
    if (needs_break(w, from, first) || (is_inline(from, first) && !needs_break(w, from, second)))
        return;
    arms[0] = (arm){nir_inot(w->b, arms[0].condition), second};
    arms[1].target = first;
}

static void compare_cases(walker *w, nir_ref selector, arm *next)
{
    for (const switch_case *each = next->cases; each; each = each->next) {
        nir_ref equal = nir_ieq_imm(w->b, selector, each->literal);
        next->condition = next->condition ? nir_ior(w->b, next->condition, equal) : equal;
    }
}

/* Emits arms until one has code of its own; its frame keeps the rest. */
static void emit_arms(walker *w, branch rest)
{
    w->p->position = rest.from->dominance.first;
    spirv_seek(w->p, rest.from->terminator);
    while (!w->b->unreachable) {
        if (rest.count > 1 && rest.arms->cases) {
            w->b->location = rest.location;
            compare_cases(w, rest.selector, rest.arms);
        }
        if (rest.count == 2 && !spirv_has_flat_cases(rest.from))
            order_last_arms(w, rest.from, rest.arms);
        arm first = *rest.arms++;
        uint64_t taken = true;
        if (--rest.count == 0 || nir_as_const(w->b, first.condition, &taken)) {
            if (!taken)
                continue;
        } else if (needs_break(w, rest.from, first.target)) {
            const nir_ref *values = gather_phis(w, rest.from, first.target);
            nir_break_if(w->b, first.condition, first.target->region, values);
            continue;
        } else {
            spirv_block *after = spirv_has_flat_cases(rest.from) ? NULL : top(w)->target;
            push(w, THEN, after, true)->rest = rest;
            nir_push_if(w->b, first.condition, value_count(after), rest.hints);
        }
        jump(w, rest.from, first.target);
        return;
    }
}

static void read_condition(walker *w, const spirv_block *block, arm *arms)
{
    arms[0] = (arm){spirv_scalar(w->p, 1, SPIRV_BOOL, 0), block->successors[0]};
    arms[1] = (arm){NIR_NONE, block->successors[1]};
}

static void add_case(walker *w, arm *to, uint64_t literal)
{
    switch_case *added = UTIL_NEW(w->p->scratch, switch_case, 1);
    *added = (switch_case){literal, to->cases};
    to->cases = added;
}

/* One arm for each target, with the default last. Returns the selector. */
static nir_ref read_cases(walker *w, const spirv_block *block, arm *arms)
{
    spirv_parser *p = w->p;
    nir_ref selector = spirv_scalar(p, 1, SPIRV_INT, 0);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        spirv_block *target = block->successors[i];
        uint32_t place = (i ? i : block->successor_count) - 1;
        (target->stands_for ? target->stands_for : target)->mark = place;
        arms[place] = (arm){NIR_NONE, target};
    }

    uint32_t literal_words = spirv_case_words(p);
    for (uint32_t i = p->word_count; i > 3;) {
        i -= literal_words + 1;
        spirv_block *target = spirv_block_of_label(p, w->function, p->words[i + literal_words]);
        uint64_t literal = p->words[i] | (literal_words == 2 ? (uint64_t)p->words[i + 1] << 32 : 0);
        add_case(w, &arms[target->mark], literal);
    }
    return selector;
}

static nir_ref read_choice(walker *w, spirv_block *dispatch, arm *arms)
{
    nir_deref place = waiting_place(w, dispatch, 0);
    nir_ref choice;
    nir_deref_load(w->b, &place, 32, 1, &choice);
    for (uint32_t i = 0; i < dispatch->successor_count; i++) {
        arms[i] = (arm){NIR_NONE, dispatch->successors[i]};
        add_case(w, &arms[i], i);
    }
    return choice;
}

/* Unroll and Flatten share a bit, and so do their opposites. */
static uint16_t hints_of(const spirv_parser *p, const spirv_block *block, SpvOp merge_opcode)
{
    const uint32_t *merge = p->module + block->merge;
    if (!block->merge || (merge[0] & SpvOpCodeMask) != merge_opcode)
        return 0;
    uint32_t control = merge[merge_opcode == SpvOpLoopMerge ? 3 : 2];
    if (control & SpvLoopControlDontUnrollMask)
        return NIR_DONT_UNROLL;
    return control & SpvLoopControlUnrollMask ? NIR_UNROLL : 0;
}

static void leave_block(walker *w, spirv_block *block)
{
    spirv_parser *p = w->p;
    spirv_seek(p, block->terminator);
    spirv_charge(p, p->at + p->word_count + 2 - block->first);
    for (spirv_block *follower = block->followers; follower; follower = follower->next_follower)
        open_target(w, FOLLOWER, follower, follower->needs_region);
    if (block->stands_for)
        run_stub(w, block);
    if (!block->successor_count) {
        spirv_terminate(p);
        return;
    }
    if (block->successor_count == 1) {
        jump(w, block, block->successors[0]);
        return;
    }

    arm *arms = UTIL_NEW(p->scratch, arm, block->successor_count);
    nir_ref selector = NIR_NONE;
    if (block->is_dispatch)
        selector = read_choice(w, block, arms);
    else if (p->opcode == SpvOpSwitch)
        selector = read_cases(w, block, arms);
    else
        read_condition(w, block, arms);
    emit_arms(w, (branch){block, arms, block->successor_count,
                          hints_of(p, block, SpvOpSelectionMerge), selector, w->b->location});
}

/* ---- Calls ---- */

static void bind_parameters(spirv_parser *p, const spirv_function *callee,
                            const spirv_id *arguments, uint32_t argument_count)
{
    uint32_t count = 0;
    for (uint32_t at = callee->at; (at = spirv_next_parameter(p, at));) {
        if (count++ >= argument_count)
            continue;
        spirv_id *parameter = spirv_find(p, p->module[at + 2]);
        parameter->type = spirv_type_of_id(p, p->module[at + 1]);
        spirv_match_types(p, arguments[count - 1].type, parameter->type);
        spirv_copy_id(p, parameter, &arguments[count - 1]);
        parameter->visible = callee->entry->dominance;
        if (parameter->by_value)
            spirv_copy_parameter(p, parameter);
    }
    if (count != argument_count)
        SPIRV_INVALID(p, "the function takes %" PRIu32 " arguments, not %" PRIu32, count,
                      argument_count);
}

/* `block` holds the current instruction, or is NULL if the call comes from outside the walk. */
static void call(walker *w, spirv_function *callee, spirv_block *block, const spirv_id *arguments,
                 uint32_t argument_count)
{
    spirv_parser *p = w->p;
    spirv_require(p, !callee->is_active, "recursion is not allowed");
    frame *opened = push(w, CALL, NULL, false);
    opened->caller = w->function;
    opened->block = block;
    opened->at = p->at;
    opened->line_location = p->line_location;

    spirv_analyze_function(p, callee);
    spirv_seek(p, opened->at);
    bind_parameters(p, callee, arguments, argument_count);
    callee->is_active = true;
    w->function = callee;
    w->next = callee->entry;
    w->next_values = no_values;
}

static void translate_call(walker *w, spirv_block *block)
{
    spirv_parser *p = w->p;
    const spirv_id *callee = spirv_find(p, p->words[3]);
    spirv_require(p, callee->kind == SPIRV_ID_FUNCTION, "the callee is not a function");
    spirv_match_types(p, callee->function->return_type, spirv_type_of_id(p, p->words[1]));
    uint32_t count = p->word_count - 4;
    spirv_id *arguments = UTIL_NEW(p->scratch, spirv_id, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = *spirv_reach(p, p->words[4 + i]);
    call(w, callee->function, block, arguments, count);
}

static void run_block(walker *w, spirv_block *block, uint32_t at)
{
    spirv_parser *p = w->p;
    p->position = block->dominance.first;
    for (; at < block->terminator; at += p->word_count) {
        spirv_seek(p, at);
        if (UNLIKELY(p->opcode == SpvOpFunctionCall)) {
            translate_call(w, block);
            return;
        }
        spirv_translate(p, block->dominance);
    }
    leave_block(w, block);
}

/* `values` is NULL if the callee never returns. */
static void finish_call(walker *w, const nir_ref *values)
{
    frame closed = *top(w);
    assert(closed.kind == CALL);
    pop(w);
    w->function->is_active = false;
    w->function = closed.caller;
    if (w->p->keeps_lines)
        w->b->location = w->p->line_location = closed.line_location;
    if (!closed.block) {
        w->returned = values;
    } else if (values) {
        spirv_seek(w->p, closed.at);
        define(w->p, closed.block, values);
        run_block(w, closed.block, closed.at + w->p->word_count);
    }
}

/* ---- Blocks ---- */

/* The loop itself is the region of the exit that follows it directly. Returns the loop's phis. */
static const nir_ref *open_loop(walker *w, spirv_block *header, const nir_ref *on_entry)
{
    spirv_block *exit = header->exits;
    for (; exit && exit->next_follower; exit = exit->next_follower)
        open_target(w, FOLLOWER, exit, exit->needs_region);
    push(w, FOLLOWER, exit, true);
    nir_region loop =
        nir_push_loop(w->b, value_count(exit), hints_of(w->p, header, SpvOpLoopMerge));
    if (exit) {
        exit->is_open = true;
        exit->region = loop;
    }

    nir_ref *phis = new_values(w, header);
    for (uint32_t i = 0; i < header->phi_scalars; i++)
        phis[i] = nir_loop_phi(w->b, on_entry[i]);
    frame *repeat = open_target(w, REPEAT, header, header->needs_repeat_region);
    repeat->phis = phis;
    repeat->on_entry = on_entry;
    return phis;
}

static void enter_block(walker *w, spirv_block *block, const nir_ref *values)
{
    if (block == w->function->exit) {
        finish_call(w, values);
        return;
    }
    if (UNLIKELY(block->line_at))
        spirv_enter_line(w->p, block);
    if (block->is_loop)
        values = open_loop(w, block, values);
    define_phis(w->p, block, values);
    run_block(w, block, block->body);
}

static void close_then(walker *w)
{
    frame *open = top(w);
    branch rest = open->rest;
    if (spirv_has_flat_cases(rest.from)) {
        pop(w);
    } else {
        nir_push_else(w->b, open->values);
        open->kind = ELSE;
        open->values = NULL;
    }
    emit_arms(w, rest);
}

static void close_frame(walker *w)
{
    const frame *open = top(w);
    spirv_block *target = open->target;
    const nir_ref *values;
    switch (open->kind) {
    case FOLLOWER:
        w->next_values = pop(w);
        if (target) {
            target->is_open = false;
            w->next = w->next_values ? target : NULL;
        }
        break;
    case REPEAT:
        values = pop(w);
        target->is_open = false;
        for (uint32_t i = 0; i < target->phi_scalars; i++)
            nir_set_loop_phi(w->b, open->phis[i], values ? values[i] : open->on_entry[i]);
        break;
    case THEN: close_then(w); break;
    case ELSE:
        values = pop(w);
        top(w)->values = values;
        break;
    case CALL: finish_call(w, NULL); break;
    }
}

const nir_ref *spirv_walk(spirv_parser *p, spirv_function *function, const spirv_id *arguments,
                          uint32_t argument_count)
{
    walker w = {p, p->b};
    call(&w, function, NULL, arguments, argument_count);
    while (w.frames.count) {
        spirv_block *block = w.next;
        w.next = NULL;
        if (block && !w.b->unreachable)
            enter_block(&w, block, w.next_values);
        else
            close_frame(&w);
    }
    return w.returned;
}
