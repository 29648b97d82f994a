/* What to ask of the job's scheduler, as words to follow "Ask": "Slurm for `--mem=2G`". The texts last until
 * the rules have run, and are NULL if the job had no scheduler. */
#ifndef ANALYZER_FINDINGS_ADVICE_ASK_H
#define ANALYZER_FINDINGS_ADVICE_ASK_H

#include "analyzer/findings/rule_context.h"
#include "analyzer/resources/request_options.h"

/* These parts of the next request. Also NULL if none is advised, or it has none of them. */
const char *ask_phrase(struct rule_context *context, unsigned parts);
/* The job's ranks as they were, with a CPU for each of this many threads. */
const char *ask_for_threads(struct rule_context *context, size_t threads);

#endif
