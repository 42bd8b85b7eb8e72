/* The image opcodes and the registers that they use (RDNA3 manual, sections 10.1 to
 * 10.4 and 16.18). The ray-tracing opcodes are not modelled. */
#include "amd/sim/texture/opcode.h"

enum {
    L = SIM_SUFFIX_L,
    LZ = SIM_SUFFIX_LZ,
    B = SIM_SUFFIX_B,
    C = SIM_SUFFIX_C,
    D = SIM_SUFFIX_D,
    O = SIM_SUFFIX_O,
    CL = SIM_SUFFIX_CL,
    G16 = SIM_SUFFIX_G16,
    PCK = SIM_SUFFIX_PCK,
    SGN = SIM_SUFFIX_SGN,
    H = SIM_SUFFIX_H,
};

/* The words of an instruction's name, between underscores, each with what it adds. */
static const struct {
    const char *word;
    sim_image_action action;
    uint32_t suffixes;
} words[] = {
    {"image"},
    {"get"},
    {"load", SIM_ACTION_LOAD},
    {"store", SIM_ACTION_STORE},
    {"sample", SIM_ACTION_SAMPLE},
    {"gather4", SIM_ACTION_GATHER},
    {"gather4h", SIM_ACTION_GATHER, H},
    {"resinfo", SIM_ACTION_RESINFO, L},
    {"lod", SIM_ACTION_GET_LOD},
    {"msaa", SIM_ACTION_MSAA_LOAD},
    {"mip", .suffixes = L},
    {"l", .suffixes = L},
    {"lz", .suffixes = LZ},
    {"b", .suffixes = B},
    {"c", .suffixes = C},
    {"d", .suffixes = D},
    {"cd", .suffixes = D},
    {"o", .suffixes = O},
    {"cl", .suffixes = CL},
    {"g16", .suffixes = G16},
    {"pck", .suffixes = PCK},
    {"sgn", .suffixes = SGN},
};

/* In the order of sim_image_atomic. */
static const char *const atomics[] = {"swap", "cmpswap",  "add",  "sub", "smin", "umin",
                                      "smax", "umax",     "and",  "or",  "xor",  "inc",
                                      "dec",  "fcmpswap", "fmin", "fmax"};

static bool read_word(const char *word, size_t length, sim_image_form *form)
{
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (word[0] == words[i].word[0] && !strncmp(word, words[i].word, length) &&
            !words[i].word[length]) {
            form->action = form->action ? form->action : words[i].action;
            form->suffixes |= words[i].suffixes;
            return true;
        }
    }
    return false;
}

/* Leaves the action at none if the name has a word that is not known. */
static void read_name(const char *name, sim_image_form *form)
{
    static const char atomic_prefix[] = "image_atomic_";
    if (strncmp(name, atomic_prefix, strlen(atomic_prefix)) == 0) {
        for (size_t i = 0; i < ARRAY_SIZE(atomics); i++) {
            if (strcmp(name + strlen(atomic_prefix), atomics[i]) == 0) {
                form->action = SIM_ACTION_ATOMIC;
                form->atomic = (sim_image_atomic)i;
            }
        }
        return;
    }

    for (size_t length; (length = strcspn(name, "_")); name += length + !!name[length]) {
        if (!read_word(name, length, form)) {
            form->action = SIM_ACTION_NONE;
            return;
        }
    }
}

static bool returns_four_of_one_component(const sim_image_form *form)
{
    return form->action == SIM_ACTION_GATHER || form->action == SIM_ACTION_MSAA_LOAD;
}

static const char *check_atomic(const sim_image_instruction *instruction,
                                const sim_image_form *form)
{
    bool compares = sim_form_compares_and_swaps(form);
    if (instruction->dmask != 3 && instruction->dmask != (compares ? 15 : 1))
        return "image atomic: illegal DMASK";
    return NULL;
}

static const char *check_fields(const sim_image_instruction *instruction,
                                const sim_image_form *form)
{
    sim_image_action action = form->action;
    bool multisampled = instruction->dim >= SIM_DIM_2D_MSAA;
    if (action == SIM_ACTION_NONE)
        return "image instruction: the opcode is reserved or not modelled";
    if (instruction->d16 && (action == SIM_ACTION_ATOMIC || action == SIM_ACTION_RESINFO ||
                             action == SIM_ACTION_GET_LOD || form->suffixes & PCK))
        return "image instruction: the opcode has no D16 form";
    if (multisampled && action != SIM_ACTION_RESINFO &&
        (action >= SIM_ACTION_SAMPLE || form->suffixes & L))
        return "image instruction: a multisampled image has neither levels nor filtering";
    if (action == SIM_ACTION_MSAA_LOAD && !multisampled)
        return "image_msaa_load: DIM is not multisampled";
    if (action == SIM_ACTION_GATHER && form->axes != 2)
        return "image_gather4: DIM is not two-dimensional";
    if (returns_four_of_one_component(form) && !is_power_of_two(instruction->dmask))
        return "image instruction: DMASK must name one component";
    return action == SIM_ACTION_ATOMIC ? check_atomic(instruction, form) : NULL;
}

static uint32_t dwords_for(uint32_t components, bool halves)
{
    return halves ? (components + 1) / 2 : components;
}

/* Offsets, bias, reference, gradients along x, gradients along y, then the body. Each part starts
 * a new dword. */
static void place_address(const sim_image_instruction *instruction, sim_image_form *form)
{
    uint32_t suffixes = form->suffixes;
    form->bias_at = !!(suffixes & O);
    form->reference_at = form->bias_at + !!(suffixes & B);
    form->gradients_at = form->reference_at + !!(suffixes & C);
    form->body_at =
        form->gradients_at + (suffixes & D ? 2 * dwords_for(form->axes, suffixes & G16) : 0);
    form->shape.address_dwords =
        form->body_at + dwords_for(form->coordinates + !!(suffixes & (L | CL)), instruction->a16);
}

static void count_data(const sim_image_instruction *instruction, sim_image_form *form)
{
    sim_image_shape *shape = &form->shape;
    form->components =
        returns_four_of_one_component(form) ? 4 : MAX(count_bits(instruction->dmask), 1);
    uint32_t dwords = dwords_for(form->components, instruction->d16);

    if (form->action == SIM_ACTION_STORE) {
        shape->kind = SIM_IMAGE_STORE;
        shape->source_dwords = dwords;
    } else if (form->action == SIM_ACTION_ATOMIC) {
        bool compares = sim_form_compares_and_swaps(form);
        shape->kind = SIM_IMAGE_ATOMIC;
        shape->source_dwords = dwords;
        shape->result_dwords = instruction->glc ? dwords >> compares : 0;
    } else {
        bool sampled = form->action >= SIM_ACTION_SAMPLE;
        shape->kind = sampled ? SIM_IMAGE_SAMPLE : SIM_IMAGE_LOAD;
        shape->result_dwords = dwords + (instruction->tfe || (instruction->lwe && sampled));
    }
}

const char *sim_image_form_of(const sim_image_instruction *instruction, sim_image_form *form)
{
    static const uint8_t axes[8] = {1, 2, 3, 2, 1, 2, 2, 2};
    sim_dim dim = instruction->dim;
    *form = (sim_image_form){
        .axes = axes[dim],
        .shape.resource_dwords = instruction->r128 ? 4 : 8,
    };
    read_name(instruction->name, form);
    if (form->action != SIM_ACTION_RESINFO)
        form->coordinates = form->axes + sim_dim_has_slice(dim) + (dim >= SIM_DIM_2D_MSAA);

    place_address(instruction, form);
    count_data(instruction, form);
    return check_fields(instruction, form);
}

const char *sim_image_shape_of(const sim_image_instruction *instruction, sim_image_shape *shape)
{
    sim_image_form form;
    const char *fault = sim_image_form_of(instruction, &form);
    *shape = form.shape;
    return fault;
}
