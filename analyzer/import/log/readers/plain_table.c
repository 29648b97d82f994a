/* A table such as "task  thread  node name  core", or a CSV file. Its rows follow the titles with nothing
 * between. */
#include "analyzer/import/log/readers/reports.h"
#include "analyzer/import/log/readers/values.h"

#include <ctype.h>
#include <string.h>

enum content { OTHER, RANK, HOST, THREAD, PID, CPU, AFFINITY, GPU, BUS };

static const struct {
    const char *title;
    enum content content;
} titles[] = {
    /* clang-format off */
    { "rank", RANK }, { "mpi rank", RANK }, { "grank", RANK }, { "task", RANK },
    { "host", HOST }, { "host name", HOST }, { "node", HOST }, { "node name", HOST },
    { "thread", THREAD }, { "omp thread", THREAD }, { "pid", PID },
    { "core", CPU }, { "cpu", CPU }, { "cpu id", CPU }, { "hwt", CPU },
    { "affinity", AFFINITY }, { "cpu affinity", AFFINITY }, { "cpu set", AFFINITY }, { "mask", AFFINITY },
    { "gpu", GPU }, { "gpu id", GPU }, { "bus id", BUS },
    /* clang-format on */
};

/* Without a separator, `gap` blanks or more part the cells. Returns how many there are, or 0 for too many. */
static size_t split(const char *at, char separator, size_t gap, struct span *cells)
{
    const char *blanks = separator == '\t' ? " " : BLANKS;
    size_t count = 0;

    for (at += strspn(at, blanks); *at; at += strspn(at, blanks)) {
        const char *start = at, *end;
        bool quoted = false;

        for (; *at && (quoted || (separator ? *at != separator : strspn(at, BLANKS) < gap)); at++)
            quoted ^= *at == '"';
        for (end = at; end > start && strchr(BLANKS "\"", end[-1]);)
            end--;
        start += start < end && *start == '"';
        if (count == TABLE_MAX_COLUMNS)
            return 0;
        cells[count++] = (struct span){ start, (size_t)(end - start) };
        at += separator && *at;
    }
    return count;
}

static enum content content_of(struct span cell)
{
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++) {
        const char *at = cell.text, *title = titles[i].title;

        for (; at < cell.text + cell.length; at++, title++) {
            title += *title == ' ' && !strchr(" _", *at);
            if (*title != (*at == '_' ? ' ' : tolower((unsigned char)*at)))
                break;
        }
        if (at == cell.text + cell.length && !*title)
            return titles[i].content;
    }
    return OTHER;
}

static bool read_titles(const char *line, char separator, size_t gap, struct plain_table *table)
{
    struct span cells[TABLE_MAX_COLUMNS];
    struct plain_table found = { split(line, separator, gap, cells), separator, { 0 } };

    for (size_t i = 0; i < found.columns; i++)
        if (!memchr(found.holds, (int)content_of(cells[i]), i))
            found.holds[i] = (unsigned char)content_of(cells[i]);
    if (!memchr(found.holds, RANK, found.columns) || !memchr(found.holds, HOST, found.columns))
        return false;
    *table = found;
    return true;
}

static int64_t whole_number(struct span cell)
{
    size_t digits = strspn(cell.text, DIGITS);
    bool whole =
        digits >= cell.length
        || (cell.text[digits] == '.' && digits + 1 + strspn(cell.text + digits + 1, "0") >= cell.length);

    return cell.length && digits && whole ? number_of(cell) : UNKNOWN;
}

static void read_cell(struct source *source, enum content content, struct span cell, struct statement *out)
{
    int64_t *numbers[] = {
        [RANK] = &out->rank, [THREAD] = &out->thread, [PID] = &out->pid, [CPU] = &out->cpu
    };
    const char *text = content == HOST || content > CPU ? text_of(source, cell) : NULL;
    struct span list = { 0 };

    if (content == HOST)
        out->host = cell.length && whole_number(cell) == UNKNOWN && !strpbrk(text, BLANKS) ? text : NULL;
    else if (content == AFFINITY)
        out->affinity = scan_cpus(text, &list) ? cpus_of(source, list) : NULL;
    else if (content == GPU || content == BUS)
        *(content == GPU ? &out->gpu_numbers : &out->gpu_names) =
            scan_gpus(text, content == BUS, &list) ? gpus_of(source, list) : NULL;
    else if (content != OTHER)
        *numbers[content] = whole_number(cell);
}

enum reading read_plain_table(struct source *source, struct plain_table *table, struct statement *out)
{
    const char *line = source->line, *separator = strpbrk(line, ",;|\t");
    struct span cells[TABLE_MAX_COLUMNS];
    struct statement row = no_statement;

    if (!strpbrk(line, DIGITS)) {
        if ((separator && read_titles(line, *separator, 0, table)) || read_titles(line, 0, 2, table)
            || read_titles(line, 0, 1, table) || (table->columns && !line[strspn(line, BLANKS "-=+|:.,;")]))
            return PASSED_OVER;
    } else if (table->columns) {
        size_t count = split(line, table->separator, 1, cells);

        /* A last cell that is empty does not count. */
        for (size_t i = 0;
             i < count && (count == table->columns || (table->separator && count + 1 == table->columns)); i++)
            read_cell(source, table->holds[i], cells[i], &row);
        if (table->separator && count == table->columns && (row.rank == UNKNOWN || !row.host)) {
            source_doubt(source, source->line_number, "this row is left out, as its %s",
                         row.host ? "rank is no whole number" : "host is no name");
            return PASSED_OVER;
        }
    }
    if (row.rank == UNKNOWN || !row.host) {
        table->columns = 0;
        return NOT_MINE;
    }
    *out = row;
    return STATED;
}
