/* 2D images of four bytes a texel, and PNG files. */
#include <png.h>

#include "tools/run/launch.h"

enum { TEXEL_BYTES = 4 };

static const struct {
    const char *name;
    amd_format format;
} formats[] = {
    {"rgba8", AMD_FORMAT_8_8_8_8_UNORM},
    {"rgba8ui", AMD_FORMAT_8_8_8_8_UINT},
    {"srgb8", AMD_FORMAT_8_8_8_8_SRGB},
};

static tool_buffer blank_image(util_arena *arena, uint32_t width, uint32_t height)
{
    size_t size = (size_t)width * height * TEXEL_BYTES;
    return (tool_buffer){
        "", {{'u', 1}, util_alloc_zeroed(arena, size), size}, width, height, width * TEXEL_BYTES};
}

tool_buffer tool_read_png(util_arena *arena, const char *path)
{
    tool_bytes file = tool_read_file(arena, path);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, file.data, file.size))
        TOOL_FAIL(arena, "cannot read %s as PNG: %s", path, png.message);
    if (MAX(png.width, png.height) > AMD_MAX_IMAGE_SIZE) {
        png_image_free(&png);
        TOOL_FAIL(arena, "%s is over the limit of %u texels a side", path, AMD_MAX_IMAGE_SIZE);
    }

    /* Without the flag, libpng would take 16 bits a channel for linear light and convert it. */
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    tool_buffer image = blank_image(arena, png.width, png.height);
    if (!png_image_finish_read(&png, NULL, image.data.bytes, 0, NULL))
        TOOL_FAIL(arena, "cannot read %s as PNG: %s", path, png.message);
    return image;
}

void tool_write_png(util_arena *arena, const char *path, const tool_buffer *image)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = util_alloc(arena, size);
    if (!png_image_write_to_memory(&png, bytes, &size, false, image->data.bytes,
                                   (png_int_32)image->pitch_bytes, NULL))
        TOOL_FAIL(arena, "cannot write %s: %s", path, png.message);
    tool_write_file(arena, path, (tool_bytes){bytes, size});
}

static tool_buffer parse_image(util_arena *arena, const char *text, amd_format *format)
{
    size_t length = strcspn(text, ":/");
    *format = AMD_FORMAT_NONE;
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        if (strlen(formats[i].name) == length && strncmp(text, formats[i].name, length) == 0)
            *format = formats[i].format;
    }
    if (*format && strncmp(text + length, ":@", 2) == 0)
        return tool_read_png(arena, text + length + 2);

    char *second = tool_format(arena, "%s", text[length] == '/' ? text + length + 1 : "");
    const char *first = strsep(&second, "x");
    uint64_t width, height;
    if (!*format || !second || !tool_parse_count(first, &width) ||
        !tool_parse_count(second, &height) || !MIN(width, height) ||
        MAX(width, height) > AMD_MAX_IMAGE_SIZE) {
        tool_wrong_call(
            "'%s' is not like rgba8:@file.png or rgba8/640x480, with rgba8, rgba8ui or srgb8 "
            "and at most %u texels a side",
            text, AMD_MAX_IMAGE_SIZE);
    }
    return blank_image(arena, width, height);
}

amd_image_descriptor tool_add_image(tool_launch *launch, const char *label, const char *text)
{
    const amd_swizzle identity = {{AMD_X, AMD_Y, AMD_Z, AMD_W}};
    amd_image_view view = {.type = AMD_IMAGE_2D,
                           .format_swizzle = identity,
                           .swizzle = identity,
                           .level_count = 1,
                           .slice_count = 1};
    tool_buffer given = parse_image(launch->arena, text, &view.format);
    amd_image_layout layout = amd_linear_layout(TEXEL_BYTES, given.width, given.height, 1, 1);
    sim_allocation memory = tool_allocate(launch, layout.size_bytes, SIM_READABLE | SIM_WRITABLE);

    tool_buffer image = {label,
                         {given.data.type, memory.bytes, layout.size_bytes},
                         given.width,
                         given.height,
                         layout.levels[0].pitch_bytes};
    for (size_t y = 0; y < image.height; y++)
        memcpy((char *)memory.bytes + y * image.pitch_bytes,
               (char *)given.data.bytes + y * given.pitch_bytes, given.pitch_bytes);
    UTIL_PUSH(launch->arena, &launch->buffers, image);

    view.address = memory.address;
    view.layout = &layout;
    return amd_describe_image(launch->gpu, &view);
}
