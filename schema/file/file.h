/* One SQLite file, whether a whole run or a part. store.h is the way in for commands. */
#ifndef SCHEMA_FILE_FILE_H
#define SCHEMA_FILE_FILE_H

#include "schema/run/columns.h"
#include "schema/store.h"

#include <time.h>

#define RUN_APPLICATION_ID 0x524B5350 /* "RKSP" */

/* Tells a file from one that takes its name later. Renaming the file does not change it. */
struct stamp {
    int64_t inode, size, modified_at, owner;
    int64_t commits; /* grows with each part that one writer makes, however coarse the file's times are */
    int64_t format, page_size, usable_size;
    int64_t has_log; /* 1 if somebody has turned on SQLite's write-ahead log */
};

/* Opens the file and checks its header. Returns the descriptor, or -1 with the reason and errno set. */
int file_open(const char *path, struct stamp *stamp, struct error *err);

/* Returns -1, with the reason, if a change by SQLite is not yet in the file, or only half. */
int file_check_settled(const char *path, const struct stamp *stamp, struct error *err);

/* Reads only the header. Returns the format version, or -1 with the reason and errno set. */
int file_version(const char *path, struct error *err);

/* Whether `path` still leads to the file that had this stamp. FILE_UNREADABLE comes with errno. */
enum sameness { FILE_SAME, FILE_OTHER, FILE_UNREADABLE };
enum sameness file_compare(const char *path, const struct stamp *stamp);

/* The result is indexed and checked. On failure: NULL, and errno is EINVAL if the content is at fault. */
struct run *file_read(const char *path, bool with_xml, struct error *err);

/* Flags beside those of store.h. */
enum {
    RUN_FOR_MERGE = 1 << 8,  /* a large run holds little but its processes, and is only fit to be written */
    RUN_FILE_STAYS = 1 << 9, /* nobody will replace the file, so it can be opened again by name */
};

/* Lets the parts of a run share their texts and buffers. Those runs are for one thread, and for those of its
 * parallel_run(). */
struct library *library_new(void);             /* NULL when memory runs out */
void library_release(struct library *library); /* its runs keep it alive; NULL is fine */

/* As file_read(), with RUN_ flags. `library` may be NULL. */
struct run *file_read_as(const char *path, unsigned flags, struct library *library, struct stamp *stamp,
                         struct error *err);

/* table_renumber(), also for the rows that were left in the file. Call it once per table, on a run that is
 * not yet joined. False when memory runs out. */
bool run_renumber(struct run *run, enum table_id indexed, const int64_t *numbers);

/* Reads a run of any size in little memory. A slice has all of the launch's tables, and the next processes
 * with only their threads and calls. Its nodes list only those processes. It is freed after the visit. */
int file_read_slices(const char *path, size_t most_processes, void (*visit)(struct run *slice, void *context),
                     void *context, struct stamp *stamp, struct error *err);

/* Whether the file is a run with this launch id. It reads nothing else. */
bool file_has_launch(const char *path, const char *launch);

/* Fills an open, empty file, without syncing it. `path` is for the message. */
int file_write(const struct run *run, int fd, const char *path, struct error *err);

int64_t file_time_ns(struct timespec time);

/* An in-memory database that turns runs into the bytes of parts, without parsing the schema each time. */
struct image;
struct image *image_new(struct error *err);
void image_free(struct image *image); /* NULL is fine */
/* The bytes are borrowed until the next call. On failure: NULL. */
const void *image_of(struct image *image, const struct run *run, size_t *size, struct error *err);

/* Refuses an indexed run whose figures contradict each other. Returns the reason, or NULL. */
const char *run_check(const struct run *run);
/* Its checks of single rows, for those that are left in the file. */
const char *check_thread(const struct thread *t, const struct process *p);
const char *check_traffic(const struct traffic *traffic, int64_t world_size);
const char *check_profile(const struct profile *profile, size_t place_count);

#endif
