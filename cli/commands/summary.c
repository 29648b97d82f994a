#include "report/summary/summary.h"
#include "cli/output.h"
#include "cli/show.h"
#include "cli/summary/gather.h"
#include "cli/summary/moment.h"
#include "schema/parts/liveness.h"

#include <string.h>

static int read_moment(const struct invocation *call, const char *flag, int64_t *at)
{
    const char *text = flag_value(call, flag);

    *at = text ? moment_parse(text, wall_clock_ns()) : UNKNOWN;
    if (text && *at == UNKNOWN)
        return cli_misuse(call,
                          "--%s takes an age such as 90min, 12h, 7d or 4w, or a date such as 2025-03-01 or "
                          "2025-03-01T14:00, not '%s'",
                          flag, text);
    return EXIT_DONE;
}

static int read_question(const struct invocation *call, struct question *question)
{
    const char *by = flag_value(call, "by"), *sort = flag_value(call, "sort");

    /* One user's own month is best seen job by job. */
    question->by = flag_value(call, "user") || flag_value(call, "job") ? BY_JOB : BY_USER;
    question->gpus_first = sort && strcmp(sort, "gpus") == 0;
    question->any_owner = flag_value(call, "any-owner");
    for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        question->only[grouping] = flag_value(call, grouping_names[grouping]);
        if (by && strcmp(by, grouping_names[grouping]) == 0)
            question->by = grouping;
    }
    if (read_moment(call, "since", &question->since_at) != EXIT_DONE
        || read_moment(call, "until", &question->until_at) != EXIT_DONE)
        return EXIT_BAD;
    if (question->until_at != UNKNOWN && question->since_at >= question->until_at)
        return cli_misuse(call, "--since must be earlier than --until");
    return EXIT_DONE;
}

static void show(FILE *out, const struct summary *summary, const struct invocation *call)
{
    struct doc *doc = doc_begin(out, call->format, "rows");

    if (doc_is(doc, IN_TEXT))
        doc->detail = detail_asked(call);
    put_summary(doc, summary, flag_value(call, "notes"));
    doc_end(doc);
    if (format_is(call, "text") && summary->total.run_count && !flag_value(call, "notes")) {
        fputc('\n', out);
        text_styled(out, STYLE_DIM, "More: %s--notes, or -o summary.html",
                    summary->question.by == BY_JOB ? "" : "--by job, --user NAME, ");
        fputc('\n', out);
    }
    for (size_t i = 0; format_is(call, "csv") && i < summary->skipped_count; i++)
        cli_note("skipped %s: %s", summary->skipped[i]->path, summary->skipped[i]->problem);
}

static int run(const struct invocation *call)
{
    struct question question;
    struct gathered all;
    struct error err;
    FILE *out = NULL;

    if (read_question(call, &question) != EXIT_DONE)
        return EXIT_BAD;
    if (gather(&all, call->operands, call->operand_count, !flag_value(call, "no-cache"), &err) < 0) {
        cli_fail("%s", err.text);
    } else if ((out = output_open(call)) != NULL) {
        struct summary *summary = summary_compute(all.digests, all.count, &question);

        show(out, summary, call);
        summary_free(summary);
    }
    gathered_clear(&all);
    return out ? EXIT_DONE : EXIT_BAD;
}

const struct command summary_command = {
    .name = "summary",
    .summary = "add up many runs: which users, accounts, programs or jobs waste the most",
    .operands = "DIR_OR_RUN...",
    .description =
        "Adds up the core-hours and GPU-hours that jobs held, used and wasted. Most waste comes first, with "
        "its most costly finding and the run to open for it. The page shows the trend, each user's jobs, and "
        "a note to send to a job's owner.\n\n"
        "Directories are searched to any depth, and nothing in them is changed. Files that cannot be read "
        "are skipped and named.\n\n"
        "  rankscope summary /spool --since 7d\n"
        "  rankscope summary /spool --user alice --since 30d -o month.html",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .formats = "text|json|csv|html",
    .flags = { { "by", "user|account|program|job", "what a row is: a user, or with --user or --job a job" },
               { "since", "TIME",
                 "only runs that ended since then: an age such as 12h, 7d or 4w, or a date" },
               { "until", "TIME", "only runs that ended before then" },
               { "user", "NAME", "only this user's runs" },
               { "account", "NAME", "only this account's runs" },
               { "program", "NAME", "only this program's runs" },
               { "job", "ID", "only this job's runs" },
               { "sort", "cores|gpus", "whose waste comes first; cores by default" },
               { "notes", NULL, "add a note for the owner of each row's worst job" },
               { "all", NULL, "in text, show every row and every skipped file" },
               { "any-owner", NULL, "believe the user that a run names, whoever owns its file" },
               { "no-cache", NULL, "neither read nor write the cache in ~/.cache/rankscope" } },
    .run = run,
};
