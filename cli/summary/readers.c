#include "cli/summary/readers.h"

#include "base/memory.h"
#include "base/progress.h"
#include "cli/summary/digests.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_READERS = 8 /* a login node is shared */, ENTRIES_PER_READER = 16 };
enum { CHUNK_BYTES = 65536, PROGRESS_MS = 100 };
#define LARGE_BYTES \
    (2 << 20) /* only the first reader takes such entries, so that their memory never adds up */

/* In memory that the children share. */
struct queue {
    atomic_size_t next_large, next_small, done;
};

struct team {
    const struct entry **entries; /* the large ones first */
    size_t count, large_count;
    struct queue *queue;
    struct pollfd pipes[MOST_READERS]; /* a descriptor is -1 while there is no reader */
    pid_t pids[MOST_READERS];
    size_t outputs[MOST_READERS]; /* indexes into the readings */
    size_t size, working;
    struct readings *readings;
};

static const struct entry *take(const struct team *team, size_t reader)
{
    size_t next = reader == 0 ? team->queue->next_large++ : team->large_count;

    if (next >= team->large_count)
        next = team->large_count + team->queue->next_small++;
    return next < team->count ? team->entries[next] : NULL;
}

static bool has_work(const struct team *team, size_t reader)
{
    return (reader == 0 && team->queue->next_large < team->large_count)
           || team->large_count + team->queue->next_small < team->count;
}

/* Each record is sent at once, so that a death loses only the entry that caused it. */
static _Noreturn void work(const struct team *team, size_t reader, int fd)
{
    FILE *out = must_have(fdopen(fd, "w"));

    setenv("TERM", "dumb", 1); /* the line on the terminal is the parent's */
    progress_start();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const struct entry *entry; (entry = take(team, reader)) != NULL; team->queue->done++) {
        struct record *record = digests_of(entry);

        if (fwrite(record, record->size, 1, out) != 1 || fflush(out) != 0)
            _exit(1);
        free(record);
    }
    _exit(0);
}

static void start(struct team *team, size_t reader)
{
    struct readings *readings = team->readings;
    int ends[2];

    team->pipes[reader] = (struct pollfd){ .fd = -1, .events = POLLIN };
    if (!has_work(team, reader) || pipe2(ends, O_CLOEXEC) < 0)
        return;
    if ((team->pids[reader] = fork()) == 0)
        work(team, reader, ends[1]);
    close(ends[1]);
    if (team->pids[reader] < 0) {
        close(ends[0]);
        return;
    }
    team->pipes[reader].fd = ends[0];
    team->working++;
    team->outputs[reader] = readings->count;
    readings->items = must_grow(readings->items, readings->count, sizeof *readings->items);
    readings->items[readings->count++] = (struct records){ 0 };
}

/* A reader that has died is replaced. */
static void receive(struct team *team, size_t reader)
{
    struct records *output = &team->readings->items[team->outputs[reader]];

    output->bytes = must_resize(output->bytes, (output->size / CHUNK_BYTES + 2) * CHUNK_BYTES, 1);
    const ssize_t size = read(team->pipes[reader].fd, output->bytes + output->size, CHUNK_BYTES);

    if (size > 0) {
        output->size += (size_t)size;
        return;
    }
    close(team->pipes[reader].fd);
    waitpid(team->pids[reader], NULL, 0);
    team->working--;
    start(team, reader);
}

static size_t put_large_first(const struct entry **entries, size_t count)
{
    size_t large = 0;

    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = entries[i];

        if (entry->state.bytes < LARGE_BYTES)
            continue;
        entries[i] = entries[large];
        entries[large++] = entry;
    }
    return large;
}

static size_t team_size(size_t entries)
{
    cpu_set_t cpus;
    const size_t usable =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : MOST_READERS;

    return MIN(MIN(usable, MOST_READERS), howmany(entries, ENTRIES_PER_READER));
}

int readers_run(struct readings *readings, const struct entry **entries, size_t count, struct error *err)
{
    struct team team = { entries, count, put_large_first(entries, count), .size = team_size(count),
                         .readings = readings };

    team.queue = mmap(NULL, sizeof *team.queue, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must_have(team.queue == MAP_FAILED ? NULL : team.queue);
    for (size_t reader = 0; reader < team.size; reader++)
        start(&team, reader);
    while (team.working) {
        const bool any = poll(team.pipes, team.size, PROGRESS_MS) > 0;

        for (size_t reader = 0; any && reader < team.size; reader++)
            if (team.pipes[reader].revents)
                receive(&team, reader);
        progress_show("reading the runs", team.queue->done, count);
    }
    const int rc = has_work(&team, 0)
                       ? error_set(err, "cannot start a process to read the runs: %s", strerror(errno))
                       : 0;

    munmap(team.queue, sizeof *team.queue);
    return rc;
}

void readings_clear(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        free(readings->items[i].bytes);
    free(readings->items);
}
