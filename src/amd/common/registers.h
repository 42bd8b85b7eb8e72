/* The registers that compute work sets, and their fields. A register is named by its byte
 * address. Only the fields that are listed may be other than zero. */
#ifndef AMD_REGISTERS_H
#define AMD_REGISTERS_H

#include "util/macros.h"

/* A field of a register or of a packet's word is one integer that holds its place and width. */
#define AMD_FIELD(first_bit, bits) ((bits) << 8 | (first_bit))

static inline uint32_t amd_field_mask(unsigned field)
{
    return (uint32_t)bit_mask(field >> 8) << (field & 0xff);
}

static inline uint32_t amd_get(uint32_t word, unsigned field)
{
    return (word & amd_field_mask(field)) >> (field & 0xff);
}

/* `value` in its place, to be combined with other fields by `|`. */
static inline uint32_t amd_set(unsigned field, uint32_t value)
{
    assert(value <= bit_mask(field >> 8));
    return value << (field & 0xff);
}

/* Each range has its own SET packet, which counts dwords from the range's start. */
enum {
    AMD_SH_REGISTERS = 0xb000,
    AMD_COMPUTE_REGISTERS = 0xb800, /* the upper half of the SH range */
    AMD_SH_REGISTERS_END = 0xc000,
    AMD_CONTEXT_REGISTERS = 0x28000,
    AMD_CONTEXT_REGISTERS_END = 0x29000,
    AMD_UCONFIG_REGISTERS = 0x30000,
    AMD_UCONFIG_REGISTERS_END = 0x40000,
    AMD_COMPUTE_USER_DATA_COUNT = 16,
};

/* X(name, address, how many in a row) */
#define AMD_REGISTERS(X)                                                                           \
    X(COMPUTE_DISPATCH_INITIATOR, 0xb800, 1) /* the last word of a dispatch packet */              \
    X(COMPUTE_START_X, 0xb810, 1)                                                                  \
    X(COMPUTE_START_Y, 0xb814, 1)                                                                  \
    X(COMPUTE_START_Z, 0xb818, 1)                                                                  \
    X(COMPUTE_NUM_THREAD_X, 0xb81c, 1)                                                             \
    X(COMPUTE_NUM_THREAD_Y, 0xb820, 1)                                                             \
    X(COMPUTE_NUM_THREAD_Z, 0xb824, 1)                                                             \
    X(COMPUTE_PIPELINESTAT_ENABLE, 0xb828, 1)                                                      \
    X(COMPUTE_PERFCOUNT_ENABLE, 0xb82c, 1)                                                         \
    X(COMPUTE_PGM_LO, 0xb830, 1)                   /* address bits 39:8 */                         \
    X(COMPUTE_PGM_HI, 0xb834, 1)                   /* address bits 47:40 */                        \
    X(COMPUTE_DISPATCH_SCRATCH_BASE_LO, 0xb840, 1) /* split in the same way */                     \
    X(COMPUTE_DISPATCH_SCRATCH_BASE_HI, 0xb844, 1)                                                 \
    X(COMPUTE_PGM_RSRC1, 0xb848, 1)                                                                \
    X(COMPUTE_PGM_RSRC2, 0xb84c, 1)                                                                \
    X(COMPUTE_RESOURCE_LIMITS, 0xb854, 1)                                                          \
    X(COMPUTE_STATIC_THREAD_MGMT_SE0, 0xb858, 1) /* the compute units that may run waves */        \
    X(COMPUTE_STATIC_THREAD_MGMT_SE1, 0xb85c, 1)                                                   \
    X(COMPUTE_TMPRING_SIZE, 0xb860, 1)                                                             \
    X(COMPUTE_STATIC_THREAD_MGMT_SE2, 0xb864, 1)                                                   \
    X(COMPUTE_STATIC_THREAD_MGMT_SE3, 0xb868, 1)                                                   \
    X(COMPUTE_THREAD_TRACE_ENABLE, 0xb878, 1)                                                      \
    X(COMPUTE_USER_ACCUM_0, 0xb890, 4)                                                             \
    X(COMPUTE_PGM_RSRC3, 0xb8a0, 1)                                                                \
    X(COMPUTE_SHADER_CHKSUM, 0xb8a8, 1)                                                            \
    X(COMPUTE_STATIC_THREAD_MGMT_SE4, 0xb8ac, 4)                                                   \
    X(COMPUTE_DISPATCH_INTERLEAVE, 0xb8bc, 1)                                                      \
    X(COMPUTE_USER_DATA_0, 0xb900, AMD_COMPUTE_USER_DATA_COUNT)                                    \
    X(COMPUTE_DISPATCH_TUNNEL, 0xb9f4, 1)                                                          \
    X(CP_COHER_START_DELAY, 0x301ec, 1)                                                            \
    X(TA_CS_BC_BASE_ADDR, 0x30e00, 1) /* the table of border colours; split like PGM_LO */         \
    X(TA_CS_BC_BASE_ADDR_HI, 0x30e04, 1)

/* X(register, name, first bit, bits). A register with no row here is one 32-bit number. */
#define AMD_REGISTER_FIELDS(X)                                                                     \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_COMPUTE_SHADER_EN, 0, 1)                               \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_PARTIAL_TG_EN, 1, 1)                                   \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_FORCE_START_AT_000, 2, 1)                              \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_USE_THREAD_DIMENSIONS, 5, 1)                           \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_ORDER_MODE, 6, 1)                                      \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_TUNNEL_ENABLE, 13, 1)                                  \
    X(COMPUTE_DISPATCH_INITIATOR, INITIATOR_CS_W32_EN, 15, 1)                                      \
    X(COMPUTE_NUM_THREAD_X, NUM_THREAD_FULL, 0, 16) /* and in _Y and _Z */                         \
    X(COMPUTE_NUM_THREAD_X, NUM_THREAD_PARTIAL, 16, 16)                                            \
    X(COMPUTE_PGM_RSRC1, RSRC1_VGPRS, 0, 6)                                                        \
    X(COMPUTE_PGM_RSRC1, RSRC1_SGPRS, 6, 4)                                                        \
    X(COMPUTE_PGM_RSRC1, RSRC1_PRIORITY, 10, 2)                                                    \
    X(COMPUTE_PGM_RSRC1, RSRC1_FLOAT_MODE, 12, 8)                                                  \
    X(COMPUTE_PGM_RSRC1, RSRC1_DX10_CLAMP, 21, 1)                                                  \
    X(COMPUTE_PGM_RSRC1, RSRC1_IEEE_MODE, 23, 1)                                                   \
    X(COMPUTE_PGM_RSRC1, RSRC1_FP16_OVFL, 26, 1)                                                   \
    X(COMPUTE_PGM_RSRC1, RSRC1_WGP_MODE, 29, 1)                                                    \
    X(COMPUTE_PGM_RSRC1, RSRC1_MEM_ORDERED, 30, 1)                                                 \
    X(COMPUTE_PGM_RSRC1, RSRC1_FWD_PROGRESS, 31, 1)                                                \
    X(COMPUTE_PGM_RSRC2, RSRC2_SCRATCH_EN, 0, 1)                                                   \
    X(COMPUTE_PGM_RSRC2, RSRC2_USER_SGPR, 1, 5)                                                    \
    X(COMPUTE_PGM_RSRC2, RSRC2_TGID_X_EN, 7, 1)                                                    \
    X(COMPUTE_PGM_RSRC2, RSRC2_TGID_Y_EN, 8, 1)                                                    \
    X(COMPUTE_PGM_RSRC2, RSRC2_TGID_Z_EN, 9, 1)                                                    \
    X(COMPUTE_PGM_RSRC2, RSRC2_TG_SIZE_EN, 10, 1)                                                  \
    X(COMPUTE_PGM_RSRC2, RSRC2_TIDIG_COMP_CNT, 11, 2)                                              \
    X(COMPUTE_PGM_RSRC2, RSRC2_LDS_SIZE, 15, 9) /* in 512 bytes */                                 \
    X(COMPUTE_PGM_RSRC3, RSRC3_SHARED_VGPR_CNT, 0, 4)                                              \
    X(COMPUTE_PGM_RSRC3, RSRC3_INST_PREF_SIZE, 4, 6) /* in 128 bytes */                            \
    X(COMPUTE_PGM_RSRC3, RSRC3_IMAGE_OP, 31, 1)                                                    \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_WAVES_PER_SH, 0, 10)                                         \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_TG_PER_CU, 12, 4)                                            \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_LOCK_THRESHOLD, 16, 6)                                       \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_SIMD_DEST_CNTL, 22, 1)                                       \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_FORCE_SIMD_DIST, 23, 1)                                      \
    X(COMPUTE_RESOURCE_LIMITS, LIMITS_CU_GROUP_COUNT, 24, 3)                                       \
    X(COMPUTE_TMPRING_SIZE, TMPRING_WAVES, 0, 12)     /* for each shader engine */                 \
    X(COMPUTE_TMPRING_SIZE, TMPRING_WAVESIZE, 12, 15) /* in 256 bytes */

#define AMD_REGISTER_ENUM(name, address, count) name = (address),
#define AMD_FIELD_ENUM(owner, name, first_bit, bits) name = AMD_FIELD(first_bit, bits),
enum { AMD_REGISTERS(AMD_REGISTER_ENUM) };
enum { AMD_REGISTER_FIELDS(AMD_FIELD_ENUM) };

#endif
