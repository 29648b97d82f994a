/* Binding reports and affinity programs. Each answer lists the ranks as RANK@HOST, with what is known of
 * them. */
#include "base/memory.h"
#include "tests/support/imported.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void describe_rank(FILE *out, const struct run *run, const struct process *p)
{
    const struct node *node = &run->nodes[p->node];

    fprintf(out, "%s%" PRId64 "@%s", p == run->processes ? "" : " | ", p->rank, node->host);
    if (p->pid != UNKNOWN)
        fprintf(out, " pid %" PRId64, p->pid);
    for (size_t i = 0; i < p->thread_count; i++) {
        const struct thread *thread = &p->threads[i];

        fprintf(out, " [%s%s%s]", thread->affinity ? thread->affinity : "?", thread->seen_cpus ? " on " : "",
                thread->seen_cpus ? thread->seen_cpus : "");
    }
    if (p->bound_to)
        fprintf(out, " (%s)", p->bound_to);
    if (p->visible_gpus)
        fprintf(out, " gpus %s of %zu", p->visible_gpus, node->gpu_count);
}

/* The ranks, then any notice; or else the error. The caller frees it. */
static char *answer_to(const char *text)
{
    struct imported got = imported_from(text);
    char *answer = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&answer, &size));

    for (size_t i = 0; got.run && i < got.run->process_count; i++)
        describe_rank(out, got.run, &got.run->processes[i]);
    fprintf(out, "%s%s", got.run && *got.notice.text ? " ! " : "", got.run ? got.notice.text : got.err.text);
    fclose(out);
    run_free(got.run);
    return answer;
}

struct example {
    const char *text, *answer;
};

static char *reversed_among_noise(const char *text)
{
    char *copy = must_format("%s", text), *result = must_format("%s", "");

    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        char *longer = must_format("%s\r\nstep 7: 12 cores idle, mask applied\r\n%s", line, result);

        free(result);
        result = longer;
    }
    free(copy);
    return result;
}

static void check_examples(const struct example *examples, size_t count, bool in_any_order)
{
    for (const struct example *e = examples; e < examples + count; e++) {
        char *answer = answer_to(e->text), *mixed = reversed_among_noise(e->text), *again = answer_to(mixed);

        CHECK_TEXT(e->text, answer, e->answer);
        if (in_any_order)
            CHECK_TEXT(mixed, again, e->answer);
        free(answer);
        free(mixed);
        free(again);
    }
}

static void test_launchers_reports(void)
{
    static const struct example examples[] = {
        { "[alpha:04101] MCW rank 0 bound to socket 0[core 0[hwt 0-1]]: [BB/../../..][../../../..]\n"
          "[beta:07730] MCW rank 1 bound to socket 1[core 4[hwt 0-1]], socket 1[core 5[hwt 0-1]]: "
          "[../../../..][BB/BB/../..]\n",
          "0@alpha (socket 0, core 0) | 1@beta (socket 1, cores 4-5)" },
        { "[a:1] MCW rank 0 bound to socket 0[core 1[hwt 1]]: [../.B][../..]\n"
          "[a:1] MCW rank 1 bound to socket 0[core 1] socket 1[core 0]: [. B][B .] (slot list 0:1,1:0)\n"
          "[a:1] MCW rank 2 is not bound (or bound to all available processors)\n"
          "[a:1] MCW rank 3 bound to socket 0[core 0[hwt 0]], socket\n",
          "0@a (socket 0, hardware thread 3) | 1@a (socket 0, core 1; socket 1, core 2) | 2@a (not bound) | "
          "3@a" },
        { "[alpha:04101] Rank 0 bound to package[0][core:0-3]\n[beta] Rank 1 bound to package[1][core:L4]\n"
          "[beta] Rank 2 bound to package[0][hwt:P2,34] package[1][hwt:P18]\n",
          "0@alpha (socket 0, cores 0-3) | 1@beta (socket 1, core 4) | "
          "2@beta [2,18,34] (socket 0, hardware threads 2,34; socket 1, hardware thread 18)" },
        { "[0] MPI startup(): Rank    Pid      Node name  Pin cpu\n[0] MPI startup(): 0       4102     alpha "
          "     {0,1,2,3}\n"
          "[0] MPI startup(): 1       7731     beta       {4-7}\n",
          "0@alpha pid 4102 [0-3] | 1@beta pid 7731 [4-7]" },
        { "cpu-bind=MASK - alpha, task  0  0 [4102]: mask 0xf set\n"
          "cpu-bind=MASK - beta, task  1  0 [7731]: mask 0xf0000000000000000f0 set\n"
          "mem-bind=LOC - beta, task  1  0 [7731]: mask 0x1 set\n"
          "2: cpu_bind=NONE - beta, task  2  1 [7732]: mask 0x0\n"
          "cpu-bind=MAP  - beta, task  3  2 [7733]: mask 0x4 set FAILED\n",
          "0@alpha pid 4102 [0-3] | 1@beta pid 7731 [4-7,72-75] | 2@beta pid 7732 | 3@beta pid 7733" },
        { "[PE_0]: cpumask set to 2 cpus on nid001, cpumask = 00001100\n", "0@nid001 [2-3]" },
        { "x1c0.example.org 0: cpubind:list x1c0 pid 811 rank 0 0: mask 0x1c\n", "0@x1c0 pid 811 [2-4]" },
    };

    check_examples(examples, COUNT(examples), true);
}

static void test_affinity_programs(void)
{
    static const struct example examples[] = {
        { "rank 0 @ alpha: thread 0 -> cores [ 8: 15]\nrank 1 @ alpha: threads [0:1] -> cores [ 64: "
          "95,192:223]\n",
          "0@alpha [8-15] | 1@alpha [64-95,192-223] [64-95,192-223]" },
        { "nname= alpha rnk= 0 list_cores= (8-15) gpu_id= 0\n", "0@alpha [8-15] gpus 0 of 1" },
        { "Go!! nname= n1  rnk= 0  list_cores= (0-1)\nGo!! nname= n1  rnk= 0  tid= 0: list_cores= (0)\n"
          "Go!! nname= n1  rnk= 0  tid= 1: list_cores= (1)\n",
          "0@n1 [0] [1]" },
        { "++ hybrid_check: MPI rank   0/1   OpenMP thread   0/1   on cpu 102/256 of nid002 mask 100-103\n",
          "0@nid002 [100-103 on 102]" },
        { "MPI 000 - OMP 000 - HWT 9-16 (Running on: 016) - Node x44 - RT_GPU_ID 0 - GPU_ID N/A - Bus_ID "
          "18\n",
          "0@x44 [9-16 on 16] gpus 0 of 1" },
        { "Rank: 0; RankCore: 0; Thread: 0; ThreadCore: 4; Hostname: a33; OMP_NUM_PLACES: {0},{4}\n",
          "0@a33 [? on 4]" },
        { "n173  Task   0/  1 running on 4 CPUs: 0,3,6,9\n      Task   0/  1 has 2 GPUs: 0x63 0x3\n",
          "0@n173 [0,3,6,9] gpus 0-1 of 2" },
        { "Rank 0 on n1 has affinity 0 128, 4 threads\n", "0@n1 [0,128]" },
        { "Rank 0 mask 0 128 on n1 took 12 ms\n", "0@n1 [0,128]" },
        { "cpu-bind=MASK \u2013 n1, task  0  0 [41]: mask 0x3 set\n", "0@n1 pid 41 [0-1]" },
        { "Hello from rank 0 on n1, cores: 8, GPUs: 4\n", "0@n1" },
        { "0: n1\n0: pid 41's current affinity list: 2-3\n", "0@n1 pid 41 [2-3]" },
        { "0: Process 5120 level 1 thread 0000/0001 on node n1 core 4-7\n", "0@n1 pid 5120 [4-7]" },
        { "[1,0]<stdout>:host n1 pid 41 tid 41 thread 0 affinity: 0-3\n", "0@n1 pid 41 [0-3]" },
        { "nname= n1 rnk= 0 list_cores= (0)nname= n2 rnk= 1 list_cores= (1)\n", "0@n1 [0] | 1@n2 [1]" },
    };

    check_examples(examples, COUNT(examples), true);
}

static void test_reports_of_several_lines(void)
{
    static const struct example examples[] = {
        { "[0] MPI startup(): Rank    Thread id  Pin nic\n[0] MPI startup(): 0       0          eth0\n"
          "[0] MPI startup(): Rank    Pid      Node name  Pin cpu\n[0] MPI startup(): 0       41       n1   "
          "{0,1,\n"
          "                              2,3}\n[0] MPI startup(): 1       42       n1   {4,5,\n",
          "0@n1 pid 41 [0-3] | 1@n1 pid 42" },
        { "[0] MPI startup(): Rank    Pid      Node name\n[0] MPI startup(): 0       41       n1\n",
          "0@n1 pid 41" },
        { " Data for node: n1\tNum slots: 2\n \tProcess OMPI jobid: [7,1] App: 0 Process rank: 1 Bound: "
          "UNBOUND\n"
          "Data for node: n2\tNum slots: 2\n  Process jobid: x@1 App: 0 Process rank: 0 Bound: "
          "package[0][core:L1]\n",
          "0@n2 (socket 0, core 1) | 1@n1 (not bound)" },
        { "rank 0 @ n1\n cores   : [0:7]\n gpu   0 : GPU-aa11-b2\n gpu   1 : GPU-0c22-d4\n"
          "rank 1 @ n1\n  thread 0 -> core  64\n  thread 1 -> core  65\n gpu   0 : GPU-0c22-d4\n",
          "0@n1 [0-7] gpus 0-1 of 2 | 1@n1 [64] [65] gpus 1 of 2" },
        { "MPI and OpenMP Affinity Checker v1.51\n"
          "   host rank thr  busid on-cpu count   mask\n"
          " nid001    0   0  c1         2 4 cpus  0-1 64-65\n"
          "               1             3 1 cpu   3\n"
          "           1   0  d6,d9      8 2 cpus  ........11\n"
          " nid002    2   0  c1         0 1 cpu   0\n",
          "0@nid001 [0-1,64-65 on 2] [3 on 3] gpus 0 of 3 | 1@nid001 [? on 8] gpus 1-2 of 3 | "
          "2@nid002 [0 on 0] gpus 0 of 1" },
        { "task    thread    node name  first task    # on node  core\n0001 0000 r1n2 0001 0000 0005\n"
          "0000 0000 r1n1 0000 0000 0011\ndone\n2 0 steps 1 1 1\n",
          "0@r1n1 [? on 11] | 1@r1n2 [? on 5]" },
        { "Rank,Hostname,CPU_affinity,note\n0,n1,\"0-1,8\",\n", "0@n1 [0-1,8]" },
    };

    check_examples(examples, COUNT(examples), false);
}

#define JOBSTEP(rank, ids, buses) \
    "MPI 00" #rank " - OMP 000 - HWT 001 - Node n1 - RT_GPU_ID 0 - GPU_ID " ids " - Bus_ID " buses "\n"
#define RANK(rank, gpus) #rank "@n1 [? on 1] gpus " gpus

static void test_gpus_are_told_apart(void)
{
    static const struct example examples[] = {
        { JOBSTEP(0, "4", "d1") JOBSTEP(1, "2", "c9"), RANK(0, "1 of 2") " | " RANK(1, "0 of 2") },
        { JOBSTEP(0, "0", "de(GCD7/CCD5)") JOBSTEP(1, "0", "ce(GCD3/CCD3)"),
          RANK(0, "1 of 2") " | " RANK(1, "0 of 2") },
        { JOBSTEP(0, "0", "C1") JOBSTEP(1, "0", "c1"), RANK(0, "0 of 1") " | " RANK(1, "0 of 1") },
        { JOBSTEP(0, "2.1", "6c") JOBSTEP(1, "5.0", "6c"), RANK(0, "0 of 2") " | " RANK(1, "1 of 2") },
        { JOBSTEP(0, "N/A", "02,02,02,02") JOBSTEP(1, "N/A", "02,02,02,02"),
          RANK(0, "0-3 of 4") " | " RANK(1, "0-3 of 4") },
        { JOBSTEP(0, "0,1", "0000:07:00.0,0000:46:00.0") JOBSTEP(1, "0", "0000:46:00.0"),
          RANK(0, "0-1 of 2") " | " RANK(1, "1 of 2") },
        { "Rank 0 selecting device 1 on host n1\nRank 1 selecting device 0 on host n1\n",
          "0@n1 gpus 1 of 2 | 1@n1 gpus 0 of 2" },
    };

    check_examples(examples, COUNT(examples), true);

    struct imported got = imported_from(JOBSTEP(0, "4", "D1"));
    REQUIRE(got.run && got.run->nodes[0].gpu_count == 1);
    CHECK_TEXT("bus", got.run->nodes[0].gpus->address, "d1");
    CHECK("number", got.run->nodes[0].gpus->number == 4 && got.run->nodes[0].gpus->vendor == GPU_UNKNOWN);
    CHECK("use is unknown", !got.run->processes[0].used_gpus && got.run->nodes[0].gpus->busy_ns == UNKNOWN);
    run_free(got.run);
}

#define SRUN(host, task, pid, mask) \
    "cpu-bind=MASK - " host ", task  " #task "  0 [" #pid "]: mask " mask " set\n"

static void test_several_voices_of_one_launch(void)
{
    static const struct example examples[] = {
        { SRUN("n1", 0, 41, "0xf") "Hello from rank 0, thread 0, on n1.example.org. (core affinity = 0)\n"
                                   "Hello from rank 0, thread 1, on n1.example.org. (core affinity = 2)\n",
          "0@n1 pid 41 [0] [2]" },
        { SRUN("n1", 0, 40, "0xff") SRUN("n1", 0, 41, "0xf") SRUN("n1", 1, 42, "0xf0"),
          "0@n1 pid 41 [0-3] | 1@n1 pid 42 [4-7]" },
        { SRUN("n1", 0, 40, "0xff") "0: n1\n1: n2\n", "0@n1 | 1@n2" },
        { SRUN("n1", 0, 40, "0xff")
              SRUN("n2", 1, 40, "0xff") "Process 0 of 3 on n1\nProcess 1 of 3 on n1\nProcess 2 of 3 on n2\n",
          "0@n1 | 1@n1 | 2@n2 ! text: srun's cpu-bind lines are left out, as their tasks are not the job's "
          "ranks" },
        { "[n1:9] MCW rank 0 is not bound\n[n2:9] MCW rank 1 is not bound\nHello from rank 0 on n1\nrank 1 "
          "using GPU 3\n",
          "0@n1 (not bound) | 1@n2 (not bound)" },
    };

    check_examples(examples, COUNT(examples), true);
}

static void test_what_is_ambiguous_is_named(void)
{
    static const struct example examples[] = {
        { "nname= n1 rnk= 0 list_cores= (0) gpu_id= 0\nnname= n1 rnk= 1 list_cores= (1) gpu_id= 0\n",
          "0@n1 [0] | 1@n1 [1] ! text: line 1: every rank of this host says GPU 0, which may be its own "
          "count" },
        { "[a:1] Rank 0 bound to package[0][core:0]\n[a:2] Rank 0 bound to package[0][core:0-3]\n",
          "line 2: rank 0 has the binding socket 0, cores 0-3, but socket 0, core 0 on line 1; if the file "
          "holds several" },
        { SRUN("n1", 0, 40, "0x3") SRUN("n1", 1, 41, "0xc") SRUN("n1", 0, 50, "0x1") SRUN("n1", 1, 51, "0x2"),
          "line 3: rank 0 has affinity 0, but 0-1 on line 1" },
        { JOBSTEP(0, "0", "c1") JOBSTEP(0, "0", "c6"), "line 2: rank 0 has the GPUs c6, but c1 on line 1" },
        { "MPI 0 - OMP 0 - HWT 1 - Node n1\nMPI 0 - OMP 0 - HWT 2 - Node n1\n",
          "line 2: a thread of rank 0 was on another CPU" },
        { "task 0 (node 0): pid 12's current affinity list: 0\n",
          "line 1: gives the CPUs of rank 0, but no line gives a rank's host" },
        { "rank;host\n0.0;n1\nN/A;n2\n",
          "0@n1 ! text: line 3: this row is left out, as its rank is no whole number" },
        { "host n1 pid 41 tid 41 affinity: 0-3\n", "line 1: gives a host and CPUs, but no rank" },
        { "Process 5120 thread 0/1 on node n1 core 4-7\n",
          "the lowest process is 5120, which looks like a pid" },
        { "MPI and OpenMP Affinity Checker v1.51\nThere are 8 MPI Processes on 2 hosts\n", "run it with -v" },
        { "affinity test for 4 MPI ranks\nrank 0 @ n1: thread 0 -> cores [0:3]\n", "only 1 of 4 ranks" },
        { "rank 0 @ n1: thread 0 -> cores [ 6: 9", "the file seems cut short" },
        { "rank 0 @ n1: threads [0:99999] -> cores [0:3]\n", "the range of threads" },
        { "Thread 1 of MPI rank 0 ran on hardware thread 32, which is CPU core 0\n",
          "holds no topology table" },
    };

    for (const struct example *e = examples; e < examples + COUNT(examples); e++) {
        char *answer = answer_to(e->text);

        CHECK_CONTAINS(e->text, answer, e->answer);
        free(answer);
    }
}

UNIT_MAIN(TEST(test_launchers_reports), TEST(test_affinity_programs), TEST(test_reports_of_several_lines),
          TEST(test_gpus_are_told_apart), TEST(test_several_voices_of_one_launch),
          TEST(test_what_is_ambiguous_is_named))
