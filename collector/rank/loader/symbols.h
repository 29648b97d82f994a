/* A loaded object's dynamic symbols, read from its own tables: unlike dlsym(), this takes no lock. */
#ifndef COLLECTOR_RANK_LOADER_SYMBOLS_H
#define COLLECTOR_RANK_LOADER_SYMBOLS_H

#include "collector/shared/common.h"

#include <link.h>

struct symbols {
    const ElfW(Sym) * table;
    const char *names;
    size_t undefined_count; /* no undefined symbol lies past this many */
    const uint32_t *gnu_hash;
    const ElfW(Rela) * relocations; /* of data, not those of the PLT */
    size_t relocation_count;
};

bool symbols_read(const struct dl_phdr_info *object, struct symbols *symbols); /* false if it has none */
/* The definition in any of its versions, or NULL. */
const ElfW(Sym) * symbols_define(const struct symbols *symbols, const char *name);

#endif
