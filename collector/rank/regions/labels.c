#include "collector/rank/regions/labels.h"

#include "collector/rank/link.h"

#include <sched.h>
#include <string.h>

/* A source that makes up names without end leaves room for the others. */
enum { LABELS_PER_SOURCE = MAX_REGIONS / 2, SLOTS = 2 * MAX_REGIONS };

/* A slot holds the upper bits of a hash, and below them the region, or PENDING while its label is written. */
enum { REGION_BITS = 0xffff, PENDING = REGION_BITS, MAX_YIELDS = 1000 };

static uint64_t slots[SLOTS];
static struct region_label labels[MAX_REGIONS];
static unsigned named_count, source_counts[REGION_SOURCE_COUNT];
static uint32_t gaps;

static uint64_t mix(uint64_t hash, uint64_t bytes)
{
    hash = (hash ^ bytes) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t label_hash(const char *name, size_t length)
{
    uint64_t hash = mix(0, length), bytes;
    size_t at = 0;

    for (; at + sizeof bytes <= length; at += sizeof bytes) {
        memcpy(&bytes, name + at, sizeof bytes);
        hash = mix(hash, bytes);
    }
    for (bytes = 0; at < length; at++)
        bytes = bytes << 8 | (unsigned char)name[at];
    return mix(mix(hash, bytes), 0) | UINT64_C(1) << 63;
}

/* The names of C++ templates are long and alike, so one that is cut keeps a mark of its own. */
static void copy_name(char *to, const char *name, size_t length)
{
    enum { DIGITS = 8 };
    static const char dots[] = "...";

    if (length < REGION_NAME_BYTES) {
        memcpy(to, name, length);
        return;
    }
    size_t kept = REGION_NAME_BYTES - DIGITS - sizeof dots;
    for (int i = 0; i < 3 && (name[kept] & 0xc0) == 0x80; i++)
        kept--; /* to the start of a UTF-8 character */
    to = mempcpy(mempcpy(to, name, kept), dots, sizeof dots - 1);
    for (uint64_t hash = label_hash(name, length), i = 0; i < DIGITS; i++, hash >>= 4)
        to[i] = "0123456789abcdef"[hash & 15];
}

/* Until the window opens, the block may still be replaced. */
static struct region_table *shared_table(void)
{
    struct block *shared = LOAD(block);
    const uint32_t stage = shared ? __atomic_load_n(&shared->rank.stage, __ATOMIC_SEQ_CST) : STAGE_STARTING;

    return stage == STAGE_OPEN || stage == STAGE_CLOSED ? &shared->regions : NULL;
}

void label_publish(unsigned region)
{
    struct region_table *table = shared_table();
    const uint16_t state = ACQUIRE(labels[region].state);

    if (!table)
        return;
    if (state > LABEL_DOUBTFUL)
        memcpy(table->labels[region].name, labels[region].name, REGION_NAME_BYTES);
    STORE(table->labels[region].source, labels[region].source);
    RELEASE(table->labels[region].state, state);
    for (uint32_t seen = LOAD(table->label_count); seen <= region;)
        if (__atomic_compare_exchange_n(&table->label_count, &seen, region + 1, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            break;
}

void label_set_state(unsigned region, enum label_state state)
{
    if (LOAD(labels[region].state) == state)
        return;
    RELEASE(labels[region].state, (uint16_t)state);
    label_publish(region);
}

unsigned label_overflow(enum region_source source, enum label_state state)
{
    if (LOAD(labels[source].state) == LABEL_UNSET) {
        STORE(labels[source].source, (uint16_t)source);
        label_set_state(source, state);
    }
    return source;
}

static unsigned add(enum region_source source, const char *name, size_t length, enum label_state state)
{
    const unsigned region = REGION_SOURCE_COUNT + __atomic_fetch_add(&named_count, 1, __ATOMIC_RELAXED);

    if (region >= MAX_REGIONS)
        return label_overflow(source, state);
    __atomic_add_fetch(&source_counts[source], 1, __ATOMIC_RELAXED);
    copy_name(labels[region].name, name, length);
    STORE(labels[region].source, (uint16_t)source);
    label_set_state(region, state);
    return region;
}

static bool has_room(enum region_source source)
{
    return LOAD(source_counts[source]) < LABELS_PER_SOURCE
           && LOAD(named_count) < MAX_REGIONS - REGION_SOURCE_COUNT;
}

/* The wait is bounded, as the writer may be the code that a signal interrupted, or be gone after a fork. */
static unsigned await_region(const uint64_t *slot)
{
    for (int i = 0; i < MAX_YIELDS && (ACQUIRE(*slot) & REGION_BITS) == PENDING; i++)
        sched_yield();
    return ACQUIRE(*slot) & REGION_BITS;
}

unsigned label_find(enum region_source source, const char *name, enum label_state state)
{
    if (!name || !*name)
        name = "(unnamed)";
    const size_t length = strnlen(name, LONGEST_REGION_NAME);
    const uint64_t key = (label_hash(name, length) ^ (uint64_t)source << 16) & ~(uint64_t)REGION_BITS;

    for (size_t tried = 0; tried < SLOTS; tried++) {
        uint64_t *slot = &slots[((key >> 32) + tried) % SLOTS], seen = ACQUIRE(*slot);

        if (!seen && !has_room(source))
            break;
        if (!seen
            && __atomic_compare_exchange_n(slot, &seen, key | PENDING, false, __ATOMIC_ACQ_REL,
                                           __ATOMIC_ACQUIRE)) {
            const unsigned region = add(source, name, length, state);
            RELEASE(*slot, key | region);
            return region;
        }
        if ((seen ^ key) <= REGION_BITS) {
            const unsigned region = await_region(slot);
            return region == PENDING ? label_overflow(source, state) : region;
        }
    }
    return label_overflow(source, state);
}

void labels_note_gap(enum region_gap gap)
{
    const uint32_t all = __atomic_or_fetch(&gaps, 1U << gap, __ATOMIC_SEQ_CST);
    struct region_table *table = shared_table();

    if (table)
        __atomic_or_fetch(&table->gaps, all, __ATOMIC_RELAXED);
}

void labels_open_window(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    const unsigned named = LOAD(named_count);

    if (LOAD(gaps))
        __atomic_or_fetch(&block->regions.gaps, LOAD(gaps), __ATOMIC_RELAXED);
    for (unsigned region = 0; named && region < MAX_REGIONS && region < REGION_SOURCE_COUNT + named; region++)
        label_publish(region);
}
