/* Command buffers: dispatches, secondary buffers, transfers between buffers, events and queries. */
#include <string.h>

#include "rig.h"

#define WORDS(count) ((count) * sizeof(uint32_t))

static void an_indirect_dispatch_reads_counts_written_before_it(void **state)
{
    rig_buffer counts = rig_make_buffer(), values = rig_make_buffer();
    VkCommandBuffer commands = rig_begin();
    rig_step(commands, rig_pipeline(RIG_SCALE, 2), counts.buffer, 1);
    rig_bind(commands, rig_pipeline(RIG_GRID, 0), values.buffer, 0);
    vkCmdDispatchIndirect(commands, counts.buffer, WORDS(1));
    rig_run(commands);
    const uint32_t expected[] = {3, 5, 7, 64, 3, 5, 7, 64, 3, 5, 7, 64, 12};
    assert_memory_equal(values.words, expected, sizeof expected);
}

static void an_empty_grid_runs_nothing(void **state)
{
    rig_buffer counts = rig_make_buffer(), values = rig_make_buffer();
    VkCommandBuffer commands = rig_begin();
    rig_bind(commands, rig_pipeline(RIG_SCALE, 2), values.buffer, 1);
    vkCmdDispatch(commands, 1, 0, 1);
    vkCmdDispatchIndirect(commands, counts.buffer, 0);
    rig_run(commands);
    rig_expect_scaled(values.words, 1, 0);
}

static void a_base_moves_only_its_own_dispatch(void **state)
{
    rig_recipe recipe;
    rig_prepare(&recipe, RIG_GRID, 0);
    recipe.info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE;
    rig_buffer values = rig_make_buffer();
    VkCommandBuffer commands = rig_begin();
    rig_bind(commands, rig_build(&recipe, VK_NULL_HANDLE), values.buffer, 0);
    vkCmdDispatchBase(commands, 2, 0, 0, 2, 1, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    rig_run(commands);
    const uint32_t expected[] = {1, 1, 1, 64, 4, 5, 6, 7, 2, 1, 1, 64, 2, 1, 1, 64, 16};
    assert_memory_equal(values.words, expected, sizeof expected);
}

/* The primary buffer's pipeline is the same before and after, but the registers are not. */
static void secondary_buffers_run_in_place(void **state)
{
    rig_buffer values = rig_make_buffer();
    VkCommandBuffer inner = rig_begin_in(rig.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    rig_step(inner, rig_pipeline(RIG_SCALE, 3), values.buffer, 1);
    OK(vkEndCommandBuffer(inner));
    VkPipeline twice = rig_pipeline(RIG_SCALE, 2);
    VkCommandBuffer commands = rig_begin();
    rig_step(commands, twice, values.buffer, 0);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){inner, inner});
    rig_step(commands, twice, values.buffer, 5);
    rig_run(commands);
    rig_expect_scaled(values.words, 2 * 3 * 3 * 2, (3 + 1) * 2 + 5);
}

/* More than the kernel takes in one job. */
static void a_batch_may_have_many_buffers(void **state)
{
    enum { COUNT = 100 };
    rig_buffer values = rig_make_buffer();
    VkCommandBuffer all[COUNT] = {rig_begin()};
    rig_step(*all, rig_pipeline(RIG_SCALE, 1), values.buffer, 1);
    OK(vkEndCommandBuffer(*all));
    for (unsigned i = 1; i < COUNT; i++)
        all[i] = *all;
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = COUNT, .pCommandBuffers = all};
    OK(vkQueueSubmit(rig.queues[0], 1, &submit, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(rig.queues[0]));
    rig_expect_scaled(values.words, 1, COUNT);
}

/* More words than one indirect buffer holds. */
static void a_long_buffer_runs_to_its_end(void **state)
{
    rig_buffer values = rig_make_buffer();
    VkEvent event;
    OK(vkCreateEvent(rig.device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &event));
    VkCommandBuffer inner = rig_begin_in(rig.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    for (unsigned i = 0; i < 2000; i++)
        vkCmdResetEvent(inner, event, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT);
    rig_step(inner, rig_pipeline(RIG_SCALE, 1), values.buffer, 1);
    OK(vkEndCommandBuffer(inner));
    VkCommandBuffer commands = rig_begin();
    for (unsigned i = 0; i < 110; i++)
        vkCmdExecuteCommands(commands, 1, &inner);
    rig_run(commands);
    rig_expect_scaled(values.words, 1, 110);
    vkDestroyEvent(rig.device, event, NULL);
}

static void transfers_and_shaders_see_each_other(void **state)
{
    rig_buffer source = rig_make_buffer(), destination = rig_make_buffer();
    uint32_t from[RIG_BUFFER_WORDS], to[RIG_BUFFER_WORDS];
    memcpy(from, source.words, sizeof from);
    memcpy(to, destination.words, sizeof to);
    const uint32_t update[] = {0x11223344, 0x55667788};
    const VkBufferCopy regions[] = {{1, 6, 41}, {0, 512, 1024}, {4095, 4095, 1}};

    VkCommandBuffer commands = rig_begin();
    vkCmdFillBuffer(commands, source.buffer, WORDS(3), VK_WHOLE_SIZE, 0xa0b0c0d0);
    vkCmdUpdateBuffer(commands, source.buffer, 0, sizeof update, update);
    rig_barrier(commands);
    rig_step(commands, rig_pipeline(RIG_SCALE, 3), source.buffer, 1);
    vkCmdCopyBuffer(commands, source.buffer, destination.buffer, ARRAY_SIZE(regions), regions);
    rig_run(commands);

    for (unsigned i = 3; i < RIG_BUFFER_WORDS; i++)
        from[i] = 0xa0b0c0d0;
    memcpy(from, update, sizeof update);
    for (unsigned i = 0; i < RIG_GROUP; i++)
        from[i] = from[i] * 3 + 1;
    for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
        memcpy((char *)to + regions[i].dstOffset, (char *)from + regions[i].srcOffset,
               regions[i].size);
    assert_memory_equal(source.words, from, sizeof from);
    assert_memory_equal(destination.words, to, sizeof to);
}

static void an_event_orders_two_dispatches(void **state)
{
    rig_buffer values = rig_make_buffer();
    VkEvent event;
    OK(vkCreateEvent(rig.device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &event));
    VkMemoryBarrier2 barrier = {TYPE(MEMORY_BARRIER_2),
                                NULL,
                                VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                VK_ACCESS_2_SHADER_WRITE_BIT,
                                VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT};
    VkDependencyInfo dependency = {TYPE(DEPENDENCY_INFO), NULL, 0, 1, &barrier};
    VkCommandBuffer commands = rig_begin();
    rig_bind(commands, rig_pipeline(RIG_SCALE, 2), values.buffer, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdSetEvent2(commands, event, &dependency);
    vkCmdWaitEvents2(commands, 1, &event, &dependency);
    vkCmdDispatch(commands, 1, 1, 1);
    assert_int_equal(vkGetEventStatus(rig.device, event), VK_EVENT_RESET);
    rig_run(commands);
    rig_expect_scaled(values.words, 4, 3);
    assert_int_equal(vkGetEventStatus(rig.device, event), VK_EVENT_SET);
    OK(vkResetEvent(rig.device, event));
    assert_int_equal(vkGetEventStatus(rig.device, event), VK_EVENT_RESET);
    vkDestroyEvent(rig.device, event, NULL);
}

static void timestamps_rise_and_can_be_copied(void **state)
{
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO), NULL, 0, VK_QUERY_TYPE_TIMESTAMP,
                                  3};
    VkQueryPool pool;
    OK(vkCreateQueryPool(rig.device, &info, NULL, &pool));
    rig_buffer values = rig_make_buffer(), copied = rig_make_buffer();
    const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
    struct {
        uint64_t value, available;
    } got[3] = {[2] = {77, 77}};

    VkCommandBuffer commands = rig_begin();
    vkCmdResetQueryPool(commands, pool, 0, 3);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    rig_step(commands, rig_pipeline(RIG_SCALE, 2), values.buffer, 0);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.buffer, 0, sizeof *got,
                              flags | VK_QUERY_RESULT_WAIT_BIT);
    rig_barrier(commands);
    vkCmdDispatch(commands, 1, 1, 1); /* the copy's own shader has left the bindings alone */
    rig_run(commands);
    rig_expect_scaled(values.words, 4, 0);

    assert_int_equal(
        vkGetQueryPoolResults(rig.device, pool, 0, 3, sizeof got, got, sizeof *got, flags),
        VK_NOT_READY);
    assert_true(got[0].available && got[1].available && got[0].value < got[1].value);
    assert_true(!got[2].available && got[2].value == 77);
    assert_memory_equal(copied.words, got, 2 * sizeof *got);

    vkResetQueryPool(rig.device, pool, 1, 1);
    assert_int_equal(
        vkGetQueryPoolResults(rig.device, pool, 0, 2, sizeof got, got, sizeof *got, flags),
        VK_NOT_READY);
    assert_true(got[0].available && !got[1].available);
    vkDestroyQueryPool(rig.device, pool, NULL);
}

static void imported_host_memory_is_shared(void **state)
{
    static _Alignas(4096) uint32_t pages[2][1024];
    for (uint32_t i = 0; i < ARRAY_SIZE(*pages); i++)
        pages[1][i] = i;
    const VkExternalMemoryHandleTypeFlagBits type =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    VkMemoryHostPointerPropertiesEXT properties = {TYPE(MEMORY_HOST_POINTER_PROPERTIES_EXT)};
    OK(EXTENSION(vkGetMemoryHostPointerPropertiesEXT)(rig.device, type, pages, &properties));
    VkImportMemoryHostPointerInfoEXT import = {TYPE(IMPORT_MEMORY_HOST_POINTER_INFO_EXT), NULL,
                                               type, pages};
    VkMemoryAllocateInfo allocation = {
        TYPE(MEMORY_ALLOCATE_INFO), &import, sizeof pages,
        rig_memory_type(properties.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)};
    VkDeviceMemory memory;
    OK(vkAllocateMemory(rig.device, &allocation, NULL, &memory));
    VkExternalMemoryBufferCreateInfo external = {TYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), NULL,
                                                 type};
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), &external, 0, sizeof *pages,
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkBuffer buffer;
    OK(vkCreateBuffer(rig.device, &info, NULL, &buffer));
    OK(vkBindBufferMemory(rig.device, buffer, memory, sizeof *pages));

    VkCommandBuffer commands = rig_begin();
    rig_step(commands, rig_pipeline(RIG_SCALE, 5), buffer, 9);
    rig_run(commands);
    vkDestroyBuffer(rig.device, buffer, NULL);
    vkFreeMemory(rig.device, memory, NULL);
    rig_expect_scaled(pages[1], 5, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(an_indirect_dispatch_reads_counts_written_before_it),
        RIG_TEST(an_empty_grid_runs_nothing),
        RIG_TEST(a_base_moves_only_its_own_dispatch),
        RIG_TEST(secondary_buffers_run_in_place),
        RIG_TEST(a_batch_may_have_many_buffers),
        RIG_TEST(a_long_buffer_runs_to_its_end),
        RIG_TEST(transfers_and_shaders_see_each_other),
        RIG_TEST(an_event_orders_two_dispatches),
        RIG_TEST(timestamps_rise_and_can_be_copied),
        RIG_TEST(imported_host_memory_is_shared),
    };
    return RIG_RUN(tests);
}
