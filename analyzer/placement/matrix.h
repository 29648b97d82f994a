/* Point-to-point payload by sender and receiver, with neighbouring ranks summed so that it stays small. */
#ifndef ANALYZER_PLACEMENT_MATRIX_H
#define ANALYZER_PLACEMENT_MATRIX_H

#include "schema/run/run.h"

struct matrix {
    size_t side;            /* rows and columns */
    int64_t ranks_per_cell; /* row i holds senders from i * ranks_per_cell on; columns likewise */
    double *bytes;          /* side * side, row by row */
    double largest;         /* of bytes */
};

/* At most max_side rows. NULL if the run lists no traffic. */
struct matrix *matrix_compute(const struct run *run, size_t max_side);
void matrix_free(struct matrix *matrix); /* NULL is fine */

#endif
