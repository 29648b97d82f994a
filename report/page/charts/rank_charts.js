// Useful and MPI time by rank, and beside it the same ranks over time. Where ranks outnumber the rows, a row
// shows the busiest of its ranks, so that one slow rank among thousands stays in sight.

/** @typedef {{first: number, end: number, busiest: number, idlest: number}} RankRow Indexes of processes. */

const MOST_RANK_ROWS = 192; // two pixels each
const ZOOM = 8;
const OUTLIER_PX = 8; // where rows are thinner, a named outlier's bar is this thick, and is picked from as far
const FLAG_PX = 24; // the height of its name
const OUTLIERS_NAMED = 5;

/** The odd ones out, and then those with most work. @param {Run} run */
function outliersInOrder(run) {
  const { useful_s, outlier } = run.processes.of;
  return [...run.outliers].sort(
    (a, b) => (outlier[b] & ODD_ONE_OUT) - (outlier[a] & ODD_ONE_OUT) || useful_s[b] - useful_s[a] || 0,
  );
}

class RankCharts {
  /** @param {Run} run */
  constructor(run) {
    const { useful_s, mpi_s, time_s } = run.processes.of;
    this.run = run;
    this.work = run.hasUsefulTime ? useful_s : time_s;
    this.longest =
      largest(
        run.hasUsefulTime ? useful_s.map((useful, i) => useful + mpi_s[i]) : [...time_s, ...run.lifetimes],
      ) || 1;
    this.band = run.data.timeline?.band ?? 1;
    this.zoom = 0;
    this.first = 0; // the first process in view
    this.perRow = 1;
    /** @type {RankRow[]} */
    this.rows = [];
    this.outliers = outliersInOrder(run);
    this.height = 0; // in pixels
    /** The outliers that have room for a name, with the middles of their rows as shares. */
    this.named = /** @type {{process: number, top: number}[]} */ ([]);
    this.zoomIn = button('Zoom in', () => this.view(this.zoom + 1));
    this.zoomOut = button('Zoom out', () => this.view(this.zoom - 1));
    this.grouping = note();
    this.charts = having(el('div.pair'), {
      tabindex: 0,
      role: 'group',
      'aria-label': 'Time by rank; the up and down arrows select a rank, and Enter goes to its details',
    });
    this.charts.addEventListener('keydown', (event) => this.press(event));
    run.watch(() => this.view(this.zoom));
  }

  /** A row holds whole bands of the timeline. @param {number} zoom */
  perRowAt(zoom) {
    return this.band * Math.ceil(this.run.processes.length / ZOOM ** zoom / MOST_RANK_ROWS / this.band);
  }

  /** Keeps the selected rank in view; without one, the first outlier or the busiest. @param {number} zoom */
  view(zoom) {
    const { selected, processes } = this.run;
    const centre =
      selected === NONE ? (this.outliers[0] ?? this.rankRow(0, processes.length).busiest) : selected;
    this.perRow = this.perRowAt(zoom);
    const all = Math.ceil(processes.length / this.perRow);
    const shown = Math.min(all, MOST_RANK_ROWS);
    if (zoom !== this.zoom || this.rowOf(centre) < 0)
      this.first =
        this.perRow * Math.max(0, Math.min(all - shown, Math.floor(centre / this.perRow - shown / 2)));
    this.zoom = zoom;
    this.rows = indexes(shown)
      .map((i) => this.first + i * this.perRow)
      .map((first) => this.rankRow(first, Math.min(first + this.perRow, processes.length)));
    this.height = Math.max(56, shown * Math.max(2, Math.min(28, Math.floor(280 / shown))));
    this.nameOutliers();
    setAttributes(this.zoomIn, { 'aria-disabled': this.perRow === this.band });
    setAttributes(this.zoomOut, { 'aria-disabled': zoom === 0 });
    const [from, to] = [this.first, this.rows[shown - 1].end - 1].map((i) => this.run.number(i));
    fill(
      this.grouping,
      shown < all && `Only ranks ${from}-${to} are in view. `,
      this.perRow > 1 && `A row shows the busiest of ${fixed(this.perRow)} ranks.`,
    );
    fill(this.charts, rankBars(this), this.run.data.timeline && heatMap(this, this.run.data.timeline));
  }

  /** @param {number} first @param {number} end @returns {RankRow} */
  rankRow(first, end) {
    let [busiest, idlest] = [first, first];
    for (let i = first; i < end; i++) {
      if (this.work[i] > this.work[busiest] || !known(this.work[busiest])) busiest = i;
      if (this.work[i] < this.work[idlest] || !known(this.work[idlest])) idlest = i;
    }
    return { first, end, busiest, idlest };
  }

  /** NONE if it is out of view. @param {number} process */
  rowOf(process) {
    const row = Math.floor((process - this.first) / this.perRow);
    return row >= 0 && row < this.rows.length ? row : NONE;
  }

  nameOutliers() {
    this.named = [];
    for (const process of this.outliers) {
      const top = (this.rowOf(process) + 0.5) / this.rows.length;
      if (top > 0 && this.named.every((other) => Math.abs(other.top - top) * this.height >= FLAG_PX))
        this.named.push({ process, top });
    }
  }

  /** The rank that the pointer picks: a named outlier nearby, or the row's. @param {HTMLElement} area @param {MouseEvent} event */
  processAt(area, event) {
    const y = cellAt(area, event, 1, this.height)[1] + 0.5;
    const near = this.named.find(({ top }) => Math.abs(top * this.height - y) <= OUTLIER_PX);
    const isThin = this.height / this.rows.length < OUTLIER_PX;
    return near && isThin ? near.process : this.rows[cellAt(area, event, 1, this.rows.length)[1]].busiest;
  }

  /** The keyboard has the list of outliers under the charts. */
  outlierNames() {
    const links = this.named.map(({ process, top }) => {
      const link = this.run.processLink(process, String(this.run.number(process)));
      return placed(having(link, { tabindex: -1, 'aria-label': this.run.name(process) }), { top });
    });
    const names = el('div.flags', links);
    names.style.width = `${largest(links.map(({ textContent }) => (textContent ?? '').length + 2.5))}ch`;
    return names;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === 'Enter' && event.target === this.charts && this.run.selected !== NONE)
      return this.run.open(this.run.selected);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const row = this.rows[this.rowOf(this.run.selected) + step];
    const beyond = Math.max(
      0,
      Math.min(this.run.processes.length - 1, this.run.selected + step * this.perRow),
    );
    this.run.select(row ? row.busiest : beyond);
  }

  /** @param {RankRow} row */
  rowName({ first, end, busiest }) {
    const among =
      end - first > 1 ? `, the busiest of ${this.run.number(first)}-${this.run.number(end - 1)}` : '';
    return `${this.run.name(busiest)} on ${this.run.host(busiest)}${among}`;
  }

  /**
   * Adds what both charts have: the rank axis, outliers' flags, the selection, and picking.
   * @param {HTMLElement} area @param {Axis} x @param {number} columns
   * @param {(row: RankRow, column: number) => string} describe
   */
  framed(area, x, columns, describe) {
    const { run, rows } = this;
    const chosen = this.rowOf(run.selected);
    rows.forEach(({ first, end }, i) => {
      if (run.processes.of.outlier.slice(first, end).some(Boolean))
        area.append(placed(el('span.flag', '◄'), { top: (i + 0.5) / rows.length }));
    });
    if (chosen >= 0)
      area.append(placed(el('div.highlight'), { top: chosen / rows.length, height: 1 / rows.length }));
    area.classList.add('pickable');
    area.style.height = `${this.height}px`;
    area.addEventListener('click', (event) => run.select(this.processAt(area, event)));
    tooltip(area, (event) => {
      const process = this.processAt(area, event);
      const words = describe(rows[this.rowOf(process)], cellAt(area, event, columns, 1)[0]);
      const oddities = run.oddities(process).join(', ');
      return oddities ? `${words}\nOutlier: ${run.name(process).toLowerCase()} (${oddities})` : words;
    });
    const title = known(run.processes.of.rank[0]) ? 'Rank' : 'Process id';
    const y = bandAxis(title, this.first, rows.length * this.perRow, (i) =>
      i < run.processes.length ? String(run.number(i)) : '',
    );
    const frame = plot(area, x, y, 'top');
    frame.append(this.outlierNames());
    return frame;
  }
}

/** @param {Run} run @param {number[]} outliers */
function outlierLinks(run, outliers) {
  const named = outliers.slice(0, OUTLIERS_NAMED);
  const links = named.map((process, i) => [
    i > 0 && '; ',
    run.processLink(process),
    ` (${run.oddities(process).join(', ')})`,
  ]);
  return (
    named.length > 0 &&
    note(
      '◄ Outliers: ',
      links,
      run.outliers.length > named.length && ` and ${fixed(run.outliers.length - named.length)} more`,
    )
  );
}

/** Null if the run has no times. @param {Run} run */
function rankChartsCard(run) {
  if (!run.hasUsefulTime && !run.processes.of.time_s.some(known)) return null;
  const view = new RankCharts(run);
  const zoomable = view.perRowAt(0) > view.band;
  return chart(
    run.hasUsefulTime ? 'Useful and MPI time by rank' : 'CPU time by process',
    run.hasUsefulTime
      ? 'Useful time is time outside MPI. Click a rank for its details.'
      : 'MPI time was not recorded. Ranks spin while they wait, so even CPU time does not show that the work was even.',
    view.charts,
    outlierLinks(run, view.outliers),
    view.perRow > 1 &&
      el('div.toolbar', view.grouping, zoomable && el('div.toolbar', view.zoomIn, view.zoomOut)),
  );
}
