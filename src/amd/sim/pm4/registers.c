/* The register file and the packets that write it. A register or a bit that the tables do not name
 * stops the device. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "amd/sim/pm4/state.h"

/* Where each range starts in the file. Of the last, only the beginning has registers. */
enum { SH_SLOTS = 0, CONTEXT_SLOTS = 1024, UCONFIG_SLOTS = 2048, NO_SLOT = SIM_REGISTER_SLOTS - 1 };

typedef struct register_row {
    const char *name;
    uint32_t address, count, stride;
    bool for_draws;
} register_row;

#define REGISTER_ROW(name, address, count) {#name, address, count, 1, false},
#define GRAPHICS_ROW(name, address, count, stride) {#name, address, count, stride, true},
static const register_row registers[] = {AMD_REGISTERS(REGISTER_ROW)
                                             AMD_GRAPHICS_REGISTERS(GRAPHICS_ROW)};

/* What CLEAR_STATE puts in rows of context registers; the others get zero. */
static const struct {
    uint32_t address, value;
} cleared[] = {
    {PA_SC_SCREEN_SCISSOR_BR, 0x40004000},
    {PA_SC_WINDOW_SCISSOR_TL, 0x80000000},
    {PA_SC_WINDOW_SCISSOR_BR, 0x40004000},
    {PA_SC_GENERIC_SCISSOR_TL, 0x80000000},
    {PA_SC_GENERIC_SCISSOR_BR, 0x40004000},
    {PA_SC_VPORT_SCISSOR_0_TL, 0x80000000},
    {PA_SC_VPORT_SCISSOR_0_BR, 0x40004000},
    {PA_SC_VPORT_ZMAX_0, 0x3f800000},
    {PA_SC_CLIPRECT_RULE, 0xffff},
    {PA_SC_CLIPRECT_0_BR, 0x40004000},
    {PA_SC_EDGERULE, 0xaa99aaaa},
    {PA_SC_LINE_CNTL, 0x1000},
    {PA_SC_AA_MASK_X0Y0_X1Y0, 0xffffffff},
    {PA_SC_AA_MASK_X0Y1_X1Y1, 0xffffffff},
    {PA_SC_BINNER_CNTL_0, 3},
    {PA_CL_CLIP_CNTL, 0x90000},
    {PA_CL_GB_VERT_CLIP_ADJ, 0x3f800000},
    {PA_CL_GB_VERT_DISC_ADJ, 0x3f800000},
    {PA_CL_GB_HORZ_CLIP_ADJ, 0x3f800000},
    {PA_CL_GB_HORZ_DISC_ADJ, 0x3f800000},
    {PA_SU_SC_MODE_CNTL, 4},
    {PA_SU_VTX_CNTL, 5},
    {SPI_PS_IN_CONTROL, 2},
    {DB_STENCILREFMASK, 0x1000000},
    {DB_STENCILREFMASK_BF, 0x1000000},
    {CB_TARGET_MASK, 0xffffffff},
    {CB_SHADER_MASK, 0xffffffff},
    {PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 0x100000},
};

#define GRAPHICS_FIELD_ROW(owner, name, first_bit, bits) {#owner "_" #name, owner, owner##_##name},
#define FIELD_ROW(owner, name, first_bit, bits) {#name, owner, name},
static const struct {
    const char *name;
    uint32_t owner, field;
} fields[] = {PM4_FIELDS(FIELD_ROW) AMD_REGISTER_FIELDS(FIELD_ROW)
                  AMD_GRAPHICS_FIELDS(GRAPHICS_FIELD_ROW)};

/* The tables by slot, made once. A packet's words borrow slots beyond the file. */
static const register_row *slot_rows[SIM_REGISTER_SLOTS];
static uint32_t known_bits[SIM_REGISTER_SLOTS + PM4_WORD_COUNT];

static unsigned slot_of(uint32_t address)
{
    if (address >= AMD_SH_REGISTERS && address < AMD_SH_REGISTERS_END)
        return SH_SLOTS + (address - AMD_SH_REGISTERS) / 4;
    if (address >= AMD_CONTEXT_REGISTERS && address < AMD_CONTEXT_REGISTERS_END)
        return CONTEXT_SLOTS + (address - AMD_CONTEXT_REGISTERS) / 4;
    if (address >= AMD_UCONFIG_REGISTERS)
        return MIN(UCONFIG_SLOTS + (address - AMD_UCONFIG_REGISTERS) / 4, NO_SLOT);
    return NO_SLOT;
}

static uint32_t *known_bits_of(unsigned owner)
{
    return &known_bits[owner < PM4_WORD_COUNT ? SIM_REGISTER_SLOTS + owner : slot_of(owner)];
}

static void index_tables(void)
{
    for (const register_row *row = registers; row < registers + ARRAY_SIZE(registers); row++)
        for (uint32_t i = 0; i < row->count; i++)
            slot_rows[slot_of(row->address) + i * row->stride] = row;
    for (unsigned i = 0; i < ARRAY_SIZE(fields); i++)
        *known_bits_of(fields[i].owner) |= amd_field_mask(fields[i].field);
}

/* A narrow field selects a behaviour, so each value counts; a wide one is a quantity. */
static void cover_field(sim_processor *p, unsigned row, uint32_t word)
{
    uint32_t field = fields[row].field, value = amd_get(word, field);
    bool selects = count_bits(amd_field_mask(field)) <= 4 ||
                   (fields[row].owner == COMPUTE_PGM_RSRC1 && field == RSRC1_FLOAT_MODE);
    char name[128];
    snprintf(name, sizeof name, "%s=%" PRIu32, fields[row].name, value);
    if (selects || value)
        sim_cover(p, "field", selects ? name : fields[row].name);
}

void sim_check_fields(sim_processor *p, unsigned owner, const char *name, uint32_t value)
{
    for (unsigned i = 0; p->settings->coverage_path && i < ARRAY_SIZE(fields); i++)
        if (fields[i].owner == owner)
            cover_field(p, i, value);
    uint32_t known = *known_bits_of(owner);
    if (known && (value & ~known))
        sim_stop(p, SIM_FAULT, "unknown bits 0x%08" PRIx32 " in %s", value & ~known, name);
}

static bool is_lacked(const sim_processor *p, const register_row *row)
{
    for (const uint32_t *lacked = p->board->lacked_registers; *lacked; lacked++)
        if (*lacked == row->address)
            return true;
    return false;
}

static const register_row *find_row(sim_processor *p, uint32_t address)
{
    const register_row *row = slot_rows[slot_of(address)];
    if (!row || is_lacked(p, row))
        sim_stop(p, SIM_FAULT, "unknown register 0x%" PRIx32, address);
    if (row->for_draws && p->kind != SIM_RING_GRAPHICS)
        sim_stop(p, SIM_FAULT, "register %s (0x%" PRIx32 ") belongs on the graphics ring",
                 row->name, address);
    return row;
}

static bool is_dropped(const sim_processor *p, uint32_t address)
{
    const register_row *row = slot_rows[slot_of(address)];
    bool for_compute = (row && !row->for_draws) ||
                       (address >= AMD_COMPUTE_REGISTERS && address < AMD_SH_REGISTERS_END);
    return !p->board->runs_draws && p->kind == SIM_RING_GRAPHICS && !for_compute;
}

void sim_write_register(sim_processor *p, uint32_t address, uint32_t value)
{
    if (is_dropped(p, address))
        return;
    const register_row *row = find_row(p, address);
    bool is_size = address == COMPUTE_NUM_THREAD_Y || address == COMPUTE_NUM_THREAD_Z;
    sim_check_fields(p, is_size ? COMPUTE_NUM_THREAD_X : row->address, row->name, value);
    sim_cover(p, "register", row->name);
    p->registers[slot_of(address)] = value;
    p->written[slot_of(address)] = true;
}

/* ---- Packets ---- */

static void write_registers(sim_processor *p, uint32_t offset, const uint32_t *values,
                            uint32_t count)
{
    uint32_t start = AMD_CONTEXT_REGISTERS, end = AMD_CONTEXT_REGISTERS_END;
    switch (amd_get(p->packet.header, HEADER_OPCODE)) {
    case PM4_SET_SH_REG:
    case PM4_SET_SH_REG_INDEX:
    case PM4_LOAD_SH_REG_INDEX:
        start = AMD_SH_REGISTERS;
        end = AMD_SH_REGISTERS_END;
        break;
    case PM4_SET_UCONFIG_REG:
    case PM4_SET_UCONFIG_REG_INDEX:
        start = AMD_UCONFIG_REGISTERS;
        end = AMD_UCONFIG_REGISTERS_END;
        break;
    default: break;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t address = start + 4 * (offset + i);
        if (address >= end)
            sim_stop(p, SIM_FAULT, "register 0x%" PRIx32 " is beyond the packet's range", address);
        sim_write_register(p, address, values[i]);
    }
}

void sim_set_registers(sim_processor *p, const sim_packet *packet)
{
    sim_check_fields(p, PM4_WORD_SET_REG, "the register offset", packet->body[0]);
    write_registers(p, amd_get(packet->body[0], SET_REG_OFFSET), packet->body + 1,
                    packet->length - 1);
}

/* A count, then triples: two offsets in one word, and their two values. */
void sim_set_register_pairs(sim_processor *p, const sim_packet *packet)
{
    for (uint32_t at = 1; at + 3 <= packet->length; at += 3)
        for (unsigned i = 0; i < 2; i++)
            write_registers(p, packet->body[at] >> 16 * i & 0xffff, &packet->body[at + 1 + i], 1);
}

void sim_load_registers(sim_processor *p, const sim_packet *packet)
{
    uint64_t address = sim_packet_address(p, packet->body, 4);
    uint32_t offset = packet->body[2];
    if (offset != amd_get(offset, SET_REG_OFFSET))
        sim_stop_for_value(p, "the register offset", offset);
    for (uint32_t i = 0; i < packet->body[3]; i++) {
        uint32_t value;
        sim_read(p, sim_argument_reader(p), address + 4 * i, &value, sizeof value);
        write_registers(p, offset + i, &value, 1);
    }
}

void sim_clear_state(sim_processor *p, const sim_packet *packet)
{
    for (unsigned slot = CONTEXT_SLOTS; slot < UCONFIG_SLOTS; slot++) {
        p->registers[slot] = 0;
        p->written[slot] = true;
    }
    for (unsigned i = 0; i < ARRAY_SIZE(cleared); i++) {
        unsigned slot = slot_of(cleared[i].address);
        for (uint32_t n = 0; n < slot_rows[slot]->count; n++)
            p->registers[slot + n * slot_rows[slot]->stride] = cleared[i].value;
    }
}

/* ---- Reading ---- */

void sim_start_registers(sim_processor *p)
{
    static pthread_once_t indexed = PTHREAD_ONCE_INIT;
    pthread_once(&indexed, index_tables);
    if (!p->tracker)
        return;
    for (unsigned slot = 0; slot < SIM_REGISTER_SLOTS; slot++)
        p->registers[slot] = sim_random(&p->random);
    memset(p->written, false, sizeof p->written);
    p->draw_base = p->dispatch_base = p->index_base = p->index_buffer_size = p->instances =
        p->sample_layout = (sim_setting){0};
}

uint32_t *sim_registers_at(sim_processor *p, uint32_t address)
{
    return &p->registers[slot_of(address)];
}

uint32_t sim_read_register(sim_processor *p, uint32_t address)
{
    const register_row *row = find_row(p, address);
    if (p->tracker && !p->written[slot_of(address)])
        sim_stop(p, "unwritten-register",
                 "the packet uses %s (0x%" PRIx32 "), which this submission has not written",
                 row->name, address);
    return *sim_registers_at(p, address);
}

uint64_t sim_read_setting(sim_processor *p, const sim_setting *setting, const char *packet)
{
    if (p->tracker && !setting->written)
        sim_stop(p, "unwritten-register", "this submission has no %s before the packet", packet);
    return setting->value;
}

uint64_t sim_peek_address(sim_processor *p, uint32_t low_register)
{
    const uint32_t *words = sim_registers_at(p, low_register);
    return ((uint64_t)words[1] << 40 | (uint64_t)words[0] << 8) & SIM_ADDRESS_MASK;
}

uint64_t sim_read_address(sim_processor *p, uint32_t low_register)
{
    sim_read_register(p, low_register);
    sim_read_register(p, low_register + 4);
    return sim_peek_address(p, low_register);
}
