/* GPUs and energy, where they appear outside their own section. */
#ifndef REPORT_SECTIONS_MACHINE_DEVICES_H
#define REPORT_SECTIONS_MACHINE_DEVICES_H

#include "analyzer/devices/totals.h"
#include "analyzer/topology/excerpt.h"
#include "report/doc.h"
#include "report/formats/json_writer.h"

struct resources;

void say_gpu_use(struct doc *doc, const struct resources *r); /* nothing for a job without GPUs */
void put_gpu_hours(struct doc *doc, const struct resources *r);
struct label as_energy(double joules);                                /* "1.25 kWh" */
void say_energy(struct doc *doc, const struct device_totals *totals); /* nothing if none is known */

/* A line for each device near that NUMA domain, under its cores; with UNKNOWN, for those near no single one.
 */
void draw_devices(FILE *out, const struct run *run, const struct node *node, int64_t numa);

/* What the page draws beside a node's cores. */
void charts_of_devices(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);

#endif
