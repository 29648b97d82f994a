/* The report of a run, and the parts of it that other commands show. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analyzer/analysis.h"
#include "report/doc.h"

/* In reading order: a section's name, and the JSON object that holds its keys, or "" for the outermost.
 * Neighbours may share one. A file under sections/ defines NAME_section(). */
#define SECTIONS(X)           \
    X(run, "run")             \
    X(verdict, "verdict")     \
    X(findings, "")           \
    X(status, "status")       \
    X(balance, "balance")     \
    X(openmp, "balance")      \
    X(calls, "balance")       \
    X(waiting, "balance")     \
    X(account, "account")     \
    X(phases, "")             \
    X(groups, "")             \
    X(functions, "")          \
    X(sites, "")              \
    X(regions, "")            \
    X(counters, "counters")   \
    X(topology, "")           \
    X(placement, "placement") \
    X(binding, "")            \
    X(devices, "devices")     \
    X(resources, "resources") \
    X(configuration, "")      \
    X(nodes, "")              \
    X(ranks, "")

#define AS_SECTION_INDEX(name, key) SECTION_INDEX_##name,
#define AS_SECTION_FUNCTION(name, key) void name##_section(struct doc *doc, const struct analysis *analysis);
enum { SECTIONS(AS_SECTION_INDEX) SECTION_COUNT };
SECTIONS(AS_SECTION_FUNCTION)

/* Sets of sections are made of these bits. */
#define SECTION(name) (1U << SECTION_INDEX_##name)
#define ALL_SECTIONS ((1U << SECTION_COUNT) - 1)
_Static_assert(SECTION_COUNT < 32, "a set of sections needs more bits");

struct view {
    unsigned sections;
    enum detail detail; /* of text */
    unsigned expanded;  /* sections whose text has all detail */
    enum depth depth;
    const char *table; /* that a CSV holds */
};

/* `format` is as for doc_begin(). The analysis needs only the parts that the view's sections read. */
void report_write(FILE *out, const char *format, const struct analysis *analysis, const struct view *view);
/* Only the report's opening, as text: the run, the verdict and the main findings. */
void text_verdict(FILE *out, const struct analysis *analysis);

/* For --expand: the sections that `length` bytes of `name` stand for, or 0. */
unsigned report_sections_named(const char *name, size_t length);
char *report_section_names(void); /* "findings, status, ..."; the caller frees it */

#endif
