/* The functions and modules with the most useful time. */
#include "analyzer/code/functions.h"
#include "report/sections/code/functions.h"
#include "report/sections/shared.h"

#include <string.h>

enum { BRIEF_FUNCTIONS = 3, USUAL_FUNCTIONS = 15, USUAL_MODULES = 6 };
enum { NAME_WIDTH = 42 }; /* in a table on a terminal */

/* The brief report names no function with less than these. */
#define NOTABLE_SHARE 0.05
enum { NOTABLE_SAMPLES = 10 };

#define SLIGHT_SHARE 0.005
#define MUCH_SHARE 0.1
#define NOTABLE_NS (50 * NS_PER_MS)

struct value value_function(const struct doc *doc, char *label)
{
    const size_t length = strlen(label);

    if (doc_is(doc, IN_TEXT) && doc->detail != DETAIL_ALL && length > NAME_WIDTH) {
        const char *end = label + length - (NAME_WIDTH - strlen("..."));
        const char *scope = strstr(end, "::");

        if (scope && strstr(scope + 2, "::") && !strchr(label, '<')) /* whole outer scopes go first */
            end = scope + 2;
        while ((*end & 0xc0) == 0x80) /* not within a character */
            end++;
        memmove(label + strlen("..."), end, strlen(end) + 1);
        memset(label, '.', strlen("..."));
    }
    return (struct value){ .unit = UNIT_CODE, .text = label, .owned = label };
}

/* Too small for the usual text. */
static bool is_slight(const struct doc *doc, const struct code_time *time)
{
    return doc_is(doc, IN_TEXT) && doc->detail != DETAIL_ALL && time->share < SLIGHT_SHARE;
}

static void put_time(struct doc *doc, const struct analysis *analysis, const struct code_time *time)
{
    const bool has_peers = analysis->functions->sampled > 1;

    doc_put(doc, "share", "Share", value_percent(time->share));
    doc_put(doc, "mean_s", "Per rank", value_duration(time->mean_ns));
    doc_put(doc, "min_s", has_peers && doc_is(doc, IN_PAGE) ? "Least" : NULL, value_duration(time->min_ns));
    doc_put(doc, "max_s", has_peers ? "Most" : NULL, value_duration(time->max_ns));
    doc_put(doc, "max_rank", has_peers ? "Most on" : NULL, rank_at(analysis->run, time->max_process, true));
}

/* A terminal has room for one of source and module. */
static void put_function(struct doc *doc, const struct analysis *analysis,
                         const struct hot_function *function)
{
    const bool is_narrow = doc_is(doc, IN_TEXT) && doc->detail != DETAIL_ALL;
    char *source = function_source(function);

    doc_row(doc);
    doc_put(doc, "name", NULL, value_text(function->name));
    if (doc_is(doc, FOR_PEOPLE))
        doc_put(doc, NULL, "Function", value_function(doc, function_label(function)));
    doc_put(doc, "module", is_narrow ? NULL : "Module", value_text(function->module));
    doc_put(doc, NULL, is_narrow ? "In" : "Source",
            value_text(source || !is_narrow ? source : function->module));
    doc_put(doc, "offset", NULL, value_integer(function->address));
    doc_put(doc, "file", NULL, value_text(function->file));
    doc_put(doc, "line", NULL, value_integer(function->line));
    put_time(doc, analysis, &function->time);
    doc_put(doc, "main_thread_s", analysis->functions->has_threads && !is_narrow ? "On main thread" : NULL,
            value_duration(function->main_ns));
    free(source);
}

static void put_functions(struct doc *doc, const struct analysis *analysis, enum audience audience)
{
    const struct functions *functions = analysis->functions;
    size_t shown = doc_rows(doc, functions->count, 0, USUAL_FUNCTIONS);

    while (shown > 1 && is_slight(doc, &functions->items[shown - 1].time))
        shown--;
    if (!doc_table(doc, "functions", audience))
        return;
    if (doc_is(doc, IN_PAGE)) /* a phone shows only the first few columns */
        doc_columns(doc, (const char *[]){ "Function", "Share", "Per rank", NULL });
    for (size_t i = 0; i < shown; i++)
        put_function(doc, analysis, &functions->items[i]);
    if (doc_needs_header(doc))
        put_function(doc, analysis, &(struct hot_function){ .module = "" });
    if (doc_is(doc, FOR_PEOPLE) && functions->other_ns > 0) {
        doc_row(doc);
        doc_put(doc, NULL, "Function", styled(value_code("(other)"), STYLE_DIM));
        doc_put(doc, NULL, "Share", value_percent((double)functions->other_ns / (double)functions->total_ns));
        doc_put(doc, NULL, "Per rank", value_duration(functions->other_ns));
    }
    doc_close(doc);
    doc_left_out(doc, functions->count - shown, "function");
}

static void put_module(struct doc *doc, const struct analysis *analysis, const struct hot_module *module)
{
    doc_row(doc);
    doc_put(doc, "name", "Module", value_text(module->name));
    doc_put(doc, "path", NULL, value_text(module->path));
    put_time(doc, analysis, &module->time);
}

static void put_modules(struct doc *doc, const struct analysis *analysis, enum audience audience)
{
    const struct functions *functions = analysis->functions;
    size_t shown = doc_rows(doc, functions->module_count, 0, USUAL_MODULES);

    while (shown > 1 && is_slight(doc, &functions->modules[shown - 1].time))
        shown--;
    if (audience == EVERYWHERE)
        doc_heading(doc, "By module");
    if (!doc_table(doc, "modules", audience))
        return;
    for (size_t i = 0; i < shown; i++)
        put_module(doc, analysis, &functions->modules[i]);
    if (doc_needs_header(doc))
        put_module(doc, analysis, &(struct hot_module){ 0 });
    doc_close(doc);
    doc_left_out(doc, functions->module_count - shown, "module");
}

static void put_sampling(struct doc *doc, const struct functions *functions)
{
    if (!doc_is(doc, IN_JSON) || !doc_object(doc, "sampling", true))
        return;
    doc_put(doc, "sampled_ranks", NULL, value_count(functions->sampled));
    doc_put(doc, "incomplete_ranks", NULL, value_count(functions->incomplete));
    doc_put(doc, "reason", NULL, value_text(functions->reason));
    doc_put(doc, "period_s", NULL, value_duration(functions->period_ns));
    doc_put(doc, "total_s", NULL, value_duration(functions->total_ns));
    doc_put(doc, "other_s", NULL, value_duration(functions->other_ns));
    doc_put(doc, "spinning_s", NULL, value_duration(functions->openmp_ns));
    doc_put(doc, "unsampled_s", NULL, value_duration(functions->outside_ns));
    doc_close(doc);
}

static bool is_notable(const struct functions *functions, size_t index)
{
    const struct code_time *time = &functions->items[index].time;

    return (!index || time->share >= NOTABLE_SHARE)
           && (double)time->mean_ns * (double)functions->sampled
                  >= NOTABLE_SAMPLES * (double)functions->period_ns;
}

/* As a function has with the body of its parallel region. */
static bool has_namesake(const struct functions *functions, size_t index)
{
    const char *name = functions->items[index].name;

    for (size_t i = 0; name && i < functions->count && i < BRIEF_FUNCTIONS; i++)
        if (i != index && functions->items[i].name && strcmp(functions->items[i].name, name) == 0)
            return true;
    return false;
}

/* A stripped library's time is spread over many offsets, which say less than their sum. */
static void add_modules_in_brief(struct doc *doc, const struct functions *functions)
{
    for (size_t i = 0; i < functions->module_count && i < BRIEF_FUNCTIONS; i++) {
        const struct hot_module *module = &functions->modules[i];

        if (!i || module->time.share >= NOTABLE_SHARE)
            doc_add(doc, "%s%s %s", i ? ", " : "The hottest has no name. By module: ", module->name,
                    as_duration(module->time.mean_ns).text);
    }
}

static void say_in_brief(struct doc *doc, const struct functions *functions)
{
    const bool is_refused = !functions->sampled && functions->reason;

    if (!is_refused && (!functions->count || !is_notable(functions, 0)))
        return;
    doc_section(doc, "functions", "Hot functions");
    if (is_refused) {
        doc_say(doc, "Not sampled: %s.", functions->reason);
        return;
    }
    doc_add(doc, "useful time per rank%s; `rankscope code` has more",
            functions->incomplete ? ", sampled in part" : "");
    doc_say(doc, "%s", "");
    if (!functions->items->name && !is_kernel_clock(functions->items->module)) {
        add_modules_in_brief(doc, functions);
        return;
    }
    for (size_t i = 0; i < functions->count && i < BRIEF_FUNCTIONS && is_notable(functions, i); i++) {
        const struct hot_function *function = &functions->items[i];
        struct value name = value_function(doc, has_namesake(functions, i) ? function_with_place(function)
                                                                           : function_label(function));

        doc_add(doc, "%s%s %s", i ? ", " : "", name.text, as_duration(function->time.mean_ns).text);
        free(name.owned);
    }
}

static double unnamed_share(const struct functions *functions)
{
    double share = 0;

    for (size_t i = 0; i < functions->count; i++)
        share += !functions->items[i].name && functions->items[i].address != UNKNOWN
                     ? functions->items[i].time.share
                     : 0;
    return share;
}

static void say_limits(struct doc *doc, const struct functions *functions)
{
    const double total_ns = (double)functions->total_ns;

    if (functions->incomplete)
        doc_warn(doc, "The samples of %s are missing or incomplete: %s.",
                 as_count(functions->incomplete, "rank").text, functions->reason);
    if ((double)functions->outside_ns > MUCH_SHARE * total_ns && functions->outside_ns > NOTABLE_NS)
        doc_say(doc,
                "Another %s per rank outside MPI is in no function: the main thread was in the kernel, "
                "blocked, or waiting for a CPU.",
                as_duration(functions->outside_ns).text);
    if ((double)functions->openmp_ns > MUCH_SHARE * total_ns)
        doc_say(doc,
                "Another %s per rank is not useful: threads were waiting in the OpenMP runtime, or yielding.",
                as_duration(functions->openmp_ns).text);
    if (functions->lacks_lookups)
        doc_say(doc, "Some names had not been looked up when the run was written.");
    else if (unnamed_share(functions) > MUCH_SHARE)
        doc_say(doc, "A function without a symbol has its module and offset. For its name, build it without "
                     "stripping, or install the module's debug package, and run again.");
}

static void say_why_none(struct doc *doc, const struct analysis *analysis)
{
    const struct functions *functions = analysis->functions;

    if (functions->sampled)
        doc_say(doc, "No sample fell in the program's own code.");
    else if (functions->reason)
        doc_warn(doc, "Functions were not sampled: %s. The call sites still show where the work is done.",
                 functions->reason);
    else
        doc_say(doc, "This run holds no samples.");
}

void functions_section(struct doc *doc, const struct analysis *analysis)
{
    const struct functions *functions = analysis->functions;
    const bool is_shown =
        doc->detail != DETAIL_BRIEF && (!doc_is(doc, IN_PAGE) || functions->sampled || functions->reason);
    const bool has_rows = is_shown && functions->total_ns > 0;

    if (is_shown)
        doc_section(doc, "functions", "Hot functions");
    else if (doc_is(doc, IN_TEXT))
        say_in_brief(doc, functions);
    if (has_rows)
        doc_add(doc, "useful time%s, from a sample every %s", functions->has_threads ? " of all threads" : "",
                as_duration(functions->period_ns).text);
    else if (is_shown)
        say_why_none(doc, analysis);
    put_functions(doc, analysis, has_rows ? EVERYWHERE : FOR_SCRIPTS);
    if (is_shown && functions->sampled)
        say_limits(doc, functions);
    put_modules(doc, analysis, has_rows && functions->module_count > 1 ? EVERYWHERE : FOR_SCRIPTS);
    put_sampling(doc, functions);
    if (is_shown)
        doc_chart(doc, "flame");
}
