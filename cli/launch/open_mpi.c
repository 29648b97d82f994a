/* Open MPI forwards to other hosts only what is named, by -x or by the parameter mca_base_env_list.
 * Version 4 refuses to start a job that uses both, so whichever the user has is the one to extend. */
#include "cli/launch/forward.h"

#include "base/memory.h"
#include "cli/launch/identify.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIST "mca_base_env_list"
#define BLANKS " \t\r\n"

/* The index of the parameter's value on the line, or 0. */
static size_t parameter_on_line(const struct launch *launch, const char *name)
{
    for (size_t i = launch->launcher_at + 1; i + 2 < launch->count; i++)
        if (forward_is_one_of(launch->words[i], "--mca -mca --gmca -gmca --omca")
            && strcmp(launch->words[i + 1], name) == 0)
            return i + 2;
    return 0;
}

/* The index of `OMPI_MCA_name=...` given to an env command before the launcher, or 0. */
static size_t parameter_before_launcher(const struct launch *launch, const char *variable)
{
    for (size_t i = 1; i < launch->launcher_at; i++)
        if (forward_names(launch->words[i], variable) && strchr(launch->words[i], '='))
            return i;
    return 0;
}

static char *unquoted(char *value)
{
    size_t length = strlen(value += strspn(value, BLANKS));

    while (length > 0 && strchr(BLANKS, value[length - 1]))
        length--;
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return quoted ? must_format("%.*s", (int)length - 2, value + 1) : must_format("%.*s", (int)length, value);
}

static char *parameter_in_file(const char *directory, const char *file, const char *name)
{
    char *path = must_format("%s/%s", directory ? directory : "", file), *line = NULL, *value = NULL;
    FILE *in = directory ? fopen(path, "re") : NULL;
    size_t room = 0;

    while (in && getline(&line, &room, in) > 0) {
        char *at = line + strspn(line, BLANKS);

        if (strncmp(at, name, strlen(name)) != 0)
            continue;
        at += strlen(name);
        at += strspn(at, BLANKS);
        if (*at == '=') {
            free(value);
            value = unquoted(at + 1);
        }
    }
    if (in)
        fclose(in);
    free(line);
    free(path);
    return value;
}

/* From the environment, the user's file or the site's, in Open MPI's order. The caller frees it; may be NULL.
 */
static char *parameter_elsewhere(const struct launch *launch, const char *name)
{
    char *variable = must_format("OMPI_MCA_%s", name),
         *mpirun = identify_executable(launch->words[launch->launcher_at]);
    const char *prefix = mpirun ? dirname(dirname(mpirun)) : NULL, *set = getenv(variable);
    char *value =
        set ? must_format("%s", set) : parameter_in_file(getenv("HOME"), ".openmpi/mca-params.conf", name);

    if (!value && prefix && strcmp(prefix, "/usr") == 0)
        value = parameter_in_file("/etc/openmpi", "openmpi-mca-params.conf", name);
    else if (!value)
        value = parameter_in_file(prefix, "etc/openmpi-mca-params.conf", name);
    free(mpirun);
    free(variable);
    return value;
}

static char list_separator(const struct launch *launch)
{
    size_t at = parameter_on_line(launch, LIST "_delimiter");
    char *elsewhere = parameter_elsewhere(launch, LIST "_delimiter");
    const char *chosen = at ? launch->words[at] : elsewhere;
    char separator = (chosen && *chosen ? chosen : ";")[0];

    free(elsewhere);
    return separator;
}

/* Version 4 ignores -x on the line beside --app, and then the list serves unless the file has -x itself. */
static bool app_file_needs_list(const struct launch *launch)
{
    size_t at = launch->launcher_at + 1;
    char word[4];
    bool has_x = false;

    while (at + 1 < launch->count && !forward_is_one_of(launch->words[at], "--app -app"))
        at++;
    FILE *in = launch->launcher == LAUNCHER_OPEN_MPI_4 && at + 1 < launch->count
                   ? fopen(launch->words[at + 1], "re")
                   : NULL;
    if (!in)
        return false;
    while (fscanf(in, "%3s%*[^" BLANKS "]", word) == 1)
        has_x |= forward_is_one_of(word, "-x --x");
    fclose(in);
    for (size_t i = launch->launcher_at + 1; i < launch->count; i++)
        has_x |= forward_is_one_of(launch->words[i], "-x --x");
    return !has_x;
}

static bool extend_list(struct launch *launch)
{
    size_t on_line = parameter_on_line(launch, LIST),
           before = parameter_before_launcher(launch, "OMPI_MCA_" LIST);
    char *elsewhere = parameter_elsewhere(launch, LIST);
    const char *list = on_line  ? launch->words[on_line]
                       : before ? strchr(launch->words[before], '=') + 1
                                : elsewhere;
    char *extended = list || app_file_needs_list(launch)
                         ? forward_list(launch, list ? list : "", list_separator(launch))
                         : NULL;

    if (on_line)
        forward_replace(launch, on_line, must_format("%s", extended));
    else if (before)
        forward_replace(launch, before, must_format("OMPI_MCA_" LIST "=%s", extended));
    else if (extended)
        setenv("OMPI_MCA_" LIST, extended, 1);

    bool used = extended != NULL;
    free(extended);
    free(elsewhere);
    return used;
}

/* Only NAME=VALUE counts if `with_value`. */
static bool exports(const struct launch *launch, size_t from, const char *name, bool with_value)
{
    for (size_t i = from, end = forward_program_end(launch, from); i + 1 < end; i++)
        if (forward_is_one_of(launch->words[i], "-x --x") && forward_names(launch->words[i + 1], name)
            && (!with_value || strchr(launch->words[i + 1], '=')))
            return true;
    return false;
}

/* Each program has its own -x. In version 5 it also inherits the first program's values. */
void forward_open_mpi(struct launch *launch)
{
    size_t first = launch->launcher_at + 1;

    if (extend_list(launch))
        return;
    for (size_t from = first; from < launch->count; from = forward_program_end(launch, from) + 1) {
        size_t at = from;

        for (const char *const *name = launch->variables; *name; name++) {
            if (exports(launch, from, *name, false)
                || (launch->launcher == LAUNCHER_OPEN_MPI_5 && exports(launch, first, *name, true)))
                continue;
            forward_insert(launch, at++, "-x");
            forward_insert(launch, at++, *name);
        }
    }
}
