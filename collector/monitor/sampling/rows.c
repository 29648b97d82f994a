/* A rank's tallies as rows. */
#include "collector/monitor/member.h"
#include "collector/monitor/sampling/ring.h"

/* Less than this share of a rank's CPU time may be missing without a word. */
enum { TOLERATED_PERCENT = 5 };
#define TOLERATED_NS (50 * NS_PER_MS)

static bool is_much(int64_t part_ns, int64_t whole_ns)
{
    return part_ns > TOLERATED_NS && part_ns > whole_ns / 100 * TOLERATED_PERCENT;
}

static const char *why_incomplete(const struct sampler *sampler, const struct process *p)
{
    int64_t wanted_ns = p->cpu_ns;

    for (size_t i = 0; i < p->thread_count && wanted_ns > 0; i++)
        if (p->threads[i].role == ROLE_MPI && p->threads[i].window_cpu_ns > 0)
            wanted_ns -= p->threads[i].window_cpu_ns;
    if (is_much(wanted_ns - sampler->ended_ns - sampler->living_ns, wanted_ns))
        return sampler->refusal ? sampler->refusal
                                : "threads were too many or too short-lived for all to be sampled";
    return is_much(sampler->lost * SAMPLE_PERIOD_NS, sampler->taken * SAMPLE_PERIOD_NS)
               ? "samples were lost, as the monitor fell behind"
               : NULL;
}

static bool describe_tally(struct run *run, struct profile *row, const struct sample_tally *tally)
{
    struct function_samples hottest[LISTED_FUNCTIONS];
    const size_t count = tally_hottest(tally, hottest);
    const uint64_t per_unit = count ? (uint64_t)hottest->periods / UINT32_MAX + 1 : 1;
    int64_t others = tally->periods - tally->openmp_periods;

    row->samples = tally->samples;
    row->openmp_ns = tally->openmp_periods * SAMPLE_PERIOD_NS;
    row->unit_ns = (int64_t)per_unit * SAMPLE_PERIOD_NS;
    row->places.values = run_alloc(run, count, sizeof(uint32_t));
    row->times.values = run_alloc(run, count, sizeof(uint32_t));
    if (!row->places.values || !row->times.values)
        return false;
    for (size_t i = 0; i < count; i++) {
        const int64_t place = place_index(run, hottest[i].place);

        if (place == UNKNOWN)
            continue;
        row->places.values[row->places.count++] = (uint32_t)place;
        row->times.values[row->times.count++] = (uint32_t)((uint64_t)hottest[i].periods / per_unit);
        others -= (int64_t)hottest[i].periods;
    }
    row->other_ns = others * SAMPLE_PERIOD_NS;
    return true;
}

bool describe_samples(struct run *run, struct process *p, const struct member *member)
{
    const struct sampler *sampler = &member->sampler;

    if (member->stage < STAGE_OPEN)
        return true;
    p->unsampled = sampler->has_main ? why_incomplete(sampler, p) : sampler->refusal;
    if (!sampler->has_main || (sampler->taken && sampler->lost == sampler->taken))
        return true;
    bool whole = (p->profiles = run_alloc(run, PROFILE_KINDS, sizeof *p->profiles)) != NULL;
    for (int kind = 0; whole && kind < PROFILE_KINDS; kind++) {
        if (kind != PROFILE_MAIN && !sampler->tallies[kind].samples)
            continue;
        struct profile *row = &p->profiles[p->profile_count++];
        *row = blank_profile;
        row->threads = (enum profile_kind)kind;
        whole = describe_tally(run, row, &sampler->tallies[kind]);
    }
    return whole;
}
