/* One table of a document as CSV that is safe to open in a spreadsheet: text that would run as a formula gets
 * an apostrophe in front. An unknown value is an empty field. */
#include "base/decimal.h"
#include "base/memory.h"
#include "base/progress.h"
#include "report/formats/format.h"

#include <stdlib.h>
#include <string.h>

struct csv {
    struct doc doc;
    const char *table;
    bool in_table, header_only;
    size_t rows, fields; /* begun in the table, and put in the row */
    struct row_progress progress;
    FILE *out;
    FILE *held; /* the first row, which waits until its keys have made the header */
    char *held_text;
    size_t held_size;
};

static bool starts_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

/* Some spreadsheets split at ';' whatever the quotes, so a formula can start after one too. */
static void put_guarded(FILE *out, const char *text)
{
    if (starts_formula(text))
        fputc('\'', out);
    for (const char *mark; (mark = strpbrk(text, "\";")); text = mark + 1) {
        text_put(out, "%.*s", (int)(mark + 1 - text), text);
        if (*mark == '"')
            fputc('"', out);
        else if (starts_formula(mark + 1))
            fputc('\'', out);
    }
    text_write(out, text, STYLE_PLAIN);
}

static void put_value(FILE *out, const struct value *value)
{
    char digits[DECIMAL_SIZE];

    if (value->unit >= UNIT_FLAG) {
        fwrite_unlocked(digits, 1, value_digits(value, digits), out);
    } else if (value->text) {
        bool quoted = strpbrk(value->text, ",;\"");

        fwrite_unlocked("\"", 1, quoted, out);
        put_guarded(out, value->text);
        fwrite_unlocked("\"", 1, quoted, out);
    }
}

static void put(struct doc *doc, const char *key, const char *label, const struct value *value)
{
    struct csv *csv = (struct csv *)doc;
    FILE *out = csv->held ? csv->held : csv->out;

    (void)label;
    if (!csv->in_table)
        return;
    if (csv->held)
        fprintf(csv->out, "%s%s", csv->fields ? "," : "", key);
    if (csv->fields++)
        fputc_unlocked(',', out);
    put_value(out, value);
}

static bool open_container(struct doc *doc, enum container container, const char *key, bool known)
{
    struct csv *csv = (struct csv *)doc;

    if (csv->in_table || container == CONTAINER_OBJECT)
        return known && !csv->in_table; /* the table may lie in an object, but a row holds none */
    csv->in_table = strcmp(key, csv->table) == 0;
    return csv->in_table;
}

static void end_row(struct csv *csv)
{
    if (csv->rows)
        fputc_unlocked('\n', csv->out);
    if (csv->held) {
        fclose(csv->held);
        if (!csv->header_only)
            fprintf(csv->out, "%s\n", csv->held_text);
        free(csv->held_text);
    }
    csv->held = NULL;
    csv->fields = 0;
}

static void row(struct doc *doc)
{
    struct csv *csv = (struct csv *)doc;

    end_row(csv);
    progress_row(&csv->progress);
    if (!csv->rows++)
        csv->held = must_have(open_memstream(&csv->held_text, &csv->held_size));
}

bool doc_needs_header(struct doc *doc)
{
    struct csv *csv = (struct csv *)doc;

    if (!doc_is(doc, IN_CSV) || csv->rows)
        return false;
    csv->header_only = true;
    return true;
}

static void close_container(struct doc *doc)
{
    struct csv *csv = (struct csv *)doc;

    if (csv->in_table)
        end_row(csv);
    csv->in_table = false;
    progress_clear();
}

struct doc *csv_document(FILE *out, const char *table)
{
    static const struct format format = {
        IN_CSV, put, open_container, row, close_container, close_container
    };
    struct csv *csv = must_calloc(1, sizeof *csv);

    *csv =
        (struct csv){ .doc.format = &format, .table = table, .progress = progress_of_rows(out), .out = out };
    return &csv->doc;
}
