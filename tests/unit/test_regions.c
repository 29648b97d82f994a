/* Regions: from a rank's memory to rows, from parts to a run, and from rows to figures. */
#include "analyzer/code/kernel_name.h"
#include "analyzer/code/regions.h"
#include "collector/monitor/rows/regions.h"
#include "schema/file/file.h"
#include "schema/parts/join.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With no name, it is the rank's sum of others. */
static struct region_time *add_region(struct run *run, int64_t rank, const char *name, double seconds,
                                      double mpi)
{
    struct process *p = synthetic_rank(run, rank);
    size_t at = 0;

    if (!run->region_names)
        run->region_names = synthetic_alloc(run, RUN_MAX_REGIONS, sizeof *run->region_names);
    if (!p->regions)
        p->regions = synthetic_alloc(run, RUN_MAX_REGIONS, sizeof *p->regions);
    while (name && at < run->region_name_count && strcmp(run->region_names[at].name, name) != 0)
        at++;
    if (name && at == run->region_name_count)
        run->region_names[run->region_name_count++].name = name;

    struct region_time *row = &p->regions[p->region_time_count++];
    *row = blank_region_time;
    row->name = name ? (int64_t)at : UNKNOWN;
    row->count = 1;
    row->time_ns = synthetic_ns(seconds);
    row->mpi_ns = name ? synthetic_ns(mpi) : UNKNOWN;
    return row;
}

static void test_figures_over_ranks(void)
{
    enum change { NONE, TWO_PROGRAMS, SMALL_OTHERS, LARGE_OTHERS, SEEN_EARLY };
    static const struct {
        const char *name;
        double seconds[4], mpi[4]; /* a rank with 0 s has no row */
        enum change change;
        double mean, balance;
    } cases[] = {
        { "even", { 2, 2, 2, 2 }, { 0 }, NONE, 2, 1 },
        { "the others wait inside it", { 6, 6, 6, 6 }, { 4, 4, 4, 0 }, NONE, 6, 0.5 },
        { "one rank", { 0, 4 }, { 0 }, NONE, 1, 0.25 },
        { "all of one program", { 0, 4, 0, 4 }, { 0 }, TWO_PROGRAMS, 4, 1 },
        { "nothing but MPI", { 2, 2, 2, 2 }, { 2, 2, 2, 1.999 }, NONE, 2, NAN },
        { "too short to matter elsewhere", { 0, 4, 4, 4 }, { 0 }, SMALL_OTHERS, 3, 0.75 },
        { "perhaps among a rank's others", { 0, 4, 4, 4 }, { 0 }, LARGE_OTHERS, 3, NAN },
        { "listed by all, beside others", { 4, 4, 4, 4 }, { 0 }, LARGE_OTHERS, 4, 1 },
        { "a rank was last seen early", { 1, 2, 2, 2 }, { 0 }, SEEN_EARLY, 1.75, NAN },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 4 });
        const enum change change = cases[i].change;

        for (int rank = 0; rank < 4; rank++) {
            if (cases[i].seconds[rank] > 0)
                add_region(run, rank, "solve", cases[i].seconds[rank], cases[i].mpi[rank]);
            if (change == SMALL_OTHERS || change == LARGE_OTHERS)
                add_region(run, rank, NULL, 5, 0)->longest_ns =
                    synthetic_ns(change == SMALL_OTHERS ? 0.1 : 4);
            if (change == TWO_PROGRAMS && rank % 2)
                synthetic_rank(run, rank)->program = "ocean";
        }
        if (change == SEEN_EARLY) {
            run->processes->ending = ENDING_UNSEEN;
            run->processes->end_ns /= 2;
        }
        const struct region_totals regions = regions_compute(run);
        REQUIRE(regions.count && regions.items->name);
        CHECK_NEAR(cases[i].name, regions.items->mean_ns, cases[i].mean * 1e9, 1);
        if (isnan(cases[i].balance))
            CHECK(cases[i].name, isnan(regions.items->load_balance));
        else
            CHECK_NEAR(cases[i].name, regions.items->load_balance, cases[i].balance, 1e-6);
        regions_free(&regions);
        run_free(run);
    }
}

static void test_parts_number_their_regions_apart(void)
{
    static const char *const names[2][2] = { { "solve", "write" }, { "read", "solve" } };
    struct piece pieces[2] = { { 0 } };

    for (int i = 0; i < 2; i++) {
        struct run *part = pieces[i].run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 2 });

        add_region(part, i, names[i][0], 1, 0);
        add_region(part, i, names[i][1], 3, 0);
        add_region(part, i, NULL, 1, 0);
        part->region_notes = synthetic_alloc(part, 2, sizeof *part->region_notes);
        part->region_notes[part->region_note_count++].note = "of both";
        part->region_notes[part->region_note_count++].note = names[i][0];
        synthetic_drop(part, 1 - i);
    }
    struct run *run = pieces_join(pieces, 2);
    REQUIRE(run && run->process_count == 2);
    CHECK("each once", run->region_name_count == 3 && run->region_note_count == 3);
    for (int i = 0; i < 4; i++)
        CHECK_TEXT("a row's name", run->region_names[run->processes[i / 2].regions[i % 2].name].name,
                   names[i / 2][i % 2]);
    run_free(run);
}

/* A rank whose ticks are nanoseconds, seen at 10 s. Region i ran for i ms, and "open" has since 4 s, of which
 * the thread was in MPI for the last second. */
static struct block *new_block(uint16_t count)
{
    struct block *block = calloc(1, sizeof *block);

    REQUIRE(block);
    struct region_table *table = &block->regions;
    for (uint16_t i = 0; i <= count; i++) {
        struct region_label *label = &table->labels[REGION_SOURCE_COUNT + i];
        const struct stopwatch time = { (uint64_t)(2 * NS_PER_MS * i) };

        label->state = LABEL_SET;
        snprintf(label->name, sizeof label->name, i ? "%d" : "open", i);
        table->tallies[i] = (struct region_tally){
            time, time, time, .count = 1, .slot = 1, .region = REGION_SOURCE_COUNT + i + 1, .nests = true
        };
    }
    table->tally_count = count + 1U;
    table->label_count = REGION_SOURCE_COUNT + table->tally_count;
    table->tallies->depth = block->threads.slots->meter = 1;
    stopwatch_start(&table->tallies->time, 4 * NS_PER_S);
    stopwatch_start(&table->tallies->useful, 4 * NS_PER_S);
    stopwatch_start(&block->meters->mpi, 9 * NS_PER_S);
    return block;
}

static struct run *describe(struct block *block, int64_t ranks)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = ranks });
    const struct member member = {
        .block = block, .stage = STAGE_OPEN, .seen = { 10 * NS_PER_S, 10 * NS_PER_S }, .ns_per_tick = 1
    };

    for (int64_t rank = 0; rank < ranks; rank++) {
        REQUIRE(describe_regions(run, synthetic_rank(run, rank), &member));
        block->regions.labels[REGION_SOURCE_COUNT].name[0]++;
    }
    return run;
}

static void test_a_rank_keeps_its_longest_regions(void)
{
    struct block *block = new_block(100);
    struct run *run = describe(block, 4);
    const struct process *p = run->processes;

    REQUIRE(p->region_time_count == RUN_MAX_REGIONS);
    const struct region_time *open = p->regions, *other = &p->regions[RUN_MAX_REGIONS - 1];
    CHECK_TEXT("the longest", run->region_names[open->name].name, "open");
    CHECK("up to now", open->time_ns == 6 * NS_PER_S && open->mpi_ns == NS_PER_S && open->unended == 1);
    CHECK("1 to 38", other->name == UNKNOWN && other->count == 38 && other->longest_ns == 38 * NS_PER_MS);
    CHECK_NEAR("their sum", other->time_ns, 741e6, 0);
    CHECK("62 names in common, and one of each rank", run->region_name_count == 66);
    run_free(run);
    free(block);
}

static void scribble(void *start, size_t size)
{
    for (long strokes = random() % 20; strokes > 0; strokes--) {
        const uint64_t value =
            random() % 2 ? (uint64_t)(random() % 3 - 1) : (uint64_t)random() << random() % 40;

        memcpy((char *)start + (size_t)random() % (size / 8) * 8, &value, sizeof value);
    }
}

static void test_any_table_gives_a_run_that_opens(void)
{
    scratch_enter();
    for (unsigned seed = 1; seed <= 60; seed++) {
        struct block *block = new_block(seed % 2 ? 3 : 70);
        struct error err = { "" };

        srandom(seed);
        scribble(&block->regions, seed % 3 ? offsetof(struct region_table, labels[8]) : 16);
        scribble(block->regions.tallies, 4 * sizeof *block->regions.tallies);

        struct run *run = describe(block, 1);
        const int fd = open("block.db", O_RDWR | O_CREAT | O_TRUNC, 0600);
        const bool written = file_write(run, fd, "block.db", &err) == 0 && close(fd) == 0;
        struct run *back = written ? file_read("block.db", false, &err) : NULL;
        CHECK(err.text, back != NULL);
        if (back) {
            const struct region_totals regions = regions_compute(back);
            regions_free(&regions);
        }
        run_free(back);
        run_free(run);
        free(block);
    }
}

static void test_kernels_are_named_as_in_the_source(void)
{
    static const char *const cases[][2] = { { "N2md5ForceE/N2md4HalfE", "md::Force/md::Half" },
                                            { "Z4mainEUliE_", "main::{lambda(int)#1}" },
                                            { "f", "-" },
                                            { "3D stencil", "-" },
                                            { "5Force/half", "-" },
                                            { "", "-" } };
    const bool can_demangle = dlopen("libstdc++.so.6", RTLD_LAZY);

    for (size_t i = 0; i < COUNT(cases); i++) {
        char *name = kernel_name(cases[i][0]);

        CHECK_TEXT(cases[i][0], name ? name : "-", can_demangle ? cases[i][1] : "-");
        free(name);
    }
}

UNIT_MAIN(TEST(test_figures_over_ranks), TEST(test_parts_number_their_regions_apart),
          TEST(test_a_rank_keeps_its_longest_regions), TEST(test_any_table_gives_a_run_that_opens),
          TEST(test_kernels_are_named_as_in_the_source))
