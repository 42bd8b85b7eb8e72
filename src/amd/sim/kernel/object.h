/* Counted objects and tables of handles to them. The kernel's lock guards both. */
#ifndef SIM_OBJECT_H
#define SIM_OBJECT_H

#include "util/macros.h"

/* The first member of every counted object. */
typedef struct sim_object {
    unsigned references;
    void (*finish)(void *object); /* lets go of what the object holds; may be NULL */
} sim_object;

/* A handle is an index plus one. Zero is the empty table. */
typedef struct sim_handles {
    void **objects;
    uint32_t count, capacity, first_free;
} sim_handles;

/* For bookkeeping, which is small: these end the process if the host has no room. */
void *sim_allocate(size_t count, size_t size);
void *sim_reallocate(void *items, size_t count, size_t size);

/* Zeroed, with one reference. */
void *sim_object_create(size_t size, void (*finish)(void *object));
void *sim_retain(void *object);
void sim_release(void *object); /* may be NULL */

/* Takes over a reference. The handle is the lowest free one. */
uint32_t sim_handle_add(sim_handles *handles, void *object);

/* NULL, or false, if there is no such handle. */
void *sim_handle_find(const sim_handles *handles, uint32_t handle);
bool sim_handle_remove(sim_handles *handles, uint32_t handle);

void sim_handles_free(sim_handles *handles);

#endif
