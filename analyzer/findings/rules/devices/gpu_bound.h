/* A job cannot end sooner than its GPUs' work, whatever its CPUs and MPI do meanwhile. */
#ifndef ANALYZER_FINDINGS_RULES_DEVICES_GPU_BOUND_H
#define ANALYZER_FINDINGS_RULES_DEVICES_GPU_BOUND_H

#include "analyzer/findings/rule_context.h"

/* The largest share of the run that the fix of that row's finding can save, or NAN. */
double gpu_bound_saving(const struct rule_context *context, size_t row);

/* Says why, if the finding's cost was cut to that. */
void say_gpu_bound(const struct rule_context *context, struct finding *finding);

#endif
