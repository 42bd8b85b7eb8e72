/* The texture unit: image instructions, and the conversions of formatted buffer
 * instructions (RDNA3 manual, chapters 9 and 10).
 *
 * It keeps no state and knows nothing of waves: the caller hands it the fields of an instruction,
 * descriptor words and rows of lanes, and serves each memory access through callbacks. A function
 * that returns a string returns NULL on success, or else a constant that names the fault. */
#ifndef SIM_TEXTURE_H
#define SIM_TEXTURE_H

#include "amd/common/gpu.h"

#define SIM_TEXTURE_MAX_ADDRESSES 12
#define SIM_TEXTURE_MAX_DATA 5
#define SIM_TEXTURE_MAX_ELEMENT_BYTES 16

/* ---- Image instructions ---- */

/* A MIMG instruction. */
typedef struct sim_image_instruction {
    const char *name; /* as LLVM spells it, which says the same on every generation */
    uint8_t dim;
    uint8_t dmask;
    bool unorm, r128, a16, d16, tfe, lwe, glc;
    amd_generation generation;
} sim_image_instruction;

typedef enum sim_image_class {
    SIM_IMAGE_LOAD, /* includes image_get_resinfo */
    SIM_IMAGE_SAMPLE,
    SIM_IMAGE_STORE,
    SIM_IMAGE_ATOMIC,
} sim_image_class;

/* The registers that an instruction uses. */
typedef struct sim_image_shape {
    sim_image_class kind;     /* only SIM_IMAGE_SAMPLE reads the 4 SGPRs of a sampler */
    uint32_t resource_dwords; /* 4 or 8 */
    uint32_t address_dwords;  /* with NSA, the fifth and later ones are consecutive */
    uint32_t source_dwords;   /* read from vdata on */
    uint32_t result_dwords;   /* written from vdata on */
} sim_image_shape;

typedef enum sim_image_atomic {
    SIM_IMAGE_ATOMIC_SWAP,
    SIM_IMAGE_ATOMIC_CMPSWAP,
    SIM_IMAGE_ATOMIC_ADD,
    SIM_IMAGE_ATOMIC_SUB,
    SIM_IMAGE_ATOMIC_SMIN,
    SIM_IMAGE_ATOMIC_UMIN,
    SIM_IMAGE_ATOMIC_SMAX,
    SIM_IMAGE_ATOMIC_UMAX,
    SIM_IMAGE_ATOMIC_AND,
    SIM_IMAGE_ATOMIC_OR,
    SIM_IMAGE_ATOMIC_XOR,
    SIM_IMAGE_ATOMIC_INC,
    SIM_IMAGE_ATOMIC_DEC,
    SIM_IMAGE_ATOMIC_FCMPSWAP,
    SIM_IMAGE_ATOMIC_FMIN,
    SIM_IMAGE_ATOMIC_FMAX,
} sim_image_atomic;

/* One call is one texel of one lane, at a 48-bit address. Texels out of range make no call.
 * A callback may leave by longjmp. */
typedef struct sim_texture_memory {
    void *context;
    void (*load)(void *context, uint32_t lane, uint64_t address, void *bytes, uint32_t size);
    void (*store)(void *context, uint32_t lane, uint64_t address, const void *bytes, uint32_t size);
    /* `size` is 4 or 8. Returns the old value. */
    uint64_t (*atomic)(void *context, uint32_t lane, uint64_t address, sim_image_atomic operation,
                       uint32_t size, uint64_t value, uint64_t compare);
    uint64_t border_color_address; /* TA_CS_BC_BASE_ADDR and _HI, in bytes */
} sim_texture_memory;

/* A row is one VGPR: a dword for each lane. Results may be the same rows as addresses. */
typedef struct sim_image_operands {
    uint64_t exec;
    const uint32_t *resource;
    const uint32_t *sampler;
    const uint32_t *address[SIM_TEXTURE_MAX_ADDRESSES];
    const uint32_t *source[SIM_TEXTURE_MAX_DATA];
    uint32_t *result[SIM_TEXTURE_MAX_DATA]; /* only active lanes are written */
} sim_image_operands;

const char *sim_image_shape_of(const sim_image_instruction *instruction, sim_image_shape *shape);

/* The instruction has a shape, and `operands` has the rows that the shape counts. */
const char *sim_image_execute(const sim_image_instruction *instruction,
                              const sim_image_operands *operands, const sim_texture_memory *memory);

/* ---- Formatted buffer instructions ----
 *
 * The caller computes the address, checks its range and moves the bytes of the element. */

typedef struct sim_buffer_format {
    uint8_t format;   /* from the instruction (MTBUF), or from bit 108 of the descriptor */
    uint16_t selects; /* bits 107:96 of the descriptor, or sim_buffer_identity_selects (MTBUF) */
    uint8_t count;    /* components that the opcode names, 1 to 4 */
    bool d16;
    amd_generation generation;
} sim_buffer_format;

/* Zero for the format INVALID, which marks an unbound buffer, and for one that is not modelled. */
uint32_t sim_buffer_element_bytes(sim_buffer_format format);
uint16_t sim_buffer_identity_selects(sim_buffer_format format);

/* Gives `count` components, one to a dword even with d16, which leaves the high half zero.
 * `element` is NULL if the access is out of range or the buffer is unbound. */
void sim_buffer_load_format(sim_buffer_format format, const void *element, uint32_t *components);

/* Fills the whole element from `count` components; with d16, from their low halves. */
void sim_buffer_store_format(sim_buffer_format format, const uint32_t *components, void *element);

#endif
