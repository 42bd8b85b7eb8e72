/* Cuts each group of accesses into chunks that the target can do at once, and builds them. Loads
 * are first trimmed to the components in use; loads of the same bytes share a chunk. */
#include <stdlib.h>

#include "compiler/nir/place.h"

enum {
    MAX_CHUNK_BYTES = 4 * NIR_MAX_COMPONENTS,
    MAX_HOLE_BYTES = 4,
    MAX_UNIFORM_HOLE_BYTES = 16,
};

/* ---- Planning ---- */

typedef struct component_use {
    uint16_t mask;
    uint16_t extracts;
} component_use;

static void trim_loads(nir_placement *p)
{
    const nir_shader *old = &p->r.old;
    component_use *used = UTIL_ZEROED(old->scratch, component_use, p->members.count);
    for (nir_ref at = 1; at < old->count; at++) {
        const nir_instr *instr = &old->instrs[at];
        if (instr->op != NIR_OP_extract || !p->r.uses[at])
            continue;
        uint32_t member = p->member_at[instr->src[0]];
        used[member].mask |= 1u << instr->indices;
        used[member].extracts++;
    }
    for (uint32_t i = 1; i < p->members.count; i++) {
        nir_member *member = &p->members.items[i];
        const nir_instr *load = &old->instrs[member->at];
        if (!used[i].mask || used[i].extracts != p->r.uses[member->at] ||
            used[i].extracts >= NIR_MANY_USES)
            continue;
        member->end = member->start + (highest_bit(used[i].mask) + 1) * load->bit_size / 8;
        member->start += lowest_bit(used[i].mask) * load->bit_size / 8;
    }
}

static int compare_members(const void *left, const void *right)
{
    const nir_member *x = *(nir_member *const *)left, *y = *(nir_member *const *)right;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return x->end != y->end ? (int)(y->end - x->end) : x->at - y->at;
}

static nir_member **sorted_members(nir_placement *p, const nir_group *group)
{
    nir_member **sorted = UTIL_NEW(p->r.old.scratch, nir_member *, group->member_count);
    bool in_order = true;
    for (uint32_t i = group->member_count, index = group->newest_member; i--;) {
        sorted[i] = &p->members.items[index];
        index = sorted[i]->previous;
        in_order &= i + 1 == group->member_count || compare_members(sorted + i, sorted + i + 1) < 0;
    }
    if (!in_order)
        qsort(sorted, group->member_count, sizeof *sorted, compare_members);
    return sorted;
}

static unsigned align_log2_of(const nir_instr *access, int64_t offset)
{
    uint64_t distance = (uint64_t)(offset - (int32_t)nir_get_offset(access));
    return lowest_bit(distance | 1u << nir_get_align_log2(access));
}

/* Exact bounds are checked for each dword, at an address that has not wrapped. */
static bool keeps_bounds(const nir_shader *old, const nir_instr *first, const nir_member *member)
{
    const nir_instr *access = &old->instrs[member->at];
    return !(nir_get_access(first) & NIR_ACCESS_EXACT_BOUNDS) ||
           (nir_get_align_log2(first) >= 2 && (member->start | member->end) % 4 == 0 &&
            (int32_t)nir_get_offset(first) >= 0 &&
            member->end + old->facts[access->src[1]].max <= UINT32_MAX);
}

/* The longest run at the front of `members` that one access can serve. */
static nir_chunk longest_chunk(const nir_placement *p, nir_member **members, uint32_t count)
{
    const nir_shader *old = &p->r.old;
    const nir_instr *first = &old->instrs[members[0]->at];
    bool uniform = first->components && !p->divergent[members[0]->at];
    /* Only memory that cannot change may be read without need. */
    int64_t max_hole = !nir_can_reorder(first) ? 0
                       : uniform               ? MAX_UNIFORM_HOLE_BYTES
                                               : MAX_HOLE_BYTES;
    nir_chunk chunk = {members[0]->start, members[0]->end, .members = members, .member_count = 1};
    unsigned align_log2 = align_log2_of(first, chunk.start);
    chunk.indices = nir_set_offset(first->indices, (uint32_t)chunk.start);
    chunk.indices = nir_set_align_log2(chunk.indices, align_log2);

    int64_t end = chunk.end;
    for (uint32_t i = 1; i < count && members[i]->start <= end + max_hole; i++) {
        end = MAX(end, members[i]->end);
        /* A value may be cut out of a dword, but not put together from two. */
        int64_t inset = members[i]->start - chunk.start;
        if (end - chunk.start > MAX_CHUNK_BYTES || !keeps_bounds(old, first, members[i]) ||
            inset % MIN(members[i]->end - members[i]->start, 4))
            break;
        if (end == chunk.end ||
            p->target->can_merge(first, (unsigned)(end - chunk.start), 1u << align_log2, uniform)) {
            chunk.end = end;
            chunk.member_count = i + 1;
        }
    }
    return chunk;
}

static bool is_trimmed(const nir_shader *old, const nir_member *member)
{
    const nir_instr *data = nir_accessed_value(old, &old->instrs[member->at]);
    return member->end - member->start != data->components * data->bit_size / 8;
}

void nir_plan_merges(nir_placement *p)
{
    const nir_shader *old = &p->r.old;
    nir_group_accesses(p);
    trim_loads(p);
    for (uint32_t g = 1; g < p->groups.count; g++) {
        const nir_group *group = &p->groups.items[g];
        if (group->member_count == 1 && !is_trimmed(old, &p->members.items[group->newest_member]))
            continue;
        nir_member **sorted = sorted_members(p, group);
        for (uint32_t done = 0; done < group->member_count;) {
            nir_chunk chunk = longest_chunk(p, sorted + done, group->member_count - done);
            done += chunk.member_count;
            if (chunk.member_count == 1 && !is_trimmed(old, chunk.members[0]))
                continue;
            for (uint32_t i = 0; i < chunk.member_count; i++) {
                chunk.members[i]->chunk = p->chunks.count;
                chunk.last = MAX(chunk.last, chunk.members[i]->at);
                p->r.marks[chunk.members[i]->at] |= NIR_MARK_VISIT | NIR_MARK_MERGED;
            }
            UTIL_PUSH(old->scratch, &p->chunks, chunk);
        }
    }
}

/* ---- Building ---- */

/* The scalar of `bit_size` that starts `offset` bytes into `data`. */
static nir_ref take_bytes(nir_builder *b, nir_ref data, unsigned offset, unsigned bit_size)
{
    unsigned size = bit_size / 8, component_size = nir_bit_size(b, data) / 8;
    if (size == component_size && offset % size == 0)
        return nir_extract(b, data, offset / size);
    unsigned unit = 1u << lowest_bit(offset | size | component_size);
    nir_ref units[8], value;
    for (unsigned i = 0; i < size / unit; i++, offset += unit) {
        nir_ref component = nir_extract(b, data, offset / component_size);
        units[i] = nir_cut(b, component, 8 * unit, offset % component_size / unit);
    }
    nir_repack(b, units, size / unit, &value, 1, bit_size);
    return value;
}

/* The value of a load, out of `data`, which starts at the offset `start`. */
static nir_ref take_load(nir_placement *p, const nir_member *member, nir_ref data, int64_t start)
{
    nir_builder *b = &p->r.b;
    const nir_instr *load = &p->r.old.instrs[member->at];
    nir_ref scalars[NIR_MAX_COMPONENTS];
    int64_t offset = (int32_t)nir_get_offset(load);
    for (unsigned i = 0; i < load->components; i++, offset += load->bit_size / 8)
        scalars[i] = offset >= member->start && offset < member->end
                         ? take_bytes(b, data, (unsigned)(offset - start), load->bit_size)
                         : nir_undef(b, load->bit_size);
    return nir_vec(b, scalars, load->components);
}

static unsigned chunk_bit_size(const nir_chunk *chunk)
{
    return 8u << lowest_bit((uint64_t)(chunk->end - chunk->start) | 4);
}

static nir_ref access_chunk(nir_placement *p, const nir_chunk *chunk, nir_ref data)
{
    const nir_instr *like = &p->r.old.instrs[chunk->members[0]->at];
    nir_ref src[] = {p->r.map[like->src[0]], p->r.map[like->src[1]], data};
    unsigned bit_size = chunk_bit_size(chunk);
    return nir_intrinsic(&p->r.b, like->op, bit_size,
                         (unsigned)(chunk->end - chunk->start) * 8 / bit_size, src, chunk->indices);
}

/* The stores of a chunk neither overlap nor leave holes. */
static nir_ref gather_stores(nir_placement *p, const nir_chunk *chunk)
{
    nir_builder *b = &p->r.b;
    unsigned size = chunk_bit_size(chunk) / 8, count = 0;
    nir_ref scalars[NIR_MAX_COMPONENTS];
    nir_member **member = chunk->members, **end = member + chunk->member_count;
    for (int64_t offset = chunk->start; offset < chunk->end; count++) {
        unsigned unit = size;
        for (nir_member **m = member; m < end && (*m)->start < offset + size; m++)
            unit = 1u << lowest_bit(unit | (uint64_t)((*m)->end - offset));
        nir_ref units[4];
        for (unsigned i = 0; i < size / unit; i++) {
            nir_ref data = p->r.map[p->r.old.instrs[(*member)->at].src[2]];
            units[i] = take_bytes(b, data, (unsigned)(offset - (*member)->start), 8 * unit);
            offset += unit;
            member += offset == (*member)->end;
        }
        nir_repack(b, units, size / unit, &scalars[count], 1, 8 * size);
    }
    return nir_vec(b, scalars, count);
}

void nir_copy_merged(nir_placement *p, nir_ref at)
{
    const nir_instr *instrs = p->r.old.instrs;
    const nir_member *member = &p->members.items[p->member_at[at]];
    if (member->stored_by) {
        const nir_instr *store = &instrs[member->stored_by];
        p->r.map[at] =
            take_load(p, member, p->r.map[store->src[2]], (int32_t)nir_get_offset(store));
        return;
    }
    nir_chunk *chunk = &p->chunks.items[member->chunk];
    if (instrs[at].components) {
        if (!chunk->value)
            chunk->value = access_chunk(p, chunk, NIR_NONE);
        p->r.map[at] = take_load(p, member, chunk->value, chunk->start);
    } else if (at == chunk->last) {
        access_chunk(p, chunk, gather_stores(p, chunk));
    }
}
