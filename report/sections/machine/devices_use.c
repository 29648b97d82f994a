/* What the job used of its GPUs, and its energy: lines of the section on resources. */
#include "analyzer/resources/resources.h"
#include "report/sections/machine/devices.h"

#define JOULES_PER_WH 3600.0

struct label as_energy(double joules)
{
    const double wh = joules / JOULES_PER_WH;

    if (isnan(joules))
        return as_label("-");
    return wh >= 1000 ? as_label("%.*f kWh", wh < 1e5 ? 2 : 0, wh / 1000)
                      : as_label("%.*f Wh", wh < 100 ? 2 : 0, wh);
}

void say_energy(struct doc *doc, const struct device_totals *totals)
{
    const double joules[] = { totals->gpu_joules, totals->cpu_joules, totals->node_joules };
    static const char *const takers[] = { "the job's GPUs", "whole CPU sockets", "whole nodes" };
    bool said = false;

    for (size_t i = 0; i < sizeof joules / sizeof *joules; i++) {
        if (isnan(joules[i]))
            continue;
        if (said)
            doc_add(doc, ", %s by %s", as_energy(joules[i]).text, takers[i]);
        else
            doc_fact(doc, "Energy", "%s by %s", as_energy(joules[i]).text, takers[i]);
        said = true;
    }
}

void say_gpu_use(struct doc *doc, const struct resources *r)
{
    const struct node_resources *total = &r->total;

    if (!r->devices.has_gpus)
        return;
    if (r->devices.partitioned) {
        doc_fact(doc, "GPUs", "%s, whose utilization is unknown",
                 total->granted_gpus == UNKNOWN ? "instances of partitioned ones"
                                                : as_count((size_t)total->granted_gpus, "instance").text);
        return;
    }
    if (!r->devices.requested)
        doc_fact(doc, "GPUs", "%s used", as_integer(total->granted_gpus).text);
    else if (total->used_gpus == UNKNOWN)
        doc_fact(doc, "GPUs", "%s granted, of which an unknown number was used",
                 as_integer(total->granted_gpus).text);
    else
        doc_fact(doc, "GPUs", "%s used, of %s granted", as_integer(total->used_gpus).text,
                 as_integer(total->granted_gpus).text);
    if (!isnan(r->devices.mean_busy))
        doc_add(doc, "; busy %s of the time", as_percent(r->devices.mean_busy).text);
    else if (total->used_gpus > 0)
        doc_add(doc, "; utilization unknown");
    if (r->devices.peak_memory_bytes != UNKNOWN && r->devices.memory_bytes != UNKNOWN)
        doc_add(doc, "; memory up to %s of %s", as_bytes((double)r->devices.peak_memory_bytes).text,
                as_bytes((double)r->devices.memory_bytes).text);
    if (doc->detail == DETAIL_BRIEF)
        say_energy(doc, &r->devices);
}

void put_gpu_hours(struct doc *doc, const struct resources *r)
{
    const bool in_seconds = r->granted_gpu_hours < 1;
    const double unit = in_seconds ? 3600 : 1;
    const int digits = in_seconds ? 1 : 2;

    doc_put(doc, "granted_gpu_hours", NULL, value_amount(r->granted_gpu_hours));
    doc_put(doc, "busy_gpu_hours", NULL, value_amount(r->busy_gpu_hours));
    doc_put(doc, "unused_gpu_hours", NULL, value_amount(r->unused_gpu_hours));
    doc_put(doc, "wasted_gpu_hours", NULL, value_amount(r->wasted_gpu_hours));
    if (!(r->granted_gpu_hours > 0))
        return;
    doc_fact(doc, "GPU time", "%.*f %s held", digits, unit * r->granted_gpu_hours,
             in_seconds ? "GPU-seconds" : "GPU-hours");
    if (!isnan(r->wasted_gpu_hours))
        doc_add(doc, ", %.*f busy and %.*f wasted", digits, unit * r->busy_gpu_hours, digits,
                unit * r->wasted_gpu_hours);
    if (r->unused_gpu_hours > 0)
        doc_add(doc, "; %.*f on GPUs that no rank used", digits, unit * r->unused_gpu_hours);
}
