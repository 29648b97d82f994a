// Useful and MPI time by rank, and beside it the same ranks over time. Where ranks outnumber the rows, a row
// shows the busiest of its ranks, so that one slow rank among thousands stays in sight.

/** @typedef {{first: number, end: number, busiest: number, idlest: number}} RankRow Indexes of processes. */

const MOST_RANK_ROWS = 192; // two pixels each
const ZOOM = 8;
const OUTLIERS_NAMED = 5;
const HEAT_COLOURS = [
  [230, 159, 0],
  [226, 222, 208],
  [42, 120, 194],
]; // in MPI, half and half, useful

/** @param {number} share Useful, from 0 to 1. */
function heatColour(share) {
  const [from, to] = HEAT_COLOURS.slice(share < 0.5 ? 0 : 1);
  const along = share < 0.5 ? 2 * share : 2 * share - 1;
  return [...from.map((value, i) => value + along * (to[i] - value)), 255];
}

/** A line and a number where each phase starts. @param {number[]} starts @param {number} end */
function phaseMarks(starts, end) {
  return starts.map((start, i) =>
    placed(el('div.phase', el('span', `${i + 1}`)), { left: Math.min(start / end, 1) }),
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
    this.zoomIn = button('Zoom in', () => this.view(this.zoom + 1));
    this.zoomOut = button('Zoom out', () => this.view(this.zoom - 1));
    this.grouping = note();
    this.charts = having(el('div.pair'), {
      tabindex: 0,
      role: 'group',
      'aria-label': 'Time by rank; the up and down arrows select a rank',
    });
    this.charts.addEventListener('keydown', (event) => this.press(event));
    run.watch(() => this.view(this.zoom));
  }

  /** A row holds whole bands of the timeline. @param {number} zoom */
  perRowAt(zoom) {
    return this.band * Math.ceil(this.run.processes.length / ZOOM ** zoom / MOST_RANK_ROWS / this.band);
  }

  /** Keeps the selected rank in view; without one, the busiest. @param {number} zoom */
  view(zoom) {
    const { selected, processes } = this.run;
    const centre = selected === NONE ? this.rankRow(0, processes.length).busiest : selected;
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
    this.zoomIn.toggleAttribute('disabled', this.perRow === this.band);
    this.zoomOut.toggleAttribute('disabled', zoom === 0);
    this.grouping.textContent =
      this.perRow > 1 ? `A row shows the busiest of ${fixed(this.perRow)} ranks.` : '';
    fill(this.charts, this.bars(), this.run.data.timeline && this.heatMap(this.run.data.timeline));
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

  /** @param {number} process */
  rowOf(process) {
    return this.rows.findIndex(({ first, end }) => process >= first && process < end);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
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
    area.style.height = `${Math.max(56, Math.min(2 * MOST_RANK_ROWS, rows.length * Math.max(2, Math.min(28, Math.floor(280 / rows.length)))))}px`;
    area.addEventListener('click', (event) =>
      run.select(rows[cellAt(area, event, 1, rows.length)[1]].busiest),
    );
    tooltip(area, (event) => {
      const [column, row] = cellAt(area, event, columns, rows.length);
      return describe(rows[row], column);
    });
    const title = known(run.processes.of.rank[0]) ? 'Rank' : 'Process id';
    const y = bandAxis(title, this.first, rows.length * this.perRow, (i) =>
      i < run.processes.length ? String(run.number(i)) : '',
    );
    return plot(area, x, y, 'top');
  }

  bars() {
    const { run, rows, work, longest } = this;
    const { mpi_s } = run.processes.of;
    const thickness = (rows.length > 64 ? 1 : 0.8) / rows.length;
    /** @param {string} kind @param {(row: RankRow) => number} length */
    const layer = (kind, length) =>
      svg('path', {
        class: `fill-${kind}`,
        'shape-rendering': 'crispEdges',
        d: rows
          .map(
            (row, i) =>
              `M0 ${(i + 0.5) / rows.length - thickness / 2}h${length(row) / longest || 0}v${thickness}H0z`,
          )
          .join(''),
      });
    const mean = (run.data.mean_useful_s ?? NaN) / longest;
    const shapes = run.hasUsefulTime
      ? [
          layer('mpi', ({ busiest }) => work[busiest] + mpi_s[busiest]),
          layer('range', ({ busiest }) => work[busiest]),
          layer('useful', ({ idlest }) => work[idlest]),
          line(
            'mean',
            known(mean)
              ? [
                  [mean, 0],
                  [mean, 1],
                ]
              : [],
          ),
        ]
      : [
          layer('life', ({ busiest }) => run.lifetimes[busiest]),
          layer('neutral', ({ busiest }) => work[busiest]),
        ];
    /** @param {RankRow} row */
    const describe = (row) =>
      [
        this.rowName(row),
        run.hasUsefulTime
          ? `${seconds(work[row.busiest])} useful, ${seconds(mpi_s[row.busiest])} in MPI`
          : `${seconds(work[row.busiest])} of CPU time in ${seconds(run.lifetimes[row.busiest])}`,
        row.idlest !== row.busiest &&
          `Least: ${run.name(row.idlest).toLowerCase()}, ${seconds(work[row.idlest])}`,
      ]
        .filter(Boolean)
        .join('\n');
    const area = plotArea(
      'Time of each rank; the software topology has the same figures',
      shapeLayer(...shapes),
    );
    /** @type {[string, string][]} */
    const keys = [
      ['useful', 'Useful'],
      ['mpi', 'In MPI'],
    ];
    if (this.perRow > 1) keys.push(['range', 'Least to most useful']);
    if (known(mean)) keys.push(['stroke.mean', 'Mean useful']);
    return el(
      'div.stack.rank-bars',
      run.hasUsefulTime ? legend(...keys) : legend(['neutral', 'CPU time'], ['life', 'Elapsed']),
      this.framed(area, timeAxis('Time', longest), 1, describe),
    );
  }

  /** @param {Timeline} timeline */
  heatMap({ steps, step_s, phase_starts_s, useful_percent }) {
    /** @param {RankRow} row @param {number} step */
    const busiest = ({ first, end }, step) => {
      let most = -1;
      for (let band = first / this.band; band * this.band < end; band++)
        most = Math.max(most, useful_percent[band * steps + step] ?? -1);
      return most;
    };
    const cells = cellLayer(steps, this.rows.length, (step, row) => {
      const useful = busiest(this.rows[row], step);
      return useful < 0 ? null : heatColour(useful / 100);
    });
    /** @param {RankRow} row @param {number} step */
    const describe = (row, step) => {
      const who =
        row.end - row.first > 1
          ? `The busiest of ranks ${this.run.number(row.first)}-${this.run.number(row.end - 1)}`
          : this.rowName(row);
      const useful = busiest(row, step);
      return `${who}\n${useful < 0 ? 'Not recorded' : `${useful}% useful`} from ${seconds(step * step_s)} to ${seconds((step + 1) * step_s)}`;
    };
    const area = plotArea('Useful share of each rank over time', cells);
    if (phase_starts_s.length) area.append(...phaseMarks([0, ...phase_starts_s], steps * step_s));
    return el(
      'div.stack.heat-map',
      ramp('All in MPI', heatColour, 'All useful'),
      this.framed(area, timeAxis('Time since MPI_Init', steps * step_s), steps, describe),
    );
  }
}

/** Those with most work first. @param {Run} run */
function outlierLinks(run) {
  const { useful_s } = run.processes.of;
  const named = [...run.outliers].sort((a, b) => useful_s[b] - useful_s[a] || 0).slice(0, OUTLIERS_NAMED);
  const links = named.map((process, i) => [
    i > 0 && '; ',
    button(run.name(process).toLowerCase(), () => run.select(process), 'link'),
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
      ? 'Useful time is time outside MPI. The rank with the longest blue bar keeps the others waiting. Click a rank for its details.'
      : 'MPI time was not recorded. Ranks spin while they wait, so even CPU time does not show that the work was even.',
    view.charts,
    outlierLinks(run),
    view.perRow > 1 && el('div.toolbar', view.grouping, zoomable && [view.zoomIn, view.zoomOut]),
  );
}
