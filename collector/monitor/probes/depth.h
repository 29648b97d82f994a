#ifndef COLLECTOR_MONITOR_PROBES_DEPTH_H
#define COLLECTOR_MONITOR_PROBES_DEPTH_H

struct member;

/* How closely the probes look at a rank. */
enum depth {
    DEPTH_ASKED, /* a thread of the rank is waiting: only what it asks for */
    DEPTH_TICK,  /* up to ten times a second: only what is cheap */
    DEPTH_FULL,  /* for a write, and at the ends of the window and of the rank */
};

#endif
