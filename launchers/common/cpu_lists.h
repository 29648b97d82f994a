/* The kernel's CPU lists, such as "0-3,8", as launchers spell them. The caller frees the results. */
#ifndef LAUNCHERS_COMMON_CPU_LISTS_H
#define LAUNCHERS_COMMON_CPU_LISTS_H

#include "launchers/common/words.h"

char *cpus_joined(const char *start, const struct words *lists, char separator); /* "list:0-1:2-3" */
char *cpus_each_named(const struct words *lists);                                /* "0+1,2+3" */
char *cpus_as_masks(const struct words *lists);                                  /* "0x3,0xc" */

#endif
