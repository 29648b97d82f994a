/* A symbol's name as its programmer wrote it. */
#ifndef COLLECTOR_MONITOR_CODE_PLAIN_NAME_H
#define COLLECTOR_MONITOR_CODE_PLAIN_NAME_H

#include "collector/monitor/code/naming.h"

#include <stdbool.h>

/* Demangled, and without parameters, return type, version or the suffix of a compiler's copy. A procedure of
 * a Fortran module is "module::name". If the symbol `may_be_fortran`, it also loses its last underscore. */
void plain_name(const char *symbol, bool may_be_fortran, char name[MAX_NAME_BYTES]);

#endif
