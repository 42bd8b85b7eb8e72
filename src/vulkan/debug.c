/* VK_EXT_debug_utils and VK_EXT_debug_report: the driver's messages and who hears them. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "vulkan/instance.h"

/* Either kind of callback; the create info of the other kind is zero. */
struct tvk_listener {
    tvk_listener *next;
    VkDebugUtilsMessengerCreateInfoEXT messenger;
    VkDebugReportCallbackCreateInfoEXT report;
};

static tvk_listener *add_listener(VkInstance instance, const VkAllocationCallbacks *allocator,
                                  tvk_listener contents)
{
    tvk_listener *listener = tvk_allocate(tvk_allocator(allocator, &instance->allocator),
                                          sizeof *listener, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (!listener)
        return NULL;
    pthread_mutex_lock(&instance->listener_lock);
    *listener = contents;
    listener->next = instance->listeners;
    instance->listeners = listener;
    pthread_mutex_unlock(&instance->listener_lock);
    return listener;
}

static void remove_listener(VkInstance instance, const VkAllocationCallbacks *allocator,
                            tvk_listener *listener)
{
    if (!listener)
        return;
    pthread_mutex_lock(&instance->listener_lock);
    tvk_listener **link = &instance->listeners;
    while (*link != listener)
        link = &(*link)->next;
    *link = listener->next;
    pthread_mutex_unlock(&instance->listener_lock);
    tvk_free(tvk_allocator(allocator, &instance->allocator), listener);
}

VkResult tvk_CreateDebugUtilsMessenger(VkInstance instance,
                                       const VkDebugUtilsMessengerCreateInfoEXT *info,
                                       const VkAllocationCallbacks *allocator,
                                       VkDebugUtilsMessengerEXT *out)
{
    *out = (void *)add_listener(instance, allocator, (tvk_listener){.messenger = *info});
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void tvk_DestroyDebugUtilsMessenger(VkInstance instance, VkDebugUtilsMessengerEXT messenger,
                                    const VkAllocationCallbacks *allocator)
{
    remove_listener(instance, allocator, (tvk_listener *)messenger);
}

VkResult tvk_CreateDebugReportCallback(VkInstance instance,
                                       const VkDebugReportCallbackCreateInfoEXT *info,
                                       const VkAllocationCallbacks *allocator,
                                       VkDebugReportCallbackEXT *out)
{
    *out = (void *)add_listener(instance, allocator, (tvk_listener){.report = *info});
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void tvk_DestroyDebugReportCallback(VkInstance instance, VkDebugReportCallbackEXT callback,
                                    const VkAllocationCallbacks *allocator)
{
    remove_listener(instance, allocator, (tvk_listener *)callback);
}

/* Returns whether the listener wanted the message. */
static bool deliver(const tvk_listener *listener, bool is_error, const char *text)
{
    VkDebugUtilsMessageSeverityFlagBitsEXT severity =
        is_error ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
                 : VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
    if (listener->messenger.messageSeverity & severity && listener->messenger.messageType & type) {
        VkDebugUtilsMessengerCallbackDataEXT data = {
            VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT, .pMessageIdName = "Tepui",
            .pMessage = text};
        listener->messenger.pfnUserCallback(severity, type, &data, listener->messenger.pUserData);
        return true;
    }
    VkDebugReportFlagsEXT flag =
        is_error ? VK_DEBUG_REPORT_ERROR_BIT_EXT : VK_DEBUG_REPORT_WARNING_BIT_EXT;
    if (listener->report.flags & flag)
        listener->report.pfnCallback(flag, VK_DEBUG_REPORT_OBJECT_TYPE_UNKNOWN_EXT, 0, 0, 0,
                                     "Tepui", text, listener->report.pUserData);
    return listener->report.flags & flag;
}

static PRINTF_LIKE(3, 0) void say(VkInstance instance, bool is_error, const char *format,
                                  va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    bool heard = false;
    pthread_mutex_lock(&instance->listener_lock);
    for (const tvk_listener *listener = instance->listeners; listener; listener = listener->next)
        heard |= deliver(listener, is_error, text);
    pthread_mutex_unlock(&instance->listener_lock);
    if ((is_error && !heard) || getenv("VK_LOADER_DEBUG"))
        fprintf(stderr, "%s | DRIVER: Tepui: %s\n", is_error ? "ERROR" : "WARNING", text);
}

void tvk_warn(VkInstance instance, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(instance, false, format, arguments);
    va_end(arguments);
}

void tvk_error(VkInstance instance, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(instance, true, format, arguments);
    va_end(arguments);
}

/* The loader itself passes an application's messages to the callbacks. Names, tags and labels are
 * for layers and capture tools; the driver's messages do not use them. */

void tvk_SubmitDebugUtilsMessage(VkInstance instance,
                                 VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                 VkDebugUtilsMessageTypeFlagsEXT types,
                                 const VkDebugUtilsMessengerCallbackDataEXT *data)
{
}

void tvk_DebugReportMessage(VkInstance instance, VkDebugReportFlagsEXT flags,
                            VkDebugReportObjectTypeEXT type, uint64_t object, size_t location,
                            int32_t code, const char *prefix, const char *message)
{
}

VkResult tvk_SetDebugUtilsObjectName(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    return VK_SUCCESS;
}

VkResult tvk_SetDebugUtilsObjectTag(VkDevice device, const VkDebugUtilsObjectTagInfoEXT *info)
{
    return VK_SUCCESS;
}

void tvk_QueueBeginDebugUtilsLabel(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

void tvk_QueueInsertDebugUtilsLabel(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

void tvk_QueueEndDebugUtilsLabel(VkQueue queue)
{
}

void tvk_CmdBeginDebugUtilsLabel(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}

void tvk_CmdInsertDebugUtilsLabel(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}

void tvk_CmdEndDebugUtilsLabel(VkCommandBuffer commands)
{
}
