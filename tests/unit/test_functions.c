/* From the ranks' samples to the run's functions, and to what changed between runs. */
#include "analyzer/code/functions_compared.h"
#include "schema/parts/join.h"
#include "tests/support/samples.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>

#define MS 1e6

/* Rank 2 is not sampled. The others have 9.5 s of useful time. */
static struct run *sampled_run(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 3 });
    const int64_t dense = samples_function(run, "/bin/app", "dense", "src/solver.c", 40),
                  copy = samples_function(run, "/bin/app", "dense", "src/solver.c", 40),
                  namesake = samples_function(run, "/bin/app", "dense", "src/other.c", 7),
                  unnamed = samples_function(run, "/lib/libblas.so", NULL, NULL, 0),
                  yield = samples_function(run, "/lib/libc.so.6", "sched_yield", NULL, 0);

    samples_add(run, 0, PROFILE_MAIN, dense, 2);
    samples_add(run, 0, PROFILE_MAIN, copy, 1);
    samples_add(run, 0, PROFILE_MAIN, namesake, 0.2);
    samples_add(run, 0, PROFILE_MAIN, UNKNOWN, 0.8);
    samples_add(run, 1, PROFILE_MAIN, unnamed, 1);
    samples_add(run, 1, PROFILE_MAIN_IN_TEAM, dense, 2);
    samples_add(run, 1, PROFILE_OTHERS, dense, 3);
    samples_add(run, 1, PROFILE_OTHERS, yield, 4);
    synthetic_rank(run, 2)->unsampled = "refused";
    return run;
}

static void test_means_are_over_sampled_ranks(void)
{
    static const struct {
        const char *words;
        double mean_s, min_s, max_s, main_s;
        size_t max_process;
    } want[] = { { "dense (solver.c:40)", 4, 3, 5, 2.5, 1 },
                 { "libblas.so+0x400", 0.5, 0, 1, 0.5, 1 },
                 { "dense (other.c:7)", 0.1, 0, 0.2, 0.1, 0 } };
    struct run *run = sampled_run();
    struct functions *functions = functions_compute(run);

    REQUIRE(functions->count == COUNT(want) && functions->module_count == 2);
    for (size_t i = 0; i < COUNT(want); i++) {
        const struct hot_function *got = &functions->items[i];
        char *words = function_with_place(got);

        CHECK_TEXT("in order", words, want[i].words);
        CHECK_NEAR(words, got->time.mean_ns, want[i].mean_s * 1e9, MS);
        CHECK_NEAR(words, got->time.min_ns, want[i].min_s * 1e9, MS);
        CHECK_NEAR(words, got->time.max_ns, want[i].max_s * 1e9, MS);
        CHECK_NEAR(words, got->time.share, want[i].mean_s / 5, 1e-6);
        CHECK_NEAR(words, got->main_ns, want[i].main_s * 1e9, MS);
        CHECK(words, got->time.max_process == want[i].max_process);
        free(words);
    }
    CHECK_TEXT("module", functions->modules->name, "app");
    CHECK_NEAR("module", functions->modules->time.min_ns, 3.2e9, MS);
    CHECK_NEAR("other", functions->other_ns, 0.4e9, MS);
    CHECK_NEAR("yielding", functions->openmp_ns, 2e9, MS);
    CHECK_NEAR("in no function", functions->outside_ns, 6e9, MS);
    CHECK("ranks", functions->sampled == 2 && functions->incomplete == 1 && functions->has_threads);
    CHECK_TEXT("reason", functions->reason, "refused");
    functions_free(functions);
    run_free(run);
}

static void test_one_process_by_its_threads(void)
{
    static const struct {
        const char *name;
        unsigned threads;
        double dense_s, all_s;
    } cases[] = { { "alone", ON_MAIN_ALONE, 0, 1 },
                  { "main", ON_MAIN, 2, 3 },
                  { "others", ON_OTHERS, 3, 3 },
                  { "all", ON_ALL, 5, 6 } };
    struct run *run = sampled_run();
    struct functions *functions = functions_compute(run);

    for (size_t i = 0; i < COUNT(cases); i++) {
        double ns[3] = { 0 };

        CHECK_NEAR(cases[i].name, functions_add_process(functions, &run->processes[1], cases[i].threads, ns),
                   cases[i].all_s * 1e9, MS);
        CHECK_NEAR(cases[i].name, ns[0], cases[i].dense_s * 1e9, MS);
    }
    functions_free(functions);
    run_free(run);
}

/* With no time in `dense`, it was not sampled. */
static void add_run(struct function_changes *changes, const char *module, double dense_s, double steady_s)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

    if (dense_s > 0) {
        samples_add(run, 0, PROFILE_MAIN, samples_function(run, module, "steady", NULL, 0), steady_s);
        samples_add(run, 0, PROFILE_MAIN, samples_function(run, module, "dense", NULL, 0), dense_s);
    }
    if (dense_s > 3)
        samples_add(run, 0, PROFILE_MAIN, samples_function(run, module, "gone", NULL, 0), 1);
    struct functions *functions = functions_compute(run);
    function_changes_add(changes, run, functions);
    functions_free(functions);
    run_free(run);
}

static void test_changes_are_told_from_noise(void)
{
    struct function_changes *changes = function_changes_new(3);

    add_run(changes, "/bin/old", 4, 1);
    add_run(changes, "/bin/old", 0, 0);
    add_run(changes, "/bin/new", 1, 1.2);
    REQUIRE(changes->count == 3);
    const struct function_change *dense = changes->items, *gone = dense + 1, *steady = dense + 2;
    CHECK_TEXT("most changed", dense->name, "dense");
    CHECK_NEAR("across a new name of the program", dense->change_ns, -3e9, MS);
    CHECK("not sampled is not zero", isnan(dense->mean_ns[1]) && gone->mean_ns[2] == 0);
    CHECK("250 against 300 samples may be chance", dense->differs && gone->differs && !steady->differs);
    function_changes_free(changes);
}

/* The nodes met the functions in another order, and only the second read debug data. */
static void test_nodes_share_their_places(void)
{
    struct run *first = synthetic_run((struct synthetic){ .ranks = 1 }), *united = run_new();
    struct run *second = synthetic_run((struct synthetic){ .ranks = 1 });

    samples_add(first, 0, PROFILE_MAIN, samples_function(first, "/bin/app", "dense", NULL, 0), 1);
    samples_add(second, 0, PROFILE_MAIN, samples_function(second, "/bin/aardvark", "other", NULL, 0), 1);
    samples_add(second, 0, PROFILE_MAIN, samples_function(second, "/bin/app", "dense", "solver.c", 40), 1);
    second->code_places[1].address = first->code_places[0].address;
    REQUIRE(united
            && pieces_join_places(united, (struct piece[]){ { .run = first }, { .run = second } }, 2) == 0);

    const uint32_t dense = first->processes->profiles->places.values[0];
    CHECK("once", united->code_place_count == 2 && second->processes->profiles->places.values[1] == dense);
    CHECK_TEXT("the best answer", united->code_places[dense].file, "solver.c");
    CHECK_TEXT("its module", united->modules[united->code_places[dense].module].path, "/bin/app");
    run_free(first);
    run_free(second);
    run_free(united);
}

UNIT_MAIN(TEST(test_means_are_over_sampled_ranks), TEST(test_one_process_by_its_threads),
          TEST(test_changes_are_told_from_noise), TEST(test_nodes_share_their_places))
