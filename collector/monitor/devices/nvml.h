/* NVIDIA's library may crash, hang or start programs, so it is loaded only in a child of the monitor. That is
 * the monitor's own program, with this one argument. */
#ifndef COLLECTOR_MONITOR_DEVICES_NVML_H
#define COLLECTOR_MONITOR_DEVICES_NVML_H

#define NVML_ARGUMENT "--read-nvml"

/* Answers each PCI address that comes on standard input, a socket, with a struct gpu_reading. */
int nvml_serve(void);

#endif
