/* AMD's and Intel's GPUs, as the kernel shows them in sysfs and /proc. */
#include "collector/monitor/devices/drivers/reading.h"
#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <string.h>
#include <unistd.h>

#define KFD_PROCESSES "/sys/class/kfd/kfd/proc/"

static int64_t number_of(const struct gpu_device *gpu, const char *name)
{
    char path[DEVICE_PATH_BYTES];

    return device_number(device_path(path, PCI_DEVICE "/%s", gpu->row.address, name));
}

/* Of a card with two dies, only the first gives the power, for both. The second gives an error or 0. */
static int64_t milli_of(const struct gpu_device *gpu, const char *name)
{
    const int64_t micro = number_of(gpu, name);

    return micro > 0 ? micro / 1000 : UNKNOWN;
}

static void read_energy(const struct gpu_device *gpu, struct gpu_reading *reading)
{
    reading->energy_mj = milli_of(gpu, "hwmon/hwmon*/energy1_input");
    if (reading->energy_mj == UNKNOWN)
        reading->power_mw = milli_of(gpu, "hwmon/hwmon*/power1_average");
    if (reading->energy_mj == UNKNOWN && reading->power_mw == UNKNOWN)
        reading->power_mw = milli_of(gpu, "hwmon/hwmon*/power1_input");
    if (reading->energy_mj == UNKNOWN && reading->power_mw == UNKNOWN)
        reading_explain(reading, "its driver gives no power");
}

void drm_read(const struct gpu_device *gpu, struct gpu_reading *reading)
{
    char path[DEVICE_PATH_BYTES], status[32];

    reading_clear(reading);
    reading->memory_bytes = number_of(gpu, "mem_info_vram_total");
    reading->used_bytes = number_of(gpu, "mem_info_vram_used");
    read_text(device_path(path, PCI_DEVICE "/power/runtime_status", gpu->row.address), status, sizeof status);
    const bool sleeps = strcmp(status, "suspended\n") == 0; /* asking for more would keep it awake */
    if (gpu->row.vendor == GPU_AMD)
        reading->busy_percent = sleeps ? 0 : number_of(gpu, "gpu_busy_percent");
    if (reading->busy_percent == UNKNOWN)
        reading_explain(reading, "its driver gives no utilization");
    if (sleeps)
        reading_explain(reading, "it gives no power while it is suspended");
    else
        read_energy(gpu, reading);
    reading->taken_ns = clock_ns(CLOCK_MONOTONIC);
}

/* A process holds a little memory on every GPU that it can see, but has queues only where it runs kernels. */
void drm_list_users(const struct kfd_listing *listings, size_t count)
{
    char path[DEVICE_PATH_BYTES];
    const size_t prefix = strlen(device_path(path, KFD_PROCESSES));
    glob_t queues;

    if (!count || access(path, R_OK) < 0)
        return;
    for (size_t at = 0; at < count; at++)
        listings[at].reading->lists_users = listings[at].reading->lists_mps_clients = true;
    device_files(device_path(path, KFD_PROCESSES "[0-9]*/queues/*/gpuid"), &queues);
    for (size_t i = 0; i < queues.gl_pathc; i++) {
        const long long pid = labelled_number(queues.gl_pathv[i] + prefix, "");
        const long long gpu_id = device_number(queues.gl_pathv[i]);

        device_path(path, KFD_PROCESSES "%lld/vram_%lld", pid, gpu_id);
        for (size_t at = 0; at < count; at++)
            if (listings[at].gpu_id == gpu_id)
                reading_add_user(listings[at].reading, pid, device_number(path));
    }
    globfree(&queues);
}

/* The keys are those of the kernel's "DRM client usage stats": i915 counts time, and xe cycles. */
int64_t drm_was_used(int64_t pid, int fd)
{
    static const char *const keys[] = { "drm-engine-compute:", "drm-engine-render:", "drm-cycles-ccs:",
                                        "drm-cycles-rcs:" };
    char path[DEVICE_PATH_BYTES], text[4096];
    int64_t most = UNKNOWN;

    read_text(device_path(path, "/proc/%lld/fdinfo/%d", (long long)pid, fd), text, sizeof text);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        most = within(labelled_number(text, keys[i]), most, 1);
    return most;
}
