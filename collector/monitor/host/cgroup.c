#include "collector/monitor/host/cgroup.h"

#include "collector/shared/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a group's files are. Its ancestors are the shorter paths, down to `top` characters. */
struct place {
    char path[PATH_MAX];
    size_t top;
};

static bool lists(const char *list, const char *item)
{
    size_t length = strlen(item);

    for (const char *at = list; (at = strstr(at, item)) != NULL; at += length)
        if ((at == list || at[-1] == ',') && strchr(",\n", at[length]))
            return true;
    return false;
}

static FILE *open_proc(const char *root, const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/proc/self/%s", root, name);
    return fopen(path, "re");
}

/* Lines are "id:controllers:path". A version 1 controller wins over version 2's line, which lists none. */
static bool find_group(const char *root, const char *controller, char group[PATH_MAX], bool *unified)
{
    FILE *file = open_proc(root, "cgroup");
    char line[PATH_MAX];

    *unified = true;
    group[0] = '\0';
    while (file && *unified && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || (controllers[0] && !lists(controllers, controller)))
            continue;
        *unified = !controllers[0];
        snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    if (file)
        fclose(file);
    return group[0] != '\0';
}

/* A container mounts only its own part of the hierarchy: field 4 of mountinfo says which. */
static bool find_place(const char *root, const char *controller, struct place *place)
{
    char group[PATH_MAX], *line = NULL, mounted[1024], point[1024], type[16], options[256];
    bool unified, found = false;
    size_t size = 0;
    FILE *file = find_group(root, controller, group, &unified) ? open_proc(root, "mountinfo") : NULL;

    while (file && !found && getline(&line, &size, file) > 0) {
        const char *tail = strstr(line, " - ");
        if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mounted, point) != 2
            || sscanf(tail, " - %15s %*s %255s", type, options) != 2
            || (unified ? strcmp(type, "cgroup2") != 0
                        : strcmp(type, "cgroup") != 0 || !lists(options, controller)))
            continue;
        size_t hidden = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted);
        place->top = strlen(root) + strlen(point);
        found =
            strncmp(group, mounted, hidden) == 0
            && snprintf(place->path, sizeof place->path, "%s%s%s", root, point, group + hidden) < PATH_MAX;
    }
    free(line);
    if (file)
        fclose(file);
    return found;
}

static bool go_up(struct place *place)
{
    char *slash = strrchr(place->path + place->top, '/');

    if (slash)
        *slash = '\0';
    return slash != NULL;
}

/* The file's first or second number; UNKNOWN for "max", -1, or no file. */
static int64_t read_number(const struct place *place, const char *name, bool second)
{
    char path[PATH_MAX + 32], text[64];

    snprintf(path, sizeof path, "%s/%s", place->path, name);
    read_text(path, text, sizeof text);
    return labelled_number(text + (second ? strcspn(text, " ") : 0), "");
}

/* Returns the group that has it, or if there is none the process's own. */
static struct place read_memory_limit(struct place at, struct node *node)
{
    struct place *place = &at, limited = at;
    int64_t tightest = node->memory_bytes == UNKNOWN ? RUN_MAX_AMOUNT : node->memory_bytes;

    do {
        int64_t limit = read_number(place, "memory.max", false);
        if (limit == UNKNOWN)
            limit = read_number(place, "memory.limit_in_bytes", false);
        if (limit > 0 && limit < tightest) {
            node->cgroup_memory_bytes = tightest = limit;
            limited = at;
        }
    } while (go_up(place));
    return limited;
}

static void read_cpu_quota(struct place *place, struct cgroup *cgroup, struct node *node)
{
    do {
        int64_t quota = read_number(place, "cpu.max", false), period = read_number(place, "cpu.max", true);
        if (period == UNKNOWN) {
            quota = read_number(place, "cpu.cfs_quota_us", false);
            period = read_number(place, "cpu.cfs_period_us", false);
        }
        int64_t millicpus = quota > 0 && period > 0 && quota / period < MAX_CPUS ? quota * 1000 / period : 0;
        if (millicpus > 0 && (node->cgroup_millicpus == UNKNOWN || millicpus < node->cgroup_millicpus)) {
            node->cgroup_millicpus = millicpus;
            snprintf(cgroup->cpu_stat, sizeof cgroup->cpu_stat, "%s/cpu.stat", place->path);
        }
    } while (go_up(place));
}

static struct throttling read_throttling(const struct cgroup *cgroup)
{
    char text[1024];

    read_text(cgroup->cpu_stat, text, sizeof text);
    int64_t microseconds = labelled_number(text, "throttled_usec ");
    return (struct throttling){ labelled_number(text, "nr_periods "), labelled_number(text, "nr_throttled "),
                                microseconds == UNKNOWN ? labelled_number(text, "throttled_time ")
                                                        : microseconds * 1000 };
}

/* Version 2 counts the kills in a group's whole subtree. Version 1 counts only a group's own, and Slurm has
 * a group per task, up to `levels` below the one with the limit. Closes the descriptor. */
static int64_t count_kills(int group, int levels)
{
    char text[512];
    DIR *below = group < 0 ? NULL : fdopendir(group);

    if (!below)
        return UNKNOWN;
    bool unified = read_text_at(group, "memory.events", text, sizeof text);
    if (!unified)
        read_text_at(group, "memory.oom_control", text, sizeof text);
    int64_t kills = labelled_number(text, "oom_kill ");
    for (const struct dirent *entry; !unified && kills != UNKNOWN && levels && (entry = readdir(below));) {
        if (entry->d_type != DT_DIR || entry->d_name[0] == '.')
            continue;
        int64_t more = count_kills(openat(group, entry->d_name, O_RDONLY | O_CLOEXEC), levels - 1);
        kills += more == UNKNOWN ? 0 : more;
    }
    closedir(below);
    return kills;
}

static int64_t read_kills(const struct cgroup *cgroup, const struct node *node)
{
    return count_kills(open(cgroup->memory_group, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                       node->cgroup_memory_bytes == UNKNOWN ? 0 : 2);
}

void cgroup_open(struct cgroup *cgroup, const char *root, struct node *node)
{
    struct place place;

    cgroup->cpu_stat[0] = cgroup->memory_group[0] = '\0';
    if (find_place(root, "memory", &place))
        snprintf(cgroup->memory_group, sizeof cgroup->memory_group, "%s",
                 read_memory_limit(place, node).path);
    cgroup->kills_at_start = read_kills(cgroup, node);
    if (find_place(root, "cpu", &place))
        read_cpu_quota(&place, cgroup, node);
    cgroup->at_start = read_throttling(cgroup);
}

static int64_t since(int64_t start, int64_t now)
{
    return start == UNKNOWN || now < start ? UNKNOWN : now - start;
}

void cgroup_read_events(const struct cgroup *cgroup, struct node *node)
{
    struct throttling now = read_throttling(cgroup);

    node->cgroup_periods = since(cgroup->at_start.periods, now.periods);
    node->cgroup_throttled_periods = since(cgroup->at_start.throttled_periods, now.throttled_periods);
    node->cgroup_throttled_ns = since(cgroup->at_start.throttled_ns, now.throttled_ns);

    int64_t kills = since(cgroup->kills_at_start, read_kills(cgroup, node));
    if (kills > node->oom_kills) /* a group that is removed takes its count with it */
        node->oom_kills = kills;
}
