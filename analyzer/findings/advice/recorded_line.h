#ifndef ANALYZER_FINDINGS_ADVICE_RECORDED_LINE_H
#define ANALYZER_FINDINGS_ADVICE_RECORDED_LINE_H

#include "launchers/launcher.h"
#include "schema/run/run.h"

/* The run's launch line, as recorded or else rebuilt. End with line_close(). */
struct launch_line line_open(const struct run *run);

#endif
