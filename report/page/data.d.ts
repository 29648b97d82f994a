// The data that a page embeds.

type Figure = number | null;
type Words = string | null;

interface PageData {
  version: string;
  blocks: Block[];
  /** A comparison has only `odd_hosts`, and a run's report all but that. */
  charts?: ChartData & { odd_hosts?: string[] };
}

// What report/formats/html.c writes.
type Layout = 'text' | 'code' | 'number' | 'percent' | 'bar';
type Cell = string | [text: string, style: string];
type BlockOf<Kind> = { kind: Kind; style: string; id: Words; text: Words; remark: Words };
type FiguresBlock = BlockOf<'figures'> & {
  figures: { label: string; text: string; remark: Words; layout: Layout; style: string }[];
};
type TableBlock = BlockOf<'table'> & { columns: { label: string; layout: Layout }[]; rows: Cell[][] };
type CardBlock = BlockOf<'card'> & {
  folded: boolean;
  badge: string;
  title: string;
  fix: Words;
  command: Words;
};
type Block =
  | BlockOf<'title' | 'headline' | 'section' | 'heading' | 'sentence' | 'command' | 'chart'>
  | FiguresBlock
  | TableBlock
  | CardBlock;

// What report/charts/ writes.
interface ChartData extends Record<
  | 'processes'
  | 'details'
  | 'threads'
  | 'thread_counters'
  | 'calls'
  | 'peers'
  | 'nodes'
  | 'cpus'
  | 'seats'
  | 'occupants',
  Packed
> {
  ranks: number;
  time_split: TimeSlice[];
  mean_useful_s: Figure;
  call_names: string[];
  timeline?: Timeline;
  matrix?: { side: number; ranks_per_cell: number; largest_bytes: number; bytes: number[] };
  tightest_node: number;
  memory: MemoryCurve[];
  stacks: Stack[];
}

/** Seconds per rank, then the frames from the outermost. */
type Stack = [number, ...string[]];

interface TimeSlice {
  key: string;
  words: string;
  share: number;
}

interface Timeline {
  step_s: number;
  steps: number;
  /** Of each phase after the first. */
  phase_starts_s: number[];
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
type DetailRow = Numbers<'process' | 'peers'>;
type ThreadRow = Numbers<
  'process' | 'tid' | 'folded' | `${'time' | 'elapsed' | 'start' | 'end' | 'cpu_wait' | 'omp_work'}_s`
> &
  Record<'role' | 'name' | 'affinity', Words>;
type CounterRow = Numbers<'process' | 'tid' | 'value'> & { event: string };
type CallRow = Numbers<'process' | 'call' | 'count' | 'time_s' | 'bytes'>;
type PeerRow = Numbers<'process' | 'rank' | 'messages' | 'bytes'>;
type NodeRow = Numbers<'threads' | 'time_s' | 'granted_memory_bytes' | 'group'> & { host: string };
type CpuRow = Numbers<'node' | 'cpu' | 'core' | 'numa' | 'socket' | 'seat' | 'busy'> & { use: string };
type SeatRow = Numbers<'node' | 'cpu_count' | 'demand' | 'crowded'> & { cpus: string };
type OccupantRow = Numbers<'node' | 'seat' | 'process'>;
