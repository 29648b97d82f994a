#include "collector/monitor/host/lsf.h"

#include "collector/monitor/host/scheduler_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From a list such as "alpha 4 beta 4". */
static int64_t slots_of(const char *list, const char *host)
{
    int64_t sum = 0;

    for (char *at = (char *)list; at && *(at += strspn(at, " "));) {
        const char *name = at;
        const size_t length = strcspn(name, " ");
        const int64_t slots = positive_count(name + length, &at);

        if (slots == UNKNOWN)
            return 0;
        sum += names_host(name, length, host) ? slots : 0;
    }
    return sum;
}

/* The file has a line per task: its host, its CPUs as "0,1,2", and perhaps more on its memory. */
static int64_t cpus_in_affinity_file(const char *path, const char *host)
{
    FILE *in = path ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t room = 0;
    int64_t sum = 0;

    while (in && getline(&line, &room, in) > 0) {
        const size_t length = strcspn(line, " \t\r\n");
        const char *at = line + length + strspn(line + length, " \t");

        if (!names_host(line, length, host))
            continue;
        for (size_t digits; (digits = strspn(at, "0123456789")); at += digits + (at[digits] == ','))
            sum++;
    }
    if (in)
        fclose(in);
    free(line);
    return sum;
}

/* With affinity, a slot may be a task of several cores. */
void lsf_describe(struct run *run)
{
    const char *asked = getenv("LSB_EFFECTIVE_RSRCREQ"), *host = run->nodes->host;
    const char *affinity = asked ? strstr(asked, "affinity[") : NULL,
               *count = affinity ? strchr(affinity, '(') : NULL;
    int64_t cpus = cpus_in_affinity_file(getenv("LSB_AFFINITY_HOSTFILE"), host);

    if (!cpus && (!count || positive_count(count + 1, NULL) == 1))
        cpus = slots_of(getenv("LSB_MCPU_HOSTS"), host);
    if (cpus > 0 && cpus <= MAX_CPUS)
        run->nodes->scheduler_cpus = cpus;
}
