/* What Slurm granted the job on this node, from its environment. */
#ifndef COLLECTOR_MONITOR_HOST_SLURM_H
#define COLLECTOR_MONITOR_HOST_SLURM_H

#include "schema/run/run.h"

/* Sets the node's scheduler_ columns, where they can be told. */
void slurm_describe(struct node *node, const char *host);

int64_t slurm_node_count(void); /* or UNKNOWN */

/* Sets deadline_at and time_limit_ns, where they can be told. Slurm tells the ranks since 23.02. For an
 * older one, with `may_ask`, this runs squeue, which takes up to two seconds. */
void slurm_read_deadline(struct run *run, bool may_ask);

/* srun outside salloc or sbatch does not tell its ranks their memory. If the first says that it is worth it,
 * the second asks squeue, and sets scheduler_memory_bytes. */
bool slurm_lacks_memory(const struct node *node);
void slurm_ask_memory(struct node *node);

#endif
