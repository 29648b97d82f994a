/* The half of module.h that is linked into each module. */
#include "collector/base/module.h"

#include "collector/base/common.h"

#include <link.h>
#include <locale.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

void module_enter(char **environment)
{
    uselocale(LC_GLOBAL_LOCALE); /* sets the thread's ctype tables, without which isspace() crashes */
    environ = environment;
}

static int shed_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    const uintptr_t page = getauxval(AT_PAGESZ);

    (void)size, (void)unused;
    if (object->dlpi_addr == getauxval(AT_BASE))
        return 0; /* the loader is the program's too, and holds a debugger's breakpoints */
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            madvise(int_word((intptr_t)(start / page * page)), segment->p_filesz / page * page,
                    MADV_DONTNEED);
    }
    return 0;
}

void module_shed_pages(void)
{
    dl_iterate_phdr(shed_object, NULL);
    __asm__ volatile(""); /* no tail call: the return address chooses the namespace that it visits */
}
