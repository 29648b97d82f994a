#include "analyzer/code/stacks.h"

#include "analyzer/code/functions.h"
#include "analyzer/code/sites.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define USEFUL "Useful"
#define IN_MPI "MPI"

/* Takes over `frame`. */
static void push(struct stack *stack, char *frame)
{
    stack->frames = must_grow(stack->frames, stack->depth, sizeof *stack->frames);
    stack->frames[stack->depth++] = frame;
}

static struct stack *begin(struct stacks *stacks, const char *root, int64_t ns)
{
    stacks->items = must_grow(stacks->items, stacks->count, sizeof *stacks->items);
    struct stack *stack = &stacks->items[stacks->count++];
    *stack = (struct stack){ .ns = ns };
    push(stack, must_format("%s", root));
    return stack;
}

static void add_rest(struct stacks *stacks, const char *root, const char *name, int64_t ns)
{
    if (ns > 0)
        push(begin(stacks, root, ns), must_format("%s", name));
}

static void add_functions(struct stacks *stacks, const struct functions *functions)
{
    for (const struct hot_function *f = functions->items; f < functions->items + functions->count; f++) {
        struct stack *stack = begin(stacks, USEFUL, f->time.mean_ns);

        push(stack, must_format("%s", f->module));
        if (f->name || f->address != UNKNOWN)
            push(stack, function_label(f));
    }
    add_rest(stacks, USEFUL, "(other)", functions->other_ns);
    add_rest(stacks, USEFUL, "(in the kernel, or off the CPU)", functions->outside_ns);
}

static void push_path(struct stack *stack, const struct call_site *site)
{
    for (size_t i = site->frame_count; i--;) {
        const struct code_frame *frame = &site->frames[i];

        /* The offset of a call would part one caller into many. */
        push(stack,
             frame->function ? must_format("%s", frame->function) : must_format("(in %s)", frame->module));
    }
}

static void add_sites(struct stacks *stacks, const struct sites *sites, bool with_useful)
{
    for (const struct call_site *site = sites->items; site < sites->items + sites->count; site++) {
        struct stack *stack = begin(stacks, IN_MPI, site->mean_ns);

        push_path(stack, site);
        if (site->entry)
            push(stack, must_format("%s", site->entry));
        push(stack, must_format("%s", site->call));
        if (!with_useful || site->before_ns <= 0)
            continue;
        stack = begin(stacks, USEFUL, site->before_ns);
        push_path(stack, site);
        push(stack, must_format("(before %s)", site->entry ? site->entry : site->call));
    }
    add_rest(stacks, IN_MPI, "(other)", sites->other_ns);
}

static int by_time(const void *left, const void *right)
{
    const struct stack *a = left, *b = right;

    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns)
                          : strcmp(a->frames[a->depth - 1], b->frames[b->depth - 1]);
}

struct stacks stacks_compute(const struct analysis *analysis)
{
    struct stacks stacks = { 0 };

    add_functions(&stacks, analysis->functions);
    add_sites(&stacks, analysis->sites, !analysis->functions->sampled);
    if (stacks.count)
        qsort(stacks.items, stacks.count, sizeof *stacks.items, by_time);
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    for (struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        for (size_t i = 0; i < stack->depth; i++)
            free(stack->frames[i]);
        free(stack->frames);
    }
    free(stacks->items);
}
