/* Advice on size: what the grant could have held, and what to ask for next time. */
#ifndef ANALYZER_RESOURCES_REQUEST_H
#define ANALYZER_RESOURCES_REQUEST_H

#include "analyzer/resources/resources.h"

/* Sets the ranks that would fit and the request, or else no_request. Everything measured must be filled in.
 */
void advise_request(struct resources *resources, const struct run *run);

/* Whether its ranks used GPUs, or may have. Advice then keeps the number of ranks per GPU. */
bool job_has_gpus(const struct resources *resources);

#endif
