/* SQLite on a file that we have opened ourselves, or on a buffer. It takes no lock and keeps no journal:
 * a file is complete before it gets its name, and cluster file systems often have no locks. */
#ifndef SCHEMA_FILE_STORAGE_H
#define SCHEMA_FILE_STORAGE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

/* It must not move while it is open. */
struct storage {
    sqlite3_vfs vfs;
    char vfs_name[32];
    sqlite3 *db;
    int fd; /* -1 selects the buffer */
    char *bytes;
    size_t size;
    int cause; /* errno of the last read, write or allocation that failed */
};

/* `access` is SQLITE_OPEN_READONLY or SQLITE_OPEN_READWRITE. Close the storage even if this fails. */
bool storage_open(struct storage *storage, int fd, int access);
void storage_close(struct storage *storage); /* leaves the descriptor open */

/* Why the last use of `db` failed. */
const char *storage_failure(const struct storage *storage);

#endif
