#include "collector/rank/regions/sources.h"

#include "collector/rank/loader/resolve.h"
#include "collector/rank/regions/regions.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* As in include/rankscope.h, whose copies in users' programs never change. */
#define HEADER_QUESTION "=rankscope regions 1"

static char *(*next_getenv)(const char *name);
static const char *own_path;

/* These are also for languages that look a function up as they run. */
EXPORT void rankscope_region_begin(const char *name)
{
    regions_push(label_find(MARKED_BY_HEADER, name, LABEL_SET), SCOPE_BY_NAME);
}

EXPORT void rankscope_region_end(const char *name)
{
    regions_end(label_find(MARKED_BY_HEADER, name, LABEL_SET));
}

/* What follows `start` in `text`, or NULL. It calls nothing, as an allocator or a sanitizer that is still
 * starting may be the one that asks. */
static const char *after(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return *start ? NULL : text;
}

static bool is(const char *text, const char *other)
{
    const char *rest = after(text, other);

    return rest && !*rest;
}

/* Before our constructor has run, dlsym() could call the very allocator that is asking. */
static char *variable(const char *name)
{
    char *(*next)(const char *name) = LOAD(next_getenv);

    if (next)
        return next(name);
    for (char **entry = environ; *name && entry && *entry; entry++) {
        const char *rest = after(*entry, name);
        if (rest && *rest == '=')
            return (char *)rest + 1;
    }
    return NULL;
}

bool regions_are_wanted(void)
{
    const char *setting = variable("RANKSCOPE_REGIONS");

    return !setting || !(is(setting, "0") || is(setting, "off"));
}

bool regions_are_all_wanted(void)
{
    const char *setting = variable("RANKSCOPE_REGIONS");

    return setting && is(setting, "all");
}

static bool names_us(const char *libraries)
{
    for (; *libraries && *libraries != ';'; libraries++)
        if (after(libraries, "libcollect.so"))
            return true;
    return false;
}

static void answer_kokkos(const char *question, const char *old_tool)
{
    const char *tool = old_tool ? old_tool : variable("KOKKOS_TOOLS_LIBS");

    if (!tool)
        kokkos_attach(question);
    else if (*tool && !names_us(tool))
        labels_note_gap(GAP_KOKKOS_TOOL);
}

static char *answer_nvtx(char *tool)
{
    struct object self;

    if (tool && *tool && !names_us(tool))
        labels_note_gap(GAP_NVTX_TOOL);
    if (!tool && !LOAD(own_path) && objects_are_safe_to_list() && object_at(&own_path, &self))
        STORE(own_path, self.path);
    return tool ? tool : (char *)LOAD(own_path);
}

static char *answer(const char *name, char *value)
{
    const int saved_errno = errno;

    if (is(name, "KOKKOS_PROFILE_LIBRARY") && regions_are_wanted())
        answer_kokkos(name, value);
    else if (is(name, "KOKKOS_TOOLS_LIBS"))
        kokkos_note_recent();
    else if (is(name, "NVTX_INJECTION64_PATH") && regions_are_wanted())
        value = answer_nvtx(value);
    errno = saved_errno;
    return value;
}

/* In glibc, a handle is the object's link map. */
void *regions_entry_point(void *handle, const char *name)
{
    const char *of_kokkos = after(name, "kokkosp_"), *of_nvtx = after(name, "InitializeInjectionNvtx");

    if ((!of_kokkos && !of_nvtx) || handle == RTLD_DEFAULT || handle == RTLD_NEXT
        || !object_is_ours(((const struct link_map *)handle)->l_ld))
        return NULL;
    return of_kokkos ? kokkos_callback(of_kokkos) : nvtx_entry(of_nvtx);
}

/* Fortran asks at every mark. */
static char *answer_header(void)
{
    static void (*const calls[])(const char *name) = { rankscope_region_begin, rankscope_region_end };
    static bool wanted;

    if (!LOAD(wanted))
        STORE(wanted, regions_are_wanted());
    return LOAD(wanted) ? (char *)calls : NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT char *getenv(const char *name)
{
    if (name[0] == '=' && is(name, HEADER_QUESTION))
        return answer_header();
    return name[0] == 'K' || name[0] == 'N' ? answer(name, variable(name)) : variable(name);
}

__attribute__((constructor)) static void start(void)
{
    STORE(next_getenv, real_dlsym()(RTLD_NEXT, "getenv"));
}
