/* Building the healthy run. synthetic_change.c has the setters. */
#include "tests/support/synthetic.h"

#include "schema/run/hardware.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define STARTED_AT (INT64_C(1750000000) * NS_PER_S)

/* The masks of one place on a node. Nodes are alike, so all share the text. */
struct seat {
    const char *rank;
    const char **threads, **seen;
};

int64_t synthetic_ns(double seconds)
{
    return llround(seconds * (double)NS_PER_S);
}

void *synthetic_alloc(struct run *run, size_t count, size_t size)
{
    void *items = run_alloc(run, count, size);

    REQUIRE(items);
    return items;
}

const char *synthetic_text(struct run *run, const char *format, ...)
{
    va_list arguments;
    char *text = NULL;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);
    const char *copy = run_text(run, text);
    free(text);
    REQUIRE(copy);
    return copy;
}

struct process *synthetic_rank(struct run *run, int64_t rank)
{
    const struct process *found = run_rank(run, rank);

    REQUIRE(found);
    return &run->processes[found - run->processes];
}

static struct synthetic with_defaults(struct synthetic shape)
{
    shape.nodes = shape.nodes ? shape.nodes : 1;
    shape.ranks = shape.ranks ? shape.ranks : 4 * shape.nodes;
    shape.threads = shape.threads ? shape.threads : 1;
    shape.seconds = shape.seconds > 0 ? shape.seconds : 10;
    shape.useful = shape.useful > 0 ? shape.useful : 0.95;
    shape.launcher = shape.launcher ? shape.launcher : "openmpi";
    shape.steps = shape.steps ? shape.steps : 50;
    return shape;
}

/* In blocks, the first nodes take one more when the ranks do not divide evenly. */
static int64_t node_of(const struct synthetic *shape, int64_t rank)
{
    int64_t quota = shape->ranks / shape->nodes, fuller = shape->ranks % shape->nodes;

    if (shape->placement != SYNTHETIC_BLOCK)
        return rank / shape->placement % shape->nodes;
    return rank < fuller * (quota + 1) ? rank / (quota + 1) : (rank - fuller) / quota;
}

static void describe_launch(struct run *run, const struct synthetic *shape)
{
    const char *program = strcmp(shape->launcher, "srun") == 0 ? "srun" : "mpirun";

    run->id = "synthetic";
    run->version = RANKSCOPE_VERSION;
    run->world_size = run->launcher_size = shape->ranks;
    run->command = "./app";
    run->launcher = synthetic_text(run, "%s", shape->launcher);
    run->launcher_command = synthetic_text(run, "%s -n %" PRId64 " ./app", program, shape->ranks);
    run->directory = "/scratch/job";
    run->mpi_library = strcmp(shape->launcher, "hydra") == 0 ? "MPICH Version: 4.0.2" : "Open MPI v4.1.4";
    run->started_at = STARTED_AT;
    run->path = "synthetic.db";
    run->opened_at = STARTED_AT + synthetic_ns(shape->seconds + 60);
    if (shape->threads > 1)
        synthetic_setting(run, "OMP_NUM_THREADS", synthetic_text(run, "%" PRId64, shape->threads));
}

static void add_nodes(struct run *run, const struct synthetic *shape)
{
    run->node_count = (size_t)shape->nodes;
    run->nodes = synthetic_alloc(run, run->node_count, sizeof *run->nodes);
    for (size_t i = 0; i < run->node_count; i++) {
        struct node *node = &run->nodes[i];

        *node = blank_node;
        node->topology = 0;
        node->host = synthetic_text(run, "node%zu", i + 1);
        node->memory_bytes = 64 * SYNTHETIC_GIB;
        node->disk_bytes = 1024 * SYNTHETIC_GIB;
        node->disk_free_bytes = 512 * SYNTHETIC_GIB;
        node->pid_space = synthetic_text(run, "synthetic-%zu", i + 1);
        node->written_at = STARTED_AT + SYNTHETIC_INIT_NS + synthetic_ns(shape->seconds);
        node->write_interval_ns = NS_PER_S;
    }
}

static struct thread busy_thread(const struct process *p, int64_t number)
{
    struct thread thread = blank_thread;

    thread.tid = p->pid + number;
    thread.role = number ? ROLE_OPENMP : ROLE_MAIN;
    thread.name = p->program;
    thread.start_ns = number ? p->init_end_ns : 0;
    thread.end_ns = p->end_ns;
    thread.cpu_ns = thread.end_ns - thread.start_ns;
    thread.window_cpu_ns = process_window_ns(p);
    thread.cpu_wait_ns = thread.migrations = thread.voluntary_switches = thread.forced_switches = 0;
    thread.mpi_ns = 0;
    return thread;
}

static struct process busy_process(struct run *run, const struct synthetic *shape, int64_t rank)
{
    struct process p = blank_process;
    int64_t window = synthetic_ns(shape->seconds);

    p.node = node_of(shape, rank);
    p.rank = rank;
    p.pid = 10000 + rank * (shape->threads + 9) % 4000000; /* leaves tids for threads added later */
    p.program = "app";
    p.ending = ENDING_FINALIZED;
    p.started_at = STARTED_AT;
    p.start_ticks = 1000;
    p.init_end_ns = SYNTHETIC_INIT_NS;
    p.end_ns = p.init_end_ns + window;
    p.poll_gap_ns = p.slow_gap_ns = p.written_bytes = p.unlisted_sent_bytes = 0;
    p.io_ns = p.blocked_ns = p.cpu_wait_ns = p.sleep_ns = p.followed_ns = p.init_begin_ns = p.recording_ns =
        0;
    p.file_ns = p.file_read_bytes = p.file_written_bytes = 0;
    p.cpu_ns = window * shape->threads;
    p.omp_regions = shape->threads > 1 ? 1000 : 0;
    p.omp_region_ns = p.omp_region_mpi_ns = p.omp_irregular = 0;
    p.step_ns = window / (int64_t)shape->steps;
    p.useful_permille = (struct series){ synthetic_alloc(run, shape->steps, sizeof(uint32_t)), shape->steps };
    p.memory_kib = (struct series){ synthetic_alloc(run, shape->steps, sizeof(uint32_t)), shape->steps };
    p.thread_count = (size_t)shape->threads;
    p.threads = synthetic_alloc(run, p.thread_count, sizeof *p.threads);
    for (int64_t i = 0; i < shape->threads; i++)
        p.threads[i] = busy_thread(&p, i);
    p.call_count = 1;
    p.calls = synthetic_alloc(run, 1, sizeof *p.calls);
    p.calls[0] = (struct call){ .call = 0, .count = 1000, .bytes = 8000 };
    return p;
}

static const char *cpu_list(struct run *run, hwloc_const_bitmap_t cpus)
{
    char *list = NULL;

    REQUIRE(hwloc_bitmap_list_asprintf(&list, cpus) >= 0);
    const char *copy = synthetic_text(run, "%s", list);
    free(list);
    return copy;
}

/* Cores are dealt in order, and start over if the hardware has too few. */
static struct seat seat_on(struct run *run, hwloc_topology_t machine, size_t place, size_t threads)
{
    size_t cores = (size_t)hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE);
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    struct seat seat = { .threads = synthetic_alloc(run, threads, sizeof(char *)),
                         .seen = synthetic_alloc(run, threads, sizeof(char *)) };

    REQUIRE(cores > 0 && all);
    for (size_t i = 0; i < threads; i++) {
        unsigned core = (unsigned)((place * threads + i) % cores);
        hwloc_const_bitmap_t cpus = hwloc_get_obj_by_type(machine, HWLOC_OBJ_CORE, core)->cpuset;

        seat.threads[i] = cpu_list(run, cpus);
        seat.seen[i] = synthetic_text(run, "%d", hwloc_bitmap_first(cpus));
        hwloc_bitmap_or(all, all, cpus);
    }
    seat.rank = cpu_list(run, all);
    hwloc_bitmap_free(all);
    return seat;
}

static void take_seat(struct process *p, const struct seat *seat)
{
    p->affinity = seat->rank;
    for (size_t i = 0; i < p->thread_count; i++) {
        p->threads[i].affinity = seat->threads[i];
        p->threads[i].seen_cpus = seat->seen[i];
    }
}

/* The first node is the fullest under every placement. */
static void add_hardware(struct run *run, const struct synthetic *shape)
{
    size_t places = run->nodes[0].process_count, threads = (size_t)shape->threads;
    const char *fitting = synthetic_text(run, "pack:1 core:%zu pu:1", places * threads);
    hwloc_topology_t machine;

    REQUIRE(hwloc_topology_init(&machine) == 0);
    REQUIRE(hwloc_topology_set_synthetic(machine, shape->hardware ? shape->hardware : fitting) == 0);
    REQUIRE(hwloc_topology_load(machine) == 0);
    run->topology_count = 1;
    run->topologies = synthetic_alloc(run, 1, sizeof *run->topologies);
    REQUIRE(hardware_describe(run, machine, run->topologies) == 0);

    const char *cpuset = cpu_list(run, hwloc_topology_get_topology_cpuset(machine));
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].cpuset = cpuset;
    for (size_t place = 0; place < places; place++) {
        struct seat seat = seat_on(run, machine, place, threads);

        for (size_t i = 0; i < run->node_count; i++)
            if (place < run->nodes[i].process_count)
                take_seat(&run->processes[run->nodes[i].processes[place]], &seat);
    }
    hwloc_topology_destroy(machine);
}

struct run *synthetic_run(struct synthetic shape)
{
    struct run *run = run_new();

    REQUIRE(run);
    shape = with_defaults(shape);
    describe_launch(run, &shape);
    add_nodes(run, &shape);
    synthetic_call_index(run, "MPI_Allreduce", KIND_COLLECTIVE);
    run->process_count = (size_t)shape.ranks;
    run->processes = synthetic_alloc(run, run->process_count, sizeof *run->processes);
    for (int64_t rank = 0; rank < shape.ranks; rank++)
        run->processes[rank] = busy_process(run, &shape, rank);
    REQUIRE(run_index(run) == 0);
    add_hardware(run, &shape);
    for (int64_t rank = 0; rank < shape.ranks; rank++) {
        synthetic_set_useful(run, rank, shape.seconds * shape.useful);
        synthetic_set_memory(run, rank, 256 * SYNTHETIC_MIB, 256 * SYNTHETIC_MIB);
    }
    return run;
}
