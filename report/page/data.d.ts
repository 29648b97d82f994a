// The data that report/html/ embeds in a page, as far as the script reads it. docs/scripting.md explains the
// parts that are the same as in --format json.

type Figure = number | null;
type Words = string | null;
type PackedTable = import('./packed.js').Packed;

interface ReportData {
  page: 'report';
  version: string;
  run: Launch;
  findings: Finding[];
  balance: Balance;
  contended: boolean;
  waits_in_turn: boolean;
  counters: Counters;
  status: Status;
  placement: Placement;
  resources: Resources;
  processes: PackedTable;
  details: PackedTable;
  threads: PackedTable;
  thread_counters: PackedTable;
  calls: PackedTable;
  peers: PackedTable;
  call_names: string[];
  nodes: PackedTable;
  node_resources: PackedTable;
  cpus: PackedTable;
  seats: PackedTable;
  occupants: PackedTable;
  timeline?: Timeline;
  matrix?: { side: number; ranks_per_cell: number; largest_bytes: number; bytes: number[] };
  tightest_node: number;
  memory: MemoryCurve[];
}

interface Launch extends Record<
  | 'path'
  | 'version'
  | 'started_at'
  | 'program'
  | 'command'
  | 'launcher'
  | 'launcher_command'
  | 'directory'
  | 'mpi_library',
  Words
> {
  state: string;
  source: string;
  ranks: number;
  nodes: number;
  elapsed_s: Figure;
  settings: Record<string, string>;
}

interface Finding extends Record<'cost_share' | 'cost_s' | 'cost_core_hours', Figure> {
  id: string;
  severity: string;
  message: string;
  fix: string;
  launch_line: Words;
  explained_by: Words;
}

interface Balance extends Record<
  | `${'parallel' | 'communication'}_efficiency`
  | `${'' | 'openmp_'}load_balance`
  | `${'elapsed' | 'mean_useful' | 'saving'}_s`
  | 'slowest_rank'
  | 'cpu_wait_share',
  Figure
> {
  basis: string;
  too_short: boolean;
  openmp: Record<`${'hybrid' | 'mpi' | 'serial' | 'imbalance' | 'sync'}_efficiency`, Figure> | null;
  calls: CallTotal[];
  timeline: { moves: boolean; moving_s: Figure } | null;
}

interface CallTotal extends Record<
  'count' | 'bytes' | 'share' | 'mean_s' | 'min_s' | 'max_s' | 'max_rank',
  Figure
> {
  name: string;
}

interface Counters extends Record<'ipc' | 'min_ipc' | 'max_ipc' | 'work_ratio' | 'speed_ratio', Figure> {
  slow_cause: Words;
  events: ({ name: string; requested: boolean; refusal: Words } & Record<
    'total' | 'mean' | 'min' | 'max' | 'max_rank',
    Figure
  >)[];
}

interface Status {
  groups: StatusGroup[];
  missing_ranks: number;
  missing_rank_list: Words;
  memory:
    | ({ host: string; climbing: boolean } & Record<
        'used_bytes' | 'limit_bytes' | 'growth_bytes_per_s' | 'full_in_s',
        Figure
      >)
    | null;
}

interface StatusGroup extends Record<'in_call_peer' | 'shortest_s' | 'longest_s', Figure> {
  rank_list: Words;
  count: number;
  activity: Words;
  in_call: Words;
  gone: boolean;
  odd: boolean;
}

interface Placement extends Record<
  'plane_size' | `${'total' | 'observed' | 'block' | 'cyclic'}_bytes`,
  Figure
> {
  pattern: Words;
}

interface Resources extends Record<
  | `${'master' | 'worker'}_peak_bytes`
  | `${'granted' | 'unused' | 'waiting'}_core_hours`
  | `ranks_fit_${'memory' | 'cpus'}`,
  Figure
> {
  disk_shared: boolean;
  no_model: Words;
  no_request: Words;
  model?: {
    measured: boolean;
    procs: number;
    master_memory_bytes: number;
    worker_memory_bytes: number;
    over_grant: string;
  };
  request:
    | (Record<
        'nodes' | 'ranks_per_node' | 'cpus_per_rank' | 'memory_per_node_bytes' | 'time_limit_s',
        number
      > & {
        sbatch: Words;
      })
    | null;
}

interface Timeline {
  step_s: number;
  steps: number;
  /** Processes that share a row of `useful_percent`, which holds the busiest in each step. */
  band: number;
  useful_percent: Figure[];
  /** If `band` is above 1: a row for each row of `details`. */
  own_percent: Figure[];
}

interface MemoryCurve {
  node: number;
  step_s: number;
  kib: number[];
}

// Rows of the packed tables. `process`, `node`, `seat` and `call` are indexes.
type Numbers<Name extends string> = Record<Name, number>;
type ProcessRow = Numbers<
  'rank' | 'node' | 'pid' | 'threads' | 'time_s' | 'useful_s' | 'mpi_s' | 'peak_rss_bytes' | 'outlier'
>;
type DetailRow = Numbers<'process' | 'in_call_s' | 'in_call_peer' | 'written_bytes' | 'ipc' | 'peers'> &
  Record<'program' | 'affinity' | 'activity' | 'in_call', Words>;
type ThreadRow = Numbers<
  'process' | 'tid' | 'folded' | `${'time' | 'elapsed' | 'start' | 'end' | 'cpu_wait' | 'omp_work'}_s`
> &
  Record<'role' | 'name' | 'affinity', Words>;
type CounterRow = Numbers<'process' | 'tid' | 'value'> & { event: string };
type CallRow = Numbers<'process' | 'call' | 'count' | 'time_s' | 'bytes'>;
type PeerRow = Numbers<'process' | 'rank' | 'messages' | 'bytes'>;
type NodeRow = Numbers<'threads' | 'time_s' | 'model_first' | 'model_count' | 'differs' | 'group'> & {
  host: string;
};
type ResourceRow = Numbers<
  | `${'machine' | 'granted'}_cpus`
  | `${'busy' | 'useful'}_cores`
  | `${'machine' | 'granted' | 'used' | 'model'}_memory_bytes`
  | `${'disk' | 'disk_free' | 'written' | 'model_disk'}_bytes`
  | 'model_procs'
> &
  Record<'cpu_source' | 'memory_source', Words>;
type CpuRow = Numbers<'node' | 'cpu' | 'core' | 'numa' | 'socket' | 'seat' | 'busy'> & { use: string };
type SeatRow = Numbers<'node' | 'cpu_count' | 'demand' | 'crowded'> & { cpus: string };
type OccupantRow = Numbers<'node' | 'seat' | 'process'>;

interface PlanData
  extends
    Record<`${'master' | 'worker' | 'shared'}_${'memory' | 'disk'}_bytes`, Figure>,
    Numbers<'procs' | 'slots' | 'hosts_used' | 'logical_ratio'>,
    Record<'version' | 'name' | 'mode' | 'summary' | 'reason', string> {
  page: 'plan';
  missing: { resource: string; bytes: number } | null;
  task: Record<
    'shared' | 'global' | `${'master' | 'worker'}${'' | '_startup'}`,
    Record<'memory' | 'disk', SizeRange>
  > &
    Record<`${'memory' | 'disk' | 'parallel'}_policy`, string> & { max_workers: Figure };
  limits: Record<'procs' | 'memory_bytes' | 'disk_bytes', Figure>;
  hosts: PlanHost[];
}

interface SizeRange {
  min_bytes: number;
  max_bytes: Figure;
}

interface PlanHost extends Numbers<
  'slots' | 'procs' | 'capacity' | `${'' | 'available_' | 'committed_'}${'memory' | 'disk'}_bytes`
> {
  name: string;
  master: boolean;
  limited_by: string;
}

interface ComparisonData {
  page: 'comparison';
  version: string;
  runs: ComparedRun[];
  caveats: string[];
  figures: ComparedFigure[];
  findings: ComparedFinding[];
  scaling: ScalingPoint[] | null;
}

type ComparedRun = Record<'path' | 'state', string> & Record<'elapsed_s' | 'speedup', Figure>;
type ComparedFigure = Record<'section' | 'label' | 'unit', string> & {
  differs: boolean;
  values: (Figure | string)[];
  changes: Figure[];
};
type ComparedFinding = Record<'id' | 'fate' | 'message' | 'fix', string> & { severities: Words[] };
type ScalingPoint = Numbers<'run' | 'ranks' | 'nodes' | 'cores'> &
  Record<'elapsed_s' | 'speedup' | 'efficiency' | 'core_hours', Figure>;
