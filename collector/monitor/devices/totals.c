/* Reading the drivers' small files, and summing what they say over time. */
#include "collector/monitor/devices/inventory.h"

#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

/* A level says nothing of a time this long ago, as when a call hung or the job was suspended. */
#define LONGEST_LEVEL_NS (5 * NS_PER_S)

size_t device_files(const char *pattern, glob_t *found)
{
    *found = (glob_t){ 0 };
    return glob(pattern, 0, NULL, found) == 0 ? found->gl_pathc : 0;
}

int64_t device_number(const char *pattern)
{
    char text[64] = "";
    glob_t found;

    if (device_files(pattern, &found))
        read_text(found.gl_pathv[0], text, sizeof text);
    globfree(&found);
    return if_within(labelled_number(text, ""), RUN_MAX_AMOUNT - 1);
}

static void add(struct total *total, int64_t amount, int64_t now_ns)
{
    total->sum += within(amount, 0, RUN_MAX_AMOUNT - total->sum);
    total->ns += now_ns - total->last_ns;
}

void total_count(struct total *total, int64_t value, int64_t range, int64_t now_ns)
{
    if (value == UNKNOWN)
        return; /* the next reading makes up for it */
    if (total->last_ns && (value >= total->last || range > 0))
        add(total, value - total->last + (value < total->last ? range : 0), now_ns);
    total->last = value;
    total->last_ns = now_ns;
}

void total_integrate(struct total *total, int64_t per_s, int64_t now_ns)
{
    const int64_t span_ns = now_ns - total->last_ns;

    if (per_s != UNKNOWN && total->last_ns && span_ns <= LONGEST_LEVEL_NS)
        add(total, within(per_s, 0, NS_PER_S) * span_ns / NS_PER_S, now_ns);
    total->last_ns = per_s == UNKNOWN ? 0 : now_ns;
}

int64_t total_sum(const struct total *total)
{
    return total->ns ? total->sum : UNKNOWN;
}

int64_t total_ns(const struct total *total)
{
    return total->ns ? total->ns : UNKNOWN;
}
