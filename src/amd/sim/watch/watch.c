/* The watch's ops: they read marks, find where each lane of an access goes, and check its bounds.
 *
 * Code without marks, from another compiler or an object, gets the benefit of every doubt about
 * order: its lanes are in step, and each barrier and atomic releases and acquires everything. */
#include <stdlib.h>

#include "amd/sim/watch/state.h"

enum {
    FULL_FENCE = AMD_MARK_ORDERS_SHARED | AMD_MARK_ORDERS_BUFFERS | AMD_MARK_ORDERS_IMAGES |
                 AMD_MARK_IN_SUBGROUP | AMD_MARK_IN_WORKGROUP | AMD_MARK_IN_DEVICE |
                 AMD_MARK_RELEASES | AMD_MARK_ACQUIRES,
};

/* ---- Groups and barriers ---- */

static void put_lanes_in_step(sim_wave_watch *watch, bool are_in_step)
{
    for (sim_storage storage = 0; storage < SIM_STORAGE_COUNT; storage++)
        watch->own_limits[storage] = are_in_step ? SIM_LAST_TIME : 0;
}

bool sim_watch_start_group(sim_worker *worker, sim_group *group)
{
    if (!group->watch && !(group->watch = calloc(1, sizeof *group->watch)))
        return false;
    sim_group_watch *shared = group->watch;
    if (shared->dispatch != worker->engine->serial)
        memset(shared->pages, 0, sizeof shared->pages);
    shared->dispatch = worker->engine->serial;
    for (unsigned i = 0; i < SIM_SHARED_PAGES; i++)
        if (shared->pages[i])
            sim_shadow_clear(shared->pages[i]);
    memset(&shared->has_diverged, 0,
           (char *)&shared->waves[group->wave_count] - (char *)&shared->has_diverged);

    for (uint32_t i = 0; i < group->wave_count; i++) {
        sim_wave_watch *watch = group->waves[i]->watch = &shared->waves[i];
        watch->identity = (group->serial % SIM_STAMP_GROUPS + 1) << SIM_STAMP_GROUP |
                          (sim_stamp)i << SIM_STAMP_WAVE;
        watch->lanes = sim_exec(group->waves[i]);
        put_lanes_in_step(watch, true);
    }
    return true;
}

static void run_barrier(sim_wave *wave, const sim_op *op)
{
    wave->watch->barrier_address = op->instruction->address;
    wave->watch->barrier_lanes = sim_exec(wave) & wave->watch->lanes;
    if (!wave->watch->has_marks)
        sim_order_fence(wave, FULL_FENCE);
}

/* After one such barrier the waves are out of step, so the later ones would all be reported. */
void sim_watch_pass_barrier(sim_group *group)
{
    sim_group_watch *shared = group->watch;
    bool is_uniform = true;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        const sim_wave_watch *watch = &shared->waves[i];
        is_uniform &= watch->barrier_lanes == watch->lanes &&
                      watch->barrier_address == shared->waves->barrier_address;
    }
    bool reports = !is_uniform && !shared->has_diverged;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        if (reports && shared->waves[i].barrier_lanes) {
            sim_report_barrier(group->waves[i]);
            shared->has_diverged = true;
        }
        shared->waves[i].barrier_lanes = 0;
    }
    sim_order_barrier(group);
}

/* ---- Marks ---- */

static void run_mark(sim_wave *wave, const sim_op *op)
{
    sim_wave_watch *watch = wave->watch;
    uint32_t payload = op->immediate & ~AMD_MARK_KIND;
    switch (op->immediate & AMD_MARK_KIND) {
    case AMD_MARK_ACCESS:
        watch->next = (sim_marked){.is_watched = true,
                                   .is_atomic = payload & AMD_MARK_ATOMIC,
                                   .is_robust = payload & AMD_MARK_ROBUST};
        break;
    case AMD_MARK_FIRST_DWORD: watch->next.start_bytes = payload * 4; break;
    case AMD_MARK_LAST_DWORD: watch->next.end_bytes = payload * 4 + 4; break;
    default:
        if (payload == AMD_MARK_ENTRY) {
            watch->has_marks = true;
            put_lanes_in_step(watch, false);
        } else if (sim_exec(wave)) {
            sim_order_fence(wave, payload);
        }
    }
}

/* Gives the marks to the instruction, whose site is the immediate. */
static void run_instruction(sim_wave *wave, const sim_op *op)
{
    sim_wave_watch *watch = wave->watch;
    sim_marked *current = &watch->current;
    const isa_inst *inst = &op->instruction->decoded;
    uint64_t flags = isa_op_infos[inst->op].flags;
    bool writes = flags & (ISA_STORE | ISA_ATOMIC);
    *current = watch->next;
    watch->next.is_watched = false;
    if (!watch->has_marks)
        *current = (sim_marked){.is_watched = true, .is_atomic = !writes && inst->glc};
    current->is_watched &= sim_exec(wave) != 0;
    current->is_atomic |= !!(flags & ISA_ATOMIC);
    current->needs_value = !writes || flags & ISA_ATOMIC;
    current->site = op->immediate;
    current->touch = current->is_atomic ? (writes ? SIM_TOUCH_ATOMIC_WRITE : SIM_TOUCH_ATOMIC_READ)
                                        : (writes ? SIM_TOUCH_WRITE : SIM_TOUCH_READ);
    if (!watch->has_marks && (current->is_atomic || watch->has_read_atomically))
        sim_order_fence(wave, FULL_FENCE);
    if (current->is_watched && current->is_atomic)
        sim_order_atomic(wave, writes);
}

/* ---- Accesses ---- */

static void report_bounds(sim_wave *wave, uint64_t lanes, amd_finding finding)
{
    finding.kind = AMD_FINDING_OUT_OF_BOUNDS;
    if (!wave->watch->current.is_robust)
        sim_report_access(wave, lowest_bit(lanes), finding, 0, 0, NULL);
}

static void watch_shared(sim_wave *wave, const sim_access *access, uint64_t lanes)
{
    const sim_marked *current = &wave->watch->current;
    const uint32_t *offsets = sim_source(wave, access->address);
    uint32_t start = current->start_bytes, end = wave->group->lds_bytes;
    if (current->end_bytes)
        end = MIN(current->end_bytes, end);
    sim_transfer window = {.offsets = offsets,
                           .bias = (uint32_t)access->offset - start,
                           .extent = end - start - access->bytes,
                           .lanes = wave->lanes};
    uint64_t inside =
        start + access->bytes <= end ? wave->worker->transfers->inside(&window, lanes) : 0;

    uint64_t addresses[SIM_MAX_LANES];
    for (uint32_t first = 0; first < wave->lanes; first += 32)
        for (uint32_t i = 0; i < 32; i++)
            addresses[first + (size_t)i] = (offsets + first)[i] + (uint32_t)access->offset;
    if (lanes != inside)
        report_bounds(wave, lanes ^ inside,
                      (amd_finding){.space = AMD_SPACE_SHARED,
                                    .offset_bytes = addresses[lowest_bit(lanes ^ inside)],
                                    .start_bytes = start,
                                    .size_bytes = end - start});
    sim_shadow_visit(
        wave, &(sim_visit){SIM_SHARED, AMD_SPACE_SHARED, 0, inside, addresses, access->bytes});
}

static void run_shared(sim_wave *wave, const sim_op *op)
{
    if (wave->watch->current.is_watched)
        watch_shared(wave, op->access, sim_exec(wave));
}

/* A buffer with an index is a texel buffer, which the memory model counts as an image. */
static void run_buffer(sim_wave *wave, const sim_op *op)
{
    sim_buffer_places places;
    if (!wave->watch->current.is_watched || !sim_locate_in_buffer(wave, op->access, &places))
        return;
    uint64_t outside = sim_exec(wave) ^ places.inside;
    if (outside)
        report_bounds(wave, outside,
                      (amd_finding){
                          .space = AMD_SPACE_BUFFER,
                          .offset_bytes = places.addresses[lowest_bit(outside)] - places.start,
                          .size_bytes = places.size_bytes,
                      });
    sim_storage storage = op->access->instruction->decoded.idxen ? SIM_IMAGES : SIM_BUFFERS;
    sim_shadow_visit(wave, &(sim_visit){storage, AMD_SPACE_BUFFER, places.start, places.inside,
                                        places.addresses, places.bytes});
}

static bool is_allocated(const sim_wave *wave, sim_span *span, uint64_t address, uint32_t bytes)
{
    const sim_dispatch *dispatch = wave->worker->engine->dispatch;
    for (uint64_t at = address; at < address + bytes; at = span->address + span->size_bytes) {
        if (at - span->address >= span->size_bytes &&
            !dispatch->find_span(dispatch->memory, at, span))
            return false;
    }
    return address + bytes <= span->address + span->size_bytes - span->padding_bytes;
}

/* The immediate says whether the addresses are offsets from a base. */
static void run_global(sim_wave *wave, const sim_op *op)
{
    if (!wave->watch->current.is_watched)
        return;
    const sim_access *access = op->access;
    const uint32_t *low = sim_source(wave, access->address), *high = low + wave->lanes;
    const uint64_t base = op->immediate ? sim_pair(sim_source(wave, access->base)) : 0;
    const bool is_flat = access->instruction->decoded.encoding == ISA_ENC_FLAT;
    uint64_t addresses[SIM_MAX_LANES], inside = 0, shared = 0;
    sim_span span = wave->worker->spans[access->span_slot];
    for (uint64_t rest = sim_exec(wave); rest;) {
        unsigned lane = sim_take_bit(&rest);
        uint64_t address =
            op->immediate ? base + low[lane] : (uint64_t)high[lane] << 32 | low[lane];
        uint32_t aperture = is_flat ? address >> 48 : 0;
        addresses[lane] = (address + (uint64_t)access->offset) & SIM_ADDRESS_MASK;
        if (aperture == SIM_SHARED_APERTURE || aperture == SIM_PRIVATE_APERTURE)
            shared |= (uint64_t)(aperture == SIM_SHARED_APERTURE) << lane;
        else if (is_allocated(wave, &span, addresses[lane], access->bytes))
            inside |= UINT64_C(1) << lane;
        else
            report_bounds(
                wave, UINT64_C(1) << lane,
                (amd_finding){.space = AMD_SPACE_GLOBAL, .offset_bytes = addresses[lane]});
    }
    if (shared)
        watch_shared(wave, access, shared);
    sim_shadow_visit(
        wave, &(sim_visit){SIM_BUFFERS, AMD_SPACE_GLOBAL, 0, inside, addresses, access->bytes});
}

void sim_watch_texel(sim_wave *wave, uint32_t lane, uint64_t address, uint32_t size)
{
    uint64_t addresses[SIM_MAX_LANES];
    addresses[lane] = address;
    if (wave->watch->current.is_watched)
        sim_shadow_visit(wave, &(sim_visit){SIM_IMAGES, AMD_SPACE_IMAGE, 0, UINT64_C(1) << lane,
                                            addresses, size});
}

void sim_watch_missed_texels(sim_wave *wave, uint64_t lanes)
{
    if (lanes && wave->watch->has_marks && wave->watch->current.is_watched)
        report_bounds(wave, lanes, (amd_finding){.space = AMD_SPACE_IMAGE});
}

/* ---- Translation ---- */

void sim_watch_translate(sim_translator *t)
{
    const isa_inst *inst = &t->instruction->decoded;
    bool is_access = isa_op_infos[inst->op].flags & (ISA_LOAD | ISA_STORE | ISA_ATOMIC) &&
                     inst->encoding != ISA_ENC_SMEM && inst->encoding != ISA_ENC_SCRATCH;
    if (inst->op == ISA_S_TTRACEDATA_IMM) {
        sim_emit(t, run_mark)->immediate = (uint16_t)inst->offset;
    } else if (inst->op == ISA_S_BARRIER) {
        sim_emit(t, run_barrier);
    } else if (is_access || inst->encoding == ISA_ENC_MIMG) {
        sim_emit(t, run_instruction)->immediate = MIN(t->program->sites.count, SIM_LAST_SITE);
        UTIL_PUSH(&t->program->arena, &t->program->sites, t->instruction);
    }
}

void sim_watch_translate_access(sim_translator *t, sim_op_function *run, const sim_access *access)
{
    bool is_global =
        run == sim_run_global || run == sim_run_global_with_base || run == sim_run_flat;
    if (run != sim_run_lds && run != sim_run_buffer && !is_global)
        return;
    sim_op *op = sim_emit(t, is_global ? run_global : run == sim_run_lds ? run_shared : run_buffer);
    op->access = access;
    op->immediate = run == sim_run_global_with_base;
}
