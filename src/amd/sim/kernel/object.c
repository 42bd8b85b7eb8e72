#include "amd/sim/kernel/object.h"

#include <stdio.h>
#include <stdlib.h>

static void *require(void *memory)
{
    if (!memory) {
        fputs("tepui-sim: out of host memory\n", stderr);
        abort();
    }
    return memory;
}

void *sim_allocate(size_t count, size_t size)
{
    return require(calloc(MAX(count, 1), size));
}

void *sim_reallocate(void *items, size_t count, size_t size)
{
    return require(reallocarray(items, MAX(count, 1), size));
}

void *sim_object_create(size_t size, void (*finish)(void *object))
{
    sim_object *object = sim_allocate(1, size);
    *object = (sim_object){1, finish};
    return object;
}

void *sim_retain(void *object)
{
    ((sim_object *)object)->references++;
    return object;
}

void sim_release(void *object)
{
    sim_object *header = object;
    if (!header || --header->references)
        return;
    if (header->finish)
        header->finish(object);
    free(object);
}

uint32_t sim_handle_add(sim_handles *handles, void *object)
{
    uint32_t index = handles->first_free;
    while (index < handles->count && handles->objects[index])
        index++;
    if (index == handles->capacity) {
        handles->capacity = 2 * handles->capacity + 8;
        handles->objects = sim_reallocate(handles->objects, handles->capacity, sizeof(void *));
    }
    handles->objects[index] = object;
    handles->count = MAX(handles->count, index + 1);
    handles->first_free = index + 1;
    return index + 1;
}

void *sim_handle_find(const sim_handles *handles, uint32_t handle)
{
    return handle && handle <= handles->count ? handles->objects[handle - 1] : NULL;
}

bool sim_handle_remove(sim_handles *handles, uint32_t handle)
{
    void *object = sim_handle_find(handles, handle);
    if (!object)
        return false;
    handles->objects[handle - 1] = NULL;
    handles->first_free = MIN(handles->first_free, handle - 1);
    sim_release(object);
    return true;
}

void sim_handles_free(sim_handles *handles)
{
    for (uint32_t i = 0; i < handles->count; i++)
        sim_release(handles->objects[i]);
    free(handles->objects);
}
