#include "launchers/common/cpu_lists.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>

/* Marks the list's CPUs, and returns the highest. This layer is also built where there is no hwloc. */
static size_t mark(bool cpus[MAX_CPUS], const char *list)
{
    size_t highest = 0;

    for (char *at = (char *)list; at; at = *at == ',' ? at + 1 : NULL) {
        size_t first = strtoul(at, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

        for (size_t cpu = first; cpu <= last && cpu < MAX_CPUS; cpu++) {
            cpus[cpu] = true;
            highest = cpu > highest ? cpu : highest;
        }
    }
    return highest;
}

static void print_numbers(FILE *out, const bool *cpus, size_t highest)
{
    for (size_t cpu = 0; cpu <= highest; cpu++)
        if (cpus[cpu])
            fprintf(out, "%zu%s", cpu, cpu < highest ? "+" : "");
}

static void print_mask(FILE *out, const bool *cpus, size_t highest)
{
    fputs("0x", out);
    for (size_t digit = highest / 4 + 1; digit-- > 0;) {
        const bool *four = cpus + 4 * digit;

        fprintf(out, "%x", (unsigned)(four[0] + 2 * four[1] + 4 * four[2] + 8 * four[3]));
    }
}

static char *print_each(const struct words *lists, void (*print)(FILE *out, const bool *cpus, size_t highest))
{
    char *text = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));

    for (size_t i = 0; i < lists->count; i++) {
        bool cpus[MAX_CPUS] = { false };

        fprintf(out, "%s", i ? "," : "");
        print(out, cpus, mark(cpus, lists->items[i]));
    }
    fclose(out);
    return must_have(text);
}

char *cpus_joined(const char *start, const struct words *lists, char separator)
{
    char *text = must_format("%s%s", start, lists->items[0]);

    for (size_t i = 1; i < lists->count; i++)
        list_append(&text, separator, lists->items[i]);
    return text;
}

char *cpus_each_named(const struct words *lists)
{
    return print_each(lists, print_numbers);
}

char *cpus_as_masks(const struct words *lists)
{
    return print_each(lists, print_mask);
}
