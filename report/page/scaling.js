// A scaling study: speed-up against cores, beside the ideal.
import { el, largest, placed } from './dom.js';
import { fixed, known, percent, rounded, seconds } from './format.js';
import { gridLines, line, linearAxis, plot, plotArea, shapeLayer } from './plot.js';
import { plainTable } from './table.js';
import { card, legend, measured, section } from './widgets.js';

/** @param {ScalingPoint[]} points Timed, fewest cores first. */
function speedupChart(points) {
  const [base, most] = [points[0].cores, points[points.length - 1].cores];
  const [right, top] = [1.04 * most, 1.06 * largest([most / base, ...points.map(({ speedup }) => speedup)])];
  const y = linearAxis('Speed-up (×)', top, 5);
  /** @type {[number, number][]} */
  const measuredLine = points.map(({ cores, speedup }) => [cores / right, Number(speedup) / top]);
  const ideal = line('mean', [
    [base / right, 1 / top],
    [most / right, most / base / top],
  ]);
  const dots = measuredLine.map(([left, bottom]) => placed(el('span.point'), { left, bottom }));
  const area = plotArea(
    'Speed-up against cores; the table has the same figures',
    shapeLayer(gridLines(y), ideal, line('', measuredLine)),
    dots,
  );
  return card(
    'Speed-up',
    null,
    legend(['stroke', 'Measured'], ['stroke.mean', 'Ideal']),
    plot(area, linearAxis('Cores', right, Math.min(6, most)), y, 'bottom'),
  );
}

/** @param {ScalingPoint[]} points @param {string[]} names Of the runs. */
export function scalingSection(points, names) {
  const timed = points.filter(({ speedup }) => known(speedup));
  const table = plainTable(
    [
      { title: 'Run', kind: 'text', cell: ({ run }) => names[run] },
      { title: 'Nodes', cell: ({ nodes }) => fixed(nodes) },
      { title: 'Ranks', cell: ({ ranks }) => fixed(ranks) },
      { title: 'Cores', cell: ({ cores }) => fixed(cores) },
      { title: 'Elapsed', cell: ({ elapsed_s }) => seconds(elapsed_s) },
      { title: 'Speed-up', cell: ({ speedup }) => fixed(speedup, 2) },
      {
        title: 'Efficiency',
        kind: 'wide',
        cell: ({ efficiency }) => measured(percent(efficiency), ['useful', efficiency ?? 0]),
      },
      { title: 'Core-hours', cell: ({ core_hours }) => rounded(core_hours) },
    ],
    points,
  );
  const caption =
    'Against the smallest finished run, for the same total work. A core is a rank’s main or OpenMP thread.';
  return section('scaling', 'Scaling', timed.length > 1 && speedupChart(timed), card('', caption, table));
}
