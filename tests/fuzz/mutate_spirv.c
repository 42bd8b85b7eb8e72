/* Mutates a module by whole instructions and operands. Changing bytes alone seldom gets a module
 * past the parser, so it would leave the rest of the compiler untried. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"
#include "util/macros.h"

enum { HEADER_WORDS = 5, MAX_INSTRUCTIONS = 1 << 14, NEAR = 12 };

typedef struct module {
    uint32_t *words;
    size_t count, capacity;
    uint32_t starts[MAX_INSTRUCTIONS];
    uint32_t instructions;
    unsigned seed;
} module;

static uint32_t below(module *m, uint32_t limit)
{
    return (uint32_t)rand_r(&m->seed) % limit;
}

static uint32_t length_at(const module *m, uint32_t start)
{
    return m->words[start] >> SpvWordCountShift;
}

/* Stops at the first instruction that does not fit. */
static void find_instructions(module *m)
{
    for (uint32_t at = HEADER_WORDS; at < m->count && m->instructions < MAX_INSTRUCTIONS;
         at += length_at(m, at)) {
        if (!length_at(m, at) || at + length_at(m, at) > m->count)
            break;
        m->starts[m->instructions++] = at;
    }
}

/* Another instruction: half the time a near one, whose ids are likelier to be in scope. */
static uint32_t pick_peer(module *m, uint32_t index)
{
    uint32_t back = below(m, 2) ? below(m, NEAR) : below(m, m->instructions);
    return m->starts[(index + m->instructions * NEAR - back) % m->instructions];
}

/* One of the same length, or failing that any. */
static uint32_t pick_alike(module *m, uint32_t index)
{
    uint32_t peer = pick_peer(m, index);
    for (unsigned i = 0; i < NEAR && length_at(m, peer) != length_at(m, m->starts[index]); i++)
        peer = pick_peer(m, index);
    return peer;
}

static void insert_copy(module *m, uint32_t at, uint32_t source)
{
    uint32_t length = length_at(m, source);
    if (m->count + length > m->capacity)
        return;
    memmove(m->words + at + length, m->words + at, (m->count - at) * sizeof(uint32_t));
    memmove(m->words + at, m->words + source + (source >= at ? length : 0),
            length * sizeof(uint32_t));
    m->count += length;
}

static void erase(module *m, uint32_t at, uint32_t length)
{
    m->count -= length;
    memmove(m->words + at, m->words + at + length, (m->count - at) * sizeof(uint32_t));
}

static void mutate(module *m)
{
    static const uint32_t edges[] = {0, 1, 2, 3, 8, 16, 31, 32, 64, 1025, 65536, INT32_MAX, -1u};
    uint32_t index = below(m, m->instructions);
    uint32_t start = m->starts[index], length = length_at(m, start);
    uint32_t slot = length > 1 ? 1 + below(m, length - 1) : 0;
    uint32_t alike = pick_alike(m, index), peer = pick_peer(m, index);

    /* clang-format off */
    switch (below(m, 10)) {
    case 0:  erase(m, start, length); break;
    case 1:  insert_copy(m, start, peer); break;
    case 2:  m->words[start] += below(m, 9) - 4; break;
    case 3:  m->words[start] = length << SpvWordCountShift | (m->words[alike] & SpvOpCodeMask); break;
    case 4:  m->words[start + slot] = edges[below(m, ARRAY_SIZE(edges))]; break;
    case 5:  m->words[start + slot] += below(m, 9) - 4; break;
    case 6:  m->words[start + slot] = m->words[peer + below(m, length_at(m, peer))]; break;
    case 7:  m->words[start] -= 1u << SpvWordCountShift; erase(m, start + length - 1, 1); break;
    default: m->words[start + slot] = m->words[alike + MIN(slot, length_at(m, alike) - 1)]; break;
    }
    /* clang-format on */
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static module m;
    m.words = (uint32_t *)data;
    m.count = size / sizeof(uint32_t);
    m.capacity = max_size / sizeof(uint32_t);
    m.instructions = 0;
    m.seed = seed;
    find_instructions(&m);

    if (!m.instructions || m.count > m.capacity || below(&m, 5) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    if (below(&m, 16) == 0)
        m.words[2] = below(&m, 1 << 16) << 16;
    mutate(&m);
    return m.count * sizeof(uint32_t);
}
