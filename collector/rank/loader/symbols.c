#include "collector/rank/loader/symbols.h"

#include <string.h>

/* DT_GNU_HASH starts with these words. The Bloom filter, the buckets and the chains follow. */
enum { BUCKET_COUNT, FIRST_HASHED, BLOOM_WORDS, BLOOM_SHIFT, HEADER_WORDS };

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *object)
{
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_DYNAMIC)
            return int_word((intptr_t)(object->dlpi_addr + segment->p_vaddr));
    return NULL;
}

bool symbols_read(const struct dl_phdr_info *object, struct symbols *symbols)
{
    *symbols = (struct symbols){ 0 };
    for (const ElfW(Dyn) *entry = dynamic_section(object); entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader relocates these in place, but not in a read-only section such as the vDSO's. */
        ElfW(Addr) value = entry->d_un.d_ptr;
        const void *address =
            int_word((intptr_t)(value < object->dlpi_addr ? object->dlpi_addr + value : value));

        if (entry->d_tag == DT_SYMTAB)
            symbols->table = address;
        else if (entry->d_tag == DT_STRTAB)
            symbols->names = address;
        else if (entry->d_tag == DT_GNU_HASH)
            symbols->gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            symbols->undefined_count = ((const uint32_t *)address)[1]; /* all symbols, in no order */
        else if (entry->d_tag == DT_RELA)
            symbols->relocations = address;
        else if (entry->d_tag == DT_RELASZ)
            symbols->relocation_count = value / sizeof *symbols->relocations;
    }
    if (symbols->gnu_hash && !symbols->undefined_count)
        symbols->undefined_count = symbols->gnu_hash[FIRST_HASHED];
    return symbols->table && symbols->names;
}

static bool is_definition(const struct symbols *symbols, size_t index, const char *name)
{
    const ElfW(Sym) *symbol = &symbols->table[index];

    return symbol->st_shndx != SHN_UNDEF && strcmp(symbols->names + symbol->st_name, name) == 0;
}

static const ElfW(Sym) * find_by_hash(const struct symbols *symbols, const char *name)
{
    const uint32_t *header = symbols->gnu_hash;
    const uint32_t *buckets =
        header + HEADER_WORDS + header[BLOOM_WORDS] * (sizeof(ElfW(Addr)) / sizeof *header);
    const uint32_t *chains = buckets + header[BUCKET_COUNT];
    uint32_t hash = 5381;

    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = header[BUCKET_COUNT] ? buckets[hash % header[BUCKET_COUNT]] : 0; index; index++) {
        if (is_definition(symbols, index, name))
            return &symbols->table[index];
        if (chains[index - header[FIRST_HASHED]] & 1)
            break;
    }
    return NULL;
}

const ElfW(Sym) * symbols_define(const struct symbols *symbols, const char *name)
{
    if (symbols->gnu_hash)
        return find_by_hash(symbols, name);
    for (size_t i = 0; i < symbols->undefined_count; i++)
        if (is_definition(symbols, i, name))
            return &symbols->table[i];
    return NULL;
}
