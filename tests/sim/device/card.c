#include "card.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMMAND_BYTES = 16 * PAGE, SHADER_BYTES = 256, USER_SGPRS = 15 };

/* s[0:1] is the source, s[2:3] the destination and s15 the group. */
#define SCALE_ID 0x30000082          /* v_lshlrev_b32 v0, 2, v0 */
#define WAIT 0xbf890007              /* s_waitcnt vmcnt(0) lgkmcnt(0) */
#define END 0xbfb00000               /* s_endpgm */
#define STORE 0xdc6a0000, 0x00020100 /* global_store_b32 v0, v1, s[2:3] */
static const uint32_t shaders[SHADER_COUNT][SHADER_BYTES / 4] = {
    /* global_load_b32 v1, v0, s[0:1] */
    [SHADER_COPY] = {SCALE_ID, 0xdc520000, 0x01000000, WAIT, STORE, END},
    [SHADER_COPY_COHERENT] = {SCALE_ID, 0xdc524000, 0x01000000, WAIT, STORE, END},
    /* s_load_b32 s0, s[0:1], 0; v_mov_b32 v1, s0 */
    [SHADER_BROADCAST] = {SCALE_ID, 0xf4000000, 0xf8000000, WAIT, 0x7e020200, STORE, END},
    /* v_mov_b32 v1, 1; global_atomic_add_u32 v0, v1, s[2:3] */
    [SHADER_INCREMENT] = {SCALE_ID, 0x7e020281, 0xdcd60000, 0x00020100, END},
    /* v_lshl_add_u32 v1, s15, 8, v0; v_lshl_add_u32 v0, s15, 2, v0 */
    [SHADER_MARK_GROUPS] = {SCALE_ID, 0xd6460001, 0x0401100f, 0xd6460000, 0x0401040f, STORE, END},
    /* s_branch -1 */
    [SHADER_SPIN] = {0xbfa0ffff, END},
};

buffer *card_adopt(card *c, amdgpu_bo_handle bo, uint64_t size, uint32_t permissions)
{
    assert_true(c->buffer_count < MAX_BUFFERS);
    buffer *b = &c->buffers[c->buffer_count++];
    *b = (buffer){.bo = bo, .listed = true};
    assert_int_equal(amdgpu_va_range_alloc(c->device, amdgpu_gpu_va_range_general, size + PAGE,
                                           PAGE, 0, &b->address, &b->range, AMDGPU_VA_RANGE_HIGH),
                     0);
    assert_int_equal(
        amdgpu_bo_va_op_raw(c->device, bo, 0, size, b->address, permissions, AMDGPU_VA_OP_MAP), 0);
    assert_int_equal(amdgpu_bo_export(bo, amdgpu_bo_handle_type_kms, &b->handle), 0);
    return b;
}

buffer *card_allocate(card *c, uint64_t size, uint32_t domain, uint64_t flags, uint32_t permissions)
{
    struct amdgpu_bo_alloc_request request = {size, PAGE, domain, flags};
    amdgpu_bo_handle bo;
    assert_int_equal(amdgpu_bo_alloc(c->device, &request, &bo), 0);
    buffer *b = card_adopt(c, bo, size, permissions);
    assert_int_equal(amdgpu_bo_cpu_map(bo, (void **)&b->words), 0);
    return b;
}

void card_free(buffer *b)
{
    if (b->bo) {
        assert_int_equal(amdgpu_bo_free(b->bo), 0);
        amdgpu_va_range_free(b->range);
    }
    b->bo = NULL;
    b->listed = false;
}

int card_open(void **state)
{
    card *c = *state = calloc(1, sizeof *c);
    uint32_t major, minor;
    c->fd = open(NODE_PATH, O_RDWR | O_CLOEXEC);
    assert_true(c->fd >= 0);
    assert_int_equal(amdgpu_device_initialize(c->fd, &major, &minor, &c->device), 0);
    assert_int_equal(amdgpu_cs_ctx_create(c->device, &c->context), 0);
    c->ip_type = AMDGPU_HW_IP_COMPUTE;

    c->commands =
        card_allocate(c, COMMAND_BYTES, AMDGPU_GEM_DOMAIN_GTT, 0, AMDGPU_VM_PAGE_READABLE);
    c->code = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    c->a = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    c->b = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    c->c = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    memcpy(c->code->words, shaders, sizeof shaders);
    for (unsigned i = 0; i < PAGE / 4; i++)
        c->a->words[i] = 100 + i;
    return 0;
}

int card_close(void **state)
{
    card *c = *state;
    for (unsigned i = 0; i < c->buffer_count; i++)
        card_free(&c->buffers[i]);
    amdgpu_cs_ctx_free(c->context);
    amdgpu_device_deinitialize(c->device);
    close(c->fd);
    free(c);
    return 0;
}

void card_renew(card *c)
{
    assert_int_equal(amdgpu_cs_ctx_free(c->context), 0);
    assert_int_equal(amdgpu_cs_ctx_create(c->device, &c->context), 0);
    c->emitted = c->submitted;
}

void emit_words(card *c, uint32_t header, const uint32_t *body, unsigned count)
{
    assert_true(c->emitted + 1 + count <= COMMAND_BYTES / 4);
    c->commands->words[c->emitted++] = header;
    for (unsigned i = 0; i < count; i++)
        c->commands->words[c->emitted++] = body[i];
}

void emit_write(card *c, uint64_t address, uint32_t value)
{
    EMIT(c, PM4_WRITE_DATA,
         amd_set(WRITE_DATA_DST_SEL, PM4_PLACE_MEMORY) | amd_set(WRITE_DATA_WR_CONFIRM, 1),
         LOW(address), HIGH(address), value);
}

void emit_wait(card *c, uint64_t address, uint32_t value)
{
    EMIT(c, PM4_WAIT_REG_MEM, amd_set(WAIT_FUNCTION, PM4_EQUAL) | amd_set(WAIT_MEM_SPACE, 1),
         LOW(address), HIGH(address), value, UINT32_MAX, 4);
}

void emit_release(card *c, uint32_t event, uint64_t address, uint32_t value)
{
    EMIT(c, PM4_RELEASE_MEM, event, amd_set(RELEASE_DATA_SEL, PM4_RELEASE_32_BITS), LOW(address),
         HIGH(address), value, 0, 0);
}

void emit_copy(card *c, uint64_t to, uint64_t from, uint32_t bytes, uint32_t control)
{
    EMIT(c, PM4_DMA_DATA,
         amd_set(DMA_SRC_SEL, PM4_DMA_L2) | amd_set(DMA_DST_SEL, PM4_DMA_L2) | control, LOW(from),
         HIGH(from), LOW(to), HIGH(to), bytes);
}

void emit_partial_flush(card *c)
{
    EMIT(c, PM4_EVENT_WRITE, PM4_EVENT_CS_PARTIAL_FLUSH);
}

void emit_invalidate(card *c, uint32_t caches)
{
    EMIT(c, PM4_ACQUIRE_MEM, 0, UINT32_MAX, 0xffffff, 0, 0, 10, caches);
}

void emit_state(card *c, shader program, uint64_t to, uint64_t from)
{
    uint64_t code = (c->code->address + program * SHADER_BYTES) >> 8;
    SET_SH(c, COMPUTE_START_X, 0, 0, 0, 32, 1, 1);
    SET_SH(c, COMPUTE_PGM_LO, LOW(code), HIGH(code) & 0xff);
    SET_SH(c, COMPUTE_PGM_RSRC1, amd_set(RSRC1_MEM_ORDERED, 1),
           amd_set(RSRC2_USER_SGPR, USER_SGPRS) | amd_set(RSRC2_TGID_X_EN, 1));
    SET_SH(c, COMPUTE_RESOURCE_LIMITS, 0, UINT32_MAX, UINT32_MAX, 0, UINT32_MAX, UINT32_MAX);
    SET_SH(c, COMPUTE_PGM_RSRC3, 0);
    SET_SH(c, COMPUTE_STATIC_THREAD_MGMT_SE4, UINT32_MAX, UINT32_MAX);
    SET_SH(c, COMPUTE_USER_DATA_0, LOW(from), HIGH(from), LOW(to), HIGH(to));
}

void emit_dispatch(card *c, shader program, uint64_t to, uint64_t from)
{
    emit_state(c, program, to, from);
    EMIT_FLAGGED(c, PM4_DISPATCH_DIRECT, COMPUTE_PACKET, 1, 1, 1, INITIATOR);
}

int card_submit(card *c, uint32_t id, const void *chunk, size_t size)
{
    while (c->emitted % PM4_IB_ALIGNMENT_DWORDS)
        emit_words(c, PM4_PADDING, NULL, 0);
    struct drm_amdgpu_cs_chunk_ib commands = {
        .va_start = c->commands->address + 4 * c->submitted,
        .ib_bytes = 4 * (c->emitted - c->submitted),
        .ip_type = c->ip_type,
        .ring = c->ring,
    };
    c->submitted = c->emitted;

    struct drm_amdgpu_bo_list_entry entries[MAX_BUFFERS];
    struct drm_amdgpu_bo_list_in list = {.bo_info_size = sizeof *entries,
                                         .bo_info_ptr = (uintptr_t)entries};
    for (unsigned i = 0; i < c->buffer_count; i++)
        if (c->buffers[i].listed)
            entries[list.bo_number++] = (struct drm_amdgpu_bo_list_entry){c->buffers[i].handle};

    struct drm_amdgpu_cs_chunk chunks[] = {
        {AMDGPU_CHUNK_ID_IB, sizeof commands / 4, (uintptr_t)&commands},
        {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof list / 4, (uintptr_t)&list},
        {id, size / 4, (uintptr_t)chunk},
    };
    return amdgpu_cs_submit_raw2(c->device, c->context, 0, id ? 3 : 2, chunks, &c->sequence);
}

int card_wait(card *c)
{
    struct amdgpu_cs_fence fence = {c->context, c->ip_type, 0, c->ring, c->sequence};
    uint32_t done;
    return amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &done);
}

static int run_and_listen(card *c)
{
    int log = memfd_create("log", 0), saved = dup(STDERR_FILENO);
    dup2(log, STDERR_FILENO);
    int result = card_submit(c, 0, NULL, 0);
    if (!result)
        result = card_wait(c);
    dup2(saved, STDERR_FILENO);
    ssize_t length = pread(log, c->output, sizeof c->output - 1, 0);
    c->output[MAX(length, 0)] = '\0';
    close(saved);
    close(log);
    return result;
}

void card_run(card *c)
{
    int result = run_and_listen(c);
    assert_string_equal(c->output, "");
    assert_int_equal(result, 0);
}

void card_run_to_failure(card *c, const char *first, const char *second)
{
    int result = run_and_listen(c);
    if (!strstr(c->output, first) || !strstr(c->output, second))
        fail_msg("expected '%s' and '%s' in '%s'", first, second, c->output);
    assert_int_equal(result, -ECANCELED);
    card_renew(c);
}
