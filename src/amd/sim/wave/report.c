/* How a dispatch ends early. The first reason is kept; other threads see the flag and return. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "amd/sim/wave/engine.h"

static bool is_first_to_stop(sim_engine *engine, sim_dispatch_status status, const char *rule)
{
    if (atomic_exchange(&engine->stopped, true))
        return false;
    engine->result->status = status;
    engine->result->rule = rule;
    return true;
}

void sim_engine_stop(sim_engine *engine, sim_dispatch_status status, const char *rule,
                     const char *format, ...)
{
    if (!is_first_to_stop(engine, status, rule))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine->result->message, sizeof engine->result->message, format, arguments);
    va_end(arguments);
}

sim_quotation sim_quote(const sim_wave *wave, const sim_instruction *instruction)
{
    char text[ISA_TEXT_BYTES];
    isa_print(wave->worker->engine->options.gpu->generation, &instruction->decoded, wave->lanes,
              NULL, text);
    sim_quotation quotation;
    snprintf(quotation.text, sizeof quotation.text, "`%s` at 0x%" PRIx64, text,
             instruction->address);
    return quotation;
}

/* Adds the instruction and the wave to the message. */
static void append_place(const sim_wave *wave, const sim_instruction *instruction)
{
    const sim_engine *engine = wave->worker->engine;
    const uint32_t *id = wave->group->id;
    char *message = engine->result->message;
    size_t length = strlen(message);
    snprintf(message + length, sizeof engine->result->message - length,
             "%s%s%swave %u of workgroup (%u, %u, %u), shader 0x%" PRIx64, length ? ": " : "",
             instruction ? sim_quote(wave, instruction).text : "", instruction ? ", " : "",
             wave->index, id[0], id[1], id[2], engine->launch.key.address);
}

void sim_wave_stop(sim_wave *wave, const sim_instruction *instruction, sim_dispatch_status status,
                   const char *rule, const char *format, ...)
{
    sim_engine *engine = wave->worker->engine;
    if (is_first_to_stop(engine, status, rule)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(engine->result->message, sizeof engine->result->message, format, arguments);
        va_end(arguments);
        append_place(wave, instruction);
    }
    longjmp(wave->worker->unwind, 1);
}

void sim_wave_stop_at(sim_wave *wave, const sim_instruction *instruction,
                      sim_dispatch_status status, uint64_t address, sim_use use)
{
    static const char *const verbs[SIM_USE_COUNT] = {
        [SIM_USE_FETCH] = "instruction fetch from",
        [SIM_USE_SCALAR_READ] = "read from",
        [SIM_USE_VECTOR_READ] = "read from",
        [SIM_USE_COHERENT_READ] = "read from",
        [SIM_USE_WRITE] = "write to",
        [SIM_USE_ATOMIC] = "atomic on",
    };
    sim_engine *engine = wave->worker->engine;
    sim_dispatch_result *result = engine->result;
    bool unmapped = status == SIM_DISPATCH_UNMAPPED;
    if (is_first_to_stop(engine, status, unmapped ? "unmapped-address" : "forbidden-address")) {
        result->fault_address = address;
        result->fault_use = use;
        if (unmapped)
            snprintf(result->message, sizeof result->message, "%s unmapped address 0x%" PRIx64,
                     verbs[use], address);
        append_place(wave, instruction);
    }
    longjmp(wave->worker->unwind, 1);
}
