#include "report/csv.h"

#include "base/decimal.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

struct csv csv_begin(FILE *out, const char *header)
{
    fprintf(out, "%s\n", header);
    return (struct csv){ .out = out };
}

static void put_field(struct csv *csv, const char *text, size_t length)
{
    if (csv->in_row)
        fputc_unlocked(',', csv->out);
    csv->in_row = true;
    fwrite_unlocked(text, 1, length, csv->out);
}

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

void csv_text(struct csv *csv, const char *text)
{
    bool quoted = text && strpbrk(text, ",;\"");

    put_field(csv, "\"", quoted);
    if (text)
        put_guarded(csv->out, text);
    if (quoted)
        fputc('"', csv->out);
}

void csv_int(struct csv *csv, int64_t value)
{
    char digits[DECIMAL_SIZE];
    put_field(csv, digits, decimal_integer(digits, value));
}

void csv_seconds(struct csv *csv, int64_t ns)
{
    char digits[DECIMAL_SIZE];
    put_field(csv, digits, decimal_seconds(digits, ns));
}

void csv_number(struct csv *csv, double value)
{
    char digits[DECIMAL_SIZE];
    put_field(csv, digits, decimal_number(digits, value));
}

void csv_end_row(struct csv *csv)
{
    fputc_unlocked('\n', csv->out);
    csv->in_row = false;
}
