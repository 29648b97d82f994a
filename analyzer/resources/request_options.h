/* A request in the words of Slurm, PBS, Torque or LSF. */
#ifndef ANALYZER_RESOURCES_REQUEST_OPTIONS_H
#define ANALYZER_RESOURCES_REQUEST_OPTIONS_H

#include "analyzer/resources/resources.h"
#include "launchers/common/words.h"

enum request_part { ASK_NODES = 1, ASK_CPUS = 2, ASK_GPUS = 4, ASK_MEMORY = 8, ASK_TIME = 16, ASK_ALL = 31 };

struct scheduler {
    const char *id, *name; /* "slurm" and "Slurm" */
    const char *directive; /* starts a line of a job script */
    const char *exclusive; /* the option that asks for whole nodes */
    /* Adds the options for these parts, each as one item. One option may hold other parts too. */
    void (*spell)(struct words *options, const struct request *request, const struct run *run,
                  unsigned parts);
};

const struct scheduler *scheduler_of(const struct run *run); /* or NULL */

/* The caller frees these. Each is NULL without a scheduler, or if there is nothing to ask. */
char *request_options(const struct request *request, const struct run *run, unsigned parts); /* "--mem=2G" */
char *request_directives(const struct request *request, const struct run *run); /* "#SBATCH --nodes=2\n..." */

#endif
