/* The hosts of the job in which a rank map is to be used. */
#ifndef ANALYZER_RANK_MAP_LAUNCH_HOSTS_H
#define ANALYZER_RANK_MAP_LAUNCH_HOSTS_H

#include "base/error.h"
#include "launchers/common/words.h"

/* Adds the first `most` hosts of a list such as "login1,nid[001-004,009]". `origin` is for the message. */
int hosts_of_list(struct words *hosts, const char *list, size_t most, const char *origin, struct error *err);

/* Whether this process is in an allocation of Slurm, PBS or LSF; and the same for its hosts, if so. */
bool hosts_are_allocated(void);
int hosts_of_allocation(struct words *hosts, size_t most, struct error *err);

/* Whether every launcher would read the text as one host. */
bool is_host_name(const char *text);

#endif
