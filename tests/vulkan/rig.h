/* A small Vulkan application for the driver's tests. It reaches the driver through the loader, and
 * a message of the validation layer or the driver fails the test unless the test takes it. */
#ifndef VULKAN_RIG_H
#define VULKAN_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vulkan/vulkan.h>

#include "util/macros.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define OK(call) assert_int_equal(call, VK_SUCCESS)
#define EXTENSION(name) ((PFN_##name)vkGetDeviceProcAddr(rig.device, #name))
#define RIG_TEST(test) cmocka_unit_test_teardown(test, rig_clean)
#define RIG_RUN(tests) cmocka_run_group_tests(tests, rig_start, rig_stop)

enum { RIG_MAX_QUEUES = 4, RIG_GROUP = 64, RIG_BUFFER_WORDS = 1024 };

/* The files of shaders/. */
typedef enum rig_shader { RIG_SCALE, RIG_GRID, RIG_SCRATCH, RIG_GATHER, RIG_SHADERS } rig_shader;

typedef struct rig_state {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family, queue_count; /* of the queues */
    VkQueue queues[RIG_MAX_QUEUES];
    VkCommandPool pool;
    VkDescriptorSetLayout pushed_layout; /* one storage buffer */
    VkPipelineLayout layout;             /* that set and one word of push constants */
    VkShaderModule modules[RIG_SHADERS];
} rig_state;

extern rig_state rig;

void rig_open_instance(bool validate);
void rig_close_instance(void);

/* An instance and a device, with the validation layer or bare. */
int rig_start(void **state);
int rig_start_bare(void **state);
int rig_start_graphics(void **state); /* validated, with a queue that draws and presents */
int rig_stop(void **state);

/* Destroys what the functions below have made. */
int rig_clean(void **state);

/* Requires a message since the last call that contains `text`, and forgets them all. */
void rig_take_message(const char *text);
void rig_forget_messages(void);

typedef struct rig_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words;
} rig_buffer;

uint32_t rig_memory_type(uint32_t allowed, VkMemoryPropertyFlags properties);

/* RIG_BUFFER_WORDS mapped words for any use, each of which holds its index. */
rig_buffer rig_make_buffer(void);

/* Takes 0 in `info` for a 2D image with one level, layer and sample, and adds the transfer uses.
 * The commands bring it into the general layout. */
VkImage rig_make_image(VkCommandBuffer commands, VkImageCreateInfo info);

/* Also a barrier for everything. */
void rig_change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                       VkImageLayout from, VkImageLayout to);

VkShaderModuleCreateInfo rig_module_info(rig_shader shader);

/* `constant` is specialisation constant 0. It must not move. */
typedef struct rig_recipe {
    VkComputePipelineCreateInfo info;
    VkSpecializationInfo specialization;
    uint32_t constant;
} rig_recipe;

void rig_prepare(rig_recipe *recipe, rig_shader shader, uint32_t constant);
VkPipeline rig_build(const rig_recipe *recipe, VkPipelineCache cache);
VkPipeline rig_pipeline(rig_shader shader, uint32_t constant);

VkCommandBuffer rig_begin(void);
VkCommandBuffer rig_begin_in(VkCommandPool pool, VkCommandBufferLevel level);

/* Binds a pipeline of `rig.layout` and all that it reads. */
void rig_bind(VkCommandBuffer commands, VkPipeline pipeline, VkBuffer buffer, uint32_t pushed);

/* Orders everything before it with everything after it, the host included. */
void rig_barrier(VkCommandBuffer commands);

/* Binds, dispatches one group, and ends with that barrier. */
void rig_step(VkCommandBuffer commands, VkPipeline pipeline, VkBuffer buffer, uint32_t pushed);

/* Ends the commands, submits them and waits. */
void rig_run(VkCommandBuffer commands);

/* Requires the first group's words to be `index * factor + addend`, and the next to be untouched.
 */
void rig_expect_scaled(const uint32_t *words, uint32_t factor, uint32_t addend);

#endif
