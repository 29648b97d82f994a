/* SQLite keeps each table's CREATE statement in the table on page 1. A tool may have rewritten it. */
#include "schema/file/read/layout.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { SCHEMA_ROOT = 1 };

struct word {
    const char *text;
    size_t length;
};

bool fault_damage(struct fault *fault, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(fault->text, sizeof fault->text, format, args);
    va_end(args);
    fault->cause = EINVAL;
    return false;
}

bool fault_of_cursor(struct fault *fault, const struct cursor *cursor, const char *table)
{
    fault_damage(fault, "a page of table %s is malformed", table);
    fault->cause = cursor->cause ? cursor->cause : EINVAL;
    return false;
}

static bool is(struct word word, const char *name)
{
    return name && strlen(name) == word.length && strncasecmp(word.text, name, word.length) == 0;
}

static const char *after(const char *at, const char *end, const char *mark)
{
    const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));

    return found ? found + strlen(mark) : end;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* A name, anything in quotes, or one other character. It is empty at the end. */
static struct word next_token(const char **sql, const char *end)
{
    const char *at = *sql;

    while (at < end) {
        if (end - at >= 2 && (memcmp(at, "--", 2) == 0 || memcmp(at, "/*", 2) == 0))
            at = after(at + 2, end, *at == '-' ? "\n" : "*/");
        else if (isspace((unsigned char)*at))
            at++;
        else
            break;
    }
    *sql = at;
    while (*sql < end && is_in_name(**sql))
        ++*sql;
    if (*sql == at && at < end) {
        const char quote[] = { *at, 0 };

        *sql = *at == '['                   ? after(at + 1, end, "]")
               : *at && strchr("'\"`", *at) ? after(at + 1, end, quote)
                                            : at + 1;
    }
    return (struct word){ at, (size_t)(*sql - at) };
}

/* `expected` is tried first, as columns are nearly always stored in the order of their declaration. */
static uint8_t field_named(const struct table *table, int format, struct word name, size_t expected)
{
    const struct column *columns = table->columns();

    if (name.length > 2 && !is_in_name(*name.text))
        name = (struct word){ name.text + 1, name.length - 2 };
    if (table->has_id && is(name, "id"))
        return FIELD_ID;
    if (is(name, table->owner_column))
        return FIELD_OWNER;
    for (size_t i = is(name, columns[expected].name) ? expected : 0; columns[i].name; i++)
        if (is(name, columns[i].name))
            return columns[i].format <= format ? (uint8_t)i : FIELD_UNKNOWN;
    return FIELD_UNKNOWN;
}

/* Stops at a computed column, and passes over one with a default, as a row may lack their values. */
static void read_columns(struct layout *layout, const struct table *table, int format, struct cell sql)
{
    const char *at = sql.text, *end = sql.text + sql.length;
    size_t count = 0, expected = 0;
    int depth = 0;

    for (struct word token; count < MAX_FIELDS && (token = next_token(&at, end)).length;) {
        depth += (*token.text == '(') - (*token.text == ')');
        if (depth == 1 && count && is(token, "as")) {
            count--;
            break;
        }
        if (depth == 1 && count && is(token, "default"))
            layout->fields[count - 1] = FIELD_UNKNOWN;
        if (depth == 1 && (*token.text == '(' || *token.text == ',')) {
            const uint8_t field = field_named(table, format, next_token(&at, end), expected);

            expected = field < MAX_FIELDS ? field + 1U : expected;
            layout->fields[count++] = field;
        }
    }
    while (count && layout->fields[count - 1] == FIELD_UNKNOWN)
        count--;
    layout->width = (uint8_t)count;
}

/* Returns the name of a column that the table lacks, or NULL. */
static const char *missing_column(const struct layout *layout, const struct table *table, int format)
{
    const struct column *columns = table->columns();

    if (table->has_id && !memchr(layout->fields, FIELD_ID, layout->width))
        return "id";
    if (table->owner_column && !memchr(layout->fields, FIELD_OWNER, layout->width))
        return table->owner_column;
    for (int i = 0; columns[i].name; i++)
        if (columns[i].format <= format && !memchr(layout->fields, i, layout->width))
            return columns[i].name;
    return NULL;
}

static void read_entry(struct layout *layouts, enum table_id end, int format, struct record *entry)
{
    const struct cell type = record_take(entry), name = record_take(entry);

    record_take(entry); /* the table that an index belongs to */
    const struct cell root = record_take(entry), sql = record_take(entry);

    if (type.type != CELL_TEXT || name.type != CELL_TEXT || sql.type != CELL_TEXT
        || !is((struct word){ type.text, type.length }, "table"))
        return;
    for (enum table_id id = 0; id < end; id++)
        if (tables[id].format <= format && is((struct word){ name.text, name.length }, tables[id].name)) {
            layouts[id].root = (uint32_t)root.number;
            read_columns(&layouts[id], &tables[id], format, sql);
        }
}

bool layouts_read(struct layout *layouts, enum table_id end, int format, struct cursor *cursor,
                  struct pages pages, struct fault *fault)
{
    struct record entry;

    if (cursor_open(cursor, pages, SCHEMA_ROOT))
        while (cursor_next(cursor, &entry))
            read_entry(layouts, end, format, &entry);
    if (cursor->cause)
        return fault_of_cursor(fault, cursor, "sqlite_master");
    for (enum table_id id = 0; id < end; id++) {
        if (tables[id].format > format)
            continue;
        if (!layouts[id].root)
            return fault_damage(fault, "table %s is missing", tables[id].name);
        const char *column = missing_column(&layouts[id], &tables[id], format);
        if (column)
            return fault_damage(fault, "no such column: %s", column);
    }
    return true;
}
