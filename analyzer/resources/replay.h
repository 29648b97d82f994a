/* The allocation model, run on the recorded hosts. */
#ifndef ANALYZER_RESOURCES_REPLAY_H
#define ANALYZER_RESOURCES_REPLAY_H

#include "analyzer/resources/resources.h"

/* Sets the scenario, the plan, the model's figures and the ranks over their grant, or else no_model.
 * Everything measured must be filled in. */
void replay_model(struct resources *resources, const struct run *run, const struct scenario *requirements);

#endif
