#include "cli/launch/launch.h"

#include "base/memory.h"
#include "base/pattern.h"
#include "cli/launch/identify.h"
#include "launchers/launcher.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* As the collector would name it. The name travels in lists split at commas, so it keeps plain characters. */
static char *default_name(const struct launch *launch)
{
    char *name =
        must_format("rankscope-%.40s-%s.db", launch->program ? basename(launch->program) : "job", launch->id);

    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-_.+", *c))
            *c = '_';
    return name;
}

static void extend_variable(struct launch *launch, const char *name)
{
    const char *users = getenv(name);
    char *value = forward_value(launch, name, users ? users : "");

    if (!users)
        words_add(&launch->were_unset, "%s", name);
    setenv(name, value, 1);
    free(value);
}

static void set_variables(struct launch *launch, const char *output)
{
    static const char *const optional[] = { "RANKSCOPE_EVENTS", "RANKSCOPE_REGIONS", "RANKSCOPE_SAMPLING",
                                            "RANKSCOPE_DEVICES" };
    const char *named = output ? output : getenv("RANKSCOPE_OUTPUT");
    char *name = default_name(launch);

    words_split(&launch->variables, FORWARDED_VARIABLES);
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
        if (getenv(optional[i]))
            words_add(&launch->variables, "%s", optional[i]);
    launch->output_chosen = output != NULL;
    extend_variable(launch, "LD_PRELOAD");
    extend_variable(launch, "ASAN_OPTIONS");
    /* An id or name of each rank's own would split the job into as many runs. */
    if (!launch->is_a_rank)
        setenv("RANKSCOPE_RUN_ID", launch->id, 1);
    if (named && *named)
        forward_set_output(launch, named);
    else if (!launch->is_a_rank)
        forward_set_output(launch, name);
    free(name);
}

static void forward_as(struct launch *launch, const char *name, const char *value)
{
    setenv(name, value, 1);
    words_add(&launch->variables, "%s", name);
}

/* Whoever types `rankscope run` wants a run, whatever their profile or the site's says of other jobs. */
static int override_site(struct launch *launch, bool was_preloaded, struct error *err)
{
    const char *min_seconds = getenv("RANKSCOPE_MIN_SECONDS");

    if (min_seconds_ns(min_seconds) == UNKNOWN)
        return error_set(err, "RANKSCOPE_MIN_SECONDS is '%s', which is not a number of seconds", min_seconds);
    if (min_seconds)
        forward_as(launch, "RANKSCOPE_MIN_SECONDS", was_preloaded ? "" : min_seconds);
    if (getenv("RANKSCOPE_DISABLE"))
        forward_as(launch, "RANKSCOPE_DISABLE", "0");
    if (!launch->is_a_rank && is_site_mode(launch->output, getenv("RANKSCOPE_MIN_SECONDS")))
        forward_as(launch, "RANKSCOPE_RECEIPT", launch->id);
    return 0;
}

int launch_prepare(struct launch *launch, char *const *words, const char *collector, const char *output,
                   struct error *err)
{
    const char *preload = getenv("LD_PRELOAD");
    const bool was_preloaded = preload && strstr(preload, "libcollect.so");
    uint64_t random;

    *launch = (struct launch){ .collector = collector };
    if (strpbrk(collector, " :"))
        return error_set(
            err, "%s: LD_PRELOAD cannot hold a path with a space or colon; move the installation", collector);
    if (getrandom(&random, sizeof random, 0) < 0)
        return error_set(err, "cannot make a run id: %s", strerror(errno));
    snprintf(launch->id, sizeof launch->id, "%012" PRIx64, random >> 16);
    for (; *words; words++)
        words_add(&launch->command, "%s", *words);

    identify_launch(launch);
    set_variables(launch, output);
    forward_adopt_assignments(launch);
    if (override_site(launch, was_preloaded, err) < 0)
        return -1;
    forward_all(launch);
    return 0;
}

void launch_clear(struct launch *launch)
{
    words_free(&launch->command);
    words_free(&launch->variables);
    words_free(&launch->were_unset);
    free(launch->program);
    free(launch->output);
}
