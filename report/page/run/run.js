// A report's data unpacked, and the selection that all its views share.

const NONE = -1;

/** The bits of analyzer/topology/outliers.h. */
const OUTLIER_WORDS = ['more work', 'less work', 'more memory', 'odd one out'];
const ODD_ONE_OUT = 8;

/** NaN for an owner with no known value. @param {ArrayLike<number>} values @param {number[]} owners @param {number} count */
function largestByOwner(values, owners, count) {
  const most = new Float64Array(count).fill(NaN);
  for (let i = 0; i < values.length; i++)
    if (!known(most[owners[i]]) || values[i] > most[owners[i]]) most[owners[i]] = values[i];
  return most;
}

class Run {
  /** @param {ChartData} data @param {TableBlock | undefined} panels Has a row per row of `details`. */
  constructor(data, panels) {
    this.data = data;
    this.panels = panels;
    /** @type {Columns<ProcessRow>} */
    this.processes = new Columns(data.processes);
    /** @type {Columns<NodeRow>} */
    this.nodes = new Columns(data.nodes);

    // A large run has these for some processes only, and the last four for some nodes.
    /** @type {Columns<DetailRow>} */
    this.details = new Columns(data.details);
    /** @type {Columns<ThreadRow>} */
    this.threads = new Columns(data.threads);
    /** @type {Columns<CounterRow>} */
    this.counters = new Columns(data.thread_counters);
    /** @type {Columns<CallRow>} */
    this.calls = new Columns(data.calls);
    /** @type {Columns<PeerRow>} */
    this.peers = new Columns(data.peers);
    /** @type {Columns<CpuRow>} */
    this.cpus = new Columns(data.cpus);
    /** @type {Columns<SeatRow>} */
    this.seats = new Columns(data.seats);
    /** @type {Columns<OccupantRow>} */
    this.occupants = new Columns(data.occupants);
    /** @type {Columns<DeviceRow>} */
    this.devices = new Columns(data.devices);

    /** Each node's processes. @type {number[][]} */
    this.members = indexes(this.nodes.length).map(() => []);
    this.processes.of.node.forEach((node, process) => this.members[node].push(process));
    this.outliers = indexes(this.processes.length).filter((process) => this.processes.of.outlier[process]);
    this.hasUsefulTime = this.processes.of.useful_s.some(known);

    /** The longest life of each process's threads; NaN if they are not listed. */
    this.lifetimes = this.largestOfThreads(this.threads.of.elapsed_s ?? []);

    /** The index of a process, or NONE. */
    this.selected = NONE;
    /** @type {(() => void)[]} */
    this.watchers = [];
    this.enterPanel = () => {};
  }

  /** A value per process, from one per thread. @param {ArrayLike<number>} values */
  largestOfThreads(values) {
    return largestByOwner(values, this.threads.of.process, this.processes.length);
  }

  /** A value per node, from one per process. @param {ArrayLike<number>} values */
  largestOfProcesses(values) {
    return largestByOwner(values, this.processes.of.node, this.nodes.length);
  }

  /** @param {number} process */
  select(process) {
    this.selected = process;
    holdingStill(() => this.watchers.forEach((watcher) => watcher()));
  }

  /** Selects it, and takes the focus to its panel. @param {number} process */
  open(process) {
    this.select(process);
    this.enterPanel();
  }

  /** Calls `watcher` now, and whenever the selection changes. @param {() => void} watcher */
  watch(watcher) {
    this.watchers.push(watcher);
    watcher();
  }

  selectedNode() {
    return this.selected === NONE ? NONE : this.processes.of.node[this.selected];
  }

  /** The process that is this rank, or NONE. @param {number} rank */
  processOf(rank) {
    const process = this.processes.start(rank);
    return this.processes.of.rank[process] === rank ? process : NONE;
  }

  /** Its rank, or in an import without ranks its pid. @param {number} process */
  number(process) {
    const { rank, pid } = this.processes.of;
    return [rank[process], pid[process], process].find(known) ?? process;
  }

  /** @param {number} process */
  name(process) {
    return `${known(this.processes.of.rank[process]) ? 'Rank' : 'Process'} ${this.number(process)}`;
  }

  /** "0-3, 8". @param {number[]} processes */
  numbers(processes, most = 6) {
    return spans(
      processes.map((process) => this.number(process)),
      most,
    );
  }

  /** @param {number} process */
  host(process) {
    return this.nodes.of.host[this.processes.of.node[process]];
  }

  /** Why it is an outlier. @param {number} process */
  oddities(process) {
    return OUTLIER_WORDS.filter((_, bit) => this.processes.of.outlier[process] & (1 << bit));
  }

  /** A rank's number, which opens it if it left a record. @param {number} rank */
  link(rank, label = `rank ${rank}`) {
    return this.processOf(rank) === NONE ? label : linkTo('rank', rank, label);
  }

  /** @param {number} process @param {string} label */
  processLink(process, label = this.name(process).toLowerCase()) {
    return linkTo(known(this.processes.of.rank[process]) ? 'rank' : 'process', this.number(process), label);
  }
}
