/* What the files of the command processor share. A packet that cannot go on calls sim_stop, which
 * does not return, so handlers hold nothing that needs freeing. */
#ifndef SIM_PM4_STATE_H
#define SIM_PM4_STATE_H

#include <inttypes.h>
#include <setjmp.h>

#include "amd/common/graphics_registers.h"
#include "amd/common/pm4.h"
#include "amd/sim/chip.h"
#include "amd/sim/output.h"
#include "amd/sim/pm4/processor.h"
#include "amd/sim/strict/tracker.h"
#include "amd/sim/wave/stage.h"

enum {
    SIM_MAX_BODY_DWORDS = 1 << 14,
    SIM_MAX_STREAM_DEPTH = 2,
    SIM_MAX_INDIRECT_BUFFERS = 1 << 20,
    SIM_REGISTER_SLOTS = 4096,
};

/* The words of packets that consist of fields; see PM4_FIELDS. */
typedef enum pm4_word {
    PM4_WORD_HEADER,
    PM4_WORD_SET_REG,
    PM4_WORD_WRITE_DATA,
    PM4_WORD_WAIT,
    PM4_WORD_IB,
    PM4_WORD_COPY_DATA,
    PM4_WORD_EVENT,
    PM4_WORD_RELEASE,
    PM4_WORD_DMA,
    PM4_WORD_DMA_SIZE,
    PM4_WORD_ACQUIRE,
    PM4_WORD_GCR,
    PM4_WORD_DRAW,
    PM4_WORD_MULTI,
    PM4_WORD_PREDICATION,
    PM4_WORD_COUNT,
} pm4_word;

typedef struct sim_packet {
    uint64_t address;
    uint32_t header;
    uint32_t length; /* of the body */
    uint32_t body[SIM_MAX_BODY_DWORDS];
} sim_packet;

/* State that a packet sets rather than a register. */
typedef struct sim_setting {
    uint64_t value;
    bool written; /* by this job */
} sim_setting;

/* In the order in which SAMPLE_PIPELINESTAT writes them. */
typedef enum sim_counter {
    SIM_COUNT_PIXEL_INVOCATIONS,
    SIM_COUNT_CLIPPER_OUTPUTS,
    SIM_COUNT_CLIPPER_INPUTS,
    SIM_COUNT_VERTEX_INVOCATIONS,
    SIM_COUNT_GEOMETRY_INVOCATIONS,
    SIM_COUNT_PRIMITIVES = 6,
    SIM_COUNT_VERTICES,
    SIM_COUNT_PATCHES,
    SIM_COUNT_DOMAIN_INVOCATIONS,
    SIM_COUNT_COMPUTE_INVOCATIONS,
    SIM_COUNTERS = 14,
} sim_counter;

/* One kind of shader: its part of the shader array, and how that reaches memory. */
typedef struct sim_shaders {
    sim_processor *processor;
    sim_agent agent;
    sim_engine *engine; /* NULL until it is needed */
    sim_dispatch_result result;
} sim_shaders;

struct sim_processor {
    const sim_settings *settings;
    const sim_board *board;
    sim_ring_kind kind;
    sim_shaders shaders[SIM_AGENT_PIXEL + 1];
    struct sim_pipeline *pipeline; /* NULL until the first draw */
    sim_tracker *tracker;          /* NULL unless strict */
    void *coverage;
    uint64_t random;

    uint32_t registers[SIM_REGISTER_SLOTS];
    bool written[SIM_REGISTER_SLOTS]; /* by this job */
    sim_setting draw_base, dispatch_base, index_base, index_buffer_size, instances;
    bool skips_predicated;
    uint8_t gds[SIM_GDS_BYTES];

    bool counts_statistics;
    uint64_t counters[SIM_COUNTERS];
    uint64_t passed_samples;
    sim_setting sample_layout; /* of PIXEL_PIPE_STAT_CONTROL */

    const sim_job *job;
    jmp_buf stop;
    sim_indirect_buffer streams[SIM_MAX_STREAM_DEPTH]; /* what is left of each level */
    unsigned depth;
    bool in_packet;
    sim_packet packet;
};

/* ---- processor.c ---- */

/* Reports the message with the current packet and ends the job. `rule`: see sim_write_report. */
_Noreturn void sim_stop(sim_processor *p, const char *rule, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Stops the device for a field whose value the simulator does not implement. */
_Noreturn void sim_stop_for_value(sim_processor *p, const char *field, uint32_t value);

void sim_cover(sim_processor *p, const char *kind, const char *name);

/* The address in a low and a high word, which must be a multiple of `alignment`. */
uint64_t sim_packet_address(sim_processor *p, const uint32_t *words, unsigned alignment);

/* ---- registers.c ---- */

/* Stops the device if `value` has a bit outside the fields of `owner`, a pm4_word or a register. */
void sim_check_fields(sim_processor *p, unsigned owner, const char *name, uint32_t value);

/* Before each job. In strict mode, leaves every register as another process might have. */
void sim_start_registers(sim_processor *p);

/* The value of a register that the job must have written. */
uint32_t sim_read_register(sim_processor *p, uint32_t address);

/* The same for what a packet of the given name sets. */
uint64_t sim_read_setting(sim_processor *p, const sim_setting *setting, const char *packet);

/* A known register, which may hold garbage; those that follow it lie behind it. */
uint32_t *sim_registers_at(sim_processor *p, uint32_t address);

/* Two registers that hold bits 39:8 and 47:40 of an address. */
uint64_t sim_read_address(sim_processor *p, uint32_t low_register);
uint64_t sim_peek_address(sim_processor *p, uint32_t low_register);

void sim_write_register(sim_processor *p, uint32_t address, uint32_t value);

void sim_clear_state(sim_processor *p, const sim_packet *packet);
void sim_set_registers(sim_processor *p, const sim_packet *packet);
void sim_set_register_pairs(sim_processor *p, const sim_packet *packet);
void sim_load_registers(sim_processor *p, const sim_packet *packet);

/* ---- transfer.c ---- */

/* Stops the device unless the job may make this use of `address`. */
const sim_mapping *sim_require_mapping(sim_processor *p, uint64_t address, sim_use use);

/* Stops the device if `address` is in a buffer that the job did not list. `who` made the access; it
 * is NULL for the packet. */
void sim_require_listed(sim_processor *p, uint64_t address, const char *who);

/* Stops the device if strict mode objects to the access. */
void sim_require_order(sim_processor *p, sim_agent agent, sim_use use, uint64_t address,
                       uint64_t size, const char *who);

/* Strict mode: checks an access and records it. */
void sim_track(sim_processor *p, sim_agent agent, sim_use use, uint64_t address, uint64_t size);

/* Reads past the caches, and out of strict mode's sight. */
void sim_fetch(sim_processor *p, uint64_t address, void *data, uint64_t size);

void sim_read(sim_processor *p, sim_agent agent, uint64_t address, void *data, uint64_t size);
void sim_write(sim_processor *p, sim_agent agent, uint64_t address, const void *data,
               uint64_t size);

/* Who reads the arguments of packets on this ring. */
static inline sim_agent sim_argument_reader(const sim_processor *p)
{
    return p->kind == SIM_RING_GRAPHICS ? SIM_AGENT_PREFETCHER : SIM_AGENT_ENGINE;
}

/* Who an ENGINE_SEL field names. A compute ring has the engine alone. */
sim_agent sim_selected_engine(sim_processor *p, uint32_t selection);

void sim_write_data(sim_processor *p, const sim_packet *packet);
void sim_copy_data(sim_processor *p, const sim_packet *packet);
void sim_dma_data(sim_processor *p, const sim_packet *packet);

/* ---- barrier.c ---- */

void sim_event_write(sim_processor *p, const sim_packet *packet);
void sim_release_mem(sim_processor *p, const sim_packet *packet);
void sim_acquire_mem(sim_processor *p, const sim_packet *packet);
void sim_wait_reg_mem(sim_processor *p, const sim_packet *packet);
void sim_sync_prefetcher(sim_processor *p, const sim_packet *packet);

/* ---- counters.c ---- */

void sim_count(sim_processor *p, sim_counter counter, uint64_t amount);

/* Runs an EVENT_WRITE that concerns queries; false for any other. */
bool sim_counter_event(sim_processor *p, pm4_event event, const sim_packet *packet);
void sim_write_passed_samples(sim_processor *p, const sim_packet *packet);

/* ---- shaders.c ---- */

/* Readies the shaders of `agent` for a dispatch or draw, and fills in its way to memory. */
sim_shaders *sim_prepare_shaders(sim_processor *p, sim_agent agent, sim_dispatch *dispatch);

/* Stops the device unless there is code at `address`, and `prefetch` (INST_PREF_SIZE) is mapped. */
void sim_require_program(sim_processor *p, uint64_t address, uint32_t prefetch);

_Noreturn void sim_stop_for_shaders(const sim_shaders *shaders);

typedef struct sim_range {
    uint64_t address, size;
} sim_range;

/* Acts on the result. Strict mode ignores the exempt ranges. */
void sim_finish_shaders(sim_shaders *shaders, const sim_range *exempt, size_t exempt_count);

/* ---- draw.c ---- */

void sim_set_draw_setting(sim_processor *p, const sim_packet *packet);
void sim_draw_direct(sim_processor *p, const sim_packet *packet);
void sim_draw_indirect(sim_processor *p, const sim_packet *packet);
void sim_pipeline_destroy(struct sim_pipeline *pipeline);

/* ---- launch.c ---- */

void sim_set_base(sim_processor *p, const sim_packet *packet);
void sim_dispatch_direct(sim_processor *p, const sim_packet *packet);
void sim_dispatch_indirect(sim_processor *p, const sim_packet *packet);

#endif
