#include "report/sections/compare/compare.h"
#include "analyzer/analysis.h"
#include "analyzer/code/functions_compared.h"
#include "analyzer/compare/compare.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/show.h"

enum { MAX_RUNS = 1000 };

/* One run at a time, so that a series of large runs takes the memory of the largest. */
static bool add_runs(struct comparison *comparison, struct function_changes *functions,
                     const struct invocation *call)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        struct run *run = input_open(call->operands[i], RUN_LEAVE_BULK);

        if (!run)
            return false;
        struct analysis *analysis = analysis_compute(run, NULL);
        comparison_add(comparison, analysis);
        function_changes_add(functions, run, analysis->functions);
        analysis_free(analysis);
        run_free(run);
    }
    comparison_finish(comparison);
    return true;
}

static int compare(const struct invocation *call)
{
    struct comparison *comparison = comparison_new(call->operand_count);
    struct function_changes *functions = function_changes_new(call->operand_count);
    FILE *out = add_runs(comparison, functions, call) ? output_open(call) : NULL;

    if (out) {
        struct doc *doc = show_document(out, call);

        put_comparison(doc, comparison, functions);
        doc_end(doc);
    }
    function_changes_free(functions);
    comparison_free(comparison);
    return out ? EXIT_DONE : EXIT_BAD;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "set runs side by side: before and after, or a scaling study",
    .operands = "RUN RUN...",
    .description =
        "Shows what changed from the first run in launch, settings, placement, balance, MPI calls and "
        "memory, and which findings are gone or new in the last.\n"
        "When the runs differ in size it adds speed-up, efficiency and core-hours, and which part of the "
        "time cost the speed-up. A run that did not finish gives none of these.",
    .min_operands = 2,
    .max_operands = MAX_RUNS,
    .formats = "text|json|html",
    .flags = { { "all", NULL, "in text, also show the figures that did not change or cannot be compared" } },
    .run = compare,
};
