/* Hydra (MPICH, MVAPICH, Intel MPI) forwards the whole environment unless it is told not to. */
#include "cli/launch/forward.h"

#include <stdlib.h>
#include <string.h>

/* The value that `flag` gives the variable among these words, or NULL. */
static const char *assigned(const struct launch *launch, size_t from, size_t end, const char *flag,
                            const char *name)
{
    const char *value = NULL;

    for (size_t i = from; i + 1 < end; i++) {
        const char *word = launch->words[i], *entry = launch->words[i + 1];

        if (word[0] == '-' && strcmp(word + (word[1] == '-'), flag) == 0 && forward_names(entry, name))
            value = strchr(entry, '=') ? strchr(entry, '=') + 1 : launch->words[i + 2];
    }
    return value;
}

/* Puts `flag NAME VALUE` at `at` for each variable that the words from `from` to `end` leave out. */
static void name_variables(struct launch *launch, size_t at, size_t from, size_t end, const char *flag)
{
    for (const char *const *name = launch->variables; *name; name++) {
        const char *global = assigned(launch, launch->launcher_at, launch->count, "-genv", *name);

        if (assigned(launch, from, end, flag, *name))
            continue;
        forward_insert(launch, at, global ? global : getenv(*name));
        forward_insert(launch, at, *name);
        forward_insert(launch, at, flag);
        end += 3;
    }
}

static bool restricts_by_default(void)
{
    const char *mpich = getenv("HYDRA_ENV"), *intel = getenv("I_MPI_HYDRA_ENV");

    return (mpich && strcmp(mpich, "all") != 0) || (intel && strcmp(intel, "all") != 0);
}

static size_t find_flag(const struct launch *launch, size_t from, size_t end, const char *flags)
{
    while (from < end
           && !(launch->words[from][0] == '-'
                && forward_is_one_of(launch->words[from] + strspn(launch->words[from], "-"), flags)))
        from++;
    return from;
}

void forward_hydra(struct launch *launch)
{
    size_t first = launch->launcher_at + 1;

    if (restricts_by_default()
        || find_flag(launch, first, launch->count, "genvnone genvlist genvexcl") < launch->count)
        name_variables(launch, first, first, launch->count, "-genv");
    /* Under Intel MPI, a program's own list hides even what -genv sets. */
    for (size_t from = first; from < launch->count; from = forward_program_end(launch, from) + 1) {
        size_t end = forward_program_end(launch, from),
               at = find_flag(launch, from, end, "envnone envlist envexcl");

        if (at < end)
            name_variables(launch, at, from, end, "-env");
    }
}
