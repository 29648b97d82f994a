/* Kokkos's regions, sections and kernels, by its tools interface (core/src/impl/Kokkos_Profiling.cpp).
 *
 * Naming ourselves in its variables is not safe: the tool that they name replaces the callbacks that the
 * program has set, and some versions then print or throw. So we set callbacks as a program would, just before
 * Kokkos loads any tool, which then replaces ours. That needs its symbols. Where they are hidden, the user
 * can name us, and Kokkos looks the same callbacks up. */
#include "collector/rank/loader/resolve.h"
#include "collector/rank/regions/regions.h"
#include "collector/rank/regions/sources.h"

#include <string.h>

/* The top byte of a device's id is its type. These run a kernel before its call returns. */
enum { DEVICE_SERIAL = 0, DEVICE_OPENMP = 1, DEVICE_THREADS = 6, DEVICE_TYPE_SHIFT = 24 };

static void push_region(const char *name)
{
    regions_push(label_find(MARKED_BY_KOKKOS, name, LABEL_SET), SCOPE_KOKKOS);
}

static void pop_region(void)
{
    regions_pop(SCOPE_KOKKOS);
}

/* Kokkos names a kernel after every array that it sets up, and those would use up the labels. */
static const char *without_array(const char *name)
{
    static const char prefix[] = "Kokkos::View::";
    static const char *const kinds[] = { "Kokkos::View::initialization", "Kokkos::View::destruction" };

    if (name && strncmp(name, prefix, sizeof prefix - 1) == 0)
        for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
            if (strncmp(name, kinds[i], strlen(kinds[i])) == 0)
                return kinds[i];
    return name;
}

static void begin_kernel(const char *name, uint32_t device, uint64_t *id)
{
    const uint32_t type = device >> DEVICE_TYPE_SHIFT;
    const bool on_host = type == DEVICE_SERIAL || type == DEVICE_OPENMP || type == DEVICE_THREADS;

    *id = 0;
    regions_push(label_find(on_host ? MARKED_BY_KERNEL : MARKED_BY_LAUNCH, without_array(name), LABEL_SET),
                 SCOPE_KERNEL);
}

static void end_kernel(uint64_t id)
{
    (void)id;
    regions_pop(SCOPE_KERNEL);
}

static void create_section(const char *name, uint32_t *id)
{
    *id = label_find(MARKED_BY_KOKKOS, name, LABEL_SET) + 1;
}

static void start_section(uint32_t id)
{
    if (id && id <= MAX_REGIONS)
        regions_start_shared(id - 1);
}

static void stop_section(uint32_t id)
{
    if (id && id <= MAX_REGIONS)
        regions_stop_shared(id - 1);
}

/* The settings begin with requires_global_fencing. */
static void choose_settings(uint32_t count, bool *settings)
{
    if (count)
        settings[0] = false;
}

#define SETTER(name, arguments) "_ZN6Kokkos5Tools12Experimental" name "_callbackEPFv" arguments "E"
#define SET_TOOL_SETTINGS SETTER("34set_request_tool_settings", "jP25Kokkos_Tools_ToolSettings")
#define SET_INIT SETTER("17set_init", "imjP34Kokkos_Profiling_KokkosPDeviceInfo")
#define IS_INITIALIZED "_ZN6Kokkos14is_initializedEv"
#define HAS_TOOL "_ZN6Kokkos5Tools20profileLibraryLoadedEv"
/* It came in 3.4, together with the choice not to fence. */
#define TOOL_FENCE "_ZN6Kokkos5Tools12Experimental4Impl18tool_invoked_fenceEj"

static const struct {
    const char *name, *setter;
    void *callback;
} callbacks[] = {
    { "push_profile_region", SETTER("24set_push_region", "PKc"), push_region },
    { "pop_profile_region", SETTER("23set_pop_region", "v"), pop_region },
    { "begin_parallel_for", SETTER("31set_begin_parallel_for", "PKcjPm"), begin_kernel },
    { "begin_parallel_reduce", SETTER("34set_begin_parallel_reduce", "PKcjPm"), begin_kernel },
    { "begin_parallel_scan", SETTER("32set_begin_parallel_scan", "PKcjPm"), begin_kernel },
    { "end_parallel_for", SETTER("29set_end_parallel_for", "m"), end_kernel },
    { "end_parallel_reduce", SETTER("32set_end_parallel_reduce", "m"), end_kernel },
    { "end_parallel_scan", SETTER("30set_end_parallel_scan", "m"), end_kernel },
    { "create_profile_section", SETTER("35set_create_profile_section", "PKcPj"), create_section },
    { "start_profile_section", SETTER("34set_start_profile_section", "j"), start_section },
    { "stop_profile_section", SETTER("33set_stop_profile_section", "j"), stop_section },
};
enum { CALLBACK_COUNT = sizeof callbacks / sizeof *callbacks };

void *kokkos_callback(const char *name)
{
    for (size_t i = 0; i < CALLBACK_COUNT; i++)
        if (strcmp(name, callbacks[i].name) == 0)
            return callbacks[i].callback;
    return strcmp(name, "request_tool_settings") == 0 ? choose_settings : NULL;
}

/* Kokkos starts on one thread. A process may hold several copies of it. */
static struct object starting, attached;
static bool is_hidden;

/* NULL unless the copy that is starting exports it. */
static void *symbol(const char *name)
{
    void *found = resolve_beside(int_word((intptr_t)starting.start), name);

    return (uintptr_t)found >= starting.start && (uintptr_t)found < starting.end ? found : NULL;
}

static bool set_callback(const char *setter, void *callback)
{
    void (*set)(void *callback) = symbol(setter);

    if (set)
        set(callback);
    return set != NULL;
}

/* Versions 3.4 and 3.5 have no setter for the settings. They call this if they are about to turn fences on.
 */
static void withdraw(void)
{
    for (size_t i = 0; i < CALLBACK_COUNT; i++)
        set_callback(callbacks[i].setter, NULL);
    set_callback(SET_INIT, NULL);
    labels_note_gap(GAP_KOKKOS_HIDDEN_OR_OLD);
}

static bool has_all_symbols(void)
{
    for (size_t i = 0; i < CALLBACK_COUNT; i++)
        if (!symbol(callbacks[i].setter))
            return false;
    return symbol(IS_INITIALIZED) && symbol(HAS_TOOL) && symbol(TOOL_FENCE) && symbol(SET_INIT);
}

static bool ask(const char *name)
{
    bool (*question)(void) = symbol(name);

    return question && question();
}

void kokkos_attach(const void *question)
{
    if (!objects_are_safe_to_list() || !object_at(question, &starting) || starting.start == attached.start)
        return;
    if (!symbol(HAS_TOOL) && resolve_beside(question, HAS_TOOL))
        return; /* it is the program that asks, not its Kokkos */
    if (!has_all_symbols()) {
        is_hidden = true;
        labels_note_gap(GAP_KOKKOS_HIDDEN_OR_OLD);
    } else if (ask(HAS_TOOL)) {
        labels_note_gap(GAP_KOKKOS_TOOL);
    } else if (!ask(IS_INITIALIZED)) {
        attached = starting;
        for (size_t i = 0; i < CALLBACK_COUNT; i++)
            set_callback(callbacks[i].setter, callbacks[i].callback);
        if (!set_callback(SET_TOOL_SETTINGS, choose_settings))
            set_callback(SET_INIT, withdraw);
    }
}

void kokkos_note_recent(void)
{
    if (is_hidden)
        labels_note_gap(GAP_KOKKOS_HIDDEN);
}
