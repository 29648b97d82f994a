// The two pictures of rank_charts.js: bars of useful and MPI time, and the heat map over time.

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

/** A line where each phase starts, and its number where there is room. @param {number[]} starts @param {number} end */
function phaseMarks(starts, end) {
  const shares = starts.map((start) => Math.min(start / end, 1));
  return [
    ...shares.map((left) => placed(el('div.phase'), { left })),
    el('div.phase-labels', spacedLabels(shares.map((share, i) => [share, `${i + 1}`]))),
  ];
}

/** @param {RankCharts} view */
function rankBars(view) {
  const { run, rows, work, longest } = view;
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
  /** @param {string} kind @param {(process: number) => number} length */
  const outlierLayer = (kind, length) =>
    svg('path', {
      class: `outlier outlier-${kind}`,
      d: view.named.map(({ process, top }) => `M0 ${top}h${length(process) / longest || 0}`).join(''),
    });
  const thin = view.height / rows.length < OUTLIER_PX;
  const mean = (run.data.mean_useful_s ?? NaN) / longest;
  const shapes = run.hasUsefulTime
    ? [
        layer('mpi', ({ busiest }) => work[busiest] + mpi_s[busiest]),
        layer('range', ({ busiest }) => work[busiest]),
        layer('useful', ({ idlest }) => work[idlest]),
        ...(thin
          ? [
              outlierLayer('edge', (i) => work[i] + mpi_s[i]),
              outlierLayer('mpi', (i) => work[i] + mpi_s[i]),
              outlierLayer('useful', (i) => work[i]),
            ]
          : []),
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
      view.rowName(row),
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
  if (view.perRow > 1) keys.push(['range', 'Least to most useful']);
  if (known(mean)) keys.push(['stroke.mean', 'Mean useful']);
  return el(
    'div.stack.rank-bars',
    run.hasUsefulTime ? legend(...keys) : legend(['neutral', 'CPU time'], ['life', 'Elapsed']),
    view.framed(area, timeAxis('Time', longest), 1, describe),
  );
}

/** @param {RankCharts} view @param {Timeline} timeline */
function heatMap(view, { steps, step_s, phase_starts_s, useful_percent }) {
  /** @param {RankRow} row @param {number} step */
  const busiest = ({ first, end }, step) => {
    let most = -1;
    for (let band = first / view.band; band * view.band < end; band++)
      most = Math.max(most, useful_percent[band * steps + step] ?? -1);
    return most;
  };
  const cells = cellLayer(steps, view.rows.length, (step, row) => {
    const useful = busiest(view.rows[row], step);
    return useful < 0 ? null : heatColour(useful / 100);
  });
  /** @param {RankRow} row @param {number} step */
  const describe = (row, step) => {
    const who =
      row.end - row.first > 1
        ? `The busiest of ranks ${view.run.number(row.first)}-${view.run.number(row.end - 1)}`
        : view.rowName(row);
    const useful = busiest(row, step);
    return `${who}\n${useful < 0 ? 'Not recorded' : `${useful}% useful`} from ${seconds(step * step_s)} to ${seconds((step + 1) * step_s)}`;
  };
  const area = plotArea('Useful share of each rank over time', cells);
  if (phase_starts_s.length) area.append(...phaseMarks([0, ...phase_starts_s], steps * step_s));
  return el(
    'div.stack.heat-map',
    ramp('All in MPI', heatColour, 'All useful'),
    view.framed(area, timeAxis('Time since MPI_Init', steps * step_s), steps, describe),
  );
}
