#include "collector/base/resolve.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>

struct search {
    uintptr_t address; /* look for this, or if it is 0 for `order` */
    unsigned order, passed;
    struct object *found;
};

static unsigned objects_at_start;

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    struct object object = { info->dlpi_name, UINTPTR_MAX, 0, search->passed++ };

    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type != PT_LOAD)
            continue;
        object.start = start < object.start ? start : object.start;
        object.end = end > object.end ? end : object.end;
    }
    if (search->address ? search->address < object.start || search->address >= object.end
                        : object.order != search->order)
        return 0;
    *search->found = object;
    return 1;
}

bool object_at(const void *address, struct object *found)
{
    return address
           && dl_iterate_phdr(visit, &(struct search){ .address = (uintptr_t)address, .found = found });
}

__attribute__((constructor)) static void count_objects(void)
{
    struct object none;
    struct search search = { .order = UINT_MAX, .found = &none };

    dl_iterate_phdr(visit, &search);
    objects_at_start = search.passed;
}

/* A failed lookup must not leave a message for the program's next dlerror(). */
static void *lookup(void *handle, const char *name, struct object *owner)
{
    void *symbol = dlsym(handle, name);
    uintptr_t ours = (uintptr_t)&objects_at_start;

    if (!symbol)
        dlerror();
    return object_at(symbol, owner) && (ours < owner->start || ours >= owner->end) ? symbol : NULL;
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

    /* No count yet means that another library's constructor is calling. */
    return symbol && (!objects_at_start || owner.order < objects_at_start) ? symbol : NULL;
}

void *resolve_for(const void *caller, const char *name)
{
    struct object asker, global_owner, owner;
    void *global = lookup(RTLD_NEXT, name, &global_owner), *own = NULL;

    /* The loader binds a library to a global definition only if that was loaded first. */
    if (object_at(caller, &asker)
        && (!global || (global_owner.order > asker.order && global_owner.order >= objects_at_start)))
        own = lookup_from(&asker, name, &owner);
    if (own || global)
        return own ? pinned(own, &owner) : pinned(global, &global_owner);

    /* A tail call, or a call through a pointer, hides the library that meant it. Skip the program itself. */
    for (unsigned order = 1;
         !own && dl_iterate_phdr(visit, &(struct search){ .order = order, .found = &asker }); order++)
        own = lookup_from(&asker, name, &owner);
    return pinned(own, &owner);
}

void *resolve_beside(const void *inside, const char *name)
{
    struct object object, owner;
    return object_at(inside, &object) ? lookup_from(&object, name, &owner) : NULL;
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = info->dlpi_subs;
    return 1;
}

enum { MEMO_WAYS = 8 };

/* Locks the memo and gives the entries that may hold `key`. The lock is never held across a call. */
static struct memo_entry *memo_open(struct memo *memo, size_t key)
{
    const size_t sets = sizeof memo->entries / sizeof *memo->entries / MEMO_WAYS;
    unsigned long long unloads = 0;

    dl_iterate_phdr(read_unloads, &unloads);
    /* Giving up is only slower, and cannot hang a child that was forked while the lock was held. */
    for (int tries = 0; __atomic_test_and_set(&memo->busy, __ATOMIC_ACQUIRE); tries++)
        if (tries == 10000)
            return NULL;
    if (unloads != memo->unloads) {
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
