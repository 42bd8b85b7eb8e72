/* Pairs scalar 16-bit arithmetic, and its phis, into 2 x 16-bit operations.
 *
 * A backward walk starts from values that are packed together and from neighbouring phis, and
 * wishes that their sources were paired too. A pair is built at its later member, so it is granted
 * only if every use of the earlier one has been passed; that also shows the two to be independent.
 * A forward walk then weighs each connected set of pairs against the packing and unpacking at its
 * borders. */
#include "compiler/nir/place.h"

enum { PAIR_GAIN = 2, PACK_COST = 2, UNPACK_COST = 1, MAX_WEIGHED_DEPTH = 3 };

/* The partner of the steps inside a paired lane move, which are not copied. */
static const nir_ref ABSORBED = INT32_MAX;

typedef struct half {
    nir_ref wish;                   /* the partner that a user would like it to have */
    nir_ref packed_with, packed_by; /* a pack that a pair has paid for */
    nir_ref set;                    /* a link toward the root of its connected set */
    int32_t balance;                /* of a root */
    nir_ref block;                  /* the marker before it */
    uint8_t uses_passed;
    bool wishes_low, is_unpacked;
} half;

typedef struct pairing {
    nir_rebuild *r;
    const nir_instr *instrs;
    half *halves; /* by position */
} pairing;

static bool is_phi(const nir_instr *instr)
{
    return instr->op == NIR_OP_phi || instr->op == NIR_OP_loop_phi;
}

/* u2u16(move(u2u32(x))) is one operation on x here. Returns the move, or NULL. */
static const nir_instr *lane_move(const nir_rebuild *r, const nir_instr *instr)
{
    const nir_instr *instrs = r->old.instrs;
    if (instr->op != NIR_OP_u2u)
        return NULL;
    const nir_instr *move = &instrs[instr->src[0]];
    if (!(nir_ops[move->op].properties & NIR_MOVES_LANES) || move->bit_size != 32)
        return NULL;
    const nir_instr *widen = &instrs[move->src[0]];
    bool is_alone = r->uses[instr->src[0]] == 1 && r->uses[move->src[0]] == 1;
    return is_alone && widen->op == NIR_OP_u2u && instrs[widen->src[0]].bit_size == 16 ? move
                                                                                       : NULL;
}

/* The 16-bit sources of a value that can be paired. */
static const nir_ref *halves_of(const nir_rebuild *r, nir_ref at)
{
    const nir_instr *instr = &r->old.instrs[at], *move = lane_move(r, instr);
    return move ? r->old.instrs[move->src[0]].src : nir_sources(&r->old, instr);
}

static bool can_pair(const pairing *p, nir_ref at)
{
    const nir_instr *instr = &p->instrs[at];
    return at > 0 && instr->bit_size == 16 && instr->components == 1 && p->r->uses[at] &&
           !p->r->partner[at] &&
           (is_phi(instr) || nir_ops[instr->op].properties & NIR_PAIRS ||
            (lane_move(p->r, instr) && p->halves[instr->src[0]].block == p->halves[at].block));
}

static bool are_alike(const pairing *p, nir_ref x, nir_ref y)
{
    if (p->instrs[x].op != p->instrs[y].op || p->halves[x].block != p->halves[y].block)
        return false;
    const nir_instr *first = lane_move(p->r, &p->instrs[x]),
                    *second = lane_move(p->r, &p->instrs[y]);
    return !first || (first->op == second->op && first->indices == second->indices &&
                      first->src[1] == second->src[1]);
}

/* The 32-bit value that x is half of, or x. */
static nir_ref word_of(const pairing *p, nir_ref x)
{
    const nir_instr *def = &p->instrs[x];
    bool is_half = def->op == NIR_OP_high16 ||
                   (def->op == NIR_OP_u2u && p->instrs[def->src[0]].bit_size == 32);
    return is_half ? def->src[0] : x;
}

/* Can one register serve as both? */
static bool is_free(const pairing *p, nir_ref x, nir_ref y)
{
    return word_of(p, x) == word_of(p, y) || (x < 0 && y < 0) || (x > 0 && p->r->partner[x] == y);
}

static unsigned affinity(const pairing *p, nir_ref x, nir_ref y)
{
    if (is_free(p, x, y) || (x > 0 && p->halves[x].wish == y))
        return 3;
    return p->instrs[x].op == p->instrs[y].op;
}

/* Should the first two sources of `high` change places? */
static bool is_crossed(const pairing *p, const nir_instr *low, const nir_instr *high)
{
    return nir_ops[low->op].properties & NIR_COMMUTATIVE &&
           affinity(p, low->src[0], high->src[1]) + affinity(p, low->src[1], high->src[0]) >
               affinity(p, low->src[0], high->src[0]) + affinity(p, low->src[1], high->src[1]);
}

static nir_ref high_source(const nir_rebuild *r, nir_ref high, unsigned index)
{
    bool crossed = r->marks[high] & NIR_MARK_CROSSED && index < 2;
    return halves_of(r, high)[index ^ crossed];
}

/* ---- Choosing ---- */

static void wish(const pairing *p, nir_ref low, nir_ref high)
{
    if (low == high || !can_pair(p, low) || !can_pair(p, high))
        return;
    half *x = &p->halves[low], *y = &p->halves[high];
    if (!are_alike(p, low, high) || x->wish || y->wish)
        return;
    x->wish = high;
    y->wish = low;
    x->wishes_low = true;
}

static void pass_use(const pairing *p, nir_ref value)
{
    if (value > 0 && p->halves[value].uses_passed < NIR_MANY_USES)
        p->halves[value].uses_passed++;
}

static void pass_sources(const pairing *p, nir_ref at)
{
    const nir_instr *instr = &p->instrs[at];
    const nir_ref *src = p->r->partner[at] ? halves_of(p->r, at) : nir_sources(&p->r->old, instr);
    if (p->r->partner[at] && instr->op == NIR_OP_u2u)
        p->r->partner[instr->src[0]] = p->r->partner[p->instrs[instr->src[0]].src[0]] = ABSORBED;
    for (unsigned i = 0; i < (instr->op == NIR_OP_loop_phi ? 1 : instr->source_count); i++)
        pass_use(p, src[i]);
}

static void grant(const pairing *p, nir_ref at)
{
    nir_ref other = p->halves[at].wish;
    nir_ref low = p->halves[at].wishes_low ? at : other, high = at + other - low;
    p->r->partner[low] = high;
    p->r->partner[high] = low;
    p->r->marks[low] |= NIR_MARK_LOW_HALF;
    p->r->marks[high] |= NIR_MARK_HIGH_HALF;
    if (is_crossed(p, &p->instrs[low], &p->instrs[high]))
        p->r->marks[high] |= NIR_MARK_CROSSED;
    const nir_ref *src = halves_of(p->r, low);
    for (unsigned i = 0; i < p->instrs[low].source_count; i++)
        wish(p, src[i], high_source(p->r, high, i));
}

/* Pairs the phis from `first`: as wished, and the rest with their neighbours. */
static void pair_phis(const pairing *p, nir_ref first, nir_op op)
{
    nir_ref end = nir_skip_phis(&p->r->old, first, op), waiting = NIR_NONE;
    for (nir_ref at = first; at < end; at++) {
        if (op == NIR_OP_loop_phi && p->r->uses[at])
            pass_use(p, p->instrs[at].src[1]);
        if (!can_pair(p, at))
            continue;
        if (!p->halves[at].wish) {
            wish(p, waiting, at);
            waiting = waiting ? NIR_NONE : at;
        }
        if (p->halves[at].wish)
            grant(p, at);
    }
}

static void choose_pairs(const pairing *p)
{
    const nir_rebuild *r = p->r;
    for (nir_ref at = r->old.count - 1; at > 0; at--) {
        const nir_instr *instr = &p->instrs[at];
        if (!r->uses[at] || (r->partner[at] > at && !is_phi(instr)))
            continue;
        if (instr->op == NIR_OP_end) {
            pair_phis(p, at + 1, NIR_OP_phi);
            pair_phis(p, instr->exit.region + 1, NIR_OP_loop_phi);
        } else if (instr->op == NIR_OP_pack32) {
            wish(p, instr->src[0], instr->src[1]);
        }
        nir_ref other = p->halves[at].wish;
        if (other && other < at && !is_phi(instr) && r->uses[other] < NIR_MANY_USES &&
            p->halves[other].uses_passed == r->uses[other]) {
            grant(p, at);
            pass_sources(p, other);
        }
        pass_sources(p, at);
    }
}

/* ---- Weighing ---- */

static half *root_of(const pairing *p, nir_ref at)
{
    nir_ref root = MIN(at, p->r->partner[at]);
    while (p->halves[root].set) {
        nir_ref next = p->halves[root].set;
        if (p->halves[next].set)
            p->halves[root].set = p->halves[next].set;
        root = next;
    }
    return &p->halves[root];
}

static void connect(const pairing *p, nir_ref at, nir_ref source)
{
    if (source <= 0 || !p->r->partner[source])
        return;
    half *from = root_of(p, at), *to = root_of(p, source);
    if (from != to) {
        from->set = (nir_ref)(to - p->halves);
        to->balance += from->balance;
    }
}

static void weigh_pair(const pairing *p, nir_ref low, int32_t weight)
{
    const nir_instr *instr = &p->instrs[low];
    const nir_ref *src = halves_of(p->r, low);
    int32_t balance = is_phi(instr) || instr->op == NIR_OP_fneg ? 0 : PAIR_GAIN * weight;
    for (unsigned i = 0; i < instr->source_count; i++) {
        nir_ref x = src[i], y = high_source(p->r, p->r->partner[low], i);
        connect(p, low, x);
        connect(p, low, y);
        half *later = &p->halves[MAX(MAX(x, y), 0)];
        if (is_free(p, x, y))
            continue;
        if (later->packed_with == MIN(x, y)) {
            connect(p, low, later->packed_by);
            continue;
        }
        later->packed_with = MIN(x, y);
        later->packed_by = low;
        balance -= instr->op == NIR_OP_loop_phi && i == 0 ? PACK_COST : PACK_COST * weight;
    }
    root_of(p, low)->balance += balance;
}

static void weigh_scalar(const pairing *p, const nir_instr *instr, int32_t weight)
{
    const nir_ref *src = nir_sources(&p->r->old, instr);
    if (instr->op == NIR_OP_pack32 && src[0] > 0 && p->r->partner[src[0]] == src[1]) {
        root_of(p, src[0])->balance += PACK_COST * weight;
        return;
    }
    for (unsigned i = 0; i < instr->source_count; i++) {
        if (src[i] <= 0 || !(p->r->marks[src[i]] & NIR_MARK_HIGH_HALF) ||
            p->halves[src[i]].is_unpacked)
            continue;
        p->halves[src[i]].is_unpacked = true;
        root_of(p, src[i])->balance -= UNPACK_COST * weight;
    }
}

static void keep_profitable(const pairing *p)
{
    nir_rebuild *r = p->r;
    unsigned depth = 0;
    for (nir_ref at = 1; at < r->old.count; at++) {
        const nir_instr *instr = &p->instrs[at];
        depth += instr->op == NIR_OP_loop;
        depth -= instr->op == NIR_OP_end && p->instrs[instr->exit.region].op == NIR_OP_loop;
        int32_t weight = 1 << 2 * MIN(depth, MAX_WEIGHED_DEPTH);
        if (r->marks[at] & NIR_MARK_LOW_HALF)
            weigh_pair(p, at, weight);
        else if (r->uses[at] && !r->partner[at])
            weigh_scalar(p, instr, weight);
    }
    for (nir_ref at = 1; at < r->old.count; at++) {
        const nir_instr *instr = &p->instrs[at];
        if (!r->partner[at] || r->partner[at] == ABSORBED)
            continue;
        if (root_of(p, at)->balance <= 0) {
            r->marks[at] &= ~(NIR_MARK_LOW_HALF | NIR_MARK_HIGH_HALF);
        } else if (!is_phi(instr)) {
            r->marks[at] |= NIR_MARK_VISIT;
            if (instr->op == NIR_OP_u2u) {
                r->marks[instr->src[0]] |= NIR_MARK_VISIT;
                r->marks[p->instrs[instr->src[0]].src[0]] |= NIR_MARK_VISIT;
            }
        }
    }
}

void nir_plan_pairs(nir_rebuild *r)
{
    const nir_shader *old = &r->old;
    if (!old->storage->has_half_arithmetic)
        return;
    pairing p = {r, old->instrs, UTIL_ZEROED(old->scratch, half, old->count)};
    r->partner = UTIL_ZEROED(old->scratch, nir_ref, old->count);
    for (nir_ref at = 1, block = 0; at < old->count; at++) {
        nir_op op = old->instrs[at].op;
        block = op >= NIR_OP_block && op <= NIR_OP_break ? at : block;
        p.halves[at].block = block;
    }
    choose_pairs(&p);
    keep_profitable(&p);
}

static nir_ref move_pair(nir_rebuild *r, const nir_instr *move, nir_ref low, nir_ref high)
{
    nir_builder *b = &r->b;
    nir_ref src[] = {nir_pack32(b, r->map[*halves_of(r, low)], r->map[*halves_of(r, high)]),
                     r->map[move->src[1]]};
    nir_ref word = nir_build_like(b, move, src), halves[2];
    nir_repack(b, &word, 1, halves, 2, 16);
    return nir_vec(b, halves, 2);
}

void nir_copy_paired(nir_rebuild *r, nir_ref at)
{
    if (r->partner[at] > at)
        return;
    nir_ref low = r->marks[at] & NIR_MARK_LOW_HALF ? at : r->partner[at], high = r->partner[low];
    const nir_instr *instr = &r->old.instrs[low];
    if (instr->op == NIR_OP_u2u) {
        nir_map_pair(r, low, move_pair(r, lane_move(r, instr), low, high));
        return;
    }
    nir_ref src[3] = {NIR_NONE};
    for (unsigned i = 0; i < instr->source_count; i++)
        src[i] =
            nir_vec(&r->b, (nir_ref[]){r->map[instr->src[i]], r->map[high_source(r, high, i)]}, 2);
    r->b.flags = instr->flags | r->old.instrs[high].flags;
    nir_ref pair = nir_alu(&r->b, instr->op, src[0], src[1], src[2]);
    r->b.flags = 0;
    nir_map_pair(r, low, pair);
}
