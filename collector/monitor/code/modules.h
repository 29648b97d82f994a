/* The executables and libraries in which the node's ranks have code. Any thread may call these. */
#ifndef COLLECTOR_MONITOR_CODE_MODULES_H
#define COLLECTOR_MONITOR_CODE_MODULES_H

#include "collector/monitor/code/module_file.h"
#include "schema/run/run.h"

enum { MAX_MODULES = 4096 };

/* It is never freed. */
struct node_module {
    size_t number;
    uint64_t device, inode; /* as the kernel lists them with a mapping */
    const char *path;
    struct module_contents *contents; /* NULL until module_open() */
};

/* It does not change once it is made. */
struct module_contents {
    struct module row;
    struct module_file file; /* `fd` is -1 if it cannot be read, and otherwise outlasts the file's name */
};

/* NULL if there are too many. It does not touch the file. */
struct node_module *module_find(const char *path, uint64_t device, uint64_t inode);

/* Reads the file if that is still to do. `process` is /proc/PID of a rank that has mapped it. NULL when
 * memory runs out. */
const struct module_contents *module_open(struct node_module *module, int process);

#endif
