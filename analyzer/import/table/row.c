#include "analyzer/import/table/row.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t;|\""

const char *const row_level_names[ROW_LEVELS] = { "Node", "Process", "Thread" };

struct cursor {
    const char *at;
    const struct table_columns *columns;
};

bool table_columns_read(struct table_columns *columns, const char *line)
{
    line += strspn(line, SEPARATORS ",");
    if (strncasecmp(line, "ID", 2) != 0 || isalnum((unsigned char)line[2]) || !strcasestr(line, "Processes")
        || !strcasestr(line, "Threads") || !strcasestr(line, "Time"))
        return false;
    columns->commas = strchr(line, ',') != NULL;
    columns->time_only = strcasestr(line, "Elapsed") == NULL;
    return true;
}

static const char *separators(const struct cursor *c)
{
    return c->columns->commas ? SEPARATORS "," : SEPARATORS;
}

/* Moves to the next cell and returns its length. */
static size_t next_cell(struct cursor *c)
{
    c->at += strspn(c->at, separators(c));
    return strcspn(c->at, separators(c));
}

/* The page puts "+" after a folded row's name, and a dash after an open one's. */
static size_t without_toggle(const char *cell, size_t length)
{
    static const char *const toggles[] = { "+", "-", "\u2013", "\u2212" };

    for (size_t i = 0; i < sizeof toggles / sizeof *toggles; i++) {
        size_t toggle = strlen(toggles[i]);
        if (length >= toggle && memcmp(cell + length - toggle, toggles[i], toggle) == 0)
            return length - toggle;
    }
    return length;
}

static bool read_count(struct cursor *c, int64_t *count)
{
    size_t length = next_cell(c), digits = strspn(c->at, DIGITS);

    *count = strtoll(c->at, NULL, 10);
    bool whole = digits > 0 && digits == without_toggle(c->at, length) && *count <= INT32_MAX;
    c->at += whole ? length : 0;
    return whole;
}

static bool read_host(struct cursor *c, struct source *source, const char **host)
{
    size_t length = next_cell(c), name = without_toggle(c->at, length);

    if (name == 0 || name > SOURCE_MAX_HOST)
        return false;
    *host = source_text(source, c->at, name);
    c->at += length;
    return true;
}

/* Takes "15.56", "15,56" and the page's "1.56 E3". "1,556" could be either of two numbers, so it fails. */
static bool read_seconds(struct cursor *c, int64_t *ns)
{
    char number[40], *end;
    size_t length = next_cell(c);

    if (length == 0 || length >= sizeof number || strspn(c->at, DIGITS ".,eE+-") < length
        || !isdigit((unsigned char)*c->at))
        return false;
    snprintf(number, sizeof number, "%.*s", (int)length, c->at);
    char *comma = strchr(number, ',');
    if (comma && strlen(comma + 1) != 3)
        *comma = '.';

    double seconds = strtod(number, &end);
    const char *after = c->at + length;
    if (after[0] == ' ' && toupper((unsigned char)after[1]) == 'E' && isdigit((unsigned char)after[2])) {
        seconds *= pow(10, after[2] - '0');
        after += 3;
    }
    if (*end || seconds * 1e9 >= (double)RUN_MAX_NS / 4) /* three of them are added up */
        return false;
    *ns = llround(seconds * 1e9);
    c->at = after;
    return true;
}

static bool read_cells(struct cursor *c, struct source *source, struct table_row *row)
{
    if (row->level == ROW_NODE ? !read_host(c, source, &row->host) : !read_count(c, &row->id))
        return false;
    size_t length = next_cell(c);
    if (without_toggle(c->at, length) == 0)
        c->at += length;
    if ((row->level == ROW_NODE && !read_count(c, &row->processes))
        || (row->level != ROW_THREAD && !read_count(c, &row->threads)) || !read_seconds(c, &row->time_ns))
        return false;
    if (row->level == ROW_THREAD && !c->columns->time_only
        && !(read_seconds(c, &row->elapsed_ns) && read_seconds(c, &row->start_ns)
             && read_seconds(c, &row->before_end_ns)))
        return false;
    return next_cell(c) == 0;
}

enum row_reading table_row_read(struct table_row *row, const struct table_columns *columns,
                                struct source *source)
{
    static const char *const wanted[ROW_LEVELS] = { "a host name, its processes, its threads and a time",
                                                    "a pid, its threads and a time",
                                                    "a thread id and a figure for each time column" };
    struct cursor c = { source->line, columns };
    enum row_level level = ROW_NODE;

    while (*c.at && !isalnum((unsigned char)*c.at)) /* indentation, and the arrow or bullet */
        c.at++;
    size_t length = strcspn(c.at, " \t");
    while (level < ROW_LEVELS
           && (length != strlen(row_level_names[level])
               || strncasecmp(c.at, row_level_names[level], length) != 0))
        level++;
    c.at += length;
    /* "Thread affinity report" is a title, not a damaged row. */
    if (level == ROW_LEVELS || !strpbrk(c.at, DIGITS))
        return NOT_A_ROW;

    *row = (struct table_row){
        level, source->line_number, NULL, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN
    };
    if (read_cells(&c, source, row))
        return GOOD_ROW;
    length = next_cell(&c);
    if (length == 0)
        source_fail(source, row->line, "the row is cut short: a %s row has %s", row_level_names[level],
                    wanted[level]);
    else
        source_fail(source, row->line, "cannot read \"%.*s\": a %s row has %s, written like 1234.56",
                    (int)(length < 40 ? length : 40), c.at, row_level_names[level], wanted[level]);
    return BAD_ROW;
}
