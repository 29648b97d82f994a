// What the software topology's cells hold.

/**
 * @typedef {object} TreeColumn
 * @property {string} title
 * @property {LevelValues[]} values For each level that shows it.
 * @property {(value: number, row: TreeRow) => Content} show
 * @property {string} [kind]
 */

/** @param {Run} run @param {TreeRow} row */
function treeLabel(run, { level, index }) {
  if (level === NODE) {
    const odd = run.members[index].filter((process) => run.processes.of.outlier[process]).length;
    return [
      'Node ',
      ...breakable(run.nodes.of.host[index]),
      ' ',
      odd > 0 && badge('warning', `▲ ${counted(odd, 'outlier')}`),
    ];
  }
  if (level === PROCESS) {
    const { rank, pid } = run.processes.row(index);
    const marks = run.oddities(index).map((word) => badge('warning', `▲ ${word}`));
    return [
      run.name(index),
      ' ',
      known(rank) && known(pid) && el('span.quiet.whole', `pid ${pid}`),
      ' ',
      ...marks,
    ];
  }
  const { tid, folded, role, name } = run.threads.row(index);
  return [
    known(tid) ? `Thread ${tid}` : counted(folded, 'folded thread'),
    el('span.quiet', ` ${[role, name].filter(Boolean).join(' · ')}`),
  ];
}

/** Each row's largest value below it, for sorting by a column that it does not show. @param {Run} run @param {TreeColumn['values']} values */
function raisedValues(run, [ofNodes, ofProcesses, ofThreads]) {
  const processes = ofProcesses ?? run.largestOfThreads(ofThreads ?? []);
  return [ofNodes ?? run.largestOfProcesses(processes), processes, ofThreads];
}

/** Those for which the run has a figure. @param {Run} run @returns {TreeColumn[]} */
function treeColumns(run) {
  const [nodes, processes, threads] = [run.nodes.of, run.processes.of, run.threads.of];
  const longestLife = largest([largest(nodes.time_s), largest(run.lifetimes)]);
  const longestWindow = largest(processes.useful_s.map((useful, i) => useful + processes.mpi_s[i]));
  /** @type {(title: string, values: number[] | undefined) => TreeColumn} */
  const threadTime = (title, values) => ({
    title,
    values: [undefined, undefined, values],
    show: (value) => fixed(value, 2),
  });
  /** @type {TreeColumn[]} */
  const columns = [
    {
      title: 'Useful (s)',
      kind: 'wide',
      values: [run.largestOfProcesses(processes.useful_s), processes.useful_s],
      show: (value, { level, index }) =>
        measured(
          fixed(value, 2),
          ['useful', value / longestWindow],
          ['mpi', level === PROCESS ? processes.mpi_s[index] / longestWindow : 0],
        ),
    },
    {
      title: 'Processes',
      values: [run.members.map((members) => members.length)],
      show: (value) => fixed(value),
    },
    {
      title: 'Threads',
      values: [nodes.threads, processes.threads],
      show: (value) => fixed(value),
    },
    {
      title: 'Time (s)',
      kind: 'wide',
      values: [nodes.time_s, processes.time_s, threads.time_s],
      show: (value) => measured(fixed(value, 2), ['neutral', value / longestLife]),
    },
    {
      title: 'Elapsed (s)',
      values: [undefined, run.lifetimes, threads.elapsed_s],
      show: (value) => fixed(value, 2),
    },
    threadTime('Start (s)', threads.start_s),
    threadTime('End (s)', threads.end_s),
    { title: 'Peak RSS', values: [undefined, processes.peak_rss_bytes], show: (value) => bytes(value) },
  ];
  return columns.filter(({ values }) =>
    values.some((level) => level && Array.prototype.some.call(level, known)),
  );
}
