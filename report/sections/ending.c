/* How the job and each rank ended, for scripts. People get it from the verdict. */
#include "report/sections/shared.h"

static struct value value_signal(int64_t signal)
{
    return value_taken(signal == UNKNOWN ? NULL : must_format("%s", as_signal(signal).text));
}

void put_ending(struct doc *doc, const struct analysis *analysis)
{
    const struct job_ending *ending = &analysis->ending;
    const struct process *p = ending->process;
    const struct node *node = ending->full_node ? ending->full_node
                              : p               ? &analysis->run->nodes[p->node]
                                                : NULL;

    if (!doc_object(doc, "ending", true))
        return;
    doc_put(doc, "cause", NULL, value_text(end_cause_names[ending->cause]));
    doc_put(doc, "rank", NULL, value_rank(p ? p->rank : UNKNOWN));
    doc_put(doc, "host", NULL, value_text(node ? node->host : NULL));
    doc_put(doc, "signal", NULL, value_signal(ending->signal));
    doc_put(doc, "status", NULL, value_integer(ending->status));
    doc_put(doc, "after_finalize", NULL,
            ending->failed ? value_flag(ending->after_finalize) : value_text(NULL));
    doc_put(doc, "progressing", NULL,
            ending->progress ? value_flag(ending->progress == END_PROGRESSING) : value_text(NULL));
    doc_put(doc, "launcher_status", NULL, value_integer(analysis->run->launcher_status));
    doc_close(doc);
}

void put_rank_ending(struct doc *doc, const struct process *p)
{
    doc_put(doc, "exit_status", NULL, value_integer(p->exit_status));
    doc_put(doc, "exit_signal", NULL, value_signal(p->exit_signal));
    doc_put(doc, "unrecorded", NULL, value_text(p->unrecorded));
}

const char *state_words(const struct analysis *analysis)
{
    const struct job_ending *ending = &analysis->ending;

    if (analysis->run->state == RUN_FINISHED && ending->failed)
        return "failed after MPI_Finalize";
    if (analysis->run->state == RUN_FINISHED && ending->cause != END_FINISHED)
        return ending->running ? "running after MPI_Finalize" : "reached MPI_Finalize";
    if (analysis->run->state == RUN_INCOMPLETE && ending->cause == END_FINISHED)
        return "finished, with an incomplete record";
    return run_state_names[analysis->run->state];
}
