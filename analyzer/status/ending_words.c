/* The sentences of ending.h. */
#include "analyzer/ranklist.h"
#include "analyzer/resources/grant.h"
#include "analyzer/status/ending.h"
#include "base/memory.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>

#define UNTOUCHED_RATIO 1.5 /* of what a rank allocated to what it touched, for that to be worth saying */

struct label as_signal(int64_t signal)
{
#define NAMED(name) [name] = #name
    /* sigabbrev_np() needs glibc 2.32. */
    static const char *const names[] = { NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),
                                         NAMED(SIGTRAP), NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),
                                         NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
                                         NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU),
                                         NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGSYS) };

    return signal > 0 && signal <= SIGSYS && names[signal] ? as_label("%s", names[signal])
                                                           : as_label("signal %s", as_integer(signal).text);
}

static struct label subject(const struct job_ending *ending)
{
    struct label who = ending->process ? as_process(ending->process) : as_label("the job");

    who.text[0] = (char)toupper(who.text[0]);
    return who;
}

static const char *when(const struct job_ending *ending)
{
    const struct process *p = ending->process;

    if (p ? p->ending == ENDING_FINALIZED : ending->after_finalize)
        return " after MPI_Finalize";
    return p && p->init_end_ns == UNKNOWN ? " in MPI_Init" : "";
}

static char *exit_words(const struct job_ending *ending)
{
    struct label status = as_label(" with status %s", as_integer(ending->status).text);

    return must_format("%s exited%s%s.", subject(ending).text, ending->status == UNKNOWN ? "" : status.text,
                       *when(ending) ? when(ending) : ", without MPI_Finalize");
}

static char *signal_words(const struct job_ending *ending)
{
    const struct label name = as_signal(ending->signal);

    if (!ending->from_outside)
        return must_format("%s was killed by %s%s.", subject(ending).text, name.text, when(ending));
    if (ending->signal == SIGINT)
        return must_format("The job was interrupted%s by SIGINT, as from Ctrl-C.", when(ending));
    if (ending->time_left_ns != UNKNOWN)
        return must_format("The job was stopped from outside%s by %s, %s before its time limit.",
                           when(ending), name.text, as_duration(ending->time_left_ns).text);
    return must_format("The job was stopped from outside%s by %s.", when(ending), name.text);
}

static char *growth_words(const struct job_ending *ending, const struct run *run)
{
    const struct process *p = ending->process;

    if (!p && node_peak_memory_bytes(run, ending->full_node) == UNKNOWN)
        return must_format("Which rank grew is not known");
    if (!p)
        return must_format("Its ranks there grew alike, to at least %s in all",
                           as_bytes((double)node_peak_memory_bytes(run, ending->full_node)).text);
    const double peak = (double)process_peak_bytes(p);

    if (peak < 0)
        return must_format("%s was killed for it", subject(ending).text);
    return must_format(
        "%s grew to at least %s%s%s", subject(ending).text, as_bytes(peak).text,
        (double)p->reserved_bytes > UNTOUCHED_RATIO * peak ? ", and had allocated " : "",
        (double)p->reserved_bytes > UNTOUCHED_RATIO * peak ? as_bytes((double)p->reserved_bytes).text : "");
}

/* A rank whose child was killed may go on to MPI_Finalize before it gives up. */
static char *memory_words(const struct job_ending *ending, const struct run *run)
{
    const int64_t limit = grant_of_node(run, ending->full_node).memory_bytes;
    char *growth = growth_words(ending, run);
    char *words = must_format("The job ran out of memory%s on %s%s%s. %s.",
                              ending->signal == SIGKILL ? when(ending) : "", ending->full_node->host,
                              limit == UNKNOWN ? "" : ", where it had ",
                              limit == UNKNOWN ? "" : as_bytes((double)limit).text, growth);

    free(growth);
    return words;
}

static char *time_limit_words(const struct job_ending *ending)
{
    const struct label quiet = as_duration(ending->quiet_ns);

    if (ending->progress == END_PROGRESSING)
        return must_format("The job reached its time limit while it was still making progress.");
    if (ending->progress == END_STALLED || ending->quiet_ns == UNKNOWN || ending->after_finalize)
        return must_format("The job reached its time limit%s.", when(ending));
    return must_format("The job reached its time limit. No MPI call had returned for %s, so whether it was "
                       "making progress is not known.",
                       quiet.text);
}

char *job_ending_words(const struct job_ending *ending, const struct run *run)
{
    switch (ending->cause) {
    case END_EXIT:
        return exit_words(ending);
    case END_ABORT:
        return must_format("%s called MPI_Abort%s%s.", subject(ending).text,
                           ending->status == UNKNOWN ? "" : " with code ",
                           ending->status == UNKNOWN ? "" : as_integer(ending->status).text);
    case END_SIGNAL:
        return signal_words(ending);
    case END_OUT_OF_MEMORY:
        return memory_words(ending, run);
    case END_TIME_LIMIT:
        return time_limit_words(ending);
    default:
        if (ending->lost_launcher)
            return must_format(
                "The launcher ended before its ranks, as when it is killed, and they then exited.");
        return ending->process ? must_format("%s was the first to end%s, and the kernel did not say how.",
                                             subject(ending).text, when(ending))
                               : NULL;
    }
}
