/* One run as C structs. tables.h gives the unit and meaning of every stored field.
 *
 * An unknown number is UNKNOWN and unknown text is NULL. A run that was read from a file has passed
 * its checks: numbers are UNKNOWN or not negative, times and indexes are consistent. Its text is still
 * the user's: any bytes, and a CPU list may fail to parse. The run owns everything it points to. */
#ifndef SCHEMA_RUN_RUN_H
#define SCHEMA_RUN_RUN_H

#include "schema/run/tables.h"

enum run_state { RUN_FINISHED, RUN_RUNNING, RUN_INCOMPLETE };
extern const char *const run_state_names[]; /* indexed by value and ended by NULL */

struct unreadable {
    const char *path, *cause; /* the cause reads like "the file is truncated: 9000 of 65536 bytes" */
};

/* There is at least one process, and those without a rank come last. A topology's xml is NULL unless the
 * run was opened with RUN_WITH_XML. */
struct run {
    LAUNCH_COLUMNS(AS_FIELD)
    LAUNCH_TABLES(AS_ARRAY)

    /* Not stored; set by run_open(). */
    const char *path;
    enum run_state state;
    bool closing; /* ranks have just died, and a monitor has yet to write that */
    int64_t opened_at;
    const char *stray_parts; /* this launch's, under the default name: RANKSCOPE_OUTPUT was not forwarded */
    struct unreadable *unreadable; /* parts of this launch, or the file at its name, that were left out */
    size_t unreadable_count;

    struct arena *arena;
    struct stored *stored; /* its file, if it was read from one and rows were left there */
};

/* Rows in which nothing is known, to start from: blank_node, blank_process, blank_thread and so on. */
#define AS_BLANK_DECLARATION(name, row, ...) extern const struct row blank_##row;
OWNED_TABLES(AS_BLANK_DECLARATION)
extern const struct run blank_run;

/* These return NULL when memory runs out. */
struct run *run_new(void);
void *run_alloc(struct run *run, size_t count, size_t size); /* zeroed; lives as long as the run */
const char *run_text(struct run *run, const char *text);     /* a copy; NULL gives NULL */
void run_free(struct run *run);                              /* NULL is fine */

/* Frees `from`, but keeps what it points to alive for as long as `run`. */
void run_adopt(struct run *run, struct run *from);

/* Call once the arrays are filled: orders processes and nodes, drops nodes without a process, and lists
 * each node's processes. Returns -1 when memory runs out. */
int run_index(struct run *run);
int run_list_members(struct run *run); /* only the last of those steps */

/* A large run has a file of this size, or more ranks than this. Threads are worth starting for it, and a
 * smaller one is always read whole. */
enum { LARGE_FILE_BYTES = 4 << 20, LARGE_RUN_RANKS = 16384 };
bool run_is_large(const struct run *run);

const char *run_setting(const struct run *run, const char *name); /* NULL if it was not set */
/* NULL if the rank left no record. */
const struct process *run_rank(const struct run *run, int64_t rank);

/* A large run that was opened with RUN_LEAVE_BULK has only the counts of these, and NULL for the arrays. A
 * result lasts until the thread's next call of the same function, and is quickest in the order of the
 * processes. If the file can no longer be read, the program says so and exits with status 2. */
const struct call *process_calls(const struct process *p);
const struct path_time *process_path_times(const struct process *p);
const struct profile *process_profiles(const struct process *p);
const uint32_t *process_series(const struct process *p, const struct series *series); /* one of its own */

/* Or UNKNOWN. */
static inline int64_t process_window_ns(const struct process *p)
{
    return p->init_end_ns == UNKNOWN || p->end_ns == UNKNOWN ? UNKNOWN : p->end_ns - p->init_end_ns;
}

static inline int64_t process_useful_ns(const struct process *p)
{
    int64_t window = process_window_ns(p);
    return window == UNKNOWN || p->mpi_ns == UNKNOWN ? UNKNOWN : window - p->mpi_ns;
}

int64_t process_seen_at(const struct process *p); /* when it was last seen, or UNKNOWN */

#endif
