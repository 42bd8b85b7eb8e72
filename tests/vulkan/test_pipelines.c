/* Compute pipelines: subgroup sizes, scratch memory, executable properties and bad shaders. */
#include <string.h>

#include "rig.h"

static VkPipeline pipeline_of_size(rig_shader shader, uint32_t constant, uint32_t subgroup_size)
{
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), NULL, subgroup_size};
    rig_recipe recipe;
    rig_prepare(&recipe, shader, constant);
    recipe.info.stage.pNext = subgroup_size ? &required : NULL;
    return rig_build(&recipe, VK_NULL_HANDLE);
}

static void the_subgroup_size_is_the_one_asked_for(void **state)
{
    for (uint32_t size = 0; size <= 64; size += 32) {
        rig_buffer values = rig_make_buffer();
        VkCommandBuffer commands = rig_begin();
        rig_step(commands, pipeline_of_size(RIG_GRID, 0, size), values.buffer, 0);
        rig_run(commands);
        assert_int_equal(values.words[3], size ? size : 64);
    }
}

/* The ring is replaced while jobs that use the smaller one have not run yet. */
static void scratch_memory_grows_behind_waiting_jobs(void **state)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore gate;
    OK(vkCreateSemaphore(rig.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type},
                         NULL, &gate));
    const uint32_t counts[] = {300, 1000, 500, 3000};
    rig_buffer values[ARRAY_SIZE(counts)];
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
        values[i] = rig_make_buffer();
        VkCommandBuffer inner = rig_begin_in(rig.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        rig_step(inner, pipeline_of_size(RIG_SCRATCH, counts[i], i % 2 ? 32 : 64), values[i].buffer,
                 0);
        OK(vkEndCommandBuffer(inner));
        VkCommandBuffer commands = rig_begin();
        vkCmdExecuteCommands(commands, 1, &inner);
        OK(vkEndCommandBuffer(commands));
        VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), NULL, gate, 1,
                                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        VkCommandBufferSubmitInfo work = {TYPE(COMMAND_BUFFER_SUBMIT_INFO), NULL, commands};
        VkSubmitInfo2 submit = {TYPE(SUBMIT_INFO_2), NULL, 0, 1, &wait, 1, &work};
        OK(vkQueueSubmit2(rig.queues[0], 1, &submit, VK_NULL_HANDLE));
    }
    OK(vkSignalSemaphore(rig.device,
                         &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), NULL, gate, 1}));
    OK(vkDeviceWaitIdle(rig.device));
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
        for (uint32_t at = 0; at < RIG_GROUP; at++)
            assert_int_equal(values[i].words[at], at * at + at);
    vkDestroySemaphore(rig.device, gate, NULL);
}

static VkPipelineExecutableInfoKHR captured(rig_shader shader, uint32_t constant)
{
    rig_recipe recipe;
    rig_prepare(&recipe, shader, constant);
    recipe.info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                        VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    return (VkPipelineExecutableInfoKHR){TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                         .pipeline = rig_build(&recipe, VK_NULL_HANDLE)};
}

static uint64_t statistic(const VkPipelineExecutableInfoKHR *info, const char *name)
{
    VkPipelineExecutableStatisticKHR rows[64];
    uint32_t count = ARRAY_SIZE(rows);
    for (uint32_t i = 0; i < count; i++)
        rows[i] = (VkPipelineExecutableStatisticKHR){TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    OK(EXTENSION(vkGetPipelineExecutableStatisticsKHR)(rig.device, info, &count, rows));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].value.u64;
    fail_msg("there is no statistic \"%s\"", name);
    return 0;
}

static void statistics_have_radvs_names(void **state)
{
    VkPipelineExecutableInfoKHR small = captured(RIG_SCALE, 3), large = captured(RIG_SCRATCH, 1000);
    assert_in_range(statistic(&small, "VGPRs"), 1, 32);
    assert_in_range(statistic(&small, "SGPRs"), 1, 128);
    assert_true(statistic(&small, "Subgroups per SIMD") > 0);
    assert_true(statistic(&small, "Code size") >= 4 * statistic(&small, "Instructions"));
    assert_int_equal(statistic(&small, "Spilled VGPRs") + statistic(&small, "Spilled SGPRs"), 0);
    assert_int_equal(statistic(&small, "LDS size") + statistic(&small, "Scratch size"), 0);
    assert_true(statistic(&large, "Scratch size") >= 1000 * sizeof(uint32_t) * 64);
}

static void the_assembly_comes_whole_or_cut_short(void **state)
{
    VkPipelineExecutableInfoKHR info = captured(RIG_SCALE, 3);
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
        EXTENSION(vkGetPipelineExecutableInternalRepresentationsKHR);
    char text[1 << 14], cut[8];
    VkPipelineExecutableInternalRepresentationKHR forms[] = {
        {TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR), .dataSize = sizeof cut,
         .pData = cut},
        {TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR), .dataSize = sizeof text,
         .pData = text},
    };
    assert_int_equal(get(rig.device, &info, &(uint32_t){2}, forms), VK_INCOMPLETE);
    assert_int_equal(strlen(cut), sizeof cut - 1);
    assert_string_equal(forms[1].name, "Assembly");
    assert_int_equal(forms[1].dataSize, strlen(text) + 1);
    assert_non_null(strstr(text, "s_endpgm"));
}

/* Without the validation layer, which would stop these before the driver. */
static void a_bad_shader_fails_alone_and_says_why(void **state)
{
    VkShaderModuleCreateInfo truncated = rig_module_info(RIG_SCALE);
    truncated.codeSize -= 3 * sizeof(uint32_t);
    rig_recipe good, bad;
    rig_prepare(&good, RIG_SCALE, 1);
    rig_prepare(&bad, RIG_SCALE, 1);
    OK(vkCreateShaderModule(rig.device, &truncated, NULL, &bad.info.stage.module));
    VkComputePipelineCreateInfo infos[] = {bad.info, good.info};
    VkPipeline pipelines[2];
    assert_int_equal(vkCreateComputePipelines(rig.device, NULL, 2, infos, NULL, pipelines),
                     VK_ERROR_UNKNOWN);
    rig_take_message("word ");
    assert_null(pipelines[0]);
    assert_non_null(pipelines[1]);
    vkDestroyPipeline(rig.device, pipelines[1], NULL);
    vkDestroyShaderModule(rig.device, bad.info.stage.module, NULL);

    infos[0] = good.info;
    infos[0].stage.pName = "absent";
    infos[0].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    assert_int_equal(vkCreateComputePipelines(rig.device, NULL, 2, infos, NULL, pipelines),
                     VK_ERROR_UNKNOWN);
    rig_take_message("absent");
    assert_null(pipelines[1]);
}

int main(void)
{
    const struct CMUnitTest valid[] = {
        RIG_TEST(the_subgroup_size_is_the_one_asked_for),
        RIG_TEST(scratch_memory_grows_behind_waiting_jobs),
        RIG_TEST(statistics_have_radvs_names),
        RIG_TEST(the_assembly_comes_whole_or_cut_short),
    };
    const struct CMUnitTest invalid[] = {RIG_TEST(a_bad_shader_fails_alone_and_says_why)};
    int failed = RIG_RUN(valid);
    return failed + cmocka_run_group_tests(invalid, rig_start_bare, rig_stop);
}
