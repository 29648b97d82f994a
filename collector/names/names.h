/* The parts of rankscope-names. Each reads one module, and answers for the requests in it. */
#ifndef COLLECTOR_NAMES_NAMES_H
#define COLLECTOR_NAMES_NAMES_H

#include "collector/monitor/code/naming.h"

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

struct batch {
    const struct name_request *requests; /* by address */
    char (*symbols)[MAX_NAME_BYTES];     /* for each, the plain name of the symbol that holds it, or "" */
    size_t count;
};

struct frame {
    const char *function, *file; /* each may be NULL */
    int line;
};

/* main.c */
void answer(const struct name_request *request, const struct frame *frames, size_t count);
size_t batch_first_from(const struct batch *batch, uint64_t address); /* batch->count if none is that high */

/* files.c */
struct module_files {
    Elf *own, *debug; /* the second is the separate debug file, or NULL */
    char path[4096];
};
bool module_files_open(struct module_files *files, int fd);
Elf_Scn *section_named(Elf *elf, const char *name); /* NULL unless it has contents */

/* symbols.c */
void name_by_symbols(const struct module_files *files, const struct batch *batch);

/* lines.c */
void name_by_debug_data(const struct module_files *files, const struct batch *batch);

#endif
