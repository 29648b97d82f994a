/* One SQLite file, whether a whole run or a part. store.h is the way in for commands. */
#ifndef SCHEMA_FILE_FILE_H
#define SCHEMA_FILE_FILE_H

#include "base/error.h"
#include "schema/run/run.h"

#define RUN_APPLICATION_ID 0x524B5350 /* "RKSP" */

/* Reads only the header. Returns the format version, or -1 with the reason and errno set. */
int file_version(const char *path, struct error *err);

/* The result is indexed and checked. On failure: NULL, and errno is ENOENT only if the file is missing. */
struct run *file_read(const char *path, bool with_xml, struct error *err);

/* Fills the existing empty file `path`, with no journal, lock or sync. */
int file_write(const struct run *run, const char *path, struct error *err);

/* An in-memory database that turns runs into the bytes of parts, without parsing the schema each time. */
struct image;
struct image *image_new(struct error *err);
void image_free(struct image *image); /* NULL is fine */
/* The bytes are borrowed until the next call. On failure: NULL. */
const void *image_of(struct image *image, const struct run *run, size_t *size, struct error *err);

/* Refuses an indexed run whose figures contradict each other. Returns the reason, or NULL. */
const char *run_check(const struct run *run);

#endif
