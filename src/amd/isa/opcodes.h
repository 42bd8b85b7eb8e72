/* Opcode numbers and instruction formats, for this directory alone. */
#ifndef ISA_OPCODES_H
#define ISA_OPCODES_H

#include "amd/isa/isa.h"

/* VOP3 has 1024 opcodes and comes last; no other encoding has over 256. */
#define ISA_OPCODE_SLOT(encoding, opcode)                                                          \
    (((encoding) == ISA_ENC_VOP3 ? ISA_ENC_COUNT : (encoding)) * 256 + (opcode))

typedef struct isa_opcode_table {
    struct {
        uint16_t shortest, vop3, dual;
    } opcodes[ISA_OP_COUNT];
    const char *names[ISA_OP_COUNT]; /* NULL for an operation that the generation lacks */
    uint16_t ops[ISA_OPCODE_SLOT(ISA_ENC_VOP3, 1024)];
} isa_opcode_table;

extern const isa_opcode_table isa_opcode_tables[AMD_GENERATION_COUNT];

/* How to recognise an encoding and find its opcode. */
typedef struct isa_format {
    uint32_t mask, value;
    uint8_t encoding, dwords;
    uint8_t opcode_at, opcode_bits;
    uint64_t reserved;
    uint64_t opcode_top; /* one more bit of the opcode, apart from the others */
} isa_format;

/* Where the fields lie that move between generations, as the first of 64 bits. */
typedef struct isa_cache_bits {
    uint8_t glc, slc, dlc;
} isa_cache_bits;

typedef struct isa_layout {
    /* Earlier rows take opcodes away from later ones. A row of zeros ends the list. */
    const isa_format *formats;
    isa_cache_bits smem;
    struct {
        isa_cache_bits cache;
        uint8_t offen, idxen, tfe;
        uint8_t typed_opcode, typed_opcode_top;
    } buffer;
    struct {
        isa_cache_bits cache;
        uint8_t nsa, nsa_bits, dim, unorm, a16, d16, tfe, lwe, sampler, opcode_top;
    } image;
    struct {
        isa_cache_bits cache;
        uint8_t offset_bits, segment;
        /* Without it, scratch takes a VGPR exactly when its base is null. */
        bool has_scratch_address_bit;
    } flat;
    uint8_t null_code; /* m0 is the other of 124 and 125 */
    bool has_true16, has_sdwa;
    bool has_long_dpp;   /* in VOPC, VOP3 and VOP3P */
    bool compares_data0; /* ds_cmpstore */
} isa_layout;

extern const isa_layout isa_layouts[AMD_GENERATION_COUNT];

/* Converts between the operands of isa_inst and those of the machine, in either direction. */
void isa_exchange_operands(const isa_layout *layout, isa_inst *inst);

/* Values of a first source that announce another dword. */
enum {
    ISA_SOURCE_DPP8 = 233,
    ISA_SOURCE_DPP8_FETCH_INACTIVE = 234,
    ISA_SOURCE_SDWA = 249,
    ISA_SOURCE_DPP16 = 250,
};

/* As the base of a flat access: no register at all. */
enum { ISA_NO_BASE = 0x7f };

#endif
