#include "collector/monitor/code/namer.h"

#include "collector/monitor/code/naming.h"
#include "collector/monitor/code/place_table.h"
#include "collector/monitor/member.h"
#include "schema/file/file.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct search {
    struct name_request *requests;
    size_t count;
};

static bool is_waiting(const struct node_place *place)
{
    return place->wants_name && !place->was_taken && !place->row.looked_up;
}

bool namer_has_work(void)
{
    bool any = false;

    pthread_mutex_lock(&place_table.lock);
    for (size_t id = place_table.count; id && !any; id--)
        any = is_waiting(&place_table.items[id]);
    pthread_mutex_unlock(&place_table.lock);
    return any;
}

static int compare_requests(const void *left, const void *right)
{
    const struct name_request *a = left, *b = right;

    return a->fd != b->fd ? a->fd - b->fd : (a->address > b->address) - (a->address < b->address);
}

static struct search take_places(void)
{
    pthread_mutex_lock(&place_table.lock);
    struct search search = { calloc(place_table.count + 1, sizeof *search.requests), 0 };
    for (size_t id = 1; search.requests && id <= place_table.count; id++) {
        struct node_place *place = &place_table.items[id];

        if (!is_waiting(place))
            continue;
        place->was_taken = true;
        search.requests[search.count++] =
            (struct name_request){ (uint64_t)place->row.address, place->module->contents->file.fd,
                                   (uint16_t)id, place->row.kind == PLACE_CALL };
    }
    pthread_mutex_unlock(&place_table.lock);
    if (search.count)
        qsort(search.requests, search.count, sizeof *search.requests, compare_requests);
    return search;
}

/* A file that was written over, and not replaced, would give the names of another build. */
static bool is_unchanged(const struct module_contents *contents)
{
    struct stat status;

    return fstat(contents->file.fd, &status) == 0 && status.st_size == contents->row.size_bytes
           && (contents->row.build_id ? module_file_has_build_id(&contents->file)
                                      : file_time_ns(status.st_mtim) == contents->row.modified_at);
}

/* Gives each module a descriptor from `next` on, and returns the file of requests, or -1. */
static int write_requests(const struct search *search, posix_spawn_file_actions_t *actions, int next)
{
    const int fd = memfd_create("requests", MFD_CLOEXEC);
    struct name_request *sent = calloc(search->count, sizeof *sent);
    size_t count = 0;
    bool is_readable = false;

    next = next > fd ? next : fd + 1;
    for (size_t i = 0; sent && i < search->count; i++) {
        const struct name_request *request = &search->requests[i];

        if (!i || request->fd != request[-1].fd)
            is_readable = is_unchanged(place_table.items[request->id].module->contents)
                          && posix_spawn_file_actions_adddup2(actions, request->fd, ++next) == 0;
        sent[count] = *request;
        sent[count].fd = next;
        count += is_readable;
    }
    const bool is_written =
        fd >= 0 && sent && write(fd, sent, count * sizeof *sent) == (ssize_t)(count * sizeof *sent);
    free(sent);
    if (fd >= 0 && !is_written)
        close(fd);
    return is_written ? fd : -1;
}

static bool find_namer(char path[PATH_MAX])
{
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof NAMER_NAME);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;

    return slash && memcpy(slash + 1, NAMER_NAME, sizeof NAMER_NAME);
}

/* Returns its pid, or 0. */
static pid_t spawn(const struct search *search, struct search_limits limits, int answers)
{
    char path[PATH_MAX], memory[32];
    char *words[] = { path, memory, limits.with_lines ? NAMER_WITH_LINES : NULL, NULL };
    const int highest = search->requests[search->count - 1].fd;
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;

    snprintf(memory, sizeof memory, "%lld", (long long)limits.memory_bytes);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, answers, STDOUT_FILENO);
    const int requests = write_requests(search, &actions, highest);
    if (requests < 0 || posix_spawn_file_actions_adddup2(&actions, requests, STDIN_FILENO) != 0
        || !find_namer(path) || posix_spawn(&pid, path, &actions, NULL, words, environ) != 0)
        pid = 0;
    posix_spawn_file_actions_destroy(&actions);
    if (requests >= 0)
        close(requests);
    return pid;
}

static const char *next_text(char **rest)
{
    const char *field = strsep(rest, "\t");

    return field && *field ? field : NULL;
}

static struct inliner next_frame(char **rest)
{
    struct inliner frame = blank_inliner;

    frame.function = next_text(rest);
    frame.file = next_text(rest);
    const char *line = next_text(rest);
    const int64_t number = line ? strtoll(line, NULL, 10) : 0;
    frame.line = number ? if_within(number, INT32_MAX) : UNKNOWN;
    return frame;
}

/* The place keeps the line's memory for good, as a run that is being written may point into it. */
static void take_answer(const char *line, size_t length)
{
    size_t frames = 0;

    for (const char *at = line; (at = strchr(at, '\t')) != NULL; at++)
        frames++;
    frames /= 3;
    const int64_t id = strtoll(line, NULL, 10);
    struct inliner *inliners = id > 0 && id <= MAX_PLACES && frames && frames <= 1 + RUN_MAX_INLINERS
                                   ? calloc(1, (frames - 1) * sizeof *inliners + length + 1)
                                   : NULL;
    if (!inliners)
        return;
    char *rest = memcpy(inliners + frames - 1, line, length);
    strsep(&rest, "\t");
    const struct inliner innermost = next_frame(&rest);
    for (size_t i = 0; i + 1 < frames; i++)
        inliners[i] = next_frame(&rest);

    struct code_place *row = &place_table.items[id].row;
    pthread_mutex_lock(&place_table.lock);
    row->function = innermost.function;
    row->file = innermost.file;
    row->line = innermost.line;
    row->inliners = inliners;
    row->inliner_count = frames - 1;
    pthread_mutex_unlock(&place_table.lock);
}

/* Closes `fd`. */
static void take_answers(int fd)
{
    FILE *answers = fdopen(fd, "r");
    char *line = NULL;
    size_t size = 0;

    for (ssize_t length; answers && (length = getline(&line, &size, answers)) > 0;)
        if (line[length - 1] == '\n')
            take_answer(line, (size_t)length - 1);
    free(line);
    if (answers)
        fclose(answers);
    else
        close(fd);
}

void namer_search(struct search_limits limits)
{
    const struct search search = take_places();
    int ends[2], status = -1;

    if (search.count && pipe2(ends, O_CLOEXEC) == 0) {
        const pid_t pid = spawn(&search, limits, ends[1]);

        close(ends[1]);
        take_answers(ends[0]);
        if (pid && waitpid(pid, &status, 0) < 0)
            status = 0; /* the rank that started the monitor ignored SIGCHLD */
    }
    pthread_mutex_lock(&place_table.lock);
    for (size_t i = 0; i < search.count; i++)
        place_table.items[search.requests[i].id].row.looked_up = status == 0;
    pthread_mutex_unlock(&place_table.lock);
    free(search.requests);
}
