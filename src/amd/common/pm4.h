/* PM4, the packets that the command processor reads. A packet is a header and a body; the comment
 * on each opcode lists the words of its body. */
#ifndef AMD_PM4_H
#define AMD_PM4_H

#include "amd/common/registers.h"

/* X(name, opcode) */
#define PM4_PACKETS(X)                                                                             \
    X(NOP, 0x10)                                                                                   \
    X(SET_BASE, 0x11)          /* index (1 for dispatches), address low, high */                   \
    X(CLEAR_STATE, 0x12)       /* 0 */                                                             \
    X(INDEX_BUFFER_SIZE, 0x13) /* in indices */                                                    \
    X(DISPATCH_DIRECT, 0x15)   /* x, y, z, initiator */                                            \
    X(DISPATCH_INDIRECT, 0x16) /* address low, high (graphics ring: one offset), initiator */      \
    X(ATOMIC_MEM, 0x1e)                                                                            \
    X(SET_PREDICATION, 0x20) /* control, address low, high */                                      \
    X(COND_EXEC, 0x22)       /* address low, high, 0, dwords to skip if the word there is 0 */     \
    X(DRAW_INDIRECT, 0x24)   /* offset, registers of first vertex, of first instance, initiator */ \
    X(DRAW_INDEX_INDIRECT, 0x25) /* likewise */                                                    \
    X(INDEX_BASE, 0x26)          /* address low, high */                                           \
    X(DRAW_INDEX_2, 0x27)        /* indices in the buffer, address low, high, count, initiator */  \
    X(CONTEXT_CONTROL, 0x28)     /* 0x80000000 twice */                                            \
    X(DRAW_INDIRECT_MULTI, 0x2c) /* see pm4_multi_draw */                                          \
    X(DRAW_INDEX_AUTO, 0x2d)     /* count, initiator */                                            \
    X(NUM_INSTANCES, 0x2f)       /* count */                                                       \
    X(WRITE_DATA, 0x37)          /* control, address low, high, data... */                         \
    X(DRAW_INDEX_INDIRECT_MULTI, 0x38) /* likewise */                                              \
    X(WAIT_REG_MEM, 0x3c)    /* control, address low, high, reference, mask, poll interval */      \
    X(INDIRECT_BUFFER, 0x3f) /* address low, high, control */                                      \
    X(COPY_DATA, 0x40)       /* control, source low, high, destination low, high */                \
    X(PFP_SYNC_ME, 0x42)     /* 0 */                                                               \
    X(EVENT_WRITE, 0x46)     /* event, and for a counter its address low, high */                  \
    X(RELEASE_MEM, 0x49)     /* event, control, address low, high, data low, high, 0 */            \
    X(DMA_DATA, 0x50)    /* control, source low (or data), high, destination low, high, size */    \
    X(ACQUIRE_MEM, 0x58) /* 0, size low, high, base low, high, poll interval, GCR_* */             \
    X(LOAD_SH_REG_INDEX, 0x63) /* address low, high, register offset, dwords */                    \
    X(SET_CONTEXT_REG, 0x69)   /* register offset, values... */                                    \
    X(SET_SH_REG, 0x76)        /* register offset, values... */                                    \
    X(SET_UCONFIG_REG, 0x79)   /* register offset, values... */                                    \
    X(SET_UCONFIG_REG_INDEX, 0x7a)                                                                 \
    X(WAIT_REG_MEM64, 0x93)                                                                        \
    X(SET_SH_REG_INDEX, 0x9b)                                                                      \
    X(LOAD_CONTEXT_REG_INDEX, 0x9f) /* like LOAD_SH_REG_INDEX */                                   \
    X(EVENT_WRITE_ZPASS, 0xb1)      /* address low, high: like event PIXEL_PIPE_STAT_DUMP */       \
    X(SET_CONTEXT_REG_PAIRS_PACKED, 0xb9)

#define PM4_OPCODE_ENUM(name, opcode) PM4_##name = (opcode),
typedef enum pm4_opcode { PM4_PACKETS(PM4_OPCODE_ENUM) } pm4_opcode;

/* X(the word that holds it, name, first bit, bits) */
#define PM4_FIELDS(X)                                                                              \
    X(PM4_WORD_HEADER, HEADER_PREDICATE, 0, 1)                                                     \
    X(PM4_WORD_HEADER, HEADER_COMPUTE, 1, 1) /* a dispatch on the graphics ring needs it */        \
    X(PM4_WORD_HEADER, HEADER_RESET_FILTER_CAM, 2, 1)                                              \
    X(PM4_WORD_HEADER, HEADER_OPCODE, 8, 8)                                                        \
    X(PM4_WORD_HEADER, HEADER_COUNT, 16, 14) /* dwords of the body, less one */                    \
    X(PM4_WORD_HEADER, HEADER_TYPE, 30, 2)                                                         \
    X(PM4_WORD_SET_REG, SET_REG_OFFSET, 0, 16)                                                     \
    X(PM4_WORD_SET_REG, SET_REG_INDEX, 28, 4)                                                      \
    X(PM4_WORD_WRITE_DATA, WRITE_DATA_DST_SEL, 8, 4) /* pm4_place */                               \
    X(PM4_WORD_WRITE_DATA, WRITE_DATA_WR_CONFIRM, 20, 1)                                           \
    X(PM4_WORD_WRITE_DATA, WRITE_DATA_ENGINE_SEL, 30, 2) /* pm4_engine */                          \
    X(PM4_WORD_WAIT, WAIT_FUNCTION, 0, 3)                /* pm4_comparison */                      \
    X(PM4_WORD_WAIT, WAIT_MEM_SPACE, 4, 2)               /* 1 for memory */                        \
    X(PM4_WORD_WAIT, WAIT_ENGINE_SEL, 8, 2)                                                        \
    X(PM4_WORD_IB, IB_SIZE, 0, 20)                                                                 \
    X(PM4_WORD_IB, IB_CHAIN, 20, 1)                                                                \
    X(PM4_WORD_IB, IB_PRE_ENA, 21, 1)                                                              \
    X(PM4_WORD_IB, IB_VALID, 23, 1)                                                                \
    X(PM4_WORD_COPY_DATA, COPY_DATA_SRC_SEL, 0, 4) /* pm4_place */                                 \
    X(PM4_WORD_COPY_DATA, COPY_DATA_DST_SEL, 8, 4)                                                 \
    X(PM4_WORD_COPY_DATA, COPY_DATA_COUNT_SEL, 16, 1) /* 64 bits instead of 32 */                  \
    X(PM4_WORD_COPY_DATA, COPY_DATA_WR_CONFIRM, 20, 1)                                             \
    X(PM4_WORD_COPY_DATA, COPY_DATA_ENGINE_SEL, 30, 2)                                             \
    X(PM4_WORD_EVENT, EVENT_TYPE, 0, 6) /* pm4_event; EVENT_WRITE and RELEASE_MEM */               \
    X(PM4_WORD_EVENT, EVENT_INDEX, 8, 4)                                                           \
    X(PM4_WORD_EVENT, RELEASE_GLM_WB, 12, 1) /* from here on, RELEASE_MEM only */                  \
    X(PM4_WORD_EVENT, RELEASE_GLM_INV, 13, 1)                                                      \
    X(PM4_WORD_EVENT, RELEASE_GLV_INV, 14, 1)                                                      \
    X(PM4_WORD_EVENT, RELEASE_GL1_INV, 15, 1)                                                      \
    X(PM4_WORD_EVENT, RELEASE_GL2_INV, 20, 1)                                                      \
    X(PM4_WORD_EVENT, RELEASE_GL2_WB, 21, 1)                                                       \
    X(PM4_WORD_EVENT, RELEASE_SEQ, 22, 2)                                                          \
    X(PM4_WORD_EVENT, RELEASE_GLK_WB, 24, 1)                                                       \
    X(PM4_WORD_EVENT, RELEASE_CACHE_POLICY, 25, 2)                                                 \
    X(PM4_WORD_EVENT, RELEASE_GLK_INV, 30, 1)                                                      \
    X(PM4_WORD_EVENT, RELEASE_PWS_ENABLE, 31, 1)                                                   \
    X(PM4_WORD_RELEASE, RELEASE_DST_SEL, 16, 2)  /* 0 memory, 1 L2 */                              \
    X(PM4_WORD_RELEASE, RELEASE_INT_SEL, 24, 3)  /* 3 sends the data after the writes land */      \
    X(PM4_WORD_RELEASE, RELEASE_DATA_SEL, 29, 3) /* pm4_release_data */                            \
    X(PM4_WORD_DMA, DMA_ENGINE_SEL, 0, 1)                                                          \
    X(PM4_WORD_DMA, DMA_SRC_CACHE_POLICY, 13, 2)                                                   \
    X(PM4_WORD_DMA, DMA_DST_SEL, 20, 2) /* pm4_dma_place */                                        \
    X(PM4_WORD_DMA, DMA_DST_CACHE_POLICY, 25, 2)                                                   \
    X(PM4_WORD_DMA, DMA_SRC_SEL, 29, 2)                                                            \
    X(PM4_WORD_DMA, DMA_CP_SYNC, 31, 1) /* later packets wait for this and earlier transfers */    \
    X(PM4_WORD_DMA_SIZE, DMA_BYTE_COUNT, 0, 26)                                                    \
    X(PM4_WORD_DMA_SIZE, DMA_RAW_WAIT, 30, 1) /* reads wait for earlier transfers' writes */       \
    X(PM4_WORD_DMA_SIZE, DMA_DISABLE_WR_CONFIRM, 31, 1)                                            \
    X(PM4_WORD_ACQUIRE, ACQUIRE_PWS_STAGE_SEL, 11, 3)                                              \
    X(PM4_WORD_ACQUIRE, ACQUIRE_PWS_COUNTER_SEL, 14, 2)                                            \
    X(PM4_WORD_ACQUIRE, ACQUIRE_PWS_ENA2, 17, 1)                                                   \
    X(PM4_WORD_ACQUIRE, ACQUIRE_PWS_COUNT, 18, 6)                                                  \
    X(PM4_WORD_ACQUIRE, ACQUIRE_ENGINE_SEL, 31, 1)                                                 \
    X(PM4_WORD_DRAW, DRAW_SOURCE_SELECT, 0, 2) /* of the initiator: pm4_draw_source */             \
    X(PM4_WORD_DRAW, DRAW_NOT_EOP, 5, 1)                                                           \
    X(PM4_WORD_DRAW, DRAW_USE_OPAQUE, 6, 1) /* the count comes from VGT_STRMOUT_DRAW_OPAQUE_* */   \
    X(PM4_WORD_MULTI, MULTI_DRAW_INDEX_LOC, 0, 16)                                                 \
    X(PM4_WORD_MULTI, MULTI_THREAD_TRACE_MARKER_ENABLE, 29, 1)                                     \
    X(PM4_WORD_MULTI, MULTI_COUNT_INDIRECT_ENABLE, 30, 1)                                          \
    X(PM4_WORD_MULTI, MULTI_DRAW_INDEX_ENABLE, 31, 1)                                              \
    X(PM4_WORD_PREDICATION, PREDICATION_IF_NONZERO, 8, 1)                                          \
    X(PM4_WORD_PREDICATION, PREDICATION_HINT, 12, 1)                                               \
    X(PM4_WORD_PREDICATION, PREDICATION_OP, 16, 3) /* pm4_predication */                           \
    X(PM4_WORD_GCR, GCR_GLI_INV, 0, 2)             /* instructions; 1 for all */                   \
    X(PM4_WORD_GCR, GCR_GLM_WB, 4, 1)              /* image metadata */                            \
    X(PM4_WORD_GCR, GCR_GLM_INV, 5, 1)                                                             \
    X(PM4_WORD_GCR, GCR_GLK_WB, 6, 1) /* the scalar cache */                                       \
    X(PM4_WORD_GCR, GCR_GLK_INV, 7, 1)                                                             \
    X(PM4_WORD_GCR, GCR_GLV_INV, 8, 1) /* L0 */                                                    \
    X(PM4_WORD_GCR, GCR_GL1_INV, 9, 1)                                                             \
    X(PM4_WORD_GCR, GCR_GL2_INV, 14, 1)                                                            \
    X(PM4_WORD_GCR, GCR_GL2_WB, 15, 1)                                                             \
    X(PM4_WORD_GCR, GCR_SEQ, 16, 2)

enum { PM4_FIELDS(AMD_FIELD_ENUM) };

typedef enum pm4_engine { PM4_ENGINE_ME, PM4_ENGINE_PFP } pm4_engine;

typedef enum pm4_place {
    PM4_PLACE_REGISTER = 0,
    PM4_PLACE_SOURCE_MEMORY = 1, /* as a destination: memory, in step with register writes */
    PM4_PLACE_L2 = 2,
    PM4_PLACE_GDS = 3,
    PM4_PLACE_MEMORY = 5,    /* as a destination */
    PM4_PLACE_IMMEDIATE = 5, /* as a source */
    PM4_PLACE_CLOCK = 9,
} pm4_place;

typedef enum pm4_dma_place {
    PM4_DMA_MEMORY = 0, /* past L2 */
    PM4_DMA_GDS = 1,
    PM4_DMA_WORD = 2,    /* as a source: one repeated word */
    PM4_DMA_NOWHERE = 2, /* as a destination: a prefetch */
    PM4_DMA_L2 = 3,
} pm4_dma_place;

typedef enum pm4_comparison {
    PM4_ALWAYS,
    PM4_LESS,
    PM4_LESS_EQUAL,
    PM4_EQUAL,
    PM4_NOT_EQUAL,
    PM4_GREATER_EQUAL,
    PM4_GREATER,
} pm4_comparison;

typedef enum pm4_release_data {
    PM4_RELEASE_NOTHING,
    PM4_RELEASE_32_BITS,
    PM4_RELEASE_64_BITS,
    PM4_RELEASE_CLOCK,
} pm4_release_data;

typedef enum pm4_draw_source { PM4_DRAW_INDEXED = 0, PM4_DRAW_AUTO_INDEX = 2 } pm4_draw_source;

typedef enum pm4_predication {
    PM4_PREDICATION_OFF = 0,
    PM4_PREDICATION_64_BITS = 3,
    PM4_PREDICATION_32_BITS = 4,
} pm4_predication;

/* The values of VGT_INDEX_TYPE and VGT_PRIMITIVE_TYPE. */
typedef enum pm4_index_type { PM4_INDEX_16, PM4_INDEX_32, PM4_INDEX_8 } pm4_index_type;

typedef enum pm4_topology {
    PM4_POINT_LIST = 1,
    PM4_LINE_LIST,
    PM4_LINE_STRIP,
    PM4_TRIANGLE_LIST,
    PM4_TRIANGLE_FAN,
    PM4_TRIANGLE_STRIP,
    PM4_PATCH_LIST = 9,
    PM4_LINE_LIST_ADJACENCY,
    PM4_LINE_STRIP_ADJACENCY,
    PM4_TRIANGLE_LIST_ADJACENCY,
    PM4_TRIANGLE_STRIP_ADJACENCY,
    PM4_RECTANGLE_LIST = 17,
} pm4_topology;

/* The body of the two MULTI packets. Registers are given as for SET_SH_REG; 0 is none. */
typedef struct pm4_multi_draw {
    uint32_t offset; /* from SET_BASE */
    uint32_t vertex_register, instance_register;
    uint32_t control; /* MULTI_* */
    uint32_t count, count_address[2], stride, initiator;
} pm4_multi_draw;

/* X(name, EVENT_TYPE, EVENT_INDEX) */
#define PM4_EVENTS(X)                                                                              \
    X(CS_PARTIAL_FLUSH, 0x07, 4)                                                                   \
    X(BREAK_BATCH, 0x0e, 0)                                                                        \
    X(VS_PARTIAL_FLUSH, 0x0f, 4)                                                                   \
    X(PS_PARTIAL_FLUSH, 0x10, 4)                                                                   \
    X(CACHE_FLUSH_AND_INV_TS, 0x14, 5)                                                             \
    X(PIPELINESTAT_START, 0x19, 0)                                                                 \
    X(PIPELINESTAT_STOP, 0x1a, 0)                                                                  \
    X(SAMPLE_PIPELINESTAT, 0x1e, 2)                                                                \
    X(VGT_FLUSH, 0x24, 0)                                                                          \
    X(SQ_NON_EVENT, 0x26, 0)                                                                       \
    X(BOTTOM_OF_PIPE_TS, 0x28, 5)                                                                  \
    X(FLUSH_AND_INV_DB_DATA_TS, 0x2b, 5)                                                           \
    X(FLUSH_AND_INV_DB_META, 0x2c, 0)                                                              \
    X(FLUSH_AND_INV_CB_DATA_TS, 0x2d, 5)                                                           \
    X(FLUSH_AND_INV_CB_META, 0x2e, 0)                                                              \
    X(CS_DONE, 0x2f, 6)                                                                            \
    X(PS_DONE, 0x30, 6)                                                                            \
    X(PIXEL_PIPE_STAT_CONTROL, 0x38, 1)                                                            \
    X(PIXEL_PIPE_STAT_DUMP, 0x39, 1)

#define PM4_EVENT_ENUM(name, type, index) PM4_EVENT_##name = (type) | (index) << 8,
/* The value is EVENT_TYPE and EVENT_INDEX in their places. */
typedef enum pm4_event { PM4_EVENTS(PM4_EVENT_ENUM) } pm4_event;

/* A NOP of one dword, to pad an indirect buffer to a multiple of PM4_IB_ALIGNMENT_DWORDS. */
#define PM4_PADDING UINT32_C(0xffff1000)
enum { PM4_IB_ALIGNMENT_DWORDS = 8 };

static inline uint32_t pm4_header(pm4_opcode opcode, unsigned body_dwords)
{
    return amd_set(HEADER_TYPE, 3) | amd_set(HEADER_COUNT, body_dwords - 1) |
           amd_set(HEADER_OPCODE, opcode);
}

#endif
