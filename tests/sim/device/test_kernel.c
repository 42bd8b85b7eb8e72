/* Finding the card, and the ioctls for memory, contexts and submission with their errors. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "card.h"

#define FREE_ADDRESS UINT64_C(0x10000000)

static void libdrm_finds_one_card(void **state)
{
    drmDevicePtr devices[4];
    assert_int_equal(drmGetDevices2(DRM_DEVICE_GET_PCI_REVISION, devices, 4), 1);
    assert_int_equal(devices[0]->available_nodes, 1 << DRM_NODE_RENDER);
    assert_string_equal(devices[0]->nodes[DRM_NODE_RENDER], NODE_PATH);
    assert_int_equal(devices[0]->bustype, DRM_BUS_PCI);
    assert_int_equal(devices[0]->deviceinfo.pci->vendor_id, 0x1002);
    assert_int_equal(devices[0]->deviceinfo.pci->device_id, 0x744c);
    drmFreeDevices(devices, 1);
}

static void other_nodes_are_hidden(void **state)
{
    assert_int_equal(open("/dev/dri/card0", O_RDWR), -1);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(access("/sys/dev/char/226:0/device", F_OK), -1);
    struct stat status;
    assert_int_equal(stat("/dev/null", &status), 0);
    assert_true(S_ISCHR(status.st_mode));
}

static void describes_itself(void **state)
{
    card *c = *state;
    drmVersionPtr version = drmGetVersion(c->fd);
    assert_string_equal(version->name, "amdgpu");
    assert_string_equal(version->desc, "Tepui simulated AMD GPU");
    drmFreeVersion(version);

    struct amdgpu_gpu_info gpu;
    assert_int_equal(amdgpu_query_gpu_info(c->device, &gpu), 0);
    assert_int_equal(gpu.family_id, 145);
    assert_int_equal(gpu.cu_active_number, 96);
    assert_int_equal(gpu.gb_addr_cfg, 0x545);

    struct drm_amdgpu_info_hw_ip engine;
    assert_int_equal(amdgpu_query_hw_ip_info(c->device, AMDGPU_HW_IP_COMPUTE, 0, &engine), 0);
    assert_int_equal(engine.available_rings, 0xf);
    assert_int_equal(amdgpu_query_hw_ip_info(c->device, AMDGPU_HW_IP_DMA, 0, &engine), 0);
    assert_int_equal(engine.available_rings, 0);
    assert_int_equal(amdgpu_query_info(c->device, 0x7777, sizeof engine, &engine), -EINVAL);

    struct amdgpu_heap_info heap;
    card_allocate(c, 3 * PAGE, AMDGPU_GEM_DOMAIN_VRAM, 0, 0);
    assert_int_equal(amdgpu_query_heap_info(c->device, AMDGPU_GEM_DOMAIN_VRAM, 0, &heap), 0);
    assert_int_equal(heap.heap_usage, 3 * PAGE);
}

static void duplicates_share_handles_and_other_opens_do_not(void **state)
{
    card *c = *state;
    int copy = dup(c->fd), other = open(NODE_PATH, O_RDWR);
    uint32_t syncobj;
    assert_int_equal(drmSyncobjCreate(c->fd, 0, &syncobj), 0);
    assert_int_equal(drmSyncobjDestroy(other, syncobj), -1);
    assert_int_equal(drmSyncobjDestroy(copy, syncobj), 0);
    close(copy);
    close(other);
}

static int try_allocation(card *c, uint64_t size, uint32_t domain, uint64_t flags)
{
    amdgpu_bo_handle bo;
    return amdgpu_bo_alloc(c->device, &(struct amdgpu_bo_alloc_request){size, PAGE, domain, flags},
                           &bo);
}

static void refuses_bad_allocations(void **state)
{
    card *c = *state;
    assert_int_equal(try_allocation(c, 0, AMDGPU_GEM_DOMAIN_GTT, 0), -EINVAL);
    assert_int_equal(try_allocation(c, PAGE, 0x1000, 0), -EINVAL);
    assert_int_equal(try_allocation(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 1 << 30), -EINVAL);
    assert_int_equal(try_allocation(c, UINT64_C(1) << 40, AMDGPU_GEM_DOMAIN_VRAM, 0), -ENOMEM);

    struct amdgpu_bo_alloc_request request = {PAGE, PAGE, AMDGPU_GEM_DOMAIN_VRAM,
                                              AMDGPU_GEM_CREATE_NO_CPU_ACCESS};
    amdgpu_bo_handle bo;
    void *bytes;
    assert_int_equal(amdgpu_bo_alloc(c->device, &request, &bo), 0);
    assert_int_equal(amdgpu_bo_cpu_map(bo, &bytes), -EPERM);
    amdgpu_bo_free(bo);
}

static void a_large_buffer_costs_nothing_until_used(void **state)
{
    enum { SIZE = 1 << 30 };
    const buffer *b = card_allocate(*state, SIZE, AMDGPU_GEM_DOMAIN_GTT, 0, 0);
    unsigned char resident;
    assert_int_equal(mincore(b->words + SIZE / 8, PAGE, &resident), 0);
    assert_int_equal(resident & 1, 0);
}

static int change_mapping(card *c, const buffer *b, uint64_t offset, uint64_t size,
                          uint64_t address, uint32_t operation)
{
    return amdgpu_bo_va_op_raw(c->device, b ? b->bo : NULL, offset, size, address, ALL_PERMISSIONS,
                               operation);
}

static void refuses_bad_mappings(void **state)
{
    card *c = *state;
    enum { MAP = AMDGPU_VA_OP_MAP };
    assert_int_equal(change_mapping(c, c->a, 0, PAGE, c->b->address, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, c->a, 0, PAGE, FREE_ADDRESS + 4, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, c->a, 0, 2 * PAGE, FREE_ADDRESS, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, c->a, PAGE, PAGE, FREE_ADDRESS, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, c->a, 0, PAGE, 0, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, c->a, 0, PAGE, UINT64_C(1) << 50, MAP), -EINVAL);
    assert_int_equal(change_mapping(c, NULL, 0, PAGE, FREE_ADDRESS, MAP), -ENOENT);
    assert_int_equal(change_mapping(c, c->a, 0, PAGE, FREE_ADDRESS, AMDGPU_VA_OP_UNMAP), -ENOENT);
}

static void replacing_and_clearing_split_a_mapping(void **state)
{
    card *c = *state;
    buffer *wide = card_allocate(c, 3 * PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    uint64_t middle = wide->address + PAGE;
    assert_int_equal(change_mapping(c, c->b, 0, PAGE, middle, AMDGPU_VA_OP_REPLACE), 0);
    emit_copy(c, middle - 4, c->a->address, 8, SYNC);
    emit_write(c, middle + PAGE, 7);
    card_run(c);
    assert_int_equal(wide->words[PAGE / 4 - 1], 100);
    assert_int_equal(wide->words[PAGE / 4], 0);
    assert_int_equal(c->b->words[0], 101);
    assert_int_equal(wide->words[2 * PAGE / 4], 7);

    assert_int_equal(change_mapping(c, NULL, 0, PAGE, middle, AMDGPU_VA_OP_CLEAR), 0);
    emit_write(c, middle, 7);
    card_run_to_failure(c, "page fault: write", "unmapped");
}

static void user_pointers_are_shared_with_the_card(void **state)
{
    card *c = *state;
    uint32_t *words = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    amdgpu_bo_handle bo;
    assert_int_equal(amdgpu_create_bo_from_user_mem(c->device, words + 1, PAGE, &bo), -EINVAL);
    assert_int_equal(amdgpu_create_bo_from_user_mem(c->device, words, PAGE, &bo), 0);
    buffer *b = card_adopt(c, bo, PAGE, ALL_PERMISSIONS);
    words[0] = 42;
    emit_copy(c, b->address + 4, b->address, 4, SYNC);
    card_run(c);
    assert_int_equal(words[1], 42);

    card_free(b);
    assert_int_equal(words[0], 42);
    munmap(words, PAGE);
    assert_int_equal(amdgpu_create_bo_from_user_mem(c->device, NULL, PAGE, &bo), -EFAULT);
}

static void a_queued_job_keeps_its_buffers(void **state)
{
    card *c = *state;
    emit_wait(c, c->c->address, 1);
    emit_copy(c, c->b->address, c->a->address, 4, SYNC);
    assert_int_equal(card_submit(c, 0, NULL, 0), 0);
    card_free(c->a);

    bool busy;
    assert_int_equal(amdgpu_bo_wait_for_idle(c->b->bo, 0, &busy), 0);
    assert_true(busy);
    c->c->words[0] = 1;
    assert_int_equal(amdgpu_bo_wait_for_idle(c->b->bo, AMDGPU_TIMEOUT_INFINITE, &busy), 0);
    assert_false(busy);
    assert_int_equal(c->b->words[0], 100);
}

static void refuses_bad_submissions(void **state)
{
    card *c = *state;
    assert_int_equal(card_submit(c, 0x77, &(uint32_t){0}, 4), -EINVAL);
    assert_int_equal(card_submit(c, AMDGPU_CHUNK_ID_IB, &(uint32_t){0}, 4), -EINVAL);

    struct drm_amdgpu_cs_chunk_fence fence = {c->commands->handle, 0};
    assert_int_equal(card_submit(c, AMDGPU_CHUNK_ID_FENCE, &fence, sizeof fence), -EINVAL);
    fence = (struct drm_amdgpu_cs_chunk_fence){c->b->handle, PAGE - 4};
    assert_int_equal(card_submit(c, AMDGPU_CHUNK_ID_FENCE, &fence, sizeof fence), -EINVAL);

    c->ring = 4;
    assert_int_equal(card_submit(c, 0, NULL, 0), -EINVAL);
    c->ring = 0;
    c->ip_type = AMDGPU_HW_IP_DMA;
    assert_int_equal(card_submit(c, 0, NULL, 0), -EINVAL);
    c->ip_type = AMDGPU_HW_IP_COMPUTE;
    c->a->handle = 999;
    assert_int_equal(card_submit(c, 0, NULL, 0), -ENOENT);
}

static void writes_the_user_fence(void **state)
{
    card *c = *state;
    card_run(c);
    struct drm_amdgpu_cs_chunk_fence fence = {c->b->handle, 16};
    assert_int_equal(card_submit(c, AMDGPU_CHUNK_ID_FENCE, &fence, sizeof fence), 0);
    assert_int_equal(card_wait(c), 0);
    assert_int_equal(c->sequence, 2);
    assert_int_equal(c->b->words[4], 2);
}

static void takes_a_list_by_handle(void **state)
{
    card *c = *state;
    emit_write(c, c->b->address, 5);
    struct amdgpu_cs_ib_info commands = {0, c->commands->address, c->emitted};
    struct amdgpu_cs_request request = {
        .ip_type = c->ip_type, .number_of_ibs = 1, .ibs = &commands};
    amdgpu_bo_handle bos[] = {c->commands->bo, c->b->bo};
    assert_int_equal(amdgpu_bo_list_create(c->device, 1, bos, NULL, &request.resources), 0);
    assert_int_equal(amdgpu_bo_list_update(request.resources, 2, bos, NULL), 0);
    assert_int_equal(amdgpu_cs_submit(c->context, 0, &request, 1), 0);
    c->sequence = request.seq_no;
    assert_int_equal(card_wait(c), 0);
    assert_int_equal(c->b->words[0], 5);
    assert_int_equal(amdgpu_bo_list_destroy(request.resources), 0);
}

static void a_fault_loses_the_context_and_no_other(void **state)
{
    card *c = *state;
    emit_wait(c, c->c->address, 1);
    emit_write(c, UNMAPPED, 1);
    assert_int_equal(card_submit(c, 0, NULL, 0), 0);
    emit_write(c, c->b->address, 1);
    assert_int_equal(card_submit(c, 0, NULL, 0), 0);
    c->c->words[0] = 1;
    assert_int_equal(card_wait(c), -ECANCELED);
    assert_int_equal(c->b->words[0], 0);

    uint64_t flags;
    assert_int_equal(amdgpu_cs_query_reset_state2(c->context, &flags), 0);
    assert_int_equal(flags, AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
    assert_int_equal(card_submit(c, 0, NULL, 0), -ECANCELED);

    card_renew(c);
    emit_write(c, c->b->address, 2);
    card_run(c);
    assert_int_equal(c->b->words[0], 2);
}

static void a_forked_child_has_its_own_copy(void **state)
{
    card *c = *state;
    emit_dispatch(c, SHADER_INCREMENT, c->b->address, 0);
    card_run(c);
    emit_dispatch(c, SHADER_INCREMENT, c->b->address, 0);
    pid_t child = fork();
    bool ran = !card_submit(c, 0, NULL, 0) && !card_wait(c);
    if (!child)
        _exit(ran ? (int)c->b->words[0] : 0);

    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(ran && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 2);
    assert_int_equal(c->b->words[0], 2);
}

int main(void)
{
    setenv("TEPUI_SIM_STRICT", "1", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libdrm_finds_one_card),
        cmocka_unit_test(other_nodes_are_hidden),
        CARD_TEST(describes_itself),
        CARD_TEST(duplicates_share_handles_and_other_opens_do_not),
        CARD_TEST(refuses_bad_allocations),
        CARD_TEST(a_large_buffer_costs_nothing_until_used),
        CARD_TEST(refuses_bad_mappings),
        CARD_TEST(replacing_and_clearing_split_a_mapping),
        CARD_TEST(user_pointers_are_shared_with_the_card),
        CARD_TEST(a_queued_job_keeps_its_buffers),
        CARD_TEST(refuses_bad_submissions),
        CARD_TEST(writes_the_user_fence),
        CARD_TEST(takes_a_list_by_handle),
        CARD_TEST(a_fault_loses_the_context_and_no_other),
        CARD_TEST(a_forked_child_has_its_own_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
