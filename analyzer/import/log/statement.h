/* What one line of a job's output says of a rank. */
#ifndef ANALYZER_IMPORT_LOG_STATEMENT_H
#define ANALYZER_IMPORT_LOG_STATEMENT_H

#include "schema/run/run.h"

/* Who said it. Where several describe a rank, the earlier is believed. */
enum voice {
    VOICE_PROGRAM, /* it greets, or gives a size, a thread or CPUs */
    VOICE_OPEN_MPI,
    VOICE_OPEN_MPI_MAP,
    VOICE_INTEL_MPI,
    VOICE_CRAY,
    VOICE_SRUN,
    VOICE_HOSTLESS, /* CPUs or GPUs of a rank whose host is on another line */
    VOICE_BARE,     /* only a rank and a host, which ordinary messages can look like */
};

/* Numbers that it does not give are UNKNOWN, and one too long to hold is INT64_MAX. Texts are NULL, or come
 * from source_text(), so that equal ones have the same address. */
struct statement {
    int64_t rank, size, pid;
    int64_t thread, last_thread; /* the second if it speaks of a range of threads */
    int64_t cpu;                 /* the one that it was running on */
    int64_t node_number;         /* xthi can number the nodes, and name them in lines of their own */
    const char *host;
    const char *affinity;    /* the kernel's numbers, as in "0-3,8" */
    const char *bound_to;    /* the launcher's own numbers, in words */
    const char *gpu_numbers; /* "0,1": as the rank or its variables count them */
    const char *gpu_names;   /* "c1,c6": PCI addresses, a part of each, or UUIDs */
    size_t line;
    enum voice voice;
    bool maybe_pid;  /* it was called a process, and is too large to be a likely rank */
    bool open_ended; /* the line stops right at the end of a value */
};

extern const struct statement no_statement;

#endif
