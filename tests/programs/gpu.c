/* Uses the GPUs of a node that tests/support/gpu_node.sh has staged, as a runtime would.
 *
 *     gpu DEVICE SECONDS [OPTION=VALUE...]
 *
 * DEVICE counts among the visible GPUs. It is a number, "rank" for the rank modulo their count, "driver" to
 * open the driver alone, or "none". The rank holds 1 GiB there, and computes for SECONDS.
 *
 *     busy=PERCENT   how busy it keeps the GPU; 60 unless given
 *     list=KIND      the list of NVML that it appears in, such as mps or mig/0/compute
 *     stray=DEVICE   it also leaves a bare context there
 *     child=1        a child of the rank does all this
 *     select=LIST    sets CUDA_VISIBLE_DEVICES after MPI_Init
 *     nic=N          opens that network card
 *     await=FILE     after MPI_Finalize, waits until the file has been opened three times; may be repeated
 *     then=COMMAND   rank 0 runs it at this point */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GPUS = 16, OPENINGS = 3 };

static char **options;
static int rank, descriptors[MOST_GPUS];

static const char *option(const char *name, const char *otherwise)
{
    for (char **at = options; *at; at++)
        if (strncmp(*at, name, strlen(name)) == 0)
            return *at + strlen(name);
    return otherwise;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

__attribute__((format(printf, 1, 2))) static char *staged(const char *format, ...)
{
    static char path[2048];
    const int length = snprintf(path, sizeof path / 2, "%s/", getenv("RANKSCOPE_DEVICE_ROOT"));
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path + length, sizeof path / 2, format, arguments);
    va_end(arguments);
    return path;
}

/* Makes the directories too, and shows the file whole or not at all. */
__attribute__((format(printf, 2, 3))) static void put(char *path, const char *format, ...)
{
    char draft[2100];
    va_list arguments;

    for (char *slash = path + 1; (slash = strchr(slash, '/')) != NULL; *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    snprintf(draft, sizeof draft, "%s/draft.%d", getenv("RANKSCOPE_DEVICE_ROOT"), getpid());
    FILE *file = fopen(draft, "w");
    va_start(arguments, format);
    if (!file || vfprintf(file, format, arguments) < 0 || fclose(file) != 0 || rename(draft, path) < 0)
        abort();
    va_end(arguments);
}

/* Opens all that it may, as the runtimes do. Returns how many of them are visible. */
static int open_gpus(bool is_nvidia, int visible[MOST_GPUS])
{
    const char *list = getenv(is_nvidia ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES");
    int allowed[MOST_GPUS], allowed_count = 0, count = 0;

    for (int i = 0; i < MOST_GPUS; i++) {
        const char *path = is_nvidia ? staged("dev/nvidia%d", i) : staged("dev/dri/renderD%d", 128 + i);
        if (access(path, R_OK | W_OK) == 0)
            allowed[allowed_count++] = i;
        descriptors[i] = open(path, O_RDWR);
    }
    if (!list || strncmp(list, "MIG-", 4) == 0) {
        memcpy(visible, allowed, sizeof allowed);
        return allowed_count;
    }
    for (char *end; count < MOST_GPUS; list = end + (*end == ',')) {
        const long index = strtol(list, &end, 10);
        if (end == list || index < 0 || index >= allowed_count)
            break;
        visible[count++] = allowed[index];
    }
    return count;
}

static void make_context(bool is_nvidia, int gpu, int bytes, int percent)
{
    if (is_nvidia) {
        put(staged("nvml/%d/%s/%d", gpu, option("list=", "compute"), getpid()), "%d %d", bytes, percent);
    } else if (access(staged("dev/kfd"), F_OK) == 0) {
        put(staged("sys/class/kfd/kfd/proc/%d/vram_%d", getpid(), 1000 + gpu), "%d", bytes);
        put(staged("sys/class/kfd/kfd/proc/%d/queues/%d/gpuid", getpid(), gpu), "%d", 1000 + gpu);
        put(staged("sys/bus/pci/devices/0000:%02x:00.0/mem_info_vram_used", 0x10 + gpu), "%d", bytes);
        put(staged("sys/bus/pci/devices/0000:%02x:00.0/gpu_busy_percent", 0x10 + gpu), "%d", percent);
    } else {
        put(staged("proc/%d/fdinfo/%d", getpid(), descriptors[gpu]), "drm-engine-compute:\t%d ns\n", percent);
    }
}

static void use_gpu(const char *device)
{
    int visible[MOST_GPUS];

    if (strcmp(device, "none") == 0)
        return;
    const bool is_nvidia = open(staged("dev/nvidiactl"), O_RDWR) >= 0;
    if (!is_nvidia)
        open(staged("dev/kfd"), O_RDWR);
    const int count = open_gpus(is_nvidia, visible);
    if (strcmp(device, "driver") == 0)
        return;
    const int chosen = strcmp(device, "rank") == 0 && count ? rank % count : number(device);
    const int stray = number(option("stray=", "-1"));
    if (chosen >= count || stray >= count) {
        fprintf(stderr, "rank %d: no such GPU\n", rank);
        exit(1);
    }
    if (stray >= 0)
        make_context(is_nvidia, visible[stray], 300 << 20, 0);
    make_context(is_nvidia, visible[chosen], 1 << 30, number(option("busy=", "60")));
}

/* The monitor reads some files once in each round, so a whole round lies between the first and the last. */
static void await_openings(const char *path)
{
    const int watch = inotify_init1(IN_CLOEXEC);
    struct inotify_event event;

    if (inotify_add_watch(watch, path, IN_OPEN) < 0)
        abort();
    for (int i = 0; i < OPENINGS; i++)
        if (read(watch, &event, sizeof event) != sizeof event)
            abort();
    close(watch);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc < 3)
        MPI_Abort(MPI_COMM_WORLD, 2);
    options = argv + 3;
    if (option("select=", NULL))
        setenv("CUDA_VISIBLE_DEVICES", option("select=", ""), 1);
    if (option("nic=", NULL))
        open(staged("dev/infiniband/uverbs%s", option("nic=", "")), O_RDWR);
    if (!option("child=", NULL)) {
        use_gpu(argv[1]);
    } else if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        use_gpu(argv[1]);
        pause();
    }
    for (const double end = MPI_Wtime() + strtod(argv[2], NULL); MPI_Wtime() < end;)
        ;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    for (char **at = options; *at; at++) {
        if (strncmp(*at, "await=", 6) == 0)
            await_openings(*at + 6);
        if (strncmp(*at, "then=", 5) == 0 && rank == 0 && system(*at + 5) != 0) /* NOLINT(cert-env33-c) */
            return 1;
    }
    return 0;
}
