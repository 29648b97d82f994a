#include "report/exports/classic.h"

#include "base/units.h"
#include "report/formats/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HOSTS_SHOWN = 20, HOST_RANKS_SHOWN = 8, INVOLVED_SHOWN = 101 };

static struct label size_of(double bytes)
{
    static const char units[] = "KMGTPE";
    struct label label;
    size_t unit = 0;

    if (bytes < 1024) {
        snprintf(label.text, sizeof label.text, "%.0f B", bytes);
        return label;
    }
    for (bytes /= 1024; bytes >= 1024 && units[unit + 1]; bytes /= 1024)
        unit++;
    snprintf(label.text, sizeof label.text, "%.1f %cB", bytes, units[unit]);
    return label;
}

static struct label size(int64_t bytes)
{
    return bytes == UNLIMITED ? (struct label){ "INF" } : size_of((double)bytes);
}

static void print_thousands(FILE *out, int64_t number)
{
    if (number >= 1000)
        print_thousands(out, number / 1000);
    fprintf(out, number >= 1000 ? ",%03d" : "%d", (int)(number % 1000));
}

static void print_ranks(FILE *out, const struct rank_span *spans, int64_t count, int64_t shown,
                        char separator)
{
    int64_t listed = count < shown ? count : shown;
    int64_t *ranks = rank_spans_list(spans, listed);

    for (int64_t i = 0; i < listed; i++) {
        if (i)
            fputc(separator, out);
        fprintf(out, "%" PRId64, ranks[i]);
    }
    free(ranks);
}

static void print_system(FILE *out, const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;

    fprintf(out, "System resources :\n\tHost number %zu\n", scenario->host_count);
    fprintf(out, "\tPhysical cores on system %" PRId64 "\n", plan->cores);
    fprintf(out, "\tLogical processes on system %" PRId64 "\n", plan->slots);
    fprintf(out, "\tAvailable memory on system %s (Logical %s)\n", size_of(plan->size[RESOURCE_MEMORY]).text,
            size_of(plan->logical_memory).text);
    fprintf(out, "\tAvailable disk space on system %s\n", size_of(plan->size[RESOURCE_DISK]).text);
    fputs("\thostname\tMPI ranks\tlogical memory\tdisk\tcores\n", out);
    for (size_t i = 0; i < scenario->host_count && i < HOSTS_SHOWN; i++) {
        const struct scenario_host *host = &scenario->hosts[i];

        fputc('\t', out);
        text_put(out, "%s", host->name);
        fputc('\t', out);
        print_ranks(out, host->ranks, host->slots, HOST_RANKS_SHOWN, ',');
        fprintf(out, "%s\t%s\t%s\t%" PRId64 "\n", host->slots > HOST_RANKS_SHOWN ? ",..." : "",
                size(plan->hosts[i].logical_memory).text, size(host->size[RESOURCE_DISK]).text, host->cores);
    }
    if (scenario->host_count > HOSTS_SHOWN)
        fputs("\t...\n", out);
    fprintf(out, "\tSlave reserve %s\n\tMaster reserve %s\n", size(scenario->model.worker_reserve).text,
            size(scenario->model.master_reserve).text);
}

static void print_task(FILE *out, const struct scenario *scenario)
{
    static const char *const titles[] = {
        "Slave requirement",        "Master requirement",    "Shared variables requirement",
        "Slave global requirement", "Slave system at start", "Master system at start"
    };
    static const char *const policies[] = { "slave first", "master first", "global first", "balanced" };

    fputs("\n--   Task requirements    --\n", out);
    for (int need = 0; need < NEED_COUNT; need++) {
        fprintf(out, "%s: \n", titles[need]);
        for (int r = 0; r < RESOURCE_COUNT; r++)
            fprintf(out, "\t%s min : %s max : %s\n", r == RESOURCE_MEMORY ? "Memory" : "Disk  ",
                    size(scenario->needs[need][r].min).text, size(scenario->needs[need][r].max).text);
    }
    fprintf(out, "Number of slaves processes: %s\n",
            scenario->max_workers == UNLIMITED ? "INF" : as_integer(scenario->max_workers).text);
    fprintf(out, "memory policy: %s\ndisk   policy: %s\nparal. policy: %-10s\n\n",
            policies[scenario->surplus_policy[RESOURCE_MEMORY]],
            policies[scenario->surplus_policy[RESOURCE_DISK]],
            parallel_policy_names[scenario->parallel_policy]);
}

static void print_limits_and_classes(FILE *out, const struct plan *plan)
{
    if (plan->scenario->max_procs != UNLIMITED)
        fprintf(out, "nMaxCoreNumber: %" PRId64 "\n", plan->scenario->max_procs);
    if (plan->limit[RESOURCE_MEMORY] != UNLIMITED)
        fprintf(out, "nResourceLimit[MEMORY]: %s\n", size(plan->limit[RESOURCE_MEMORY]).text);
    if (plan->limit[RESOURCE_DISK] != UNLIMITED) /* the layout shows a count of MiB as if it were bytes */
        fprintf(out, "nResourceLimit[DISK]: %s\n", size(plan->limit[RESOURCE_DISK] / MIB).text);
    fprintf(out, "Classes number: %zu\n\tmaster_class\n", plan->class_count);
    for (size_t i = 1; i < plan->class_count; i++) {
        fprintf(out, "\t%" PRId64, plan->classes[i].slots);
        for (int r = 0; r < RESOURCE_COUNT; r++)
            fprintf(out, "_%" PRId64 "_%" PRId64, plan->classes[i].smallest[r],
                    plan->classes[i].largest[r] + 1);
        fputc('\n', out);
    }
}

static void print_amount(FILE *out, const char *role, int64_t bytes)
{
    fprintf(out, "  %-6s %s -> ", role, size(bytes).text);
    if (bytes < 10000)
        fprintf(out, "%" PRId64, bytes);
    else
        print_thousands(out, bytes);
    fputc('\n', out);
}

static void print_hosts_in_use(FILE *out, const struct plan *plan)
{
    size_t *order = scenario_hosts_by_name(plan->scenario), shown = 0;

    for (size_t i = 0; i < plan->scenario->host_count && shown < HOSTS_SHOWN; i++) {
        if (!plan->hosts[order[i]].procs)
            continue;
        text_put(out, "%s", plan->scenario->hosts[order[i]].name);
        fprintf(out, "\t%" PRId64 " procs\n", plan->hosts[order[i]].procs);
        shown++;
    }
    if (plan->hosts_used > HOSTS_SHOWN)
        fputs("...\n", out);
    free(order);
}

static void print_grant(FILE *out, const struct plan *plan)
{
    fprintf(out, "#procs %" PRId64 "\n", plan->procs);
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        fputs(r == RESOURCE_MEMORY ? "Memory\n" : "Disk  \n", out);
        print_amount(out, "master", plan->grant[r].master);
        print_amount(out, "slave", plan->grant[r].worker);
        print_amount(out, "shared", plan->grant[r].shared);
    }
    fputc('\n', out);
    print_hosts_in_use(out, plan);
    fputs("Ranks involved : ", out);
    print_ranks(out, plan->involved, plan->procs, INVOLVED_SHOWN, ' ');
    fputs(plan->procs >= INVOLVED_SHOWN ? " ...\n\n" : "\n\n", out);
}

void classic_plan(FILE *out, const struct plan *plan)
{
    fputs("\n----------------------------------\n\t\t", out);
    text_line(out, "%s", plan->scenario->name);
    fputs("\n\nOutside task\n\n\n", out);
    print_system(out, plan);
    print_task(out, plan->scenario);
    print_limits_and_classes(out, plan);
    fputs("\n--    Granted resources    --\n", out);
    if (plan->mode == PLAN_REFUSED)
        fprintf(out,
                " No resource available\n\nsystem resources are not sufficient to run the task (need %s of "
                "additional %s)\n",
                size_of(plan->missing_bytes).text,
                plan->missing_resource == RESOURCE_MEMORY ? "memory" : "disk space");
    else
        print_grant(out, plan);
}
