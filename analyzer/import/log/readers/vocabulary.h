/* The phrases with which programs say where they run. */
#ifndef ANALYZER_IMPORT_LOG_READERS_VOCABULARY_H
#define ANALYZER_IMPORT_LOG_READERS_VOCABULARY_H

#include "analyzer/import/log/readers/values.h"

enum meaning {
    FILLER,
    GREETING,
    RANK,
    PROCESS, /* a rank, unless the line also says "rank" */
    THREAD,
    THREADS, /* a range of them */
    TID,     /* a thread's number, unless the line has a pid: then it is the kernel's id */
    OUT_OF,
    SIZE,
    PID,
    CPU, /* the one that it ran on, unless it is a list */
    THREAD_CPU,
    NODE_NUMBER,
    AFFINITY,
    CPU_SET, /* a list of CPUs, but only after the CPU that it ran on */
    CPUS,    /* a list of them, or their number */
    GPU,
    GPUS, /* likewise */
    BUS,
    HOST,
    PLAIN_HOST, /* could also be part of an ordinary message */
};

struct phrase_match {
    enum meaning meaning;
    struct span value; /* the phrase's last */
    const char *end;   /* NULL if no phrase starts there */
};

struct phrase_match match_phrase(const char *at);

/* A word with no digit in it passes for a host only where the clause ends: not the "the" of "on the grid". */
const char *scan_host(const char *at, bool needs_digit, struct span *value);

#endif
