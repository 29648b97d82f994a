#include "report/exports/scenario.h"

#include "analyzer/ranklist.h"
#include "base/units.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_FOR_NUMBER = 12 };

/* Exact, in the largest unit that divides it. */
static struct label size(int64_t bytes)
{
    static const char *const units[] = { "", "KB", "MB", "GB", "TB", "PB" };
    struct label label = { "inf" };
    size_t unit = 0;

    if (bytes == UNLIMITED)
        return label;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    snprintf(label.text, sizeof label.text, "%" PRId64 "%s", bytes, units[unit]);
    return label;
}

/* Returns false if anything had to be replaced or left out. */
static bool print_escaped(FILE *out, const char *text, const char *forbidden)
{
    bool intact = *text;

    for (const char *at = text; *at;) {
        uint32_t code;
        size_t length = utf8_read(at, &code);
        bool outer_space = code == ' ' && (at == text || !at[1]);

        if (at + length - text > SCENARIO_MAX_NAME - ROOM_FOR_NUMBER)
            return false;
        if (code == UTF8_INVALID || code < ' ' || outer_space || strchr(forbidden, *at)) {
            intact = false;
            fputc('_', out);
        } else if (code > '~') {
            fprintf(out, "\\U%08" PRIX32, code);
        } else {
            fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        }
        at += length;
    }
    return intact;
}

/* Ranks that follow on from the hosts before are written as slots, which are easier to change. */
static void print_host(FILE *out, const struct scenario_host *host, size_t index, bool as_slots)
{
    fputs("  - {name: \"", out);
    if (!print_escaped(out, host->name, "[]"))
        fprintf(out, "~%zu", index);
    if (as_slots) {
        fprintf(out, "\", slots: %" PRId64, host->slots);
    } else {
        int64_t *ranks = rank_spans_list(host->ranks, host->slots);
        char *text = ranklist_format(ranks, (size_t)host->slots, RANKLIST_WHOLE);

        fprintf(out, "\", ranks: \"%s\"", text);
        free(text);
        free(ranks);
    }
    fprintf(out, ", memory: %s, disk: %s, cores: %" PRId64 "}\n", size(host->size[RESOURCE_MEMORY]).text,
            size(host->size[RESOURCE_DISK]).text, host->cores);
}

static bool ranks_are_consecutive(const struct scenario *scenario)
{
    int64_t next = 0;

    for (size_t i = 0; i < scenario->host_count; next += scenario->hosts[i++].slots)
        if (scenario->hosts[i].span_count != 1 || scenario->hosts[i].ranks[0].first != next)
            return false;
    return true;
}

static void print_limits(FILE *out, const struct scenario *scenario)
{
    fprintf(out, "limits: {procs: %s, memory: %s, disk: %s}\n",
            scenario->max_procs == UNLIMITED ? "inf" : as_integer(scenario->max_procs).text,
            size(scenario->limit[RESOURCE_MEMORY]).text, size(scenario->limit[RESOURCE_DISK]).text);
}

static void print_task(FILE *out, const struct scenario *scenario)
{
    fputs("task:\n", out);
    for (int need = 0; need < NEED_COUNT; need++) {
        const struct amount_range *ranges = scenario->needs[need];

        if (ranges[RESOURCE_MEMORY].max || ranges[RESOURCE_DISK].max)
            fprintf(out, "  %s: {memory: {min: %s, max: %s}, disk: {min: %s, max: %s}}\n", need_names[need],
                    size(ranges[RESOURCE_MEMORY].min).text, size(ranges[RESOURCE_MEMORY].max).text,
                    size(ranges[RESOURCE_DISK].min).text, size(ranges[RESOURCE_DISK].max).text);
    }
    if (scenario->max_workers != UNLIMITED)
        fprintf(out, "  max_workers: %" PRId64 "\n", scenario->max_workers);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        fprintf(out, "  %s_policy: %s\n", resource_names[r],
                surplus_policy_names[scenario->surplus_policy[r]]);
    fprintf(out, "  parallel_policy: %s\n", parallel_policy_names[scenario->parallel_policy]);
}

/* With the digits that it takes to read the same number back. */
static void print_factor(FILE *out, const char *key, double factor)
{
    char text[32];

    snprintf(text, sizeof text, "%.15g", factor);
    if (factor != 1)
        fprintf(out, "  %s: %.*g\n", key, strtod(text, NULL) == factor ? 15 : 17, factor);
}

static void print_amount(FILE *out, const char *key, int64_t bytes)
{
    if (bytes)
        fprintf(out, "  %s: %s\n", key, size(bytes).text);
}

/* Only what differs from the neutral constants. */
static void print_model(FILE *out, const struct model_constants *model)
{
    fputs("model:\n  preset: neutral\n", out);
    print_factor(out, "logical_ratio", model->logical_ratio);
    print_amount(out, "worker_reserve", model->worker_reserve);
    print_amount(out, "master_reserve", model->master_reserve);
    print_amount(out, "message_buffers", model->message_buffers);
    print_factor(out, "memory_margin", model->memory_margin);
    print_amount(out, "memory_margin_extra", model->memory_margin_extra);
    print_factor(out, "disk_margin", model->disk_margin);
    if (model->prefer_sequential)
        fputs("  prefer_sequential: true\n", out);
    if (model->host_classes)
        fputs("  host_classes: true\n", out);
}

void yaml_scenario(FILE *out, const struct scenario *scenario)
{
    bool as_slots = ranks_are_consecutive(scenario);

    fputs("# Change the hosts, limits or needs, and give this file to `rankscope plan`.\nname: \"", out);
    print_escaped(out, scenario->name, "");
    fputs("\"\nhosts:\n", out);
    for (size_t i = 0; i < scenario->host_count; i++)
        print_host(out, &scenario->hosts[i], i, as_slots);
    print_limits(out, scenario);
    print_task(out, scenario);
    print_model(out, &scenario->model);
}
