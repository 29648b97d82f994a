#include "collector/rank/loader/objects.h"

#include "collector/shared/clock.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>

/* A fork from a signal handler could be waiting for the very thread that it interrupted. */
enum { PATIENCE_MS = 1000 };

static unsigned visitors, forks, objects_at_start;
static THREAD_LOCAL unsigned own_visits, own_forks;
static bool has_threads, lock_may_be_stuck;
static int64_t fork_deadline_ns;

static void wait_for_others(const unsigned *count, unsigned own)
{
    const int64_t deadline = clock_after_ms(PATIENCE_MS);

    while (__atomic_load_n(count, __ATOMIC_SEQ_CST) > own && clock_ns(CLOCK_MONOTONIC) < deadline)
        sched_yield();
}

int objects_visit(int (*visit)(struct dl_phdr_info *info, size_t size, void *data), void *data)
{
    __atomic_add_fetch(&visitors, 1, __ATOMIC_SEQ_CST);
    while (UNLIKELY(__atomic_load_n(&forks, __ATOMIC_SEQ_CST)) && !own_visits && !own_forks) {
        __atomic_sub_fetch(&visitors, 1, __ATOMIC_SEQ_CST);
        wait_for_others(&forks, 0);
        __atomic_add_fetch(&visitors, 1, __ATOMIC_SEQ_CST);
        if (clock_ns(CLOCK_MONOTONIC) > LOAD(fork_deadline_ns))
            break;
    }
    own_visits++;
    int result = dl_iterate_phdr(visit, data);
    own_visits--;
    __atomic_sub_fetch(&visitors, 1, __ATOMIC_RELEASE);
    return result;
}

static void before_fork(void)
{
    own_forks++;
    STORE(fork_deadline_ns, clock_after_ms(PATIENCE_MS));
    __atomic_add_fetch(&forks, 1, __ATOMIC_SEQ_CST);
    wait_for_others(&visitors, own_visits);
}

static void in_parent(void)
{
    own_forks--;
    __atomic_sub_fetch(&forks, 1, __ATOMIC_SEQ_CST);
}

static void in_child(void)
{
    forks = --own_forks;
    visitors = own_visits;
    lock_may_be_stuck = has_threads;
}

void objects_note_thread(void)
{
    STORE(has_threads, true);
}

bool objects_are_safe_to_list(void)
{
    return !lock_may_be_stuck;
}

struct search {
    uintptr_t address; /* look for this, or if it is 0 for `order` */
    unsigned order, passed;
    struct object *found;
};

static int match(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    struct object object = { info->dlpi_name, UINTPTR_MAX, 0, search->passed++ };

    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type != PT_LOAD)
            continue;
        object.start = start < object.start ? start : object.start;
        object.end = end > object.end ? end : object.end;
    }
    if (search->address ? search->address < object.start || search->address >= object.end
                        : object.order != search->order)
        return 0;
    *search->found = object;
    return 1;
}

bool object_at(const void *address, struct object *found)
{
    return address && objects_visit(match, &(struct search){ .address = (uintptr_t)address, .found = found });
}

bool object_number(unsigned order, struct object *found)
{
    return objects_visit(match, &(struct search){ .order = order, .found = found });
}

/* The linker defines these for the library that is being linked. */
INTERNAL const char __ehdr_start[], _end[];

bool object_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)_end;
}

static int read_counts(struct dl_phdr_info *info, size_t size, void *counts)
{
    (void)size;
    *(struct object_counts *)counts = (struct object_counts){ info->dlpi_adds, info->dlpi_subs };
    return 1;
}

struct object_counts objects_counts(void)
{
    struct object_counts counts = { 0 };

    if (objects_are_safe_to_list())
        objects_visit(read_counts, &counts);
    return counts;
}

/* No count yet means that another library's constructor is calling. */
bool object_is_original(const struct object *object)
{
    return !objects_at_start || object->order < objects_at_start;
}

__attribute__((constructor)) static void start(void)
{
    struct object none;
    struct search search = { .order = UINT_MAX, .found = &none };

    objects_visit(match, &search);
    objects_at_start = search.passed;
    pthread_atfork(before_fork, in_parent, in_child);
}
