/* Which module a rank has at which addresses, and had before it unloaded a library. */
#ifndef COLLECTOR_MONITOR_CODE_MAPPINGS_H
#define COLLECTOR_MONITOR_CODE_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

struct member;

struct mapping {
    uint64_t start, end, offset; /* the offset is that of `start` in the file */
    struct node_module *module;  /* NULL for code that the program made itself */
    int64_t after_ns, by_ns;     /* it was mapped at some time between these */
};

/* Start it zeroed. */
struct mappings {
    struct mapping *items; /* executable ones, oldest first */
    size_t count;
    int64_t read_ns, read_before_ns; /* the looks in which /proc was last read */
};

/* Reads /proc/PID/maps, unless that was done in this look. */
void mappings_read(struct member *member);

/* Adds one, unless it is there already. */
void mappings_add(struct mappings *mappings, struct mapping mapping);

/* What held `address` at a time between `from_ns` and `to_ns`. NULL if nothing did, or it may have been
 * either of two. */
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address, int64_t from_ns,
                                    int64_t to_ns);

/* The same for one moment. If it knows of nothing there, it may read the mappings again. */
const struct mapping *mappings_find_or_read(struct member *member, uint64_t address, int64_t at_ns);

#endif
