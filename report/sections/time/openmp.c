/* The hybrid efficiencies, and each thread's work and waiting. */
#include "report/sections/shared.h"

#define USUAL_THREAD_ROWS 32 /* with more, only the worst rank's are shown */

static void say_factors(struct doc *doc, const struct openmp_balance *openmp)
{
    if (openmp->irregular) {
        doc_say(doc, "There are no hybrid efficiencies: teams were nested, led by several threads, replaced "
                     "during the run, or not measurable.");
        return;
    }
    if (!isnan(openmp->hybrid_efficiency))
        doc_say(doc, "Hybrid efficiency %s = MPI %s x OpenMP %s", as_ratio(openmp->hybrid_efficiency).text,
                as_ratio(openmp->mpi_efficiency).text, as_ratio(openmp->efficiency).text);
    doc_say(doc, "OpenMP efficiency %s = serial code %s x imbalance %s x synchronization %s",
            as_ratio(openmp->efficiency).text, as_ratio(openmp->serial_efficiency).text,
            as_ratio(openmp->imbalance_efficiency).text, as_ratio(openmp->sync_efficiency).text);
    doc_explain(doc, "These count every thread's time. Each factor is what is left after time in MPI, code "
                     "outside parallel regions, waiting for the busiest thread, or barriers and locks.");
}

static void say_losses(struct doc *doc, const struct openmp_balance *openmp)
{
    if (!isnan(openmp->load_balance) || openmp->serial_ns != UNKNOWN)
        doc_say(doc, "%s", "");
    if (!isnan(openmp->load_balance))
        doc_add(doc, "Load balance in regions %s: even threads would save %s. ",
                as_ratio(openmp->load_balance).text, as_duration(openmp->saving_ns).text);
    if (openmp->serial_ns != UNKNOWN)
        doc_add(doc, "Serial code took %s per rank.", as_duration(openmp->serial_ns).text);
}

static void put_team(struct doc *doc, const struct process *p, const struct rank_openmp *team)
{
    bool first = true;

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        if (t->omp_work_ns == UNKNOWN)
            continue;
        doc_row(doc);
        if (first) {
            doc_put(doc, NULL, "Rank", value_integer(p->rank));
            doc_put(doc, NULL, "Load balance", value_ratio(team->load_balance));
            doc_put(doc, NULL, "Serial (s)", value_seconds(team->serial_ns));
        }
        doc_put(doc, NULL, "Thread",
                shown_as(value_integer(t->tid),
                         t->folded > 1 ? as_count((size_t)t->folded, "thread").text : NULL));
        doc_put(doc, NULL, "Work (s)", value_seconds(t->omp_work_ns));
        doc_put(doc, NULL, "Waiting (s)", value_seconds(thread_omp_wait_ns(p, t)));
        first = false;
    }
}

static void put_teams(struct doc *doc, const struct run *run, const struct openmp_balance *openmp)
{
    bool all = doc->detail == DETAIL_ALL || run->process_count == 1
               || run->process_count * (size_t)openmp->most_threads <= USUAL_THREAD_ROWS;

    if (doc->detail == DETAIL_BRIEF || !doc_table(doc, "teams", FOR_PEOPLE))
        return;
    for (size_t i = 0; i < run->process_count; i++)
        if (all || i == openmp->worst)
            put_team(doc, &run->processes[i], &openmp->ranks[i]);
    doc_close(doc);
    if (!all) {
        doc_explain(doc, "This rank loses most to its threads' imbalance.");
        doc_left_out(doc, run->process_count - 1, "rank");
    }
}

void openmp_section(struct doc *doc, const struct analysis *analysis)
{
    const struct openmp_balance *openmp = &analysis->balance->openmp;

    doc_put(doc, "openmp_load_balance", NULL, value_ratio(openmp->load_balance));
    if (!openmp->used && analysis->tree->threads_by_role[ROLE_OPENMP] && doc->detail != DETAIL_BRIEF) {
        doc_section(doc, "openmp", "OpenMP");
        doc_say(doc, "There were OpenMP threads, but no parallel region was measured.");
    }
    if (!doc_object(doc, "openmp", openmp->used))
        return;
    doc_section(doc, "openmp", "OpenMP");
    doc_add(doc, "up to %s per rank", as_count((size_t)openmp->most_threads, "thread").text);
    doc_put(doc, "threads", NULL, value_integer(openmp->most_threads));
    doc_put(doc, "irregular", NULL, value_flag(openmp->irregular));
    doc_put(doc, "worst_rank", NULL, rank_at(analysis->run, openmp->worst, openmp->saving_ns != UNKNOWN));
    doc_put(doc, "saving_s", NULL, value_duration(openmp->saving_ns));
    doc_put(doc, "serial_s", NULL, value_duration(openmp->serial_ns));
    doc_put(doc, "hybrid_efficiency", NULL, value_ratio(openmp->hybrid_efficiency));
    doc_put(doc, "mpi_efficiency", NULL, value_ratio(openmp->mpi_efficiency));
    doc_put(doc, "efficiency", NULL, value_ratio(openmp->efficiency));
    doc_put(doc, "serial_efficiency", NULL, value_ratio(openmp->serial_efficiency));
    doc_put(doc, "imbalance_efficiency", NULL, value_ratio(openmp->imbalance_efficiency));
    doc_put(doc, "sync_efficiency", NULL, value_ratio(openmp->sync_efficiency));
    say_factors(doc, openmp);
    say_losses(doc, openmp);
    put_teams(doc, analysis->run, openmp);
    doc_close(doc);
}
