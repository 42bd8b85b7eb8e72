/* Loading an object at an address. The reader has checked every relocation's type and place. */
#include "amd/elf/internal.h"

typedef struct relocation_rule {
    uint8_t bytes;
    uint8_t shift;
    bool is_relative; /* to the place that it writes */
} relocation_rule;

/* By R_AMDGPU_* number. Those that are left out need a global offset table. */
static const relocation_rule rules[] = {
    [1] = {4, 0, false},  /* ABS32_LO */
    [2] = {4, 32, false}, /* ABS32_HI */
    [AMD_RELOCATION_ABS64] = {8, 0, false},
    [4] = {4, 0, true}, /* REL32 */
    [AMD_RELOCATION_REL64] = {8, 0, true},
    [10] = {4, 0, true},  /* REL32_LO */
    [11] = {4, 32, true}, /* REL32_HI */
    [AMD_RELOCATION_RELATIVE64] = {8, 0, false},
};

unsigned amd_relocation_bytes(uint32_t type)
{
    return type < ARRAY_SIZE(rules) ? rules[type].bytes : 0;
}

void amd_object_load(const amd_object *object, void *memory, uint64_t address)
{
    memcpy(memory, object->image, object->image_bytes);
    for (uint32_t i = 0; i < object->relocations.count; i++) {
        const amd_relocation *relocation = &object->relocations.items[i];
        const relocation_rule *rule = &rules[relocation->type];
        uint64_t value = relocation->target + (rule->is_relative ? -relocation->offset : address);
        value >>= rule->shift;
        memcpy((uint8_t *)memory + relocation->offset, &value, rule->bytes);
    }
}
