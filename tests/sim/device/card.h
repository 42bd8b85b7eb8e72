/* A small user-space driver for tests: it reaches the simulated card through the real libdrm. */
#ifndef TEST_CARD_H
#define TEST_CARD_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <cmocka.h>
#include <errno.h>
#include <xf86drm.h>

#include "amd/common/pm4.h"

#define NODE_PATH "/dev/dri/renderD128"
#define ALL_PERMISSIONS                                                                            \
    (AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE)
#define FOREVER INT64_MAX
#define LOW(address) ((uint32_t)(address))
#define HIGH(address) ((uint32_t)((address) >> 32))

enum { PAGE = 4096, MAX_BUFFERS = 16, UNMAPPED = 0x7000 };

typedef struct buffer {
    amdgpu_bo_handle bo;
    amdgpu_va_handle range;
    uint32_t handle;
    uint64_t address;
    uint32_t *words;
    bool listed;
} buffer;

/* Each has 32 threads, which copy or add to a dword each. */
typedef enum shader {
    SHADER_COPY,
    SHADER_COPY_COHERENT, /* loads with glc */
    SHADER_BROADCAST,     /* copies the first dword, with a scalar load */
    SHADER_INCREMENT,     /* atomically */
    SHADER_MARK_GROUPS,   /* thread t of group g writes 256 g + 4 t to dword g + t */
    SHADER_SPIN,
    SHADER_COUNT,
} shader;

typedef struct card {
    int fd;
    amdgpu_device_handle device;
    amdgpu_context_handle context;
    uint32_t ip_type, ring;
    buffer buffers[MAX_BUFFERS];
    unsigned buffer_count;
    buffer *commands, *code, *a, *b, *c; /* a holds 100, 101, ...; b and c hold zeros */
    uint32_t submitted, emitted;         /* dwords of `commands` */
    uint64_t sequence;                   /* of the latest submission */
    char output[2048];                   /* what the simulator printed during card_run */
} card;

/* Fixtures. A card starts on its first compute ring. */
int card_open(void **state);
int card_close(void **state);
#define CARD_TEST(function) cmocka_unit_test_setup_teardown(function, card_open, card_close)

/* Replaces a lost context, and drops packets that were not submitted. */
void card_renew(card *c);

/* Maps `bo` with an unmapped page behind it, and lists it. */
buffer *card_adopt(card *c, amdgpu_bo_handle bo, uint64_t size, uint32_t permissions);
buffer *card_allocate(card *c, uint64_t size, uint32_t domain, uint64_t flags,
                      uint32_t permissions);
void card_free(buffer *b);

void emit_words(card *c, uint32_t header, const uint32_t *body, unsigned count);
#define COUNT_WORDS(...) ARRAY_SIZE(((const uint32_t[]){__VA_ARGS__}))
#define EMIT_FLAGGED(c, opcode, flags, ...)                                                        \
    emit_words(c, pm4_header(opcode, COUNT_WORDS(__VA_ARGS__)) | (flags),                          \
               (const uint32_t[]){__VA_ARGS__}, COUNT_WORDS(__VA_ARGS__))
#define EMIT(c, opcode, ...) EMIT_FLAGGED(c, opcode, 0, __VA_ARGS__)
#define SET_SH(c, first, ...) EMIT(c, PM4_SET_SH_REG, ((first)-AMD_SH_REGISTERS) / 4, __VA_ARGS__)

#define COMPUTE_PACKET amd_set(HEADER_COMPUTE, 1)
#define INITIATOR (amd_set(INITIATOR_COMPUTE_SHADER_EN, 1) | amd_set(INITIATOR_CS_W32_EN, 1))
#define SYNC amd_set(DMA_CP_SYNC, 1)
#define ALL_CACHES 0xc3b1

void emit_write(card *c, uint64_t address, uint32_t value);
void emit_wait(card *c, uint64_t address, uint32_t value);
void emit_release(card *c, uint32_t event, uint64_t address, uint32_t value);
void emit_copy(card *c, uint64_t to, uint64_t from, uint32_t bytes, uint32_t control);
void emit_partial_flush(card *c);
void emit_invalidate(card *c, uint32_t caches);

/* Sets every register that a dispatch needs. */
void emit_state(card *c, shader program, uint64_t to, uint64_t from);

/* The state, and one group. */
void emit_dispatch(card *c, shader program, uint64_t to, uint64_t from);

/* Submits what was emitted, with one more chunk unless `id` is 0. Returns the kernel's answer. */
int card_submit(card *c, uint32_t id, const void *chunk, size_t size);

/* Waits for the latest submission. */
int card_wait(card *c);

/* Submits and waits. The first expects success and silence. The second expects a lost context and
 * a message with both pieces of text, and renews the card. */
void card_run(card *c);
void card_run_to_failure(card *c, const char *first, const char *second);

#endif
