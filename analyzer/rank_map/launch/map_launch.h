/* How to launch a run again with a rank map: what the map's file must hold, and the line that reads it. */
#ifndef ANALYZER_RANK_MAP_LAUNCH_MAP_LAUNCH_H
#define ANALYZER_RANK_MAP_LAUNCH_MAP_LAUNCH_H

#include "analyzer/rank_map/seats.h"
#include "launchers/common/words.h"

#define MAP_FORMATS "openmpi|srun|hydra|cray"
#define USUAL_MAP_PATH "ranks.map"

/* The one of MAP_FORMATS that the run's own launcher or MPI reads, or NULL. */
const char *map_format_of(const struct run *run);

enum map_file {
    MAP_RANKFILE,     /* "rank 0=+n0 slot=0-3" */
    MAP_HOSTS,        /* "node1", for each rank */
    MAP_MACHINES,     /* "node1:1", likewise */
    MAP_BOUND_BLOCKS, /* "node1:2 binding=user:0,1", for each block of ranks */
    MAP_NODE_NUMBERS, /* "0,1,1,0" */
    MAP_RANK_ORDER,   /* "0,3", for each node */
};

struct map_request {
    const char *format, *path;
    bool in_allocation; /* the file is written inside a scheduler's job */
    bool hosts_given;   /* the user names the hosts */
};

struct map_launch {
    const char *refusal; /* why this launcher cannot be given a map; then the rest is empty */
    enum map_file file;
    bool names_hosts; /* so the file holds for one allocation alone */
    struct seating seating;

    char *line;           /* quoted for a shell */
    bool whole;           /* else the user's own line is unknown, and "..." stands for the rest of it */
    struct words notes;   /* sentences on what the line alone cannot do */
    const char *drawback; /* sentences on why the job may run worse this way, or NULL */
};

/* The run must have every rank. End with map_launch_clear(). */
struct map_launch map_launch_of(const struct run *run, const struct map_request *request);
void map_launch_clear(struct map_launch *launch);

/* The command that writes the map. The caller frees it. */
char *map_command(const struct run *run, const char *format, const char *path);

#endif
