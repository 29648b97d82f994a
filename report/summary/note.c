#include "report/summary/note.h"

#include "base/memory.h"
#include "base/shell.h"
#include "report/formats/terminal.h"
#include "report/summary/words.h"

#include <stdlib.h>
#include <unistd.h>

#define SHARE_WORTH_A_NOTE 0.25 /* for a job without a finding */
#define SHARE_WORTH_TELLING 0.1
#define LITTLE_USED 0.25 /* of the memory or time that was asked for */
#define SHORT_LIMIT_NS NS_PER_HOUR
#define SMALL_REQUEST_BYTES (4.0 * (1 << 30))

#define AS_SENTENCE(name, words, sentence) sentence,
static const char *const ending_sentences[] = { OUTCOMES(AS_SENTENCE) };

char *report_command_for(const struct digest *run)
{
    char *directory = *run->path == '/' ? NULL : getcwd(NULL, 0);
    char *path = must_format("%s%s%s", directory ? directory : "", directory ? "/" : "", run->path);
    char *quoted = shell_quote(path), *command = must_format("rankscope report %s", quoted);

    free(quoted);
    free(path);
    free(directory);
    return command;
}

static void say_loss(FILE *out, const struct row *job)
{
    const struct digest *run = job->worst;
    const struct time_unit unit = time_unit_of(job);
    const size_t cause = row_main_cause(job);

    text_put(out, "Your %s%s", run->job ? "job " : "run", run->job ? run->job : "");
    if (run->program)
        text_put(out, " of %s", run->program);
    if (job->started_at != UNKNOWN)
        text_put(out, ", started on %s,", as_local_time(job->started_at, "%Y-%m-%d at %H:%M").text);
    text_put(out, " held %s core-%s.", as_hours(hours_held(job->cores), unit).text, unit.name);
    if (hours_wasted_share(job->cores) >= SHARE_WORTH_TELLING)
        text_put(out, " About %s of them did not go into computing; the largest part was %s.",
                 as_hours(hours_wasted(job->cores), unit).text, waste_words(cause));
    if (hours_wasted(job->gpus) > 0)
        text_put(out, " Its GPUs were idle for %s of %s GPU-%s.",
                 as_hours(hours_wasted(job->gpus), unit).text, as_hours(hours_held(job->gpus), unit).text,
                 unit.name);
    for (enum ended ended = 0; ended < ENDED_COUNT; ended++)
        if (job->endings[ended] && ending_sentences[ended] && job->job_count == 1)
            text_put(out, " %s", ending_sentences[ended]);
    fputs("\n\n", out);
}

static void say_advice(FILE *out, const struct row *job)
{
    const struct advice *advice = job->advice;

    if (job->run_count > 1)
        fprintf(out,
                "The job had %zu launches. What follows is about one of them, so please check that it suits "
                "the others.\n\n",
                job->run_count);
    if (advice->message)
        text_line(out, "Why: %s", advice->message);
    if (advice->fix) {
        fputc('\n', out);
        text_line(out, "What should help: %s", advice->fix);
    }
    if (advice->launch_line)
        text_line(out, "    %s", advice->launch_line);
    fputc('\n', out);
}

/* The use of a job that was cut short, or much of which was not recorded, says nothing of what it needs. */
static void say_requests(FILE *out, const struct row *job)
{
    const bool whole = job->job_count == 1 && job->endings[ENDED_finished]
                       && job->cores.unmeasured < SHARE_WORTH_TELLING * hours_held(job->cores);
    const bool memory =
        job->memory.asked > SMALL_REQUEST_BYTES && job->memory.used < LITTLE_USED * job->memory.asked;
    const bool time =
        job->time.asked > (double)SHORT_LIMIT_NS && job->time.used < LITTLE_USED * job->time.asked;

    if (!whole || !(memory || time))
        return;
    fputs("Also, its MPI programs needed only ", out);
    if (memory)
        text_put(out, "%s of the %s of memory%s", as_bytes(job->memory.used).text,
                 as_bytes(job->memory.asked).text, time ? " and " : "");
    if (time)
        text_put(out, "%s of the %s", as_duration((int64_t)job->time.used).text,
                 as_duration((int64_t)job->time.asked).text);
    fputs(" that it asked for. A smaller request often starts sooner.\n\n", out);
}

char *note_on(const struct row *job)
{
    char *text = NULL;
    size_t size;

    if (!job->advice && !(hours_wasted_share(job->cores) >= SHARE_WORTH_A_NOTE))
        return NULL;
    FILE *out = must_have(open_memstream(&text, &size));
    char *command = report_command_for(job->worst);

    fputs("Hello,\n\n", out);
    say_loss(out, job);
    if (job->advice)
        say_advice(out, job);
    say_requests(out, job);
    fputs("This command shows the details:\n", out);
    text_line(out, "    %s", command);
    fputs("\nIf you would like help with it, or if this is as you intended, please let us know.\n", out);
    fclose(out);
    free(command);
    return text;
}
