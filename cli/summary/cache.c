#include "cli/summary/cache.h"

#include "base/memory.h"
#include "schema/catalog/hash.h"
#include "schema/parts/publish.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "summary-"
enum { UNUSED_DAYS = 30, MOST_FILE_BYTES = INT32_MAX };

static bool is_private(int fd, struct stat *status)
{
    return fd >= 0 && fstat(fd, status) == 0 && status->st_uid == geteuid() && !(status->st_mode & 077);
}

/* Under sudo, the home may be another user's, where nothing of root's should appear. */
static bool make_directory(const char *path)
{
    char *copy = must_format("%s", path);
    struct stat status;
    const bool there = stat(path, &status) == 0 ? status.st_uid == geteuid()
                                                : (stat(dirname(copy), &status) == 0
                                                   && (status.st_uid == geteuid() || status.st_uid == 0)
                                                   && (mkdir(path, 0700) == 0 || access(path, F_OK) == 0));

    free(copy);
    return there;
}

static int open_directory(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool is_chosen = chosen && *chosen == '/';
    struct stat status;

    if (!is_chosen && !(home && *home == '/'))
        return -1;
    char *parent = is_chosen ? must_format("%s", chosen) : must_format("%s/.cache", home);
    char *path = must_format("%s/rankscope", parent);

    make_directory(parent);
    int fd = make_directory(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    if (fd >= 0 && !is_private(fd, &status)) {
        close(fd);
        fd = -1;
    }
    free(path);
    free(parent);
    return fd;
}

/* Another build may judge a run differently, whatever its version. 0 if this one cannot be told. */
static uint64_t this_build(void)
{
    struct stat self;

    if (stat("/proc/self/exe", &self) < 0)
        return 0;
    const int64_t facts[] = { (int64_t)self.st_ino, self.st_size, self.st_ctim.tv_sec, self.st_ctim.tv_nsec };

    return hash_more(0, facts, sizeof facts);
}

/* Runs that are named one by one share the cache of their directory, so that one more does not start over. */
static uint64_t hash_of_places(char *const *operands, size_t count)
{
    uint64_t hash = 0, last = 0;
    struct stat status;

    for (size_t i = 0; i < count; i++) {
        char *copy = must_format("%s", operands[i]);
        const bool is_directory = stat(copy, &status) == 0 && S_ISDIR(status.st_mode);
        const char *typed = is_directory ? copy : dirname(copy); /* records hold paths as they were typed */
        char *place = realpath(typed, NULL);
        const uint64_t one =
            place ? hash_more(hash_more(is_directory, typed, strlen(typed)), place, strlen(place)) : last;

        if (one != last)
            hash = hash_more(hash, &one, sizeof one);
        last = one;
        free(place);
        free(copy);
    }
    return hash;
}

/* The file holds the build's hash, and then the records. */
static void load(struct cache *cache)
{
    const int fd = openat(cache->directory, cache->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    uint64_t build;

    if (is_private(fd, &status) && status.st_size <= MOST_FILE_BYTES
        && read(fd, &build, sizeof build) == sizeof build && build == cache->build) {
        cache->records.bytes = must_calloc((size_t)status.st_size, 1);
        const ssize_t size = read(fd, cache->records.bytes, (size_t)status.st_size);

        cache->records.size = size > 0 ? (size_t)size : 0;
        futimens(fd, NULL); /* marks it as used */
    }
    if (fd >= 0)
        close(fd);
}

struct cache cache_open(char *const *operands, size_t count)
{
    struct cache cache = { .build = this_build() };

    cache.directory = cache.build ? open_directory() : -1;
    snprintf(cache.name, sizeof cache.name, PREFIX "%016" PRIx64, hash_of_places(operands, count));
    if (cache.directory >= 0)
        load(&cache);
    return cache;
}

void cache_close(struct cache *cache)
{
    if (cache->directory >= 0)
        close(cache->directory);
    free(cache->records.bytes);
}

static void remove_unused(int directory)
{
    struct dirent **names = NULL;
    const int count = scandirat(directory, ".", &names, NULL, NULL);
    struct stat status;

    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;

        if (strncmp(name, PREFIX, strlen(PREFIX)) == 0 && fstatat(directory, name, &status, 0) == 0
            && time(NULL) - status.st_mtime > UNUSED_DAYS * 24 * 3600)
            unlinkat(directory, name, 0);
        free(names[i]);
    }
    free(names);
}

/* Summaries that run at once each rename a whole file of their own. */
void cache_save(const struct cache *cache, struct record *const *records, size_t count)
{
    if (cache->directory < 0)
        return;
    char *temporary = must_format("%s.%s", cache->name, unique_digits().text);
    const int fd = openat(cache->directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : must_have(fdopen(fd, "w"));

    if (file) {
        fwrite(&cache->build, sizeof cache->build, 1, file);
        for (size_t i = 0; i < count; i++)
            if (records[i]->lasts)
                fwrite(records[i], records[i]->size, 1, file);
        if (fclose(file) != 0 || renameat(cache->directory, temporary, cache->directory, cache->name) < 0)
            unlinkat(cache->directory, temporary, 0);
        remove_unused(cache->directory);
    }
    free(temporary);
}
