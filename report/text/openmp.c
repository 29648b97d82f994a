/* The hybrid efficiencies, and each thread's work and waiting. */
#include "base/units.h"
#include "report/table.h"
#include "report/text/balance.h"

#include <math.h>

#define USUAL_THREAD_ROWS 32 /* with more, only the worst rank's are shown */

static void print_factors(FILE *out, const struct openmp_balance *openmp)
{
    if (openmp->irregular) {
        text_wrap(out, "  ",
                  "There are no hybrid efficiencies: teams were nested, led by several threads, "
                  "replaced during the run, or not measurable.");
        return;
    }
    if (!isnan(openmp->hybrid_efficiency))
        text_line(out, "  Hybrid efficiency %s = MPI %s x OpenMP %s",
                  as_ratio(openmp->hybrid_efficiency).text, as_ratio(openmp->mpi_efficiency).text,
                  as_ratio(openmp->efficiency).text);
    text_line(out, "  OpenMP efficiency %s = serial code %s x imbalance %s x synchronization %s",
              as_ratio(openmp->efficiency).text, as_ratio(openmp->serial_efficiency).text,
              as_ratio(openmp->imbalance_efficiency).text, as_ratio(openmp->sync_efficiency).text);
}

static void add_team(struct table *table, const struct process *p, const struct rank_openmp *team)
{
    bool first = true;

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        if (t->omp_work_ns == UNKNOWN)
            continue;
        table_text(table, first ? as_integer(p->rank).text : "");
        table_text(table, first ? as_ratio(team->load_balance).text : "");
        table_text(table, first ? as_seconds(team->serial_ns).text : "");
        table_text(table,
                   t->folded > 1 ? as_count((size_t)t->folded, "thread").text : as_integer(t->tid).text);
        table_text(table, as_seconds(t->omp_work_ns).text);
        table_text(table, as_seconds(thread_omp_wait_ns(p, t)).text);
        first = false;
    }
}

static void print_threads(FILE *out, const struct run *run, const struct openmp_balance *openmp,
                          enum detail detail)
{
    struct table *table = table_new("Rank|Load balance|Serial (s)|Thread|Work (s)|Waiting (s)");
    bool all = detail == DETAIL_ALL || run->process_count == 1
               || run->process_count * (size_t)openmp->most_threads <= USUAL_THREAD_ROWS;

    for (size_t i = 0; i < run->process_count; i++)
        if (all || i == openmp->worst)
            add_team(table, &run->processes[i], &openmp->ranks[i]);
    fputc('\n', out);
    table_print(table, out, 2);
    if (!all)
        text_line(out, "  This rank loses most to its threads' imbalance; --all shows every rank.");
}

void text_openmp(FILE *out, const struct analysis *analysis, enum detail detail)
{
    const struct openmp_balance *openmp = &analysis->balance->openmp;

    if (!openmp->used) {
        if (analysis->tree->threads_by_role[ROLE_OPENMP] && detail != DETAIL_BRIEF) {
            text_heading(out, "OpenMP");
            text_line(out, "  There were OpenMP threads, but no parallel region was measured.");
        }
        return;
    }
    text_heading(out, "OpenMP (up to %s a rank)", as_count((size_t)openmp->most_threads, "thread").text);
    print_factors(out, openmp);
    if (!isnan(openmp->load_balance))
        text_put(out, "  Load balance in regions %s: even threads would save %s.",
                 as_ratio(openmp->load_balance).text, as_duration(openmp->saving_ns).text);
    if (openmp->serial_ns != UNKNOWN)
        text_put(out, "%sSerial code took %s a rank.", isnan(openmp->load_balance) ? "  " : " ",
                 as_duration(openmp->serial_ns).text);
    if (!isnan(openmp->load_balance) || openmp->serial_ns != UNKNOWN)
        fputc('\n', out);
    if (detail != DETAIL_BRIEF)
        print_threads(out, analysis->run, openmp, detail);
}
