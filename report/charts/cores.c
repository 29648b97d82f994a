/* A node's sockets, NUMA domains and cores, drawn in text with the ranks on them. */
#include "report/charts/cores.h"

#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "report/formats/terminal.h"
#include "report/sections/machine/devices.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_RANK_CELL 9

enum { ROW_CORE, ROW_CPUS, ROW_RANKS, ROW_BUSY, ROW_COUNT };

/* One core's column of the drawing. */
struct column {
    const struct cpu *first;
    char *cells[ROW_COUNT];
    enum style style;
    size_t width;
};

/* "3" for a rank, "3.1" for one of its threads, "3(4)" for four of them; "0-3" or "64 ranks" for several. */
static char *seat_cell(const struct run *run, const struct binding *binding, const struct seat *seat)
{
    const struct occupant *only = seat->occupants;
    const char *mark = seat->crowded ? "!" : "";
    char *ranks = seat_ranks(run, seat, RANKLIST_SHORT), *cell;

    if (!*ranks || strlen(ranks) > LONGEST_RANK_CELL)
        cell = must_format("%s%s", as_count(seat->rank_count, "rank").text, mark);
    else if (seat->thread_count > seat->rank_count)
        cell = must_format("%s(%zu)%s", ranks, seat->thread_count, mark);
    else if (seat->occupant_count == 1 && (only->thread || binding->widths[only->process] > 1))
        cell = must_format("%s.%" PRIu32 "%s", ranks, only->thread, mark);
    else
        cell = must_format("%s%s", ranks, mark);
    free(ranks);
    return cell;
}

static void append(char **cell, const char *separator, const char *text)
{
    char *before = *cell;

    *cell = must_format("%s%s%s", before ? before : "", before ? separator : "", text);
    free(before);
}

/* Takes the hardware threads of one core from `*at` on. */
static struct column core_column(const struct node_binding *node, char *const *seat_cells, size_t *at)
{
    struct column column = { .first = &node->hardware->cpus[*at], .style = STYLE_DIM };
    const char *last = NULL;
    double busy = 0;

    do {
        const struct cpu_binding *cpu = &node->cpus[*at];
        const char *who = cpu->seat != UNKNOWN ? seat_cells[cpu->seat] : cpu->use == CPU_IDLE ? "." : "x";

        append(&column.cells[ROW_CPUS], "|", as_integer(node->hardware->cpus[*at].cpu).text);
        if (!last || who != last)
            append(&column.cells[ROW_RANKS], "|", who);
        last = who;
        busy += cpu->busy;
        if (cpu->seat != UNKNOWN && column.style != STYLE_CRITICAL)
            column.style = cpu->use == CPU_SHARED ? STYLE_CRITICAL : STYLE_PLAIN;
    } while (++*at < node->hardware->cpu_count && node->hardware->cpus[*at].core == column.first->core);
    append(&column.cells[ROW_CORE], "", as_integer(column.first->core).text);
    append(&column.cells[ROW_BUSY], "", column.style == STYLE_DIM ? "" : as_percent(busy).text);
    for (int row = 0; row < ROW_COUNT; row++)
        if (strlen(column.cells[row]) > column.width)
            column.width = strlen(column.cells[row]);
    return column;
}

static void put_columns(FILE *out, const struct column *columns, size_t count, size_t width)
{
    static const char *const titles[] = { "Core", "CPUs", "Ranks", "Busy" };

    for (int row = 0; row < ROW_COUNT; row++) {
        size_t filled = count;

        while (filled && !*columns[filled - 1].cells[row])
            filled--;
        if (!filled)
            continue;
        text_styled(out, STYLE_DIM, "      %-5s", titles[row]);
        for (size_t i = 0; i < filled; i++)
            text_styled(out, row < ROW_RANKS ? STYLE_DIM : columns[i].style, "%*s", (int)width,
                        columns[i].cells[row]);
        fputc('\n', out);
    }
}

static bool same_domain(const struct cpu *a, const struct cpu *b)
{
    return a->socket == b->socket && a->numa == b->numa;
}

static void put_domains(FILE *out, const struct run *run, const struct node *node,
                        const struct column *columns, size_t count)
{
    size_t width = 0, room = text_columns(out), lead = strlen("      Ranks");

    for (size_t i = 0; i < count; i++)
        width = columns[i].width + 2 > width ? columns[i].width + 2 : width;
    for (size_t first = 0, end; first < count; first = end) {
        if (!first || !same_domain(columns[first - 1].first, columns[first].first))
            text_line(out, "    Socket %" PRId64 ", NUMA domain %" PRId64, columns[first].first->socket,
                      columns[first].first->numa);
        end = first + 1;
        while (end < count && lead + (end - first + 1) * width <= room
               && same_domain(columns[first].first, columns[end].first))
            end++;
        put_columns(out, columns + first, end - first, width);
        if (end == count || columns[end].first->numa != columns[first].first->numa)
            draw_devices(out, run, node, columns[first].first->numa);
    }
    draw_devices(out, run, node, UNKNOWN);
}

void draw_cores(FILE *out, const struct run *run, const struct binding *binding,
                const struct node_binding *node)
{
    struct column *columns = must_calloc(node->hardware->cpu_count, sizeof *columns);
    char **seat_cells = must_calloc(node->seat_count, sizeof *seat_cells);
    size_t count = 0;

    for (size_t i = 0; i < node->seat_count; i++)
        seat_cells[i] = seat_cell(run, binding, &node->seats[i]);
    for (size_t at = 0; at < node->hardware->cpu_count;)
        columns[count++] = core_column(node, seat_cells, &at);
    put_domains(out, run, &run->nodes[node - binding->nodes], columns, count);
    for (size_t i = 0; i < count * ROW_COUNT; i++)
        free(columns[i / ROW_COUNT].cells[i % ROW_COUNT]);
    for (size_t i = 0; i < node->seat_count; i++)
        free(seat_cells[i]);
    free(columns);
    free(seat_cells);
}
