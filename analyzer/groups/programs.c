#include "analyzer/groups/programs.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const char *process_program(const struct process *p)
{
    return p->script ? p->script : p->program;
}

static int by_program(const void *left, const void *right)
{
    return strcmp(process_program(left), process_program(right));
}

static void keep_process(void *process)
{
    (void)process;
}

/* An interpreter whose command could not be read has no script on record, which makes it no other program. */
static bool differs(const struct process *p, const struct process *before)
{
    if (!process_program(p) || (!p->script && before->program && strcmp(p->program, before->program) == 0))
        return false;
    return by_program(p, before) != 0;
}

size_t number_programs(const struct run *run, size_t *numbers)
{
    const struct process *named = NULL; /* the last one that started a stretch of one program */
    void *firsts = NULL;                /* a tree of each program's first process */
    size_t count = 0, number = 0;

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        if (named ? differs(p, named) : process_program(p) != NULL) {
            const struct process *const *first = must_have(tsearch(p, &firsts, by_program));

            number = *first == p ? count++ : numbers[*first - run->processes];
            named = p;
        }
        numbers[i] = number;
    }
    tdestroy(firsts, keep_process);
    return count ? count : 1;
}
