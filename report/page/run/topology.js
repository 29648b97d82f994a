// The software topology: nodes, processes and threads in one table.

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
    const host = run.nodes.of.host[index];
    return [
      having(el(odd ? 'span.before-badge' : 'span', `Node ${host}`), { title: host }),
      odd > 0 && badge('warning', `▲ ${counted(odd, 'outlier')}`),
    ];
  }
  if (level === PROCESS) {
    const { rank, pid } = run.processes.row(index);
    const marks = run.oddities(index).map((word) => badge('warning', `▲ ${word}`));
    return [run.name(index), known(rank) && known(pid) && el('span.quiet', ` pid ${pid}`), ...marks];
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
      title: 'Processes',
      kind: 'count',
      values: [run.members.map((members) => members.length)],
      show: (value) => fixed(value),
    },
    {
      title: 'Threads',
      kind: 'count',
      values: [nodes.threads, processes.threads],
      show: (value) => fixed(value),
    },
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

class TopologyView {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.tree = new Tree(run);
    this.current = 0; // the row that the keyboard is on
    this.search = /** @type {HTMLInputElement} */ (
      having(el('input'), {
        type: 'search',
        placeholder: 'Search host, rank or pid',
        'aria-label': 'Search by host, rank or pid',
      })
    );
    this.outliersOnly = button(`▲ ${counted(run.outliers.length, 'outlier')}`, () =>
      this.narrow(this.search.value, !this.tree.onlyOutliers),
    );
    this.empty = having(note('Nothing matches.'), { role: 'status' });
    this.table = new LongTable('Nodes, processes and threads', this.columns(), (element, row, index) =>
      this.decorate(element, row, index),
    );
    setAttributes(this.table.scroller, {
      role: 'group',
      'aria-label': 'Software topology; use the arrow keys',
    });
    setAttributes(this.table.table, { role: 'treegrid' });
    this.table.scroller.addEventListener('keydown', (event) => this.press(event));
    this.search.addEventListener('input', () => this.narrow(this.search.value, this.tree.onlyOutliers));
    this.narrow('', false);
    run.watch(() => this.followSelection());
  }

  /** @returns {Column<TreeRow>[]} */
  columns() {
    const order = [
      indexes(this.run.nodes.length),
      indexes(this.run.processes.length),
      this.run.threads.of.tid,
    ];
    return [
      {
        title: this.sorter('ID', order, false),
        kind: 'text',
        cell: (row) => [el('span.twisty'), treeLabel(this.run, row)],
      },
      ...treeColumns(this.run).map(({ title, kind, values, show }) => ({
        title: this.sorter(title, values, true),
        kind,
        /** @param {TreeRow} row */
        cell(row) {
          const value = values[row.level]?.[row.index];
          return value !== undefined && (known(value) ? show(value, row) : DASH);
        },
      })),
    ];
  }

  /** @param {string} title @param {TreeColumn['values']} values @param {boolean} descendingFirst */
  sorter(title, values, descendingFirst) {
    const sorter = button(
      title,
      () => {
        const header = /** @type {HTMLElement} */ (sorter.parentElement);
        this.tree.descending = header.hasAttribute('aria-sort') ? !this.tree.descending : descendingFirst;
        this.tree.sortValues = raisedValues(this.run, values);
        if (!values[PROCESS] && values[THREAD]) this.tree.open[PROCESS].fill(1);
        this.table.table.querySelector('[aria-sort]')?.removeAttribute('aria-sort');
        header.setAttribute('aria-sort', this.tree.descending ? 'descending' : 'ascending');
        this.restart();
      },
      'link',
    );
    return sorter;
  }

  /** @param {HTMLElement} element @param {TreeRow} row @param {number} index */
  decorate(element, row, index) {
    const selected = row.level === PROCESS && row.index === this.run.selected;
    setAttributes(element, {
      id: `row-${index}`,
      'aria-level': row.level + 1,
      'aria-expanded': this.tree.isOpen(row),
      'aria-selected': selected,
    });
    element.classList.toggle('selected', selected);
    element.classList.toggle('current', index === this.current);
    element.addEventListener('click', (event) => {
      this.moveTo(index);
      if (/** @type {Element} */ (event.target).matches('.twisty')) this.setOpen(row, !this.tree.isOpen(row));
      else this.activate(row);
    });
  }

  /** @param {TreeRow} row */
  activate(row) {
    if (row.level === NODE) this.setOpen(row, !this.tree.isOpen(row));
    else this.run.select(row.level === THREAD ? this.run.threads.of.process[row.index] : row.index);
  }

  /** @param {TreeRow} row @param {boolean} open */
  setOpen(row, open) {
    if (row.level !== THREAD) this.tree.open[row.level][row.index] = Number(open);
    this.table.show(this.tree.rows());
  }

  /** @param {boolean} open */
  setAllOpen(open) {
    for (const level of this.tree.open) level.fill(Number(open));
    this.restart();
  }

  /** @param {string} text @param {boolean} onlyOutliers */
  narrow(text, onlyOutliers) {
    this.search.value = text;
    this.tree.search(text);
    this.tree.onlyOutliers = onlyOutliers;
    if (onlyOutliers) this.tree.open[NODE].fill(1);
    setAttributes(this.outliersOnly, { 'aria-pressed': onlyOutliers });
    this.restart();
  }

  restart() {
    this.table.show(this.tree.rows());
    this.empty.hidden = this.table.rows.length > 0;
    this.moveTo(0);
  }

  /** @param {number} index */
  moveTo(index) {
    this.current = Math.max(0, Math.min(index, this.table.rows.length - 1));
    this.table.reveal(this.current);
    setAttributes(this.table.scroller, { 'aria-activedescendant': `row-${this.current}` });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { rows, inView } = this.table;
    const row = rows[this.current];
    if (event.target !== this.table.scroller || !row) return;
    const parent = () =>
      rows
        .slice(0, this.current)
        .map(({ level }) => level)
        .lastIndexOf(row.level - 1);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.moveTo(this.current + 1),
      ArrowUp: () => this.moveTo(this.current - 1),
      PageDown: () => this.moveTo(this.current + inView),
      PageUp: () => this.moveTo(this.current - inView),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      ArrowRight: () => this.setOpen(row, true),
      ArrowLeft: () =>
        this.tree.isOpen(row) || row.level === NODE ? this.setOpen(row, false) : this.moveTo(parent()),
      Enter: () => this.activate(row),
      ' ': () => this.activate(row),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }

  followSelection() {
    const { selected } = this.run;
    if (selected === NONE) return this.table.draw();
    if (!this.tree.filter()(selected)) this.narrow('', false);
    this.setOpen({ level: NODE, index: this.run.selectedNode() }, true);
    const row = this.table.rows.findIndex(({ level, index }) => level === PROCESS && index === selected);
    this.table.centre(row);
    this.moveTo(row);
  }

  toolbar() {
    return el(
      'div.toolbar',
      this.search,
      this.run.outliers.length > 0 && this.outliersOnly,
      button('Expand all', () => this.setAllOpen(true)),
      button('Collapse all', () => this.setAllOpen(false)),
      this.run.hasUsefulTime && legend(['useful', 'Useful'], ['mpi', 'In MPI'], ['neutral', 'CPU time']),
    );
  }
}

/** @param {Run} run */
function topologyTree(run) {
  const view = new TopologyView(run);
  return el(
    'div.stack',
    view.toolbar(),
    view.table.element,
    view.empty,
    run.details.length < run.processes.length &&
      note(
        `To keep this file small, threads and calls are listed for ${fixed(run.details.length)} of the ${fixed(run.processes.length)} processes: the extremes and outliers first. `,
        code('rankscope topology'),
        ' lists them all.',
      ),
  );
}
