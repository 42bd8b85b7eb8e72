/* Reads an ELF file into an amd_object. libelf checks the file's own structure; this checks every
 * offset and size that the object passes on. A relocatable file and a linked one both become one
 * image, so that nothing else has to tell them apart. */
#include <gelf.h>
#include <stdlib.h>

#include "amd/elf/internal.h"

enum { MACHINE_MASK = 0xff, MAX_SECTION_ALIGNMENT = 1 << 16 };

#define NOT_LOADED UINT64_MAX

typedef struct reader {
    util_arena *arena;
    Elf *elf;
    amd_object *object;
    bool is_linked;
    size_t section_count;
    uint64_t *section_offsets; /* in the image, or NOT_LOADED */
    UTIL_VECTOR(amd_symbol) data_symbols;
} reader;

static void require_libelf(reader *r, bool succeeded)
{
    if (!succeeded)
        AMD_ELF_FAIL(r->arena, "damaged ELF file: %s", elf_errmsg(-1));
}

static GElf_Shdr section_header(reader *r, size_t index)
{
    GElf_Shdr header;
    require_libelf(r, gelf_getshdr(elf_getscn(r->elf, index), &header));
    return header;
}

static Elf_Data *section_data(reader *r, size_t index)
{
    Elf_Data *data = elf_getdata(elf_getscn(r->elf, index), NULL);
    require_libelf(r, data);
    return data;
}

static void read_header(reader *r)
{
    GElf_Ehdr header;
    require_libelf(r, r->elf && gelf_getehdr(r->elf, &header));
    if (header.e_machine != EM_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        AMD_ELF_FAIL(r->arena, "the ELF file is not for an AMD GPU (machine %u)", header.e_machine);

    r->object->gpu = amd_gpu_by_elf_machine(header.e_flags & MACHINE_MASK);
    if (!r->object->gpu) {
        AMD_ELF_FAIL(r->arena, "the object is for an unsupported chip (EF_AMDGPU_MACH 0x%x)",
                     header.e_flags & MACHINE_MASK);
    }
    r->is_linked = header.e_type != ET_REL;
    require_libelf(r, elf_getshdrnum(r->elf, &r->section_count) == 0);
    if (!r->section_count)
        AMD_ELF_FAIL(r->arena, "damaged ELF file: it has no sections, or is cut short");
}

static bool has_contents(const GElf_Shdr *header)
{
    return header->sh_type == SHT_PROGBITS && header->sh_size;
}

static void place_sections(reader *r)
{
    amd_object *object = r->object;
    r->section_offsets = UTIL_NEW(r->arena, uint64_t, r->section_count);
    for (size_t i = 0; i < r->section_count; i++) {
        GElf_Shdr header = section_header(r, i);
        r->section_offsets[i] = NOT_LOADED;
        if (!(header.sh_flags & SHF_ALLOC))
            continue;

        uint64_t alignment = MAX(header.sh_addralign, 1);
        if (!is_power_of_two(alignment) || alignment > MAX_SECTION_ALIGNMENT)
            AMD_ELF_FAIL(r->arena, "damaged ELF file: section %zu has a wrong alignment", i);
        uint64_t offset = r->is_linked ? header.sh_addr : align_up(object->image_bytes, alignment);
        if (!amd_range_fits(offset, header.sh_size, AMD_ELF_MAX_IMAGE_BYTES)) {
            AMD_ELF_FAIL(r->arena, "the object's sections exceed the limit of %u MiB",
                         AMD_ELF_MAX_IMAGE_BYTES >> 20);
        }
        /* Before the image is allocated, so that a false size costs nothing. */
        if (has_contents(&header))
            require_libelf(r, section_data(r, i)->d_size == header.sh_size);
        r->section_offsets[i] = offset;
        object->image_bytes = MAX(object->image_bytes, offset + header.sh_size);
        object->is_writable |= header.sh_flags & SHF_WRITE;
    }
}

static void fill_image(reader *r)
{
    r->object->image = UTIL_ZEROED(r->arena, uint8_t, r->object->image_bytes);
    for (size_t i = 0; i < r->section_count; i++) {
        GElf_Shdr header = section_header(r, i);
        if (r->section_offsets[i] != NOT_LOADED && has_contents(&header))
            memcpy(r->object->image + r->section_offsets[i], section_data(r, i)->d_buf,
                   header.sh_size);
    }
}

/* The symbol's offset is NOT_LOADED if the image does not hold it. Its name is libelf's. */
static amd_symbol read_symbol(reader *r, size_t table, size_t index, GElf_Sym *symbol)
{
    require_libelf(r, gelf_getsym(section_data(r, table), (int)index, symbol));
    const char *name = elf_strptr(r->elf, section_header(r, table).sh_link, symbol->st_name);
    require_libelf(r, name);

    size_t section = symbol->st_shndx;
    uint64_t offset =
        section && section < r->section_count ? r->section_offsets[section] : NOT_LOADED;
    if (offset != NOT_LOADED)
        offset = symbol->st_value + (r->is_linked ? 0 : offset);
    return (amd_symbol){name, offset, symbol->st_size};
}

static void read_symbols(reader *r, size_t table)
{
    enum { MAX_NAME_BYTES = 4096 };
    size_t count = section_data(r, table)->d_size / sizeof(Elf64_Sym);
    for (size_t i = 1; i < count; i++) {
        GElf_Sym entry;
        amd_symbol symbol = read_symbol(r, table, i, &entry);
        unsigned type = GELF_ST_TYPE(entry.st_info);
        if (symbol.offset == NOT_LOADED || (type != STT_FUNC && type != STT_OBJECT))
            continue;

        size_t length = strnlen(symbol.name, MAX_NAME_BYTES);
        symbol.name = memcpy(UTIL_ZEROED(r->arena, char, length + 1), symbol.name, length);
        if (!amd_range_fits(symbol.offset, symbol.size, r->object->image_bytes))
            AMD_ELF_FAIL(r->arena, "damaged ELF file: '%s' lies outside the object", symbol.name);
        if (type == STT_FUNC)
            UTIL_PUSH(r->arena, &r->object->functions, symbol);
        else
            UTIL_PUSH(r->arena, &r->data_symbols, symbol);
    }
}

static void read_relocation(reader *r, const GElf_Rela *entry, size_t symbols, uint64_t base)
{
    amd_relocation relocation = {GELF_R_TYPE(entry->r_info), base + entry->r_offset,
                                 (uint64_t)entry->r_addend};
    if (relocation.type == AMD_RELOCATION_NONE)
        return;
    if (relocation.type != AMD_RELOCATION_RELATIVE64) {
        GElf_Sym unused;
        amd_symbol symbol = read_symbol(r, symbols, GELF_R_SYM(entry->r_info), &unused);
        if (symbol.offset == NOT_LOADED)
            AMD_ELF_FAIL(r->arena, "the object uses '%s', which it does not define", symbol.name);
        relocation.target += symbol.offset;
    }

    unsigned bytes = amd_relocation_bytes(relocation.type);
    if (!bytes) {
        AMD_ELF_FAIL(r->arena, "relocation type %u is not supported; link the object with ld.lld",
                     relocation.type);
    }
    if (!amd_range_fits(relocation.offset, bytes, r->object->image_bytes))
        AMD_ELF_FAIL(r->arena, "damaged ELF file: a relocation lies outside the object");
    UTIL_PUSH(r->arena, &r->object->relocations, relocation);
}

static void read_relocations(reader *r, size_t section, const GElf_Shdr *header)
{
    /* Those of debugging information apply to nothing that is loaded. */
    uint64_t base = r->section_offsets[section] == NOT_LOADED ? NOT_LOADED : 0;
    if (!r->is_linked)
        base =
            header->sh_info < r->section_count ? r->section_offsets[header->sh_info] : NOT_LOADED;
    if (base == NOT_LOADED)
        return;

    Elf_Data *data = section_data(r, section);
    for (size_t i = 0; i < data->d_size / sizeof(Elf64_Rela); i++) {
        GElf_Rela entry;
        require_libelf(r, gelf_getrela(data, (int)i, &entry));
        read_relocation(r, &entry, header->sh_link, base);
    }
}

static int compare_symbols(const void *left, const void *right)
{
    const amd_symbol *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset ? 1 : -1) : strcmp(a->name, b->name);
}

static void read_tables(reader *r)
{
    /* A stripped object keeps only its dynamic symbols. */
    size_t symbols = 0;
    for (size_t i = 1; i < r->section_count; i++) {
        GElf_Shdr header = section_header(r, i);
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !symbols))
            symbols = i;
        else if (header.sh_type == SHT_RELA)
            read_relocations(r, i, &header);
    }
    if (symbols)
        read_symbols(r, symbols);
    if (r->object->functions.count) {
        qsort(r->object->functions.items, r->object->functions.count, sizeof(amd_symbol),
              compare_symbols);
    }
}

static bool is_note(const GElf_Nhdr *header, const char *name, const char *owner, uint32_t type)
{
    return header->n_type == type && header->n_namesz == strlen(owner) + 1 &&
           memcmp(name, owner, header->n_namesz) == 0;
}

/* Returns whether the section had a note that describes code. */
static bool read_notes(reader *r, Elf_Data *data)
{
    const char *bytes = data->d_buf;
    bool found = false;
    GElf_Nhdr header;
    size_t next = 0, name, body;
    while ((next = gelf_getnote(data, next, &header, &name, &body))) {
        bool is_shader =
            is_note(&header, bytes + name, AMD_SHADER_NOTE_OWNER, AMD_SHADER_NOTE_TYPE);
        if (!is_shader &&
            !is_note(&header, bytes + name, AMD_KERNEL_NOTE_OWNER, AMD_KERNEL_NOTE_TYPE))
            continue;

        const amd_metadata *note = amd_metadata_parse(r->arena, bytes + body, header.n_descsz);
        if (is_shader) {
            r->object->shader = amd_read_shader_note(r->arena, r->object, note);
        } else {
            amd_read_kernel_note(r->arena, r->object, note, r->data_symbols.items,
                                 r->data_symbols.count);
        }
        found = true;
    }
    return found;
}

static void read_object(reader *r)
{
    read_header(r);
    place_sections(r);
    fill_image(r);
    read_tables(r);

    bool is_described = false;
    for (size_t i = 1; i < r->section_count; i++) {
        if (section_header(r, i).sh_type == SHT_NOTE)
            is_described |= read_notes(r, section_data(r, i));
    }
    if (!is_described)
        AMD_ELF_FAIL(r->arena, "the object is neither a Tepui shader nor an AMDHSA code object");
}

bool amd_is_elf(const void *bytes, size_t size)
{
    return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

const amd_object *amd_elf_read(util_arena *arena, const void *bytes, size_t size)
{
    if (!amd_is_elf(bytes, size))
        AMD_ELF_FAIL(arena, "not an ELF file");

    reader *r = UTIL_ZEROED(arena, reader, 1);
    r->arena = arena;
    r->object = UTIL_ZEROED(arena, amd_object, 1);
    char *aligned = memcpy(util_alloc(arena, size), bytes, size);

    /* A failure stops here first, to free what libelf holds. */
    util_failure *outer = arena->failure;
    util_failure *inner = UTIL_ZEROED(arena, util_failure, 1);
    arena->failure = inner;
    elf_version(EV_CURRENT);
    r->elf = elf_memory(aligned, size);
    if (!setjmp(inner->unwind))
        read_object(r);

    arena->failure = outer;
    elf_end(r->elf);
    if (inner->status != TEPUI_OK)
        util_fail(outer, inner->status, "%s", inner->message);
    return r->object;
}
