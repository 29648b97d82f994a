/* From the kernel's records to mappings and tallies. */
#include "collector/monitor/code/modules.h"
#include "collector/monitor/sampling/sampled_thread.h"

#include <string.h>
#include <sys/sysmacros.h>

static void take_mapping(struct member *member, union record *record)
{
    const size_t time_at = record->header.size - sizeof(int64_t);
    int64_t at_ns;

    if (time_at <= offsetof(union record, mapping.path))
        return;
    memcpy(&at_ns, (char *)record + time_at, sizeof at_ns);
    ((char *)record)[time_at] = '\0';
    struct node_module *module =
        strcmp(record->mapping.path, "//anon") == 0
            ? NULL
            : module_find(record->mapping.path, makedev(record->mapping.major, record->mapping.minor),
                          record->mapping.inode);
    mappings_add(&member->mappings,
                 (struct mapping){ record->mapping.start, record->mapping.start + record->mapping.size,
                                   record->mapping.offset, module, at_ns, at_ns });
}

void records_take_mappings(struct member *member, const struct sampled_thread *thread)
{
    union record record;

    for (uint64_t at = ring_tail(&thread->ring), size;
         at < thread->head && (size = ring_read(&thread->ring, at, &record)) != 0; at += size) {
        if (record.header.type == PERF_RECORD_MMAP2)
            take_mapping(member, &record);
        else if (record.header.type == PERF_RECORD_LOST)
            mappings_read(member);
    }
}

static bool is_openmp_runtime(const char *name)
{
    static const char *const names[] = { "libgomp.", "libgomp-",  "libomp.",   "libomp-", "libomp5",
                                         "libiomp",  "libnvomp.", "libcraymp", "libxlsmp" };

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(name, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

/* What is known of a thread's records. Those past `marked` are of what it is still doing. */
struct marking {
    const struct meter_sampling *shared; /* NULL if it marks none */
    uint64_t marked;
    enum mark now;
    bool is_blind; /* it calls MPI, but does not say when */
};

/* A thread marks before it changes what it does, so its state is read first. */
static struct marking marking_of(const struct member *member, const struct sampled_thread *thread)
{
    const struct meter *meter = thread->meter;
    struct marking marking = { .now = MARK_PROGRAM };

    if (!meter)
        return marking;
    if (ACQUIRE(meter->call) != CALL_NONE)
        marking.now = MARK_MPI;
    else if (thread->is_main && stopwatch_running(&member->block->rank.omp.in_regions))
        marking.now = MARK_TEAM;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);

    const uint32_t state = ACQUIRE(meter->sampling.state);
    marking.is_blind = state == RING_MISSED || LOAD(meter->sampling.tid) != thread->tid;
    marking.shared = state == RING_SHARED ? &meter->sampling : NULL;
    marking.marked = marking.shared ? ACQUIRE(meter->sampling.marked) : 0;
    return marking;
}

static void take_sample(struct member *member, const struct sampled_thread *thread,
                        const struct marking *marking, uint64_t position, const union record *record)
{
    struct sampler *sampler = &member->sampler;
    const int64_t at_ns = (int64_t)record->sample.at_ns;
    const unsigned periods = thread->ring.periods;
    const bool is_marked = position < marking->marked;

    sampler->taken += periods;
    if (marking->is_blind || (is_marked && marking->marked - position > RING_BYTES)) {
        sampler->lost += periods;
        return;
    }
    const enum mark mark =
        is_marked ? LOAD(marking->shared->marks[position / MARK_BYTES % MARK_COUNT]) : marking->now;
    if (mark >= MARK_MPI)
        return;
    struct sample_tally *tally = &sampler->tallies[!thread->is_main    ? PROFILE_OTHERS
                                                   : mark == MARK_TEAM ? PROFILE_MAIN_IN_TEAM
                                                                       : PROFILE_MAIN];
    const struct mapping *mapping = mappings_find_or_read(member, record->sample.address, at_ns);
    const char *module = mapping && mapping->module ? basename(mapping->module->path) : "";

    if (is_openmp_runtime(module)) {
        tally->openmp_periods += periods;
        tally_add(tally, NO_PLACE, periods);
    } else if (strcmp(module, "libcollect.so") != 0) { /* the edge of a wrapper is no work of the program's */
        tally_add(tally, place_of_function(member, mapping, record->sample.address), periods);
    }
}

void records_take_samples(struct member *member, struct sampled_thread *thread)
{
    const struct marking marking = marking_of(member, thread);
    union record record;

    for (uint64_t at = ring_tail(&thread->ring), size;
         at < thread->head && (size = ring_read(&thread->ring, at, &record)) != 0; at += size) {
        if (record.header.type == PERF_RECORD_SAMPLE) {
            take_sample(member, thread, &marking, at, &record);
            thread->samples++;
        } else if (record.header.type == PERF_RECORD_LOST) {
            member->sampler.taken += (int64_t)record.lost.count * thread->ring.periods;
            member->sampler.lost += (int64_t)record.lost.count * thread->ring.periods;
        }
    }
    ring_free_up_to(&thread->ring, thread->head);
    if (thread->samples >= QUICK_SAMPLES && thread->ring.periods == 1)
        ring_slow_down(&thread->ring);
}
