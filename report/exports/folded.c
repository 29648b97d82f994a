#include "report/exports/folded.h"

#include "base/memory.h"
#include "report/formats/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_STACKS = 1000 };

void folded_write(FILE *out, const struct stacks *stacks)
{
    for (const struct stack *stack = stacks->items;
         stack < stacks->items + stacks->count && stack->ns >= 1000; stack++) {
        for (size_t i = 0; i < stack->depth; i++) {
            char *frame = must_format("%s", stack->frames[i]);

            for (char *at = frame; (at = strchr(at, ';')) != NULL;)
                *at = ',';
            text_put(out, "%s%s", i ? ";" : "", frame);
            free(frame);
        }
        fprintf(out, " %lld\n", (long long)(stack->ns / 1000));
    }
}

/* Past the bound a stack keeps its root alone, so that the totals hold. */
void charts_of_stacks(struct json *json, const struct analysis *analysis)
{
    struct stacks stacks = stacks_compute(analysis);

    json_array(json, "stacks");
    for (size_t i = 0; i < stacks.count; i++) {
        json_array(json, NULL);
        json_seconds(json, NULL, stacks.items[i].ns);
        for (size_t frame = 0; frame < (i < PAGE_STACKS ? stacks.items[i].depth : 1); frame++)
            json_text(json, NULL, stacks.items[i].frames[frame]);
        json_close(json);
    }
    json_close(json);
    stacks_free(&stacks);
}
