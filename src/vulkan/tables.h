/* The tables that generate.py makes from the Vulkan registry. The generated header also declares
 * every entry point, as tvk_ and the command's name without its vendor, and has all features, and
 * all properties of later than Vulkan 1.0, in one flat structure each. */
#ifndef TVK_TABLES_H
#define TVK_TABLES_H

#include "tvk_generated.h"
#include "util/macros.h"

typedef struct tvk_extension_row {
    const char *name;
    uint32_t version;
    bool is_instance, needs_graphics;
} tvk_extension_row;

/* What a command's first parameter belongs to. */
typedef enum tvk_level {
    TVK_LEVEL_GLOBAL,
    TVK_LEVEL_INSTANCE,
    TVK_LEVEL_PHYSICAL_DEVICE,
    TVK_LEVEL_DEVICE,
} tvk_level;

typedef struct tvk_command_row {
    const char *name;
    PFN_vkVoidFunction function;
    tvk_level level;
    uint32_t version;            /* that has it in its core, or UINT32_MAX */
    tvk_extension extensions[2]; /* either of which provides it */
} tvk_command_row;

/* One member of a feature or property structure. */
typedef struct tvk_member_row {
    VkStructureType structure;
    uint16_t offset, flat_offset, size;
    const char *name;
} tvk_member_row;

extern const tvk_extension_row tvk_extensions[TVK_EXTENSION_END];
extern const tvk_command_row tvk_commands[]; /* sorted by name */
extern const size_t tvk_command_count;
extern const tvk_member_row tvk_features_members[], tvk_properties_members[]; /* end at no name */

#endif
