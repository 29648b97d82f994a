/* One SQLite file, whether a whole run or a part. store.h is the way in for commands. */
#ifndef SCHEMA_FILE_FILE_H
#define SCHEMA_FILE_FILE_H

#include "base/error.h"
#include "schema/run/run.h"

#include <time.h>

#define RUN_APPLICATION_ID 0x524B5350 /* "RKSP" */

/* Tells a file from one that takes its name later. Renaming the file does not change it. */
struct stamp {
    int64_t inode, size, modified_at, owner;
    int64_t commits; /* grows with each part that one writer makes, however coarse the file's times are */
    int64_t format;
};

/* Opens the file and checks its header. Returns the descriptor, or -1 with the reason and errno set. */
int file_open(const char *path, struct stamp *stamp, struct error *err);

/* Reads only the header. Returns the format version, or -1 with the reason and errno set. */
int file_version(const char *path, struct error *err);

/* Whether `path` still leads to the file that had this stamp. FILE_UNREADABLE comes with errno. */
enum sameness { FILE_SAME, FILE_OTHER, FILE_UNREADABLE };
enum sameness file_compare(const char *path, const struct stamp *stamp);

/* The result is indexed and checked. On failure: NULL, and errno is EINVAL if the content is at fault. */
struct run *file_read(const char *path, bool with_xml, struct error *err);
struct run *file_read_stamped(const char *path, bool with_xml, struct stamp *stamp, struct error *err);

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

#endif
