/* scenario_read(): from a file's keys to a scenario. */
#include "analyzer/scenario/read_hosts.h"
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These keep the missing figure of a refusal finite. */
#define LEAST_RATIO 1e-6
#define MAX_MARGIN 1000.0

static int read_limits(const struct field *limits, struct scenario *scenario)
{
    enum { PROCS = RESOURCE_COUNT, KEYS };
    static const char *const keys[] = { "memory", "disk", "procs", NULL };
    struct field fields[KEYS];

    if (field_members(limits, keys, fields) < 0)
        return -1;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (!field_is_unlimited(&fields[r]) && field_size(&fields[r], &scenario->limit[r]) < 0)
            return -1;
    return field_is_unlimited(&fields[PROCS])
               ? 0
               : field_count(&fields[PROCS], 1, UNLIMITED, &scenario->max_procs);
}

static int read_need(const struct field *need, struct amount_range *ranges)
{
    struct field fields[RESOURCE_COUNT];

    if (need->value && strcmp(need->value->text, "0") == 0) {
        memset(ranges, 0, RESOURCE_COUNT * sizeof *ranges);
        return 0;
    }
    if (field_members(need, resource_names, fields) < 0)
        return -1;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (field_range(&fields[r], &ranges[r]) < 0)
            return -1;
    return 0;
}

static int read_task(const struct field *task, struct scenario *scenario)
{
    enum {
        SURPLUS_POLICY = NEED_COUNT,
        PARALLEL_POLICY = SURPLUS_POLICY + RESOURCE_COUNT,
        MAX_WORKERS,
        KEYS
    };
    const char *keys[KEYS + 1] = {
        [SURPLUS_POLICY] = "memory_policy", "disk_policy", "parallel_policy", "max_workers"
    };
    struct field fields[KEYS];
    int parallel = POLICY_HORIZONTAL;

    memcpy(keys, need_names, NEED_COUNT * sizeof *keys);
    if (field_members(task, keys, fields) < 0)
        return -1;
    for (int need = 0; need < NEED_COUNT; need++)
        if (read_need(&fields[need], scenario->needs[need]) < 0)
            return -1;
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        int policy = POLICY_WORKER_FIRST;

        if (field_word(&fields[SURPLUS_POLICY + r], surplus_policy_names, &policy) < 0)
            return -1;
        scenario->surplus_policy[r] = (enum surplus_policy)policy;
    }
    if (field_word(&fields[PARALLEL_POLICY], parallel_policy_names, &parallel) < 0)
        return -1;
    scenario->parallel_policy = (enum parallel_policy)parallel;
    return field_is_unlimited(&fields[MAX_WORKERS])
               ? 0
               : field_count(&fields[MAX_WORKERS], 0, UNLIMITED, &scenario->max_workers);
}

/* `model` is a preset's name, or a map of changes to one. It comes first, as the preset sets other defaults.
 */
static int start_from_model(const struct field *model, int preset, struct scenario **scenario)
{
    enum { PRESET, RATIO, WORKER, MASTER, BUFFERS, MARGIN, EXTRA, DISK_MARGIN, SEQUENTIAL, CLASSES, KEYS };
    static const char *const keys[] = { "preset",
                                        "logical_ratio",
                                        "worker_reserve",
                                        "master_reserve",
                                        "message_buffers",
                                        "memory_margin",
                                        "memory_margin_extra",
                                        "disk_margin",
                                        "prefer_sequential",
                                        "host_classes",
                                        NULL };
    struct field fields[KEYS];
    bool one_word = model->value && model->value->kind == VALUE_TEXT;

    if ((!one_word && field_members(model, keys, fields) < 0)
        || field_word(one_word ? model : &fields[PRESET], preset_names, &preset) < 0)
        return -1;
    *scenario = scenario_new((enum preset)preset);
    if (one_word)
        return 0;

    struct model_constants *constants = &(*scenario)->model;
    if (field_factor(&fields[RATIO], LEAST_RATIO, 1, &constants->logical_ratio) < 0
        || field_size(&fields[WORKER], &constants->worker_reserve) < 0
        || field_size(&fields[MASTER], &constants->master_reserve) < 0
        || field_size(&fields[BUFFERS], &constants->message_buffers) < 0
        || field_factor(&fields[MARGIN], 0, MAX_MARGIN, &constants->memory_margin) < 0
        || field_size(&fields[EXTRA], &constants->memory_margin_extra) < 0
        || field_factor(&fields[DISK_MARGIN], 0, MAX_MARGIN, &constants->disk_margin) < 0
        || field_flag(&fields[SEQUENTIAL], &constants->prefer_sequential) < 0)
        return -1;
    return field_flag(&fields[CLASSES], &constants->host_classes);
}

static int read_scenario(const struct field *root, enum scenario_kind kind, struct scenario **out)
{
    enum { NAME, HOSTS, LIMITS, TASK, MODEL, KEYS };
    static const char *const keys[] = { "name", "hosts", "limits", "task", "model", NULL };
    struct field fields[KEYS];
    const char *name = NULL;

    if (!root->value)
        return error_set(root->err, "%s: the file is empty, or holds only comments", root->path);
    if (field_members(root, keys, fields) < 0
        || start_from_model(&fields[MODEL], kind == SCENARIO_REQUIREMENTS ? PRESET_NEUTRAL : PRESET_CLASSIC,
                            out)
               < 0
        || (!field_is_empty(&fields[NAME]) && field_name(&fields[NAME], &name) < 0))
        return -1;
    if (name) {
        free((*out)->name);
        (*out)->name = must_format("%s", name);
    }
    if (kind == SCENARIO_REQUIREMENTS && fields[HOSTS].value)
        return field_error(&fields[HOSTS], "a requirements file has no hosts, since the run's own are used; "
                                           "remove them, or give this file to `rankscope plan`");
    if (kind == SCENARIO_WITH_HOSTS && read_hosts(&fields[HOSTS], *out) < 0)
        return -1;
    return read_limits(&fields[LIMITS], *out) < 0 ? -1 : read_task(&fields[TASK], *out);
}

/* What a copy from a web page or a chat brings along, and a message about the syntax would not show. */
static void mention_pasted_text(const char *text, size_t length, struct error *err)
{
    static const char *const leftovers[][2] = { { "```", "a ``` fence" },
                                                { "\u00a0", "a no-break space" },
                                                { "\u201c", "curly quotes" } };

    for (size_t i = 0; i < sizeof leftovers / sizeof *leftovers; i++) {
        size_t line = document_find_line(text, length, leftovers[i][0]), used = strlen(err->text);

        if (line)
            snprintf(err->text + used, sizeof err->text - used, " (line %zu has %s)", line, leftovers[i][1]);
    }
}

struct scenario *scenario_parse(const char *text, size_t length, const char *path, enum scenario_kind kind,
                                struct error *err)
{
    struct document *document = document_parse(text, length, path, err);
    struct scenario *scenario = NULL;
    struct field root = { .value = document ? document_root(document) : NULL, .path = path, .err = err };

    if (!document || read_scenario(&root, kind, &scenario) < 0) {
        mention_pasted_text(text, length, err);
        scenario_free(scenario);
        scenario = NULL;
    }
    document_free(document);
    return scenario;
}

struct scenario *scenario_read(const char *path, enum scenario_kind kind, struct error *err)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "rb");
    struct scenario *scenario = NULL;

    if (!file) {
        error_set(err, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = must_resize(NULL, DOCUMENT_MAX_BYTES + 1, 1); /* only the pages that are read get memory */
    size_t length = fread(text, 1, DOCUMENT_MAX_BYTES + 1, file);
    if (ferror(file))
        error_set(err, "%s: %s", path, strerror(errno));
    else
        scenario = scenario_parse(text, length, piped ? "standard input" : path, kind, err);
    free(text);
    if (!piped)
        fclose(file);
    return scenario;
}
