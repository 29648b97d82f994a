// The software topology: nodes, processes and threads in one table.

class TopologyView {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.tree = new Tree(run);
    this.current = 0; // the row that the keyboard is on
    /** The rows that a link or a search led to. @type {TreeRow[]} */
    this.pointed = [];
    this.onlyOutliers = false;
    this.search = searchBox('Search host, rank or pid', (text) => this.narrow(text, this.onlyOutliers));
    this.outliersOnly = button(`▲ ${counted(run.outliers.length, 'outlier')}`, () =>
      this.narrow(this.search.value, !this.onlyOutliers),
    );
    this.status = searchStatus();
    this.table = new LongTable('Nodes, processes and threads', this.columns(), (element, row, index) =>
      this.decorate(element, row, index),
    );
    setAttributes(this.table.table, { role: 'treegrid', tabindex: 0 });
    this.table.table.addEventListener('keydown', (event) => this.press(event));
    this.table.scroller.addEventListener('scroll', () => this.nameCurrentRow());
    this.search.addEventListener('keydown', ({ key }) => key === 'Enter' && this.enterFound());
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
        cell: (row) => el('span.branch', el('span.twisty'), el('span', treeLabel(this.run, row))),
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
    return sortButton(title, descendingFirst, (descending) => {
      this.tree.descending = descending;
      this.tree.sortValues = raisedValues(this.run, values);
      if (!values[PROCESS] && values[THREAD]) this.tree.open[PROCESS].fill(1);
      this.restart();
    });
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
    element.classList.toggle('pointed', this.isPointedAt(row));
    element.addEventListener('click', (event) => {
      this.moveTo(index);
      if (/** @type {Element} */ (event.target).matches('.twisty')) this.setOpen(row, !this.tree.isOpen(row));
      else this.activate(row);
    });
  }

  /** @param {TreeRow} row */
  activate(row) {
    if (row.level === NODE) this.setOpen(row, !this.tree.isOpen(row));
    else this.run.open(row.level === THREAD ? this.run.threads.of.process[row.index] : row.index);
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
    const { run } = this;
    const typed = text.trim();
    [this.search.value, this.onlyOutliers] = [text, onlyOutliers];
    const { processes, threads } = typed
      ? searchRun(run, typed)
      : { processes: onlyOutliers ? run.outliers : null, threads: [] };
    const shown = processes && processes.filter((i) => !onlyOutliers || run.processes.of.outlier[i]);
    const among = onlyOutliers
      ? counted(run.outliers.length, 'outlier')
      : counted(run.processes.length, 'process', 'processes');
    this.status.textContent = typed
      ? matchWords(shown?.length ?? 0, among, typed)
      : shown && 'Only the outliers are shown.';
    this.pointed = threads.map((index) => ({ level: THREAD, index }));
    this.tree.narrow(shown, threads);
    setAttributes(this.outliersOnly, { 'aria-pressed': onlyOutliers });
    this.restart();
    if (threads.length) this.moveToRow(THREAD, threads[0]);
  }

  /** Opens the rank that the search found, or goes on to the rows if it found several. */
  enterFound() {
    const shown = [...(this.tree.wanted ?? [])];
    if (shown.length === 1) this.run.open(shown[0]);
    else if (shown.length) this.table.table.focus();
  }

  restart() {
    this.table.show(this.tree.rows());
    this.moveTo(0);
  }

  /** @param {number} index */
  moveTo(index) {
    this.current = Math.max(0, Math.min(index, this.table.rows.length - 1));
    this.table.reveal(this.current);
    this.nameCurrentRow();
  }

  /** Only rows in view exist. */
  nameCurrentRow() {
    const { table, body } = this.table;
    const id = body.querySelector('.current')?.id;
    if (id) table.setAttribute('aria-activedescendant', id);
    else table.removeAttribute('aria-activedescendant');
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { rows, inView } = this.table;
    const row = rows[this.current];
    if (event.target !== this.table.table || !row) return;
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
    if (!this.tree.shows(selected)) this.narrow('', false);
    this.setOpen({ level: NODE, index: this.run.selectedNode() }, true);
    const { level, index } = this.table.rows[this.current] ?? {};
    if (level !== THREAD || this.run.threads.of.process[index] !== selected)
      this.moveToRow(PROCESS, selected);
    else this.table.draw();
  }

  /** @param {number} level @param {number} index */
  moveToRow(level, index) {
    const at = this.table.rows.findIndex((row) => row.level === level && row.index === index);
    this.table.centre(at);
    this.moveTo(at);
  }

  /** @param {number} node */
  pointAtNode(node) {
    this.narrow('', false);
    this.pointed = [{ level: NODE, index: node }];
    this.setOpen(this.pointed[0], true);
    this.moveToRow(NODE, node);
    focusOn(this.table.table);
    this.table.body.querySelector('.current')?.scrollIntoView({ block: 'center' });
  }

  /** @param {TreeRow} row */
  isPointedAt({ level, index }) {
    return this.pointed.some((row) => row.level === level && row.index === index);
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
  run.nodes.of.host.forEach((host, node) => PLACES.node.set(host, () => view.pointAtNode(node)));
  return el(
    'div.stack.tree',
    view.toolbar(),
    view.status,
    view.table.element,
    el('p.note.on-paper', 'What lies below a folded row (►) is not printed. Unfold it before printing.'),
    run.details.length < run.processes.length &&
      note(
        `To keep this file small, threads and calls are listed for ${fixed(run.details.length)} of the ${fixed(run.processes.length)} processes: the extremes and outliers first. `,
        code('rankscope topology'),
        ' lists them all.',
      ),
  );
}
