#include "analyzer/placement/binding.h"
#include "report/report.h"
#include "tests/support/diagnosis.h"

#include <stdlib.h>

#define TWO_SOCKETS "pack:2 numa:1 core:2 pu:2"

static void test_cpus_are_used_shared_idle_or_outside(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 3, .hardware = "pack:1 core:4 pu:1" });

    run->nodes[0].cpuset = "0-2";
    stage_crowd(run, 1, 2, "1", 0.5);
    stage_load(run, 0, 0, 0.25, 0);
    struct binding *binding = binding_compute(run);
    const struct node_binding *node = binding->nodes;

    REQUIRE(node->cpus && node->seat_count == 2);
    CHECK("used", node->cpus[0].use == CPU_USED && node->cpus[0].busy == 0.25F);
    CHECK("shared", node->cpus[1].use == CPU_SHARED && node->seats[node->cpus[1].seat].rank_count == 2);
    CHECK("the rest", node->cpus[2].use == CPU_IDLE && node->cpus[3].use == CPU_OUTSIDE);
    CHECK("room", node->room.cpus == 3 && node->workers == 3);
    binding_free(binding);
    run_free(run);
}

static void test_crowding_counts_the_masks_inside_and_across(void)
{
    static const struct {
        const char *name, *masks[4];
        bool crowded[4]; /* by CPU */
    } cases[] = {
        { "apart", { "0", "1", "2", "3" }, { 0, 0, 0, 0 } },
        { "one mask, enough CPUs", { "0-3", "0-3", "0-3", "0-3" }, { 0, 0, 0, 0 } },
        { "the same mask in other words", { "0,1", "0-1", "1,0", "3" }, { 1, 1, 0, 0 } },
        { "a wide mask over full narrow ones", { "0", "1", "0-1", "3" }, { 1, 1, 0, 0 } },
        { "a crowded narrow mask in a wide one", { "0", "0", "0", "0-2" }, { 1, 0, 0, 0 } },
        { "masks that overlap in part", { "0-1", "0-1", "1-2", "1-2" }, { 1, 1, 1, 0 } },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 4 });

        for (int64_t rank = 0; rank < 4; rank++)
            stage_crowd(run, rank, rank, cases[i].masks[rank], 0.3);
        struct binding *binding = binding_compute(run);

        for (size_t cpu = 0; cpu < 4; cpu++)
            CHECK(cases[i].name, (binding->nodes->cpus[cpu].use == CPU_SHARED) == cases[i].crowded[cpu]);
        binding_free(binding);
        run_free(run);
    }
}

static void test_width_counts_threads_that_work_at_once(void)
{
    static const struct {
        const char *name;
        int threads, at_once;
        double life_s, cpu_s;
        uint32_t width;
    } cases[] = {
        { "idle helpers", 3, 3, 10, 0.01, 1 },
        { "a pool", 3, 3, 10, 4, 4 },
        { "short-lived pairs, one after another", 40, 2, 0.5, 0.5, 3 },
        { "a brief burst", 8, 8, 0.1, 0.1, 1 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

        for (int k = 0; k < cases[i].threads; k++) {
            struct thread *t = synthetic_add_thread(run, 0, ROLE_OTHER, cases[i].cpu_s);

            t->start_ns = SYNTHETIC_INIT_NS + k / cases[i].at_once * synthetic_ns(cases[i].life_s);
            t->end_ns = t->start_ns + synthetic_ns(cases[i].life_s);
        }
        struct binding *binding = binding_compute(run);

        CHECK_NEAR(cases[i].name, binding->widths[0], cases[i].width, 0);
        binding_free(binding);
        run_free(run);
    }
}

static void test_like_nodes_are_grouped(void)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 4, .ranks = 8 });

    stage_crowd(run, 2, 3, "0", 0.5);
    stage_load(run, 7, 0, 0.9, 0);
    struct binding *binding = binding_compute(run);

    REQUIRE(binding->group_count == 2);
    CHECK("alike", binding->groups[0].node_count == 3 && binding->groups[0].nodes[2] == 3);
    CHECK("odd", binding->groups[1].nodes[0] == 1 && binding->nodes[1].group == 1);
    binding_free(binding);
    run_free(run);
}

static char *drawing_of(struct run *run)
{
    struct binding *binding = binding_compute(run);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    REQUIRE(out);
    report_write(out, "text", &(struct analysis){ .run = run, .binding = binding },
                 &(struct view){ .sections = SECTION(binding), .detail = DETAIL_USUAL });
    fclose(out);
    binding_free(binding);
    run_free(run);
    return text;
}

static void test_drawing_shows_sockets_cores_and_threads(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 3, .hardware = TWO_SOCKETS });

    synthetic_bind_thread(run, 0, 2, "5");
    char *text = drawing_of(run);

    CHECK_CONTAINS("drawing", text,
                   "    Socket 0, NUMA domain 0\n"
                   "      Core       0      1\n"
                   "      CPUs     0|1    2|3\n"
                   "      Ranks    0.0    0.1\n"
                   "      Busy    100%   100%\n"
                   "    Socket 1, NUMA domain 1\n"
                   "      Core       2      3\n"
                   "      CPUs     4|5    6|7\n"
                   "      Ranks  .|0.2      .\n"
                   "      Busy    100%\n");
    free(text);
}

static void test_masks_that_the_hardware_lacks_are_listed(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 3, .hardware = "pack:1 core:1 pu:1" });

    stage_crowd(run, 0, 1, "7", 0.5);
    synthetic_bind(run, 2, "not a list");
    char *text = drawing_of(run);

    CHECK_CONTAINS("why", text, "lacks these CPUs");
    CHECK_CONTAINS("still judged", text, "crowded");
    free(text);
}

UNIT_MAIN(TEST(test_cpus_are_used_shared_idle_or_outside),
          TEST(test_crowding_counts_the_masks_inside_and_across),
          TEST(test_width_counts_threads_that_work_at_once), TEST(test_like_nodes_are_grouped),
          TEST(test_drawing_shows_sockets_cores_and_threads),
          TEST(test_masks_that_the_hardware_lacks_are_listed))
