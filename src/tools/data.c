#include "tools/data.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/half.h"

enum { MAX_DATA_BYTES = 1 << 30 };

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_hexadecimal(const char *text)
{
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

bool tool_parse_count(const char *text, uint64_t *count)
{
    text = skip_blanks(text);
    char *end;
    errno = 0;
    *count = strtoull(text, &end, is_hexadecimal(text) ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno && !*skip_blanks(end);
}

static double float_value(unsigned bytes, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {bits};
    return bytes == 2 ? util_half_to_double(bits) : bytes == 4 ? value.single : value.wide;
}

static bool parse_float(unsigned bytes, const char *text, uint64_t *bits)
{
    char *end;
    errno = 0;
    double wide = strtod(text, &end);
    bool is_finite = isfinite(wide) || errno == ERANGE;
    float single = strtof(text, NULL); /* rounds once, unlike a cast of `wide` */

    *bits = util_double_to_half(wide);
    if (bytes > 2)
        memcpy(bits, bytes == 4 ? (void *)&single : (void *)&wide, bytes);
    bool overflows = is_finite && isinf(float_value(bytes, *bits));
    return end != text && !*skip_blanks(end) && !overflows;
}

bool tool_parse_value(tool_type type, const char *text, uint64_t *bits)
{
    text = skip_blanks(text);
    uint64_t mask = bit_mask(8 * type.bytes);
    if (is_hexadecimal(text) && !strpbrk(text, "pP"))
        return tool_parse_count(text, bits) && *bits <= mask;
    if (type.kind == 'f')
        return parse_float(type.bytes, text, bits);

    bool is_negative = *text == '-';
    uint64_t magnitude, most = type.kind == 'i' ? mask / 2 + is_negative : is_negative ? 0 : mask;
    if (!tool_parse_count(text + (is_negative || *text == '+'), &magnitude) || magnitude > most)
        return false;
    *bits = (is_negative ? -magnitude : magnitude) & mask;
    return true;
}

/* Returns what follows the type's name, or NULL. */
static const char *parse_type(const char *text, tool_type *type)
{
    if (!*text || !strchr("iuf", *text) || !isdigit((unsigned char)text[1]))
        return NULL;
    char *end;
    unsigned long bits = strtoul(text + 1, &end, 10);
    *type = (tool_type){*text, bits / 8};
    return is_power_of_two(bits) && bits >= (*text == 'f' ? 16 : 8) && bits <= 64 ? end : NULL;
}

static void parse_values(util_arena *arena, const char *list, tool_data *data)
{
    char *rest = tool_format(arena, "%s", list);
    data->bytes = util_alloc(arena, (strlen(list) / 2 + 1) * data->type.bytes);
    while (rest) {
        const char *text = strsep(&rest, ",");
        uint64_t bits;
        if (!tool_parse_value(data->type, text, &bits)) {
            tool_wrong_call("'%s' is not a value of type %c%u", text, data->type.kind,
                            8 * data->type.bytes);
        }
        memcpy((char *)data->bytes + data->size, &bits, data->type.bytes);
        data->size += data->type.bytes;
    }
}

static void read_values(util_arena *arena, const char *path, tool_data *data)
{
    tool_bytes file = tool_read_file(arena, path);
    if (!file.size || file.size % data->type.bytes) {
        TOOL_FAIL(arena, "%s has %zu bytes, which is not one or more raw %c%u values", path,
                  file.size, data->type.kind, 8 * data->type.bytes);
    }
    data->bytes = (void *)file.data;
    data->size = file.size;
}

tool_data tool_parse_data(util_arena *arena, const char *text, char separator)
{
    tool_data data = {0};
    const char *rest = parse_type(skip_blanks(text), &data.type);
    if (!rest || (*rest != separator && *rest != '/')) {
        tool_wrong_call("'%s' is not like u32%c3,1,4, u32/16 or f32%c@file, with a type from i8 to "
                        "u64 or f16 to f64",
                        text, separator, separator);
    }

    if (*rest == '/') {
        uint64_t count;
        if (!tool_parse_count(rest + 1, &count) || !count ||
            count > MAX_DATA_BYTES / data.type.bytes)
            tool_wrong_call("'%s' needs a count of at least 1 and at most 1 GiB of values", text);
        data.size = count * data.type.bytes;
        data.bytes = util_alloc_zeroed(arena, data.size);
    } else if (rest[1] == '@') {
        read_values(arena, rest + 2, &data);
    } else {
        parse_values(arena, rest + 1, &data);
    }
    return data;
}

static uint64_t value_bits(const tool_data *data, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data->bytes + index * data->type.bytes, data->type.bytes);
    return bits;
}

long double tool_value(const tool_data *data, size_t index)
{
    uint64_t bits = value_bits(data, index);
    if (data->type.kind == 'f')
        return float_value(data->type.bytes, bits);
    return data->type.kind == 'i' ? (long double)sign_extend(bits, 8 * data->type.bytes) : bits;
}

const char *tool_value_text(const tool_data *data, size_t index, char text[TOOL_VALUE_TEXT_BYTES])
{
    enum { MAX_DIGITS = 17 };
    long double value = tool_value(data, index);
    if (isnan(value))
        return "nan";
    /* Up to 2^53 a double holds every integer. */
    if (data->type.kind != 'f' || (value == truncl(value) && fabsl(value) <= 0x1p53)) {
        snprintf(text, TOOL_VALUE_TEXT_BYTES, "%.0Lf", value);
        return text;
    }

    for (int digits = 1; digits <= MAX_DIGITS; digits++) {
        snprintf(text, TOOL_VALUE_TEXT_BYTES, "%.*Lg", digits, value);
        uint64_t parsed;
        if (parse_float(data->type.bytes, text, &parsed) && parsed == value_bits(data, index))
            break;
    }
    return text;
}

void tool_print_data(const char *label, const tool_data *data)
{
    char text[TOOL_VALUE_TEXT_BYTES];
    printf("%s:", label);
    for (size_t i = 0; i < data->size / data->type.bytes; i++)
        printf(" %s", tool_value_text(data, i, text));
    putchar('\n');
}
