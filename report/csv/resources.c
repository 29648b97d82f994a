#include "report/csv/resources.h"

#include "report/csv.h"

void csv_resources(FILE *out, const struct run *run, const struct resources *resources)
{
    struct csv csv =
        csv_begin(out, "host,ranks,model_procs,"
                       "machine_cpus,granted_cpus,cpu_source,granted_cores,busy_cores,useful_cores,"
                       "machine_memory_bytes,granted_memory_bytes,memory_source,model_memory_bytes,"
                       "used_memory_bytes,headroom_memory_bytes,worker_peak_bytes,"
                       "disk_bytes,disk_free_bytes,model_disk_bytes,written_bytes");

    for (size_t i = 0; i < resources->node_count; i++) {
        const struct node_resources *node = &resources->nodes[i];

        csv_text(&csv, run->nodes[i].host);
        csv_int(&csv, node->ranks);
        csv_int(&csv, node->model_procs);

        csv_int(&csv, node->grant.machine_cpus);
        csv_number(&csv, node->grant.cpus);
        csv_text(&csv, grant_source_names[node->grant.cpu_source]);
        csv_number(&csv, node->grant.cores);
        csv_number(&csv, node->busy_cores);
        csv_number(&csv, node->useful_cores);

        csv_int(&csv, node->machine_memory_bytes);
        csv_int(&csv, node->grant.memory_bytes);
        csv_text(&csv, grant_source_names[node->grant.memory_source]);
        csv_int(&csv, node->model_memory_bytes);
        csv_int(&csv, node->used_memory_bytes);
        csv_int(&csv, node->headroom_memory_bytes);
        csv_int(&csv, node->worker_peak_bytes);

        csv_int(&csv, node->disk_bytes);
        csv_int(&csv, node->disk_free_bytes);
        csv_int(&csv, node->model_disk_bytes);
        csv_int(&csv, node->written_bytes);
        csv_end_row(&csv);
    }
}
