/* NVTX's ranges. Its library (version 2) and each copy of its header (version 3) load the tool that
 * NVTX_INJECTION64_PATH names, and let it fill in their tables of functions. The numbers are those of
 * nvtxDetail/nvtxTypes.h. */
#include "collector/rank/regions/regions.h"
#include "collector/rank/regions/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_OF_CALLBACKS = 1, MODULE_CORE = 1, MODULE_DOMAINS = 5 };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE = 2, MESSAGE_REGISTERED = 3 };
enum { NO_PUSH_POP_TRACKING = -2 }; /* what a push or a pop returns without a tool */
enum { MAX_STRINGS = 8192, STRING_TRIES = 64, TEXT_BYTES = 512 };

struct attributes {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

/* Registered strings and the names of domains. A handle is 1 + an index, or NO_ROOM. */
static char *strings[MAX_STRINGS];
enum { NO_ROOM = MAX_STRINGS + 1 };

static uintptr_t keep_string(const char *text)
{
    const size_t length = text ? strnlen(text, LONGEST_REGION_NAME) : 0;
    const uint64_t hash = label_hash(text, length);

    for (size_t tried = 0; text && tried < STRING_TRIES; tried++) {
        const size_t index = (hash + tried) % MAX_STRINGS;
        char *seen = ACQUIRE(strings[index]);

        if (!seen) {
            const int saved_errno = errno;
            char *copy = strndup(text, length);

            errno = saved_errno;
            if (!copy)
                break;
            if (__atomic_compare_exchange_n(&strings[index], &seen, copy, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
                return index + 1;
            free(copy);
        }
        if (strncmp(seen, text, LONGEST_REGION_NAME) == 0)
            return index + 1;
    }
    return text ? NO_ROOM : 0;
}

static const char *string_of(uintptr_t handle)
{
    return handle && handle <= MAX_STRINGS ? ACQUIRE(strings[handle - 1]) : NULL;
}

/* As UTF-8, whatever the locale. */
static const char *narrow(const wchar_t *wide, char text[TEXT_BYTES])
{
    char *at = text;

    for (; wide && *wide && at < text + TEXT_BYTES - 4; wide++) {
        const uint32_t code = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : '?';
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

        *at++ = (char)("\x00\xc0\xe0\xf0"[more] | (char)(code >> 6 * more));
        while (more-- > 0)
            *at++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *at = '\0';
    return text;
}

static unsigned region_named(uintptr_t domain, const char *name)
{
    const char *prefix = string_of(domain);
    char text[TEXT_BYTES];

    if (!prefix || !*prefix || !name)
        return label_find(MARKED_BY_NVTX, name, LABEL_SET);
    char *at = stpcpy(mempcpy(text, prefix, strnlen(prefix, TEXT_BYTES / 4)), ": ");
    *(char *)mempcpy(at, name, strnlen(name, (size_t)(text + TEXT_BYTES - 1 - at))) = '\0';
    return label_find(MARKED_BY_NVTX, text, LABEL_SET);
}

static unsigned region_wide(uintptr_t domain, const wchar_t *name)
{
    char text[TEXT_BYTES];

    return region_named(domain, narrow(name, text));
}

static unsigned region_of(uintptr_t domain, const struct attributes *event)
{
    const int type = event && event->size >= sizeof *event ? event->message_type : 0;

    if (type == MESSAGE_WIDE)
        return region_wide(domain, event->message);
    if (type == MESSAGE_REGISTERED && (uintptr_t)event->message == NO_ROOM)
        return label_overflow(MARKED_BY_NVTX, LABEL_SET);
    if (type == MESSAGE_REGISTERED)
        return region_named(domain, string_of((uintptr_t)event->message));
    return region_named(domain, type == MESSAGE_ASCII ? event->message : NULL);
}

static unsigned scope_of(uintptr_t domain)
{
    return SCOPE_NVTX + (unsigned)(domain <= NO_ROOM ? domain : 0);
}

static int push(uintptr_t domain, unsigned region)
{
    regions_push(region, scope_of(domain));
    return NO_PUSH_POP_TRACKING;
}

static int domain_pop(uintptr_t domain)
{
    regions_pop(scope_of(domain));
    return NO_PUSH_POP_TRACKING;
}

static uint64_t start(unsigned region)
{
    regions_start_shared(region);
    return region + 1;
}

static void end(uint64_t id)
{
    if (id && id <= MAX_REGIONS)
        regions_stop_shared((unsigned)id - 1);
}

static uintptr_t keep_wide(const wchar_t *name)
{
    char text[TEXT_BYTES];

    return keep_string(narrow(name, text));
}

/* clang-format off */
static uint64_t start_event(const struct attributes *event) { return start(region_of(0, event)); }
static uint64_t start_ascii(const char *name) { return start(region_named(0, name)); }
static uint64_t start_wide(const wchar_t *name) { return start(region_wide(0, name)); }
static int push_event(const struct attributes *event) { return push(0, region_of(0, event)); }
static int push_ascii(const char *name) { return push(0, region_named(0, name)); }
static int push_wide(const wchar_t *name) { return push(0, region_wide(0, name)); }
static int pop(void) { return domain_pop(0); }
static uint64_t domain_start(uintptr_t in, const struct attributes *event) { return start(region_of(in, event)); }
static void domain_end(uintptr_t in, uint64_t id) { (void)in, end(id); }
static int domain_push(uintptr_t in, const struct attributes *event) { return push(in, region_of(in, event)); }
static uintptr_t register_ascii(uintptr_t in, const char *text) { return (void)in, keep_string(text); }
static uintptr_t register_wide(uintptr_t in, const wchar_t *text) { return (void)in, keep_wide(text); }

static const struct {
    int module;
    unsigned index;
    void *function;
} callbacks[] = {
    { MODULE_CORE, 4, start_event },        { MODULE_CORE, 5, start_ascii },
    { MODULE_CORE, 6, start_wide },         { MODULE_CORE, 7, end },
    { MODULE_CORE, 8, push_event },         { MODULE_CORE, 9, push_ascii },
    { MODULE_CORE, 10, push_wide },         { MODULE_CORE, 11, pop },
    { MODULE_DOMAINS, 2, domain_start },    { MODULE_DOMAINS, 3, domain_end },
    { MODULE_DOMAINS, 4, domain_push },     { MODULE_DOMAINS, 5, domain_pop },
    { MODULE_DOMAINS, 10, register_ascii }, { MODULE_DOMAINS, 11, register_wide },
    { MODULE_DOMAINS, 12, keep_string },    { MODULE_DOMAINS, 13, keep_wide },
};
/* clang-format on */

static int attach(const void *(*export_table)(uint32_t id))
{
    const struct {
        size_t size;
        int (*module_table)(int module, void ****table, unsigned *size);
    } *exported = export_table(TABLE_OF_CALLBACKS);

    if (!exported || exported->size < sizeof *exported)
        return false;
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++) {
        void ***table = NULL;
        unsigned size = 0;

        if (exported->module_table(callbacks[i].module, &table, &size) && callbacks[i].index < size
            && table[callbacks[i].index])
            *table[callbacks[i].index] = callbacks[i].function;
    }
    return true;
}

/* Only a schema knows the name of a range that is all payload. It is taken so that pushes and pops match. */
static int payload_push(uintptr_t domain)
{
    return domain_push(domain, NULL);
}

static uint64_t payload_start(uintptr_t domain)
{
    return domain_start(domain, NULL);
}

/* A yes runs code that never runs without a tool, and that can fail: Python's nvtx then refuses a colour that
 * it does not know. */
static uint8_t domain_is_enabled(void)
{
    static int8_t wanted = -1;

    if (LOAD(wanted) < 0) {
        STORE(wanted, (int8_t)regions_are_all_wanted());
        if (!LOAD(wanted))
            labels_note_gap(GAP_NVTX_ASKS);
    }
    return (uint8_t)LOAD(wanted);
}

/* As in nvtxDetail/nvtxExtTypes.h. */
struct extension {
    uint16_t version, size, module, compatibility;
    size_t segment_count;
    struct {
        size_t id, count;
        void **slots;
    } * segments;
};

static int attach_extension(const struct extension *extension)
{
    enum { MODULE_PAYLOAD = 2, FIRST_SLOT = 3 };
    static void *const functions[] = { payload_push, domain_pop, payload_start, domain_end,
                                       domain_is_enabled };

    if (extension->module != MODULE_PAYLOAD || !extension->segment_count
        || extension->segments->count < FIRST_SLOT + sizeof functions / sizeof *functions)
        return false;
    memcpy(extension->segments->slots + FIRST_SLOT, functions, sizeof functions);
    return true;
}

void *nvtx_entry(const char *name)
{
    if (strcmp(name, "Extension") == 0)
        return attach_extension;
    return strcmp(name, "2") == 0 ? attach : NULL;
}
