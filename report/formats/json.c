/* A document as one JSON object: all that has a key. */
#include "base/decimal.h"
#include "base/memory.h"
#include "base/progress.h"
#include "report/formats/format.h"
#include "report/formats/json_writer.h"

struct json_doc {
    struct doc doc;
    struct json *json;
    struct row_progress progress;
    uint64_t has_row; /* a bit per open container, the innermost lowest: is it a table with an open row? */
};

static void put(struct doc *doc, const char *key, const char *label, const struct value *value)
{
    struct json *json = ((struct json_doc *)doc)->json;
    char digits[DECIMAL_SIZE];

    (void)label;
    if (value->unit < UNIT_FLAG)
        json_text(json, key, value->text);
    else if (value->unit == UNIT_FLAG)
        json_bool(json, key, value->integer);
    else
        json_digits(json, key, digits, value_digits(value, digits));
}

static bool open_container(struct doc *doc, enum container container, const char *key, bool known)
{
    struct json_doc *self = (struct json_doc *)doc;

    if (!known)
        json_null(self->json, key);
    else if (container == CONTAINER_OBJECT)
        json_object(self->json, key);
    else
        json_array(self->json, key);
    self->has_row <<= known;
    return known;
}

static void row(struct doc *doc)
{
    struct json_doc *self = (struct json_doc *)doc;

    progress_row(&self->progress);
    if (self->has_row & 1)
        json_close(self->json);
    json_object(self->json, NULL);
    self->has_row |= 1;
}

static void close_container(struct doc *doc)
{
    struct json_doc *self = (struct json_doc *)doc;

    if (self->has_row & 1)
        json_close(self->json);
    json_close(self->json);
    self->has_row >>= 1;
}

static void end(struct doc *doc)
{
    progress_clear();
    json_end(((struct json_doc *)doc)->json);
}

struct doc *json_document(FILE *out)
{
    static const struct format format = { IN_JSON, put, open_container, row, close_container, end };
    struct json_doc *self = must_calloc(1, sizeof *self);

    *self = (struct json_doc){ .doc.format = &format,
                               .json = json_begin(out),
                               .progress = progress_of_rows(out) };
    return &self->doc;
}
