/* Gives memory accesses the shapes that the hardware has: a vector of dwords, one half or one
 * byte. Selection cuts vectors that are too long for one instruction. */
#include "amd/compiler/lower/lowerings.h"

enum { MAX_BYTES = NIR_MAX_COMPONENTS * 8, MAX_PIECE_BYTES = NIR_MAX_COMPONENTS * 4 };

/* The widest component that an access at this alignment may use. */
static unsigned widest_unit_bytes(const nir_instr *access)
{
    bool is_shared = access->op == NIR_OP_load_shared || access->op == NIR_OP_store_shared;
    /* Bounds are checked for each component. One that straddles the limit is not exact, and on
     * some chips it is stored. */
    if (is_shared || access->op == NIR_OP_store_buffer ||
        nir_get_access(access) & NIR_ACCESS_EXACT_BOUNDS)
        return MIN(1u << nir_get_align_log2(access), 4);
    return 4;
}

static uint64_t indices_at(const nir_instr *access, unsigned offset_bytes)
{
    uint64_t indices = nir_set_offset(access->indices, nir_get_offset(access) + offset_bytes);
    return nir_set_align_log2(indices, lowest_bit(offset_bytes | 1u << nir_get_align_log2(access)));
}

/* `units` holds the data cut small enough for every piece to be a whole number of them. */
static void access_piece(nir_builder *b, const nir_instr *access, const nir_ref *src,
                         uint64_t indices, unsigned bits, unsigned count, nir_ref *units,
                         unsigned unit_bits)
{
    nir_ref parts[NIR_MAX_COMPONENTS];
    unsigned unit_count = count * bits / unit_bits;
    if (access->components) {
        nir_ref loaded = nir_intrinsic(b, access->op, bits, count, src, indices);
        for (unsigned i = 0; i < count; i++)
            parts[i] = nir_extract(b, loaded, i);
        nir_repack(b, parts, count, units, unit_count, unit_bits);
    } else {
        nir_repack(b, units, unit_count, parts, count, bits);
        nir_ref sources[] = {src[0], src[1], nir_vec(b, parts, count)};
        nir_intrinsic(b, access->op, 0, 0, sources, indices);
    }
}

nir_ref amd_lower_access_shape(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                               const nir_ref *src)
{
    bool is_load = instr->components;
    unsigned bits = is_load ? instr->bit_size : nir_bit_size(b, src[2]);
    unsigned count = is_load ? instr->components : nir_components(b, src[2]);
    unsigned widest = widest_unit_bytes(instr);
    if (bits <= 8 * widest && (bits == 32 || count == 1))
        return NIR_KEEP;

    unsigned size = count * bits / 8, unit_bits = MIN(bits, 8 * widest);
    unsigned unit_count = count * bits / unit_bits;
    nir_ref values[NIR_MAX_COMPONENTS], units[MAX_BYTES];
    if (!is_load) {
        for (unsigned i = 0; i < count; i++)
            values[i] = nir_extract(b, src[2], i);
        nir_repack(b, values, count, units, unit_count, unit_bits);
    }
    for (unsigned done = 0; done < size;) {
        unsigned width = MIN(1u << highest_bit(size - done), widest);
        unsigned piece = width == 4 ? MIN((size - done) & ~3u, MAX_PIECE_BYTES) : width;
        access_piece(b, instr, src, indices_at(instr, done), 8 * width, piece / width,
                     units + done * 8 / unit_bits, unit_bits);
        done += piece;
    }
    if (!is_load)
        return NIR_NONE;
    nir_repack(b, units, unit_count, values, count, bits);
    return nir_vec(b, values, count);
}
