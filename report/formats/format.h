/* What a format does with a document. Text and the page share one way, in blocks.h. */
#ifndef REPORT_FORMATS_FORMAT_H
#define REPORT_FORMATS_FORMAT_H

#include "report/doc.h"

enum container { CONTAINER_TABLE, CONTAINER_OBJECT, CONTAINER_LIST };

struct format {
    enum audience audience;
    void (*put)(struct doc *doc, const char *key, const char *label, const struct value *value);
    bool (*open)(struct doc *doc, enum container container, const char *key, bool known);
    void (*row)(struct doc *doc);
    void (*close)(struct doc *doc);
    void (*end)(struct doc *doc);
};

struct doc *text_document(FILE *out);
struct doc *html_document(FILE *out);
struct doc *json_document(FILE *out);
struct doc *csv_document(FILE *out, const char *table);

/* Where the data of a page's charts goes, once its sections have been put. */
struct json *html_chart_data(struct doc *doc);

#endif
