#include "schema/run/columns.h"

#define FIELD(field) #field, offsetof(ROW, field)
#define NUMBER(field, required, most)                     \
    {                                                     \
        FIELD(field), COLUMN_NUMBER, required, most, NULL \
    }
#define AMOUNT(field) NUMBER(field, false, RUN_MAX_AMOUNT)
#define DURATION(field) NUMBER(field, false, RUN_MAX_NS)
#define SMALL(field) NUMBER(field, false, INT32_MAX)
#define FLAG(field) NUMBER(field, false, 1)
#define TEXT(field, required)                                   \
    {                                                           \
        FIELD(field), COLUMN_TEXT, required, RUN_MAX_TEXT, NULL \
    }
#define WORD(field, words)                                   \
    {                                                        \
        FIELD(field), COLUMN_WORD, true, RUN_MAX_TEXT, words \
    }
#define SERIES(field, most)                            \
    {                                                  \
        FIELD(field), COLUMN_SERIES, false, most, NULL \
    }
#define END                                    \
    {                                          \
        NULL, 0, COLUMN_NUMBER, false, 0, NULL \
    }

/* clang-format off */
#define ROW struct run
static const struct column launch[] = {
    TEXT(id, true), WORD(source, run_source_names), TEXT(version, false),
    NUMBER(world_size, false, RUN_MAX_RANKS), SMALL(launcher_size),
    TEXT(command, false), TEXT(launcher, false), TEXT(launcher_command, false), TEXT(directory, false),
    TEXT(mpi_library, false), AMOUNT(started_at), END };
#undef ROW

#define ROW struct setting
static const struct column settings[] = { TEXT(name, true), TEXT(value, true), END };
#undef ROW

#define ROW struct event
static const struct column events[] = { TEXT(name, true), NUMBER(requested, true, 1), TEXT(refusal, false), END };
#undef ROW

#define ROW struct topology
static const struct column topologies[] = { { FIELD(xml), COLUMN_TEXT, false, RUN_MAX_XML, NULL }, END };
#undef ROW

#define ROW struct cpu
static const struct column cpus[] = {
    NUMBER(cpu, true, MAX_CPUS - 1), NUMBER(core, true, MAX_CPUS - 1),
    NUMBER(numa, true, MAX_CPUS - 1), NUMBER(socket, true, MAX_CPUS - 1), END };
#undef ROW

#define ROW struct node
static const struct column nodes[] = {
    SMALL(topology), TEXT(host, true), AMOUNT(memory_bytes), AMOUNT(disk_bytes), AMOUNT(disk_free_bytes),
    TEXT(cpuset, false), SMALL(scheduler_cpus), AMOUNT(scheduler_memory_bytes),
    AMOUNT(cgroup_memory_bytes), SMALL(cgroup_millicpus), AMOUNT(cgroup_periods),
    AMOUNT(cgroup_throttled_periods), DURATION(cgroup_throttled_ns),
    TEXT(pid_space, false), AMOUNT(written_at), DURATION(write_interval_ns), END };
#undef ROW

#define ROW struct call_name
static const struct column call_names[] = { TEXT(name, true), WORD(kind, call_kind_names), END };
#undef ROW

#define ROW struct process
static const struct column processes[] = {
    NUMBER(node, true, RUN_MAX_RANKS), NUMBER(rank, false, RUN_MAX_RANKS - 1), SMALL(pid),
    TEXT(program, false), WORD(ending, ending_names), AMOUNT(started_at), AMOUNT(start_ticks),
    DURATION(init_end_ns), DURATION(end_ns), DURATION(mpi_ns), DURATION(poll_gap_ns), DURATION(slow_gap_ns),
    DURATION(cpu_ns), AMOUNT(peak_rss_bytes), AMOUNT(peak_share_bytes), AMOUNT(written_bytes),
    TEXT(affinity, false), TEXT(in_call, false), DURATION(in_call_ns), SMALL(in_call_peer),
    FLAG(in_call_peer_is_world), AMOUNT(unlisted_sent_bytes),
    AMOUNT(omp_regions), DURATION(omp_region_ns), DURATION(omp_region_mpi_ns), FLAG(omp_irregular),
    DURATION(step_ns), SERIES(useful_permille, 1000), SERIES(memory_kib, UINT32_MAX), END };
#undef ROW

#define ROW struct thread
static const struct column threads[] = {
    SMALL(tid), NUMBER(folded, true, INT32_MAX), WORD(role, thread_role_names), TEXT(name, false),
    DURATION(start_ns), DURATION(end_ns), DURATION(cpu_ns), DURATION(window_cpu_ns), DURATION(cpu_wait_ns),
    AMOUNT(migrations), AMOUNT(voluntary_switches), AMOUNT(forced_switches),
    DURATION(mpi_ns), DURATION(omp_work_ns), TEXT(affinity, false), TEXT(seen_cpus, false), END };
#undef ROW

#define ROW struct counter
static const struct column counters[] = { TEXT(event, true), NUMBER(value, true, RUN_MAX_AMOUNT), END };
#undef ROW

#define ROW struct call
static const struct column calls[] = {
    NUMBER(call, true, INT32_MAX), NUMBER(count, true, RUN_MAX_AMOUNT), NUMBER(time_ns, true, RUN_MAX_NS),
    AMOUNT(bytes), END };
#undef ROW

#define ROW struct traffic
static const struct column traffic[] = {
    NUMBER(to_rank, true, RUN_MAX_RANKS - 1), NUMBER(messages, true, RUN_MAX_AMOUNT),
    NUMBER(bytes, true, RUN_MAX_AMOUNT), END };
#undef ROW

#define ROWS(name, type, owner_id, owner, count, has_id) \
    #name, name, sizeof(struct type), owner_id, has_id, offsetof(struct owner, name), offsetof(struct owner, count)

const struct table tables[TABLE_COUNT] = {
    { "launch", launch, sizeof(struct run), TABLE_COUNT, false, 0, 0, 1, NULL },
    { ROWS(settings,   setting,   TABLE_LAUNCH,     run,      setting_count,   false), 4096,           NULL },
    { ROWS(events,     event,     TABLE_LAUNCH,     run,      event_count,     false), RUN_MAX_EVENTS, NULL },
    { ROWS(topologies, topology,  TABLE_LAUNCH,     run,      topology_count,  true),  RUN_MAX_RANKS,  NULL },
    { ROWS(cpus,       cpu,       TABLE_TOPOLOGIES, topology, cpu_count,       false), MAX_CPUS,   "topology" },
    { ROWS(nodes,      node,      TABLE_LAUNCH,     run,      node_count,      true),  RUN_MAX_RANKS,  NULL },
    { ROWS(call_names, call_name, TABLE_LAUNCH,     run,      call_name_count, true),  RUN_MAX_CALLS,  NULL },
    { ROWS(processes,  process,   TABLE_LAUNCH,     run,      process_count,   true),  RUN_MAX_RANKS,  NULL },
    { ROWS(threads,    thread,    TABLE_PROCESSES,  process,  thread_count,    true),  1 << 20,        "process" },
    { ROWS(counters,   counter,   TABLE_THREADS,    thread,   counter_count,   false), RUN_MAX_EVENTS, "thread" },
    { ROWS(calls,      call,      TABLE_PROCESSES,  process,  call_count,      false), RUN_MAX_CALLS,  "process" },
    { ROWS(traffic,    traffic,   TABLE_PROCESSES,  process,  traffic_count,   false), RUN_MAX_RANKS,  "process" },
};
/* clang-format on */

int table_list_columns(const struct table *table, sqlite3_str *sql)
{
    int count = 0;

    if (table->has_id)
        sqlite3_str_appendf(sql, "%sid", count++ ? "," : "");
    if (table->owner_column)
        sqlite3_str_appendf(sql, "%s%s", count++ ? "," : "", table->owner_column);
    for (const struct column *column = table->columns; column->name; column++)
        sqlite3_str_appendf(sql, "%s%s", count++ ? "," : "", column->name);
    return count;
}
