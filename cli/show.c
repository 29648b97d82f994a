#include "cli/show.h"

#include "cli/input.h"
#include "cli/output.h"

int show_run_with(const struct invocation *call, struct needs needs, show_function *show)
{
    struct run *run = input_run(call, needs.flags);
    FILE *out = run ? output_open(call) : NULL;
    struct analysis *analysis = out ? needs.analyse(run) : NULL;
    int status = analysis ? show(out, analysis, call) : EXIT_BAD;

    analysis_free(analysis);
    run_free(run);
    return status;
}

int show_run(const struct invocation *call, show_function *show)
{
    return show_run_with(call, NEEDS_TIMES, show);
}

enum detail detail_asked(const struct invocation *call)
{
    return flag_value(call, "all") ? DETAIL_ALL : DETAIL_USUAL;
}

struct doc *show_document(FILE *out, const struct invocation *call)
{
    struct doc *doc = doc_begin(out, call->format, NULL);

    if (doc_is(doc, IN_TEXT))
        doc->detail = detail_asked(call);
    return doc;
}
