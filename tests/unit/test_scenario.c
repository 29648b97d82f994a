#include "analyzer/model/plan.h"
#include "analyzer/scenario/document.h"
#include "analyzer/scenario/quantity.h"
#include "base/memory.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

#define GIB (1024 * MIB)
#define HOST "hosts: [{name: a, slots: 4, memory: 8GB}]\n"

static struct error err;

static struct scenario *parse(const char *text, enum scenario_kind kind)
{
    return scenario_parse(text, strlen(text), "s.yaml", kind, &err);
}

static struct scenario *must_parse(const char *text)
{
    struct scenario *scenario = parse(text, SCENARIO_WITH_HOSTS);

    if (!scenario)
        fprintf(stderr, "%s\n", err.text);
    REQUIRE(scenario);
    return scenario;
}

static void check_refused(const char *text, const char *message)
{
    struct scenario *scenario = parse(text, SCENARIO_WITH_HOSTS);

    CHECK_CONTAINS(message, scenario ? "accepted" : err.text, message);
    scenario_free(scenario);
}

static void test_sizes_as_people_type_them(void)
{
    static const struct {
        const char *text;
        int64_t want;
    } cases[] = {
        { "0", 0 },
        { "1234", 1234 },
        { "010", 10 },
        { "1_000", 1000 },
        { "1e9", 1000000000 },
        { "4.0", 4 },
        { "7B", 7 },
        { "7 bytes", 7 },
        { "1.5B", 1 },
        { "4GB", 4 * GIB },
        { "4 GiB", 4 * GIB },
        { "4g", 4 * GIB },
        { "4Gi", 4 * GIB },
        { "4\u00a0gb", 4 * GIB },
        { "1.5GB", 3 * GIB / 2 },
        { ".5k", 512 },
        { "0.1KB", 102 },
        { "25e-1 MB", 5 * MIB / 2 },
        { "1024PB", SCENARIO_MAX_SIZE },
        { "0.99999999999999999999999GB", GIB - 1 }, /* a double would round this up */
        { "9007199254740993", 9007199254740993 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t got = -1;
        CHECK(cases[i].text, !parse_size(cases[i].text, &got) && got == cases[i].want);
    }
}

static void test_bad_sizes_name_their_cause(void)
{
    static const char *const cases[][2] = {
        { "-1GB", "negative" },      { "1,5GB", "ambiguous" },
        { "1 024 MB", "ambiguous" }, { "1.024.000", "ambiguous" },
        { "1.5", "add a unit" },     { "4 gigs", "unknown unit" },
        { "0x10", "unknown unit" },  { "GB", "number" },
        { "nan", "number" },         { "inf", "infinite" },
        { "1025PB", "limit" },       { "99999999999999999999", "limit" },
        { "1e60", "limit" },         { "1e99999999999999999999", "exponent" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t got;
        CHECK_CONTAINS(cases[i][0], parse_size(cases[i][0], &got), cases[i][1]);
    }
}

static void test_spellings_of_one_scenario(void)
{
    static const char *const cases[][2] = {
        { "plain", HOST
          "task: {worker: {memory: {min: 1GB, max: inf}}, max_workers: 2, memory_policy: master-first}" },
        { "case and separators",
          "Hosts: [{Name: a, SLOTS: 4, Memory: 8 GiB}]\n"
          "TASK: {Slave: {memory: {MIN: 1g, max: INF}}, Max-Slaves: 2, memory policy: Master First}" },
        { "JSON with tabs",
          "{\n\t\"hosts\":[{\"name\":\"a\",\"ranks\":[0,\"1-3\"],\"memory\":8589934592}],\"limits\":null,\n"
          "\t\"task\":{\"worker\":{\"memory\":{\"min\":1.073741824e9,\"max\":Infinity}},\"max_workers\":2,"
          "\"memory_policy\":\"master_first\"}}" },
        { "BOM, CRLF and markers", "\xef\xbb\xbf# a title\r\n---\r\nhosts:\r\n- name: ' a '\r\n  ranks: 3, 0 "
                                   "- 2\r\n  memory: 8g\r\n\r\n"
                                   "limits:\r\ntask:\r\n  worker:\r\n    memory: {min: 1g, max: .inf}\r\n  "
                                   "max_workers: 2\r\n  memory_policy: master-first\r\n---\r\n" },
        { "aliases", "task: {master: &need {memory: {min: 1GB, max: inf}}, worker: *need, <<: {max_workers: "
                     "2, memory_policy: balanced},\n"
                     "  memory_policy: master-first}\n" HOST },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct scenario *s = must_parse(cases[i][1]);
        struct amount_range worker = s->needs[NEED_WORKER][RESOURCE_MEMORY];

        CHECK_TEXT(cases[i][0], s->hosts[0].name, "a");
        CHECK(cases[i][0], s->hosts[0].slots == 4 && s->hosts[0].ranks[0].first == 0);
        CHECK(cases[i][0], s->hosts[0].size[RESOURCE_MEMORY] == 8 * GIB);
        CHECK(cases[i][0], worker.min == GIB && worker.max == UNLIMITED && s->max_workers == 2);
        CHECK(cases[i][0], s->surplus_policy[RESOURCE_MEMORY] == POLICY_MASTER_FIRST);
        scenario_free(s);
    }
}

static void test_names_expand_and_slots_follow_the_highest_rank(void)
{
    struct scenario *s = must_parse("hosts:\n"
                                    "- {name: head, ranks: \"0,2-6\", memory: 1GB, cores: 8}\n"
                                    "- {name: \"n[08-10,7].ib\", slots: 2, memory: 1GB}\n");
    static const char *const names[] = { "head", "n08.ib", "n09.ib", "n10.ib", "n7.ib" };

    REQUIRE(s->host_count == COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++)
        CHECK_TEXT(names[i], s->hosts[i].name, names[i]);
    CHECK("head", s->hosts[0].slots == 6 && s->hosts[0].cores == 8);
    CHECK("n09",
          s->hosts[2].ranks[0].first == 9 && s->hosts[2].ranks[0].last == 10 && s->hosts[2].cores == 2);
    scenario_free(s);
}

static void test_presets(void)
{
    static const struct {
        const char *text;
        enum scenario_kind kind;
        double ratio;
        int64_t reserve, startup;
    } cases[] = {
        { HOST, SCENARIO_WITH_HOSTS, 0.625, 58718336, 8 * MIB },
        { HOST "model: neutral", SCENARIO_WITH_HOSTS, 1, 0, 0 },
        { HOST "model: {logical_ratio: 1}", SCENARIO_WITH_HOSTS, 1, 58718336, 8 * MIB },
        { HOST "model: {logical_ratio: 0.9, preset: Neutral}", SCENARIO_WITH_HOSTS, 0.9, 0, 0 },
        { "task: {}", SCENARIO_REQUIREMENTS, 1, 0, 0 },
        { "model: {worker_reserve: 1MB}", SCENARIO_REQUIREMENTS, 1, MIB, 0 },
        { "model: classic", SCENARIO_REQUIREMENTS, 0.625, 58718336, 8 * MIB },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct scenario *s = parse(cases[i].text, cases[i].kind);

        REQUIRE(s);
        CHECK(cases[i].text,
              s->model.logical_ratio == cases[i].ratio && s->model.worker_reserve == cases[i].reserve);
        CHECK(cases[i].text, s->needs[NEED_WORKER_STARTUP][RESOURCE_MEMORY].min == cases[i].startup);
        scenario_free(s);
    }
    CHECK("requirements with hosts", !parse(HOST, SCENARIO_REQUIREMENTS));
    CHECK_CONTAINS("requirements with hosts", err.text, "a requirements file has no hosts");
}

static void test_mistakes_name_the_line_and_the_cause(void)
{
    static const char *const cases[][2] = {
        { "# nothing\n", "s.yaml: the file is empty" },
        { "just words", "line 1: expected keys (name, hosts, limits, task or model)" },
        { "name: x", "line 1: hosts: a scenario needs a list of hosts" },
        { HOST "tasks: {}", "s.yaml: line 2: unknown key \"tasks\"" },
        { HOST "task:\n  worker:\n    memory: 4XB",
          "line 4: task.worker.memory: \"4XB\" has an unknown unit" },
        { HOST "task:\n  worker: {}\n  slave: {}", "line 4: task: worker is given twice" },
        { HOST "task: {worker: 1GB}", "task.worker: expected keys (memory or disk)" },
        { HOST "task: {worker: {memory: {min: 2KB, max: 1KB}}}",
          "min (2048 bytes) is above max (1024 bytes)" },
        { HOST "task: {worker: {memory: inf}}", "only max may be inf" },
        { HOST "task: {worker: {memory: {min: inf}}}", "memory.min: \"inf\" cannot be infinite" },
        { HOST "task: {worker: {memory: {max: }}}", "memory.max: has no value" },
        { HOST "task: {max_workers: -1}", "is negative" },
        { HOST "task: {parallel_policy: diagonal}", "\"diagonal\" is not horizontal or vertical" },
        { HOST "task: {worker: {memory: 1,5GB}}", "a comma ends the value" },
        { HOST "limits: {procs: 0}", "limits.procs: must be at least 1" },
        { HOST "limits: {procs: 2.5}", "not a whole number" },
        { HOST "limits: {memory: [1]}", "expected one value, not a list" },
        { HOST "model: {logical_ratio: 0}", "is not between" },
        { HOST "model: {logical_ratio: 62%}", "not a plain number" },
        { HOST "model: {host_classes: maybe}", "\"maybe\" is not false, true" },
        { HOST "model: plain", "\"plain\" is not classic or neutral" },
        { HOST "---\n" HOST, "line 3: a second document" },
        { HOST "task:\n\tworker: {}", "line 3: not valid YAML or JSON" },
        { "name:\u00a0x\n" HOST, "(line 1 has a no-break space)" },
        { "```yaml\n" HOST "```", "(line 1 has a ``` fence)" },
        { "%TAG ! x\n---\n" HOST, "line 1: %TAG directives" },
        { HOST "name: caf\xe9\n", "line 2: not UTF-8" },
        { HOST "name: \"a\\0b\"", "NUL" },
        { HOST "task: &loop {<<: *loop}", "line 2: this alias names no anchor" },
        { "hosts: [{name: n[1-2], slots: 1, memory: 1}]", "quote a name like" },
        { "hosts: [{slots: 1, memory: 1}]", "a host needs a name" },
        { "hosts: [{name: a, slots: 1}]", "needs its memory" },
        { "hosts: [{name: a, memory: 1}]", "needs either ranks or slots" },
        { "hosts: [{name: a, memory: 1, slots: 1, ranks: 0}]", "not both" },
        { "hosts: [{name: a, memory: 1, slots: 0}]", "must be at least 1" },
        { "hosts: [{name: a, memory: 1, ranks: []}]", "at least one rank" },
        { "hosts: [{name: a, memory: 1, ranks: 1-3}]", "no host has rank 0" },
        { "hosts: [{name: a, memory: 1, ranks: 3-0}]", "rising ranges" },
        { "hosts: [{name: a, memory: 1, ranks: 0,2-6}]", "quote a list of ranks" },
        { "hosts: [{name: a, memory: 1, ranks: '0-3,2'}]", "rank 2 is given twice" },
        { "hosts:\n- {name: a, memory: 1, slots: 4}\n- {name: b, memory: 1, ranks: 3}",
          "line 3: hosts.ranks: rank 3 is given twice" },
        { "hosts:\n- {name: 'n[1-3]', memory: 1, slots: 1}\n- {name: n2, memory: 1, slots: 1}",
          "line 3: hosts.name: host \"n2\" is given twice" },
        { "hosts: [{name: 'n[1-2]', memory: 1, ranks: 0-1}]", "not allowed with a range of names" },
        { "hosts: [{name: 'r[1-2]n[1-2]', memory: 1, slots: 1}]", "one pair of brackets" },
        { "hosts: [{name: 'n[3-1]', memory: 1, slots: 1}]", "rising range" },
        { "hosts: [{name: 'n[0-999999999999]', memory: 1, slots: 1}]", "limit of 200000 hosts" },
        { "hosts: [{name: 'n[1-2]', memory: 1, slots: 16777216}]", "limit of 16777216 ranks" },
        { "hosts: [{name: a, memory: 1, ranks: 0-4294967296}]", "limit of 16777216 ranks" },
        { "hosts: [{name: a, memory: 1, slots: 4294967297}]", "above the limit of 16777216" },
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        check_refused(cases[i][0], cases[i][1]);
}

static void test_size_and_nesting_are_limited(void)
{
    char *text = must_calloc(DOCUMENT_MAX_BYTES + 2, 1);
    size_t length = (size_t)sprintf(text, "a0: &a0 [x]\n");

    for (int i = 1; i < 10; i++) {
        length += (size_t)sprintf(text + length, "a%d: &a%d [", i, i);
        for (int copy = 0; copy < 10; copy++)
            length += (size_t)sprintf(text + length, "*a%d%s", i - 1, copy < 9 ? "," : "]\n");
    }
    check_refused(text, "with aliases written out");

    length = (size_t)sprintf(text, "a0: &a0 [x]\n");
    for (int i = 1; i <= DOCUMENT_MAX_DEPTH; i++)
        length += (size_t)sprintf(text + length, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    check_refused(text, "nested deeper");

    sprintf(text, HOST "name: %0*d", SCENARIO_MAX_NAME + 1, 0);
    check_refused(text, "name: longer than the limit");
    memset(text, '[', 100000);
    check_refused(text, "line 1: nested deeper than the limit of 16 levels");
    memset(text, ' ', DOCUMENT_MAX_BYTES + 1);
    check_refused(text, "larger than the limit of 64 MiB");
    free(text);
}

static void test_largest_amounts_do_not_overflow(void)
{
    struct scenario *s = must_parse("hosts: [{name: 'n[1-100]', slots: 1000, memory: &x 1024PB, disk: *x}]\n"
                                    "task: {worker: &n {memory: *x, disk: *x}, master: *n, shared: *n, "
                                    "global: *n, worker_startup: *n, master_startup: *n}\n"
                                    "model: {preset: neutral, worker_reserve: *x, master_reserve: *x, "
                                    "message_buffers: *x, memory_margin: 1000}");
    struct plan *plan = plan_compute(s);

    CHECK("needs", plan->mode == PLAN_REFUSED && plan->missing_bytes == 5000 * 0x1p60);
    CHECK("cluster", plan->size[RESOURCE_DISK] == 100 * 0x1p60);
    plan_free(plan);
    scenario_free(s);

    s = must_parse(
        "hosts: [{name: 'n[1-2]', slots: 1024, memory: &x 1024PB}]\nlimits: {procs: 1025}\nmodel: neutral\n"
        "task: {worker: &n {memory: {max: *x}}, master: *n, memory_policy: balanced}");
    plan = plan_compute(s);
    CHECK("grants",
          plan->hosts[0].procs == 1 && plan->grant[RESOURCE_MEMORY].worker == SCENARIO_MAX_SIZE / 1024);
    plan_free(plan);
    scenario_free(s);
}

static void test_the_binding_constraint_is_named(void)
{
    static const struct {
        const char *text;
        int64_t procs;
        const char *bound;
    } cases[] = {
        { "task: {worker: {memory: 1GB}}", 8, "slots" },
        { "task: {worker: {memory: 3GB}}", 5, "memory" },
        { "task: {worker: {memory: 1GB, disk: 4GB}}", 5, "disk" },
        { "task: {worker: {memory: 1GB}}\nlimits: {memory: 2GB}", 5, "limits.memory" },
        { "task: {worker: {memory: 3GB}}\nlimits: {memory: 9GB}", 5, "memory" },
        { "task: {worker: {disk: 1GB}}\nlimits: {disk: 1GB}", 3, "limits.disk" },
        { "limits: {procs: 3}", 3, "limits.procs" },
        { "limits: {procs: 6}\ntask: {max_workers: 3}", 4, "task.max_workers" },
        { "task: {max_workers: 0}", 1, "task.max_workers" },
        { "task: {master: {disk: 9GB}}", 0, "disk" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        char *text = must_format(
            "hosts: [{name: 'n[1-2]', slots: 4, memory: 8GB, disk: 8GB}]\nmodel: neutral\n%s", cases[i].text);
        struct scenario *s = must_parse(text);
        struct plan *plan = plan_compute(s);

        CHECK_NEAR(cases[i].text, plan->procs, cases[i].procs, 0);
        CHECK_TEXT(cases[i].text, bound_names[plan->bound], cases[i].bound);
        plan_free(plan);
        scenario_free(s);
        free(text);
    }
}

UNIT_MAIN(TEST(test_sizes_as_people_type_them), TEST(test_bad_sizes_name_their_cause),
          TEST(test_spellings_of_one_scenario), TEST(test_names_expand_and_slots_follow_the_highest_rank),
          TEST(test_presets), TEST(test_mistakes_name_the_line_and_the_cause),
          TEST(test_size_and_nesting_are_limited), TEST(test_largest_amounts_do_not_overflow),
          TEST(test_the_binding_constraint_is_named))
