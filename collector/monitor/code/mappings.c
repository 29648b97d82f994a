#include "collector/monitor/code/mappings.h"

#include "collector/monitor/code/modules.h"
#include "collector/monitor/member.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MAX_MAPPINGS = 2048, GROWTH = 32 };

/* Most samples at an unknown address are in generated code, so they cause few readings of /proc. */
enum { REREADS_PER_RUN = 8 };
#define REREAD_NS (5 * NS_PER_S)

static bool overlap(const struct mapping *a, const struct mapping *b)
{
    return a->start < b->end && b->start < a->end;
}

static bool covers(const struct mapping *old, const struct mapping *next)
{
    return old->module == next->module && old->start - old->offset == next->start - next->offset
           && old->start <= next->start && next->end <= old->end;
}

/* Forgets the oldest mapping that a later one has replaced, or else the oldest of all. */
static void make_room(struct mappings *mappings)
{
    size_t victim = 0;

    for (size_t i = 0; i < mappings->count && !victim; i++)
        for (size_t later = i + 1; later < mappings->count && !victim; later++)
            victim = overlap(&mappings->items[i], &mappings->items[later]) ? i + 1 : 0;
    victim -= victim > 0;
    memmove(mappings->items + victim, mappings->items + victim + 1,
            (--mappings->count - victim) * sizeof *mappings->items);
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    size_t latest = mappings->count;

    while (latest && !overlap(&mappings->items[latest - 1], &mapping))
        latest--;
    /* Generated code comes in thousands of pieces, and matters only where it replaces a module. */
    const struct mapping *before = latest ? &mappings->items[latest - 1] : NULL;
    if (before ? covers(before, &mapping) : !mapping.module)
        return;
    if (mappings->count == MAX_MAPPINGS) {
        make_room(mappings);
    } else if (mappings->count % GROWTH == 0) {
        struct mapping *items = reallocarray(mappings->items, mappings->count + GROWTH, sizeof *items);

        if (!items)
            return;
        mappings->items = items;
    }
    mappings->items[mappings->count++] = mapping;
}

/* Such as "7f01c000-7f01d000 r-xp 00002000 fe:00 1234     /usr/lib/libm.so.6". */
static void take_line(struct mappings *mappings, char *line)
{
    struct mapping mapping = { .after_ns = mappings->read_before_ns, .by_ns = mappings->read_ns };
    char *at = line;

    mapping.start = strtoull(at, &at, 16);
    mapping.end = strtoull(at + 1, &at, 16);
    if (strlen(at) < sizeof " r-xp " || at[3] != 'x')
        return;
    mapping.offset = strtoull(at + strlen(" r-xp"), &at, 16);
    const unsigned major = (unsigned)strtoul(at, &at, 16), minor = (unsigned)strtoul(at + 1, &at, 16);
    const uint64_t inode = strtoull(at, &at, 10);
    at += strspn(at, " ");
    at[strcspn(at, "\n")] = '\0';
    mapping.module = *at ? module_find(at, makedev(major, minor), inode) : NULL;
    mappings_add(mappings, mapping);
}

void mappings_read(struct member *member)
{
    struct mappings *mappings = &member->mappings;
    char *line = NULL;
    size_t size = 0;

    if (mappings->read_ns == member->seen.ns || member->has_died || member->was_replaced)
        return;
    mappings->read_before_ns = mappings->read_ns;
    mappings->read_ns = member->seen.ns;

    const int fd = openat(member->directory, "maps", O_RDONLY | O_CLOEXEC);
    FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
    while (maps && getline(&line, &size, maps) > 0)
        take_line(mappings, line);
    free(line);
    if (maps)
        fclose(maps);
    else if (fd >= 0)
        close(fd);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address, int64_t from_ns,
                                    int64_t to_ns)
{
    const struct mapping *found = NULL;

    for (size_t i = mappings->count; i--;) {
        const struct mapping *mapping = &mappings->items[i];

        if (address < mapping->start || address >= mapping->end || mapping->after_ns > to_ns)
            continue;
        if (found
            && (found->module != mapping->module
                || found->start - found->offset != mapping->start - mapping->offset))
            return NULL;
        found = mapping;
        if (mapping->by_ns <= from_ns)
            break;
    }
    return found;
}

const struct mapping *mappings_find_or_read(struct member *member, uint64_t address, int64_t at_ns)
{
    const struct mapping *found = mappings_find(&member->mappings, address, at_ns, at_ns);
    const int64_t age_ns = member->seen.ns - member->started_ns;

    if (found || member->seen.ns - member->mappings.read_ns < within(age_ns / REREADS_PER_RUN, 0, REREAD_NS))
        return found;
    mappings_read(member);
    return mappings_find(&member->mappings, address, at_ns, at_ns);
}
