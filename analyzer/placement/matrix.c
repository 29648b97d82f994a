#include "analyzer/placement/matrix.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* How many ranks the matrix must span; 0 if there is no traffic. */
static int64_t ranks_spanned(const struct run *run)
{
    int64_t ranks = run->world_size;
    bool any = false;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (p->rank >= ranks)
            ranks = p->rank + 1;
        for (size_t i = 0; p->rank != UNKNOWN && i < p->traffic_count; i++) {
            any = true;
            if (p->traffic[i].to_rank >= ranks)
                ranks = p->traffic[i].to_rank + 1;
        }
    }
    return any ? ranks : 0;
}

static void add_row(struct matrix *matrix, const struct process *p)
{
    double *row = matrix->bytes + (size_t)(p->rank / matrix->ranks_per_cell) * matrix->side;

    for (const struct traffic *sent = p->traffic; sent < p->traffic + p->traffic_count; sent++) {
        if (sent->to_rank == UNKNOWN || sent->bytes == UNKNOWN)
            continue;
        double *cell = &row[sent->to_rank / matrix->ranks_per_cell];

        *cell += (double)sent->bytes;
        matrix->largest = fmax(matrix->largest, *cell);
    }
}

struct matrix *matrix_compute(const struct run *run, size_t max_side)
{
    int64_t ranks = ranks_spanned(run);

    if (ranks <= 0)
        return NULL;
    struct matrix *matrix = must_calloc(1, sizeof *matrix);

    matrix->ranks_per_cell = (ranks - 1) / (int64_t)max_side + 1;
    matrix->side = (size_t)((ranks - 1) / matrix->ranks_per_cell + 1);
    matrix->bytes = must_calloc(matrix->side * matrix->side, sizeof *matrix->bytes);
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].rank != UNKNOWN)
            add_row(matrix, &run->processes[i]);
    return matrix;
}

void matrix_free(struct matrix *matrix)
{
    if (matrix)
        free(matrix->bytes);
    free(matrix);
}
