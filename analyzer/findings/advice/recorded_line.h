#ifndef ANALYZER_FINDINGS_ADVICE_RECORDED_LINE_H
#define ANALYZER_FINDINGS_ADVICE_RECORDED_LINE_H

#include "launchers/launcher.h"
#include "schema/run/run.h"

/* The run's launch line, which is usable only if it was recorded: one that was put together from what
 * the ranks knew would lack the user's wrappers and options. End with line_close(). */
struct launch_line line_open(const struct run *run);

#endif
