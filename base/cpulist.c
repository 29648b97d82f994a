#include "base/cpulist.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct parsed {
    const char *text; /* a stored entry's own copy follows it in memory */
    hwloc_bitmap_t cpus;
};

struct cpulists {
    void *tree;
    const struct parsed *last;
};

static long read_cpu(const char **text)
{
    char *end = NULL;

    if (!isdigit((unsigned char)**text))
        return -1;
    long cpu = strtol(*text, &end, 10);
    *text = end;
    return cpu < MAX_CPUS ? cpu : -1;
}

/* Not hwloc_bitmap_list_sscanf(): it allocates for any number, and reads "010" as octal and "0-" as all. */
hwloc_bitmap_t cpulist_parse(const char *text)
{
    hwloc_bitmap_t cpus = text ? hwloc_bitmap_alloc() : NULL;

    while (cpus) {
        long first = read_cpu(&text), last = first;

        if (*text == '-') {
            text++;
            last = read_cpu(&text);
        }
        if (first < 0 || last < first || hwloc_bitmap_set_range(cpus, (unsigned)first, (int)last) < 0)
            break;
        if (!*text)
            return cpus;
        if (*text++ != ',')
            break;
    }
    hwloc_bitmap_free(cpus);
    return NULL;
}

char *cpulist_format(hwloc_const_bitmap_t cpus)
{
    size_t size = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, cpus) + 1;
    char *text = must_calloc(size, 1);

    hwloc_bitmap_list_snprintf(text, size, cpus);
    return text;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct parsed *)left)->text, ((const struct parsed *)right)->text);
}

static void free_entry(void *entry)
{
    hwloc_bitmap_free(((struct parsed *)entry)->cpus);
    free(entry);
}

struct cpulists *cpulists_new(void)
{
    return must_calloc(1, sizeof(struct cpulists));
}

void cpulists_free(struct cpulists *cache)
{
    if (cache)
        tdestroy(cache->tree, free_entry);
    free(cache);
}

static const struct parsed *find_or_add(struct cpulists *cache, const char *text)
{
    struct parsed key = { .text = text };
    struct parsed **found = tfind(&key, &cache->tree, compare_entries);

    if (found)
        return *found;
    size_t size = strlen(text) + 1;
    struct parsed *entry = must_calloc(1, sizeof *entry + size);

    entry->text = memcpy(entry + 1, text, size);
    entry->cpus = cpulist_parse(text);
    tsearch(entry, &cache->tree, compare_entries);
    return entry;
}

hwloc_const_bitmap_t cpulists_get(struct cpulists *cache, const char *text)
{
    if (!text)
        return NULL;
    if (!cache->last || strcmp(cache->last->text, text) != 0)
        cache->last = find_or_add(cache, text);
    return cache->last->cpus;
}
