/* Which cards the driver lists, and what it says of the others. Two of libdrm's functions are
 * replaced here, to make the simulated card look like a real or an unknown one. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "rig.h"

#define VISIBLE __attribute__((visibility("default")))

static bool looks_real, looks_unknown;

/* The driver has loaded the library, out of the reach of RTLD_NEXT. */
static void *original(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    void *function = dlsym(handle, name);
    dlclose(handle);
    return function;
}

VISIBLE drmVersion *drmGetVersion(int fd)
{
    __typeof__(drmGetVersion) *next = original("libdrm.so.2", "drmGetVersion");
    drmVersion *version = next(fd);
    if (version && looks_real)
        memcpy(version->desc, "AMD GPU", sizeof "AMD GPU");
    return version;
}

VISIBLE int amdgpu_query_info(amdgpu_device_handle device, unsigned id, unsigned size, void *value)
{
    __typeof__(amdgpu_query_info) *next = original("libdrm_amdgpu.so.1", "amdgpu_query_info");
    int error = next(device, id, size, value);
    if (id == AMDGPU_INFO_DEV_INFO && looks_unknown)
        ((struct drm_amdgpu_info_device *)value)->family = AMDGPU_FAMILY_AI;
    return error;
}

/* Opens an instance, and returns the name of its device or "". */
static const char *listed_name(void)
{
    static VkPhysicalDeviceProperties properties;
    rig_open_instance(false);
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(rig.instance, &count, &rig.physical) != VK_SUCCESS || !count)
        return "";
    vkGetPhysicalDeviceProperties(rig.physical, &properties);
    return properties.deviceName;
}

static int restore(void **state)
{
    looks_real = looks_unknown = false;
    unsetenv("TEPUI_REAL_GPU");
    rig_close_instance();
    return 0;
}

static void the_simulated_card_is_listed_as_such(void **state)
{
    const char *name = listed_name();
    assert_non_null(strstr(name, "Tepui"));
    assert_non_null(strstr(name, "simulated"));
}

static void a_real_card_is_not_listed(void **state)
{
    looks_real = true;
    setenv("TEPUI_REAL_GPU", "0", true);
    assert_string_equal(listed_name(), "");
    rig_take_message("set TEPUI_REAL_GPU=1");
}

static void a_real_card_is_listed_on_request(void **state)
{
    looks_real = true;
    setenv("TEPUI_REAL_GPU", "1", true);
    const char *name = listed_name();
    assert_non_null(strstr(name, "Tepui"));
    assert_null(strstr(name, "simulated"));
}

static void an_unknown_chip_is_passed_over(void **state)
{
    looks_unknown = true;
    assert_string_equal(listed_name(), "");
    rig_take_message("does not compile for its chip");
}

static void a_missing_feature_is_named(void **state)
{
    assert_string_not_equal(listed_name(), "");
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){0}};
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.sparseBinding = true}};
    VkDevice device;
    assert_int_equal(vkCreateDevice(rig.physical, &info, NULL, &device),
                     VK_ERROR_FEATURE_NOT_PRESENT);
    rig_take_message("sparseBinding");
}

/* llama.cpp picks its shaders by these, so a change makes benchmarks against RADV unequal. */
static void inference_features_are_offered(void **state)
{
    assert_string_not_equal(listed_name(), "");
    VkPhysicalDeviceVulkan11Features of_1_1 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES)};
    VkPhysicalDeviceVulkan12Features of_1_2 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &of_1_1};
    VkPhysicalDeviceVulkan13Features of_1_3 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &of_1_2};
    vkGetPhysicalDeviceFeatures2(
        rig.physical, &(VkPhysicalDeviceFeatures2){TYPE(PHYSICAL_DEVICE_FEATURES_2), &of_1_3});
    assert_true(of_1_1.storageBuffer16BitAccess && of_1_2.storageBuffer8BitAccess);
    assert_true(of_1_2.shaderFloat16 && of_1_2.shaderInt8 && of_1_2.bufferDeviceAddress);
    assert_true(of_1_3.shaderIntegerDotProduct && of_1_3.computeFullSubgroups);

    VkPhysicalDeviceVulkan13Properties limits = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)};
    VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &limits};
    vkGetPhysicalDeviceProperties2(rig.physical, &all);
    assert_true(limits.integerDotProduct4x8BitPackedSignedAccelerated);
    assert_int_equal(limits.minSubgroupSize, 32);
    assert_int_equal(limits.maxSubgroupSize, 64);
    assert_int_equal(all.properties.limits.maxComputeSharedMemorySize, 65536);
}

static void a_second_family_computes_beside_the_first(void **state)
{
    assert_string_not_equal(listed_name(), "");
    VkQueueFamilyProperties families[3];
    uint32_t count = ARRAY_SIZE(families);
    vkGetPhysicalDeviceQueueFamilyProperties(rig.physical, &count, families);
    assert_int_equal(count, 2);
    assert_int_equal(families[1].queueFlags, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT);
    assert_int_not_equal(families[1].queueCount, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_simulated_card_is_listed_as_such, restore),
        cmocka_unit_test_teardown(a_real_card_is_not_listed, restore),
        cmocka_unit_test_teardown(a_real_card_is_listed_on_request, restore),
        cmocka_unit_test_teardown(an_unknown_chip_is_passed_over, restore),
        cmocka_unit_test_teardown(a_missing_feature_is_named, restore),
        cmocka_unit_test_teardown(a_second_family_computes_beside_the_first, restore),
        cmocka_unit_test_teardown(inference_features_are_offered, restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
