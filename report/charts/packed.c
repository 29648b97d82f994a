#include "report/charts/packed.h"

#include "schema/run/run.h"

#include <math.h>
#include <string.h>

/* The page adds changes up in doubles, which are exact to 53 bits. A larger count is written as unknown. */
#define MAX_COUNT (INT64_C(1) << 52)

struct packed packed_begin(struct json *json, const char *key)
{
    json_object(json, key);
    return (struct packed){ .json = json };
}

static void put_columns(struct json *json, const struct packed_cell *cells, size_t count)
{
    json_array(json, "names");
    for (size_t i = 0; i < count; i++)
        json_text(json, NULL, cells[i].name);
    json_close(json);
    json_array(json, "steps");
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, cells[i].step);
    json_close(json);
}

static void put_text(struct json *json, const char *text, const char **above)
{
    if (text && *above && strcmp(text, *above) == 0)
        json_int(json, NULL, 0);
    else
        json_text(json, NULL, text);
    *above = text;
}

static void put_count(struct json *json, int64_t count, int64_t *above)
{
    if (count < 0 || count > MAX_COUNT) {
        json_null(json, NULL);
        return;
    }
    json_int(json, NULL, count >= *above ? 2 * (count - *above) : 2 * (*above - count) - 1);
    *above = count;
}

void packed_cells(struct packed *table, const struct packed_cell *cells, size_t count)
{
    if (!table->has_rows) {
        put_columns(table->json, cells, count);
        json_array(table->json, "cells");
        table->has_rows = true;
    }
    for (size_t i = 0; i < count; i++)
        if (cells[i].step > 0)
            put_count(table->json, cells[i].count, &table->above[i].count);
        else
            put_text(table->json, cells[i].text, &table->above[i].text);
}

void packed_end(struct packed *table)
{
    if (table->has_rows)
        json_close(table->json);
    json_close(table->json);
}

void packed_table(struct json *json, const char *key, packed_rows *add, const struct analysis *analysis,
                  const bool *wanted, size_t count)
{
    struct packed table = packed_begin(json, key);

    for (size_t i = 0; i < count; i++)
        if (wanted[i])
            add(&table, analysis, i);
    packed_end(&table);
}

struct packed_cell packed_int(const char *name, int64_t value)
{
    return (struct packed_cell){ .name = name, .step = 1, .count = value };
}

struct packed_cell packed_index(const char *name, size_t value)
{
    return packed_int(name, (int64_t)value);
}

struct packed_cell packed_seconds(const char *name, int64_t ns)
{
    return (struct packed_cell){ .name = name, .step = 1e-6, .count = ns < 0 ? UNKNOWN : ns / 1000 };
}

struct packed_cell packed_number(const char *name, double value)
{
    bool fits = value >= 0 && value * 1e4 < (double)MAX_COUNT;

    return (struct packed_cell){ .name = name, .step = 1e-4, .count = fits ? llround(value * 1e4) : UNKNOWN };
}

struct packed_cell packed_text(const char *name, const char *text)
{
    return (struct packed_cell){ .name = name, .text = text };
}

struct packed_cell packed_kibibytes(const char *name, int64_t bytes)
{
    return (struct packed_cell){ .name = name, .step = 1024, .count = bytes < 0 ? UNKNOWN : bytes / 1024 };
}
