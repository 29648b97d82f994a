#include "analyzer/findings/advice/layout.h"

#include "analyzer/placement/thread_load.h"
#include "analyzer/resources/request.h"
#include "base/memory.h"

#include <stdlib.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Where the cpuset is unknown, the job had at least the CPUs that it sat on. */
static struct extent room_of(const struct node_binding *node)
{
    return node->room.cpus ? node->room : node->seated;
}

static void find_team(struct layout *layout, const struct rule_context *context)
{
    size_t widest = 0;

    for (size_t i = 1; i < context->run->process_count; i++)
        if (context->binding->widths[i] > context->binding->widths[widest])
            widest = i;
    const struct process *p = &context->run->processes[widest];
    struct load *loads = must_calloc(p->thread_count, sizeof *loads);

    process_loads(p, loads);
    layout->had_threads = context->binding->widths[widest];
    layout->openmp = true;
    for (size_t i = 1; i < p->thread_count; i++) {
        layout->openmp &= !loads[i].working || p->threads[i].role == ROLE_OPENMP;
        layout->has_team |= loads[i].working && p->threads[i].role == ROLE_OPENMP;
    }
    free(loads);
}

/* `per_node` ranks on every node, or with 0 as many as each had. Returns whether there are CPUs for them. */
static bool fit(struct layout *layout, const struct rule_context *context, size_t per_node, size_t threads)
{
    const struct run *run = context->run;
    size_t cores = SIZE_MAX, cpus = SIZE_MAX; /* per rank, on the tightest node */
    const bool one_thread_per_core = run_asked_one_thread_per_core(run);

    layout->per_node = per_node ? per_node : run->nodes[0].process_count;
    layout->regular = true;
    layout->moves = per_node > 0;
    for (size_t i = 0; i < run->node_count; i++) {
        struct extent room = room_of(&context->binding->nodes[i]);
        size_t ranks = per_node ? per_node : run->nodes[i].process_count;

        layout->regular &=
            ranks == layout->per_node || (i + 1 == run->node_count && ranks < layout->per_node);
        layout->per_node = ranks > layout->per_node ? ranks : layout->per_node;
        if (room.cpus > room.cores)
            layout->smt = (room.cpus + room.cores - 1) / room.cores;
        if (one_thread_per_core)
            room.cpus = room.cores;
        if (room.cpus) {
            cores = least(cores, room.cores / ranks);
            cpus = least(cpus, room.cpus / ranks);
        }
    }
    if (cpus == SIZE_MAX)
        cores = cpus = threads;
    layout->hardware_threads = threads > cores && (threads <= cpus || !cores);
    layout->stride = layout->hardware_threads ? cpus : cores;
    layout->threads = least(threads, layout->stride);
    return cpus > 0;
}

/* Launchers count domains on the whole node, so this holds only for a job that has all of it. */
static void divide_among_numa(struct layout *layout, const struct rule_context *context)
{
    size_t domains = context->binding->nodes[0].room.numa;

    if (domains < 2 || !layout->regular || layout->per_node % domains)
        return;
    for (size_t i = 0; i < context->binding->node_count; i++) {
        const struct node_binding *node = &context->binding->nodes[i];

        if (!node->hardware || node->room.numa != domains || node->room.cpus != node->hardware->cpu_count)
            return;
    }
    layout->per_numa = layout->per_node / domains;
}

static struct layout as_it_ran(const struct rule_context *context)
{
    struct layout layout = { .ranks = context->run->process_count,
                             .binds = true,
                             .cyclic = context->placement->pattern == PATTERN_CYCLIC };

    find_team(&layout, context);
    return layout;
}

static size_t fewest_cores(const struct rule_context *context)
{
    size_t cores = SIZE_MAX;

    for (size_t i = 0; i < context->binding->node_count; i++)
        if (room_of(&context->binding->nodes[i]).cores)
            cores = least(cores, room_of(&context->binding->nodes[i]).cores);
    return cores;
}

static struct layout layout_even(const struct rule_context *context)
{
    struct layout layout = as_it_ran(context);
    size_t nodes = context->run->node_count;

    if (!fit(&layout, context, (layout.ranks + nodes - 1) / nodes, layout.had_threads)) {
        fit(&layout, context, fewest_cores(context), layout.had_threads);
        layout.ranks = least(layout.ranks, layout.per_node * nodes);
    }
    divide_among_numa(&layout, context);
    return layout;
}

/* One team size for all would starve one program, or swell another. */
static bool programs_differ_in_threads(const struct rule_context *context)
{
    const uint32_t *widths = context->binding->widths;
    struct launch_line line = line_open(context->run);
    bool differ = false;

    for (size_t i = 1; line.several_programs && i < context->run->process_count; i++)
        differ |= widths[i] != widths[0];
    line_close(&line);
    return differ;
}

struct layout layout_fitted(const struct rule_context *context)
{
    struct layout layout = as_it_ran(context);

    if (programs_differ_in_threads(context))
        layout.teams = context->binding->widths;
    if (!fit(&layout, context, 0, layout.had_threads) && !layout.teams && !job_has_gpus(context->resources))
        return layout_even(context);
    if (layout.teams)
        layout.threads = layout.had_threads;
    divide_among_numa(&layout, context);
    return layout;
}

struct layout layout_placed(const struct rule_context *context, size_t per_node)
{
    struct layout layout = as_it_ran(context);

    fit(&layout, context, per_node, layout.had_threads);
    layout.threads = layout.had_threads;
    layout.binds = false;
    return layout;
}

struct layout layout_by_numa(const struct rule_context *context)
{
    struct layout layout = as_it_ran(context);
    const struct node_binding *first = &context->binding->nodes[0];
    size_t domains = first->room.numa;

    if (!domains || programs_differ_in_threads(context)
        || !fit(&layout, context, domains, (first->workers + domains - 1) / domains))
        return layout_fitted(context);
    layout.ranks = domains * context->run->node_count;
    divide_among_numa(&layout, context);
    return layout;
}
