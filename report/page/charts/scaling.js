// A scaling study: speed-up against cores, beside the ideal.

/** @param {TableBlock} table Fewest cores first. */
function speedupChart({ columns, rows }) {
  const [coresAt, speedupAt] = ['Cores', 'Speed-up'].map((name) =>
    columns.findIndex(({ label }) => label === name),
  );
  const points = rows
    .map((row) => ({ cores: Number(row[coresAt]), speedup: Number(row[speedupAt]) }))
    .filter(({ speedup }) => known(speedup));
  if (new Set(points.map(({ cores }) => cores)).size < 2) return null;
  const [base, most] = [points[0].cores, points[points.length - 1].cores];
  const [right, top] = [1.04 * most, 1.06 * largest([most / base, ...points.map(({ speedup }) => speedup)])];
  const y = linearAxis('Speed-up (×)', top, 5);
  /** @type {[number, number][]} */
  const measuredLine = points.map(({ cores, speedup }) => [cores / right, speedup / top]);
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
  return chart(
    'Speed-up',
    null,
    legend(['stroke', 'Measured'], ['stroke.mean', 'Ideal']),
    plot(area, linearAxis('Cores', right, Math.min(6, most)), y, 'bottom'),
  );
}

PAGE_CHARTS.scaling = ({ blocks }) => speedupChart(/** @type {TableBlock} */ (tableNamed(blocks, 'scaling')));
