/* Descriptor sets, as seen by shaders/gather.comp: a row of its output is a word of the uniform
 * block, a word of each of two storage buffers, and the length of the second. */
#include "rig.h"

#define WORDS(count) ((count) * sizeof(uint32_t))

enum { BLOCK = 0, SOURCES = 2, POOL_SETS = 4 };

static struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkCommandBuffer commands;
    rig_buffer data, rows;
    uint32_t row;
} scene;

static void set_up(VkDescriptorType block, VkDescriptorType sources, bool update_after_bind)
{
    bool is_inline = block == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    VkDescriptorSetLayoutBinding bindings[] = {
        {SOURCES, sources, 2, VK_SHADER_STAGE_COMPUTE_BIT},
        {BLOCK, block, is_inline ? 16 : 1, VK_SHADER_STAGE_COMPUTE_BIT},
    };
    const VkDescriptorBindingFlags flags[] = {VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT, 0};
    VkDescriptorSetLayoutBindingFlagsCreateInfo late = {
        TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), NULL, 2, flags};
    VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 2,
                                           bindings};
    VkDescriptorPoolSize sizes[] = {{sources, 2 * POOL_SETS},
                                    {block, bindings[1].descriptorCount * POOL_SETS}};
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
        TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO), NULL, POOL_SETS};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                       &blocks,
                                       VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                       POOL_SETS,
                                       2,
                                       sizes};
    if (update_after_bind) {
        set.pNext = &late;
        set.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
        pool.flags |= VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    }
    OK(vkCreateDescriptorSetLayout(rig.device, &set, NULL, &scene.set_layout));
    OK(vkCreateDescriptorPool(rig.device, &pool, NULL, &scene.pool));
    VkDescriptorSetLayout sets[] = {rig.pushed_layout, scene.set_layout};
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, WORDS(1)};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 2, sets, 1, &range};
    OK(vkCreatePipelineLayout(rig.device, &layout, NULL, &scene.layout));

    rig_recipe recipe;
    rig_prepare(&recipe, RIG_GATHER, 0);
    recipe.info.layout = scene.layout;
    scene.data = rig_make_buffer();
    scene.rows = rig_make_buffer();
    scene.row = 0;
    scene.commands = rig_begin();
    rig_bind(scene.commands, rig_build(&recipe, VK_NULL_HANDLE), scene.rows.buffer, 0);
}

static int tear_down(void **state)
{
    vkDestroyDescriptorPool(rig.device, scene.pool, NULL);
    vkDestroyPipelineLayout(rig.device, scene.layout, NULL);
    vkDestroyDescriptorSetLayout(rig.device, scene.set_layout, NULL);
    return rig_clean(state);
}

static VkDescriptorSet new_set(void)
{
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, scene.pool, 1,
                                        &scene.set_layout};
    VkDescriptorSet set;
    OK(vkAllocateDescriptorSets(rig.device, &info, &set));
    return set;
}

static VkDescriptorBufferInfo words_at(uint32_t first, uint32_t count)
{
    return (VkDescriptorBufferInfo){scene.data.buffer, WORDS(first), WORDS(count)};
}

/* The block gets `buffers[0]`, and the sources the other two. */
static void write_set(VkDescriptorSet set, VkDescriptorType block, VkDescriptorType sources,
                      const VkDescriptorBufferInfo *buffers)
{
    VkWriteDescriptorSet writes[] = {
        {TYPE(WRITE_DESCRIPTOR_SET), NULL, set, BLOCK, 0, 1, block, NULL, buffers},
        {TYPE(WRITE_DESCRIPTOR_SET), NULL, set, SOURCES, 0, 2, sources, NULL, buffers + 1},
    };
    vkUpdateDescriptorSets(rig.device, 2, writes, 0, NULL);
}

static void gather(VkDescriptorSet set, uint32_t offset_count, const uint32_t *offsets)
{
    vkCmdBindDescriptorSets(scene.commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 1, 1,
                            &set, offset_count, offsets);
    vkCmdPushConstants(scene.commands, scene.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, WORDS(1),
                       &scene.row);
    vkCmdDispatch(scene.commands, 1, 1, 1);
    scene.row++;
}

static void expect_rows(const uint32_t *expected)
{
    rig_run(scene.commands);
    assert_memory_equal(scene.rows.words, expected, WORDS(4 * scene.row));
}

#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

static void dynamic_offsets_go_by_binding_number(void **state)
{
    const VkDescriptorType block = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                           sources = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    set_up(block, sources, false);
    VkDescriptorSet set = new_set();
    write_set(set, block, sources,
              (VkDescriptorBufferInfo[]){words_at(100, 1), words_at(200, 2), words_at(300, 9)});
    gather(set, 3, (uint32_t[]){WORDS(1), WORDS(2), WORDS(3)});
    gather(set, 3, (uint32_t[]){WORDS(30), 0, WORDS(10)});
    expect_rows((uint32_t[]){101, 202, 304, 9, 130, 200, 311, 9});
}

static void a_template_writes_and_a_copy_follows(void **state)
{
    const VkDescriptorType block = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    set_up(block, STORAGE, false);
    struct contents {
        uint32_t unused, block[4];
        struct {
            VkDescriptorBufferInfo buffer;
            uint64_t gap;
        } sources[2];
    } contents = {1, {77}, {{words_at(10, 2)}, {words_at(20, 5)}}};
    const VkDescriptorUpdateTemplateEntry entries[] = {
        {BLOCK, 0, sizeof contents.block, block, offsetof(struct contents, block)},
        {SOURCES, 0, 2, STORAGE, offsetof(struct contents, sources), sizeof *contents.sources},
    };
    VkDescriptorUpdateTemplateCreateInfo info = {
        TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), .descriptorUpdateEntryCount = 2,
        .pDescriptorUpdateEntries = entries, .descriptorSetLayout = scene.set_layout};
    VkDescriptorUpdateTemplate update;
    OK(vkCreateDescriptorUpdateTemplate(rig.device, &info, NULL, &update));
    VkDescriptorSet first = new_set(), second = new_set();
    vkUpdateDescriptorSetWithTemplate(rig.device, first, update, &contents);
    vkDestroyDescriptorUpdateTemplate(rig.device, update, NULL);

    const VkCopyDescriptorSet copies[] = {
        {TYPE(COPY_DESCRIPTOR_SET), NULL, first, BLOCK, 0, second, BLOCK, 0, 16},
        {TYPE(COPY_DESCRIPTOR_SET), NULL, first, SOURCES, 0, second, SOURCES, 1, 1},
        {TYPE(COPY_DESCRIPTOR_SET), NULL, first, SOURCES, 1, second, SOURCES, 0, 1},
    };
    vkUpdateDescriptorSets(rig.device, 0, NULL, ARRAY_SIZE(copies), copies);
    gather(first, 0, NULL);
    gather(second, 0, NULL);
    expect_rows((uint32_t[]){77, 10, 21, 5, 77, 20, 11, 2});
}

static void null_descriptors_read_zero(void **state)
{
    set_up(UNIFORM, STORAGE, false);
    VkDescriptorSet set = new_set();
    const VkDescriptorBufferInfo null = {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    write_set(set, UNIFORM, STORAGE, (VkDescriptorBufferInfo[]){null, words_at(5, 1), null});
    gather(set, 0, NULL);
    expect_rows((uint32_t[]){0, 5, 0, 0});
}

static void a_set_may_change_after_it_is_bound(void **state)
{
    set_up(UNIFORM, STORAGE, true);
    VkDescriptorSet set = new_set();
    write_set(set, UNIFORM, STORAGE,
              (VkDescriptorBufferInfo[]){words_at(1, 1), words_at(2, 2), words_at(3, 3)});
    gather(set, 0, NULL);
    VkDescriptorBufferInfo later = words_at(40, 4);
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), NULL, set, SOURCES, 1, 1, STORAGE, NULL, &later};
    vkUpdateDescriptorSets(rig.device, 1, &write, 0, NULL);
    expect_rows((uint32_t[]){1, 2, 41, 4});
}

static void a_freed_set_makes_room_and_spares_its_neighbours(void **state)
{
    set_up(UNIFORM, STORAGE, false);
    VkDescriptorSet sets[POOL_SETS];
    for (uint32_t i = 0; i < POOL_SETS + 20; i++) {
        uint32_t slot = i < POOL_SETS ? i : 1 + i % 2;
        if (i >= POOL_SETS)
            OK(vkFreeDescriptorSets(rig.device, scene.pool, 1, &sets[slot]));
        sets[slot] = new_set();
        write_set(sets[slot], UNIFORM, STORAGE,
                  (VkDescriptorBufferInfo[]){words_at(i, 1), words_at(i, 1), words_at(i, 2)});
    }
    for (uint32_t i = 0; i < POOL_SETS; i++)
        gather(sets[i], 0, NULL);
    expect_rows((uint32_t[]){0, 0, 1, 2, 22, 22, 23, 2, 23, 23, 24, 2, 3, 3, 4, 2});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(dynamic_offsets_go_by_binding_number, tear_down),
        cmocka_unit_test_teardown(a_template_writes_and_a_copy_follows, tear_down),
        cmocka_unit_test_teardown(null_descriptors_read_zero, tear_down),
        cmocka_unit_test_teardown(a_set_may_change_after_it_is_bound, tear_down),
        cmocka_unit_test_teardown(a_freed_set_makes_room_and_spares_its_neighbours, tear_down),
    };
    return RIG_RUN(tests);
}
