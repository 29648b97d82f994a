-- Views for people who open a run with sqlite3 or pandas. Times are in seconds. Their names and
-- columns are kept in every later release; the tables behind them may change.

CREATE VIEW v_ranks AS -- one row per process
SELECT p.rank, n.host, p.pid, p.program, p.ending,
       (p.end_ns - p.init_end_ns) / 1e9 AS elapsed_s,
       (p.end_ns - p.init_end_ns - p.mpi_ns) / 1e9 AS useful_s,
       p.mpi_ns / 1e9 AS mpi_s, p.cpu_ns / 1e9 AS cpu_s,
       p.peak_rss_bytes, p.written_bytes, p.affinity, p.in_call
FROM processes p JOIN nodes n ON n.id = p.node;

CREATE VIEW v_threads AS -- one row per thread
SELECT p.rank, n.host, p.pid, t.tid, t.folded, t.role, t.name, t.cpu_ns / 1e9 AS cpu_s,
       (t.end_ns - t.start_ns) / 1e9 AS elapsed_s, t.start_ns / 1e9 AS start_after_s,
       (p.end_ns - t.end_ns) / 1e9 AS end_before_s, t.cpu_wait_ns / 1e9 AS cpu_wait_s,
       t.mpi_ns / 1e9 AS mpi_s, t.omp_work_ns / 1e9 AS omp_work_s,
       t.migrations, t.voluntary_switches, t.forced_switches, t.affinity, t.seen_cpus
FROM threads t JOIN processes p ON p.id = t.process JOIN nodes n ON n.id = p.node;

CREATE VIEW v_calls AS -- one row per rank and MPI call
SELECT p.rank, m.name, m.kind, c.count, c.time_ns / 1e9 AS time_s, c.bytes
FROM calls c JOIN processes p ON p.id = c.process JOIN call_names m ON m.id = c.call;

CREATE VIEW v_traffic AS -- one row per pair of ranks
SELECT p.rank AS from_rank, t.to_rank, t.messages, t.bytes
FROM traffic t JOIN processes p ON p.id = t.process;

CREATE VIEW v_counters AS -- one row per thread and PAPI event
SELECT p.rank, t.tid, t.role, c.event, c.value
FROM counters c JOIN threads t ON t.id = c.thread JOIN processes p ON p.id = t.process;

CREATE VIEW v_timeline AS -- one row per rank and step
SELECT p.rank, u.key * p.step_ns / 1e9 AS from_s, (u.key + 1) * p.step_ns / 1e9 AS to_s,
       u.value / 1e3 AS useful_share,
       json_extract(p.memory_kib, '$[' || u.key || ']') * 1024 AS memory_bytes
FROM processes p, json_each(p.useful_permille) u;

CREATE VIEW v_balance AS -- one row; no row unless every recorded rank reached MPI_Finalize
SELECT * FROM (
  SELECT avg(useful_s) / max(useful_s) AS load_balance,
         max(useful_s) / max(elapsed_s) AS communication_efficiency,
         avg(useful_s) / max(elapsed_s) AS parallel_efficiency
  FROM v_ranks)
WHERE NOT EXISTS (SELECT 1 FROM processes WHERE ending <> 'finalized');
