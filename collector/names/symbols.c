/* Names from a symbol table. It is read in one pass and in small pieces, so its size costs no memory. */
#include "collector/monitor/code/plain_name.h"
#include "collector/names/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SYMBOLS_PER_RELEASE = 1 << 16 };

struct candidate {
    const char *name;
    uint64_t size;
    int standing;
};

/* Among names for the same code, programmers know the exported one, and the one with no leading underscores.
 */
static int standing_of(const GElf_Sym *symbol, const char *name)
{
    return 4 * (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) - (int)strspn(name, "_")
           - (strncmp(name, "__GI_", strlen("__GI_")) == 0);
}

/* A symbol names only what lies within its size: in a stripped file, the nearest one is another function. */
static void offer(const struct batch *batch, struct candidate *best, const GElf_Sym *symbol, Elf *elf,
                  size_t names)
{
    for (size_t i = batch_first_from(batch, symbol->st_value);
         i < batch->count && batch->requests[i].address - symbol->st_value < symbol->st_size; i++) {
        const char *name = elf_strptr(elf, names, symbol->st_name);

        if (name && *name
            && (!best[i].name || symbol->st_size < best[i].size
                || (symbol->st_size == best[i].size && standing_of(symbol, name) > best[i].standing)))
            best[i] = (struct candidate){ name, symbol->st_size, standing_of(symbol, name) };
    }
}

/* Pages of the file that were read would count as the job's memory for as long as they stay mapped. */
static void release_pages(Elf *elf)
{
    size_t size;
    char *image = elf_rawfile(elf, &size);

    if (image && (uintptr_t)image % (uintptr_t)sysconf(_SC_PAGESIZE) == 0) /* so it is mapped, and no copy */
        madvise(image, size, MADV_DONTNEED);
}

static bool read_table(Elf *elf, const char *name, const struct batch *batch, struct candidate *best)
{
    Elf_Scn *section = section_named(elf, name);
    Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
    GElf_Shdr header;
    GElf_Sym symbol;

    if (!table || !gelf_getshdr(section, &header))
        return false;
    for (int i = 1; gelf_getsym(table, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            offer(batch, best, &symbol, elf, header.sh_link);
        if (i % SYMBOLS_PER_RELEASE == 0)
            release_pages(elf);
    }
    return true;
}

static bool links_fortran(Elf *elf)
{
    static const char *const signs[] = { "_gfortran_", "libgfortran", "libifcore", "libflang", "libnvf" };
    Elf_Scn *section = section_named(elf, ".dynstr");
    const Elf_Data *text = section ? elf_getdata(section, NULL) : NULL;
    bool found = false;

    for (size_t i = 0; text && text->d_buf && !found && i < sizeof signs / sizeof *signs; i++)
        found = memmem(text->d_buf, text->d_size, signs[i], strlen(signs[i])) != NULL;
    return found;
}

void name_by_symbols(const struct module_files *files, const struct batch *batch)
{
    struct candidate *best = calloc(batch->count, sizeof *best);
    const bool may_be_fortran = links_fortran(files->own);

    if (!best)
        return;
    if (!read_table(files->own, ".symtab", batch, best) && !read_table(files->debug, ".symtab", batch, best))
        read_table(files->own, ".dynsym", batch, best);
    for (size_t i = 0; i < batch->count; i++) {
        if (!best[i].name)
            continue;
        plain_name(best[i].name, may_be_fortran, batch->symbols[i]);
        answer(&batch->requests[i], &(struct frame){ .function = batch->symbols[i] }, 1);
    }
    free(best);
}
