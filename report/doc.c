/* What goes to every format. The calls for people alone are in formats/blocks.c. */
#include "report/formats/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define PAGE_ROWS 20000 /* per table, to keep the file small */

struct doc *doc_begin(FILE *out, const char *format, const char *table)
{
    struct doc *doc = strcmp(format, "json") == 0   ? json_document(out)
                      : strcmp(format, "csv") == 0  ? csv_document(out, table)
                      : strcmp(format, "html") == 0 ? html_document(out)
                                                    : text_document(out);

    doc->detail = doc_is(doc, FOR_SCRIPTS) ? DETAIL_ALL : DETAIL_USUAL;
    return doc;
}

void doc_end(struct doc *doc)
{
    doc->format->end(doc);
    free(doc);
}

bool doc_is(const struct doc *doc, enum audience audience)
{
    return doc->format->audience & audience;
}

bool doc_for(struct doc *doc, enum audience audience)
{
    doc->muted = !doc_is(doc, audience);
    return !doc->muted;
}

void doc_put_value(struct doc *doc, const char *key, const char *label, const struct value *value)
{
    if (!doc->muted && (doc_is(doc, FOR_PEOPLE) ? label : key))
        doc->format->put(doc, key, label, value);
    if (value->owned)
        free(value->owned);
}

bool doc_table(struct doc *doc, const char *name, enum audience audience)
{
    return !doc->muted && doc_is(doc, audience) && doc->format->open(doc, CONTAINER_TABLE, name, true);
}

bool doc_object(struct doc *doc, const char *key, bool known)
{
    return !(doc->muted && doc_is(doc, IN_JSON)) && doc->format->open(doc, CONTAINER_OBJECT, key, known);
}

bool doc_list(struct doc *doc, const char *key, bool known)
{
    return !doc->muted && doc_is(doc, IN_JSON) && doc->format->open(doc, CONTAINER_LIST, key, known);
}

void doc_element(struct doc *doc, struct value value)
{
    doc->format->put(doc, NULL, NULL, &value);
    free(value.owned);
}

void doc_close(struct doc *doc)
{
    doc->format->close(doc);
}

void doc_row(struct doc *doc)
{
    doc->format->row(doc);
}

size_t doc_rows(const struct doc *doc, size_t count, size_t brief, size_t usual)
{
    size_t most = doc_is(doc, IN_PAGE) ? PAGE_ROWS : doc->detail == DETAIL_BRIEF ? brief : usual;

    return doc->detail == DETAIL_ALL ? count : MIN(count, most);
}

void doc_left_out(struct doc *doc, size_t count, const char *noun)
{
    if (count)
        doc_say(doc, "... and %s; %s shows them.", as_count(count, as_label("more %s", noun).text).text,
                doc_is(doc, IN_TEXT) ? "--all" : "the text report with --all");
}
