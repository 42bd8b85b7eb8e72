/* Writes compiled code as a relocatable ELF object. The same code gives the same bytes. */
#include <errno.h>
#include <libelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "amd/elf/internal.h"

enum { OSABI_AMDHSA = 64, ABI_VERSION_CODE_OBJECT_5 = 3 };

/* A section is left out if it is empty. The order of the DWARF ones is that of amd_dwarf_section.
 */
enum {
    TEXT = 1,
    NOTE,
    SYMBOLS,
    STRINGS,
    DESCRIPTORS,
    DEBUG_ABBREV,
    DEBUG_INFO,
    DEBUG_LINE,
    DESCRIPTOR_RELOCATIONS,
    INFO_RELOCATIONS,
    LINE_RELOCATIONS,
    SECTION_COUNT
};

static const struct {
    const char *name;
    uint32_t type, alignment, flags;
    unsigned relocated;
} section_kinds[SECTION_COUNT] = {
    [TEXT] = {".text", SHT_PROGBITS, AMD_CODE_ALIGNMENT, SHF_ALLOC | SHF_EXECINSTR},
    [NOTE] = {".note", SHT_NOTE, 4},
    [SYMBOLS] = {".symtab", SHT_SYMTAB, 8},
    [STRINGS] = {".strtab", SHT_STRTAB, 1},
    [DESCRIPTORS] = {".rodata", SHT_PROGBITS, 64, SHF_ALLOC},
    [DEBUG_ABBREV] = {".debug_abbrev", SHT_PROGBITS, 1},
    [DEBUG_INFO] = {".debug_info", SHT_PROGBITS, 1},
    [DEBUG_LINE] = {".debug_line", SHT_PROGBITS, 1},
    [DESCRIPTOR_RELOCATIONS] = {".rela.rodata", SHT_RELA, 8, SHF_INFO_LINK, DESCRIPTORS},
    [INFO_RELOCATIONS] = {".rela.debug_info", SHT_RELA, 8, SHF_INFO_LINK, DEBUG_INFO},
    [LINE_RELOCATIONS] = {".rela.debug_line", SHT_RELA, 8, SHF_INFO_LINK, DEBUG_LINE},
};

typedef struct writer {
    const amd_gpu *gpu;
    bool has_kernels;
    Elf64_Shdr headers[SECTION_COUNT];
    amd_bytes contents[SECTION_COUNT];
} writer;

static bool has_section(const writer *w, unsigned section)
{
    return section <= STRINGS || (section == DESCRIPTORS && w->has_kernels) ||
           w->contents[section].bytes.count;
}

/* Its number in the file. The sections up to it must be known to be there or not. */
static unsigned section_index(const writer *w, unsigned section)
{
    unsigned index = 0;
    for (unsigned i = TEXT; i <= section; i++)
        index += has_section(w, i);
    return index;
}

static uint32_t append_string(amd_bytes *out, const char *string)
{
    uint32_t offset = out->bytes.count;
    amd_append(out, string, strlen(string) + 1);
    return offset;
}

static void pad(amd_bytes *out, unsigned alignment)
{
    static const char zeros[AMD_CODE_ALIGNMENT];
    amd_append(out, zeros, -out->bytes.count & (alignment - 1));
}

/* Returns its index. A kernel's symbols are protected, so that a linker can resolve them. */
static uint32_t add_symbol(writer *w, const char *name, unsigned binding, unsigned type,
                           unsigned section, uint64_t offset, uint64_t size)
{
    Elf64_Sym symbol = {
        .st_name = append_string(&w->contents[STRINGS], name),
        .st_info = ELF64_ST_INFO(binding, type),
        .st_other = w->has_kernels && binding == STB_GLOBAL ? STV_PROTECTED : STV_DEFAULT,
        .st_shndx = section_index(w, section),
        .st_value = offset,
        .st_size = size,
    };
    amd_append(&w->contents[SYMBOLS], &symbol, sizeof(symbol));
    return w->contents[SYMBOLS].bytes.count / sizeof(symbol) - 1;
}

static void add_descriptor(writer *w, const tepui_result *kernel, uint32_t function)
{
    amd_bytes *out = &w->contents[DESCRIPTORS];
    amd_kernel_descriptor descriptor = amd_describe_kernel(kernel);
    size_t field = offsetof(amd_kernel_descriptor, entry_offset);
    Elf64_Rela entry = {out->bytes.count + field, ELF64_R_INFO(function, AMD_RELOCATION_REL64),
                        field};
    amd_append(&w->contents[DESCRIPTOR_RELOCATIONS], &entry, sizeof(entry));
    add_symbol(w, amd_descriptor_name(out->arena, kernel), STB_GLOBAL, STT_OBJECT, DESCRIPTORS,
               out->bytes.count, sizeof(descriptor));
    amd_append(out, &descriptor, sizeof(descriptor));
}

static void add_lines(writer *w, const tepui_result *const *results, const uint64_t *offsets,
                      size_t count)
{
    amd_dwarf dwarf;
    if (!amd_make_dwarf(w->contents[TEXT].arena, results, offsets, count, &dwarf))
        return;

    memcpy(&w->contents[DEBUG_ABBREV], dwarf.sections, sizeof(dwarf.sections));
    for (uint32_t i = 0; i < dwarf.references.count; i++) {
        const amd_dwarf_reference *each = &dwarf.references.items[i];
        bool is_address = each->target == AMD_DWARF_TEXT;
        uint32_t symbol = add_symbol(w, "", STB_LOCAL, STT_SECTION,
                                     is_address ? TEXT : DEBUG_ABBREV + each->target, 0, 0);
        Elf64_Rela entry = {
            each->place_offset,
            ELF64_R_INFO(symbol, is_address ? AMD_RELOCATION_ABS64 : AMD_RELOCATION_ABS32),
            (int64_t)each->target_offset};
        amd_append(
            &w->contents[each->place == AMD_DWARF_INFO ? INFO_RELOCATIONS : LINE_RELOCATIONS],
            &entry, sizeof(entry));
    }
}

/* The data symbols keep disassemblers from reading padding and constants as instructions. They are
 * local, and ELF wants those first. */
static void add_code(writer *w, const tepui_result *const *results, size_t count)
{
    amd_bytes *text = &w->contents[TEXT];
    uint64_t *offsets = UTIL_NEW(text->arena, uint64_t, count);
    add_symbol(w, "", STB_LOCAL, STT_NOTYPE, SHN_UNDEF, 0, 0);
    for (size_t i = 0; i < count; i++) {
        const tepui_result *result = results[i];
        pad(text, AMD_CODE_ALIGNMENT);
        offsets[i] = text->bytes.count;
        amd_append(text, result->code, result->code_bytes);
        add_symbol(w, "tepui.data", STB_LOCAL, STT_OBJECT, TEXT,
                   offsets[i] + result->instruction_bytes,
                   result->code_bytes - result->instruction_bytes);
    }
    add_lines(w, results, offsets, count);

    w->headers[SYMBOLS].sh_info = w->contents[SYMBOLS].bytes.count / sizeof(Elf64_Sym);
    for (size_t i = 0; i < count; i++) {
        uint32_t function = add_symbol(w, results[i]->entry_point, STB_GLOBAL, STT_FUNC, TEXT,
                                       offsets[i], results[i]->instruction_bytes);
        if (w->has_kernels)
            add_descriptor(w, results[i], function);
    }
}

static void add_note(writer *w, const tepui_result *const *results, size_t count)
{
    amd_bytes *out = &w->contents[NOTE], body = {out->arena};
    if (w->has_kernels) {
        amd_pack_kernel_note(&body, results, count);
        w->headers[NOTE].sh_flags = SHF_ALLOC;
    } else {
        amd_pack_shader_note(&body, results[0]);
    }

    const char *owner = w->has_kernels ? AMD_KERNEL_NOTE_OWNER : AMD_SHADER_NOTE_OWNER;
    Elf64_Nhdr header = {strlen(owner) + 1, body.bytes.count,
                         w->has_kernels ? AMD_KERNEL_NOTE_TYPE : AMD_SHADER_NOTE_TYPE};
    amd_append(out, &header, sizeof(header));
    append_string(out, owner);
    pad(out, 4);
    amd_append(out, body.bytes.items, body.bytes.count);
    pad(out, 4);
}

static void finish_header(writer *w, unsigned section)
{
    Elf64_Shdr *header = &w->headers[section];
    header->sh_name = append_string(&w->contents[STRINGS], section_kinds[section].name);
    header->sh_type = section_kinds[section].type;
    header->sh_flags |= section_kinds[section].flags;
    header->sh_addralign = section_kinds[section].alignment;
    if (section == SYMBOLS)
        header->sh_link = STRINGS;
    if (section_kinds[section].relocated) {
        header->sh_link = SYMBOLS;
        header->sh_info = section_index(w, section_kinds[section].relocated);
    }
}

/* Returns the size of the file, or -1. */
static int64_t write_file(const writer *w, Elf *elf)
{
    Elf64_Ehdr *header = elf64_newehdr(elf);
    if (!header)
        return -1;
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_ident[EI_OSABI] = w->has_kernels ? OSABI_AMDHSA : ELFOSABI_NONE;
    header->e_ident[EI_ABIVERSION] = w->has_kernels ? ABI_VERSION_CODE_OBJECT_5 : 0;
    header->e_type = ET_REL;
    header->e_machine = EM_AMDGPU;
    header->e_version = EV_CURRENT;
    header->e_flags = w->gpu->elf_machine;
    header->e_shstrndx = STRINGS;

    for (unsigned i = TEXT; i < SECTION_COUNT; i++) {
        if (!has_section(w, i))
            continue;
        Elf_Scn *section = elf_newscn(elf);
        Elf_Data *data = elf_newdata(section);
        if (!data)
            return -1;
        *elf64_getshdr(section) = w->headers[i];
        data->d_buf = w->contents[i].bytes.items;
        data->d_size = w->contents[i].bytes.count;
        data->d_type = ELF_T_BYTE;
        data->d_align = w->headers[i].sh_addralign;
    }
    return elf_update(elf, ELF_C_WRITE);
}

static const void *write_to_memory(util_arena *arena, const writer *w, size_t *size)
{
    size_t capacity = sizeof(Elf64_Ehdr);
    for (unsigned i = 0; i < SECTION_COUNT; i++)
        capacity += sizeof(Elf64_Shdr) + AMD_CODE_ALIGNMENT + w->contents[i].bytes.count;
    void *bytes = util_alloc(arena, capacity);

    /* libelf writes only to a file. */
    int file = memfd_create("tepui-elf", MFD_CLOEXEC);
    if (file < 0)
        util_fail(arena->failure, TEPUI_ERROR_OUT_OF_MEMORY, "memfd_create: %s", strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_WRITE, NULL);
    int64_t written = write_file(w, elf);
    bool is_whole = written > 0 && pread(file, bytes, capacity, 0) == written;
    elf_end(elf);
    close(file);
    if (!is_whole)
        util_fail(arena->failure, TEPUI_ERROR_OUT_OF_MEMORY, "libelf: %s", elf_errmsg(-1));
    *size = written;
    return bytes;
}

const void *amd_elf_write(util_arena *arena, const tepui_result *const *results, size_t count,
                          size_t *size)
{
    writer w = {amd_gpu_by_name(results[0]->gpu), results[0]->kernel != NULL};
    assert(count == 1 || w.has_kernels);
    for (unsigned i = 0; i < SECTION_COUNT; i++)
        w.contents[i].arena = arena;
    add_code(&w, results, count);
    add_note(&w, results, count);
    for (unsigned i = TEXT; i < SECTION_COUNT; i++) {
        if (has_section(&w, i))
            finish_header(&w, i);
    }
    return write_to_memory(arena, &w, size);
}
