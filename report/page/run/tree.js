// Which rows the software topology shows: opened and closed, searched and sorted.

/** @typedef {{level: number, index: number}} TreeRow An index into the level's table. */
/** @typedef {ArrayLike<number> | undefined} LevelValues */

const [NODE, PROCESS, THREAD] = [0, 1, 2];
const OPEN_AT_FIRST = 256; // processes

class Tree {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    /** For nodes and for processes: 1 where the row is open. */
    this.open = [new Uint8Array(run.nodes.length), new Uint8Array(run.processes.length)];
    this.open[NODE].fill(Number(run.nodes.length === 1 || run.processes.length <= OPEN_AT_FIRST));
    this.open[PROCESS].fill(Number(run.nodes.length + run.processes.length + run.threads.length <= 14));
    /** The same for the whole tree, which a search leaves alone. */
    this.openInWhole = this.open;
    /** The processes that are shown; null for all. @type {Set<number> | null} */
    this.wanted = null;
    /** What to sort each level by. @type {LevelValues[]} */
    this.sortValues = [];
    this.descending = false;
  }

  /** @param {number} process */
  threadsOf(process) {
    const first = this.run.threads.start(process);
    return indexes(this.run.threads.start(process + 1) - first).map((i) => first + i);
  }

  /** @param {number[] | null} processes Null for all. @param {number[]} threads To be unfolded. */
  narrow(processes, threads) {
    this.wanted = processes && new Set(processes);
    this.open = processes ? this.openInWhole.map((level) => level.slice()) : this.openInWhole;
    if (processes) this.open[NODE].fill(1);
    for (const thread of threads) this.open[PROCESS][this.run.threads.of.process[thread]] = 1;
  }

  /** @param {number} process */
  shows(process) {
    return this.wanted?.has(process) ?? true;
  }

  /** Unknown values go last either way. @param {number[]} items Sorted in place. @param {number} level */
  sorted(items, level) {
    const values = this.sortValues[level];
    if (!values) return items;
    const compare = inOrder(this.descending);
    return items.sort((a, b) => compare(values[a], values[b]));
  }

  rows() {
    /** @type {TreeRow[]} */
    const rows = [];
    for (const node of this.sorted(indexes(this.run.nodes.length), NODE)) {
      const members = this.run.members[node].filter((process) => this.shows(process));
      if (members.length) rows.push({ level: NODE, index: node });
      for (const process of this.open[NODE][node] ? this.sorted(members, PROCESS) : []) {
        rows.push({ level: PROCESS, index: process });
        for (const thread of this.open[PROCESS][process] ? this.sorted(this.threadsOf(process), THREAD) : [])
          rows.push({ level: THREAD, index: thread });
      }
    }
    return rows;
  }

  /** Null for a row with nothing below it. @param {TreeRow} row */
  isOpen({ level, index }) {
    if (level === THREAD || (level === PROCESS && !this.threadsOf(index).length)) return null;
    return this.open[level][index] === 1;
  }
}
