#include "collector/rank/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A descriptor can be replaced in ways that we do not see, so what is known of it holds for one epoch: a few
 * milliseconds, against the 2 us that it takes to find out. */
enum { KNOWN_DESCRIPTORS = 64, EPOCH_BITS = 23, EPOCH_MASK = (1 << 30) - 1 };

union descriptor {
    uint64_t word; /* threads share these without a lock */
    struct {
        int32_t fd;
        uint32_t epoch : 30, is_known : 1, is_file : 1;
    };
};

static union descriptor descriptors[KNOWN_DESCRIPTORS];

static bool lies_under(const char *path, const char *prefix)
{
    return strncmp(path, prefix, strlen(prefix)) == 0;
}

/* Not fstat(), which on Lustre asks the servers and on NFS writes the file out. */
static bool ask_kernel(int fd)
{
    char link[32] = "/proc/self/fd/", target[16] = "";
    size_t end = strlen(link);

    for (int rest = fd; rest >= 10; rest /= 10)
        end++;
    for (int rest = fd; link[end] == '\0'; rest /= 10)
        link[end--] = (char)('0' + rest % 10);
    if (syscall(SYS_readlinkat, AT_FDCWD, link, target, sizeof target - 1) < 0)
        return syscall(SYS_lseek, fd, 0L, SEEK_CUR) >= 0; /* there is no /proc */
    if (target[0] != '/' || lies_under(target, "/proc/") || lies_under(target, "/sys/")
        || (lies_under(target, "/dev/") && !lies_under(target, "/dev/shm/")))
        return false;
    return syscall(SYS_fcntl, fd, F_GETPIPE_SZ) < 0;
}

static union descriptor recall(int fd)
{
    const union descriptor known = { LOAD(descriptors[fd % KNOWN_DESCRIPTORS].word) };

    return known.fd == fd ? known : (union descriptor){ 0 };
}

static void forget(int fd)
{
    STORE(descriptors[fd % KNOWN_DESCRIPTORS].word, 0);
}

static bool is_file(int fd, uint64_t now)
{
    const uint32_t epoch = (now >> EPOCH_BITS) & EPOCH_MASK;
    union descriptor known = recall(fd);

    if (UNLIKELY(!known.is_known || known.epoch != epoch)) {
        const int saved_errno = errno;

        known = (union descriptor){
            .fd = fd, .epoch = epoch & EPOCH_MASK, .is_known = 1, .is_file = ask_kernel(fd)
        };
        STORE(descriptors[fd % KNOWN_DESCRIPTORS].word, known.word);
        errno = saved_errno;
    }
    return known.is_file;
}

uint64_t file_call_begin(int fd)
{
    struct meter *meter = this_meter;
    const uint64_t now = clock_ticks();

    if (fd >= 0 && !is_file(fd, now))
        return 0;
    if (meter) {
        pauses_leave(meter, PLACE_PROGRAM, now);
        STORE(meter->pauses.file.began, now);
    }
    return now;
}

void file_call_end(uint64_t began, uint64_t read_bytes, uint64_t written_bytes)
{
    struct meter *meter = this_meter;
    const uint64_t now = clock_ticks();

    if (read_bytes)
        __atomic_add_fetch(&record->files.read_bytes, read_bytes, __ATOMIC_RELAXED);
    if (written_bytes)
        __atomic_add_fetch(&record->files.written_bytes, written_bytes, __ATOMIC_RELAXED);
    if (!meter) {
        __atomic_add_fetch(&record->files.unmetered_ticks, now - MIN(began, now), __ATOMIC_RELAXED);
        return;
    }
    /* A call within this one, by a signal handler or another tool, has counted its own time. */
    began = MIN(MAX(began, meter->pauses.file_ended), now);
    STORE(meter->pauses.file.began, 0);
    ADD(meter->pauses.file.ticks, now - began);
    meter->pauses.file_began = began;
    meter->pauses.file_ended = now;
    pauses_leave(meter, PLACE_FILE, now);
}

void file_open_end(uint64_t began, int fd)
{
    if (fd >= 0)
        forget(fd);
    if (fd < 0 || is_file(fd, began))
        file_call_end(began, 0, 0);
    else if (this_meter)
        STORE(this_meter->pauses.file.began, 0);
}

uint64_t file_close_begin(int fd)
{
    const union descriptor known = fd < 0 ? (union descriptor){ 0 } : recall(fd);

    if (known.is_known)
        forget(fd);
    return known.is_file ? file_call_begin(BY_NAME) : 0;
}
