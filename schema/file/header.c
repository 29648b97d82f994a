/* Telling a run from any other file by SQLite's 100-byte header (sqlite.org/fileformat.html). */
#include "schema/file/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 100,
    SMALLEST_PAGE = 512,
    SMALLEST_USABLE = 480,
    AT_PAGE_SIZE = 16,
    AT_READ_VERSION = 19,   /* 2 with a write-ahead log */
    AT_RESERVED_BYTES = 20, /* of each page */
    AT_CHANGE_COUNTER = 24,
    AT_PAGE_COUNT = 28,
    AT_ENCODING = 56, /* 2 and 3 are UTF-16 */
    AT_USER_VERSION = 60,
    AT_APPLICATION_ID = 68
};

static int64_t big_endian(const unsigned char *bytes, int length)
{
    int64_t value = 0;

    for (int i = 0; i < length; i++)
        value = value << 8 | bytes[i];
    return value;
}

static int64_t page_size(const unsigned char *header)
{
    const int64_t stored = big_endian(header + AT_PAGE_SIZE, 2);

    return stored == 1 ? 65536 : stored;
}

static int judge(const char *path, const unsigned char *header, int64_t size, struct error *err)
{
    static const char magic[] = "SQLite format 3";

    if (size == 0)
        return error_set(err, "%s: the file is empty", path);
    if (memcmp(header, magic, size < (int64_t)sizeof magic ? (size_t)size : sizeof magic) != 0)
        return error_set(
            err, "%s: not a rankscope run (not a SQLite file); text goes through `rankscope import`", path);
    if (size < HEADER_BYTES)
        return error_set(err, "%s: the file is truncated", path);
    if (big_endian(header + AT_APPLICATION_ID, 4) != RUN_APPLICATION_ID)
        return error_set(err, "%s: not a rankscope run (a SQLite file of another program)", path);

    int64_t page = page_size(header), version = big_endian(header + AT_USER_VERSION, 4);
    int64_t whole = page * big_endian(header + AT_PAGE_COUNT, 4);
    if (page < SMALLEST_PAGE || page & (page - 1) || page - header[AT_RESERVED_BYTES] < SMALLEST_USABLE)
        return error_set(err, "%s: damaged: its pages have no valid size", path);
    if (big_endian(header + AT_ENCODING, 4) > 1)
        return error_set(err, "%s: it was rewritten with its text in UTF-16; a run has UTF-8", path);
    if (size < whole)
        return error_set(err, "%s: the file is truncated: %lld of %lld bytes", path, (long long)size,
                         (long long)whole);
    if (version < 1 || version > INT32_MAX)
        return error_set(err, "%s: damaged: it has no format version", path);
    return (int)version;
}

int64_t file_time_ns(struct timespec time)
{
    return time.tv_sec % (INT64_C(1) << 32) * NS_PER_S + time.tv_nsec; /* a file's time can be anything */
}

int file_open(const char *path, struct stamp *stamp, struct error *err)
{
    unsigned char header[HEADER_BYTES] = { 0 };
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), cause = EINVAL;

    *stamp = (struct stamp){ 0 };
    if (fd < 0 || fstat(fd, &status) < 0
        || (S_ISREG(status.st_mode) && pread(fd, header, sizeof header, 0) < 0)) {
        cause = errno;
        error_set(err, "%s: %s", path, strerror(cause));
    } else if (!S_ISREG(status.st_mode)) {
        error_set(err, "%s: not a rankscope run (not a regular file)", path);
    } else {
        *stamp = (struct stamp){ .inode = (int64_t)status.st_ino,
                                 .size = status.st_size,
                                 .modified_at = file_time_ns(status.st_mtim),
                                 .owner = status.st_uid,
                                 .commits = big_endian(header + AT_CHANGE_COUNTER, 4),
                                 .format = judge(path, header, status.st_size, err),
                                 .has_log = header[AT_READ_VERSION] == 2,
                                 .page_size = page_size(header),
                                 .usable_size = page_size(header) - header[AT_RESERVED_BYTES] };
    }
    if (stamp->format > 0)
        return fd;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

/* SQLite leaves a log or a journal empty, or zeroes its start, once the file holds everything. */
static bool is_in_use(const char *path, const char *suffix)
{
    char name[PATH_MAX + sizeof "-journal"], first = 0;

    snprintf(name, sizeof name, "%s%s", path, suffix);
    const int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno == EACCES;
    const bool is_used = read(fd, &first, 1) == 1 && first;

    close(fd);
    return is_used;
}

int file_check_settled(const char *path, const struct stamp *stamp, struct error *err)
{
    char target[PATH_MAX];
    const char *suffix = stamp->has_log ? "-wal" : "-journal";
    const char *file = readlink(path, target, sizeof target) > 0 && realpath(path, target) ? target : path;

    if (!is_in_use(file, suffix))
        return 0;
    return error_set(err,
                     "%s: SQLite has unfinished changes to it in %s%s; close the program that makes them, or "
                     "run `sqlite3 RUN .tables` once",
                     path, file, suffix);
}

int file_version(const char *path, struct error *err)
{
    struct stamp stamp;
    int fd = file_open(path, &stamp, err);

    if (fd < 0)
        return -1;
    close(fd);
    return (int)stamp.format;
}

enum sameness file_compare(const char *path, const struct stamp *stamp)
{
    struct stamp now;
    struct error ignored;
    int fd = file_open(path, &now, &ignored);

    if (fd >= 0)
        close(fd);
    else if (errno != ENOENT && errno != EINVAL)
        return FILE_UNREADABLE;
    return memcmp(&now, stamp, sizeof now) == 0 ? FILE_SAME : FILE_OTHER;
}
