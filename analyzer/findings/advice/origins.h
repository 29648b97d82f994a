/* The variable or option that gave a job its threads, or its binding. */
#ifndef ANALYZER_FINDINGS_ADVICE_ORIGINS_H
#define ANALYZER_FINDINGS_ADVICE_ORIGINS_H

#include "analyzer/findings/rule_context.h"

/* Changes the number of threads where it came from, and says so in the fix if that is the program itself. */
void change_threads(struct rule_context *context, struct finding *finding, struct launch_line *line,
                    const struct layout *layout);

/* Says in the message what put these threads on too few CPUs, if the record shows it. */
void say_origins(struct rule_context *context, struct finding *finding, const struct layout *layout,
                 bool of_ranks);

/* Keeps a BLAS that had one thread from starting more on the layout's wider masks. */
void hold_back_blas(const struct run *run, struct launch_line *line, const struct layout *layout);

#endif
