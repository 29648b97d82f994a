/* What the heat map, the traffic matrix and the memory chart draw. */
#include "report/charts/charts.h"
#include "analyzer/balance/bands.h"
#include "analyzer/phases/phases.h"
#include "analyzer/placement/matrix.h"
#include "analyzer/status/memory_trend.h"
#include "report/exports/folded.h"
#include "report/sections/machine/devices.h"
#include "report/sections/time/account.h"

#include <math.h>

enum { MOST_BANDS = 8192, MATRIX_SIDE = 128 };

/* These keep the page of a 100,000-rank run under 15 MB. Every rank and node has a row besides, and from
 * CROWDING_NODES on the nodes' rows take some of the room. */
enum { PROCESS_ROWS = 240000, NODE_ROWS = 160000, CROWDING_NODES = 20000 };

static void put_band(struct json *json, const struct analysis *analysis, size_t first, size_t count)
{
    int64_t percent[TIMELINE_STEPS];

    band_useful_percent(analysis->run, analysis->balance, first, count, percent);
    for (size_t step = 0; step < analysis->balance->timeline.step_count; step++)
        json_int(json, NULL, percent[step]);
}

static void put_timeline(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    size_t count = analysis->run->process_count, band = (count + MOST_BANDS - 1) / MOST_BANDS;

    json_object(json, "timeline");
    json_seconds(json, "step_s", analysis->balance->timeline.step_ns);
    json_count(json, "steps", analysis->balance->timeline.step_count);
    json_count(json, "band", band);
    json_array(json, "phase_starts_s");
    for (size_t i = 1; i < analysis->phases->count; i++)
        json_seconds(json, NULL, analysis->phases->items[i].from_ns);
    json_close(json);
    json_array(json, "useful_percent");
    for (size_t first = 0; first < count; first += band)
        put_band(json, analysis, first, band);
    json_close(json);
    json_array(json, "own_percent");
    for (size_t i = 0; band > 1 && i < count; i++)
        if (excerpt->processes[i])
            put_band(json, analysis, i, 1);
    json_close(json);
    json_close(json);
}

static void put_matrix(struct json *json, const struct matrix *matrix)
{
    json_object(json, "matrix");
    json_count(json, "side", matrix->side);
    json_int(json, "ranks_per_cell", matrix->ranks_per_cell);
    json_number(json, "largest_bytes", matrix->largest);
    json_array(json, "bytes");
    for (size_t i = 0; i < matrix->side * matrix->side; i++)
        json_number(json, NULL, matrix->bytes[i]);
    json_close(json);
    json_close(json);
}

static void put_memory_curve(struct json *json, const struct run *run, size_t node)
{
    struct memory_series series = node_memory_series(run, &run->nodes[node]);

    if (!series.count)
        return;
    json_object(json, NULL);
    json_count(json, "node", node);
    json_seconds(json, "step_s", series.step_ns);
    json_array(json, "kib");
    for (size_t step = 0; step < series.count; step++)
        json_int(json, NULL, llround(series.bytes[step] / 1024));
    json_close(json);
    json_close(json);
}

struct excerpt *charts_excerpt(const struct analysis *analysis)
{
    size_t divisor = 1 + analysis->run->node_count / CROWDING_NODES;

    return excerpt_compute(analysis, PROCESS_ROWS / divisor, NODE_ROWS / divisor);
}

void charts_of_run(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    const struct balance *balance = analysis->balance;
    struct matrix *matrix = matrix_compute(analysis->run, MATRIX_SIDE);

    json_int(json, "ranks", analysis->tree->ranks);
    put_time_chart(json, analysis);
    /* Under any other basis the mean covers less time than the ranks' bars. */
    json_seconds(json, "mean_useful_s",
                 balance->basis == BASIS_WHOLE_RUN ? balance->mean_useful_ns : UNKNOWN);
    charts_of_processes(json, analysis, excerpt);
    charts_of_nodes(json, analysis, excerpt);
    charts_of_devices(json, analysis, excerpt);
    charts_of_stacks(json, analysis);
    if (analysis->balance->timeline.step_count)
        put_timeline(json, analysis, excerpt);
    if (matrix && matrix->largest > 0)
        put_matrix(json, matrix);
    matrix_free(matrix);
    json_count(json, "tightest_node", analysis->status->tightest_node);
    json_array(json, "memory");
    for (size_t i = 0; i < analysis->run->node_count; i++)
        if (excerpt->nodes[i])
            put_memory_curve(json, analysis->run, i);
    json_close(json);
}
