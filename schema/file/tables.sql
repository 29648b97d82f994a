-- The run file, format version 1. A node's part has the same tables.
--
-- NULL means unknown unless a column says otherwise. Names end in their unit. *_at columns are
-- nanoseconds since 1970 on the host's clock. CPU lists read like '0-3,8', in the kernel's numbers.
-- A rank's "window" runs from the end of MPI_Init to the start of MPI_Finalize, or to when the rank
-- was last seen.

PRAGMA application_id = 1380668240; -- 'RKSP'
PRAGMA user_version = 1;

CREATE TABLE launch (     -- one row
  id TEXT NOT NULL,       -- the same in all parts of one launch
  source TEXT NOT NULL,   -- 'collector', or for an import 'topology-table' or 'placement-log'
  version TEXT,           -- of the rankscope that recorded it
  world_size INTEGER,     -- ranks in MPI_COMM_WORLD, recorded or not
  launcher_size INTEGER,  -- processes that the launcher said it started
  command TEXT,           -- of the lowest recorded rank, quoted for a shell
  launcher TEXT,          -- 'openmpi', 'hydra', 'intel', 'srun', 'mpirun_rsh', 'pals', 'flux' or 'none'
  launcher_command TEXT,  -- quoted for a shell; seen only if a rank ran on the launcher's host
  directory TEXT,         -- working directory at MPI_Init
  mpi_library TEXT,       -- first line of MPI_Get_library_version
  started_at INTEGER      -- start of the earliest process
);

CREATE TABLE settings (   -- environment variables from an allow-list, as one rank saw them
  name TEXT NOT NULL,
  value TEXT NOT NULL
);

CREATE TABLE events (     -- the PAPI events that were asked for, or tried by default
  name TEXT NOT NULL,
  requested INTEGER NOT NULL, -- 1 if named in RANKSCOPE_EVENTS
  refusal TEXT            -- why it was not counted; NULL if it was
);

CREATE TABLE topologies ( -- nodes with the same hardware share a row
  id INTEGER PRIMARY KEY,
  xml TEXT                -- hwloc's export, without I/O devices
);

CREATE TABLE cpus (       -- a row a hardware thread, in hwloc's order
  topology INTEGER NOT NULL REFERENCES topologies,
  cpu INTEGER NOT NULL,   -- the kernel's number
  core INTEGER NOT NULL,  -- this and the next two count from 0 across the node
  numa INTEGER NOT NULL,
  socket INTEGER NOT NULL
);

CREATE TABLE nodes (
  id INTEGER PRIMARY KEY,
  topology INTEGER REFERENCES topologies,
  host TEXT NOT NULL,
  memory_bytes INTEGER,            -- physical memory
  disk_bytes INTEGER,              -- size of the working directory's file system, which nodes may share
  disk_free_bytes INTEGER,         -- free there at the start
  cpuset TEXT,                     -- CPUs that the job's cpuset allows: all of them, if nothing restricts it
  scheduler_cpus INTEGER,          -- Slurm's allocation on this node
  scheduler_memory_bytes INTEGER,  -- likewise
  cgroup_memory_bytes INTEGER,     -- tightest cgroup limit; NULL if there is none below physical memory
  cgroup_millicpus INTEGER,        -- tightest cgroup CPU quota, in thousandths of a CPU; NULL if none
  cgroup_periods INTEGER,          -- scheduling periods of that quota during the run
  cgroup_throttled_periods INTEGER,-- those in which the quota ran out
  cgroup_throttled_ns INTEGER,     -- time stopped by it, summed over CPUs
  pid_space TEXT,                  -- boot id and pid namespace: where this node's pids have meaning
  written_at INTEGER,              -- when the node's part was last written
  write_interval_ns INTEGER        -- when the next write was due after that
);

CREATE TABLE processes (
  id INTEGER PRIMARY KEY,
  node INTEGER NOT NULL REFERENCES nodes,
  rank INTEGER,               -- in MPI_COMM_WORLD
  pid INTEGER,
  program TEXT,
  ending TEXT NOT NULL,       -- 'finalized', 'aborted' (MPI_Abort), 'exited' (no MPI_Finalize), or 'unseen'
  started_at INTEGER,
  start_ticks INTEGER,        -- field 22 of /proc/PID/stat, which tells a reused pid apart
  init_end_ns INTEGER,        -- start of the window, after started_at; NULL while in MPI_Init
  end_ns INTEGER,             -- end of the window, after started_at
  mpi_ns INTEGER,             -- of the window: the thread that started MPI was in MPI calls or empty poll gaps
  poll_gap_ns INTEGER,        -- of mpi_ns: gaps between failed polls, as short as an empty loop
  slow_gap_ns INTEGER,        -- not in mpi_ns: longer gaps between failed polls, up to 5 us; work or waiting
  cpu_ns INTEGER,             -- CPU time of all threads in the window
  peak_rss_bytes INTEGER,     -- the kernel's high-water mark
  peak_share_bytes INTEGER,   -- the same with shared pages divided among their users, so a node can be summed
  written_bytes INTEGER,      -- sent to storage
  affinity TEXT,              -- CPU mask of the thread that started MPI, when last seen
  in_call TEXT,               -- the MPI call that thread was in, or polling, when last seen; NULL if none
  in_call_ns INTEGER,         -- for how long
  in_call_peer INTEGER,       -- the source or destination that the call names; NULL if none or any
  in_call_peer_is_world INTEGER, -- 1 if that is a world rank, 0 if a rank of another communicator
  unlisted_sent_bytes INTEGER,-- point-to-point payload with no row in traffic: past its bound, or to another world
  omp_regions INTEGER,        -- outermost OpenMP parallel regions in the window; NULL if not measurable
  omp_region_ns INTEGER,      -- time that the thread that started MPI spent in them
  omp_region_mpi_ns INTEGER,  -- of mpi_ns: the part inside them
  omp_irregular INTEGER,      -- 1 if teams were nested or led by other threads, so omp_region_ns misses work
  step_ns INTEGER,            -- the timeline: whole steps from the start of the window, at most 64
  useful_permille TEXT,       -- JSON array: thousandths of each step spent outside MPI
  memory_kib TEXT             -- JSON array: memory at each step's end, counted as in peak_share_bytes
);

CREATE TABLE threads (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES processes,
  tid INTEGER,                -- NULL in a row that folds several threads
  folded INTEGER NOT NULL,    -- threads summed in this row; 1 unless the process made very many
  role TEXT NOT NULL,         -- 'main', 'openmp', 'mpi' (a helper of the MPI library) or 'other'
  name TEXT,
  start_ns INTEGER,           -- after the process's started_at
  end_ns INTEGER,             -- likewise; the process's end_ns if the thread outlived the window
  cpu_ns INTEGER,             -- CPU time over its whole life
  window_cpu_ns INTEGER,      -- CPU time in the window; the next five also cover the window alone
  cpu_wait_ns INTEGER,        -- ready to run, but waiting for a CPU
  migrations INTEGER,
  voluntary_switches INTEGER,
  forced_switches INTEGER,
  mpi_ns INTEGER,             -- in MPI calls and empty poll gaps
  omp_work_ns INTEGER,        -- in parallel regions, less barriers, locks and MPI; NULL if never in one
  affinity TEXT,              -- CPU mask when last seen
  seen_cpus TEXT              -- CPUs that samples found it on
);

CREATE TABLE counters (       -- PAPI counts over the window
  thread INTEGER NOT NULL REFERENCES threads,
  event TEXT NOT NULL,
  value INTEGER NOT NULL
);

CREATE TABLE call_names (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  kind TEXT NOT NULL          -- 'point', 'wait', 'poll', 'collective', 'one-sided', 'setup' or 'io'
);

CREATE TABLE calls (          -- summed over a process's threads; a call still open counts up to the end
  process INTEGER NOT NULL REFERENCES processes,
  call INTEGER NOT NULL REFERENCES call_names,
  count INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  bytes INTEGER               -- payload sent, contributed, put, got, written or asked to be read;
                              -- 0 for a receive, as a message counts at its sender
);

CREATE TABLE traffic (        -- point-to-point payload
  process INTEGER NOT NULL REFERENCES processes,
  to_rank INTEGER NOT NULL,   -- in MPI_COMM_WORLD
  messages INTEGER NOT NULL,
  bytes INTEGER NOT NULL
);
