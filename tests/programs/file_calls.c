/* Uses the C library's file calls in every way that a wrapper could get wrong. It fails an assertion if one
 * behaves differently, and prints the kernel's count of the bytes that its main thread moved through files.
 */
#undef NDEBUG
#include "samples/sample.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 20000, PIECE = 50000, UNTOUCHED = 1234 };

static char piece[PIECE];
static int ends[2];

/* Before any library's constructor. */
static void early(void)
{
    const int fd = open("/dev/null", O_WRONLY);

    assert(write(fd, "x", 1) == 1 && close(fd) == 0);
}
__attribute__((section(".preinit_array"), used)) static void (*const run_early)(void) = early;

static void kernel_bytes(long *bytes_read, long *bytes_written)
{
    FILE *in = fopen("/proc/thread-self/io", "r");

    assert(in && fscanf(in, "rchar: %ld wchar: %ld", bytes_read, bytes_written) == 2);
    fclose(in);
}

static void use_descriptors(void)
{
    const struct iovec halves[] = { { piece, 100 }, { piece, 900 } };
    const int fd = open("posix", O_CREAT | O_RDWR, 0640);
    struct stat status;

    assert(fstat(fd, &status) == 0 && (status.st_mode & 0777) == 0640);
    for (int i = 0; i < 10; i++) {
        assert(write(fd, piece, PIECE) == PIECE && writev(fd, halves, 2) == 1000);
        assert(pwrite(fd, piece, 777, 0) == 777 && pread(fd, piece, PIECE, 0) == PIECE);
    }
    assert(lseek(fd, 0, SEEK_SET) == 0 && readv(fd, halves, 2) == 1000 && read(fd, piece, PIECE) == PIECE);
    assert(fsync(fd) == 0 && close(fd) == 0);
}

/* Each way is alone for many buffers, so that none can hide behind another. */
static void use_streams(void)
{
    FILE *stream = fopen("stdio", "w");
    char line[64], *held = NULL;
    size_t room = 0;
    double value;

    for (int i = 0; i < 3 * ROUNDS; i++)
        assert(fprintf(stream, "%.1Lf\n", (long double)i) > 0);
    for (int i = 0; i < ROUNDS; i++)
        assert(fwrite("12345678", 2, 4, stream) == 4);
    for (int i = 0; i < ROUNDS; i++)
        assert(fputs(piece + PIECE - 10, stream) >= 0);
    for (int i = 0; i < 8 * ROUNDS; i++)
        assert((i < 4 * ROUNDS ? fputc('x', stream) : putc_unlocked('x', stream)) == 'x');
    assert(fwrite(piece, 1, PIECE, stream) == PIECE && fclose(stream) == 0);

    stream = fopen("stdio", "r");
    for (int i = 0; i < ROUNDS; i++)
        assert(fgets(line, sizeof line, stream) && atoi(line) == i);
    for (int i = 0; i < ROUNDS; i++)
        assert(getline(&held, &room, stream) > 0 && atoi(held) == ROUNDS + i);
    for (int i = 0; i < ROUNDS; i++)
        assert(fscanf(stream, "%lf", &value) == 1 && (int)value == 2 * ROUNDS + i);
    for (int i = 0; i < ROUNDS; i++)
        assert(fread(line, 4, 2, stream) == 2);
    for (int i = 0; i < 8 * ROUNDS; i++)
        assert((i < 4 * ROUNDS ? fgetc(stream) : getc_unlocked(stream)) != EOF);
    while (fread(piece, 1, PIECE, stream) == PIECE) {
    }
    assert(feof(stream) && fclose(stream) == 0);
    free(held);
}

/* None of these bytes is a file's. */
static void use_others(void)
{
    const int zero = open("/dev/zero", O_RDWR), fifo = mkfifo("fifo", 0600) ? -1 : open("fifo", O_RDWR);
    FILE *memory = fmemopen(piece, PIECE, "w");

    for (int i = 0; i < 10; i++) {
        assert(write(ends[1], piece, PIECE) == PIECE && read(ends[0], piece, PIECE) == PIECE);
        assert(write(fifo, piece, PIECE) == PIECE && read(fifo, piece, PIECE) == PIECE);
        assert(read(zero, piece, PIECE) == PIECE && write(zero, piece, PIECE) == PIECE);
        errno = UNTOUCHED;
        assert(fprintf(memory, "%4000d", i) == 4000 && errno == UNTOUCHED);
    }
    fclose(memory);
}

static void keep_errno(void)
{
    FILE *volatile none = NULL;
    volatile size_t nothing = 0;

    errno = UNTOUCHED;
    const int fd = open("errno", O_CREAT | O_WRONLY, 0600);
    assert(write(fd, "x", 1) == 1 && usleep(1) == 0 && fflush(NULL) == 0 && errno == UNTOUCHED);
    assert(read(fd, piece, 1) == -1 && errno == EBADF && close(fd) == 0);
    assert(open("no/such", O_RDONLY) == -1 && errno == ENOENT);
    assert(write(-1, piece, 1) == -1 && errno == EBADF && close(1 << 30) == -1 && errno == EBADF);
    assert(fwrite(piece, nothing, 1, none) == 0);
}

static void note(void *flag)
{
    *(int *)flag = 1;
}

static void *block_until_cancelled(void *cleaned)
{
    int found;

    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    pthread_cleanup_push(note, cleaned);
    sleep(100);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void)
{
    pthread_t thread;
    void *result;
    int cleaned = 0;

    pthread_create(&thread, NULL, block_until_cancelled, &cleaned);
    usleep(20000);
    assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    assert(result == PTHREAD_CANCELED && cleaned);
}

static sigjmp_buf back;
static volatile sig_atomic_t signals;
static int empty;

static void on_alarm(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): on Linux, pread() is a plain system call */
    if (fsync(empty) != 0 || pread(empty, piece, 1, 0) != 0)
        _exit(3);
    if (++signals == 200)
        siglongjmp(back, 1);
}

/* The handler interrupts file calls and sleeps with calls of its own, and at last jumps out. */
static void interrupt(void)
{
    struct itimerval timer = { { 0, 500 }, { 0, 500 } };

    empty = open("empty", O_CREAT | O_RDWR, 0600);
    signal(SIGALRM, on_alarm);
    if (!sigsetjmp(back, 1))
        for (setitimer(ITIMER_REAL, &timer, NULL);; usleep(10))
            assert(pread(empty, piece, 1, 0) == 0);
    signal(SIGALRM, SIG_IGN);
}

static void share_memory_with_child(void)
{
    int status;
    const pid_t child = vfork();

    if (child == 0) {
        /* NOLINTBEGIN(clang-analyzer-unix.Vfork): real programs do this, which is the point */
        for (int fd = 3; fd < 1000; fd++)
            close(fd);
        _exit(write(open("/dev/null", O_WRONLY), "x", 1) == 1 ? 7 : 1);
        /* NOLINTEND(clang-analyzer-unix.Vfork) */
    }
    assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

int main(int argc, char **argv)
{
    long before[2], after[2];
    sigset_t alarm;
    int provided;

    umask(022);
    memset(piece, 'y', PIECE - 1);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL); /* MPI's threads must not get it */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    assert(pipe(ends) == 0);
    keep_errno();
    cancel();
    interrupt();
    share_memory_with_child();

    kernel_bytes(&before[0], &before[1]);
    use_descriptors();
    use_streams();
    kernel_bytes(&after[0], &after[1]);
    use_others();
    printf("{\"read\": %ld, \"written\": %ld}\n", after[0] - before[0], after[1] - before[1]);
    return MPI_Finalize();
}
