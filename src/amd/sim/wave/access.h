/* Memory instructions in translated form, and the ops that run them. */
#ifndef SIM_WAVE_ACCESS_H
#define SIM_WAVE_ACCESS_H

#include "amd/sim/texture/texture.h"
#include "amd/sim/wave/engine.h"

#define SIM_MAX_ACCESS_BYTES 16

/* The first ones are in the order of sim_image_atomic. */
typedef enum sim_atomic {
    SIM_ATOMIC_SWAP,
    SIM_ATOMIC_CMPSWAP,
    SIM_ATOMIC_ADD,
    SIM_ATOMIC_SUB,
    SIM_ATOMIC_SMIN,
    SIM_ATOMIC_UMIN,
    SIM_ATOMIC_SMAX,
    SIM_ATOMIC_UMAX,
    SIM_ATOMIC_AND,
    SIM_ATOMIC_OR,
    SIM_ATOMIC_XOR,
    SIM_ATOMIC_INC,
    SIM_ATOMIC_DEC,
    SIM_ATOMIC_RSUB,
    SIM_ATOMIC_CSUB,
    SIM_ATOMIC_MSKOR,
    SIM_ATOMIC_WRAP,
    SIM_ATOMIC_FADD,
    SIM_ATOMIC_FMIN,
    SIM_ATOMIC_FMAX,
    SIM_ATOMIC_FCMPSWAP,
} sim_atomic;

/* An operand that the instruction lacks is a constant zero. */
struct sim_access {
    const sim_instruction *instruction;
    sim_operand address;       /* one row of offsets, or two of addresses */
    sim_operand index;         /* a row, for buffers */
    sim_operand base;          /* scalars: an address or a descriptor */
    sim_operand scalar_offset; /* one scalar */
    sim_operand data, second_data, result;
    int32_t offset;
    uint8_t bytes; /* for each lane */
    uint8_t use;   /* sim_use */
    uint8_t atomic;
    uint8_t span_slot;
    uint8_t generation;       /* of a buffer's descriptor */
    bool checks_start;        /* an element is in a buffer's range if its first byte is */
    bool is_private;          /* scratch, which strict mode does not follow */
    sim_buffer_format format; /* has a count only in formatted instructions */
};

static inline bool sim_use_reads_only(sim_use use)
{
    return use < SIM_USE_WRITE;
}

/* ---- Ops, whose `access` is set ---- */

sim_op_function sim_run_scalar_load, sim_run_scalar_buffer_load;
sim_op_function sim_run_buffer, sim_run_global_with_base, sim_run_global, sim_run_flat;
sim_op_function sim_run_scratch, sim_run_lds, sim_run_lds_counter, sim_run_gds;

unsigned sim_buffer_format_bits(amd_generation generation);

/* Where the active lanes of a buffer access go. */
typedef struct sim_buffer_places {
    uint64_t start, size_bytes; /* of the buffer */
    uint64_t inside;            /* the lanes that are wholly in range */
    uint32_t bytes;             /* for each lane */
    uint64_t addresses[SIM_MAX_LANES];
} sim_buffer_places;

/* False if the descriptor is null, or stands for scratch memory. */
bool sim_locate_in_buffer(const sim_wave *wave, const sim_access *access,
                          sim_buffer_places *places);

/* ---- One lane of an access ---- */

/* Copies between device memory and `bytes`, in the direction of the access's use. */
void sim_copy_memory(sim_wave *wave, const sim_access *access, uint64_t address, void *bytes,
                     uint32_t size);

/* Returns the old value. */
uint64_t sim_atomic_at(sim_wave *wave, const sim_access *access, uint64_t address, uint32_t size,
                       sim_atomic operation, uint64_t value, uint64_t second);

/* Moves the first `size` bytes of the access; a load gets zero for the rest. */
void sim_lane_in_memory(sim_wave *wave, const sim_access *access, unsigned lane, uint64_t address,
                        uint32_t size);
void sim_lane_in_lds(sim_wave *wave, const sim_access *access, unsigned lane, uint32_t offset);
void sim_lane_in_scratch(sim_wave *wave, const sim_access *given, unsigned lane, uint32_t offset);

/* Between a lane's registers and consecutive dwords. */
void sim_get_lane(const sim_wave *wave, sim_operand rows, unsigned lane, uint32_t *dwords,
                  unsigned count);
void sim_set_lane(sim_wave *wave, sim_operand rows, unsigned lane, const uint32_t *dwords,
                  unsigned count);

/* ---- Several lanes ---- */

/* Serves the wanted lanes that are inside the window, and returns them. `transfer` lacks only its
 * rows and sizes. Other threads can see the window unless it is `in_lds`. */
uint64_t sim_serve_window(sim_wave *wave, const sim_access *access, sim_transfer *transfer,
                          uint64_t wanted, bool in_lds);

/* A lane's address is `base` plus its offset and `bias`, which add modulo 2^32. The part of its
 * access that reaches past `base + limit` is out of range. */
void sim_serve_memory(sim_wave *wave, const sim_access *access, uint64_t base, uint32_t bias,
                      uint64_t limit, uint64_t wanted);

/* The span around an address, or else the wave stops. */
const sim_span *sim_span_at(sim_wave *wave, const sim_access *access, uint64_t address);

/* ---- Atomics ---- */

/* Applies one at an aligned host address, and returns the old value. `mode` is the wave's. */
uint64_t sim_atomic_apply(uint8_t *host, sim_atomic operation, uint32_t size, uint64_t value,
                          uint64_t second, uint32_t mode, bool in_lds);

/* The same for the lanes of a transfer, all of which are inside its window. */
void sim_atomic_lanes(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                      uint64_t lanes, bool in_lds);

#endif
