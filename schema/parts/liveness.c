#include "schema/parts/liveness.h"

#include "schema/parts/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MISSED_WRITES = 3 };

/* Nodes spread their first writes over one interval. Until this much later, ranks are not yet missing. */
#define FIRST_WRITE_GRACE_NS NS_PER_S
/* Launchers kill the other ranks within this time after one has failed. */
#define CLEAN_UP_NS (2 * NS_PER_S)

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

bool pid_is_monitor(int64_t pid)
{
    char path[64], line[64];

    snprintf(path, sizeof path, "/proc/%lld/stat", (long long)pid);
    /* The kernel keeps 15 characters of a name. */
    return first_line(path, line, sizeof line) && strstr(line, "(rankscope-monit) ") && !strstr(line, ") Z");
}

int64_t wall_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static bool may_probe = true;

void liveness_never_probe(void)
{
    may_probe = false;
}

struct observer {
    char pid_space[PID_SPACE_BYTES];
    bool job_ended;
    int64_t now; /* by our clock */
    int64_t
        file_system_now; /* by the clock that dates the parts; 0 until asked for, and UNKNOWN if refused */
    bool starting;       /* no process has been running for long */
    bool closing;        /* some monitor is about to write how its ranks ended */
};

enum presence { PRESENT, GONE, OUT_OF_SIGHT };

static enum presence look_for(const struct observer *observer, const struct node *node,
                              const struct process *p)
{
    char path[64];

    if (!node->pid_space || strcmp(node->pid_space, observer->pid_space) != 0 || p->pid == UNKNOWN
        || p->start_ticks == UNKNOWN)
        return OUT_OF_SIGHT;
    if (pid_start_ticks(p->pid) == p->start_ticks)
        return PRESENT;
    /* A /proc that is mounted with hidepid leaves out the processes of other users. */
    snprintf(path, sizeof path, "/proc/%lld", (long long)p->pid);
    return access(path, F_OK) < 0 && getpgid((pid_t)p->pid) >= 0 ? OUT_OF_SIGHT : GONE;
}

/* The least time that has passed since the node's row was written. A part's age comes from the file system,
 * so that no two hosts' clocks are compared, except with a wide margin: a copy of an old part is new. */
static int64_t silence_ns(struct observer *observer, const struct piece *piece, int64_t written_at)
{
    char output[PATH_MAX];
    struct stat probe;

    if (!part_output(piece->path, output))
        return observer->now - written_at;
    if (!observer->file_system_now)
        observer->file_system_now =
            may_probe && probe_beside(output, &probe) ? file_time_ns(probe.st_mtim) : UNKNOWN;
    if (observer->file_system_now == UNKNOWN)
        return MAX(observer->now - written_at - CLOCK_SKEW_NS, 0);
    return MAX(observer->file_system_now - piece->stamp.modified_at,
               observer->file_system_now - written_at - CLOCK_SKEW_NS);
}

/* How long ago the process was last seen, or UNKNOWN if no more is expected of its node. */
static int64_t unseen_ns(struct observer *observer, const struct piece *piece, const struct process *p)
{
    const struct node *node = &piece->run->nodes[p->node];
    int64_t seen_at = process_seen_at(p) == UNKNOWN ? node->written_at : process_seen_at(p);
    int64_t written_at = MAX(node->written_at, seen_at);

    if (node->write_interval_ns == UNKNOWN || seen_at == UNKNOWN)
        return UNKNOWN;
    return MAX(silence_ns(observer, piece, written_at), 0) + (written_at - seen_at);
}

/* Its pid is in the part's name, HOST-PID-TAG. */
static enum presence look_for_monitor(const struct observer *observer, const struct piece *piece)
{
    const char *name = basename(piece->path), *pid = strrchr(name, '-'),
               *space = piece->run->nodes->pid_space;

    if (!space || strcmp(space, observer->pid_space) != 0 || !pid
        || !(pid = memrchr(name, '-', (size_t)(pid - name))))
        return OUT_OF_SIGHT;
    return pid_is_monitor(strtoll(pid + 1, NULL, 10)) ? PRESENT : GONE;
}

/* A launcher does not wait for the monitors of ranks that it has killed. */
static bool is_closing(const struct observer *observer, const struct piece *piece)
{
    const struct run *run = piece->run;
    const enum presence monitor = look_for_monitor(observer, piece);

    for (const struct process *p = run->processes; monitor != GONE && p < run->processes + run->process_count;
         p++) {
        bool failed = p->ending == ENDING_ABORTED || p->exit_status > 0 || p->exit_signal != UNKNOWN;

        if (failed ? llabs(observer->now - MAX(p->started_at, 0) - p->life_ns) < CLEAN_UP_NS
                   : monitor == PRESENT && p->ended == 0 && look_for(observer, run->nodes, p) == GONE)
            return true;
    }
    return false;
}

/* Sets `alive`. Returns true if the piece will not be written again. */
static bool judge_piece(struct observer *observer, const struct piece *piece)
{
    char output[PATH_MAX];
    bool is_part = part_output(piece->path, output), settled = true;

    if (observer->job_ended || part_is_final(piece->path) || piece->run->source != SOURCE_COLLECTOR)
        return true;
    if (is_part && is_closing(observer, piece)) {
        observer->closing = true;
        settled = false;
    }
    for (size_t i = 0; i < piece->run->process_count; i++) {
        struct process *p = &piece->run->processes[i];
        const struct node *node = &piece->run->nodes[p->node];

        /* From format 2 on, a part follows its ranks past MPI_Finalize. */
        if (p->ending == ENDING_FINALIZED && (!is_part || piece->stamp.format == 1))
            continue;
        enum presence presence = look_for(observer, node, p);
        settled = settled && (presence == GONE || !is_part);
        p->lingers =
            p->ending == ENDING_FINALIZED && p->ended == 0 && presence != GONE
            && (presence == PRESENT
                || silence_ns(observer, piece, node->written_at) <= MISSED_WRITES * node->write_interval_ns);
        if (presence == GONE || p->ending != ENDING_UNSEEN || p->ended == 1)
            continue;

        /* A process that we can see runs by our own clock. */
        int64_t unseen =
            presence == PRESENT ? MAX(observer->now - process_seen_at(p), 0) : unseen_ns(observer, piece, p);
        int64_t interval = MAX(node->write_interval_ns, 0), window = process_window_ns(p);
        p->alive = presence == PRESENT || (unseen != UNKNOWN && unseen <= MISSED_WRITES * interval);
        if (p->alive && window != UNKNOWN && window + unseen > interval + FIRST_WRITE_GRACE_NS)
            observer->starting = false;
    }
    return settled;
}

static void set_state(struct run *run, bool starting)
{
    size_t alive = 0, gone = 0;
    bool missing = run->world_size > (int64_t)run->process_count;

    for (size_t i = 0; i < run->process_count && run->source == SOURCE_COLLECTOR; i++) {
        alive += run->processes[i].alive;
        gone += run->processes[i].ending != ENDING_FINALIZED && !run->processes[i].alive;
    }
    if (gone || (missing && !(alive && starting)))
        run->state = RUN_INCOMPLETE;
    else
        run->state = alive ? RUN_RUNNING : RUN_FINISHED;
}

/* Marks the piece's ranks, and returns how many of them were not yet marked. */
static int64_t mark_ranks(const struct run *run, bool *marked, int64_t world_size)
{
    int64_t added = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (p->rank != UNKNOWN && p->rank < world_size && !marked[p->rank]) {
            marked[p->rank] = true;
            added++;
        }
    return added;
}

struct run *pieces_judge(struct piece *pieces, size_t count, bool job_ended, bool *over)
{
    struct observer observer = { .job_ended = job_ended, .now = wall_clock_ns(), .starting = true };
    int64_t world_size = 0, settled_ranks = 0;
    bool all_settled = true;
    char output[PATH_MAX];

    pid_space_here(observer.pid_space);
    for (size_t i = 0; i < count; i++) {
        world_size = MAX(world_size, pieces[i].run->world_size);
        observer.job_ended |= pieces[i].run->launcher_status != UNKNOWN;
    }
    bool *marked = calloc((size_t)world_size + 1, sizeof *marked);
    if (!marked)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!judge_piece(&observer, &pieces[i]))
            all_settled = false;
        else if (part_output(pieces[i].path, output))
            settled_ranks += mark_ranks(pieces[i].run, marked, world_size);
    }
    free(marked);

    struct run *run = pieces_join(pieces, count);
    if (!run)
        return NULL;
    run->opened_at = observer.now;
    set_state(run, observer.starting);
    /* A part that is not settled does not count once all its ranks are in parts that are. */
    *over = observer.job_ended || (world_size && settled_ranks == world_size)
            || (all_settled && (int64_t)run->process_count >= (world_size ? world_size : run->launcher_size));
    run->closing = observer.closing && !*over;
    return run;
}
