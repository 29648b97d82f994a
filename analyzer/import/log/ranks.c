#include "analyzer/import/log/ranks.h"

#include "base/memory.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int find_size(const struct statement *said, size_t count, struct source *source)
{
    const struct statement *stated = NULL, *highest = &said[count - 1];

    for (const struct statement *e = said; e <= highest; e++) {
        if (stated && e->size != UNKNOWN && e->size != stated->size)
            return source_fail(source, e->line,
                               "the job has %" PRId64 " ranks, but %" PRId64 " on line %zu" ONE_LAUNCH,
                               e->size, stated->size, stated->line);
        if (e->size != UNKNOWN)
            stated = e;
    }
    if (stated && highest->rank >= stated->size)
        return source_fail(source, highest->line,
                           "rank %" PRId64 ", but the job has %" PRId64 " ranks on line %zu" ONE_LAUNCH,
                           highest->rank, stated->size, stated->line);
    source->run->world_size = stated ? stated->size : highest->rank + 1;
    return 0;
}

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct node *)a)->host, ((const struct node *)b)->host);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Leaves the nodes in the order of their names. */
static void make_nodes(const struct statement *said, size_t count, struct source *source)
{
    const char **hosts = must_calloc(count, sizeof *hosts);
    struct run *run = source->run;

    for (size_t i = 0; i < count; i++)
        hosts[i] = said[i].host;
    qsort(hosts, count, sizeof *hosts, compare_texts);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || hosts[i] != hosts[run->node_count - 1])
            hosts[run->node_count++] = hosts[i];
    run->nodes = source_alloc(source, run->node_count, sizeof *run->nodes);
    for (size_t i = 0; i < run->node_count; i++) {
        run->nodes[i] = blank_node;
        run->nodes[i].host = hosts[i];
    }
    free(hosts);
}

static int64_t first_thread(const struct statement *said)
{
    return said->thread > 0 ? said->thread : 0;
}

static int64_t last_thread(const struct statement *said)
{
    return said->last_thread != UNKNOWN ? said->last_thread : first_thread(said);
}

static bool tells_of_a_thread(const struct statement *said)
{
    return said->thread != UNKNOWN || said->affinity || said->cpu != UNKNOWN;
}

/* Returns whether the thread was said to run on two CPUs. A thread's own line beats one about its whole rank.
 */
static bool describe_thread(struct source *source, struct thread *thread, const struct statement *said,
                            bool *is_own)
{
    const char *before = thread->seen_cpus;

    if (said->affinity && (!thread->affinity || (said->thread != UNKNOWN && !*is_own))) {
        thread->affinity = said->affinity;
        *is_own = said->thread != UNKNOWN;
    }
    if (said->cpu != UNKNOWN)
        thread->seen_cpus =
            source_text(source, as_integer(said->cpu).text, strlen(as_integer(said->cpu).text));
    return before && before != thread->seen_cpus;
}

/* Returns a statement that puts a thread on a second CPU, or NULL. */
static const struct statement *make_threads(struct source *source, struct process *p,
                                            const struct statement *first, const struct statement *end)
{
    const struct statement *moved = NULL;
    int64_t number = UNKNOWN; /* of the last thread that was made */
    size_t most = 0;
    bool is_own = false;

    for (const struct statement *said = first; said < end; said++)
        most += tells_of_a_thread(said) ? (size_t)(last_thread(said) - first_thread(said)) + 1 : 0;
    p->threads = most ? source_alloc(source, most, sizeof *p->threads) : NULL;
    for (const struct statement *said = first; p->threads && said < end; said++) {
        if (!tells_of_a_thread(said))
            continue;
        if (first_thread(said) == number
            && describe_thread(source, &p->threads[p->thread_count - 1], said, &is_own))
            moved = said;
        while (number < last_thread(said)) {
            struct thread *thread = &p->threads[p->thread_count++];

            number = number < first_thread(said) ? first_thread(said) : number + 1;
            *thread = blank_thread;
            thread->role = number > 0 ? ROLE_OPENMP : ROLE_MAIN;
            is_own = false;
            describe_thread(source, thread, said, &is_own);
        }
    }
    if (p->threads && p->threads[0].role == ROLE_MAIN)
        p->affinity = p->threads[0].affinity;
    return moved;
}

static void make_process(struct run *run, const struct statement *first, const struct statement *end,
                         struct gpu_lists *gpus)
{
    struct process *p = &run->processes[run->process_count++];
    const struct node key = { .host = first->host },
                      *node = bsearch(&key, run->nodes, run->node_count, sizeof key, compare_hosts);

    *p = blank_process;
    p->rank = first->rank;
    p->node = node - run->nodes;
    for (const struct statement *said = first; said < end; said++) {
        if (p->pid == UNKNOWN)
            p->pid = said->pid;
        if (!p->bound_to)
            p->bound_to = said->bound_to;
        if (!gpus->line && (said->gpu_numbers || said->gpu_names))
            *gpus = (struct gpu_lists){ said->gpu_numbers, said->gpu_names, said->line };
    }
}

int make_ranks(const struct statement *said, size_t count, struct source *source)
{
    const struct statement *end = said + count, *moved = NULL;
    struct run *run = source->run;
    size_t ranks = 1;

    if (said->maybe_pid)
        return source_fail(source, said->line,
                           "the lowest process is %" PRId64 ", which looks like a pid and not a rank; "
                           "have the launcher label its lines, as `srun -l` does",
                           said->rank);
    if (find_size(said, count, source) < 0)
        return -1;
    make_nodes(said, count, source);
    for (size_t i = 1; i < count; i++)
        ranks += said[i].rank != said[i - 1].rank;
    run->source = SOURCE_PLACEMENT_LOG;
    run->processes = source_alloc(source, ranks, sizeof *run->processes);

    struct gpu_lists *gpus = must_calloc(ranks, sizeof *gpus);
    for (const struct statement *first = said, *next = first; first < end; first = next) {
        while (next < end && next->rank == first->rank)
            next++;
        make_process(run, first, next, &gpus[run->process_count]);

        const struct statement *again =
            make_threads(source, &run->processes[run->process_count - 1], first, next);
        moved = moved ? moved : again;
    }
    int rc = make_gpus(gpus, source);

    free(gpus);
    if (rc == 0 && moved)
        source_doubt(source, moved->line,
                     "a thread of rank %" PRId64
                     " was on another CPU before, and the last is kept" ONE_LAUNCH,
                     moved->rank);
    if (rc == 0 && (int64_t)ranks < run->world_size)
        source_doubt(source, 0,
                     "only %zu of %" PRId64
                     " ranks say where they ran, so the run is incomplete; is the file cut short?",
                     ranks, run->world_size);
    return rc;
}
