/*
 * In a cubin, each function's line table starts at address 0, and a relocation says whose it is. So
 * the relocations are applied to a copy, with each section at an address of its own.
 */
#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/sort.h"
#include "decode.h"

enum { SECTION_SHIFT = 32 };

struct cubin {
    Elf *elf;
    char *image;
    size_t size;
    Elf_Data *symbols;
    size_t symbol_names;
    size_t symbol_count;
};

/* 0 for a symbol that is not in code. */
static uint64_t address_of(const struct cubin *cubin, size_t index)
{
    GElf_Sym symbol;
    GElf_Shdr section;
    bool is_code = index < cubin->symbol_count &&
                   gelf_getsym(cubin->symbols, (int)index, &symbol) &&
                   gelf_getshdr(elf_getscn(cubin->elf, symbol.st_shndx), &section) &&
                   (section.sh_flags & SHF_EXECINSTR);
    return is_code ? ((uint64_t)symbol.st_shndx << SECTION_SHIFT) + symbol.st_value : 0;
}

static uint64_t address_named(const struct cubin *cubin, const char *name)
{
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        GElf_Sym symbol;
        const char *own = gelf_getsym(cubin->symbols, (int)i, &symbol)
                              ? elf_strptr(cubin->elf, cubin->symbol_names, symbol.st_name)
                              : NULL;
        if (own && !strcmp(own, name))
            return address_of(cubin, i);
    }
    return 0;
}

static void relocate(const struct cubin *cubin, Elf_Scn *section, const GElf_Shdr *header)
{
    size_t names = 0;
    GElf_Shdr target;
    Elf_Data *data = elf_getdata(section, NULL);
    const char *name = elf_getshdrstrndx(cubin->elf, &names) == 0 &&
                               gelf_getshdr(elf_getscn(cubin->elf, header->sh_info), &target)
                           ? elf_strptr(cubin->elf, names, target.sh_name)
                           : NULL;
    if (!data || !name || strcmp(name, ".debug_line") != 0 || target.sh_offset > cubin->size ||
        target.sh_size > cubin->size - target.sh_offset)
        return;
    for (int i = 0;; i++) {
        GElf_Rel plain;
        GElf_Rela entry;
        uint64_t value = 0;
        if (header->sh_type == SHT_REL && gelf_getrel(data, i, &plain))
            entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
        else if (header->sh_type == SHT_REL || !gelf_getrela(data, i, &entry))
            return;
        uint64_t address = address_of(cubin, GELF_R_SYM(entry.r_info));
        if (!address || target.sh_size < sizeof value ||
            entry.r_offset > target.sh_size - sizeof value)
            continue;
        char *place = cubin->image + target.sh_offset + entry.r_offset;
        if (header->sh_type == SHT_REL)
            memcpy(&value, place, sizeof value);
        value += address + (uint64_t)entry.r_addend;
        memcpy(place, &value, sizeof value);
    }
}

static void prepare(struct cubin *cubin)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB &&
            (cubin->symbols = elf_getdata(section, NULL))) {
            cubin->symbol_names = header.sh_link;
            cubin->symbol_count = cubin->symbols->d_size / sizeof(Elf64_Sym);
        }
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin->elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_REL || header.sh_type == SHT_RELA))
            relocate(cubin, section, &header);
}

struct line {
    int64_t address;
    const char *file;
    int number; /* 0 at the end of a sequence */
};

typedef VEC(struct line) vec_lines;

static vec_lines read_lines(Dwarf *dwarf)
{
    vec_lines all = {0};
    Dwarf_CU *unit = NULL;
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    for (Dwarf_Off offset = 0, next = 0;
         dwarf_next_lines(dwarf, offset, &next, &unit, NULL, NULL, &lines, &count) == 0;
         offset = next) {
        for (size_t i = 0; i < count; i++) {
            Dwarf_Line *own = dwarf_onesrcline(lines, i);
            Dwarf_Addr address = 0;
            bool ends = false;
            int number = 0;
            if (dwarf_lineaddr(own, &address) == 0 && dwarf_lineno(own, &number) == 0 &&
                dwarf_lineendsequence(own, &ends) == 0)
                vec_push(&all, (struct line){(int64_t)address, dwarf_linesrc(own, NULL, NULL),
                                             ends ? 0 : number});
        }
    }
    vec_sort_by(line, &all, line->address);
    return all;
}

/* The last line that does not start after `address`, if it is in the same section; or NULL. */
static const struct line *line_at(const vec_lines *lines, int64_t address)
{
    size_t begun = 0;
    bisect(begun, lines->count, lines->at[begun].address <= address);
    const struct line *line = begun ? &lines->at[begun - 1] : NULL;
    return line && line->address >> SECTION_SHIFT == address >> SECTION_SHIFT ? line : NULL;
}

void lines_fill(struct ncu_source *source)
{
    struct cubin cubin = {.image = memory_zeroed(source->cubin.size, 1),
                          .size = source->cubin.size};
    memcpy(cubin.image, source->cubin.at, cubin.size);
    elf_version(EV_CURRENT);
    cubin.elf = elf_memory(cubin.image, cubin.size);
    if (cubin.elf && gelf_getclass(cubin.elf) == ELFCLASS64)
        prepare(&cubin);
    Dwarf *dwarf = cubin.symbols ? dwarf_begin_elf(cubin.elf, DWARF_C_READ, NULL) : NULL;
    vec_lines lines = dwarf ? read_lines(dwarf) : (vec_lines){0};
    uint32_t function = NONE;
    uint64_t start = 0;
    for (size_t i = 0; lines.count && i < source->instructions.count; i++) {
        struct ncu_instruction *instruction = &source->instructions.at[i];
        if (instruction->function != function && (function = instruction->function) != NONE)
            start = address_named(&cubin, intern_key(&source->texts, function));
        const struct line *line = start && function != NONE
                                      ? line_at(&lines, (int64_t)(start + instruction->offset))
                                      : NULL;
        if (line && line->number > 0 && line->file) {
            instruction->file = intern_text(&source->texts, line->file);
            instruction->line = (uint32_t)line->number;
            source->has_lines = true;
        }
    }
    vec_free(&lines);
    dwarf_end(dwarf);
    elf_end(cubin.elf);
    free(cubin.image);
}
