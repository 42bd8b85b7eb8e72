/* What the files of the ELF reader and writer share. */
#ifndef AMD_ELF_INTERNAL_H
#define AMD_ELF_INTERNAL_H

#include "amd/elf/metadata.h"
#include "amd/elf/object.h"

#define AMD_SHADER_NOTE_OWNER "Tepui"
#define AMD_KERNEL_NOTE_OWNER "AMDGPU"
enum { AMD_SHADER_NOTE_TYPE = 1, AMD_KERNEL_NOTE_TYPE = 32, AMD_CODE_ALIGNMENT = 256 };

#define AMD_ELF_FAIL(arena, ...)                                                                   \
    util_fail((arena)->failure, TEPUI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/* Whether `size` bytes at `offset` lie within `limit` bytes. */
static inline bool amd_range_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

typedef struct amd_kernel_descriptor {
    uint32_t shared_bytes, scratch_bytes_per_lane, kernarg_bytes, reserved0;
    uint64_t entry_offset; /* from the descriptor; negative when the code comes first */
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, kernarg_preload;
    uint32_t reserved2;
} amd_kernel_descriptor;

static_assert(sizeof(amd_kernel_descriptor) == 64, "a kernel descriptor has 64 bytes");

/* ---- shader_note.c ---- */

void amd_pack_shader_note(amd_bytes *out, const tepui_result *shader);
const tepui_result *amd_read_shader_note(util_arena *arena, const amd_object *object,
                                         const amd_metadata *note);

/* ---- kernel_read.c ---- */

/* `descriptors` are the data symbols of the object. */
void amd_read_kernel_note(util_arena *arena, amd_object *object, const amd_metadata *note,
                          const amd_symbol *descriptors, uint32_t descriptor_count);

/* ---- kernel_write.c ---- */

void amd_pack_kernel_note(amd_bytes *out, const tepui_result *const *kernels, size_t count);

/* The entry offset is left for a relocation. */
amd_kernel_descriptor amd_describe_kernel(const tepui_result *result);

/* The name of the descriptor's symbol. */
const char *amd_descriptor_name(util_arena *arena, const tepui_result *result);

/* ---- dwarf.c ---- */

/* The last is only referred to. */
typedef enum amd_dwarf_section {
    AMD_DWARF_ABBREV,
    AMD_DWARF_INFO,
    AMD_DWARF_LINE,
    AMD_DWARF_TEXT
} amd_dwarf_section;

/* A field that a linker must relocate: 8 bytes if it points into the text, else 4. */
typedef struct amd_dwarf_reference {
    amd_dwarf_section place, target;
    uint64_t place_offset, target_offset;
} amd_dwarf_reference;

typedef struct amd_dwarf {
    amd_bytes sections[AMD_DWARF_TEXT];
    UTIL_VECTOR(amd_dwarf_reference) references;
} amd_dwarf;

/* `offsets` are those of the results in the text. False if none of them has lines. */
bool amd_make_dwarf(util_arena *arena, const tepui_result *const *results, const uint64_t *offsets,
                    size_t count, amd_dwarf *dwarf);

/* ---- relocate.c ---- */

/* The bytes that a relocation of this type writes; 0 if the type is not supported. */
unsigned amd_relocation_bytes(uint32_t type);

enum {
    AMD_RELOCATION_NONE = 0,
    AMD_RELOCATION_ABS64 = 3,
    AMD_RELOCATION_REL64 = 5,
    AMD_RELOCATION_ABS32 = 6,
    AMD_RELOCATION_RELATIVE64 = 13
};

#endif
