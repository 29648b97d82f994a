/* Rows that stay in their file, and are decoded again when they are asked for. */
#ifndef SCHEMA_FILE_READ_STORED_H
#define SCHEMA_FILE_READ_STORED_H

#include "base/parallel.h"
#include "schema/file/file.h"
#include "schema/file/read/decode.h"

/* What the files that are read together share. It lasts until the last of their runs is freed. */
struct library {
    size_t users, open_files;
    struct keeper keeper;
    const struct stored *opened; /* the one part that is open for now, as `fd` */
    int fd;
    struct fetcher *fetchers[MOST_THREADS][TABLE_COUNT];
};

/* One file. It lies in the library, so that no fetcher takes a later one for it. */
struct stored {
    struct library *library;
    const char *path;
    struct stamp stamp;
    struct pages pages; /* its fd is -1 if the file is opened again by name */
    int64_t world_size;
    size_t counts[TABLE_COUNT];
    bool is_renumbered;
    const int64_t *numbers[TABLE_COUNT]; /* what table_renumber() was given */
    struct stored_table {
        struct layout layout;
        uint32_t *first;     /* by owning row: the number of its first row. There is one more, for the end. */
    } * tables[TABLE_COUNT]; /* NULL if held; held processes have one, without `first` */
};

/* Makes the run a user of the library. False when memory runs out. */
bool library_lend(struct library *library, struct run *run);

/* Returns the reason to refuse a row that run_check() will not see, or NULL. `owner` may be NULL. */
const char *stored_check(const struct stored *stored, enum table_id id, const void *row,
                         const struct process *owner);

/* These return NULL on failure, and stored_failure() then gives the thread the reason. It is
 * empty until one has failed. */
const char *stored_failure(void);

/* Gives the keeper `count` rows from row number `first` on, with the rows that they own and that were left. A
 * process's series are left out. */
void *stored_decode(const struct stored *stored, enum table_id id, size_t first, size_t count,
                    struct keeper *keeper);
/* The rows that row number `owner` has in that table. They last until the next call for that table. */
const void *stored_rows(const struct stored *stored, enum table_id id, size_t owner);
/* The values of one of the process's series. They last until the next call. */
const uint32_t *stored_series(const struct process *p, const struct series *series);

/* For slices: opens the file with its processes, threads and calls left in it, and the rest of the processes'
 * tables skipped. */
struct run *file_read_outline(const char *path, struct stamp *stamp, struct error *err);

#endif
