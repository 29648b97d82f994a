/* A line on the terminal that tells what a slow command is doing. It is off unless a thread turns it on, and
 * only that thread's calls show. A command that takes under half a second shows nothing. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdio.h>

void progress_start(void); /* does nothing unless standard error is a terminal that is ours to write on */
/* "reading the parts: 40%", or with a `total` of 0, "writing rows: 120000". It reads the clock, so a loop
 * calls it every so often. */
void progress_show(const char *doing, size_t done, size_t total);
void progress_clear(void); /* before other output */

/* Counts the rows that go to a stream. Only a file gets the line, as a pipe may lead to the terminal. */
struct row_progress {
    bool shows;
    size_t rows;
};
struct row_progress progress_of_rows(FILE *out);
void progress_row(struct row_progress *progress);

#endif
