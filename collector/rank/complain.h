/* The collector's one way to speak: a line on the rank's stderr, with the host's name. */
#ifndef COLLECTOR_RANK_COMPLAIN_H
#define COLLECTOR_RANK_COMPLAIN_H

#include <stdbool.h>

bool is_switched_on(const char *variable); /* set, and not to 0, no, off or false */

/* Notes which file stderr is. If the program later puts a file of its own there, nothing is said. Nor is
 * anything said for a site. */
void complain_prepare(void);

/* It uses no stdio, whose state is the program's, and says at most one line per process. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
