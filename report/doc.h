/* A document: what a section says, in any format. A section is a function that puts its figures, tables and
 * sentences in reading order, and each format takes its part as they come:
 *
 *     doc_section(doc, "files", "Files");
 *     doc_put(doc, "written_bytes", "Written", value_bytes(written));
 *     doc_say(doc, "%s wrote most of it.", as_process(writer).text);
 *     if (doc_table(doc, "writers", EVERYWHERE)) {
 *         for (size_t i = 0; i < count; i++) {
 *             doc_row(doc);
 *             doc_put(doc, "rank", "Rank", value_integer(ranks[i].rank));
 *             doc_put(doc, "write_s", "Writing", value_duration(ranks[i].write_ns));
 *         }
 *         doc_close(doc);
 *     }
 *
 * A failed write leaves its mark on the stream, so check that when closing it. */
#ifndef REPORT_DOC_H
#define REPORT_DOC_H

#include "report/value.h"

enum audience {
    IN_TEXT = 1,
    IN_PAGE = 2,
    IN_JSON = 4,
    IN_CSV = 8,
    FOR_PEOPLE = IN_TEXT | IN_PAGE,
    FOR_SCRIPTS = IN_JSON | IN_CSV,
    EVERYWHERE = FOR_PEOPLE | FOR_SCRIPTS,
};

/* The page has the usual detail, and scripts have all. */
enum detail { DETAIL_BRIEF /* a part of one screen */, DETAIL_USUAL /* long lists are cut */, DETAIL_ALL };
/* How far down a list of nodes, their processes and their threads goes. */
enum depth { DEPTH_THREAD, DEPTH_PROCESS, DEPTH_NODE };

/* Each format keeps its own state after this. */
struct doc {
    const struct format *format;
    enum detail detail;
    enum depth depth;
    bool muted; /* by doc_for() */
};

/* `format` is "text", "json", "html" or "csv"; a CSV holds the one table of that name. */
struct doc *doc_begin(FILE *out, const char *format, const char *table);
void doc_end(struct doc *doc); /* frees it */

bool doc_is(const struct doc *doc, enum audience audience);
/* Keeps what follows to that audience, until the next call or section. Returns doc_is(). */
bool doc_for(struct doc *doc, enum audience audience);

/* A figure, or in a row a cell. `key` names it to scripts and `label` to people; with NULL for either, they
 * do not get it. People are not shown an unknown figure, nor a column with no known cell, so say in a
 * sentence why one that they expect is missing. */
#define doc_put(doc, key, label, its_value) doc_put_value(doc, key, label, (struct value[]){ its_value })
/* The macro spares a copy of the value, as a large run puts tens of millions. */
void doc_put_value(struct doc *doc, const char *key, const char *label, const struct value *value);

/* These return whether the format wants the content. If so, put it and call doc_close(). */
bool doc_table(struct doc *doc, const char *name, enum audience audience); /* in JSON, an array of objects */
bool doc_object(struct doc *doc, const char *key, bool known);             /* in JSON, null unless known */
bool doc_list(struct doc *doc, const char *key, bool known); /* an array for doc_element(), in JSON alone */
void doc_element(struct doc *doc, struct value value);
void doc_close(struct doc *doc);

/* For scripts every row has the same keys. For people a cell goes under its label, and may be left out. */
void doc_row(struct doc *doc);
/* Fixes the order of people's columns, where the first row lacks some. The list ends with NULL. */
void doc_columns(struct doc *doc, const char *const *labels);
/* True if a CSV has had no row. Then put one of any values, which gives only the header. */
bool doc_needs_header(struct doc *doc);
/* How many of `count` rows to put: so many in brief and in usual text, and far more on the page. */
size_t doc_rows(const struct doc *doc, size_t count, size_t brief, size_t usual);
void doc_left_out(struct doc *doc, size_t count, const char *noun); /* says so, unless `count` is 0 */

/* The rest is for people alone. In a sentence, the page makes a link of "rank 3". */
void doc_title(struct doc *doc, const char *name); /* `name` may be NULL; doc_add() gives the rest */
void doc_headline(struct doc *doc, enum style style, const char *headline);
void doc_section(struct doc *doc, const char *id, const char *title);
void doc_heading(struct doc *doc, const char *title); /* within a section */
void doc_say(struct doc *doc, const char *format, ...) TEXT_FORMAT(2);
void doc_warn(struct doc *doc, const char *format, ...) TEXT_FORMAT(2);
void doc_explain(struct doc *doc, const char *format, ...) TEXT_FORMAT(2); /* not in a brief report */
/* A sentence with a label, in line with the figures around it. */
void doc_fact(struct doc *doc, const char *label, const char *format, ...) TEXT_FORMAT(3);
/* Continues the last sentence or fact, or remarks on the last figure, title or heading. */
void doc_add(struct doc *doc, const char *format, ...) TEXT_FORMAT(2);
void doc_command(struct doc *doc, const char *lines); /* to be copied; each line ends in a newline */

/* A finding or the like. The last four may be NULL. */
struct card {
    enum style style;
    bool folded; /* the page opens it on a click */
    const char *badge, *id, *title;
    const char *remark, *message, *fix, *command;
};
void doc_card(struct doc *doc, const struct card *card);

void doc_chart(struct doc *doc, const char *name); /* one of `CHARTS` in page/main.js */
FILE *doc_terminal(struct doc *doc);               /* for a drawing in text; NULL in other formats */

#endif
