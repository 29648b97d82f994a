/* A short, plain note to the owner of a job: what was lost, why, and the fix. */
#ifndef REPORT_SUMMARY_NOTE_H
#define REPORT_SUMMARY_NOTE_H

#include "analyzer/summary/rows.h"

/* `job` is a row of one job. NULL if there is nothing to tell. Its only control characters are the newlines
 * that end its lines. The caller frees it. */
char *note_on(const struct row *job);

/* The command that opens a run from any directory. The caller frees it. */
char *report_command_for(const struct digest *run);

#endif
