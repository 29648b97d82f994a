/* A stand-in for libnvidia-ml.so.1, built against NVIDIA's header so that its types are the real ones. A GPU
 * has 40 GiB and takes 100 W. The rest of its state is in $RANKSCOPE_DEVICE_ROOT/nvml/ADDRESS:
 *
 *     compute/PID   the bytes that a process holds and the percent that it keeps busy; mps/, graphics/ too
 *     mig/N/        an instance, laid out like a GPU
 *     FUNCTION      what that call does instead: a status, or "crash"
 *     uuid          is read once in each round
 *
 * FUNCTION may also lie one level up, for all GPUs. There "hang" makes the file `hangs`, and blocks the call
 * for as long as it stays. */
#if __has_include(<nvml.h>) /* the linter runs without it */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <nvml.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TOTAL_BYTES (40ULL << 30)
#define RESERVED_BYTES (512ULL << 20)
enum { PATH_BYTES = 1024, MOST_USERS = 64, WATTS = 100 };

struct nvmlDevice_st {
    char path[PATH_BYTES];
};

static struct nvmlDevice_st driver, gpu, instance;

static bool read_file(nvmlDevice_t device, const char *name, char *text, int size)
{
    char path[2 * PATH_BYTES];

    snprintf(path, sizeof path, "%s/%s", device->path, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    if (!fgets(text, size, file))
        text[0] = '\0';
    text[strcspn(text, "\n")] = '\0';
    fclose(file);
    return true;
}

static bool has_mig(nvmlDevice_t device)
{
    char text[8];

    return read_file(device, "mig", text, sizeof text);
}

static nvmlReturn_t status_of(nvmlDevice_t device, const char *function)
{
    char text[32];

    if (!driver.path[0])
        return NVML_ERROR_UNINITIALIZED;
    if (!read_file(device, function, text, sizeof text) && !read_file(&driver, function, text, sizeof text))
        return NVML_SUCCESS;
    if (strcmp(text, "crash") == 0)
        abort();
    if (strcmp(text, "hang") == 0 && chdir(driver.path) == 0)
        close(creat("hangs", 0666));
    while (strcmp(text, "hang") == 0 && read_file(&driver, function, text, sizeof text))
        usleep(10000);
    return (nvmlReturn_t)atoi(text);
}

struct users {
    unsigned count, percent;
    unsigned long long bytes;
    nvmlProcessInfo_v1_t list[MOST_USERS];
};

static struct users users_of(nvmlDevice_t device, const char *kind)
{
    char path[2 * PATH_BYTES], text[64], *rest;
    struct users users = { 0 };

    snprintf(path, sizeof path, "%s/%s", device->path, kind);
    DIR *files = opendir(path);
    for (const struct dirent *entry; files && users.count < MOST_USERS && (entry = readdir(files)) != NULL;) {
        const int pid = atoi(entry->d_name);

        snprintf(path, sizeof path, "%s/%s", kind, entry->d_name);
        if (pid <= 0 || (kill(pid, 0) < 0 && errno == ESRCH) || !read_file(device, path, text, sizeof text))
            continue;
        const unsigned long long bytes = strtoull(text, &rest, 10);
        users.list[users.count++] = (nvmlProcessInfo_v1_t){ .pid = (unsigned)pid, .usedGpuMemory = bytes };
        users.bytes += bytes;
        users.percent += (unsigned)atoi(rest);
    }
    if (files)
        closedir(files);
    return users;
}

static nvmlReturn_t list(nvmlDevice_t device, const char *function, const char *kind, unsigned *count,
                         nvmlProcessInfo_v1_t *infos)
{
    const struct users users = users_of(device, kind);
    const unsigned room = *count;
    const nvmlReturn_t status = has_mig(device) ? NVML_ERROR_NO_PERMISSION : status_of(device, function);

    *count = users.count;
    if (status != NVML_SUCCESS || room < users.count)
        return status != NVML_SUCCESS ? status : NVML_ERROR_INSUFFICIENT_SIZE;
    memcpy(infos, users.list, users.count * sizeof *infos);
    /* As an old driver seen from a container, it may give pids that mean nothing here. */
    for (unsigned i = 0; i < users.count; i++)
        infos[i].pid += (unsigned)status_of(device, "pid_offset");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
    char path[2 * PATH_BYTES];

    snprintf(driver.path, sizeof driver.path, "%s/nvml", getenv("RANKSCOPE_DEVICE_ROOT"));
    snprintf(path, sizeof path, "%s/loaded_by", driver.path);
    FILE *log = fopen(path, "a");
    if (log) {
        fprintf(log, "%d\n", getpid());
        fclose(log);
    }
    return status_of(&driver, __func__);
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    return result == NVML_ERROR_NOT_SUPPORTED       ? "Not Supported"
           : result == NVML_ERROR_NO_PERMISSION     ? "Insufficient Permissions"
           : result == NVML_ERROR_DRIVER_NOT_LOADED ? "Driver Not Loaded"
           : result == NVML_ERROR_GPU_IS_LOST       ? "GPU is lost"
           : result == NVML_ERROR_NOT_FOUND         ? "Not Found"
                                                    : "Unknown Error";
}

/* It shows only the GPUs that the caller may open. */
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device)
{
    char minor[16] = "", path[2 * PATH_BYTES];

    snprintf(gpu.path, sizeof gpu.path, "%.900s/%.32s", driver.path, pciBusId);
    if (readlink(gpu.path, minor, sizeof minor - 1) <= 0)
        return NVML_ERROR_NOT_FOUND;
    snprintf(path, sizeof path, "%s/../dev/nvidia%s", driver.path, minor);
    *device = &gpu;
    return access(path, R_OK | W_OK) == 0 ? status_of(&gpu, __func__) : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length)
{
    if (length < NVML_DEVICE_UUID_V2_BUFFER_SIZE)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    return read_file(device, "uuid", uuid, (int)length) ? status_of(device, __func__) : NVML_ERROR_UNKNOWN;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned int *currentMode, unsigned int *pendingMode)
{
    *currentMode = *pendingMode = has_mig(device) ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
    return status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned int index,
                                                 nvmlDevice_t *migDevice)
{
    snprintf(instance.path, sizeof instance.path, "%.990s/mig/%u", device->path, index);
    *migDevice = &instance;
    if (index >= 7)
        return NVML_ERROR_INVALID_ARGUMENT;
    return access(instance.path, F_OK) == 0 ? status_of(device, __func__) : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    const unsigned percent = users_of(device, "compute").percent + users_of(device, "mps").percent;

    *utilization = (nvmlUtilization_t){ .gpu = percent < 100 ? percent : 100, .memory = 7 };
    return has_mig(device) ? NVML_ERROR_NOT_SUPPORTED : status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    const unsigned long long used = users_of(device, "compute").bytes + RESERVED_BYTES;

    *memory = (nvmlMemory_t){ .total = TOTAL_BYTES, .free = TOTAL_BYTES - used, .used = used };
    return has_mig(device) ? NVML_ERROR_NO_PERMISSION : status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    memory->total = TOTAL_BYTES;
    memory->reserved = RESERVED_BYTES;
    memory->used = users_of(device, "compute").bytes;
    memory->free = TOTAL_BYTES - RESERVED_BYTES - memory->used;
    return has_mig(device) ? NVML_ERROR_NO_PERMISSION : status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    *energy = (unsigned long long)(now.tv_sec * 1000 + now.tv_nsec / 1000000) * WATTS;
    return status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *power)
{
    *power = WATTS * 1000;
    return status_of(device, __func__);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned int *infoCount,
                                                  nvmlProcessInfo_v1_t *infos)
{
    return list(device, __func__, "compute", infoCount, infos);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses(nvmlDevice_t device, unsigned int *infoCount,
                                                     nvmlProcessInfo_v1_t *infos)
{
    return list(device, __func__, "mps", infoCount, infos);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t device, unsigned int *infoCount,
                                                   nvmlProcessInfo_v1_t *infos)
{
    return list(device, __func__, "graphics", infoCount, infos);
}
#endif
