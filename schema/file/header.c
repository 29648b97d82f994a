/* Telling a run from any other file by SQLite's 100-byte header (sqlite.org/fileformat.html). */
#include "schema/file/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 100,
    SMALLEST_PAGE = 512,
    SMALLEST_USABLE = 480,
    AT_PAGE_SIZE = 16,
    AT_RESERVED_BYTES = 20, /* of each page */
    AT_CHANGE_COUNTER = 24,
    AT_PAGE_COUNT = 28,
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
