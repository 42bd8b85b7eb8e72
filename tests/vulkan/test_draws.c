/* Draws into an 8 x 8 target, whose pixels are compared with pictures made of letters. */
#include <string.h>

#include "rig.h"

enum { SIDE = 8 };
enum { RED = 0x000000ff, GREEN = 0x0000ff00, BLUE = 0x00ff0000 };

typedef enum paint { FLAT, DERIVATIVES, COUNT_ODD_COLUMNS } paint;

typedef struct vertex {
    float x, y, z;
    uint32_t color;
} vertex;

typedef struct recipe {
    paint paint;
    VkCullModeFlags culled;
    bool adds, tests_depth;
} recipe;

static const uint32_t vertex_code[] = {
#include "plain.vert.inc"
};
static const uint32_t fragment_code[] = {
#include "paint.frag.inc"
};

static struct {
    VkCommandBuffer commands;
    VkImage image;
    VkImageView views[2];
    VkPipeline pipeline;
    rig_buffer counter;
} scene;

static VkShaderModule make_module(const uint32_t *code, size_t size_bytes)
{
    VkShaderModule module;
    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO), NULL, 0, size_bytes, code};
    OK(vkCreateShaderModule(rig.device, &info, NULL, &module));
    return module;
}

static VkPipeline make_pipeline(const recipe *wanted)
{
    VkSpecializationInfo paint_kind = {1, &(VkSpecializationMapEntry){0, 0, sizeof(paint)},
                                       sizeof(paint), &wanted->paint};
    VkPipelineShaderStageCreateInfo stages[] = {
        {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), NULL, 0, VK_SHADER_STAGE_VERTEX_BIT,
         make_module(vertex_code, sizeof vertex_code), "main"},
        {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), NULL, 0, VK_SHADER_STAGE_FRAGMENT_BIT,
         make_module(fragment_code, sizeof fragment_code), "main", &paint_kind},
    };
    VkVertexInputBindingDescription binding = {0, sizeof(vertex)};
    VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT},
        {1, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(vertex, color)}};
    VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0, 1, &binding, 2, attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), NULL, 0,
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, true};
    VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL, 0, 1,
        &(VkViewport){0, 0, SIDE, SIDE, 0, 1},     1};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .cullMode = wanted->culled, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                                                   NULL,
                                                   0,
                                                   wanted->tests_depth,
                                                   true,
                                                   VK_COMPARE_OP_LESS};
    VkPipelineColorBlendAttachmentState sum = {wanted->adds, VK_BLEND_FACTOR_ONE,
                                               VK_BLEND_FACTOR_ONE, .colorWriteMask = 15};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = 1, .pAttachments = &sum};
    VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0,
                                                1, &(VkDynamicState){VK_DYNAMIC_STATE_SCISSOR}};
    VkPipelineRenderingCreateInfo formats = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                             NULL,
                                             0,
                                             1,
                                             &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM},
                                             VK_FORMAT_D32_SFLOAT};
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         &formats,
                                         0,
                                         2,
                                         stages,
                                         &input,
                                         &assembly,
                                         NULL,
                                         &viewport,
                                         &raster,
                                         &samples,
                                         &depth,
                                         &blend,
                                         &dynamic,
                                         rig.layout};
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(rig.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (unsigned i = 0; i < ARRAY_SIZE(stages); i++)
        vkDestroyShaderModule(rig.device, stages[i].module, NULL);
    return pipeline;
}

static VkRenderingAttachmentInfo make_attachment(bool is_depth)
{
    VkFormat format = is_depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R8G8B8A8_UNORM;
    scene.image = rig_make_image(
        scene.commands,
        (VkImageCreateInfo){.format = format,
                            .extent = {SIDE, SIDE, 1},
                            .usage = is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                              : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
    VkImageViewCreateInfo view = {
        TYPE(IMAGE_VIEW_CREATE_INFO),
        NULL,
        0,
        scene.image,
        VK_IMAGE_VIEW_TYPE_2D,
        format,
        .subresourceRange = {is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1,
                             0, 1}};
    OK(vkCreateImageView(rig.device, &view, NULL, &scene.views[is_depth]));
    return (VkRenderingAttachmentInfo){TYPE(RENDERING_ATTACHMENT_INFO),
                                       NULL,
                                       scene.views[is_depth],
                                       VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .clearValue.depthStencil.depth = is_depth};
}

/* Begins to render on black, with everything bound. */
static VkCommandBuffer begin_scene(recipe wanted, const vertex *vertices, size_t size_bytes)
{
    VkCommandBuffer commands = scene.commands = rig_begin();
    VkRenderingAttachmentInfo depth = make_attachment(true);
    VkRenderingAttachmentInfo color = make_attachment(false);
    VkRect2D whole = {.extent = {SIDE, SIDE}};
    vkCmdBeginRendering(commands, &(VkRenderingInfo){TYPE(RENDERING_INFO), NULL, 0, whole, 1, 0, 1,
                                                     &color, &depth});

    scene.pipeline = make_pipeline(&wanted);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.pipeline);
    vkCmdSetScissor(commands, 0, 1, &whole);
    rig_buffer buffer = rig_make_buffer();
    memcpy(buffer.words, vertices, size_bytes);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer.buffer, &(VkDeviceSize){0});

    scene.counter = rig_make_buffer();
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){scene.counter.buffer, 0, VK_WHOLE_SIZE}};
    EXTENSION(vkCmdPushDescriptorSetKHR)
    (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig.layout, 0, 1, &write);
    return commands;
}

/* `picture` has the first rows, and the rest are black. Its letters are black, red, green, yellow
 * and blue. */
static void expect_picture(const char *picture)
{
    vkCmdEndRendering(scene.commands);
    rig_barrier(scene.commands);
    rig_buffer pixels = rig_make_buffer();
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {SIDE, SIDE, 1}};
    vkCmdCopyImageToBuffer(scene.commands, scene.image, VK_IMAGE_LAYOUT_GENERAL, pixels.buffer, 1,
                           &all);
    rig_barrier(scene.commands);
    rig_run(scene.commands);
    vkDestroyPipeline(rig.device, scene.pipeline, NULL);
    for (unsigned i = 0; i < ARRAY_SIZE(scene.views); i++)
        vkDestroyImageView(rig.device, scene.views[i], NULL);

    static const uint32_t colors[] = {0, RED, GREEN, RED | GREEN, BLUE};
    char seen[SIDE * SIDE + 1] = "", expected[SIDE * SIDE + 1] = "";
    memset(seen, '!', sizeof seen - 1);
    memset(expected, '.', sizeof expected - 1);
    for (size_t i = 0; i < sizeof seen - 1; i++) {
        for (unsigned kind = 0; kind < ARRAY_SIZE(colors); kind++)
            if (pixels.words[i] == colors[kind])
                seen[i] = ".rgyb"[kind];
        if (i < strlen(picture))
            expected[i] = picture[i];
    }
    assert_string_equal(seen, expected);
}

/* The strip of a rectangle, clockwise on the screen. */
#define BOX(left, top, right, bottom, z, color)                                                    \
    {left, top, z, color}, {right, top, z, color}, {left, bottom, z, color},                       \
    {                                                                                              \
        right, bottom, z, color                                                                    \
    }

static void a_shared_edge_is_drawn_once(void **state)
{
    const vertex box[] = {BOX(1, 0, 4, 3, 0, RED)};
    VkQueryPool pool;
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO), NULL, 0, VK_QUERY_TYPE_OCCLUSION,
                                  1};
    OK(vkCreateQueryPool(rig.device, &info, NULL, &pool));
    vkResetQueryPool(rig.device, pool, 0, 1);
    VkCommandBuffer commands = begin_scene((recipe){FLAT}, box, sizeof box);
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdDraw(commands, 4, 1, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
    expect_picture(".rrr...."
                   ".rrr...."
                   ".rrr....");
    uint32_t samples;
    OK(vkGetQueryPoolResults(rig.device, pool, 0, 1, sizeof samples, &samples, sizeof samples, 0));
    assert_int_equal(samples, 9);
    vkDestroyQueryPool(rig.device, pool, NULL);
}

static void the_nearest_fragment_wins(void **state)
{
    const vertex boxes[] = {BOX(2, 0, 5, 1, 0.5F, RED), BOX(0, 0, 8, 1, 0.75F, GREEN),
                            BOX(4, 0, 6, 1, 0.25F, BLUE)};
    VkCommandBuffer commands = begin_scene((recipe){.tests_depth = true}, boxes, sizeof boxes);
    for (uint32_t i = 0; i < 3; i++)
        vkCmdDraw(commands, 4, 1, 4 * i, 0);
    expect_picture("ggrrbbgg");
}

static void blending_keeps_to_the_scissor(void **state)
{
    const vertex boxes[] = {BOX(0, 0, 5, 1, 0, RED), BOX(0, 0, 8, 8, 0, GREEN)};
    VkCommandBuffer commands = begin_scene((recipe){.adds = true}, boxes, sizeof boxes);
    vkCmdDraw(commands, 4, 1, 0, 0);
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){{3, 0}, {4, 2}});
    vkCmdDraw(commands, 4, 1, 4, 0);
    expect_picture("rrryygg."
                   "...gggg.");
}

static void back_faces_are_culled(void **state)
{
    const vertex boxes[] = {BOX(0, 0, 4, 1, 0, RED), BOX(8, 0, 4, 1, 0, GREEN)};
    VkCommandBuffer commands =
        begin_scene((recipe){.culled = VK_CULL_MODE_BACK_BIT}, boxes, sizeof boxes);
    vkCmdDraw(commands, 4, 1, 0, 0);
    vkCmdDraw(commands, 4, 1, 4, 0);
    expect_picture("....gggg");
}

static void an_indirect_draw_restarts_strips_for_each_instance(void **state)
{
    const vertex boxes[] = {{0}, BOX(0, 0, 1, 1, 0, RED), BOX(1, 1, 2, 2, 0, BLUE)};
    const uint16_t indices[] = {9, 9, 0, 1, 2, 3, UINT16_MAX, 4, 5, 6, 7};
    const VkDrawIndexedIndirectCommand draw = {
        .indexCount = 9, .instanceCount = 3, .firstIndex = 2, .vertexOffset = 1};
    rig_buffer index_buffer = rig_make_buffer(), arguments = rig_make_buffer();
    memcpy(index_buffer.words, indices, sizeof indices);
    memcpy(arguments.words, &draw, sizeof draw);
    VkCommandBuffer commands = begin_scene((recipe){FLAT}, boxes, sizeof boxes);
    vkCmdBindIndexBuffer(commands, index_buffer.buffer, 0, VK_INDEX_TYPE_UINT16);
    vkCmdDrawIndexedIndirect(commands, arguments.buffer, 0, 1, sizeof draw);
    expect_picture("r.r.r..."
                   ".b.b.b..");
}

/* Every quad here has helper lanes. */
static void derivatives_hold_in_divergent_code(void **state)
{
    const vertex box[] = {BOX(1, 1, 7, 2, 0, 0)};
    vkCmdDraw(begin_scene((recipe){DERIVATIVES}, box, sizeof box), 4, 1, 0, 0);
    expect_picture("........"
                   ".yyyyyy.");
}

static void helper_lanes_do_no_atomics(void **state)
{
    const vertex box[] = {BOX(0, 0, 6, 3, 0, 0)};
    vkCmdDraw(begin_scene((recipe){COUNT_ODD_COLUMNS}, box, sizeof box), 4, 1, 0, 0);
    expect_picture(".r.r.r.."
                   ".r.r.r.."
                   ".r.r.r..");
    assert_int_equal(scene.counter.words[0], 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_shared_edge_is_drawn_once),
        RIG_TEST(the_nearest_fragment_wins),
        RIG_TEST(blending_keeps_to_the_scissor),
        RIG_TEST(back_faces_are_culled),
        RIG_TEST(an_indirect_draw_restarts_strips_for_each_instance),
        RIG_TEST(derivatives_hold_in_divergent_code),
        RIG_TEST(helper_lanes_do_no_atomics),
    };
    return cmocka_run_group_tests(tests, rig_start_graphics, rig_stop);
}
