/* srun forwards the whole environment, unless --export or the variables that stand for it give a list. */
#include "cli/launch/forward.h"

#include "analyzer/findings/advice/words.h"
#include "analyzer/srun_switches.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool takes_next_word(const char *option)
{
    if (option[1] == '-')
        return !strchr(option, '=') && !forward_is_one_of(option + 2, SRUN_SWITCHES);
    const char *letter = option + 1;
    while (*letter && word_is_listed(letter, 1, SRUN_SWITCHES))
        letter++;
    return letter[0] >= 'A' && letter[1] == '\0'; /* "-n", but not "-n4" or "-K1" */
}

static bool starts_with_keyword(const char *list, const char *keyword)
{
    return strncasecmp(list, keyword, strlen(keyword)) == 0 && strchr(",", list[strlen(keyword)]);
}

/* NONE cannot be joined with names, but names alone export nothing else either. */
static char *with_our_variables(struct launch *launch, const char *list)
{
    if (strcasecmp(list, "ALL") == 0)
        return must_format("%s", list);
    /* Beside ALL, the environment's value beats the list's, so ours must not hide the user's. */
    if (starts_with_keyword(list, "ALL") && strstr(list, ",LD_PRELOAD=") && !launch->had_preload)
        unsetenv("LD_PRELOAD");
    return forward_list(
        launch, starts_with_keyword(list, "NONE") || starts_with_keyword(list, "NIL") ? "" : list, ',');
}

/* Stops at the program, whose own arguments may well include an --export. */
static void extend_options(struct launch *launch, size_t at)
{
    for (; at < launch->count && launch->words[at][0] == '-' && strcmp(launch->words[at], "--") != 0; at++) {
        const char *option = launch->words[at];

        if (strncmp(option, "--export=", strlen("--export=")) == 0) {
            char *list = with_our_variables(launch, option + strlen("--export="));
            forward_replace(launch, at, must_format("--export=%s", list));
            free(list);
        } else if (takes_next_word(option) && ++at < launch->count && strcmp(option, "--export") == 0) {
            forward_replace(launch, at, with_our_variables(launch, launch->words[at]));
        }
    }
}

void forward_srun(struct launch *launch)
{
    /* sbatch --export leaves its list in the second of these. */
    const char *variable = getenv("SRUN_EXPORT_ENV") ? "SRUN_EXPORT_ENV" : "SLURM_EXPORT_ENV",
               *list = getenv(variable);

    if (list) {
        char *extended = with_our_variables(launch, list);
        setenv(variable, extended, 1);
        free(extended);
    }
    for (size_t from = launch->launcher_at + 1; from < launch->count;
         from = forward_program_end(launch, from) + 1)
        extend_options(launch, from);
}
