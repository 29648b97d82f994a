/* MPI_Pcontrol(level, ...). The standard has 1 turn profiling on and 0 off, and leaves the rest to the tool.
 * Programs that were written for IPM put a region between (1, "name") and (-1, "name"), and others between
 * (N) and (-N). Nothing tells whether there is a second argument, so what is in its place counts as a name
 * only once an end has repeated it. */
#include "collector/rank/loader/resolve.h"
#include "collector/rank/mpi/dispatch.h"
#include "collector/rank/regions/polls.h"
#include "collector/rank/regions/regions.h"
#include "collector/rank/regions/sources.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { NAME_BYTES = 256, SMALLEST_PAGE = 4096 };

static bool uses_names;
static THREAD_LOCAL bool is_inside;

/* The kernel reads it, and fails where a load would crash. It reads each piece whole or not at all. */
static bool read_name(word address, char name[NAME_BYTES])
{
    const size_t to_page_end = SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
    const size_t first = to_page_end < NAME_BYTES ? to_page_end : NAME_BYTES;
    const struct iovec to = { name, NAME_BYTES };
    const struct iovec from[] = { { address, first },
                                  { int_word((intptr_t)((uintptr_t)address + first)), NAME_BYTES - first } };
    const long length =
        (uintptr_t)address < SMALLEST_PAGE ? 0 : syscall(SYS_process_vm_readv, getpid(), &to, 1, from, 2, 0);
    long at = 0;

    while (at < length && (unsigned char)name[at] >= ' ')
        at++;
    return at > 0 && at < length && name[at] == '\0';
}

static unsigned region_of_level(int level)
{
    char name[32];

    snprintf(name, sizeof name, "MPI_Pcontrol(%d)", level);
    return label_find(MARKED_BY_PCONTROL, name, level == 1 ? LABEL_SWITCH : LABEL_DOUBTFUL);
}

static void end_name(const char *name)
{
    const unsigned region = label_find(MARKED_BY_PCONTROL, name, LABEL_DOUBTFUL);

    if (!regions_stop(region))
        return;
    label_set_state(region, LABEL_SET);
    if (!__atomic_exchange_n(&uses_names, true, __ATOMIC_RELAXED))
        label_set_state(region_of_level(1), LABEL_DOUBTFUL);
}

static void mark(int level, word argument)
{
    char name[NAME_BYTES];
    const bool named = (level == 1 || level == -1) && read_name(argument, name);

    if (named && level == 1)
        regions_start(label_find(MARKED_BY_PCONTROL, name, LABEL_DOUBTFUL));
    else if (named)
        end_name(name);
    if (level == INT_MIN || (abs(level) <= 1 && LOAD(uses_names)))
        return;

    const unsigned region = region_of_level(level ? abs(level) : 1);
    if (level > 0 && !regions_is_open(region))
        regions_start(region);
    else if (level <= 0 && regions_stop(region) && level < -1)
        label_set_state(region, LABEL_SET);
}

/* The system call takes longer than any empty loop. */
static void mark_between_polls(int level, word argument)
{
    const bool waits = LOAD(recorded_library) && polls_go_on(clock_ticks(), gap_limits.empty);

    if (regions_are_wanted())
        mark(level, argument);
    if (waits)
        polls_go_on(clock_ticks(), UINT64_MAX);
}

static void *find_next(enum call_prefix prefix, const void *caller)
{
    static void *for_all[2];
    static struct memo for_some;
    const char *name = prefix == PREFIX_PMPI ? "PMPI_Pcontrol" : "MPI_Pcontrol";
    void *next = LOAD(for_all[prefix]);

    if (next || (next = memo_get(&for_some, caller, prefix)) != NULL)
        return next;
    if ((next = resolve_for_all(name)) != NULL)
        STORE(for_all[prefix], next);
    else if ((next = resolve_for(caller, name)) != NULL)
        memo_put(&for_some, caller, prefix, next);
    return next;
}

/* On x86-64 and AArch64, variadic arguments lie where named ones would. So the next tool gets what the
 * program passed, up to this many words and reals. */
#define REALS(type) type r0, type r1, type r2, type r3, type r4, type r5, type r6, type r7

static int control(enum call_prefix prefix, const void *caller, int level, PARAMETERS(12), REALS(double))
{
    const int saved_errno = errno;
    int (*next)(int level, ...) = find_next(prefix, caller);
    const bool was_inside = is_inside;

    if (!was_inside)
        mark_between_polls(level, a0);
    errno = saved_errno;
    is_inside = true;
    const int rc = next ? next(level, ARGUMENTS(12), REALS()) : NO_SUCH_CALL;
    is_inside = was_inside;
    return rc;
}

#define PCONTROL(prefix)                                                                             \
    EXPORT int prefix##_Pcontrol(int level, PARAMETERS(12), REALS(double))                           \
    {                                                                                                \
        return control(PREFIX_##prefix, __builtin_return_address(0), level, ARGUMENTS(12), REALS()); \
    }
PCONTROL(MPI)
PCONTROL(PMPI)
