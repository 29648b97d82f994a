#include "analyzer/rank_map/launch/hosts.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLURM_HOSTS "SLURM_JOB_NODELIST"
#define DIGITS "0123456789"
#define MAX_DIGITS 9
#define MAX_NAME 255

bool is_host_name(const char *text)
{
    size_t length = strspn(text, DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-");

    return length && length <= MAX_NAME && !text[length] && *text != '-';
}

/* A scheduler may list a host once for each of its CPUs. */
static bool add_host(struct words *hosts, const char *name)
{
    size_t i = hosts->count;

    while (i > 0 && strcmp(hosts->items[i - 1], name) != 0)
        i--;
    if (i == 0)
        words_add(hosts, "%s", name);
    return is_host_name(name);
}

static long read_number(const char **at)
{
    size_t digits = strspn(*at, DIGITS);
    long number = digits && digits <= MAX_DIGITS ? strtol(*at, NULL, 10) : -1;

    *at += digits;
    return number;
}

/* Adds the hosts of one name, which may have several pairs of brackets. Returns whether it is well formed. */
static bool expand(struct words *hosts, const char *name, size_t most)
{
    const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL, *at = open;
    bool good = close != NULL;

    if (!open)
        return add_host(hosts, name);
    while (good && at < close && hosts->count < most) {
        int width = (int)strspn(++at, DIGITS);
        long first = read_number(&at), last = first;

        if (*at == '-') {
            at++;
            last = read_number(&at);
        }
        good = first >= 0 && last >= first && (*at == ',' || at == close);
        for (long number = first; good && number <= last && hosts->count < most; number++) {
            char *one = must_format("%.*s%0*ld%s", (int)(open - name), name, width, number, close + 1);

            good = open - name < MAX_NAME && expand(hosts, one, most);
            free(one);
        }
    }
    return good;
}

int hosts_of_list(struct words *hosts, const char *list, size_t most, const char *origin, struct error *err)
{
    int rc = 0;

    for (const char *at = list, *end; rc == 0 && *(at += strspn(at, ", \t\r\n")) && hosts->count < most;
         at = end) {
        bool inside = false;

        for (end = at; *end && (inside || !strchr(", \t\r\n", *end)); end++)
            inside = *end == '[' || (inside && *end != ']');

        char *name = must_format("%.*s", (int)(end - at), at);
        if (!expand(hosts, name, most))
            rc = error_set(err, "%s: '%.80s' is not a host, nor a range such as node[01-04]", origin, name);
        free(name);
    }
    return rc;
}

static int hosts_of_file(struct words *hosts, const char *path, size_t most, struct error *err)
{
    FILE *in = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    int rc = in ? 0 : error_set(err, "%s: cannot read the allocation's hosts: %s", path, strerror(errno));

    while (rc == 0 && getline(&line, &room, in) > 0)
        rc = hosts_of_list(hosts, line, most, path, err);
    if (in)
        fclose(in);
    free(line);
    return rc;
}

static const char *host_file(void)
{
    return getenv("PBS_NODEFILE") ? getenv("PBS_NODEFILE") : getenv("LSB_DJOB_HOSTFILE");
}

bool hosts_are_allocated(void)
{
    return getenv(SLURM_HOSTS) || host_file();
}

int hosts_of_allocation(struct words *hosts, size_t most, struct error *err)
{
    const char *list = getenv(SLURM_HOSTS), *file = host_file();

    if (list)
        return hosts_of_list(hosts, list, most, SLURM_HOSTS, err);
    return file ? hosts_of_file(hosts, file, most, err) : 0;
}
