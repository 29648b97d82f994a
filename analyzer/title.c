#include "analyzer/title.h"

#include "analyzer/groups/programs.h"
#include "base/memory.h"
#include "launchers/common/script.h"

#include <stdlib.h>

#define PROGRAMS_NAMED 3

char *title_of(const char *program, const char *command)
{
    char *script = script_in_command(program, command);

    return script || !program ? script : must_format("%s", program);
}

/* Format 1 has no scripts, but it has the first process's command. */
char *title_of_process(const struct run *run, size_t process)
{
    const struct process *p = &run->processes[process];

    return title_of(process_program(p), process == 0 && !p->script ? run->command : NULL);
}

char *title_of_run(const struct run *run)
{
    size_t *numbers = must_calloc(run->process_count, sizeof *numbers);
    size_t count = number_programs(run, numbers), named = 1;
    char *title = title_of_process(run, 0);

    for (size_t i = 1; title && i < run->process_count && named < count; i++) {
        char *before = title;

        if (numbers[i] != named)
            continue;
        bool rest = named == PROGRAMS_NAMED - 1 && count > PROGRAMS_NAMED;

        title = rest ? must_format("%s + %zu more", before, count - named)
                     : must_format("%s + %s", before, process_program(&run->processes[i]));
        named = rest ? count : named + 1;
        free(before);
    }
    free(numbers);
    return title;
}
