/* The least that a VFS must do (sqlite.org/vfs.html). */
#include "schema/file/storage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct handle {
    sqlite3_file file;
    struct storage *storage;
};

static struct storage *storage_of(sqlite3_file *file)
{
    return ((struct handle *)file)->storage;
}

static int fail(struct storage *storage)
{
    storage->cause = errno;
    return SQLITE_IOERR;
}

static int on_read(sqlite3_file *file, void *into, int amount, sqlite3_int64 offset)
{
    struct storage *storage = storage_of(file);
    size_t size = (size_t)amount, at = (size_t)offset;
    ssize_t got = 0;

    if (storage->fd >= 0 && (got = pread(storage->fd, into, size, offset)) < 0)
        return fail(storage);
    if (storage->fd < 0 && at + size <= storage->size) {
        memcpy(into, storage->bytes + at, size);
        got = amount;
    }
    memset((char *)into + got, 0, size - (size_t)got);
    return got == amount ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int on_write(sqlite3_file *file, const void *from, int amount, sqlite3_int64 offset)
{
    struct storage *storage = storage_of(file);
    size_t size = (size_t)amount, at = (size_t)offset;

    if (storage->fd >= 0) {
        for (ssize_t done = 0, more; done < amount; done += more)
            if ((more = pwrite(storage->fd, (const char *)from + done, size - (size_t)done, offset + done))
                <= 0)
                return fail(storage);
        return SQLITE_OK;
    }
    if (at + size > storage->size) {
        char *bytes = realloc(storage->bytes, at + size);
        if (!bytes)
            return fail(storage);
        memset(bytes + storage->size, 0, at + size - storage->size);
        storage->bytes = bytes;
        storage->size = at + size;
    }
    memcpy(storage->bytes + at, from, size);
    return SQLITE_OK;
}

static int on_size(sqlite3_file *file, sqlite3_int64 *size)
{
    struct storage *storage = storage_of(file);
    struct stat status = { .st_size = (off_t)storage->size };

    if (storage->fd >= 0 && fstat(storage->fd, &status) < 0)
        return fail(storage);
    *size = status.st_size;
    return SQLITE_OK;
}

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
static int ignore(sqlite3_file *file) { return 0; }
static int ignore_level(sqlite3_file *file, int level) { return SQLITE_OK; }
static int ignore_truncate(sqlite3_file *file, sqlite3_int64 size) { return SQLITE_OK; }
static int no_control(sqlite3_file *file, int request, void *argument) { return SQLITE_NOTFOUND; }
static int no_lock(sqlite3_file *file, int *locked) { return *locked = 0; }
static int no_journal(sqlite3_vfs *vfs, const char *name, int flags, int *found) { return *found = 0; }
static int no_delete(sqlite3_vfs *vfs, const char *name, int sync) { return SQLITE_OK; }
/* clang-format on */

static int on_path(sqlite3_vfs *vfs, const char *name, int size, char *path)
{
    snprintf(path, (size_t)size, "%s", name);
    return SQLITE_OK;
}

static int on_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = { .iVersion = 1,
                                                .xRead = on_read,
                                                .xWrite = on_write,
                                                .xFileSize = on_size,
                                                .xClose = ignore,
                                                .xTruncate = ignore_truncate,
                                                .xSync = ignore_level,
                                                .xLock = ignore_level,
                                                .xUnlock = ignore_level,
                                                .xCheckReservedLock = no_lock,
                                                .xFileControl = no_control,
                                                .xSectorSize = ignore,
                                                .xDeviceCharacteristics = ignore };
    bool is_database = flags & SQLITE_OPEN_MAIN_DB;

    *(struct handle *)file = (struct handle){ { is_database ? &methods : NULL }, vfs->pAppData };
    if (granted)
        *granted = flags;
    return is_database ? SQLITE_OK : SQLITE_CANTOPEN;
}
#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters) */

bool storage_open(struct storage *storage, int fd, int access)
{
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);

    *storage = (struct storage){ .fd = fd };
    if (!usual)
        return false;
    snprintf(storage->vfs_name, sizeof storage->vfs_name, "%p", (void *)storage);
    storage->vfs = (sqlite3_vfs){ .iVersion = 1,
                                  .szOsFile = sizeof(struct handle),
                                  .mxPathname = 16,
                                  .zName = storage->vfs_name,
                                  .pAppData = storage,
                                  .xOpen = on_open,
                                  .xAccess = no_journal,
                                  .xDelete = no_delete,
                                  .xFullPathname = on_path,
                                  .xRandomness = usual->xRandomness,
                                  .xSleep = usual->xSleep,
                                  .xCurrentTime = usual->xCurrentTime };
    return sqlite3_vfs_register(&storage->vfs, false) == SQLITE_OK
           && sqlite3_open_v2("run", &storage->db, access | SQLITE_OPEN_NOMUTEX, storage->vfs_name)
                  == SQLITE_OK;
}

void storage_close(struct storage *storage)
{
    sqlite3_close(storage->db);
    sqlite3_vfs_unregister(&storage->vfs);
    free(storage->bytes);
}

const char *storage_failure(const struct storage *storage)
{
    return storage->cause ? strerror(storage->cause) : sqlite3_errmsg(storage->db);
}
