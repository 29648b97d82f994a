/* dlsym() allocates, and an allocator may be the first to open a file. So this reads the libraries' own
 * symbol tables, in the order that the loader searches them. */
#include "collector/rank/io/next.h"

#include "collector/rank/loader/objects.h"
#include "collector/rank/loader/symbols.h"

#include <errno.h>

libc_function next_libc_calls[LIBC_COUNT];
bool getline_is_glibcs;

#define AS_NAME(name, ...) #name,
static const char names[LIBC_COUNT][20] = { LIBC_CALLS(AS_NAME) };

static int take_definitions(struct dl_phdr_info *object, size_t size, void *data)
{
    bool *past_us = data;
    struct symbols symbols;

    (void)size;
    if (!symbols_read(object, &symbols))
        return 0;
    if (!*past_us) {
        *past_us = object_is_ours(symbols.table);
        return 0;
    }
    const bool is_glibc = symbols_define(&symbols, "gnu_get_libc_version");
    for (enum libc_id id = 0; id < LIBC_COUNT; id++) {
        const ElfW(Sym) *symbol = LOAD(next_libc_calls[id]) ? NULL : symbols_define(&symbols, names[id]);

        if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            continue;
        if (id == LIBC_getline)
            STORE(getline_is_glibcs, is_glibc);
        STORE(next_libc_calls[id], (libc_function)int_word((intptr_t)(object->dlpi_addr + symbol->st_value)));
    }
    return is_glibc;
}

__attribute__((constructor)) static void find_all(void)
{
    bool past_us = false;

    dl_iterate_phdr(take_definitions, &past_us);
}

static word missing(word first, ...)
{
    (void)first;
    errno = ENOSYS;
    return int_word(-1);
}

libc_function libc_find_next(enum libc_id id)
{
    find_all();
    return LOAD(next_libc_calls[id]) ? LOAD(next_libc_calls[id]) : missing;
}
