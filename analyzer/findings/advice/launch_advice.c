/* A corrected line as part of a finding. */
#include "analyzer/findings/rule_context.h"
#include "launchers/common/secrets.h"

#include <stdlib.h>
#include <string.h>

static void say_changes(struct finding *finding, const struct launch_line *line)
{
    char *additions = line_additions(line), *wrapper = line_wrapper(line);

    if (additions)
        finding_advise(finding, "Launch with `%s`.", additions);
    if (wrapper)
        finding_advise(finding, "Put `%s` before the program and its wrappers.", wrapper);
    for (size_t i = 1; i < line->unset.count; i += 2)
        finding_advise(finding, "Unset %s.", line->unset.items[i]);
    for (size_t i = 0; i < line->notes.count; i++)
        finding_advise(finding, "%s", line->notes.items[i]);
    if (!line->usable && line->added.count)
        finding_advise(finding, "Take out any option that says otherwise, and keep the rest of your line.");
    if (!line->seen && line->launcher->place && !line_setting(line, "RANKSCOPE_RUN_ID"))
        finding_advise(finding,
                       "No rank saw that line; under `rankscope run`, the report corrects it whole.");
    free(wrapper);
    free(additions);
}

/* The recorded line starts at the launcher, so it lacks a container that is around the launcher too. */
static void point_out_container(struct finding *finding, const struct launch_line *line)
{
    const char *image = line_setting(line, "APPTAINER_NAME");

    image = image ? image : line_setting(line, "SINGULARITY_NAME");
    if (image && !strstr(finding->launch_line, "apptainer") && !strstr(finding->launch_line, "singularity"))
        finding_advise(finding,
                       "If the launcher ran in the container %s, as the ranks did, start this line there.",
                       image);
}

void finding_launch(struct finding *finding, struct launch_line *line)
{
    say_changes(finding, line);
    finding->launch_line = line_finish(line);
    if (finding->launch_line)
        point_out_container(finding, line);
    if (finding->launch_line && strstr(finding->launch_line, HIDDEN_VALUE))
        finding_advise(finding,
                       "The line will not work until you put back what is hidden as `" HIDDEN_VALUE "`.");
    line_close(line);
}
