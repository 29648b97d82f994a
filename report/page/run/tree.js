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
    this.words = /** @type {string[]} */ ([]);
    this.onlyOutliers = false;
    /** What to sort each level by. @type {LevelValues[]} */
    this.sortValues = [];
    this.descending = false;
  }

  /** @param {number} process */
  threadsOf(process) {
    const first = this.run.threads.start(process);
    return indexes(this.run.threads.start(process + 1) - first).map((i) => first + i);
  }

  /** A number is a rank, a pid or a tid, and whole; other words are parts of a host's name. @param {string} text */
  search(text) {
    this.words = text
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    if (this.words.length) this.open[NODE].fill(1);
  }

  /** @returns {(process: number) => boolean} */
  filter() {
    const { processes, nodes, threads } = this.run;
    const { rank, pid, node, outlier } = processes.of;
    const kinds = this.words.filter((word) => ['rank', 'pid', 'process', 'thread', 'node'].includes(word));
    const numbers = new Set(this.words.filter((word) => /^\d+$/.test(word)).map(Number));
    const names = numbers.size
      ? this.words.filter((word) => !kinds.includes(word) && !/^\d+$/.test(word))
      : this.words;
    const hosts = nodes.of.host.map((host) => names.some((name) => host.toLowerCase().includes(name)));
    const byThread = new Set(
      indexes(threads.length)
        .filter((i) => numbers.has(threads.of.tid[i]))
        .map((i) => threads.of.process[i]),
    );
    /** @param {number} i */
    const found = (i) =>
      hosts[node[i]] ||
      (!kinds.includes('pid') && numbers.has(rank[i])) ||
      (!kinds.includes('rank') && (numbers.has(pid[i]) || byThread.has(i)));
    return (i) => (!this.onlyOutliers || outlier[i] > 0) && (!this.words.length || found(i));
  }

  /** Unknown values go last either way. @param {number[]} items Sorted in place. @param {number} level */
  sorted(items, level) {
    const values = this.sortValues[level];
    if (!values) return items;
    const sign = this.descending ? -1 : 1;
    /** @param {number} item */
    const key = (item) => (known(values[item]) ? sign * values[item] : Number.MAX_VALUE);
    return items.sort((a, b) => key(a) - key(b));
  }

  rows() {
    const wanted = this.filter();
    /** @type {TreeRow[]} */
    const rows = [];
    for (const node of this.sorted(indexes(this.run.nodes.length), NODE)) {
      const members = this.run.members[node].filter(wanted);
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
