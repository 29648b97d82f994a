#include "collector/rank/loader/probes.h"

#include "collector/rank/loader/resolve.h"
#include "collector/rank/loader/symbols.h"
#include "collector/rank/mpi/unseen.h"
#include "collector/rank/regions/sources.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool started;
static THREAD_LOCAL unsigned long long loads_mended;

/* Not strncmp(): a sanitizer that wraps it calls dlsym() to find the real one. */
static bool starts_with(const char *name, const char *prefix)
{
    while (*prefix && *name == *prefix)
        name++, prefix++;
    return !*prefix;
}

static bool may_be_wrapped(const char *name)
{
    return starts_with(name + (name[0] == 'P'), "MPI_") || starts_with(name, "GOMP_");
}

/* Adding 0 through the kernel fails on a read-only page, where a store would crash. */
static bool is_writable(void *address)
{
    return syscall(SYS_futex, address, FUTEX_WAKE_OP_PRIVATE, 0, NULL, address,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0))
           >= 0;
}

/* The loader makes most such slots read-only once it has filled them. */
static void clear_slot(void **slot)
{
    const uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (char *)slot - (uintptr_t)slot % page_bytes;

    if (is_writable(slot)) {
        STORE(*slot, NULL);
    } else if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0) {
        STORE(*slot, NULL);
        mprotect(page, page_bytes, PROT_READ);
    }
}

static int defines(struct dl_phdr_info *info, size_t size, void *name)
{
    struct symbols symbols;

    (void)size;
    return symbols_read(info, &symbols) && !object_is_ours(symbols.table) && symbols_define(&symbols, name);
}

static bool is_probe(const struct symbols *symbols, size_t index)
{
    const ElfW(Sym) *symbol = &symbols->table[index];

    return symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK
           && may_be_wrapped(symbols->names + symbol->st_name);
}

static int mend_object(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct symbols symbols;
    size_t index = 0;

    (void)size, (void)unused;
    if (!symbols_read(info, &symbols))
        return 0;
    while (index < symbols.undefined_count && !is_probe(&symbols, index))
        index++;
    for (size_t i = 0; index < symbols.undefined_count && i < symbols.relocation_count; i++) {
        const ElfW(Rela) *relocation = &symbols.relocations[i];
        void **slot = int_word((intptr_t)(info->dlpi_addr + relocation->r_offset));
        size_t named = ELF64_R_SYM(relocation->r_info);

        if (named && is_probe(&symbols, named) && (uintptr_t)slot % sizeof *slot == 0 && object_is_ours(*slot)
            && !objects_visit(defines, (void *)(symbols.names + symbols.table[named].st_name)))
            clear_slot(slot);
    }
    return 0;
}

void probes_unbind(void)
{
    const int saved_errno = errno;

    objects_visit(mend_object, NULL);
    errno = saved_errno;
}

__attribute__((constructor)) static void start(void)
{
    probes_unbind();
    RELEASE(started, true);
}

/* The real dlsym() goes by its return address, so ours must end in a jump to it. Not every ABI has one. */
#if defined(__x86_64__) || defined(__aarch64__)
static bool finds_only_us(void *handle, const char *name, const void *caller)
{
    bool by_caller = handle == RTLD_DEFAULT || handle == RTLD_NEXT;

    return object_is_ours(resolve_quietly(by_caller ? RTLD_DEFAULT : handle, name))
           && !resolve_quietly(RTLD_NEXT, name) && !(by_caller && resolve_beside(caller, name));
}

/* Returns whether the lookup must fail. */
__attribute__((noinline)) static bool screen(void *handle, const char *name, const void *caller)
{
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        unsigned long long loads = objects_counts().loads;

        if (loads > loads_mended)
            probes_unbind();
        loads_mended = loads;
        if (starts_with(name, "MPI_"))
            unseen_note_lookup(handle, name);
    }
    if (!may_be_wrapped(name) || !finds_only_us(handle, name, caller))
        return false;
    return real_dlsym()(RTLD_NEXT, name) == NULL; /* this leaves the message for dlerror() */
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT void *dlsym(void *restrict handle, const char *restrict name)
{
    void *own = regions_entry_point(handle, name);

    if (own)
        return own;
    if (ACQUIRE(started) && screen(handle, name, __builtin_return_address(0)))
        return NULL;
    return real_dlsym()(handle, name);
}
#endif
