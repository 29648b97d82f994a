#include "collector/session.h"

#include "collector/base/procfs.h"
#include "collector/mpi/dispatch.h"
#include "collector/node/agent.h"
#include "collector/node/writer.h"
#include "collector/openmp/work.h"
#include "collector/rank.h"
#include "collector/threads/counting.h"

#include <pthread.h>
#include <unistd.h>

enum { LAST_WORDS_MS = 1000, FINAL_MS = 10000 };

static bool begun;

/* A forked child has none of our threads, and must not keep the node's socket alive. */
static void in_forked_child(void)
{
    recorded_library = NULL;
    omp_account.recording = false;
    writer_forget();
}

static bool read_process(void)
{
    char stat[1024];

    rank.pid = getpid();
    read_text("/proc/self/stat", stat, sizeof stat);
    rank.start_ticks = stat_number(stat, STAT_START_TICKS);
    rank.started_ns = stat_started_ns(stat);
    return identity_read(&rank.identity,
                         clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - rank.started_ns));
}

bool session_begin(enum call_id init)
{
    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return false;
    clock_start();
    if (!read_process() || !(rank.meter = registry_meter())
        || pthread_atfork(NULL, NULL, in_forked_child) != 0) {
        complain("out of memory; this rank is not recorded");
        return false;
    }
    this_thread->role = ROLE_MAIN;
    if (this_thread->tid == rank.pid)
        this_thread->started_ns = rank.started_ns;
    rank.meter->entered = clock_ticks();
    rank.meter->call = init;
    if (!agent_start())
        return false;
    counting_start(rank.identity.environment);
    return true;
}

static void stop_threads(enum writer_end how)
{
    if (agent_stop(how == WRITER_DISCARD))
        writer_stop(how);
}

static void stop_counting(void)
{
    int state = registry_lock();

    counting_stop();
    registry_unlock(state);
}

/* With an ABI that we do not know, only the launcher can say which rank this is. */
static bool ask_world(bool *spawned)
{
    int number = 0, size = 0;
    word parent = NULL;

    rank.number = rank.identity.launcher_rank;
    rank.world_size = rank.identity.launcher_size;
    if (abi.known && abi.comm_rank(int_word(abi.is.comm_world), &number) == 0
        && abi.comm_size(int_word(abi.is.comm_world), &size) == 0) {
        rank.number = number;
        rank.world_size = size;
        *spawned = abi.comm_get_parent(&parent) == 0 && abi_handle(parent) != abi.is.comm_null;
    }
    return rank.number != UNKNOWN;
}

/* The agent reads the identity, so it must be stopped while that changes. */
static bool join_true_launch(bool spawned)
{
    static struct identity revised;

    revised = rank.identity;
    if (!identity_revise(&revised, rank.world_size, spawned))
        return true;
    if (!agent_stop(true) || !writer_stop(WRITER_DISCARD))
        return false;
    rank.identity = revised;
    rank.identity.launcher_rank = UNKNOWN;
    return agent_start();
}

void session_open_window(void *library)
{
    bool spawned = false;

    if (library)
        abi_detect(library, rank.mpi_library);
    bool placed = library && ask_world(&spawned);
    if (library && !placed && writer_is_here())
        complain("neither this MPI (%s) nor its launcher is known; the job goes on unrecorded",
                 rank.mpi_library);
    if (!placed || !join_true_launch(spawned)) {
        stop_threads(WRITER_DISCARD);
        stop_counting();
        return; /* the meter stays in MPI_Init, so every call passes straight through */
    }

    meter_calibrate();
    survey_open_window();
    rank.cpu_before_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    rank.opened = rank_now();
    STORE(rank.meter->call, CALL_NONE);
    RELEASE(rank.window_open, true);
    RELEASE(recorded_library, library);
    STORE(omp_account.recording, true);
    agent_report(0);
}

bool session_close_window(void)
{
    rank.closed = rank_now();
    if (!__atomic_exchange_n(&recorded_library, NULL, __ATOMIC_ACQ_REL))
        return false;
    STORE(omp_account.recording, false);
    if (this_meter && this_meter->call == CALL_NONE)
        STORE(this_meter->call, CALL_Finalize);
    RELEASE(rank.ending, ENDING_FINALIZED);
    agent_report(FINAL_MS);
    stop_counting();
    return true;
}

void session_end(void)
{
    stop_threads(WRITER_MERGE);
}

void session_last_words(enum ending ending)
{
    enum ending unseen = ENDING_UNSEEN;

    /* After vfork() or a raw clone(), no fork handler has run. */
    if (LOAD(recorded_library) && getpid() == rank.pid
        && __atomic_compare_exchange_n(&rank.ending, &unseen, ending, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED))
        agent_report(LAST_WORDS_MS);
}
