#include "schema/catalog/catalog.h"

#include "base/memory.h"
#include "base/progress.h"
#include "schema/catalog/hash.h"
#include "schema/file/file.h"
#include "schema/parts/liveness.h"

#include <errno.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Two changes within one tick of a file system's clock get the same time. */
#define FINE_TICK_NS (20 * NS_PER_MS)
#define COARSE_TICK_NS (2 * NS_PER_S)

/* No user can set a file's ctime, which also moves when its owner, mode or access list does. */
static struct file_state state_of(const char *path, const struct stat *status)
{
    const int64_t facts[] = { (int64_t)status->st_ino, status->st_size, status->st_uid,
                              file_time_ns(status->st_mtim), file_time_ns(status->st_ctim) };

    return (struct file_state){ hash_more(hash_more(0, path, strlen(path)), facts, sizeof facts),
                                file_time_ns(status->st_ctim), status->st_size };
}

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, basename(path), 0) == 0;
}

/* Under default names, each program of a launch chooses its own: rankscope-PROGRAM-LAUNCH.db. */
static char *run_name_of(char *path)
{
    char output[PATH_MAX];
    const char *name = part_output(path, output) ? output : path;

    if (matches("rankscope-*-????????????.db", name))
        return must_format("%.*s/%s", (int)(basename(name) - name), name,
                           name + strlen(name) - LAUNCH_ID_DIGITS - strlen(".db"));
    return name == path ? path : must_format("%s", name);
}

/* `status` may be NULL if there is a problem. */
static void add(struct catalog *catalog, const char *path, const struct stat *status, const char *problem)
{
    struct found_file file = { must_format("%s", path), NULL, problem, UNKNOWN, { 0 } };

    file.run_name = problem ? file.path : run_name_of(file.path);
    if (status) {
        file.owner = status->st_uid;
        file.state = state_of(path, status);
    }
    catalog->files = must_grow(catalog->files, catalog->file_count, sizeof *catalog->files);
    catalog->files[catalog->file_count++] = file;
    progress_show("listing the runs", catalog->file_count, 0);
}

/* Asking for access each time also shows that the reader has left a group. */
static void add_file(struct catalog *catalog, const char *path, const struct stat *status)
{
    add(catalog, path, status,
        !S_ISREG(status->st_mode) ? "not a rankscope run (not a regular file)"
        : access(path, R_OK) < 0  ? strerror(errno)
                                  : NULL);
}

/* A directory also holds logs, sources and programs, which nobody takes for runs. */
static bool is_meant_as_run(const char *path, const struct stat *status)
{
    struct error ignored;

    return matches("*.db", path) || (S_ISREG(status->st_mode) && file_version(path, &ignored) > 0);
}

/* Links to directories are never followed, so that the search can neither loop nor be led elsewhere. */
static void add_link(struct catalog *catalog, const char *path, const struct stat *link)
{
    struct stat target;

    if (!matches("*.db", path))
        return;
    if (stat(path, &target) < 0)
        add(catalog, path, link, errno == ENOENT ? "a link that leads nowhere" : strerror(errno));
    else if (link->st_uid != target.st_uid && link->st_uid != geteuid() && link->st_uid != 0)
        add(catalog, path, link, "a link to another user's file");
    else
        add_file(catalog, path, &target);
}

static int add_directory(struct catalog *catalog, const char *path);

static void add_name(struct catalog *catalog, const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0) {
        if (errno != ENOENT)
            add(catalog, path, NULL, strerror(errno));
    } else if (S_ISLNK(status.st_mode)) {
        add_link(catalog, path, &status);
    } else if (!S_ISDIR(status.st_mode)) {
        if (is_meant_as_run(path, &status))
            add_file(catalog, path, &status);
    } else if (add_directory(catalog, path) < 0 && errno != ENOENT) {
        add(catalog, path, &status, strerror(errno));
    }
}

/* A job may merge its parts at any moment. It publishes the file first, so that is looked for afterwards. */
static void add_merged(struct catalog *catalog, const char *parts)
{
    char *file = must_format("%.*s", (int)(strlen(parts) - strlen(PARTS_SUFFIX)), parts);
    struct stat status;

    if (lstat(file, &status) == 0 && S_ISREG(status.st_mode))
        add_file(catalog, file, &status);
    free(file);
}

/* Returns -1, with errno, if it cannot be listed. Hidden and temporary files are no runs yet. */
static int add_directory(struct catalog *catalog, const char *path)
{
    struct paths names = { 0 };
    const int rc = paths_list(&names, path, "*"), cause = errno;

    for (size_t i = 0; i < names.count; i++) {
        if (!matches("*.tmp", names.items[i]))
            add_name(catalog, names.items[i]);
        if (matches("?*" PARTS_SUFFIX, names.items[i]))
            add_merged(catalog, names.items[i]);
    }
    paths_free(&names);
    errno = cause;
    return rc;
}

/* A site's spool lets a user enter their own directory, but not list the others. */
static void explain_refusal(const char *path, struct error *err)
{
    const int cause = errno;
    const struct passwd *reader = cause == EACCES ? getpwuid(geteuid()) : NULL;
    char *own = reader ? must_format("%s/%s", path, reader->pw_name) : NULL;

    if (own && access(own, R_OK) == 0)
        error_set(err, "%s: %s; your own runs are in %s", path, strerror(cause), own);
    else
        error_set(err, "%s: %s", path, strerror(cause));
    free(own);
}

static int add_operand(struct catalog *catalog, const char *operand, struct error *err)
{
    size_t length = strlen(operand);
    struct stat status;
    int rc = 0;

    while (length > 1 && operand[length - 1] == '/')
        length--;
    char *path = must_format("%.*s", (int)length, operand), *parts = must_format("%s" PARTS_SUFFIX, path);
    const bool has_parts = access(parts, F_OK) == 0;

    if (has_parts)
        add_name(catalog, parts);
    if (stat(path, &status) < 0)
        rc = has_parts ? 0 : -1;
    else if (S_ISDIR(status.st_mode))
        rc = add_directory(catalog, path);
    else
        add_file(catalog, path, &status);
    if (rc < 0)
        explain_refusal(path, err);
    free(parts);
    free(path);
    return rc;
}

static int compare_entries(const struct found_file *a, const struct found_file *b)
{
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return !a->problem != !b->problem ? !a->problem - !b->problem : strcmp(a->run_name, b->run_name);
}

static int compare_files(const void *left, const void *right)
{
    const struct found_file *a = left, *b = right;
    const int order = compare_entries(a, b);

    return order ? order : strcmp(a->path, b->path);
}

static void free_file(const struct found_file *file)
{
    if (file->run_name != file->path)
        free(file->run_name);
    free(file->path);
}

static void group_files(struct catalog *catalog)
{
    const size_t found = catalog->file_count;
    struct entry *entry = NULL;

    if (found)
        qsort(catalog->files, found, sizeof *catalog->files, compare_files);
    catalog->entries = must_calloc(found, sizeof *catalog->entries);
    catalog->file_count = 0;
    for (size_t i = 0; i < found; i++) {
        struct found_file *file = &catalog->files[catalog->file_count];

        *file = catalog->files[i];
        if (entry && compare_files(file - 1, file) == 0) {
            free_file(file);
            continue;
        }
        if (!entry || compare_entries(file - 1, file) != 0)
            *(entry = &catalog->entries[catalog->entry_count++]) = (struct entry){ .files = file };
        entry->file_count++;
        entry->state.bytes += MIN(file->state.bytes, INT64_MAX - entry->state.bytes);
        entry->state.changed_at = MAX(entry->state.changed_at, file->state.changed_at);
        entry->state.fingerprint =
            hash_more(entry->state.fingerprint, &file->state.fingerprint, sizeof(uint64_t));
        catalog->file_count++;
    }
}

int catalog_fill(struct catalog *catalog, char *const *operands, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (add_operand(catalog, operands[i], err) < 0)
            return -1;
    group_files(catalog);
    return 0;
}

void catalog_clear(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->file_count; i++)
        free_file(&catalog->files[i]);
    free(catalog->files);
    free(catalog->entries);
}

bool entry_is_steady(const struct entry *entry)
{
    const int64_t changed_at = entry->state.changed_at;
    struct stat status;

    for (const struct found_file *file = entry->files; file < entry->files + entry->file_count; file++)
        if (stat(file->path, &status) < 0
            || state_of(file->path, &status).fingerprint != file->state.fingerprint)
            return false;
    return wall_clock_ns() - changed_at > (changed_at % NS_PER_S ? FINE_TICK_NS : COARSE_TICK_NS);
}
