#include "collector/monitor/code/modules.h"

#include "collector/shared/common.h"
#include "schema/file/file.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node_module modules[MAX_MODULES];
static size_t module_count;

struct node_module *module_find(const char *path, uint64_t device, uint64_t inode)
{
    const char *deleted = strstr(path, " (deleted)");
    const size_t length = deleted ? (size_t)(deleted - path) : strlen(path);
    struct node_module *module = modules;

    pthread_mutex_lock(&lock);
    while (module < modules + module_count
           && (module->inode != inode || module->device != device || strncmp(module->path, path, length) != 0
               || module->path[length]))
        module++;
    if (module == modules + module_count) {
        char *copy = module_count < MAX_MODULES ? strndup(path, length) : NULL;

        if (copy)
            *module = (struct node_module){ module_count++, device, inode, copy, NULL };
        else
            module = NULL;
    }
    pthread_mutex_unlock(&lock);
    return module;
}

/* Another file may have taken the name. Devices are not compared, since stat() gives other numbers than the
 * mappings do on overlayfs and Btrfs. */
static int open_if_same(const struct node_module *module, int directory, const char *path,
                        struct stat *status)
{
    if (fstatat(directory, path, status, 0) < 0 || !S_ISREG(status->st_mode))
        return -1;

    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || (fstat(fd, status) == 0 && status->st_ino == module->inode))
        return fd;
    close(fd);
    return -1;
}

/* The rank may have mounts of its own, or be gone. Its link to its executable holds after that is deleted. */
static int open_file(const struct node_module *module, int process, struct stat *status)
{
    char path[PATH_MAX + sizeof "root"];

    if (module->path[0] != '/')
        return -1;
    snprintf(path, sizeof path, "root%s", module->path);
    int fd = open_if_same(module, process, path, status);
    if (fd < 0)
        fd = open_if_same(module, AT_FDCWD, module->path, status);
    return fd < 0 ? open_if_same(module, process, "exe", status) : fd;
}

/* No lock is held while the file system works, so two threads may both read the file. The first one wins. */
const struct module_contents *module_open(struct node_module *module, int process)
{
    struct module_contents *known = ACQUIRE(module->contents), *contents;
    struct stat status;

    if (known || (contents = malloc(sizeof *contents)) == NULL)
        return known;
    const int fd = open_file(module, process, &status);
    contents->row = blank_module;
    contents->row.path = module->path;
    if (fd >= 0 && module_file_read(&contents->file, fd)) {
        const int64_t modified_at = file_time_ns(status.st_mtim);

        contents->row.build_id = contents->file.build_id[0] ? contents->file.build_id : NULL;
        contents->row.size_bytes = status.st_size;
        contents->row.modified_at = modified_at >= 0 && modified_at <= RUN_MAX_AMOUNT ? modified_at : UNKNOWN;
    } else {
        contents->file = (struct module_file){ .fd = -1 };
    }

    const bool won = __atomic_compare_exchange_n(&module->contents, &known, contents, false, __ATOMIC_ACQ_REL,
                                                 __ATOMIC_ACQUIRE);
    if (fd >= 0 && (!won || contents->file.fd < 0))
        close(fd);
    if (won)
        return contents;
    free(contents);
    return known;
}
