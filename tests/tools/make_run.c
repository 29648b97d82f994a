/* Writes a realistic run from a seed: a 3-D stencil code with noise, phases and six neighbours per rank. */
#include "schema/store.h"
#include "tests/support/call_paths.h"
#include "tests/support/samples.h"
#include "tests/support/synthetic.h"
#include "tests/support/synthetic_devices.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const char usage[] =
    "usage: make_run [OPTION]... RUN\n"
    "  --ranks N, --nodes N, --threads N   in all [8], in all [1 per 100 ranks], per rank [1]\n"
    "  --hardware TEXT    as for HWLOC_SYNTHETIC [one core per thread]\n"
    "  --seconds N        [60]\n"
    "  --seed N           [1]\n"
    "  --slow RANK        this rank works half as long again as the others\n"
    "  --cyclic           deal ranks to nodes one at a time\n"
    "  --badly-bound      ranks sit in pairs on one core, with all their threads\n"
    "  --slurm            started by srun, with 48 GiB per node\n"
    "  --gpus N           granted per node, with network cards; ranks mostly wait for them\n"
    "  --gpu-use WORD     even, piled, far, idle or mig [even]\n"
    "  --counters         cycles and instructions, and a refused event\n"
    "  --samples          useful time by function\n"
    "  --sites            MPI time by call path\n"
    "  --hung             killed while rank 0 waited for rank 1 and the others in a barrier; memory climbs\n"
    "  --running          no rank has ended, and the nodes wrote just now\n"
    "  --missing RANK     this rank left no record\n"
    "  --hostile          markup, quotes, control characters and invalid UTF-8 in every text\n"
    "  --parts            one part per node under RUN.parts, in place of one file\n";

static struct {
    struct synthetic shape;
    int64_t seconds, seed, slow, missing, gpus;
    const char *gpu_use;
    int cyclic, badly_bound, slurm, counters, samples, sites, hung, running, hostile, parts;
} wanted = { .shape = { .ranks = 8, .threads = 1, .steps = 48 },
             .seconds = 60,
             .seed = 1,
             .gpu_use = "even",
             .slow = UNKNOWN,
             .missing = UNKNOWN };

enum { NEIGHBOURS = 6, ITERATIONS = 2000, HALOS = ITERATIONS * NEIGHBOURS, HALO_BYTES = 96 * 1024 };

/* The first takes the MPI time that the others leave. `share` is of a rank's MPI time. */
static const struct {
    const char *name;
    enum call_kind kind;
    int64_t count, bytes_each;
    double share;
} calls[] = {
    { "MPI_Allreduce", KIND_COLLECTIVE, ITERATIONS, 8, 0 },
    { "MPI_Isend", KIND_POINT, HALOS, HALO_BYTES, 0.03 },
    { "MPI_Irecv", KIND_POINT, HALOS, 0, 0.01 },
    { "MPI_Waitall", KIND_WAIT, ITERATIONS, 0, 0.25 },
    { "MPI_Barrier", KIND_COLLECTIVE, 21, 0, 0.04 },
    { "MPI_Bcast", KIND_COLLECTIVE, 14, 512, 0.02 },
    { "MPI_Reduce", KIND_COLLECTIVE, 200, 64, 0.01 },
    { "MPI_Allgather", KIND_COLLECTIVE, 20, 16, 0.01 },
    { "MPI_Recv", KIND_POINT, 2, 0, 0.001 },
    { "MPI_Comm_split", KIND_SETUP, 2, 0, 0.002 },
    { "MPI_Cart_create", KIND_SETUP, 1, 0, 0.002 },
    { "MPI_File_write_all", KIND_IO, 4, 8 << 20, 0.06 },
};

/* Within `spread` of 1. */
static double noise(double spread)
{
    return 1 + spread * (2 * drand48() - 1);
}

static int64_t scaled(int64_t amount, double factor)
{
    return llround((double)amount * factor);
}

/* Input at the start and a checkpoint every 16 steps; the slow rank keeps the others waiting. */
static void add_timeline(struct run *run, const struct process *p)
{
    uint32_t permille[TIMELINE_STEPS];
    double load = (wanted.slow == UNKNOWN || wanted.slow == p->rank ? 945 : 630) * noise(0.02);

    for (size_t i = 0; i < p->useful_permille.count; i++) {
        bool stuck = wanted.hung && i >= p->useful_permille.count * 3 / 4;
        double phase = i == 0 ? 0.5 : i % 16 == 15 ? 0.7 : 1;

        permille[i] = stuck ? 0 : (uint32_t)(load * phase * noise(0.03));
    }
    synthetic_set_timeline(run, p->rank, permille);
}

/* A hung run spends its last quarter in one call. */
static int64_t stuck_ns(void)
{
    return wanted.hung ? synthetic_ns(wanted.shape.seconds / 4) : 0;
}

static const char *stuck_call(const struct process *p)
{
    return p->rank ? "MPI_Barrier" : "MPI_Recv";
}

/* Fills the array at once: a copy for each call would be most of a million-rank run's memory. */
static void add_calls(struct run *run, struct process *p)
{
    p->call_count = COUNT(calls);
    p->calls = synthetic_alloc(run, p->call_count, sizeof *p->calls);
    for (size_t i = 0; i < p->call_count; i++) {
        int64_t time_ns = scaled(p->mpi_ns - stuck_ns(), calls[i].share * noise(0.3));

        time_ns += strcmp(calls[i].name, stuck_call(p)) == 0 ? stuck_ns() : 0;
        p->calls[i] =
            (struct call){ (int64_t)i, calls[i].count, time_ns, calls[i].count * calls[i].bytes_each };
    }
    p->calls[0].time_ns = p->mpi_ns;
    for (size_t i = 1; i < p->call_count; i++)
        p->calls[0].time_ns -= p->calls[i].time_ns;
    p->written_bytes = p->calls[p->call_count - 1].bytes;
}

/* In a small run several directions lead to one neighbour, and synthetic_send() adds them up. */
static void add_traffic(struct run *run, struct process *p)
{
    int64_t ranks = run->world_size, side = llround(cbrt((double)ranks));
    int64_t strides[NEIGHBOURS] = { 1, -1, side, -side, side * side, -side * side };
    bool distinct = side > 3;

    if (distinct)
        p->traffic = synthetic_alloc(run, NEIGHBOURS, sizeof *p->traffic);
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        int64_t halo = HALO_BYTES * (int64_t)(3 - i / 2) / 2;
        struct traffic sent = { (p->rank + strides[i] + ranks) % ranks, ITERATIONS, ITERATIONS * halo };

        if (distinct)
            p->traffic[p->traffic_count++] = sent;
        else
            synthetic_send(run, p->rank, sent.to_rank, sent.messages, sent.bytes);
    }
}

static void add_memory(struct run *run, struct process *p)
{
    int64_t held = scaled(300 * SYNTHETIC_MIB, noise(0.05) * (p->rank == 0 ? 1.4 : 1));
    int64_t room = (wanted.slurm ? 46 : 61) * SYNTHETIC_GIB / (int64_t)run->nodes[p->node].process_count;

    synthetic_set_memory(run, p->rank, held - held / 20, wanted.hung ? room : held);
    p->memory_kib.values[0] /= 2;
    p->peak_rss_bytes += 24 * SYNTHETIC_MIB; /* shared libraries */
}

static void keep_waiting(struct process *p, struct thread *thread, double share)
{
    int64_t lost = scaled(thread->window_cpu_ns, share);

    thread->cpu_wait_ns += lost;
    thread->window_cpu_ns -= lost;
    thread->cpu_ns -= lost;
    thread->forced_switches += lost / 4000000;
    p->cpu_ns -= lost;
}

static void roughen_threads(struct run *run, struct process *p)
{
    for (size_t i = 0; i < p->thread_count; i++) {
        struct thread *thread = &p->threads[i];

        keep_waiting(p, thread, 0.002 * noise(0.9));
        if (thread->omp_work_ns != UNKNOWN)
            thread->omp_work_ns = scaled(thread->omp_work_ns, 0.97 * noise(0.02));
    }
    synthetic_add_thread(run, p->rank, ROLE_MPI, 0.004 * noise(0.5))->name = "progress";
}

static void add_counters(struct run *run, const struct process *p)
{
    for (size_t i = 0; i < (size_t)wanted.shape.threads; i++) {
        int64_t cycles = scaled(p->threads[i].window_cpu_ns, 2.6);

        synthetic_count(run, p->rank, i, "PAPI_TOT_CYC", cycles);
        synthetic_count(run, p->rank, i, "PAPI_TOT_INS", scaled(cycles, 1.8 * noise(0.03)));
    }
}

static void refuse_event(struct run *run)
{
    synthetic_count(run, 0, 0, "PAPI_L3_TCM", 0);
    run->processes[0].threads[0].counter_count--;
    run->events[run->event_count - 1].refusal = "Event does not exist";
}

static void squeeze(struct run *run, struct process *p, const char *cpu)
{
    synthetic_bind(run, p->rank, cpu);
    for (size_t i = 0; i < (size_t)wanted.shape.threads; i++)
        keep_waiting(p, &p->threads[i], 1 - 0.5 / (double)wanted.shape.threads);
}

static void bind_badly(struct run *run, const struct node *node)
{
    for (size_t i = 0; i + 1 < node->process_count; i += 2) {
        struct process *first = &run->processes[node->processes[i]];
        const char *cpu = first->threads[0].seen_cpus;

        squeeze(run, first, cpu);
        squeeze(run, &run->processes[node->processes[i + 1]], cpu);
    }
}

static void make_hostile(struct run *run)
{
    const char *text =
        "</script><img src=x onerror=alert(1)><!--\"'`&amp;\\\x1b[31m\xff\xc0\xe2\x80\xa8\xc3\xa9";

    run->command = run->launcher_command = run->directory = run->mpi_library = text;
    synthetic_setting(run, "OMP_PLACES", text);
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].host = synthetic_text(run, "=%zu%s", i + 1, text);
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].program = run->processes[i].threads[0].name = text;
    if (run->code_place_count)
        run->code_places->function = run->code_places->file = run->modules->path = text;
    if (run->call_path_count)
        run->code_places[run->call_paths->places.values[0]].function = text;
}

static void keep_running(struct run *run)
{
    int64_t now = time(NULL) * NS_PER_S;

    run->started_at = now - run->processes[0].end_ns;
    for (size_t i = 0; i < run->process_count; i++) {
        run->processes[i].ending = ENDING_UNSEEN;
        run->processes[i].started_at = run->started_at;
    }
    for (size_t i = 0; i < run->node_count; i++) {
        run->nodes[i].written_at = now;
        run->nodes[i].write_interval_ns = 600 * NS_PER_S;
    }
}

static void fill_rank(struct run *run, struct process *p)
{
    add_timeline(run, p);
    add_calls(run, p);
    add_traffic(run, p);
    add_memory(run, p);
    roughen_threads(run, p);
    if (wanted.counters)
        add_counters(run, p);
    if (wanted.hung)
        synthetic_hang(run, p->rank, stuck_call(p), wanted.shape.seconds / 4, p->rank ? UNKNOWN : 1);
}

static struct run *make_run(void)
{
    struct run *run = synthetic_run(wanted.shape);

    run->id = synthetic_text(run, "%08lx", (unsigned long)lrand48());
    for (size_t i = 0; i < COUNT(calls); i++)
        synthetic_call_index(run, calls[i].name, calls[i].kind);
    for (size_t i = 0; i < run->process_count; i++)
        fill_rank(run, &run->processes[i]);
    for (size_t i = 0; wanted.badly_bound && i < run->node_count; i++)
        bind_badly(run, &run->nodes[i]);
    if (wanted.counters)
        refuse_event(run);
    if (wanted.samples)
        samples_fill(run, "relax");
    if (wanted.sites)
        paths_fill(run);
    if (wanted.slurm)
        synthetic_slurm(run, (int64_t)run->topologies[0].cpu_count, 48 * SYNTHETIC_GIB);
    if (wanted.gpus)
        REQUIRE(synthetic_gpu_job(run, (size_t)wanted.gpus, wanted.gpu_use));
    if (wanted.running)
        keep_running(run);
    if (wanted.hostile)
        make_hostile(run);
    if (wanted.missing != UNKNOWN)
        synthetic_drop(run, wanted.missing);
    return run;
}

/* The part borrows everything from the run but the array of processes, and spoils the node's index. */
static int save_part(struct run *run, size_t node, const char *directory, struct error *err)
{
    struct node alone = run->nodes[node];
    struct run part = *run;

    part.nodes = &alone;
    part.node_count = 1;
    part.process_count = alone.process_count;
    part.processes = calloc(part.process_count, sizeof *part.processes);
    REQUIRE(part.processes);
    for (size_t i = 0; i < part.process_count; i++) {
        part.processes[i] = run->processes[alone.processes[i]];
        part.processes[i].node = 0;
        alone.processes[i] = i;
    }
    const char *done =
        wanted.running || wanted.hung ? "" : synthetic_text(run, ".done%zu", part.process_count);
    int rc = run_save(&part, synthetic_text(run, "%s/node%zu%s.db", directory, node + 1, done), NULL, err);
    free(part.processes);
    return rc;
}

static int save_parts(struct run *run, const char *path, struct error *err)
{
    const char *parts = synthetic_text(run, "%s.parts", path);
    const char *directory = synthetic_text(run, "%s/%s", parts, run->id);

    if ((mkdir(parts, 0700) < 0 && errno != EEXIST) || mkdir(directory, 0700) < 0)
        return error_set(err, "%s: %s", directory, strerror(errno));
    for (size_t i = 0; i < run->node_count; i++)
        if (save_part(run, i, directory, err) < 0)
            return -1;
    return 0;
}

static bool read_number(const char *text, int64_t *number)
{
    char *end;

    *number = strtoll(text, &end, 10);
    return end != text && !*end && *number >= 0;
}

static bool read_options(int argc, char **argv)
{
    enum { NUMBER = 'n', HARDWARE = 'h', GPU_USE = 'g' };
    struct synthetic *shape = &wanted.shape;
    int64_t *numbers[] = { &shape->ranks, &shape->nodes, &shape->threads, &wanted.seconds,
                           &wanted.seed,  &wanted.slow,  &wanted.missing, &wanted.gpus };
    static const struct option options[] = {
        /* in the order of `numbers` */
        { "ranks", required_argument, NULL, NUMBER },
        { "nodes", required_argument, NULL, NUMBER },
        { "threads", required_argument, NULL, NUMBER },
        { "seconds", required_argument, NULL, NUMBER },
        { "seed", required_argument, NULL, NUMBER },
        { "slow", required_argument, NULL, NUMBER },
        { "missing", required_argument, NULL, NUMBER },
        { "gpus", required_argument, NULL, NUMBER },
        { "gpu-use", required_argument, NULL, GPU_USE },
        { "hardware", required_argument, NULL, HARDWARE },
        { "cyclic", no_argument, &wanted.cyclic, 1 },
        { "badly-bound", no_argument, &wanted.badly_bound, 1 },
        { "slurm", no_argument, &wanted.slurm, 1 },
        { "counters", no_argument, &wanted.counters, 1 },
        { "samples", no_argument, &wanted.samples, 1 },
        { "sites", no_argument, &wanted.sites, 1 },
        { "hung", no_argument, &wanted.hung, 1 },
        { "running", no_argument, &wanted.running, 1 },
        { "hostile", no_argument, &wanted.hostile, 1 },
        { "parts", no_argument, &wanted.parts, 1 },
        { 0 },
    };

    for (int option, index = 0; (option = getopt_long(argc, argv, "", options, &index)) != -1;) {
        if (option == '?' || (option == NUMBER && !read_number(optarg, numbers[index])))
            return false;
        if (option == HARDWARE)
            shape->hardware = optarg;
        if (option == GPU_USE)
            wanted.gpu_use = optarg;
    }
    shape->nodes = shape->nodes ? shape->nodes : (shape->ranks + 99) / 100;
    shape->seconds = (double)wanted.seconds;
    shape->placement = wanted.cyclic ? SYNTHETIC_CYCLIC : SYNTHETIC_BLOCK;
    shape->launcher = wanted.slurm ? "srun" : "openmpi";
    return optind == argc - 1 && shape->ranks > 0 && shape->threads > 0 && shape->seconds > 0;
}

int main(int argc, char **argv)
{
    struct error err;

    if (!read_options(argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    srand48(wanted.seed);
    struct run *run = make_run();
    int rc = wanted.parts ? save_parts(run, argv[optind], &err) : run_save(run, argv[optind], NULL, &err);
    if (rc < 0)
        fprintf(stderr, "make_run: %s\n", err.text);
    run_free(run);
    return rc < 0 ? 2 : 0;
}
