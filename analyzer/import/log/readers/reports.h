/* Reads what launchers, MPI libraries and acheck print. Each has a fixed form, and some span several lines.
 */
#ifndef ANALYZER_IMPORT_LOG_READERS_REPORTS_H
#define ANALYZER_IMPORT_LOG_READERS_REPORTS_H

#include "analyzer/import/log/statement.h"
#include "analyzer/import/source.h"

enum reading {
    NOT_MINE,
    PASSED_OVER, /* a line of such a report that places no rank */
    STATED,      /* `out` is filled */
};

/* Open MPI's --report-bindings and --display-map. The map names a host, which `map_host` keeps, before its
 * ranks. */
enum reading read_open_mpi(struct source *source, const char **map_host, struct statement *out);
/* srun's --cpu-bind=verbose, and Cray MPICH's MPICH_CPUMASK_DISPLAY. */
enum reading read_masks(struct source *source, struct statement *out);

/* What I_MPI_DEBUG=4 prints. Starts zeroed; free `cpus` at the end. */
struct intel_table {
    bool has_pids;        /* the last titles were those of the table of ranks */
    char *cpus;           /* the list so far, while the next line may continue it */
    struct statement row; /* whose that is */
};
/* A long row is stated again with each line that continues it: then `*replaces` is set. */
enum reading read_intel_mpi(struct source *source, struct intel_table *table, struct statement *out,
                            bool *replaces);

/* What `acheck -v` prints. Starts zeroed. */
struct acheck_table {
    size_t host_end, rank_end, thread_end; /* columns; 0 outside the table */
    size_t bus_start, cpu_end;             /* 0 if it lacks that one */
    struct statement above;                /* a row leaves out the host and rank that it shares with that */
};
enum reading read_acheck(struct source *source, struct acheck_table *table, struct statement *out);

/* Any other table whose titles name a rank and a host. Starts zeroed. */
enum { TABLE_MAX_COLUMNS = 32 };
struct plain_table {
    size_t columns; /* 0 outside a table */
    char separator; /* or 0 for blanks */
    unsigned char holds[TABLE_MAX_COLUMNS];
};
enum reading read_plain_table(struct source *source, struct plain_table *table, struct statement *out);

#endif
