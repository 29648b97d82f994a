#ifndef ANALYZER_FINDINGS_RULES_DEVICES_GPU_SHARED_H
#define ANALYZER_FINDINGS_RULES_DEVICES_GPU_SHARED_H

#include "analyzer/findings/rule_context.h"

/* Says how to spread piled ranks over the GPUs, with a launch line if one can do it. */
void advise_spreading_gpus(struct rule_context *context, struct finding *finding);

#endif
