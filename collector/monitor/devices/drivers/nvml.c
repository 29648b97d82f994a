/* The child's side. None of these calls makes a context, so a GPU in exclusive mode stays free. */
#include "collector/monitor/devices/nvml.h"

#include "collector/monitor/devices/drivers/reading.h"
#include "collector/shared/clock.h"

#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define LIBRARY "libnvidia-ml.so.1"

/* From NVML's reference manual. */
enum { SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, FUNCTION_NOT_FOUND = 13 };
typedef struct device *device_t;
struct utilization {
    unsigned gpu, memory;
};
struct memory_v1 {
    uint64_t total, free, used; /* used with what the driver reserves */
};
struct memory_v2 {
    unsigned version;
    uint64_t total, reserved, free, used;
};
/* Of the calls with no version in their names: the later form has changed its size between drivers. */
struct process_v1 {
    unsigned pid;
    uint64_t bytes;
};
typedef int list_call(device_t, unsigned *, struct process_v1 *);

static void *library;

/* An old driver lacks some. */
#define CALL(name, parameters, ...) \
    (dlsym(library, #name) ? ((int(*) parameters)dlsym(library, #name))(__VA_ARGS__) : FUNCTION_NOT_FOUND)

static int64_t amount(uint64_t value)
{
    return value < RUN_MAX_AMOUNT ? (int64_t)value : UNKNOWN; /* all ones stands for "not available" */
}

static bool succeeds(int status, const char *wanted, struct gpu_reading *reading)
{
    const char *(*describe)(int) = (const char *(*)(int))dlsym(library, "nvmlErrorString");

    if (status != SUCCESS)
        reading_explain(reading, "NVML gives no %s (%s)", wanted, describe ? describe(status) : "no reason");
    return status == SUCCESS;
}

static void read_memory(device_t device, struct gpu_reading *reading)
{
    struct memory_v2 exact = { .version = sizeof exact | 2U << 24 };
    struct memory_v1 old = { 0 };

    if (CALL(nvmlDeviceGetMemoryInfo_v2, (device_t, struct memory_v2 *), device, &exact) == SUCCESS)
        old = (struct memory_v1){ .total = exact.total, .used = exact.used };
    else if (!succeeds(CALL(nvmlDeviceGetMemoryInfo, (device_t, struct memory_v1 *), device, &old), "memory",
                       reading))
        return;
    reading->memory_bytes = amount(old.total);
    reading->used_bytes = amount(old.used);
}

/* GPUs before Volta count no energy. */
static void read_energy(device_t device, struct gpu_reading *reading)
{
    uint64_t millijoules = 0;
    unsigned milliwatts = 0;
    int status = CALL(nvmlDeviceGetTotalEnergyConsumption, (device_t, uint64_t *), device, &millijoules);

    if (status != NOT_SUPPORTED && status != FUNCTION_NOT_FOUND)
        reading->energy_mj = succeeds(status, "energy", reading) ? amount(millijoules) : UNKNOWN;
    else if (succeeds(CALL(nvmlDeviceGetPowerUsage, (device_t, unsigned *), device, &milliwatts), "energy",
                      reading))
        reading->power_mw = milliwatts;
}

static int add_list(const char *name, device_t device, struct gpu_reading *reading)
{
    static struct process_v1 processes[MAX_GPU_USERS];
    list_call *list = (list_call *)dlsym(library, name);
    unsigned count = MAX_GPU_USERS;
    const int status = list ? list(device, &count, processes) : FUNCTION_NOT_FOUND;

    for (unsigned i = 0; status == SUCCESS && i < count && i < MAX_GPU_USERS; i++)
        reading_add_user(reading, processes[i].pid, amount(processes[i].bytes));
    return status;
}

static void add_users(device_t device, struct gpu_reading *reading)
{
    if (!succeeds(add_list("nvmlDeviceGetComputeRunningProcesses", device, reading), "list of processes",
                  reading))
        reading->lists_users = false;
    if (add_list("nvmlDeviceGetMPSComputeRunningProcesses", device, reading) != SUCCESS)
        reading->lists_mps_clients = false;
    add_list("nvmlDeviceGetGraphicsRunningProcesses", device, reading);
}

/* Only root may ask the whole GPU for its processes. */
static void read_instances(device_t device, struct gpu_reading *reading)
{
    for (unsigned i = 0; i < MAX_INSTANCES; i++) {
        device_t instance = NULL;
        const int status =
            CALL(nvmlDeviceGetMigDeviceHandleByIndex, (device_t, unsigned, device_t *), device, i, &instance);

        if (status == SUCCESS) {
            CALL(nvmlDeviceGetUUID, (device_t, char *, unsigned), instance, reading->instances[i],
                 UUID_BYTES);
            add_users(instance, reading);
        } else if (status != NOT_FOUND && status != INVALID_ARGUMENT) {
            reading->lists_users = false;
        }
    }
}

static void read_device(const char *address, struct gpu_reading *reading)
{
    struct utilization rates = { 0 };
    unsigned mode = 0, pending_mode = 0;
    device_t device = NULL;

    if (!succeeds(CALL(nvmlDeviceGetHandleByPciBusId_v2, (const char *, device_t *), address, &device),
                  "access to it", reading))
        return;
    CALL(nvmlDeviceGetUUID, (device_t, char *, unsigned), device, reading->uuid, UUID_BYTES);
    const int status =
        CALL(nvmlDeviceGetMigMode, (device_t, unsigned *, unsigned *), device, &mode, &pending_mode);
    if (status == SUCCESS || status == NOT_SUPPORTED || status == FUNCTION_NOT_FOUND)
        reading->partitioned = status == SUCCESS && mode;
    reading->lists_users = reading->lists_mps_clients = true;
    if (reading->partitioned == 1) {
        reading_explain(reading, "NVML gives no utilization under MIG");
        read_instances(device, reading);
    } else {
        if (succeeds(CALL(nvmlDeviceGetUtilizationRates, (device_t, struct utilization *), device, &rates),
                     "utilization", reading))
            reading->busy_percent = rates.gpu;
        add_users(device, reading);
    }
    read_memory(device, reading);
    read_energy(device, reading);
    reading->taken_ns = clock_ns(CLOCK_MONOTONIC);
}

static void start(struct gpu_reading *failure)
{
    library = dlopen(LIBRARY, RTLD_NOW);
    if (library)
        succeeds(CALL(nvmlInit_v2, (void), ), "access to it", failure);
    else
        reading_explain(failure, "NVIDIA's library " LIBRARY " cannot be loaded");
}

int nvml_serve(void)
{
    static struct gpu_reading blank, reading;
    struct pollfd monitor = { .fd = STDIN_FILENO, .events = POLLRDHUP };
    char address[32];

    prctl(PR_SET_PDEATHSIG, SIGKILL); /* an epilog must not find a GPU held */
    if (poll(&monitor, 1, 0) != 0)
        return 1; /* the monitor has ended before that could take effect */
    reading_clear(&blank);
    start(&blank);
    for (ssize_t length; (length = recv(STDIN_FILENO, address, sizeof address - 1, 0)) > 0;) {
        address[length] = '\0';
        reading = blank;
        if (!blank.reason[0])
            read_device(address, &reading);
        send(STDIN_FILENO, &reading, sizeof reading, MSG_NOSIGNAL);
    }
    _exit(0); /* the kernel frees what the library holds, and its destructors might hang */
}
