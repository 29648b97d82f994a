#include "schema/parts/liveness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MISSED_WRITES = 3 };

/* Nodes write their first parts at slightly different moments, so ranks are not yet missing. */
#define FIRST_WRITE_GRACE_NS NS_PER_S

static bool first_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(line, 1, (size_t)size - 1, file) : 0;

    line[length] = '\0';
    if (file)
        fclose(file);
    return length > 0;
}

void pid_space_here(char space[PID_SPACE_BYTES])
{
    char boot[37];
    struct stat namespace;

    space[0] = '\0';
    if (first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot)
        && stat("/proc/self/ns/pid", &namespace) == 0)
        snprintf(space, PID_SPACE_BYTES, "%s/%llu", boot, (unsigned long long)namespace.st_ino);
}

int64_t pid_start_ticks(int64_t pid)
{
    char path[64], line[1024];

    snprintf(path, sizeof path, "/proc/%lld/stat", (long long)pid);
    const char *field = first_line(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    if (!field || strncmp(field, ") Z", 3) == 0)
        return UNKNOWN;
    for (int number = 2; number < 22 && field; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoll(field, NULL, 10) : UNKNOWN;
}

int64_t wall_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static bool still_there(const struct run *run, const struct process *p, const char *here)
{
    const struct node *node = &run->nodes[p->node];

    if (node->pid_space && strcmp(node->pid_space, here) == 0 && p->start_ticks != UNKNOWN)
        return pid_start_ticks(p->pid) == p->start_ticks;
    return node->write_interval_ns != UNKNOWN && process_seen_at(p) != UNKNOWN
           && run->opened_at - process_seen_at(p) <= MISSED_WRITES * node->write_interval_ns;
}

bool run_judge_state(struct run *run, bool job_ended)
{
    char here[PID_SPACE_BYTES];
    size_t alive = 0, gone = 0;
    bool missing = run->world_size > (int64_t)run->process_count, present = false, young = true;

    pid_space_here(here);
    run->opened_at = wall_clock_ns();
    for (size_t i = 0; i < run->process_count && run->source == SOURCE_COLLECTOR; i++) {
        struct process *p = &run->processes[i];
        bool finished = p->ending == ENDING_FINALIZED;
        bool there = !job_ended && (!finished || missing) && still_there(run, p, here);

        p->alive = there && p->ending == ENDING_UNSEEN;
        alive += p->alive;
        gone += !finished && !p->alive;
        present = present || there;
        if (p->init_end_ns != UNKNOWN
            && run->opened_at - p->started_at - p->init_end_ns > FIRST_WRITE_GRACE_NS)
            young = false;
    }
    if (gone || (missing && !(alive && young)))
        run->state = RUN_INCOMPLETE;
    else
        run->state = alive ? RUN_RUNNING : RUN_FINISHED;
    return run->state == RUN_FINISHED || !present;
}
