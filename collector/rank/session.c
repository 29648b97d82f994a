#include "collector/rank/session.h"

#include "collector/rank/complain.h"
#include "collector/rank/loader/probes.h"
#include "collector/rank/loader/resolve.h"
#include "collector/rank/mpi/dispatch.h"
#include "collector/rank/openmp/work.h"
#include "collector/rank/regions/regions.h"
#include "collector/rank/sampling.h"
#include "collector/rank/threads.h"
#include "collector/shared/procfs.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How long a rank waits for an answer, and the node's last rank for the run to be written. */
enum { ASK_MS = 1000, STALLED_ASK_MS = 50, LAST_WRITE_MS = 15000 };
enum { MAX_FOREIGN_MONITORS = 64 };

static bool begun;
static pid_t recorded_pid; /* after vfork() or a raw clone(), no fork handler has run */
static unsigned address;

static void in_forked_child(void)
{
    recorded_library = NULL;
    omp_recording = false;
    recorded_pid = 0;
}

static bool speaks_for_node(void)
{
    return block ? LOAD(block->answers.speaks) : record->identity.local_rank <= 0;
}

/* The thread's calls then pass straight through. */
static void stop_recording(const char *cause)
{
    if (cause && speaks_for_node())
        complain("%s; the job goes on, but this node is not recorded", cause);
    this_meter = NULL;
    recorded_pid = 0;
    link_withdraw();
}

static bool attach(bool confirm, struct error *err)
{
    const enum call_id init = this_meter ? this_meter->call : CALL_Init;
    bool attached = link_attach(&address, confirm, err) == 0;

    if (block) {
        this_meter = block->meters;
        STORE(this_meter->call, init);
    }
    return attached;
}

static bool read_process(void)
{
    char stat[1024];

    read_text("/proc/self/stat", stat, sizeof stat);
    record->start_ticks = stat_number(stat, STAT_START_TICKS);
    record->started_ns = stat_started_ns(stat);
    record->uses_counter = clock_uses_counter;
    record->clock_origin = clock_now();
    record->uses_papi = resolve_for_all("PAPI_library_init") != NULL;
    gpu_view_read(&record->gpus);
    return identity_read(&record->identity,
                         clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - record->started_ns));
}

bool session_begin(enum call_id init)
{
    struct error err = { "out of memory" };

    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return false;
    probes_unbind();
    complain_prepare();
    clock_start();
    if (is_switched_on("RANKSCOPE_DISABLE"))
        return false;
    if (!read_process() || !threads_start_main() || pthread_atfork(NULL, NULL, in_forked_child) != 0
        || !attach(false, &err)) {
        stop_recording(err.text);
        return false;
    }
    STORE(this_meter->call, init);
    recorded_pid = getpid();
    return true;
}

/* With an ABI that we do not know, only the launcher can say which rank this is. */
static bool ask_world(bool *spawned)
{
    int number = 0, size = 0;
    word parent = NULL;

    record->number = record->identity.launcher_rank;
    record->world_size = record->identity.launcher_size;
    record->abi_known = abi.known;
    record->handle_mask = abi.handle_mask;
    record->comm_world = (uint64_t)abi.is.comm_world;
    record->request_null = (uint64_t)abi.is.request_null;
    int level = 0;
    record->thread_multiple = abi.known && abi.query_thread(&level) == 0 && level == abi.is.thread_multiple;
    if (abi.known && abi.comm_rank(int_word(abi.is.comm_world), &number) == 0
        && abi.comm_size(int_word(abi.is.comm_world), &size) == 0) {
        record->number = number;
        record->world_size = size;
        *spawned = abi.comm_get_parent(&parent) == 0 && abi_handle(parent) != abi.is.comm_null;
    }
    return record->number != UNKNOWN;
}

/* Passes on what the monitor has to say. */
static void relay_note(void)
{
    if (ACQUIRE(block->answers.has_note))
        complain("%.*s", NOTE_BYTES, block->answers.note);
}

static enum verdict verdict(void)
{
    return ACQUIRE(block->answers.verdict);
}

/* MPI_Init may have shown that the rank is of another launch, and the first monitor may never have started.
 */
static bool settle_with_monitor(bool spawned, struct error *err)
{
    bool moves = identity_revise(&record->identity, record->world_size, spawned);
    const bool monitor_died = lifeline_is_cut(&block->answers.monitor_lives);

    if (moves) {
        record->identity.launcher_rank = UNKNOWN;
        address = 0;
    }
    if ((moves || verdict() == VERDICT_NONE || monitor_died) && !attach(true, err))
        return false;
    /* A rank that came by here just before its death has stayed with it, and does not speak for the node. */
    if (monitor_died && speaks_for_node())
        complain(
            "the monitor died during MPI_Init and was replaced; the job is not affected, but some ranks of "
            "this node may not be recorded");
    RELEASE(record->stage, STAGE_PLACED);
    for (int tries = 0; link_ask(ASK_MS) && verdict() == VERDICT_FOREIGN; tries++) {
        address++;
        error_set(err, "too many launches here have the same id");
        if (tries == MAX_FOREIGN_MONITORS || !attach(true, err))
            return false;
    }
    return true;
}

static int64_t children_cpu_ns(void)
{
    struct rusage usage = { 0 };

    getrusage(RUSAGE_CHILDREN, &usage);
    STORE(record->largest_child_kib, usage.ru_maxrss);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_S
           + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static struct edge edge_now(void)
{
    struct edge edge = { .children_cpu_ns = children_cpu_ns(), .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) };

    edge.at = clock_now();
    return edge;
}

void session_open_window(void *library)
{
    struct error err;
    bool spawned = false;

    if (!library) {
        stop_recording(NULL);
        return;
    }
    abi_detect(library, record->mpi_library, sizeof record->mpi_library);
    error_set(&err, "neither this MPI (%s) nor its launcher is known", record->mpi_library);
    if (!ask_world(&spawned) || !settle_with_monitor(spawned, &err)) {
        stop_recording(err.text);
        return;
    }
    relay_note();
    sampling_join(this_meter);
    meter_calibrate(clock_ns_per_tick(record->clock_origin, clock_now()));
    record->opened = edge_now();
    pauses_look(this_meter, PLACE_PROGRAM, record->opened.at.ticks);
    STORE(this_meter->call, CALL_NONE);
    RELEASE(record->stage, STAGE_OPEN);
    RELEASE(recorded_library, library);
    STORE(omp_recording, true);
    regions_open_window();
}

void session_close_window(void)
{
    const struct edge closed = edge_now();

    if (!__atomic_exchange_n(&recorded_library, NULL, __ATOMIC_ACQ_REL))
        return;
    STORE(omp_recording, false);
    if (this_meter && this_meter->call == CALL_NONE) {
        sampling_leave(this_meter, false);
        pauses_look(this_meter, PLACE_PROGRAM, closed.at.ticks);
        STORE(this_meter->call, CALL_Finalize);
    }
    record->closed = closed;
    gpu_view_read(&record->gpus); /* a script may have set its variables after MPI_Init */
    RELEASE(record->stage, STAGE_CLOSED);
    link_ask(ASK_MS);
    relay_note();
}

/* The answer to a rank that fails comes after a write, which a spool that hangs will not finish. */
static int last_ask_ms(void)
{
    return block && LOAD(block->answers.stalled) ? STALLED_ASK_MS : ASK_MS;
}

/* A scheduler may end the monitor with the job, so the rank waits for its last state to be written. */
void session_abort(int code)
{
    if (getpid() != recorded_pid)
        return;
    record->abort_code = code;
    RELEASE(record->aborted, true);
    link_ask(last_ask_ms());
    relay_note();
}

static void leave(int status)
{
    children_cpu_ns();
    record->exit_status = status;
    RELEASE(record->exited, true);
    bool answered = link_ask(last_ask_ms()), last = answered && verdict() == VERDICT_LAST;
    bool ended = last && link_await_end(LAST_WRITE_MS);

    relay_note();
    if (ACQUIRE(block->answers.finished) || (answered && !last) || !(last || speaks_for_node()))
        return;
    complain("the monitor %s; the job is not affected, but %s lacks this node's end",
             ended || lifeline_is_cut(&block->answers.monitor_lives) ? "died" : "does not answer",
             record->identity.output);
}

static bool is_leaving_now(void)
{
    return recorded_pid && getpid() == recorded_pid
           && __atomic_exchange_n(&recorded_pid, 0, __ATOMIC_ACQ_REL);
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    if (!is_leaving_now())
        return;
    /* This is what exit() does next. If the launcher kills the rank while it waits, no output is lost. */
    fcloseall();
    leave(status);
}

static void (*next_exit)(int status);

/* Registered before the program's start-up code runs, the handler comes after all its destructors, one of
 * which may call MPI_Finalize. */
__attribute__((constructor)) static void watch_exit(void)
{
    on_exit(at_exit, NULL);
    next_exit = real_dlsym()(RTLD_NEXT, "_exit");
}

EXPORT void _exit(int status)
{
    if (is_leaving_now())
        leave(status);
    if (next_exit)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
    _exit(status);
}
