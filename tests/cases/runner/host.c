/* The instance, and the reading of the script. */
#include "host.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void host_quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    exit(status);
}

void host_check(const char *function, VkResult result)
{
    if (result < 0)
        host_quit(STATUS_FAILED, "%s returned %d", function, result);
}

size_t host_read_number(void)
{
    size_t number;
    if (scanf("%zu", &number) != 1)
        host_quit(STATUS_FAILED, "the script lacks a number");
    return number;
}

size_t host_slot(size_t index)
{
    if (index >= MAX_ITEMS)
        host_quit(STATUS_FAILED, "a case has at most %d items of one kind", MAX_ITEMS);
    return index;
}

static void obey_script(host *h, const char *blob_path)
{
    static const struct {
        const char *word;
        void (*function)(host *h);
    } commands[] = {
        {"device", host_make_device},   {"buffer", host_make_buffer}, {"image", host_make_image},
        {"bind", host_make_descriptor}, {"address", host_relocate},   {"spec", host_add_constant},
        {"dispatch", host_dispatch},
    };
    int file = open(blob_path, O_RDWR);
    h->blob = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (h->blob == MAP_FAILED)
        host_quit(STATUS_FAILED, "cannot map %s", blob_path);

    for (char word[16]; scanf("%15s", word) == 1;) {
        size_t i = 0;
        while (strcmp(word, commands[i].word) != 0) {
            if (++i == ARRAY_SIZE(commands))
                host_quit(STATUS_FAILED, "'%s' is not a command", word);
        }
        commands[i].function(h);
    }
    host_destroy_resources(h);
    vkDestroyDevice(h->device, NULL);
}

int main(int argc, char **argv)
{
    static host h;
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &application,
        .enabledLayerCount = argc > 2,
        .ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"},
    };
    VkInstance instance;
    uint32_t count = 1;
    CHECK(vkCreateInstance, &info, NULL, &instance);
    CHECK(vkEnumeratePhysicalDevices, instance, &count, &h.gpu);
    if (!count)
        host_quit(STATUS_FAILED, "no Vulkan device");

    if (argc < 2)
        host_print_device(&h);
    else
        obey_script(&h, argv[1]);
    vkDestroyInstance(instance, NULL);
    return 0;
}
