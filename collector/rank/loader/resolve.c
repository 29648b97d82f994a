#include "collector/rank/loader/resolve.h"

#include "collector/rank/loader/symbols.h"
#include "collector/rank/old_glibc.h"

#include <dlfcn.h>

#pragma weak dlvsym /* musl lacks it */

static int find_dlsym(struct dl_phdr_info *object, size_t size, void *found)
{
    struct symbols symbols;

    (void)size;
    if (!symbols_read(object, &symbols) || object_is_ours(symbols.table))
        return 0;
    const ElfW(Sym) *symbol = symbols_define(&symbols, "dlsym");
    if (symbol)
        *(void **)found = int_word((intptr_t)(object->dlpi_addr + symbol->st_value));
    return 0;
}

/* Without dlvsym(), the last definition is taken: that of the C library. */
static dlsym_function look_for_dlsym(void)
{
    void *found = NULL;

    if (dlvsym)
        return dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    objects_visit(find_dlsym, &found);
    return found;
}

dlsym_function real_dlsym(void)
{
    static dlsym_function cached;

    if (!LOAD(cached))
        STORE(cached, look_for_dlsym());
    return LOAD(cached);
}

void *resolve_quietly(void *handle, const char *name)
{
    void *symbol = real_dlsym()(handle, name);

    if (!symbol)
        dlerror();
    return symbol;
}

static void *lookup(void *handle, const char *name, struct object *owner)
{
    void *symbol = resolve_quietly(handle, name);

    return !object_is_ours(symbol) && object_at(symbol, owner) ? symbol : NULL;
}

/* Looks in the object and in those it needs. */
static void *lookup_from(const struct object *object, const char *name, struct object *owner)
{
    void *handle = dlopen(object->path[0] ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD), *symbol = NULL;

    if (handle) {
        symbol = lookup(handle, name, owner);
        dlclose(handle);
    } else {
        dlerror();
    }
    return symbol;
}

static void *pinned(void *symbol, const struct object *owner)
{
    if (symbol && owner->path[0] && !dlopen(owner->path, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
    return symbol;
}

void *resolve_for_all(const char *name)
{
    struct object owner;
    void *symbol = lookup(RTLD_NEXT, name, &owner);

    return symbol && object_is_original(&owner) ? symbol : NULL;
}

void *resolve_for(const void *caller, const char *name)
{
    struct object asker, global_owner, owner;
    void *global = lookup(RTLD_NEXT, name, &global_owner), *own = NULL;

    /* The loader binds a library to a global definition only if that was loaded first. */
    if (object_at(caller, &asker)
        && (!global || (global_owner.order > asker.order && !object_is_original(&global_owner))))
        own = lookup_from(&asker, name, &owner);
    if (own || global)
        return own ? pinned(own, &owner) : pinned(global, &global_owner);

    /* A tail call, or a call through a pointer, hides the library that meant it. Skip the program itself. */
    for (unsigned order = 1; !own && object_number(order, &asker); order++)
        own = lookup_from(&asker, name, &owner);
    return pinned(own, &owner);
}

void *resolve_beside(const void *inside, const char *name)
{
    struct object object, owner;
    return object_at(inside, &object) ? lookup_from(&object, name, &owner) : NULL;
}

enum { MEMO_WAYS = 8 };

/* Locks the memo and gives the entries that may hold `key`. The lock is never held across a call. */
static struct memo_entry *memo_open(struct memo *memo, size_t key)
{
    const size_t sets = sizeof memo->entries / sizeof *memo->entries / MEMO_WAYS;
    unsigned long long unloads = objects_counts().unloads;

    /* Giving up is only slower, and cannot hang a child that was forked while the lock was held. */
    for (int tries = 0; __atomic_test_and_set(&memo->busy, __ATOMIC_ACQUIRE); tries++)
        if (tries == 10000)
            return NULL;
    if (unloads > memo->unloads) {
        for (size_t i = 0; i < sets * MEMO_WAYS; i++)
            memo->entries[i].end = 0;
        memo->unloads = unloads;
    }
    return &memo->entries[key % sets * MEMO_WAYS];
}

void *memo_get(struct memo *memo, const void *caller, size_t key)
{
    const struct memo_entry *ways = memo_open(memo, key);
    void *value = NULL;

    if (!ways)
        return NULL;
    for (int i = 0; i < MEMO_WAYS && !value; i++)
        if (ways[i].key == key && (uintptr_t)caller >= ways[i].start && (uintptr_t)caller < ways[i].end)
            value = ways[i].value;
    __atomic_clear(&memo->busy, __ATOMIC_RELEASE);
    return value;
}

void memo_put(struct memo *memo, const void *caller, size_t key, void *value)
{
    struct object object;

    if (!object_at(caller, &object)) /* code made at run time */
        object = (struct object){ .start = (uintptr_t)caller, .end = (uintptr_t)caller + 1 };
    struct memo_entry *ways = memo_open(memo, key);
    if (!ways)
        return;
    for (int i = MEMO_WAYS - 1; i > 0; i--)
        ways[i] = ways[i - 1];
    ways[0] = (struct memo_entry){ object.start, object.end, key, value };
    __atomic_clear(&memo->busy, __ATOMIC_RELEASE);
}
