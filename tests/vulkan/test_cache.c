/* Pipeline caches: what hits, what must miss, and data that is damaged or not ours. */
#include <string.h>

#include "rig.h"

enum { PIPELINES = 3, HEADER_BYTES = sizeof(VkPipelineCacheHeaderVersionOne) };

typedef struct saved {
    size_t size;
    unsigned char bytes[1 << 14];
} saved;

static VkPipelineCache open_cache(const void *data, size_t size)
{
    VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO), .initialDataSize = size,
                                      .pInitialData = data};
    VkPipelineCache cache;
    OK(vkCreatePipelineCache(rig.device, &info, NULL, &cache));
    return cache;
}

/* Holds RIG_SCALE with the factors from `first` to before `end`. */
static VkPipelineCache filled_cache(uint32_t first, uint32_t end)
{
    VkPipelineCache cache = open_cache(NULL, 0);
    for (uint32_t factor = first; factor < end; factor++) {
        rig_recipe recipe;
        rig_prepare(&recipe, RIG_SCALE, factor);
        rig_build(&recipe, cache);
    }
    return cache;
}

static saved save_and_close(VkPipelineCache cache)
{
    saved data = {sizeof data.bytes};
    OK(vkGetPipelineCacheData(rig.device, cache, &data.size, data.bytes));
    vkDestroyPipelineCache(rig.device, cache, NULL);
    return data;
}

static bool has(VkPipelineCache cache, rig_recipe *recipe)
{
    recipe->info.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    VkResult result =
        vkCreateComputePipelines(rig.device, cache, 1, &recipe->info, NULL, &pipeline);
    assert_int_equal(result, pipeline ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED);
    vkDestroyPipeline(rig.device, pipeline, NULL);
    return result == VK_SUCCESS;
}

static unsigned hits_in(const void *data, size_t size)
{
    VkPipelineCache cache = open_cache(data, size);
    unsigned hits = 0;
    for (uint32_t factor = 0; factor < PIPELINES; factor++) {
        rig_recipe recipe;
        rig_prepare(&recipe, RIG_SCALE, factor);
        hits += has(cache, &recipe);
    }
    vkDestroyPipelineCache(rig.device, cache, NULL);
    return hits;
}

/* Returns whether the feedback tells of a hit. */
static bool run_from(const saved *data, uint32_t factor)
{
    VkPipelineCache cache = open_cache(data->bytes, data->size);
    VkPipelineCreationFeedback whole, stage;
    VkPipelineCreationFeedbackCreateInfo feedback = {TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
                                                     NULL, &whole, 1, &stage};
    rig_recipe recipe;
    rig_prepare(&recipe, RIG_SCALE, factor);
    recipe.info.pNext = &feedback;
    VkPipeline pipeline = rig_build(&recipe, cache);
    vkDestroyPipelineCache(rig.device, cache, NULL);

    rig_buffer values = rig_make_buffer();
    VkCommandBuffer commands = rig_begin();
    rig_step(commands, pipeline, values.buffer, 7);
    rig_run(commands);
    rig_expect_scaled(values.words, factor, 7);
    assert_true(whole.flags & stage.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
    return whole.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
}

static void saved_pipelines_hit_and_run(void **state)
{
    saved data = save_and_close(filled_cache(0, PIPELINES));
    for (uint32_t factor = 0; factor <= PIPELINES; factor++)
        assert_int_equal(run_from(&data, factor), factor < PIPELINES);
}

static void whatever_changes_the_code_misses(void **state)
{
    VkPipelineCache cache = filled_cache(2, 3);
    rig_recipe recipe;
    rig_prepare(&recipe, RIG_SCALE, 2);
    assert_true(has(cache, &recipe));

    rig_prepare(&recipe, RIG_SCRATCH, 2);
    assert_false(has(cache, &recipe));

    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave32 = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), NULL, 32};
    rig_prepare(&recipe, RIG_SCALE, 2);
    recipe.info.stage.pNext = &wave32;
    assert_false(has(cache, &recipe));

    VkPipelineRobustnessCreateInfoEXT robust = {
        TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT),
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT};
    rig_prepare(&recipe, RIG_SCALE, 2);
    recipe.info.pNext = &robust;
    assert_false(has(cache, &recipe));

    VkDescriptorSetLayoutBinding dynamic = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 1,
                                                &dynamic};
    VkDescriptorSetLayout set;
    OK(vkCreateDescriptorSetLayout(rig.device, &set_info, NULL, &set));
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 4};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &set, 1, &range};
    rig_prepare(&recipe, RIG_SCALE, 2);
    OK(vkCreatePipelineLayout(rig.device, &layout, NULL, &recipe.info.layout));
    assert_false(has(cache, &recipe));
    vkDestroyPipelineLayout(rig.device, recipe.info.layout, NULL);
    vkDestroyDescriptorSetLayout(rig.device, set, NULL);
    vkDestroyPipelineCache(rig.device, cache, NULL);
}

/* The header names the vendor, the device and the driver's build. */
static void foreign_data_is_ignored(void **state)
{
    saved data = save_and_close(filled_cache(0, PIPELINES));
    assert_int_equal(hits_in(data.bytes, data.size), PIPELINES);
    for (size_t at = 0; at < HEADER_BYTES; at++) {
        data.bytes[at] ^= 1;
        assert_int_equal(hits_in(data.bytes, data.size), 0);
        data.bytes[at] ^= 1;
    }
    memset(data.bytes + HEADER_BYTES, 0xff, data.size - HEADER_BYTES);
    assert_false(run_from(&data, 2));
}

static void any_damaged_byte_is_noticed(void **state)
{
    saved data = save_and_close(filled_cache(1, 2));
    assert_int_equal(hits_in(data.bytes, data.size), 1);
    for (size_t at = HEADER_BYTES; at < data.size; at++) {
        data.bytes[at] ^= 1 << at % 8;
        assert_int_equal(hits_in(data.bytes, data.size), 0);
        data.bytes[at] ^= 1 << at % 8;
    }
    data.bytes[data.size - 1] ^= 1;
    assert_false(run_from(&data, 1));
}

static void truncated_data_keeps_its_whole_records(void **state)
{
    saved data = save_and_close(filled_cache(0, PIPELINES));
    assert_int_equal(hits_in(data.bytes, data.size - 1), PIPELINES - 1);
    unsigned before = 0;
    for (size_t size = 0; size < data.size; size += 13) {
        unsigned hits = hits_in(data.bytes, size);
        assert_in_range(hits, before, PIPELINES - 1);
        before = hits;
    }
}

static void a_short_buffer_gets_valid_data(void **state)
{
    VkPipelineCache cache = filled_cache(0, PIPELINES);
    saved data;
    OK(vkGetPipelineCacheData(rig.device, cache, &data.size, NULL));
    size_t room = --data.size;
    data.bytes[room] = 0xa5;
    assert_int_equal(vkGetPipelineCacheData(rig.device, cache, &data.size, data.bytes),
                     VK_INCOMPLETE);
    assert_int_equal(data.bytes[room], 0xa5);
    assert_int_equal(hits_in(data.bytes, data.size), PIPELINES - 1);

    data.size = HEADER_BYTES - 1;
    assert_int_equal(vkGetPipelineCacheData(rig.device, cache, &data.size, data.bytes),
                     VK_INCOMPLETE);
    assert_int_equal(data.size, 0);
    vkDestroyPipelineCache(rig.device, cache, NULL);
}

static void merging_gives_the_union(void **state)
{
    VkPipelineCache merged = filled_cache(0, 2), other = filled_cache(1, PIPELINES);
    OK(vkMergePipelineCaches(rig.device, merged, 1, &other));
    vkDestroyPipelineCache(rig.device, other, NULL);
    saved data = save_and_close(merged);
    assert_int_equal(hits_in(data.bytes, data.size), PIPELINES);
    assert_int_equal(data.size, save_and_close(filled_cache(0, PIPELINES)).size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(saved_pipelines_hit_and_run),
        RIG_TEST(whatever_changes_the_code_misses),
        RIG_TEST(foreign_data_is_ignored),
        RIG_TEST(any_damaged_byte_is_noticed),
        RIG_TEST(truncated_data_keeps_its_whole_records),
        RIG_TEST(a_short_buffer_gets_valid_data),
        RIG_TEST(merging_gives_the_union),
    };
    /* The validation layer objects to some of this data, and would parse each shader every time. */
    return cmocka_run_group_tests(tests, rig_start_bare, rig_stop);
}
